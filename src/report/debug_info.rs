//! The place in a C, C++ or Rust file that debug information gives an instruction.

use bstr::ByteSlice;

use crate::ir::{Metadata, MetadataKind, MetadataNode, Module, printable};
use crate::lower::{Program, Site};

/// Metadata can have cycles.
const MAX_INLINED: usize = 256;

/// Such as `program.c:12:5`.
pub fn source_location(program: &Program, site: Site) -> Option<String> {
    Node::of(program, site)?.place()
}

/// The calls that it was inlined at, innermost first, as far as they are in the file of the function that now has it.
pub fn inlined_at(program: &Program, site: Site) -> Vec<String> {
    let outward = std::iter::successors(Node::of(program, site), |inner| inner.node("inlinedAt"));
    let calls: Vec<Node> = outward.skip(1).take(MAX_INLINED).collect();
    let file = calls.last().and_then(Node::file);
    calls.iter().filter(|call| call.file() == file).filter_map(Node::place).collect()
}

/// One of the nodes that the parser keeps as text, such as `!DILocation(line: 3, scope: !7)`.
struct Node<'a> {
    module: &'a Module,
    text: &'a [u8],
}

impl<'a> Node<'a> {
    fn of(program: &'a Program, site: Site) -> Option<Self> {
        let Metadata::Numbered(number) = program.instruction(site)?.attachment(MetadataKind::Dbg)? else { return None };
        Self::numbered(program.module(site.symbol), *number)
    }

    fn file(&self) -> Option<&'a [u8]> {
        self.node("scope")?.node("file")?.field("filename")?.split_str("\"").nth(1)
    }

    fn place(&self) -> Option<String> {
        let name = printable(self.file()?);
        // Line zero marks code that the compiler made up.
        let line = self.number("line").filter(|&line| line > 0)?;
        Some(self.number("column").map_or(format!("{name}:{line}"), |column| format!("{name}:{line}:{column}")))
    }

    fn numbered(module: &'a Module, number: u32) -> Option<Self> {
        let MetadataNode::Specialized(place) = module.metadata.get(number)? else { return None };
        Some(Self { module, text: module.source.text.get(place.clone())? })
    }

    /// The text from the field's value on.
    fn field(&self, name: &str) -> Option<&'a [u8]> {
        ["(", ", "].iter().find_map(|before| Some(self.text.split_once_str(&format!("{before}{name}: "))?.1))
    }

    fn number(&self, name: &str) -> Option<u32> {
        self.field(name)?.split(|byte| b",)".contains(byte)).next()?.to_str().ok()?.trim_start_matches('!').parse().ok()
    }

    fn node(&self, name: &str) -> Option<Self> {
        Self::numbered(self.module, self.number(name)?)
    }
}
