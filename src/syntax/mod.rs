//! The text of LLVM IR: reading it, writing it, and pointing at it.
//!
//! The parser takes what LLVM 13 to 23 write, and older forms such as typed pointers, and builds
//! their modern equivalent. The printer writes what LLVM 22 reads.

mod dangling;
mod demangle;
mod diagnostic;
mod float;
mod lexeme;
mod lexer;
pub mod limits;
mod names;
mod not_ir;
mod parser;
mod pasted;
mod printer;
mod scan;
#[cfg(test)]
mod tests;
mod upgrade;

pub use dangling::MISSING_METADATA;
pub use demangle::{demangled, is_known_as, readable_name};
pub use diagnostic::Diagnostic;
pub use float::print_float;
pub use names::{escape, name_bytes, print_name};
pub use parser::{ParseError, parse, parse_constant};
pub use pasted::{Pasted, parse_pasted};
pub use printer::{
    print_attribute, print_constant, print_global, print_instruction, print_metadata, print_module, print_type,
    print_type_definitions, print_unnamed_instruction,
};
