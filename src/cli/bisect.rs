//! The `bisect` command.

mod program;

use std::ffi::OsString;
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
use crate::ir::{Module, printable};
use crate::report::words;
use crate::report::{self, SCHEMA};
use crate::syntax::demangled;
use crate::workflow::bisect::{Guilty, bisect};
use crate::workflow::check::{Case, Checked, Checker, Failure, Program};
use crate::workflow::compiler::{Language, Purpose};
use crate::workflow::output::{require_vacant, write_folder};
use crate::workflow::tools::shown;

#[derive(clap::Args)]
#[command(after_help = "\
Exits 1 if a pass is guilty, 0 if the whole pipeline is fine, and 3 if that is not known.
The pipeline is default<O2>, or that of an -O in --cflags, unless one is given.
Source files, several files, or ARGS make a program, if there is a `main`. It is run, and its UB is reported if it has any.

Examples:
  mayhap bisect main.c parser.c --cflags '-O3 -I include' -- one two
  mayhap bisect f.ll --passes 'default<O3>'
  mayhap bisect f.ll --opt build/bin/opt --out guilty")]
pub struct Arguments {
    #[command(flatten)]
    input: InputArguments,
    /// The arguments of the program
    #[arg(last = true, value_name = "ARGS", conflicts_with = "function", help_heading = None)]
    argv: Vec<OsString>,
    /// A new folder for before.ll and after.ll, the whole module around the guilty pass
    #[arg(long, short, value_name = "FOLDER", help_heading = None)]
    out: Option<PathBuf>,
    #[command(flatten)]
    optimizer: OptimizerArguments,
    #[command(flatten)]
    search: SearchArguments,
}

#[derive(clap::Args)]
pub struct InputArguments {
    /// IR (.ll or .bc), C, C++ or Rust, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The function to check [default: the first that fails]
    #[arg(long, value_name = "NAME", alias = "func")]
    function: Option<String>,
    #[command(flatten)]
    compiler: CompilerArguments,
}

/// Why there is nothing to bisect or to reduce.
pub struct Passed {
    pub verdict: Verdict,
    pub reason: String,
}

/// The first input that fails, with its index.
type Found = Result<(usize, Case), Passed>;

impl InputArguments {
    pub fn checker(&self, search: &SearchArguments, optimizer: &OptimizerArguments) -> Result<Checker> {
        search.checker(&optimizer.or_level(self.compiler.level()), Settings::default())
    }

    pub fn load(&self, purpose: Purpose, checker: &Checker) -> Result<Vec<Arc<Module>>> {
        let reader = self.compiler.reader(purpose, Some(&checker.optimizer));
        self.files.iter().map(|file| reader.verified(file).map(Arc::new)).collect()
    }

    /// Checks the functions of each module.
    pub fn find_failure(&self, modules: &[Arc<Module>], checker: &Checker) -> Result<Found> {
        let Some(name) = &self.function else { return first_failure(modules, None, |_| checker.clone()) };
        let index = modules.iter().position(|module| sides::defined(module, name).is_ok()).unwrap_or(0);
        let function = sides::defined(&modules[index], name)?;
        Ok(first_failure(&modules[index..=index], Some(&function), |_| checker.clone())?.map(|(_, case)| (index, case)))
    }
}

fn first_failure(modules: &[Arc<Module>], function: Option<&str>, checker: impl Fn(usize) -> Checker) -> Result<Found> {
    let mut passed = Vec::new();
    for (index, input) in modules.iter().enumerate() {
        let checker = checker(index);
        match checker.check(input, function)? {
            Checked::Failed(failure) => return Ok(Ok((index, Case { checker, input: input.clone(), failure }))),
            Checked::Passed(verdict, reason) => passed.push(Passed { verdict, reason }),
        }
    }
    Ok(Err(passed.into_iter().max_by_key(|own| own.verdict).expect("there is a module")))
}

