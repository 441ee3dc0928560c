//! Every command that the documentation shows is run, and has to print what is shown.
//!
//! `BLESS=1` rewrites the outputs that differ. `MAYHAP_DOCS` keeps only the files whose paths contain it.
#![cfg(unix)]

mod instructions;
mod keys;
mod links;
mod transcript;

use std::path::{Path, PathBuf};
use std::process::Command;

use self::transcript::Shown;
use crate::common::{check_all, files, finish, root, tool};

/// A word of a command, and the program that it takes.
const NEEDS: &[(&str, &str)] = &[
    ("--passes", "opt-22"),
    ("-passes", "opt-22"),
    ("bisect", "opt-22"),
    ("fuzz", "opt-22"),
    ("reduce", "llvm-reduce-22"),
    ("opt-14", "opt-14"),
    ("opt-14", "llvm-reduce-14"),
    ("opt-22", "opt-22"),
    ("clang-22", "clang-22"),
    ("llvm-as-22", "llvm-as-22"),
    ("csmith", "csmith"),
];

#[test]
fn commands_print_what_is_shown() {
    let filter = std::env::var("MAYHAP_DOCS").unwrap_or_default();
    let folders = [("docs", "md"), ("semantics", "md"), ("examples", "md"), ("examples", "ll")];
    let documents = folders.into_iter().flat_map(|(folder, extension)| files(folder, extension));
    let documents: Vec<PathBuf> = documents
        .chain([root().join("README.md")])
        .filter(|path| path.exists() && path.to_string_lossy().contains(&filter))
        .collect();
    check_all(&documents, |path| check(path));
}

fn check(path: &Path) -> Result<(), String> {
    let text = std::fs::read_to_string(path).unwrap();
    let commands = match path.extension().is_some_and(|extension| extension == "ll") {
        true => transcript::in_comments(&text),
        false => transcript::in_markdown(&text),
    };
    let (mut shell, blesses) = (Shell::new(), std::env::var_os("BLESS").is_some());
    let (mut corrections, mut complaints) = (Vec::new(), Vec::new());
    for block in commands.chunk_by(|a, b| a.block == b.block).filter(|block| block.iter().all(has_tools)) {
        for shown in block {
            let printed = shell.run(shown);
            if shown.matches(&printed) {
                continue;
            }
            if blesses && !shown.skips_lines() {
                corrections.push((shown, printed));
            } else {
                let (name, expected) = (path.strip_prefix(root()).unwrap().display(), shown.output.join("\n"));
                let (line, command) = (shown.lines.start, &shown.command);
                complaints.push(format!("{name}:{line}: $ {command}\n--- shown\n{expected}\n--- printed\n{printed}"));
            }
        }
    }
    if !corrections.is_empty() {
        std::fs::write(path, transcript::corrected(&text, &corrections)).unwrap();
    }
    if complaints.is_empty() { Ok(()) } else { Err(complaints.join("\n")) }
}

fn has_tools(shown: &Shown) -> bool {
    let is_said = |wanted: &str| shown.command.split([' ', '=']).any(|word| word == wanted);
    NEEDS.iter().filter(|(word, _)| is_said(word)).all(|(_, program)| tool(program).is_some())
}

/// Runs one document's commands in a scratch folder that looks like the project's root.
struct Shell {
    folder: tempfile::TempDir,
    last_status: i32,
}

impl Shell {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for entry in std::fs::read_dir(root()).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir()) {
            std::os::unix::fs::symlink(entry.path(), folder.path().join(entry.file_name())).unwrap();
        }
        Self { folder, last_status: 0 }
    }

    /// What a terminal would show.
    fn run(&mut self, shown: &Shown) -> String {
        let binaries = Path::new(env!("CARGO_BIN_EXE_mayhap")).parent().unwrap();
        let script = format!("exec 2>&1; PATH=\"$0:$PATH\"; (exit {}); {}", self.last_status, shown.command);
        let mut shell = Command::new("sh");
        shell.args(["-c", &script]).arg(binaries).current_dir(&self.folder).env_remove("CLICOLOR_FORCE");
        let finished = finish(&mut shell, &shown.input);
        self.last_status = finished.status.unwrap_or(1);
        finished.stdout
    }
}
