//! The `fuzz` command.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::common::parse_seconds;
use super::compare::options::{OptimizerArguments, SearchArguments};
use super::compare::{files, results};
use super::input::CompilerArguments;
use super::known::KnownArguments;
use super::reduce::ReducerArguments;
use super::system::note;
use crate::compare::{Settings, Verdict};
use crate::ir::printable;
use crate::workflow::compiler::Purpose;
use crate::workflow::fuzz::generate::{Feature, Generator};
use crate::workflow::fuzz::journal::{Finding, Results};
use crate::workflow::fuzz::source::{Csmith, Source};
use crate::workflow::fuzz::summary::Summary;
use crate::workflow::fuzz::{Campaign, Event, Shard};
use crate::workflow::optimizer::Optimizer;
use crate::workflow::tools::{self, shown};

const CASES: u64 = 10_000;
/// The version whose IR is generated for an optimizer that does not tell its own.
const LLVM: u32 = 22;
/// A campaign gains more from the next function than from a longer look at this one.
const MAX_INPUTS: u64 = 200;
const FUNCTION_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(after_help = "\
Exits 1 if there are findings, 0 if there are none, and 3 if nothing could be checked. The same command resumes a \
campaign that was stopped. The defaults are the pipeline default<O2>, and for each function 200 inputs, no proof, \
and 1 second (a whole program gets as long as in `compare`).

Examples:
  mayhap fuzz --passes instcombine --count 100000
  mayhap fuzz --mutate llvm/test/Transforms/InstCombine --duration 3600
  mayhap fuzz --known llvm-22 --duration 600
  mayhap fuzz --csmith --count 100
  parallel mayhap fuzz --jobs 1 --shard {}/4 ::: 1 2 3 4; mayhap fuzz --merge mayhap-fuzz")]
pub struct Arguments {
    /// The folder for the results
    #[arg(long, short, value_name = "FOLDER", default_value = "mayhap-fuzz")]
    out: PathBuf,
    /// The number of functions or programs, in all shards together [default: 10000, or no end with --duration]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// Begin no batch after this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    duration: Option<Duration>,
    /// Run only one of N equal parts
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    /// Run nothing, and report on the results in these folders
    #[arg(long, value_name = "FOLDER", num_args = 1.., conflicts_with_all = ["out", "count", "duration", "shard", "known"])]
    merge: Vec<PathBuf>,
    /// The number of functions in each run of the optimizer
    #[arg(long, value_name = "N", default_value_t = 250, value_parser = clap::value_parser!(u64).range(1..=100_000))]
    batch_size: u64,
    /// How many findings of each pass and kind to reduce
    #[arg(long, value_name = "N", default_value_t = 1)]
    reductions: usize,
    /// Also look for proofs, which finds rarer inputs and is much slower
    #[arg(long, conflicts_with = "no_prove")]
    prove: bool,
    #[command(flatten)]
    known: KnownArguments,
    #[command(flatten)]
    source: SourceArguments,
    #[command(flatten)]
    optimizer: OptimizerArguments,
    #[command(flatten)]
    reducer: ReducerArguments,
    #[command(flatten)]
    search: SearchArguments,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Source of functions")]
struct SourceArguments {
    /// Features that the built-in generator leaves out
    #[arg(long, value_name = "FEATURE", value_delimiter = ',', conflicts_with = "outside")]
    without: Vec<Feature>,
    /// The version of LLVM that the built-in generator writes for [default: that of `opt`, else 22]
    #[arg(long, value_name = "N", conflicts_with = "outside")]
    llvm_version: Option<u32>,
    /// Mutate the functions in these files or folders
    #[arg(long, value_name = "PATH", num_args = 1.., group = "outside")]
    mutate: Vec<PathBuf>,
    /// A shell command that prints a module. {seed} in it, and $MAYHAP_SEED, are the number of the case
    #[arg(long, value_name = "COMMAND", group = "outside")]
    generator: Option<String>,
    /// Compile the C programs of csmith with clang
    #[arg(long, value_name = "PATH", group = "outside")]
    csmith: Option<Option<PathBuf>>,
    /// One more argument for csmith, as in --csmith-arg=--no-volatiles
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true, requires = "csmith")]
    csmith_arg: Vec<String>,
    #[command(flatten)]
    compiler: CompilerArguments,
}

