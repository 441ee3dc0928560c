//! What a report says of each verdict.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use super::{assert_says, compare, function, overflow, pair};

/// The report of a counterexample of this kind.
#[track_caller]
fn counterexample(module: &str, mismatch: &str) -> Value {
    let mut report = function(module, "");
    assert_eq!(report["mismatch"], mismatch, "{report:#}");
    report["counterexample"].take()
}

fn causes(found: &Value) -> Vec<&str> {
    found["causes"].as_array().unwrap().iter().map(|cause| cause["instruction"].as_str().unwrap()).collect()
}

#[test]
fn a_counterexample_reads_from_its_input_to_its_cause() {
    let finished = compare(&overflow(), "");
    let (report, replay) = finished.stdout.split_once("  mayhap compare").unwrap();
    let expected = "\
@src -> @tgt: counterexample: AFTER is more poisonous than BEFORE

Input:
  %x = i8 127

BEFORE can do exactly this:
  return i8 -128

AFTER can do this, which BEFORE does not allow:
  return i8 poison

Where it begins in AFTER:
  <stdin>:6 in @tgt: %r = add nsw i8 %x, 1
    gives i8 poison, where BEFORE's %r is i8 -128
    %x = i8 127

To repeat it:
";
    assert_eq!((finished.status, report), (Some(1), expected));
    assert!(replay.contains("--replay c1-") && replay.len() < 120, "{replay}");
}

#[test]
fn the_json_has_what_the_text_has() {
    let found = counterexample(&overflow(), "more-poisonous");
    let outcome = |value| json!({"kind": "return", "value": value, "events": [], "memory": [], "exact": true});
    assert_eq!(
        found["input"],
        json!({"arguments": [{"name": "%x", "value": "i8 127"}], "objects": [], "environment": []})
    );
    assert_eq!(found["before"], json!({"complete": true, "outcomes": [outcome("i8 -128")]}));
    assert_eq!(found["offending"], outcome("i8 poison"));
    assert_eq!((&found["causes"][0]["function"], &found["causes"][0]["line"]), (&json!("tgt"), &json!(6)));
}

#[test]
fn new_ub_is_traced_to_the_poison_behind_it() {
    let after = "%n = add nsw i8 %x, 1\n%d = or i8 %n, 1\n%q = udiv i8 1, %d\nret void";
    let found = counterexample(&pair("void @(i8 noundef %x)", "ret void", after), "new-ub");
    assert_eq!(found["offending"]["kind"], "ub");
    assert_eq!(causes(&found), ["%n = add nsw i8 %x, 1", "%q = udiv i8 1, %d"]);
}

#[test]
fn a_wrong_value_is_traced_to_the_first_result_that_differs() {
    let body = |shift| format!("%a = or i8 %x, -128\n%b = {shift} i8 %a, 1\n%c = xor i8 %b, 3\nret i8 %c");
    let found = counterexample(&pair("i8 @(i8 noundef %x)", &body("lshr"), &body("ashr")), "value");
    assert_eq!(causes(&found), ["%b = ashr i8 %a, 1"]);
    assert_eq!(found["causes"][0]["note"], "gives i8 -64, where BEFORE's %b is i8 64");
}

#[test]
fn objects_are_shown_with_their_contents_and_the_memory_that_differs() {
    let body = |value| {
        format!(
            "%q = getelementptr i8, ptr %p, i64 4\n%v = load i32, ptr %p\n%c = icmp eq i32 %v, 77\n\
             %w = select i1 %c, i32 {value}, i32 0\nstore i32 %w, ptr %q\nstore i32 9, ptr @g\nret void"
        )
    };
    let module = "@g = global i32 0\n".to_string() + &pair("void @(ptr noalias %p)", &body(1), &body(2));
    let found = counterexample(&module, "memory");
    let object = found["input"]["objects"].as_array().unwrap().iter().find(|own| own["name"] == "object 1").unwrap();
    assert_eq!((&object["size"], &object["contents"]), (&json!(8), &json!([{"offset": 0, "value": "i32 77"}])));
    assert_eq!(found["before"]["outcomes"][0]["memory"], json!(["leaving i32 1 in object 1 at offset 4"]));
    assert_eq!(found["offending"]["memory"], json!(["leaving i32 2 in object 1 at offset 4"]));
    assert_eq!(causes(&found), ["%w = select i1 %c, i32 2, i32 0", "store i32 %w, ptr %q"]);
}

#[test]
fn a_trait_of_an_object_is_named() {
    let module =
        pair("void @(ptr %p)", "%v = load i8, ptr %p\nret void", "%v = load i8, ptr %p\nstore i8 %v, ptr %p\nret void");
    assert_eq!(counterexample(&module, "new-ub")["input"]["objects"][0]["traits"], json!(["read-only"]));
}

