//! What a call promises about memory: `memory(...)`, `nofree`, and the attributes of pointer arguments.
//!
//! A call that makes such promises opens a scope. Each pointer argument that they speak of becomes
//! a loan, whose number travels in the provenance of every pointer that is based on it.

use std::ops::Range;
use std::sync::Arc;

use super::Machine;
use super::access::{Holder, Place};
use super::footprint::{Accesses, Footprint};
use super::pointer::offset_from;
use crate::domain::{Bits, Term};
use crate::ir::{Access as Mode, Captures, MemoryEffects};
use crate::lower::{Contract, LoanTerms};
use crate::memory::{Behaviour, Byte, Lane, Life, ObjectKind, Provenance, Tag, Trait, Value};
use crate::rules::{Domain, Ub};
use crate::stop::{Limit, Step};

/// The most bytes under one `initializes` that are followed one by one.
const MAX_INITIALIZED: i64 = 1 << 16;

#[derive(Clone, Default)]
pub struct Loans {
    /// For each loan ever made, from number 1: the loan that it was based on, and what it leaves.
    history: Vec<(u32, Afterlife)>,
    active: Vec<Loan>,
    pub scopes: Vec<Scope>,
}

/// What the pointers from a loan may do once it is over.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Afterlife {
    Anything,
    Read,
    Nothing,
}

#[derive(Clone)]
struct Loan {
    number: u32,
    terms: Arc<LoanTerms>,
    /// Where the argument points.
    root: Place,
    through: Accesses,
    around: Accesses,
    /// Unknown code has had the pointer, so there is no telling what was written through it.
    handed_out: bool,
}

#[derive(Clone)]
pub struct Scope {
    /// Objects from this one on were allocated during the call.
    first_serial: u64,
    memory: MemoryEffects,
    nofree: bool,
    /// The stack objects of a `tail` call's caller, by their serials.
    barred: Range<u64>,
    /// Its loans, by number, and where they start among the active ones.
    numbers: Range<u32>,
    first_active: usize,
    written: Footprint,
}

impl Loans {
    pub fn is_idle(&self) -> bool {
        self.scopes.is_empty()
    }

    /// The loan and those that it is based on, newest first.
    fn lineage(&self, loan: u32) -> impl Iterator<Item = u32> {
        let parent = |loan: &u32| Some(self.history[*loan as usize - 1].0).filter(|parent| *parent != 0);
        std::iter::successors(Some(loan).filter(|loan| *loan != 0), parent)
    }

    fn afterlife(&self, loan: u32) -> Afterlife {
        self.history[loan as usize - 1].1
    }

    fn find(&self, number: u32) -> Option<&Loan> {
        self.active.binary_search_by_key(&number, |loan| loan.number).ok().map(|index| &self.active[index])
    }

    /// Skips the loans that are over and left no restriction.
    fn shortened(&self, loan: u32) -> u32 {
        self.lineage(loan)
            .find(|loan| self.afterlife(*loan) != Afterlife::Anything || self.find(*loan).is_some())
            .unwrap_or(0)
    }
}

impl Scope {
    fn allows(&self, lineage: &[u32]) -> Mode {
        if lineage.iter().any(|loan| self.numbers.contains(loan)) { self.memory.argument } else { self.memory.other }
    }
}

impl Loan {
    /// LangRef, `writable`.
    fn stored_on_entry(&self) -> Place {
        Place { size: self.terms.writable_bytes, ..self.root.clone() }
    }

    /// Whether the byte is one that `initializes` still waits for.
    fn awaits(&self, byte: &Place) -> Term {
        let distance = byte.offset.sub(&self.root.offset);
        let number = |value: i64| distance.like(value as u64 as u128);
        let within = |&(low, high): &(i64, i64)| number(low).sle(&distance).and(&distance.slt(&number(high)));
        let promised = self.terms.initializes.iter().map(within).fold(Term::truth(false), |any, one| any.or(&one));
        promised.and(&Term::truth(!self.handed_out)).and(&self.through.written.overlaps(byte).not())
    }
}

