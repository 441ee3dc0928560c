//! Finds the programs of LLVM.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::ir::printable;

const VERSIONS: std::ops::RangeInclusive<u32> = 13..=40;

/// The first folder on the PATH that has the program decides, so a developer's own build comes before the
/// system's. Within it, the newest of Debian's numbered names is preferred.
pub fn find(name: &str) -> Result<PathBuf> {
    anyhow::ensure!(cfg!(not(target_family = "wasm")), "`{name}` cannot run in a browser");
    let names: Vec<_> = VERSIONS.rev().map(|version| format!("{name}-{version}")).chain([name.into()]).collect();
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&folders)
        .find_map(|folder| names.iter().find_map(|name| which::which_in(name, Some(&folder), ".").ok()));
    found.with_context(|| format!("`{name}` is not on the PATH, with or without a version number"))
}

/// The program that the option `--name` gave. Without one, it is the one that came with `relative`, whose IR it
/// then shares, or else the one on the PATH.
pub fn choose(name: &str, given: Option<&Path>, relative: Option<&Path>) -> Result<PathBuf> {
    if let Some(given) = given {
        return which::which(given).ok().with_context(|| format!("--{name}: there is no program `{}`", shown(given)));
    }
    let sibling = relative.and_then(|relative| sibling(name, relative));
    sibling.map_or_else(|| find(name), Ok).map_err(|error| anyhow::anyhow!("{error}; install it, or give --{name}"))
}

/// The program in the folder that `relative` is really in.
pub fn sibling(name: &str, relative: &Path) -> Option<PathBuf> {
    which::which(which::which(relative).ok()?.canonicalize().ok()?.with_file_name(name)).ok()
}

/// A path as messages show it.
pub fn shown(path: &Path) -> String {
    printable(path.as_os_str().as_encoded_bytes())
}

/// The shortest word that starts the program from a shell.
pub fn short_name(program: &Path) -> String {
    let name = program.file_name().filter(|name| which::which(name).is_ok_and(|found| found == program));
    shown(name.map_or(program, Path::new))
}
