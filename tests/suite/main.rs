//! End-to-end tests, one module for each area.

mod cases;
mod common;
mod compare;
mod differential;
mod docs;
#[cfg(target_arch = "x86_64")]
mod intrinsics;
mod naive;
mod outcomes;
mod page;
mod programs;
mod robustness;
mod speed;
mod support;
mod syntax;
mod threads;
mod workflow;
