//! Smaller terms for the same set of values, when a term's loose variables occur nowhere else.
//!
//! Bits that some private variable can set at will are *free*. They are followed up through the term
//! for as long as each has one reader, and get a new variable where that ends.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::model::Tape;
use super::walk::Listing;
use super::{BitVec, Bits, Op, Term, Variable, VariableKind};

/// Every term with so few loose bits is enumerated, and larger terms with up to the second number.
const FEW_BITS: u32 = 4;
const MAX_BITS: u32 = 12;
const LARGE_TERM: usize = 16;
const MAX_ENUMERATION_STEPS: usize = 1 << 17;

type Fresh<'a> = &'a mut dyn FnMut(u32) -> Term;

/// A smaller term that takes the same values under its loose variables, for each value of everything else.
pub fn collapse(term: &Term, fresh: Fresh) -> Option<Term> {
    if !term.has_loose() || term.as_variable().is_some() {
        return None;
    }
    if is_least(term) {
        return None;
    }
    let shaped = shape_of(term, fresh).into_term(fresh);
    let listed = values(&shaped).and_then(|values| one_of(values, fresh));
    let sized = [Some(shaped), listed].into_iter().flatten().map(|own| (own.size(), own));
    sized.min_by_key(|(size, _)| *size).filter(|(size, _)| *size < term.size()).map(|(_, smaller)| smaller)
}

/// Whether it is one of two constants, or a variable among constants, as most results of [`collapse`] are.
fn is_least(term: &Term) -> bool {
    let mut open = term.operands().iter().filter(|operand| !operand.is_constant());
    let has_one_variable = open.next().is_some_and(|own| own.as_variable().is_some()) && open.next().is_none();
    has_one_variable && (term.op() == Op::Concat || term.op() == Op::Select && term.width() > 1)
}

impl Term {
    /// The bits that are set and the bits that are undef, if that describes the values exactly.
    pub fn undef_mask(&self) -> Option<(BitVec, BitVec)> {
        let mut id = u32::MAX;
        let Shape { rest, free } = shape_of(self, &mut |width| {
            id -= 1;
            Term::variable(Variable { kind: VariableKind::Loose, id, width })
        });
        Some((rest.as_constant()?.clone(), free))
    }
}

/// The values of `rest`, which is zero in the free bits, with those set in every way.
#[derive(Clone)]
struct Shape {
    rest: Term,
    free: BitVec,
}

impl Shape {
    fn new(value: &Term, free: BitVec) -> Self {
        Self { rest: value.and(&free.not().into()), free }
    }

    fn bound(value: Term) -> Self {
        Self { free: BitVec::zero(value.width()), rest: value }
    }

    fn any(width: u32) -> Self {
        Self { rest: Term::zero(width), free: BitVec::ones(width) }
    }

    fn is_any(&self) -> bool {
        !self.free.not().is_true()
    }

    /// How many bits lie below the run of free bits at the top.
    fn bound_width(&self) -> u32 {
        self.free.width() - self.free.not().leading_zeros().low_u64() as u32
    }

    fn extract(&self, low: u32, width: u32) -> Self {
        Self { rest: self.rest.extract(low, width), free: self.free.extract(low, width) }
    }

    fn into_term(self, fresh: Fresh) -> Term {
        if !self.free.is_true() {
            return self.rest;
        }
        if self.is_any() {
            return fresh(self.free.width());
        }
        let (low, spare) = (self.free.trailing_zeros(), self.free.leading_zeros());
        let width = self.free.width();
        let bits = fresh(width - (low.low_u64() + spare.low_u64()) as u32);
        self.rest.or(&bits.zext(width).shl(&low.into()).and(&self.free.into()))
    }
}

fn shape_of(root: &Term, fresh: Fresh) -> Shape {
    let listing = Listing::of(std::slice::from_ref(root), Term::has_loose);
    let mut shapes: Vec<Shape> = Vec::with_capacity(listing.order.len());
    for (term, is_shared) in listing.order.iter().zip(shared_terms(&listing)) {
        let shape =
            |own: &Term| listing.position(own).map_or_else(|| Shape::bound(own.clone()), |at| shapes[at].clone());
        let operands: SmallVec<[_; 3]> = term.operands().iter().map(shape).collect();
        let own = propagate(term, &operands, fresh).unwrap_or_else(|| {
            let operands: SmallVec<[_; 3]> = operands.into_iter().map(|operand| operand.into_term(fresh)).collect();
            Shape::bound(term.with_operands(&operands.iter().collect::<SmallVec<[_; 3]>>()))
        });
        shapes.push(if is_shared { Shape::bound(own.into_term(fresh)) } else { own });
    }
    shapes.pop().unwrap_or_else(|| Shape::bound(root.clone()))
}

