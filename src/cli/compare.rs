//! The `compare` command.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, bail};

/// Check that the code after a transformation refines the code before it
#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_arguments: Arguments) -> Result<ExitCode> {
    bail!("`compare` is not implemented yet")
}

/// The whole command line passes through here before clap sees it, whatever the command.
pub fn respell(words: Vec<OsString>) -> Vec<OsString> {
    words
}
