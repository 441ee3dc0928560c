//! Makes IR of C, C++ and Rust: marked up as for an optimizer, with no pass run on it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use super::{process, tools};
use crate::budget::Budget;
use crate::ir::Module;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// C++ too. `clang` tells the two apart.
    C,
    Rust,
}

impl Language {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "c" | "i" | "cc" | "cpp" | "cxx" | "c++" | "C" | "ii" => Some(Self::C),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }
}

pub fn is_ir_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "ll" || extension == "bc")
}

/// Whether it is named as IR or source code is.
pub fn is_input_name(path: &Path) -> bool {
    is_ir_name(path) || Language::of(path).is_some()
}

/// What the IR is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It has source lines, and a Rust program has the standard library in it.
    Execution,
    /// It has source lines.
    Comparison,
    /// It is as small as can be.
    Editing,
}

#[derive(Clone, Debug)]
pub struct Compiler {
    pub purpose: Purpose,
    pub clang: Option<PathBuf>,
    pub clang_flags: Vec<String>,
    pub rustc_flags: Vec<String>,
    /// The one that is to read the IR. Its siblings write its version of it.
    pub opt: Option<PathBuf>,
    pub budget: Budget,
}

impl Compiler {
    pub fn compile(&self, path: &Path, language: Language) -> Result<Vec<u8>> {
        // A compiler may leave files beside its output.
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let output = scratch.path().join("output.ll");
        let mut command = match language {
            Language::C => self.clang(&output)?,
            Language::Rust => self.rustc(path, &output)?,
        };
        let is_like_option = path.as_os_str().as_encoded_bytes().first().is_some_and(|first| b"-@".contains(first));
        command.arg(if is_like_option { Path::new(".").join(path) } else { path.into() });
        self.run(&mut command, b"")?;
        std::fs::read(output).context("the compiler wrote no IR; check --cflags")
    }

    fn clang(&self, output: &Path) -> Result<Command> {
        let mut command = Command::new(self.find_clang()?);
        command.args(["-w", "-O2"]).args((self.purpose != Purpose::Editing).then_some("-gline-tables-only"));
        // glibc's headers would put their own bodies in place of `atoi` and the like, whose arguments are then not checked.
        command.args((self.purpose == Purpose::Execution).then_some("-D__NO_INLINE__"));
        command.args(&self.clang_flags).args(["-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-O0-optnone"]);
        command.args(["-fno-discard-value-names", "-S", "-emit-llvm", "-o"]).arg(output);
        Ok(command)
    }

    pub fn find_clang(&self) -> Result<PathBuf> {
        tools::choose("clang", self.clang.as_deref(), self.opt.as_deref())
    }

    fn rustc(&self, path: &Path, output: &Path) -> Result<Command> {
        let is_main =
            |line: &[u8]| line.trim_start().starts_with_str("fn main(") || line.starts_with_str("pub fn main(");
        let is_program = std::fs::read(path)?.lines().any(is_main);
        let mut command = Command::new(tools::find("rustc")?);
        // It refuses to be told one of these twice.
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let defaults = [("--edition", "2021"), ("--crate-name", &*name), ("--cap-lints", "allow")];
        for (option, value) in defaults.into_iter().chain([("--crate-type", if is_program { "bin" } else { "lib" })]) {
            if !self.rustc_flags.iter().any(|flag| flag.starts_with(option)) {
                command.args([option, value]);
            }
        }
        command.args(["-Copt-level=2", "-Cpanic=abort"]);
        command.args((self.purpose != Purpose::Editing).then_some("-Cdebuginfo=line-tables-only"));
        if is_program && self.purpose == Purpose::Execution {
            // Only a build that links takes in the standard library.
            command.args(["-Clto=fat", "--emit=link"]);
        }
        if !is_program {
            // Any other build leaves a small function to the crates that call it, and has no IR for it.
            command
                .arg([OsStr::new("-Cincremental="), output.with_extension("cache").as_os_str()].join(OsStr::new("")));
        }
        command.args(&self.rustc_flags).args(["-Cno-prepopulate-passes", "-Ccodegen-units=1"]);
        command.arg([OsStr::new("--emit=llvm-ir="), output.as_os_str()].join(OsStr::new("")));
        command.arg("--out-dir").args(output.parent());
        Ok(command)
    }

    /// The text of bitcode.
    pub fn disassemble(&self, bitcode: &[u8]) -> Result<Vec<u8>> {
        let text = self.run(&mut Command::new(self.sibling("llvm-dis")?), bitcode)?;
        ensure!(!text.is_empty(), "it holds no module");
        Ok(text)
    }

    /// The text of one module that is made of all these.
    pub fn link(&self, modules: &[&Module]) -> Result<Vec<u8>> {
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let mut command = Command::new(self.sibling("llvm-link")?);
        for (index, module) in modules.iter().enumerate() {
            let name = format!("{}.ll", index + 1);
            std::fs::write(scratch.path().join(&name), &module.source.text)?;
            command.arg(name);
        }
        self.run(command.arg("-S").current_dir(&scratch), b"")
    }

    fn sibling(&self, name: &str) -> Result<PathBuf> {
        let relative = self.opt.as_deref().or(self.clang.as_deref());
        let program =
            relative.and_then(|relative| tools::sibling(name, relative)).map_or_else(|| tools::find(name), Ok);
        Ok(std::path::absolute(program?)?)
    }

    fn run(&self, command: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
        let name = tools::short_name(command.get_program().as_ref());
        process::run(command, input, self.budget)?.output(&name)
    }
}
