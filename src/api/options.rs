//! The semantics and the limits to work under.

use std::time::Duration;

use super::Error;
use crate::budget::Budget;
use crate::compare::Settings;
use crate::lower::Target;
use crate::{machine, rules};

/// One answer to each open question about LLVM IR. The default is LangRef of LLVM 22.
///
/// ```
/// use mayhap::Semantics;
///
/// assert_eq!(Semantics::default().with("snan=ub")?, Semantics::profile("snan-ub")?);
/// # Ok::<(), mayhap::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Semantics(rules::Semantics);

impl Semantics {
    /// A built-in profile, as `--semantics` names it.
    pub fn profile(name: &str) -> Result<Self, Error> {
        rules::Semantics::profile(name).map(Self).map_err(refusal)
    }

    /// The same with one switch changed, given as for `--set`.
    pub fn with(mut self, setting: &str) -> Result<Self, Error> {
        self.0.set(setting).map(|()| self).map_err(refusal)
    }
}

fn refusal(error: impl ToString) -> Error {
    Error::Semantics(error.to_string())
}

/// How to execute. Start from the default, and set the fields that should differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The rules in force.
    pub semantics: Semantics,
    /// How many times scalable vectors repeat their least length. If it is not given, a call takes 1, and a comparison
    /// takes every value that the functions allow.
    pub vscale: Option<u32>,
    /// The time for one search, after which its answer is weaker. The default is 10 seconds.
    pub timeout: Duration,
    /// The most instructions in one execution. By default there is no limit.
    pub max_steps: u64,
    /// The most bytes that one execution may hold. The default is 4 GiB.
    pub max_memory: u64,
    /// The seed of random inputs, and of the addresses that a [`Machine`](crate::Machine) picks.
    pub seed: u64,
    /// The most threads for a comparison. The default is 1.
    pub jobs: usize,
    /// Whether the inputs of a comparison include undef, as they do by default.
    pub undef_inputs: bool,
    /// Whether the inputs of a comparison include poison, as they do by default.
    pub poison_inputs: bool,
}

impl Default for Options {
    fn default() -> Self {
        let Settings { timeout, seed, jobs, undef_inputs, poison_inputs, vscale, .. } = Settings::default();
        let (max_steps, max_memory) = (Budget::default().steps.most, Budget::default().memory);
        let semantics = Semantics::default();
        Self { semantics, vscale, timeout, max_steps, max_memory, seed, jobs, undef_inputs, poison_inputs }
    }
}

impl Options {
    pub(super) fn for_machine(&self) -> machine::Options {
        let mut budget = Budget::default();
        budget.steps.most = self.max_steps;
        budget.memory = self.max_memory;
        machine::Options { semantics: self.semantics.0, budget, ..Default::default() }
    }

    pub(super) fn for_comparison(&self) -> Settings {
        let Self { timeout, seed, undef_inputs, poison_inputs, .. } = *self;
        let (machine, jobs, vscale) = (self.for_machine(), self.jobs.max(1), self.vscale.map(|vscale| vscale.max(1)));
        Settings { machine, timeout, seed, jobs, undef_inputs, poison_inputs, vscale, ..Settings::default() }
    }

    pub(super) fn target(&self) -> Target {
        Target { vscale: self.vscale.unwrap_or(1).max(1), ..Target::default() }
    }
}
