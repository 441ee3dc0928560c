//! Rules for sums, products and quotients.

use super::linear::Linear;
use super::{exact_log, is_choice, normal, ordered};
use crate::domain::{BitVec, Bits, Op, Term};

/// A longer product keeps its grouping.
const MAX_FACTORS: usize = 6;

pub fn sum(op: Op, a: &Term, b: &Term) -> Term {
    let one = BitVec::constant(a.width(), 1);
    match op {
        _ if a.width() == 1 => a.xor(b),
        Op::Sub => Linear::difference(a, b).into_term(),
        _ => Linear::of(&[(a, one.clone()), (b, one)]).into_term(),
    }
}

pub fn mul(a: &Term, b: &Term) -> Term {
    let (a, b) = ordered(a, b);
    if a.width() == 1 {
        return a.and(b);
    }
    if let Some(factor) = b.as_constant() {
        return match exact_log(factor) {
            Some(shift) if !a.is_arithmetic() => a.shl(&a.like(shift.into())),
            _ => Linear::of(&[(a, factor.clone())]).into_term(),
        };
    }
    if let Some(product) = special_product(a, b).or_else(|| special_product(b, a)) {
        return product;
    }
    let ((a, first), (b, second)) = (Linear::factor_out(a), Linear::factor_out(b));
    let mut factors = [factors(&a), factors(&b)].concat();
    if factors.len() > MAX_FACTORS {
        factors = vec![&a, &b];
    }
    factors.sort_by_key(|factor| factor.rank());
    let product = factors[1..].iter().fold(factors[0].clone(), |all, next| normal(Op::Mul, a.width(), &all, next));
    product.mul(&first.mul(&second).into())
}

fn special_product(a: &Term, b: &Term) -> Option<Term> {
    match a.parts() {
        (Op::Select, [condition, then, otherwise]) if is_choice(a, 1) => {
            Some(condition.select(&b.mul(then), &b.mul(otherwise)))
        }
        (Op::Shl, [one, amount]) if one.as_u64() == Some(1) => Some(b.shl(amount)),
        (Op::UDiv, [dividend, divisor]) if divisor == b => Some(dividend.sub(&dividend.urem(b))),
        (Op::SDiv, [dividend, divisor]) if divisor == b => Some(dividend.sub(&dividend.srem(b))),
        _ => None,
    }
}

fn factors(mut product: &Term) -> Vec<&Term> {
    let mut factors = Vec::new();
    while let (Op::Mul, [rest, last]) = product.parts()
        && factors.len() < MAX_FACTORS
    {
        factors.push(last);
        product = rest;
    }
    factors.push(product);
    factors
}

pub fn unsigned_division(op: Op, a: &Term, b: &Term) -> Option<Term> {
    let (width, is_quotient) = (a.width(), op == Op::UDiv);
    let either = |quotient: Term, remainder: Term| Some(if is_quotient { quotient } else { remainder });
    let unless_by_zero = |quotient: Term| b.is_zero().select(&Term::ones(width), &quotient);
    let power = match b.parts() {
        (Op::Shl, [one, amount]) if one.as_u64() == Some(1) => Some(amount.clone()),
        _ => b.as_constant().and_then(exact_log).map(|shift| a.like(shift.into())),
    };
    if let Some(amount) = power {
        return either(unless_by_zero(a.lshr(&amount)), a.and(&b.sub(&b.like(1))));
    }
    if b.is_false() || a.is_false() || a.range().1 < b.range().0 {
        return either(unless_by_zero(a.like(0)), a.clone());
    }
    if a == b {
        return either(unless_by_zero(a.like(1)), a.like(0));
    }
    if let Some(lifted) = over_divisors(op, a, b) {
        return Some(lifted);
    }
    let narrow = width - a.spare_bits().min(b.spare_bits());
    if narrow < width {
        let result = Term::operate(op, narrow, &[&a.trunc(narrow), &b.trunc(narrow)]).zext(width);
        return either(unless_by_zero(result.clone()), result);
    }
    match a.parts() {
        (Op::UDiv, [dividend, first]) if is_quotient && first.is_true() && b.is_true() => {
            Some(first.umul_overflows(b).select(&a.like(0), &dividend.udiv(&first.mul(b))))
        }
        (Op::URem, [dividend, first]) if !is_quotient && (first == b || first.is_true() && b.is_true()) => {
            first.urem(b).is_false().then(|| dividend.urem(b))
        }
        _ => None,
    }
}

/// Division by a constant is much cheaper than by a select of two.
fn over_divisors(op: Op, a: &Term, b: &Term) -> Option<Term> {
    let (condition, then, otherwise) = b.as_select().filter(|_| is_choice(b, 1))?;
    let by = |divisor| Term::operate(op, a.width(), &[a, divisor]);
    Some(condition.select(&by(&then), &by(&otherwise)))
}

pub fn signed_division(op: Op, a: &Term, b: &Term) -> Option<Term> {
    let is_quotient = op == Op::SDiv;
    if b.as_u64() == Some(1) || b.is_ones() {
        return Some(if is_quotient { a.mul(b) } else { a.like(0) });
    }
    if a.spare_bits() > 0 && b.spare_bits() > 0 {
        return Some(if is_quotient { a.udiv(b) } else { a.urem(b) });
    }
    if !is_quotient && b.as_constant().is_some_and(|divisor| divisor.is_negative() && !divisor.neg().is_negative()) {
        return Some(a.srem(&b.neg()));
    }
    over_divisors(op, a, b)
}

pub fn mul_overflows(op: Op, a: &Term, b: &Term) -> Option<Term> {
    let (a, b) = ordered(a, b);
    let width = a.width();
    if op == Op::UMulOverflows {
        return b.is_constant().then(|| Term::ones(width).udiv(b).ult(a));
    }
    if a.signed_bits() + b.signed_bits() <= width || b.is_false() {
        return Some(Term::truth(false));
    }
    let (min, max) = (Term::signed_min(width), Term::signed_max(width));
    if b.is_ones() {
        return Some(a.equals(&min));
    }
    let (low, high) = if b.as_constant()?.is_negative() { (max, min) } else { (min, max) };
    Some(a.slt(&low.sdiv(b)).or(&high.sdiv(b).slt(a)))
}

impl Term {
    pub(super) fn is_arithmetic(&self) -> bool {
        matches!(self.op(), Op::Add | Op::Sub | Op::Mul)
    }

    /// A width from which sign extension certainly gives this term back.
    pub fn signed_bits(&self) -> u32 {
        let by_range = (self.width() + 1
            - self.spare_bits().max(self.range().0.not().leading_zeros().low_u64() as u32))
        .min(self.width());
        match self.parts() {
            (Op::SExt, [narrow]) => narrow.width(),
            (Op::Concat, [.., top]) if top.op() == Op::SExt => self.width() - top.width() + top.signed_bits(),
            _ => by_range,
        }
    }
}