#[test]
fn the_first_wrong_event_is_shown_with_the_answers_that_led_to_it() {
    let body = |value| {
        format!(
            "%a = call i8 @get()\n%c = icmp eq i8 %a, 42\n%f = freeze i1 %c\nbr i1 %f, label %rare, label %done\n\
             rare:\ncall void @use(i8 {value})\nbr label %done\ndone:\nret void"
        )
    };
    let module =
        "declare noundef i8 @get()\ndeclare void @use(i8)\n".to_string() + &pair("void @()", &body(1), &body(2));
    let found = counterexample(&module, "events");
    assert_eq!(found["input"]["environment"], json!(["event 1, a call to @get: gives i8 42"]));
    assert_eq!(found["before"]["outcomes"][0]["events"], json!(["event 1: call @get()", "event 2: call @use(i8 1)"]));
    assert_eq!(found["offending"]["events"][1], "event 2: call @use(i8 2)");
    assert_eq!(causes(&found), ["call void @use(i8 2)"]);
}

#[test]
fn a_call_is_shown_with_the_memory_that_it_sees_differ() {
    let body = |value| format!("%a = alloca i16\nstore i16 {value}, ptr %a\ncall void @take(ptr %a)\nret void");
    let module = "declare void @take(ptr)\n".to_string() + &pair("void @()", &body(300), &body(301));
    let phrases = [
        "event 1, a call to @take: ",
        "event 1: call @take(ptr to the stack object %a of @src)\n    with i16 300 in the stack object %a of @src",
        "with i16 301 in the stack object %a of @tgt at offset 0",
        "store i16 301, ptr %a\n    is the last to write",
    ];
    assert_says(&compare(&module, "").stdout, &phrases);
}

#[test]
fn what_a_call_writes_is_part_of_the_input() {
    let start = "store i8 1, ptr @g\ncall void @work()\n";
    let bodies = ["%v = load i8, ptr @g\n%f = freeze i8 %v\nret i8 %f", "ret i8 1"].map(|end| format!("{start}{end}"));
    let module = "@g = global i8 0\ndeclare void @work()\n".to_string() + &pair("i8 @()", &bodies[0], &bodies[1]);
    assert_says(&compare(&module, "").stdout, &["event 1, a call to @work:", "writes i8 0 to @g at offset 0"]);
}

#[test]
fn sets_of_outcomes_are_listed_if_few_and_described_if_many() {
    let outcomes = |before: &str| {
        let found = counterexample(&pair("i32 @()", before, "ret i32 5"), "value");
        let shown = |own: &Value| own["value"].as_str().or(own["set"].as_str()).unwrap().to_string();
        Vec::from_iter(found["before"]["outcomes"].as_array().unwrap().iter().map(shown))
    };
    assert_eq!(outcomes("%c = freeze i1 poison\n%r = select i1 %c, i32 3, i32 9\nret i32 %r"), ["i32 3", "i32 9"]);
    assert_eq!(outcomes("%f = freeze i32 poison\n%r = urem i32 %f, 5\nret i32 %r"), ["i32 0..=4"]);
    assert_eq!(outcomes("%r = select i1 undef, i32 3, i32 9\nret i32 %r").len(), 1);
}

#[test]
fn undef_is_shown_with_a_value_that_before_does_not_allow() {
    let text = compare(&pair("i2 @()", "%r = urem i2 undef, -1\nret i2 %r", "ret i2 undef"), "").stdout;
    assert_says(&text, &["return i2 undef\n  (a use of this result can see i2 -1)"]);
}

#[test]
fn the_other_choices_of_after_are_listed() {
    let module = pair("i1 @()", "ret i1 false", "%f = freeze i1 poison\nret i1 %f");
    let found = counterexample(&module, "value");
    assert_eq!((&found["offending"]["value"], &found["others"][0]["value"]), (&json!("i1 true"), &json!("i1 false")));
}

#[test]
fn vscale_and_a_short_heap_are_named() {
    let module = pair("i32 @()", "%v = call i32 @llvm.vscale.i32()\nret i32 %v", "ret i32 1");
    assert_eq!(counterexample(&module, "value")["input"]["environment"], json!(["vscale is 2"]));
    let after = "%p = call ptr @malloc(i64 1)\nstore i8 0, ptr %p\nret void";
    let module = "declare ptr @malloc(i64)\n".to_string() + &pair("void @()", "ret void", after);
    assert_says(&compare(&module, "").stdout, &["the heap is short"]);
}

#[test]
fn a_large_counterexample_gets_a_short_report() {
    let body = |value| {
        format!(
            "br label %loop\nloop:\n%i = phi i32 [ 0, %0 ], [ %j, %loop ]\ncall void @use(i32 %i)\n%j = add i32 %i, 1\n\
             %c = icmp ult i32 %j, 30\nbr i1 %c, label %loop, label %done\n\
             done:\ncall void @llvm.memset.p0.i64(ptr %p, i8 {value}, i64 600, i1 false)\nret void"
        )
    };
    let declaration = "declare void @use(i32) nounwind willreturn nofree\n".to_string();
    let text = compare(&(declaration + &pair("void @(ptr %p)", &body(1), &body(2))), "").stdout;
    assert_says(&text, &["mismatch in memory", "… 27 earlier events", "and so on"]);
    assert!(text.lines().count() < 50, "{text}");
}

