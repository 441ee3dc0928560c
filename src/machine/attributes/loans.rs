//! What a call promises about memory: `memory(...)`, `nofree`, and the attributes of pointer arguments.
//!
//! A call that makes such promises opens a scope. Each pointer argument that they speak of becomes
//! a loan, whose number travels in the provenance of every pointer that is based on it.

mod access_log;
mod book;
mod freeing;
mod sweep;
mod unattributed;
mod unseen;

use self::access_log::needs_log;
use self::book::Scope;
#[cfg(native)]
pub use self::book::layout;
pub use self::book::{Away, Loan, Loans, Ruling, Use};
use crate::budget::Limit;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::ir::{Access as Mode, MemoryEffects};
use crate::lower::{Contract, LoanTerms};
use crate::machine::choices::undef::one_object;
use crate::machine::memory::access::{Holder, Place};
use crate::machine::{Machine, State};
use crate::memory::{Byte, Lane, Life, Object, Provenance, Tag, Trait, Value};
use crate::rules::memory::offset_from;
use crate::rules::{Domain, Ub};
use crate::stop::Step;

/// The most bytes under one `initializes` that are followed one by one.
const MAX_INITIALIZED: i64 = 1 << 16;

static NO_TERMS: LoanTerms = LoanTerms::NONE;

/// The terms on which the pointers in an argument are lent, if they are.
pub fn loan_terms(contract: &Contract, index: usize) -> Option<&LoanTerms> {
    let parameter = contract.parameters.get(index).filter(|parameter| parameter.is_pointer());
    let terms = parameter.map_or(&NO_TERMS, |parameter| &*parameter.loan);
    (contract.memory.sets_arguments_apart() || *terms != NO_TERMS).then_some(terms)
}

impl<'a> State<'a> {
    /// LangRef, `call`: `tail` says that the callee does not access the caller's allocas.
    #[inline(always)]
    pub(in crate::machine) fn open_tail_scope(&mut self, stack_objects: usize) {
        let first = self.thread.frames().last().map_or(0, |frame| frame.stack_objects as usize);
        if first < stack_objects {
            self.open_barring_scope(first..stack_objects);
        }
    }

    #[inline(never)]
    fn open_barring_scope(&mut self, places: std::ops::Range<usize>) {
        self.records.loans.open_scope(MemoryEffects::ANY, false, self.memory.objects().next_rank());
        self.records.loans.scopes.last_mut().expect("a scope was opened").barred =
            places.start as u32..places.end as u32;
        self.bar(places, true);
    }

    fn bar(&mut self, places: std::ops::Range<usize>, barred: bool) {
        for tag in self.thread.stack().objects(places) {
            let object = &mut self.memory[tag];
            object.barred = barred;
            object.renew_pass();
        }
    }

    /// Lends a pointer in the innermost scope, and gives the number that it is to carry.
    #[inline(always)]
    pub(in crate::machine) fn lend(
        &mut self,
        terms: &'a LoanTerms,
        based_on: u32,
        (holder, rank): (Holder, u64),
        offset: impl FnOnce() -> Term,
    ) -> Option<u32> {
        if self.records.loans.wants_sweep() {
            self.sweep_loans();
        }
        let Loan { number, log: parent, .. } = *self.records.loans.lend(terms, based_on, rank)?;
        if needs_log(terms) {
            let root = || Place { holder: holder.clone(), offset: offset(), size: terms.writable_bytes, loan: None };
            let pointer = if let Holder::Local(tag) = holder { tag.with_loan(number) } else { Tag::NONE };
            let log = self.records.loans.logs.open(terms, pointer, root, self.newest_log(&holder), parent);
            self.set_newest_log(&holder, log);
            let loan = self.records.loans.active.last_mut()?;
            (loan.log, loan.owns_log) = (log, true);
        }
        Some(number)
    }

    /// With no loan to tell them by, accesses through an argument look like any others.
    #[cold]
    pub(in crate::machine) fn lend_nothing(&mut self, terms: &LoanTerms) {
        let Scope { memory, lacks_loan, .. } = self.records.loans.scopes.last_mut().expect("a loan is made in a scope");
        *lacks_loan = true;
        memory.other |= memory.argument;
        memory.errno |= memory.argument;
        memory.argument = memory.other;
        self.path.note(Caveat::UnknownLender);
        if terms.changes_memory() {
            self.path.note(Caveat::IntegerPointerUnderLoan);
        }
    }

