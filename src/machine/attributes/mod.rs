//! What attributes and metadata promise, and the records that hold an execution to it.

pub mod aliasing;
pub mod byte_set;
pub mod invariant;
pub mod loans;
pub mod promises;
pub mod scopes;
