//! `compare` from the outside. The verdicts themselves are checked by the `; check:` lines in `tests/compare`.

mod emitted;
mod modules;
mod options;
mod passes;
mod proofs;
mod reach;
mod reports;

use serde_json::Value;

use crate::common::{Finished, mayhap_on};

/// Generous, so that a busy machine does not weaken a verdict.
const LIMITS: &str = "--jobs 1 --timeout 60";

/// `@src` and `@tgt` with one signature, in which `@` stands for the name.
fn pair(signature: &str, before: &str, after: &str) -> String {
    let function = |name, body| format!("define {} {{\n{body}\n}}\n", signature.replacen('@', name, 1));
    function("@src", before) + &function("@tgt", after)
}

fn compare(module: &str, options: &str) -> Finished {
    mayhap_on(&format!("compare - {LIMITS} {options}"), module)
}

/// The report on the only function.
fn function(module: &str, options: &str) -> Value {
    compare(module, &format!("--format json {options}")).json()["functions"][0].take()
}

fn compare_files(before: &str, after: &str, options: &str) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("before.ll", before), ("after.ll", after)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let words = shlex::split(&format!("compare before.ll after.ll {LIMITS} {options}")).unwrap();
    crate::common::finish(crate::common::command().current_dir(folder.path()).args(words), "")
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "`{phrase}` is not in:\n{text}");
    }
}

/// Wrong only for 127, where AFTER is poison.
fn overflow() -> String {
    pair("i8 @(i8 noundef %x)", "%r = add i8 %x, 1\nret i8 %r", "%r = add nsw i8 %x, 1\nret i8 %r")
}
