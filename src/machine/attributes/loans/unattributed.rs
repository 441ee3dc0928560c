//! Accesses through a pointer from `inttoptr`, which may be based on any argument or on none.
//!
//! Each is given the basis that allows the most. Where another basis would allow less, a caveat says so.

use super::Use;
use super::access_log::needs_log;
use crate::caveat::Caveat;
use crate::machine::Machine;
use crate::machine::memory::access::Place;

impl Machine<'_> {
    /// An argument may hold the address of another object than its own, so each loan counts.
    pub(super) fn doubt_basis(&mut self, place: &Place, usage: Use) {
        let (loans, rank) = (&self.state.records.loans, self.state.rank(&place.holder));
        let mut terms = loans.active.iter().map(|loan| loan.terms);
        let mut older = loans.scopes.iter().filter(|scope| rank < scope.first_rank);
        if terms.any(|terms| needs_log(terms) || usage.is_forbidden(terms.access, terms.nofree))
            || older.any(|scope| {
                scope.lacks_loan || scope.memory.sets_arguments_apart() && scope.restricts_somewhere(usage)
            })
        {
            self.note(Caveat::IntegerPointerUnderLoan);
        }
    }
}
