//! A witness never passes for one of other functions, and what the first release wrote still opens.

use super::{Folder, assert_has, function};
use crate::common::{check_all, mayhap_on, root};

fn witness(folder: &Folder, file: &str) -> String {
    let report = folder.run(&format!("mayhap compare {file} --format json"), 1).json();
    report["functions"][0]["witness"].as_str().unwrap().into()
}

#[test]
fn a_counterexample_is_refused_by_other_functions() {
    let pair = function("src", "add i8 %x, 1") + &function("tgt", "add nsw i8 %x, 1");
    let folder = Folder::with(&[("a.ll", &pair)]);
    let first_release = "c1-AQACdzECAYEgAAIAAoUgAAIAAQAAAAgAAAIIAjdmCAAA";
    let others = [
        pair.replace("i8", "i16"),
        pair.replace("(i8 %x)", "(i8 %w, i8 %x)"),
        pair.replace("(i8 %x)", "(i8 %x, i8 %y)"),
        pair.replace("(i8 %x)", "()").replace("%x", "1"),
    ];
    for witness in [&*witness(&folder, "a.ll"), first_release] {
        folder.run(&format!("mayhap compare a.ll --replay {witness}"), 1);
        for other in &others {
            folder.write("other.ll", other);
            folder.refuses(&format!("mayhap compare other.ll --replay {witness}"), "it is for other functions");
        }
    }
}

#[test]
fn a_counterexample_is_refused_where_its_values_would_go_elsewhere() {
    let pair = |start: &str| {
        let side = |name, flag| format!("define i8 @{name}() {{\n{start}\n%r = add {flag} i8 %x, 1\nret i8 %r\n}}\n");
        let globals = "@g = external global i8\n@h = external global i8\ndeclare i8 @a()\ndeclare i16 @b()\n";
        globals.to_string() + &side("src", "") + &side("tgt", "nsw")
    };
    for (old, new) in [
        ("%x = load i8, ptr @g\nload i8, ptr @h", "load i8, ptr @h\n%x = load i8, ptr @g"),
        ("%x = call i8 @a()", "%w = call i16 @b()\n%x = trunc i16 %w to i8"),
    ] {
        let folder = Folder::with(&[("old.ll", &pair(old)), ("new.ll", &pair(new))]);
        let line = format!("mayhap compare new.ll --replay {}; test $? != 0", witness(&folder, "old.ll"));
        folder.run(&line, 0);
    }
}

#[test]
fn a_bug_whose_choice_has_moved_is_not_taken_for_fixed() {
    let pair = function("src", "add i8 0, 0") + &function("tgt", "freeze i8 poison");
    let moved = pair.replace("  %r = freeze", "  %unused = add i8 1, 1\n  %r = freeze");
    let folder = Folder::with(&[("a.ll", &pair), ("moved.ll", &moved)]);
    folder.run(&format!("mayhap compare moved.ll --replay {}", witness(&folder, "a.ll")), 1);
}

#[test]
fn choices_are_refused_by_a_call_that_does_not_make_them() {
    let folder = Folder::with(&[("f.ll", &function("f", "freeze i8 %x"))]);
    for command in ["explain", "outcomes", "run"] {
        let line = format!("mayhap {command} f.ll --format json --arg");
        assert_has(&folder.run(&format!("{line} poison --replay w1-1.0.7f"), 0).stdout, "i8 127");
        for misfit in ["5 --replay w1-1.0.7f", "poison --replay w1-1.0.7f0", "poison --replay w1-9.0.1"] {
            folder.refuses(&format!("{line} {misfit}"), "the witness does not fit");
        }
    }
}

/// Each line is a command, the status that it had, and a part of what it printed.
#[test]
fn what_the_first_release_wrote_opens_whole() {
    let table = std::fs::read_to_string(root().join("tests/formats/commands.tsv")).unwrap();
    check_all(&table.lines().collect::<Vec<_>>(), |row| {
        let [line, status, part] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let finished = mayhap_on(line, "");
        let is_same = finished.status == status.parse().ok() && finished.stdout.contains(part);
        if is_same { Ok(()) } else { Err(format!("{row}\n{finished:?}")) }
    });
}

#[test]
fn a_campaign_of_the_first_release_resumes() {
    let fixture = |name| std::fs::read_to_string(root().join("tests/formats").join(name)).unwrap();
    let journal = fixture("campaign/results-0-of-1.jsonl");
    let folder = Folder::with(&[("out/results-0-of-1.jsonl", &journal)]);
    let finished = folder.run(&format!("mayhap {} --count 40 --out out", fixture("campaign/command").trim()), 1);
    assert_has(&finished.stderr, "resuming after 30 cases");
    let extended = folder.read("out/results-0-of-1.jsonl");
    assert_eq!(extended.strip_prefix(&journal).unwrap().lines().count(), 1);
}
