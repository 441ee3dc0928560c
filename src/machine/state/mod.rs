//! What a machine holds: frames and registers, its options, and the record of a finished execution.

pub mod execution;
pub mod options;
pub mod registers;
pub mod trace;
