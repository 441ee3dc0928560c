//! Loads and stores, allocation, and globals.

pub mod access;
pub mod allocation;
pub mod globals;
