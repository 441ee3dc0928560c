//! The `reduce` command.

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Shrink an input that shows a miscompilation
#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_arguments: Arguments) -> Result<ExitCode> {
    bail!("`reduce` is not implemented yet")
}
