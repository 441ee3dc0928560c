//! A reference interpreter for LLVM IR.
#![allow(dead_code, unused_imports)]

#[doc(hidden)]
pub mod cli;
mod domain;
mod explore;
mod ir;
mod rules;
mod solver;
mod syntax;
mod verify;
