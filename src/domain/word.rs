//! Bit patterns of at most 64 bits. With a constant width, each operation compiles to a few instructions.

use std::cmp::Ordering;

use num_bigint::BigInt;

use super::float::{FloatFormat, FloatOp, Rounding, Transcendental};
use super::{BitVec, Bits, softfloat};

/// The bits above the width are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    value: u64,
    width: u32,
}

impl Word {
    /// `value`, truncated to a width of 1 to 64.
    #[inline(always)]
    pub const fn new(width: u32, value: u64) -> Self {
        debug_assert!(width >= 1 && width <= 64);
        Self { value: value & u64::MAX.wrapping_shr(width.wrapping_neg()), width }
    }

    #[inline(always)]
    pub const fn value(self) -> u64 {
        self.value
    }

    #[inline(always)]
    pub const fn signed_value(self) -> i64 {
        let spare = self.width.wrapping_neg();
        (self.value as i64).wrapping_shl(spare).wrapping_shr(spare)
    }

    #[inline(always)]
    fn with(self, value: u64) -> Self {
        Self::new(self.width, value)
    }

    /// The value as a host double, if the format is one of the host's.
    #[inline(always)]
    fn host_float(self, format: FloatFormat) -> Option<f64> {
        match format {
            FloatFormat::Float => Some(f32::from_bits(self.value as u32).into()),
            FloatFormat::Double => Some(f64::from_bits(self.value)),
            _ => None,
        }
    }

    #[inline(always)]
    fn from_f32(value: f32) -> Self {
        Self::new(32, if value.is_nan() { 0x7fc0_0000 } else { value.to_bits().into() })
    }

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        Self::new(64, if value.is_nan() { 0x7ff8 << 48 } else { value.to_bits() })
    }

    #[inline(always)]
    fn float_order(self, format: FloatFormat, other: Self) -> Option<Ordering> {
        match (self.host_float(format), other.host_float(format)) {
            (Some(a), Some(b)) => a.partial_cmp(&b),
            _ => softfloat::compare(format, self.value.into(), other.value.into()),
        }
    }

    #[cold]
    fn soft_to_int(self, format: FloatFormat, signed: bool, width: u32) -> (u64, bool) {
        let (integer, fits) = softfloat::to_integer(self.value.into(), format, signed, width);
        (BitVec::from_bigint(64, &integer).low_u64(), fits)
    }

    #[cold]
    fn soft_from_int(self, signed: bool, format: FloatFormat, rounding: Rounding) -> Self {
        let integer = if signed { BigInt::from(self.signed_value()) } else { self.value.into() };
        Self::constant(format.width(), softfloat::from_integer(&integer, format, rounding))
    }
}

#[inline(always)]
fn padded(operands: &[&Word]) -> [u64; 3] {
    let value = |index: usize| operands.get(index).map_or(0, |word| word.value);
    [value(0), value(1), value(2)]
}

/// The host's result, where it has the operation in that rounding.
macro_rules! on_host {
    ($op:expr, $rounding:expr, $a:expr, $b:expr, $c:expr) => {{
        let (a, b, c) = ($a, $b, $c);
        match ($op, $rounding) {
            (FloatOp::Add, Rounding::NearestEven) => Some(a + b),
            (FloatOp::Sub, Rounding::NearestEven) => Some(a - b),
            (FloatOp::Mul, Rounding::NearestEven) => Some(a * b),
            (FloatOp::Div, Rounding::NearestEven) => Some(a / b),
            (FloatOp::Fma, Rounding::NearestEven) => Some(a.mul_add(b, c)),
            (FloatOp::Sqrt, Rounding::NearestEven) => Some(a.sqrt()),
            (FloatOp::Rem, _) => Some(a % b),
            (FloatOp::RoundToIntegral, Rounding::NearestEven) => Some(a.round_ties_even()),
            (FloatOp::RoundToIntegral, Rounding::NearestAway) => Some(a.round()),
            (FloatOp::RoundToIntegral, Rounding::TowardZero) => Some(a.trunc()),
            (FloatOp::RoundToIntegral, Rounding::Up) => Some(a.ceil()),
            (FloatOp::RoundToIntegral, Rounding::Down) => Some(a.floor()),
            _ => None,
        }
    }};
}

impl Bits for Word {
    #[inline(always)]
    fn constant(width: u32, value: u128) -> Self {
        Self::new(width, value as u64)
    }
    #[inline(always)]
    fn width(&self) -> u32 {
        self.width
    }

