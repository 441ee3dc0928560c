//! Rules for equality and order. Those that ranges and known bits decide are left to the facts.

use super::linear::Linear;
use super::logic::{boundaries, segments};
use super::{normal, ordered};
use crate::domain::{Bits, Op, Term};

/// Concatenations with more pieces are compared whole.
const MAX_SEGMENTS: usize = 8;

pub fn equals(a: &Term, b: &Term) -> Term {
    debug_assert_eq!(a.width(), b.width());
    let (a, b) = ordered(a, b);
    if a == b {
        return Term::truth(true);
    }
    if a.width() == 1 {
        return a.xor(b).not();
    }
    if let Some(simpler) = equal_low_bits(a, b).or_else(|| equal_low_bits(b, a)) {
        return simpler;
    }
    let plain = normal(Op::Equals, 1, a, b);
    if plain.op() != Op::Equals {
        return plain;
    }
    if a.is_arithmetic() || b.is_arithmetic() {
        let (left, right) = Linear::difference(a, b).into_equation();
        let (left, right) = ordered(&left, &right);
        return equal_parts(left, right).unwrap_or_else(|| normal(Op::Equals, 1, left, right));
    }
    equal_parts(a, b).unwrap_or(plain)
}

/// The comparisons that only ask about the low bits of a value, as those of an alignment or an exact shift do.
fn equal_low_bits(a: &Term, b: &Term) -> Option<Term> {
    match a.parts() {
        (Op::Concat, [low, high]) if matches!(high.parts(), (Op::Extract(start), [whole]) if whole == b && start == low.width()) => {
            Some(b.trunc(low.width()).equals(low))
        }
        (Op::Extract(0), [sum]) if sum.is_arithmetic() && b.is_constant() => {
            Some(Linear::low_part(sum, a.width())?.trunc(a.width()).equals(b))
        }
        (Op::SRem, [dividend, divisor]) if b.is_false() => {
            let bits = super::exact_log(divisor.as_constant()?).filter(|bits| *bits > 0)?;
            Some(dividend.trunc(bits).is_zero())
        }
        _ => None,
    }
}

/// Looks inside sides that are in order.
fn equal_parts(a: &Term, b: &Term) -> Option<Term> {
    match (a.parts(), b.parts()) {
        ((Op::Not, [a]), (Op::Not | Op::Constant, _)) => Some(a.equals(&b.not())),
        ((Op::Xor, [x, y]), (Op::Constant, _)) if b.is_false() || y.is_constant() => Some(x.equals(&y.xor(b))),
        ((Op::SExt, [narrow]), (Op::SExt | Op::Constant, _)) => {
            let width = narrow.width().max(b.signed_bits());
            Some(if b.is_constant() && width > narrow.width() {
                Term::truth(false)
            } else {
                a.trunc(width).equals(&b.trunc(width))
            })
        }
        ((Op::Concat, _), (Op::Concat | Op::Constant, _)) => {
            let cuts = boundaries(&[a, b]);
            let equal = segments(&cuts, a, b).map(|(a, b)| a.equals(&b));
            if cuts.len() <= MAX_SEGMENTS + 1 { equal.reduce(|all, next| all.and(&next)) } else { None }
        }
        ((Op::Select, [condition, then, otherwise]), (Op::Select, [same, other_then, other_otherwise]))
            if condition == same && (then == other_then || otherwise == other_otherwise) =>
        {
            Some(condition.select(&then.equals(other_then), &otherwise.equals(other_otherwise)))
        }
        _ => over_arms(a, b).or_else(|| over_arms(b, a)),
    }
}

/// Compares each arm of a select, where that decides one of them.
fn over_arms(select: &Term, other: &Term) -> Option<Term> {
    let (Op::Select, [condition, arms @ ..]) = select.parts() else { return None };
    let is_decided = |arm: &Term| arm == other || arm.is_constant() && other.is_constant();
    (arms.iter().any(is_decided) && arms.iter().all(|arm| arm.op() != Op::Select))
        .then(|| condition.select(&arms[0].equals(other), &arms[1].equals(other)))
}

pub fn less(op: Op, a: &Term, b: &Term) -> Option<Term> {
    debug_assert_eq!(a.width(), b.width());
    let width = a.width();
    let less = |a: &Term, b: &Term| Term::operate(op, 1, &[a, b]);
    let least = if op == Op::Slt { Term::signed_min(width) } else { a.like(0) };
    let greatest = least.not();
    if a == b || *a == greatest || *b == least {
        return Some(Term::truth(false));
    }
    if *a == least || *b == greatest {
        return Some(a.differs(b));
    }
    if a.is_constant() {
        return Some(less(b, &a.add(&a.like(1))).not());
    }
    if *b == least.add(&b.like(1)) {
        return Some(a.equals(&least));
    }
    if let ((Op::Not, [a]), (Op::Not | Op::Constant, _)) = (a.parts(), b.parts()) {
        return Some(less(&b.not(), a));
    }
    if width == 1 {
        return Some(a.equals(&least).and(&b.equals(&greatest)));
    }
    if op == Op::Slt { signed_less(a, b) } else { unsigned_less(a, b) }
}

fn signed_less(a: &Term, b: &Term) -> Option<Term> {
    if b.is_false() {
        return Some(a.sign_bit());
    }
    if a.spare_bits() > 0 && b.spare_bits() > 0 {
        return Some(a.ult(b));
    }
    let narrow = a.signed_bits().max(b.signed_bits());
    (narrow < a.width() && !a.is_arithmetic() && !b.is_arithmetic()).then(|| a.trunc(narrow).slt(&b.trunc(narrow)))
}

fn unsigned_less(a: &Term, b: &Term) -> Option<Term> {
    if !b.is_constant()
        && let Some(gap) = Linear::difference(b, a).as_constant()
    {
        // Adding the gap gives more exactly when it does not wrap.
        return Some(a.ult(&gap.neg().into()));
    }
    let narrow = a.width() - a.spare_bits().min(b.spare_bits());
    let is_extended = |side: &Term| matches!(side.op(), Op::Concat | Op::Constant);
    (narrow < a.width() && is_extended(a) && is_extended(b)).then(|| a.trunc(narrow).ult(&b.trunc(narrow)))
}
