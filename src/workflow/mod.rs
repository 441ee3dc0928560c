//! Testing an optimizer.
