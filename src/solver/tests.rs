//! Circuits, enumeration and the solver as a whole are held to plain evaluation.

use std::time::Duration;

use rand::Rng;

use super::opaque::{Application, expense};
use super::search::Circuitry;
use super::{Answer, Solver, algebra, arithmetic, exhaust, exhaust_cost, float};
use crate::budget::Budget;
use crate::domain::FloatFormat::{self, *};
use crate::domain::tests::recipe::{
    BINARY, PREDICATES, ROUNDINGS, Random, Recipe, UNARY, assignments, fixed, float_ops, model, random,
};
use crate::domain::{BitVec, Bits, FloatOp, Op, Rounding, Term, Transcendental, subterms};

const FORMATS: [FloatFormat; 6] = [Half, BFloat, Float, Double, X86Fp80, Fp128];

fn by_circuits(conditions: &[Term]) -> Answer {
    Circuitry::default().solve(conditions, None, Budget::default())
}

fn all<T>(values: &[T]) -> Vec<&T> {
    values.iter().collect()
}

fn pinned(leaves: &[Term], point: &[BitVec]) -> Vec<Term> {
    leaves.iter().zip(point).map(|(leaf, value)| leaf.equals(&value.clone().into())).collect()
}

/// The circuit gives this result at the point, and no other.
fn assert_circuit(circuitry: &mut Circuitry, term: &Term, leaves: &[Term], point: &[BitVec]) {
    let right = term.equals(&model(leaves, point).evaluate(term).into());
    let mut answer = |goal| circuitry.solve(&[pinned(leaves, point), vec![goal]].concat(), None, Budget::default());
    assert_eq!(answer(right.not()), Answer::Unsat, "{term:?} at {point:?}");
    assert!(matches!(answer(right), Answer::Sat(_)), "{term:?} at {point:?}");
}

#[test]
fn integer_circuits_give_the_plain_results() {
    let random = &mut random(1);
    for width in [1, 2, 3, 4, 5, 13] {
        let leaves = [fixed(0, width), fixed(1, width)];
        let sampled = (0..40).map(|_| vec![BitVec::sample(width, random), BitVec::sample(width, random)]);
        let points: Vec<_> = if width <= 4 { assignments(&leaves).collect() } else { sampled.collect() };
        let ops = BINARY.iter().chain(&UNARY).map(|&op| (op, width)).chain(PREDICATES.map(|op| (op, 1)));
        for (op, result) in ops {
            let circuitry = &mut Circuitry::default();
            for point in &points {
                assert_circuit(circuitry, &op.apply(result, &all(&leaves)), &leaves, point);
                assert_circuit(circuitry, &op.apply(result, &[&leaves[0], &point[1].clone().into()]), &leaves, point);
            }
        }
    }
}

/// Sums, slices and choices of the leaves, at the width of those.
fn linear_term(random: &mut Random, leaves: &[Term], depth: u32) -> Term {
    let width = leaves[0].width();
    let (constant, cut) = (Term::from(BitVec::sample(width, random)), random.random_range(1..width));
    let (small, kind) = (constant.like(random.random_range(1..30)), random.random_range(0..14));
    if depth == 0 {
        return leaves.get(kind % 3).unwrap_or(&constant).clone();
    }
    let [a, b] = [(); 2].map(|()| linear_term(random, leaves, depth - 1));
    match kind {
        0..3 => a.add(&b),
        3..5 => a.sub(&b),
        5 => a.mul(&small),
        6 => a.trunc(cut).resize(width, random.random()),
        7 => a.shl(&a.like(cut.into())),
        8 => a.ashr(&a.like(cut.into())).not(),
        9 => a.lshr(&a.like(cut.into())),
        10 => [Term::udiv, Term::urem, Term::sdiv, Term::srem][random.random_range(0..4)](&a, &small),
        11 => linear_condition(random, leaves, depth - 1).select(&a, &b),
        12 => a.xor(&b),
        _ => a,
    }
}

