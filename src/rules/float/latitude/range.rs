//! Intervals that enclose floating-point results. Their ends are in `fp128`, which holds every value of the IEEE formats.

use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round, Status};

use crate::domain::{BitVec, Bits, FloatFormat, FloatOp, Rounding, Transcendental};
use crate::ir::{DenormalMode, Flags};
use crate::rules::float::Context;

pub type Real = Quad;

pub fn whole(value: i32) -> Real {
    Real::from_i128(value.into()).value
}

pub fn power_of_two(exponent: i32) -> Real {
    whole(1).scalbn(exponent)
}

pub fn sum(a: Real, b: Real) -> Real {
    (a + b).value
}

pub fn product(a: Real, b: Real) -> Real {
    (a * b).value
}

pub fn quotient(a: Real, b: Real) -> Real {
    (a / b).value
}

/// The distance from one to the next number.
pub fn unit(format: FloatFormat) -> Real {
    power_of_two(-(format.fraction_width() as i32))
}

pub fn least_normal(format: FloatFormat) -> Real {
    power_of_two(2 - (1 << (format.exponent_width() - 1)))
}

/// The greatest power of two.
pub fn greatest(format: FloatFormat) -> Real {
    power_of_two((1 << (format.exponent_width() - 1)) - 1)
}

fn to_bits(value: Real, format: FloatFormat, rounding: Rounding) -> BitVec {
    BitVec::constant(128, value.to_bits()).float_convert(FloatFormat::Fp128, format, rounding)
}

fn from_bits(format: FloatFormat, bits: &BitVec) -> Real {
    let wide = bits.float_convert(format, FloatFormat::Fp128, Rounding::NearestEven);
    Real::from_bits(u128::from(wide.extract(64, 64).low_u64()) << 64 | u128::from(wide.low_u64()))
}

/// An integer that is ordered as the numbers are, with -0 just below +0. Applied again, it gives the bits back.
const fn rank(bits: i128) -> i128 {
    if bits < 0 { bits ^ i128::MAX } else { bits }
}

const INFINITY: i128 = 0x7fff << 112;

/// The numbers from one rank to another, which may be none, and perhaps the NaNs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    low: i128,
    high: i128,
    nan: bool,
}

impl Range {
    pub const ANY: Self = Self { low: !INFINITY, high: INFINITY, nan: true };
    pub const NAN: Self = Self { low: INFINITY, high: !INFINITY, nan: true };
    const EMPTY: Self = Self { nan: false, ..Self::NAN };
    const ZEROS: Self = Self { low: -1, high: 0, nan: false };

    pub(super) fn of(value: Real) -> Self {
        let own = rank(value.to_bits().cast_signed());
        if value.is_nan() { Self::NAN } else { Self { low: own, high: own, nan: false } }
    }

    pub fn point(format: FloatFormat, bits: &BitVec) -> Self {
        Self::of(from_bits(format, bits))
    }

    fn ends(self) -> Option<[Real; 2]> {
        (self.low <= self.high).then(|| [self.low, self.high].map(|end| Real::from_bits(rank(end).cast_unsigned())))
    }

    /// Its least and its greatest number.
    pub fn ends_in(self, format: FloatFormat) -> Option<[BitVec; 2]> {
        Some(self.ends()?.map(|end| to_bits(end, format, Rounding::NearestEven)))
    }

