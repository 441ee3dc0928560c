//! One byte of memory, as the rules see it.

use std::rc::Rc;

use super::{Lane, Provenance, Renaming, Tag};
use crate::domain::{Bits, Term};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Byte {
    Undef,
    Poison,
    /// Plain data, or a byte of a pointer's address.
    Known(u8, Tag),
    /// Anything else. Its `poison` is 8 bits wide, since `<8 x i1>` has poison lane by lane.
    Term(Rc<Lane>),
}

impl Byte {
    pub fn plain(value: u8) -> Self {
        Self::Known(value, Tag::NONE)
    }

    pub fn new(bits: Term, poison_mask: Term, provenance: Provenance) -> Self {
        match (bits.as_u64(), poison_mask.as_u64(), provenance.as_tag()) {
            (_, Some(0xff), _) => Self::Poison,
            (Some(value), Some(0), Some(tag)) => Self::Known(value as u8, tag),
            _ => Self::Term(Rc::new(Lane { bits, poison: poison_mask, provenance })),
        }
    }

    /// Its bits, poison mask and provenance. `undef` gives the bits of an undef byte.
    pub fn parts(&self, undef: impl FnOnce() -> Term) -> Lane {
        let byte = |value: u8| Term::constant(8, value.into());
        match self {
            Self::Undef => Lane { bits: undef(), poison: byte(0), provenance: Provenance::NONE },
            Self::Poison => Lane { bits: byte(0), poison: byte(0xff), provenance: Provenance::NONE },
            Self::Known(value, tag) => {
                Lane { bits: byte(*value), poison: byte(0), provenance: Provenance::Known(*tag) }
            }
            Self::Term(parts) => Lane::clone(parts),
        }
    }

    pub fn select(condition: &Term, then: &Self, otherwise: &Self, fresh: &mut dyn FnMut(u32) -> Term) -> Self {
        if condition.is_true() || then == otherwise {
            return then.clone();
        }
        if condition.is_false() {
            return otherwise.clone();
        }
        let parts = Lane::select(condition, &then.parts(|| fresh(8)), &otherwise.parts(|| fresh(8)));
        Self::new(parts.bits, parts.poison, parts.provenance)
    }

    pub fn renamed(&self, renaming: &mut Renaming<impl FnMut(u32) -> Term>) -> Self {
        match self {
            Self::Term(parts) if parts.has_loose() => Self::Term(Rc::new(renaming.lane(parts))),
            _ => self.clone(),
        }
    }

    pub fn provenance(&self) -> Provenance {
        match self {
            Self::Known(_, tag) => Provenance::Known(*tag),
            Self::Term(parts) => parts.provenance.clone(),
            Self::Undef | Self::Poison => Provenance::NONE,
        }
    }
}
