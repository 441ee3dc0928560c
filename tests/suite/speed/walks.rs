//! Programs that make many accesses under `noalias` and alias scopes, of which few conflict.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Mutex;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::handlers::check;
use super::{looping, run_every_way};
use crate::common::check_all;

const TYPES: [(&str, u32); 5] = [("i8", 1), ("i16", 2), ("i64", 8), ("i64", 8), ("<4 x i32>", 16)];

fn access(random: &mut StdRng, ty: &str, pointer: &str, suffix: &str) -> String {
    if random.random() {
        return format!("store {ty} zeroinitializer, ptr {pointer}, align 1{suffix}");
    }
    format!("{pointer}.value = load {ty}, ptr {pointer}, align 1, !noundef !{{}}{suffix}")
}

/// A loop over a little of the array that one of the arguments points into.
fn walk(random: &mut StdRng, name: &str) -> String {
    let pointer = if random.random_ratio(1, 25) { "@bytes" } else { ["%p", "%q"].choose(random).unwrap() };
    let (ty, size) = *TYPES.choose(random).unwrap();
    let start = random.random_range(0..100) & if random.random_ratio(1, 8) { !0 } else { !15 };
    let stride = size * random.random_range(0..3);
    let end = start + stride * random.random_range(0..=90 / stride.max(4));
    format!(
        "br label %{name}.before
        {name}.before:
          br label %{name}
        {name}:
          %{name}.at = phi i64 [{start}, %{name}.before], [%{name}.next, %{name}]
          %{name}.pointer = getelementptr i8, ptr {pointer}, i64 %{name}.at
          {}
          %{name}.next = add i64 %{name}.at, {stride}
          %{name}.again = icmp ult i64 %{name}.at, {end}
          br i1 %{name}.again, label %{name}, label %{name}.after
        {name}.after:",
        access(random, ty, &format!("%{name}.pointer"), "")
    )
}

fn nested_walks(random: &mut StdRng) -> String {
    const DEPTH: u32 = 4;
    let mut text = String::from("@bytes = global [2048 x i8] zeroinitializer, align 16\n");
    for depth in 0..DEPTH {
        let [p, q] = [(); 2].map(|()| match random.random_range(0..30) {
            0 => "noalias writeonly",
            1 => "noalias dead_on_return",
            2 => "initializes((0, 16))",
            3..8 => "",
            8..11 => "captures(none)",
            _ => "noalias",
        });
        writeln!(text, "define void @walk{depth}(ptr {p} %p, ptr {q} %q) {{").unwrap();
        for name in (0..random.random_range(1..6)).map(|number| format!("s{number}")) {
            let statement = match random.random_range(0..10) {
                0 => format!(
                    "call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 {}, i1 0)",
                    random.random_range(0..150)
                ),
                1..5 if depth + 1 < DEPTH => {
                    let [first, second] = *[["%p", "%q"], ["%q", "%p"], ["%p", "null"]].choose(random).unwrap();
                    let second = if second == "null" { "getelementptr (i8, ptr @bytes, i64 1024)" } else { second };
                    format!(
                        "%{name} = getelementptr i8, ptr {first}, i64 {}
                        call void @walk{}(ptr %{name}, ptr {second})",
                        16 * random.random_range(0..2),
                        depth + 1
                    )
                }
                _ => walk(random, &name),
            };
            writeln!(text, "{statement}").unwrap();
        }
        text += "ret void }\n";
    }
    // Many harmless rounds show which accesses are logged, and then have them compiled.
    let (distance, rounds) = (16 * random.random_range(3..12), if random.random_ratio(1, 3) { 300 } else { 1 });
    let call = |distance| format!("call void @walk0(ptr @bytes, ptr getelementptr (i8, ptr @bytes, i64 {distance}))");
    looping(&text, "", rounds, &call(512), &format!("{}  ret i32 0", call(distance)))
}

