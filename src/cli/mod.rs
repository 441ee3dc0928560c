//! The command line.

mod input;
mod verify;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;

/// A reference interpreter for LLVM IR
#[derive(Parser)]
#[command(name = "mayhap", version)]
enum Command {
    Verify(verify::Arguments),
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    /// A report for people
    #[default]
    Text,
    /// One object on standard output
    Json,
}

pub fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Verify(arguments) => verify::run(arguments),
    };
    result.unwrap_or_else(|error| {
        if error.downcast_ref::<std::io::Error>().is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) {
            _ = writeln!(anstream::stderr(), "{}", input::describe(&error));
        }
        ExitCode::from(2)
    })
}
