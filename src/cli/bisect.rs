//! The `bisect` command.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use serde_json::{Value, json};

use super::compare::options::{OptimizerArguments, SearchArguments};
use super::compare::{results, sides};
use super::input::CompilerArguments;
use crate::compare::{Settings, Verdict};
use crate::ir::printable;
use crate::report::words;
use crate::report::{self, SCHEMA};
use crate::workflow::bisect::{Guilty, bisect};
use crate::workflow::check::{Case, Checked, Checker, Failure};
use crate::workflow::compiler::Purpose;
use crate::workflow::output::{require_vacant, write_folder};
use crate::workflow::tools::shown;

/// Find the first pass that breaks refinement
#[derive(clap::Args)]
#[command(after_help = "\
Exits 1 if a pass is guilty, 0 if the whole pipeline is fine, and 3 if that is not known.
The pipeline is default<O2> unless one is given.

Examples:
  mayhap bisect f.ll --passes 'default<O3>'
  mayhap bisect f.ll --opt build/bin/opt --out guilty")]
pub struct Arguments {
    #[command(flatten)]
    input: InputArguments,
    /// A new folder for before.ll and after.ll, the whole module around the guilty pass
    #[arg(long, short, value_name = "FOLDER")]
    out: Option<PathBuf>,
    #[command(flatten)]
    optimizer: OptimizerArguments,
    #[command(flatten)]
    search: SearchArguments,
}

#[derive(clap::Args)]
pub struct InputArguments {
    /// IR (.ll or .bc), C, C++ or Rust, or - for standard input
    pub file: PathBuf,
    /// The function to check [default: the first that fails]
    #[arg(long, value_name = "NAME", alias = "func")]
    function: Option<String>,
    #[command(flatten)]
    pub compiler: CompilerArguments,
}

/// Why there is nothing to bisect or to reduce.
pub struct Passed {
    pub verdict: Verdict,
    pub reason: String,
}

impl InputArguments {
    pub fn case(&self, checker: Checker) -> Result<Result<Case, Passed>> {
        let input = Arc::new(self.compiler.reader(Purpose::Editing, Some(&checker.optimizer)).verified(&self.file)?);
        let function = self.function.as_ref().map(|name| sides::defined(&input, name)).transpose()?;
        Ok(match checker.check(&input, function.as_deref())? {
            Checked::Failed(failure) => Ok(Case { checker, input, failure }),
            Checked::Passed(verdict, reason) => Err(Passed { verdict, reason }),
        })
    }
}

impl Passed {
    pub fn print(&self, search: &SearchArguments, conclusion: &str) -> Result<()> {
        let Self { verdict, reason } = self;
        let json = json!({"schema": SCHEMA, "pass": null, "function": null, "verdict": verdict, "reason": reason});
        search.print(&format!("{conclusion}: the verdict on the whole optimizer is `{verdict}` ({reason})"), &json)
    }
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let checker = arguments.search.checker(&arguments.optimizer, Settings::default())?;
    ensure!(checker.optimizer.opt().is_some(), "only the passes of `opt` can be bisected; `reduce` takes --optimizer");
    arguments.out.as_deref().map(require_vacant).transpose()?;
    let case = match arguments.input.case(checker)? {
        Ok(case) => case,
        Err(passed) => {
            passed.print(&arguments.search, "no pass is found guilty")?;
            return Ok(results::exit_status(passed.verdict, false).into());
        }
    };
    let guilty = bisect(&case, case.checker.settings.timeout)?;
    if let Some(folder) = &arguments.out {
        let mut files = vec![("before.ll", guilty.before.source.text.clone())];
        files.extend(guilty.failure.output().map(|after| ("after.ll", after.source.text.clone())));
        write_folder(folder, &files)?;
    }
    arguments.search.print(&text(&case, &guilty, shown(&arguments.input.file)), &to_json(&guilty))?;
    Ok(ExitCode::FAILURE)
}

fn text(case: &Case, guilty: &Guilty, file: String) -> String {
    let Guilty { pass, unit, limit, executions, failure, .. } = guilty;
    let fault = match failure {
        Failure::Breakdown(_) => format!("breaks down ({})", failure.kind()),
        Failure::Miscompilation { .. } => "breaks refinement".into(),
    };
    let mut parts = vec![format!("{pass} on {unit} {fault}: execution {limit} of {executions}")];
    if !guilty.is_first {
        parts[0] += "\nThere was no time to check every earlier change; a longer --timeout gives more.";
    }
    let (before, after) = guilty.excerpts();
    let listing = |text: Vec<u8>| text.lines().map(printable).collect::<Vec<_>>().join("\n");
    parts.push(format!("; just before\n{}", listing(before)));
    parts.extend(after.map(|after| format!("; just after\n{}", listing(after))));
    let own = ["mayhap".into(), "compare".into(), words::file(&file)];
    let limit = vec![format!("--opt-arg=-opt-bisect-limit={limit}")];
    let Checker { optimizer, settings } = &case.checker;
    parts.push(failure.text(&[own.into(), optimizer.words(), limit, words::execution(settings)].concat()));
    parts.join("\n\n")
}

fn to_json(guilty: &Guilty) -> Value {
    let Guilty { pass, unit, limit, executions, failure, .. } = guilty;
    let comparison = match failure {
        Failure::Breakdown(_) => None,
        Failure::Miscompilation { comparison, .. } => Some(report::compare::json(comparison)),
    };
    json!({
        "schema": SCHEMA,
        "pass": pass,
        "function": failure.function(),
        "kind": failure.kind(),
        "reason": failure.reason(),
        "unit": unit,
        "execution": limit,
        "executions": executions,
        "first": guilty.is_first,
        "alone": guilty.isolated.as_ref().and_then(|case| Some(&case.checker.optimizer.opt()?.passes)),
        "before": guilty.before.source.text.to_str_lossy(),
        "after": failure.output().map(|after| after.source.text.to_str_lossy()),
        "comparison": comparison,
    })
}
