//! The `run` command.

mod history;
mod seeds;
mod surroundings;

use std::ffi::OsString;
use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use self::surroundings::SurroundingArguments;
use super::call::{Call, CallArguments};
use super::common::{Format, LimitArguments, ReportArguments, SemanticsArguments};
use super::input::CompilerArguments;
use super::system;
use crate::budget::Stopwatch;
use crate::explore::origin::Scene;
use crate::explore::{
    Determinism, Gap, Output, Replay, Sampler, Subject, Survey, Witness, are_racing_loads_used, leaks,
};
use crate::host::{Guest, OutputFolder, Setup, Stream};
use crate::machine::{Chooser, Ending, Options, Race};
use crate::memory::Lane;
use crate::report::outcomes::output_json;
use crate::report::run::{CANNOT_RUN, Report};
use crate::report::statistics::Statistics;
use crate::report::ub::Causes;
use crate::solver::Solver;

/// The most steps between writes of the program's output. There are fewer while it prints more than this.
const MAX_FUEL: u64 = 1 << 18;
const MUCH_OUTPUT: usize = 1 << 20;
/// What `--deterministic` may spend, besides some multiples of the time that the run took.
const CHECK_PATHS: [u64; 2] = [2, 1024];
const CHECK_TIME: Duration = Duration::from_secs(10);
const CHECK_RUNS: u32 = 10;

#[derive(clap::Args)]
#[command(after_help = "\
Exits with the program's own status, or else:
  120  a data race                    124  a limit was reached, or the program never ends
  121  --leaks found a leak           125  the file cannot be run
  122  --deterministic failed         134  a trap, abort or uncaught exception
  123  undefined behavior

Examples:
  mayhap run program.ll -- one two
  mayhap run convert.ll --dir data --output-dir results --env LEVEL=2 -- in.txt out.txt
  mayhap run main.c library.c --cflags '-I include' --seed 7
  clang -S -emit-llvm -o - program.c | mayhap run --deterministic -
  mayhap run threads.c --seeds 0..100
  mayhap run f.ll --function f --arg 3")]
pub struct Arguments {
    /// The files to link: IR (.ll or .bc), C, C++ or Rust, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    argv: Vec<OsString>,
    #[command(flatten)]
    call: CallArguments,
    /// Fail if any choice, such as an address or a frozen value, can change what the program does
    #[arg(long)]
    deterministic: bool,
    /// Fail if the program ends with heap objects that no pointer leads to
    #[arg(long)]
    leaks: bool,
    /// Run with each seed from A up to B, without B, and name the first whose status is not 0
    #[arg(long, value_name = "A..B", value_parser = seeds::parse, conflicts_with_all = ["seed", "replay", "output_dir"])]
    seeds: Option<Range<u64>>,
    /// Show how many steps were executed, and how many left the fast path, by cause
    #[arg(long)]
    stats: bool,
    /// Repeat an execution that a report named
    #[arg(long, value_name = "WITNESS")]
    replay: Option<Witness>,
    #[command(flatten)]
    surroundings: SurroundingArguments,
    #[command(flatten)]
    report: ReportArguments,
    #[command(flatten)]
    semantics: SemanticsArguments,
    #[command(flatten)]
    limits: LimitArguments,
    #[command(flatten)]
    compiler: CompilerArguments,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let semantics = arguments.semantics.resolve()?;
    let setup = Arc::new(arguments.setup()?);
    let call = match arguments.load() {
        Ok(call) => call,
        Err(error) => return Ok(super::fail(&error, CANNOT_RUN)),
    };
    let mut options = arguments.limits.over(Options {
        semantics,
        layout_seed: arguments.replay.as_ref().map_or(arguments.report.seed, |witness| witness.layout_seed),
        records_choices: false,
        repeats_choices: arguments.replay.is_some(),
        watches_closely: arguments.replay.is_some(),
        plain: arguments.replay.is_none() && !arguments.deterministic,
        setup,
        ..Options::default()
    });
    options.budget = options.budget.within(arguments.limits.timeout.unwrap_or(Duration::MAX));
    // A witness counts steps from where `outcomes` starts.
    let subject = if arguments.replay.is_some() { call.plainest(options) } else { call.whole(options) };
    arguments.replay.iter().try_for_each(|witness| witness.require_fit(&subject))?;
    let (mut report, output) = match arguments.seeds.clone() {
        Some(seeds) => seeds::first_failure(seeds, |seed| {
            let options = Options { layout_seed: seed, ..subject.options.clone() };
            arguments.execute(&Subject { options, ..subject.clone() }, seed, None)
        })?,
        None => arguments.execute(&subject, arguments.report.seed, arguments.surroundings.output_folder()?)?,
    };
    match arguments.report.format {
        Format::Json => {
            report.json.extend(output_json(&output));
            writeln!(system::plain_stdout(), "{}", serde_json::Value::from(report.json))?;
        }
        Format::Text => {
            write(&output)?;
            report.messages.iter().try_for_each(|message| writeln!(system::stderr(), "{message}"))?;
        }
    }
    // Freeing a large program takes time, and the process is about to end.
    std::mem::forget(call);
    Ok(report.status.into())
}

impl Arguments {
    fn load(&self) -> Result<Call> {
        let mut modules = self.compiler.program(&self.files)?;
        let function = self.call.select(&mut modules)?;
        self.call.link(modules, function, &self.semantics)
    }

