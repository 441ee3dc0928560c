//! Bad input and limits.
