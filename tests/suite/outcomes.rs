//! What `outcomes` and `run` tell a user.

use std::io::{Read, Write};
use std::process::{Child, Stdio};

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::common::{command, mayhap_on};

const LIBRARY: &str = r#"
@format = constant [5 x i8] c"%ld\0A\00"
declare i32 @printf(ptr, ...)
declare ptr @malloc(i64)
declare void @qsort(ptr, i64, i64, ptr)
define void @print(i64 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %x)
  ret void
}"#;

/// A function that ends by returning `%r`. Semicolons end its lines.
fn function(ty: &str, body: &str) -> String {
    format!("define {ty} @f() {{\n{}\nret {ty} %r\n}}", body.replace(';', "\n"))
}

fn program(body: &str) -> String {
    format!("define i32 @main() {{\n{}\nret i32 0\n}}{LIBRARY}", body.replace(';', "\n"))
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "`{part}` is not in:\n{text}"));
}

#[test]
fn sets_are_written_for_people() {
    for (ty, body, set) in [
        ("i32", "%r = add i32 undef, 1", "any i32 (undef)"),
        ("i64", "%r = freeze i64 poison", "any i64 (a fixed choice)"),
        ("i32", "%r = urem i32 undef, 3", "i32 0..=2 (undef)"),
        ("i64", "%r = urem i64 undef, 1000", "i64 0..=999 (undef)"),
        ("i8", "%r = shl i8 undef, 2", "i8 0b????_??00 (undef)"),
        ("i16", "%r = mul i16 undef, 6", "i16 0b????_????_????_???0 (undef)"),
        ("[9999 x i32]", "%r = freeze [9999 x i32] undef", "any [9999 x i32] (a fixed choice)"),
        ("float", "%r = fdiv float 1.0, 10.0", "float 0x3FB99999A0000000 (0.1)"),
        ("half", "%r = fneg half 0xH7C01", "half 0xHFC01 (signaling -NaN, payload 1)"),
        ("half", "%r = fadd half undef, 0xH7E00", "half any NaN (undef)"),
        ("<2 x i8>", "%r = and <2 x i8> undef, <i8 3, i8 4>", "<2 x i8> <i8 0..=3, i8 0 or 4> (undef)"),
    ] {
        let report = mayhap_on("outcomes -", function(ty, body)).stdout;
        assert_eq!(report, format!("@f can do exactly this:\n  return {set}\n"));
    }
}

#[test]
fn a_summary_is_not_called_exact() {
    let square = function("i16", "%x = freeze i16 undef; %r = mul i16 %x, %x");
    assert_says(
        &mayhap_on("outcomes -", &square).stdout,
        &["can do only this", "some of i16", "but never i16", "not exact"],
    );
    assert_eq!(mayhap_on("outcomes - --format json", &square).json()["outcomes"][0]["exact"], false);
}

#[test]
fn allows_answers_for_one_value() {
    let sum = function("double", "%r = fadd double undef, 1.0");
    let even = function("i64", "%r = shl i64 undef, 1");
    let poison = function("i8", "%r = add nuw i8 255, 1");
    let ub = function("i8", "%r = udiv i8 1, 0");
    for (text, value, allowed, by) in [
        (&sum, "2.5", true, json!("value")),
        (&sum, "1.0e-30", false, json!(null)),
        (&sum, "-0.0", false, json!(null)),
        (&even, "-123456789012", true, json!("value")),
        (&even, "'i64 7'", false, json!(null)),
        (&even, "poison", false, json!(null)),
        (&poison, "3", true, json!("poison")),
        (&ub, "3", true, json!("ub")),
    ] {
        let report = mayhap_on(&format!("outcomes - --format json --timeout 600 --allows {value}"), text).json();
        assert_eq!((&report["allowed"], &report["by"]), (&json!(allowed), &by), "{value}: {text}");
    }
}

#[test]
fn html_writes_the_outcomes_as_a_page() {
    let folder = tempfile::tempdir().unwrap();
    let (page, text) = (folder.path().join("f.html"), function("i32", "%r = urem i32 undef, 3"));
    let finished = crate::common::finish(command().args(["outcomes", "-", "--html"]).arg(&page), text);
    assert_eq!(finished.status, Some(0));
    assert_says(&std::fs::read_to_string(page).unwrap(), &["i32 0..=2"]);
}

