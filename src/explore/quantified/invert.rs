//! Guesses that come from solving: what a variable has to be for a term to equal a target.
//!
//! Nothing here has to be right. A wrong guess only fails to help.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::domain::{Bits, FloatOp, Op, Term, Variable};

const MAX_EQUATIONS: usize = 600;

/// Values for the variables in `holders` that may make `goal` true. They can mention those variables.
pub fn solutions(goal: &Term, holders: &FxHashSet<Term>) -> Vec<(Variable, Term)> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = VecDeque::from([(goal.clone(), Term::truth(true))]);
    while let Some((term, target)) = pending.pop_front().filter(|_| seen.len() < MAX_EQUATIONS) {
        if !seen.insert((term.clone(), target.clone())) {
            continue;
        }
        if let Some(variable) = term.as_variable() {
            found.push((variable, target));
            continue;
        }
        for (index, operand) in term.operands().iter().enumerate().filter(|(_, operand)| holders.contains(operand)) {
            let targets = counterparts(&term, index, &target).into_iter().chain(inverse(&term, index, &target));
            pending.extend(targets.map(|target| (operand.clone(), target)));
        }
    }
    found
}

/// The target's own operands, if it is built like the term.
fn counterparts(term: &Term, index: usize, target: &Term) -> Vec<Term> {
    if term.op() != target.op() {
        return Vec::new();
    }
    let unordered = term.op().commutes() || matches!(term.op(), Op::Add | Op::And | Op::Or | Op::Xor | Op::Equals);
    let fits = |(position, other): &(usize, &Term)| {
        (unordered || *position == index)
            && other.width() == term.operands()[index].width()
            && !term.operands().contains(other)
    };
    target.operands().iter().enumerate().filter(fits).map(|(_, other)| other.clone()).collect()
}

/// What the operand at `index` might be, with the others as they are.
fn inverse(term: &Term, index: usize, target: &Term) -> Vec<Term> {
    let operands = term.operands();
    let (own, other) = (&operands[index], &operands[usize::from(index == 0 && operands.len() > 1)]);
    let width = own.width();
    let others = || operands.iter().filter(|operand| *operand != own);
    match (term.op(), index) {
        (Op::Add, _) => vec![target.sub(other)],
        (Op::Sub, 0) => vec![target.add(other)],
        (Op::Sub, _) => vec![other.sub(target)],
        (Op::Xor, _) => vec![others().fold(target.clone(), |all, operand| all.xor(operand))],
        (Op::Not, _) => vec![target.not()],
        (Op::Mul, _) => match other.as_constant() {
            Some(factor) => {
                let twos = factor.trailing_zeros();
                vec![target.lshr(&twos.clone().into()).mul(&factor.lshr(&twos).inverse().into())]
            }
            None => vec![target.udiv(other), target.sdiv(other), target.clone()],
        },
        (Op::UDiv | Op::SDiv, 0) => vec![target.mul(other)],
        (Op::Shl, 0) => vec![target.lshr(other), target.ashr(other)],
        (Op::LShr | Op::AShr, 0) => vec![target.shl(other)],
        (Op::And | Op::Or | Op::ReplaceNan(_), _) | (Op::URem | Op::SRem, 0) | (Op::Select, 1 | 2) => {
            vec![target.clone()]
        }
        (Op::Select, _) => vec![operands[1].equals(target)],
        (Op::SExt, _) => vec![target.trunc(width)],
        (Op::Extract(low), _) => {
            let shift = own.like(low.into());
            let placed = target.zext(width).shl(&shift);
            let kept = own.and(&Term::ones(term.width()).zext(width).shl(&shift).not());
            let whole = target.operands().iter().filter(|whole| whole.width() == width).cloned();
            whole.chain([kept.or(&placed)]).collect()
        }
        (Op::Concat, _) => vec![target.extract(operands[..index].iter().map(Term::width).sum(), width)],
        (Op::Equals | Op::FloatEquals(_), _) => vec![target.select(other, &other.not())],
        (Op::Ult | Op::Slt, _) => {
            let least = if term.op() == Op::Slt { Term::signed_min(width) } else { Term::zero(width) };
            vec![target.select(&if index == 0 { least } else { least.not() }, other)]
        }
        (Op::CountOnes, _) => vec![Term::ones(width).shl(target).not()],
        (Op::LeadingZeros, _) => vec![Term::ones(width).lshr(target)],
        (Op::TrailingZeros, _) => vec![Term::ones(width).shl(target)],
        (Op::IsNan(_), _) => vec![target.sext(width)],
        (Op::FloatConvert(from, to, rounding), _) => vec![target.float_convert(to, from, rounding)],
        (Op::SignedToFloat(format, _), _) => vec![target.float_to_int(format, true, width)],
        (Op::UnsignedToFloat(format, _), _) => vec![target.float_to_int(format, false, width)],
        (Op::Float(FloatOp::Add, format, rounding), _) => {
            vec![Term::float_op(FloatOp::Sub, format, rounding, &[target, other]), target.clone()]
        }
        (Op::Float(..), _) if width == target.width() => vec![target.clone()],
        _ => Vec::new(),
    }
}