/// Each call has other objects, and more of them than the log has classes for.
fn scoped_accesses(random: &mut StdRng) -> String {
    const OBJECTS: u32 = 70;
    let mut text: String = (0..OBJECTS).map(|at| format!("@o{at} = global [64 x i8] zeroinitializer\n")).collect();
    text += "define void @visit(ptr %p0, ptr %p1, ptr %p2, i32 %rounds) {
        entry:
          br label %round
        round:
          %count = phi i32 [1, %entry], [%next, %round]\n";
    let length = *[6, 30, 150].choose(random).unwrap();
    for number in 0..length {
        let party = random.random_range(0..3);
        if random.random_ratio(2, length) {
            writeln!(text, "call void @llvm.experimental.noalias.scope.decl(metadata !1{party})").unwrap();
        }
        let (ty, size) = *TYPES.choose(random).unwrap();
        let offset = size * random.random_range(0..64 / size);
        let scopes = format!(", !alias.scope !1{party}, !noalias !1{}", (party + 1) % 3);
        writeln!(text, "%a{number} = getelementptr i8, ptr %p{party}, i64 {offset}").unwrap();
        writeln!(text, "{}", access(random, ty, &format!("%a{number}"), &scopes)).unwrap();
    }
    text += "%next = add i32 %count, 1
          %again = icmp ult i32 %count, %rounds
          br i1 %again, label %round, label %done
        done:
          ret void
        }
        !0 = distinct !{!0}
        define i32 @main() {\n";
    for _ in 0..20 {
        let [p0, p1, p2] = [(); 3].map(|()| random.random_range(0..OBJECTS));
        let rounds = random.random_range(1..4);
        writeln!(text, "call void @visit(ptr @o{p0}, ptr @o{p1}, ptr @o{p2}, i32 {rounds})").unwrap();
    }
    text += "ret i32 0 }\n";
    text + &String::from_iter((0..3).map(|at| format!("!2{at} = distinct !{{!2{at}, !0}}  !1{at} = !{{!2{at}}}\n")))
}

/// A fifth of the programs at least are to end normally, and as many to break `rule`.
fn run_the_same_unfused(program: fn(&mut StdRng) -> String, count: u64, rule: &str) {
    let count = std::env::var("MAYHAP_SPEED_PROGRAMS").map_or(count, |count| count.parse().unwrap());
    let endings = Mutex::new(BTreeMap::<String, u64>::new());
    check_all(&Vec::from_iter(0..count), |&seed| {
        let text = program(&mut StdRng::seed_from_u64(seed));
        let report = run_every_way("", &text).map_err(|difference| format!("program {seed} {difference}\n{text}"))?;
        let ending = report["rule"].as_str().or(report["kind"].as_str()).unwrap();
        *endings.lock().unwrap().entry(ending.to_owned()).or_default() += 1;
        Ok(())
    });
    let endings = endings.into_inner().unwrap();
    assert!(["exit", rule].iter().all(|ending| endings.get(*ending) >= Some(&(count / 5))), "{endings:?}");
}

#[test]
fn walks_under_nested_loans_run_the_same_unfused() {
    run_the_same_unfused(nested_walks, 150, "noalias");
}

#[test]
fn many_scoped_accesses_run_the_same_unfused() {
    run_the_same_unfused(scoped_accesses, 60, "alias-scope");
}

/// The stores have gaps, go up or down, and some span two blocks. The second argument then reads one byte.
#[test]
fn a_conflict_with_one_byte_of_a_walk_of_vectors_is_found() {
    let text = "@bytes = global [400000 x i8] zeroinitializer, align 64
        define void @fill(ptr noalias %p, ptr %q) {
        entry:
          br label %loop
        loop:
          %i = phi i64 [0, %entry], [%next, %loop]
          %own = getelementptr [24 x i8], ptr %p, i64 %i
          store <2 x i64> zeroinitializer, ptr %own, align 8
          %next = add i64 %i, STEP
          %again = icmp ne i64 %i, LAST
          br i1 %again, label %loop, label %done
        done:
          load i8, ptr %q
          ret void
        }
        define i32 @main() {
          call void @fill(ptr getelementptr (i8, ptr @bytes, i64 START), ptr getelementptr (i8, ptr @bytes, i64 OFFSET))
          ret i32 0
        }";
    for (start, step, last) in [("0", "1", "16000"), ("384000", "-1", "-16000")] {
        let text = text.replace("START", start).replace("STEP", step).replace("LAST", last);
        for offset in
            [2_040, 192_000, 381_888].into_iter().flat_map(|base| [119, 120, 128, 135, 136].map(|at| base + at))
        {
            let report = run_every_way("", &text.replace("OFFSET", &offset.to_string())).unwrap();
            assert_eq!(report["rule"].as_str(), (offset % 24 < 16).then_some("noalias"), "{offset} {step}");
        }
    }
}

