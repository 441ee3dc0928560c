//! Whether another thread can read a value from AFTER's `unordered` stores that it cannot from BEFORE's.

use super::footprint::{is_within, section};
use super::matching::Matcher;
use super::ordering::excuse;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::machine::{Grain, Record, SharedAccess, UnorderedStore};

impl Matcher<'_> {
    pub(super) fn unordered_stores(&mut self, before: &Record, after: &Record) {
        let traffic = &before.traffic;
        for new in after.traffic.unordered_stores.iter().filter(|_| traffic.has_all_unordered_stores()) {
            let during = section(&after.traffic, &new.access);
            let is_beside =
                |old: &SharedAccess| old.keeps_others_from(&new.access) || is_within(during, section(traffic, old));
            // A load that races with a plain store gives undef, which allows any value.
            let plain = traffic.accesses.keys().filter(|old| old.writes && old.grain == Grain::Plain && is_beside(old));
            let plain: Vec<_> = plain.map(|old| (old, self.is_parted(before, old, &new.access).not())).collect();
            let is_spoilt = |offset: Term| {
                let spoils = plain.iter().map(|(old, is_near)| is_near.and(&old.has(&new.access.object, &offset)));
                spoils.fold(Term::truth(false), |any, one| any.or(&one))
            };
            let mut is_allowed = new.access.offsets().map(is_spoilt).fold(Term::truth(true), |all, one| all.and(&one));
            for old in &traffic.unordered_stores {
                if !is_allowed.is_true() && is_beside(&old.access) {
                    is_allowed = is_allowed.or(&self.stores_the_same(before, old, new));
                }
            }
            self.agreement
                .waive(&new.access.is_shared.and(&is_allowed.not()), excuse(Caveat::OtherAtomics, new.site, None));
        }
    }

    fn stores_the_same(&mut self, before: &Record, old: &UnorderedStore, new: &UnorderedStore) -> Term {
        let (place, other) = (&old.access, &new.access);
        // Of a block, AFTER may keep some of the elements.
        let element = if let Grain::Elements(size) = place.grain { size } else { place.size };
        let distance = other.offset.sub(&place.offset);
        let skipped = distance.as_u64().filter(|own| own.is_multiple_of(element) && *own < place.size).unwrap_or(0);
        let is_same_place = place.object.equals(&other.object).and(&distance.equals(&distance.like(skipped.into())));
        if !other.size.is_multiple_of(element) || skipped + other.size > place.size || is_same_place.is_false() {
            return Term::truth(false);
        }
        let is_same_value = self.condition_of(|matcher| {
            for (own, theirs) in old.bytes[skipped as usize..].iter().zip(&new.bytes) {
                matcher.byte(&Term::truth(true), own, theirs, [&old.escaped[..], &new.escaped[..]]);
            }
        });
        is_same_place.and(&is_same_value).and(&self.is_parted(before, place, other).not())
    }
}
