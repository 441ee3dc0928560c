//! A reference interpreter for LLVM IR.
#![allow(dead_code, unused_imports)]

#[doc(hidden)]
pub mod cli;
mod compare;
mod domain;
mod explain;
mod explore;
mod host;
mod ir;
mod lower;
mod machine;
mod memory;
mod report;
mod rules;
mod solver;
mod stop;
mod syntax;
mod verify;
mod workflow;
