//! The `explain` command.

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Step through executions, or print a rule's page
#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_arguments: Arguments) -> Result<ExitCode> {
    bail!("`explain` is not implemented yet")
}
