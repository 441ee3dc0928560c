//! The semantics and the limits of one execution.

use std::sync::Arc;

use super::execution::BrokenPromise;
use crate::budget::Budget;
use crate::domain::{BitVec, Rounding};
use crate::host::Setup;
use crate::ir::Attributes;
use crate::rules::Semantics;
use crate::rules::float::latitude::Latitude;

#[derive(Clone, Debug)]
pub struct Options {
    pub semantics: Semantics,
    pub budget: Budget,
    /// Moves the addresses that the machine picks by itself.
    pub layout_seed: u64,
    /// Whether to keep each choice, which a long run cannot afford.
    pub records_choices: bool,
    /// Whether a state that repeats is divergence even if other choices could leave the cycle.
    pub repeats_choices: bool,
    /// Whether to spend more of the time on seeing a state repeat, so that longer cycles are found sooner.
    pub watches_closely: bool,
    /// Whether `run` may take the fast path. Without it, every instruction is a `step`.
    pub fast: bool,
    /// Whether a plain run makes machine code of each function as it enters it, and not once it has spent time there.
    pub compiles_at_once: bool,
    /// Whether only the ending and the output are wanted, from a chooser that answers at once and leaves
    /// addresses to the machine. The record may then be incomplete.
    pub plain: bool,
    /// Whether a value that the optimizer may know better than we do becomes poison, which stands for any.
    pub forgets: bool,
    /// Only the general path minds them.
    pub broken_promises: Arc<[BrokenPromise]>,
    pub floats: FloatOptions,
    /// Whether mutable globals hold their initializers although there is a world.
    pub starts_program: bool,
    /// Whether either side of a comparison has an atomic operation. LangRef lets code without any ignore racing loads.
    pub has_atomics: bool,
    /// The number of the first variable, so that two executions can share none.
    pub first_variable: u32,
    pub setup: Arc<Setup>,
}

/// What a comparison has to say of floating point.
#[derive(Clone, Debug, Default)]
pub struct FloatOptions {
    /// With none, each inexact result is the strict one.
    pub latitude: Option<Latitude>,
    /// The results of library functions that both sides call alike.
    pub shared_results: Vec<BitVec>,
    /// Whether AFTER's fast-math flags allow nothing that BEFORE's do not.
    pub allows_no_more: bool,
    /// Whether no concrete execution does what parts of LLVM take not to happen.
    pub avoids_disputes: bool,
    /// Whether the rounding mode is part of the input, and the exception flags are part of the outcome.
    pub is_observed: bool,
    /// Whether BEFORE counts on being called in the default rounding mode.
    pub starts_to_nearest: bool,
    /// The rounding modes that a concrete execution may name in any mode, as the optimizer speculates such operations.
    pub trusted_roundings: Vec<Rounding>,
    /// Those of BEFORE, which say what denormal modes it is called in.
    pub attributes: Attributes,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            semantics: Semantics::default(),
            budget: Budget::default(),
            layout_seed: 0,
            records_choices: true,
            repeats_choices: true,
            watches_closely: false,
            fast: true,
            compiles_at_once: false,
            plain: false,
            forgets: false,
            broken_promises: Arc::new([]),
            floats: FloatOptions::default(),
            starts_program: false,
            has_atomics: false,
            first_variable: 0,
            setup: Arc::default(),
        }
    }
}
