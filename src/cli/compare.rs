//! The `compare` command.

pub(super) mod files;
mod known;
pub(super) mod options;
pub(super) mod results;
mod saving;
pub(super) mod sides;
mod steps;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use self::files::Files;
use self::known::Sieve;
pub use self::options::respell;
use self::options::{OptimizerArguments, SearchArguments};
use self::results::{Compared, Row, What};
use self::saving::OutputArguments;
pub use self::saving::record_misuse;
use self::sides::{Broken, FunctionArguments, NothingToCompare, Pair, Sides};
use super::common::Format;
use super::input::{CompilerArguments, Reader};
use super::known::KnownArguments;
use super::{MISUSED, input, system};
use crate::budget::Stopwatch;
use crate::compare::{Comparison, Modules, Settings, Verdict};
use crate::explain::html;
use crate::ir::Module;
use crate::report::words;
use crate::report::{self, shell_line};
use crate::rules::Semantics;
use crate::workflow::check::Failure;
use crate::workflow::compiler::Purpose;
use crate::workflow::junit::Status;
use crate::workflow::known::KnownBugs;
use crate::workflow::lit::Lit;
use crate::workflow::parallel::map_in_order;
use crate::workflow::stages::{prove_by_steps, stages};
use crate::workflow::tools::shown;

#[derive(clap::Args)]
#[command(after_help = "\
Exits 0 for `refines` and `tested`, 1 for `counterexample`, 3 for `inconclusive`, and 2 for invalid IR. \
With --semantics all, the verdicts under the profiles are shown side by side.

Examples:
  mayhap compare pair.ll                 (@src against @tgt)
  mayhap compare before.ll after.ll
  mayhap compare f.ll --passes instcombine
  mayhap compare tests/ --passes 'default<O2>' --junit results.xml
  mayhap compare --lit llvm/test/Transforms/GVN --known llvm-22")]
pub struct Arguments {
    /// BEFORE and AFTER, or what to optimize: IR (.ll or .bc), C, C++ or Rust, - for standard input, or folders
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    functions: FunctionArguments,
    /// Take the passes and options for each file from its `RUN` lines
    #[arg(long, conflicts_with_all = ["passes", "optimizer"])]
    lit: bool,
    #[command(flatten)]
    known: KnownArguments,
    /// Compare each run of a pass that changes something by itself, or only the Nth
    #[arg(long, value_name = "N", require_equals = true, num_args = 0..=1, conflicts_with_all = ["lit", "known", "optimizer"])]
    each_pass: Option<Option<usize>>,
    /// Also check that BEFORE refines AFTER
    #[arg(long)]
    bidirectional: bool,
    /// Only check that BEFORE refines AFTER
    #[arg(long, conflicts_with = "bidirectional")]
    reverse: bool,
    /// Exit 3 if the verdict is only `tested`
    #[arg(long)]
    require_proof: bool,
    /// Draw N executions of each side, and show them side by side
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    sample: Option<u64>,
    /// Repeat the counterexample that a report named
    #[arg(long, value_name = "WITNESS", conflicts_with_all = ["sample", "bidirectional"])]
    replay: Option<String>,
    #[command(flatten)]
    outputs: OutputArguments,
    /// Show only what fails, and the summary
    #[arg(long, short, alias = "succinct")]
    quiet: bool,
    #[command(flatten)]
    optimizer: OptimizerArguments,
    #[command(flatten)]
    search: SearchArguments,
    #[command(flatten)]
    compiler: CompilerArguments,
}

struct Session<'a> {
    arguments: &'a Arguments,
    files: Vec<Files>,
    reader: Reader,
    known: Option<KnownBugs>,
    /// Named where there are several.
    profiles: Vec<(Option<&'static str>, Settings)>,
    /// Whether the files come from a folder or a list, so that one bad file spoils nothing.
    is_folder: bool,
    progress: system::Progress,
}

