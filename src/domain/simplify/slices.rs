//! Rules for taking bits apart and putting them together. Shifts by constants become such slices.
//!
//! A value that is cut into bytes and glued again comes back as the same term. So an extraction moves
//! only into the operations that `fuse` can pull it out of again.

use smallvec::SmallVec;

use super::is_choice;
use crate::domain::{Bits, Op, Term};

pub fn extract(whole: &Term, low: u32, width: u32) -> Option<Term> {
    match whole.parts() {
        _ if width == whole.width() => Some(whole.clone()),
        (Op::Extract(start), [source]) => Some(source.extract(start + low, width)),
        (Op::Not, [source]) => Some(source.extract(low, width).not()),
        (Op::SExt, [source]) => {
            let start = low.min(source.width() - 1);
            Some(source.extract(start, width.min(source.width() - start)).sext(width))
        }
        (Op::Concat, _) => {
            let overlaps = pieces(whole).filter_map(|(offset, piece)| {
                let (start, end) = (low.max(offset), (low + width).min(offset + piece.width()));
                (start < end).then(|| piece.extract(start - offset, end - start))
            });
            Some(join(overlaps))
        }
        _ => None,
    }
}

/// The pieces of a concatenation, or else the term alone, each with its position.
pub fn pieces(term: &Term) -> impl Iterator<Item = (u32, &Term)> {
    let pieces = if term.op() == Op::Concat { term.operands() } else { std::slice::from_ref(term) };
    pieces.iter().scan(0, |end, piece| Some((std::mem::replace(end, *end + piece.width()), piece)))
}

/// The concatenation of one piece or more, from the lowest up.
pub fn join(pieces: impl IntoIterator<Item = Term>) -> Term {
    match &pieces.into_iter().collect::<SmallVec<[_; 4]>>()[..] {
        [only] => only.clone(),
        pieces => Term::operate(
            Op::Concat,
            pieces.iter().map(Term::width).sum(),
            &pieces.iter().collect::<SmallVec<[_; 8]>>(),
        ),
    }
}

pub fn concat(operands: &[&Term]) -> Term {
    let mut fused: SmallVec<[Term; 4]> = SmallVec::new();
    for operand in operands {
        // Within an operand, neighbours have been tried already.
        let mut at_seam = true;
        for (_, piece) in pieces(operand) {
            let (mut high, before) = (piece.clone(), fused.len());
            while at_seam && let Some(both) = fused.last().and_then(|low| fuse(low, &high)) {
                fused.pop();
                high = both;
            }
            at_seam = fused.len() < before;
            fused.extend(pieces(&high).map(|(_, piece)| piece.clone()));
        }
    }
    let mut symbolic = fused.iter().filter(|piece| !piece.is_constant());
    match (&fused[..], symbolic.next(), symbolic.next()) {
        ([only], ..) => only.clone(),
        (_, Some(condition), None) if condition.width() == 1 && !matches!(condition.op(), Op::Extract(_)) => {
            let given = |value| join(fused.iter().map(|x| if x == condition { Term::truth(value) } else { x.clone() }));
            condition.select(&given(true), &given(false))
        }
        _ => Term::node(Op::Concat, fused.iter().map(Term::width).sum(), &fused.iter().collect::<SmallVec<[_; 8]>>()),
    }
}

/// One term for two neighbours.
fn fuse(low: &Term, high: &Term) -> Option<Term> {
    let width = low.width() + high.width();
    if let (Op::Extract(start), [whole]) = high.parts()
        && let Some(start) = start.checked_sub(low.width())
        && is_slice(low, whole, start)
    {
        return Some(whole.extract(start, width));
    }
    if let (Op::Extract(start), [whole]) = low.parts()
        && start + width <= whole.width()
        && is_slice(high, whole, start + low.width())
    {
        return Some(whole.extract(start, width));
    }
    if let Some(narrow) = sign_extended(high) {
        if narrow.width() == 1 && !low.is_constant() && narrow == low.sign_bit() {
            return Some(low.sext(width));
        }
        if let Some(both) = fuse(low, &narrow) {
            return Some(both.sext(width));
        }
    }
    match (low.parts(), high.parts()) {
        ((Op::Constant, _), (Op::Constant, _)) => Some(high.concat(low)),
        ((Op::Not, [low]), (Op::Not, [high])) => Some(fuse(low, high)?.not()),
        ((Op::Not, [low]), (Op::Constant, _)) => Some(fuse(low, &high.not())?.not()),
        ((Op::Constant, _), (Op::Not, [high])) => Some(fuse(&low.not(), high)?.not()),
        ((Op::Select, [condition, a, b]), (Op::Select, [same, c, d])) if condition == same => {
            Some(condition.select(&c.concat(a), &d.concat(b)))
        }
        _ => None,
    }
}

/// Whether `piece` is what `whole`, which no extraction moves into, has from bit `start` on.
fn is_slice(piece: &Term, whole: &Term, start: u32) -> bool {
    match piece.parts() {
        (Op::Extract(low), [source]) => low == start && source == whole,
        (Op::Constant, _) => whole.extract(start, piece.width()) == *piece,
        _ => false,
    }
}

fn sign_extended(term: &Term) -> Option<Term> {
    match term.parts() {
        (Op::SExt, [narrow]) => Some(narrow.clone()),
        (Op::Select, [bit, then, otherwise]) if then.is_ones() && otherwise.is_false() => Some(bit.clone()),
        (Op::Select, [bit, then, otherwise]) if then.is_false() && otherwise.is_ones() => Some(bit.not()),
        _ => None,
    }
}

pub fn sext(narrow: &Term, width: u32) -> Option<Term> {
    let sign = narrow.sign_bit();
    match narrow.parts() {
        _ if sign.is_constant() => Some(sign.sext(width - narrow.width()).concat(narrow)),
        _ if narrow.width() == 1 => Some(narrow.select(&Term::ones(width), &Term::zero(width))),
        (Op::SExt, [source]) => Some(source.sext(width)),
        (Op::Concat, [rest @ .., top]) => {
            Some(join(rest.iter().cloned().chain([top.sext(top.width() + width - narrow.width())])))
        }
        _ => None,
    }
}

pub fn shift(op: Op, value: &Term, amount: &Term) -> Option<Term> {
    let width = value.width();
    if value.is_false() || amount.is_false() || op == Op::AShr && value.is_ones() {
        return Some(value.clone());
    }
    if op == Op::AShr && value.spare_bits() > 0 {
        return Some(value.lshr(amount));
    }
    if let (Op::Select, [condition, then, otherwise]) = amount.parts()
        && is_choice(amount, 1)
    {
        let by = |amount| Term::operate(op, width, &[value, amount]);
        return Some(condition.select(&by(then), &by(otherwise)));
    }
    let distance = amount.as_constant()?.to_u64().unwrap_or(u64::MAX).min(width.into()) as u32;
    Some(match op {
        Op::AShr => value.extract(distance.min(width - 1), (width - distance).max(1)).sext(width),
        _ if distance == width => value.like(0),
        Op::LShr => value.extract(distance, width - distance).zext(width),
        _ if value.is_arithmetic() => value.mul(&value.like(1).shl(amount)),
        _ => value.trunc(width - distance).concat(&Term::zero(distance)),
    })
}