/// For each term, whether one of its bits has two readers.
fn shared_terms(listing: &Listing) -> Vec<bool> {
    // Each is a term's position, and the first and the number of the bits that are read.
    let mut reads: SmallVec<[(usize, u32, u32); 16]> = SmallVec::new();
    for reader in &listing.order {
        for operand in reader.operands() {
            let (low, width) =
                if let Op::Extract(low) = reader.op() { (low, reader.width()) } else { (0, operand.width()) };
            reads.extend(listing.position(operand).map(|at| (at, low, width)));
        }
    }
    reads.sort_unstable();
    let mut shared = vec![false; listing.order.len()];
    for (&(at, low, width), &(next, next_low, _)) in reads.iter().zip(reads.iter().skip(1)) {
        shared[at] |= at == next && low + width > next_low;
    }
    shared
}

/// The shape of an operation's result, if free bits survive it.
fn propagate(term: &Term, operands: &[Shape], fresh: Fresh) -> Option<Shape> {
    let (op, width) = (term.op(), term.width());
    if term.as_variable().is_some() {
        return Some(Shape::any(width));
    }
    if !operands.iter().any(|operand| operand.free.is_true()) {
        return None;
    }
    let on_rests = || term.with_operands(&operands.iter().map(|operand| &operand.rest).collect::<SmallVec<[_; 3]>>());
    let frees: SmallVec<[_; 3]> = operands.iter().map(|operand| &operand.free).collect();
    let union = || frees.iter().fold(frees[0].like(0), |all, free| all.or(free));
    match (op, operands) {
        (Op::Extract(_) | Op::Concat, _) => Some(Shape { rest: on_rests(), free: op.apply(width, &frees) }),
        (Op::SExt, [a]) if !a.free.is_negative() => Some(Shape { rest: on_rests(), free: a.free.zext(width) }),
        (Op::Not | Op::Xor, _) => Some(Shape::new(&on_rests(), union())),
        (Op::And | Op::Or, _) => Some(Shape::new(&on_rests(), surviving(op, union(), operands)?)),
        (Op::Add | Op::Sub, [a, b]) => with_free_top(op, a.bound_width().min(b.bound_width()), [a, b], fresh),
        (Op::Mul, [a, b]) => product(a, b).or_else(|| product(b, a)),
        (Op::UDiv | Op::URem | Op::SDiv | Op::SRem | Op::Shl | Op::LShr | Op::AShr, [a, b]) => {
            (a.is_any() && b.is_any()).then(|| a.clone())
        }
        (Op::Equals, [a, b]) => {
            Some(possibly(Shape::new(&a.rest, union()).rest.equals(&Shape::new(&b.rest, union()).rest), fresh))
        }
        (Op::Ult | Op::Slt, [a, b]) if a.is_any() || b.is_any() => {
            let least = if op == Op::Slt { Term::signed_min(a.rest.width()) } else { a.rest.like(0) };
            let (other, extreme) = if a.is_any() { (b, least) } else { (a, least.not()) };
            let can_hold = if other.free.is_true() { Term::truth(true) } else { other.rest.differs(&extreme) };
            Some(possibly(can_hold, fresh))
        }
        (Op::Select, [condition, a, b]) => select(condition, a, b, fresh),
        (Op::ReplaceNan(format), [result, nan]) if result.rest.is_nan(format).is_true() && !result.free.is_true() => {
            Some(nan.clone())
        }
        _ => None,
    }
}

/// The free bits of an `And` or `Or`, unless one of them meets a symbolic bit.
fn surviving(op: Op, mut free: BitVec, operands: &[Shape]) -> Option<BitVec> {
    let mut symbolic = free.like(0);
    for operand in operands {
        let (zeros, ones) = operand.rest.known_bits();
        symbolic = symbolic.or(&zeros.or(&ones).not());
        let absorbing = if op == Op::And { zeros.and(&operand.free.not()) } else { ones };
        free = free.and(&absorbing.not());
    }
    (!free.and(&symbolic).is_true()).then_some(free)
}

