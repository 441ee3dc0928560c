//! The streams and files through which the commands meet the world.
//!
//! The playground runs the same commands in a browser, so each of these exists for both.

#[cfg_attr(target_family = "wasm", path = "system/browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "system/terminal.rs")]
mod platform;

use std::io::Write;

pub use self::platform::{Progress, open, plain_stderr, plain_stdout, stderr, stdout};

pub fn note(message: &str) {
    _ = writeln!(stderr(), "note: {message}");
}
