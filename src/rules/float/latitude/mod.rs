//! LangRef, "Rewrite-based flags" and `!fpmath`: the results that an operation may give beside the strict one.
//!
//! These flags speak of whole expressions, so each value carries how it was computed, for as long as every operation
//! on the way had the flag. What is allowed is enclosed in a [`Range`].

mod expression;
mod range;
#[cfg(test)]
mod tests;

use rustc_apfloat::Float;

use self::expression::Expression;
pub use self::range::Range;
use self::range::{Real, power_of_two, product, unit, whole};
use super::Context;
use crate::domain::{FloatOp, Transcendental};
use crate::ir::Flags;

/// How many units in the last place a library function may be off.
const LAST_BITS: i32 = 8;
/// An approximation under `afn` is near if it has this many correct bits.
const NEAR_BITS: i32 = 8;

/// How much of what is allowed to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Latitude {
    /// What `reassoc` joins is computed with no rounding, and library functions have their last bits open.
    Exact,
    /// Each rewrite that the flags allow, and good approximations.
    Near,
    /// Also any value at all, where LangRef sets no bound.
    Widest,
}

/// What an operation computes, as far as rewriting goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formula {
    /// Addition, subtraction, multiplication, division, `fma` or the square root.
    Arithmetic(FloatOp),
    Function(Transcendental),
    /// `powi`, with its exponent as a float.
    IntegerPower,
    /// Its operand is the result of a function that has no formula of its own.
    Computed,
    /// Its operand is one lane of a sum whose terms may be dealt to the lanes in any way.
    Share,
    /// From this format.
    Conversion(crate::domain::FloatFormat),
    Comparison,
}

impl Formula {
    /// Those that can change its result.
    #[inline(always)]
    pub const fn rewrite_flags(self) -> Flags {
        Flags::REASSOC.union(match self {
            Self::Arithmetic(FloatOp::Add | FloatOp::Sub) | Self::Conversion(_) => Flags::CONTRACT,
            Self::Arithmetic(FloatOp::Mul) => Flags::CONTRACT.union(Flags::ARCP),
            Self::Arithmetic(FloatOp::Div) => Flags::ARCP,
            Self::Arithmetic(FloatOp::Sqrt) | Self::Function(_) | Self::IntegerPower | Self::Computed => Flags::AFN,
            Self::Arithmetic(_) | Self::Share | Self::Comparison => Flags::empty(),
        })
    }
}

/// What a value may be, and what a rewrite can still make of the way that it was computed.
#[derive(Clone, Copy, Debug)]
pub struct Derivation {
    pub range: Range,
    /// Under `reassoc`.
    expression: Option<Expression>,
    /// Under `contract`: the product before it was rounded.
    product: Option<Range>,
    /// Under `arcp`: the dividend and the divisor.
    quotient: Option<[Range; 2]>,
}

impl Derivation {
    /// A value that no rewrite looks into.
    pub fn plain(range: Range) -> Self {
        Self { range, expression: None, product: None, quotient: None }
    }

    /// A value of which nothing is known, not even its flags.
    pub fn unknown() -> Self {
        let any = Range::ANY;
        Self { range: any, expression: Some(Expression::leaf(any)), product: Some(any), quotient: Some([any; 2]) }
    }

    pub fn negated(self) -> Self {
        Self {
            range: self.range.negated(),
            expression: self.expression.map(Expression::negated),
            product: self.product.map(Range::negated),
            quotient: self.quotient.map(|[dividend, divisor]| [dividend.negated(), divisor]),
        }
    }

    /// A value that is this one or that.
    pub fn or(self, other: Self) -> Self {
        let has_expression = self.expression.or(other.expression).is_some();
        let either = |[a, b]: [Range; 2], [c, d]: [Range; 2]| [a.hull(c), b.hull(d)];
        Self {
            range: self.range.hull(other.range),
            expression: has_expression.then(|| self.as_expression().or(other.as_expression())),
            product: [self.product, other.product].into_iter().flatten().reduce(Range::hull),
            quotient: [self.quotient, other.quotient].into_iter().flatten().reduce(either),
        }
    }

    fn as_expression(&self) -> Expression {
        self.expression.unwrap_or_else(|| Expression::leaf(self.range))
    }
}

/// One execution of an operation whose result is not fixed.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub formula: Formula,
    pub context: Context,
    pub operands: &'a [Derivation],
    pub latitude: Latitude,
    /// Whether LLVM leaves the last bits of this result open.
    pub has_last_bits: bool,
    /// Whether it is a call that the other side makes too, so that both get the same from the library.
    pub is_shared: bool,
}

/// What a [`Step`] may give.
pub struct Allowed {
    pub derivation: Derivation,
    /// Whether that is more than the strict result.
    pub is_wider: bool,
    /// Whether a rewrite can break a promise of `nnan` or `ninf`.
    pub may_be_poison: bool,
}

