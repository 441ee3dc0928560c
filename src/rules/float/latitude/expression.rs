//! LangRef, `reassoc`: an expression may be computed in any way that is equal in exact arithmetic.
//!
//! However its sums and products are regrouped, distributed or folded, the result is off the exact value by at most one
//! rounding for each operation, relative to the value that the expression has when no term cancels another. That holds
//! unless a partial result overflows, and then anything can come of it.

use rustc_apfloat::Float;

use super::range::{Range, Real, greatest, least_normal, power_of_two, product, quotient, sum, unit, whole};
use crate::domain::FloatOp;
use crate::ir::Flags;
use crate::rules::float::Context;

/// A partial result that comes within this factor of either end of the format's range may leave it.
const MARGIN: i32 = 8;
/// That of zero, which is a multiple of everything.
const COARSEST_GRAIN: i32 = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Expression {
    exact: Range,
    /// Its value when all terms are taken as positive.
    size: Real,
    /// Of all its roundings, relative to `size`.
    error: Real,
    /// The greatest and the least magnitude that a partial result can have, other than by cancelling.
    highest: Real,
    lowest: Real,
    /// Each term is a multiple of two to this power. If they are all small multiples, no grouping ever rounds.
    grain: Option<i32>,
    /// Whether a function is in it, which can make much of an underflow.
    has_function: bool,
    /// The flags of all its operations.
    pub promises: Flags,
}

impl Expression {
    pub fn leaf(range: Range) -> Self {
        let grain = if range.is_zero() { Some(COARSEST_GRAIN) } else { range.lowest_bit() };
        Self {
            exact: range,
            size: range.largest(),
            error: Real::ZERO,
            highest: range.largest().max(whole(1)),
            lowest: if range.has_zero() { whole(1) } else { range.least().min(whole(1)) },
            grain,
            has_function: false,
            promises: Flags::empty(),
        }
    }

    pub fn negated(self) -> Self {
        Self { exact: self.exact.negated(), ..self }
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            exact: self.exact.hull(other.exact),
            size: self.size.max(other.size),
            error: self.error.max(other.error),
            highest: self.highest.max(other.highest),
            lowest: self.lowest.min(other.lowest),
            grain: self.grain.min(other.grain),
            has_function: self.has_function || other.has_function,
            promises: self.promises | other.promises,
        }
    }

    /// With further values that may stand for the exact one.
    pub fn or_exactly(self, others: Range) -> Self {
        let exact = self.exact.hull(others);
        let grain = self.grain.filter(|_| exact == self.exact);
        Self { exact, size: self.size.max(exact.largest()), grain, ..self }
    }

    /// After one more operation.
    pub fn rounded(self, context: Context) -> Self {
        let grain = self.grain.filter(|grain| {
            let precision = context.format.fraction_width() as i32 + 1;
            self.size.is_zero() || self.size.ilogb() < grain.saturating_add(precision)
        });
        Self { error: sum(self.error, unit(context.format)), grain, promises: self.promises | context.flags, ..self }
    }

    pub fn plus(self, other: Self, context: Context) -> Self {
        Self {
            exact: Range::compute(FloatOp::Add, &[self.exact, other.exact]),
            size: sum(self.size, other.size),
            error: sum(self.error, other.error),
            highest: sum(self.highest, other.highest),
            ..self.or(other)
        }
        .rounded(context)
    }

    pub fn times(self, other: Self, context: Context) -> Self {
        Self {
            exact: Range::compute(FloatOp::Mul, &[self.exact, other.exact]),
            size: product(self.size, other.size),
            error: sum(self.error, other.error),
            highest: product(self.highest, other.highest),
            lowest: product(self.lowest, other.lowest),
            grain: self.grain.zip(other.grain).map(|(a, b)| a.saturating_add(b).min(COARSEST_GRAIN)),
            has_function: self.has_function || other.has_function,
            promises: self.promises | other.promises,
        }
        .rounded(context)
    }

    /// `values` are those of the divisor, which may cancel to nearly nothing.
    pub fn over(self, divisor: Self, values: Range, context: Context) -> Self {
        let one = whole(1);
        let inverse = Self {
            error: sum(divisor.error, unit(context.format)),
            highest: quotient(one, divisor.lowest.min(values.least())).max(divisor.highest),
            lowest: quotient(one, divisor.highest).min(divisor.lowest),
            has_function: divisor.has_function,
            promises: divisor.promises,
            ..Self::leaf(Range::compute(FloatOp::Div, &[Range::of(one), values]))
        };
        let exact = if values.is_finite() { Range::compute(FloatOp::Div, &[self.exact, values]) } else { Range::ANY };
        Self { exact, ..self.times(inverse, context) }
    }

    /// A function of `operands`, for which identities hold to within `ulps`.
    pub fn function(result: Range, operands: impl Iterator<Item = Self>, ulps: Real, context: Context) -> Self {
        let mut own = Self { error: product(ulps, unit(context.format)), grain: None, ..Self::leaf(result) };
        (own.lowest, own.has_function) = (if result.is_zero() { Real::ZERO } else { own.lowest }, true);
        for operand in operands {
            own.highest = product(own.highest, operand.highest);
            own.lowest = product(own.lowest, operand.lowest);
            own.promises |= operand.promises;
        }
        own.rounded(context)
    }

    pub fn exact_values(self) -> Range {
        if self.exact.is_finite() { self.exact.with_both_zeros() } else { Range::ANY }
    }

    /// What any way of computing it gives.
    pub fn values(self, context: Context) -> Range {
        let (format, margin) = (context.format, whole(MARGIN));
        let tiny = product(least_normal(format), margin);
        let is_in_range =
            product(self.highest, margin) < greatest(format) && !(self.has_function && self.lowest < tiny);
        let is_bounded = is_in_range && self.error < power_of_two(-2);
        if self.error.is_zero() {
            return self.exact;
        } else if !self.exact.is_finite() || !is_bounded {
            return Range::ANY;
        }
        let rounding =
            if self.grain.is_some() { Real::ZERO } else { product(product(self.size, self.error), whole(2)) };
        let underflow = if self.lowest < tiny { product(self.highest, tiny) } else { Real::ZERO };
        self.exact.spread(sum(rounding, underflow)).with_both_zeros()
    }
}
