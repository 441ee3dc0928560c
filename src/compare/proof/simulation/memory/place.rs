//! The bytes of an access, as an address with its constant part set apart.

use crate::compare::proof::simulation::values::Datum;
use crate::domain::{Bits, Op, Term};

/// An address that chooses among more is taken as a whole.
const MAX_ARMS: usize = 4;
/// A larger constant stays in the base, so that distances cannot overflow.
const MAX_OFFSET: u64 = 1 << 48;

/// Its terms are well defined.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub object: Term,
    pub base: Term,
    pub offset: i64,
    pub size: u64,
}

impl Place {
    pub fn new(pointer: &Datum, size: u64) -> Self {
        let constant = match pointer.bits.parts() {
            (Op::Constant, _) => pointer.bits.as_u64(),
            (Op::Add, [_, last]) => last.as_u64(),
            (Op::Sub, [first, _]) => first.as_u64(),
            _ => None,
        };
        let offset = constant.map(|own| own as i64).filter(|own| own.unsigned_abs() < MAX_OFFSET).unwrap_or(0);
        Self { object: pointer.object.clone(), base: pointer.advanced(-offset).bits, offset, size }
    }

    pub fn pointer(&self) -> Datum {
        Datum::pointer(self.base.clone(), self.object.clone()).advanced(self.offset)
    }

    pub fn end(&self) -> i64 {
        self.offset + self.size as i64
    }

    pub fn range(&self) -> std::ops::Range<i64> {
        self.offset..self.end()
    }

    pub fn part(&self, range: std::ops::Range<i64>) -> Self {
        Self { offset: range.start, size: range.end.abs_diff(range.start), ..self.clone() }
    }

    /// Whether the two are a constant distance apart, and based on the same.
    pub fn is_beside(&self, other: &Self) -> bool {
        self.base == other.base && self.object == other.object
    }

    pub fn is_apart(&self, other: &Self) -> bool {
        self.base == other.base && (self.end() <= other.offset || other.end() <= self.offset)
    }

    /// The same, where the distance varies and its form shows its range.
    pub fn is_out_of_range(&self, other: &Self) -> bool {
        self.object == other.object && self.base != other.base && self.misses(other).is_true()
    }

    /// The condition that the two have no byte in common.
    pub fn misses(&self, other: &Self) -> Term {
        let gap = other.base.sub(&self.base).add(&self.base.like((other.offset - self.offset) as u128));
        gap.like(self.size.into()).ule(&gap).and(&gap.ule(&gap.like(other.size.into()).neg()))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.is_beside(other) && !self.is_apart(other)
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.is_beside(other) && self.offset <= other.offset && other.end() <= self.end()
    }

    /// The condition and the two places, where the address is a choice among a few.
    pub fn arms(&self) -> Option<(Term, [Self; 2])> {
        let (choice, rest) = match self.base.parts() {
            (Op::Add, [choice, rest] | [rest, choice]) if choice.op() == Op::Select && rest.op() != Op::Select => {
                (choice, rest.clone())
            }
            _ => (&self.base, self.base.like(0)),
        };
        let (condition, then, otherwise) = choice.as_select().filter(|_| count_arms(choice, MAX_ARMS) <= MAX_ARMS)?;
        let (then, otherwise) = (then.add(&rest), otherwise.add(&rest));
        let objects = match self.object.as_select() {
            Some((same, then, otherwise)) if same == condition => [then, otherwise],
            _ => [self.object.clone(), self.object.clone()],
        };
        let place = |bits, object| Self::new(&Datum::pointer(bits, object).advanced(self.offset), self.size);
        let [first, second] = objects;
        Some((condition, [place(then, first), place(otherwise, second)]))
    }
}

fn count_arms(term: &Term, depth: usize) -> usize {
    match term.parts() {
        (Op::Select, [_, then, otherwise]) if depth > 0 => {
            count_arms(then, depth - 1) + count_arms(otherwise, depth - 1)
        }
        _ => 1,
    }
}
