//! The text that a module was read from, and places in it.

use bstr::ByteSlice;

/// A range of bytes, and the line that it starts on, counted from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
    pub line: u32,
}

#[derive(Debug, Default)]
pub struct Source {
    /// The file's name, as reports show it.
    pub name: String,
    pub text: Vec<u8>,
}

impl Source {
    pub fn bytes(&self, span: Span) -> &[u8] {
        self.text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    /// The text of `span` on one line, safe to show.
    pub fn excerpt(&self, span: Span) -> String {
        printable(&bstr::join(" ", self.bytes(span).lines().map(|line| line.trim())))
    }

    /// Where the line that holds the start of `span` begins.
    pub fn line_start(&self, span: Span) -> usize {
        self.bytes(Span { start: 0, end: span.start, ..span }).rfind_byte(b'\n').map_or(0, |end| end + 1)
    }

    /// Counted in characters, from 1.
    pub fn column(&self, span: Span) -> usize {
        let before = self.bytes(Span { start: self.line_start(span) as u32, end: span.start, ..span });
        String::from_utf8_lossy(before).chars().count() + 1
    }
}

/// `bytes` as text that cannot steer a terminal.
pub fn printable(bytes: &[u8]) -> String {
    let visible = |character: char| match character {
        '\t' => ' ',
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    bytes.chars().map(visible).collect()
}
