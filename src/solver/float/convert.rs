//! Conversions between formats, and to and from integers.

use super::Cases;
use super::number::{Float, Layout, Number};
use crate::domain::Bits;

pub fn cases<B: Bits>(a: &Float<B>, to: Layout) -> Cases<B> {
    Cases(vec![(a.is_nan(), to.nan()), (a.is_infinite(), to.infinity(&a.sign)), (a.is_zero(), to.zero(&a.sign))])
}

/// For an integer other than zero.
pub fn from_integer<B: Bits>(integer: &B, signed: bool) -> Number<B> {
    let width = integer.width();
    let sign = if signed { integer.sign_bit() } else { B::truth(false) };
    let significand = sign.select(&integer.neg(), integer);
    Number { sign, exponent: B::constant(width.ilog2() + 3, (width - 1).into()), significand }.normalized(u32::MAX)
}

/// The saturated integer, and whether it is the number rounded toward zero.
pub fn to_integer<B: Bits>(a: &Float<B>, signed: bool, width: u32) -> (B, B) {
    let Number { sign, exponent, significand } = a.unnormalized();
    let precision = significand.width();
    let shifted = significand.zext(precision + width).shl(&exponent.resize(precision + width, false));
    let magnitude = exponent.sign_bit().select(&B::zero(width), &shifted.extract(precision - 1, width));

    let (min, max) =
        if signed { (B::signed_min(width), B::signed_max(width)) } else { (B::zero(width), B::ones(width)) };
    // The least integer and its magnitude have the same bits.
    let extreme = sign.select(&min, &max);
    let is_short = exponent.sext(32).slt(&B::constant(32, width.into()));
    let fits = is_short.and(&magnitude.ule(&extreme)).and(&a.is_infinite().or(&a.is_nan()).not());
    let integer =
        fits.select(&sign.select(&magnitude.neg(), &magnitude), &a.is_nan().select(&B::zero(width), &extreme));
    (integer, fits)
}
