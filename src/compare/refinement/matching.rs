//! The condition under which one outcome of BEFORE allows one of AFTER.
//!
//! Some differences are ones that the optimizer may make for reasons that we do not model. Those
//! allow everything after them in a search for a counterexample, and nothing in a proof.

use indexmap::IndexSet;

use super::order::rearrangement;
use crate::caveat::Caveat;
use crate::compare::Mismatch;
use crate::compare::input::NOTHING;
use crate::compare::pair::Side;
use crate::compare::pair::globals::Globals;
use crate::compare::world::Stage;
use crate::domain::{Bits, Term, Variable, VariableKind};
use crate::machine::{Ending, Escaped, Event, Execution, UnknownCall, View};
use crate::memory::{Byte, FIRST_ESCAPED, ID_WIDTH, Lane, Provenance, Reach, Renaming, Tag, WILDCARD_ID, World};

/// The most bytes of two differing constants that are compared.
const MAX_CONSTANT: usize = 4096;
/// Each may alias every other, so the formula grows with the square of their number.
const MAX_SYMBOLIC_BYTES: usize = 520;

/// Code that does not read an object may still write it, so a proof cannot go by who reads it.
const GONE: Caveat = Caveat::GoneEarly;

/// Which way to err where we do not know what is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Prove,
    Refute,
}

/// Variables for the undef in memory, from the upper half of one side's.
pub struct Fresh([u32; 2]);

impl Default for Fresh {
    fn default() -> Self {
        Self(Side::BOTH.map(|side| side.first_variable() + Side::VARIABLES / 2))
    }
}

impl Fresh {
    fn loose(&mut self, side: Side, width: u32) -> Term {
        self.0[side as usize] += 1;
        Term::variable(Variable { kind: VariableKind::Loose, id: self.0[side as usize], width })
    }
}

pub struct Matcher<'a> {
    world: &'a mut dyn Stage,
    globals: &'a Globals,
    fresh: &'a mut Fresh,
    purpose: Purpose,
    holds: Term,
    excused: Term,
    excuse: Option<Caveat>,
}

/// The local objects that each side has let escape, BEFORE's first.
type Locals<'a> = [&'a [Escaped]; 2];

impl<'a> Matcher<'a> {
    pub fn new(world: &'a mut dyn Stage, globals: &'a Globals, fresh: &'a mut Fresh, purpose: Purpose) -> Self {
        Self { world, globals, fresh, purpose, holds: Term::truth(true), excused: Term::truth(false), excuse: None }
    }

    /// It looks no further than `respect`. With the condition comes the first excuse that may apply.
    pub fn allows(mut self, before: &Execution, after: &Execution, respect: Mismatch) -> (Term, Option<Caveat>) {
        if respect >= Mismatch::Events {
            self.events(before, after);
        }
        if respect >= Mismatch::Ending && !self.holds.is_false() {
            self.ending(before, after, respect);
        }
        let allowed = match self.purpose {
            Purpose::Prove => self.holds.and(&self.excused.not()),
            Purpose::Refute => self.holds.or(&self.excused),
        };
        (allowed, self.excuse)
    }

    fn require(&mut self, condition: &Term) {
        self.holds = self.holds.and(condition);
    }

    fn require_that(&mut self, condition: bool) -> bool {
        self.require(&Term::truth(condition));
        condition
    }

    fn excuse_if(&mut self, condition: &Term, excuse: Caveat) {
        let applies = if self.purpose == Purpose::Refute { self.holds.and(condition) } else { condition.clone() };
        if !applies.is_false() {
            self.excused = self.excused.or(&applies);
            self.excuse.get_or_insert(excuse);
        }
    }

