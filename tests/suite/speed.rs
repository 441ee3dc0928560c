//! The handlers and the machine code against the general steps, and the runs that are long or deep.

mod handlers;
mod memory;
mod operations;
mod promises;
mod random;
mod types;
mod walks;

use std::process::Command;

use serde_json::Value;

use crate::common::{check_all, files, finish, mayhap_on, tool};

/// The report of `run`, if it is the same with machine code from the start, and with every instruction a general step.
fn run_every_way(options: &str, text: &str) -> Result<Value, String> {
    let [fast, eager, unfused] =
        ["", "--eager", "--unfused"].map(|way| mayhap_on(&format!("run - --format json {options} {way}"), text));
    match serde_json::from_str(&fast.stdout) {
        Ok(report)
            if [&fast, &eager].iter().all(|own| (own.status, &own.stdout) == (unfused.status, &unfused.stdout)) =>
        {
            Ok(report)
        }
        _ => Err(format!("with `{options}`\nfast: {fast:?}\neager: {eager:?}\nunfused: {unfused:?}")),
    }
}

#[test]
fn random_programs_run_the_same_unfused() {
    let count = std::env::var("MAYHAP_SPEED_PROGRAMS").map_or(400, |count| count.parse().unwrap());
    let endings = std::sync::Mutex::new(std::collections::BTreeSet::new());
    check_all(&Vec::from_iter(0..count), |&seed| {
        let semantics = ["", "", "", "--set uninitialized=poison", "--semantics no-poison", "--set undef=per-value"];
        let text = random::program(seed);
        let report = run_every_way(semantics[seed as usize % semantics.len()], &text);
        let report = report.map_err(|difference| format!("program {seed} {difference}\n{text}"))?;
        endings.lock().unwrap().insert(report["rule"].as_str().or(report["kind"].as_str()).unwrap().to_owned());
        Ok(())
    });
    let endings = endings.into_inner().unwrap();
    for ending in
        ["exit", "noalias", "memory-effects", "argument-access", "captures", "alias-scope", "use-after-return"]
    {
        assert!(endings.contains(ending), "no program ended in {ending}: {endings:?}");
    }
}

#[test]
fn the_cases_of_the_rules_run_the_same_unfused() {
    let mut calls = Vec::new();
    for file in files("tests/rules", "ll") {
        let text = std::fs::read_to_string(&file).unwrap();
        let checks = text.lines().filter_map(|line| line.strip_prefix("; check: outcomes ")?.rsplit_once(" => "));
        let ends = checks.filter(|(_, expected)| !expected.contains("incomplete"));
        calls.extend(ends.map(|(options, _)| (file.clone(), options.to_owned(), text.clone())));
    }
    check_all(&calls, |(file, options, text)| {
        run_every_way(options, text).map(drop).map_err(|difference| format!("{} {difference}", file.display()))
    });
}

#[test]
fn compiled_programs_stop_at_the_same_place_unfused() {
    let Some(clang) = tool("clang-22") else { return };
    let sources = [files("benches/programs", "c"), files("benches/programs", "cpp")].concat();
    let builds: Vec<_> = sources.iter().flat_map(|source| [(source, "-O0"), (source, "-O2")]).collect();
    check_all(&builds, |(source, level)| {
        let compiled =
            finish(Command::new(&clang).args([level, "-DSCALE=1", "-S", "-emit-llvm", "-o", "-"]).arg(source), "");
        for steps in [777, 60_001] {
            let report = run_every_way(&format!("--max-steps {steps}"), &compiled.stdout);
            let report = report.map_err(|difference| format!("{} {level} {difference}", source.display()))?;
            assert_eq!((&report["kind"], &report["steps"]), (&"limit".into(), &steps.into()));
        }
        Ok(())
    });
}

/// `body` is executed `count` times, and then `after`.
fn looping(declarations: &str, before: &str, count: u32, body: &str, after: &str) -> String {
    format!(
        "{declarations}
        define i32 @main() {{
        entry:
          {before}
          br label %loop
        loop:
          %i = phi i32 [0, %entry], [%next, %loop]
          {body}
          %next = add i32 %i, 1
          %again = icmp ult i32 %next, {count}
          br i1 %again, label %loop, label %done
        done:
          {after}
        }}"
    )
}

