//! `fuzz`: its sources, its journal, and its shards.

use serde_json::Value;

use super::{Folder, assert_has, column, function, has_tools};
use crate::common::root;

/// Small, and with findings in most batches.
const CAMPAIGN: &str = "mayhap fuzz --optimizer 'sed s/xor/and/' --reductions 0 --batch-size 10 --max-inputs 20 \
    --without loops,floats,undef --no-undef-input --timeout 600 --format json";
const JOURNAL: &str = "results-0-of-1.jsonl";

fn timeless(mut report: Value) -> Value {
    report["seconds"].take();
    report
}

fn campaign(folder: &Folder, options: &str) -> Value {
    timeless(folder.run(&format!("{CAMPAIGN} {options}"), 1).json())
}

#[test]
fn a_campaign_cut_off_anywhere_resumes_to_the_same_results() {
    let folder = Folder::with(&[]);
    let whole = campaign(&folder, "--count 45 -o whole");
    assert_eq!(whole["functions"], 45);
    let journal = folder.read(&format!("whole/{JOURNAL}"));
    let ends: Vec<_> = journal.match_indices('\n').map(|(end, _)| end).collect();
    for cut in [0, 9, ends[0] + 1, ends[2] - 5, ends[3], ends[4] + 1, journal.len()] {
        folder.write(&format!("{cut}/{JOURNAL}"), &journal[..cut]);
        assert_eq!(campaign(&folder, &format!("--count 45 -o {cut}")), whole);
        assert_eq!(folder.read(&format!("{cut}/{JOURNAL}")).lines().count(), ends.len());
    }
    campaign(&folder, "--count 23 -o longer");
    assert_eq!(campaign(&folder, "--count 45 -o longer --jobs 1"), whole);
}

#[test]
fn a_lucky_finding_is_still_cut_out_of_its_batch() {
    if !has_tools(&["opt-22"]) {
        return;
    }
    // In this batch, @f552 fails on few inputs.
    let folder = Folder::with(&[]);
    folder.run("mayhap fuzz --opt opt-22 --count 3250 --shard 2/13 --reductions 0 --timeout 600 -o out", 1);
    let journal = folder.read("out/results-2-of-13.jsonl");
    let record: Value = serde_json::from_str(journal.lines().last().unwrap()).unwrap();
    let findings = record["findings"].as_array().unwrap();
    let lucky = findings.iter().find(|finding| finding["function"] == "f552").unwrap();
    assert_eq!(lucky["input"].as_str().unwrap().matches("define ").count(), 1);
    assert_eq!(lucky["needs"], "poison");
}

#[test]
fn a_campaign_that_is_killed_resumes() {
    // The optimizer kills the campaign on its fourth call.
    let killer = "echo >> calls; [ $(wc -l < calls) = 4 ] && kill -KILL $PPID; sed s/xor/and/";
    let (folder, line) = (Folder::with(&[]), CAMPAIGN.replace("sed s/xor/and/", killer) + " --count 45 --jobs 1");
    folder.run(&format!("{line}; exit $?"), 137);
    assert_eq!(timeless(folder.run(&line, 1).json()), campaign(&folder, "--count 45 -o whole"));
}

