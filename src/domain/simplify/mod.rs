//! Terms as [`Bits`]: each operation is simplified as it is built.
//!
//! The rules aim at one form for values that optimizers write in several ways. They depend on
//! structure alone, and each operation may call on only so many others before it is left as it is.

mod arithmetic;
mod compare;
mod float;
mod linear;
mod logic;
mod slices;

use std::cell::Cell;

use smallvec::SmallVec;

use super::bits::signs_show_overflow;
use super::{BitVec, Bits, FloatFormat, FloatOp, Op, Rounding, Term, Transcendental};

const MAX_NESTING: u32 = 40;
const MAX_STEPS: u32 = 4000;
/// How deep a tree of selects with constant leaves may be for operations to move to its leaves.
const MAX_CHOICE_DEPTH: u32 = 3;

thread_local! {
    static NESTING: Cell<u32> = const { Cell::new(0) };
    static STEPS: Cell<u32> = const { Cell::new(0) };
}

impl Term {
    /// The simplified result of an operation, which has `width` bits.
    #[inline]
    pub fn operate(op: Op, width: u32, operands: &[&Term]) -> Term {
        evaluate(op, width, operands).unwrap_or_else(|| simplify_within_budget(op, width, operands))
    }

    /// The same operation on other operands.
    pub fn with_operands(&self, operands: &[&Term]) -> Term {
        match self.op() {
            _ if self.operands().iter().eq(operands.iter().copied()) => self.clone(),
            op @ Op::Input(_) => Term::node(op, self.width(), operands),
            op => Term::operate(op, self.width(), operands),
        }
    }

    fn is_ones(&self) -> bool {
        self.as_constant().is_some_and(|value| !value.not().is_true())
    }

    /// The high bits that are certainly zero.
    fn spare_bits(&self) -> u32 {
        self.range().1.leading_zeros().low_u64() as u32
    }
}

#[inline]
fn evaluate(op: Op, width: u32, operands: &[&Term]) -> Option<Term> {
    let mut values = SmallVec::<[&BitVec; 3]>::new();
    for operand in operands {
        values.push(operand.as_constant()?);
    }
    Some(op.evaluate(width, &values).into())
}

fn simplify_within_budget(op: Op, width: u32, operands: &[&Term]) -> Term {
    if let Some(plain) = logic::at_a_glance(op, operands) {
        return plain;
    }
    let nesting = NESTING.get();
    let steps = if nesting == 0 { 0 } else { STEPS.get() + 1 };
    STEPS.set(steps);
    NESTING.set(nesting + 1);
    let simpler = if nesting < MAX_NESTING && steps < MAX_STEPS { simplify(op, width, operands) } else { None };
    NESTING.set(nesting);
    simpler.unwrap_or_else(|| match operands {
        [a, b] if op.commutes() && b.rank() < a.rank() => Term::node(op, width, &[b, a]),
        [a, b, ..] if op.commutes() && b.rank() < a.rank() => {
            Term::node(op, width, &[&[*b, *a], &operands[2..]].concat())
        }
        _ => Term::node(op, width, operands),
    })
}

fn simplify(op: Op, width: u32, operands: &[&Term]) -> Option<Term> {
    if let Some(lifted) = lift_over_choice(op, width, operands) {
        return Some(lifted);
    }
    match (op, operands) {
        (Op::And | Op::Or | Op::Xor, _) => Some(logic::bitwise(op, operands)),
        (Op::Not, [a]) => logic::not(a),
        (Op::Select, [condition, then, otherwise]) => logic::select(condition, then, otherwise),
        (Op::Concat, _) => Some(slices::concat(operands)),
        (Op::Extract(low), [a]) => slices::extract(a, low, width),
        (Op::SExt, [a]) => slices::sext(a, width),
        (Op::Shl | Op::LShr | Op::AShr, [a, amount]) => slices::shift(op, a, amount),
        (Op::Add | Op::Sub, [a, b]) => Some(arithmetic::sum(op, a, b)),
        (Op::Mul, [a, b]) => Some(arithmetic::mul(a, b)),
        (Op::UDiv | Op::URem, [a, b]) => arithmetic::unsigned_division(op, a, b),
        (Op::SDiv | Op::SRem, [a, b]) => arithmetic::signed_division(op, a, b),
        (Op::UMulOverflows | Op::SMulOverflows, [a, b]) => arithmetic::mul_overflows(op, a, b),
        (Op::Equals, [a, b]) => Some(compare::equals(a, b)),
        (Op::Ult | Op::Slt, [a, b]) => compare::less(op, a, b),
        _ => float::simplify(op, width, operands),
    }
}