#[test]
fn a_pointer_keeps_its_loan_while_the_numbers_of_others_are_reused() {
    let declarations = "@kept = global ptr null
        define void @keep(ptr captures(CAPTURES) %p) { store ptr %p, ptr @kept  ret void }
        define void @borrow(ptr noalias captures(none) %p) { store i32 7, ptr %p  ret void }";
    let (before, body) = ("%x = alloca i32  call void @keep(ptr %x)", "call void @borrow(ptr %x)");
    let text =
        looping(declarations, before, 15_000, body, "%p = load ptr, ptr @kept  %v = load i32, ptr %p  ret i32 %v");
    let report = |captures| mayhap_on("run - --format json", text.replace("CAPTURES", captures)).json();
    assert_eq!(report("none")["rule"], "captures");
    assert_eq!(report("address, read_provenance")["status"], 7);
}

#[test]
fn a_conflict_is_found_from_the_bottom_of_a_deep_recursion() {
    let text = "@bytes = global [30001 x i8] zeroinitializer
        define i8 @descend(ptr noalias %p, i64 %depth) nofree {
          %own = getelementptr i8, ptr %p, i64 %depth
          store i8 1, ptr %own
          %is_bottom = icmp eq i64 %depth, 0
          br i1 %is_bottom, label %bottom, label %deeper
        deeper:
          %less = sub i64 %depth, 1
          %found = call i8 @descend(ptr %p, i64 %less)
          ret i8 %found
        bottom:
          %around = load i8, ptr getelementptr (i8, ptr @bytes, i64 OFFSET)
          ret i8 %around
        }
        define i32 @main() {
          %found = call i8 @descend(ptr @bytes, i64 29999)
          %status = zext i8 %found to i32
          ret i32 %status
        }";
    let report = |offset| mayhap_on("run - --format json", text.replace("OFFSET", offset)).json();
    assert_eq!(report("29999")["rule"], "noalias");
    assert_eq!(report("30000")["status"], 0);
}

#[test]
fn calls_stop_at_the_same_limit_or_promise() {
    let text = "define i32 @even(i32 %n) ATTRIBUTE {
          %is_done = icmp eq i32 %n, 0
          br i1 %is_done, label %done, label %deeper
        deeper:
          %less = sub i32 %n, 1
          %found = tail call i32 @even(i32 %less)
          %more = add i32 %found, 1
          ret i32 %more
        done:
          ret i32 0
        }";
    let body = "%late = icmp ugt i32 %i, 90  %depth = select i1 %late, i32 %i, i32 0  %r = call i32 @even(i32 %depth)";
    let report = |attribute, options| {
        run_every_way(options, &looping(&text.replace("ATTRIBUTE", attribute), "", 200, body, "ret i32 %r")).unwrap()
    };
    assert_eq!(report("", "")["status"], 199);
    assert_eq!(report("norecurse", "")["rule"], "norecurse");
    for limit in ["--max-depth 150", "--max-memory 12000", "--max-steps 40003"] {
        assert_eq!(report("", limit)["kind"], "limit");
    }
}

#[test]
fn a_function_that_is_compiled_late_keeps_its_promises() {
    let declarations = "@cell = global i64 0
        define void @add(ptr noalias %p, ptr %other) {
          %a = alloca i64
          %old = load i64, ptr %p
          store i64 %old, ptr %other
          %new = add i64 %old, 1
          store i64 %new, ptr %p
          ret void
        }";
    let body = "%last = icmp eq i32 %i, 19999  %other = select i1 %last, ptr LAST, ptr %spare
        %callee = select i1 %last, ptr @add, ptr @add  call void %callee(ptr @cell, ptr %other)";
    let after = "%sum = load i64, ptr @cell  %r = trunc i64 %sum to i32  ret i32 %r";
    let text = looping(declarations, "%spare = alloca i64", 20_000, body, after);
    assert_eq!(run_every_way("", &text.replace("LAST", "%spare")).unwrap()["status"], 20_000 % 256);
    assert_eq!(run_every_way("", &text.replace("LAST", "@cell")).unwrap()["rule"], "noalias");
}

#[test]
fn freed_memory_no_longer_counts_against_the_limit() {
    let declarations = "declare ptr @malloc(i64)  declare void @free(ptr)";
    let status =
        |body| mayhap_on("run - --max-memory 1000000", looping(declarations, "", 5000, body, "ret i32 0")).status;
    assert_eq!(status("%p = call ptr @malloc(i64 10000)  call void @free(ptr %p)"), Some(0));
    assert_eq!(status("%p = call ptr @malloc(i64 10000)"), Some(124));
    assert_eq!(status("%p = call ptr @malloc(i64 0)"), Some(124));
}

