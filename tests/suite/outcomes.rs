//! The `outcomes` and `run` commands.
