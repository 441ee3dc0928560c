//! Values in a proof, where any input may be a set of values.
//!
//! An unknown set is a *source*. A term mentions it through *elements*, variables that each stand for any member. What
//! BEFORE guarantees holds for all elements, and what AFTER needs is shown for all. Two uses of one value get different
//! elements where they meet. Each source also has a *witness*, one member that stays the same. A value is well defined
//! if it equals its own witness, and addresses and branches go by that.

mod fitting;
pub mod members;
mod names;
mod refinement;

pub use names::Names;
use smallvec::SmallVec;

use crate::domain::{Bits, Term};
use crate::memory::ID_WIDTH;

/// A scalar, or a byte of memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Datum {
    pub bits: Term,
    pub poison: Term,
    /// What a pointer is based on, and zero for anything else. Equal terms are based on the same argument too.
    pub object: Term,
}

/// The lanes of a value.
pub type Data = SmallVec<[Datum; 1]>;

impl Datum {
    pub fn number(bits: Term) -> Self {
        Self::pointer(bits, Term::zero(ID_WIDTH))
    }

    pub fn pointer(bits: Term, object: Term) -> Self {
        Self { bits, poison: Term::truth(false), object }
    }

    pub fn poison(width: u32) -> Self {
        Self { poison: Term::truth(true), ..Self::number(Term::zero(width)) }
    }

    pub fn select(condition: &Term, then: &Self, otherwise: &Self) -> Self {
        if then == otherwise {
            return then.clone();
        }
        // The bits of poison mean nothing, so the other arm's will do.
        let [shown, other] =
            [(then, otherwise), (otherwise, then)].map(|(own, other)| if own.poison.is_true() { other } else { own });
        Self {
            bits: condition.select(&shown.bits, &other.bits),
            poison: condition.select(&then.poison, &otherwise.poison),
            object: condition.select(&shown.object, &other.object),
        }
    }

    pub fn terms(&self) -> [&Term; 3] {
        [&self.bits, &self.poison, &self.object]
    }

    pub fn is_set(&self) -> bool {
        self.terms().into_iter().any(Term::has_element)
    }

    pub fn advanced(&self, bytes: i64) -> Self {
        Self { bits: self.bits.add(&self.bits.like(bytes as u128)), ..self.clone() }
    }
}

/// Rewrites the terms of all the lanes at once.
pub fn rewritten(data: &[Datum], rewrite: impl FnOnce(&[Term]) -> Vec<Term>) -> Data {
    let terms: Vec<Term> = data.iter().flat_map(Datum::terms).cloned().collect();
    let datum = |own: &[Term]| Datum { bits: own[0].clone(), poison: own[1].clone(), object: own[2].clone() };
    rewrite(&terms).chunks(3).map(datum).collect()
}
