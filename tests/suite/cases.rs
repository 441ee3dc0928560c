//! The `; check: ARGUMENTS => EXPECTED` lines of every `.ll` file under `tests/`.
//!
//! For `compare`, EXPECTED is a verdict, `holds` (`refines` or `tested`), `no-pass` (neither), `no-alarm` or
//! `no-proof`. For `verify` it
//! is `ok`, or `invalid` and the checks that fail. For `outcomes` it is `incomplete`, or every outcome
//! with `|` between them: a value, `set`, a kind of ending, or `ub(rule)` to name the rule.
//!
//! Set `MAYHAP_CASES` to check only the files whose paths contain it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;

use crate::common::{check_all, files, mayhap, root};

/// Generous, so that a busy machine does not weaken a verdict. A `no-alarm` or `no-pass` search may use all it gets.
const SECONDS: &str = "30";
const NO_ALARM_SECONDS: &str = "1";

struct Check {
    file: PathBuf,
    line: String,
    expected: String,
}

fn checks(command: &str) -> Vec<Check> {
    let filter = std::env::var("MAYHAP_CASES").unwrap_or_default();
    let mut checks = Vec::new();
    for file in files("tests", "ll").into_iter().filter(|file| file.to_string_lossy().contains(&filter)) {
        let text = String::from_utf8_lossy(&std::fs::read(&file).unwrap()).into_owned();
        for line in text.lines().filter_map(|line| line.strip_prefix("; check: ")) {
            let (line, expected) = line.rsplit_once(" => ").unwrap_or_else(|| panic!("{file:?}: no `=>` in `{line}`"));
            let own = line.split(' ').next().unwrap();
            assert!(["verify", "outcomes", "compare"].contains(&own), "{file:?}: `{own}` cannot be checked");
            if own == command {
                checks.push(Check { file: file.clone(), line: line.into(), expected: expected.trim().into() });
            }
        }
    }
    checks
}

/// Checks each line for `command`. `answer` puts a report into the words that the expectation uses.
fn check_command(command: &str, answer: fn(&Value, &str) -> String) {
    let checks = checks(command);
    if checks.is_empty() && std::env::var_os("MAYHAP_CASES").is_some() {
        return;
    }
    check_all(&checks, |Check { file, line, expected }| {
        let mut arguments = shlex::split(line).unwrap();
        arguments.insert(1, file.to_str().unwrap().into());
        arguments.extend(["--format".into(), "json".into()]);
        if command != "verify" && !line.contains("--timeout") {
            arguments.extend(
                ["--timeout", if ["no-alarm", "no-pass"].contains(&&**expected) { NO_ALARM_SECONDS } else { SECONDS }]
                    .map(Into::into),
            );
        }
        let finished = mayhap(arguments);
        let got = match serde_json::from_str(&finished.stdout) {
            Ok(report) if matches!(finished.status, Some(0..=3)) => answer(&report, expected),
            _ => {
                format!("status {:?}: {}", finished.status, finished.stderr.trim().lines().take(2).collect::<String>())
            }
        };
        if got.split(" | ").collect::<BTreeSet<_>>() == expected.split(" | ").collect() {
            return Ok(());
        }
        Err(format!("{}: {line}: expected {expected}, got {got}", file.strip_prefix(root()).unwrap().display()))
    });
}

fn entries<'a>(report: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    report[key].as_array().into_iter().flatten()
}

#[test]
fn verify() {
    check_command("verify", |report, _| {
        let failed: BTreeSet<_> = entries(report, "errors").filter_map(|error| error["check"].as_str()).collect();
        if failed.is_empty() { "ok".into() } else { format!("invalid {}", Vec::from_iter(failed).join(" ")) }
    });
}

#[test]
fn outcomes() {
    check_command("outcomes", |report, expected| {
        let name = |outcome: &Value| match outcome["kind"].as_str().unwrap() {
            "return" => outcome["value"].as_str().unwrap_or("set").into(),
            "ub" if expected.contains("ub(") => format!("ub({})", outcome["rule"].as_str().unwrap()),
            kind => kind.to_string(),
        };
        match report["complete"] == true {
            true => entries(report, "outcomes").map(name).collect::<Vec<_>>().join(" | "),
            false if expected == "incomplete" => expected.into(),
            false => format!("incomplete ({})", report["reason"]),
        }
    });
}

#[test]
fn compare() {
    check_command("compare", |report, expected| match (expected, report["verdict"].as_str().unwrap_or("no verdict")) {
        ("holds", "refines" | "tested") | ("no-alarm", "refines" | "tested" | "inconclusive") => expected.into(),
        ("no-proof", "tested" | "inconclusive" | "counterexample") => expected.into(),
        ("no-pass", "counterexample" | "inconclusive") => expected.into(),
        (_, verdict) => verdict.into(),
    });
}

/// No small file is known whose verdict rests on one of these. `compare::reports` generates a large one for the scopes.
const WITHOUT_CASE: [&str; 4] = ["choice-in-question", "local-on-input", "many-scopes", "unknown-aliasing"];

#[test]
fn each_caveat_has_a_case() {
    let manual = std::fs::read_to_string(root().join("docs/verdicts.md")).unwrap();
    let rows = manual.split("<!-- caveats -->").nth(1).unwrap().lines();
    let names: BTreeSet<_> = rows.filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    let cases = files("tests/caveats", "ll");
    let stems = cases.iter().map(|file| file.file_stem().unwrap().to_str().unwrap());
    assert_eq!(names, stems.chain(WITHOUT_CASE).collect());
}
