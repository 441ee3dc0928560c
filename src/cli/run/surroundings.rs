//! What `run` lets a program see and keep: a folder, variables, and a folder for its results.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use crate::host::{OutputFolder, Setup};
use crate::ir::printable;

#[derive(clap::Args)]
#[command(next_help_heading = "The program's surroundings")]
pub struct SurroundingArguments {
    /// Start the program in a copy of this folder. The folder itself is never changed
    #[arg(long, value_name = "PATH")]
    dir: Option<PathBuf>,
    /// Write the files that the program makes or changes to this folder, which must be new or empty
    #[arg(long, value_name = "PATH")]
    output_dir: Option<PathBuf>,
    /// Set an environment variable. With no value, it has the one that it has here
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<OsString>,
}

impl SurroundingArguments {
    pub fn apply(&self, setup: &mut Setup) -> Result<()> {
        for variable in &self.env {
            let (text, inherited) = (variable.as_encoded_bytes(), std::env::var_os(variable));
            ensure!(text.first().is_some_and(|&first| first != b'='), "--env `{}` has no name", printable(text));
            let given = text.split_once_str("=").or(inherited.as_ref().map(|value| (text, value.as_encoded_bytes())));
            let (name, value) =
                given.with_context(|| format!("--env `{}` has no value, here or after an `=`", printable(text)))?;
            setup.set_variable(name, value);
        }
        self.dir.as_ref().map_or(Ok(()), |folder| setup.start_in(folder).context("cannot read --dir"))
    }

    pub fn output_folder(&self) -> Result<Option<OutputFolder>> {
        let Some(path) = &self.output_dir else { return Ok(None) };
        crate::cli::interrupt_on_termination().context("cannot handle signals")?;
        OutputFolder::new(path).map(Some).context("cannot use --output-dir")
    }
}
