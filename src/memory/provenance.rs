//! Which object a pointer may access, and under which argument's promises.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::ID_WIDTH;
use crate::domain::{Bits, Term};

/// Provenance in one word whose top bit is clear.
///
/// From the low end: the object's index (24 bits), how often that index was reused (15), whether
/// the object belongs to the caller's world (1), and the loan that the pointer is based on (23).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Tag(pub u64);

impl Tag {
    /// Integers and null.
    pub const NONE: Self = Self(0);
    /// From `inttoptr`: any exposed object.
    pub const WILDCARD: Self = Self(1);
    pub const MAX_INDEX: usize = (1 << 24) - 1;
    pub const MAX_LOAN: u32 = (1 << 23) - 1;
    const GENERATION: u64 = 1 << 24;
    const OUTSIDE: u64 = 1 << 39;
    pub const LOAN_SHIFT: u32 = 40;

    pub fn outside(id: u64) -> Self {
        if id == 0 { Self::NONE } else { Self(Self::OUTSIDE | id) }
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize & Self::MAX_INDEX
    }

    pub fn is_outside(self) -> bool {
        self.0 & Self::OUTSIDE != 0
    }

    /// Whether it names an object that this execution allocated.
    pub fn is_local(self) -> bool {
        !self.is_outside() && self.index() > Self::WILDCARD.index()
    }

    /// The tag of the next object at this index, unless the generations have run out.
    #[inline(always)]
    pub fn successor(self) -> Option<Self> {
        Some(Self(self.0 + Self::GENERATION)).filter(|next| !next.is_outside())
    }

    /// Zero for none.
    #[inline(always)]
    pub fn loan(self) -> u32 {
        (self.0 >> Self::LOAN_SHIFT) as u32
    }

    #[inline(always)]
    pub fn with_loan(self, loan: u32) -> Self {
        Self(self.0 & ((1 << Self::LOAN_SHIFT) - 1) | u64::from(loan) << Self::LOAN_SHIFT)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Provenance {
    Known(Tag),
    /// One of the world's objects, where the input is symbolic. The number is its loan.
    Outside(Rc<(Term, u32)>),
    /// The first where the condition holds, else the second.
    Either(Rc<(Term, Provenance, Provenance)>),
}

impl Provenance {
    pub const NONE: Self = Self::Known(Tag::NONE);

    pub fn outside(id: Term) -> Self {
        match id.as_u64() {
            Some(id) => Self::Known(Tag::outside(id)),
            None => Self::Outside(Rc::new((id, 0))),
        }
    }

    pub fn select(condition: &Term, then: &Self, otherwise: &Self) -> Self {
        if condition.is_true() || then == otherwise {
            then.clone()
        } else if condition.is_false() {
            otherwise.clone()
        } else {
            Self::Either(Rc::new((condition.clone(), then.clone(), otherwise.clone())))
        }
    }

    pub fn is_none(&self) -> bool {
        *self == Self::NONE
    }

    pub fn as_tag(&self) -> Option<Tag> {
        match self {
            Self::Known(tag) => Some(*tag),
            _ => None,
        }
    }

    /// The world's name for the object, if this is a leaf that belongs to the world.
    pub fn outside_id(&self) -> Option<Term> {
        match self {
            Self::Known(tag) if tag.is_outside() => Some(Term::constant(ID_WIDTH, tag.index() as u128)),
            Self::Outside(outside) => Some(outside.0.clone()),
            _ => None,
        }
    }

    /// The loan of a leaf.
    pub fn loan(&self) -> u32 {
        match self {
            Self::Known(tag) => tag.loan(),
            Self::Outside(outside) => outside.1,
            Self::Either(_) => 0,
        }
    }

    pub fn with_loan(&self, loan: u32) -> Self {
        self.map(&mut |leaf| match leaf {
            Self::Known(tag) => Self::Known(tag.with_loan(loan)),
            Self::Outside(outside) => Self::Outside(Rc::new((outside.0.clone(), loan))),
            Self::Either(_) => leaf.clone(),
        })
    }

    /// Rewrites each leaf.
    pub fn map(&self, leaf: &mut dyn FnMut(&Self) -> Self) -> Self {
        let Self::Either(either) = self else { return leaf(self) };
        Self::select(&either.0, &either.1.map(leaf), &either.2.map(leaf))
    }

    /// Rewrites each condition, and each name of an object, that has undef in it.
    pub fn map_loose(&self, rewrite: &mut dyn FnMut(&Term) -> Term) -> Self {
        match self {
            Self::Either(either) => {
                let condition = if either.0.has_loose() { rewrite(&either.0) } else { either.0.clone() };
                Self::select(&condition, &either.1.map_loose(rewrite), &either.2.map_loose(rewrite))
            }
            Self::Outside(outside) if outside.0.has_loose() => Self::outside(rewrite(&outside.0)).with_loan(outside.1),
            _ => self.clone(),
        }
    }

    /// What `leaf` gives for the leaf that the conditions pick.
    pub fn fold(&self, leaf: &mut dyn FnMut(&Self) -> Term) -> Term {
        match self {
            Self::Either(either) => either.0.select(&either.1.fold(leaf), &either.2.fold(leaf)),
            _ => leaf(self),
        }
    }

    pub fn all_leaves(&self) -> SmallVec<[&Self; 2]> {
        match self {
            Self::Either(either) => either.1.all_leaves().into_iter().chain(either.2.all_leaves()).collect(),
            _ => smallvec![self],
        }
    }

    pub fn for_each_tag(&self, visit: &mut dyn FnMut(Tag)) {
        match self {
            Self::Known(tag) => visit(*tag),
            Self::Outside(_) => {}
            Self::Either(either) => {
                either.1.for_each_tag(visit);
                either.2.for_each_tag(visit);
            }
        }
    }

    pub fn has_loose(&self) -> bool {
        match self {
            Self::Either(either) => either.0.has_loose() || either.1.has_loose() || either.2.has_loose(),
            Self::Outside(outside) => outside.0.has_loose(),
            Self::Known(_) => false,
        }
    }

    /// Whether undef picks the leaf.
    pub fn has_loose_fork(&self) -> bool {
        matches!(self, Self::Either(either) if either.0.has_loose() || either.1.has_loose_fork() || either.2.has_loose_fork())
    }

    /// How many leaves it has, counted no further than `limit`.
    pub fn leaves(&self, limit: usize) -> usize {
        match self {
            Self::Either(either) if limit > 1 => {
                let first = either.1.leaves(limit - 1);
                first + either.2.leaves(limit - first)
            }
            _ => 1,
        }
    }
}
