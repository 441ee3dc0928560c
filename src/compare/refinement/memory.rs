//! When the memory that BEFORE shows to a callee or leaves to its caller allows AFTER's.

use indexmap::IndexSet;

use super::excuse::Purpose;
use super::matching::{Locals, Matcher};
use crate::caveat::Caveat;
use crate::compare::pair::Side;
use crate::compare::pair::globals::State;
use crate::compare::world::Stage;
use crate::domain::{Bits, Term};
use crate::machine::{Escaped, Record, View};
use crate::memory::{Byte, FIRST_ESCAPED, ID_WIDTH, Reach, Renaming, Tag, World};

/// The most bytes of two differing constants that are compared.
const MAX_CONSTANT: usize = 4096;
/// Each may alias every other, so the formula grows with the square of their number.
const MAX_SYMBOLIC_BYTES: usize = 520;

/// An object and an offset.
pub(super) type Address = (Term, Term);

impl Matcher<'_> {
    pub(super) fn byte(&mut self, is_seen: &Term, before: &Byte, after: &Byte, locals: Locals) {
        let is_plain = |byte: &Byte| matches!(byte, Byte::Undef | Byte::Known(_, Tag::NONE));
        if *before == Byte::Poison || is_plain(after) && (before == after || *before == Byte::Undef) {
            return;
        }
        let new = after.parts(|| self.fresh.loose(Side::After, 8));
        if *before == Byte::Undef {
            return self.agreement.require(&is_seen.implies(&new.poison.is_zero()));
        }
        let old = before.parts(|| self.fresh.loose(Side::Before, 8));
        let is_waived = self.provenance(&is_seen.and(&old.poison.is_zero()), &old, &new, locals, true);
        let wrong = new.poison.or(&old.bits.xor(&new.bits)).and(&old.poison.not());
        self.agreement.require(&is_seen.and(&is_waived.not()).implies(&wrong.is_zero()));
    }

    /// What a call with this reach can read, or else what the caller can, given the objects that are returned.
    pub(super) fn memory(&mut self, views @ [before, after]: [&View; 2], reach: Option<&Reach>, returned: &[Term]) {
        let is_seen = |world: &mut dyn Stage, id: &Term| match reach {
            Some(reach) => reach.includes(world, id).and(&is_alive(world, before, id)),
            None if world.is_unreachable(id) && !returned.contains(id) => Term::truth(false),
            None => before.is_usable(world, id),
        };
        self.objects(views, reach, &is_seen);
        let mut places: IndexSet<Address> = self.altered_constants(before, after, reach.is_some()).collect();
        if !before.bytes.has_same_history(&after.bytes) || !before.escaped.is_empty() {
            places.extend(before.bytes.stores().chain(after.bytes.stores()).map(|(id, offset, _)| (id, offset)));
        }
        if self.world.is_symbolic() && places.len() > MAX_SYMBOLIC_BYTES {
            return self.agreement.waive(&Term::truth(true), Caveat::ManyStores);
        }
        places.retain(|(id, offset)| self.is_compared(id) && is_within(before, id, offset));
        let mut compared = Vec::new();
        for place in places {
            let seen = is_seen(self.world, &place.0);
            compared.extend((!seen.is_false()).then(|| (seen, [place.clone(), place])));
        }
        self.bytes(views, &compared);
    }

    fn is_compared(&self, id: &Term) -> bool {
        let global = id.as_u64().and_then(|id| self.globals.get(id as u32));
        let is_apart =
            global.is_some_and(|own| own.is_local && matches!(own.state, State::NeverRead | State::Incomparable));
        !(is_apart || self.is_renumbered && id.sign_bit().is_true())
    }

    /// Each place of BEFORE against one of AFTER, where its condition holds.
    pub(super) fn bytes(&mut self, views: [&View; 2], places: &[(Term, [Address; 2])]) {
        let [old, new] = Side::BOTH.map(|side| {
            let mut bytes = Vec::new();
            for (id, offset) in places.iter().map(|(_, both)| &both[side as usize]) {
                bytes.push(
                    views[side as usize].bytes.read(self.world, id, offset, &mut |width| self.fresh.loose(side, width)),
                );
            }
            // Each look at memory is a use of the undef in it.
            let mut renaming = Renaming::new(|width| self.fresh.loose(side, width));
            bytes.iter().map(|byte| byte.renamed(&mut renaming)).collect::<Vec<_>>()
        });
        for ((old, new), (seen, _)) in old.iter().zip(&new).zip(places) {
            self.byte(seen, old, new, views.map(|view| &view.escaped[..]));
        }
    }

    /// Each object that BEFORE has is there in AFTER too, at the same address.
    fn objects(
        &mut self,
        [before, after]: [&View; 2],
        reach: Option<&Reach>,
        is_seen: &dyn Fn(&mut dyn Stage, &Term) -> Term,
    ) {
        let locals = if self.is_renumbered { [&[][..]; 2] } else { [&before.escaped[..], &after.escaped[..]] };
        // Code that does not read an object may still write it, so a proof cannot go by who reads it.
        let for_any_callee = Term::truth(self.world.is_symbolic());
        for (id, (old, new)) in (FIRST_ESCAPED..).zip(locals[0].iter().zip(locals[1])) {
            let distance = self.distance((id - FIRST_ESCAPED) as usize, locals).resize(old.address.width(), false);
            self.agreement.require(&old.address.add(&distance).equals(&new.address));
            let id = Term::constant(ID_WIDTH, id.into());
            let (seen, passed) = (is_seen(self.world, &id), reach.into_iter().flat_map(|reach| &reach.passed));
            let is_known = passed.fold(old.kept.clone(), |any, (own, _)| any.or(&own.equals(&id))).and(&for_any_callee);
            if old.alive && !(new.alive && new.size >= old.size) {
                self.agreement.require(&seen.not());
                self.agreement.waive(&is_known, Caveat::GoneEarly);
            } else if old.alive && old.allocator.is_some() && new.allocator.is_none() {
                self.agreement.require(&seen.and(&old.kept).not());
                self.agreement.waive(&is_known, Caveat::HeapToStack);
            } else if old.alive && old.allocator.is_some() && old.allocator != new.allocator {
                self.agreement.waive(&is_known.or(&old.kept), Caveat::OtherAllocator);
            }
        }
        for id in &after.freed {
            let (seen, freed) = (is_seen(self.world, id), before.is_freed(self.world, id));
            self.agreement.require(&seen.implies(&freed));
            self.agreement.waive(&freed.not().and(&for_any_callee), Caveat::GoneEarly);
        }
        if self.agreement.purpose == Purpose::Prove && !before.bytes.resets().eq(after.bytes.resets()) {
            self.agreement.waive(&for_any_callee, Caveat::OtherLifetimes);
        }
    }

    /// Each size and alignment that AFTER gives to `delete` is one that BEFORE does.
    pub(super) fn deletions(&mut self, before: &Record, after: &Record) {
        for new in after.deleted_as.iter().filter(|new| !before.deleted_as.contains(*new)) {
            let is_same = |old: &Vec<Term>| match old.iter().map(Term::width).eq(new.iter().map(Term::width)) {
                true => old.iter().zip(new).fold(Term::truth(true), |all, (old, new)| all.and(&old.equals(new))),
                false => Term::truth(false),
            };
            let is_known = before.deleted_as.iter().fold(Term::truth(false), |any, old| any.or(&is_same(old)));
            self.agreement.waive(&is_known.not(), Caveat::OtherAllocator);
        }
    }

    fn altered_constants(&self, before: &View, after: &View, at_call: bool) -> impl Iterator<Item = (Term, Term)> {
        let is_altered =
            move |id: u32| self.globals.get(id).is_some_and(|own| own.is_altered && (at_call || !own.is_local));
        let both = before
            .bytes
            .initialized
            .iter()
            .filter(move |(id, _)| is_altered(**id) && after.bytes.initialized.contains_key(id));
        both.flat_map(|(id, contents)| {
            let id = Term::constant(ID_WIDTH, (*id).into());
            (0..contents.len().min(MAX_CONSTANT)).map(move |offset| (id.clone(), Term::constant(64, offset as u128)))
        })
    }
}

fn local<'v>(view: &'v View, id: &Term) -> Option<&'v Escaped> {
    view.escaped.get(id.as_u64()?.checked_sub(FIRST_ESCAPED.into())? as usize)
}

fn is_alive(world: &mut dyn World, view: &View, id: &Term) -> Term {
    local(view, id).map_or_else(|| view.is_freed(world, id).not(), |local| Term::truth(local.alive))
}

fn is_within(view: &View, id: &Term, offset: &Term) -> bool {
    local(view, id).zip(offset.as_u64()).is_none_or(|(local, offset)| offset < local.size)
}
