//! The functions whose last bit LLVM leaves open.
//!
//! C's Annex F fixes their results at zeros, infinities and NaNs, at poles and outside their domains.
//! Those cases are exact here, and every other result is declared an approximation.

use super::Context;
use super::latitude::Formula;
use super::layout::Float;
use crate::domain::{Bits, FloatFormat, FloatOp, Rounding, Transcendental};
use crate::rules::{Approximation, Choice, Domain, Scalar, Step};

/// How many operands `function` takes.
pub fn arity(function: Transcendental) -> usize {
    if matches!(function, Transcendental::Pow | Transcendental::Atan2 | Transcendental::Hypot) { 2 } else { 1 }
}

/// LangRef, `llvm.sin` and the other functions of one operand.
pub fn unary_function<D: Domain>(
    d: &mut D,
    context: Context,
    function: Transcendental,
    a: &Scalar<D::Bits>,
) -> Step<D> {
    let read = context.signed_operand(d, a)?;
    let general = D::Bits::transcendental(function, context.format, &[&read.bits]);
    let cases = unary_cases(function, Number { format: context.format, bits: &read.bits });
    settle(d, context, [&read], cases, general)?.declare(d, Formula::Function(function), &[a])
}

/// LangRef, `llvm.pow` and `llvm.atan2`, and C's `hypot`.
pub fn binary_function<D: Domain>(
    d: &mut D,
    context: Context,
    function: Transcendental,
    [a, b]: [&Scalar<D::Bits>; 2],
) -> Step<D> {
    let (format, given) = (context.format, [a, b]);
    let (a, b) = (context.signed_operand(d, a)?, context.signed_operand(d, b)?);
    let (x, y) = (Number { format, bits: &a.bits }, Number { format, bits: &b.bits });
    // The first case is the one that holds even if an operand is a NaN.
    let (despite_nan, others) = match function {
        Transcendental::Pow => ((x.is(1).or(&y.is(0)), x.number(1)), power_cases(x, y)),
        Transcendental::Hypot => (
            (x.is_infinite().or(&y.is_infinite()), x.infinity()),
            vec![(y.is(0), x.bits.magnitude(format)), (x.is(0), y.bits.magnitude(format))],
        ),
        _ => {
            let is_flat = x.is(0).or(&y.is_infinite().and(&x.is_infinite().not()));
            ((D::Bits::truth(false), x.nan()), vec![(is_flat.and(&y.is_negative().not()), x.signed(&x.number(0)))])
        }
    };
    let signaling = x.bits.is_signaling(format).or(&y.bits.is_signaling(format)).and(&despite_nan.0);
    let heeded = context.heeds_signaling(d, &[&a, &b], Choice::Unspecified, &Scalar::computed(signaling, [&a, &b]))?;
    let mut cases = vec![(heeded, x.nan()), despite_nan, (x.is_nan().or(&y.is_nan()), x.nan())];
    cases.extend(others);
    let general = D::Bits::transcendental(function, format, &[x.bits, y.bits]);
    settle(d, context, [&a, &b], cases, general)?.declare(d, Formula::Function(function), &given)
}

/// LangRef, `llvm.powi`: any sequence of roundings is allowed, and ours is repeated squaring.
pub fn integer_power<D: Domain>(d: &mut D, context: Context, a: &Scalar<D::Bits>, power: &Scalar<D::Bits>) -> Step<D> {
    let given = [a, &power.with(power.bits.int_to_float(true, context.format, Rounding::NearestEven))];
    let a = context.signed_operand(d, a)?.poison_if(&power.poison);
    let (x, power) = (Number { format: context.format, bits: &a.bits }, &power.bits);
    let count = power.sign_bit().select(&power.neg(), power);
    let (mut product, mut square) = (x.number(1), a.bits.clone());
    for bit in 0..count.width() {
        product = count.extract(bit, 1).select(&context.compute(FloatOp::Mul, [&product, &square]), &product);
        square = context.compute(FloatOp::Mul, [&square, &square]);
    }
    let general = power.sign_bit().select(&context.compute(FloatOp::Div, [&x.number(1), &product]), &product);
    let signaling = a.with(a.bits.is_signaling(x.format).and(&power.is_zero()));
    let heeded = context.heeds_signaling(d, &given, Choice::Unspecified, &signaling)?;
    let never_rounds = x.is(0).or(&x.is(1)).or(&x.is(-1)).or(&a.bits.is_finite(x.format).not());
    let at_most_one = power.is_zero().or(&power.equals(&power.like(1)));
    let cases = vec![(heeded, x.nan()), (never_rounds.or(&at_most_one), general.clone())];
    settle(d, context, [&a], cases, general)?.declare(d, Formula::IntegerPower, &given)
}

