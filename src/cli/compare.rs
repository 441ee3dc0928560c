//! The `compare` command.

pub(super) mod options;
pub(super) mod results;
pub(super) mod sides;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

pub use self::options::respell;
use self::options::{OptimizerArguments, SearchArguments, note, save};
use self::results::{Compared, Row, What};
use self::sides::{Files, FunctionArguments, NothingToCompare, Pair, Sides};
use super::common::Format;
use super::explain::PageArguments;
use super::{MISUSED, input};
use crate::budget::Stopwatch;
use crate::compare::{Comparison, Modules, Settings};
use crate::explain::html;
use crate::ir::Module;
use crate::report::words;
use crate::report::{self, shell_line};
use crate::rules::Semantics;
use crate::workflow::junit::{self, Status};
use crate::workflow::optimizer::Optimizer;
use crate::workflow::parallel::map_in_order;
use crate::workflow::tools::shown;

/// Check that the code after a transformation refines the code before it
#[derive(clap::Args)]
#[command(after_help = "\
Exits 0 for `refines` and `tested`, 1 for `counterexample`, 3 for `inconclusive`, and 2 for invalid IR.
With --semantics all, the verdicts under the profiles are shown side by side.

Examples:
  mayhap compare pair.ll                 (@src against @tgt)
  mayhap compare before.ll after.ll
  mayhap compare f.ll --passes instcombine
  mayhap compare tests/ --passes 'default<O2>' --junit results.xml")]
pub struct Arguments {
    /// A .ll or .bc file, - for standard input, or a folder of files
    before: PathBuf,
    /// The same, after the transformation
    after: Option<PathBuf>,
    #[command(flatten)]
    functions: FunctionArguments,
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
    /// Write a program whose `main` shows the first counterexample
    #[arg(long, value_name = "FILE")]
    emit_test: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    page: PageArguments,
    /// Show only what fails, and the summary
    #[arg(long, short, alias = "succinct")]
    quiet: bool,
    #[command(flatten)]
    optimizer: OptimizerArguments,
    #[command(flatten)]
    search: SearchArguments,
}

struct Session<'a> {
    arguments: &'a Arguments,
    optimizer: Option<Optimizer>,
    /// Named where there are several.
    profiles: Vec<(Option<&'static str>, Settings)>,
    is_folder: bool,
    progress: ProgressBar,
}

/// One comparison to make.
#[derive(Clone, Copy)]
struct Task<'a> {
    pair: &'a Pair,
    is_reversed: bool,
    modules: &'a Modules,
    /// Those of BEFORE and AFTER, in the direction of this comparison.
    sources: [&'a Module; 2],
    profile: Option<&'static str>,
    settings: &'a Settings,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let files = Files { before: arguments.before.clone(), after: arguments.after.clone() };
    let session = Session::new(&arguments)?;
    let mut rows = Vec::new();
    let mut receive = |row: Row| {
        let shown = session.show(&row, rows.is_empty());
        rows.push(row);
        shown
    };
    let jobs = arguments.search.report.jobs();
    let result = if session.is_folder {
        session.folder(&files, jobs, &mut receive)
    } else {
        session.file(&files, jobs, &mut receive)
    };
    session.progress.finish_and_clear();
    result?;
    if let Some(first) = rows.first().filter(|_| rows.iter().all(|row| matches!(row.what, What::Skipped))) {
        bail!("no file in {} has anything to compare: {}", shown(&files.before), first.reason);
    }
    session.conclude(&rows)?;
    let status = results::exit_status(results::verdict(&rows), arguments.require_proof);
    let is_misused = status != 1 && rows.iter().any(|row| matches!(row.what, What::Error));
    Ok(ExitCode::from(if is_misused { MISUSED } else { status }))
}

