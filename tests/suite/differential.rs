//! Random functions that are free of UB, compiled by LLVM: what one returns must be among our outcomes.
//!
//! `MAYHAP_DIFFERENTIAL_CASES` sets how many there are, and `MAYHAP_DIFFERENTIAL_SEED` the seed of the first.

mod arithmetic;
mod builder;
mod effects;
mod types;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};

use builder::{Builder, Case};

use crate::common::{check_all, finish, mayhap_on, tool};

const BATCH: u64 = 100;
const TARGET: &str = "target triple = \"x86_64-unknown-linux-gnu\"\n\
    target datalayout = \"e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128\"\n";

fn generate(seed: u64) -> Case {
    let mut builder = Builder::new(seed);
    let steps = [arithmetic::STEPS, effects::STEPS].concat();
    for _ in 0..1 + builder.below(4) {
        builder.pick(&steps)(&mut builder);
    }
    builder.finish(seed)
}

/// A module whose `@main` prints the result of each case on a line.
fn program(cases: &[Case]) -> String {
    let declarations: BTreeSet<_> = cases.iter().flat_map(|case| &case.declarations).map(String::as_str).collect();
    let print = |Case { seed, .. }: &Case| {
        format!("  %r{seed} = call i64 @case_{seed}()\n  call i32 (ptr, ...) @printf(ptr @format, i64 %r{seed})\n")
    };
    format!(
        "{TARGET}@format = constant [6 x i8] c\"%lld\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\n{}{}\
         define i32 @main() {{\n{}  ret i32 0\n}}\n",
        String::from_iter(declarations),
        String::from_iter(cases.iter().map(|case| case.definitions.as_str())),
        String::from_iter(cases.iter().map(print)),
    )
}

/// What the program prints when LLVM compiles it.
fn run_natively(clang: &Path, program: &str, level: &str) -> Result<String, String> {
    let directory = tempfile::tempdir().unwrap();
    let binary = directory.path().join("cases");
    // GCC's runtime lacks the conversions for `bfloat`.
    let options = ["-x", "ir", "-", level, "-w", "--rtlib=compiler-rt", "-lm", "-o"];
    let compiled = finish(Command::new(clang).args(options).arg(&binary), program);
    let finished = if compiled.status == Some(0) { finish(&mut Command::new(binary), "") } else { compiled };
    if finished.status == Some(0) { Ok(finished.stdout) } else { Err(format!("LLVM failed: {}", finished.stderr)) }
}

/// Why `result` is not known to be an outcome of `case`, if it is not.
fn objection(case: &Case, result: &str) -> Option<String> {
    let (seed, text) = (case.seed, program(std::slice::from_ref(case)));
    let answer = mayhap_on(&format!("outcomes - --function case_{seed} --allows 'i64 {result}' --format json"), &text);
    let report: serde_json::Value = serde_json::from_str(&answer.stdout).unwrap_or_default();
    // UB or poison would allow anything, and the generator has ruled out both.
    let outcomes = report["outcomes"].as_array().map(Vec::as_slice).unwrap_or_default();
    let is_defined = outcomes.iter().all(|outcome| outcome["kind"] == "return" && outcome["value"] != "i64 poison");
    (report["allowed"] != true || !is_defined)
        .then(|| format!("seed {seed} natively gives {result}, but: {report} {}\n{text}", answer.stderr))
}

/// Checks a batch, and counts the cases in which one run repeats the native result.
fn check_batch(clang: &Path, seeds: Range<u64>, repeated: &AtomicU64) -> Result<(), String> {
    let cases: Vec<_> = seeds.clone().map(generate).collect();
    let text = program(&cases);
    let level = if seeds.start / BATCH % 4 == 3 { "-O2" } else { "-O0" };
    let native = run_natively(clang, &text, level).map_err(|error| format!("seeds {seeds:?}: {error}"))?;
    assert_eq!(native.lines().count(), cases.len());
    let sampled = mayhap_on("run -", &text);
    let mut objections =
        Vec::from_iter((sampled.status != Some(0)).then(|| format!("seeds {seeds:?}: {}", sampled.stderr)));
    let mut sampled = sampled.stdout.lines();
    for (case, result) in cases.iter().zip(native.lines()) {
        // An execution that gives the result proves it possible. Some are asked about all the same.
        let same = sampled.next() == Some(result);
        repeated.fetch_add(same.into(), Ordering::Relaxed);
        if !same || case.seed.is_multiple_of(10) {
            objections.extend(objection(case, result));
        }
    }
    if objections.is_empty() { Ok(()) } else { Err(objections.join("\n")) }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "the cases are written for x86-64 Linux")]
fn native_results_are_among_our_outcomes() {
    let Some(clang) = tool("clang-22") else { return };
    let (first, count) = (setting("MAYHAP_DIFFERENTIAL_SEED", 0), setting("MAYHAP_DIFFERENTIAL_CASES", 400));
    let (end, repeated) = (first + count, AtomicU64::new(0));
    let batches: Vec<_> = (first..end).step_by(BATCH as usize).map(|start| start..end.min(start + BATCH)).collect();
    check_all(&batches, |seeds| check_batch(&clang, seeds.clone(), &repeated));
    // Outcome sets that were far too large would hold every result too, but one run would seldom repeat it.
    let repeated = repeated.into_inner();
    println!("one run repeated the native result in {repeated} of {count} cases");
    assert!(count < BATCH || repeated * 3 > count * 2);
}
