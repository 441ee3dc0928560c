//! What `compare` pairs up, how it reports, and how it treats an optimizer.

use super::{Folder, assert_has, column, function, has_tools};

/// `@src` is refined, and `@src2` is not.
fn pairs() -> String {
    let functions =
        [("src", "add nsw i8 %x, 1"), ("tgt", "add i8 %x, 1"), ("src2", "add i8 %x, 1"), ("tgt2", "add i8 %x, 2")];
    functions.map(|(name, instruction)| function(name, instruction)).concat()
}

/// Runs each replay command in a report.
fn replays(folder: &Folder, report: &str) -> usize {
    let commands = report.lines().filter(|line| line.contains("--replay"));
    commands.inspect(|line| _ = folder.run(&line[line.find("mayhap compare").unwrap()..], 1)).count()
}

#[test]
fn one_file_pairs_by_prefix_and_the_worst_verdict_decides() {
    let folder = Folder::with(&[("a.ll", &pairs())]);
    let report = folder.run("mayhap compare a.ll --format json", 1).json();
    assert_eq!((&report["schema"], &report["verdict"]), (&1.into(), &"counterexample".into()));
    assert_eq!(column(&report["functions"], "name"), "src src2");
    assert_eq!(column(&report["functions"], "verdict"), "refines counterexample");
    assert_has(&folder.run("mayhap compare - < a.ll", 1).stdout, "2 comparisons: 1 refines, 1 counterexample");
    folder.run("mayhap compare a.ll --function @src --require-proof", 0);
    folder.run("mayhap compare a.ll --src-fn src2 --tgt-fn tgt", 0);
}

#[test]
fn a_test_is_no_proof() {
    let wide = "define i64 @src(i64 %x) {\n %r = mul i64 %x, 2\n ret i64 %r\n}
                define i64 @tgt(i64 %x) {\n %r = shl i64 %x, 1\n ret i64 %r\n}";
    let (folder, line) =
        (Folder::with(&[("a.ll", wide)]), "mayhap compare a.ll --no-prove --max-inputs 9 --format json");
    assert_eq!(folder.run(line, 0).json()["verdict"], "tested");
    folder.run(&format!("{line} --require-proof"), 3);
}

#[test]
fn both_directions_can_be_checked_and_replayed() {
    let folder = Folder::with(&[("it's a.ll", &pairs())]);
    let line = "mayhap compare \"it's a.ll\" --bidirectional";
    let report = folder.run(&format!("{line} --function src --format json"), 1).json();
    assert_eq!(column(&report["functions"], "verdict"), "refines counterexample");
    assert_eq!(column(&report["functions"], "reversed"), "null true");
    assert_eq!(replays(&folder, &folder.run(line, 1).stdout), 3);
}

#[test]
fn profiles_stand_side_by_side() {
    let text = "define i1 @src(i8 noundef %x) {\n %y = add nsw i8 %x, 1\n %z = and i8 %y, 0\n %r = trunc i8 %z to i1\n ret i1 %r\n}
                define i1 @tgt(i8 noundef %x) {\n %y = add nsw i8 %x, 1\n %r = icmp slt i8 %y, %x\n ret i1 %r\n}";
    let folder = Folder::with(&[("a.ll", text)]);
    let report = folder.run("mayhap compare a.ll --semantics all", 1).stdout;
    let table: Vec<Vec<_>> = report.lines().rev().take(2).map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(table[1], ["llvm", "no-poison", "snan-ub", "nvptx"]);
    assert_eq!(table[0], ["@src", "refines", "counterexample", "refines", "refines"]);
    assert_eq!(replays(&folder, &report), 1);
}

#[test]
fn what_cannot_be_compared_is_explained() {
    let (f, g) = (function("f", "add i8 %x, 1"), function("g", "add i8 %x, 1"));
    let folder = Folder::with(&[("f.ll", &f), ("g.ll", &g), ("wide.ll", &f.replace("i8", "i16"))]);
    folder.refuses("mayhap compare f.ll g.ll", "f.ll defines @f, and g.ll defines @g");
    folder.refuses("mayhap compare f.ll", "give a second file, or --passes");
    folder.refuses("mayhap compare f.ll g.ll --function f", "@f is not defined: g.ll defines @g");
    folder.refuses("mayhap compare f.ll g.ll --optimizer cat", "give only one");
    folder.refuses("mayhap compare f.ll .", "is a folder");
    folder.refuses("mayhap compare - -", "standard input");
    folder.refuses("mayhap compare f.ll f.ll --junit ./f.ll", "would be written over");
    folder.refuses("mayhap compare f.ll --opt ./absent", "there is no program `./absent`");
    folder.refuses("M=$(command -v mayhap); PATH=/absent $M compare f.ll --passes gvn", "`opt` is not on the PATH");
    folder.run("mayhap compare f.ll g.ll --src-fn f --tgt-fn g", 0);
    assert_has(&folder.run("mayhap compare f.ll wide.ll", 3).stdout, "the signatures differ");
}

