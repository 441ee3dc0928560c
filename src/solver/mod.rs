//! Exact answers to questions about terms.
