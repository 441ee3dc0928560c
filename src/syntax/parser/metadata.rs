//! Metadata, attachments and debug records.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Parsed, Parser, Symbol};
use crate::ir::{Attachment, DebugRecord, Metadata, MetadataNode, Name, Span};
use crate::syntax::Diagnostic;
use crate::syntax::lexer::Token;

/// The numbered nodes that the text refers to. Debug information makes these most of the names in a file.
#[derive(Default)]
pub(super) struct NodeUses {
    /// Each with its place in the text. The first use of each node is among them.
    uses: Vec<(u32, Range<u32>)>,
    /// By number, as far as a text of this length is likely to count.
    is_listed: Vec<bool>,
}

impl NodeUses {
    pub fn new(text: &[u8]) -> Self {
        Self { uses: Vec::new(), is_listed: vec![false; text.len() / "!1000 = !{!999}\n".len()] }
    }

    #[inline]
    pub fn add(&mut self, number: u32, place: Range<u32>) {
        if self.is_listed.get_mut(number as usize).is_none_or(|is_listed| !std::mem::replace(is_listed, true)) {
            self.uses.push((number, place));
        }
    }
}

impl Parser<'_> {
    /// `!7 = ...`
    pub(super) fn metadata_definition(&mut self) -> Parsed<()> {
        if let Some(number) = self.numeral.filter(|number| self.module.metadata.get(*number).is_none())
            && let Some(node) = self.printed_definition()
        {
            self.module.metadata.get_or_insert_with(number, || node);
            return Ok(());
        }
        let start = self.start;
        let number = self.number_after_sigil(Token::MetadataNumber)?;
        if self.module.metadata.get(number).is_some() {
            return Err(self.error_at(start, Symbol::Metadata(number).defined_twice()));
        }
        self.expect(Token::Equals)?;
        self.eat_word("metadata");
        let node = self.node()?;
        self.module.metadata.get_or_insert_with(number, || node);
        Ok(())
    }

    /// `!name = !{...}`
    pub(super) fn named_metadata(&mut self) -> Parsed<()> {
        let name = Name::from(self.name(Token::MetadataName)?);
        self.expect(Token::Equals)?;
        self.expect(Token::Bang)?;
        let nodes = self.list(Token::OpenBrace, Self::node_reference)?;
        self.module.named_metadata.push((name, nodes));
        Ok(())
    }

    /// `!kind !node`
    pub(super) fn attachment(&mut self) -> Parsed<Attachment> {
        let kind = (&*self.name(Token::MetadataName)?).into();
        Ok(Attachment { kind, node: self.node_reference()? })
    }

    pub(super) fn debug_record(&mut self) -> Parsed<DebugRecord> {
        let start = self.start;
        let (kind, count) = match self.expect(Token::DebugRecord)? {
            b"#dbg_value" => ("dbg_value", 4),
            b"#dbg_declare" => ("dbg_declare", 4),
            b"#dbg_declare_value" => ("dbg_declare_value", 4),
            b"#dbg_assign" => ("dbg_assign", 7),
            b"#dbg_label" => ("dbg_label", 2),
            _ => return Err(self.error_at(start, "there is no such debug record")),
        };
        let arguments = self.list(Token::OpenParen, Self::metadata)?;
        if arguments.len() != count {
            return Err(self.error_at(start, format!("`#{kind}` takes {count} arguments")));
        }
        Ok(DebugRecord { kind, arguments })
    }

    pub(super) fn metadata(&mut self) -> Parsed<Metadata> {
        // Before 2015, each element of a node had this for its type.
        self.eat_word("metadata");
        match self.token {
            Token::Bang if self.peek().0 == Token::String => {
                self.advance();
                self.string().map(Metadata::String)
            }
            Token::Bang | Token::MetadataNumber | Token::MetadataName => self.node_reference(),
            Token::Word if self.word == "null" => self.expect(Token::Word).map(|_| Metadata::Null),
            _ => self.nested(Self::operand).map(|value| Metadata::Value(value.into())),
        }
    }

    fn node_reference(&mut self) -> Parsed<Metadata> {
        if self.token != Token::MetadataNumber {
            return Ok(Metadata::Inline(self.nested(Self::node)?.into()));
        }
        let start = self.start;
        let number = self.number_after_sigil(Token::MetadataNumber)?;
        if self.standalone {
            return Err(self.error_at(start, Symbol::Metadata(number).not_defined()));
        }
        self.node_uses.add(number, start as u32..self.previous_end as u32);
        Ok(Metadata::Numbered(number))
    }

    pub(super) fn report_missing_nodes(&mut self) {
        let mut reported = FxHashSet::default();
        for (number, place) in std::mem::take(&mut self.node_uses.uses) {
            if self.module.metadata.get(number).is_none() && reported.insert(number) {
                let span = Span { end: place.end, ..self.span_from(place.start as usize) };
                self.errors.push(Diagnostic::new(span, Symbol::Metadata(number).not_defined()));
            }
        }
    }

    fn node(&mut self) -> Parsed<MetadataNode> {
        let start = self.start;
        let distinct = self.eat_word("distinct");
        if self.eat(Token::Bang) {
            return Ok(MetadataNode::Tuple { distinct, elements: self.list(Token::OpenBrace, Self::metadata)? });
        }
        match self.expect(Token::MetadataName)? {
            b"!DIArgList" => self.list(Token::OpenParen, Self::metadata).map(MetadataNode::Arguments),
            [b'!', b'D', b'I', ..] | b"!GenericDINode" => {
                self.list(Token::OpenParen, Self::skip_field)?;
                Ok(MetadataNode::Specialized(start..self.previous_end))
            }
            _ => Err(self.error_at(start, "there is no such kind of metadata node")),
        }
    }

    /// Passes over one field of debug information, noting the nodes and globals that it names.
    fn skip_field(&mut self) -> Parsed<()> {
        self.eat(Token::Label);
        loop {
            let is_enumerator = self.word.starts_with(char::is_uppercase) || matches!(self.word, "true" | "false");
            if is_enumerator || matches!(self.token, Token::Integer | Token::String) {
                self.advance();
            } else if self.token == Token::OpenBrace {
                self.list(Token::OpenBrace, Self::metadata)?;
            } else {
                self.metadata()?;
            }
            if !self.eat(Token::Bar) {
                return Ok(());
            }
        }
    }
}
