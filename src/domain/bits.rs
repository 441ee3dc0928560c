//! The algebra that rules are written in.
//!
//! Every operation is total and knows nothing of poison or UB: those belong to the rules.
//! A condition is a value of width 1. Division and shifts follow SMT-LIB at their edges.

use super::float::{FloatFormat, FloatOp, Rounding, Transcendental};

/// A fixed-width bit pattern: a machine word, a wide integer or a symbolic term.
pub trait Bits: Clone {
    /// `value`, zero-extended or truncated to `width`.
    fn constant(width: u32, value: u128) -> Self;
    fn width(&self) -> u32;

    fn add(&self, other: &Self) -> Self;
    fn sub(&self, other: &Self) -> Self;
    fn mul(&self, other: &Self) -> Self;
    fn udiv(&self, other: &Self) -> Self;
    fn urem(&self, other: &Self) -> Self;
    fn sdiv(&self, other: &Self) -> Self;
    fn srem(&self, other: &Self) -> Self;
    fn and(&self, other: &Self) -> Self;
    fn or(&self, other: &Self) -> Self;
    fn xor(&self, other: &Self) -> Self;
    fn not(&self) -> Self;
    fn shl(&self, amount: &Self) -> Self;
    fn lshr(&self, amount: &Self) -> Self;
    fn ashr(&self, amount: &Self) -> Self;

    fn equals(&self, other: &Self) -> Self;
    fn ult(&self, other: &Self) -> Self;
    fn slt(&self, other: &Self) -> Self;
    /// `then` where this condition holds, else `otherwise`.
    fn select(&self, then: &Self, otherwise: &Self) -> Self;

    fn zext(&self, width: u32) -> Self;
    fn sext(&self, width: u32) -> Self;
    /// The `width` bits that start at bit `low`.
    fn extract(&self, low: u32, width: u32) -> Self;
    /// This value above `low`.
    fn concat(&self, low: &Self) -> Self;

    fn count_ones(&self) -> Self;
    /// The width, for zero.
    fn leading_zeros(&self) -> Self;
    /// The width, for zero.
    fn trailing_zeros(&self) -> Self;
    fn umul_overflows(&self, other: &Self) -> Self;
    fn smul_overflows(&self, other: &Self) -> Self;

    /// IEEE 754 arithmetic. A NaN result is always the positive preferred NaN.
    fn float_op(op: FloatOp, format: FloatFormat, rounding: Rounding, operands: &[&Self]) -> Self;
    /// A function whose last bit LLVM leaves open. A NaN result is the positive preferred NaN.
    fn transcendental(function: Transcendental, format: FloatFormat, operands: &[&Self]) -> Self;
    /// A NaN becomes the positive preferred NaN.
    fn float_convert(&self, from: FloatFormat, to: FloatFormat, rounding: Rounding) -> Self;
    fn int_to_float(&self, signed: bool, format: FloatFormat, rounding: Rounding) -> Self;
    /// Rounds toward zero and saturates. A NaN gives zero.
    fn float_to_int(&self, format: FloatFormat, signed: bool, width: u32) -> Self;
    /// Whether rounding toward zero gives a number that the integer type holds.
    fn float_fits_int(&self, format: FloatFormat, signed: bool, width: u32) -> Self;
    /// Ordered and less.
    fn float_less(&self, format: FloatFormat, other: &Self) -> Self;
    /// Ordered and equal, so that the two zeros are equal.
    fn float_equals(&self, format: FloatFormat, other: &Self) -> Self;
    fn is_nan(&self, format: FloatFormat) -> Self;
    /// This value, unless it is a NaN: then `nan`, which must be one too in that case.
    ///
    /// It is a primitive so that terms can see through it: arithmetic ignores payloads.
    fn replace_nan(&self, format: FloatFormat, nan: &Self) -> Self;

    #[inline(always)]
    fn truth(value: bool) -> Self {
        Self::constant(1, value.into())
    }
    #[inline(always)]
    fn zero(width: u32) -> Self {
        Self::constant(width, 0)
    }
    #[inline(always)]
    fn ones(width: u32) -> Self {
        Self::zero(width).not()
    }
    #[inline(always)]
    fn signed_min(width: u32) -> Self {
        Self::constant(width, 1).shl(&Self::constant(width, (width - 1).into()))
    }
    #[inline(always)]
    fn signed_max(width: u32) -> Self {
        Self::signed_min(width).not()
    }
    /// A constant of this value's width.
    #[inline(always)]
    fn like(&self, value: u128) -> Self {
        Self::constant(self.width(), value)
    }
    #[inline(always)]
    fn neg(&self) -> Self {
        self.like(0).sub(self)
    }
    #[inline(always)]
    fn trunc(&self, width: u32) -> Self {
        self.extract(0, width)
    }
    /// Truncates or extends to `width`.
    #[inline(always)]
    fn resize(&self, width: u32, signed: bool) -> Self {
        if width <= self.width() {
            self.trunc(width)
        } else if signed {
            self.sext(width)
        } else {
            self.zext(width)
        }
    }
    #[inline(always)]
    fn differs(&self, other: &Self) -> Self {
        self.equals(other).not()
    }
    #[inline(always)]
    fn ule(&self, other: &Self) -> Self {
        other.ult(self).not()
    }
    #[inline(always)]
    fn sle(&self, other: &Self) -> Self {
        other.slt(self).not()
    }
    #[inline(always)]
    fn is_zero(&self) -> Self {
        self.equals(&self.like(0))
    }
    #[inline(always)]
    fn sign_bit(&self) -> Self {
        self.extract(self.width() - 1, 1)
    }
    #[inline(always)]
    fn implies(&self, other: &Self) -> Self {
        self.not().or(other)
    }
    #[inline(always)]
    fn uadd_overflows(&self, other: &Self) -> Self {
        self.add(other).ult(self)
    }
    #[inline(always)]
    fn sadd_overflows(&self, other: &Self) -> Self {
        signs_show_overflow(self, other)
    }
    #[inline(always)]
    fn ssub_overflows(&self, other: &Self) -> Self {
        self.xor(other).and(&self.xor(&self.sub(other))).sign_bit()
    }
}

/// Whether a sum has the sign of neither of its terms.
#[inline(always)]
pub fn signs_show_overflow<B: Bits>(a: &B, b: &B) -> B {
    let sum = a.add(b);
    sum.xor(a).and(&sum.xor(b)).sign_bit()
}
