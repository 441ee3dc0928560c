//! The programs that `--emit-test` writes.

use std::process::Command;

use super::{assert_says, compare, compare_files, overflow, pair};
use crate::common::{Finished, finish, mayhap_on, tool};

fn emit(run: impl FnOnce(&str) -> Finished) -> Result<String, Finished> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.ll");
    let finished = run(&format!("--emit-test {}", shlex::try_quote(path.to_str().unwrap()).unwrap()));
    std::fs::read_to_string(path).map_err(|_| finished)
}

/// LLVM has to accept it too.
#[track_caller]
fn emitted(module: &str) -> String {
    accepted(emit(|option| compare(module, option)).unwrap())
}

#[track_caller]
fn accepted(test: String) -> String {
    if let Some(assembler) = tool("llvm-as-22") {
        let finished = finish(Command::new(assembler).arg("--disable-output"), &test);
        assert_eq!(finished.status, Some(0), "{}\n{test}", finished.stderr);
    }
    test
}

/// What each side prints.
#[track_caller]
fn outputs(test: &str) -> [String; 2] {
    let finished = mayhap_on("run -", test);
    assert_eq!(finished.status, Some(0), "{finished:?}\n{test}");
    let (before, after) = finished.stdout.strip_prefix("BEFORE:\n").unwrap().split_once("AFTER:\n").unwrap();
    [before, after].map(String::from)
}

#[test]
fn a_wrong_value_shows_in_llvms_own_interpreter_too() {
    let start = "store i32 1, ptr %p\nstore i32 2, ptr %q\n";
    let bodies = ["%v = load i32, ptr %p\nret i32 %v", "ret i32 1"].map(|end| format!("{start}{end}"));
    let test = emitted(&pair("i32 @(ptr %p, ptr %q)", &bodies[0], &bodies[1]));
    assert_eq!(outputs(&test), ["  return i32 2\n", "  return i32 1\n"]);
    if let Some(lli) = tool("lli-22") {
        assert_eq!(finish(&mut Command::new(lli), &test).stdout, "BEFORE:\n  return i32 2\nAFTER:\n  return i32 1\n");
    }
}

#[test]
fn new_poison_stops_the_run_and_names_its_origin() {
    let finished = mayhap_on("run -", emitted(&overflow()));
    assert_eq!((finished.status, finished.stdout.as_str()), (Some(123), "BEFORE:\n  return i8 -128\nAFTER:\n"));
    assert_says(&finished.stderr, &["%r = add nsw i8 %x, 1"]);
}

#[test]
fn unknown_functions_answer_and_write_as_the_input_says() {
    let body = |result| {
        format!(
            "%a = alloca i32\nstore i32 5, ptr %a\n%n = call i8 @get(ptr %a, double 1.0)\n%v = load i32, ptr %a, !noundef !{{}}\n\
             %c = icmp eq i8 %n, 42\n%d = icmp eq i32 %v, 77\n%r = and i1 %c, %d\nret i1 {result}"
        )
    };
    let module = "declare noundef i8 @get(ptr, double)\n".to_string() + &pair("i1 @()", &body("%r"), &body("false"));
    let call = "  call @get(ptr to local object 1 at offset 0, double 0x3ff0000000000000)\n";
    assert_eq!(outputs(&emitted(&module)), [1, 0].map(|result| format!("{call}  return i1 {result}\n")));
}

#[test]
fn memory_is_set_up_afresh_for_each_side_and_printed() {
    let body = |step| {
        format!(
            "%q = load ptr, ptr %p\n%v = load i16, ptr %q, !noundef !{{}}\n%w = add i16 %v, {step}\nstore i16 %w, ptr %q\nret void"
        )
    };
    let [before, after] = outputs(&emitted(&pair("void @(ptr noalias %p)", &body(1), &body(2))));
    assert!(before.ends_with("at offset 0: i16 1\n") && after.ends_with("at offset 0: i16 2\n"), "{before}{after}");
}

