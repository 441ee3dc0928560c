//! Reads the modules that a command is given.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use super::system;
use crate::ir::Module;
use crate::report::shell_line;
use crate::report::words::option;
use crate::syntax::{self, Pasted, limits};
use crate::verify::{Check, Violation, verify};
use crate::workflow::compiler::{Compiler, Language, Purpose};
use crate::workflow::libstdcxx;
use crate::workflow::optimizer::Optimizer;
use crate::workflow::tools::shown;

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

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Source files")]
pub struct CompilerArguments {
    /// Flags for the compiler of a C, C++ or Rust file, as in --cflags '-I include -DNDEBUG'
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, value_parser = split_flags)]
    cflags: Vec<Vec<String>>,
    /// Flags for rustc, where they differ from those for clang
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, value_parser = split_flags)]
    rustflags: Vec<Vec<String>>,
    /// The clang to run [default: the one beside `opt`, else the one on the PATH]
    #[arg(long, value_name = "PATH")]
    clang: Option<PathBuf>,
}

fn split_flags(line: &str) -> Result<Vec<String>, &'static str> {
    shlex::split(line).ok_or("a quotation mark is not closed")
}

impl CompilerArguments {
    pub fn reader(&self, purpose: Purpose, optimizer: Option<&Optimizer>) -> Reader {
        let compiler = Compiler {
            purpose,
            clang: self.clang.clone(),
            clang_flags: self.cflags.concat(),
            rustc_flags: if self.rustflags.is_empty() { &self.cflags } else { &self.rustflags }.concat(),
            opt: optimizer.and_then(Optimizer::opt).map(|opt| opt.program.clone()),
            budget: super::budget(),
        };
        Reader { compiler, feeds_optimizer: optimizer.is_some() }
    }

    /// The modules of one program, each well formed, and then those of libstdc++ that it needs.
    pub fn program(&self, files: &[PathBuf]) -> Result<Vec<Module>> {
        let reader = self.reader(Purpose::Execution, None);
        let mut modules = files.iter().map(|file| reader.verified(file)).collect::<Result<_>>()?;
        // What is then still missing matters only if it is called.
        if let Err(error) = libstdcxx::add_needed_parts(&mut modules, &reader.compiler) {
            system::note(&format!("{error:#}"));
        }
        Ok(modules)
    }

    /// Such as `O3`, if the flags ask for it.
    pub fn level(&self) -> Option<&str> {
        let levels = self.cflags.iter().flatten().filter_map(|flag| flag.strip_prefix('-'));
        levels.rev().find(|level| ["O1", "O2", "O3", "Os", "Oz"].contains(level))
    }

    /// The same options, for a command that is to be pasted.
    pub fn words(&self) -> Vec<String> {
        let flags =
            |name, lines: &[Vec<String>]| lines.iter().flat_map(|flags| option(name, shell_line(flags))).collect();
        let clang: Vec<_> = self.clang.iter().flat_map(|clang| option("clang", shown(clang))).collect();
        [flags("cflags", &self.cflags), flags("rustflags", &self.rustflags), clang].concat()
    }
}

pub struct Reader {
    pub compiler: Compiler,
    feeds_optimizer: bool,
}

impl Reader {
    /// Parses IR, bitcode, source code, or standard input for `-`.
    pub fn load(&self, path: &Path) -> Result<Module> {
        let file = if path == Path::new("-") { "<stdin>".into() } else { shown(path) };
        let text = read(path).with_context(|| format!("cannot read {file}"))?;
        ensure!(!text.trim().is_empty(), "{file} is empty");
        let (name, text) = if let Some(language) = Language::of(path) {
            // The lines that reports count are not those of the source.
            (
                format!("IR of {file}"),
                self.compiler.compile(path, language).with_context(|| format!("cannot compile {file}"))?,
            )
        } else if path.extension().is_some_and(|extension| extension == "bc") {
            let text = self.compiler.disassemble(&text).with_context(|| format!("cannot read {file}"))?;
            (file, text)
        } else {
            (file, text)
        };
        // An optimizer that is given the mended text cannot rely on what is missing from it.
        let Pasted { module, notes } = syntax::parse_pasted(&name, text, !self.feeds_optimizer)?;
        notes.iter().for_each(|note| system::note(&format!("{name}: {note}")));
        Ok(module)
    }

    /// Like [`Self::load`], and the module is well formed.
    pub fn verified(&self, path: &Path) -> Result<Module> {
        let module = self.load(path)?;
        require_well_formed(&module)?;
        Ok(module)
    }
}

fn require_well_formed(module: &Module) -> Result<(), Invalid> {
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

fn read(path: &Path) -> Result<Vec<u8>> {
    let length = std::fs::metadata(path).map_or(0, |file| file.len().min(limits::FILE_BYTES as u64));
    let mut text = Vec::with_capacity(length as usize);
    system::open(path)?.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut text)?;
    ensure!(text.len() <= limits::FILE_BYTES, "it is larger than the limit of {} bytes", limits::FILE_BYTES);
    Ok(text)
}
