//! The intrinsics whose results IEEE 754 fixes: signs, roots, fused products, rounding, extremes and exponents.

use super::latitude::Formula;
use super::layout::Float;
use super::{Context, apply_flags};
use crate::domain::{Bits, FloatOp, Rounding};
use crate::rules::{Choice, Domain, Scalar, Step};

/// LangRef, `llvm.fabs`: only the sign bit changes.
#[inline(always)]
pub fn abs<D: Domain>(d: &mut D, context: Context, a: &Scalar<D::Bits>) -> Step<D> {
    context.flagged(d, &[a], a.with(a.bits.magnitude(context.format)), || D::Bits::truth(false))
}

/// LangRef, `llvm.copysign`: only the sign bit changes.
#[inline(always)]
pub fn copy_sign<D: Domain>(d: &mut D, context: Context, a: &Scalar<D::Bits>, sign: &Scalar<D::Bits>) -> Step<D> {
    let sign = apply_flags(d, context, sign.clone())?;
    let bits = a.bits.with_sign(context.format, &sign.bits.is_negative(context.format));
    context.flagged(d, &[a, &sign], Scalar::computed(bits, [a, &sign]), || sign.bits.is_float_zero(context.format))
}

#[inline(always)]
fn arithmetic<D: Domain, const N: usize>(
    d: &mut D,
    op: FloatOp,
    context: Context,
    operands: [&Scalar<D::Bits>; N],
) -> Step<D> {
    let operands = context.operands(d, operands)?;
    let bits = context.compute(op, operands.each_ref().map(|operand| &operand.bits));
    context.result(d, operands.each_ref(), bits)
}

/// LangRef, `llvm.sqrt`.
#[inline(always)]
pub fn sqrt<D: Domain>(d: &mut D, context: Context, a: &Scalar<D::Bits>) -> Step<D> {
    let result = arithmetic(d, FloatOp::Sqrt, context, [a])?;
    context.relaxed(d, Formula::Arithmetic(FloatOp::Sqrt), &[a], result)
}

/// LangRef, `llvm.fma`.
#[inline(always)]
pub fn fused_multiply_add<D: Domain>(d: &mut D, context: Context, operands: [&Scalar<D::Bits>; 3]) -> Step<D> {
    let result = arithmetic(d, FloatOp::Fma, context, operands)?;
    context.relaxed(d, Formula::Arithmetic(FloatOp::Fma), &operands, result)
}

/// LangRef, `llvm.fmuladd`: the product is rounded, or not. The ordinary choice is to round it.
#[inline(always)]
pub fn multiply_add<D: Domain>(d: &mut D, context: Context, operands: [&Scalar<D::Bits>; 3]) -> Step<D> {
    let [a, b, c] = &context.operands(d, operands)?;
    let product = Scalar::computed(context.compute(FloatOp::Mul, [&a.bits, &b.bits]), [a, b]);
    let product = context.flush_result(d, product)?;
    let product = context.flush_operand(d, product)?;
    let separate = Scalar::computed(context.compute(FloatOp::Add, [&product.bits, &c.bits]), [&product, c]);
    let fused = context.compute(FloatOp::Fma, [&a.bits, &b.bits, &c.bits]);
    let fuses =
        d.choose_for(&[a, b, c], Choice::Fusion, 1, &separate.is_defined_and(&fused.differs(&separate.bits)))?;
    let result = context.result(d, [a, b, c], fuses.select(&fused, &separate.bits))?;
    context.relaxed(d, Formula::Arithmetic(FloatOp::Fma), &operands, result)
}

/// LangRef, `llvm.floor`, `llvm.rint` and their kin, which differ only in `rounding`.
#[inline(always)]
pub fn round<D: Domain>(d: &mut D, context: Context, rounding: Rounding, a: &Scalar<D::Bits>) -> Step<D> {
    arithmetic(d, FloatOp::RoundToIntegral, Context { rounding, ..context }, [a])
}

/// LangRef, `llvm.lround` and `llvm.lrint`: out of range, the result is some fixed value.
pub fn round_to_integer<D: Domain>(d: &mut D, context: Context, a: &Scalar<D::Bits>, width: u32) -> Step<D> {
    let a = context.operand(d, a)?;
    let rounded = context.compute(FloatOp::RoundToIntegral, [&a.bits]);
    let fits = rounded.float_fits_int(context.format, true, width);
    let arbitrary = d.choose_for(&[&a], Choice::Unspecified, width, &a.is_defined_and(&fits.not()))?;
    Ok(a.with(fits.select(&rounded.float_to_int(context.format, true, width), &arbitrary)))
}

/// LangRef, `llvm.canonicalize`: a multiplication by one that cannot be folded away.
pub fn canonicalize<D: Domain>(d: &mut D, context: Context, a: &Scalar<D::Bits>) -> Step<D> {
    let context = Context { quiets: true, ..context };
    let a = context.operand(d, a)?;
    context.result(d, [&a], context.compute(FloatOp::Mul, [&a.bits, &D::Bits::number(context.format, 1)]))
}

