//! Running the binary, and skipping a test whose tools are missing.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

#[derive(Debug)]
pub struct Finished {
    /// Absent if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("no JSON ({error}): {self:?}"))
    }
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The binary, to be run in the project's root.
pub fn command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mayhap"));
    command.current_dir(root()).env_remove("CLICOLOR_FORCE");
    command
}

pub fn mayhap(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Finished {
    finish(command().args(arguments), "")
}

/// Runs a command line, split as a shell would, with `input` on standard input.
pub fn mayhap_on(line: &str, input: impl AsRef<[u8]>) -> Finished {
    finish(command().args(shlex::split(line).expect("the quotes match")), input)
}

/// Runs any program to its end.
pub fn finish(command: &mut Command, input: impl AsRef<[u8]>) -> Finished {
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    let output = std::thread::scope(|scope| {
        // A program need not read its input.
        scope.spawn(move || _ = stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Finished { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

/// Says that the test is skipped. That is a failure where `MAYHAP_REQUIRE_TOOLS` is set.
pub fn skip(missing: &str) {
    assert!(std::env::var_os("MAYHAP_REQUIRE_TOOLS").is_none(), "{missing} is missing");
    // The test harness would swallow `eprintln!`.
    _ = writeln!(
        std::io::stderr(),
        "skipped {}: {missing} is missing",
        std::thread::current().name().unwrap_or("a test")
    );
}

/// A program on the PATH, such as `opt-22`. Without it, the test is skipped.
pub fn tool(name: &str) -> Option<PathBuf> {
    which::which(name).inspect_err(|_| skip(name)).ok()
}

/// A path in the `shared` folder beside the project. Without it, the test is skipped.
pub fn shared(path: &str) -> Option<PathBuf> {
    root().join("../shared").join(path).canonicalize().inspect_err(|_| skip(&format!("../shared/{path}"))).ok()
}

/// The files with an extension under a folder of the project, in order.
pub fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(root().join(folder)).sort_by_file_name().into_iter();
    entries
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension() == Some(extension.as_ref()))
        .collect()
}

/// Checks the items on all cores, and fails with every complaint.
pub fn check_all<T: Sync>(items: &[T], check: impl Fn(&T) -> Result<(), String> + Sync) {
    assert!(!items.is_empty(), "there is nothing to check");
    let (pending, complaints) = (Mutex::new(items.iter()), Mutex::new(Vec::new()));
    let next = || pending.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                let found: Vec<_> = std::iter::from_fn(next).filter_map(|item| check(item).err()).collect();
                complaints.lock().unwrap().extend(found);
            });
        }
    });
    let mut complaints = complaints.into_inner().unwrap();
    complaints.sort();
    assert!(complaints.is_empty(), "{} of {} failed:\n{}", complaints.len(), items.len(), complaints.join("\n"));
}
