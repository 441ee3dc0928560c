//! Whether AFTER can race with a thread that BEFORE cannot race with.
//!
//! Each byte that it stores, BEFORE must store too, between the same calls and no less atomically. An access may move
//! down past an acquire and up past a release, and not the other way. A load of a byte that BEFORE leaves alone is
//! harmless, since all that a race can do is to make undef of it.

use rustc_hash::FxHashMap;

use super::matching::Matcher;
use super::ordering::excuse;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::machine::{Event, Grain, Record, SharedAccess, Traffic};
use crate::memory::{Trait, World};

/// The most pairs of a symbolic byte and an access that are compared.
pub(super) const MAX_PAIRS: usize = 1 << 14;

impl SharedAccess {
    pub(super) fn offsets(&self) -> impl Iterator<Item = Term> {
        (0..self.size).map(|index| self.offset.add(&self.offset.like(index.into())))
    }

    pub(super) fn has(&self, object: &Term, offset: &Term) -> Term {
        self.object.equals(object).and(&offset.sub(&self.offset).ult(&offset.like(self.size.into())))
    }

    /// Whether the promise that it is made under still holds where AFTER makes `new`.
    pub(super) fn keeps_others_from(&self, new: &Self) -> bool {
        self.is_exclusive && new.is_exclusive
    }

    /// Whether it is as atomic as `old` for the bytes that they share.
    fn keeps_grain_of(&self, old: &Self) -> Term {
        match (self.grain, old.grain) {
            (_, Grain::Plain) => Term::truth(true),
            (Grain::Elements(size), Grain::Elements(least)) => Term::truth(size >= least),
            (Grain::Elements(size), Grain::Atomic) => Term::truth(size >= old.size),
            (Grain::Atomic, Grain::Elements(least)) => Term::truth(self.size >= least),
            (Grain::Atomic, Grain::Atomic) if self.size >= old.size => {
                old.offset.sub(&self.offset).ule(&old.offset.like((self.size - old.size).into()))
            }
            _ => Term::truth(false),
        }
    }
}

/// The moments of the last acquire before an access, and of the first release after it.
pub(super) fn section(traffic: &Traffic, access: &SharedAccess) -> (u32, u32) {
    let (earlier, later) = traffic.operations.split_at(access.operations);
    let acquire = earlier.iter().rfind(|operation| operation.acquires());
    let release = later.iter().find(|operation| operation.releases());
    (acquire.map_or(0, |own| own.moment), release.map_or(u32::MAX, |own| own.moment))
}

pub(super) fn is_within((start, end): (u32, u32), (outer_start, outer_end): (u32, u32)) -> bool {
    outer_start <= start && end <= outer_end
}

/// BEFORE's accesses, by the bytes that they may include.
#[derive(Default)]
pub(super) struct Index<'t> {
    known: FxHashMap<(u64, u64), Vec<&'t SharedAccess>>,
    symbolic: Vec<&'t SharedAccess>,
    all: Vec<&'t SharedAccess>,
}

impl<'t> Index<'t> {
    pub(super) fn new(accesses: impl Iterator<Item = &'t SharedAccess>) -> Self {
        let mut index = Self { all: accesses.collect(), ..Self::default() };
        for access in &index.all {
            let Some((object, start)) = access.object.as_u64().zip(access.offset.as_u64()) else {
                index.symbolic.push(access);
                continue;
            };
            for offset in start..start + access.size {
                let known = index.known.entry((object, offset)).or_default();
                let kind = |own: &SharedAccess| {
                    (own.writes, own.grain, own.is_exclusive, own.operations, own.events, own.size)
                };
                if known.iter().all(|other| kind(other) != kind(access)) {
                    known.push(access);
                }
            }
        }
        index
    }

