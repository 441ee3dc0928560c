//! Input and output. Files exist only in memory, and the file system starts empty.

pub mod descriptor;
pub mod files;
pub mod float;
pub mod printf;
pub mod scanf;
pub mod stream;
mod varargs;
