//! Calls to code that the input does not define.
//!
//! The world says what such a call does, whatever its attributes are. Where that breaks one of them
//! the call is UB, so BEFORE's attributes narrow the worlds that count, and AFTER may not add any.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::passing::Passed;
use super::pure_call::PURE_EVENT;
use super::terms::Terms;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::ir::{Access as Mode, MemoryEffects, Name};
use crate::lower::{Call, Contract};
use crate::machine::instructions::pointer::local_tags;
use crate::machine::memory::access::{Demand, Holder};
use crate::machine::{Event, Liberty, Machine, UnknownCall};
use crate::memory::{Behaviour, Byte, ID_WIDTH, Lane, Life, Object, Place, Preparation, Question, Reach, Tag, Value};
use crate::rules::{Domain, Ub};
use crate::stop::{Step, Stop};

/// Who is called.
pub struct Stranger<'c> {
    /// Empty for an indirect call.
    pub name: Name,
    pub target: Option<Value>,
    pub declared: Option<&'c Contract>,
    /// Whether the optimizer may know more of it than its attributes say.
    pub is_known: bool,
}

impl Machine<'_> {
    pub(in crate::machine) fn call_unknown(
        &mut self,
        call: &Call,
        callee: Stranger,
        mut arguments: Vec<Value>,
    ) -> Step {
        self.note_flagged_arguments(call, &callee.name, &arguments);
        let terms = Terms::new(call, &callee);
        if callee.is_known {
            self.state.path.note_known_callee(&callee.name);
        }
        if call.bundles.iter().any(|(tag, _)| &**tag == "clang.arc.attachedcall") {
            self.note(Caveat::AttachedCall);
        }
        self.note_what_is_not_modelled(callee.target.as_ref());
        let mut copied = Vec::new();
        for (index, argument) in arguments.iter_mut().enumerate() {
            if let Some((size, _)) = terms.parameters(index).find_map(|parameter| parameter.byval) {
                let place = self.locate(&argument[0], Demand::read(size))?;
                let bytes = (0..).zip(self.read_bytes(&place)?);
                copied.extend(bytes.map(|(at, byte)| if terms.sees_old_byte(index, at) { byte } else { Byte::Poison }));
                argument.clear();
            }
            *argument = self.normalize(std::mem::take(argument))?;
        }
        let writes = terms.memory().anywhere().contains(Mode::WRITE) && !terms.any(|contract| contract.speculatable);
        if terms.memory().other.contains(Mode::READ) {
            self.doubt_reading_back(None);
        }
        if copied.is_empty() && call.bundles.is_empty() && (!writes || self.is_quiet(&terms, &callee)) {
            return self.call_pure(&terms, &callee, &arguments);
        }
        self.call_as_event(call, &terms, &callee, &arguments, copied)
    }

    /// A callee that the optimizer may move or drop is judged on some inputs by what it does, and not by where it is.
    fn is_quiet(&mut self, terms: &Terms, callee: &Stranger) -> bool {
        if self.world().is_symbolic() || callee.target.is_some() {
            return false;
        }
        let name = FxBuildHasher.hash_one(&callee.name);
        if self.liberty(terms) == Liberty::Fixed
            || terms.any(|own| own.noreturn || own.returns_twice || own.result.fresh)
        {
            self.world().prepare(Preparation::Loud { callee: name });
        }
        self.world().ask(Question::IsQuiet { callee: name }, &[], 1).is_true()
    }

    fn call_as_event(
        &mut self,
        call: &Call,
        terms: &Terms,
        callee: &Stranger,
        arguments: &[Value],
        copied: Vec<Byte>,
    ) -> Step {
        self.state.path.interact();
        let (event, liberty) = (self.state.path.next_event(), self.liberty(terms));
        let (mut bundled, mut only_read, mut kept) = (Vec::new(), Vec::new(), Vec::new());
        for (tag, sources) in &call.bundles {
            let values = self.read_all(sources)?;
            if &**tag == "deopt" { &mut only_read } else { &mut kept }.extend(values.iter().flatten().cloned());
            bundled.extend(values);
        }
        let shown: Vec<Value> = callee.target.iter().chain(arguments).chain(&bundled).cloned().collect();
        self.state.path.attempt_call(callee.name.clone(), shown.clone(), liberty);
        let mut passed = self.pass_pointers(event, terms, arguments)?;
        // LangRef, "Deoptimization Operand Bundles": their pointers are read through, and not captured.
        for (lane, pointer) in (passed.len() as u32..).zip(&only_read).filter(|(_, own)| !own.provenance.is_none()) {
            let forbidden = Behaviour::WRITES | Behaviour::FREES | Behaviour::KEEPS_POINTER | Behaviour::KEEPS_ADDRESS;
            passed.push(self.pass_pointer(Question::Treatment { event, lane }, pointer, forbidden, false)?);
        }
        for provenance in copied.iter().map(Byte::provenance).chain(kept.into_iter().map(|lane| lane.provenance)) {
            self.note_shared_pointer(&provenance);
            for tag in local_tags(&provenance) {
                self.give_out(tag)?.kept = Term::truth(true);
            }
        }

        let (required, mut forbidden) = terms.endings();
        forbidden |= Behaviour::ruled_out_elsewhere(terms.memory(), terms.any(|contract| contract.nofree))
            | self.state.records.loans().forbidden_here();
        let behaviour = self.ask_behaviour(Question::Behaviour { event }, &[], required, forbidden);
        self.ub_if(&forbidden.within(&behaviour), Ub::UnknownCallee)?;
        let does =
            |action: Behaviour| if forbidden.contains(action) { Term::truth(false) } else { action.within(&behaviour) };
        let reach = |machine: &Self, action: Behaviour| Reach {
            passed: passed.iter().map(|passed| (passed.id.clone(), action.within(&passed.treatment))).collect(),
            others: passed
                .iter()
                .fold(does(action), |any, own| any.or(&own.has_other_objects.and(&action.within(&own.treatment)))),
            kept: machine.state.open.view.escaped.iter().map(|escaped| escaped.kept.clone()).collect(),
        };

        let promised = self.promised_bytes(terms, arguments)?;
        self.fill_promised(&promised, &Byte::Poison)?;
        let is_read = |machine: &mut Self, id: &Term| reach(machine, Behaviour::READS).includes(machine.world(), id);
        let mut found = self.escape_reachable(&is_read)?;
        let reads = reach(self, Behaviour::READS);
        if self.show_to_readers(terms, &promised, &passed, reads)? {
            found = self.escape_reachable(&is_read)?;
        }
        for leaf in found.iter().flat_map(|(provenance, _)| provenance.all_leaves()) {
            self.hand_out(leaf.loan());
        }
        let [mut reads, mut writes, frees] =
            [Behaviour::READS, Behaviour::WRITES, Behaviour::FREES].map(|action| reach(self, action));
        // A concrete callee reads `errno` only along with other memory, which is not enough for a proof.
        if self.world().is_symbolic() && terms.memory().errno.contains(Mode::READ) && does(Behaviour::READS).is_false()
        {
            reads.passed.push((self.errno_id(), Term::truth(true)));
        }
        writes.passed.push((self.errno_id(), does(Behaviour::WRITES_ERRNO)));
        let hides_stack = self.has_escaped_barred_slot(call.tail);
        if !self.world().is_symbolic() {
            self.doubt_aliasing(call, &passed, &reads.others.or(&writes.others), hides_stack);
            self.doubt_lent_locals(&reads.others, &writes.others);
            self.doubt_dead_writes(terms, &passed, &does(Behaviour::UNWINDS));
            let is_busy =
                Behaviour::WRITES | Behaviour::FREES | ((Behaviour::UNWINDS | Behaviour::NEVER_RETURNS) - required);
            if callee.is_known && does(is_busy).is_true() {
                self.note(Caveat::BusyKnownCallee);
            }
        }
        self.let_call_keep(&passed);
        let record = UnknownCall {
            site: self.site(),
            name: callee.name.clone(),
            arguments: shown,
            copied,
            reads,
            writes: writes.clone(),
            memory: self.state.view(),
            liberty,
            marks: call.marks.clone(),
            is_known: callee.is_known,
            hides_stack,
        };
        self.state.path.add_event(Event::Call(Box::new(record)));
        self.finish_promised(terms, &promised, &does(Behaviour::UNWINDS))?;

        self.state.open.own_state_writes += u64::from(!forbidden.contains(Behaviour::WRITES_OWN_STATE));
        self.state.open.view.bytes.let_call_write(event, writes);
        for forgotten in passed.iter().filter(|passed| passed.is_forgotten) {
            self.forget_object(&Holder::Outside(forgotten.id.clone()));
        }
        self.poison_writable(terms, arguments, &does(Behaviour::UNWINDS))?;
        self.let_call_free(event, frees)?;
        self.end_unknown(terms, &behaviour, event, arguments, |machine| {
            promised.require_all()?;
            let place = |lane| Place::Answer { event, lane };
            machine.value_from_world(place, &[], &call.contract.result_shape, &terms.result_for(arguments))
        })
    }

    /// Where the options ask for it, makes poison of all that the world keeps of an object.
    pub(in crate::machine) fn forget_object(&mut self, holder: &Holder) {
        let id = match holder {
            Holder::Local(tag) => self.state.memory.get(*tag).and_then(|object| object.escaped).map(u64::from),
            Holder::Outside(id) => id.as_u64(),
        };
        if let Some(id) = id.filter(|id| self.options.forgets && *id != 0) {
            self.state.open.view.bytes.reset(id as u32, Byte::Poison);
        }
    }

    fn has_escaped_barred_slot(&self, tail: bool) -> bool {
        let is_live_slot = |tag: Tag| self.is_barred(tag, tail) && self.state.memory[tag].life == Life::Alive;
        self.state.open.view.escaped.iter().any(|escaped| !escaped.kept.is_false() && is_live_slot(escaped.tag))
    }

    /// No loan follows unknown code, so where it gets at an object in two ways, a promise may be broken unseen.
    fn doubt_aliasing(&mut self, call: &Call, passed: &[Passed], goes_elsewhere: &Term, hides_stack: bool) {
        let kept = self.state.open.view.escaped.iter().map(|escaped| escaped.kept.clone()).collect();
        let elsewhere = Reach { passed: Vec::new(), others: goes_elsewhere.clone(), kept };
        let is_used = |own: &Passed| (Behaviour::READS | Behaviour::WRITES).within(&own.treatment);
        let has_scopes = call.aliasing.is_some();
        let mut broken = goes_elsewhere.and(&Term::truth(hides_stack || has_scopes));
        for (index, own) in passed.iter().enumerate().filter(|(_, own)| own.is_noalias) {
            let others = passed.iter().enumerate().filter(|(other, _)| *other != index);
            let is_shared = others.fold(elsewhere.includes(self.world(), &own.id), |any, (_, other)| {
                any.or(&other.id.equals(&own.id).and(&is_used(other)))
            });
            broken = broken.or(&is_shared.and(&is_used(own)));
        }
        for holder in self.exclusive_objects() {
            let id = match holder {
                Holder::Local(tag) => self.state.memory[tag].escaped.map(|id| Term::constant(ID_WIDTH, id.into())),
                Holder::Outside(id) => Some(id),
            };
            broken = id.iter().fold(broken, |any, id| any.or(&elsewhere.includes(self.world(), id)));
        }
        self.state.path.doubt(broken);
        if has_scopes && passed.iter().any(|own| !is_used(own).is_false()) {
            self.note(Caveat::AliasingOnCall);
        }
    }

    /// Unknown code may have its only way to a local object from an argument that does not allow what it does.
    fn doubt_lent_locals(&mut self, reads: &Term, writes: &Term) {
        let kept = self.state.open.view.escaped.iter().filter(|escaped| !escaped.kept.is_false());
        let Some(oldest) = kept.filter_map(|own| self.state.memory.get(own.tag)).map(Object::rank).min() else {
            return;
        };
        let forbidden = self.state.records.loans().forbidden_by_any_loan(oldest);
        for (action, happens) in [(Behaviour::READS, reads), (Behaviour::WRITES, writes)] {
            self.state.path.doubt(happens.and(&Term::truth(forbidden.contains(action))));
        }
    }

    fn liberty(&self, terms: &Terms) -> Liberty {
        let memory = terms.memory();
        let writes_only_arguments = !(memory.other | memory.inaccessible).contains(Mode::WRITE);
        let comes_back = terms.any(|contract| contract.willreturn) && terms.any(|contract| contract.nounwind);
        let is_confined =
            self.state.records.loans().forbidden_here().contains(Behaviour::WRITES | Behaviour::WRITES_OWN_STATE);
        match memory {
            _ if is_confined || writes_only_arguments && comes_back => Liberty::Removable,
            MemoryEffects::ANY => Liberty::Fixed,
            _ => Liberty::Movable,
        }
    }

    fn note_what_is_not_modelled(&mut self, target: Option<&Value>) {
        if self.state.memory.exposed().any(|object| object.escaped.is_none()) {
            self.note(Caveat::ExposedToUnknown);
        }
        let (program, world) = (self.program, self.world());
        let Some(address) = target.and_then(|target| target[0].bits.as_u64()).filter(|_| !world.is_symbolic()) else {
            return;
        };
        let names = (1..).map_while(|id| Some((id, program.named(world.global_name(id)?))));
        let functions: Vec<u32> =
            names.filter(|(_, own)| own.is_some_and(|own| program.function(own).is_some())).map(|(id, _)| id).collect();
        if functions.into_iter().any(|id| world.base(&Term::constant(ID_WIDTH, id.into())).as_u64() == Some(address)) {
            self.note(Caveat::ForeignProvenanceCall);
        }
    }

    fn let_call_free(&mut self, event: u32, frees: Reach) -> Step {
        if frees.others.is_false() && frees.passed.iter().all(|(_, frees)| frees.is_false()) {
            return Ok(());
        }
        self.state.open.view.freeing_calls.push((event, frees));
        // LLVM takes a `dereferenceable` argument to stay so until its function returns.
        for id in self.state.open.pinned.clone() {
            let freed = self.is_freed(&id);
            self.ub_if(&freed, Ub::UnknownCallee)?;
        }
        Ok(())
    }

    /// Never comes back, unwinds or returns, as `behaviour` says.
    pub(super) fn end_unknown(
        &mut self,
        terms: &Terms,
        behaviour: &Term,
        event: u32,
        arguments: &[Value],
        answer: impl FnOnce(&mut Self) -> Step<Value>,
    ) -> Step {
        let MemoryEffects { argument, errno, other, .. } = terms.memory();
        if (argument | errno | other).contains(Mode::WRITE) && !terms.any(|contract| contract.speculatable) {
            self.state.records.loans_mut().note_unseen_writes();
        }
        if self.decide(&Behaviour::NEVER_RETURNS.within(behaviour))? {
            return if self.jumps_back(terms, event)? { Ok(()) } else { Err(Stop::Diverge) };
        }
        if self.decide(&Behaviour::UNWINDS.within(behaviour))? {
            return self.throw_foreign(event);
        }
        let mut value = answer(self)?;
        let is_returned = |index: &usize| terms.parameters(*index).any(|parameter| parameter.returned);
        if let Some(argument) = (0..arguments.len()).find(is_returned).map(|index| &arguments[index]) {
            if !argument.iter().map(Lane::width).eq(value.iter().map(Lane::width)) {
                return Err(Stop::unsupported("`returned` on an argument of another type"));
            }
            value = argument.clone();
        }
        let value = self.keep_promises(value, &terms.call.result_shape, &terms.of_allocation(arguments), false)?;
        let value = terms.declared.map_or(Ok(value.clone()), |declared| self.check_result(declared, value))?;
        if terms.is_known {
            self.state.open.forget_result();
        }
        if event == PURE_EVENT { self.complete(value) } else { self.return_from_unknown(terms, event, value) }
    }
}
