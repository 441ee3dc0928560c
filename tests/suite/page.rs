//! `explain`, and the web page in a browser.
#![cfg(unix)]

mod browser;

use serde_json::Value;

use self::browser::Browser;
use crate::common::{mayhap_on, tool};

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
    assert_eq!(browser.texts(".position"), ["step 12004 of 12004"]);
    assert_eq!(browser.texts(".outcome"), ["ub: poison-divisor"]);
}

fn explained(line: &str, input: &str) -> Value {
    mayhap_on(&format!("explain {line} --format json"), input).json()
}

#[test]
fn poison_is_followed_through_steps_that_are_left_out() {
    let report = explained("tests/page/long.ll --steps 10", "");
    let shown: Vec<_> = report["steps"].as_array().unwrap().iter().map(|step| step["step"].as_u64().unwrap()).collect();
    assert_eq!(shown, [0, 1, 2, 3, 4, 5, 12000, 12001, 12002, 12003, 12004]);
    // The sum overflows in round 1,001, and each round takes six steps.
    let path = report["path"].as_array().unwrap();
    assert_eq!(path[..4], [6002, 6003, 6004, 6007]);
    assert_eq!(path[path.len() - 3..], [12002, 12003, 12004]);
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
