//! The `bisect`, `reduce` and `fuzz` commands.
