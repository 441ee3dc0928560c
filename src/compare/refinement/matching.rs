//! The condition under which one outcome of BEFORE allows one of AFTER: its events, its ending and its values.

use super::excuse::{Agreement, Excuse, Purpose};
use super::float_environment;
use super::mismatch::Mismatch;
use super::order::{has_replaced_call, has_split_block, rearrangement};
use crate::caveat::Caveat;
use crate::compare::input::NOTHING;
use crate::compare::pair::Side;
use crate::compare::pair::globals::Globals;
use crate::compare::world::Stage;
use crate::domain::{Bits, Term, Variable, VariableKind};
use crate::machine::{Ending, Escaped, Event, Execution, UnknownCall, View};
use crate::memory::{FIRST_ESCAPED, ID_WIDTH, Lane, Provenance, Tag, WILDCARD_ID};
use crate::support::{Change, Safe};
use crate::syntax::print_name;

/// Variables for the undef in memory, from the upper half of one side's.
pub struct Fresh([u32; 2]);

impl Default for Fresh {
    fn default() -> Self {
        Self(Side::BOTH.map(|side| side.first_variable() + Side::VARIABLES / 2))
    }
}

impl Fresh {
    pub(super) fn loose(&mut self, side: Side, width: u32) -> Term {
        self.0[side as usize] += 1;
        Term::variable(Variable { kind: VariableKind::Loose, id: self.0[side as usize], width })
    }
}

pub struct Matcher<'a> {
    pub(super) world: &'a mut dyn Stage,
    pub(super) globals: &'a Globals,
    pub(super) fresh: &'a mut Fresh,
    pub(super) agreement: Agreement,
    /// Whether a call was lent other objects on the two sides, whose local objects then no longer go by the same names.
    pub(super) is_renumbered: bool,
    /// Whether AFTER has a local object that only an integer can lead to, and that so has no name.
    has_exposed: bool,
}

/// The local objects that each side has let escape, BEFORE's first.
pub(super) type Locals<'a> = [&'a [Escaped]; 2];

impl<'a> Matcher<'a> {
    pub fn new(world: &'a mut dyn Stage, globals: &'a Globals, fresh: &'a mut Fresh, purpose: Purpose) -> Self {
        Self { world, globals, fresh, agreement: Agreement::new(purpose), is_renumbered: false, has_exposed: false }
    }

    /// It looks no further than `respect`. With the condition comes the first excuse that may apply.
    pub fn allows(mut self, before: &Execution, after: &Execution, respect: Mismatch) -> (Term, Option<Excuse>) {
        let (old, new) = (&before.record.traffic, &after.record.traffic);
        self.has_exposed =
            [Caveat::ExposedToCaller, Caveat::ExposedToUnknown].iter().any(|own| after.record.caveats.has(*own));
        self.grant_races(old, new);
        if respect >= Mismatch::Events {
            self.events(before, after);
        }
        if respect == Mismatch::Memory && !self.agreement.is_settled() {
            self.agreement.site = None;
            self.operations(old, new);
            self.footprint(&before.record, new);
            self.unordered_stores(&before.record, &after.record);
            self.types(old, new);
        }
        if respect >= Mismatch::Ending && !self.agreement.is_settled() {
            self.agreement.site = after.stack.last().copied();
            self.ending(before, after, respect);
        }
        if respect == Mismatch::Memory {
            self.deletions(&before.record, &after.record);
            let allowed = &before.record.flagged_arguments;
            if after.record.flagged_arguments.iter().any(|(own, count)| allowed.get(own) < Some(count)) {
                self.agreement.waive(&Term::truth(true), Caveat::FlaggedArgument);
            }
            self.agreement.require(&float_environment::agrees(before, after));
        }
        self.agreement.finish()
    }

    fn events(&mut self, before: &Execution, after: &Execution) {
        let replaced =
            has_replaced_call(before, after).then_some(Caveat::KnownCallee).filter(|_| !self.world.is_symbolic());
        let split = || has_split_block(before, after).then_some(Caveat::VolatileBlock);
        if let Some(caveat) = replaced.or_else(|| rearrangement(before, after)).or_else(split) {
            self.agreement.abandon(&Term::truth(true), caveat);
        }
        for (old, new) in before.record.events.iter().zip(&after.record.events) {
            if !self.agreement.is_settled() {
                self.event(old, new);
            }
        }
        self.agreement.require_that(before.record.events.len() == after.record.events.len());
    }

