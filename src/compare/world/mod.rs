//! The worlds that both sides run in: one input, or every input at once.

pub mod concrete;
pub mod symbolic;

use crate::domain::Term;
use crate::memory::World;

/// Where a proof can put the local objects that only BEFORE has.
pub const SPARE_SIZE: u64 = 1 << 20;

/// An address and a size.
pub type Extent = (Term, Term);

/// A world that can also say what objects it has.
pub trait Stage: World {
    fn extents(&self) -> Vec<Extent>;

    /// Whether the caller has no way to the object unless the function gives it one.
    fn is_unreachable(&self, _object: &Term) -> bool {
        false
    }

    /// The start of [`SPARE_SIZE`] bytes that are free in every input.
    fn spare_address(&mut self) -> Option<Term> {
        None
    }
}
