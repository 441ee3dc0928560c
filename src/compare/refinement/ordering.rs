//! When other threads cannot tell AFTER's atomic operations and fences from BEFORE's.
//!
//! No second thread is run here, so what fails is a difference that cannot be judged, and never a counterexample.

use super::excuse::{Agreement, Excuse, Purpose};
use super::matching::Matcher;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::lower::Site;
use crate::machine::{Grain, Ordered, SharedAccess, Traffic, is_raced_for};
use crate::memory::{Byte, Question};
use crate::rules::atomic::{Order, Scope};

/// A larger access is not looked into for what it lets AFTER do.
const MAX_BYTES: u64 = 256;

impl Matcher<'_> {
    /// The condition under which BEFORE allows even UB, since what the other threads store says nothing of AFTER.
    pub fn races(mut self, before: &Traffic, after: &Traffic) -> Term {
        self.grant_races(before, after);
        self.agreement.require_that(false);
        self.agreement.finish().0
    }

    /// Allows anything where what the other threads store says nothing of AFTER.
    pub(super) fn grant_races(&mut self, before: &Traffic, after: &Traffic) {
        // Without the acquire that AFTER adds, BEFORE races with those stores.
        let is_new =
            |own: &&Ordered| before.operations.iter().all(|old| old.moment != own.moment || old.changes.is_none());
        for (_, reach) in after.operations.iter().filter(is_new).filter_map(|own| own.changes.as_ref()) {
            self.agreement.grant(&reach.others);
        }
        self.grant_racing_loads(before, after);
        for (index, acquire) in before.operations.iter().enumerate() {
            let Some((event, reach)) = acquire.changes.as_ref().filter(|(_, reach)| !reach.others.is_false()) else {
                continue;
            };
            let is_in_section = |access: &&SharedAccess| {
                access.operations <= index
                    && access.events == acquire.events
                    && !before.operations[access.operations..=index].iter().any(Ordered::releases)
            };
            for access in before.accesses.keys().filter(is_plain_and_small).filter(is_in_section) {
                for offset in access.offsets() {
                    // A racing load gives undef. But it does not spoil a later one, as a racing store does.
                    let later =
                        before.accesses.keys().filter(|own| !access.writes && !own.writes && own.operations > index);
                    let is_read_again =
                        later.fold(Term::truth(false), |any, own| any.or(&own.has(&access.object, &offset)));
                    let is_stored =
                        self.world.ask(Question::Overwrites { event: *event }, &[access.object.clone(), offset], 1);
                    let races = reach.includes(self.world, &access.object).and(&is_stored);
                    self.agreement.grant(&races.and(&is_read_again.not()));
                }
            }
        }
    }

    /// A race that BEFORE cannot have: from a release that only AFTER makes, or on bytes that a promise keeps others off.
    fn grant_racing_loads(&mut self, before: &Traffic, after: &Traffic) {
        let releases = |traffic: &Traffic| traffic.operations.iter().filter(|own| own.releases()).count();
        if releases(after) > releases(before) {
            self.agreement.grant(&before.lacks_start_of_race(self.world));
        }
        if !before.shared_arguments.is_empty() || before.has_rivals.is_none() && after.has_rivals.is_none() {
            return;
        }
        for access in before.accesses.keys().filter(is_plain_and_small).filter(|own| own.is_exclusive) {
            for offset in access.offsets() {
                self.agreement.grant(&is_raced_for(self.world, &access.object, &offset));
            }
        }
    }

    /// AFTER has the same ordered accesses, none weaker, has each fence, and publishes the same at each release.
    pub(super) fn operations(&mut self, before: &Traffic, after: &Traffic) {
        let Some(has_rivals) = before.has_rivals.as_ref().or(after.has_rivals.as_ref()) else { return };
        let cut_short = [before, after].into_iter().filter(|traffic| !traffic.has_all_operations());
        let horizon = cut_short.filter_map(|traffic| traffic.operations.last()).map(|last| last.moment).min();
        let is_known = |operation: &&Ordered| horizon.is_none_or(|horizon| operation.moment < horizon);
        for (index, old) in before.operations.iter().enumerate().filter(|(_, old)| is_known(old)) {
            let at_once = || after.operations.iter().filter(|new| (new.moment, new.events) == (old.moment, old.events));
            let new = at_once().rfind(|new| is_no_weaker(&new.order, &old.order)).or_else(|| at_once().next());
            match new.ok_or_else(|| dropped(old)).and_then(|new| changed(old, new).map_or(Ok(new), Err)) {
                Ok(new) => self.operation(before, index, new, has_rivals),
                Err(excuse) => self.agreement.waive(has_rivals, excuse),
            }
        }
        let is_added =
            |new: &&Ordered| new.access.is_some() && before.operations.iter().all(|old| old.moment != new.moment);
        if let Some(new) = after.operations.iter().filter(is_known).find(is_added) {
            let detail = format!("AFTER adds {}, which other threads could see", describe(new));
            self.agreement.waive(has_rivals, excuse(Caveat::OtherAtomics, new.site, Some(detail)));
        }
    }

    fn operation(&mut self, before: &Traffic, index: usize, new: &Ordered, has_rivals: &Term) {
        let old = &before.operations[index];
        let locals = [&old.memory.escaped[..], &new.memory.escaped[..]];
        if let (Some(old), Some(access)) = (&old.access, &new.access) {
            self.unless(has_rivals, excuse(Caveat::OtherAtomics, new.site, None), |matcher| {
                matcher.lanes(std::slice::from_ref(&old.pointer), std::slice::from_ref(&access.pointer), locals);
                for (old, new) in old.stored.iter().flatten().zip(access.stored.iter().flatten()) {
                    matcher.byte(&Term::truth(true), old, new, locals);
                }
            });
        }
        if old.acquires() {
            self.outlives_acquire(old, new, has_rivals);
        }
        if !old.releases() {
            return;
        }
        // Whoever reads what BEFORE goes on to store, with no acquire between, races with that store.
        let mut published = old.memory.clone();
        let is_soon = |access: &&SharedAccess| {
            (access.writes && access.operations > index && access.events == old.events)
                && !before.operations[index..access.operations].iter().any(Ordered::acquires)
        };
        for access in before.accesses.keys().filter(is_plain_and_small).filter(is_soon) {
            published.bytes.write(&access.object, &access.offset, &vec![Byte::Poison; access.size as usize]);
        }
        // Where AFTER has merged it with an acquire that follows, that has let the other threads store already.
        let has_acquired =
            before.operations[..=index].iter().any(|own| own.moment == old.moment && own.changes.is_some());
        if let Some((event, reach)) = new.changes.clone().filter(|_| !has_acquired) {
            published.bytes.let_call_write(event, reach);
        }
        self.unless(has_rivals, excuse(Caveat::OtherRelease, new.site, None), |matcher| {
            matcher.memory([&published, &new.memory], Some(&old.reach), &[]);
        });
    }

    /// Where there are other threads, what `compare` requires is needed for a proof only.
    fn unless(&mut self, has_rivals: &Term, excuse: Excuse, compare: impl FnOnce(&mut Self)) {
        let holds = self.condition_of(compare);
        self.agreement.waive(&has_rivals.and(&holds.not()), excuse);
    }

    /// All that `compare` requires for a proof.
    pub(super) fn condition_of(&mut self, compare: impl FnOnce(&mut Self)) -> Term {
        let outer = std::mem::replace(&mut self.agreement, Agreement::new(Purpose::Prove));
        compare(self);
        std::mem::replace(&mut self.agreement, outer).finish().0
    }

    /// What other threads did to an object before an acquire has to happen before the object's end.
    fn outlives_acquire(&mut self, old: &Ordered, new: &Ordered, has_rivals: &Term) {
        let locals = old.memory.escaped.iter().zip(&new.memory.escaped).filter(|(old, new)| old.alive && !new.alive);
        let mut is_gone = locals.fold(Term::truth(false), |any, (old, _)| any.or(&old.kept));
        for object in &new.memory.freed {
            is_gone = is_gone.or(&old.memory.is_freed(self.world, object).not());
        }
        let detail = "AFTER ends an object before an acquire, where another thread could still use it".into();
        self.agreement.waive(&has_rivals.and(&is_gone), excuse(Caveat::MovedAccess, new.site, Some(detail)));
    }
}

