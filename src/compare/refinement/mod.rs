//! When an outcome of BEFORE allows one of AFTER.

pub mod claim;
pub mod doubt;
pub mod grounds;
pub mod judge;
pub mod matching;
pub mod mismatch;
pub mod order;
