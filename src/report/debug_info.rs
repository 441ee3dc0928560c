//! The place in a C, C++ or Rust file that debug information gives an instruction.

use bstr::ByteSlice;

use crate::ir::{Metadata, MetadataKind, MetadataNode, Module, printable};
use crate::lower::{Program, Site};

/// Such as `program.c:12:5`.
pub fn source_location(program: &Program, site: Site) -> Option<String> {
    let module = program.module(site.symbol);
    let Metadata::Numbered(number) = program.instruction(site)?.attachment(MetadataKind::Dbg)? else { return None };
    let location = Node::numbered(module, *number)?;
    let file = location.node("scope")?.node("file")?;
    let name = printable(file.field("filename")?.split_str("\"").nth(1)?);
    // Line zero marks code that the compiler made up.
    let line = location.number("line").filter(|&line| line > 0)?;
    Some(location.number("column").map_or(format!("{name}:{line}"), |column| format!("{name}:{line}:{column}")))
}

/// One of the nodes that the parser keeps as text, such as `!DILocation(line: 3, scope: !7)`.
struct Node<'a> {
    module: &'a Module,
    text: &'a [u8],
}

impl<'a> Node<'a> {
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
