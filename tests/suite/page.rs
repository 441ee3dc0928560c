//! `explain`, and the web page in a browser.
#![cfg(unix)]

mod browser;

use serde_json::Value;

use self::browser::Browser;
use crate::common::{mayhap_on, root, tool};

type Scenario = fn(&mut Browser);

const STEP: &str = ".line.current > code";

/// One browser serves them all, as starting it costs more than they do.
#[test]
fn the_page_works_in_a_browser() {
    let Some(chromium) = tool("chromium") else { return };
    let mut browser = Browser::start(&chromium);
    let scenarios: &[(&str, Scenario)] = &[
        ("explain examples/05-freeze.ll --function divide", another_choice_gives_another_outcome),
        ("explain examples/04-undefined-behavior.ll --arg 127", poison_shows_in_registers_and_memory),
        ("outcomes examples/15-nan.ll --function passed_on", each_outcome_leads_to_an_execution),
        ("compare examples/12-aliasing.ll", both_sides_can_be_stepped),
        ("explain tests/page/markup.ll", names_stay_text),
        ("explain tests/page/long.ll", a_long_execution_is_cut),
        ("compare examples/16-times-one.ll --reverse --arg 0xHFFFF", each_outcome_of_after_is_judged),
        ("compare examples/22-abort.ll --semantics all", profiles_are_named),
        ("compare tests/page/memory.ll", a_comparison_shows_memory),
        ("compare tests/page/folder", a_file_that_fails_is_on_the_page),
        ("explain tests/page/rounds.ll", choices_in_a_loop_are_a_list),
        ("explain tests/page/causes.ll", values_and_buttons_fit_a_phone),
    ];
    for (index, (command, scenario)) in scenarios.iter().enumerate() {
        let page = browser.folder().join(format!("{index}.html"));
        let finished = mayhap_on(&format!("{command} --html {page:?}"), "");
        assert!(page.exists(), "{command}: {finished:?}");
        browser.resize(1280, 900);
        browser.open(&page);
        scenario(&mut browser);
        browser.resize(360, 700);
        assert_eq!(
            browser.evaluate("document.documentElement.scrollWidth <= innerWidth"),
            true,
            "{command} is too wide"
        );
        assert_eq!(browser.complaints(), [] as [Value; 0], "{command}");
    }
}

fn another_choice_gives_another_outcome(browser: &mut Browser) {
    assert_eq!(browser.texts(STEP), ["define i8 @divide() {"]);
    assert_eq!(browser.texts(".outcome"), ["ub: division-by-zero"]);
    browser.press("ArrowRight");
    assert_eq!(browser.texts(".registers .bit.undef").len(), 1);
    browser.click(".control", "→");
    assert_eq!(browser.texts(STEP), ["  %divisor = freeze i8 %bit"]);
    assert_eq!(browser.texts(".option[aria-pressed=true]"), ["i8 0"]);

    browser.click(".option", "i8 1");
    assert_eq!(browser.texts(".outcome"), ["return i8 6"]);
    assert_eq!(browser.texts(".outcomes [aria-current=true]"), ["return i8 6"]);
    browser.press("End");
    assert_eq!(browser.texts(".registers .entry > code"), ["%bit", "%divisor", "%r"]);
    browser.press("ArrowLeft");
    browser.click(".control", "←");
    assert_eq!(browser.texts(".registers .entry > code"), ["%bit", "%divisor"]);

    browser.click(".branch", "ub:");
    assert_eq!(browser.texts(".outcome"), ["ub: division-by-zero"]);
    browser.press("]");
    assert_eq!(browser.texts(".outcome"), ["return i8 6"]);
}

fn poison_shows_in_registers_and_memory(browser: &mut Browser) {
    browser.click(".line", "alloca");
    assert_eq!(browser.texts(".memory .byte.undef").len(), 1);
    browser.click(".line", "store i8");
    assert_eq!(browser.texts(".memory .byte.poison").len(), 1);
    assert_eq!(browser.texts(".registers .bit.poison").len(), 8);
    browser.click(".outcomes .row", "ub:");
    assert_eq!(browser.texts(".line.carries-poison").len(), 5);
    assert!(browser.texts(".statement")[0].starts_with("UB: branch-on-undefined. The operand of br"));
    browser.click(".path .row", "add nsw");
    assert_eq!(browser.texts(STEP), ["  %next = add nsw i8 %x, 1"]);
}

