//! Testing an optimizer: running it, finding the guilty pass, reducing the input, and campaigns.
//!
//! IR travels as text, and is edited as text, so that it stays in the dialect of the LLVM under test.

pub mod bisect;
pub mod blame;
pub mod bug_report;
pub mod check;
pub mod compiler;
mod excerpt;
pub mod fuzz;
pub mod junit;
pub mod known;
pub mod libstdcxx;
pub mod lit;
pub mod optimizer;
pub mod output;
pub mod parallel;
mod pipeline;
mod process;
pub mod reduce;
pub mod stages;
pub mod tools;
#[cfg(any(target_family = "wasm", test))]
#[cfg_attr(test, allow(dead_code))]
pub mod worker;
