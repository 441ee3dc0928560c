//! The scopes and loans of a thread while another runs. What its calls promise does not bind that one.

use super::{Fences, Loan, Loans, Scope, Standing};
use crate::machine::State;
use crate::machine::attributes::loans::access_log::AccessLogs;

#[derive(Clone, Default)]
pub struct Away<'a> {
    /// Each with its clearance.
    active: Vec<(Loan<'a>, [u32; 3])>,
    scopes: Vec<Scope>,
    fences: Fences,
    logs: AccessLogs<'a>,
}

impl<'a> State<'a> {
    pub(in crate::machine) fn put_loans_away(&mut self) -> Away<'a> {
        self.mark_objects(false);
        let Loans { entries, active, scopes, fences, logs, .. } = self.records.loans_mut();
        logs.forget_pointers();
        let active = active.drain(..).map(|loan| {
            let entry = &mut entries[loan.number as usize - 1];
            entry.standing = Standing::Away;
            (loan, std::mem::take(&mut entry.clearance))
        });
        let (scopes, fences, logs) = (std::mem::take(scopes), std::mem::take(fences), std::mem::take(logs));
        Away { active: active.collect(), scopes, fences, logs }
    }

    /// For the thread that has just become the current one.
    pub(in crate::machine) fn take_loans_back(&mut self, away: Away<'a>) {
        let loans = self.records.loans_mut();
        (loans.scopes, loans.fences, loans.logs) = (away.scopes, away.fences, away.logs);
        for (place, (loan, clearance)) in (0..).zip(away.active) {
            let entry = &mut loans.entries[loan.number as usize - 1];
            (entry.standing, entry.clearance) = (Standing::Active(place), clearance);
            loans.active.push(loan);
        }
        self.mark_objects(true);
    }

    /// Sets or clears what the current thread's scopes and loans have noted on objects.
    fn mark_objects(&mut self, is_current: bool) {
        let loans = self.records.loans();
        let barred: Vec<_> =
            loans.scopes.iter().map(|scope| scope.barred.start as usize..scope.barred.end as usize).collect();
        let owners = loans.active.iter().filter(|loan| loan.owns_log);
        let logs: Vec<_> = owners.map(|loan| (loans.logs[loan.log].root.holder.clone(), loan.log)).collect();
        barred.into_iter().for_each(|places| self.bar(places, is_current));
        logs.into_iter().for_each(|(holder, log)| self.set_newest_log(&holder, if is_current { log } else { 0 }));
    }
}
