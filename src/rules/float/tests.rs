//! The whole set of results of floating-point rules, and their agreement with the host's C functions.

use std::collections::BTreeSet;

use strum::IntoEnumIterator;

use super::library::{self, OnNan};
use super::*;
use crate::domain::{BitVec, Rounding, Transcendental, Word};
use crate::ir::{DenormalMode, Denormals, FloatClasses};
use crate::rules::testing::{Concrete, Outcome, Scripted};
use crate::rules::{Semantics, Snan, Ub};

type Words = Scripted<Word>;

const HALF: Context = Context::new(FloatFormat::Half, Flags::empty());
const DOUBLE: Context = Context::new(FloatFormat::Double, Flags::empty());
const ONE: u64 = 0x3c00;
const INFINITY: u64 = 0x7c00;
const SIGN: u64 = 0x8000;

fn half(bits: u64) -> Scalar<Word> {
    Scalar::defined(Word::new(16, bits))
}

fn double(value: f64) -> Scalar<Word> {
    Scalar::defined(Word::new(64, value.to_bits()))
}

fn outcomes(rule: impl Fn(&mut Words) -> Step<Words>) -> BTreeSet<Outcome> {
    Scripted::outcomes(Semantics::default(), rule)
}

fn values(bits: impl IntoIterator<Item = u64>) -> BTreeSet<Outcome> {
    bits.into_iter().map(|bits| Outcome::Value(bits.into())).collect()
}

fn either_sign(bits: impl IntoIterator<Item = u64>) -> BTreeSet<Outcome> {
    values(bits.into_iter().flat_map(|bits| [bits, bits | SIGN]))
}

fn on_halves(op: BinaryOp, context: Context, a: u64, b: u64) -> BTreeSet<Outcome> {
    outcomes(|d| binary(d, op, context, &half(a), &half(b)))
}

/// The bits that the most ordinary choices give.
fn ordinary(rule: impl Fn(&mut Words) -> Step<Words>) -> u64 {
    rule(&mut Scripted::new(Semantics::default())).unwrap().bits.value()
}

#[test]
fn a_nan_takes_the_preferred_payload_or_an_operands() {
    assert_eq!(on_halves(BinaryOp::FSub, HALF, INFINITY, INFINITY), either_sign([0x7e00]));
    assert_eq!(on_halves(BinaryOp::FAdd, HALF, 0x7e05, 0xfc01), either_sign([0x7e00, 0x7e05, 0x7e01, 0x7c01]));
    let operands = [half(ONE), half(0x7e02), half(0x7e03)];
    assert_eq!(
        outcomes(|d| library::fused_multiply_add(d, HALF, operands.each_ref())),
        either_sign([0x7e00, 0x7e02, 0x7e03])
    );
}

#[test]
fn the_snan_switch_and_constraints_rule_out_a_signaling_result() {
    let product = |snan, context| {
        Words::outcomes(Semantics { snan, ..Semantics::default() }, |d| {
            binary(d, BinaryOp::FMul, context, &half(0x7c01), &half(ONE))
        })
    };
    assert_eq!(product(Snan::Quiet, HALF), either_sign([0x7e00, 0x7e01]));
    assert_eq!(product(Snan::Ub, HALF), [Ub::SignalingNan.into()].into());
    assert_eq!(product(Snan::Ub, Context { quiets: true, ..HALF }), either_sign([0x7e00, 0x7e01]));
}

#[test]
fn targets_add_payloads() {
    let sum =
        |triple, a| on_halves(BinaryOp::FAdd, Context { payloads: ExtraPayloads::of_target(triple), ..HALF }, a, ONE);
    assert_eq!(sum("", 0x7e00), either_sign([0x7e00]));
    assert_eq!(sum("aarch64-apple-darwin", 0x7e00), either_sign([0x7e00]));
    assert_eq!(sum("sparcv9-sun-solaris", 0x7e00), either_sign([0x7e00, 0x7fff]));
    let payloads = ExtraPayloads::of_target("wasm32-wasi");
    let root = |a| outcomes(|d| library::sqrt(d, Context { payloads, ..HALF }, &half(a)));
    assert_eq!(root(0x7e00), either_sign([0x7e00]));
    assert_eq!(root(0x7e01), either_sign(0x7e00..=0x7fff));
}

#[test]
fn a_conversion_keeps_the_high_bits_of_a_payload() {
    let narrow = Conversion::Float { from: DOUBLE, to: HALF };
    let narrowed = |bits| outcomes(|d| cast(d, narrow, &double(f64::from_bits(bits))));
    assert_eq!(narrowed(0x7ff4 << 48), either_sign([0x7e00, 0x7f00, 0x7d00]));
    assert_eq!(narrowed(0x7ff0 << 48 | 1), either_sign([0x7e00]));

    let widen = Conversion::Float { from: HALF, to: Context::new(FloatFormat::X86Fp80, Flags::empty()) };
    let widened =
        Scripted::outcomes(Semantics::default(), |d| cast(d, widen, &Scalar::defined(BitVec::constant(16, 0x7d00))));
    let tops = [0x7fffc0u128, 0x7fffe0, 0x7fffa0, 0xffffc0, 0xffffe0, 0xffffa0];
    assert_eq!(widened, tops.map(|top| Outcome::Value((top << 56).into())).into());
}

