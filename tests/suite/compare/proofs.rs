//! No pair that is proved may be refutable: functions with loops, memory and calls, each against a small change to it.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::common::mayhap_on;

const PAIRS: usize = 24;
const DECLARATIONS: &str = "
declare void @step(i8)
declare void @fill(ptr)
declare i8 @peek(ptr) nounwind willreturn memory(read)
!0 = !{}
";
/// Each is a change that is sometimes right.
const EDITS: [(&str, &str); 14] = [
    ("add i8", "add nsw i8"),
    ("add nsw", "add"),
    ("mul i8", "shl i8"),
    ("and i8", "or i8"),
    ("ult", "ule"),
    ("ult", "slt"),
    ("ult", "ne"),
    ("ptr %p", "ptr %q"),
    ("ptr %q", "ptr %slot"),
    ("freeze i8", "add i8 0,"),
    ("add i8 0,", "freeze i8"),
    (", align 1", ", align 1, !noundef !0"),
    ("i8 %sum", "i8 %i"),
    ("getelementptr i8", "getelementptr inbounds i8"),
];

type Random = Xoshiro256PlusPlus;

fn instruction(random: &mut Random, values: &mut Vec<String>, pointers: &[&str]) -> String {
    let [a, b] = [(); 2].map(|()| values.choose(random).unwrap().clone());
    let (pointer, name) = (pointers.choose(random).unwrap(), format!("%v{}", values.len()));
    let value = match random.random_range(0..12) {
        0 | 1 => return format!("store i8 {a}, ptr {pointer}"),
        2 => return format!("call void @step(i8 {a})"),
        3 => return format!("call void @fill(ptr {pointer})"),
        4..=6 => format!("load i8, ptr {pointer}, align 1"),
        7 => format!("call i8 @peek(ptr {pointer})"),
        8 => format!("{} {a}", ["freeze i8", "add i8 0,"].choose(random).unwrap()),
        _ => format!("{} i8 {a}, {b}", ["add", "add nsw", "mul", "and"].choose(random).unwrap()),
    };
    values.push(name.clone());
    format!("{name} = {value}")
}

fn body(random: &mut Random) -> Vec<String> {
    let (mut values, mut lines) = (vec!["%x".to_string(), "2".into()], vec!["entry:\n%slot = alloca i8".to_string()]);
    let mut extend = |lines: &mut Vec<String>, values: &mut Vec<String>, count: usize, pointers: &[&str]| {
        lines.extend((0..count).map(|_| instruction(random, values, pointers)));
    };
    extend(&mut lines, &mut values, 1, &["%p", "%slot"]);
    lines.push("br label %loop\nloop:\n%i = phi i8 [ 0, %entry ], [ %next, %loop ]\n%sum = phi i8 [ 0, %entry ], [ %total, %loop ]".into());
    lines.push("%cell = getelementptr i8, ptr %p, i8 %i".into());
    values.extend(["%i".into(), "%sum".into()]);
    extend(&mut lines, &mut values, 4, &["%p", "%q", "%slot", "%cell"]);
    lines.push(format!("%total = add i8 %sum, {}", values.last().unwrap()));
    lines.push(
        "%next = add i8 %i, 1\n%more = icmp ult i8 %next, %n\nbr i1 %more, label %loop, label %exit\nexit:".into(),
    );
    extend(&mut lines, &mut values, 1, &["%q", "%slot"]);
    lines.push("ret i8 %total".into());
    lines
}

/// Moves an instruction, drops one, or edits one.
fn changed(random: &mut Random, mut lines: Vec<String>) -> Vec<String> {
    let (from, to) = (random.random_range(1..lines.len() - 1), random.random_range(1..lines.len() - 1));
    match random.random_range(0..4) {
        _ if lines[from].contains("phi") => {}
        0 | 1 => {
            let line = lines.remove(from);
            lines.insert(to, line);
        }
        2 => _ = lines.remove(from),
        _ => {
            let edits: Vec<_> = EDITS.iter().filter(|(old, _)| lines[from].contains(old)).collect();
            edits.choose(random).into_iter().for_each(|(old, new)| lines[from] = lines[from].replacen(old, new, 1));
        }
    }
    lines
}

