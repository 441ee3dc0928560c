//! Tells whether the programs behind a campaign have changed, as an `opt` does that is rebuilt under the same name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use bstr::ByteSlice;
use xxhash_rust::xxh3::Xxh3;

use crate::budget::Budget;
use crate::workflow::process;
use crate::workflow::tools::shown;

/// A longer file is no wrapper around another program.
const SCRIPT_BYTES: u64 = 1 << 16;

/// The hash of each file's contents, by the word that names it.
pub type Hashes = BTreeMap<String, String>;

/// The files that some commands may depend on: those that they name, those that scripts among them name, and the
/// shared libraries of LLVM.
#[derive(Default)]
pub struct Programs(BTreeMap<String, Found>);

struct Found {
    path: PathBuf,
    modified: Option<SystemTime>,
}

impl Programs {
    pub fn named_in(words: &[String], budget: Budget) -> Self {
        let mut programs = Self::default();
        for word in words {
            programs.add(word, budget);
            programs.add_all_in(word, budget);
        }
        programs
    }

    fn add_all_in(&mut self, script: &str, budget: Budget) {
        for line in script.lines().filter(|line| !line.trim_start().starts_with('#')) {
            let words = shlex::split(line).unwrap_or_default();
            let parts = words.iter().flat_map(|word| word.split(['=', ';', '|', '&', '<', '>', '(', ')']));
            parts.for_each(|part| self.add(part, budget));
        }
    }

    fn add(&mut self, word: &str, budget: Budget) {
        let path = which::which(word).unwrap_or(word.into());
        let Some(metadata) = path.metadata().ok().filter(|own| own.is_file() && !self.0.contains_key(word)) else {
            return;
        };
        self.0.insert(word.into(), Found { path: path.clone(), modified: metadata.modified().ok() });
        let text = (metadata.len() <= SCRIPT_BYTES).then(|| std::fs::read_to_string(&path).ok()).flatten();
        match text {
            Some(script) if script.starts_with("#!") || word.ends_with(".sh") => self.add_all_in(&script, budget),
            Some(_) => {}
            None if word.contains("LLVM") => {}
            None => libraries(&path, budget).iter().for_each(|library| self.add(library, budget)),
        }
    }

    /// A file that has been written to since it was found is a log, and is left out.
    pub fn hashes(&self) -> Hashes {
        let is_unchanged = |found: &Found| found.path.metadata().and_then(|own| own.modified()).ok() == found.modified;
        let unchanged = self.0.iter().filter(|(_, found)| is_unchanged(found));
        unchanged.filter_map(|(word, found)| Some((word.clone(), hash(&found.path).ok()?))).collect()
    }
}

/// In a build with shared libraries, the passes are not in `opt` itself.
fn libraries(program: &Path, budget: Budget) -> Vec<String> {
    let listing = process::run(Command::new("ldd").arg(program), b"", budget).map(|finished| finished.stdout);
    let library = |line: &[u8]| {
        let (name, place) = line.split_once_str(" => ")?;
        let path = place.rsplit_once_str(" (")?.0.to_path().ok()?;
        name.contains_str("LLVM").then(|| shown(path))
    };
    listing.unwrap_or_default().lines().filter_map(library).collect()
}

fn hash(path: &Path) -> std::io::Result<String> {
    let mut hasher = Xxh3::new();
    std::io::copy(&mut std::fs::File::open(path)?, &mut hasher)?;
    Ok(format!("{:016x}", hasher.digest()))
}