fn linear_condition(random: &mut Random, leaves: &[Term], depth: u32) -> Term {
    let [a, b] = [(); 2].map(|()| linear_term(random, leaves, depth));
    let tests = [Term::ult, Term::slt, Term::equals, Term::sadd_overflows, Term::uadd_overflows];
    tests[random.random_range(0..tests.len())](&a, &b).xor(&Term::truth(random.random()))
}

#[test]
fn linear_arithmetic_agrees_with_trying_each_assignment() {
    let mut answered = [0; 2];
    for seed in 0..3000 {
        let (random, leaves) = (&mut random(seed), [fixed(0, 4), fixed(1, 4)]);
        let width = [4, 5, 9, 32, 64][seed as usize % 5];
        let widened = [leaves[0].sext(width), leaves[1].concat(&leaves[0]).zext(width.max(8)).trunc(width)];
        let conditions: Vec<Term> = (0..3).map(|_| linear_condition(random, &widened, 2)).collect();
        let holds = |point: Vec<_>| model(&leaves, &point).evaluate_all(&conditions).iter().all(BitVec::is_true);
        if let Ok(answer) = arithmetic::solve(&conditions, 2000, Budget::default()) {
            assert_answer(&answer, &conditions, assignments(&leaves).any(holds));
            answered[usize::from(answer == Answer::Unsat)] += 1;
        }
    }
    assert!(answered.iter().all(|count| *count > 500), "{answered:?}");
}

#[test]
fn linear_arithmetic_keeps_an_address_between_two_others_in_bounds() {
    let [base, size, first, index, last] = [0, 1, 2, 3, 4].map(|id| fixed(id, 64));
    let at = |index: &Term| first.add(&index.mul(&index.like(24)));
    let is_inside = |address: &Term| address.sub(&base).ule(&size);
    let is_short = last.ult(&last.like(1 << 40)).and(&size.sign_bit().not());
    let given = [is_inside(&first), is_inside(&at(&last)), is_short, is_inside(&at(&index)).not()];
    let answer = |more: Term| arithmetic::solve(&[&given[..], &[more]].concat(), 200, Budget::default()).unwrap();
    assert_eq!(answer(index.ule(&last)), Answer::Unsat);
    assert!(matches!(answer(index.ule(&last.add(&last.like(1)))), Answer::Sat(_)));
}

/// Whether some step of a random computation can take a value, which it has at some point half of the time.
fn question(random: &mut Random, leaves: &[Term], terms: &[Term]) -> Vec<Term> {
    let goal = |_| {
        let term = &terms[random.random_range(terms.len() / 2..terms.len())];
        let point: Vec<_> = leaves.iter().map(|leaf| BitVec::sample(leaf.width(), random)).collect();
        let value =
            model(leaves, &point).evaluate(term).add(&BitVec::constant(term.width(), random.random_range(0..2)));
        term.equals(&value.into())
    };
    (0..2).map(goal).collect()
}

fn assert_answer(answer: &Answer, conditions: &[Term], satisfiable: bool) {
    match answer {
        Answer::Sat(model) => assert!(model.evaluate_all(conditions).iter().all(BitVec::is_true), "{conditions:?}"),
        _ => assert!(*answer == Answer::Unsat && !satisfiable, "{answer:?} for {conditions:?}"),
    }
}

#[test]
fn every_method_agrees_with_trying_each_assignment() {
    let (mut solver, mut circuitry) = (Solver::default(), Circuitry::default());
    for seed in 0..1200 {
        let random = &mut random(seed);
        let leaves = [fixed(0, 4), fixed(1, 4)];
        let width = [4, 9, 16, 40, 60][seed as usize % 5];
        let widened = [leaves[0].sext(width), leaves[1].concat(&leaves[0]).resize(width, false)];
        let recipe = Recipe::integers(random, &widened, if width < 40 { 16 } else { 5 });
        let conditions = question(random, &leaves, &recipe.run(&widened));
        let holds = |point: Vec<_>| model(&leaves, &point).evaluate_all(&conditions).iter().all(BitVec::is_true);
        let satisfiable = assignments(&leaves).any(holds);
        assert_answer(&solver.check(&conditions), &conditions, satisfiable);
        assert_answer(&exhaust(&conditions, 1, Budget::default()), &conditions, satisfiable);
        assert_answer(&circuitry.solve(&conditions, None, Budget::default()), &conditions, satisfiable);
    }
    assert_eq!(solver.calls(), 1200);
}

