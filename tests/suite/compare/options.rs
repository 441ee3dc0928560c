//! The options that change what is asked.

use serde_json::json;

use super::{assert_says, compare, function, overflow, pair};
use crate::common::mayhap_on;

/// The witness of [`overflow`], as the first release wrote it.
const STORED: &str = "c1-AQACdzECAYEgAAIAAoUgAAIAAQAAAAgAAAIIAjdmCAAA";

fn aliasing(result: &str) -> String {
    let start = "store i8 1, ptr %p\ncall void @work(ptr %p)\nstore i8 2, ptr %q\n%v = load i8, ptr %p\n";
    let bodies = ["%v", result].map(|result| format!("{start}%u = freeze i1 poison\nret i8 {result}"));
    "declare void @work(ptr)\n".to_string() + &pair("i8 @(ptr %p, ptr %q)", &bodies[0], &bodies[1])
}

#[test]
fn the_printed_command_repeats_the_report() {
    let (module, first) = (aliasing("1"), compare(&aliasing("1"), "--set uninitialized=poison"));
    let command = first.stdout.lines().last().unwrap().trim().strip_prefix("mayhap ").unwrap();
    let again = mayhap_on(&format!("{command} --timeout 60"), module);
    assert_says(command, &["uninitialized=poison"]);
    assert_eq!((again.status, again.stdout), (Some(1), first.stdout));
}

#[test]
fn a_stored_witness_still_replays() {
    let report = function(&overflow(), &format!("--replay {STORED}"));
    assert_eq!(report["counterexample"]["input"]["arguments"][0]["value"], "i8 127");
}

#[test]
fn a_witness_passes_once_the_bug_is_fixed() {
    let finished = compare(&overflow().replace("nsw", "nuw"), &format!("--replay {STORED}"));
    assert_eq!(finished.status, Some(0));
    assert_says(&finished.stdout, &["tested: BEFORE allows the execution of the witness"]);
}

#[test]
fn a_damaged_witness_is_an_error() {
    let damaged = [&STORED[..STORED.len() - 4], &format!("{STORED}AAAA"), "c1-", "c1-!", "w1", "c2-AAAA"];
    for witness in damaged {
        let finished = compare(&overflow(), &format!("--replay {witness}"));
        assert_eq!(finished.status, Some(2), "{witness}: {finished:?}");
        assert_says(&finished.stderr, &["the witness cannot be used"]);
    }
}

#[test]
fn no_change_to_a_witness_gives_a_crash_or_a_false_alarm() {
    let witness = function(&aliasing("1"), "")["witness"].as_str().unwrap().to_string();
    for position in (3..witness.len()).step_by(2) {
        let changed = format!("{}{}{}", &witness[..position], ["_", "B", "g"][position % 3], &witness[position + 1..]);
        let finished = compare(&aliasing("%v"), &format!("--replay {changed}"));
        assert!(matches!(finished.status, Some(0 | 2 | 3)), "{changed}: {finished:?}");
    }
}

#[test]
fn a_witness_whose_objects_do_not_fit_is_an_error() {
    let module =
        "@g = global [100 x i8] zeroinitializer\n".to_string() + &pair("ptr @()", "ret ptr @g", "ret ptr null");
    let witness = function(&aliasing("1"), "")["witness"].as_str().unwrap().to_string();
    let finished = compare(&module, &format!("--replay {witness}"));
    assert_eq!(finished.status, Some(2));
    assert_says(&finished.stderr, &["it is for other functions"]);
}

#[test]
fn only_a_proof_satisfies_require_proof() {
    let module = pair("i8 @(i8 noundef %x)", "%r = mul i8 %x, 2\nret i8 %r", "%r = shl i8 %x, 1\nret i8 %r");
    let status = |options| compare(&module, options).status;
    assert_eq!(status("--require-proof"), Some(0));
    assert_eq!(status("--no-prove --max-inputs 5"), Some(0));
    assert_eq!(status("--no-prove --max-inputs 5 --require-proof"), Some(3));
}

