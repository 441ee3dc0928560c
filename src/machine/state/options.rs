//! The semantics and the limits of one execution.

use std::sync::Arc;

use super::execution::BrokenPromise;
use crate::budget::Budget;
use crate::host::Setup;
use crate::rules::Semantics;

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
    /// Whether only the ending and the output are wanted, from a chooser that answers at once and leaves
    /// addresses to the machine. The record may then be incomplete.
    pub plain: bool,
    /// Whether a result that LLVM leaves approximate becomes any value at all.
    pub widens: bool,
    /// Whether a value that the optimizer may know better than we do becomes poison, which stands for any.
    pub forgets: bool,
    /// Only the general path minds them.
    pub broken_promises: Arc<[BrokenPromise]>,
    /// Whether mutable globals hold their initializers although there is a world.
    pub starts_program: bool,
    /// The number of the first variable, so that two executions can share none.
    pub first_variable: u32,
    pub setup: Arc<Setup>,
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
            plain: false,
            widens: false,
            forgets: false,
            broken_promises: Arc::new([]),
            starts_program: false,
            first_variable: 0,
            setup: Arc::default(),
        }
    }
}