    fn setup(&self) -> Result<Setup> {
        let name = self.files[0].clone().into_os_string();
        let argv = [name].into_iter().chain(self.argv.iter().cloned()).map(OsString::into_encoded_bytes);
        let mut setup = Setup::new(argv.collect(), None);
        self.surroundings.apply(&mut setup).map(|()| setup)
    }

    fn chooser(&self, seed: u64) -> Box<dyn Chooser + '_> {
        match &self.replay {
            Some(witness) => Box::new(Replay(witness)),
            None => Box::new(Sampler::new(seed)),
        }
    }

    /// With the output that it has not written yet.
    fn execute(&self, subject: &Subject, seed: u64, output_folder: Option<OutputFolder>) -> Result<(Report, Output)> {
        let (program, started) = (subject.program, Stopwatch::start());
        let (mut chooser, mut solver) = (self.chooser(seed), Solver::new(subject.options.budget));
        let (mut machine, mut kept) = (subject.start(&mut *chooser, &mut solver), Output::new());
        let setup = &subject.options.setup;
        let writes_at_once = matches!(self.report.format, Format::Text) && self.seeds.is_none();
        if writes_at_once {
            // The next write reports it, if the reader has gone.
            setup.hold_dialogue(Some(|output| _ = write(output)));
        }
        if self.stats {
            machine.count_detours();
        }
        let (mut fuel, mut written) = (1, Ok(()));
        let ending = loop {
            machine.run(fuel);
            let output = machine.take_output();
            let printed: usize = output.iter().map(|(_, bytes)| bytes.len()).sum();
            fuel = if printed > MUCH_OUTPUT { fuel / 2 } else { fuel * 2 }.clamp(1, MAX_FUEL);
            if writes_at_once {
                written = written.and_then(|()| write(&output));
            } else {
                kept.extend(output)
            }
            // The program goes on for the sake of its files when nobody reads any more.
            if output_folder.is_none() {
                std::mem::replace(&mut written, Ok(()))?;
            }
            if let Some(ending) = machine.ending() {
                break ending.clone();
            }
        };
        setup.hold_dialogue(None);
        let saved = output_folder.map(|folder| machine.state().save_files(setup, &folder));
        let saved = saved.transpose().context("cannot write to --output-dir");
        if saved.is_ok() {
            written?;
        }
        let mut causes = Causes {
            misuse: machine.state().misuse().cloned(),
            history: None,
            types: machine.type_conflict().cloned(),
        };
        let mut scene = Scene::of(program, &machine);
        if matches!(ending, Ending::Ub(_)) {
            scene.trace(subject, &mut *self.chooser(seed));
            causes.history = history::of_freed_operand(subject, &scene, || self.chooser(seed));
        }
        let mut report = Report::new(subject, &ending, &scene, &causes);
        let (races, stuck) = (machine.races(), machine.stuck_threads());
        if ending == Ending::Diverge && !stuck.is_empty() {
            report.set_deadlock(program, &stuck);
        }
        if !races.is_empty() {
            let is_used =
                || matches!(ending, Ending::Ub(_)) || are_racing_loads_used(subject, races, || self.chooser(seed));
            report.add_races(program, races, races.iter().any(Race::has_load) && is_used());
        }
        match saved {
            Ok(left_out) => report.add_unsaved(&left_out.unwrap_or_default()),
            Err(error) => report.fail(CANNOT_RUN, super::input::describe(&error)),
        }
        if let Some(detours) = machine.detours() {
            let statistics = Statistics::new(machine.steps(), detours);
            report.messages.push(statistics.text(program));
            report.json.insert("stats".into(), statistics.json(program));
        }
        if self.leaks && matches!(ending, Ending::Exit(_) | Ending::Return(_)) {
            report.add_leaks(program, &leaks(program, &machine));
        }
        if self.deterministic && !matches!(ending, Ending::Ub(_) | Ending::Cut(_)) {
            let record = machine.record();
            let is_undef = matches!(&ending, Ending::Return(lanes) if lanes.iter().any(Lane::has_loose));
            let has_choices = is_undef || record.choice_count > 0 || record.first_observation.is_some();
            let gaps: Vec<_> = Gap::of_caveats(&record.caveats).collect();
            let determinism = match has_choices {
                true => explore(subject, started.elapsed()),
                false if gaps.is_empty() => Determinism::Deterministic,
                false => Determinism::Unknown(gaps),
            };
            report.add_determinism(program, &determinism);
        }
        Ok((report, kept))
    }
}

fn write(output: &[(Stream, Vec<u8>)]) -> std::io::Result<()> {
    output.iter().try_for_each(|(stream, bytes)| match stream {
        Stream::Stdout => system::plain_stdout().write_all(bytes).and_then(|()| system::plain_stdout().flush()),
        Stream::Stderr | Stream::File(_) => system::plain_stderr().write_all(bytes),
    })
}

/// Runs it again with every choice open.
fn explore(subject: &Subject, one_run: Duration) -> Determinism {
    let given = subject.options.budget;
    let budget = if given.time_left().is_some() { given } else { given.within(CHECK_TIME + one_run * CHECK_RUNS) };
    let solver = &mut Solver::new(budget);
    let mut check = |paths| {
        let budget = budget.search_paths(paths);
        let options = Options { budget, records_choices: true, repeats_choices: true, ..subject.options.clone() };
        Survey::exhaustive(&Subject { options, ..subject.clone() }, solver).determinism(solver)
    };
    match check(CHECK_PATHS[0]) {
        Determinism::Unknown(_) => check(CHECK_PATHS[1]),
        known => known,
    }
}
