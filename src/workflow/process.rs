//! Runs another program, which may crash or hang.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;
#[cfg(not(target_family = "wasm"))]
use wait_timeout::ChildExt;

use super::tools::shown;
use crate::budget::Budget;
use crate::ir::printable;
use crate::report::shorten;
use crate::syntax::limits::FILE_BYTES;

/// How often a wait looks for Ctrl-C and for runaway output.
const POLL: Duration = Duration::from_millis(100);
/// How much of a program's complaint is passed on.
const COMPLAINT_LINES: usize = 12;
const COMPLAINT_COLUMNS: usize = 300;

pub struct Finished {
    /// Absent if the time ran out.
    pub status: Option<ExitStatus>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Finished {
    /// Its output, if it succeeded.
    pub fn output(self, name: &str) -> Result<Vec<u8>> {
        match self.status {
            Some(status) if status.success() => Ok(self.stdout),
            Some(status) => bail!("`{name}` failed ({status}){}", complaint(self.stderr.lines())),
            None => bail!("`{name}` did not finish within --tool-timeout"),
        }
    }
}

/// The first lines of a program's messages, indented, each after a line break.
pub fn complaint<'a>(lines: impl Iterator<Item = &'a [u8]>) -> String {
    lines.take(COMPLAINT_LINES).map(|line| format!("\n  {}", shorten(&printable(line), COMPLAINT_COLUMNS))).collect()
}

pub fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.arg("-c").arg(line);
    command
}

#[cfg(target_family = "wasm")]
pub fn run(command: &mut Command, _: &[u8], _: Budget) -> Result<Finished> {
    bail!("`{}` cannot run in a browser", shown(command.get_program().as_ref()))
}

/// The streams are files and not pipes, so that nothing which the program leaves running can keep us waiting.
#[cfg(not(target_family = "wasm"))]
pub fn run(command: &mut Command, input: &[u8], budget: Budget) -> Result<Finished> {
    let name = shown(command.get_program().as_ref());
    let scratch = || tempfile::tempfile().context("cannot make a temporary file");
    let (mut stdin, stdout, stderr) = (scratch()?, scratch()?, scratch()?);
    stdin.write_all(input).and_then(|()| stdin.rewind()).context("cannot write a temporary file")?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    // Naming the frames of a crash takes LLVM far longer than crashing.
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
    let mut group = Group::spawn(command).with_context(|| format!("cannot start `{name}`"))?;
    let status = loop {
        let status = group.child.wait_timeout(budget.time_left().map_or(POLL, |left| left.min(POLL)))?;
        ensure!(!budget.is_interrupted(), "interrupted");
        let written = stdout.metadata()?.len().max(stderr.metadata()?.len());
        ensure!(written <= FILE_BYTES as u64, "`{name}` wrote more than the limit of {FILE_BYTES} bytes");
        if status.is_some() || budget.is_late() {
            break status;
        }
    };
    drop(group);
    Ok(Finished { status, stdout: contents(stdout)?, stderr: contents(stderr)? })
}

fn contents(mut file: File) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A child, and whatever it starts. They end when this is dropped, or when this process ends in any way at all.
struct Group {
    child: Child,
    _warden: Warden,
}

impl Group {
    fn spawn(command: &mut Command) -> std::io::Result<Self> {
        let warden = Warden::over(command)?;
        Ok(Self { child: command.spawn()?, _warden: warden })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// A shell that leads a process group, and kills it once its standard input is closed. No signal handler could do that
/// for SIGKILL, which is how one of ours is ended when it runs as the test of `llvm-reduce`.
struct Warden(Option<Child>);

impl Warden {
    #[cfg(unix)]
    fn over(command: &mut Command) -> std::io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read line; kill -KILL 0"]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let shell = shell.process_group(0).spawn()?;
        command.process_group(shell.id() as i32);
        Ok(Self(Some(shell)))
    }

    #[cfg(not(unix))]
    fn over(_: &mut Command) -> std::io::Result<Self> {
        Ok(Self(None))
    }
}

impl Drop for Warden {
    /// Waiting closes its standard input.
    fn drop(&mut self) {
        _ = self.0.as_mut().map(Child::wait);
    }
}
