//! Explanations: the entries of the specification, and executions taken one step at a time.

mod alternatives;
mod cause;
pub mod html;
pub mod instructions;
pub mod manual;
mod memory;
mod picture;
mod recorder;
pub mod text;
mod tree;
mod walk;

pub use walk::Guide;
