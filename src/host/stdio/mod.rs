//! `FILE` streams, and formatted input and output.

pub mod file;
pub mod float;
pub mod memory_stream;
pub mod opening;
pub mod printf;
mod render;
pub mod scanf;
mod scanner;
pub mod stream;
pub mod style;
mod varargs;
pub mod warning;
pub mod wide;

pub use render::{Printing, render};