#[test]
fn nsz_frees_the_sign_of_zero_operands_and_results() {
    let nsz = Context { flags: Flags::NSZ, ..HALF };
    assert_eq!(on_halves(BinaryOp::FMul, nsz, ONE, 0), either_sign([0]));
    assert_eq!(on_halves(BinaryOp::FSub, nsz, ONE, ONE), either_sign([0]));
    assert_eq!(on_halves(BinaryOp::FDiv, nsz, ONE, 0), either_sign([INFINITY]));
    assert_eq!(on_halves(BinaryOp::FMul, nsz, ONE, ONE), values([ONE]));
    assert_eq!(outcomes(|d| library::copy_sign(d, nsz, &half(ONE), &half(0))), either_sign([ONE]));
}

#[test]
fn denormal_operands_must_be_flushed_and_results_may_be() {
    let product = |output, input| {
        on_halves(BinaryOp::FMul, Context { denormals: DenormalMode { output, input }, ..HALF }, SIGN | 1, ONE)
    };
    assert_eq!(product(Denormals::Ieee, Denormals::PreserveSign), values([SIGN]));
    assert_eq!(product(Denormals::Ieee, Denormals::PositiveZero), values([0]));
    assert_eq!(product(Denormals::PreserveSign, Denormals::Ieee), values([SIGN, SIGN | 1]));
    assert_eq!(product(Denormals::PositiveZero, Denormals::Ieee), values([0, SIGN | 1]));
    assert_eq!(product(Denormals::Dynamic, Denormals::Dynamic), values([SIGN | 1]));
}

#[test]
fn rewriting_flags_make_a_result_approximate() {
    for flags in [Flags::REASSOC, Flags::ARCP, Flags::CONTRACT] {
        assert_eq!(on_halves(BinaryOp::FMul, Context { flags, ..HALF }, ONE, ONE), [Outcome::About(ONE.into())].into());
    }
    assert_eq!(on_halves(BinaryOp::FMul, Context { flags: Flags::AFN, ..HALF }, ONE, ONE), values([ONE]));
}

#[test]
fn the_three_minimums_differ_only_on_nans() {
    let min = |on_nan, a, b| outcomes(|d| library::min(d, HALF, on_nan, [&half(a), &half(b)]));
    for on_nan in [OnNan::Nan, OnNan::Number, OnNan::NumberIfQuiet] {
        assert_eq!([min(on_nan, 0, SIGN), min(on_nan, SIGN, 0)], [values([SIGN]), values([SIGN])]);
        assert_eq!(outcomes(|d| library::max(d, HALF, on_nan, [&half(SIGN), &half(0)])), values([0]));
        assert_eq!(min(on_nan, 0x7e01, 0x7e00), either_sign([0x7e00, 0x7e01]));
    }
    assert_eq!(min(OnNan::Nan, ONE, 0x7e00), either_sign([0x7e00]));
    assert_eq!(min(OnNan::Number, 0x7c01, ONE), values([ONE]));
    assert_eq!(min(OnNan::NumberIfQuiet, ONE, 0x7e00), values([ONE]));
    assert_eq!(min(OnNan::NumberIfQuiet, ONE, 0x7c01), &values([ONE]) | &either_sign([0x7e00, 0x7e01, 0x7c01]));
}

#[test]
fn fmuladd_rounds_twice_unless_it_chooses_not_to() {
    let operands = [0.1, 10.0, -1.0].map(double);
    let rule = |d: &mut Words| library::multiply_add(d, DOUBLE, operands.each_ref());
    assert_eq!(outcomes(rule), values([0, 0.1f64.mul_add(10.0, -1.0).to_bits()]));
    assert_eq!(ordinary(rule), 0);
}

/// Every class, whole and half numbers of both parities, and their negatives.
fn edges() -> Vec<f64> {
    let positive =
        [0.0, 5e-324, 1e-310, f64::MIN_POSITIVE, 0.25, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 1e15 + 0.5, 1e300, f64::INFINITY];
    positive.into_iter().flat_map(|x| [x, -x]).chain([f64::NAN]).collect()
}

fn bits(value: f64) -> u64 {
    if value.is_nan() { 0x7ff8 << 48 } else { value.to_bits() }
}

#[test]
fn every_predicate_accepts_the_orders_that_its_number_says() {
    for name in "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split(' ') {
        let predicate: FloatPredicate = name.parse().unwrap();
        for (a, b) in edges().into_iter().flat_map(|a| edges().into_iter().map(move |b| (a, b))) {
            let order = [a == b, a > b, a < b, true].iter().position(|&holds| holds).unwrap();
            let holds = ordinary(|d| compare(d, predicate, DOUBLE, &double(a), &double(b)));
            assert_eq!(holds, predicate as u64 >> order & 1, "{a} {name} {b}");
        }
    }
}

