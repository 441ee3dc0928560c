//! IR as it is copied from Compiler Explorer, a web page or a log.

use super::{Folder, assert_has, function, has_tools};

const FILTERED: &str = "@g = global i32 0, align 4, !dbg !0
define i32 @f(ptr %p) #0 !dbg !10 {
    #dbg_value(ptr %p, !17, !DIExpression(), !18)
  tail call void @llvm.dbg.value(metadata ptr %p, metadata !17, metadata !DIExpression()), !dbg !18
  %v = load i32, ptr %p, align 4, !dbg !19, !tbaa !20, !noundef !3
  %r = add i32 %v, %v, !dbg !24
  ret i32 %r, !dbg !25
}
declare !dbg !30 void @other()
!llvm.dbg.cu = !{!2}
";

#[test]
fn dangling_metadata_is_named_and_passed_over() {
    let (right, wrong) = (FILTERED.replace("add i32 %v, %v", "shl i32 %v, 1"), FILTERED.replace("add", "mul"));
    let folder = Folder::with(&[("f.ll", FILTERED), ("right.ll", &right), ("wrong.ll", &wrong)]);
    assert_has(&folder.run("mayhap verify f.ll", 0).stderr, "f.ll: metadata such as `!0` is missing");
    assert_has(&folder.run("mayhap compare f.ll right.ll --require-proof", 0).stderr, "`!dbg`, `!tbaa`");
    folder.run("mayhap compare f.ll wrong.ll", 1);
    assert_has(&folder.run("mayhap run f.ll --arg null", 123).stderr, "f.ll:5");
    if has_tools(&["opt-22"]) {
        folder.run("mayhap compare f.ll --opt opt-22 --passes instcombine --require-proof", 0);
    }
}

#[test]
fn an_attachment_that_begins_on_a_dropped_line_is_refused() {
    for broken in [",\n!dbg !2", ", !dbg\n!2"] {
        let text = format!("define void @f() {{\ncall void @llvm.dbg.label(metadata !1){broken}\nret void\n}}\n");
        assert_has(&Folder::with(&[("f.ll", &text)]).run("mayhap verify f.ll", 2).stderr, "`!1` is not defined");
    }
}

#[test]
fn a_promise_that_is_missing_gives_no_false_alarm_and_no_false_proof() {
    let load = |name: &str, promise: &str, result: &str| {
        format!("define i8 @{name}(ptr %p) {{\n%v = load i8, ptr %p{promise}\n%r = and i8 %v, 1\nret i8 {result}\n}}\n")
    };
    let stores = |name: &str, result: &str| {
        let body = "store i32 1, ptr %p, !tbaa !1\nstore float 0.0, ptr %q, !tbaa !2\n%v = load i32, ptr %p, !tbaa !1";
        format!("define i32 @{name}(ptr %p, ptr %q) {{\n{body}\nret i32 {result}\n}}\n")
    };
    let folder = Folder::with(&[
        ("used.ll", &(load("src", ", !range !4", "%r") + &load("tgt", "", "%v"))),
        ("added.ll", &(load("src", "", "%v") + &load("tgt", ", !range !4", "%v"))),
        ("typed.ll", &(stores("src", "%v") + &stores("tgt", "1"))),
        ("slip.ll", &(load("src", ", !range !4", "%r") + "!5 = !{i8 0, i8 2}")),
    ]);
    for name in ["used", "added", "typed"] {
        let finished = folder.run(&format!("mayhap compare {name}.ll --require-proof --timeout 2"), 3);
        assert_has(&finished.stdout, "missing");
    }
    folder.refuses("mayhap verify slip.ll", "the metadata `!4` is not defined");
}

#[test]
fn a_dump_is_read_and_a_log_is_named() {
    let dump = |pass: &str| format!("*** IR Dump After {pass} on f ***\n{}", function("f", "add i8 %x, 1"));
    let log = format!("{}; {}{}", dump("SROAPass"), dump("GVNPass"), dump("DSEPass"));
    let part = dump("GVNPass").replace("add i8 %x, 1", "call i8 @g()");
    let folder = Folder::with(&[("one.ll", &dump("GVNPass")), ("log.ll", &log), ("part.ll", &part)]);
    assert_has(&folder.run("mayhap outcomes one.ll --arg 1", 0).stdout, "i8 2");
    folder.write("marked.ll", &format!("\u{feff}{}", dump("GVNPass")));
    assert_has(&folder.run("mayhap outcomes marked.ll --arg 1", 0).stdout, "i8 2");
    folder.refuses("mayhap verify log.ll", "this is a log of 3 dumps");
    folder.refuses("mayhap compare log.ll one.ll", "mayhap bisect");
    folder.refuses("mayhap verify part.ll", "-print-module-scope");
}

#[test]
fn an_optimizer_is_not_given_non_breaking_spaces() {
    let text = function("f", "add i8 %x, 1").replace("  ", "\u{a0}\u{a0}") + "@s = constant [2 x i8] c\"\u{a0}\"\n";
    let folder = Folder::with(&[("f.ll", &text)]);
    let finished = folder.run("mayhap compare f.ll --optimizer 'tee seen.ll'", 0);
    assert_has(&finished.stderr, "non-breaking spaces (U+00A0) are read as spaces; the first is on line 2");
    assert_eq!(folder.read("seen.ll").matches('\u{a0}').count(), 1);
}

#[test]
fn lines_may_end_in_carriage_returns() {
    let folder = Folder::with(&[("f.ll", &format!("; first\n{}", function("f", "udiv i8 1, %x")).replace('\n', "\r"))]);
    assert_has(&folder.run("mayhap run f.ll --arg 0", 123).stderr, "f.ll:3");
}

#[test]
fn a_damaged_profile_is_refused_with_its_cause() {
    let folder = Folder::with(&[("empty.toml", "\n"), ("pasted.toml", "version\u{a0}= 1\n")]);
    folder.refuses("mayhap outcomes - --semantics empty.toml", "it is empty");
    folder.refuses("mayhap outcomes - --semantics pasted.toml", "non-breaking space");
}
