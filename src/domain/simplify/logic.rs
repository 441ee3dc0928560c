//! Rules for bitwise operations and selects. Conditions use `And` and `Not`, never `Or`.

use smallvec::SmallVec;

use super::slices::{join, pieces};
use crate::domain::{BitVec, Bits, Op, Term};

/// Longer lists of conditions, and of wider operands, stay nested.
const MAX_CONDITIONS: usize = 32;
const MAX_OPERANDS: usize = 8;
/// A mask with more runs of equal bits is not worth turning into slices.
const MAX_RUNS: usize = 4;

type Members = SmallVec<[Term; 4]>;

/// A bitwise operation with a constant that leaves the other operand as it is, or leaves nothing of it.
#[inline]
pub fn at_a_glance(op: Op, operands: &[&Term]) -> Option<Term> {
    let (Op::And | Op::Or | Op::Xor, &[a, b]) = (op, operands) else { return None };
    let (other, constant) = if a.is_constant() { (b, a) } else { (a, b) };
    match (op, constant.is_false(), constant.is_ones()) {
        (Op::And, _, true) | (Op::Or | Op::Xor, true, _) => Some(other.clone()),
        (Op::And, true, _) | (Op::Or, _, true) => Some(constant.clone()),
        _ => None,
    }
}

pub fn not(value: &Term) -> Option<Term> {
    match value.parts() {
        (Op::Not, [inner]) => Some(inner.clone()),
        (Op::SExt, [narrow]) => Some(narrow.not().sext(value.width())),
        (Op::Concat, pieces) => Some(join(pieces.iter().map(Term::not))),
        (Op::Xor, [.., last]) if last.is_constant() => Some(value.xor(&Term::ones(value.width()))),
        _ => None,
    }
}

pub fn bitwise(op: Op, operands: &[&Term]) -> Term {
    let width = operands[0].width();
    debug_assert!(operands.iter().all(|operand| operand.width() == width));
    if op == Op::Or && width == 1 {
        return gather(Op::And, 1, operands.iter().map(|operand| operand.not()).collect()).not();
    }
    let (mut members, constant) = flatten(op, operands);
    members.sort_by_key(Term::rank);
    if op == Op::Xor {
        members = members.chunk_by(Term::eq).filter(|same| same.len() % 2 == 1).map(|same| same[0].clone()).collect();
    } else {
        members.dedup();
        if members.iter().any(|member| matches!(member.parts(), (Op::Not, [inner]) if is_among(&members, inner))) {
            return identity(op, width).not().into();
        }
    }
    if width == 1
        && op == Op::And
        && constant.is_true()
        && let Some(simpler) = resolve(&members)
    {
        return simpler;
    }
    let whole = || Term::node(op, width, &members.iter().collect::<SmallVec<[_; 8]>>());
    let rest = match &members[..] {
        [] => return constant.into(),
        [only] => only.clone(),
        [a, b] => by_segments(op, a, b).unwrap_or_else(whole),
        _ => whole(),
    };
    with_constant(op, rest, constant)
}

/// The members are sorted by rank.
fn is_among(members: &[Term], term: &Term) -> bool {
    let alike = &members[members.partition_point(|member| member.rank() < term.rank())..];
    alike.iter().take_while(|member| member.rank() == term.rank()).any(|member| member == term)
}

fn identity(op: Op, width: u32) -> BitVec {
    if op == Op::And { BitVec::ones(width) } else { BitVec::zero(width) }
}

fn gather(op: Op, width: u32, members: Members) -> Term {
    let identity = identity(op, width).into();
    Term::operate(op, width, &members.iter().chain([&identity, &identity]).collect::<SmallVec<[_; 8]>>())
}

/// The operands with those of the same operation opened up, and the constants among them combined.
fn flatten(op: Op, operands: &[&Term]) -> (Members, BitVec) {
    let width = operands[0].width();
    let limit = if width == 1 { MAX_CONDITIONS } else { MAX_OPERANDS };
    let (mut members, mut constant) = (Members::new(), identity(op, width));
    for mut operand in operands.iter().copied() {
        if let (Op::Xor, (Op::Not, [inner])) = (op, operand.parts()) {
            constant = constant.not();
            operand = inner;
        }
        let opens = operand.op() == op && operand.operands().len() <= limit;
        for member in if opens { operand.operands() } else { std::slice::from_ref(operand) } {
            match member.as_constant() {
                Some(value) => constant = op.apply(width, &[&constant, value]),
                None => members.push(member.clone()),
            }
        }
    }
    (members, constant)
}

