//! The options of every command that compares: which optimizer to run, and how to search.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use crate::cli::common::{Format, LimitArguments, ReportArguments, SemanticsArguments, parse_seconds};
use crate::cli::system::{self, note};
use crate::compare::Settings;
use crate::ir::printable;
use crate::rules::Semantics;
use crate::workflow::check::Checker;
use crate::workflow::optimizer::{Opt, Optimizer, Tool};
use crate::workflow::tools;

/// Options of `alive-tv` that tune its solver, and whether each takes a value.
const IGNORED: [(&str, bool); 7] = [
    ("smt-to", true),
    ("smt-max-mem", true),
    ("smt-random-seed", true),
    ("smt-bench", true),
    ("smt-log", false),
    ("smt-stats", false),
    ("smt-verbose", false),
];

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Optimizer")]
pub struct OptimizerArguments {
    /// The pipeline for `opt` to run, as in instcombine or 'default<O2>'
    #[arg(long, value_name = "PIPELINE")]
    passes: Option<String>,
    /// The `opt` to run [default: the newest opt-N or else opt, in the first folder on the PATH that has either]
    #[arg(long, value_name = "PATH")]
    opt: Option<PathBuf>,
    /// One more argument for `opt`, as in --opt-arg=-load-pass-plugin=my.so
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true)]
    opt_arg: Vec<String>,
    /// A shell command to test in place of `opt`. It reads IR on standard input and prints IR
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["passes", "opt", "opt_arg"])]
    optimizer: Option<String>,
    /// The time after which the optimizer counts as hanging
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, default_value = "60")]
    tool_timeout: Duration,
}

impl OptimizerArguments {
    pub fn is_given(&self) -> bool {
        self.passes.is_some() || self.opt.is_some() || self.optimizer.is_some() || !self.opt_arg.is_empty()
    }

    /// With the pipeline of this level, such as `O3`, unless one is given.
    pub fn or_level(&self, level: Option<&str>) -> Self {
        Self { passes: self.passes.clone().or(level.map(Into::into)), ..self.clone() }
    }

    /// The pipeline is `default<O2>` unless one is given.
    pub fn resolve(&self) -> Result<Optimizer> {
        let passes = match self.passes.as_deref().unwrap_or("O2") {
            level @ ("O0" | "O1" | "O2" | "O3" | "Os" | "Oz") => format!("default<{level}>"),
            passes => passes.into(),
        };
        let tool = match &self.optimizer {
            Some(line) => Tool::Shell(line.clone()),
            None => {
                let program = tools::choose("opt", self.opt.as_deref(), None)?;
                Tool::Opt(Opt { program, passes, arguments: self.opt_arg.clone() })
            }
        };
        Ok(Optimizer { tool, timeout: self.tool_timeout, budget: crate::cli::budget() })
    }
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Search")]
pub struct SearchArguments {
    /// Leave undef out of the inputs
    #[arg(long, alias = "disable-undef-input")]
    no_undef_input: bool,
    /// Leave poison out of the inputs
    #[arg(long, alias = "disable-poison-input")]
    no_poison_input: bool,
    /// Only run concrete inputs, and look for no proof
    #[arg(long)]
    no_prove: bool,
    /// Where induction fails, prove up to N rounds of each loop. Of several, the largest N counts [default: 2, then 8]
    #[arg(long, value_name = "N", aliases = ["src-unroll", "tgt-unroll"])]
    unroll: Vec<u32>,
    /// The most concrete inputs to run for each function
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_inputs: Option<u64>,
    /// How much of what changed `tested` must have checked [default: 90]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percentage)]
    min_coverage: Option<f64>,
    /// Run even two functions that differ only in names
    #[arg(long, hide = true)]
    no_identity_shortcut: bool,
    #[command(flatten)]
    pub semantics: SemanticsArguments,
    #[command(flatten)]
    limits: LimitArguments,
    #[command(flatten)]
    pub report: ReportArguments,
}

fn parse_percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("it is not a number from 0 to 100")
}

impl SearchArguments {
    /// `defaults`, with what was given.
    pub fn over(&self, defaults: Settings, semantics: Semantics) -> Settings {
        let mut machine = self.limits.over(defaults.machine.clone());
        machine.semantics = semantics;
        Settings {
            machine,
            timeout: self.limits.timeout.unwrap_or(defaults.timeout),
            seed: self.report.seed,
            jobs: self.report.jobs(),
            undef_inputs: !self.no_undef_input,
            poison_inputs: !self.no_poison_input,
            vscale: self.semantics.vscale,
            proves: defaults.proves && !self.no_prove,
            unroll: self.unroll.iter().copied().max().or(defaults.unroll),
            max_inputs: self.max_inputs.or(defaults.max_inputs),
            min_coverage: self.min_coverage.unwrap_or(defaults.min_coverage),
            arguments: defaults.arguments,
            uses_identity: !self.no_identity_shortcut,
        }
    }

    pub fn timeout(&self) -> Option<Duration> {
        self.limits.timeout
    }

    pub fn checker(&self, optimizer: &OptimizerArguments, defaults: Settings) -> Result<Checker> {
        let settings = self.over(defaults, self.semantics.resolve()?);
        Ok(Checker::new(optimizer.resolve()?, settings))
    }

    /// Prints whichever form of a report was asked for.
    pub fn print(&self, text: &str, json: &serde_json::Value) -> Result<()> {
        match self.report.format {
            Format::Text => writeln!(system::stdout(), "{}", text.trim_end())?,
            Format::Json => writeln!(system::plain_stdout(), "{json}")?,
        }
        Ok(())
    }
}

/// Takes the options that only `alive-tv` needs out of a command line, with a note.
pub fn respell(words: Vec<OsString>) -> Vec<OsString> {
    if !words.get(1).is_some_and(|command| ["compare", "bisect", "reduce", "fuzz"].iter().any(|name| command == name)) {
        return words;
    }
    let (mut words, mut kept) = (words.into_iter(), Vec::<OsString>::new());
    while let Some(word) = words.next() {
        let is_value = kept.last().is_some_and(crate::cli::takes_options) || kept.iter().any(|word| word == "--");
        let option = word.to_str().filter(|word| word.starts_with('-') && !is_value).unwrap_or_default();
        let name = option.trim_start_matches('-').split('=').next();
        let Some((_, takes_value)) = IGNORED.iter().find(|(ignored, _)| name == Some(ignored)) else {
            kept.push(word);
            continue;
        };
        if *takes_value && !option.contains('=') {
            words.next();
        }
        note(&format!("{} is ignored: --timeout bounds the search", printable(option.as_bytes())));
    }
    kept
}
