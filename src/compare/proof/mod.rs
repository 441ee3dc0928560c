//! Showing that AFTER refines BEFORE on every input.

pub mod paths;
pub mod simulation;
