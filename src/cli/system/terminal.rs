//! Those of a process.

use std::fs::File;
use std::io::{Read, Result, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Colours are taken out where they are not wanted.
pub fn stdout() -> impl Write {
    anstream::stdout()
}

pub fn stderr() -> impl Write {
    anstream::stderr()
}

/// For JSON and for a program's own bytes.
pub fn plain_stdout() -> impl Write {
    std::io::stdout()
}

pub fn plain_stderr() -> impl Write {
    std::io::stderr()
}

/// `-` is standard input.
pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    Ok(if path == Path::new("-") { Box::new(std::io::stdin()) } else { Box::new(File::open(path)?) })
}

/// A bar on standard error.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn hidden() -> Self {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}").expect("the template is valid");
        Self(ProgressBar::hidden().with_style(style))
    }

    /// It stays hidden for a single piece of work.
    pub fn start(&self, length: usize) {
        self.0.set_length(length as u64);
        if length > 1 {
            self.0.set_draw_target(ProgressDrawTarget::stderr());
        }
    }

    pub fn name(&self, work: &str) {
        self.0.set_message(work.to_string());
    }

    pub fn advance(&self) {
        self.0.inc(1);
    }

    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }

    pub fn finish(&self) {
        self.0.finish_and_clear();
    }
}