    fn events(&mut self, before: &Execution, after: &Execution) {
        if let Some(excuse) = rearrangement(before, after) {
            self.excuse_if(&Term::truth(true), excuse);
        }
        for pair in before.record.events.iter().zip(&after.record.events) {
            match pair {
                _ if self.holds.is_false() => return,
                (Event::Call(before), Event::Call(after)) => self.call(before, after),
                (Event::Output(stream, bytes), Event::Output(other, others)) => {
                    self.require_that((stream, bytes) == (other, others));
                }
                (
                    Event::Volatile { pointer, size, stored, escaped, .. },
                    Event::Volatile {
                        pointer: new_pointer,
                        size: new_size,
                        stored: new_stored,
                        escaped: new_escaped,
                        ..
                    },
                ) => {
                    self.require_that((size, stored.is_some()) == (new_size, new_stored.is_some()));
                    self.lanes(pointer.as_slice(), new_pointer.as_slice(), [escaped, new_escaped]);
                    if let (Some(before), Some(after)) = (stored, new_stored) {
                        self.lanes(before, after, [escaped, new_escaped]);
                    }
                }
                _ => _ = self.require_that(false),
            }
        }
        self.require_that(before.record.events.len() == after.record.events.len());
    }

    fn call(&mut self, before: &UnknownCall, after: &UnknownCall) {
        let outline = |call: &UnknownCall| (call.name.clone(), call.arguments.len(), call.copied.len());
        if !self.require_that(outline(before) == outline(after)) {
            return;
        }
        let locals = [&before.memory.escaped[..], &after.memory.escaped[..]];
        let resized = locals[0].iter().zip(locals[1]).any(|(old, new)| old.lent && old.size != new.size);
        self.excuse_if(&Term::truth(resized), Caveat::OtherObjectLent);
        for (before, after) in before.arguments.iter().zip(&after.arguments) {
            self.lanes(before, after, locals);
        }
        for (before, after) in before.copied.iter().zip(&after.copied) {
            self.byte(&Term::truth(true), before, after, locals);
        }
        self.memory([&before.memory, &after.memory], Some(&before.reads), &[]);
    }

    fn ending(&mut self, before: &Execution, after: &Execution, respect: Mismatch) {
        let (old, new) = match (&before.ending, &after.ending) {
            (Ending::Return(old), Ending::Return(new)) | (Ending::Unwind(old), Ending::Unwind(new)) => (old, new),
            (old, new) => return self.require(&Term::truth(old == new)),
        };
        let (Some(old_memory), Some(new_memory)) = (&before.memory, &after.memory) else { return };
        let locals = [&old_memory.escaped[..], &new_memory.escaped[..]];
        self.excuse_if(&Term::truth(old.len() != new.len()), Caveat::OpenedException);
        match respect {
            Mismatch::MorePoisonous => {
                old.iter().zip(new).for_each(|(old, new)| self.require(&new.poison.implies(&old.poison)))
            }
            Mismatch::Value | Mismatch::Memory => self.lanes(old, new, locals),
            _ => {}
        }
        if respect == Mismatch::Memory && !self.holds.is_false() {
            let returned: Vec<Term> = old.iter().map(|lane| object(&lane.provenance, locals[0])).collect();
            self.memory([old_memory, new_memory], None, &returned);
        }
    }

    fn lanes(&mut self, before: &[Lane], after: &[Lane], locals: Locals) {
        if !self.require_that(before.iter().map(Lane::width).eq(after.iter().map(Lane::width))) {
            return;
        }
        for (before, after) in before.iter().zip(after) {
            let matters = before.poison.not();
            if locals[1].len() > locals[0].len() {
                // Local objects are matched by the order in which they get out.
                let is_open = before.poison.or(&Term::truth(before.has_loose()));
                let is_local = object(&after.provenance, locals[1]).sign_bit();
                self.excuse_if(&is_open.and(&is_local), Caveat::LocalForUndef);
            }
            self.require(&matters.implies(&after.poison.not()));
            // Null has no object to keep, whatever it was computed from.
            self.provenance(&matters.and(&before.bits.is_zero().not()), before, after, locals, false);
            let index =
                object(&before.provenance, locals[0]).as_u64().and_then(|id| id.checked_sub(FIRST_ESCAPED.into()));
            let distance = index.map(|index| self.distance(index as usize, locals).resize(before.width(), false));
            let expected = distance.map_or(before.bits.clone(), |distance| before.bits.add(&distance));
            self.require(&matters.implies(&expected.equals(&after.bits)));
        }
    }

