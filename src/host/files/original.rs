//! A real file that the user lets the program read.

use std::io::Read;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::budget::Cap;
use crate::stop::{Step, Stop};

#[derive(Debug)]
pub struct Original {
    path: PathBuf,
    pub size: u64,
    /// Read at the first use, so that a large folder costs little and every replay sees the same bytes.
    bytes: OnceLock<Step<Arc<Vec<u8>>>>,
}

impl Original {
    pub fn new(path: PathBuf, size: u64) -> Self {
        Self { path, size, bytes: OnceLock::new() }
    }

    pub fn bytes(&self) -> Step<&Arc<Vec<u8>>> {
        let read = || {
            if self.size > Cap::FileBytes.value() {
                return Err(Cap::FileBytes.into());
            }
            let mut bytes = Vec::new();
            std::fs::File::open(&self.path)
                .and_then(|file| file.take(self.size).read_to_end(&mut bytes))
                .map_err(|error| Stop::unsupported(format!("reading {} ({error})", self.path.display())))?;
            Ok(Arc::new(bytes))
        };
        self.bytes.get_or_init(read).as_ref().map_err(Stop::clone)
    }
}

impl PartialEq for Original {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}
