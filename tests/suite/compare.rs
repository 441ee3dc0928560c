//! The `compare` command.
