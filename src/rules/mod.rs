//! What each instruction means.
//!
//! A rule says when its operation is UB, when it is poison, and what the result is. It is generic
//! over a [`Domain`] and never branches on a value, so one text runs on words and on terms.

pub mod atomic;
pub mod attribute;
mod domain;
mod environment;
pub mod float;
pub mod integer;
pub mod intrinsic;
pub mod memory;
pub mod pointer;
mod semantics;
#[cfg(test)]
mod testing;
mod ub;

pub use domain::{Approximation, Choice, Domain, Scalar, Step};
pub use environment::Environment;
#[cfg(test)]
pub use semantics::SemanticsError;
pub use semantics::{
    BranchOnUndefined, DataRace, IcmpUndef, Nonnull, PoisonMode, Semantics, Snan, Tbaa, Trap, UndefMode, Uninitialized,
};
pub use ub::Ub;
