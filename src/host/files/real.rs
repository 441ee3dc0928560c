//! The permissions and hard links of real files, on the systems that have them.

use std::fs::{DirBuilder, File, Metadata};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

#[cfg(unix)]
pub fn permissions(metadata: &Metadata) -> u64 {
    u64::from(metadata.mode() & 0o7777)
}

#[cfg(not(unix))]
pub fn permissions(metadata: &Metadata) -> u64 {
    if metadata.is_dir() { 0o755 } else { 0o644 }
}

/// What all the names of a file have in common, if it has several.
#[cfg(unix)]
pub fn shared_identity(metadata: &Metadata) -> Option<(u64, u64)> {
    (metadata.is_file() && metadata.nlink() > 1).then(|| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
pub fn shared_identity(_: &Metadata) -> Option<(u64, u64)> {
    None
}

/// A program cannot make it set-user-ID or the like.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn create_file(path: &Path, permissions: u64) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    options.mode(permissions as u32 & 0o777);
    options.write(true).create_new(true).open(path)
}

/// Its owner can always fill it.
#[cfg_attr(not(unix), allow(unused_variables, unused_mut))]
pub fn create_folder(path: &Path, permissions: u64) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(permissions as u32 & 0o777 | 0o700);
    builder.create(path)
}
