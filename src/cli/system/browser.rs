//! Those of the playground, which shows colours and has its own sign of progress.

use std::io::{Error, Read, Result, Write};
use std::path::Path;

pub use self::{stderr as plain_stderr, stdout as plain_stdout};
use crate::workflow::worker::{REQUEST, Stream};

pub fn stdout() -> impl Write {
    Stream("/dev/stdout")
}

pub fn stderr() -> impl Write {
    Stream("/dev/stderr")
}

pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    match REQUEST.files.get(&*path.to_string_lossy()) {
        Some(text) => Ok(Box::new(text.as_bytes())),
        None => {
            let names: Vec<_> = REQUEST.files.keys().map(String::as_str).collect();
            Err(Error::other(format!("the files here are {}", names.join(", "))))
        }
    }
}

pub struct Progress;

impl Progress {
    pub fn hidden() -> Self {
        Self
    }

    pub fn start(&self, _: usize) {}

    pub fn name(&self, _: &str) {}

    pub fn advance(&self) {}

    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        print()
    }

    pub fn finish(&self) {}
}
