//! Values as the machine's general path sees them: flat lists of lanes.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Provenance;
use crate::domain::{Bits, Term, Variable, rename_loose};
use crate::rules::Scalar;

/// A scalar. A pointer's bits are its address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lane {
    pub bits: Term,
    pub poison: Term,
    pub provenance: Provenance,
}

/// The scalars of a vector or an aggregate, in order.
pub type Value = SmallVec<[Lane; 1]>;

impl Lane {
    pub fn defined(bits: Term) -> Self {
        Self::pointer(bits, Provenance::NONE)
    }

    pub fn constant(width: u32, value: u64) -> Self {
        Self::defined(Term::constant(width, value.into()))
    }

    pub fn pointer(address: Term, provenance: Provenance) -> Self {
        Self { bits: address, poison: Term::truth(false), provenance }
    }

    pub fn poison(width: u32) -> Self {
        Self { poison: Term::truth(true), ..Self::constant(width, 0) }
    }

    pub fn width(&self) -> u32 {
        self.bits.width()
    }

    pub fn scalar(&self) -> Scalar<Term> {
        Scalar { bits: self.bits.clone(), poison: self.poison.clone() }
    }

    #[inline]
    pub fn poison_if(self, condition: &Term) -> Self {
        if condition.is_false() { self } else { Self { poison: self.poison.or(condition), ..self } }
    }

    pub fn select(condition: &Term, then: &Self, otherwise: &Self) -> Self {
        Self {
            bits: condition.select(&then.bits, &otherwise.bits),
            poison: condition.select(&then.poison, &otherwise.poison),
            provenance: Provenance::select(condition, &then.provenance, &otherwise.provenance),
        }
    }

    /// Whether it is a defined constant, with one object at the most.
    #[inline]
    pub fn is_known(&self) -> bool {
        self.bits.is_constant() && self.poison.is_false() && self.provenance.as_tag().is_some()
    }

    pub fn has_loose(&self) -> bool {
        self.bits.has_loose() || self.poison.has_loose() || self.provenance.has_loose()
    }
}

impl From<Scalar<Term>> for Lane {
    fn from(scalar: Scalar<Term>) -> Self {
        Self { bits: scalar.bits, poison: scalar.poison, provenance: Provenance::NONE }
    }
}

/// One use of a value: each loose variable gets one replacement, shared by all that is renamed.
pub struct Renaming<F> {
    replacements: FxHashMap<Variable, Term>,
    fresh: F,
}

impl<F: FnMut(u32) -> Term> Renaming<F> {
    /// `fresh` makes the replacement for a variable of the given width.
    pub fn new(fresh: F) -> Self {
        Self { replacements: FxHashMap::default(), fresh }
    }

    pub fn term(&mut self, term: &Term) -> Term {
        if !term.has_loose() {
            return term.clone();
        }
        let mut replace = |variable: Variable| {
            Some(self.replacements.entry(variable).or_insert_with(|| (self.fresh)(variable.width)).clone())
        };
        let renamed = term.as_variable().and_then(&mut replace);
        renamed.unwrap_or_else(|| rename_loose(std::slice::from_ref(term), &mut replace).remove(0))
    }

    pub fn lane(&mut self, lane: &Lane) -> Lane {
        Lane {
            bits: self.term(&lane.bits),
            poison: self.term(&lane.poison),
            provenance: lane.provenance.map_loose(&mut |term| self.term(term)),
        }
    }

    /// An undef of its own.
    pub fn fresh(&mut self, width: u32) -> Term {
        (self.fresh)(width)
    }
}