impl Passed {
    pub fn print(&self, search: &SearchArguments, conclusion: &str) -> Result<()> {
        let Self { verdict, reason } = self;
        let json = json!({"schema": SCHEMA, "pass": null, "function": null, "verdict": verdict, "reason": reason});
        search.print(&format!("{conclusion}: the verdict on the whole optimizer is `{verdict}` ({reason})"), &json)
    }
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { input, search, argv, .. } = &arguments;
    let mut checker = input.checker(search, &arguments.optimizer)?;
    ensure!(checker.optimizer.opt().is_some(), "only the passes of `opt` can be bisected; `reduce` takes --optimizer");
    arguments.out.as_deref().map(require_vacant).transpose()?;
    let is_one_module = input.files.len() == 1 && Language::of(&input.files[0]).is_none() && argv.is_empty();
    let may_be_program = !is_one_module && input.function.is_none();
    let modules = input.load(if may_be_program { Purpose::Execution } else { Purpose::Comparison }, &checker)?;

    let found = if may_be_program && program::find_main(&modules).is_some() {
        checker.settings.timeout = search.timeout().unwrap_or(program::TIMEOUT);
        checker.settings.machine.setup = program::setup(&input.files[0], argv);
        if let Some(obstacle) = program::obstacle(&modules, &checker.settings, search.semantics.target())? {
            search.print(&obstacle.text, &obstacle.json)?;
            return Ok(results::exit_status(Verdict::Inconclusive, false).into());
        }
        // Each file is optimized by itself, as a compiler would.
        first_failure(&modules, None, |index| {
            let linker = input.compiler.reader(Purpose::Execution, Some(&checker.optimizer)).compiler;
            let others = [&modules[..index], &modules[index + 1..]].concat();
            Checker { program: Some(Arc::new(Program { others, linker })), ..checker.clone() }
        })?
    } else {
        ensure!(argv.is_empty(), "there are arguments for a program, and no file defines `main`");
        input.find_failure(&modules, &checker)?
    };
    let (index, case) = match found {
        Ok(found) => found,
        Err(passed) => {
            passed.print(search, "no pass is found guilty")?;
            return Ok(results::exit_status(passed.verdict, false).into());
        }
    };
    let guilty = bisect(&case)?;
    if let Some(folder) = &arguments.out {
        let mut files = vec![("before.ll", guilty.before.source.text.clone())];
        files.extend(guilty.failure.output().map(|after| ("after.ll", after.source.text.clone())));
        write_folder(folder, &files)?;
    }
    let file = shown(&input.files[index]);
    search.print(&text(&case, &guilty, input, &file), &to_json(&guilty, &file))?;
    Ok(ExitCode::FAILURE)
}

fn text(case: &Case, guilty: &Guilty, input: &InputArguments, file: &str) -> String {
    let Guilty { pass, unit, limit, executions, failure, .. } = guilty;
    let fault = match failure {
        Failure::Breakdown(_) => format!("breaks down ({})", failure.kind()),
        Failure::Miscompilation { .. } => "breaks refinement".into(),
    };
    let readable = |word: &str| demangled(word.trim_matches(['(', ')', ','])).unwrap_or(word.into());
    let mut unit = unit.split(' ').map(readable).collect::<Vec<_>>().join(" ");
    if input.files.len() > 1 {
        unit += &format!(" in {file}");
    }
    let mut parts = vec![format!("{pass} on {unit} {fault}: execution {limit} of {executions}")];
    if !guilty.is_first {
        parts[0] += "\nThere was no time to check every earlier change; a longer --timeout gives more.";
    }
    let (before, after) = guilty.excerpts();
    let listing = |text: Vec<u8>| text.lines().map(printable).collect::<Vec<_>>().join("\n");
    parts.push(format!("; just before\n{}", listing(before)));
    parts.extend(after.map(|after| format!("; just after\n{}", listing(after))));
    let compare = [
        vec!["mayhap".into(), "compare".into(), words::file(file)],
        input.compiler.words(),
        case.checker.optimizer.words(),
        vec![format!("--opt-arg=-opt-bisect-limit={limit}")],
        words::execution(&case.checker.settings),
    ];
    parts.push(match failure {
        Failure::Miscompilation { comparison, .. } if case.checker.program.is_some() => {
            report::compare::Report::new(comparison).text_without_witness()
        }
        _ => failure.text(&compare.concat()),
    });
    parts.join("\n\n")
}

fn to_json(guilty: &Guilty, file: &str) -> Value {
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
        "file": file,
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