#[test]
fn a_loop_that_changes_only_a_variable_is_not_taken_to_repeat() {
    let text = "define i32 @main() {
          %n = alloca i32
          store i32 0, ptr %n
          br label %loop
        loop:
          %ignored = freeze i8 poison
          %old = load i32, ptr %n
          %new = add i32 %old, STEP
          store i32 %new, ptr %n
          %again = icmp ult i32 %new, 2000
          br i1 %again, label %loop, label %done
        done:
          ret i32 3
        }";
    assert_eq!(run_every_way("--replay w1", &text.replace("STEP", "1")).unwrap()["kind"], "return");
    assert_eq!(run_every_way("", &text.replace("STEP", "1")).unwrap()["status"], 3);
    let endless = text.replace("STEP", "0").replace("freeze i8 poison", "add i8 0, 0");
    assert_eq!(run_every_way("", &endless).unwrap()["kind"], "diverge");
}

#[test]
fn a_cycle_of_two_rounds_is_found_at_any_phase() {
    let declarations = "define void @f() { %a = alloca [2 x i32]  ret void }";
    let cycle = "br label %spin
        spin:
          %turn = phi i32 [0, %done], [%other, %latch]
          %is_first = icmp eq i32 %turn, 0
          br i1 %is_first, label %first, label %latch
        first:
          br label %latch
        latch:
          %other = xor i32 %turn, 1
          call void @f()
          br label %spin";
    check_all(&Vec::from_iter(5000..5016), |&rounds| {
        let report = run_every_way("--max-steps 1000000", &looping(declarations, "", rounds, "", cycle))?;
        if report["kind"] == "diverge" { Ok(()) } else { Err(format!("after {rounds} rounds: {report}")) }
    });
}

#[test]
fn no_register_of_an_earlier_round_hides_a_leak() {
    let declarations = "declare ptr @malloc(i64)  declare void @exit(i32)";
    let body = "%p = call ptr @malloc(i64 16)  %q = getelementptr i8, ptr %p, i64 4  store i32 1, ptr %q";
    let text = looping(declarations, "", 4000, body, "call void @exit(i32 0)  unreachable");
    assert_eq!(run_every_way("--leaks", &text).unwrap()["leaks"][0]["objects"], 3999);
}

#[test]
fn a_flagged_call_sees_an_argument_that_comes_from_a_variable() {
    let declarations = "define float @one(float %x) { ret float 1.0 }";
    let body = "%rest = sub i32 3000, %i  %divisor = sitofp i32 %rest to float  %x = fdiv float 1.0, %divisor
        store float %x, ptr %slot  %argument = load float, ptr %slot  %r = call ninf float @one(float %argument)
        %is_one = fcmp oeq float %r, 1.0  call void @llvm.assume(i1 %is_one)";
    let ending = |rounds| run_every_way("", &looping(declarations, "%slot = alloca float", rounds, body, "ret i32 0"));
    assert_eq!(ending(3000).unwrap()["status"], 0);
    assert_eq!(ending(3001).unwrap()["kind"], "ub");
}

#[test]
fn the_statistics_name_what_left_the_fast_path() {
    let body = "%wide = uitofp i32 %i to fp128  %c = call i32 @toupper(i32 97)";
    let text = looping("declare i32 @toupper(i32)", "", 5000, body, "ret i32 0");
    let report = mayhap_on("run - --format json --stats", &text).json();
    let causes = report["stats"]["causes"].as_array().unwrap();
    let steps = |name: &str| causes.iter().find(|cause| cause["cause"] == name).unwrap()["steps"].as_u64().unwrap();
    // A few of each are taken while the machine watches for a repeat.
    assert!((4900..=5000).contains(&steps("wide-value")) && (4900..=5000).contains(&steps("library-call")), "{report}");
    assert!(causes.iter().any(|cause| cause["callee"] == "toupper"));
    assert!(report["stats"]["general_steps"].as_u64().unwrap() < 11_000, "{report}");
    assert!(mayhap_on("run - --stats", &text).stderr.contains("library-call @toupper, most at <stdin>:"));
}
