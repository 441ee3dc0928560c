//! Bit patterns of any width. Up to 128 bits, nothing is allocated.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::ToPrimitive;

use super::float::{FloatFormat, FloatOp, Rounding, Transcendental};
use super::{Bits, Word, softfloat};

/// Values of one width are ordered as unsigned numbers.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BitVec(Storage);

/// The width alone decides the variant, and the bits above it are zero.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Storage {
    Inline { width: u32, high: u64, low: u64 },
    Shared { width: u32, value: Arc<BigUint> },
}

fn big_mask(width: u32) -> BigUint {
    (BigUint::from(1u32) << width) - 1u32
}

#[cold]
#[inline(never)]
fn narrowed(value: &BigUint) -> Option<u128> {
    value.to_u128()
}

impl BitVec {
    /// `value`, truncated to `width`.
    pub fn from_biguint(width: u32, value: &BigUint) -> Self {
        Self::from_owned(width, value.clone())
    }

    /// `value` in two's complement, truncated to `width`.
    pub fn from_bigint(width: u32, value: &BigInt) -> Self {
        let magnitude = Self::from_biguint(width, value.magnitude());
        if value.sign() == Sign::Minus { magnitude.neg() } else { magnitude }
    }

    /// Missing bytes are zero, and spare bits are dropped.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        if bytes.len() > 16 {
            return Self::from_owned(width, BigUint::from_bytes_le(bytes));
        }
        let mut buffer = [0; 16];
        buffer[..bytes.len()].copy_from_slice(bytes);
        Self::constant(width, u128::from_le_bytes(buffer))
    }

    fn from_owned(width: u32, mut value: BigUint) -> Self {
        if value.bits() > width.into() {
            value &= big_mask(width);
        }
        match value.to_u128() {
            Some(small) if width <= 128 => Self::constant(width, small),
            _ => Self(Storage::Shared { width, value: Arc::new(value) }),
        }
    }

    #[inline]
    fn inline(&self) -> Option<u128> {
        match self.0 {
            Storage::Inline { high, low, .. } => Some(u128::from(high) << 64 | u128::from(low)),
            Storage::Shared { .. } => None,
        }
    }

    fn inline_signed(&self) -> Option<i128> {
        self.inline().map(|value| (value as i128) << (128 - self.width()) >> (128 - self.width()))
    }

    #[inline]
    pub fn to_u128(&self) -> Option<u128> {
        match &self.0 {
            Storage::Inline { .. } => self.inline(),
            Storage::Shared { value, .. } => narrowed(value),
        }
    }

    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        self.to_u128()?.try_into().ok()
    }

    /// The signed value, if it fits.
    pub fn to_i64(&self) -> Option<i64> {
        self.inline_signed().map_or_else(|| self.to_bigint().to_i64(), |value| value.try_into().ok())
    }

    #[inline]
    pub fn low_u64(&self) -> u64 {
        match &self.0 {
            Storage::Inline { low, .. } => *low,
            Storage::Shared { value, .. } => value.iter_u64_digits().next().unwrap_or(0),
        }
    }

    /// Whether any bit is set.
    #[inline]
    pub fn is_true(&self) -> bool {
        match &self.0 {
            Storage::Inline { high, low, .. } => high | low != 0,
            Storage::Shared { value, .. } => narrowed(value) != Some(0),
        }
    }

    /// False beyond the width.
    pub fn bit(&self, index: u32) -> bool {
        match &self.0 {
            Storage::Inline { .. } => self.inline().and_then(|value| value.checked_shr(index)).unwrap_or(0) & 1 == 1,
            Storage::Shared { value, .. } => value.bit(index.into()),
        }
    }

    pub fn to_biguint(&self) -> BigUint {
        match &self.0 {
            Storage::Inline { .. } => self.inline().unwrap_or(0).into(),
            Storage::Shared { value, .. } => (**value).clone(),
        }
    }

    /// The signed value.
    pub fn to_bigint(&self) -> BigInt {
        BigInt::from_biguint(if self.is_negative() { Sign::Minus } else { Sign::Plus }, self.magnitude().to_biguint())
    }

    /// What an odd number has to be multiplied by to give one. Each of Newton's steps doubles the bits that are right.
    pub fn inverse(&self) -> Self {
        (0..self.width().ilog2()).fold(self.clone(), |guess, _| guess.mul(&self.like(2).sub(&self.mul(&guess))))
    }

    pub fn is_negative(&self) -> bool {
        self.bit(self.width() - 1)
    }

    fn magnitude(&self) -> Self {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    fn word(&self) -> Option<Word> {
        (self.width() <= 64).then(|| Word::new(self.width(), self.low_u64()))
    }

    fn float_bits(&self) -> u128 {
        self.inline().unwrap_or(0)
    }

    /// A shift amount, capped at the width.
    fn distance(&self) -> u32 {
        self.to_u64().unwrap_or(u64::MAX).min(self.width().into()) as u32
    }

    /// A result of `width` bits from whichever of two equivalent functions can hold it.
    #[inline]
    fn combine(
        &self,
        other: &Self,
        width: u32,
        small: impl FnOnce(u128, u128) -> u128,
        big: impl FnOnce(BigUint, BigUint) -> BigUint,
    ) -> Self {
        match (self.inline(), other.inline()) {
            (Some(a), Some(b)) if width <= 128 => Self::constant(width, small(a, b)),
            _ => self.combine_wide(other, width, big),
        }
    }

    /// Apart, so that the usual widths do not pay for its stack frame.
    #[cold]
    #[inline(never)]
    fn combine_wide(&self, other: &Self, width: u32, big: impl FnOnce(BigUint, BigUint) -> BigUint) -> Self {
        Self::from_owned(width, big(self.to_biguint(), other.to_biguint()))
    }

    #[cold]
    #[inline(never)]
    fn wide_constant(width: u32, value: u128) -> Self {
        Self(Storage::Shared { width, value: Arc::new(value.into()) })
    }

    /// For an operation that sets no bit which is clear in both operands.
    #[inline]
    fn bitwise(&self, other: &Self, small: fn(u64, u64) -> u64, big: fn(BigUint, BigUint) -> BigUint) -> Self {
        debug_assert_eq!(self.width(), other.width());
        match (&self.0, &other.0) {
            (&Storage::Inline { width, high, low }, &Storage::Inline { high: other_high, low: other_low, .. }) => {
                Self(Storage::Inline { width, high: small(high, other_high), low: small(low, other_low) })
            }
            _ => self.combine_wide(other, self.width(), big),
        }
    }

    #[inline]
    fn binary(
        &self,
        other: &Self,
        small: impl FnOnce(u128, u128) -> u128,
        big: impl FnOnce(BigUint, BigUint) -> BigUint,
    ) -> Self {
        debug_assert_eq!(self.width(), other.width());
        self.combine(other, self.width(), small, big)
    }

    #[inline]
    fn unary(&self, width: u32, small: impl FnOnce(u128) -> u128, big: impl FnOnce(BigUint) -> BigUint) -> Self {
        self.combine(self, width, |a, _| small(a), |a, _| big(a))
    }

    fn soft_to_int(&self, format: FloatFormat, signed: bool, width: u32) -> (BigInt, bool) {
        softfloat::to_integer(self.float_bits(), format, signed, width)
    }

    fn is_ordered(&self, format: FloatFormat, other: &Self, order: Ordering) -> Self {
        Self::truth(softfloat::compare(format, self.float_bits(), other.float_bits()) == Some(order))
    }
}

