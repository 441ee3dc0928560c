//! The `explain` command, and the option that writes a web page.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::call::CallArguments;
use super::common::{Format, LimitArguments, SemanticsArguments};
use super::input::CompilerArguments;
use super::system;
use crate::explain::text::{self, Account};
use crate::explain::{Guide, html, instructions, manual};
use crate::explore::{End, Survey, Witness};
use crate::machine::Options;
use crate::report::outcomes::{Method, Report};
use crate::solver::Solver;
use crate::workflow::compiler::is_input_name;
use crate::workflow::output::{Kind, Outputs};
use crate::workflow::tools::shown;

const TIMEOUT: Duration = Duration::from_secs(10);
const INCOMPLETE: u8 = 3;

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
    /// A rule's name; or an instruction's; or files to link, or - for standard input [default: list the rules]
    #[arg(value_name = "RULE|FILE")]
    topic: Vec<PathBuf>,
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
    #[command(flatten)]
    compiler: CompilerArguments,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = None)]
pub struct PageArguments {
    /// Also write a web page on which to step through the executions
    #[arg(long, value_name = "PAGE")]
    pub html: Option<PathBuf>,
}

impl PageArguments {
    /// For a command whose only output is the page.
    pub fn claim(&self, files: &[PathBuf], semantics: &SemanticsArguments) -> Result<Outputs> {
        let inputs: Vec<_> = files.iter().cloned().chain(semantics.file()).collect();
        Outputs::claim(&[(Kind::Page, self.html.as_deref())], &inputs)
    }
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let topic = match &arguments.topic[..] {
        [] => return arguments.print_rules(manual::index()),
        [topic] => topic,
        _ => return arguments.explain_files(),
    };
    let entries = manual::find(&shown(topic));
    if entries.is_empty() {
        let is_file = topic == Path::new("-") || is_input_name(topic) || topic.exists();
        if is_file && !topic.is_dir() {
            return arguments.explain_files();
        }
        let Some(instruction) = instructions::find(&shown(topic)) else { return unknown(&shown(topic)) };
        let text = if arguments.example { instruction.rules[0].example().into() } else { instruction.text() };
        return arguments.print_rules((text, instruction.json()));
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
        Ok(writeln!(system::stdout(), "{report}")?)
    }

    fn print_rules(&self, (text, json): (String, Value)) -> Result<ExitCode> {
        ensure!(self.page.html.is_none(), "--html needs a file; `mayhap explain RULE --example` prints one");
        self.print(&text, &json).map(|()| ExitCode::SUCCESS)
    }

    fn explain_files(&self) -> Result<ExitCode> {
        ensure!(!self.example, "--example needs the name of a rule, and {} is a file", shown(&self.topic[0]));
        let outputs = self.page.claim(&self.topic, &self.semantics)?;
        let semantics = self.semantics.resolve()?;
        let mut modules = self.compiler.program(&self.topic)?;
        let function = self.call.select(&mut modules)?;
        let call = self.call.link(modules, function, &self.semantics)?;

        // Half of the time is for finding the outcomes, and half for walking through one.
        let half = self.limits.timeout.unwrap_or(TIMEOUT) / 2;
        let mut options = self.limits.over(Options { semantics, budget: Survey::budget(), ..Options::default() });
        let budget = options.budget.within(half);
        options.budget = budget;
        let (subject, solver) = (call.plainest(options), &mut Solver::new(budget));
        self.replay.iter().try_for_each(|witness| witness.require_fit(&subject))?;
        let outcomes = Survey::exhaustive(&subject, solver).outcomes(solver, budget);
        let report =
            Report { subject: &call.direct(Options::default()), outcomes: &outcomes, method: Method::Enumeration };

        let telling = outcomes.list.iter().find(|outcome| matches!(outcome.end, End::Ub(..))).or(outcomes.list.first());
        let witness = self.replay.clone().or(telling.map(|outcome| outcome.witness.clone())).unwrap_or_default();
        let guide = Guide::new(&subject, half);
        let walk = guide.walk(&witness, self.steps as usize);
        let account = Account::new(&guide, &walk);
        let (text, json) = (account.text() + &text::all_outcomes(&report), account.json());
        outputs.write(Kind::Page, || html::outcomes(&subject, &report, Some(&witness)))?;
        self.print(&text, &json)?;
        Ok(if walk.is_complete { ExitCode::SUCCESS } else { INCOMPLETE.into() })
    }
}