/// LangRef, `llvm.sincos`.
pub fn sin_cos<D: Domain>(d: &mut D, context: Context, a: &Scalar<D::Bits>) -> Result<[Scalar<D::Bits>; 2], D::Stop> {
    Ok([unary_function(d, context, Transcendental::Sin, a)?, unary_function(d, context, Transcendental::Cos, a)?])
}

/// LangRef, `llvm.sincospi`.
pub fn sin_cos_pi<D: Domain>(
    d: &mut D,
    context: Context,
    a: &Scalar<D::Bits>,
) -> Result<[Scalar<D::Bits>; 2], D::Stop> {
    let format = context.format;
    let a = context.signed_operand(d, a)?;
    let x = Number { format, bits: &a.bits };
    // Whole quarter turns are taken out exactly, so that only a small angle is rounded.
    let two = x.number(2);
    let quarters = context.compute(FloatOp::Mul, [&context.compute(FloatOp::Rem, [x.bits, &two]), &two]);
    let whole = context.compute(FloatOp::RoundToIntegral, [&quarters]);
    let rest = context.compute(FloatOp::Sub, [&quarters, &whole]);
    let quarter_turn = D::Bits::transcendental(Transcendental::Acos, format, &[&x.number(0)]);
    let angle = context.compute(FloatOp::Mul, [&rest, &quarter_turn]);
    let [sin, cos] = [Transcendental::Sin, Transcendental::Cos].map(|f| D::Bits::transcendental(f, format, &[&angle]));

    let quadrant = whole.float_to_int(format, true, 8);
    let mut sine_from = |quadrant: &D::Bits, zero: D::Bits| {
        let (odd, opposite) = (quadrant.trunc(1), quadrant.extract(1, 1));
        let orient = |value: &D::Bits| opposite.select(&value.negated(format), value);
        let on_axis = (rest.is_float_zero(format), odd.select(&orient(&x.number(1)), &zero));
        let cases = vec![(x.bits.is_finite(format).not(), x.nan()), on_axis];
        let settled = settle(d, context, [&a], cases, orient(&odd.select(&cos, &sin)))?;
        let result = settled.result.clone();
        settled.declare(d, Formula::Computed, &[&result])
    };
    Ok([sine_from(&quadrant, x.signed(&x.number(0)))?, sine_from(&quadrant.add(&quadrant.like(1)), x.number(0))?])
}

/// Exact results, each under its condition. The first that holds is taken.
type Cases<B> = Vec<(B, B)>;

/// The result of the first case that holds, or else `general` as an approximation.
fn settle<D: Domain, const N: usize>(
    d: &mut D,
    context: Context,
    operands: [&Scalar<D::Bits>; N],
    cases: Cases<D::Bits>,
    general: D::Bits,
) -> Result<Settled<D::Bits>, D::Stop> {
    let (mut bits, mut exact) = (general, D::Bits::truth(false));
    for (holds, value) in cases.iter().rev() {
        bits = holds.select(value, &bits);
        exact = exact.or(holds);
    }
    let has_last_bits = Scalar::computed(bits.clone(), operands).is_defined_and(&exact.not());
    Ok(Settled { context, result: context.result(d, operands, bits)?, has_last_bits })
}

struct Settled<B> {
    context: Context,
    result: Scalar<B>,
    has_last_bits: B,
}

impl<B: Bits> Settled<B> {
    fn declare<D: Domain<Bits = B>>(self, d: &mut D, formula: Formula, operands: &[&Scalar<B>]) -> Step<D> {
        let Self { context, result, has_last_bits } = self;
        d.approximate(Approximation { formula, context, operands, has_last_bits: &has_last_bits }, result)
    }
}