/// One comparison to make.
#[derive(Clone, Copy)]
struct Task<'a> {
    sides: &'a Sides,
    pair: &'a Pair,
    is_reversed: bool,
    modules: &'a Modules,
    /// Those of BEFORE and AFTER, in the direction of this comparison.
    sources: [&'a Module; 2],
    profile: Option<&'static str>,
    settings: &'a Settings,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let outputs = arguments.outputs.claim(&arguments.inputs())?;
    let (mut rows, mut printed) = (Vec::new(), Ok(()));
    let worked = Session::new(&arguments).and_then(|session| {
        session.work(&mut |row| {
            if printed.is_ok() {
                printed = session.show(&row, rows.is_empty());
            }
            rows.push(row);
            // The work goes on for the sake of the files when nobody reads any more.
            if outputs.is_empty() { std::mem::replace(&mut printed, Ok(())) } else { Ok(()) }
        })?;
        if let Some(first) = rows.first().filter(|_| rows.iter().all(|row| matches!(row.what, What::Skipped))) {
            bail!("no file in {} has anything to compare: {}", shown(&arguments.paths[0]), first.reason);
        }
        Ok(session)
    });
    let interruption = super::budget().is_interrupted().then(|| "interrupted".into());
    let fault = worked.as_ref().err().map(|error| format!("{error:#}")).or(interruption);
    let saved = saving::save(&outputs, &rows, fault.as_deref(), arguments.require_proof);
    let session = worked?;
    saved.and(printed.and_then(|()| session.conclude(&rows)))?;
    let status = results::exit_status(results::verdict(&rows), arguments.require_proof);
    let is_misused = status != 1 && rows.iter().any(|row| matches!(row.what, What::Error));
    Ok(ExitCode::from(if is_misused { MISUSED } else { status }))
}

impl Arguments {
    /// Every file that may be read.
    fn inputs(&self) -> Vec<PathBuf> {
        let within =
            self.paths.iter().filter(|path| path.is_dir()).flat_map(|path| files::under(path).unwrap_or_default());
        self.paths
            .iter()
            .cloned()
            .chain(within)
            .chain(self.search.semantics.file())
            .chain(self.known.known.clone())
            .collect()
    }
}

fn fault_json(files: &Files, kind: &str, message: &str) -> serde_json::Value {
    let mut json = json!({"file": shown(&files.before), "kind": kind, "message": message});
    files.own_passes().into_iter().for_each(|passes| json["passes"] = passes.into());
    json
}

impl<'a> Session<'a> {
    fn new(arguments: &'a Arguments) -> Result<Self> {
        let Arguments { paths, search, .. } = arguments;
        let optimizer =
            (arguments.lit || arguments.optimizer.is_given()).then(|| arguments.optimizer.resolve()).transpose()?;
        let reader = arguments.compiler.reader(Purpose::Comparison, optimizer.as_ref());
        let known = (!arguments.known.known.is_empty()).then(|| arguments.known.read()).transpose()?;
        ensure!(
            known.is_none() || optimizer.is_some(),
            "--known needs the optimizer, to reduce what is found; give --passes"
        );
        let files = match optimizer {
            Some(optimizer) if arguments.lit => Files::of_lit_tests(paths, &Lit::new(optimizer)?)?,
            optimizer => Files::all(paths, optimizer)?,
        };
        let files = match arguments.each_pass {
            Some(only) => steps::of_each(files, only, &reader)?,
            None => files,
        };
        let is_folder = files.len() > 1 || paths[0].is_dir();
        ensure!(!is_folder || arguments.replay.is_none(), "--replay needs one file, not a folder");

        let settings = |semantics| search.over(Settings::default(), semantics);
        let profiles = if search.semantics.semantics.as_deref() == Some("all") {
            ensure!(arguments.replay.is_none(), "--replay needs one profile, not all");
            let profile = |&name| Ok((Some(name), settings(search.semantics.resolve_with(name)?)));
            Semantics::PROFILES.iter().map(profile).collect::<Result<_>>()?
        } else {
            vec![(None, settings(search.semantics.resolve()?))]
        };
        Ok(Self { arguments, files, reader, known, profiles, is_folder, progress: system::Progress::hidden() })
    }

    fn work(&self, receive: &mut dyn FnMut(Row) -> Result<()>) -> Result<()> {
        let jobs = self.arguments.search.report.jobs();
        let result = if self.is_folder { self.folder(jobs, receive) } else { self.file(&self.files[0], jobs, receive) };
        self.progress.finish();
        result
    }

    fn folder(&self, jobs: usize, receive: &mut dyn FnMut(Row) -> Result<()>) -> Result<()> {
        let all = &self.files;
        self.progress.start(all.len());
        let rows_of = |files: &Files| {
            let (start, mut rows, file) = (Stopwatch::start(), Vec::new(), files.label());
            self.progress.name(&file);
            let result = self.file(files, (jobs / all.len()).max(1), &mut |row| {
                rows.push(row);
                Ok(())
            });
            if let Err(error) = result {
                let what = if error.is::<NothingToCompare>() { What::Skipped } else { What::Error };
                let message = anstream::adapter::strip_str(&format!("{error:#}")).to_string();
                let json = fault_json(files, "invalid-input", &message);
                let reason = message.lines().next().unwrap_or_default();
                rows.push(Row::new(file, what, reason, input::describe(&error), json, start.elapsed()));
            }
            self.progress.advance();
            rows
        };
        map_in_order(all.iter(), jobs, super::budget(), rows_of, |rows| rows.into_iter().try_for_each(&mut *receive))
    }