/// Often near an earlier operand, so that sums cancel and remainders are small.
fn float_operands(random: &mut Random, format: FloatFormat, widths: &[u32]) -> Vec<BitVec> {
    let mut operands: Vec<BitVec> = Vec::new();
    for &width in widths {
        let near = match &operands[..] {
            [a, b] => Some(BitVec::float_op(FloatOp::Mul, format, Rounding::NearestEven, &[a, b])),
            [a] if a.width() == width => Some(a.clone()),
            _ => None,
        };
        let value = BitVec::sample(width, random);
        let noise = value.ashr(&value.like(random.random_range(0..width).into()));
        operands.push(match near {
            Some(near) if random.random() => near.add(&noise).xor(&value.and(&BitVec::signed_min(width))),
            _ if format == BFloat && width == 16 && random.random() => BitVec::sample(32, random).extract(16, 16),
            _ if width == 80 && random.random() => {
                BitVec::sample(128, random).float_convert(Fp128, X86Fp80, Rounding::TowardZero)
            }
            _ => value,
        });
    }
    operands
}

#[test]
fn float_circuits_agree_with_apfloat() {
    let random = &mut random(2);
    for format in FORMATS {
        for round in 0..if format.width() <= 64 { 6000 } else { 500 } {
            let (rounding, other) = (ROUNDINGS[round % 5], FORMATS[round % 6]);
            for (op, width, widths) in float_ops(format, rounding, round as u32 % 131 + 1, other) {
                let operands = float_operands(random, format, &widths);
                let expected = op.evaluate(width, &all(&operands));
                assert_eq!(float::circuit(op, width, &all(&operands)), Some(expected), "{op:?} {operands:?}");
            }
        }
    }
}

#[test]
fn float_circuits_survive_blasting() {
    let random = &mut random(3);
    for (format, rounding) in [(Half, Rounding::NearestEven), (BFloat, Rounding::Down), (Float, Rounding::Up)] {
        for (op, width, widths) in float_ops(format, rounding, 9, Double) {
            let leaves: Vec<_> = (0..).zip(&widths).map(|(id, &width)| fixed(id, width)).collect();
            let circuitry = &mut Circuitry::default();
            for _ in 0..4 {
                let point = float_operands(random, format, &widths);
                assert_circuit(circuitry, &op.apply(width, &all(&leaves)), &leaves, &point);
            }
        }
    }
}

#[test]
fn what_is_said_of_opaque_operations_is_true() {
    let random = &mut random(4);
    for (round, format) in FORMATS.into_iter().cycle().take(30).enumerate() {
        let integers = BINARY.map(|op| (op, 9, vec![9, 9])).into_iter().chain(PREDICATES.map(|op| (op, 1, vec![9, 9])));
        for (op, width, widths) in integers.chain(float_ops(format, ROUNDINGS[round % 5], 9, FORMATS[round / 5])) {
            let leaves = |first| (first..).zip(&widths).map(|(id, &width)| fixed(id, width)).collect::<Vec<_>>();
            let [term, twin] = [0, 3].map(|first| op.apply(width, &all(&leaves(first))));
            if expense(&term).is_none() {
                continue;
            }
            let application = Application::of(&term);
            let lemmas = [&application.lemmas[..], &[application.congruence(&Application::of(&twin))]].concat();
            for _ in 0..40 {
                let mut point = float_operands(random, format, &widths);
                let mut mirrored: Vec<_> =
                    point
                        .iter()
                        .map(|value| {
                            if random.random() { value.xor(&BitVec::signed_min(value.width())) } else { value.clone() }
                        })
                        .collect();
                if widths.len() > 1 && widths[0] == widths[1] && random.random() {
                    mirrored.swap(0, 1);
                }
                point.extend(mirrored);
                let model = model(&[leaves(0), leaves(3)].concat(), &point);
                assert!(model.evaluate_all(&lemmas).iter().all(BitVec::is_true), "{op:?} {point:?}");
            }
        }
    }
}