impl Machine<'_> {
    pub(super) fn open_scope(&mut self, contract: &Contract, arguments: &mut [Value]) -> Step {
        if !contract.restricts_memory {
            return Ok(());
        }
        self.push_scope(contract.memory, contract.nofree, 0..0);
        for (index, argument) in arguments.iter_mut().enumerate() {
            let terms = contract
                .parameters
                .get(index)
                .filter(|parameter| parameter.is_pointer())
                .map(|parameter| &parameter.loan);
            if contract.memory.argument != contract.memory.other
                || terms.is_some_and(|terms| **terms != LoanTerms::NONE)
            {
                let terms = terms.cloned().unwrap_or_else(|| Arc::new(LoanTerms::NONE));
                argument.iter_mut().try_for_each(|lane| self.lend(lane, &terms))?;
            }
        }
        Ok(())
    }

    /// LangRef, `call`: `tail` says that the callee does not access the caller's allocas.
    pub(super) fn open_tail_scope(&mut self, stack_objects: usize) {
        let own = &self.state.addresses.stack[self.frame().stack_objects as usize..stack_objects];
        if let (Some((first, _)), Some((last, _))) = (own.first(), own.last()) {
            self.push_scope(
                MemoryEffects::ANY,
                false,
                self.state.objects[*first].serial..self.state.objects[*last].serial + 1,
            );
        }
    }

    fn push_scope(&mut self, memory: MemoryEffects, nofree: bool, barred: Range<u64>) {
        let (loans, first_serial) = (&mut self.state.loans, self.state.objects.allocated);
        let (next, first_active) = (loans.history.len() as u32 + 1, loans.active.len());
        loans.scopes.push(Scope {
            first_serial,
            memory,
            nofree,
            barred,
            numbers: next..next,
            first_active,
            written: Footprint::default(),
        });
    }

    fn lend(&mut self, pointer: &mut Lane, terms: &Arc<LoanTerms>) -> Step {
        if pointer.provenance.is_none() || pointer.poison.is_true() {
            return Ok(());
        }
        let leaf = if pointer.provenance.has_loose() { Provenance::NONE } else { self.resolve(&pointer.provenance)? };
        let found = match (leaf.outside_id(), leaf.as_tag()) {
            (Some(id), _) => Some((self.outside_extent(&id).0, self.outside_holder(id)?)),
            (_, Some(tag)) => self.state.objects.get(tag).map(|object| (object.address(), Holder::Local(object.tag))),
            _ => None,
        };
        let loans = &mut self.state.loans;
        let number = loans.history.len() as u32 + 1;
        let Some((base, holder)) = found.filter(|_| number <= Tag::MAX_LOAN) else {
            // With no loan to tell them by, accesses through this argument look like any others.
            let scope = loans.scopes.last_mut().expect("a loan is made in a scope");
            scope.memory.other |= scope.memory.argument;
            scope.memory.argument = scope.memory.other;
            self.state.record.caveats.unchecked =
                Some("the attributes of a pointer argument whose object is not known");
            return Ok(());
        };
        loans.history.push((loans.shortened(leaf.loan()), Afterlife::Anything));
        let root = Place { holder, offset: offset_from(&pointer.bits, &base), size: 0, loan: None };
        let (through, around) = Default::default();
        loans.active.push(Loan { number, terms: terms.clone(), root, through, around, handed_out: false });
        loans.scopes.last_mut().expect("a loan is made in a scope").numbers.end = number + 1;
        pointer.provenance = leaf.with_loan(number);
        Ok(())
    }

    /// Closes the scopes past the first `count`. `result` is absent where the call unwinds.
    pub(super) fn close_scopes(&mut self, count: usize, mut result: Option<&mut Value>) -> Step {
        while self.state.loans.scopes.len() > count
            && let Some(scope) = self.state.loans.scopes.pop()
        {
            for loan in self.state.loans.active.split_off(scope.first_active) {
                let terms = &loan.terms;
                if terms.dead_on_return || terms.dead_on_unwind && result.is_none() {
                    let is_sized = result.is_some() || !terms.dead_on_unwind;
                    self.poison_dead_stores(&loan, terms.dead_bytes.filter(|_| is_sized))?;
                } else if result.is_some() {
                    self.finish_initializing(&loan)?;
                }
                for lane in result.iter_mut().flat_map(|result| result.iter_mut()) {
                    self.return_loan(&loan, lane)?;
                }
                self.state.loans.history[loan.number as usize - 1].1 = match terms.captures {
                    captures if captures.contains(Captures::PROVENANCE) => Afterlife::Anything,
                    captures if captures.contains(Captures::READ_PROVENANCE) => Afterlife::Read,
                    _ => Afterlife::Nothing,
                };
            }
        }
        Ok(())
    }

    /// A returned pointer is free of its loan, if the loan lets it be captured that way.
    fn return_loan(&mut self, loan: &Loan, lane: &mut Lane) -> Step {
        let loans = &self.state.loans;
        let is_based = |leaf: &Provenance| loans.lineage(leaf.loan()).any(|own| own == loan.number);
        let captures = loan.terms.captures_by_return;
        if captures.is_empty() {
            let returned = lane.provenance.fold(&mut |leaf| Term::truth(is_based(leaf)));
            return self.ub_if(&returned.and(&lane.poison.not()), Ub::Captures);
        }
        if captures != loan.terms.captures || captures.is_all() {
            let parent = loans.history[loan.number as usize - 1].0;
            let mut free = |leaf: &Provenance| {
                if loans.shortened(leaf.loan()) <= loan.number && is_based(leaf) {
                    leaf.with_loan(parent)
                } else {
                    leaf.clone()
                }
            };
            lane.provenance = lane.provenance.map(&mut Term::clone, &mut free);
        }
        Ok(())
    }

    fn is_alive(&self, holder: &Holder) -> bool {
        match holder {
            Holder::Local(tag) => self.state.objects.get(*tag).is_some_and(|object| object.life == Life::Alive),
            Holder::Outside(_) => true,
        }
    }

    /// LangRef, `dead_on_return` and `dead_on_unwind`.
    fn poison_dead_stores(&mut self, loan: &Loan, dead_bytes: Option<u64>) -> Step {
        let mut written = loan.through.written.places();
        if loan.terms.writable_bytes > 0 {
            written.push(Place { offset: self.askable(&loan.root.offset)?, ..loan.stored_on_entry() });
        }
        for place in written {
            if !self.is_alive(&place.holder) {
                continue;
            }
            let mut bytes = vec![Byte::Poison; place.size as usize];
            if let Some(size) = dead_bytes {
                let dead = Place { size, ..loan.root.clone() };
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
        let size = match &loan.root.holder {
            _ if loan.terms.initializes.is_empty() || !self.is_alive(&loan.root.holder) => return Ok(()),
            Holder::Local(tag) => Term::constant(64, self.state.objects[*tag].size.into()),
            Holder::Outside(id) => self.outside_extent(id).1,
        };
        for &(low, high) in &loan.terms.initializes {
            if high.saturating_sub(low) > MAX_INITIALIZED {
                self.state.record.caveats.unchecked = Some("`initializes` on a very large range");
                continue;
            }
            for byte in (low..high).map(|index| loan.root.byte(index as u64)) {
                let missed = loan.awaits(&byte).and(&byte.offset.ult(&size));
                if byte.offset.has_loose() {
                    return Err(Limit::Terms.into());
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

    /// Checks one access. For a read it gives, for each byte, whether that reads as poison.
    pub(super) fn check_promises(&mut self, place: &Place, mode: Mode) -> Step<Vec<Term>> {
        let mut hidden = Vec::new();
        if self.state.loans.is_idle() && place.loan.is_none_or(|loan| loan == 0) {
            return Ok(hidden);
        }
        let writes = mode == Mode::WRITE;
        let mut hide = |condition: &dyn Fn(&Place) -> Term| {
            hidden.resize(place.size as usize, Term::truth(false));
            (0..)
                .zip(&mut hidden)
                .for_each(|(index, byte): (u64, &mut Term)| *byte = byte.or(&condition(&place.byte(index))));
        };
        let mut faults = Vec::new();
        let lineage: Vec<u32> = self.state.loans.lineage(place.loan.unwrap_or(0)).collect();
        let (serial, is_stack, mut matters) = self.standing(&place.holder);
        if writes {
            matters = Term::truth(true);
        }
        let loans = &mut self.state.loans;
        for &loan in &lineage {
            if loans.afterlife(loan) == Afterlife::Nothing || writes && loans.afterlife(loan) == Afterlife::Read {
                return Err(Ub::Captures.into());
            }
        }
        for scope in
            loans.scopes.iter_mut().rev().take_while(|scope| serial.is_none_or(|serial| serial < scope.first_serial))
        {
            if is_stack && serial.is_some_and(|serial| scope.barred.contains(&serial)) {
                return Err(Ub::TailCallUsesStack.into());
            }
            match if place.loan.is_some() { scope.allows(&lineage) } else { scope.memory.argument | scope.memory.other }
            {
                Mode::WRITE if writes => scope.written.insert(place),
                Mode::WRITE => hide(&|byte| matters.and(&scope.written.overlaps(byte).not())),
                allowed if !allowed.contains(mode) => faults.push((matters.clone(), Ub::MemoryEffects)),
                _ => {}
            }
        }
        if place.loan.is_none() && !loans.active.is_empty() {
            self.state.record.caveats.unchecked = Some("which argument a pointer from `inttoptr` is based on");
        }
        for loan in loans.active.iter_mut().filter(|_| place.loan.is_some()) {
            if !lineage.contains(&loan.number) {
                if loan.terms.noalias && !loan.root.holder.is(&place.holder).is_false() {
                    let conflict = loan.through.conflicts(place, writes).or(&loan.stored_on_entry().overlaps(place));
                    faults.push((conflict, Ub::Noalias));
                    loan.around.insert(place, writes);
                }
                continue;
            }
            match loan.terms.access {
                Mode::WRITE if !writes => hide(&|byte| loan.through.written.overlaps(byte).not()),
                allowed if !allowed.contains(mode) => return Err(Ub::ArgumentAccess.into()),
                _ => {}
            }
            if !writes && !loan.terms.initializes.is_empty() {
                hide(&|byte| loan.awaits(byte));
            }
            faults.push((loan.around.conflicts(place, writes), Ub::Noalias));
            loan.through.insert(place, writes);
        }
        faults.into_iter().try_for_each(|(condition, rule)| self.ub_if(&condition, rule))?;
        Ok(if hidden.iter().all(Term::is_false) { Vec::new() } else { hidden })
    }

    /// An object's serial if it is a local one, whether it is on the stack, and whether reading it is an effect.
    fn standing(&mut self, holder: &Holder) -> (Option<u64>, bool, Term) {
        match holder {
            Holder::Local(tag) => match &self.state.objects[*tag] {
                // The library's own state counts as memory that the program cannot reach.
                object if object.kind == ObjectKind::Static => (Some(u64::MAX), false, Term::truth(false)),
                object if matches!(object.kind, ObjectKind::Global(_)) => (None, false, Term::truth(object.writable)),
                object => (Some(object.serial), object.kind == ObjectKind::Stack, Term::truth(true)),
            },
            Holder::Outside(id) => (None, false, self.world().has(id, Trait::ReadOnly).not()),
        }
    }

    pub(super) fn check_initializing_store(&mut self, place: &Place) -> Step {
        let loans = &self.state.loans;
        let lenders = loans.lineage(place.loan.unwrap_or(0)).filter_map(|loan| loans.find(loan));
        let awaited = lenders.flat_map(|loan| (0..place.size).map(|index| loan.awaits(&place.byte(index))));
        self.ub_if(&awaited.fold(Term::truth(false), |any, one| any.or(&one)), Ub::Initializes)
    }

    pub(super) fn check_free(&mut self, place: &Place) -> Step {
        let forbidden = self.forbidden_for(&place.holder, place.loan.unwrap_or(0));
        self.ub_if(&Term::truth(forbidden.contains(Behaviour::FREES)), Ub::Nofree)
    }

    /// What the calls in progress forbid doing with a pointer.
    pub(super) fn forbidden_for(&mut self, holder: &Holder, loan: u32) -> Behaviour {
        let (serial, ..) = self.standing(holder);
        let loans = &self.state.loans;
        let lineage: Vec<u32> = loans.lineage(loan).collect();
        let scopes = loans.scopes.iter().filter(|scope| serial.is_none_or(|serial| serial < scope.first_serial));
        let by_scopes = scopes.map(|scope| Behaviour::ruled_out(scope.allows(&lineage), scope.nofree));
        let by_loans =
            lineage.iter().filter_map(|loan| loans.find(*loan)).map(|loan| Behaviour::ruled_out_by(&loan.terms));
        by_scopes.chain(by_loans).collect()
    }

    /// What the calls in progress forbid doing, other than through arguments.
    pub(super) fn forbidden_here(&self) -> Behaviour {
        self.state.loans.scopes.iter().map(|scope| Behaviour::ruled_out_elsewhere(scope.memory, scope.nofree)).collect()
    }

    pub(super) fn hand_out(&mut self, loan: u32) {
        let lineage: Vec<u32> = self.state.loans.lineage(loan).collect();
        for loan in self.state.loans.active.iter_mut().filter(|loan| lineage.contains(&loan.number)) {
            loan.handed_out = true;
            if !loan.terms.initializes.is_empty() || loan.terms.dead_on_return || loan.terms.dead_on_unwind {
                self.state.record.caveats.unchecked =
                    Some("what unknown code writes through an argument with attributes");
                self.state.record.caveats.unmodelled = self.state.record.caveats.unchecked;
            }
        }
    }

    /// An address that is looked at may or may not leak, which is not followed.
    pub(super) fn note_capture_by_address(&mut self, provenance: &Provenance) {
        let loans = &self.state.loans;
        let is_bound = |loan| loans.find(loan).is_some_and(|loan| !loan.terms.captures.contains(Captures::ADDRESS));
        if !loans.active.is_empty()
            && !provenance.fold(&mut |leaf| Term::truth(loans.lineage(leaf.loan()).any(is_bound))).is_false()
        {
            self.state.record.caveats.uncertain_capture = true;
        }
    }

    /// Whether a pointer that the caller can find has outlived a loan that let nothing be captured.
    pub(super) fn is_captured(&self, provenance: &Provenance) -> Term {
        let loans = &self.state.loans;
        provenance.fold(&mut |leaf| {
            Term::truth(loans.lineage(leaf.loan()).any(|loan| loans.afterlife(loan) == Afterlife::Nothing))
        })
    }
}