impl Step<'_> {
    pub fn allowed(self) -> Allowed {
        let (unrounded, is_exact) = (self.unrounded(), self.latitude == Latitude::Exact);
        let strict = unrounded.rounded(self.context);
        let rewritten = [self.contracted(), self.reciprocal(), self.approximated(strict)].into_iter().flatten();
        let others = rewritten.reduce(Range::hull);
        let mut range = others.map_or(strict, |others| strict.hull(others.rounded(self.context)));
        let expression = self.has(Flags::REASSOC).then(|| self.expression(unrounded, others));
        let regrouped = expression.filter(|_| self.can_regroup()).map(|own| self.values(own).rounded(self.context));
        if let Some(regrouped) = regrouped {
            range = if is_exact && regrouped.is_finite() { regrouped } else { range.hull(regrouped) };
        }
        let promises = expression.map_or(self.context.flags, |expression| expression.promises);
        let is = |op| self.formula == Formula::Arithmetic(op);
        let product = if is(FloatOp::Mul) { Some(unrounded) } else { self.converted_product() };
        let quotient = (is(FloatOp::Div) && self.has(Flags::ARCP)).then(|| [self.operand(0), self.operand(1)]);
        let product = product.filter(|_| self.has(Flags::CONTRACT));
        Allowed {
            derivation: Derivation { range, expression, product, quotient },
            is_wider: range != strict || !strict.is_one_case() && (others.is_some() || regrouped.is_some()),
            may_be_poison: promises.contains(Flags::NNAN) && range.has_nan()
                || promises.contains(Flags::NINF) && range.has_infinity(),
        }
    }

    /// Whether `reassoc` lets a comparison come out another way, as terms may change sides.
    pub fn may_compare_otherwise(self) -> bool {
        let [left, right] = [0, 1].map(|index| self.operands[index].as_expression());
        let difference = self.values(left.plus(right.negated(), self.context));
        self.joins() && (!difference.is_finite() || difference.has_zero() && !difference.is_zero())
    }

    fn has(self, flag: Flags) -> bool {
        (self.context.flags & self.formula.rewrite_flags()).contains(flag)
    }

    fn operand(self, index: usize) -> Range {
        self.operands[index].range.as_operand(self.context)
    }

    fn unrounded(self) -> Range {
        let operands: Vec<Range> = (0..self.operands.len()).map(|index| self.operand(index)).collect();
        self.of(&operands)
    }

    fn of(self, operands: &[Range]) -> Range {
        match self.formula {
            Formula::Arithmetic(op) => Range::compute(op, operands),
            Formula::Function(function) => Range::function(function, self.context, operands),
            Formula::IntegerPower => Range::function(Transcendental::Pow, self.context, operands),
            Formula::Computed | Formula::Share | Formula::Conversion(_) | Formula::Comparison => operands[0],
        }
    }

    /// LangRef, `contract`: a sum may take a product that was not rounded.
    fn contracted(self) -> Option<Range> {
        let Formula::Arithmetic(op @ (FloatOp::Add | FloatOp::Sub)) = self.formula else { return None };
        let fused = [
            self.operands[0].product.map(|product| Range::compute(op, &[product, self.operand(1)])),
            self.operands[1].product.map(|product| Range::compute(op, &[self.operand(0), product])),
        ];
        fused.into_iter().flatten().reduce(Range::hull).filter(|_| self.rewrites(Flags::CONTRACT))
    }

    fn converted_product(self) -> Option<Range> {
        self.operands[0].product.filter(|_| matches!(self.formula, Formula::Conversion(_)))
    }

    /// LangRef, `arcp`: `a / b` is `a * (1 / b)`, and `a / (b / c)` is `a * (c / b)`, in either direction.
    fn reciprocal(self) -> Option<Range> {
        let compute = |op, a, b| Range::compute(op, &[a, b]).rounded(self.context);
        let divide = |a, b| {
            compute(FloatOp::Div, a, b).hull(compute(FloatOp::Mul, a, compute(FloatOp::Div, Range::of(whole(1)), b)))
        };
        let inverse = |index: usize| self.operands[index].quotient.map(|[dividend, divisor]| divide(divisor, dividend));
        let ways = match self.formula {
            _ if !self.rewrites(Flags::ARCP) => return None,
            Formula::Arithmetic(FloatOp::Div) => [
                Some(divide(self.operand(0), self.operand(1))),
                inverse(1).map(|inverse| compute(FloatOp::Mul, self.operand(0), inverse)),
            ],
            _ => [0, 1].map(|index| inverse(index).map(|inverse| divide(self.operand(1 - index), inverse))),
        };
        ways.into_iter().flatten().reduce(Range::hull)
    }

    fn rewrites(self, flag: Flags) -> bool {
        self.has(flag) && self.latitude != Latitude::Exact
    }

    /// The last bits of a library function, LangRef's `afn` and `!fpmath`.
    fn approximated(self, strict: Range) -> Option<Range> {
        let is_unbounded = self.formula == Formula::Share || self.rewrites(Flags::AFN) && !self.is_shared;
        if is_unbounded && self.latitude == Latitude::Widest {
            return Some(Range::ANY);
        }
        let format = self.context.format;
        if is_unbounded && self.formula != Formula::Share {
            let is_ordinary = |range: Range| range.is_finite() && !range.has_zero();
            if !self.operands.iter().all(|operand| is_ordinary(operand.range)) || !is_ordinary(strict) {
                return Some(Range::ANY);
            }
            let error = power_of_two(-NEAR_BITS).max(product(self.rewriting_error(), unit(format)));
            let is_absolute = matches!(self.formula, Formula::Function(own) if has_absolute_error(own));
            let floor = if is_absolute { error } else { product(whole(LAST_BITS), range::least_normal(format)) };
            return Some(strict.loosened(error, Real::ZERO).spread(floor));
        }
        let library = if self.has_last_bits && !self.is_shared { self.library_error(strict) } else { Real::ZERO };
        let stated = if self.latitude == Latitude::Exact { 0 } else { self.context.ulps };
        let error = product(library.max(whole(stated.into())), unit(format));
        (!error.is_zero()).then(|| strict.loosened(error, product(error, range::least_normal(format))))
    }

    /// In units in the last place.
    fn library_error(self, result: Range) -> Real {
        let extra = match self.formula {
            // Any sequence of multiplications will do.
            Formula::IntegerPower => self.operand(1).largest(),
            // LLVM computes a power of a power of two with `exp2`, and rounds its exponent.
            Formula::Function(Transcendental::Pow) if self.operand(0).is_power_of_two() && result.is_finite() => {
                whole(result.largest().max(range::least_normal(self.context.format)).ilogb().abs())
            }
            _ => Real::ZERO,
        };
        range::sum(whole(LAST_BITS), extra)
    }

    /// The same for the identities of powers and logarithms, which round an exponent or a base.
    fn rewriting_error(self) -> Real {
        let greatest_exponent = power_of_two(self.context.format.exponent_width() as i32 + 1);
        match self.formula {
            Formula::Function(Transcendental::Pow) | Formula::IntegerPower => {
                range::sum(greatest_exponent, self.operand(1).largest())
            }
            Formula::Function(_) | Formula::Computed => greatest_exponent,
            _ => whole(2),
        }
    }

    /// Whether an operand comes from an operation with `reassoc`.
    fn joins(self) -> bool {
        self.operands.iter().any(|operand| operand.expression.is_some())
    }

    /// One rounding has nothing to be regrouped with.
    fn can_regroup(self) -> bool {
        self.joins() || self.formula == Formula::Arithmetic(FloatOp::Fma) || self.has_last_bits && !self.is_shared
    }

    /// LangRef, `reassoc`. `others` are the results that the other flags allow.
    fn expression(self, unrounded: Range, others: Option<Range>) -> Expression {
        let (context, part) = (self.context, |index: usize| self.operands[index].as_expression());
        let expression = match self.formula {
            Formula::Arithmetic(FloatOp::Add) => part(0).plus(part(1), context),
            Formula::Arithmetic(FloatOp::Sub) => part(0).plus(part(1).negated(), context),
            Formula::Arithmetic(FloatOp::Mul) => part(0).times(part(1), context),
            Formula::Arithmetic(FloatOp::Div) => part(0).over(part(1), self.values(part(1)), context),
            Formula::Arithmetic(FloatOp::Fma) => part(0).times(part(1), context).plus(part(2), context),
            Formula::Conversion(_) | Formula::Share | Formula::Comparison => part(0).rounded(context),
            Formula::Arithmetic(_) | Formula::Function(_) | Formula::IntegerPower | Formula::Computed => {
                let parts: Vec<Expression> = (0..self.operands.len()).map(part).collect();
                let regrouped = || self.of(&Vec::from_iter(parts.iter().map(|part| self.values(*part))));
                let result = if self.joins() { regrouped().hull(unrounded) } else { unrounded };
                let squares = self.formula == Formula::Function(Transcendental::Hypot);
                let parts = parts.iter().map(|&part| if squares { part.times(part, context) } else { part });
                Expression::function(result, parts, self.rewriting_error(), context)
            }
        };
        others.map_or(expression, |others| expression.or_exactly(others))
    }

    fn values(self, expression: Expression) -> Range {
        if self.latitude == Latitude::Exact { expression.exact_values() } else { expression.values(self.context) }
    }
}

/// Whether its usual approximations lose their relative accuracy near its zeros.
fn has_absolute_error(function: Transcendental) -> bool {
    use Transcendental::*;
    matches!(function, Sin | Cos | Tan | Acos | Log | Log2 | Log10 | Lgamma)
}
