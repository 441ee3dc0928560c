//! From a miscompiling optimizer to a report, with real bugs of real versions of LLVM.

use super::{Folder, assert_has, column, function, has_tools};
use crate::common::{files, root};

fn example(name: &str) -> String {
    std::fs::read_to_string(root().join("examples/miscompilations").join(name)).unwrap()
}

/// Each example says `; wrong: OPT… PASS KIND`.
#[test]
fn old_versions_miscompile_the_examples_and_llvm_22_does_not() {
    if !has_tools(&["opt-14", "opt-16", "opt-22"]) {
        return;
    }
    let texts = files("examples/miscompilations", "ll").into_iter().map(|path| std::fs::read_to_string(path).unwrap());
    let labelled: Vec<_> = texts.filter(|text| text.contains("; wrong: ")).collect();
    assert!(labelled.len() >= 3);
    for text in labelled {
        let label: Vec<_> = text.lines().find_map(|line| line.strip_prefix("; wrong: ")).unwrap().split(' ').collect();
        let [versions @ .., pass, kind] = &label[..] else { panic!("{text}") };
        assert!(text.lines().count() < 20);
        let folder = Folder::with(&[("f.ll", &text)]);
        for opt in versions {
            let report = folder.run(&format!("mayhap bisect f.ll --opt {opt} --passes {pass} --format json"), 1).json();
            assert_eq!([&report["pass"], &report["kind"], &report["alone"]], [pass, kind, pass]);
        }
        let fixed = folder.run(&format!("mayhap bisect f.ll --opt opt-22 --passes {pass} --format json"), 0).json();
        assert_eq!((&fixed["pass"], &fixed["verdict"]), (&serde_json::Value::Null, &"refines".into()));
    }
}

#[test]
fn a_miscompilation_goes_from_compare_through_bisect_and_reduce_to_a_report() {
    if !has_tools(&["opt-14", "llvm-reduce-14", "lli-22"]) {
        return;
    }
    let folder = Folder::with(&[("in.ll", &(function("fine", "mul i8 %x, 4") + &example("unreduced.ll")))]);
    let options = "in.ll --opt opt-14 --passes 'default<O2>' --no-undef-input --no-prove --max-inputs 40 --format json";
    let compared = folder.run(&format!("mayhap compare {options}"), 1).json();
    assert_eq!(column(&compared["functions"], "verdict"), "tested counterexample");

    let guilty = folder.run(&format!("mayhap bisect {options} --timeout 600 --out step"), 1).json();
    assert_eq!([&guilty["pass"], &guilty["function"]], ["instcombine", "f2941"]);
    assert_eq!(guilty["first"], true);
    folder.run("mayhap compare in.ll step/before.ll --no-prove --max-inputs 40 --no-undef-input", 0);
    folder.run("mayhap compare step/before.ll step/after.ll --no-prove --max-inputs 40 --no-undef-input", 1);

    let reduced = folder.run(&format!("mayhap reduce {options} --out bug"), 0).json();
    assert_eq!([&reduced["pass"], &reduced["kind"]], ["instcombine", "value"]);
    let (input, report) = (folder.read("bug/input.ll"), folder.read("bug/report.md"));
    assert!(input.lines().count() < 13 && !input.contains("undef") && !input.contains("@fine"), "{input}");
    for part in [&input, "LLVM version 14", "opt-14 -passes=instcombine -S input.ll", &folder.read("bug/output.ll")] {
        assert_has(&report, part);
    }
    let place = report.lines().find_map(|line| line.trim().strip_prefix("output.ll:")).unwrap();
    let line: usize = place.split(' ').next().unwrap().parse().unwrap();
    assert_has(place, folder.read("bug/output.ll").lines().nth(line - 1).unwrap().trim());
    folder.run("cd bug && sh command.sh | mayhap compare input.ll -", 1);
    let replay = report.lines().find_map(|line| Some(&line[line.find("mayhap compare")?..])).unwrap();
    folder.run(&format!("cd bug && {replay}"), 1);
    // The difference shows natively too.
    let printed = folder.run("lli-22 bug/test.ll", 0).stdout;
    let (before, after) = printed.strip_prefix("BEFORE:").and_then(|rest| rest.split_once("AFTER:")).unwrap();
    assert_ne!(before, after);
    folder.refuses(&format!("mayhap reduce {options} --out bug"), "bug is in use");
}

