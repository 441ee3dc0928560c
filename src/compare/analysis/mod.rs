//! What is read off the IR, with no execution.

pub mod callers;
pub mod closure;
pub mod hints;
pub mod identity;
pub mod known_stores;
pub mod promises;
pub mod target_only;
