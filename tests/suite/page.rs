//! The `explain` command and its page.
