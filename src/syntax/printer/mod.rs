//! Writes a module, or a part of one, as LLVM 22 reads it.

mod attributes;
mod globals;
mod instructions;
mod values;

use crate::ir::{Attribute, Function, Global, Instruction, MetadataNode, Module, Operand, TypeId};

pub fn print_module(module: &Module) -> String {
    Printer::new(module).module()
}

/// A definition or a declaration.
pub fn print_global(module: &Module, global: &Global) -> String {
    Printer::new(module).global(global)
}

/// A line for each named struct.
pub fn print_type_definitions(module: &Module) -> String {
    Printer::new(module).type_definitions()
}

pub fn print_metadata(module: &Module, node: &MetadataNode) -> String {
    Printer::new(module).node(node)
}

pub fn print_type(module: &Module, ty: TypeId) -> String {
    Printer::new(module).ty(ty)
}

/// With its type, as in `i8 -1`.
pub fn print_constant(module: &Module, constant: &Operand) -> String {
    Printer::new(module).operand(constant)
}

/// On one line, without its debug location.
pub fn print_instruction(module: &Module, function: &Function, instruction: &Instruction) -> String {
    Printer { module, function: Some(function) }.instruction(instruction, false)
}

/// Without the names of its values and labels.
pub fn print_unnamed_instruction(module: &Module, instruction: &Instruction) -> String {
    Printer::new(module).instruction(instruction, false)
}

pub fn print_attribute(module: &Module, attribute: &Attribute) -> String {
    Printer::new(module).attribute(attribute)
}

#[derive(Clone, Copy)]
struct Printer<'a> {
    module: &'a Module,
    /// The one that locals and labels belong to.
    function: Option<&'a Function>,
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module) -> Self {
        Self { module, function: None }
    }
}

/// Its arguments with spaces between them, leaving out those that are empty.
macro_rules! words {
    ($($word:expr),* $(,)?) => {
        $crate::syntax::printer::joined(" ", [$($word.to_string()),*])
    };
}
use words;

/// Leaves out the parts that are empty.
fn joined(separator: &str, parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}

fn commas(parts: impl IntoIterator<Item = String>) -> String {
    joined(", ", parts)
}

fn when(condition: bool, word: &str) -> &str {
    if condition { word } else { "" }
}

/// Empty for `None`.
fn optional<T: ToString>(value: Option<T>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// The keywords of a set of flags.
fn flag_names<F: bitflags::Flags>(flags: F) -> impl Iterator<Item = String> {
    flags.iter_names().map(|(name, _)| name.to_ascii_lowercase())
}
