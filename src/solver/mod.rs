//! Exact answers to questions about terms, by the cheapest means that gives one.
//!
//! [`Solver`] tries evaluation first. What is left goes through `search`, which turns terms into gates
//! for a SAT solver and leaves the expensive operations opaque for as long as it can.

mod algebra;
mod arithmetic;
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
mod skeleton;
#[cfg(test)]
mod tests;

pub use check::Solver;
pub use exhaust::{exhaust, exhaust_cost};
pub use skeleton::{Formula, Skeleton};

use crate::domain::Model;

/// Whether conditions can all hold at once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// They do under this model.
    Sat(Model),
    Unsat,
    Unknown,
}

/// A limit was reached, or an operation has no circuit.
#[derive(Debug)]
struct GaveUp;
