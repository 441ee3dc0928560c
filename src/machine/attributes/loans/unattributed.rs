//! Accesses through a pointer from `inttoptr`, which may be based on any argument or on none.
//!
//! Each is given the basis that allows the most. Where another basis would allow less, a caveat says so.

use super::Use;
use super::access_log::needs_log;
use crate::caveat::Caveat;
use crate::machine::Machine;
use crate::machine::memory::access::Place;
use crate::memory::Tag;

impl Machine<'_> {
    pub(super) fn doubt_basis(&mut self, place: &Place, usage: Use) {
        let (loans, rank, object) = (&self.state.records.loans, self.state.rank(&place.holder), place.holder.key());
        let mut lent =
            loans.active.iter().filter(|loan| loan.object == Tag::NONE || object.is_none_or(|own| own == loan.object));
        let mut older = loans.scopes.iter().filter(|scope| rank < scope.first_rank);
        if lent.any(|loan| needs_log(loan.terms) || usage.is_forbidden(loan.terms.access, loan.terms.nofree))
            || older.any(|scope| scope.memory.sets_arguments_apart() && scope.restricts_somewhere(usage))
        {
            self.note(Caveat::IntegerPointerUnderLoan);
        }
    }
}