#[test]
fn the_spellings_of_other_tools_work() {
    let undef = [function("a", "mul i8 %x, 2"), function("b", "add i8 %x, %x")].concat();
    let poison = [function("a", "freeze i8 %x"), function("b", "add i8 %x, 0")].concat();
    let folder = Folder::with(&[("undef.ll", &undef), ("poison.ll", &poison), ("a.ll", &pairs())]);
    folder.run("mayhap compare undef.ll -src-fn=a -tgt-fn b", 1);
    folder.run("mayhap compare undef.ll --src-fn=a --tgt-fn b -disable-undef-input", 0);
    folder.run("mayhap compare poison.ll -src-fn a -tgt-fn b --disable-undef-input", 1);
    folder.run("mayhap compare poison.ll -src-fn a -tgt-fn b --disable-undef-input -disable-poison-input", 0);
    folder.run("mayhap compare a.ll -func=src -bidirectional", 1);
    let noted = folder.run("mayhap compare -src-unroll 4 --tgt-unroll=4 -smt-stats a.ll -smt-to=100 -func src", 0);
    assert_eq!(noted.stderr.matches("is ignored").count(), 2);
    folder.write("loop.ll", "define i32 @spin() {\n  br label %l\nl:\n  %i = phi i64 [0, %0], [%j, %l]\n  %j = add i64 %i, 1\n  br label %l\n}");
    folder.run("mayhap run loop.ll -entry-function=spin -max-steps 100", 124);
}

#[test]
fn each_way_for_an_optimizer_to_fail_has_its_message() {
    let folder = Folder::with(&[("f.ll", &function("f", "add i8 %x, 1"))]);
    folder.run("mayhap compare f.ll --optimizer cat", 0);
    assert_eq!(replays(&folder, &folder.run("mayhap compare f.ll --optimizer 'sed s/add/sub/'", 1).stdout), 1);
    let breakdowns = [
        ("'echo last words >&2; kill -ABRT $$'", "crash", "last words"),
        ("'sleep 600 | cat' --tool-timeout 0.2", "hang", "did not finish"),
        ("'sed s/%x,/%y,/'", "invalid-output", "%y"),
    ];
    for (optimizer, kind, message) in breakdowns {
        let report = folder.run(&format!("mayhap compare f.ll --format json --optimizer {optimizer}"), 3).json();
        assert_eq!(column(&report["errors"], "kind"), kind);
        assert_has(&column(&report["errors"], "message"), message);
    }
    folder.refuses("mayhap compare f.ll --optimizer 'echo no such flag >&2; exit 1'", "no such flag");
    folder.refuses("mayhap compare f.ll --optimizer true", "printed nothing");
}

#[test]
fn a_folder_gives_junit_xml_and_one_bad_file_spoils_nothing() {
    let other = function("f", "add i8 %x, 1");
    let folder = Folder::with(&[("t/<a&b>.ll", &pairs()), ("t/deep/bad.ll", "define \x1b"), ("t/other.ll", &other)]);
    let summary = "1 refines, 1 counterexample; 1 file could not be used; 1 file had nothing to compare";
    assert_has(&folder.run("mayhap compare t --junit out.xml", 1).stdout, summary);
    let xml = folder.read("out.xml");
    assert_has(&xml, r#"<testsuites name="mayhap" tests="4" failures="1" errors="1" skipped="1""#);
    assert_has(&xml, r#"<testcase classname="t/&lt;a&amp;b&gt;.ll" name="@src2""#);
    assert!(!xml.contains('\x1b'));
    let mut reader = quick_xml::Reader::from_str(&xml);
    while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}

    folder.write("old/x/f.ll", &other);
    folder.write("new/x/f.ll", &function("f", "sub i8 %x, -1"));
    assert_eq!(
        column(&folder.run("mayhap compare old new --format json", 0).json()["functions"], "file"),
        "old/x/f.ll"
    );
    folder.run("mayhap compare t/deep", 2);
    folder.refuses("mayhap compare old", "no file in old has anything to compare");
}

#[test]
fn lit_runs_it() {
    if !has_tools(&["lit-22", "opt-22", "FileCheck-22", "not-22"]) {
        return;
    }
    let config = "import lit.formats, os
config.name = 'refinement'
config.suffixes = ['.ll']
config.test_format = lit.formats.ShTest()
config.environment['PATH'] = os.environ['PATH']";
    let passes = "; RUN: mayhap compare %s -passes=instcombine --opt opt-22
; RUN: opt-22 -S -O2 %s | mayhap compare %s - | FileCheck-22 %s
; CHECK: refines\n";
    let folder = Folder::with(&[
        ("t/lit.cfg.py", config),
        ("t/passes.ll", &(passes.to_string() + &function("f", "mul i8 %x, 8"))),
        ("t/expected.ll", &format!("; RUN: not-22 mayhap compare %s\n{}", pairs())),
        ("t/wrong.ll", &format!("; RUN: mayhap compare %s\n{}", pairs())),
    ]);
    let report = folder.run("lit-22 -j1 -a t", 1).stdout;
    for result in ["PASS: refinement :: passes.ll", "PASS: refinement :: expected.ll", "FAIL: refinement :: wrong.ll"] {
        assert_has(&report, result);
    }
}