/// The functions of one pair, unless the change has made none or has broken the function.
fn pair(random: &mut Random, number: usize) -> Option<String> {
    let before = body(random);
    let after = Some(changed(random, before.clone())).filter(|after| *after != before)?;
    let alias = *["", "noalias"].choose(random).unwrap();
    let function = |side: &str, lines: &[String]| {
        format!(
            "define i8 @{side}{number}(ptr {alias} %p, ptr %q, i8 %x, i8 noundef %n) {{\n{}\n}}\n",
            lines.join("\n")
        )
    };
    let text = function("src", &before) + &function("tgt", &after);
    (mayhap_on("verify -", text.clone() + DECLARATIONS).status == Some(0)).then_some(text)
}

fn verdicts(module: &str, options: &str) -> Vec<(String, String)> {
    let report = mayhap_on(&format!("compare - --format json {options}"), module).json();
    let entry =
        |own: &serde_json::Value| (own["name"].as_str().unwrap().into(), own["verdict"].as_str().unwrap().into());
    report["functions"].as_array().unwrap().iter().map(entry).collect()
}

/// `MAYHAP_SEED` gives other pairs.
#[test]
fn no_proved_pair_is_refutable() {
    let mut random = Random::seed_from_u64(std::env::var("MAYHAP_SEED").map_or(0, |seed| seed.parse().unwrap()));
    let pairs: Vec<String> = (0..).filter_map(|number| pair(&mut random, number)).take(PAIRS).collect();
    let module = pairs.concat() + DECLARATIONS;
    // With one input, the search leaves nearly every wrong pair to the provers.
    let proved: Vec<_> = verdicts(&module, "--max-inputs 1 --unroll 0 --timeout 2")
        .into_iter()
        .filter(|(_, verdict)| verdict == "refines")
        .collect();
    assert!(!proved.is_empty() && proved.len() < PAIRS, "{} are proved", proved.len());
    let chosen: String = proved.iter().map(|(name, _)| format!(" --function {name}")).collect();
    for (name, verdict) in verdicts(&module, &format!("--timeout 20 --no-prove --max-inputs 300{chosen}")) {
        let text = pairs.iter().find(|text| text.contains(&format!("@{name}(")));
        assert_ne!(verdict, "counterexample", "proved and refuted:\n{}", text.unwrap());
    }
}

/// A sum whose terms AFTER cuts to their low 40 bits.
fn late_difference() -> String {
    let body = |term: &str| {
        format!(
            "entry:\nbr label %loop\nloop:\n%i = phi i64 [ 0, %entry ], [ %next, %loop ]\n\
             %sum = phi i64 [ 0, %entry ], [ %total, %loop ]\n%low = and i64 %i, 1099511627775\n\
             %total = xor i64 %sum, {term}\n%next = add i64 %i, 1\n%more = icmp ult i64 %next, %n\n\
             br i1 %more, label %loop, label %exit\nexit:\nret i64 %total"
        )
    };
    super::pair("i64 @(i64 noundef %n)", &body("%i"), &body("%low"))
}

#[test]
fn a_failed_induction_names_its_piece_and_is_proved_to_a_bound() {
    let run = mayhap_on("compare - --timeout 5 --max-inputs 20 -src-unroll 3 -tgt-unroll 5", late_difference());
    assert!(run.stdout.contains("tested: proved for up to 5 rounds of each loop"), "{}", run.stdout);
    assert!(run.stdout.contains("%exit") && run.stdout.contains("the results could not be related"), "{}", run.stdout);
}

#[test]
fn each_pass_compares_the_steps_that_change_something() {
    let Some(opt) = crate::common::tool("opt-22") else { return };
    let text = "define i32 @f(i32 %x) {\n%slot = alloca i32\nstore i32 %x, ptr %slot\n%y = load i32, ptr %slot\n\
                %z = mul i32 %y, 2\nret i32 %z\n}\n";
    let line = format!("compare - --opt {} --passes sroa,gvn,instcombine --each-pass --format json", opt.display());
    let report = mayhap_on(&line, text).json();
    let steps: Vec<_> = report["functions"].as_array().unwrap().iter().map(|own| own["step"].as_u64()).collect();
    assert_eq!((report["verdict"].as_str(), steps), (Some("refines"), vec![Some(1), Some(2)]));
}