fn padded(operands: &[&BitVec]) -> [u128; 3] {
    std::array::from_fn(|index| operands.get(index).map_or(0, |operand| operand.float_bits()))
}

impl From<Word> for BitVec {
    #[inline]
    fn from(word: Word) -> Self {
        Self(Storage::Inline { width: word.width(), high: 0, low: word.value() })
    }
}

impl fmt::Debug for BitVec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:#x}:i{}", self.to_biguint(), self.width())
    }
}

impl Bits for BitVec {
    #[inline]
    fn constant(width: u32, value: u128) -> Self {
        debug_assert!(width >= 1);
        if width > 128 {
            return Self::wide_constant(width, value);
        }
        let value = value & u128::MAX >> (128 - width);
        Self(Storage::Inline { width, high: (value >> 64) as u64, low: value as u64 })
    }
    #[inline]
    fn width(&self) -> u32 {
        let (Storage::Inline { width, .. } | Storage::Shared { width, .. }) = self.0;
        width
    }

    fn add(&self, other: &Self) -> Self {
        self.binary(other, u128::wrapping_add, |a, b| a + b)
    }
    fn sub(&self, other: &Self) -> Self {
        self.binary(other, u128::wrapping_sub, |a, b| a + (BigUint::from(1u32) << self.width()) - b)
    }
    fn mul(&self, other: &Self) -> Self {
        self.binary(other, u128::wrapping_mul, |a, b| a * b)
    }
    fn udiv(&self, other: &Self) -> Self {
        if other.is_true() { self.binary(other, |a, b| a / b, |a, b| a / b) } else { other.not() }
    }
    fn urem(&self, other: &Self) -> Self {
        if other.is_true() { self.binary(other, |a, b| a % b, |a, b| a % b) } else { self.clone() }
    }
    fn sdiv(&self, other: &Self) -> Self {
        let quotient = self.magnitude().udiv(&other.magnitude());
        if self.is_negative() == other.is_negative() { quotient } else { quotient.neg() }
    }
    fn srem(&self, other: &Self) -> Self {
        let remainder = self.magnitude().urem(&other.magnitude());
        if self.is_negative() { remainder.neg() } else { remainder }
    }
    #[inline]
    fn and(&self, other: &Self) -> Self {
        self.bitwise(other, |a, b| a & b, |a, b| a & b)
    }
    #[inline]
    fn or(&self, other: &Self) -> Self {
        self.bitwise(other, |a, b| a | b, |a, b| a | b)
    }
    #[inline]
    fn xor(&self, other: &Self) -> Self {
        self.bitwise(other, |a, b| a ^ b, |a, b| a ^ b)
    }
    #[inline]
    fn not(&self) -> Self {
        match self.inline() {
            Some(value) => Self::constant(self.width(), !value),
            None => self.combine_wide(self, self.width(), |a, _| a ^ big_mask(self.width())),
        }
    }
    fn shl(&self, amount: &Self) -> Self {
        self.unary(self.width(), |a| a.unbounded_shl(amount.distance()), |a| a << amount.distance())
    }
    fn lshr(&self, amount: &Self) -> Self {
        self.unary(self.width(), |a| a.unbounded_shr(amount.distance()), |a| a >> amount.distance())
    }
    fn ashr(&self, amount: &Self) -> Self {
        if self.is_negative() { self.not().lshr(amount).not() } else { self.lshr(amount) }
    }

