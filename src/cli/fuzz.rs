//! The `fuzz` command.

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Test an optimizer on generated functions
#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_arguments: Arguments) -> Result<ExitCode> {
    bail!("`fuzz` is not implemented yet")
}
