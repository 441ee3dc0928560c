//! The web worker in which the playground runs a command. It stands in for the operating system.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::LazyLock;

use serde::Deserialize;

// SAFETY: `web/src/machine.js` gives the functions with these types.
#[link(wasm_import_module = "playground")]
unsafe extern "C" {
    safe fn request_size() -> usize;
    /// Writes `request_size` bytes.
    fn copy_request(buffer: *mut u8);
    /// Only reads, and keeps neither pointer.
    fn write_stream(name: *const u8, name_size: usize, bytes: *const u8, size: usize);
}

#[derive(Deserialize)]
pub struct Request {
    /// The command line after `mayhap`. With none, the outline of each file is wanted.
    pub words: Option<Vec<String>>,
    /// By name. `-` is standard input.
    pub files: BTreeMap<String, String>,
}

/// An instance of the module serves one request.
pub static REQUEST: LazyLock<Request> = LazyLock::new(|| {
    let mut json = vec![0; request_size()];
    // SAFETY: The buffer has that size.
    unsafe { copy_request(json.as_mut_ptr()) };
    serde_json::from_slice(&json).expect("the worker sends a request")
});

/// With a name such as `/dev/stdout`.
pub struct Stream<'a>(pub &'a str);

impl Write for Stream<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: Each pointer comes with the size of its slice.
        unsafe { write_stream(self.0.as_ptr(), self.0.len(), bytes.as_ptr(), bytes.len()) };
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
