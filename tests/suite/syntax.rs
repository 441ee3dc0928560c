//! Reading and verifying files, through the `verify` command.

use std::process::Command;

use pretty_assertions::assert_eq;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::Value;

use crate::common::{files, finish, mayhap, mayhap_on, shared, tool};

/// The line, check and message of each error.
fn errors(text: impl AsRef<[u8]>, checks: &str) -> Vec<(u64, String, String)> {
    let output = mayhap_on(&format!("verify - --format json --only {checks}"), text);
    let report = output.json();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let errors = report["errors"].as_array().unwrap().iter();
    let errors: Vec<_> =
        errors.map(|e| (e["line"].as_u64().unwrap(), text(&e["check"]), text(&e["message"]))).collect();
    let status = errors.first().map_or(0, |(_, check, _)| if check == "syntax" { 2 } else { 1 });
    assert_eq!(output.status, Some(status));
    errors
}

/// What `verify` says as it refuses to read `text`.
fn refusal(text: impl AsRef<[u8]>) -> String {
    let output = mayhap_on("verify -", text);
    assert_eq!(output.status, Some(2));
    output.stderr
}

/// A line that ends in `; error CHECK: WORDS` must get that error, and no other line any.
#[test]
fn each_check_alone_finds_exactly_the_marked_errors() {
    for file in files("tests/verify", "ll") {
        let text = std::fs::read_to_string(&file).unwrap();
        let marks = text
            .lines()
            .zip(1..)
            .filter_map(|(line, number)| Some((number, line.split_once("; error ")?.1.split_once(": ")?)));
        let marks: Vec<_> = marks.collect();
        let has = |wanted| marks.iter().any(|(_, (check, _))| *check == wanted);
        for only in ["cfg", "types", "ssa"].into_iter().chain(has("folded").then_some("folded")) {
            let expected: Vec<_> = marks.iter().filter(|(_, (check, _))| [only, "syntax"].contains(check)).collect();
            let found = errors(&text, only);
            let places: Vec<_> = found.iter().map(|(line, check, _)| (*line, check.as_str())).collect();
            let marked: Vec<_> = expected.iter().map(|(line, (check, _))| (*line, *check)).collect();
            assert_eq!(places, marked, "{}: {found:#?}", file.display());
            for ((line, _, message), (_, (_, words))) in found.iter().zip(expected) {
                assert!(message.contains(words), "{}:{line}: {message}", file.display());
            }
        }
    }
}

#[test]
fn a_report_shows_the_file_line_column_and_source() {
    let output = mayhap_on("verify -", "define i8 @f() {\n  ret i8 %x\n}\n");
    let expected = "error[ssa]: `%x` is not defined\n --> <stdin>:2:3\n  |\n2 |   ret i8 %x\n  |   ^^^^^^^^^\n";
    assert_eq!(output.stdout, expected);
}

#[test]
fn files_as_people_save_them_give_the_same_errors() {
    let clean = "; CHECK: ret\n@\"größe\" = global [1 x i8] c\"?\"\ndefine i8 @f() { ; ?\n  ret i8 %x\n}\n";
    let expected = [(4, "ssa".to_owned(), "`%x` is not defined".to_owned())];
    let latin1 = clean.bytes().map(|byte| if byte == b'?' { 0xe9 } else { byte }).collect();
    let texts = [
        clean.into(),
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.replace(' ', "\t"),
        clean.replace("  ", "\u{a0}\u{a0}"),
        clean.trim().into(),
    ];
    for text in texts.map(String::into_bytes).into_iter().chain([latin1]) {
        assert_eq!(errors(text, "cfg,types,ssa"), expected);
    }
}

#[test]
fn a_missing_node_is_reported_once_at_its_first_use() {
    let text = "!0 = !{!4000000000, !2}\n!2 = !{!4000000000, !1}\n!3 = !{!1, !0}\n";
    let missing = |line, node| (line, "syntax".into(), format!("the metadata `{node}` is not defined"));
    assert_eq!(errors(text, "cfg"), [missing(1, "!4000000000"), missing(2, "!1")]);
}

#[test]
fn a_file_of_another_kind_is_named_as_such() {
    let cases: [(&[u8], &str); 9] = [
        (b"", "is empty"),
        (b" \r\n", "is empty"),
        (b"/* Mine. */\n#include <stdio.h>\nint main() {}\n", "looks like C"),
        (b"fn main() {}\n", "looks like Rust"),
        (b"It fails:\n\n```llvm\ndeclare void @f()\n```\n", "Markdown"),
        (b"\xff\xfed\0e\0", "UTF-16"),
        (b"\x1b[32mdeclare\x1b[0m void @f()", "color codes"),
        (b"BC\xc0\xde\x35\x14", "bitcode"),
        (b"\x7fELF\x02\x01\x01", "binary"),
    ];
    for (text, cause) in cases {
        assert!(refusal(text).contains(cause), "{}", refusal(text));
    }
}

