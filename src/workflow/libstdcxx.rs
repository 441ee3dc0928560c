//! Compiles the parts of libstdc++ that a program needs and the host library lacks, and keeps them for next time.

use std::hash::BuildHasher;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;
use rustc_hash::FxBuildHasher;

use super::compiler::Compiler;
use super::process;
use crate::host::{self, Part};
use crate::ir::Module;
use crate::syntax;
use crate::verify::{Check, verify};

/// Adds them to `modules`, with the parts that those need in turn.
pub fn add_needed_parts(modules: &mut Vec<Module>, compiler: &Compiler) -> Result<()> {
    let Some(triple) = modules[0].triple.clone().filter(|triple| triple.contains("linux")) else { return Ok(()) };
    let mut added = Vec::new();
    while let Some(part) = host::lacking_parts(modules).into_iter().find(|part| !added.contains(part)) {
        let module =
            load(part, &triple, compiler).with_context(|| format!("cannot compile libstdc++'s {}", part.name))?;
        modules.push(module);
        added.push(part);
    }
    Ok(())
}

fn load(part: &Part, triple: &str, compiler: &Compiler) -> Result<Module> {
    let (clang, source) = (compiler.find_clang()?, part.source());
    let run = |arguments: &str, input: &str| {
        let mut command = Command::new(&clang);
        command.arg(format!("--target={triple}")).args(arguments.split(' '));
        process::run(&mut command, input.as_bytes(), compiler.budget)?.output("clang")
    };
    // The macros tell the versions of the compiler and of the headers.
    let macros = run("-x c++ -E -dM -", "#include <bits/c++config.h>")?;
    let key = FxBuildHasher.hash_one((&macros, triple, Part::FLAGS, &source));
    let cached = etcetera::choose_base_strategy()
        .ok()
        .map(|own| own.cache_dir().join("mayhap").join(format!("libstdc++-{}-{key:016x}.ll", part.name)));
    if let Some(module) = cached.as_ref().and_then(|path| parse(std::fs::read(path).ok()?).ok()) {
        return Ok(module);
    }
    let text = run(&format!("{} -o - -", Part::FLAGS), &source)?;
    // Where it cannot be kept, it is only compiled again.
    _ = cached.map(|path| keep(path, &text));
    parse(text)
}

fn parse(text: Vec<u8>) -> Result<Module> {
    let module = syntax::parse(host::FILE_NAME, text)?;
    ensure!(module.globals.iter().any(|global| global.is_defined()), "it defines nothing");
    ensure!(verify(&module, &Check::WELL_FORMED).is_empty(), "its IR is not well formed");
    Ok(module)
}

/// Another run may be reading it, so it appears whole or not at all.
fn keep(path: PathBuf, text: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text)?;
    file.persist(&path).map(drop).map_err(|error| error.error)
}
