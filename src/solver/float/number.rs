//! Floats taken apart, and rounded back together.
//!
//! Packed values here have IEEE 754's layout. Only `decode` and `encode` know of `x86_fp80`'s integer bit.

use crate::domain::{Bits, FloatFormat, Rounding};

#[derive(Clone, Copy)]
pub struct Layout(pub FloatFormat);

impl Layout {
    pub fn precision(self) -> u32 {
        self.0.fraction_width() + 1
    }

    pub fn bias(self) -> u128 {
        (1 << (self.0.exponent_width() - 1)) - 1
    }

    /// The magnitude with this biased exponent and no fraction.
    pub fn power<B: Bits>(self, biased: u128) -> B {
        B::constant(self.0.exponent_width(), biased).concat(&B::zero(self.0.fraction_width()))
    }

    pub fn zero<B: Bits>(self, sign: &B) -> B {
        sign.concat(&self.power(0))
    }

    pub fn infinity<B: Bits>(self, sign: &B) -> B {
        sign.concat(&self.power(u128::MAX))
    }

    pub fn nan<B: Bits>(self) -> B {
        let infinity = self.infinity(&B::truth(false));
        infinity.or(&infinity.like(1 << (self.0.fraction_width() - 1)))
    }

    pub fn encode<B: Bits>(self, packed: &B) -> B {
        if self.0 != FloatFormat::X86Fp80 {
            return packed.clone();
        }
        packed.extract(63, 16).concat(&packed.extract(63, 15).is_zero().not()).concat(&packed.trunc(63))
    }
}

pub struct Float<B> {
    pub layout: Layout,
    pub sign: B,
    pub biased: B,
    pub fraction: B,
}

impl<B: Bits> Float<B> {
    pub fn decode(format: FloatFormat, bits: &B) -> Self {
        let mut biased = bits.extract(format.width() - 1 - format.exponent_width(), format.exponent_width());
        let mut fraction = bits.trunc(format.fraction_width());
        if format == FloatFormat::X86Fp80 {
            // A missing integer bit makes a NaN, and a spurious one the least normal exponent.
            let (integer, is_least) = (bits.extract(63, 1), biased.is_zero());
            let is_invalid = integer.or(&is_least).not();
            fraction = fraction.or(&is_invalid.zext(63));
            biased = biased.or(&integer.and(&is_least).zext(15)).or(&is_invalid.sext(15));
        }
        Self { layout: Layout(format), sign: bits.sign_bit(), biased, fraction }
    }

    pub fn magnitude(&self) -> B {
        self.biased.concat(&self.fraction)
    }

    pub fn packed(&self) -> B {
        self.sign.concat(&self.magnitude())
    }

    pub fn is_zero(&self) -> B {
        self.biased.is_zero().and(&self.fraction.is_zero())
    }

    pub fn is_infinite(&self) -> B {
        self.biased.not().is_zero().and(&self.fraction.is_zero())
    }

    pub fn is_nan(&self) -> B {
        self.biased.not().is_zero().and(&self.fraction.is_zero().not())
    }

    pub fn equals(&self, other: &Self) -> B {
        self.packed().equals(&other.packed()).and(&self.is_nan().not()).or(&self.is_zero().and(&other.is_zero()))
    }

    pub fn less(&self, other: &Self) -> B {
        let (a, b) = (self.magnitude(), other.magnitude());
        let less = self.sign.select(&other.sign.implies(&b.ult(&a)), &other.sign.not().and(&a.ult(&b)));
        less.and(&self.is_nan().or(&other.is_nan()).or(&self.is_zero().and(&other.is_zero())).not())
    }

    /// The value of a finite float, with leading zeros if it is subnormal.
    pub fn unnormalized(&self) -> Number<B> {
        let is_normal = self.biased.is_zero().not();
        // Three more bits hold the exponent of any product or quotient.
        let biased = self.biased.or(&is_normal.not().zext(self.biased.width())).zext(self.biased.width() + 3);
        let exponent = biased.sub(&biased.like(self.layout.bias()));
        Number { sign: self.sign.clone(), exponent, significand: is_normal.concat(&self.fraction) }
    }

    /// The value of a finite float other than zero.
    pub fn number(&self) -> Number<B> {
        self.unnormalized().normalized(u32::MAX)
    }
}