pub(super) fn excuse(caveat: Caveat, site: Site, detail: Option<String>) -> Excuse {
    Excuse { caveat, site: Some(site), detail }
}

fn is_plain_and_small(access: &&SharedAccess) -> bool {
    access.grain == Grain::Plain && access.size <= MAX_BYTES
}

fn is_no_weaker(new: &Order, old: &Order) -> bool {
    old.ordering.is_none_or(|least| new.is_at_least(least)) && new.scope.includes(&old.scope)
}

fn dropped(old: &Ordered) -> Excuse {
    let detail = format!("AFTER drops or moves {}, which other threads could see", describe(old));
    let caveat = if old.access.is_some() { Caveat::OtherAtomics } else { Caveat::WeakerOrdering };
    Excuse { caveat, site: None, detail: Some(detail) }
}

fn changed(old: &Ordered, new: &Ordered) -> Option<Excuse> {
    let outline =
        |own: &Ordered| own.access.as_ref().map(|access| (access.size, access.reads, access.stored.is_some()));
    let caveat = if outline(old) != outline(new) {
        Caveat::OtherAtomics
    } else if !is_no_weaker(&new.order, &old.order) {
        Caveat::WeakerOrdering
    } else {
        return None;
    };
    let detail = format!("AFTER has {} in place of {}, which other threads could see", describe(new), describe(old));
    Some(excuse(caveat, new.site, Some(detail)))
}

/// Such as "an atomic load that is `acquire`".
fn describe(operation: &Ordered) -> String {
    let kind = match operation.access.as_ref().map(|access| (access.reads, access.stored.is_some())) {
        None => "a fence",
        Some((true, false)) => "an atomic load",
        Some((true, true)) => "an atomic read-modify-write",
        Some((false, _)) => "an atomic store",
    };
    let scope = match &operation.order.scope {
        Scope::SingleThread => r#"syncscope("singlethread") "#.into(),
        Scope::Target(name) => format!("syncscope({name:?}) "),
        Scope::System => String::new(),
    };
    format!("{kind} with the ordering `{scope}{}`", operation.order.ordering.map_or("", Into::into))
}
