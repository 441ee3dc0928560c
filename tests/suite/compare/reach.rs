//! Bugs that only a special input shows, and how much of a change a verdict has checked.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::{assert_says, compare, compare_files, function, pair};
use crate::common::{check_all, files, finish, tool};

/// The IR of a source in which `RIGHT_OR(right, wrong)` stands for one of the two.
fn compiled(compiler: &Path, file: &Path, choice: &str) -> String {
    let (source, mut command) = (std::fs::read_to_string(file).unwrap(), Command::new(compiler));
    let text = match file.extension().unwrap().to_str().unwrap() {
        "rs" => {
            command.args(["--crate-type=lib", "--emit=llvm-ir", "-O"]);
            let rule = format!("macro_rules! RIGHT_OR {{ ($right:expr, $wrong:expr) => {{ ${choice} }} }}\n");
            rule + &source.replace("RIGHT_OR(", "RIGHT_OR!(")
        }
        language => {
            command.args(["-O1", "-S", "-emit-llvm", "-x", &language.replace("pp", "++")]);
            format!("#define RIGHT_OR(right, wrong) ({choice})\n{source}")
        }
    };
    let finished = finish(command.args(["-", "-o", "-"]), text);
    assert_eq!(finished.status, Some(0), "{finished:?}");
    finished.stdout
}

#[test]
fn planted_bugs_are_found() {
    let (Some(clang), Some(rustc)) = (tool("clang-22"), tool("rustc")) else { return };
    check_all(&["c", "cpp", "rs"].map(|extension| files("tests/reach", extension)).concat(), |file| {
        let compiler = if file.extension() == Some("rs".as_ref()) { &rustc } else { &clang };
        let [right, wrong] = ["right", "wrong"].map(|choice| compiled(compiler, file, choice));
        let finished = compare_files(&right, &wrong, "--function f");
        if finished.status == Some(1) { Ok(()) } else { Err(format!("{}: {finished:?}", file.display())) }
    });
}

#[test]
fn a_long_straight_line_is_run_to_its_end() {
    let step =
        |index: usize| format!("%v{} = {} i32 %v{index}, {}\n", index + 1, ["mul", "xor"][index % 2], 2 * index + 3);
    let line: String = (0..3100).map(step).collect();
    let wrong = "%low = and i32 %v0, 7\n%bad = icmp eq i32 %low, 3\n%r = select i1 %bad, i32 0, i32 %v3100\nret i32 %r";
    let module = pair("i32 @(i32 noundef %v0)", &format!("{line}ret i32 %v3100"), &format!("{line}{wrong}"));
    assert_eq!(function(&module, "")["verdict"], "counterexample");
}

/// AFTER is wrong for one number, and the first few inputs do not get there.
fn rare() -> String {
    let wrong = "%h = mul i32 %x, 40503\n%hit = icmp eq i32 %h, 81006000\nbr i1 %hit, label %rare, label %usual\n\
                 rare:\nret i32 1\nusual:\nret i32 0";
    pair("i32 @(i32 noundef %x)", "ret i32 0", wrong)
}

#[test]
fn changed_code_that_did_not_run_is_not_tested() {
    let report = function(&rare(), "--no-prove --max-inputs 3");
    assert_eq!(report["verdict"], "inconclusive");
    assert_says(report["reason"].as_str().unwrap(), &["changed blocks", "--min-coverage is 90"]);
    assert_eq!(report["coverage"]["changed"]["missed"], json!([{"function": "tgt", "block": "rare"}]));
    assert_eq!(function(&rare(), "--no-prove --max-inputs 3 --min-coverage 50")["verdict"], "tested");
    assert_eq!(function(&rare(), "--no-prove")["verdict"], "counterexample");
    assert_eq!(compare(&rare(), "--min-coverage 101").status, Some(2));
}

#[test]
fn a_given_argument_is_tried_first() {
    assert_eq!(function(&rare(), "--no-prove --max-inputs 3 --arg 2000")["verdict"], "counterexample");
    assert_says(&compare(&rare(), "--arg 1 --arg 2").stderr, &["@src takes 1 argument, and got 2"]);
}

/// `@f` and `@g` call the internal `@helper`, the first with `argument`.
fn with_helper(argument: &str, body: &str) -> String {
    format!(
        "define internal i8 @helper(i8 noundef %x) {{\n{body}\nret i8 %r\n}}\n\
         define i8 @f(i8 noundef %x) {{\n%r = call i8 @helper(i8 {argument})\nret i8 %r\n}}\n\
         define i8 @g() {{\n%r = call i8 @helper(i8 1)\nret i8 %r\n}}\n"
    )
}

#[test]
fn the_summary_counts_an_internal_function_once() {
    let [before, after] = ["%r = mul i8 %x, 2", "%r = shl i8 %x, 1"].map(|body| with_helper("%x", body));
    let finished = compare_files(&before, &after, "-q --no-prove");
    assert_says(
        &finished.stdout,
        &["2 tested", "checked 1 of 1 changed blocks (100%), with 1 of 1 in 1 internal function"],
    );
    assert!(!compare_files(&before, &after, "--no-prove").stdout.contains("never reached"));
}

#[test]
fn an_internal_function_answers_for_what_its_calls_may_pass() {
    let status = |argument: &str| {
        let [before, after] = ["%r = add i8 %x, 1", "%r = shl i8 %x, 1"].map(|body| with_helper(argument, body));
        compare_files(&before, &after, "--function helper").status
    };
    assert_eq!([status("1"), status("2"), status("%x")], [Some(0), Some(1), Some(1)]);
}
