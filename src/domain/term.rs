//! Symbolic values: constants held inline, and operations shared through a per-thread table.
//!
//! Two terms of one thread are equal exactly when they have the same structure. The table holds no
//! term alive, and nothing here recurses deeply.

use std::cell::{Cell, RefCell};
use std::collections::hash_map::Entry;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::{Rc, Weak};

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::facts::Facts;
use super::{BitVec, Bits, Op, Variable, VariableKind};

#[derive(Clone)]
pub struct Term(Repr);

#[derive(Clone)]
enum Repr {
    Constant(BitVec),
    Node(Rc<Node>),
}

const _: () = assert!(size_of::<Term>() == 24);

struct Node {
    op: Op,
    operands: SmallVec<[Term; 2]>,
    /// Of the structure alone, so that it is the same in every run.
    hash: u64,
    depth: u32,
    contents: Contents,
    summands: u8,
    facts: Facts,
}

bitflags::bitflags! {
    /// What occurs somewhere in a term.
    #[derive(Clone, Copy)]
    struct Contents: u8 {
        const LOOSE = 1;
        const FIXED = 2;
        const INPUT = 4;
        const TRANSCENDENTAL = 8;
        const ELEMENT = 16;
    }
}

/// A term up to this depth is dropped by recursion, which is quicker.
const RECURSIVE_DROP: u32 = 32;

thread_local! {
    static NODES: RefCell<FxHashMap<u64, SmallVec<[Weak<Node>; 1]>>> = RefCell::default();
    static BUILT: Cell<u64> = const { Cell::new(0) };
}

impl Term {
    pub fn variable(variable: Variable) -> Self {
        Self::node(Op::Variable(variable), variable.width, &[])
    }

    /// An uninterpreted function's result. One name always has one signature.
    pub fn input(name: u64, width: u32, arguments: &[Term]) -> Self {
        Self::node(Op::Input(name), width, &arguments.iter().collect::<Vec<_>>())
    }

    /// How many this thread has built so far. It measures symbolic work alike in every run, as a clock does not.
    pub fn built() -> u64 {
        BUILT.get()
    }

    /// The operation as it stands, or a constant if its operands' facts leave one value.
    pub(super) fn node(op: Op, width: u32, operands: &[&Term]) -> Self {
        BUILT.set(BUILT.get() + 1);
        let hash = FxBuildHasher.hash_one((op, width, operands));
        let is_same = |node: &Rc<Node>| {
            node.op == op && node.facts.width() == width && node.operands.iter().eq(operands.iter().copied())
        };
        let known = NODES.with_borrow(|nodes| nodes.get(&hash)?.iter().filter_map(Weak::upgrade).find(is_same));
        if let Some(node) = known {
            return Self(Repr::Node(node));
        }
        let facts = Facts::of(op, width, operands);
        if facts.min == facts.max {
            return facts.min.into();
        }
        let own = match op {
            Op::Variable(Variable { kind: VariableKind::Loose, .. }) => Contents::LOOSE,
            Op::Variable(variable) if variable.is_element() => Contents::FIXED | Contents::ELEMENT,
            Op::Variable(_) => Contents::FIXED,
            Op::Input(_) => Contents::INPUT,
            Op::Transcendental(..) => Contents::TRANSCENDENTAL,
            _ => Contents::empty(),
        };
        let node = Rc::new(Node {
            op,
            operands: operands.iter().copied().cloned().collect(),
            hash,
            depth: operands.iter().map(|operand| operand.depth()).max().unwrap_or(0) + 1,
            contents: operands.iter().fold(own, |all, operand| all | operand.contents()),
            summands: match op {
                Op::Add | Op::Sub => operands[0].summands().saturating_add(operands[1].summands()),
                _ => 1,
            },
            facts,
        });
        NODES.with_borrow_mut(|nodes| nodes.entry(hash).or_default().push(Rc::downgrade(&node)));
        Self(Repr::Node(node))
    }

    #[inline]
    fn as_node(&self) -> Option<&Node> {
        match &self.0 {
            Repr::Constant(_) => None,
            Repr::Node(node) => Some(node),
        }
    }

    #[inline]
    pub fn as_constant(&self) -> Option<&BitVec> {
        match &self.0 {
            Repr::Constant(value) => Some(value),
            Repr::Node(_) => None,
        }
    }

    #[inline]
    pub fn is_constant(&self) -> bool {
        self.as_constant().is_some()
    }

    #[inline]
    pub fn as_u64(&self) -> Option<u64> {
        self.as_constant()?.to_u64()
    }

    /// Whether this is a constant other than zero.
    #[inline]
    pub fn is_true(&self) -> bool {
        self.as_constant().is_some_and(BitVec::is_true)
    }

    /// Whether this is the constant zero.
    #[inline]
    pub fn is_false(&self) -> bool {
        self.as_constant().is_some_and(|value| !value.is_true())
    }

    /// The outermost operation and its operands.
    #[inline]
    pub fn parts(&self) -> (Op, &[Term]) {
        self.as_node().map_or((Op::Constant, &[]), |node| (node.op, &node.operands))
    }

