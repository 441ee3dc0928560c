//! Files, which exist only in memory. `folder`, `original` and `input` are all that touches the real ones.

pub mod descriptor;
pub mod directory;
pub mod folder;
pub mod input;
pub mod names;
mod original;
mod real;
pub mod status;
pub mod table;
pub mod transfer;
pub mod tree;
