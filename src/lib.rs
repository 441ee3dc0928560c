//! A reference interpreter for LLVM IR.
//!
//! It links no LLVM. A [`Module`] is parsed from text and verified. A [`Call`] to one of its functions lists every
//! outcome that the semantics allows, or starts a [`Machine`] that steps through one execution and asks you at each
//! choice. [`compare()`] says whether one function is a correct replacement for another.
//!
//! ```
//! use mayhap::{Call, Ending, Module, Options};
//!
//! let text = "
//!     define i8 @low_bit(i8 %x) {
//!       %bit = and i8 %x, 1
//!       ret i8 %bit
//!     }";
//! let module = Module::parse("low_bit.ll", text)?;
//! let outcomes = Call::new(&module, "low_bit", &["undef"], &Options::default())?.outcomes();
//!
//! let endings: Vec<_> = outcomes.list.into_iter().map(|outcome| outcome.ending).collect();
//! assert_eq!(endings, [Ending::Return("i8 0".into()), Ending::Return("i8 1".into())]);
//! assert_eq!(outcomes.incomplete, None);
//! # Ok::<(), mayhap::Error>(())
//! ```
//!
//! The default feature `cli` builds the `mayhap` command. Depend on the library with `default-features = false`.
#![warn(missing_docs)]
// Much is reached only from the commands. The default build is the one that finds what nothing uses.
#![cfg_attr(any(not(feature = "cli"), target_family = "wasm"), allow(dead_code, unused_imports))]

mod api;
mod budget;
mod caveat;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod compare;
mod domain;
mod explain;
mod explore;
#[cfg(test)]
mod generated;
mod host;
mod ir;
mod lower;
mod machine;
mod memory;
mod report;
mod rules;
mod solver;
mod stop;
mod support;
mod syntax;
mod verify;
#[cfg(feature = "cli")]
mod workflow;

pub use api::{
    Call, ChoicePoint, Comparison, Diagnostic, Ending, Error, Machine, Module, Options, Outcome, Outcomes, Semantics,
    Step, compare,
};
pub use compare::{Mismatch, Verdict};
pub use rules::Choice;
pub use verify::Check;
