//! Whole programs on the host library.