/// The second argument reads one byte, before or after the first writes every other one.
#[test]
fn a_conflict_with_one_byte_of_a_walk_is_found() {
    let text = "@bytes = global [65536 x i8] zeroinitializer
        define void @fill(ptr noalias %p, ptr %q) {
        entry:
          BEFORE
          br label %loop
        loop:
          %i = phi i64 [0, %entry], [%next, %loop]
          %own = getelementptr i8, ptr %p, i64 %i
          store i8 1, ptr %own
          %next = add i64 %i, 2
          %again = icmp ult i64 %next, 60000
          br i1 %again, label %loop, label %done
        done:
          AFTER
          ret void
        }
        define i32 @main() {
          call void @fill(ptr @bytes, ptr getelementptr (i8, ptr @bytes, i64 OFFSET))
          ret i32 0
        }";
    for offset in [0, 1, 50_010, 50_011, 59_997, 59_998, 60_000] {
        for [with, without] in [["BEFORE", "AFTER"], ["AFTER", "BEFORE"]] {
            let text = text.replace(with, "load i8, ptr %q").replace(without, "");
            let report = run_every_way("", &text.replace("OFFSET", &offset.to_string())).unwrap();
            let conflicts = offset % 2 == 0 && offset < 60_000;
            assert_eq!(report["rule"].as_str(), conflicts.then_some("noalias"), "{offset} {with}");
        }
    }
}

/// Both arguments point into one block. `%p` gets two numbers, the second at `second`, and then `%p + read` is read.
#[test]
fn a_write_that_waits_counts_for_the_terms_of_its_argument() {
    let callee = |(name, terms): (&str, &str)| {
        format!(
            "define i32 @{name}(ptr noalias {terms} %p, ptr noalias %q, i64 %second, i64 %read) {{
              store i32 1, ptr %q
              store i32 7, ptr %p
              %to = getelementptr i8, ptr %p, i64 %second  store i32 7, ptr %to
              %from = getelementptr i8, ptr %p, i64 %read  %r = load i32, ptr %from, !noundef !{{}}
              ret i32 %r
            }}\n"
        )
    };
    let terms = [("plain", ""), ("blind", "writeonly"), ("fills", "initializes((0, 8))"), ("dead", "dead_on_return")];
    let declarations = "@bytes = global [64 x i8] zeroinitializer, align 64\n".to_owned() + &terms.map(callee).concat();
    let then_load = "load i32, ptr getelementptr (i8, ptr @bytes, i64 4), !noundef !{}";
    let cases = [
        ("plain", 12, 12, "", "7"),
        ("plain", 16, 0, "", "noalias"),
        ("plain", 4, 16, "", "noalias"),
        ("plain", 20, 20, "", "7"),
        ("blind", 8, 8, "", "7"),
        ("blind", 8, 4, "", "noundef"),
        ("fills", 4, 4, then_load, "7"),
        ("fills", 8, 4, "", "noundef"),
        ("fills", 8, 0, then_load, "noundef"),
        ("dead", 4, 4, "", "7"),
        ("dead", 4, 0, "br i1 %last, label %look, label %on  look: THEN  br label %on  on:", "noundef"),
    ];
    let bodies = cases.map(|(name, second, read, after, _)| {
        format!(
            "%second = select i1 %last, i64 {second}, i64 4  %read = select i1 %last, i64 {read}, i64 0
            %r = call i32 @{name}(ptr @bytes, ptr getelementptr (i8, ptr @bytes, i64 16), i64 %second, i64 %read)
            {}",
            after.replace("THEN", then_load)
        )
    });
    check(&declarations, &Vec::from_iter(bodies.iter().zip(cases).map(|(body, case)| (body.as_str(), case.4))));
}

/// The loads are logged, so their handlers' bodies come back into machine code.
#[test]
fn what_a_logged_load_gives_is_tested_anew() {
    let declarations = "@bytes = global [64 x i8] zeroinitializer, align 64
        define i32 @sum(ptr noalias %p, ptr %q, i32 %stored) {
          %second = getelementptr inbounds i8, ptr %p, i64 4
          store i32 %stored, ptr %second
          store i8 0, ptr %q
          %variable = alloca i32
          store i32 1, ptr %variable
          %loaded = load i32, ptr %second
          store i32 %loaded, ptr %variable
          %first = load i32, ptr %p
          %divisor = load i32, ptr %variable
          %quotient = udiv i32 %first, %divisor
          %r = add i32 %quotient, %divisor
          ret i32 %r
        }";
    let body = |last: &str| {
        format!(
            "%stored = select i1 %last, i32 {last}, i32 3
            %r = call i32 @sum(ptr @bytes, ptr getelementptr (i8, ptr @bytes, i64 8), i32 %stored)"
        )
    };
    check(declarations, &[(&body("5"), "5"), (&body("poison"), "poison-divisor"), (&body("0"), "division-by-zero")]);
}
