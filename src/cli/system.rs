//! The streams and files through which the commands meet the world.

use std::fs::File;
use std::io::{Read, Result, Write};
use std::path::Path;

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

pub fn note(message: &str) {
    _ = writeln!(stderr(), "note: {message}");
}
