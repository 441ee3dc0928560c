//! Reads the module that a command is given.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;

use crate::ir::{Module, printable};
use crate::syntax::{self, limits};
use crate::verify::{Check, Violation, verify};
use crate::workflow::tools;

/// How many violations a text report shows in full.
const SHOWN: usize = 50;

/// A module that parses but is not well formed.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.render(false))]
pub struct Invalid {
    pub file: std::sync::Arc<crate::ir::Source>,
    pub violations: Vec<Violation>,
}

impl Invalid {
    pub fn render(&self, colored: bool) -> String {
        let shown = self.violations.iter().take(SHOWN);
        let shown = shown.map(|violation| violation.diagnostic.render(&self.file, violation.check.into(), colored));
        let hidden = self.violations.len().saturating_sub(SHOWN);
        shown
            .chain((hidden > 0).then(|| format!("{hidden} more errors are not shown")))
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}

/// Parses a `.ll` file, a `.bc` file, or standard input for `-`.
pub fn load(path: &Path) -> Result<Module> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "<stdin>".into() } else { printable(path.as_os_str().as_encoded_bytes()) };
    let text = if is_stdin {
        read(std::io::stdin().lock())
    } else {
        File::open(path).map_err(Into::into).and_then(|file| {
            if path.extension().is_some_and(|extension| extension == "bc") { disassemble(file) } else { read(file) }
        })
    };
    let text = text.with_context(|| format!("cannot read {name}"))?;
    ensure!(!text.trim().is_empty(), "{name} is empty");
    Ok(syntax::parse(&name, text)?)
}

/// Like [`load`], and the module is well formed.
pub fn load_verified(path: &Path) -> Result<Module> {
    let module = load(path)?;
    require_well_formed(&module)?;
    Ok(module)
}

pub fn require_well_formed(module: &Module) -> Result<(), Invalid> {
    let violations = verify(module, &Check::WELL_FORMED);
    if violations.is_empty() { Ok(()) } else { Err(Invalid { file: module.source.clone(), violations }) }
}

/// An error as the user sees it. Errors in the IR bring their own headings.
pub fn describe(error: &anyhow::Error) -> String {
    if let Some(unparsed) = error.downcast_ref::<syntax::ParseError>() {
        unparsed.render(true)
    } else if let Some(invalid) = error.downcast_ref::<Invalid>() {
        invalid.render(true)
    } else {
        format!("error: {error:#}")
    }
}

fn read(source: impl Read) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    source.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut text)?;
    ensure!(text.len() <= limits::FILE_BYTES, "it is larger than the limit of {} bytes", limits::FILE_BYTES);
    Ok(text)
}

fn disassemble(bitcode: File) -> Result<Vec<u8>> {
    let output = Command::new(tools::find("llvm-dis")?).stdin(bitcode).output().context("cannot run `llvm-dis`")?;
    if !output.status.success() {
        bail!("{}", printable(output.stderr.lines().next().unwrap_or(b"`llvm-dis` failed")));
    }
    Ok(output.stdout)
}
