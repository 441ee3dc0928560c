//! One file for each group of instructions.

mod assembly;
pub mod atomic;
pub mod call;
pub mod compute;
pub mod control;
mod flagged_call;
mod funclet;
pub mod pointer;
pub mod unwind;
pub mod varargs;
