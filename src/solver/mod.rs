//! Exact answers to questions about terms, by the cheapest means that gives one.
//!
//! [`Solver`] tries evaluation first. What is left goes through `search`, which turns terms into gates
//! for a SAT solver and leaves the expensive operations opaque for as long as it can.

mod algebra;
mod blast;
mod check;
mod circuits;
mod exhaust;
mod float;
mod gates;
mod lower;
mod opaque;
mod probe;
mod sat;
mod search;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

pub use check::Solver;
pub use exhaust::{exhaust, exhaust_cost};

use crate::domain::Model;

/// Whether conditions can all hold at once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// They do under this model.
    Sat(Model),
    Unsat,
    Unknown,
}

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Makes every search in the process give up, now and from now on.
pub fn interrupt() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// Lets `work` use the solver even after an interruption, so that it can describe what was found before.
pub fn despite_interruption<T>(work: impl FnOnce() -> T) -> T {
    let was_interrupted = INTERRUPTED.swap(false, Ordering::Relaxed);
    let result = work();
    INTERRUPTED.fetch_or(was_interrupted, Ordering::Relaxed);
    result
}

fn must_stop(deadline: Option<Instant>) -> bool {
    interrupted() || deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

/// A limit was reached, or an operation has no circuit.
#[derive(Debug)]
struct GaveUp;
