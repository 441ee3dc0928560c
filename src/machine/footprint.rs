//! Sets of bytes, for the promises that relate one access to another.

use std::collections::BTreeMap;

use super::access::{Holder, Place};
use crate::domain::{Bits, Term};
use crate::memory::Tag;

impl Holder {
    /// One number for a holder that is not symbolic.
    pub fn key(&self) -> Option<Tag> {
        match self {
            Self::Local(tag) => Some(tag.with_loan(0)),
            Self::Outside(id) => id.as_u64().map(Tag::outside),
        }
    }

    pub fn is(&self, other: &Self) -> Term {
        match (self, other) {
            (Self::Outside(a), Self::Outside(b)) => a.equals(b),
            _ => Term::truth(self.key() == other.key()),
        }
    }
}

impl Place {
    pub fn overlaps(&self, other: &Self) -> Term {
        let same = self.holder.is(&other.holder);
        if same.is_false() || self.size == 0 || other.size == 0 {
            return Term::truth(false);
        }
        let distance = self.offset.sub(&other.offset).add(&self.offset.like((self.size - 1).into()));
        same.and(&distance.ult(&distance.like(u128::from(self.size) + u128::from(other.size) - 1)))
    }

    pub fn byte(&self, index: u64) -> Self {
        Self { offset: self.offset.add(&self.offset.like(index.into())), size: 1, ..self.clone() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Footprint {
    /// From an object and a start to the end. The ranges are apart and do not touch.
    known: BTreeMap<(Tag, u64), u64>,
    symbolic: Vec<Place>,
}

impl Footprint {
    pub fn is_empty(&self) -> bool {
        self.known.is_empty() && self.symbolic.is_empty()
    }

    pub fn insert(&mut self, place: &Place) {
        let (Some(object), Some(mut start)) = (place.holder.key(), place.offset.as_u64()) else {
            return self.symbolic.push(place.clone());
        };
        let mut end = start.saturating_add(place.size);
        while let Some((&(_, other), &other_end)) = self.known.range((object, 0)..=(object, end)).next_back() {
            if other_end < start {
                break;
            }
            if other <= start && end <= other_end {
                return;
            }
            self.known.remove(&(object, other));
            (start, end) = (start.min(other), end.max(other_end));
        }
        self.known.insert((object, start), end);
    }

    pub fn overlaps(&self, place: &Place) -> Term {
        let any = |any: Term, other: &Place| any.or(&other.overlaps(place));
        match (place.holder.key(), place.offset.as_u64()) {
            (Some(object), Some(start)) => {
                let last = self.known.range((object, 0)..(object, start.saturating_add(place.size))).next_back();
                self.symbolic.iter().fold(Term::truth(last.is_some_and(|(_, end)| *end > start)), any)
            }
            _ => self.places().iter().fold(Term::truth(false), any),
        }
    }

    pub fn places(&self) -> Vec<Place> {
        let known = self.known.iter().map(|(&(tag, start), end)| Place {
            holder: crate::memory::Provenance::Known(tag).outside_id().map_or(Holder::Local(tag), Holder::Outside),
            offset: Term::constant(64, start.into()),
            size: end - start,
            loan: None,
        });
        known.chain(self.symbolic.iter().cloned()).collect()
    }
}

/// What one party has read and written.
#[derive(Clone, Debug, Default)]
pub struct Accesses {
    pub read: Footprint,
    pub written: Footprint,
}

impl Accesses {
    pub fn insert(&mut self, place: &Place, writes: bool) {
        if writes { &mut self.written } else { &mut self.read }.insert(place);
    }

    /// Whether a new access and one of these overlap, with a write on either side.
    pub fn conflicts(&self, place: &Place, writes: bool) -> Term {
        let written = self.written.overlaps(place);
        if writes { written.or(&self.read.overlaps(place)) } else { written }
    }
}