#[test]
fn each_number_of_each_format_is_in_one_class() {
    use FloatFormat::*;
    for format in [Half, BFloat, Float, Double, X86Fp80, Fp128, PpcFp128] {
        let nan = BitVec::preferred_nan(format);
        let positive = [BitVec::zero(nan.width()), nan.like(1), BitVec::number(format, 3), BitVec::infinity(format)];
        let negative = positive.iter().rev().map(|number| number.negated(format));
        let members =
            [BitVec::infinity(format).or(&nan.like(1)), nan].into_iter().chain(negative).chain(positive.clone());
        for (class, member) in members.enumerate() {
            for mask in 0..1024 {
                let found = is_class(format, &member, FloatClasses::from_bits_truncate(mask)).holds();
                assert_eq!(found, mask >> class & 1 == 1, "{format} {member:?} in {mask}");
            }
        }
    }
}

#[test]
fn splitting_and_scaling_agree_with_c() {
    for x in edges() {
        let a = double(x);
        let split = [0, 1].map(|field| ordinary(|d| Ok(library::split_exponent(d, DOUBLE, &a, 32)?[field])));
        assert_eq!(split, [bits(libm::frexp(x).0), libm::frexp(x).1.cast_unsigned().into()], "frexp {x}");
        let split = [0, 1].map(|field| ordinary(|d| Ok(library::split_integral(d, DOUBLE, &a)?[field])));
        assert_eq!(split, [bits(libm::modf(x).0), bits(libm::modf(x).1)], "modf {x}");
        for exponent in [0, 3, -1030, 1 << 32, -(1 << 40)] {
            let scaled = ordinary(|d| library::scale(d, DOUBLE, &a, &Scalar::defined(Word::new(64, exponent as u64))));
            assert_eq!(scaled, bits(libm::ldexp(x, i64::clamp(exponent, -9999, 9999) as i32)), "ldexp {x} {exponent}");
        }
    }
}

#[test]
fn rounding_to_an_integer_gives_any_value_out_of_range() {
    let rounded = |x| {
        outcomes(|d| library::round_to_integer(d, Context { rounding: Rounding::NearestAway, ..DOUBLE }, &double(x), 4))
    };
    assert_eq!([rounded(6.5), rounded(-8.4)], [values([7]), values([8])]);
    assert_eq!([rounded(7.5), rounded(f64::NAN)], [values(0..16), values(0..16)]);
}

/// The `libm` crate follows Annex F, so a case that we single out must not change its answer.
#[test]
fn special_cases_agree_with_c() {
    for function in Transcendental::iter() {
        for (x, y) in edges().into_iter().flat_map(|x| edges().into_iter().map(move |y| (x, y))) {
            let (a, b) = (double(x), double(y));
            let rule = |d: &mut Words| match transcendental::arity(function) {
                1 => transcendental::unary_function(d, DOUBLE, function, &a),
                _ => transcendental::binary_function(d, DOUBLE, function, [&a, &b]),
            };
            let expected = Word::transcendental(function, FloatFormat::Double, &[&a.bits, &b.bits]).value();
            assert_eq!(ordinary(rule), expected, "{function}({x}, {y})");
            if f64::from_bits(expected).is_nan() {
                assert_eq!(outcomes(rule), values([expected, expected | 1 << 63]), "{function}({x}, {y})");
            }
        }
    }
}

#[test]
fn only_special_cases_are_exact() {
    let pow = |a, b| outcomes(|d| transcendental::binary_function(d, HALF, Transcendental::Pow, [&half(a), &half(b)]));
    assert_eq!(pow(SIGN, 0x3800), values([0]));
    assert_eq!(pow(0x7e00, 0), values([ONE]));
    assert_eq!(pow(0x7c01, 0), &values([ONE]) | &either_sign([0x7e00, 0x7e01, 0x7c01]));
    assert_eq!(pow(0x4000, 0x4000), [Outcome::About(0x4400u32.into())].into());
}

#[test]
fn powi_and_sincospi_are_close_to_their_definitions() {
    for (x, power) in [(1.5, 7), (-2.0, -3), (-0.0, -1), (f64::NAN, 0)] {
        let exponent = Scalar::defined(Word::new(32, power as u64));
        assert_eq!(
            ordinary(|d| transcendental::integer_power(d, DOUBLE, &double(x), &exponent)),
            bits(libm::pow(x, f64::from(power)))
        );
    }
    let both = |x| {
        [0, 1].map(|field| f64::from_bits(ordinary(|d| Ok(transcendental::sin_cos_pi(d, DOUBLE, &double(x))?[field]))))
    };
    for x in (-40..40).map(|tenths| f64::from(tenths) / 10.0) {
        let (sin, cos) = (x * std::f64::consts::PI).sin_cos();
        assert!((both(x)[0] - sin).abs() < 1e-14 && (both(x)[1] - cos).abs() < 1e-14, "{x}");
    }
    assert_eq!(
        [both(-3.0), both(1.5)].map(|pair| pair.map(bits)),
        [[-0.0, -1.0], [-1.0, 0.0]].map(|pair| pair.map(bits))
    );
}
