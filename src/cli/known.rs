//! The option that names lists of known bugs.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::system;
use crate::workflow::known::{KnownBugs, SHIPPED};
use crate::workflow::tools::shown;

#[derive(clap::Args)]
#[command(next_help_heading = None)]
pub struct KnownArguments {
    /// Count and set aside the bugs in this list. `llvm-22` is the list that comes with mayhap
    #[arg(long, value_name = "FILE")]
    pub known: Vec<PathBuf>,
}

impl KnownArguments {
    pub fn read(&self) -> Result<KnownBugs> {
        let mut bugs = KnownBugs::default();
        for path in &self.known {
            let text = match SHIPPED.iter().find(|(name, _)| path == *name) {
                Some((_, text)) => Ok(text.to_string()),
                None => system::open(path).and_then(std::io::read_to_string),
            };
            let added = text.map_err(Into::into).and_then(|text| bugs.add(&text));
            added.with_context(|| format!("cannot use {} as a list of known bugs", shown(path)))?;
        }
        Ok(bugs)
    }
}