#[test]
fn bidirectional_finds_that_dropping_a_flag_cannot_be_undone() {
    let module = pair("i8 @(i8 noundef %x)", "%r = add nsw i8 %x, 1\nret i8 %r", "%r = add i8 %x, 1\nret i8 %r");
    let report = compare(&module, "--bidirectional --format json").json();
    let [forward, backward] = [0, 1].map(|index| &report["functions"][index]);
    assert_eq!((&forward["verdict"], &backward["verdict"]), (&json!("refines"), &json!("counterexample")));
    assert_eq!((&report["verdict"], &backward["reversed"]), (&json!("counterexample"), &json!(true)));
    assert_eq!((&backward["name"], &backward["after"]), (&json!("src"), &json!("tgt")));

    let text = compare(&module, "--bidirectional").stdout;
    let command = text.lines().find_map(|line| line.trim().strip_prefix("mayhap ")).unwrap();
    assert_eq!(mayhap_on(command, module).status, Some(1), "{command}");
}

#[test]
fn undef_and_poison_can_be_left_out_of_the_inputs() {
    let doubled = pair("i8 @(i8 %x)", "%r = mul i8 %x, 2\nret i8 %r", "%r = add i8 %x, %x\nret i8 %r");
    let selected = pair(
        "i1 @(i1 noundef %a, i1 %b)",
        "%r = select i1 %a, i1 %b, i1 false\nret i1 %r",
        "%r = and i1 %a, %b\nret i1 %r",
    );
    let verdicts =
        |module| ["--no-undef-input", "--no-poison-input"].map(|option| function(module, option)["verdict"].take());
    assert_eq!(verdicts(&doubled), ["refines", "counterexample"]);
    assert_eq!(verdicts(&selected), ["counterexample", "refines"]);
}

#[test]
fn samples_go_with_a_counterexample_and_are_on_its_input() {
    let after = "%f = freeze i1 poison\n%c = icmp eq i8 %x, 9\n%r = and i1 %c, %f\nret i1 %r";
    let report = function(&pair("i1 @(i8 noundef %x)", "ret i1 false", after), "--sample 200");
    let (samples, outcomes) = (&report["samples"], &report["samples"]["outcomes"]);
    assert_eq!(
        (&report["verdict"], &samples["before"], &samples["after"]),
        (&json!("counterexample"), &json!(200), &json!(200))
    );
    assert_eq!(samples["input"]["arguments"][0]["value"], "i8 9");
    assert_eq!((&outcomes[0]["value"], &outcomes[0]["before"]), (&json!("i1 false"), &json!(200)));
    assert_eq!((&outcomes[1]["value"], &outcomes[1]["before"]), (&json!("i1 true"), &json!(0)));
    assert_eq!(outcomes[0]["after"].as_u64().unwrap() + outcomes[1]["after"].as_u64().unwrap(), 200);
}

#[test]
fn samples_that_differ_are_no_counterexample() {
    let module = pair("i64 @()", "%f = freeze i64 poison\nret i64 %f", "ret i64 123456789123");
    let finished = compare(&module, "--sample 300");
    assert_eq!(finished.status, Some(0));
    let phrases = [
        "refines",
        "In 300 samples of each side",
        "-  100.0%  return i64 123456789123",
        "rarer outcomes",
        "It is proved",
    ];
    assert_says(&finished.stdout, &phrases);
}

#[test]
fn samples_that_agree_hide_no_counterexample() {
    let after = "%f = freeze i64 poison\n%m = mul i64 %f, 1234567891234567\n%r = icmp eq i64 %m, 987654321\nret i1 %r";
    let report = function(&pair("i1 @()", "ret i1 false", after), "--sample 50");
    assert_eq!(report["verdict"], "counterexample");
    assert_eq!(report["samples"]["outcomes"].as_array().unwrap().len(), 1);
}