#[test]
fn a_limit_is_no_outcome() {
    let counter = function(
        "i64",
        "br label %l; l: %r = phi i64 [0, %0], [%n, %l]; %n = add i64 %r, 1; %c = icmp eq i64 %n, -1; br i1 %c, label %x, label %l; x:",
    );
    let finished = mayhap_on("outcomes - --format json --max-steps 5000", &counter);
    assert_eq!((finished.status, &finished.json()["outcomes"]), (Some(3), &json!([])));
    assert_says(finished.json()["reason"].as_str().unwrap(), &["--max-steps"]);
    let allowed = mayhap_on("outcomes - --format json --max-steps 5000 --allows 1", &counter);
    assert_eq!((allowed.status, &allowed.json()["allowed"]), (Some(3), &json!(null)));
    assert_eq!(mayhap_on("run - --max-steps 5000", &counter).status, Some(124));
}

#[test]
fn some_outputs_are_found_among_too_many() {
    let text = program("%x = freeze i64 undef; call void @print(i64 %x)");
    let report = mayhap_on("outcomes - --format json --timeout 600 --max-paths 3", &text).json();
    assert_eq!((&report["complete"], report["outcomes"].as_array().unwrap().len()), (&json!(false), 3));
    let last = &report["outcomes"][2];
    assert_eq!(mayhap_on(&format!("run - --replay {}", last["witness"]), &text).stdout, last["stdout"]);
}