#[test]
fn a_refusal_names_the_limit() {
    let deep = |open: &str| open.repeat(100_000);
    let chain: String = (0..10_000).map(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1)).collect();
    let doubling: String = (0..99).map(|n| format!("%t{} = type [1 x {{ %t{n}, %t{n} }}]\n", n + 1)).collect();
    let cases = [
        (format!("%t0 = type i8\n{doubling}@g = global %t99 1"), "2000 characters"),
        (format!("@g = external global {}", deep("{")), "256 levels"),
        (format!("declare void @f({})", deep("i8 (")), "256 levels"),
        (format!("@g = global i8 {}", deep("add (i8 ")), "256 levels"),
        (format!("!0 = {}", deep("!{")), "256 levels"),
        (format!("!0 = {}", deep("!DIExpression(")), "256 levels"),
        (format!("{chain}%t10000 = type {{}}"), "256 levels"),
        ("%t = type { [2 x %t] }".into(), "contains itself"),
        ("@g = external global i8388609".into(), "8388608 bits"),
        ("@g = external global <4294967296 x i8>".into(), "16777216"),
        (format!("@g = global i8 {}", deep("9")), "20000 digits"),
    ];
    for (text, limit) in cases {
        assert!(refusal(&text).contains(limit), "{}", refusal(&text));
    }
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    for text in ["define void @f() { br label %\"\x1b[2J\x07\u{9b}\" } ; \x1b]0;x\x07", "\x1b[2J \x08"] {
        let output = mayhap_on("verify -", text);
        let report = output.stdout + &output.stderr;
        assert!(report.contains("[2J") && !report.contains(|c: char| c.is_control() && c != '\n'), "{report:?}");
    }
}

#[test]
fn bitcode_is_read_through_llvm_dis() {
    let Some(llvm_as) = tool("llvm-as-22") else { return };
    let file = tempfile::Builder::new().prefix("with space").suffix(".bc").tempfile().unwrap();
    let status = || mayhap(["verify", "--only", "folded", file.path().to_str().unwrap()]).status;
    finish(Command::new(llvm_as).arg("-o").arg(file.path()), "define i8 @f() {\n %x = add i8 1, 2\n ret i8 %x\n}");
    assert_eq!(status(), Some(1));
    std::fs::write(&file, b"BC\xc0\xde").unwrap();
    assert_eq!(status(), Some(2));
}

/// One careless edit to a line of code: to the line, or to one of its words.
fn break_text(text: &str, random: &mut impl Rng) -> Option<String> {
    let mut lines: Vec<String> = text.lines().map(|line| line.split(';').next().unwrap_or_default().into()).collect();
    lines.retain(|line| !line.trim().is_empty());
    let (at, other) = (random.random_range(0..lines.len().max(1)), random.random_range(0..lines.len().max(1)));
    let words_of = |line: &str| line.split_inclusive([' ', ',', '(', ')']).map(str::to_owned).collect::<Vec<_>>();
    let mut words = words_of(lines.get(at)?.trim());
    let position = random.random_range(0..words.len());
    match random.random_range(0..8) {
        0 => drop(lines.remove(at)),
        1 => lines.insert(at, lines[at].clone()),
        2 => lines.swap(at, other),
        3 => lines.swap(at, at.saturating_sub(1)),
        edit => {
            let word = words[position].clone();
            let mut others: Vec<_> = lines.iter().flat_map(|line| words_of(line.trim())).collect();
            others.retain(|other| *other != word && (edit == 4 || other.bytes().next() == word.bytes().next()));
            words[position] = if edit == 5 { String::new() } else { others.choose(random)?.clone() };
            lines[at] = words.concat();
        }
    }
    Some(lines.join("\n"))
}

/// `MAYHAP_VARIANTS` sets how many variants that LLVM rejects are tried.
#[test]
fn verify_agrees_with_llvm_on_broken_variants() {
    let (Some(_), Some(llvm_as)) = (shared("corpus/syntax"), tool("llvm-as-22")) else { return };
    let corpus = files("../shared/corpus/syntax", "ll");
    let wanted = std::env::var("MAYHAP_VARIANTS").map_or(300, |count| count.parse().unwrap());
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(2);
    let (mut broken, mut missed, mut valid, mut false_alarms) = (0, 0, 0, Vec::new());
    while broken < wanted {
        let file = corpus.choose(&mut random).unwrap();
        let original = String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned();
        let Some(variant) = break_text(&original, &mut random).filter(|variant| !variant.is_empty()) else { continue };
        let (theirs, ours) =
            (finish(Command::new(&llvm_as).arg("--disable-output"), &variant), mayhap_on("verify -", &variant));
        assert!(matches!(ours.status, Some(0..=2)), "crashed on:\n{variant}");
        if theirs.status == Some(0) {
            valid += 1;
            let said = ours.stdout + &ours.stderr;
            false_alarms.extend((ours.status != Some(0)).then(|| format!("{}\n{said}", file.display())));
        } else {
            broken += 1;
            if ours.status == Some(0) {
                missed += 1;
                println!("missed: {}", theirs.stderr.lines().take(2).collect::<String>());
            }
        }
    }
    println!(
        "rejected {} of {broken} broken variants, and {} of {valid} valid ones",
        broken - missed,
        false_alarms.len()
    );
    assert!(false_alarms.is_empty(), "{}", false_alarms.join("\n"));
    assert!(missed * 20 <= broken, "missed {missed} of {broken}");
}

#[test]
fn an_old_lifetime_marker_reaches_its_slot_through_a_cast() {
    let run =
        |call: &str| mayhap_on(&format!("run tests/rules/old-lifetime-on-cast.ll --format json {call}"), "").json();
    assert_eq!(run("--function alive --arg null")["value"], "i8 1");
    assert_eq!(run("--function dead")["rule"], "outside-lifetime");
}
