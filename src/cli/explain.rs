//! The `explain` command, and the option that writes a web page.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use serde_json::Value;

use super::call::CallArguments;
use super::common::{Format, LimitArguments, SemanticsArguments};
use super::input;
use crate::explain::text::{self, Account};
use crate::explain::{Guide, html, manual};
use crate::explore::{End, Survey, Witness};
use crate::ir::printable;
use crate::machine::Options;
use crate::report::outcomes::{Method, Report};
use crate::solver::Solver;

const TIMEOUT: Duration = Duration::from_secs(10);
const INCOMPLETE: u8 = 3;

/// Step through an execution, or print a rule
#[derive(clap::Args)]
#[command(after_help = "\
Of a file it shows an execution that is UB if there is one, and else the first. It exits 0, or 3 if that \
execution comes to no outcome. The timeout is 10 seconds unless one is given.

Examples:
  mayhap explain
  mayhap explain freeze
  mayhap explain nan --example | mayhap explain - --arg 0xH7C01
  mayhap explain f.ll --arg 127 --html f.html")]
pub struct Arguments {
    /// A rule's name; or a .ll or .bc file, or - for standard input [default: list the rules]
    #[arg(value_name = "RULE|FILE")]
    topic: Option<PathBuf>,
    /// Print only the rule's example
    #[arg(long, requires = "topic", conflicts_with = "format")]
    example: bool,
    #[command(flatten)]
    call: CallArguments,
    /// Show the execution that a report named
    #[arg(long, value_name = "WITNESS")]
    replay: Option<Witness>,
    /// The most steps to show; the middle of a longer execution is left out
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    steps: u32,
    #[command(flatten)]
    page: PageArguments,
    /// How to report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    semantics: SemanticsArguments,
    #[command(flatten)]
    limits: LimitArguments,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = None)]
pub struct PageArguments {
    /// Also write a web page on which to step through the executions
    #[arg(long, value_name = "PAGE", value_parser = PathBufValueParser::new().try_map(not_an_input))]
    pub html: Option<PathBuf>,
}

/// `--html before.ll after.ll` would destroy a file.
fn not_an_input(path: PathBuf) -> Result<PathBuf, &'static str> {
    if is_ir(&path) { Err("that names an input; give the page to write, as in --html report.html") } else { Ok(path) }
}

fn is_ir(path: &Path) -> bool {
    path == Path::new("-") || path.extension().is_some_and(|extension| extension == "ll" || extension == "bc")
}

impl PageArguments {
    /// Makes the page and writes it, if one was asked for.
    pub fn write(&self, page: impl FnOnce() -> String) -> Result<()> {
        let Some(path) = &self.html else { return Ok(()) };
        std::fs::write(path, page()).with_context(|| format!("cannot write {}", name(path)))
    }
}

fn name(path: &Path) -> String {
    printable(path.as_os_str().as_encoded_bytes())
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Some(topic) = &arguments.topic else { return arguments.print_rules(manual::index()) };
    let entries = manual::find(&name(topic));
    if entries.is_empty() {
        return if is_ir(topic) || topic.exists() { arguments.explain_file(topic) } else { unknown(&name(topic)) };
    }
    let texts: Vec<_> = entries.iter().map(manual::Entry::text).collect();
    let text = if arguments.example { entries[0].example().into() } else { texts.join("\n\n") };
    arguments.print_rules((text, manual::json(&entries)))
}

fn unknown(name: &str) -> Result<ExitCode> {
    match &manual::mentioning(name)[..] {
        [] => bail!("`{name}` is neither a rule nor a file; `mayhap explain` lists the rules"),
        related => bail!("`{name}` is neither a rule nor a file; these rules mention it: {}", related.join(", ")),
    }
}

impl Arguments {
    fn print(&self, text: &str, json: &Value) -> Result<()> {
        let report = if self.format == Format::Json { &json.to_string() } else { text };
        Ok(writeln!(anstream::stdout(), "{report}")?)
    }

    fn print_rules(&self, (text, json): (String, Value)) -> Result<ExitCode> {
        ensure!(self.page.html.is_none(), "--html needs a file; `mayhap explain RULE --example` prints one");
        self.print(&text, &json).map(|()| ExitCode::SUCCESS)
    }

    fn explain_file(&self, file: &Path) -> Result<ExitCode> {
        ensure!(!self.example, "--example needs the name of a rule, and {} is a file", name(file));
        let semantics = self.semantics.resolve()?;
        let mut modules = vec![input::load_verified(file)?];
        let function = self.call.select(&mut modules)?;
        let call = self.call.link(modules, function, &self.semantics)?;

        // Half of the time is for finding the outcomes, and half for walking through one.
        let half = self.limits.timeout.unwrap_or(TIMEOUT) / 2;
        let mut options = self.limits.over(Options { semantics, budget: Survey::budget(), ..Options::default() });
        let budget = options.budget.within(half);
        options.budget = budget;
        let (subject, solver) = (call.plainest(options), &mut Solver::new(budget));
        let outcomes = Survey::exhaustive(&subject, solver).outcomes(solver, budget);
        let report =
            Report { subject: &call.direct(Options::default()), outcomes: &outcomes, method: Method::Enumeration };

        let telling = outcomes.list.iter().find(|outcome| matches!(outcome.end, End::Ub(..))).or(outcomes.list.first());
        let witness = self.replay.clone().or(telling.map(|outcome| outcome.witness.clone())).unwrap_or_default();
        let guide = Guide::new(&subject, half);
        let walk = guide.walk(&witness, self.steps as usize);
        let account = Account::new(&guide, &walk);
        self.print(&(account.text() + &text::all_outcomes(&report)), &account.json())?;
        self.page.write(|| html::outcomes(&subject, &report, Some(&witness)))?;
        Ok(if walk.is_complete { ExitCode::SUCCESS } else { INCOMPLETE.into() })
    }
}
