//! What the caller and unknown code can see of the floating-point environment.

use std::collections::BTreeSet;

use crate::domain::{Bits, Term};
use crate::machine::{Ending, Event, Execution, FloatChanges, Liberty};

/// Whether AFTER leaves the same rounding mode as BEFORE, raises each exception that BEFORE must, and adds none.
///
/// LangRef, "Constrained Floating-Point Intrinsics": their number and their order do not count.
pub fn agrees(before: &Execution, after: &Execution) -> Term {
    let all = [before, after].into_iter().flat_map(|own| &own.record.float_changes);
    let mut holds = Term::truth(true);
    for epoch in BTreeSet::from_iter(all.map(|own| own.epoch)).into_iter().filter(|epoch| is_seen(before, *epoch)) {
        let [old, new] = [before, after].map(|execution| {
            let own = execution.record.float_changes.iter().find(|own| own.epoch == epoch);
            own.cloned().unwrap_or_else(|| FloatChanges::none(epoch))
        });
        let [old_mode, new_mode] =
            [old.rounding, new.rounding].map(|own| own.unwrap_or(Term::zero(FloatChanges::ROUNDING_WIDTH)));
        let (lost, added) = (old.required.and(&new.required.not()), new.visible.and(&old.possible.not()));
        holds = holds.and(&old_mode.equals(&new_mode)).and(&lost.or(&added).is_zero());
    }
    holds
}

/// Whether any code comes after that epoch.
fn is_seen(execution: &Execution, epoch: u32) -> bool {
    let mut later = execution.record.events.iter().skip(epoch as usize);
    matches!(execution.ending, Ending::Return(_) | Ending::Unwind(_))
        || later.any(|event| matches!(event, Event::Call(call) if call.liberty == Liberty::Fixed))
}