    #[inline(always)]
    pub(in crate::machine) fn end_loan(&mut self) {
        if let Some(Loan { log, owns_log: true, .. }) = self.records.loans.end_loan() {
            let log = &self.records.loans.logs[log];
            self.set_newest_log(&log.root.holder.clone(), log.previous);
            self.records.loans.logs.close();
        }
    }

    /// Ends the innermost scope, whose loans have ended.
    #[inline(always)]
    pub(in crate::machine) fn end_scope(&mut self) {
        let barred = self.records.loans.close_scope();
        if !barred.is_empty() {
            self.bar(barred, false);
        }
    }

    #[inline(always)]
    fn newest_log(&self, holder: &Holder) -> u32 {
        match holder {
            Holder::Local(tag) => self.memory[*tag].access_log,
            Holder::Outside(_) => self.records.loans.logs.outside,
        }
    }

    #[inline(always)]
    fn set_newest_log(&mut self, holder: &Holder, log: u32) {
        match holder {
            Holder::Local(tag) => {
                if let Some(object) = self.memory.get_mut(*tag) {
                    object.access_log = log;
                    object.renew_pass();
                }
            }
            Holder::Outside(_) => self.records.loans.logs.outside = log,
        }
    }

    fn rank(&self, holder: &Holder) -> u64 {
        match holder {
            Holder::Local(tag) => self.memory[*tag].rank(),
            Holder::Outside(_) => Object::OLDEST,
        }
    }
}

impl<'a> Machine<'a> {
    pub(in crate::machine) fn open_scope(&mut self, contract: &'a Contract, arguments: &mut [Value]) -> Step {
        if !contract.restricts_memory {
            return Ok(());
        }
        self.state.records.loans.open_scope(contract.memory, contract.nofree, self.state.memory.objects().next_rank());
        for (index, argument) in arguments.iter_mut().enumerate() {
            if let Some(terms) = loan_terms(contract, index) {
                argument.iter_mut().try_for_each(|lane| self.lend(lane, terms))?;
            }
        }
        Ok(())
    }

    fn lend(&mut self, pointer: &mut Lane, terms: &'a LoanTerms) -> Step {
        if pointer.provenance.is_none() || pointer.poison.is_true() {
            return Ok(());
        }
        // A log has one object, so only a loan without one can follow each that undef picks among.
        if let Provenance::Either(either) = pointer.provenance.clone()
            && either.0.has_loose()
            && !needs_log(terms)
        {
            let mut arms = [&either.1, &either.2].map(|arm| Lane { provenance: arm.clone(), ..pointer.clone() });
            arms.iter_mut().try_for_each(|arm| self.lend(arm, terms))?;
            pointer.provenance = Provenance::select(&either.0, &arms[0].provenance, &arms[1].provenance);
            return Ok(());
        }
        let leaf = self.resolve_apart_from_locals(&pointer.provenance)?.unwrap_or(Provenance::NONE);
        let found = match (one_object(&leaf).outside_id(), leaf.as_tag()) {
            (Some(id), _) => Some((self.outside_extent(&id).0, self.outside_holder(id)?)),
            (_, Some(tag)) => self.state.memory.get(tag).map(|object| (object.address(), Holder::Local(object.tag))),
            _ => None,
        };
        let number = found.and_then(|(base, holder)| {
            let rank = self.state.rank(&holder);
            self.state.lend(terms, leaf.loan(), (holder, rank), || offset_from(&pointer.bits, &base))
        });
        match number {
            Some(number) => pointer.provenance = leaf.with_loan(number),
            None => self.state.lend_nothing(terms),
        }
        Ok(())
    }

    /// Closes the scopes past the first `count`. `result` is absent where the call unwinds.
    pub(in crate::machine) fn close_scopes(&mut self, count: usize, mut result: Option<&mut Value>) -> Step {
        while self.state.records.loans.scopes.len() > count {
            while let Some(loan) = self.state.records.loans.newest_loan() {
                let terms = loan.terms;
                if terms.changes_memory() {
                    self.state.records.loans.logs.enter_waiting_writes();
                }
                if result.is_some() && !terms.initializes.is_empty() {
                    self.finish_initializing(&loan)?;
                }
                if terms.dead_on_return || terms.dead_on_unwind && result.is_none() {
                    let is_sized = result.is_some() || !terms.dead_on_unwind;
                    self.poison_dead_stores(loan.log, terms.dead_bytes.filter(|_| is_sized))?;
                }
                for lane in result.iter_mut().flat_map(|result| result.iter_mut()) {
                    self.return_loan(&loan, lane)?;
                }
                self.state.end_loan();
            }
            self.state.end_scope();
        }
        Ok(())
    }