#[test]
fn ub_is_reported_with_operands_calls_and_origin() {
    let text = "define i32 @main() {
          %cell = alloca i8
          %sum = add nsw i8 127, 1
          store i8 %sum, ptr %cell
          call void @divide(ptr %cell)
          ret i32 0
        }
        define void @divide(ptr %p) {
          %d = load i8, ptr %p
          %q = udiv i8 1, %d, !dbg !0
          ret void
        }
        !0 = !DILocation(line: 31, column: 7, scope: !1)
        !1 = distinct !DISubprogram(name: \"divide\", file: !2, line: 30)
        !2 = !DIFile(filename: \"math.c\", directory: \"/\")";
    let (finished, report) = (mayhap_on("run -", text), mayhap_on("run - --format json", text).json());
    assert_eq!(finished.status, Some(123));
    let explain = format!("mayhap explain {}", report["rule"].as_str().unwrap());
    let origin = "the poison arose at <stdin>:3 in @main: %sum = add nsw i8 127, 1";
    let stack = "in @divide at <stdin>:10 (math.c:31:7)\n  called from @main at <stdin>:5\nFor more";
    assert_says(&finished.stderr, &["%q = udiv i8 1, %d", "%d = i8 poison", origin, stack, &explain]);
    assert_eq!(report["operands"], json!([{"name": "%d", "value": "i8 poison", "notes": [origin]}]));
    assert_eq!((&report["line"], &report["source"]), (&json!(10), &json!("math.c:31:7")));
    assert_eq!(report["stack"][1]["function"], "main");
}

#[test]
fn ub_within_the_host_library_is_shown_at_its_call() {
    let text = program("%a = alloca i64; call void @qsort(ptr %a, i64 2, i64 4, ptr null)");
    assert_says(&mayhap_on("run -", &text).stderr, &["--> <stdin>:3", "@qsort of the host library"]);
    assert_eq!(mayhap_on("outcomes - --format json", &text).json()["outcomes"][0]["line"], 3);
}

#[test]
fn deterministic_names_a_choice_that_matters() {
    let address = "%p = call ptr @malloc(i64 16); %a = ptrtoint ptr %p to i64";
    for (body, choice) in [
        ("%x = freeze i64 undef; call void @print(i64 %x)".into(), Some("freeze")),
        ("%x = freeze i64 undef; %y = sub i64 %x, %x; call void @print(i64 %y)".into(), None),
        ("%x = freeze i64 undef; %y = xor i64 %x, 987654321; %z = udiv i64 1, %y".into(), Some("freeze")),
        ("%x = fdiv double 0.0, 0.0; %y = bitcast double %x to i64; call void @print(i64 %y)".into(), Some("nan")),
        (format!("{address}; call void @print(i64 %a)"), Some("address")),
        (format!("{address}; %low = and i64 %a, 7; call void @print(i64 %low)"), None),
    ] {
        let finished = mayhap_on("run - --deterministic --format json --timeout 600", program(&body));
        let expected = (Some(if choice.is_some() { 122 } else { 0 }), choice);
        assert_eq!((finished.status, finished.json()["choice"]["kind"].as_str()), expected, "{body}");
    }
}

#[test]
fn a_seed_decides_a_run() {
    let text = program("%x = freeze i64 undef; call void @print(i64 %x)");
    let outputs = || (0..6).map(|seed| mayhap_on(&format!("run - --seed {seed}"), &text).stdout).collect::<Vec<_>>();
    let first = outputs();
    assert_eq!(first, outputs());
    assert!(first.iter().any(|output| *output != first[0]), "{first:?}");
}

#[test]
fn leaks_are_reported_on_request() {
    let text = program("%p = call ptr @malloc(i64 24)");
    assert_eq!(mayhap_on("run -", &text).status, Some(0));
    let finished = mayhap_on("run - --leaks --format json", &text);
    assert_eq!((finished.status, &finished.json()["leaks"][0]["bytes"]), (Some(121), &json!(24)));
}

#[test]
fn a_profile_is_a_name_or_a_file() {
    let text = function("i1", "%r = add nuw i1 1, 1");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    let line = format!("outcomes - --semantics {}", shlex::try_quote(path.to_str().unwrap()).unwrap());
    std::fs::write(&path, "poison = 'undef'").unwrap();
    assert_says(&mayhap_on(&line, &text).stdout, &["any i1 (undef)"]);
    assert_says(&mayhap_on(&format!("{line} --set poison=poison"), &text).stdout, &["i1 poison"]);
    std::fs::write(&path, "poison = 'none'").unwrap();
    for (line, help) in [
        (&*line, "its values are poison, undef"),
        ("outcomes - --semantics gcc", "llvm, no-poison, snan-ub, nvptx"),
        ("run - --set nan=ub", "poison, icmp-undef"),
    ] {
        let finished = mayhap_on(line, &text);
        assert_eq!(finished.status, Some(2));
        assert_says(&finished.stderr, &[help]);
    }
}

#[test]
fn control_characters_are_escaped() {
    let text = "@s = constant [4 x i8] c\"\x1b[m\\00\"
        declare i32 @puts(ptr)
        declare void @\"gone\x07\"()
        define i8 @\"f\x07\"(i2 %way) {
          %frozen = freeze i2 %way
          switch i2 %frozen, label %a [i2 1, label %b  i2 2, label %c]
        a: %\"x\x07\" = add i8 0, 0
          %q = udiv i8 1, %\"x\x07\" ; \x07
          ret i8 %q
        b: call i32 @puts(ptr @s)
          ret i8 0
        c: call void @\"gone\x07\"()
          ret i8 0
        }";
    for line in [
        "outcomes - --arg undef",
        "run - --arg 0",
        "run - --arg 2",
        "run - --function '\x07'",
        "outcomes - --arg '\x07'",
        "outcomes - --arg 0 --set '\x07=\x07'",
        "outcomes - --arg 0 --semantics '\x07'",
    ] {
        // Forced colour turns off the filter that would hide an escape that was missed.
        let words = shlex::split(line).unwrap();
        let finished = crate::common::finish(command().args(words).env("CLICOLOR_FORCE", "1"), text);
        let said = finished.stdout + &finished.stderr;
        assert!(!said.is_empty() && !said.contains('\x07') && !said.contains("\x1b[m"), "{line:?}: {said:?}");
    }
}

/// Returns once it is reading its input, as that is more than a pipe holds.
fn start(line: &str, text: &str) -> Child {
    let pipe = Stdio::piped;
    let mut child = command().args(line.split(' ')).stdin(pipe()).stdout(pipe()).stderr(pipe()).spawn().unwrap();
    write!(child.stdin.take().unwrap(), "{text}{}", " ".repeat(2 << 20)).unwrap();
    child
}

#[test]
fn a_closed_pipe_ends_a_run_quietly() {
    let mut child = start("run -", &program("br label %l; l: call void @print(i64 1); br label %l; x:"));
    child.stdout.take().unwrap().read_exact(&mut [0; 2]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(141), Vec::new()));
}

#[cfg(unix)]
#[test]
fn an_interruption_still_gets_a_report() {
    let counter = program("br label %l; l: %i = phi i64 [0, %0], [%n, %l]; %n = add i64 %i, 1; br label %l; x:");
    for line in ["outcomes - --format json --timeout 600", "run - --format json"] {
        let child = start(line, &counter);
        let kill = std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status();
        assert!(kill.unwrap().success());
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(130));
        assert_says(&String::from_utf8_lossy(&output.stdout), &[r#""reason":"interrupted""#]);
    }
}
