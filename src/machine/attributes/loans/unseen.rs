//! What the promises in force make of unknown code, whose accesses no log sees.

use super::access_log::hides;
use super::{Loan, Loans, Ruling, Use};
use crate::caveat::Caveat;
use crate::ir::Access as Mode;
use crate::machine::Machine;
use crate::machine::memory::access::Holder;
use crate::memory::{Behaviour, Object};

impl Loans<'_> {
    /// What the calls in progress forbid doing, other than through arguments.
    pub fn forbidden_here(&self) -> Behaviour {
        self.scopes.iter().map(|scope| Behaviour::ruled_out_elsewhere(scope.memory, scope.nofree)).collect()
    }

    /// What some argument rules out, of those that could point to an object of `rank`.
    pub fn forbidden_by_any_loan(&self, rank: u64) -> Behaviour {
        let possible = self.active.iter().filter(|loan| rank < self.scopes[loan.depth as usize - 1].first_rank);
        let unread = |loan: &Loan| if hides(loan.terms) { Behaviour::READS } else { Behaviour::empty() };
        possible.map(|loan| Behaviour::ruled_out_by(loan.terms) | unread(loan)).collect()
    }

    pub fn forbid_writing_through(&self, loan: u32) -> bool {
        self.lenders(loan).any(|loan| !loan.terms.access.contains(Mode::WRITE))
    }

    pub fn forbid_writing_errno(&self) -> bool {
        self.rule_on(Some(0), Object::OLDEST, Use::Write, true).forbidden_by_scope
    }

    /// Unknown code may have written what the calls in progress can read only once it is written.
    pub fn note_unseen_writes(&mut self) {
        self.scopes.iter_mut().for_each(|scope| scope.has_unseen_writes = true);
    }

    /// Whether memory that may only be written has been, so that a read of it need not give poison.
    pub fn may_read_back(&self, loan: u32, rank: u64) -> bool {
        let ruling = self.rule_on(Some(loan), rank, Use::Read, false);
        let mut write_only = self.lenders(loan).filter(|loan| loan.terms.access == Mode::WRITE);
        self.may_hide_unseen_writes(loan, &ruling)
            || ruling.write_only.iter().any(|scope| self.scopes[*scope].written.iter().any(|set| !set.is_empty()))
            || write_only.any(|loan| self.logs.has_writes_since(loan.log))
    }

    /// Whether a read through the pointer may give poison for `initializes`.
    pub fn may_await_bytes(&self, loan: u32) -> bool {
        self.logs.lineage(self.log_of(loan)).any(|log| !log.is_initialized())
    }

    /// Whether one of the calls that hide bytes from a read has had such writes.
    pub(super) fn may_hide_unseen_writes(&self, loan: u32, ruling: &Ruling) -> bool {
        let by_terms = self.lenders(loan).filter(|loan| hides(loan.terms)).map(|loan| loan.depth as usize - 1);
        by_terms.chain(ruling.write_only.iter().copied()).any(|scope| self.scopes[scope].has_unseen_writes)
    }
}

impl Machine<'_> {
    /// What the calls in progress forbid doing with a pointer.
    pub(in crate::machine) fn forbidden_for(&mut self, holder: &Holder, loan: u32, is_constant: bool) -> Behaviour {
        let is_errno = self.is_errno(holder).is_true();
        let (rank, loans) = (self.state.rank(holder), &self.state.records.loans);
        let by_scopes = (1..).zip(&loans.scopes).filter(|(_, scope)| rank < scope.first_rank).map(|(depth, scope)| {
            let allowed = scope.memory.allowed(loans.lenders(loan).any(|loan| loan.depth == depth), is_errno);
            // Reading a constant is no effect.
            Behaviour::ruled_out(if is_constant { allowed | Mode::READ } else { allowed }, scope.nofree)
        });
        by_scopes.chain(loans.lenders(loan).map(|loan| Behaviour::ruled_out_by(loan.terms))).collect()
    }

    /// For unknown code that may read, through a pointer or else by its own means.
    ///
    /// It is taken not to read what may only be written, which is right until that is written.
    pub(in crate::machine) fn doubt_reading_back(&mut self, through: Option<(&Holder, u32)>) {
        let (rank, loan) = through.map_or((Object::OLDEST, 0), |(holder, loan)| (self.state.rank(holder), loan));
        if self.state.records.loans.may_read_back(loan, rank) {
            self.note(Caveat::ReadBack);
        }
    }

    /// For a pointer that unknown code gets. It says whether a promise about the bytes behind it is no longer followed.
    pub(in crate::machine) fn hand_out(&mut self, loan: u32) -> bool {
        let mut is_lost = false;
        let lenders: Vec<Loan> = self.state.records.loans.lenders(loan).filter(|loan| loan.owns_log).copied().collect();
        for Loan { terms, log, .. } in lenders {
            self.state.records.loans.logs[log].handed_out = true;
            is_lost |= !terms.initializes.is_empty() || terms.dead_on_return;
        }
        if is_lost {
            self.note(Caveat::WritesThroughLoan);
        }
        is_lost
    }

    /// The objects that a `noalias` argument of a callee of the outermost function points into.
    pub(in crate::machine) fn exclusive_objects(&self) -> Vec<Holder> {
        let loans = &self.state.records.loans;
        let own = loans.active.iter().filter(|loan| loan.terms.noalias && loan.owns_log && self.depth() > 1);
        own.map(|loan| loans.logs[loan.log].root.holder.clone()).collect()
    }
}