    /// Those that may stand for one byte of `new`, the nearest in time first. Only a store stands for a store.
    pub(super) fn candidates(&self, new: &SharedAccess, offset: &Term) -> Vec<&'t SharedAccess> {
        let mut near = match new.object.as_u64().zip(offset.as_u64()) {
            Some(byte) => self.known.get(&byte).into_iter().flatten().chain(&self.symbolic).copied().collect(),
            None => self.all.clone(),
        };
        near.retain(|old| old.writes || !new.writes);
        near.sort_by_key(|old| old.events.abs_diff(new.events));
        near
    }
}

impl Matcher<'_> {
    /// Whether a call that writes the object lies between two stores. It may have handed the object to another thread.
    pub(super) fn is_parted(&mut self, before: &Record, old: &SharedAccess, new: &SharedAccess) -> Term {
        // Where a promise keeps the call from the object, BEFORE may have broken it.
        if old.keeps_others_from(new) || !before.doubts.is_empty() && !self.world.is_symbolic() {
            return Term::truth(false);
        }
        let between =
            before.events.iter().take(old.events.max(new.events) as usize).skip(old.events.min(new.events) as usize);
        let mut is_parted = Term::truth(false);
        for event in between {
            match event {
                _ if is_parted.is_true() => break,
                Event::Call(call) => is_parted = is_parted.or(&call.writes.includes(self.world, &new.object)),
                _ => {}
            }
        }
        is_parted
    }

    pub(super) fn footprint(&mut self, record: &Record, after: &Traffic) {
        let before = &record.traffic;
        let has_atomics = !before.operations.is_empty() || before.accesses.keys().any(|own| own.grain != Grain::Plain);
        let matters = |access: &SharedAccess| has_atomics || access.writes;
        let is_kept = |access: &SharedAccess| before.operations.is_empty() && before.accesses.contains_key(access);
        let mut changed = after.accesses.iter().filter(|(access, _)| matters(access) && !is_kept(access)).peekable();
        if changed.peek().is_none() || !before.has_all_accesses() {
            return;
        }
        let (index, mut pairs) = (Index::new(before.accesses.keys().filter(|access| matters(access))), 0);
        let has_sections = before.has_all_operations() && after.has_all_operations();
        let has_rivals = before.has_rivals.clone().unwrap_or(Term::truth(false));
        for (new, &site) in changed {
            let is_private = <dyn World>::has(self.world, &new.object, Trait::ReadOnly)
                .or(&Term::truth(self.world.is_unreachable(&new.object)));
            let is_shared = new.is_shared.and(&is_private.not());
            let during = section(after, new);
            for offset in new.offsets().filter(|_| !is_shared.is_false()) {
                let [mut is_made, mut is_as_atomic, mut is_in_place] = [(); 3].map(|()| Term::truth(false));
                for old in index.candidates(new, &offset) {
                    if is_in_place.is_true() {
                        break;
                    }
                    let mut has = old.has(&new.object, &offset);
                    if new.writes && !has.is_false() {
                        has = has.and(&self.is_parted(record, old, new).not());
                    }
                    pairs += usize::from(!has.is_constant());
                    let serves = has.and(&new.keeps_grain_of(old));
                    if old.keeps_others_from(new) || !has_sections || is_within(during, section(before, old)) {
                        is_in_place = is_in_place.or(&serves);
                    }
                    (is_made, is_as_atomic) = (is_made.or(&has), is_as_atomic.or(&serves));
                }
                if pairs > MAX_PAIRS {
                    return self.agreement.waive(&Term::truth(true), Caveat::ManyStores);
                }
                for (fault, caveat) in [
                    (is_made.not().and(&Term::truth(new.writes)), Caveat::IntroducedStore),
                    (is_made.and(&is_as_atomic.not()), Caveat::LessAtomic),
                    (is_as_atomic.and(&is_in_place.not()).and(&has_rivals), Caveat::MovedAccess),
                ] {
                    self.agreement.waive(&is_shared.and(&fault), excuse(caveat, site, None));
                }
            }
        }
    }
}