#[test]
fn a_reduction_keeps_its_kind_of_mismatch() {
    if !has_tools(&["llvm-reduce-22"]) {
        return;
    }
    // Only a division by 7 can be kept, although the changed `xor` alone would be a smaller failure.
    let text = "define i8 @f(i8 noundef %x) {\n  %a = xor i8 %x, 5\n  %b = udiv i8 %a, 7\n  ret i8 %b\n}\n";
    let folder = Folder::with(&[("f.ll", text)]);
    let line = "mayhap reduce f.ll --llvm-reduce llvm-reduce-22 --no-prove --max-inputs 10 --format json";
    let report = folder.run(&format!("{line} --optimizer \"sed 's/xor/or/; s/, 7$/, 0/'\""), 0).json();
    assert_eq!(report["kind"], "new-ub");
    let input = folder.read("mayhap-reduced/input.ll");
    assert!(input.contains(", 7\n") && !input.contains("xor") && !input.contains("poison"), "{input}");
    folder.run(&format!("{line} --optimizer cat --out other"), 3);
}

#[test]
fn a_crash_is_blamed_on_the_pass_that_was_running() {
    if !has_tools(&["opt-22"]) {
        return;
    }
    let folder = Folder::with(&[("f.ll", &function("f", "add i8 %x, 1"))]);
    let line = "mayhap bisect f.ll --opt opt-22 --passes 'function(gvn,trigger-crash-function,dse)' --format json";
    let report = folder.run(line, 1).json();
    assert_eq!([&report["pass"], &report["kind"]], ["trigger-crash-function", "crash"]);
    folder.refuses("mayhap bisect f.ll --opt opt-22 --passes no-such-pass", "no-such-pass");
    folder.refuses("mayhap fuzz --opt opt-22 --passes no-such-pass", "no-such-pass");
}

#[test]
fn a_pass_that_leaves_invalid_ir_is_blamed_and_not_the_next() {
    if has_tools(&["opt-22"]) {
        let folder = Folder::with(&[("f.ll", &example("llvm-22/uneven-mask.ll"))]);
        let report = folder.run("mayhap bisect f.ll --opt opt-22 --passes O2 --format json", 1).json();
        assert_eq!([&report["pass"], &report["kind"]], ["vector-combine", "crash"]);
    }
}

#[test]
fn a_campaign_reduces_what_it_finds() {
    if !has_tools(&["llvm-reduce-22"]) {
        return;
    }
    let folder = Folder::with(&[("f.ll", &function("f", "add i8 %x, 3"))]);
    let line = "mayhap fuzz --generator 'cat f.ll' --optimizer 'sed s/add/sub/' --count 3 --llvm-reduce llvm-reduce-22";
    assert_has(&folder.run(&format!("{line} --reductions 0"), 1).stdout, "3  value  not reduced");
    assert_has(&folder.run(line, 1).stdout, "3  value  mayhap-fuzz/findings/value/report.md");
    assert_has(&folder.read("mayhap-fuzz/findings/value/report.md"), "sub i8");
}

#[test]
fn a_pipeline_that_opt_refuses_only_when_it_runs_is_wrong_usage() {
    let text = "define void @f(i1 %c) {\n  br label %l\nl:\n  br i1 %c, label %l, label %e\ne:\n  ret void\n}\n";
    let folder = Folder::with(&[("f.ll", text)]);
    for opt in ["opt-14", "opt-22"].into_iter().filter(|opt| has_tools(&[opt])) {
        for command in ["compare f.ll", "bisect f.ll", "reduce f.ll", "fuzz"] {
            folder.refuses(&format!("mayhap {command} --opt {opt} --passes 'loop(licm)'"), "requires MemorySSA");
        }
    }
}