    /// How far a local object may have moved. The optimizer takes the address of one that is only lent to be a secret.
    fn distance(&mut self, index: usize, locals: Locals) -> Term {
        if let (Some(old), Some(new)) = (locals[0].get(index).filter(|old| old.lent), locals[1].get(index)) {
            self.excuse.get_or_insert(Caveat::GuessedAddress);
            if self.purpose == Purpose::Refute {
                return new.address.sub(&old.address).resize(64, false);
            }
        }
        Term::zero(64)
    }

    fn provenance(&mut self, matters: &Term, before: &Lane, after: &Lane, locals: Locals, in_memory: bool) {
        let (old, new) = (object(&before.provenance, locals[0]), object(&after.provenance, locals[1]));
        let differs = matters.and(&old.differs(&new));
        if differs.is_false() {
            return;
        }
        let is = |id: &Term, number: u32| id.equals(&id.like(number.into()));
        let is_any = |id: &Term, numbers: &mut dyn Iterator<Item = u32>| {
            numbers.fold(Term::truth(false), |any, number| any.or(&is(id, number)))
        };
        // The optimizer merges the storage of an object that nobody can get back to with that of another.
        let lent = || (FIRST_ESCAPED..).zip(locals[0]).filter(|(_, own)| own.lent || !own.alive).map(|(id, _)| id);
        let is_lent = is_any(&old, &mut lent()).or(&is_any(&new, &mut lent()).and(&old.sign_bit()));
        let mut replaced = (FIRST_ESCAPED..).zip(locals[1]).filter(|(_, own)| !own.alive).map(|(id, _)| id);
        let is_lent = is_lent.or(&is_any(&old, &mut replaced).and(&new.sign_bit()));
        self.excuse_if(&differs.and(&is_lent), Caveat::OtherObjectLent);
        let merged = self.globals.stand_ins().iter().map(|(first, second)| is(&old, *first).and(&is(&new, *second)));
        let is_merged = merged.fold(Term::truth(false), |any, one| any.or(&one));
        self.excuse_if(&differs.and(&is_merged), Caveat::MergedConstant);

        // In memory, bytes with no provenance load as a pointer from `inttoptr`.
        let is_loose = |id: &Term| is(id, WILDCARD_ID).or(&id.is_zero().and(&Term::truth(in_memory)));
        let is_narrowed = is(&old, WILDCARD_ID).and(&is_loose(&new).not()).and(&before.bits.equals(&after.bits));
        self.excuse_if(&differs.and(&is_narrowed), Caveat::NarrowedProvenance);
        if self.world.is_symbolic() {
            // Whether such a pointer can do all that the first could is not settled.
            let is_widened = is_loose(&new).and(&is_loose(&old).or(&old.is_zero()).not());
            self.excuse_if(&differs.and(&is_widened), Caveat::WidenedProvenance);
        }
        self.require(&differs.implies(&old.is_zero().or(&is_loose(&old)).or(&is_loose(&new))));
    }

    fn byte(&mut self, is_seen: &Term, before: &Byte, after: &Byte, locals: Locals) {
        let is_plain = |byte: &Byte| matches!(byte, Byte::Undef | Byte::Known(_, Tag::NONE));
        if *before == Byte::Poison || is_plain(after) && (before == after || *before == Byte::Undef) {
            return;
        }
        let new = after.parts(|| self.fresh.loose(Side::After, 8));
        if *before == Byte::Undef {
            return self.require(&is_seen.implies(&new.poison.is_zero()));
        }
        let old = before.parts(|| self.fresh.loose(Side::Before, 8));
        self.provenance(&is_seen.and(&old.poison.is_zero()), &old, &new, locals, true);
        let wrong = new.poison.or(&old.bits.xor(&new.bits)).and(&old.poison.not());
        self.require(&is_seen.implies(&wrong.is_zero()));
    }