    fn file(&self, files: &Files, jobs: usize, receive: &mut dyn FnMut(Row) -> Result<()>) -> Result<()> {
        let (start, arguments) = (Stopwatch::start(), self.arguments);
        let sides = match files.load(&arguments.functions, &self.reader)? {
            Ok(sides) => sides,
            Err(broken) => return receive(self.breakdown_row(files, broken, start.elapsed())?),
        };
        let Sides { before, after, modules, pairs, is_whole, .. } = &sides;
        ensure!(arguments.replay.is_none() || pairs.len() == 1, "--replay needs one function; give --function");
        let reversed =
            (arguments.reverse || arguments.bidirectional).then(|| Modules::new(after.clone(), before.clone()));
        let forward = (!arguments.reverse).then_some((false, modules));
        let directions: Vec<_> = forward.into_iter().chain(reversed.as_ref().map(|modules| (true, modules))).collect();
        let mut tasks = Vec::new();
        for (pair, &(is_reversed, modules)) in
            pairs.iter().flat_map(|pair| directions.iter().map(move |way| (pair, way)))
        {
            let sources = if is_reversed { [&**after, &**before] } else { [&**before, &**after] };
            let task = |&(profile, ref settings)| Task {
                sides: &sides,
                pair,
                is_reversed,
                modules,
                sources,
                profile,
                settings,
            };
            tasks.extend(self.profiles.iter().map(task));
        }
        if !self.is_folder {
            self.progress.start(tasks.len());
        }
        let given = arguments.functions.arguments(&sides)?;
        let work = |task: &Task| {
            let settings =
                Settings { jobs: (jobs / tasks.len()).max(1), arguments: given.clone(), ..task.settings.clone() };
            self.compare(files, Task { settings: &settings, ..*task })
        };
        map_in_order(tasks.iter(), jobs, super::budget(), work, |row| receive(row?))?;
        for &(is_reversed, modules) in directions.iter().filter(|_| *is_whole && arguments.replay.is_none()) {
            for comparison in modules.compare_interfaces() {
                self.profiles.iter().try_for_each(|(profile, _)| {
                    receive(self.interface_row(files, &comparison, *profile, is_reversed))
                })?;
            }
        }
        Ok(())
    }

    fn breakdown_row(&self, files: &Files, Broken { input, breakdown }: Broken, time: Duration) -> Result<Row> {
        let (kind, message) = (breakdown.symptom.to_string(), &breakdown.message);
        let (json, text) = (fault_json(files, &kind, message), format!("{kind}: {message}"));
        let mut row =
            Row::new(files.label(), What::Breakdown, message.lines().next().unwrap_or_default(), text, json, time);
        if let (Some(bugs), Some(optimizer)) = (&self.known, &files.optimizer) {
            let sieve = Sieve { bugs, input: &input, optimizer, settings: &self.profiles[0].1 };
            sieve.sift(Failure::Breakdown(breakdown), &mut row)?;
        }
        Ok(row)
    }

    fn interface_row(
        &self,
        files: &Files,
        comparison: &Comparison,
        profile: Option<&'static str>,
        is_reversed: bool,
    ) -> Row {
        let (report, name) = (report::compare::Report::new(comparison), comparison.before.to_string());
        let mut json = report.json();
        self.add_context(&mut json, files, profile, is_reversed);
        let what = What::Compared(Compared::new(name, profile, is_reversed, comparison));
        Row::new(files.label(), what, &comparison.reason, report.text(""), json, Duration::ZERO)
    }

    fn add_context(&self, json: &mut serde_json::Value, files: &Files, profile: Option<&str>, is_reversed: bool) {
        let context = [
            ("file", self.is_folder.then(|| json!(shown(&files.before)))),
            ("passes", files.own_passes().map(|passes| json!(passes))),
            ("step", files.step.as_ref().map(|step| json!(step.number))),
            ("semantics", profile.map(|profile| json!(profile))),
            ("reversed", is_reversed.then(|| json!(true))),
        ];
        context.into_iter().filter_map(|(key, value)| Some((key, value?))).for_each(|(key, value)| json[key] = value);
    }

