//! The `outcomes` command.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};

use super::call::{self, CallArguments};
use super::common::{Format, LimitArguments, ReportArguments, SemanticsArguments};
use super::explain::PageArguments;
use super::input::CompilerArguments;
use super::system;
use crate::budget::Budget;
use crate::domain::{BitVec, Bits};
use crate::explain;
use crate::explore::{Allowance, Concrete, Pointee, Pointees, Replay, Subject, Survey, Witness};
use crate::ir::{Operand, TypeId};
use crate::lower::Source;
use crate::machine::Options;
use crate::report::outcomes::{Method, Report, allowance};
use crate::solver::Solver;
use crate::syntax::print_constant;
use crate::workflow::output::Kind;

const TIMEOUT: Duration = Duration::from_secs(10);
/// The time for describing what was found before Ctrl-C.
const LAST_WORDS: Duration = Duration::from_secs(1);
const INCOMPLETE: u8 = 3;

#[derive(clap::Args)]
#[command(after_help = "\
Exits 0, or 3 if the answer is incomplete. The timeout is 10 seconds unless one is given.

Examples:
  mayhap outcomes f.ll --function f --arg 7 --arg undef
  mayhap outcomes f.ll --sample 1000
  mayhap outcomes f.ll --html f.html
  mayhap outcomes f.ll --allows 'i8 -1'
  mayhap outcomes f.ll --set uninitialized=poison")]
pub struct Arguments {
    /// The files to link: IR (.ll or .bc), C, C++ or Rust, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    call: CallArguments,
    /// Draw N executions and show how often each outcome came
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..), conflicts_with_all = ["allows", "replay"])]
    sample: Option<u64>,
    /// Only say whether the result can be this constant
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, conflicts_with_all = ["replay", "html"])]
    allows: Option<String>,
    /// Repeat the one execution that a report named
    #[arg(long, value_name = "WITNESS")]
    replay: Option<Witness>,
    /// Give each value a line and a witness of its own, and show output in full
    #[arg(long)]
    each: bool,
    #[command(flatten)]
    page: PageArguments,
    #[command(flatten)]
    report: ReportArguments,
    #[command(flatten)]
    semantics: SemanticsArguments,
    #[command(flatten)]
    limits: LimitArguments,
    /// The most paths to follow
    #[arg(long, value_name = "N", default_value_t = Budget::default().paths.most, help_heading = "Limits")]
    max_paths: u64,
    #[command(flatten)]
    compiler: CompilerArguments,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let outputs = arguments.page.claim(&arguments.files, &arguments.semantics)?;
    let semantics = arguments.semantics.resolve()?;
    let mut modules = arguments.compiler.program(&arguments.files)?;
    let function = arguments.call.select(&mut modules)?;
    let result = modules[0].function(function).map_or(TypeId::VOID, |function| function.result);
    let wanted =
        arguments.allows.as_ref().map(|text| call::constant(&mut modules[0], "--allows", text, result)).transpose()?;
    let call = arguments.call.link(modules, function, &arguments.semantics)?;

    let layout_seed = arguments.replay.as_ref().map_or(0, |witness| witness.layout_seed);
    let defaults =
        Options { semantics, budget: Survey::budget(), layout_seed, watches_closely: true, ..Options::default() };
    let mut options = arguments.limits.over(defaults);
    options.budget.paths.most = arguments.max_paths;
    // A part of the time is kept for describing what was found.
    let end = options.budget.within(arguments.limits.timeout.unwrap_or(TIMEOUT));
    options.budget = end.share(0.8);
    let solver = &mut Solver::new(options.budget);
    let subject = call.plainest(options);
    arguments.replay.iter().try_for_each(|witness| witness.require_fit(&subject))?;

    let (text, json, is_complete) = if let Some(wanted) = wanted {
        ensure!(
            subject.function == call.function,
            "--allows needs a function that returns, and this program ends by `exit`"
        );
        let mut survey = Survey::exhaustive(&subject, solver);
        let value = flatten(&subject, &wanted, &mut survey.pointees)?;
        solver.set_budget(end);
        let answer = survey.allows(&value, solver);
        let (text, json) = allowance(&subject, &print_constant(call.program.main_module(), &wanted), &answer);
        (text, json, !matches!(answer, Allowance::Unknown(_)))
    } else {
        let (method, outcomes) = match (arguments.sample, &arguments.replay) {
            (Some(count), _) => (Method::Sampling, Survey::sample(&subject, count, arguments.report.seed, solver)),
            (_, Some(witness)) => {
                (Method::Replay, Survey::single(&subject, &mut Replay(witness), solver).outcomes(solver, end))
            }
            _ => {
                let mut survey = Survey::exhaustive(&subject, solver);
                let end = if end.is_interrupted() { end.uninterrupted().untimed().within(LAST_WORDS) } else { end };
                (Method::Enumeration, survey.outcomes(solver, end))
            }
        };
        let report = Report { subject: &call.direct(Options::default()), outcomes: &outcomes, method };
        outputs.write(Kind::Page, || explain::html::outcomes(&subject, &report, None))?;
        (report.text(arguments.each), report.json(), outcomes.gaps.is_empty())
    };
    writeln!(system::stdout(), "{}", if arguments.report.format == Format::Json { json.to_string() } else { text })?;
    Ok(if is_complete { ExitCode::SUCCESS } else { INCOMPLETE.into() })
}

/// A constant of the result's type in the form that a survey has results in.
fn flatten(subject: &Subject, constant: &Operand, pointees: &mut Pointees) -> Result<Concrete> {
    let mut pending =
        vec![subject.program.constant(constant).map_err(|what| anyhow!("unsupported in --allows: {what}"))?];
    let (mut flat, mut types) = (Concrete::new(), subject.result_types().into_iter());
    while let Some(source) = pending.pop() {
        let (pointee, bits) = match source {
            Source::Aggregate(parts) => {
                pending.extend(parts.iter().rev().cloned());
                continue;
            }
            Source::Bits(bits) => (Some(Pointee::Nothing), Some(bits)),
            Source::Symbol(symbol, width) => (Some(Pointee::Global(symbol)), Some(BitVec::zero(width))),
            Source::Poison(_) => (None, None),
            _ => bail!("--allows takes one value, made of numbers, null, globals and poison"),
        };
        if types.next().is_some_and(|ty| ty.is_pointer()) {
            flat.push(pointee.and_then(|pointee| pointees.number(pointee).as_constant().cloned()));
        }
        flat.push(bits);
    }
    Ok(flat)
}