    /// What a call with this reach can read, or else what the caller can, given the objects that are returned.
    fn memory(&mut self, [before, after]: [&View; 2], reach: Option<&Reach>, returned: &[Term]) {
        let locals = [&before.escaped[..], &after.escaped[..]];
        let is_seen = |world: &mut dyn Stage, id: &Term| match reach {
            Some(reach) => reach.includes(world, id).and(&is_alive(world, before, id)),
            None if world.is_unreachable(id) && !returned.contains(id) => Term::truth(false),
            None => before.is_usable(world, id),
        };
        for (id, (old, new)) in (FIRST_ESCAPED..).zip(locals[0].iter().zip(locals[1])) {
            let distance = self.distance((id - FIRST_ESCAPED) as usize, locals).resize(old.address.width(), false);
            self.require(&old.address.add(&distance).equals(&new.address));
            let id = Term::constant(ID_WIDTH, id.into());
            let (seen, passed) = (is_seen(self.world, &id), reach.into_iter().flat_map(|reach| &reach.passed));
            let is_known = passed.fold(old.kept.clone(), |any, (own, _)| any.or(&own.equals(&id)));
            if old.alive && !(new.alive && new.size >= old.size) {
                self.require(&seen.not());
                self.excuse_if(&is_known, GONE);
            } else if old.alive && old.on_heap && !new.on_heap {
                self.require(&seen.and(&old.kept).not());
                self.excuse_if(&is_known, Caveat::HeapToStack);
            }
            self.excuse_if(&Term::truth(new.size > old.size), Caveat::GrownObject);
        }
        for id in &after.freed {
            let (seen, freed) = (is_seen(self.world, id), before.is_freed(self.world, id));
            self.require(&seen.implies(&freed));
            self.excuse_if(&freed.not(), GONE);
        }
        if self.purpose == Purpose::Prove && !before.bytes.resets().eq(after.bytes.resets()) {
            self.excuse_if(&Term::truth(true), Caveat::OtherLifetimes);
        }

        let mut places: IndexSet<(Term, Term)> = self.altered_constants(before, after, reach.is_some()).collect();
        if !before.bytes.has_same_history(&after.bytes) || !before.escaped.is_empty() {
            places.extend(before.bytes.stores().chain(after.bytes.stores()).map(|(id, offset, _)| (id, offset)));
        }
        if self.world.is_symbolic() && places.len() > MAX_SYMBOLIC_BYTES {
            return self.excuse_if(&Term::truth(true), Caveat::ManyStores);
        }
        let (mut old_bytes, mut new_bytes, mut conditions) = (Vec::new(), Vec::new(), Vec::new());
        for (id, offset) in places {
            let seen = is_seen(self.world, &id);
            if !seen.is_false() && is_within(before, &id, &offset) {
                let fresh = &mut *self.fresh;
                old_bytes
                    .push(before.bytes.read(self.world, &id, &offset, &mut |width| fresh.loose(Side::Before, width)));
                new_bytes
                    .push(after.bytes.read(self.world, &id, &offset, &mut |width| fresh.loose(Side::After, width)));
                conditions.push(seen);
            }
        }
        // Each look at memory is a use of the undef in it.
        for (side, bytes) in [(Side::Before, &mut old_bytes), (Side::After, &mut new_bytes)] {
            let mut renaming = Renaming::new(|width| self.fresh.loose(side, width));
            bytes.iter_mut().for_each(|byte| *byte = byte.renamed(&mut renaming));
        }
        for ((old, new), seen) in old_bytes.iter().zip(&new_bytes).zip(&conditions) {
            self.byte(seen, old, new, locals);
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

/// The world's name for the object of a pointer.
fn object(provenance: &Provenance, escaped: &[Escaped]) -> Term {
    provenance.fold(&mut |leaf| {
        leaf.outside_id().filter(|id| id.as_u64() != Some(NOTHING.into())).unwrap_or_else(|| {
            let tag = leaf.as_tag().unwrap_or_default().with_loan(0);
            let index = escaped.iter().position(|own| own.tag == tag);
            let id =
                if tag == Tag::WILDCARD { WILDCARD_ID } else { index.map_or(0, |index| FIRST_ESCAPED + index as u32) };
            Term::constant(ID_WIDTH, id.into())
        })
    })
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
