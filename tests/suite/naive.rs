//! Outcome sets against a naive enumerator.
