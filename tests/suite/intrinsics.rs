//! The intrinsics of x86 on random arguments, against the processor that runs the test.

use std::fmt::Write;
use std::process::Command;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::common::{finish, mayhap_on, skip, tool};

/// Each line has a name, its parameters and its result. A `#` marks an immediate.
const SIGNATURES: &str = include_str!("intrinsics/x86.txt");
const CALLS_EACH: usize = 24;
const FEATURES: [&str; 5] = ["-mavx2", "-mbmi", "-mbmi2", "-mpclmul", "-mcrc32"];

/// The count and the width of its lanes.
fn lanes(ty: &str) -> (u32, u32) {
    let (count, element) =
        ty.trim_matches(['<', '>', '#']).split_once(" x ").unwrap_or(("1", ty.trim_start_matches('#')));
    let width = match element {
        "float" => 32,
        "double" => 64,
        integer => integer[1..].parse().unwrap(),
    };
    (count.parse().unwrap(), width)
}

/// A constant that is all small numbers, all numbers near the ends of the range, or a mixture.
fn constant(ty: &str, random: &mut Random) -> String {
    let ((count, width), kind) = (lanes(ty), random.random_range(0..5));
    let top = 1_u64 << (width - 1);
    let mut lane = |index: u32| match if kind < 3 { kind } else { random.random_range(1..4) } {
        0 if index > 0 => 0,
        0 | 1 => random.random_range(0..u64::from(width) + 3),
        2 => *[top, top - 1, top + 1, u64::MAX, 0, 1].choose(random).unwrap(),
        _ => random.random(),
    };
    let lanes = Vec::from_iter((0..count).map(|index| format!("i{width} {}", lane(index) & (top | (top - 1)))));
    if count == 1 { lanes.concat() } else { format!("<{count} x i{width}> <{}>", lanes.join(", ")) }
}

/// A function that prints what one call gives. The arguments go through volatile memory, so that LLVM folds nothing.
fn call(number: usize, signature: &str, random: &mut Random) -> String {
    let (name, rest) = signature.split_once(": ").unwrap();
    let (parameters, result) = rest.split_once(" -> ").unwrap();
    let mut text = format!("define void @call{number}() {{\n");
    let mut arguments = Vec::new();
    for (index, ty) in parameters.split(", ").enumerate() {
        if let Some(ty) = ty.strip_prefix('#') {
            arguments.push(format!("{ty} {}", random.random::<i8>()));
        } else {
            writeln!(
                text,
                "store volatile {}, ptr @slot\n%a{index} = load volatile {ty}, ptr @slot",
                constant(ty, random)
            )
            .unwrap();
            arguments.push(format!("{ty} %a{index}"));
        }
    }
    let arguments = arguments.join(", ");
    text + &format!(
        "%r = call {result} @llvm.x86.{name}({arguments})\nstore <4 x i64> zeroinitializer, ptr @slot\n\
         store {result} %r, ptr @slot\ncall void @show()\nret void\n}}\n"
    )
}

fn program(calls: &[String]) -> String {
    let loads = (0..4).map(|word| format!("%w{word} = load i64, ptr getelementptr (i64, ptr @slot, i64 {word})\n"));
    format!(
        "target triple = \"x86_64-unknown-linux-gnu\"\n@slot = global <4 x i64> zeroinitializer, align 32\n\
         @format = constant [21 x i8] c\"%llx %llx %llx %llx\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\n\
         define void @show() {{\n{}call i32 (ptr, ...) @printf(ptr @format, i64 %w0, i64 %w1, i64 %w2, i64 %w3)\nret void\n}}\n\
         {}define i32 @main() {{\n{}ret i32 0\n}}\n",
        String::from_iter(loads),
        calls.concat(),
        String::from_iter((0..calls.len()).map(|number| format!("call void @call{number}()\n"))),
    )
}

#[test]
fn x86_intrinsics_give_what_the_processor_gives() {
    let Some(clang) = tool("clang-22") else { return };
    if !is_x86_feature_detected!("avx2") || !is_x86_feature_detected!("bmi2") {
        return skip("AVX2");
    }
    let mut random = Random::seed_from_u64(1);
    let signatures = SIGNATURES.lines().flat_map(|signature| [signature; CALLS_EACH]);
    let calls = Vec::from_iter(signatures.enumerate().map(|(number, signature)| call(number, signature, &mut random)));
    let (program, directory) = (program(&calls), tempfile::tempdir().unwrap());
    let binary = directory.path().join("calls");
    let compiled =
        finish(Command::new(clang).args(["-x", "ir", "-", "-w", "-o"]).arg(&binary).args(FEATURES), &program);
    assert_eq!(compiled.status, Some(0), "{}", compiled.stderr);
    let (native, ours) = (finish(&mut Command::new(binary), ""), mayhap_on("run -", &program));
    assert_eq!((ours.status, native.stdout.lines().count()), (Some(0), calls.len()), "{}", ours.stderr);
    for ((native, ours), call) in native.stdout.lines().zip(ours.stdout.lines()).zip(&calls) {
        assert_eq!(ours, native, "{call}");
    }
}
