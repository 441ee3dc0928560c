//! The fields of a floating-point number, and the classes that they put it in.
//!
//! Where a comparison can tell a class it is preferred to the bits, as it leaves a NaN's payload unread.

use crate::domain::{Bits, FloatFormat, Rounding};
use crate::ir::FloatClasses;

/// Reads bit patterns as floating-point numbers.
pub(in crate::rules) trait Float: Bits {
    /// A small whole number.
    #[inline(always)]
    fn number(format: FloatFormat, value: i16) -> Self {
        Self::constant(16, value.cast_unsigned().into()).int_to_float(true, format, Rounding::NearestEven)
    }

    #[inline(always)]
    fn infinity(format: FloatFormat) -> Self {
        let exponent = ((1 << format.exponent_width()) - 1) << exponent_position(format);
        let integer_bit = u128::from(format == FloatFormat::X86Fp80) << format.fraction_width();
        Self::constant(format.width(), exponent | integer_bit)
    }

    /// The positive quiet NaN with no payload.
    #[inline(always)]
    fn preferred_nan(format: FloatFormat) -> Self {
        Self::infinity(format).or(&Self::constant(format.width(), quiet_bit(format)))
    }

    /// A zero that is negative where this condition holds.
    #[inline(always)]
    fn to_signed_zero(&self, format: FloatFormat) -> Self {
        self.select(&Self::constant(format.width(), 1 << sign_position(format)), &Self::zero(format.width()))
    }

    #[inline(always)]
    fn is_negative(&self, format: FloatFormat) -> Self {
        self.extract(sign_position(format), 1)
    }

    #[inline(always)]
    fn exponent(&self, format: FloatFormat) -> Self {
        self.extract(exponent_position(format), format.exponent_width())
    }

    #[inline(always)]
    fn fraction(&self, format: FloatFormat) -> Self {
        self.trunc(format.fraction_width())
    }

    /// `ppc_fp128` is a sum of two doubles, so it has two signs to flip.
    #[inline(always)]
    fn negated(&self, format: FloatFormat) -> Self {
        self.xor(&self.like(1 << sign_position(format) | 1 << (format.width() - 1)))
    }

    #[inline(always)]
    fn magnitude(&self, format: FloatFormat) -> Self {
        self.with_sign(format, &Self::truth(false))
    }

    #[inline(always)]
    fn with_sign(&self, format: FloatFormat, negative: &Self) -> Self {
        if format == FloatFormat::PpcFp128 {
            return self.is_negative(format).equals(negative).select(self, &self.negated(format));
        }
        self.and(&Self::signed_max(format.width())).or(&negative.to_signed_zero(format))
    }

    #[inline(always)]
    fn is_float_zero(&self, format: FloatFormat) -> Self {
        self.float_equals(format, &self.like(0))
    }

    #[inline(always)]
    fn is_infinite(&self, format: FloatFormat) -> Self {
        let infinity = Self::infinity(format);
        self.float_equals(format, &infinity).or(&self.float_equals(format, &infinity.negated(format)))
    }

    #[inline(always)]
    fn is_finite(&self, format: FloatFormat) -> Self {
        self.is_nan(format).or(&self.is_infinite(format)).not()
    }

    #[inline(always)]
    fn is_subnormal(&self, format: FloatFormat) -> Self {
        self.exponent(format).is_zero().and(&self.is_float_zero(format).not())
    }

    #[inline(always)]
    fn is_signaling(&self, format: FloatFormat) -> Self {
        self.is_nan(format).and(&self.fraction(format).sign_bit().not())
    }
}

impl<B: Bits> Float for B {}

#[inline(always)]
pub(super) const fn quiet_bit(format: FloatFormat) -> u128 {
    1 << (format.fraction_width() - 1)
}

#[inline(always)]
const fn exponent_position(format: FloatFormat) -> u32 {
    format.fraction_width() + matches!(format, FloatFormat::X86Fp80) as u32
}

#[inline(always)]
const fn sign_position(format: FloatFormat) -> u32 {
    exponent_position(format) + format.exponent_width()
}

/// Whether `bits` are in one of `classes`, as `llvm.is.fpclass` and `nofpclass` ask.
pub fn is_class<B: Bits>(format: FloatFormat, bits: &B, classes: FloatClasses) -> B {
    let (zero, subnormal) = (bits.is_float_zero(format), bits.is_subnormal(format));
    let normal = bits.is_finite(format).and(&zero.or(&subnormal).not());
    // Two classes that one test tells apart. With both or neither wanted, it need not be made.
    let pair = |member: &B, test: &B, if_true, if_false| match (classes.contains(if_true), classes.contains(if_false)) {
        (true, true) => member.clone(),
        (true, false) => member.and(test),
        (false, true) => member.and(&test.not()),
        (false, false) => B::truth(false),
    };
    let negative = bits.is_negative(format);
    pair(&bits.is_nan(format), &bits.is_signaling(format), FloatClasses::SNAN, FloatClasses::QNAN)
        .or(&pair(&bits.is_infinite(format), &negative, FloatClasses::NINF, FloatClasses::PINF))
        .or(&pair(&normal, &negative, FloatClasses::NNORM, FloatClasses::PNORM))
        .or(&pair(&subnormal, &negative, FloatClasses::NSUB, FloatClasses::PSUB))
        .or(&pair(&zero, &negative, FloatClasses::NZERO, FloatClasses::PZERO))
}
