//! The last guard of a time limit: it stops work on terms wherever that is.
//!
//! Searches look at the clock between steps, but one step can build a formula of any size.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Instant;

const OPERATIONS_PER_LOOK: u32 = 1 << 12;

thread_local! {
    static ALARM: Cell<Option<Instant>> = const { Cell::new(None) };
    static OPERATIONS: Cell<u32> = const { Cell::new(0) };
}

struct Rung;

/// Nothing, if `work` was still building terms at `alarm`. What it borrowed may then be half updated.
pub fn unless_late<T>(alarm: Instant, work: impl FnOnce() -> T) -> Option<T> {
    let outer = ALARM.replace(Some(alarm));
    let result = catch_unwind(AssertUnwindSafe(work));
    ALARM.set(outer);
    match result {
        Ok(result) => Some(result),
        Err(cause) if cause.is::<Rung>() => None,
        Err(cause) => resume_unwind(cause),
    }
}

/// To be called between operations, where the table of terms is whole.
pub(super) fn tick() {
    let operations = OPERATIONS.get().wrapping_add(1);
    OPERATIONS.set(operations);
    if cfg!(panic = "unwind")
        && operations.is_multiple_of(OPERATIONS_PER_LOOK)
        && ALARM.get().is_some_and(|alarm| Instant::now() >= alarm)
    {
        resume_unwind(Box::new(Rung));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::{Bits, Term};

    #[test]
    fn late_work_is_stopped_and_later_work_is_not() {
        let input = Term::input(0, 32, &[]);
        let work = || (0..2 * OPERATIONS_PER_LOOK).map(|own| input.mul(&input.like(own.into()))).collect::<Vec<_>>();
        assert!(unless_late(Instant::now(), work).is_none());
        assert_eq!(work()[1], input);
    }
}
