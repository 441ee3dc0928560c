//! When an outcome of BEFORE allows one of AFTER.

pub mod claim;
pub mod doubt;
pub mod excuse;
pub mod float_environment;
mod footprint;
pub mod grounds;
pub mod judge;
mod lending;
pub mod matching;
mod memory;
pub mod mismatch;
pub mod order;
mod ordering;
mod types;
mod unordered;