/// A sum that is free from bit `low` up.
fn with_free_top(op: Op, low: u32, operands: [&Shape; 2], fresh: Fresh) -> Option<Shape> {
    let width = operands[0].free.width();
    if low == 0 || low == width {
        return (low == 0).then(|| Shape::any(width));
    }
    let [a, b] = operands.map(|operand| operand.extract(0, low).into_term(fresh));
    Some(Shape { rest: Term::operate(op, low, &[&a, &b]).zext(width), free: BitVec::ones(low).zext(width).not() })
}

/// Anything times a factor gives every multiple of the least power of two that may divide the factor last.
fn product(any: &Shape, factor: &Shape) -> Option<Shape> {
    let (zeros, ones) = factor.rest.known_bits();
    let lowest = ones.or(&factor.free).trailing_zeros();
    (any.is_any() && zeros.not().trailing_zeros() >= lowest)
        .then(|| Shape { rest: any.rest.clone(), free: any.free.shl(&lowest) })
}

/// A condition that can always be false, and true where `can_hold` is.
fn possibly(can_hold: Term, fresh: Fresh) -> Shape {
    if can_hold.is_true() { Shape::any(1) } else { Shape::bound(can_hold.and(&fresh(1))) }
}

fn select(condition: &Shape, a: &Shape, b: &Shape, fresh: Fresh) -> Option<Shape> {
    if condition.is_any() {
        let covers = |a: &Shape, b: &Shape| {
            !b.free.and(&a.free.not()).is_true() && Shape::new(&b.rest, a.free.clone()).rest == a.rest
        };
        if let Some((larger, _)) = [(a, b), (b, a)].into_iter().find(|(a, b)| covers(a, b)) {
            return Some(larger.clone());
        }
        let difference = a.rest.xor(&b.rest);
        if let Some(bit) = difference.as_constant().filter(|bits| bits.count_ones().low_u64() == 1 && a.free == b.free)
        {
            return Some(Shape::new(&a.rest, a.free.or(bit)));
        }
    }
    (a.free == b.free)
        .then(|| Shape { rest: condition.clone().into_term(fresh).select(&a.rest, &b.rest), free: a.free.clone() })
}

/// Every value, if the term has few loose bits and nothing else.
fn values(term: &Term) -> Option<BTreeSet<BitVec>> {
    if term.has_fixed() || term.has_input() || term.has_transcendental() || term.depth() < 3 {
        return None;
    }
    let mut tape = Tape::new(std::slice::from_ref(term));
    let size = tape.terms().len();
    let bits =
        tape.terms().filter_map(Term::as_variable).fold(0u32, |sum, variable| sum.saturating_add(variable.width));
    if bits > if size < LARGE_TERM { FEW_BITS } else { MAX_BITS } || size << bits > MAX_ENUMERATION_STEPS {
        return None;
    }
    let mut values = BTreeSet::new();
    for mut assignment in 0..1u128 << bits {
        let next_variable = |variable: &Term, _: &[&BitVec]| {
            let value = BitVec::constant(variable.width(), assignment);
            assignment >>= variable.width();
            value
        };
        values.extend(tape.run(next_variable).cloned());
    }
    Some(values)
}

/// A term with exactly these values, if they follow a pattern or are few.
fn one_of(values: BTreeSet<BitVec>, fresh: Fresh) -> Option<Term> {
    let (first, last, count) = (values.first()?, values.last()?, values.len() as u64);
    let free = values.iter().fold(first.like(0), |free, value| free.or(&value.xor(first)));
    if count.is_power_of_two() && u64::from(count.ilog2()) == free.count_ones().low_u64() {
        return Some(Shape::new(&first.clone().into(), free).into_term(fresh));
    }
    let index = fresh((count - 1).ilog2() + 1);
    if last.sub(first).to_u64() == Some(count - 1) {
        let offset = index.ule(&index.like((count - 1).into())).select(&index, &index.like(0));
        return Some(offset.zext(first.width()).add(&first.clone().into()));
    }
    let choose = |otherwise, (value, position): (&BitVec, u128)| {
        index.equals(&index.like(position)).select(&value.clone().into(), &otherwise)
    };
    (values.len() <= LARGE_TERM).then(|| values.iter().zip(0..).skip(1).fold(first.clone().into(), choose))
}
