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

/// The bytes in a `wchar_t`, if the module says.
pub fn declared_wide_size(program: &Program) -> Option<u64> {
    let module = program.main_module();
    let (_, flags) = module.named_metadata.iter().find(|(name, _)| &**name == "llvm.module.flags")?;
    let size = flags.iter().find_map(|flag| match module.tuple(flag) {
        [_, name, size] if name.as_str() == Some("wchar_size") => size.as_integer()?.to_u64(),
        _ => None,
    });
    size.filter(|size| (1..=4).contains(size))
}