/// Simplifies a disjunction among conjuncts, given the others.
fn resolve(conjuncts: &[Term]) -> Option<Term> {
    let is_disjunction = |own: &Term| matches!(own.parts(), (Op::Not, [inner]) if inner.op() == Op::And);
    if !conjuncts.iter().any(is_disjunction) {
        return None;
    }
    let mut denied: Members =
        conjuncts.iter().filter(|own| own.op() == Op::Not).map(|own| own.operands()[0].clone()).collect();
    denied.sort_by_key(Term::rank);
    conjuncts.iter().enumerate().find_map(|(index, conjunct)| {
        let (Op::Not, [negated]) = conjunct.parts() else { return None };
        let (Op::And, inner) = negated.parts() else { return None };
        let is_refuted = |part: &Term| match part.parts() {
            (Op::Not, [opposite]) => is_among(conjuncts, opposite),
            _ => is_among(&denied, part),
        };
        let simpler = if inner.iter().any(is_refuted) {
            Term::truth(true)
        } else if inner.iter().any(|part| is_among(conjuncts, part)) {
            gather(Op::And, 1, inner.iter().filter(|part| !is_among(conjuncts, part)).cloned().collect()).not()
        } else {
            return None;
        };
        let mut conjuncts = Members::from(conjuncts);
        conjuncts[index] = simpler;
        Some(gather(Op::And, 1, conjuncts))
    })
}

fn with_constant(op: Op, value: Term, constant: BitVec) -> Term {
    let width = value.width();
    let (zeros, ones) = value.known_bits();
    let changed = match op {
        Op::And => constant.or(&zeros).not(),
        Op::Or => constant.and(&ones.not()),
        _ => constant.clone(),
    };
    if !changed.is_true() {
        return value;
    }
    if constant == identity(op, width).not() {
        return if op == Op::Xor { value.not() } else { constant.into() };
    }
    let as_slices = op != Op::Xor || constant == BitVec::signed_min(width);
    let cuts =
        if value.op() == Op::Concat { Some(boundaries(&[&value])) } else { runs(&constant).filter(|_| as_slices) };
    let constant = Term::from(constant);
    match cuts {
        Some(cuts) => join(segments(&cuts, &value, &constant).map(|(a, b)| Term::operate(op, a.width(), &[&a, &b]))),
        None if value.op() == op => {
            Term::node(op, width, &value.operands().iter().chain([&constant]).collect::<Vec<_>>())
        }
        None => super::normal(op, width, &value, &constant),
    }
}

/// Where the mask's runs of equal bits start and end, if they are few.
fn runs(mask: &BitVec) -> Option<Vec<u32>> {
    let mut cuts = vec![0];
    let mut changes = mask.xor(&mask.ashr(&mask.like(1)));
    while changes.is_true() && cuts.len() < MAX_RUNS {
        cuts.push(changes.trailing_zeros().low_u64() as u32 + 1);
        changes = changes.and(&changes.sub(&mask.like(1)));
    }
    cuts.push(mask.width());
    (!changes.is_true()).then_some(cuts)
}

/// Where a piece of any of the terms starts or ends.
pub fn boundaries(terms: &[&Term]) -> Vec<u32> {
    let mut cuts: Vec<_> = terms.iter().flat_map(|term| pieces(term)).map(|(offset, _)| offset).collect();
    cuts.push(terms[0].width());
    cuts.sort_unstable();
    cuts.dedup();
    cuts
}

pub fn segments(cuts: &[u32], a: &Term, b: &Term) -> impl Iterator<Item = (Term, Term)> {
    cuts.windows(2).map(move |cut| (a.extract(cut[0], cut[1] - cut[0]), b.extract(cut[0], cut[1] - cut[0])))
}

/// Combines concatenations whose symbolic pieces do not overlap.
fn by_segments(op: Op, a: &Term, b: &Term) -> Option<Term> {
    let has_constant = |term: &Term| pieces(term).any(|(_, piece)| piece.is_constant());
    if !has_constant(a) || !has_constant(b) {
        return None;
    }
    let segments: Vec<_> = segments(&boundaries(&[a, b]), a, b).collect();
    let share_padding = segments.last().is_some_and(|(a, b)| a.is_constant() && b.is_constant()) && segments.len() == 2;
    (share_padding || segments.iter().all(|(a, b)| a.is_constant() || b.is_constant()))
        .then(|| join(segments.iter().map(|(a, b)| Term::operate(op, a.width(), &[a, b]))))
}

pub fn select(condition: &Term, then: &Term, otherwise: &Term) -> Option<Term> {
    if condition.is_constant() {
        return Some(condition.select(then, otherwise));
    }
    if then == otherwise {
        return Some(then.clone());
    }
    match condition.parts() {
        (Op::Not, [opposite]) => return Some(opposite.select(otherwise, then)),
        (Op::Equals, sides) if sides.contains(then) && sides.contains(otherwise) => return Some(otherwise.clone()),
        _ => {}
    }
    let given = |arm: &Term, holds: bool| match arm.parts() {
        _ if arm == condition => Some(Term::truth(holds)),
        (Op::Not, [opposite]) if opposite == condition => Some(Term::truth(!holds)),
        (Op::Select, [same, a, b]) if same == condition => Some(if holds { a } else { b }.clone()),
        _ => None,
    };
    if let Some(then) = given(then, true) {
        return Some(condition.select(&then, otherwise));
    }
    if let Some(otherwise) = given(otherwise, false) {
        return Some(condition.select(then, &otherwise));
    }
    match (then.width(), then.as_u64(), otherwise.as_u64()) {
        (1, Some(1), _) => Some(condition.or(otherwise)),
        (1, Some(_), _) => Some(condition.not().and(otherwise)),
        (1, _, Some(1)) => Some(condition.implies(then)),
        (1, _, Some(_)) => Some(condition.and(then)),
        _ => None,
    }
}