    fn equals(&self, other: &Self) -> Self {
        debug_assert_eq!(self.width(), other.width());
        Self::truth(self == other)
    }
    fn ult(&self, other: &Self) -> Self {
        debug_assert_eq!(self.width(), other.width());
        Self::truth(self < other)
    }
    fn slt(&self, other: &Self) -> Self {
        if self.is_negative() == other.is_negative() { self.ult(other) } else { other.ult(self) }
    }
    fn select(&self, then: &Self, otherwise: &Self) -> Self {
        if self.is_true() { then } else { otherwise }.clone()
    }

    fn zext(&self, width: u32) -> Self {
        self.unary(width, |a| a, |a| a)
    }
    fn sext(&self, width: u32) -> Self {
        if self.is_negative() { self.not().zext(width).not() } else { self.zext(width) }
    }
    fn extract(&self, low: u32, width: u32) -> Self {
        debug_assert!(low + width <= self.width());
        match &self.0 {
            Storage::Inline { .. } => Self::constant(width, self.inline().unwrap_or(0) >> low),
            Storage::Shared { value, .. } => {
                let digits = value.iter_u32_digits().skip(low as usize / 32).take(width as usize / 32 + 2);
                Self::from_owned(width, BigUint::new(digits.collect()) >> (low % 32))
            }
        }
    }
    fn concat(&self, low: &Self) -> Self {
        let shift = low.width();
        self.combine(low, self.width() + shift, |a, b| a << shift | b, |a, b| a << shift | b)
    }