#[test]
fn the_laws_of_products_hold_for_every_value() {
    let leaves = [fixed(0, 4), fixed(1, 4)];
    let [x, y] = &leaves;
    let mut terms = vec![x.smul_overflows(y), x.umul_overflows(y)];
    for (width, signed) in [(6, false), (6, true), (8, false), (8, true)] {
        terms.push(x.resize(width, signed).mul(&y.resize(width, signed)));
    }
    for op in [Op::UDiv, Op::URem, Op::SDiv, Op::SRem] {
        terms.push(op.apply(4, &[&x.mul(y), y]));
        terms.extend((0..256).map(|both| op.apply(4, &[&x.mul(&x.like(both / 16)), &x.like(both)])));
    }
    terms.extend((0..256).map(|factor| x.concat(y).zext(16).mul(&Term::constant(16, factor))));
    terms.extend((0..256).map(|factor| x.concat(y).mul(&Term::constant(8, factor))));
    for seed in 0..400 {
        terms.extend(Recipe::integers(&mut random(seed), &leaves, 20).run(&leaves));
    }
    for term in subterms(&terms) {
        let narrowings = (1..term.width().min(6)).filter_map(|width| algebra::narrowing(&term, width));
        for lemma in algebra::lemmas(&term).into_iter().chain(narrowings) {
            assert_eq!(exhaust(&[lemma.not()], 1, Budget::default()), Answer::Unsat, "{term:?}");
        }
    }
}

#[test]
fn batches_give_the_plain_results() {
    let random = &mut random(5);
    let index = fixed(0, 2);
    for (round, format) in [Half, Float, Double, BFloat].into_iter().cycle().take(80).enumerate() {
        let width = [7, 16, 32, 33, 64][round % 5];
        let mut ops = float_ops(format, ROUNDINGS[(round / 4 % 10).saturating_sub(5)], width, FORMATS[round / 4 % 4]);
        ops.extend(BINARY.map(|op| (op, width, vec![width; 2])));
        ops.extend(PREDICATES.map(|op| (op, 1, vec![width; 2])));
        ops.extend(UNARY.map(|op| (op, width, vec![width])));
        for (op, width, widths) in ops {
            let point = float_operands(random, format, &widths);
            let symbolic = if round % 3 == 0 { 1 } else { 3 };
            let mut operands: Vec<Term> = point.iter().map(|value| value.clone().into()).collect();
            for operand in operands.iter_mut().take(symbolic) {
                *operand = operand.xor(&index.sext(operand.width()));
            }
            let right = op.apply(width, &all(&operands)).equals(&op.evaluate(width, &all(&point)).into());
            assert_eq!(
                exhaust(&[right.not(), index.is_zero()], 1, Budget::default()),
                Answer::Unsat,
                "{op:?} {point:?}"
            );
        }
    }
}

#[test]
fn enumeration_finds_the_lowest_model_on_any_number_of_threads() {
    let x = fixed(0, 24);
    let conditions = [x.urem(&x.like(1_000_003)).equals(&x.like(77)), x.like(9_000_000).ult(&x)];
    for jobs in [1, 4] {
        let Answer::Sat(model) = exhaust(&conditions, jobs, Budget::default()) else { panic!("there is a model") };
        assert_eq!(model.evaluate(&x).low_u64(), 9_000_104);
    }
    assert_eq!(exhaust(&conditions, 2, Budget::default().within(Duration::ZERO)), Answer::Unknown);
    assert_eq!(exhaust_cost(&[fixed(0, 64).is_zero()]), None);
}

