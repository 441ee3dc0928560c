//! What a machine holds: a thread with its registers, the path so far, its options, and a finished execution.

pub mod execution;
pub mod options;
pub mod path;
pub mod registers;
pub mod slots;
pub mod thread;
pub mod trace;
