//! The bytes that the caller and unknown code can see, as a history of changes over the world's.
//!
//! A clone is cheap, and is the memory as one event saw it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Byte, Contents, FIRST_ESCAPED, ID_WIDTH, Preparation, Question, Trait, World};
use crate::domain::{Bits, Term};
use crate::lower::{Promises, Shape};

/// A write to a stream changes its object as an event would that has this number, plus the bytes written so far.
pub const FIRST_STREAM_EVENT: u32 = 1 << 31;

/// The objects that one unknown call may read, or may write, or may free.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reach {
    /// Each object that it is passed, and whether it goes there.
    pub passed: Vec<(Term, Term)>,
    /// Whether it goes to objects that it knows some other way.
    pub others: Term,
    /// For each escaped local object, whether unknown code has kept a pointer to it.
    pub kept: Vec<Term>,
}

impl Reach {
    pub fn only(object: Term) -> Self {
        Self { passed: vec![(object, Term::truth(true))], others: Term::truth(false), kept: Vec::new() }
    }

    pub fn includes(&self, world: &mut dyn World, object: &Term) -> Term {
        let mut known = Term::truth(false);
        if !self.others.is_false() {
            known = object.sign_bit().or(&world.has(object, Trait::Hidden)).not();
            for (id, kept) in (FIRST_ESCAPED..).zip(&self.kept) {
                known = known.or(&kept.and(&object.equals(&object.like(id.into()))));
            }
        }
        self.passed.iter().fold(self.others.and(&known), |any, (id, goes)| any.or(&goes.and(&id.equals(object))))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Change {
    /// Stores to constant places, by object and offset.
    Bytes(BTreeMap<(u64, u64), Byte>),
    Store {
        object: Term,
        offset: Term,
        bytes: Vec<Byte>,
    },
    /// A whole local object starts afresh.
    Reset {
        object: u32,
        blank: Byte,
    },
    Call {
        event: u32,
        writes: Reach,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outside {
    /// The globals whose first contents are not the world's to say.
    pub initialized: BTreeMap<u32, Rc<Contents>>,
    changes: Vec<Rc<Change>>,
}

impl Outside {
    pub fn write(&mut self, object: &Term, offset: &Term, bytes: &[Byte]) {
        let (Some(id), Some(start)) = (object.as_u64(), offset.as_u64()) else {
            let store = Change::Store { object: object.clone(), offset: offset.clone(), bytes: bytes.to_vec() };
            return self.changes.push(Rc::new(store));
        };
        // An offset may be negative, and the bytes may go on past zero.
        let places = (0..).map(|index| (id, start.wrapping_add(index))).zip(bytes.iter().cloned());
        match self.changes.last_mut().filter(|last| matches!(***last, Change::Bytes(_))).map(Rc::make_mut) {
            Some(Change::Bytes(map)) => map.extend(places),
            _ => self.changes.push(Rc::new(Change::Bytes(places.collect()))),
        }
    }

    pub fn reset(&mut self, object: u32, blank: Byte) {
        self.changes.push(Rc::new(Change::Reset { object, blank }));
    }

    pub fn let_call_write(&mut self, event: u32, writes: Reach) {
        self.changes.push(Rc::new(Change::Call { event, writes }));
    }

    /// Tells the world what type is about to be read from bytes that it may have to supply.
    pub fn prepare(&self, world: &mut dyn World, object: &Term, offset: &Term, shape: &Shape, promises: &Promises) {
        let mut epoch = 0;
        for change in self.changes.iter().rev() {
            if let Change::Call { event, writes } = &**change
                && overwrites(world, *event, writes, object, offset).is_true()
            {
                epoch = event + 1;
                break;
            }
        }
        world.prepare(Preparation::Load { epoch, object, offset, shape, promises });
    }

    pub fn read(
        &self,
        world: &mut dyn World,
        object: &Term,
        offset: &Term,
        fresh: &mut dyn FnMut(u32) -> Term,
    ) -> Byte {
        // Newest first, up to one that certainly applies.
        let mut candidates: Vec<(Term, Byte)> = Vec::new();
        let is = |id: u64| object.equals(&object.like(id.into()));
        for change in self.changes.iter().rev() {
            let mut consider = |applies: Term, byte: &Byte| {
                if !applies.is_false() && !candidates.last().is_some_and(|(last, _)| last.is_true()) {
                    candidates.push((applies, byte.clone()));
                }
            };
            match &**change {
                Change::Bytes(map) => match (object.as_u64(), offset.as_u64()) {
                    (Some(id), Some(at)) => {
                        map.get(&(id, at)).into_iter().for_each(|byte| consider(Term::truth(true), byte))
                    }
                    _ => {
                        for (&(id, at), byte) in map {
                            consider(is(id).and(&offset.equals(&offset.like(at.into()))), byte);
                        }
                    }
                },
                Change::Store { object: stored, offset: start, bytes } => {
                    let (same, distance) = (object.equals(stored), offset.sub(start));
                    if same.is_false() {
                        continue;
                    }
                    if let Some(at) = distance.as_u64() {
                        bytes.get(at as usize).into_iter().for_each(|byte| consider(same.clone(), byte));
                    } else {
                        let mut low = 0;
                        for run in bytes.chunk_by(|first, next| first == next) {
                            let within = distance.sub(&distance.like(low)).ult(&distance.like(run.len() as u128));
                            consider(same.and(&within), &run[0]);
                            low += run.len() as u128;
                        }
                    }
                }
                Change::Reset { object, blank } => consider(is((*object).into()), blank),
                Change::Call { event, writes } => {
                    let applies = overwrites(world, *event, writes, object, offset);
                    if !applies.is_false() {
                        consider(applies, &world.byte(event + 1, object, offset, fresh));
                    }
                }
            }
            if candidates.last().is_some_and(|(last, _)| last.is_true()) {
                break;
            }
        }
        let oldest = match candidates.pop_if(|(applies, _)| applies.is_true()) {
            Some((_, byte)) => byte,
            None => match object.as_u64().and_then(|id| self.initialized.get(&(id as u32))) {
                Some(contents) if offset.as_u64().is_some_and(|at| at >= contents.len() as u64) => Byte::Poison,
                Some(contents) => contents.get_at(offset, fresh),
                None => world.byte(0, object, offset, fresh),
            },
        };
        candidates.iter().rev().fold(oldest, |older, (applies, byte)| Byte::select(applies, byte, &older, fresh))
    }

    /// The object and offset of each byte that the execution itself has stored, and what it stored.
    pub fn stores(&self) -> impl Iterator<Item = (Term, Term, &Byte)> {
        self.changes.iter().flat_map(|change| match &**change {
            Change::Bytes(map) => map
                .iter()
                .map(|(&(id, at), byte)| (Term::constant(ID_WIDTH, id.into()), Term::constant(64, at.into()), byte))
                .collect(),
            Change::Store { object, offset, bytes } => {
                (0..).zip(bytes).map(|(at, byte)| (object.clone(), offset.add(&offset.like(at)), byte)).collect()
            }
            Change::Reset { .. } | Change::Call { .. } => Vec::new(),
        })
    }

    /// The local objects whose lifetime started again after they escaped.
    pub fn resets(&self) -> impl Iterator<Item = u32> {
        self.changes.iter().filter_map(|change| match **change {
            Change::Reset { object, .. } => Some(object),
            _ => None,
        })
    }

    pub fn is_untouched(&self) -> bool {
        self.initialized.is_empty() && self.changes.is_empty()
    }

    pub fn has_same_history(&self, other: &Self) -> bool {
        self.changes == other.changes
    }

    pub fn hash_history(&self, hasher: &mut impl std::hash::Hasher) {
        std::hash::Hash::hash(&self.changes, hasher);
    }
}

fn overwrites(world: &mut dyn World, event: u32, writes: &Reach, object: &Term, offset: &Term) -> Term {
    let reached = writes.includes(world, object);
    if reached.is_false() {
        return reached;
    }
    // Every write to a stream changes the same bytes of its object, so only the last shows.
    let event = event.min(FIRST_STREAM_EVENT);
    let chosen = world.ask(Question::Overwrites { event }, &[object.clone(), offset.clone()], 1);
    reached.and(&world.has(object, Trait::ReadOnly).not()).and(&chosen)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_at_a_negative_offset_goes_on_past_zero() {
        let mut outside = Outside::default();
        outside.write(&Term::constant(ID_WIDTH, 1), &Term::ones(64), &[Byte::plain(7), Byte::plain(8)]);
        let stores: Vec<_> = outside.stores().map(|(_, offset, byte)| (offset.as_u64(), byte.clone())).collect();
        assert_eq!(stores, [(Some(0), Byte::plain(8)), (Some(u64::MAX), Byte::plain(7))]);
    }
}