impl<'a> Session<'a> {
    fn new(arguments: &'a Arguments) -> Result<Self> {
        let Arguments { before, after, search, .. } = arguments;
        let is_folder = before.is_dir();
        if let Some(after) = after {
            ensure!(!arguments.optimizer.is_given(), "AFTER is either a file or an optimizer's output; give only one");
            ensure!(after.is_dir() == is_folder, "only one of {} and {} is a folder", shown(before), shown(after));
            ensure!(before != after || before != Path::new("-"), "only one side can come from standard input");
        }
        ensure!(!is_folder || arguments.replay.is_none(), "--replay needs one file, not a folder");
        let inputs: Vec<_> = [before].into_iter().chain(after).filter_map(|path| path.canonicalize().ok()).collect();
        for output in arguments.emit_test.iter().chain(&arguments.junit).chain(&arguments.page.html) {
            let is_input = output.canonicalize().is_ok_and(|output| inputs.contains(&output));
            ensure!(!is_input, "{} is an input, and would be written over", shown(output));
        }

        let settings = |semantics| search.over(Settings::default(), semantics);
        let profiles = if search.semantics.semantics.as_deref() == Some("all") {
            ensure!(arguments.replay.is_none(), "--replay needs one profile, not all");
            let profile = |&name| Ok((Some(name), settings(search.semantics.resolve_with(name)?)));
            Semantics::PROFILES.iter().map(profile).collect::<Result<_>>()?
        } else {
            vec![(None, settings(search.semantics.resolve()?))]
        };
        let optimizer = arguments.optimizer.is_given().then(|| arguments.optimizer.resolve()).transpose()?;
        let progress =
            ProgressBar::hidden().with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}")?);
        Ok(Self { arguments, optimizer, profiles, is_folder, progress })
    }

    fn start_progress(&self, length: usize) {
        self.progress.set_length(length as u64);
        if length > 1 {
            self.progress.set_draw_target(indicatif::ProgressDrawTarget::stderr());
        }
    }

    fn folder(&self, folders: &Files, jobs: usize, receive: &mut dyn FnMut(Row) -> Result<()>) -> Result<()> {
        let all = folders.under()?;
        self.start_progress(all.len());
        let rows_of = |files: &Files| {
            let (start, mut rows, file) = (Stopwatch::start(), Vec::new(), shown(&files.before));
            self.progress.set_message(file.clone());
            let result = self.file(files, (jobs / all.len()).max(1), &mut |row| {
                rows.push(row);
                Ok(())
            });
            if let Err(error) = result {
                let what = if error.is::<NothingToCompare>() { What::Skipped } else { What::Error };
                let message = anstream::adapter::strip_str(&format!("{error:#}")).to_string();
                let json = json!({"file": file, "kind": "invalid-input", "message": message});
                let reason = message.lines().next().unwrap_or_default().into();
                rows.push(Row { file, what, reason, text: input::describe(&error), json, time: start.elapsed() });
            }
            self.progress.inc(1);
            rows
        };
        map_in_order(all.iter(), jobs, super::budget(), rows_of, |rows| rows.into_iter().try_for_each(&mut *receive))
    }

    fn file(&self, files: &Files, jobs: usize, receive: &mut dyn FnMut(Row) -> Result<()>) -> Result<()> {
        let (start, arguments) = (Stopwatch::start(), self.arguments);
        let sides = match files.load(&arguments.functions, self.optimizer.as_ref())? {
            Ok(sides) => sides,
            Err(breakdown) => {
                let (file, kind, message) = (shown(&files.before), breakdown.symptom.to_string(), breakdown.message);
                let (json, text) =
                    (json!({"file": file, "kind": kind, "message": message}), format!("{kind}: {message}"));
                let reason = message.lines().next().unwrap_or_default().into();
                return receive(Row { file, what: What::Breakdown, reason, text, json, time: start.elapsed() });
            }
        };
        let Sides { before, after, modules, pairs } = &sides;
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
            let task = |&(profile, ref settings)| Task { pair, is_reversed, modules, sources, profile, settings };
            tasks.extend(self.profiles.iter().map(task));
        }
        if !self.is_folder {
            self.start_progress(tasks.len());
        }
        let work = |task: &Task| {
            let settings = Settings { jobs: (jobs / tasks.len()).max(1), ..task.settings.clone() };
            self.compare(files, Task { settings: &settings, ..*task })
        };
        map_in_order(tasks.iter(), jobs, super::budget(), work, |row| receive(row?))
    }

    fn compare(&self, files: &Files, task: Task) -> Result<Row> {
        let Task { pair, is_reversed, modules, sources, profile, settings } = task;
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
            _ => reported(modules.compare(before, after, settings)?),
        };
        let section = || Box::new(html::comparison(&comparison, sources, settings.machine.semantics));
        let section = self.arguments.page.html.is_some().then(section);
        let (verdict, reason) = (comparison.verdict(), comparison.reason.clone());
        let test =
            comparison.counterexample().filter(|_| self.arguments.emit_test.is_some()).map(report::compare::test);
        let file = shown(&files.before);
        let context = [
            ("name", Some(json!(name))),
            ("file", self.is_folder.then(|| json!(file))),
            ("semantics", profile.map(|profile| json!(profile))),
            ("reversed", is_reversed.then(|| json!(true))),
        ];
        context.into_iter().filter_map(|(key, value)| Some((key, value?))).for_each(|(key, value)| json[key] = value);
        if !self.is_folder {
            self.progress.inc(1);
        }
        let what = What::Compared(Compared { name, profile, is_reversed, verdict, test, section });
        Ok(Row { file, what, reason, text, json, time: start.elapsed() })
    }

    /// The command that repeats a counterexample of this comparison, up to its witness.
    fn replay_command(&self, files: &Files, task: Task, comparison: &Comparison) -> String {
        // They are a caller's, where an internal function was checked through its callers.
        let (before, after) = (&*comparison.before, &*comparison.after);
        let functions = match if task.is_reversed { (after, before) } else { (before, after) } {
            (before, after) if before == after => vec!["--function", before],
            (before, after) => vec!["--src-fn", before, "--tgt-fn", after],
        };
        let words = ["mayhap", "compare"].into_iter().map(String::from).chain(files.words());
        let words = words.chain(self.optimizer.iter().flat_map(Optimizer::words));
        let words = words.chain(functions.into_iter().chain(task.is_reversed.then_some("--reverse")).map(String::from));
        shell_line(words.chain(words::execution(task.settings)).chain(["--replay".into()]))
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
        Ok(self.progress.suspend(|| writeln!(anstream::stdout(), "{gap}{heading}{}", row.text.trim_end()))?)
    }

    /// Prints what follows the last result, and writes the files that were asked for.
    fn conclude(&self, rows: &[Row]) -> Result<()> {
        let arguments = self.arguments;
        let gap = if rows.iter().any(|row| self.is_shown(row)) { "\n" } else { "" };
        if arguments.search.report.format == Format::Json {
            writeln!(std::io::stdout(), "{}", results::to_json(rows))?;
        } else if self.profiles.len() > 1 {
            writeln!(anstream::stdout(), "{gap}{}", results::side_by_side(rows, Semantics::PROFILES, self.is_folder))?;
        } else if rows.len() > 1 || gap.is_empty() {
            writeln!(anstream::stdout(), "{gap}{}", results::summary(rows))?;
        }
        arguments.page.write(|| html::comparisons(rows.iter().filter_map(|row| row.compared()?.section.as_deref())))?;
        if let Some(path) = &arguments.junit {
            let (mut xml, tests) = (Vec::new(), rows.iter().map(|row| row.test(arguments.require_proof)));
            junit::write(&mut xml, &tests.collect::<Vec<_>>())?;
            save(path, xml)?;
        }
        if let Some(path) = &arguments.emit_test {
            match rows.iter().filter_map(|row| row.compared()?.test.as_ref()).min_by_key(|test| test.is_err()) {
                Some(Ok(test)) => save(path, test)?,
                Some(Err(reason)) => note(&format!("{} is not written: {reason}", shown(path))),
                None => note(&format!("{} is not written: there is no counterexample", shown(path))),
            }
        }
        Ok(())
    }
}
