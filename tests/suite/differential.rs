//! Agreement with native execution.
