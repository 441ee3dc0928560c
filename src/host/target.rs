//! What the library needs to know of the target that a program was compiled for.

use crate::lower::Program;

/// Whether the target triple starts with one of `architectures`.
pub fn targets(program: &Program, architectures: &[&str]) -> bool {
    let triple = program.main_module().triple.as_deref().unwrap_or_default();
    architectures.iter().any(|architecture| triple.starts_with(architecture))
}

pub fn int_width(program: &Program) -> u32 {
    if targets(program, &["avr", "msp430"]) { 16 } else { 32 }
}