    /// LangRef, `captures`, of a pointer that is returned.
    fn return_loan(&mut self, loan: &Loan, lane: &mut Lane) -> Step {
        let loans = &mut self.state.records.loans;
        if loan.terms.captures_by_return.is_empty() {
            let returned = lane.provenance.fold(&mut |leaf| Term::truth(loans.is_based_on(leaf.loan(), loan)));
            return self.ub_if(&returned.and(&lane.poison.not()), Ub::Captures);
        }
        let mut free = |leaf: &Provenance| leaf.with_loan(loans.after_return(leaf.loan(), loan));
        lane.provenance = lane.provenance.map(&mut free);
        Ok(())
    }

    fn is_alive(&self, holder: &Holder) -> bool {
        match holder {
            Holder::Local(tag) => self.state.memory.get(*tag).is_some_and(|object| object.life == Life::Alive),
            Holder::Outside(_) => true,
        }
    }

    /// LangRef, `dead_on_return` and `dead_on_unwind`.
    fn poison_dead_stores(&mut self, log: u32, dead_bytes: Option<u64>) -> Step {
        let log = &self.state.records.loans.logs[log];
        let (mut written, root) = (log.through.written.places(), log.root.clone());
        if log.handed_out {
            self.note(Caveat::WritesThroughLoan);
            self.forget_object(&root.holder);
        }
        if root.size > 0 {
            written.push(Place { offset: self.askable(&root.offset)?, ..root.clone() });
        }
        for place in written {
            if !self.is_alive(&place.holder) {
                continue;
            }
            let mut bytes = vec![Byte::Poison; place.size as usize];
            if let Some(size) = dead_bytes {
                let dead = Place { size, ..root.clone() };
                for ((index, byte), old) in (0..).zip(&mut bytes).zip(self.peek(&place)?) {
                    let is_dead = dead.overlaps(&place.byte(index));
                    *byte = Byte::select(&is_dead, byte, &old, &mut |width| self.state.names.loose(width));
                }
            }
            self.poke(&place, &bytes)?;
        }
        Ok(())
    }

    /// LangRef, `initializes`: what the call did not write after all becomes undef.
    fn finish_initializing(&mut self, loan: &Loan) -> Step {
        let log = &self.state.records.loans.logs[loan.log];
        let root = log.root.clone();
        let size = match &root.holder {
            _ if log.is_initialized() || !self.is_alive(&root.holder) => return Ok(()),
            Holder::Local(tag) => Term::constant(64, self.state.memory[*tag].size.into()),
            Holder::Outside(id) => self.outside_extent(id).1,
        };
        for &(low, high) in &loan.terms.initializes {
            if high.saturating_sub(low) > MAX_INITIALIZED {
                self.note(Caveat::LargeInitializes);
                continue;
            }
            for byte in (low..high).map(|index| root.byte(index as u64)) {
                let missed = self.state.records.loans.logs[loan.log].awaits(&byte).and(&byte.offset.ult(&size));
                if byte.offset.has_loose() {
                    return Err(Limit::Values.into());
                }
                if !missed.is_false() {
                    let byte = Place { offset: self.askable(&byte.offset)?, ..byte };
                    let old = self.peek(&byte)?;
                    let new = Byte::select(&missed, &Byte::Undef, &old[0], &mut |width| self.state.names.loose(width));
                    self.poke(&byte, &[new])?;
                }
            }
        }
        Ok(())
    }

    /// What the calls in progress say of an access. It asks whether that is to `errno` only where they care.
    fn rule_on_access(&mut self, place: &Place, writes: bool) -> Step<Ruling> {
        let rank = self.state.rank(&place.holder);
        let rule = |own: &Self, is_errno| own.state.records.loans.rule_on(place.loan, rank, Use::of(writes), is_errno);
        let ruling = rule(self, false);
        if !ruling.sets_errno_apart {
            return Ok(ruling);
        }
        let is_errno = self.is_errno(&place.holder);
        Ok(if self.decide(&is_errno)? { rule(self, true) } else { ruling })
    }

    /// What the library writes of its own accord can be read back where memory may only be written.
    pub(in crate::machine) fn count_as_written(&mut self, place: &Place, when: &Term) -> Step {
        let write_only = self.rule_on_access(place, true)?.write_only;
        if !write_only.is_empty() && self.decide(when)? {
            for scope in write_only {
                self.state.records.loans.scopes[scope].written.get_or_insert_default().insert(place);
            }
        }
        Ok(())
    }

