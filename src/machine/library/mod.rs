//! The machine as the host library sees it, and calls into that library.

mod allocator;
pub mod declared;
pub mod guest;