impl SourceArguments {
    fn resolve(&self, optimizer: &Optimizer) -> Result<Source> {
        let reader = self.compiler.reader(Purpose::Editing, Some(optimizer));
        if let Some(line) = &self.generator {
            ensure!(line.trim() != "csmith", "a generator must print IR; for csmith, which prints C, give --csmith");
            return Ok(Source::Command(line.clone()));
        }
        if let Some(csmith) = &self.csmith {
            let program = tools::choose("csmith", csmith.as_deref(), None)?;
            let clang = reader.compiler.find_clang()?;
            return Ok(Source::Csmith(Csmith { program, arguments: self.csmith_arg.clone(), clang }));
        }
        if self.mutate.is_empty() {
            let major = |version: String| version.split_once("version ")?.1.split('.').next()?.parse().ok();
            let llvm = self.llvm_version.or(optimizer.version()?.and_then(major)).unwrap_or(LLVM);
            return Ok(Source::Generator(Generator { llvm, without: self.without.iter().copied().collect() }));
        }
        let mut modules = Vec::new();
        for path in &self.mutate {
            if !path.is_dir() {
                modules.push(reader.verified(path)?);
                continue;
            }
            // A folder of tests has files that are invalid on purpose.
            for file in files::under(path)? {
                let left_out = |_: &_| note(&format!("{} is left out: `mayhap verify` rejects it", shown(&file)));
                modules.extend(reader.verified(&file).inspect_err(left_out).ok());
            }
        }
        Source::mutations(modules)
    }
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let is_merge = !arguments.merge.is_empty();
    let folders = if is_merge { &arguments.merge[..] } else { std::slice::from_ref(&arguments.out) };
    let results = if is_merge { Results::read(folders)? } else { run_with_progress(&campaign(&arguments)?)? };
    ensure!(!is_merge || results.identity.is_some(), "there are no results of a campaign in {}", shown(&folders[0]));
    let summary = Summary::of(results.records.values().filter(|record| arguments.shard.has(record.batch)));
    arguments.search.print(&summary.text(folders), &summary.json(folders))?;
    let verdict = match (summary.classes.is_empty(), summary.has_checked()) {
        (false, _) => Verdict::Counterexample,
        (true, true) => Verdict::Tested,
        (true, false) => Verdict::Inconclusive,
    };
    Ok(results::exit_status(verdict, false).into())
}

fn campaign(arguments: &Arguments) -> Result<Campaign> {
    let optimizer = arguments.optimizer.resolve()?;
    let source = arguments.source.resolve(&optimizer)?;
    let mut defaults = Settings { proves: arguments.prove, max_inputs: Some(MAX_INPUTS), ..Settings::default() };
    if source.can_batch() {
        defaults.timeout = FUNCTION_TIMEOUT;
    }
    let mut checker = arguments.search.checker(&arguments.optimizer, defaults)?;
    let reducer = (arguments.reductions > 0).then(|| arguments.reducer.resolve(&optimizer)).transpose()?;
    Ok(Campaign {
        jobs: std::mem::replace(&mut checker.settings.jobs, 1),
        checker,
        batch_size: if source.can_batch() { arguments.batch_size } else { 1 },
        source,
        known: arguments.known.read()?,
        cases: arguments.count.unwrap_or(if arguments.duration.is_some() { u64::MAX } else { CASES }),
        budget: super::budget().within(arguments.duration.unwrap_or(Duration::MAX)),
        shard: arguments.shard,
        folder: arguments.out.clone(),
        reducer: reducer.map(|reducer| (reducer, arguments.reductions)),
    })
}

fn run_with_progress(campaign: &Campaign) -> Result<Results> {
    let template = if campaign.cases == u64::MAX { "{spinner} {pos}" } else { "{spinner} {bar:30} {pos}/{len}" };
    let style = ProgressStyle::with_template(&format!("{template}, {{per_sec:1}} {{wide_msg}}"))?;
    let progress = ProgressBar::no_length().with_style(style);
    let say = |finding: &Finding, what: &str| progress.suspend(|| note(&format!("{}: {what}", finding.class.name())));
    let results = campaign.run(&|event| match event {
        Event::Started { cases, done } => {
            if done > 0 {
                note(&format!("resuming after {done} cases in {}", shown(&campaign.folder)));
            }
            progress.set_length(cases);
            progress.set_position(done);
            progress.reset_eta();
            progress.enable_steady_tick(Duration::from_millis(200));
        }
        Event::Advanced { cases, findings, classes } => {
            progress.inc(cases);
            progress.set_message(format!("{findings} failed, {classes} distinct"));
        }
        Event::Found(finding) => say(finding, &printable(finding.reason.as_bytes())),
        Event::Refused(refusal) => progress.suspend(|| note(refusal)),
        Event::NotReduced(finding, error) => say(finding, &format!("cannot reduce it: {error:#}")),
    });
    progress.finish_and_clear();
    results
}