    fn count_ones(&self) -> Self {
        self.unary(self.width(), |a| a.count_ones().into(), |a| a.count_ones().into())
    }
    fn leading_zeros(&self) -> Self {
        let width = self.width();
        self.unary(width, |a| (a.leading_zeros() + width - 128).into(), |a| (u64::from(width) - a.bits()).into())
    }
    fn trailing_zeros(&self) -> Self {
        let width = self.width();
        self.unary(
            width,
            |a| a.trailing_zeros().min(width).into(),
            |a| a.trailing_zeros().unwrap_or(width.into()).into(),
        )
    }
    fn umul_overflows(&self, other: &Self) -> Self {
        Self::truth(match self.inline().zip(other.inline()) {
            Some((a, b)) => a.checked_mul(b) != self.mul(other).inline(),
            None => (self.to_biguint() * other.to_biguint()).bits() > self.width().into(),
        })
    }
    fn smul_overflows(&self, other: &Self) -> Self {
        Self::truth(match self.inline_signed().zip(other.inline_signed()) {
            Some((a, b)) => a.checked_mul(b) != self.mul(other).inline_signed(),
            None => self.to_bigint() * other.to_bigint() != self.mul(other).to_bigint(),
        })
    }

    fn float_op(op: FloatOp, format: FloatFormat, rounding: Rounding, operands: &[&Self]) -> Self {
        let operands = padded(operands);
        if format.width() > 64 {
            return Self::constant(format.width(), softfloat::operate(op, format, rounding, operands));
        }
        Word::float_op(op, format, rounding, &operands.map(|bits| Word::constant(64, bits)).each_ref()).into()
    }
    fn transcendental(function: Transcendental, format: FloatFormat, operands: &[&Self]) -> Self {
        Self::constant(format.width(), softfloat::transcendental(function, format, padded(operands)))
    }
    fn float_convert(&self, from: FloatFormat, to: FloatFormat, rounding: Rounding) -> Self {
        match self.word() {
            Some(word) if to.width() <= 64 => word.float_convert(from, to, rounding).into(),
            _ => Self::constant(to.width(), softfloat::convert(self.float_bits(), from, to, rounding)),
        }
    }
    fn int_to_float(&self, signed: bool, format: FloatFormat, rounding: Rounding) -> Self {
        match self.word() {
            Some(word) if format.width() <= 64 => word.int_to_float(signed, format, rounding).into(),
            _ => {
                let integer = if signed { self.to_bigint() } else { self.to_biguint().into() };
                Self::constant(format.width(), softfloat::from_integer(&integer, format, rounding))
            }
        }
    }
    fn float_to_int(&self, format: FloatFormat, signed: bool, width: u32) -> Self {
        match self.word() {
            Some(word) if width <= 64 => word.float_to_int(format, signed, width).into(),
            _ => Self::from_bigint(width, &self.soft_to_int(format, signed, width).0),
        }
    }
    fn float_fits_int(&self, format: FloatFormat, signed: bool, width: u32) -> Self {
        match self.word() {
            Some(word) if width <= 64 => word.float_fits_int(format, signed, width).into(),
            _ => Self::truth(self.soft_to_int(format, signed, width).1),
        }
    }
    fn float_less(&self, format: FloatFormat, other: &Self) -> Self {
        match self.word().zip(other.word()) {
            Some((a, b)) => a.float_less(format, &b).into(),
            None => self.is_ordered(format, other, Ordering::Less),
        }
    }
    fn float_equals(&self, format: FloatFormat, other: &Self) -> Self {
        match self.word().zip(other.word()) {
            Some((a, b)) => a.float_equals(format, &b).into(),
            None => self.is_ordered(format, other, Ordering::Equal),
        }
    }
    fn is_nan(&self, format: FloatFormat) -> Self {
        match self.word() {
            Some(word) => word.is_nan(format).into(),
            None => Self::truth(softfloat::is_nan(format, self.float_bits())),
        }
    }
    fn replace_nan(&self, format: FloatFormat, nan: &Self) -> Self {
        self.is_nan(format).select(nan, self)
    }
}
