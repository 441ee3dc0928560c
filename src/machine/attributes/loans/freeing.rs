//! LangRef, `nofree`.

use super::Use;
use crate::domain::{Bits, Term};
use crate::host::{calls_back_under_nofree, is_embedded};
use crate::machine::Machine;
use crate::machine::memory::access::Place;
use crate::rules::{Domain, Ub};
use crate::stop::Step;

impl Machine<'_> {
    pub(in crate::machine) fn check_free(&mut self, place: &Place) -> Step {
        if place.loan.is_none() {
            self.doubt_basis(place, Use::Free);
        }
        let (loans, rank) = (&self.state.records.loans, self.state.rank(&place.holder));
        let ruling = loans.rule_on(place.loan, rank, Use::Free, false);
        let is_excused = |first: usize| {
            !loans.rule_on(place.loan, rank, Use::Write, false).forbidden_by_scope
                && !loans.scopes[first..].iter().any(|scope| scope.nofree && rank < scope.first_rank)
        };
        let by_scope = ruling.forbidden_by_scope && !self.scopes_outside_callback().is_some_and(is_excused);
        self.ub_if(&Term::truth(ruling.forbidden_by_loan || by_scope), Ub::Nofree)
    }

    /// A caller of `exit` or the like has its `nofree` from the library, which does not keep that promise.
    fn scopes_outside_callback(&self) -> Option<usize> {
        let calls_back =
            |symbol| is_embedded(self.program, symbol) && calls_back_under_nofree(&self.program.global(symbol).name);
        let frame = self.state.thread.frames().iter().rfind(|frame| calls_back(frame.code.symbol))?;
        Some(frame.scopes as usize)
    }
}
