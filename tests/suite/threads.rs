//! The enumeration against the axioms, and what `run` says of programs with threads.

mod axioms;
mod litmus;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;
use tempfile::tempdir;

use crate::common::{Finished, check_all, command, finish, mayhap_on, root, tool};

const RACED: Option<i32> = Some(120);
const UB: Option<i32> = Some(123);

fn values(report: &Value) -> BTreeSet<u64> {
    let value = |outcome: &Value| outcome["value"].as_str().unwrap().trim_start_matches("i64 ").parse().unwrap();
    report["outcomes"].as_array().unwrap().iter().map(value).collect()
}

/// Set `MAYHAP_LITMUS_TESTS` to draw more.
#[test]
fn the_outcomes_of_drawn_litmus_tests_are_those_of_the_axioms() {
    let count = std::env::var("MAYHAP_LITMUS_TESTS").map_or(150, |count| count.parse().unwrap());
    check_all(&Vec::from_iter(0..count), |seed| {
        let operations = litmus::draw(&mut Xoshiro256PlusPlus::seed_from_u64(*seed));
        let (text, [plain, all]) = (litmus::to_ir(&operations), axioms::outcomes(&operations));
        let listed = mayhap_on("outcomes - --function f --format json --timeout 120", &text).json();
        let drawn = values(&mayhap_on("outcomes - --function f --format json --sample 20", &text).json());
        let is_right =
            values(&listed) == plain && drawn.is_subset(&plain) && (listed["complete"] == false || plain == all);
        let complaint =
            || format!("seed {seed}:\n{text}allows {plain:?} of {all:?}, but {drawn:?} were drawn, and {listed}");
        if is_right { Ok(()) } else { Err(complaint()) }
    });
}

#[test]
fn each_witness_leads_to_its_outcome() {
    let text = std::fs::read_to_string(root().join("tests/threads/store-buffering.ll")).unwrap();
    let listed = mayhap_on("outcomes - --function f --format json", &text).json();
    for outcome in listed["outcomes"].as_array().unwrap() {
        let line = format!("run - --function f --format json --replay {}", outcome["witness"].as_str().unwrap());
        assert_eq!(mayhap_on(&line, &text).json()["value"], outcome["value"]);
    }
}

/// It runs as it does natively with each seed, and its broken form is caught within a hundred.
fn check_program(name: &str, compile: impl Fn(&Path, bool, &Path) -> Command) -> Result<(), String> {
    let (folder, source) = (tempdir().unwrap(), root().join("tests/programs/threads").join(name));
    let run = |is_broken: bool, seeds: &str| -> Finished {
        let module = folder.path().join("program.ll");
        let compiled = finish(&mut compile(&source, is_broken, &module), "");
        assert_eq!(compiled.status, Some(0), "{}", compiled.stderr);
        finish(command().arg("run").arg(module).args(["--seeds", seeds]), "")
    };
    let (right, expected) = (run(false, "0..10"), std::fs::read_to_string(source.with_extension("stdout")).unwrap());
    if right.status != Some(0) || right.stdout != expected {
        return Err(format!("{name}: {right:?}"));
    }
    let broken = run(true, "0..100");
    let is_caught = [RACED, UB].contains(&broken.status) && broken.stderr.contains("error[data-race]");
    if is_caught { Ok(()) } else { Err(format!("{name}, broken: {broken:?}")) }
}

#[test]
fn c_and_cxx_programs_run_and_their_races_are_caught() {
    let Some(clang) = tool("clang-22") else { return };
    let names = ["pool.c", "stack.c", "library.c", "channel.cpp"];
    check_all(&["-O0", "-O2"].map(|level| names.map(|name| (name, level))).concat(), |(name, level)| {
        check_program(name, |source, is_broken, module| {
            let mut command = Command::new(&clang);
            command
                .args([level, "-w", "-S", "-emit-llvm", "-o"])
                .args([module, source])
                .args(is_broken.then_some("-DBROKEN"));
            command
        })
    });
}

#[test]
fn a_rust_program_runs_and_its_race_is_caught() {
    let Some(rustc): Option<PathBuf> = tool("rustc") else { return };
    let compile = |source: &Path, is_broken: bool, module: &Path| {
        let mut command = Command::new(&rustc);
        command
            .args(["--edition=2021", "-Clto=fat", "-Cpanic=abort", "-Copt-level=1"])
            .args(is_broken.then_some("--cfg=broken"));
        command
            .arg(format!("--emit=llvm-ir={},link", module.display()))
            .arg("--out-dir")
            .args([module.parent().unwrap(), source]);
        command
    };
    check_program("sharing.rs", compile).unwrap();
}

fn run_racing(function: &str, options: &str) -> Finished {
    let text = std::fs::read_to_string(root().join("tests/rules/races.ll")).unwrap();
    mayhap_on(&format!("run - --function {function} {options}"), text)
}

#[test]
fn a_race_is_reported_once_with_both_accesses() {
    let report = run_racing("stores", "--format json").json();
    let [race] = &report["races"].as_array().unwrap()[..] else { panic!("{report}") };
    let threads: BTreeSet<_> = (0..2).map(|index| race["accesses"][index]["thread"].as_u64().unwrap()).collect();
    assert_eq!((&report["status"], threads), (&120.into(), [0, 1].into()));
    assert_ne!(race["accesses"][0]["line"], race["accesses"][1]["line"]);
}

#[test]
fn a_racing_load_fails_a_run_only_if_it_is_used() {
    for seed in 0..12 {
        assert_eq!(run_racing("used", &format!("--seed {seed}")).status, RACED, "seed {seed}");
    }
    let Finished { status, stderr, .. } = run_racing("unused", "--seeds 0..12");
    assert!(status == Some(0) && stderr.contains("None of 12 seeds failed") && !stderr.contains("race"), "{stderr}");
}

#[test]
fn a_deadlock_says_what_each_thread_waits_for_and_its_seed_repeats_it() {
    let text = std::fs::read_to_string(root().join("tests/threads/locks.ll")).unwrap();
    let report = mayhap_on("run - --function crossed --seeds 0..100 --format json", &text).json();
    let Finished { status, stderr, .. } =
        mayhap_on(&format!("run - --function crossed --seed {}", report["seed"]), &text);
    assert_eq!(status, Some(124));
    assert!(stderr.contains("Thread 0 waits for a mutex that thread 1 holds"), "{stderr}");
    assert!(stderr.contains("Thread 1 waits for a mutex that thread 0 holds"), "{stderr}");
}