    #[inline(always)]
    fn add(&self, other: &Self) -> Self {
        self.with(self.value.wrapping_add(other.value))
    }
    #[inline(always)]
    fn sub(&self, other: &Self) -> Self {
        self.with(self.value.wrapping_sub(other.value))
    }
    #[inline(always)]
    fn mul(&self, other: &Self) -> Self {
        self.with(self.value.wrapping_mul(other.value))
    }
    #[inline(always)]
    fn udiv(&self, other: &Self) -> Self {
        self.with(self.value.checked_div(other.value).unwrap_or(u64::MAX))
    }
    #[inline(always)]
    fn urem(&self, other: &Self) -> Self {
        self.with(self.value.checked_rem(other.value).unwrap_or(self.value))
    }
    #[inline(always)]
    fn sdiv(&self, other: &Self) -> Self {
        let (a, b) = (self.signed_value(), other.signed_value());
        self.with(if b == 0 { !(a >> 63) | 1 } else { a.wrapping_div(b) } as u64)
    }
    #[inline(always)]
    fn srem(&self, other: &Self) -> Self {
        let (a, b) = (self.signed_value(), other.signed_value());
        self.with(if b == 0 { a } else { a.wrapping_rem(b) } as u64)
    }
    #[inline(always)]
    fn and(&self, other: &Self) -> Self {
        Self { value: self.value & other.value, ..*self }
    }
    #[inline(always)]
    fn or(&self, other: &Self) -> Self {
        Self { value: self.value | other.value, ..*self }
    }
    #[inline(always)]
    fn xor(&self, other: &Self) -> Self {
        Self { value: self.value ^ other.value, ..*self }
    }
    #[inline(always)]
    fn not(&self) -> Self {
        self.with(!self.value)
    }
    #[inline(always)]
    fn shl(&self, amount: &Self) -> Self {
        self.with(if amount.value < self.width.into() { self.value.wrapping_shl(amount.value as u32) } else { 0 })
    }
    #[inline(always)]
    fn lshr(&self, amount: &Self) -> Self {
        self.with(if amount.value < self.width.into() { self.value.wrapping_shr(amount.value as u32) } else { 0 })
    }
    #[inline(always)]
    fn ashr(&self, amount: &Self) -> Self {
        self.with((self.signed_value() >> amount.value.min(63)) as u64)
    }

    #[inline(always)]
    fn equals(&self, other: &Self) -> Self {
        Self::truth(self.value == other.value)
    }
    #[inline(always)]
    fn ult(&self, other: &Self) -> Self {
        Self::truth(self.value < other.value)
    }
    #[inline(always)]
    fn slt(&self, other: &Self) -> Self {
        Self::truth(self.signed_value() < other.signed_value())
    }
    #[inline(always)]
    fn select(&self, then: &Self, otherwise: &Self) -> Self {
        Self { value: if self.value != 0 { then.value } else { otherwise.value }, ..*then }
    }

    #[inline(always)]
    fn zext(&self, width: u32) -> Self {
        Self::new(width, self.value)
    }
    #[inline(always)]
    fn sext(&self, width: u32) -> Self {
        Self::new(width, self.signed_value() as u64)
    }
    #[inline(always)]
    fn extract(&self, low: u32, width: u32) -> Self {
        Self::new(width, self.value >> low)
    }
    #[inline(always)]
    fn concat(&self, low: &Self) -> Self {
        Self::new(self.width + low.width, self.value << low.width | low.value)
    }

    #[inline(always)]
    fn count_ones(&self) -> Self {
        self.with(self.value.count_ones().into())
    }
    #[inline(always)]
    fn leading_zeros(&self) -> Self {
        self.with((self.value.leading_zeros() - (64 - self.width)).into())
    }
    #[inline(always)]
    fn trailing_zeros(&self) -> Self {
        self.with(self.value.trailing_zeros().min(self.width).into())
    }
    #[inline(always)]
    fn umul_overflows(&self, other: &Self) -> Self {
        let (product, overflow) = self.value.overflowing_mul(other.value);
        Self::truth(overflow | (self.with(product).value != product))
    }
    #[inline(always)]
    fn smul_overflows(&self, other: &Self) -> Self {
        let (product, overflow) = self.signed_value().overflowing_mul(other.signed_value());
        Self::truth(overflow | (self.with(product as u64).signed_value() != product))
    }
    #[inline(always)]
    fn sadd_overflows(&self, other: &Self) -> Self {
        let (sum, overflow) = self.signed_value().overflowing_add(other.signed_value());
        Self::truth(overflow | (self.with(sum as u64).signed_value() != sum))
    }
    #[inline(always)]
    fn ssub_overflows(&self, other: &Self) -> Self {
        let (difference, overflow) = self.signed_value().overflowing_sub(other.signed_value());
        Self::truth(overflow | (self.with(difference as u64).signed_value() != difference))
    }