/// What a minimum or maximum gives for a number and a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnNan {
    /// `minimum`
    Nan,
    /// `minimumnum`
    Number,
    /// `minnum`
    NumberIfQuiet,
}

/// LangRef, `llvm.minnum`, `llvm.minimum` and `llvm.minimumnum`.
#[inline(always)]
pub fn min<D: Domain>(d: &mut D, context: Context, on_nan: OnNan, operands: [&Scalar<D::Bits>; 2]) -> Step<D> {
    extreme(d, context, on_nan, operands, false)
}

/// LangRef, `llvm.maxnum`, `llvm.maximum` and `llvm.maximumnum`.
#[inline(always)]
pub fn max<D: Domain>(d: &mut D, context: Context, on_nan: OnNan, operands: [&Scalar<D::Bits>; 2]) -> Step<D> {
    extreme(d, context, on_nan, operands, true)
}

/// All three families put -0.0 below +0.0.
#[inline(always)]
fn extreme<D: Domain>(
    d: &mut D,
    context: Context,
    on_nan: OnNan,
    operands: [&Scalar<D::Bits>; 2],
    greatest: bool,
) -> Step<D> {
    let format = context.format;
    let [a, b] = &context.operands(d, operands)?;
    let (x, y) = (&a.bits, &b.bits);
    let (low, high) = if greatest { (y, x) } else { (x, y) };
    let in_order = low.float_less(format, high).or(&low.float_equals(format, high).and(&low.is_negative(format)));
    let number = in_order.or(&y.is_nan(format)).select(x, y);
    let gives_nan = match on_nan {
        OnNan::Nan => x.is_nan(format).or(&y.is_nan(format)),
        OnNan::Number => D::Bits::truth(false),
        OnNan::NumberIfQuiet => {
            let signaling = Scalar::computed(x.is_signaling(format).or(&y.is_signaling(format)), [a, b]);
            context.heeds_signaling(d, &[a, b], Choice::MinMax, &signaling)?
        }
    };
    context.result(d, [a, b], gives_nan.or(&number.is_nan(format)).select(&D::Bits::preferred_nan(format), &number))
}

/// LangRef, `llvm.ldexp`.
pub fn scale<D: Domain>(d: &mut D, context: Context, a: &Scalar<D::Bits>, exponent: &Scalar<D::Bits>) -> Step<D> {
    let a = context.operand(d, a)?.poison_if(&exponent.poison);
    let exponent = &exponent.bits;
    let narrow = exponent.resize(32, true);
    let farthest = exponent.sign_bit().select(&D::Bits::signed_min(32), &D::Bits::signed_max(32));
    let clamped = narrow.resize(exponent.width(), true).equals(exponent).select(&narrow, &farthest);
    context.result(d, [&a], context.compute(FloatOp::Scale, [&a.bits, &clamped]))
}

/// LangRef, `llvm.frexp`: the fraction, and the exponent in `width` bits.
pub fn split_exponent<D: Domain>(
    d: &mut D,
    context: Context,
    a: &Scalar<D::Bits>,
    width: u32,
) -> Result<[Scalar<D::Bits>; 2], D::Stop> {
    let format = context.format;
    let a = context.operand(d, a)?;
    let integer = |value: u32| D::Bits::constant(32, value.into());
    let boost = a.bits.is_subnormal(format).select(&integer(format.fraction_width()), &integer(0));
    let normal = context.compute(FloatOp::Scale, [&a.bits, &boost]);
    let exponent_of_half = integer((1 << (format.exponent_width() - 1)) - 2);
    let exponent = normal.exponent(format).zext(32).sub(&exponent_of_half).sub(&boost);
    let exponent = a.bits.is_float_zero(format).select(&integer(0), &exponent);
    let fraction = context.result(d, [&a], context.compute(FloatOp::Scale, [&a.bits, &exponent.neg()]))?;
    let finite = a.bits.is_finite(format);
    let arbitrary = d.choose_for(&[&a], Choice::Unspecified, width, &a.is_defined_and(&finite.not()))?;
    Ok([fraction, a.with(finite.select(&exponent.resize(width, true), &arbitrary))])
}

/// LangRef, `llvm.modf`: the fractional part, then the integral part.
pub fn split_integral<D: Domain>(
    d: &mut D,
    context: Context,
    a: &Scalar<D::Bits>,
) -> Result<[Scalar<D::Bits>; 2], D::Stop> {
    let format = context.format;
    let a = context.operand(d, a)?;
    let integral = Context { rounding: Rounding::TowardZero, ..context }.compute(FloatOp::RoundToIntegral, [&a.bits]);
    let is_whole = a.bits.float_equals(format, &integral);
    let zero = a.bits.is_negative(format).to_signed_zero(format);
    let fractional = is_whole.select(&zero, &context.compute(FloatOp::Sub, [&a.bits, &integral]));
    Ok([context.result(d, [&a], fractional)?, context.result(d, [&a], integral)?])
}
