//! Which functions of two files are compared, and how.

use super::{assert_says, compare_files};

const ONE: &str = "define i8 @f(i8 %x) {\nret i8 1\n}\n";

#[test]
fn differing_signatures_are_inconclusive() {
    let finished = compare_files(ONE, &ONE.replace("i8 %x", "i16 %x"), "");
    assert_eq!(finished.status, Some(3));
    assert_says(&finished.stdout, &["the signatures differ", "i8 (i8)", "i8 (i16)"]);
}

#[test]
fn files_with_no_function_in_common_are_an_error() {
    let finished = compare_files(ONE, &ONE.replace("@f", "@g"), "");
    assert_eq!(finished.status, Some(2));
    assert_says(&finished.stderr, &["before.ll defines @f", "after.ll defines @g", "--src-fn"]);
}

#[test]
fn what_a_module_exports_has_to_stay() {
    let changes = [
        ("@v = global i8 1", "@v = global i8 2", "AFTER gives @v another initializer"),
        ("define void @g() {\nret void\n}", "", "AFTER does not define @g"),
        ("@v = global i8 1", "@v = hidden global i8 1", "AFTER drops `default visibility` from @v"),
        ("@v = internal global i8 1", "@v = global i8 1", "AFTER exports @v"),
        ("!llvm.linker.options = !{!0}\n!0 = !{!\"-lz\"}", "", "from !llvm.linker.options"),
        ("module asm \"a\"", "", "other `module asm`"),
    ];
    for (old, new, reason) in changes {
        let (before, after) = (format!("{old}\n{ONE}"), format!("{new}\n{ONE}"));
        let finished = compare_files(&before, &after, "");
        assert_eq!(finished.status, Some(3), "{old}");
        assert_says(&finished.stdout, &[reason]);
        assert_eq!(compare_files(&before, &after, "--function f").status, Some(0), "{old}");
    }
    assert_eq!(compare_files(&format!("@v = linkonce_odr global i8 1\n{ONE}"), ONE, "").status, Some(0));
}

#[test]
fn the_worst_verdict_of_a_module_is_its_own() {
    let module = |result| format!("{ONE}define i8 @g() {{\nret i8 {result}\n}}\n");
    let report = compare_files(&module(1), &module(2), "--format json").json();
    let verdicts = [&report["functions"][0]["verdict"], &report["functions"][1]["verdict"], &report["verdict"]];
    assert_eq!(verdicts, ["refines", "counterexample", "counterexample"]);
}

/// The only call passes 3.
fn with_helper(body: &str) -> String {
    format!(
        "define internal i8 @helper(i8 %x) {{\n{body}\n}}\n\
         define i8 @caller() {{\n%r = call i8 @helper(i8 3)\nret i8 %r\n}}\n"
    )
}

#[test]
fn an_internal_function_is_checked_through_its_callers() {
    let before = with_helper("%r = add i8 %x, 1\nret i8 %r");
    let report = compare_files(&before, &with_helper("ret i8 4"), "--format json").json();
    assert_eq!(report["functions"].as_array().unwrap().len(), 1);
    assert_eq!([&report["functions"][0]["name"], &report["verdict"]], ["caller", "refines"]);

    let named = compare_files(&before, &with_helper("ret i8 4"), "--function helper");
    assert_says(&named.stdout, &["refines", "@helper is internal, and was checked through its callers"]);
    assert_eq!(compare_files(&before, "define i8 @caller() {\nret i8 4\n}", "").status, Some(0));
}

#[test]
fn a_wrong_internal_function_is_replayed_with_what_its_caller_passes() {
    let (before, after) = (with_helper("%r = add i8 %x, 1\nret i8 %r"), with_helper("%r = add i8 %x, 2\nret i8 %r"));
    let text = compare_files(&before, &after, "--function helper").stdout;
    assert_says(&text, &["in @helper: %r = add i8 %x, 2", "%x = i8 3", "was called directly"]);
    let replay = format!("--function helper --replay {}", text.split_whitespace().last().unwrap());
    assert_eq!(compare_files(&before, &after, &replay).status, Some(1));
}

#[test]
fn a_pass_may_know_what_an_internal_global_can_hold() {
    let module = |stored, result| {
        format!(
            "@small = internal global i8 0\ndefine void @set(i8 %x) {{\nstore i8 {stored}, ptr @small\nret void\n}}\n\
             define i1 @f() {{\n%v = load i8, ptr @small\n%c = icmp ult i8 %v, 10\nret i1 {result}\n}}\n"
        )
    };
    let status =
        |stored| compare_files(&module(stored, "%c"), &module(stored, "true"), "--function f --max-inputs 200").status;
    assert_eq!(["5", "10", "%x"].map(status), [Some(0), Some(1), Some(1)]);
}

/// It prints the numbers below 300, with `last` for the last, and exits with `status`.
fn program(last: u32, status: u8) -> String {
    format!(
        "@format = constant [4 x i8] c\"%d\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\n\
         define i32 @main() {{\nbr label %loop\nloop:\n%i = phi i32 [ 0, %0 ], [ %j, %loop ]\n%j = add i32 %i, 1\n\
         %c = icmp eq i32 %j, 300\n%n = select i1 %c, i32 {last}, i32 %i\n\
         call i32 (ptr, ...) @printf(ptr @format, i32 %n)\nbr i1 %c, label %done, label %loop\ndone:\nret i32 {status}\n}}\n"
    )
}

#[test]
fn whole_programs_are_compared_by_output_and_status() {
    let text = compare_files(&program(299, 0), &program(777, 0), "").stdout;
    assert_says(
        &text,
        &["output differ", "298\\n299\\n\" to stdout", "298\\n777\\n\" to stdout", "@printf(ptr @format, i32 %n)"],
    );
    assert!(text.len() < 1200, "{text}");
    assert_says(&compare_files(&program(299, 0), &program(299, 1), "").stdout, &["counterexample", "exit 0", "exit 1"]);
    let same = program(299, 0).replace("add i32 %i, 1", "sub i32 %i, -1");
    assert_eq!(compare_files(&program(299, 0), &same, "--max-inputs 2").status, Some(0));
}

#[test]
fn a_library_function_may_gain_attributes_by_its_name() {
    let module = |name: &str, attribute: &str| {
        format!(
            "declare ptr @{name}(i64 {attribute})\n\
             define ptr @f(i64 %size) {{\n%p = call ptr @{name}(i64 %size) nobuiltin\nret ptr %p\n}}\n"
        )
    };
    let status = |name| compare_files(&module(name, ""), &module(name, "noundef"), "--max-inputs 200").status;
    assert_eq!(["malloc", "my_malloc"].map(status), [Some(0), Some(1)]);
}

#[test]
fn a_loop_is_proved_where_only_one_side_spells_out_the_layout_of_the_triple() {
    let module = |layout: &str, step: &str| {
        format!(
            "{layout}target triple = \"x86_64-unknown-linux-gnu\"
            declare i1 @more(i32)
            define void @f() {{
            entry:
              br label %loop
            loop:
              %i = phi i32 [ 0, %entry ], [ %next, %loop ]
              %next = {step}
              %more = call i1 @more(i32 %next)
              br i1 %more, label %loop, label %exit
            exit:
              ret void
            }}"
        )
    };
    let layout =
        "target datalayout = \"e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128\"\n";
    let report = compare_files(&module("", "sub i32 %i, -1"), &module(layout, "add i32 %i, 1"), "").stdout;
    assert_says(&report, &["refines"]);
}
