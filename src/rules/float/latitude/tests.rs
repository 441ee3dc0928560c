use rand::{Rng, SeedableRng};

use super::*;
use crate::domain::{BitVec, Bits, FloatFormat};

fn point(value: f32) -> Range {
    Range::point(FloatFormat::Float, &BitVec::constant(32, value.to_bits().into()))
}

fn leaf(value: f32) -> Derivation {
    Derivation::plain(point(value))
}

fn apply(op: FloatOp, flags: Flags, a: Derivation, b: Derivation) -> Derivation {
    let (formula, context) = (Formula::Arithmetic(op), Context::new(FloatFormat::Float, flags));
    let step =
        Step { formula, context, operands: &[a, b], latitude: Latitude::Near, has_last_bits: false, is_shared: false };
    step.allowed().derivation
}

fn allows(derivation: Derivation, value: f32) -> bool {
    derivation.range.hull(point(value)) == derivation.range
}

/// Triples of all magnitudes, and of close ones that cancel.
fn triples() -> impl Iterator<Item = [f32; 3]> {
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
    (0..3000).map(move |round| match round % 3 {
        0 => [(); 3].map(|()| f32::from_bits(random.random())),
        1 => [(); 3].map(|()| random.random_range(-2.0..2.0)),
        _ => [(); 3].map(|()| f32::from(random.random_range(-40..40_i8)) / 4.0),
    })
}

#[test]
fn reassoc_allows_each_regrouping() {
    use FloatOp::{Add, Div, Mul};
    let of = |first, second, [a, b, c]: [f32; 3]| {
        apply(second, Flags::REASSOC, apply(first, Flags::REASSOC, leaf(a), leaf(b)), leaf(c))
    };
    for all @ [a, b, c] in triples() {
        let forms = [
            (of(Add, Add, all), [a + b + c, a + (b + c), a + c + b]),
            (of(Mul, Mul, all), [a * b * c, a * (b * c), a * c * b]),
            (of(Add, Mul, all), [(a + b) * c, a * c + b * c, a.mul_add(c, b * c)]),
            (of(Add, Div, all), [(a + b) / c, a / c + b / c, (a + b) * (1.0 / c)]),
            (of(Div, Div, all), [a / b / c, a / (b * c), a / c / b]),
            (of(Mul, Div, all), [a * b / c, a * (b / c), a / c * b]),
        ];
        for (index, (derivation, results)) in forms.into_iter().enumerate() {
            assert!(results.into_iter().all(|result| allows(derivation, result)), "form {index} of {all:?}");
        }
    }
}

#[test]
fn reassoc_changes_nothing_where_no_grouping_rounds() {
    let sum = apply(FloatOp::Add, Flags::REASSOC, leaf(1.5), leaf(2.0));
    assert_eq!(apply(FloatOp::Mul, Flags::REASSOC, sum, leaf(3.0)).range, point(10.5));
    assert_eq!(apply(FloatOp::Add, Flags::REASSOC, leaf(0.1), leaf(0.2)).range, point(0.1 + 0.2));
}

#[test]
fn contract_and_arcp_allow_their_rewrites() {
    for [a, b, c] in triples() {
        let product = apply(FloatOp::Mul, Flags::CONTRACT, leaf(a), leaf(b));
        let sum = apply(FloatOp::Add, Flags::CONTRACT, product, leaf(c));
        assert!(allows(sum, a.mul_add(b, c)) && allows(sum, a * b + c), "{a} {b} {c}");
        assert_eq!(apply(FloatOp::Add, Flags::empty(), product, leaf(c)).range, point(a * b + c));

        let inner = apply(FloatOp::Div, Flags::ARCP, leaf(b), leaf(c));
        assert!(allows(inner, b * (1.0 / c)), "{b} {c}");
        assert!(allows(apply(FloatOp::Div, Flags::ARCP, leaf(a), inner), a * (c / b)), "{a} {b} {c}");
        assert!(allows(apply(FloatOp::Mul, Flags::ARCP, leaf(a), inner), a / (c / b)), "{a} {b} {c}");
    }
}
