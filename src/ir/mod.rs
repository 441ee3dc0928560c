//! The in-memory form of a module.
