//! The command line.

mod bisect;
mod call;
mod common;
mod compare;
mod explain;
#[cfg(not(target_family = "wasm"))]
mod fuzz;
mod input;
mod known;
mod outcomes;
// The tests compile it too, so that a change which breaks it is seen without a build for the browser.
#[cfg(any(target_family = "wasm", test))]
#[cfg_attr(test, allow(dead_code))]
mod playground;
#[cfg(not(target_family = "wasm"))]
mod reduce;
mod run;
mod system;
mod verify;

use std::cell::LazyCell;
use std::ffi::{OsStr, OsString};
use std::io::{ErrorKind, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use self::common::Format;
#[cfg(target_family = "wasm")]
pub use self::playground::main;
use crate::budget::Budget;
pub use crate::budget::Counting;

/// Nested constants and types are handled by recursion, up to the parser's limit.
const STACK_BYTES: usize = 256 << 20;
/// How long a command has to say what it knows after Ctrl-C.
const GRACE: Duration = Duration::from_secs(3);
const MISUSED: u8 = 2;
/// These two are what a shell reports for the signals.
const INTERRUPTED: u8 = 130;
const PIPE_CLOSED: u8 = 141;

static INTERRUPTION: AtomicBool = AtomicBool::new(false);

/// What a command starts from: the default limits, until Ctrl-C.
fn budget() -> Budget {
    Budget::default().interrupted_by(&INTERRUPTION)
}

/// A reference interpreter for LLVM IR
#[derive(Parser)]
#[command(
    name = "mayhap",
    version,
    // Building every command's options would take a tenth of a small comparison.
    defer = true,
    after_help = "\
Examples:
  mayhap run program.ll -- one two
  mayhap outcomes f.ll --function f --arg undef
  mayhap compare before.ll after.ll
  mayhap compare f.ll --passes instcombine"
)]
enum Command {
    /// Execute a program once
    Run(run::Arguments),
    /// List everything that one call can do
    Outcomes(outcomes::Arguments),
    /// Check that the code after a transformation refines the code before it
    Compare(compare::Arguments),
    /// Check that a module is well formed
    Verify(verify::Arguments),
    /// Step through an execution, or print a rule
    Explain(explain::Arguments),
    /// Find the first pass that breaks refinement
    Bisect(bisect::Arguments),
    /// Shrink an input that an optimizer gets wrong, and write a bug report
    #[cfg(not(target_family = "wasm"))]
    Reduce(reduce::Arguments),
    /// Test an optimizer on many generated functions
    #[cfg(not(target_family = "wasm"))]
    Fuzz(fuzz::Arguments),
    /// Print a script that completes commands in a shell
    #[command(after_help = "Example:\n  mayhap completions bash > ~/.local/share/bash-completion/completions/mayhap")]
    Completions { shell: clap_complete::Shell },
    /// Print a manual page
    #[command(after_help = "Examples:\n  mayhap man | man -l -\n  mayhap man outcomes > mayhap-outcomes.1")]
    Man {
        /// The command to describe
        command: Option<String>,
    },
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::Run(arguments) => run::run(arguments),
            Self::Outcomes(arguments) => outcomes::run(arguments),
            Self::Verify(arguments) => verify::run(arguments),
            Self::Compare(arguments) => compare::run(arguments),
            Self::Explain(arguments) => explain::run(arguments),
            Self::Bisect(arguments) => bisect::run(arguments),
            #[cfg(not(target_family = "wasm"))]
            Self::Reduce(arguments) => reduce::run(arguments),
            #[cfg(not(target_family = "wasm"))]
            Self::Fuzz(arguments) => fuzz::run(arguments),
            Self::Completions { shell } => completions(shell),
            Self::Man { command } => manual(command.as_deref()),
        }
    }
}