    fn event(&mut self, before: &Event, after: &Event) {
        match (before, after) {
            (Event::Call(before), Event::Call(after)) => self.call(before, after),
            (Event::Output(stream, bytes), Event::Output(other, others)) => {
                self.agreement.require_that((stream, bytes) == (other, others));
            }
            (
                Event::Volatile { pointer, size, form, stored, held, escaped, .. },
                Event::Volatile {
                    site,
                    pointer: new_pointer,
                    size: new_size,
                    form: new_form,
                    stored: new_stored,
                    held: new_held,
                    escaped: new_escaped,
                },
            ) => {
                self.agreement.site = Some(*site);
                self.agreement
                    .require_that((size, form, stored.is_some()) == (new_size, new_form, new_stored.is_some()));
                self.lanes(pointer.as_slice(), new_pointer.as_slice(), [escaped, new_escaped]);
                if let (Some(before), Some(after)) = (stored, new_stored) {
                    self.lanes(before, after, [escaped, new_escaped]);
                }
                let holds_the_same = self.condition_of(|matcher| {
                    for (before, after) in held.iter().zip(new_held) {
                        matcher.byte(&Term::truth(true), before, after, [escaped, new_escaped]);
                    }
                });
                self.agreement.waive(&holds_the_same.not(), Caveat::UnderVolatile);
            }
            _ => _ = self.agreement.require_that(false),
        }
    }

    fn call(&mut self, before: &UnknownCall, after: &UnknownCall) {
        self.agreement.site = Some(after.site);
        let outline = |call: &UnknownCall| (call.name.clone(), call.arguments.len(), call.copied.len());
        if !self.agreement.require_that(outline(before) == outline(after)) {
            return;
        }
        self.call_marks(before, after);
        if after.hides_stack && !before.hides_stack {
            self.agreement.waive(&Term::truth(true), Caveat::TailAfterEscape);
        }
        let locals = [&before.memory.escaped[..], &after.memory.escaped[..]];
        if before.is_known && !self.world.is_symbolic() && self.agreement.purpose == Purpose::Refute {
            // The optimizer may pass it other values, and know what it does not read.
            self.is_renumbered |= locals[0].len() != locals[1].len();
            return;
        }
        for (old, new) in before.arguments.iter().zip(&after.arguments) {
            if !self.is_other_object_lent([before, after], old, new) {
                self.lanes(old, new, locals);
            }
        }
        for (before, after) in before.copied.iter().zip(&after.copied) {
            self.byte(&Term::truth(true), before, after, locals);
        }
        self.memory([&before.memory, &after.memory], Some(&before.reads), &[]);
    }

    fn call_marks(&mut self, before: &UnknownCall, after: &UnknownCall) {
        let is_inferred =
            |change: &Change| crate::host::is_library_name(&after.name) && change.mark().safe == Safe::Dropping;
        if let Some(change) = before.marks.changes_to(&after.marks).find(|change| !is_inferred(change)) {
            let callee = if after.name.is_empty() { "a pointer".into() } else { print_name("@", &after.name) };
            let detail = Some(change.describe(format!("a call of {callee}")));
            self.agreement.waive(&Term::truth(true), Excuse { detail, ..Caveat::OpaqueChange.into() });
        }
    }

    fn ending(&mut self, before: &Execution, after: &Execution, respect: Mismatch) {
        let (old, new) = match (&before.ending, &after.ending) {
            (Ending::Return(old), Ending::Return(new)) | (Ending::Unwind(old), Ending::Unwind(new)) => (old, new),
            (old, new) => return self.agreement.require(&Term::truth(old == new)),
        };
        // With no world there is no caller to leave memory to.
        let nothing = View::default();
        let [old_memory, new_memory] = [before, after].map(|own| own.memory.as_ref().unwrap_or(&nothing));
        let locals = [&old_memory.escaped[..], &new_memory.escaped[..]];
        match respect {
            _ if old.len() != new.len() => self.agreement.waive(&Term::truth(true), Caveat::OpenedException),
            Mismatch::MorePoisonous => {
                old.iter().zip(new).for_each(|(old, new)| self.agreement.require(&new.poison.implies(&old.poison)))
            }
            Mismatch::Value | Mismatch::Memory => self.lanes(old, new, locals),
            _ => {}
        }
        if respect == Mismatch::Memory && !self.agreement.is_settled() {
            let returned: Vec<Term> = old.iter().map(|lane| object(&lane.provenance, locals[0])).collect();
            self.memory([old_memory, new_memory], None, &returned);
        }
    }

