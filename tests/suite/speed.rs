//! The fast paths against the plain ones.