#[test]
fn results_are_never_mixed_or_guessed_at() {
    let folder = Folder::with(&[]);
    campaign(&folder, "--count 20 -o a");
    campaign(&folder, "--count 20 -o b --seed 1");
    let journal = folder.read(&format!("a/{JOURNAL}"));
    folder.refuses(&format!("{CAMPAIGN} -o a --seed 1"), r#"its "seed" is 0, not 1"#);
    assert_eq!(folder.read(&format!("a/{JOURNAL}")), journal);
    folder.refuses("mayhap fuzz --merge a b", "is of another campaign");
    folder.refuses("mayhap fuzz --merge .", "there are no results");
    folder.write(&format!("c/{JOURNAL}"), &journal.replace(r#""format":1"#, r#""format":2"#));
    folder.refuses("mayhap fuzz --merge c", "only format 1");
    folder.write(&format!("c/{JOURNAL}"), &journal.replacen(r#""cases""#, "", 1));
    folder.refuses("mayhap fuzz --merge c", "line 2 is damaged");
    folder.refuses("mayhap fuzz --shard 3/2", "expected I/N");

    let running = std::fs::File::open(folder.path(&format!("a/{JOURNAL}"))).unwrap();
    running.lock().unwrap();
    folder.refuses(&format!("{CAMPAIGN} -o a"), "in use by a running campaign");
}

#[test]
fn shards_under_gnu_parallel_merge_into_the_whole() {
    if !has_tools(&["parallel"]) {
        return;
    }
    let folder = Folder::with(&[]);
    let whole = campaign(&folder, "--count 75 -o whole");
    for (out, shards) in [("shared", "1 2 3"), ("part{}", "0 1 2")] {
        let parallel = format!("HOME=. parallel --will-cite --quote {CAMPAIGN} --count 75 -o {out} --shard {{}}/3");
        folder.run(&format!("{parallel} ::: {shards}"), 3);
    }
    for folders in ["shared", "part0 part1 part2", "shared part1 whole"] {
        assert_eq!(timeless(folder.run(&format!("mayhap fuzz --merge {folders} --format json"), 1).json()), whole);
    }
}

#[test]
fn a_crash_is_traced_to_its_function_and_costs_the_others_nothing() {
    let folder = Folder::with(&[(
        "crash.sh",
        "ir=$(cat); case $ir in *@f13\\(*) kill -SEGV $$;; *@f2\\(*) exit 1;; esac; echo \"$ir\"",
    )]);
    let finished = folder.run("mayhap fuzz --optimizer 'sh crash.sh' --count 20 --reductions 0 --format json", 1);
    assert_has(&finished.stderr, "`sh crash.sh` failed on case 0 (exit status: 1)");
    let report = finished.json();
    assert_eq!([&report["refines"], &report["failed"], &report["refused"]], [18, 1, 1]);
    assert_eq!(column(&report["findings"], "kind"), "crash");
    assert_eq!(folder.read(&format!("mayhap-fuzz/{JOURNAL}")).matches("define ").count(), 1);
}

#[test]
fn an_outside_generator_gets_each_seed() {
    let folder = Folder::with(&[("f.ll", &function("f", "add i8 %x, N"))]);
    let line = "mayhap fuzz --generator 'sed s/N/{seed}/ f.ll' --count 5 --reductions 0 --format json";
    let report = folder.run(&format!("{line} --optimizer 'sed \"s/, 3/, 4/\"'"), 1).json();
    assert_eq!([&report["refines"], &report["failed"]], [4, 1]);
    folder.refuses("mayhap fuzz --optimizer cat --reductions 0 --generator 'echo int main'", "no valid IR");
    folder.refuses("mayhap fuzz --optimizer cat --reductions 0 --generator false", "`false` failed");
}

#[test]
fn every_version_of_opt_reads_what_is_generated_for_it() {
    for opt in ["opt-14", "opt-16", "opt-22"].into_iter().filter(|opt| has_tools(&[opt])) {
        let line = format!("mayhap fuzz --opt {opt} --passes verify --count 1000 --max-inputs 1 --format json");
        let report = Folder::with(&[]).run(&line, 0).json();
        assert_eq!([&report["functions"], &report["refused"]], [1000, 0]);
    }
}

#[test]
fn mutants_are_valid_and_differ_from_their_seeds() {
    let seed =
        "define internal i8 @\"a (b\"(i8, i8* %p) {\n  %2 = load i8, i8* %p ; }\n  %3 = add i8 %0, %2\n  ret i8 %3 }";
    let folder = Folder::with(&[("seeds/typed.ll", seed), ("seeds/invalid.ll", "define")]);
    let line = "mayhap fuzz --mutate seeds --count 100 --reductions 0 --optimizer 'tee seen.ll' --format json";
    let finished = folder.run(line, 0);
    assert_has(&finished.stderr, "seeds/invalid.ll is left out");
    assert_eq!(finished.json()["refines"], 100);
    let seen = folder.read("seen.ll");
    assert_eq!((seen.matches("load i8, i8* %p").count(), seen.matches("%3 = add i8 %0, %2").count()), (100, 0));

    if has_tools(&["opt-22"]) {
        let seeds = root().join("examples/miscompilations");
        let line =
            format!("mayhap fuzz -o real --opt opt-22 --passes verify --count 300 --batch-size 30 --mutate {seeds:?}");
        assert_eq!(folder.run(&format!("{line} --max-inputs 1 --format json"), 0).json()["refused"], 0);
    }
}

#[test]
fn a_function_in_a_comdat_is_mutated() {
    for comdat in ["comdat {", "comdat{", "comdat align 2 {", "comdat($f) {", "comdat ($f) {"] {
        let seed = format!(
            "$f = comdat any\ndefine linkonce_odr i8 @f(i8 %comdat) {comdat}\n  %r = add i8 %comdat, 1\n  ret i8 %r\n}}\n"
        );
        let line = "mayhap fuzz --mutate f.ll --count 5 --optimizer cat --format json";
        assert_eq!(Folder::with(&[("f.ll", &seed)]).run(line, 0).json()["refines"], 5, "{comdat}");
    }
}

#[test]
fn csmith_programs_are_compiled_optimized_and_run() {
    if has_tools(&["csmith", "clang-22", "opt-22"]) {
        let small = "--csmith-arg=--max-funcs --csmith-arg=2 --csmith-arg=--no-arrays";
        let line = format!("mayhap fuzz --opt opt-22 --csmith {small} --count 2 --timeout 60 --format json");
        let report = Folder::with(&[]).run(&line, 0).json();
        assert_eq!([&report["functions"], &report["inconclusive"]], [2, 0]);
    }
}

#[test]
fn a_campaign_does_not_resume_once_its_optimizer_has_changed() {
    let wrapper = "#!/bin/sh\necho >> calls\nexec sed -f rules\n";
    let folder = Folder::with(&[("wrapper", wrapper), ("rules", "s/xor/and/\n")]);
    let line = CAMPAIGN.replace("sed s/xor/and/", "./wrapper") + " --count 10";
    folder.run(&format!("chmod +x wrapper; {line}; touch wrapper rules; {line}"), 1);
    folder.write("rules", "s/xor/xor/\n");
    folder.refuses(&line, "`rules` has changed since this campaign began");
    folder.write("rules", "s/xor/and/\n");
    folder.write("wrapper", "#!/bin/sh\ncat\n");
    folder.refuses(&line, "`./wrapper` has changed");
    folder.run("mayhap fuzz --merge mayhap-fuzz", 1);
}

#[test]
fn a_file_with_an_undeclared_intrinsic_can_be_mutated() {
    let first = "define i8 @f(i8 %x) {\n  %a = call i8 @llvm.ctpop.i8(i8 %x)\n  %r = add i8 %a, 1\n  ret i8 %r\n}\n";
    let folder = Folder::with(&[("f.ll", &(first.to_string() + &function("g", "mul i8 %x, 3")))]);
    let line = "mayhap fuzz --mutate f.ll --optimizer cat --count 8 --batch-size 1 --reductions 0 --format json";
    assert_eq!(folder.run(line, 0).json()["refines"], 8);
}
