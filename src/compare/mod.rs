//! Does AFTER refine BEFORE?
//!
//! Both functions run on the same machine, in the same world. A concrete world tests one input, and
//! a symbolic one proves all of them. Whatever either finds is replayed before it is reported.

mod callers;
mod claim;
mod closure;
mod concrete;
pub mod evidence;
mod generator;
mod globals;
mod hints;
mod identity;
mod input;
mod judge;
mod matching;
mod modules;
mod order;
mod pair;
mod promises;
mod prove;
mod sample;
mod search;
mod shrink;
mod strategy;
mod symbolic;
mod task;
mod tracked;
mod unseen;
mod values;
mod vscale;
mod witness;

use std::sync::Arc;
use std::time::Duration;

pub use closure::Closure;
pub use input::Given;
pub use judge::Refutation;
pub use modules::Modules;
pub use pair::{Pair, Side};
pub use sample::Sampled;

use crate::ir::Name;
use crate::machine::Options;

#[derive(Clone, Debug)]
pub struct Settings {
    pub machine: Options,
    /// For each pair of functions.
    pub timeout: Duration,
    pub seed: u64,
    pub jobs: usize,
    pub undef_inputs: bool,
    pub poison_inputs: bool,
    /// If it is not given, every value that the functions allow is an input.
    pub vscale: Option<u32>,
    /// Whether to search symbolically as well.
    pub proves: bool,
    pub max_inputs: Option<u64>,
    /// Whether two functions that differ only in names refine each other without being run.
    pub uses_identity: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            machine: Options::default(),
            timeout: Duration::from_secs(10),
            seed: 0,
            jobs: 1,
            undef_inputs: true,
            poison_inputs: true,
            vscale: None,
            proves: true,
            max_inputs: None,
            uses_identity: true,
        }
    }
}

/// The answer to a comparison, ordered from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, serde::Serialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Every input and every choice was covered.
    Refines,
    /// Some inputs were matched, and none was a counterexample.
    Tested,
    /// Nothing useful was checked.
    Inconclusive,
    /// On some input, AFTER has an outcome that BEFORE does not allow.
    Counterexample,
}

/// The first respect in which BEFORE fails to allow an outcome of AFTER.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, serde::Serialize, serde::Deserialize,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mismatch {
    /// AFTER has UB, and BEFORE has none.
    NewUb,
    /// The calls to unknown code, the volatile accesses or the output differ.
    Events,
    /// One returns, unwinds, exits, traps or diverges, and the other ends in another way.
    Ending,
    /// AFTER returns poison, and BEFORE does not.
    MorePoisonous,
    /// AFTER returns a value that BEFORE cannot.
    Value,
    /// The caller is left with other memory.
    Memory,
}

impl Mismatch {
    pub(crate) fn summary(self) -> &'static str {
        match self {
            Self::NewUb => "AFTER has UB where BEFORE has none",
            Self::Events => "the calls, volatile accesses or output differ",
            Self::Ending => "AFTER ends in another way than BEFORE",
            Self::MorePoisonous => "AFTER is more poisonous than BEFORE",
            Self::Value => "value mismatch",
            Self::Memory => "mismatch in memory",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Comparison {
    pub before: Name,
    pub after: Name,
    pub verdict: Verdict,
    pub reason: String,
    pub counterexample: Option<Counterexample>,
    pub coverage: Coverage,
}

#[derive(Clone, Debug)]
pub struct Counterexample {
    pub kind: Mismatch,
    /// For `--replay`.
    pub witness: String,
    pub pair: Arc<Pair>,
    pub refutation: Refutation,
}

/// What the concrete search went through.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub inputs: u64,
    /// Those on which BEFORE can have UB.
    pub undefined: u64,
    pub undecided: u64,
    /// Why the first of them was undecided.
    pub doubt: Option<String>,
    /// Why there is no proof, where one was tried.
    pub unproved: Option<String>,
    /// Of BEFORE and of AFTER, with their callees, on the inputs that were matched.
    pub blocks: [Blocks; 2],
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Blocks {
    pub total: usize,
    /// Each with its function.
    pub missed: Vec<(Name, Name)>,
}

impl Coverage {
    pub fn matched(&self) -> u64 {
        self.inputs - self.undefined - self.undecided
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CompareError {
    #[error("{file} defines no function {name}")]
    NoSuchFunction { file: String, name: String },
    #[error("the witness cannot be used: {0}")]
    Witness(String),
}