/// A significand whose top bit is worth two to the signed exponent. Its last bit may stand for all that follow.
pub struct Number<B> {
    pub sign: B,
    pub exponent: B,
    pub significand: B,
}

impl<B: Bits> Number<B> {
    pub fn select(condition: &B, then: &Self, otherwise: &Self) -> Self {
        Self {
            sign: condition.select(&then.sign, &otherwise.sign),
            exponent: condition.select(&then.exponent, &otherwise.exponent),
            significand: condition.select(&then.significand, &otherwise.significand),
        }
    }

    /// Shifts out the leading zeros, of which there are at most `most`.
    pub fn normalized(mut self, most: u32) -> Self {
        let width = self.significand.width();
        let mut distance = B::truth(false);
        for step in (0..=most.min(width - 1).max(1).ilog2()).rev().map(|log| 1 << log).filter(|&step| step < width) {
            let is_clear = self.significand.extract(width - step, step).is_zero();
            let shifted = self.significand.trunc(width - step).concat(&B::zero(step));
            self.significand = is_clear.select(&shifted, &self.significand);
            distance = distance.concat(&is_clear);
        }
        self.exponent = self.exponent.sub(&distance.zext(self.exponent.width()));
        self
    }

    /// The top `width` bits of the significand, with zeros added or the last standing for those dropped.
    pub fn resized(&self, width: u32) -> B {
        let (bits, own) = (&self.significand, self.significand.width());
        match own.checked_sub(width) {
            Some(excess) => bits.extract(excess + 1, width - 1).concat(&bits.trunc(excess + 1).is_zero().not()),
            None => bits.concat(&B::zero(width - own)),
        }
    }

    /// The packed float, for a normalized number.
    pub fn round(&self, layout: Layout, rounding: Rounding) -> B {
        let exponent_width = layout.0.exponent_width();
        let exponent = self.exponent.sext(self.exponent.width().max(exponent_width) + 1);
        let biased = exponent.add(&exponent.like(layout.bias()));
        let is_subnormal = biased.slt(&biased.like(1));
        let significand = self.resized(layout.precision() + 2);
        let aligned =
            is_subnormal.select(&shift_right_sticky(&significand, &biased.like(1).sub(&biased)), &significand);

        let field = is_subnormal.select(&B::zero(exponent_width), &biased.trunc(exponent_width));
        let truncated = field.concat(&aligned.extract(2, layout.precision() - 1));
        let [rest, half, odd] = [0, 1, 2].map(|bit| aligned.extract(bit, 1));
        // A carry out of the fraction raises the exponent, up to that of infinity.
        let rounded = truncated.add(&rounds_away(rounding, &self.sign, &odd, &half, &rest).zext(truncated.width()));

        let (yes, infinity) = (B::truth(true), layout.power::<B>(u128::MAX));
        let beyond =
            rounds_away(rounding, &self.sign, &yes, &yes, &yes).select(&infinity, &infinity.sub(&infinity.like(1)));
        self.sign.concat(&biased.like(2 * layout.bias()).slt(&biased).select(&beyond, &rounded))
    }
}

/// Whether the magnitude goes up, given its last kept bit, the next one, and whether any after that is set.
pub fn rounds_away<B: Bits>(rounding: Rounding, sign: &B, odd: &B, half: &B, rest: &B) -> B {
    match rounding {
        Rounding::NearestEven => half.and(&odd.or(rest)),
        Rounding::NearestAway => half.clone(),
        Rounding::TowardZero => B::truth(false),
        Rounding::Up => sign.not().and(&half.or(rest)),
        Rounding::Down => sign.and(&half.or(rest)),
    }
}

/// A logical shift that sets the last bit if it drops a set one.
pub fn shift_right_sticky<B: Bits>(value: &B, distance: &B) -> B {
    let width = value.width();
    let distance = match distance.width() <= width {
        true => distance.zext(width),
        false => {
            distance.trunc(width).or(&distance.extract(width, distance.width() - width).is_zero().not().sext(width))
        }
    };
    let dropped = value.and(&B::ones(width).shl(&distance).not());
    value.lshr(&distance).or(&dropped.is_zero().not().zext(width))
}