/// Whether this is a constant, or a few selects between constants.
fn is_choice(term: &Term, depth: u32) -> bool {
    match term.parts() {
        (Op::Select, [_, arms @ ..]) => depth > 0 && arms.iter().all(|arm| is_choice(arm, depth - 1)),
        (op, _) => op == Op::Constant,
    }
}

/// Computes on each side of a condition, when it selects between constants for every operand.
fn lift_over_choice(op: Op, width: u32, operands: &[&Term]) -> Option<Term> {
    let condition = operands.iter().find(|operand| !operand.is_constant())?.operands().first()?;
    let lifts = |operand: &&Term| {
        operand.operands().first().is_none_or(|own| own == condition) && is_choice(operand, MAX_CHOICE_DEPTH)
    };
    if matches!(op, Op::Transcendental(..) | Op::ReplaceNan(_)) || !operands.iter().all(lifts) {
        return None;
    }
    let side = |arm: usize| {
        let operands: SmallVec<[_; 3]> =
            operands.iter().map(|&operand| operand.operands().get(arm).unwrap_or(operand)).collect();
        Term::operate(op, width, &operands)
    };
    Some(condition.select(&side(1), &side(2)))
}

/// A binary operation that is already in its normal form, unless it turns out to be on constants.
fn normal(op: Op, width: u32, a: &Term, b: &Term) -> Term {
    let operands = &[a, b];
    evaluate(op, width, operands)
        .or_else(|| lift_over_choice(op, width, operands))
        .unwrap_or_else(|| Term::node(op, width, operands))
}

fn ordered<'a>(a: &'a Term, b: &'a Term) -> (&'a Term, &'a Term) {
    if b.rank() < a.rank() { (b, a) } else { (a, b) }
}

/// The exponent, if the value is a power of two.
fn exact_log(value: &BitVec) -> Option<u32> {
    (value.count_ones().low_u64() == 1).then(|| value.trailing_zeros().low_u64() as u32)
}

/// Methods whose operands are all values, with the result's width if it is not theirs.
macro_rules! operations {
    ($($method:ident($($operand:ident),*) = $op:ident $(: $width:literal)?;)*) => {$(
        #[inline]
        fn $method(&self $(, $operand: &Self)*) -> Self {
            match (self.as_constant(), $($operand.as_constant(),)*) {
                (Some(value), $(Some($operand),)*) => value.$method($($operand),*).into(),
                _ => simplify_within_budget(Op::$op, [$($width,)? self.width()][0], &[self $(, $operand)*]),
            }
        }
    )*};
}

impl Bits for Term {
    #[inline]
    fn constant(width: u32, value: u128) -> Self {
        BitVec::constant(width, value).into()
    }
    #[inline]
    fn width(&self) -> u32 {
        self.bit_count()
    }