#[test]
fn the_scalar_that_differs_in_a_long_vector_is_named() {
    let after = "ret <64 x i8> <".to_string() + &["i8 0"; 63].join(", ") + ", i8 7>";
    let text = compare(&pair("<64 x i8> @()", "ret <64 x i8> zeroinitializer", &after), "").stdout;
    assert_says(&text, &["its scalar 63, counted from 0, is i8 7 where BEFORE's is i8 0"]);
}

#[test]
fn names_cannot_steer_a_terminal() {
    let module = pair("i8 @(i8 noundef %\"\\1B[31m\")", "ret i8 0", "ret i8 %\"\\1B[31m\"");
    let text = compare(&module, "").stdout;
    assert!(text.contains("%\"\\1B[31m\" = i8") && !text.contains('\x1b'), "{text}");
}

#[test]
fn tested_says_what_was_covered() {
    let body = |order| {
        format!(
            "%d = udiv i8 1, %y\n%s = mul i8 %x, %x\n%c = icmp eq i8 %s, 2\nbr i1 %c, label %never, label %done\n\
             never:\nret i8 0\ndone:\n%r = add i8 {order}\nret i8 %r"
        )
    };
    let module = pair("i8 @(i8 noundef %x, i8 noundef %y)", &body("%x, %y"), &body("%y, %x"));
    let options = "--no-prove --max-inputs 100";
    let coverage = function(&module, options)["coverage"].take();
    assert!(coverage["inputs"] == 100 && (1..100).contains(&coverage["undefined"].as_u64().unwrap()), "{coverage}");
    assert_eq!(coverage["blocks"]["after"], json!({"total": 3, "missed": [{"function": "tgt", "block": "never"}]}));
    let phrases =
        ["tested", "100 inputs tried", "2 of 3 in BEFORE, 2 of 3 in AFTER", "never reached in BEFORE: %never"];
    assert_says(&compare(&module, options).stdout, &phrases);
}

#[test]
fn tested_says_why_there_is_no_proof() {
    let module = pair(
        "void @(ptr %p)",
        "store i1 true, ptr %p
ret void",
        "store i8 1, ptr %p
ret void",
    );
    assert_says(
        &compare(&module, "--max-inputs 20").stdout,
        &["tested", "no proof: a type that does not fill its bytes"],
    );
}

#[test]
fn a_change_that_no_execution_shows_is_named() {
    let module = "declare void @work()
"
    .to_string()
        + &pair(
            "void @()",
            "call void @work()
ret void",
            "call void @work() nosync
ret void",
        );
    let finished = compare(&module, "--max-inputs 20");
    assert_eq!(finished.status, Some(3));
    assert_says(&finished.stdout, &["inconclusive: AFTER adds `nosync` to the `call` at line 7"]);
}

#[test]
fn a_proof_that_rests_on_ub_says_so() {
    let module = pair("i8 @(i8 %x)", "%r = udiv i8 %x, 0\nret i8 %r", "ret i8 1");
    assert_eq!(compare(&module, "").stdout, "@src -> @tgt: refines: BEFORE has UB on every input\n");
    let finished = compare(&module, "--no-prove --max-inputs 10");
    assert_eq!(finished.status, Some(3));
    assert_says(&finished.stdout, &["inconclusive", "10 inputs tried: 0 matched, 10 UB in BEFORE"]);
}

#[test]
fn inconclusive_names_the_limit() {
    let spin = |step| {
        format!(
            "br label %l\nl:\n%i = phi i64 [ 0, %0 ], [ %j, %l ]\n%j = add i64 %i, {step}\n%c = icmp eq i64 %j, -3\nbr i1 %c, label %e, label %l\ne:\nret void"
        )
    };
    let finished = compare(&pair("void @()", &spin(1), &spin(3)), "--max-steps 100 --max-inputs 3 --no-prove");
    assert_eq!(finished.status, Some(3));
    assert_says(&finished.stdout, &["inconclusive", "--max-steps", "of BEFORE", "3 undecided"]);
}

#[test]
fn scopes_that_are_not_all_checked_give_no_proof() {
    let once = "store i8 1, ptr %p, !alias.scope !2\n";
    let (before, after) =
        (format!("{once}ret void"), format!("{once}ret void\ndead:\n{}ret void", once.repeat(1 << 14)));
    // The simulation, which reads scopes itself, leaves big-endian targets alone.
    let rest = "target datalayout = \"E\"\n!0 = distinct !{!0}\n!1 = distinct !{!1, !0}\n!2 = !{!1}\n";
    let report = compare(&format!("{rest}{}", pair("void @(ptr %p)", &before, &after)), "--max-inputs 3").stdout;
    assert_says(&report, &["tested", "no proof: `!alias.scope` on very many instructions"]);
}