fn unary_cases<B: Bits>(function: Transcendental, x: Number<B>) -> Cases<B> {
    use Transcendental::*;
    let same = |condition: B| (condition, x.bits.clone());
    let gives = |condition: B, value: i16| (condition, x.number(value));
    let invalid = |condition: B| (condition, x.nan());
    let (zero, infinite, pole) = (x.is(0), x.is_infinite(), x.infinity());
    let (top, bottom) = (infinite.and(&x.is_negative().not()), infinite.and(&x.is_negative()));
    let beyond_one = x.is_above(1).or(&x.is_below(-1));
    let mut cases = match function {
        Sin | Tan => vec![same(zero), invalid(infinite)],
        Cos => vec![gives(zero, 1), invalid(infinite)],
        Asin => vec![same(zero), invalid(beyond_one)],
        Acos => vec![gives(x.is(1), 0), invalid(beyond_one)],
        Atan => vec![same(zero)],
        Sinh | Asinh | Cbrt => vec![same(zero), same(infinite)],
        Cosh => vec![gives(zero, 1), (infinite, pole)],
        Tanh | Erf => vec![same(zero), gives(top, 1), gives(bottom, -1)],
        Acosh => vec![gives(x.is(1), 0), invalid(x.is_below(1)), same(top)],
        Atanh => vec![same(zero), (x.is(1).or(&x.is(-1)), x.signed(&pole)), invalid(beyond_one)],
        Exp | Exp2 | Exp10 => vec![gives(zero, 1), gives(bottom, 0), same(top)],
        Expm1 => vec![same(zero), gives(bottom, -1), same(top)],
        Log | Log2 | Log10 => {
            vec![(zero, pole.negated(x.format)), gives(x.is(1), 0), invalid(x.is_below(0)), same(top)]
        }
        Log1p => vec![same(zero), (x.is(-1), pole.negated(x.format)), invalid(x.is_below(-1)), same(top)],
        Erfc => vec![gives(bottom, 2), gives(top, 0)],
        Tgamma => vec![(zero, x.signed(&pole)), invalid(x.is_below(0).and(&x.is_whole())), same(top)],
        Lgamma => vec![gives(x.is(1).or(&x.is(2)), 0), (x.is_below(1).and(&x.is_whole()).or(&top), pole)],
        Pow | Atan2 | Hypot => Vec::new(),
    };
    cases.push(invalid(x.is_nan()));
    cases
}

/// For operands that are not NaNs, with `x` not one and `y` not zero.
fn power_cases<B: Bits>(x: Number<B>, y: Number<B>) -> Cases<B> {
    let format = x.format;
    let half = B::float_op(FloatOp::Div, format, Rounding::NearestEven, &[y.bits, &y.number(2)]);
    let odd = y.is_whole().and(&Number { format, bits: &half }.is_whole().not());
    let grows = x.is_above(1).or(&x.is_below(-1)).xor(&y.is_negative());
    let limit = grows.select(&x.infinity(), &x.number(0)).with_sign(format, &x.is_negative().and(&odd));
    vec![
        (x.is(-1).and(&y.is_infinite()), x.number(1)),
        (x.is(0).or(&x.is_infinite()).or(&y.is_infinite()), limit),
        (x.is_below(0).and(&y.is_whole().not()), x.nan()),
    ]
}

/// An operand with its format, so that the cases read as they do in Annex F.
struct Number<'a, B> {
    format: FloatFormat,
    bits: &'a B,
}

impl<B> Clone for Number<'_, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B> Copy for Number<'_, B> {}

impl<B: Bits> Number<'_, B> {
    fn number(self, value: i16) -> B {
        B::number(self.format, value)
    }
    fn nan(self) -> B {
        B::preferred_nan(self.format)
    }
    fn infinity(self) -> B {
        B::infinity(self.format)
    }
    /// `magnitude` with this number's sign.
    fn signed(self, magnitude: &B) -> B {
        magnitude.with_sign(self.format, &self.is_negative())
    }
    fn is(self, value: i16) -> B {
        self.bits.float_equals(self.format, &self.number(value))
    }
    fn is_below(self, value: i16) -> B {
        self.bits.float_less(self.format, &self.number(value))
    }
    fn is_above(self, value: i16) -> B {
        self.number(value).float_less(self.format, self.bits)
    }
    fn is_negative(self) -> B {
        self.bits.is_negative(self.format)
    }
    fn is_nan(self) -> B {
        self.bits.is_nan(self.format)
    }
    fn is_infinite(self) -> B {
        self.bits.is_infinite(self.format)
    }
    /// True of the infinities too.
    fn is_whole(self) -> B {
        let rounded = B::float_op(FloatOp::RoundToIntegral, self.format, Rounding::TowardZero, &[self.bits]);
        self.bits.float_equals(self.format, &rounded)
    }
}