    operations! {
        add(other) = Add;
        sub(other) = Sub;
        mul(other) = Mul;
        udiv(other) = UDiv;
        urem(other) = URem;
        sdiv(other) = SDiv;
        srem(other) = SRem;
        and(other) = And;
        or(other) = Or;
        xor(other) = Xor;
        not() = Not;
        shl(amount) = Shl;
        lshr(amount) = LShr;
        ashr(amount) = AShr;
        equals(other) = Equals: 1;
        ult(other) = Ult: 1;
        slt(other) = Slt: 1;
        count_ones() = CountOnes;
        leading_zeros() = LeadingZeros;
        trailing_zeros() = TrailingZeros;
        umul_overflows(other) = UMulOverflows: 1;
        smul_overflows(other) = SMulOverflows: 1;
    }

    fn sadd_overflows(&self, other: &Self) -> Self {
        let (term, step) = ordered(self, other);
        match step.as_constant() {
            Some(down) if down.is_negative() => term.slt(&Self::signed_min(term.width()).sub(step)),
            Some(_) => Self::signed_max(term.width()).sub(step).slt(term),
            None => signs_show_overflow(self, other),
        }
    }

    #[inline]
    fn select(&self, then: &Self, otherwise: &Self) -> Self {
        debug_assert!(self.width() == 1 && then.width() == otherwise.width());
        match self.as_constant() {
            Some(condition) => if condition.is_true() { then } else { otherwise }.clone(),
            None => simplify_within_budget(Op::Select, then.width(), &[self, then, otherwise]),
        }
    }
    fn zext(&self, width: u32) -> Self {
        match self.as_constant() {
            Some(value) => value.zext(width).into(),
            None if width == self.width() => self.clone(),
            None => Self::zero(width - self.width()).concat(self),
        }
    }
    fn sext(&self, width: u32) -> Self {
        if width == self.width() { self.clone() } else { Self::operate(Op::SExt, width, &[self]) }
    }
    fn extract(&self, low: u32, width: u32) -> Self {
        debug_assert!(width >= 1 && low + width <= self.width());
        match self.as_constant() {
            Some(value) => value.extract(low, width).into(),
            None if width == self.width() => self.clone(),
            None => simplify_within_budget(Op::Extract(low), width, &[self]),
        }
    }
    fn concat(&self, low: &Self) -> Self {
        Self::operate(Op::Concat, self.width() + low.width(), &[low, self])
    }

    fn float_op(op: FloatOp, format: FloatFormat, rounding: Rounding, operands: &[&Self]) -> Self {
        Self::operate(Op::Float(op, format, rounding), format.width(), operands)
    }
    fn transcendental(function: Transcendental, format: FloatFormat, operands: &[&Self]) -> Self {
        Self::operate(Op::Transcendental(function, format), format.width(), operands)
    }
    fn float_convert(&self, from: FloatFormat, to: FloatFormat, rounding: Rounding) -> Self {
        Self::operate(Op::FloatConvert(from, to, rounding), to.width(), &[self])
    }
    fn int_to_float(&self, signed: bool, format: FloatFormat, rounding: Rounding) -> Self {
        let op = if signed { Op::SignedToFloat } else { Op::UnsignedToFloat };
        Self::operate(op(format, rounding), format.width(), &[self])
    }
    fn float_to_int(&self, format: FloatFormat, signed: bool, width: u32) -> Self {
        Self::operate(Op::FloatToInt { format, signed }, width, &[self])
    }
    fn float_fits_int(&self, format: FloatFormat, signed: bool, width: u32) -> Self {
        Self::operate(Op::FloatFitsInt { format, signed, width }, 1, &[self])
    }
    fn float_less(&self, format: FloatFormat, other: &Self) -> Self {
        Self::operate(Op::FloatLess(format), 1, &[self, other])
    }
    fn float_equals(&self, format: FloatFormat, other: &Self) -> Self {
        Self::operate(Op::FloatEquals(format), 1, &[self, other])
    }
    fn is_nan(&self, format: FloatFormat) -> Self {
        Self::operate(Op::IsNan(format), 1, &[self])
    }
    fn replace_nan(&self, format: FloatFormat, nan: &Self) -> Self {
        Self::operate(Op::ReplaceNan(format), self.width(), &[self, nan])
    }
}
