//! `compare` as a command, and the testing of optimizers. Where it can, `sed` plays the faulty optimizer.

mod bugs;
mod campaigns;
mod comparing;
mod known;
mod lit;
mod outputs;
mod pasted;
mod sources;
mod witnesses;

use std::path::PathBuf;

use tempfile::TempDir;

use crate::common::{Finished, command, finish};

/// A folder to run commands in.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Runs a line of shell, in which `mayhap` is the binary under test, and checks its status.
    #[track_caller]
    fn run(&self, line: &str, status: i32) -> Finished {
        let binary = PathBuf::from(command().get_program());
        let inherited = std::env::var_os("PATH").unwrap();
        let path = [binary.parent().unwrap().into()].into_iter().chain(std::env::split_paths(&inherited));
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", line]).current_dir(&self.0).env("PATH", std::env::join_paths(path).unwrap());
        let finished = finish(shell.env_remove("CLICOLOR_FORCE"), "");
        assert_eq!(finished.status, Some(status), "{line}\n{}\n{}", finished.stdout, finished.stderr);
        finished
    }

    /// Runs a line that is wrong usage, and checks the message.
    #[track_caller]
    fn refuses(&self, line: &str, message: &str) {
        assert_has(&self.run(line, 2).stderr, message);
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

/// One field of each element of a JSON array, joined by spaces.
fn column(rows: &serde_json::Value, key: &str) -> String {
    let cell = |row: &serde_json::Value| row[key].as_str().map_or(row[key].to_string(), String::from);
    rows.as_array().unwrap().iter().map(cell).collect::<Vec<_>>().join(" ")
}

/// A function of one `i8` that returns what `instruction` makes of `%x`.
fn function(name: &str, instruction: &str) -> String {
    format!("define i8 @{name}(i8 %x) {{\n  %r = {instruction}\n  ret i8 %r\n}}\n")
}

/// An `opt` whose output goes through `sed`, which gives it a bug in the pass that first writes what the script edits.
fn faulty_opt(folder: &Folder, script: &str) {
    folder.write("faulty", &format!("#!/bin/sh\ntext=$(opt-22 \"$@\") && printf '%s\\n' \"$text\" | sed '{script}'\n"));
    folder.run("chmod +x faulty", 0);
}

fn has_tools(names: &[&str]) -> bool {
    names.iter().all(|name| crate::common::tool(name).is_some())
}
