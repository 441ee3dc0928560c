//! The `reduce` command.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;
use indicatif::ProgressBar;
use serde_json::json;

use super::bisect::InputArguments;
use super::common::parse_seconds;
use super::compare::options::{OptimizerArguments, SearchArguments};
use super::system::note;
use crate::ir::printable;
use crate::report::SCHEMA;
use crate::workflow::bug_report::{self, INPUT, REPORT};
use crate::workflow::compiler::Purpose;
use crate::workflow::optimizer::Optimizer;
use crate::workflow::output::require_vacant;
use crate::workflow::reduce::{Goal, Reduced, Reducer, lines};
use crate::workflow::tools::{self, shown};

const NOTHING_FAILS: u8 = 3;
/// A longer result is left to its file.
const SHOWN_LINES: usize = 60;

#[derive(clap::Args)]
#[command(after_help = "\
Exits 0 once the report is written, and 3 if no failure is found in FILE.
The pipeline is default<O2> unless one is given.

Examples:
  mayhap reduce big.ll --passes 'default<O3>' --out bug
  mayhap reduce big.ll --optimizer './my-optimizer --fast'")]
pub struct Arguments {
    /// A new folder for the small input and the report
    #[arg(long, short, value_name = "FOLDER", default_value = "mayhap-reduced")]
    out: PathBuf,
    /// Be the test that llvm-reduce runs on a candidate
    #[arg(long, hide = true, value_parser = |text: &str| serde_json::from_str::<Goal>(text))]
    goal: Option<Goal>,
    #[command(flatten)]
    input: InputArguments,
    #[command(flatten)]
    reducer: ReducerArguments,
    #[command(flatten)]
    optimizer: OptimizerArguments,
    #[command(flatten)]
    search: SearchArguments,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reducer")]
pub struct ReducerArguments {
    /// The llvm-reduce to run [default: the one beside `opt`, else the one on the PATH]
    #[arg(long, value_name = "PATH")]
    llvm_reduce: Option<PathBuf>,
    /// The time after which a reduction settles for what it has
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, default_value = "600")]
    reduce_timeout: Duration,
}

impl ReducerArguments {
    pub fn resolve(&self, optimizer: &Optimizer) -> Result<Reducer> {
        let opt = optimizer.opt().map(|opt| opt.program.as_path());
        Ok(Reducer {
            program: tools::choose("llvm-reduce", self.llvm_reduce.as_deref(), opt)?,
            time: self.reduce_timeout,
        })
    }
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let checker = arguments.input.checker(&arguments.search, &arguments.optimizer)?;
    if let Some(goal) = &arguments.goal {
        let candidate = arguments.input.load(Purpose::Editing, &checker)?.remove(0);
        return Ok(u8::from(!goal.is_met(&checker, &candidate)?).into());
    }
    require_vacant(&arguments.out)?;
    let reducer = arguments.reducer.resolve(&checker.optimizer)?;
    let case = match arguments.input.find_failure(&arguments.input.load(Purpose::Editing, &checker)?, &checker)? {
        Ok((_, case)) => case,
        Err(passed) => {
            passed.print(&arguments.search, "there is nothing to reduce")?;
            return Ok(NOTHING_FAILS.into());
        }
    };
    let spinner = ProgressBar::new_spinner();
    spinner.enable_steady_tick(Duration::from_millis(200));
    let reduced = reducer.reduce(case, &|stage| spinner.set_message(stage.to_string()));
    spinner.finish_and_clear();
    let reduced = reduced?;
    bug_report::write(&reduced, &arguments.out)?;
    reduced.shortfall.iter().for_each(|why| note(&format!("the input may not be the smallest: {why}")));
    print(&reduced, &arguments)?;
    Ok(ExitCode::SUCCESS)
}

fn print(reduced: &Reduced, arguments: &Arguments) -> Result<()> {
    let Reduced { original, case, pass, shortfall } = reduced;
    let [input, report] = [INPUT, REPORT].map(|name| shown(&arguments.out.join(name)));
    let (kind, command) = (case.failure.kind(), case.checker.optimizer.line(&input));
    let (before, after) = (lines(&original.input), lines(&case.input));
    let (culprit, reason) = (pass.as_deref().unwrap_or("the optimizer"), case.failure.reason());
    let mut parts = vec![format!("{culprit} fails: {reason}\nreduced from {before} lines to {after}")];
    let listing = || case.input.source.text.lines().map(printable).collect::<Vec<_>>().join("\n");
    parts.extend((after <= SHOWN_LINES).then(listing));
    parts.push(format!("command: {command}\nreport:  {report}"));
    let json = json!({
        "schema": SCHEMA,
        "pass": pass,
        "function": case.failure.function(),
        "kind": kind,
        "reason": case.failure.reason(),
        "lines": after,
        "complete": shortfall.is_none(),
        "input": input,
        "command": command,
        "report": report,
    });
    arguments.search.print(&parts.join("\n\n"), &json)
}