    #[inline(always)]
    fn float_op(op: FloatOp, format: FloatFormat, rounding: Rounding, operands: &[&Self]) -> Self {
        let [a, b, c] = padded(operands);
        let (single, double) = (|bits: u64| f32::from_bits(bits as u32), f64::from_bits);
        let on_host = match format {
            FloatFormat::Float => on_host!(op, rounding, single(a), single(b), single(c)).map(Self::from_f32),
            FloatFormat::Double => on_host!(op, rounding, double(a), double(b), double(c)).map(Self::from_f64),
            _ => None,
        };
        match on_host {
            Some(result) => result,
            None => Self::constant(format.width(), softfloat::operate(op, format, rounding, [a, b, c].map(u128::from))),
        }
    }
    #[inline(always)]
    fn transcendental(function: Transcendental, format: FloatFormat, operands: &[&Self]) -> Self {
        Self::constant(format.width(), softfloat::transcendental(function, format, padded(operands).map(u128::from)))
    }
    #[inline(always)]
    fn float_convert(&self, from: FloatFormat, to: FloatFormat, rounding: Rounding) -> Self {
        match (self.host_float(from), to, rounding) {
            (Some(value), FloatFormat::Double, _) => Self::from_f64(value),
            (Some(value), FloatFormat::Float, Rounding::NearestEven) => Self::from_f32(value as f32),
            _ => Self::constant(to.width(), softfloat::convert(self.value.into(), from, to, rounding)),
        }
    }
    #[inline(always)]
    fn int_to_float(&self, signed: bool, format: FloatFormat, rounding: Rounding) -> Self {
        match (format, rounding, signed) {
            (FloatFormat::Float, Rounding::NearestEven, true) => Self::from_f32(self.signed_value() as f32),
            (FloatFormat::Float, Rounding::NearestEven, false) => Self::from_f32(self.value as f32),
            (FloatFormat::Double, Rounding::NearestEven, true) => Self::from_f64(self.signed_value() as f64),
            (FloatFormat::Double, Rounding::NearestEven, false) => Self::from_f64(self.value as f64),
            _ => self.soft_from_int(signed, format, rounding),
        }
    }
    #[inline(always)]
    fn float_to_int(&self, format: FloatFormat, signed: bool, width: u32) -> Self {
        let (min, max) = (Self::signed_min(width).signed_value(), Self::signed_max(width).signed_value());
        let integer = match self.host_float(format) {
            Some(value) if signed => (value as i64).max(min).min(max) as u64,
            Some(value) => (value as u64).min(Self::ones(width).value),
            None => self.soft_to_int(format, signed, width).0,
        };
        Self::new(width, integer)
    }
    #[inline(always)]
    fn float_fits_int(&self, format: FloatFormat, signed: bool, width: u32) -> Self {
        let half = (1u64 << (width - 1)) as f64;
        let (min, end) = if signed { (-half, half) } else { (0.0, 2.0 * half) };
        Self::truth(match self.host_float(format) {
            // The difference is exact wherever it is near -1.
            Some(value) => (value - min > -1.0) & (value < end),
            None => self.soft_to_int(format, signed, width).1,
        })
    }
    #[inline(always)]
    fn float_less(&self, format: FloatFormat, other: &Self) -> Self {
        Self::truth(self.float_order(format, *other) == Some(Ordering::Less))
    }
    #[inline(always)]
    fn float_equals(&self, format: FloatFormat, other: &Self) -> Self {
        Self::truth(self.float_order(format, *other) == Some(Ordering::Equal))
    }
    #[inline(always)]
    fn is_nan(&self, format: FloatFormat) -> Self {
        let infinity = ((1 << format.exponent_width()) - 1) << format.fraction_width();
        Self::truth(self.trunc(format.width() - 1).value > infinity)
    }
    #[inline(always)]
    fn replace_nan(&self, format: FloatFormat, nan: &Self) -> Self {
        self.is_nan(format).select(nan, self)
    }
}