#[test]
fn aggregates_and_wide_integers_are_printed_whole() {
    let ty = "{ <2 x i8>, i128, ptr }";
    let body = |wide| format!("ret {ty} {{ <2 x i8> <i8 -1, i8 poison>, i128 {wide}, ptr null }}");
    let [before, after] = outputs(&emitted(&pair(&format!("{ty} @()"), &body("18446744073709551616"), &body("1"))));
    assert_eq!(before, format!("  return {ty} {{<-1, (poison in BEFORE)>, 0x10000000000000000, 0x0}}\n"));
    assert_says(&after, &["0x00000000000000001"]);
}

#[test]
fn a_local_object_is_found_through_the_pointer_that_lets_it_out() {
    let body =
        |value| format!("%a = alloca i8\nstore ptr %a, ptr @g\nstore i8 {value}, ptr %a\ncall void @work()\nret void");
    let module = "@g = global ptr null\ndeclare void @work()\n".to_string() + &pair("void @()", &body(7), &body(8));
    let shown =
        [7, 8].map(|value| format!("  call @work()\n    local object 1 at offset 0: i8 {value}\n  return void\n"));
    assert_eq!(outputs(&emitted(&module)), shown);
}

#[test]
fn a_call_can_unwind() {
    let declarations = "@g = global i8 0\ndeclare void @work() memory(inaccessiblemem: readwrite)\n".to_string();
    let (store, call) = ("store i8 1, ptr @g\n", "call void @work()\n");
    let module = declarations + &pair("void @()", &format!("{store}{call}ret void"), &format!("{call}{store}ret void"));
    let expected = [1, 0].map(|value| format!("  unwind\n    @g at offset 0: i8 {value}\n"));
    // The call is printed only on an input where it is an event.
    assert_eq!(outputs(&emitted(&module)).map(|output| output.replace("  call @work()\n", "")), expected);
}

#[test]
fn an_argument_picks_the_side_where_before_does_not_come_back() {
    let test = emitted(&pair("void @()", "call void @llvm.trap()\nunreachable", "ret void"));
    let [before, after] = ["run -", "run - -- after"].map(|line| mayhap_on(line, &test));
    assert_eq!((before.status, after.status, after.stdout.as_str()), (Some(134), Some(0), "AFTER:\n  return void\n"));
}

#[test]
fn two_files_keep_their_own_helpers_constants_and_metadata() {
    let module = |value, high| {
        format!(
            "%pair = type {{ i8, i8 }}\n@table = private constant %pair {{ i8 0, i8 {value} }}\n\
             define internal fastcc i8 @\"a helper\"() {{\n%p = getelementptr %pair, ptr @table, i32 0, i32 1\n\
             %v = load i8, ptr %p, !range !0\nret i8 %v\n}}\n\
             define fastcc i8 @f() {{\n%v = call fastcc i8 @\"a helper\"()\nret i8 %v\n}}\n!0 = !{{i8 0, i8 {high}}}\n"
        )
    };
    let test = accepted(emit(|option| compare_files(&module(1, 2), &module(5, 6), option)).unwrap());
    assert_eq!(outputs(&test), ["  return i8 1\n", "  return i8 5\n"]);
}

#[test]
fn what_no_program_can_show_is_explained_and_not_written() {
    let volatile = pair("void @(ptr %p)", "%v = load volatile i8, ptr %p\nret void", "ret void");
    let after = "%p = call ptr @malloc(i64 1)\nstore i8 0, ptr %p\nret void";
    let allocating = "declare ptr @malloc(i64)\n".to_string() + &pair("void @()", "ret void", after);
    let correct = pair("void @()", "ret void", "ret void");
    for (module, status, reason) in [
        (volatile, 1, "a volatile access"),
        (allocating, 1, "make an allocation fail"),
        (correct, 0, "no counterexample"),
    ] {
        let finished = emit(|option| compare(&module, option)).unwrap_err();
        assert_eq!(finished.status, Some(status));
        assert_says(&finished.stderr, &["is not written", reason]);
    }
}
