//! One file for each group of instructions.

pub mod atomic;
pub mod call;
pub mod compute;
pub mod control;
pub mod pointer;
pub mod unwind;
pub mod varargs;