    /// Checks one access. For a read it gives, for each byte, whether that reads as poison.
    pub(in crate::machine) fn check_promises(&mut self, place: &Place, mode: Mode) -> Step<Vec<Term>> {
        if self.state.has_threads() {
            self.watch_access(place, mode == Mode::WRITE)?;
        } else if self.world.is_some() {
            self.note_shared_access(place, mode == Mode::WRITE);
        }
        if self.state.records.loans.scopes.is_empty() && place.loan.is_none_or(|loan| loan == 0) {
            return Ok(Vec::new());
        }
        let writes = mode == Mode::WRITE;
        let ruling = self.rule_on_access(place, writes)?;
        let is_barred = matches!(place.holder, Holder::Local(tag) if self.state.memory[tag].barred);
        self.ub_if(&Term::truth(ruling.captured), Ub::Captures)?;
        self.ub_if(&Term::truth(is_barred), Ub::TailCallUsesStack)?;
        self.ub_if(&Term::truth(ruling.forbidden_by_loan), Ub::ArgumentAccess)?;
        // Reading a constant is no effect.
        let is_effect = match &place.holder {
            Holder::Outside(id) if !writes => self.world().has(id, Trait::ReadOnly).not(),
            _ => Term::truth(true),
        };
        self.ub_if(&is_effect.and(&Term::truth(ruling.forbidden_by_scope)), Ub::MemoryEffects)?;

        let mut hidden = self.check_logs(place, writes)?;
        for &scope in &ruling.write_only {
            let written = self.state.records.loans.scopes[scope].written.get_or_insert_default();
            if writes {
                written.insert(place);
            } else if !place.span().is_some_and(|span| written.covers(span)) {
                hide(&mut hidden, place, |byte| is_effect.and(&written.overlaps(byte).not()));
            }
        }
        if hidden.iter().all(Term::is_false) {
            return Ok(Vec::new());
        }
        if self.state.records.loans.may_hide_unseen_writes(place.loan.unwrap_or(0), &ruling) {
            self.note(Caveat::ReadBack);
        }
        Ok(hidden)
    }

    /// LangRef, `noalias`, `writeonly` and `initializes`.
    fn check_logs(&mut self, place: &Place, writes: bool) -> Step<Vec<Term>> {
        let (newest, mut hidden) = (self.state.newest_log(&place.holder), Vec::new());
        let loans = &mut self.state.records.loans;
        let Some(own) = place.loan.map(|loan| loans.log_of(loan)) else {
            if writes {
                loans.logs.enter_unattributed_write(newest, place);
            }
            self.doubt_basis(place, Use::of(writes));
            return Ok(hidden);
        };
        let logs = &mut loans.logs;
        let is_shown = writes || place.span().is_some_and(|span| logs.shows(own, span));
        if is_shown && logs.is_sole(newest, own) {
            logs.enter_sole(own, place, writes);
            return Ok(hidden);
        }
        logs.complete(newest);
        for log in logs.lineage(own).filter(|_| !is_shown) {
            if log.terms.access == Mode::WRITE {
                hide(&mut hidden, place, |byte| log.has_written(byte).not());
            }
            if !log.terms.initializes.is_empty() {
                hide(&mut hidden, place, |byte| log.awaits(byte));
            }
        }
        let conflict = logs.conflict(newest, own, place, writes);
        logs.enter(newest, own, place, writes);
        self.ub_if(&conflict, Ub::Noalias).map(|()| hidden)
    }

    pub(in crate::machine) fn check_initializing_store(&mut self, place: &Place) -> Step {
        let (newest, own) =
            (self.state.newest_log(&place.holder), self.state.records.loans.log_of(place.loan.unwrap_or(0)));
        let logs = &mut self.state.records.loans.logs;
        if place.span().is_some_and(|span| logs.shows(own, span)) {
            return Ok(());
        }
        logs.complete(newest);
        let awaited = logs.lineage(own).flat_map(|log| (0..place.size).map(|at| log.awaits(&place.byte(at))));
        let awaited = awaited.fold(Term::truth(false), |any, one| any.or(&one));
        self.ub_if(&awaited, Ub::Initializes)
    }

    /// Whether a pointer that the caller can find has outlived a loan that let nothing be captured.
    pub(in crate::machine) fn is_captured(&self, provenance: &Provenance) -> Term {
        provenance.fold(&mut |leaf| Term::truth(self.state.records.loans.is_dead(leaf.loan())))
    }
}

/// Adds to the bytes of `place` that read as poison.
fn hide(hidden: &mut Vec<Term>, place: &Place, condition: impl Fn(&Place) -> Term) {
    hidden.resize(place.size as usize, Term::truth(false));
    (0..).zip(hidden).for_each(|(index, byte)| *byte = byte.or(&condition(&place.byte(index))));
}