    pub(super) fn lanes(&mut self, before: &[Lane], after: &[Lane], locals: Locals) {
        if !self.agreement.require_that(before.iter().map(Lane::width).eq(after.iter().map(Lane::width))) {
            return;
        }
        for (before, after) in before.iter().zip(after) {
            let matters = before.poison.not();
            if locals[1].len() > locals[0].len() {
                // Local objects are matched by the order in which they get out.
                let is_open = before.poison.or(&Term::truth(before.has_loose()));
                let is_local = object(&after.provenance, locals[1]).sign_bit();
                self.agreement.abandon(&is_open.and(&is_local), Caveat::LocalForUndef);
            }
            self.agreement.require(&matters.implies(&after.poison.not()));
            // Null has no object to keep, whatever it was computed from.
            let is_waived = self.provenance(&matters.and(&before.bits.is_zero().not()), before, after, locals, false);
            let index =
                object(&before.provenance, locals[0]).as_u64().and_then(|id| id.checked_sub(FIRST_ESCAPED.into()));
            let distance = index.map(|index| self.distance(index as usize, locals).resize(before.width(), false));
            let expected = distance.map_or(before.bits.clone(), |distance| before.bits.add(&distance));
            self.agreement.require(&matters.and(&is_waived.not()).implies(&expected.equals(&after.bits)));
        }
    }

    /// How far a local object may have moved. The optimizer takes the address of one that is only lent to be a secret.
    pub(super) fn distance(&mut self, index: usize, locals: Locals) -> Term {
        if let (Some(old), Some(new)) = (locals[0].get(index).filter(|old| old.lent), locals[1].get(index)) {
            self.agreement.mention(Caveat::GuessedAddress);
            if self.agreement.purpose == Purpose::Refute {
                return new.address.sub(&old.address).resize(64, false);
            }
        }
        Term::zero(64)
    }

    /// It gives the condition under which the addresses are not to be compared.
    pub(super) fn provenance(
        &mut self,
        matters: &Term,
        before: &Lane,
        after: &Lane,
        locals: Locals,
        in_memory: bool,
    ) -> Term {
        let (old, new) = (object(&before.provenance, locals[0]), object(&after.provenance, locals[1]));
        let is = |id: &Term, number: u32| id.equals(&id.like(number.into()));
        let is_local = |id: &Term| id.sign_bit().and(&is(id, WILDCARD_ID).not());
        if self.is_renumbered {
            self.agreement.abandon(&matters.and(&is_local(&old).or(&is_local(&new))), Caveat::OtherObjectLent);
        }
        let is_label = self.is_label(&old).and(matters).and(&before.bits.differs(&after.bits));
        self.agreement.waive(&is_label, Caveat::BlockAddress);
        let differs = matters.and(&old.differs(&new)).and(&is_label.not());
        if differs.is_false() {
            return is_label;
        }
        let is_any = |id: &Term, numbers: &mut dyn Iterator<Item = u32>| {
            numbers.fold(Term::truth(false), |any, number| any.or(&is(id, number)))
        };
        // The optimizer merges the storage of an object that nobody can get back to with that of another.
        let lent = || (FIRST_ESCAPED..).zip(locals[0]).filter(|(_, own)| own.lent || !own.alive).map(|(id, _)| id);
        let is_lent = is_any(&old, &mut lent()).or(&is_any(&new, &mut lent()).and(&old.sign_bit()));
        let mut replaced = (FIRST_ESCAPED..).zip(locals[1]).filter(|(_, own)| !own.alive).map(|(id, _)| id);
        let is_lent = is_lent.or(&is_any(&old, &mut replaced).and(&new.sign_bit()));
        self.agreement.abandon(&differs.and(&is_lent), Caveat::OtherObjectLent);

        // In memory, bytes with no provenance load as a pointer from `inttoptr`.
        let is_loose = |id: &Term| is(id, WILDCARD_ID).or(&id.is_zero().and(&Term::truth(in_memory)));
        let is_narrowed = is(&old, WILDCARD_ID).and(&is_loose(&new).not()).and(&before.bits.equals(&after.bits));
        self.agreement.waive(&differs.and(&is_narrowed), Caveat::NarrowedProvenance);
        if self.has_exposed {
            self.agreement.abandon(&differs.and(&is_local(&old)).and(&is_loose(&new)), Caveat::WidenedProvenance);
        }
        if self.world.is_symbolic() {
            // Whether such a pointer can do all that the first could is not settled.
            let is_widened = is_loose(&new).and(&is_loose(&old).or(&old.is_zero()).not());
            self.agreement.waive(&differs.and(&is_widened), Caveat::WidenedProvenance);
        }
        self.agreement.require(&differs.implies(&old.is_zero().or(&is_loose(&old)).or(&is_loose(&new))));
        is_label
    }

    /// Whether a pointer is to a function that has its blocks' addresses taken. The sides number those differently.
    fn is_label(&self, id: &Term) -> Term {
        Term::truth(id.as_u64().and_then(|id| self.globals.get(id as u32)).is_some_and(|global| global.has_labels))
    }
}

/// The world's name for the object of a pointer.
pub(super) fn object(provenance: &Provenance, escaped: &[Escaped]) -> Term {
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
