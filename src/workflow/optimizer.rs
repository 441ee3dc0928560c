//! The optimizer under test, and the ways in which it fails to give IR back.

use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use bstr::ByteSlice;

use super::process::{self, Finished, complaint};
use super::tools;
use crate::budget::Budget;
use crate::ir::{Module, printable};
use crate::report::shell_line;
use crate::report::words::{self, option};
use crate::syntax;
use crate::verify::{Check, verify};

/// What starts each line of the log that `-opt-bisect-limit` turns on.
pub const LOG_PREFIX: &str = "BISECT: ";
/// Parts of the fatal errors with which `opt` refuses a pipeline, an option or a file that an option names.
const USAGE_ERRORS: [&str; 10] = [
    "requires MemorySSA",
    "no-verify-fixpoint",
    "unable to parse",
    "Unable to parse",
    "Could not load library",
    "Plugin entry point not found",
    "Wrong API version on plugin",
    "can't open file",
    "Invalid regular expression",
    "invalid regular expression",
];

#[derive(Clone, Debug)]
pub struct Optimizer {
    pub tool: Tool,
    /// A run that takes longer is a hang.
    pub timeout: Duration,
    /// For all runs together.
    pub budget: Budget,
}

#[derive(Clone, Debug)]
pub enum Tool {
    Opt(Opt),
    /// A command line that reads IR on standard input and writes it on standard output.
    Shell(String),
}

#[derive(Clone, Debug)]
pub struct Opt {
    pub program: PathBuf,
    pub passes: String,
    pub arguments: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Symptom {
    Crash,
    Hang,
    InvalidOutput,
}

/// A fault of the optimizer that leaves nothing to compare.
#[derive(Clone, Debug)]
pub struct Breakdown {
    pub symptom: Symptom,
    /// A line that says what happened, and then what the optimizer said.
    pub message: String,
}

/// The optimizer declined the input or its arguments, which is no fault of its own.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

pub type Optimized = Result<Arc<Module>, Breakdown>;

impl Optimizer {
    /// The options that name it on our command line.
    pub fn words(&self) -> Vec<String> {
        match &self.tool {
            Tool::Opt(opt) => {
                let arguments = opt.arguments.iter().map(|argument| format!("--opt-arg={argument}"));
                option("opt", self.name()).into_iter().chain(arguments).chain(option("passes", &opt.passes)).collect()
            }
            Tool::Shell(line) => option("optimizer", line),
        }
    }

    /// The program and its own arguments, or the line for the shell.
    pub fn command_words(&self) -> Vec<String> {
        match &self.tool {
            Tool::Opt(opt) => [vec![self.name()], opt.arguments.clone()].concat(),
            Tool::Shell(line) => vec![line.clone()],
        }
    }

    pub fn opt(&self) -> Option<&Opt> {
        match &self.tool {
            Tool::Opt(opt) => Some(opt),
            Tool::Shell(_) => None,
        }
    }

    /// What one run of an outside program may spend.
    pub fn one_run(&self) -> Budget {
        self.budget.within(self.timeout)
    }

    /// The same `opt` with another pipeline.
    pub fn with_passes(&self, passes: &str) -> Self {
        let mut changed = self.clone();
        if let Tool::Opt(opt) = &mut changed.tool {
            opt.passes = passes.into();
        }
        changed
    }

    pub fn name(&self) -> String {
        match &self.tool {
            Tool::Opt(opt) => tools::short_name(&opt.program),
            Tool::Shell(line) => printable(line.as_bytes()),
        }
    }

    /// The command line that optimizes `file` and prints the result.
    pub fn line(&self, file: &str) -> String {
        let file = &*words::file(file);
        match &self.tool {
            Tool::Opt(opt) => {
                let start = shell_line([&self.name()].into_iter().chain(&opt.arguments));
                format!("{start} -passes={} -S {}", shell_line([&opt.passes]), shell_line([file]))
            }
            Tool::Shell(line) => format!("{} < {}", shell_line(["sh", "-c", line]), shell_line([file])),
        }
    }

