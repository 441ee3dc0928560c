//! The pointers that unknown code is passed, and what it does with each.

use super::terms::Terms;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::machine::choices::undef::{one_object, reads_undef};
use crate::machine::memory::access::Holder;
use crate::machine::{Escaped, Machine};
use crate::memory::{Behaviour, FIRST_ESCAPED, ID_WIDTH, Lane, ObjectKind, Provenance, Question, Tag, Trait, Value};
use crate::rules::{Domain, Ub};
use crate::stop::{Step, Stop};

/// One pointer that the callee is given.
pub struct Passed {
    /// Nothing, for one in a bundle.
    pub argument: Option<usize>,
    pub id: Term,
    /// Whether it is a set, whose members may be to any objects.
    pub has_other_objects: Term,
    pub treatment: Term,
    pub is_noalias: bool,
    /// Whether the optimizer may know better than the world what the callee leaves in the object.
    pub is_forgotten: bool,
}

/// Whether unknown code could have no other way to the object: it is local, or under a loan.
pub fn is_ours(provenance: &Provenance) -> bool {
    !provenance.fold(&mut |leaf| Term::truth(leaf.loan() != 0 || leaf.as_tag().is_some_and(Tag::is_local))).is_false()
}

impl Machine<'_> {
    /// LangRef, `call`: whether `tail`, on this call or on one in progress, keeps the callee from a stack object.
    pub(super) fn is_barred(&self, tag: Tag, tail: bool) -> bool {
        tail && self.state.thread.own_allocas().any(|own| own == tag)
            || self.state.memory.get(tag).is_some_and(|object| object.barred)
    }

    pub(super) fn pass_pointers(&mut self, event: u32, terms: &Terms, arguments: &[Value]) -> Step<Vec<Passed>> {
        let mut passed = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            for (pointer, _) in
                argument.iter().zip(&terms.call.parameters[index].shape.lanes).filter(|(_, ty)| ty.is_pointer())
            {
                let question = Question::Treatment { event, lane: passed.len() as u32 };
                let forbidden = terms.forbidden_for(index);
                if forbidden.contains(Behaviour::KEEPS_POINTER)
                    && terms.may_capture(index)
                    && is_ours(&pointer.provenance)
                {
                    self.note(Caveat::PartlyCaptured);
                }
                if terms.may_capture(index) {
                    self.note_shared_pointer(&pointer.provenance);
                }
                let awaits = |leaf: &&Provenance| self.state.records.loans().may_await_bytes(leaf.loan());
                if terms.sees_old_bytes(index) && pointer.provenance.all_leaves().iter().any(awaits) {
                    self.note(Caveat::ReadBack);
                }
                // LangRef, `writable`: the call counts as a write.
                let is_stored = terms.parameters(index).any(|own| own.writable && own.promises.dereferenceable > 0);
                let is_read_only = |leaf: &&Provenance| self.state.records.loans().forbid_writing_through(leaf.loan());
                if is_stored && pointer.provenance.all_leaves().iter().any(is_read_only) {
                    self.note(Caveat::BrokenPromise);
                }
                let mut own = self.pass_pointer(question, pointer, forbidden, terms.tail)?;
                own.argument = Some(index);
                own.is_noalias = terms.parameters(index).any(|parameter| parameter.loan.noalias);
                own.is_forgotten |= terms.is_known && !forbidden.contains(Behaviour::WRITES);
                passed.push(own);
            }
        }
        Ok(passed)
    }

    pub(super) fn pass_pointer(
        &mut self,
        question: Question,
        pointer: &Lane,
        mut forbidden: Behaviour,
        tail: bool,
    ) -> Step<Passed> {
        const CHANGES: Behaviour = Behaviour::WRITES.union(Behaviour::FREES);
        const USES: Behaviour = CHANGES.union(Behaviour::READS);
        let (varies, _) = self.variation(&pointer.bits)?;
        // A callee may freeze a pointer that is undef, and use it. One that does so once is not enough for a proof.
        let freezes = pointer.provenance.has_loose_fork() && !self.world().is_symbolic();
        let pointer = &if freezes { self.picked(pointer)? } else { pointer.clone() };
        let Some(leaf) = self.resolve_apart_from_locals(&pointer.provenance)? else {
            return Err(Stop::unsupported("a pointer to either of two objects, by undef, passed to unknown code"));
        };
        let has_other_objects = leaf.outside_id().map_or(Term::truth(false), |id| reads_undef(&id));
        let holder = match (one_object(&leaf).outside_id(), leaf.as_tag()) {
            (Some(id), _) => Some(self.outside_holder(id)?),
            (_, Some(tag)) => tag.is_local().then_some(Holder::Local(tag.with_loan(0))),
            _ => None,
        };
        let id = match &holder {
            Some(Holder::Local(tag)) => Term::constant(ID_WIDTH, self.escape(*tag)?.into()),
            Some(Holder::Outside(id)) => id.clone(),
            None => Term::zero(ID_WIDTH),
        };
        let is_wildcard = leaf.as_tag() == Some(Tag::WILDCARD);
        if is_wildcard && (pointer.bits.as_constant().is_none() || self.state.memory.has_exposed()) {
            self.note(Caveat::IntegerPointerPassed);
        }
        let is_read_only =
            if id.is_zero().is_true() { Term::truth(false) } else { self.world().has(&id, Trait::ReadOnly) };
        let mut is_forgotten = false;
        if let Some(holder) = &holder {
            if !forbidden.contains(Behaviour::READS) {
                self.doubt_reading_back(Some((holder, leaf.loan())));
            }
            forbidden |= self.forbidden_for(holder, leaf.loan(), is_read_only.is_true());
            if matches!(holder, Holder::Local(tag) if self.is_barred(*tag, tail)) {
                forbidden |= USES;
            }
            if matches!(holder, Holder::Local(tag) if self.state.memory.objects().kind(*tag) == ObjectKind::Stack) {
                forbidden |= Behaviour::FREES;
            }
            is_forgotten = self.hand_out(leaf.loan());
            if leaf.loan() != 0 && !forbidden.contains(Behaviour::KEEPS_POINTER) {
                self.note(Caveat::LoanHandedBack);
            }
        }
        // Nothing can be done through a pointer to no object, and a constant cannot be written or freed.
        let lacks_object = if is_wildcard { varies.clone() } else { id.is_zero().and(&has_other_objects.not()) };
        let is_empty = pointer.poison.or(&lacks_object);
        let mut hint = forbidden | if is_empty.is_true() { Behaviour::all() } else { Behaviour::empty() };
        hint |= if is_read_only.is_true() { CHANGES } else { Behaviour::empty() };
        let treatment = self.ask_behaviour(question, &[], Behaviour::empty(), hint);
        let is_constant = is_read_only.and(&has_other_objects.not());
        let misuses = is_empty.and(&USES.within(&treatment)).or(&is_constant.and(&CHANGES.within(&treatment)));
        self.ub_if(&misuses.or(&forbidden.within(&treatment).and(&is_empty.not())), Ub::UnknownCallee)?;

        let treatment = treatment.and(&treatment.like(forbidden.complement().bits().into()));
        if let Some(escaped) = self.escaped_as(&id) {
            escaped.lent &= forbidden.contains(Behaviour::KEEPS_POINTER);
        }
        Ok(Passed { argument: None, id, has_other_objects, treatment, is_noalias: false, is_forgotten })
    }

    fn escaped_as(&mut self, id: &Term) -> Option<&mut Escaped> {
        self.state.open.view.escaped.get_mut(id.as_u64()?.checked_sub(FIRST_ESCAPED.into())? as usize)
    }

    /// This comes last, since what a call does through a copy of its argument it does through that argument.
    pub(super) fn let_call_keep(&mut self, passed: &[Passed]) {
        for own in passed {
            if let Some(escaped) = self.escaped_as(&own.id) {
                escaped.kept = escaped.kept.or(&Behaviour::KEEPS_POINTER.within(&own.treatment));
            }
        }
    }
}