#[test]
fn equal_operands_prove_wide_arithmetic_without_circuits() {
    let (x, y, z) = (fixed(0, 64), fixed(1, 64), fixed(2, 64));
    let disguised = x.and(&y).add(&x.or(&y));
    let float = |op, a: &Term, b: &Term| Term::float_op(op, Double, Rounding::NearestEven, &[a, b]);
    let negated = |value: &Term| value.xor(&Term::signed_min(64));
    let pairs = [
        (disguised.mul(&z), z.mul(&x.add(&y))),
        (x.mul(&y).add(&x.mul(&z)), x.mul(&y.add(&z))),
        (x.smul_overflows(&y).or(&y.ule(&y.like(1))).select(&x, &x.mul(&y).sdiv(&y)), x.clone()),
        (x.zext(128).mul(&Term::constant(128, 0xCCCC_CCCC_CCCC_CCCD)).extract(67, 61).zext(64), x.udiv(&x.like(10))),
        (disguised.srem(&z), x.add(&y).srem(&z)),
        (float(FloatOp::Div, &negated(&x), &negated(&y)), float(FloatOp::Div, &x, &y)),
        (float(FloatOp::Mul, &negated(&x), &y), float(FloatOp::Mul, &x, &negated(&y))),
    ];
    let mut solver = Solver::default();
    solver.set_effort(Some(100_000));
    for (left, right) in pairs {
        assert_eq!(solver.check(&[left.differs(&right)]), Answer::Unsat, "{left:?}");
    }
}

#[test]
fn inputs_are_functions() {
    let read = |address: &Term| Term::input(1, 32, std::slice::from_ref(address));
    let (base, at) = (fixed(0, 64), fixed(1, 64));
    let cell = |index| read(&base.add(&base.like(index)));
    let mut conditions: Vec<_> = (0..20).map(|index| cell(index).equals(&Term::constant(32, index * 3))).collect();
    conditions.push(at.sub(&base).ult(&base.like(20)));
    for (wanted, satisfiable) in [(51, true), (52, false)] {
        let question = [&conditions[..], &[read(&at).equals(&Term::constant(32, wanted))]].concat();
        assert_answer(&Solver::default().check(&question), &question, satisfiable);
    }
}

#[test]
fn transcendentals_prove_only_what_any_function_would() {
    let sine = |value: &Term| Term::transcendental(Transcendental::Sin, Half, &[value]);
    let (x, y) = (fixed(0, 16), fixed(1, 16));
    assert_eq!(by_circuits(&[x.equals(&y), sine(&x).differs(&sine(&y))]), Answer::Unsat);
    assert_eq!(Solver::default().check(&[sine(&x).equals(&x.like(0x4000))]), Answer::Unknown);
}

#[test]
fn limits_give_unknown() {
    let (x, y) = (fixed(0, 64), fixed(1, 64));
    let hard = [x.mul(&y.or(&x)).add(&x.mul(&y.and(&x))).differs(&x.mul(&x.add(&y)))];
    assert_eq!(Solver::new(Budget::default().within(Duration::ZERO)).check(&hard), Answer::Unknown);
    let mut solver = Solver::default();
    solver.set_effort(Some(100));
    assert_eq!(solver.check(&hard), Answer::Unknown);
    let huge = fixed(2, 20_000);
    assert_eq!(by_circuits(&[huge.mul(&huge).equals(&huge.like(17))]), Answer::Unknown);
}

#[test]
fn models_prefer_zeros() {
    let (x, y) = (fixed(0, 64), fixed(1, 64));
    let Answer::Sat(model) = Solver::default().check(&[x.like(1000).ult(&x.or(&y))]) else {
        panic!("there is a model")
    };
    assert!(model.evaluate(&x.is_zero().or(&y.is_zero())).is_true());
}
