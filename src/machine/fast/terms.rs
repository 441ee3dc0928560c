//! The scopes and loans that a call opens, and that its return ends.

use smallvec::smallvec;

use super::call_plan::Entrance;
use super::cursor::Cursor;
use super::handler::require;
use super::instruction::Local;
use super::words::{holds, wide};
use crate::domain::{Bits, Term};
use crate::ir::MemoryEffects;
use crate::machine::State;
use crate::machine::attributes::loans::Loan;
use crate::machine::memory::access::Holder;
use crate::machine::state::registers::Slot;
use crate::memory::{Lane, Provenance, Tag};
use crate::rules::Scalar;
use crate::rules::attribute::breaks_returned;

impl<'a> State<'a> {
    /// A scope with no loans adds nothing to another just like it, as in a recursion.
    #[inline(always)]
    pub(super) fn open_bare_scope(&mut self, memory: MemoryEffects, nofree: bool) {
        let rank = self.memory.objects().next_rank();
        let repeats = matches!(self.records.loans().scopes.last(), Some(last) if last.is_like(memory, nofree, rank));
        if !repeats || self.records.loans().newest_loan().is_some() {
            self.records.loans_mut().open_scope(memory, nofree, rank);
        }
    }

    #[inline(always)]
    pub(super) fn keep_terms(&mut self, side: &'a Entrance, at: Cursor<'a, '_>) {
        if let Some((memory, nofree)) = side.scope {
            self.records.loans_mut().open_scope(memory, nofree, self.memory.objects().next_rank());
        }
        if !side.loans.is_empty() || side.returned.is_some() {
            self.lend_arguments(side, at, at.slots[1]);
        }
    }

    #[inline(always)]
    pub(super) fn end_scopes(&mut self, scopes: usize, call: Cursor<'a, '_>, count: usize) -> Option<()> {
        if !self.records.loans().loans_past(scopes).is_empty() {
            self.end_loans(scopes, call, count)?;
        }
        while self.records.loans().scopes.len() > scopes {
            self.end_scope();
        }
        Some(())
    }

    #[inline(never)]
    fn lend_arguments(&mut self, side: &'a Entrance, at: Cursor<'a, '_>, frame: Local) {
        for (lane, terms) in &side.loans {
            let pointer = at.read(frame.plus(*lane));
            let tag = Tag(pointer.tag);
            if tag == Tag::NONE || !pointer.is_defined() {
                continue;
            }
            let number = match self.memory.get(tag) {
                Some(object) if object.chosen => {
                    let (holder, base) = ((Holder::Local(object.tag), object.rank()), object.address());
                    self.lend(terms, tag.loan(), holder, || Term::constant(64, pointer.bits.into()).sub(&base))
                }
                Some(object) => {
                    let (holder, base) = ((Holder::Local(object.tag), object.rank()), object.base);
                    self.lend(terms, tag.loan(), holder, || Term::constant(64, pointer.bits.wrapping_sub(base).into()))
                }
                None => None,
            };
            match number {
                Some(number) => at.write(frame.plus(*lane), Slot { tag: tag.with_loan(number).0, ..pointer }),
                None => self.lend_nothing(terms),
            }
        }
        if let Some((lane, width)) = side.returned {
            let Slot { bits, tag } = at.read(frame.plus(lane));
            let lane = Lane::pointer(Term::constant(width, bits.into()), Provenance::Known(Tag(tag)));
            self.thread.expect_returned(smallvec![lane]);
        }
    }

    #[inline(never)]
    pub(super) fn keeps_returned(&self, result: Slot) -> bool {
        let is_kept = |argument: &Lane| {
            let (Some(bits), Some(tag)) = (argument.bits.as_u64(), argument.provenance.as_tag()) else { return false };
            let [argument, given] = [bits, result.bits].map(|bits| Scalar::defined(wide(bits)));
            !holds(breaks_returned(&argument, &given)) && tag.with_loan(0) == Tag(result.tag).with_loan(0)
        };
        result.is_defined() && self.thread.expected_results().flatten().all(is_kept)
    }

    /// A loan that is based on this one, and ends with it, may not have passed its stores on yet.
    fn has_no_dead_stores(&self, loan: &Loan, scopes: usize) -> bool {
        let (loans, own) = (self.records.loans(), &self.records.loans().logs[loan.log]);
        let logs = loans.loans_past(scopes).iter().filter(|other| other.owns_log).map(|other| &loans.logs[other.log]);
        let mut alike = logs.filter(|log| log.root.holder.key() == own.root.holder.key());
        own.root.size == 0 && !own.handed_out && alike.all(|log| log.through.written.is_empty())
    }

    /// Ends the loans of the scopes past the first `scopes`, unless one of them has more to do or to report.
    /// The `count` lanes of the result are the call's by now.
    #[inline(never)]
    fn end_loans(&mut self, scopes: usize, call: Cursor<'a, '_>, count: usize) -> Option<()> {
        let lent_lanes = || {
            let lanes = (0..count).map(move |lane| (call.slots[0].plus(lane), call.read(call.slots[0].plus(lane))));
            lanes.filter(|(_, slot)| slot.is_defined() && Tag(slot.tag).loan() != 0)
        };
        let asks = |loan: &Loan| loan.terms.dead_on_return || !loan.terms.initializes.is_empty();
        if self.records.loans().loans_past(scopes).iter().any(asks) {
            self.records.loans_mut().logs.enter_waiting_writes();
        }
        for loan @ Loan { terms, .. } in self.records.loans().loans_past(scopes) {
            if terms.dead_on_return {
                require(self.has_no_dead_stores(loan, scopes))?;
            }
            if !terms.initializes.is_empty() {
                require(self.records.loans().logs[loan.log].is_initialized())?;
            }
            if terms.captures_by_return.is_empty() {
                require(lent_lanes().all(|(_, slot)| !self.records.loans().is_based_on(Tag(slot.tag).loan(), loan)))?;
            }
        }
        while let Some(&loan) = self.records.loans().active.last().filter(|loan| loan.depth as usize > scopes) {
            for (lane, slot) in lent_lanes() {
                let tag = Tag(slot.tag);
                call.write(
                    lane,
                    Slot { tag: tag.with_loan(self.records.loans_mut().after_return(tag.loan(), &loan)).0, ..slot },
                );
            }
            self.end_loan();
        }
        Some(())
    }
}