    /// Such as `Debian LLVM version 22.1.8`. Only `opt` is asked.
    pub fn version(&self) -> Result<Option<String>> {
        let Some(opt) = self.opt() else { return Ok(None) };
        let finished = process::run(Command::new(&opt.program).arg("--version"), b"", self.one_run())?;
        Ok(finished.stdout.lines().find(|line| line.contains_str("LLVM version")).map(|line| printable(line.trim())))
    }

    /// The error is a [`Refusal`] where the optimizer ran and declined.
    pub fn optimize(&self, input: &Module) -> Result<Optimized> {
        self.judge(input, self.run(&input.source.text, &[])?)
    }

    /// What `output` was really made from. An option such as `-mtriple` gives the input another data layout.
    pub fn as_read(&self, input: Arc<Module>, output: &Module) -> Result<Arc<Module>> {
        if self.opt().is_none_or(|opt| opt.arguments.is_empty()) || input.layout == output.layout {
            return Ok(input);
        }
        let text = self.with_passes("verify").run(&input.source.text, &[])?.output(&self.name())?;
        read(&format!("{} (as `opt` reads it)", input.source.name), text)
    }

    /// `more` are further arguments for `opt`.
    pub(super) fn run(&self, text: &[u8], more: &[&str]) -> Result<Finished> {
        let mut command = match &self.tool {
            Tool::Opt(opt) => {
                let mut command = Command::new(&opt.program);
                command.args(&opt.arguments).arg(format!("-passes={}", opt.passes)).arg("-S").args(more);
                command
            }
            Tool::Shell(line) => process::shell(line),
        };
        process::run(&mut command, text, self.one_run())
    }

    pub(super) fn judge(&self, input: &Module, finished: Finished) -> Result<Optimized> {
        let breakdown = |symptom, what| Ok(Err(Breakdown { symptom, message: format!("`{}` {what}", self.name()) }));
        let Some(status) = finished.status else {
            return breakdown(Symptom::Hang, format!("did not finish within {:?} (--tool-timeout)", self.timeout));
        };
        if !status.success() {
            let said = finished.stderr.lines().filter(|line| !line.starts_with_str(LOG_PREFIX));
            let said = complaint(said.take_while(|line| !line.starts_with_str("Stack dump without")));
            if self.has_crashed(status, &finished.stderr) {
                return breakdown(Symptom::Crash, format!("crashed ({status}){said}"));
            }
            return Err(Refusal(format!("`{}` failed on {} ({status}){said}", self.name(), input.source.name)).into());
        }
        if finished.stdout.trim().is_empty() {
            return Err(anyhow!("`{}` printed nothing; it must write IR as text on standard output", self.name()));
        }
        match read(&format!("{} (optimized)", input.source.name), finished.stdout) {
            Ok(module) => Ok(Ok(module)),
            Err(error) => breakdown(Symptom::InvalidOutput, format!("wrote invalid IR{error}")),
        }
    }

    /// LLVM announces wrong usage as it does its own faults, and older versions abort for both.
    fn has_crashed(&self, status: ExitStatus, said: &[u8]) -> bool {
        let Some(error) = said.lines().find(|line| line.contains_str("LLVM ERROR:")) else { return is_crash(status) };
        !USAGE_ERRORS.iter().any(|usage| error.contains_str(usage))
    }
}

/// A signal ended the program, or the program that a shell ran.
fn is_crash(status: ExitStatus) -> bool {
    status.code().is_none_or(|code| (129..=192).contains(&code))
}

/// Parses and verifies IR that a program made. The error is indented, and starts with a line break.
pub fn read(name: &str, text: impl Into<Vec<u8>>) -> Result<Arc<Module>> {
    let quoted = |rendered: String| anyhow!("{}", complaint(rendered.as_bytes().lines()));
    let module = syntax::parse(name, text.into()).map_err(|error| quoted(error.render(false)))?;
    match verify(&module, &Check::WELL_FORMED).first() {
        Some(violation) => Err(quoted(violation.diagnostic.render(&module.source, violation.check.into(), false))),
        None => Ok(Arc::new(module)),
    }
}
