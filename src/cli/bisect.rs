//! The `bisect` command.

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Find the pass that breaks a function
#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_arguments: Arguments) -> Result<ExitCode> {
    bail!("`bisect` is not implemented yet")
}