fn parse(words: Vec<OsString>) -> Result<Command, clap::Error> {
    let words = with_double_dashes(compare::respell(words));
    Command::try_parse_from(&words).inspect_err(|error| {
        if error.use_stderr() {
            compare::record_misuse(&words, &error.to_string());
        }
    })
}

#[cfg(not(target_family = "wasm"))]
pub fn main() -> ExitCode {
    let command = parse(std::env::args_os().collect()).unwrap_or_else(|error| error.exit());
    // Where threads are scarce, the command gets one first. It waits, so that no early Ctrl-C goes unreported.
    let (has_handler, start) = std::sync::mpsc::channel::<()>();
    let worker = std::thread::Builder::new().name("main".into()).stack_size(STACK_BYTES).spawn(move || {
        _ = start.recv();
        command.run()
    });
    // Without a handler, Ctrl-C still ends the process.
    _ = ctrlc::set_handler(interrupt);
    drop(has_handler);
    let result = worker
        .map_err(Into::into)
        .and_then(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
    let status = result.unwrap_or_else(|error| fail(&error, MISUSED));
    if budget().is_interrupted() { INTERRUPTED.into() } else { status }
}

#[cfg(not(target_family = "wasm"))]
fn interrupt() {
    INTERRUPTION.store(true, Ordering::Relaxed);
    std::thread::sleep(GRACE);
    std::process::exit(INTERRUPTED.into());
}

/// Makes a request to terminate act as Ctrl-C does, for a command that has files to save.
fn interrupt_on_termination() -> std::io::Result<()> {
    #[cfg(unix)]
    {
        let mut requests = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM])?;
        std::thread::Builder::new().spawn(move || requests.forever().for_each(|_| interrupt()))?;
    }
    Ok(())
}

/// Reports the error, unless it is only that nobody is reading any more.
fn fail(error: &anyhow::Error, status: u8) -> ExitCode {
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return PIPE_CLOSED.into();
    }
    _ = writeln!(system::stderr(), "{}", input::describe(error));
    status.into()
}

/// LLVM's tools take long options after one dash, and their users type ours that way too.
fn with_double_dashes(mut words: Vec<OsString>) -> Vec<OsString> {
    let command = words.get(1).cloned().unwrap_or_default();
    let names = LazyCell::new(|| long_options(&command));
    let mut is_value = false;
    for word in words.iter_mut().skip(1).take_while(|word| *word != "--") {
        let name = word.to_str().and_then(|word| word.strip_prefix('-')?.split('=').next());
        if !is_value
            && name
                .is_some_and(|name| name.len() > 1 && !name.starts_with('-') && names.iter().any(|long| long == name))
        {
            *word = [OsString::from("-"), word.clone()].into_iter().collect();
        }
        is_value = takes_options(word);
    }
    words
}

fn long_options(command: &OsStr) -> Vec<String> {
    let all = Command::command();
    let mut command = all.find_subcommand(command).unwrap_or(&all).clone();
    command.build();
    let options = command.get_arguments();
    let names = options.flat_map(|option| option.get_all_aliases().into_iter().flatten().chain(option.get_long()));
    names.chain(["help", "version"]).map(String::from).collect()
}

/// Whether the word after this one is an option of another program.
fn takes_options(word: &OsString) -> bool {
    ["--opt-arg", "--csmith-arg", "--cflags", "--rustflags"].iter().any(|option| word == option)
}

fn completions(shell: clap_complete::Shell) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "mayhap", &mut script);
    system::plain_stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

fn manual(name: Option<&str>) -> Result<ExitCode> {
    let mut all = Command::command();
    all.build();
    let Some(command) = name.map_or(Some(&all), |name| all.find_subcommand(name)) else {
        let names: Vec<_> = all.get_subcommands().map(clap::Command::get_name).collect();
        anyhow::bail!("there is no such command; the commands are {}", names.join(", "));
    };
    clap_mangen::Man::new(command.clone()).render(&mut system::plain_stdout())?;
    Ok(ExitCode::SUCCESS)
}
