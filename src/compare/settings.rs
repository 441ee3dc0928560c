//! What a comparison is asked to consider, and what it may spend.

use std::time::Duration;

use crate::lower::Source;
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
    /// How many rounds of each loop to prove where induction fails. If it is not given, a few are tried.
    pub unroll: Option<u32>,
    pub max_inputs: Option<u64>,
    /// The percentage of AFTER's changed blocks that `tested` must have checked.
    pub min_coverage: f64,
    /// Arguments for the search to start from, as constants of BEFORE's module.
    pub arguments: Vec<Source>,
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
            unroll: None,
            max_inputs: None,
            min_coverage: 90.0,
            arguments: Vec::new(),
            uses_identity: true,
        }
    }
}