fn each_outcome_leads_to_an_execution(browser: &mut Browser) {
    let outcomes = browser.texts(".outcomes .row");
    assert_eq!(outcomes.len(), 4);
    for outcome in outcomes {
        browser.click(".outcomes .row", &outcome);
        assert_eq!(browser.texts(".outcome"), [outcome]);
    }
}

fn both_sides_can_be_stepped(browser: &mut Browser) {
    assert_eq!(browser.texts(".verdict"), ["counterexample", "refines"]);
    assert_eq!(browser.texts(".outcomes code"), ["return i8 2", "return i8 1"]);
    assert_eq!(browser.texts(".side:last-child .offending code"), ["return i8 1"]);
    let tops = browser.evaluate("[...document.querySelectorAll('.side')].map(side => side.offsetTop)");
    assert_eq!(tops[0], tops[1]);
    browser.press("End");
    browser.click(".side:last-child .control", "→");
    browser.press("ArrowRight");
    assert_eq!(browser.texts(STEP), ["  ret i8 %r", "  store i8 2, ptr %q"]);
}

fn names_stay_text(browser: &mut Browser) {
    browser.press("End");
    assert_eq!(browser.texts("img, u, s, i, em").len(), 0);
    assert_eq!(browser.evaluate("document.title"), r#"@"</script><u>f</u>" · mayhap"#);
    assert_eq!(browser.texts(".registers .entry > code"), [r#"%"<s>x</s>""#, "%1"]);
    assert_eq!(browser.texts(".memory .entry > code"), [r#"@"<b>text</b>""#]);
    assert_eq!(browser.texts(".output"), ["</script><i>slanted</i>\n"]);
}

fn a_long_execution_is_cut(browser: &mut Browser) {
    assert!(browser.texts(".notice")[0].contains("only the first and the last 500 steps"));
    browser.press("End");
    assert_eq!(browser.texts(".position"), ["step 12005 of 12005"]);
    assert_eq!(browser.texts(".outcome"), ["ub: poison-divisor"]);
    assert!(browser.texts(".path .notice")[0].ends_with("steps of the path are left out here."));

    browser.click(".path .row", "add nsw");
    assert_eq!(browser.texts(".position"), ["step 6003 of 12005"]);
    assert_eq!(browser.texts(".cause"), ["It is poison because 2147483647 + 1 overflows i32, and the add is nsw."]);
    assert_eq!(browser.texts(".registers .entry > code"), ["%slot", "%i", "%sum", "%more"]);
    assert_eq!(browser.texts(".memory .entry > code"), ["%slot"]);
}

fn each_outcome_of_after_is_judged(browser: &mut Browser) {
    assert_eq!(browser.texts(".context"), ["reversed"]);
    let [allowed] = &browser.texts(".side:first-child .outcomes code")[..] else { panic!("BEFORE has one outcome") };
    let outcomes = browser.texts(".side:last-child .outcomes code");
    let expected: Vec<_> = outcomes.iter().map(|own| if own == allowed { "allowed" } else { "not allowed" }).collect();
    assert!(expected.iter().filter(|flag| **flag == "not allowed").count() > 1, "{outcomes:?}");
    assert_eq!(browser.texts(".outcomes .flag"), expected);
    browser.click(".clues .row", "fmul");
    assert_eq!(browser.texts(&format!(".side.active {STEP}")), ["  %r = fmul half %x, 1.0"]);
}

fn profiles_are_named(browser: &mut Browser) {
    assert_eq!(browser.texts(".overview tr:first-child th")[..4], ["llvm", "no-poison", "snan-ub", "nvptx"]);
    assert_eq!(browser.texts(".overview .verdict")[..4], ["refines", "refines", "refines", "counterexample"]);
    assert_eq!(browser.texts("article .context")[0], "under nvptx");
}

fn a_comparison_shows_memory(browser: &mut Browser) {
    browser.click(".side:first-child .line", "store");
    browser.click(".side:last-child .line", "store");
    assert_eq!(browser.texts(".written .offset"), ["96", "96"]);
    assert_eq!(browser.texts(".written .byte:nth-child(6)"), ["01", "02"]);
}

fn a_file_that_fails_is_on_the_page(browser: &mut Browser) {
    assert_eq!(browser.texts("article .verdict"), ["error", "refines"]);
    assert!(browser.texts(".summary")[0].contains("broken.ll:2"));
    assert!(browser.texts(".context")[0].ends_with("fine.ll"));
}

fn choices_in_a_loop_are_a_list(browser: &mut Browser) {
    assert_eq!(browser.texts(".choices ul").len(), 1);
    browser.evaluate("document.querySelector('.choices .option[aria-pressed=false]').focus()");
    browser.evaluate("document.activeElement.click()");
    assert_eq!(browser.texts(".choices .option[aria-pressed=true]:focus"), ["i1 true"]);
    assert_eq!(browser.texts(".choices .quiet")[1], "line 7, freeze, round 2");
}

fn values_and_buttons_fit_a_phone(browser: &mut Browser) {
    browser.resize(360, 700);
    browser.press("End");
    assert_eq!(browser.texts(".path").len(), 0);
    let boxes =
        |selector| format!("[...document.querySelectorAll('{selector}')].map(one => one.getBoundingClientRect())");
    assert_eq!(browser.evaluate(&format!("{}.filter(box => box.right <= innerWidth).length", boxes(".tag"))), 14);
    assert_eq!(
        browser.evaluate(&format!("{}.every(box => box.width >= 44 && box.height >= 44)", boxes(".control"))),
        true
    );
}

fn explained(line: &str, input: &str) -> Value {
    mayhap_on(&format!("explain {line} --format json"), input).json()
}

#[test]
fn poison_is_followed_through_steps_that_are_left_out() {
    let report = explained("tests/page/long.ll --steps 10", "");
    let shown: Vec<_> = report["steps"].as_array().unwrap().iter().map(|step| step["step"].as_u64().unwrap()).collect();
    assert_eq!(shown, [0, 1, 2, 3, 4, 5, 12001, 12002, 12003, 12004, 12005]);
    // The sum overflows in round 1,001, and each round takes six steps.
    let path = report["path"].as_array().unwrap();
    assert_eq!(path[..4], [6003, 6004, 6005, 6008]);
    assert_eq!(path[path.len() - 3..], [12003, 12004, 12005]);
}

#[test]
fn an_origin_that_was_not_watched_is_not_guessed() {
    let program = std::fs::read_to_string(root().join("tests/page/long.ll")).unwrap().replace("2000", "50000");
    let shown = mayhap_on("explain - --steps 4", &program).stdout;
    assert!(shown.contains("The path of the poison, which began too long before to be followed:"), "{shown}");
}

#[test]
fn the_few_steps_that_are_shown_of_a_program_are_its_own() {
    let middle: String = (1..10).map(|step| format!("%v{step} = add i32 %v{}, 1\n", step - 1)).collect();
    let program = format!("define i32 @main(i32 %v0, ptr %argv) {{\n{middle}ret i32 %v9\n}}");
    let shown = mayhap_on("explain - --steps 4", &program).stdout;
    for part in ["%v1 = add", "7 steps left out", "%v9 = add", "ret i32 %v9"] {
        assert!(shown.contains(part), "no `{part}` in\n{shown}");
    }
}

#[test]
fn the_step_that_makes_poison_says_why() {
    let report = explained("tests/page/causes.ll", "");
    let causes: Vec<_> =
        report["steps"].as_array().unwrap().iter().filter_map(|step| step["cause"]["text"].as_str()).collect();
    let expected = [
        "126 + 2 overflows i8, and the add is `nsw`",
        "255 + 1 overflows unsigned i8, and the add is `nuw`",
        "the shift is by 8, and i8 is too narrow for that",
        "-7 / 2 leaves a remainder, and the sdiv is `exact`",
        "3 and 1 share a set bit, and the or is `disjoint`",
        "65535 does not fit in unsigned i8, and the trunc is `nuw`",
        "in lane 1, 64 * 2 overflows i8, and the mul is `nsw`",
        "some value of the undef makes the add poison",
        "an operand or the result is a NaN, and the fdiv is `nnan`",
        "the operand is the least integer, which the second argument rules out",
        "argument 1 is outside its `range`",
        "the pointer does not stay within its object, and the getelementptr is `inbounds`",
    ];
    assert_eq!(causes, expected);
}

#[test]
fn only_poison_that_causes_the_ub_is_followed() {
    let cases = [
        ("%r = udiv i8 %p, 0", false),
        ("%r = udiv i8 1, %p", true),
        ("%r = sdiv i8 %p, -1", true),
        ("store i8 %p, ptr null", false),
        ("store i8 %p, ptr poison", false),
        ("call void @g(i8 %p, i8 poison)", false),
        ("call void @g(i8 0, i8 %p)", true),
    ];
    for (instruction, is_followed) in cases {
        let callee = "define void @g(i8 %a, i8 noundef %b) {\n ret void\n}";
        let program = format!("{callee}\ndefine void @main() {{\n %p = shl i8 1, 9\n {instruction}\n ret void\n}}");
        let (steps, run) = (mayhap_on("explain -", &program).stdout, mayhap_on("run -", &program).stderr);
        assert!(steps.contains("Outcome: ub"), "{steps}");
        assert_eq!([steps.contains("The path of"), run.contains("the poison arose")], [is_followed; 2], "{steps}{run}");
    }
}

#[test]
fn a_store_far_into_an_object_is_shown() {
    let effect = explained("tests/page/memory.ll", "")["steps"][1]["effect"].take();
    assert_eq!(effect, "@table holds [00 00 07 00 00 00 00 00 00 00 00 00 00 00 00 00 …] from offset 128");
}

#[test]
fn each_alternative_replays_as_it_is_shown() {
    let program = "define half @f() {\n %a = freeze i1 undef\n %r = fmul half 0xH7C01, 1.0\n ret half %r\n}";
    let choice = explained("- --replay w1-1.0.1", program)["steps"][2]["choice"].take();
    let others = choice["alternatives"].as_array().unwrap();
    assert_eq!((others.len(), &choice["complete"]), (5, &Value::Bool(true)));
    for other in others {
        let steps = explained(&format!("- --replay {}", other["witness"]), program)["steps"].take();
        assert_eq!((&steps[1]["effect"], &steps[2]["effect"]), (&"i1 true".into(), &other["effect"]));
    }
}

#[test]
fn the_terminal_gets_no_control_characters() {
    let shown = mayhap_on("explain tests/page/markup.ll", "").stdout;
    assert!(shown.contains(r#"→ %"\1B[31m<em>""#) && !shown.contains('\x1b'), "{shown}");
}

#[test]
fn an_execution_that_stops_short_is_shown_as_far_as_it_goes() {
    let finished = mayhap_on("explain tests/page/long.ll --max-steps 3", "");
    assert_eq!(finished.status, Some(3));
    assert!(finished.stdout.contains("i32 2147482648") && finished.stdout.contains("stopped: the step limit"));
}

#[test]
fn a_call_can_be_ub_before_its_first_step() {
    let report = explained("- --arg poison", "define void @f(i8 noundef %x) {\n ret void\n}");
    assert_eq!((&report["rule"], &report["steps"][0]["effect"]), (&"noundef".into(), &"ub: noundef".into()));
}

#[test]
fn a_page_never_replaces_an_input() {
    let finished = mayhap_on("explain --html tests/page/none.ll tests/page/long.ll", "");
    assert!(finished.status == Some(2) && finished.stderr.contains("names an input"), "{finished:?}");
}

#[test]
fn an_unknown_rule_gets_suggestions() {
    let finished = mayhap_on("explain nsw", "");
    assert!(finished.status == Some(2) && finished.stderr.contains("no-wrap"), "{finished:?}");
}