    /// For a function that never falls.
    fn map(self, mut function: impl FnMut(Real, Rounding) -> Real) -> Self {
        let Some([low, high]) = self.ends() else { return self };
        let ends = Self::of(function(low, Rounding::Down)).hull(Self::of(function(high, Rounding::Up)));
        if ends.nan && self.low != self.high { Self::ANY } else { Self { nan: self.nan || ends.nan, ..ends } }
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high), nan: self.nan || other.nan }
    }

    pub fn negated(self) -> Self {
        Self { low: !self.high, high: !self.low, nan: self.nan }
    }

    /// Whether it is one number, or else NaN.
    pub fn is_one_case(self) -> bool {
        self.low > self.high || self.low == self.high && !self.nan
    }

    pub fn has_nan(self) -> bool {
        self.nan
    }

    pub fn has_infinity(self) -> bool {
        self.low == !INFINITY || self.high == INFINITY
    }

    pub fn is_finite(self) -> bool {
        !self.nan && !self.has_infinity()
    }

    pub fn has_zero(self) -> bool {
        self.low <= 0 && self.high >= -1
    }

    pub fn is_zero(self) -> bool {
        self.hull(Self::ZEROS) == Self::ZEROS
    }

    /// Of the magnitudes.
    pub(super) fn largest(self) -> Real {
        self.ends().map_or(Real::INFINITY, |[low, high]| low.abs().max(high.abs()))
    }

    pub(super) fn least(self) -> Real {
        self.ends().filter(|_| !self.has_zero()).map_or(Real::ZERO, |[low, high]| low.abs().min(high.abs()))
    }

    /// The exponent of the last bit that is set, if it is one number that has one.
    pub(super) fn lowest_bit(self) -> Option<i32> {
        let value = Some(self.largest()).filter(|own| self.low == self.high && !self.nan && own.is_normal())?;
        Some(value.ilogb() - 112 + value.to_bits().trailing_zeros().min(112) as i32)
    }

    pub(super) fn is_power_of_two(self) -> bool {
        self.lowest_bit() == Some(self.largest().ilogb())
    }

    pub(super) fn with_both_zeros(self) -> Self {
        if self.has_zero() { self.hull(Self::ZEROS) } else { self }
    }

    /// With all that is within `distance`.
    pub(super) fn spread(self, distance: Real) -> Self {
        let moved = |end: Real, way| if way == Rounding::Up { sum(end, distance) } else { sum(end, -distance) };
        if distance.is_zero() { self } else { self.map(moved).hull(self) }
    }

    /// With all that has the same sign, and is within `floor` and a relative `error`.
    pub(super) fn loosened(self, error: Real, floor: Real) -> Self {
        self.map(|end, way| {
            let distance = if end.is_finite() { sum(product(end.abs(), error), floor) } else { Real::ZERO };
            let grows = (way == Rounding::Up) != end.is_negative();
            sum(end.abs(), if grows { distance } else { -distance }).max(Real::ZERO).copy_sign(end)
        })
    }

    /// As an operation in `context` may read it.
    pub fn as_operand(self, context: Context) -> Self {
        let flushes = context.denormals != DenormalMode::default() && self.least() < least_normal(context.format);
        let is_either_zero = flushes && self.ends().is_some() || context.flags.contains(Flags::NSZ) && self.has_zero();
        if is_either_zero { self.hull(Self::ZEROS) } else { self }
    }

    /// As an operation in `context` may give it.
    pub fn rounded(self, context: Context) -> Self {
        let format = context.format;
        self.map(|end, _| from_bits(format, &to_bits(end, format, context.rounding))).as_operand(context)
    }

    /// The exact results of `op`.
    pub fn compute(op: FloatOp, operands: &[Self]) -> Self {
        let in_reals = |operation: fn(Real, Real, Round) -> rustc_apfloat::StatusAnd<Real>| {
            operands[0].combine(operands[1], operation)
        };
        match op {
            FloatOp::Add => in_reals(Real::add_r),
            FloatOp::Sub => in_reals(Real::sub_r),
            FloatOp::Mul => in_reals(Real::mul_r),
            FloatOp::Div if operands[1].has_zero() && operands[1].low != operands[1].high => Self::ANY,
            FloatOp::Div => in_reals(Real::div_r),
            FloatOp::Fma => Self::compute(FloatOp::Add, &[in_reals(Real::mul_r), operands[2]]),
            FloatOp::Sqrt | FloatOp::RoundToIntegral => operands[0].map(|end, way| {
                let result = BitVec::float_op(op, FloatFormat::Fp128, way, &[&BitVec::constant(128, end.to_bits())]);
                from_bits(FloatFormat::Fp128, &result)
            }),
            FloatOp::Rem | FloatOp::Scale => Self::ANY,
        }
    }

    /// The numbers at which a function can be at its least or its greatest.
    fn corners(self) -> Vec<Real> {
        let mut corners = Vec::from_iter(self.ends().into_iter().flatten());
        corners.truncate(if self.low == self.high { 1 } else { 2 });
        if self.low < -1 && self.high > 0 {
            corners.extend([-Real::ZERO, Real::ZERO]);
        }
        corners
    }

    fn combine(self, other: Self, operation: fn(Real, Real, Round) -> rustc_apfloat::StatusAnd<Real>) -> Self {
        let mut all = Self { nan: self.nan || other.nan, ..Self::EMPTY };
        for a in self.corners() {
            for b in other.corners() {
                let nearest = operation(a, b, Round::NearestTiesToEven);
                all = all.hull(Self::of(nearest.value));
                if nearest.status.contains(Status::INEXACT) {
                    let outward = [Round::TowardNegative, Round::TowardPositive];
                    all = outward.into_iter().fold(all, |all, way| all.hull(Self::of(operation(a, b, way).value)));
                }
            }
        }
        // Next to a corner that is invalid, there is no telling.
        if all.nan && !(self.is_one_case() && other.is_one_case()) { Self::ANY } else { all }
    }

    /// What our library gives.
    pub fn function(function: Transcendental, context: Context, operands: &[Self]) -> Self {
        use Transcendental::*;
        let (format, x, y) = (context.format, operands[0], operands[operands.len() - 1]);
        let samples = |range: Self| {
            let corners = range.corners().into_iter().chain(range.nan.then_some(Real::NAN));
            Vec::from_iter(corners.map(|corner| to_bits(corner, format, Rounding::NearestEven)))
        };
        let (firsts, seconds) =
            (samples(x), if operands.len() == 2 { samples(y) } else { samples(Self::of(whole(1))) });
        let mut all = Self::EMPTY;
        for a in &firsts {
            for b in &seconds {
                all =
                    all.hull(Self::point(format, &BitVec::transcendental(function, format, &[a, b][..operands.len()])));
            }
        }
        let width = x.ends().map_or(Real::ZERO, |[low, high]| sum(high, -low));
        let is_narrow = width < power_of_two(-4);
        match function {
            _ if firsts.len() * seconds.len() == 1 => all,
            _ if all.nan => Self::ANY,
            Pow if x.low < 0 && seconds.len() > 1 => Self::ANY,
            // These turn, and some have poles.
            Sin | Cos if is_narrow => all.spread(product(width, width)),
            Sin | Cos => Self::of(whole(-1)).hull(Self::of(whole(1))),
            Tan if is_narrow && (all.largest() < whole(1) || !all.has_zero()) => all,
            Tgamma | Lgamma if is_narrow && x.low > 0 => all.spread(product(width, width)),
            Tan | Tgamma | Lgamma => Self::ANY,
            _ => all,
        }
    }
}