    fn compare(&self, files: &Files, task: Task) -> Result<Row> {
        let Task { sides, pair, is_reversed, modules, sources, profile, settings } = task;
        let (start, name) = (Stopwatch::start(), pair.before.clone());
        let (before, after) = if is_reversed { (&pair.after, &pair.before) } else { (&pair.before, &pair.after) };
        let reported = |comparison: Comparison| {
            let report = report::compare::Report::new(&comparison);
            ((report.text(&self.replay_command(files, task, &comparison)), report.json()), comparison)
        };
        let ((text, mut json), comparison) = match (&self.arguments.replay, self.arguments.sample) {
            (Some(witness), _) => reported(modules.replay(before, after, settings, witness)?),
            (_, Some(count)) => {
                let sampled = modules.sample(before, after, settings, count)?;
                let replay = self.replay_command(files, task, &sampled.comparison);
                (report::compare::sampled(&sampled, &replay), sampled.comparison)
            }
            _ => {
                let whole = modules.compare(before, after, settings)?;
                let is_open = matches!(whole.verdict(), Verdict::Tested | Verdict::Inconclusive);
                let optimizer = files.optimizer.as_ref().filter(|_| is_open && files.step.is_none() && !is_reversed);
                let by_steps = optimizer.filter(|_| settings.proves && before == after).and_then(|optimizer| {
                    let all = sides.stages.get_or_init(|| stages(optimizer, &sides.before).unwrap_or_default());
                    prove_by_steps(all, [&sides.before, &sides.after], before, settings)
                });
                reported(by_steps.unwrap_or(whole))
            }
        };
        let section = || Box::new(html::comparison(&comparison, sources, settings.machine.semantics));
        let section = self.arguments.outputs.page.html.is_some().then(section);
        let test = comparison
            .counterexample()
            .filter(|_| self.arguments.outputs.emit_test.is_some())
            .map(report::compare::test);
        // The report may name them in the other order, or a caller through which they were checked.
        (json["name"], json["after"]) = (json!(pair.before), json!(pair.after));
        self.add_context(&mut json, files, profile, is_reversed);
        if !self.is_folder {
            self.progress.advance();
        }
        let what = What::Compared(Compared { test, section, ..Compared::new(name, profile, is_reversed, &comparison) });
        let mut row = Row::new(files.label(), what, &comparison.reason, text, json, start.elapsed());
        if let (Some(bugs), Some(optimizer)) = (&self.known, &files.optimizer)
            && !is_reversed
            && before == after
            && comparison.counterexample().is_some()
        {
            let failure = Failure::Miscompilation { output: sides.after.clone(), comparison: Arc::new(comparison) };
            Sieve { bugs, input: &sides.before, optimizer, settings }.sift(failure, &mut row)?;
        }
        Ok(row)
    }

    /// The command that repeats a counterexample of this comparison, up to its witness.
    fn replay_command(&self, files: &Files, task: Task, comparison: &Comparison) -> String {
        // They are a caller's, where an internal function was checked through its callers.
        let (before, after) = (&*comparison.before, &*comparison.after);
        let words = [
            vec!["mayhap".into(), "compare".into()],
            files.words(),
            self.arguments.compiler.words(),
            if task.is_reversed { words::functions(after, before) } else { words::functions(before, after) },
            task.is_reversed.then(|| "--reverse".into()).into_iter().collect(),
            words::execution(task.settings),
            vec!["--replay".into()],
        ];
        shell_line(words.concat())
    }

    fn is_shown(&self, row: &Row) -> bool {
        let is_brief = self.arguments.quiet || self.is_folder || self.profiles.len() > 1;
        self.arguments.search.report.format == Format::Text
            && match row.status(self.arguments.require_proof) {
                Status::Passed => !is_brief,
                Status::Failure | Status::Error => true,
                Status::Skipped => false,
            }
    }

    /// Prints a result as soon as its turn has come.
    fn show(&self, row: &Row, is_first: bool) -> Result<()> {
        if !self.is_shown(row) {
            return Ok(());
        }
        let context = [
            self.is_folder.then(|| row.file.clone()),
            row.compared().filter(|compared| compared.is_reversed).map(|_| "reversed".into()),
            row.compared().and_then(|compared| Some(format!("under {}", compared.profile?))),
        ];
        let context = context.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let heading = if context.is_empty() { context } else { format!("== {context}\n") };
        let gap = if is_first { "" } else { "\n" };
        Ok(self.progress.suspend(|| writeln!(system::stdout(), "{gap}{heading}{}", row.text.trim_end()))?)
    }

    /// Prints what follows the last result.
    fn conclude(&self, rows: &[Row]) -> Result<()> {
        let arguments = self.arguments;
        let gap = if rows.iter().any(|row| self.is_shown(row)) { "\n" } else { "" };
        if arguments.search.report.format == Format::Json {
            writeln!(system::plain_stdout(), "{}", results::to_json(rows))?;
        } else if self.profiles.len() > 1 {
            writeln!(system::stdout(), "{gap}{}", results::side_by_side(rows, Semantics::PROFILES, self.is_folder))?;
        } else if rows.len() > 1 || gap.is_empty() {
            writeln!(system::stdout(), "{gap}{}", results::summary(rows))?;
        }
        Ok(())
    }
}