    pub fn op(&self) -> Op {
        self.parts().0
    }

    pub fn operands(&self) -> &[Term] {
        self.parts().1
    }

    pub fn as_select(&self) -> Option<(Term, Term, Term)> {
        match self.parts() {
            (Op::Select, [condition, then, otherwise]) => Some((condition.clone(), then.clone(), otherwise.clone())),
            _ => None,
        }
    }

    pub fn as_variable(&self) -> Option<Variable> {
        if let Op::Variable(variable) = self.op() { Some(variable) } else { None }
    }

    pub fn as_input(&self) -> Option<(u64, &[Term])> {
        if let (Op::Input(name), arguments) = self.parts() { Some((name, arguments)) } else { None }
    }

    /// Zero for a constant.
    pub fn depth(&self) -> u32 {
        self.as_node().map_or(0, |node| node.depth)
    }

    /// The distinct subterms that are not constants.
    pub fn size(&self) -> usize {
        super::subterms_where(std::slice::from_ref(self), |_| true).len()
    }

    /// The bits that are certainly zero, and those that are certainly one.
    pub fn known_bits(&self) -> (BitVec, BitVec) {
        match &self.0 {
            Repr::Constant(value) => (value.not(), value.clone()),
            Repr::Node(node) => (node.facts.zeros.clone(), node.facts.ones.clone()),
        }
    }

    /// Unsigned bounds, both included.
    pub fn range(&self) -> (BitVec, BitVec) {
        match &self.0 {
            Repr::Constant(value) => (value.clone(), value.clone()),
            Repr::Node(node) => (node.facts.min.clone(), node.facts.max.clone()),
        }
    }

    pub(super) fn facts(&self) -> Facts {
        match &self.0 {
            Repr::Constant(value) => Facts::exactly(value),
            Repr::Node(node) => node.facts.clone(),
        }
    }

    #[inline]
    pub(super) fn bit_count(&self) -> u32 {
        match &self.0 {
            Repr::Constant(value) => value.width(),
            Repr::Node(node) => node.facts.width(),
        }
    }

    /// How many terms the additions and subtractions at the top join, constants aside.
    pub(super) fn summands(&self) -> u8 {
        self.as_node().map_or(0, |node| node.summands)
    }

    /// A key to sort by that is the same in every run. Constants come last.
    pub fn rank(&self) -> (bool, u64) {
        (self.is_constant(), self.as_node().map_or(0, |node| node.hash))
    }

    #[inline]
    fn contents(&self) -> Contents {
        self.as_node().map_or(Contents::empty(), |node| node.contents)
    }

    #[inline]
    pub fn has_loose(&self) -> bool {
        self.contents().contains(Contents::LOOSE)
    }

    pub fn has_fixed(&self) -> bool {
        self.contents().contains(Contents::FIXED)
    }

    pub fn has_element(&self) -> bool {
        self.contents().contains(Contents::ELEMENT)
    }

    pub fn has_input(&self) -> bool {
        self.contents().contains(Contents::INPUT)
    }

    pub fn has_transcendental(&self) -> bool {
        self.contents().contains(Contents::TRANSCENDENTAL)
    }

    fn show(&self, f: &mut fmt::Formatter, levels: u32) -> fmt::Result {
        match (&self.0, self.op()) {
            (Repr::Constant(value), _) => write!(f, "{value:?}"),
            (_, Op::Variable(Variable { kind, id, width })) => write!(f, "{kind:?}{id}:i{width}"),
            _ if levels == 0 => f.write_str("…"),
            (_, op) => {
                write!(f, "({op:?}:i{}", self.width())?;
                for operand in self.operands() {
                    f.write_str(" ")?;
                    operand.show(f, levels - 1)?;
                }
                f.write_str(")")
            }
        }
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        // The table is already gone if the thread is ending.
        let _ = NODES.try_with(|nodes| {
            if let Entry::Occupied(mut bucket) = nodes.borrow_mut().entry(self.hash) {
                bucket.get_mut().retain(|node| node.strong_count() > 0);
                if bucket.get().is_empty() {
                    bucket.remove();
                }
            }
        });
        if self.depth <= RECURSIVE_DROP {
            return;
        }
        while let Some(Term(repr)) = self.operands.pop() {
            if let Repr::Node(node) = repr
                && let Some(mut node) = Rc::into_inner(node)
            {
                self.operands.append(&mut node.operands);
            }
        }
    }
}

impl From<BitVec> for Term {
    #[inline]
    fn from(value: BitVec) -> Self {
        Self(Repr::Constant(value))
    }
}

impl PartialEq for Term {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Repr::Constant(a), Repr::Constant(b)) => a == b,
            (Repr::Node(a), Repr::Node(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl Eq for Term {}

impl Hash for Term {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Repr::Constant(value) => value.hash(state),
            Repr::Node(node) => state.write_u64(node.hash),
        }
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.show(f, 8)
    }
}

#[cfg(test)]
pub(super) fn live_nodes() -> usize {
    NODES.with_borrow(|nodes| nodes.len())
}
