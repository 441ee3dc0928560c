//! The options that several commands share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::ir::printable;
use crate::lower::Target;
use crate::machine::Options;
use crate::rules::Semantics;

/// A longer time is as good as none, and adding this to the clock cannot overflow.
const LONGEST: Duration = Duration::from_secs(100 * 365 * 24 * 3600);
const MAX_PROFILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A report for people
    #[default]
    Text,
    /// One object on standard output
    Json,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Semantics")]
pub struct SemanticsArguments {
    /// A profile (llvm, no-poison, snan-ub, nvptx), or a TOML file of switches [default: llvm]
    #[arg(long, value_name = "NAME|FILE")]
    pub semantics: Option<String>,
    /// Change one switch of the profile, as in uninitialized=poison
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// The number of times that scalable vectors repeat their least length [default: 1, and an input of a comparison]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    pub vscale: Option<u32>,
}

impl SemanticsArguments {
    pub fn resolve(&self) -> Result<Semantics> {
        self.resolve_with(self.semantics.as_deref().unwrap_or(Semantics::PROFILES[0]))
    }

    /// The profile, if it is a file.
    pub fn file(&self) -> Option<PathBuf> {
        self.semantics.as_deref().filter(|profile| is_file(profile)).map(PathBuf::from)
    }

    /// The settings on top of a profile other than the one that was asked for.
    pub fn resolve_with(&self, profile: &str) -> Result<Semantics> {
        self.read(profile).map_err(|error| {
            let lines: Vec<_> = format!("{error:#}").lines().map(|line| printable(line.as_bytes())).collect();
            anyhow!(lines.join("\n"))
        })
    }

    fn read(&self, profile: &str) -> Result<Semantics> {
        let mut semantics = if is_file(profile) {
            read_profile(profile.as_ref()).with_context(|| format!("cannot use {profile}"))?
        } else {
            Semantics::profile(profile)?
        };
        self.set.iter().try_for_each(|setting| semantics.set(setting))?;
        Ok(semantics)
    }

    pub fn target(&self) -> Target {
        Target { vscale: self.vscale.unwrap_or(1), ..Target::default() }
    }
}

fn is_file(profile: &str) -> bool {
    profile.ends_with(".toml") || profile.contains(std::path::is_separator)
}

fn read_profile(path: &Path) -> Result<Semantics> {
    let text = std::io::read_to_string(std::io::Read::take(super::system::open(path)?, MAX_PROFILE_BYTES + 1))?;
    if text.len() as u64 > MAX_PROFILE_BYTES {
        bail!("it is larger than the limit of {MAX_PROFILE_BYTES} bytes");
    }
    ensure!(!text.trim().is_empty(), "it is empty");
    let profile = Semantics::from_toml(&text);
    Ok(if text.contains('\u{a0}') { profile.context("it has a non-breaking space (U+00A0)")? } else { profile? })
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitArguments {
    /// The most instructions in one execution
    #[arg(long, value_name = "N")]
    pub max_steps: Option<u64>,
    /// The most memory that one execution may hold, as in 512M [default: 4G]
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    pub max_memory: Option<u64>,
    /// The most calls in progress at once [default: 1048576]
    #[arg(long, value_name = "N")]
    pub max_depth: Option<usize>,
    /// The most that one execution may print
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    pub max_output: Option<u64>,
    /// The time to spend on each function
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub timeout: Option<Duration>,
    /// Execute every instruction by its general rule, to check the fast path against
    #[arg(long, hide = true)]
    unfused: bool,
    /// Make machine code of each function at once, to check that code
    #[arg(long, hide = true)]
    eager: bool,
}

impl LimitArguments {
    /// `defaults`, with the limits on one execution that were given. The time is the caller's to set.
    pub fn over(&self, defaults: Options) -> Options {
        let mut budget = super::budget();
        budget.steps.most = self.max_steps.unwrap_or(defaults.budget.steps.most);
        budget.memory = self.max_memory.unwrap_or(defaults.budget.memory).min(crate::budget::MOST_MEMORY);
        budget.depth = self.max_depth.unwrap_or(defaults.budget.depth);
        budget.output = self.max_output.unwrap_or(defaults.budget.output);
        Options { budget, fast: defaults.fast && !self.unfused, compiles_at_once: self.eager, ..defaults }
    }
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = None)]
pub struct ReportArguments {
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// The most threads to use [default: all cores]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// How to report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

impl ReportArguments {
    pub fn jobs(&self) -> usize {
        self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from)
    }
}

pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds >= 0.0 => Ok(Duration::from_secs_f64(seconds.min(LONGEST.as_secs_f64()))),
        _ => Err("expected a number of seconds, such as 5 or 0.5".into()),
    }
}

pub fn parse_bytes(text: &str) -> Result<u64, String> {
    let (number, unit) = text.split_at(text.find(|digit: char| !digit.is_ascii_digit()).unwrap_or(text.len()));
    let unit = unit.to_ascii_uppercase();
    let power =
        ["", "K", "M", "G", "T"].iter().position(|&name| name == unit.trim_end_matches("IB").trim_end_matches('B'));
    let bytes = power.zip(number.parse::<u64>().ok()).and_then(|(power, number)| number.checked_mul(1 << (10 * power)));
    bytes.ok_or_else(|| "expected a number of bytes, such as 4096, 64K, 512M or 2G".into())
}
