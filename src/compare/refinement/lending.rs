//! A call that is lent another object than before: the optimizer forwards copies, and lets stack slots share storage.
//!
//! A callee that may not capture a pointer can only tell by what it finds there, and by where its writes end up.

use super::matching::{Matcher, object};
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::machine::{Escaped, UnknownCall};
use crate::memory::{FIRST_ESCAPED, Lane, WILDCARD_ID};
use crate::rules::memory::offset_from;

/// Of a larger object, only so much is compared.
const MAX_COMPARED_BYTES: u64 = 256;

/// Where one side's pointer leads.
struct Target<'a> {
    id: Term,
    local: Option<&'a Escaped>,
    offset: Option<u64>,
    size: Option<u64>,
}

impl Matcher<'_> {
    /// If so, the argument has been dealt with.
    pub(super) fn is_other_object_lent(
        &mut self,
        calls @ [before, after]: [&UnknownCall; 2],
        old: &[Lane],
        new: &[Lane],
    ) -> bool {
        let ([old], [new]) = (old, new) else { return false };
        if old.provenance.is_none() || new.provenance.is_none() || !old.poison.or(&new.poison).is_false() {
            return false;
        }
        if [before, after].iter().all(|call| call.memory.escaped.is_empty()) {
            return false;
        }
        let (old, new) = (self.target(before, old), self.target(after, new));
        let is_lent = |target: &Target| target.local.is_some_and(|local| local.lent);
        let is_same = old.id == new.id && old.size == new.size && !self.is_renumbered;
        if is_same || !(is_lent(&old) || is_lent(&new) && old.local.is_some()) {
            return false;
        }
        self.is_renumbered = true;
        let writes = before.writes.includes(self.world, &old.id).or(&after.writes.includes(self.world, &new.id));
        let (Some(room), Some((old_offset, new_offset))) = (room(&old).zip(room(&new)), old.offset.zip(new.offset))
        else {
            self.agreement.abandon(&Term::truth(true), Caveat::OtherObjectLent);
            return true;
        };
        // What it writes goes by the name of the object, so it differs from here on.
        self.agreement.abandon(&writes, Caveat::OtherObjectLent);
        self.agreement.waive(&Term::truth(true), Caveat::ForwardedCopy);
        let reads = before.reads.includes(self.world, &old.id);
        let at = |target: &Target, offset: u64| (target.id.clone(), Term::constant(64, offset.into()));
        let places = (0..room.0.min(room.1).min(MAX_COMPARED_BYTES))
            .map(|index| (reads.clone(), [at(&old, old_offset + index), at(&new, new_offset + index)]));
        self.bytes(calls.map(|call| &call.memory), &places.collect::<Vec<_>>());
        true
    }

    fn target<'c>(&mut self, call: &'c UnknownCall, pointer: &Lane) -> Target<'c> {
        let id = object(&pointer.provenance, &call.memory.escaped);
        let index = id.as_u64().and_then(|id| id.checked_sub(FIRST_ESCAPED.into()));
        let local = index.and_then(|index| call.memory.escaped.get(index as usize));
        let world: &mut dyn crate::memory::World = self.world;
        let (start, size) = match local {
            Some(local) => (local.address.clone(), Some(local.size)),
            None if id.as_u64() == Some(WILDCARD_ID.into()) => (Term::zero(64), None),
            None => (world.base(&id), world.size(&id).as_u64()),
        };
        Target { offset: offset_from(&pointer.bits, &start).as_u64(), id, local, size }
    }
}

/// The bytes from the pointer to the end of its object.
fn room(target: &Target) -> Option<u64> {
    target.size?.checked_sub(target.offset?)
}
