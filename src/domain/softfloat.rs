//! Floating-point results on bit patterns, for every format and rounding, by `rustc_apfloat`.
//!
//! Whatever crosses formats passes through [`Exact`], which holds every value of each of them.

mod wide;

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::{ToPrimitive, Zero};
use rustc_apfloat::ieee::{BFloat, Double, Half, IeeeFloat, Quad, Semantics, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{ExpInt, Float, FloatConvert, Round};

use super::float::{FloatFormat, FloatOp, Rounding, Transcendental};

/// Two bits more than the widest format at least, so that rounding to odd into it loses nothing.
struct ExactSemantics;
type Exact = IeeeFloat<ExactSemantics>;

impl Semantics for ExactSemantics {
    const BITS: usize = 0;
    const EXP_BITS: usize = 0;
    const PRECISION: usize = 120;
    const MAX_EXP: ExpInt = 1 << 26;
    const MIN_EXP: ExpInt = -(1 << 26);
}

/// The sum of a `ppc_fp128`'s two doubles, at the precision that LLVM folds it with.
struct PairSemantics;
type Pair = IeeeFloat<PairSemantics>;

impl Semantics for PairSemantics {
    const BITS: usize = 0;
    const EXP_BITS: usize = 0;
    const PRECISION: usize = 106;
    const MAX_EXP: ExpInt = 1023;
    const MIN_EXP: ExpInt = -1022 + 53;
}

trait Encoded: Float + FloatConvert<Exact> {
    fn decode(bits: u128) -> Self {
        Self::from_bits(bits)
    }
    fn encode(self) -> u128 {
        if self.is_nan() { Self::NAN } else { self }.to_bits()
    }
}

impl Encoded for Half {}
impl Encoded for BFloat {}
impl Encoded for Single {}
impl Encoded for Double {}
impl Encoded for X87DoubleExtended {}
impl Encoded for Quad {}

impl Encoded for Pair {
    fn decode(bits: u128) -> Self {
        let [leading, trailing] = [bits as u64, (bits >> 64) as u64].map(|half| Double::from_bits(half.into()));
        if leading.is_finite_non_zero() && trailing.is_finite() {
            (cast::<_, Self>(leading) + cast(trailing)).value
        } else {
            cast(leading)
        }
    }

    fn encode(self) -> u128 {
        let whole: Exact = cast(self);
        let leading: Double = cast(whole);
        let trailing = if leading.is_finite_non_zero() { cast((whole - cast(leading)).value) } else { Double::ZERO };
        leading.encode() | trailing.encode() << 64
    }
}

/// Evaluates `$body` with `$float` naming the type of `$format`.
macro_rules! in_format {
    ($format:expr, $float:ident => $body:expr) => {
        in_format!($format, $float => $body; Half Half, BFloat BFloat, Float Single, Double Double,
            X86Fp80 X87DoubleExtended, Fp128 Quad, PpcFp128 Pair)
    };
    ($format:expr, $float:ident => $body:expr; $($name:ident $type:ident),*) => {
        match $format {
            $(FloatFormat::$name => {
                type $float = $type;
                $body
            })*
        }
    };
}

fn cast<From: FloatConvert<To>, To: Float>(value: From) -> To {
    value.convert(&mut false).value
}

fn mode(rounding: Rounding) -> Round {
    match rounding {
        Rounding::NearestEven => Round::NearestTiesToEven,
        Rounding::NearestAway => Round::NearestTiesToAway,
        Rounding::TowardZero => Round::TowardZero,
        Rounding::Up => Round::TowardPositive,
        Rounding::Down => Round::TowardNegative,
    }
}

fn exact(format: FloatFormat, bits: u128) -> Exact {
    in_format!(format, F => cast(F::decode(bits)))
}

fn round(value: Exact, format: FloatFormat, rounding: Rounding) -> u128 {
    in_format!(format, F => FloatConvert::<F>::convert_r(value, mode(rounding), &mut false).value.encode())
}

/// The magnitude of a finite, nonzero value, as an integer and a power of two.
fn decompose(value: Exact) -> (BigUint, ExpInt) {
    let exponent = value.ilogb() - (Exact::PRECISION as ExpInt - 1);
    (value.abs().scalbn(-exponent).to_u128(128).value.into(), exponent)
}

/// `magnitude` times a power of two, rounded to odd.
fn compose(magnitude: &BigUint, exponent: ExpInt) -> Exact {
    let excess = magnitude.bits().saturating_sub(Exact::PRECISION as u64);
    let inexact = magnitude.trailing_zeros().is_some_and(|zeros| zeros < excess);
    let kept = (magnitude >> excess).to_u128().unwrap_or_default() | u128::from(inexact);
    Exact::from_u128(kept).value.scalbn(exponent + excess as ExpInt)
}

/// Rounded to odd.
fn square_root(value: Exact) -> Exact {
    if value.is_negative() && !value.is_zero() {
        return Exact::NAN;
    }
    if !value.is_finite_non_zero() {
        return value;
    }
    let (magnitude, exponent) = decompose(value);
    let shift = 128 + (exponent & 1);
    let square = magnitude << shift;
    let root = square.sqrt();
    let inexact = &root * &root != square;
    compose(&(root | BigUint::from(inexact)), (exponent - shift) / 2)
}

/// The operations that every type of `rustc_apfloat` does in its own precision.
fn arithmetic<F: Float>(op: FloatOp, round: Round, [a, b, c]: [F; 3]) -> F {
    match op {
        FloatOp::Add => a.add_r(b, round),
        FloatOp::Sub => a.sub_r(b, round),
        FloatOp::Mul => a.mul_r(b, round),
        FloatOp::Div => a.div_r(b, round),
        FloatOp::Rem => a.c_fmod(b),
        FloatOp::Fma => a.mul_add_r(b, c, round),
        FloatOp::RoundToIntegral => a.round_to_integral(round),
        FloatOp::Sqrt | FloatOp::Scale => unreachable!("computed exactly, then rounded"),
    }
    .value
}

/// Unused operands are ignored.
pub fn operate(op: FloatOp, format: FloatFormat, rounding: Rounding, operands: [u128; 3]) -> u128 {
    let [a, b, _] = operands;
    match op {
        FloatOp::Sqrt => round(square_root(exact(format, a)), format, rounding),
        FloatOp::Scale => round(exact(format, a).scalbn((b as i32).clamp(-(1 << 16), 1 << 16)), format, rounding),
        FloatOp::Add | FloatOp::Sub | FloatOp::Mul
            if format == FloatFormat::PpcFp128 && [a, b].iter().all(|&x| Pair::decode(x).is_finite_non_zero()) =>
        {
            let result = arithmetic(op, mode(rounding), operands.map(DoubleDouble::from_bits));
            if result.is_nan() { Double::NAN.to_bits() } else { result.to_bits() }
        }
        _ => in_format!(format, F => arithmetic(op, mode(rounding), operands.map(F::decode)).encode()),
    }
}

pub fn convert(bits: u128, from: FloatFormat, to: FloatFormat, rounding: Rounding) -> u128 {
    round(exact(from, bits), to, rounding)
}

pub fn from_integer(integer: &BigInt, format: FloatFormat, rounding: Rounding) -> u128 {
    let magnitude = compose(integer.magnitude(), 0);
    round(if integer.sign() == Sign::Minus { -magnitude } else { magnitude }, format, rounding)
}

/// Rounds toward zero and saturates, and says whether the integer type held the number.
pub fn to_integer(bits: u128, format: FloatFormat, signed: bool, width: u32) -> (BigInt, bool) {
    let value = exact(format, bits);
    if value.is_nan() || value.is_zero() {
        return (BigInt::zero(), value.is_zero());
    }
    let limit = BigInt::from(1) << (width - u32::from(signed));
    let (magnitude, exponent) = if value.is_finite() { decompose(value) } else { (1u32.into(), width as ExpInt) };
    let magnitude = if exponent < 0 { magnitude >> -exponent } else { magnitude << exponent };
    let integer = BigInt::from_biguint(if value.is_negative() { Sign::Minus } else { Sign::Plus }, magnitude);
    let saturated = integer.clone().clamp(if signed { -&limit } else { BigInt::zero() }, limit - 1);
    let fits = saturated == integer;
    (saturated, fits)
}

pub fn compare(format: FloatFormat, a: u128, b: u128) -> Option<Ordering> {
    match format {
        FloatFormat::PpcFp128 => {
            let order = |shift: u32| compare(FloatFormat::Double, (a >> shift) as u64 as _, (b >> shift) as u64 as _);
            Some(order(0)?.then(order(64).unwrap_or(Ordering::Equal)))
        }
        _ => exact(format, a).partial_cmp(&exact(format, b)),
    }
}

pub fn is_nan(format: FloatFormat, bits: u128) -> bool {
    in_format!(format, F => F::decode(bits).is_nan())
}

/// Computed in double precision, unless the format is wider.
pub fn transcendental(function: Transcendental, format: FloatFormat, operands: [u128; 3]) -> u128 {
    use Transcendental::*;
    if format.width() > 64
        && let Some(result) = wide::compute(function, exact(format, operands[0]), exact(format, operands[1]))
    {
        return round(result, format, Rounding::NearestEven);
    }
    let widen = |bits| f64::from_bits(convert(bits, format, FloatFormat::Double, Rounding::NearestEven) as u64);
    let x = widen(operands[0]);
    let y = || widen(operands[1]);
    let result = match function {
        Sin => libm::sin(x),
        Cos => libm::cos(x),
        Tan => libm::tan(x),
        Asin => libm::asin(x),
        Acos => libm::acos(x),
        Atan => libm::atan(x),
        Atan2 => libm::atan2(x, y()),
        Sinh => libm::sinh(x),
        Cosh => libm::cosh(x),
        Tanh => libm::tanh(x),
        Asinh => libm::asinh(x),
        Acosh if x < 1.0 => f64::NAN,
        Acosh => libm::acosh(x),
        Atanh => libm::atanh(x),
        Exp => libm::exp(x),
        Exp2 => libm::exp2(x),
        Exp10 => libm::exp10(x),
        Expm1 => libm::expm1(x),
        Log => libm::log(x),
        Log2 => libm::log2(x),
        Log10 => libm::log10(x),
        Log1p => libm::log1p(x),
        Pow => libm::pow(x, y()),
        Cbrt => libm::cbrt(x),
        Hypot => libm::hypot(x, y()),
        Erf => libm::erf(x),
        Erfc => libm::erfc(x),
        Tgamma => libm::tgamma(x),
        Lgamma => libm::lgamma(x),
    };
    convert(result.to_bits().into(), FloatFormat::Double, format, Rounding::NearestEven)
}
