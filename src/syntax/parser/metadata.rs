//! Metadata, attachments and debug records.

use rustc_hash::FxHashSet;

use super::{Parsed, Parser, Symbol};
use crate::ir::{Attachment, DebugRecord, Metadata, MetadataNode, Name};
use crate::syntax::lexer::Token;
use crate::syntax::names::as_number;

/// The numbered nodes that the text refers to. Debug information makes these most of the names in a file.
pub(super) struct NodeUses {
    /// By number, below a `limit` that a text of this length is unlikely to count to.
    is_used: Vec<bool>,
    limit: usize,
    far: Vec<u32>,
}

impl NodeUses {
    pub fn new(text: &[u8]) -> Self {
        Self { is_used: Vec::new(), limit: text.len() / "!1000 = !{!999}\n".len(), far: Vec::new() }
    }

    #[inline(always)]
    pub fn add(&mut self, number: u32) {
        match self.is_used.get_mut(number as usize) {
            Some(is_used) => *is_used = true,
            None => self.add_higher(number),
        }
    }

    #[cold]
    fn add_higher(&mut self, number: u32) {
        if number as usize >= self.limit {
            return self.far.push(number);
        }
        self.is_used.resize(number as usize + number as usize / 8 + 1, false);
        self.is_used[number as usize] = true;
    }

    fn numbers(&self) -> impl Iterator<Item = u32> {
        (0..)
            .zip(&self.is_used)
            .filter_map(|(number, is_used)| is_used.then_some(number))
            .chain(self.far.iter().copied())
    }
}

impl Parser<'_> {
    /// `!7 = ...`
    pub(super) fn metadata_definition(&mut self) -> Parsed<()> {
        // The functions come first, and name nearly the last node.
        self.module.metadata.make_room(self.node_uses.is_used.len());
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
        self.node_uses.add(number);
        Ok(Metadata::Numbered(number))
    }

    pub(super) fn report_missing_nodes(&mut self) {
        let mut missing: FxHashSet<_> =
            self.node_uses.numbers().filter(|number| self.module.metadata.get(*number).is_none()).collect();
        self.jump(0);
        while !missing.is_empty() && self.token != Token::End {
            let number = (self.token == Token::MetadataNumber).then(|| as_number(&self.spelling()[1..])).flatten();
            if let Some(number) = number.filter(|number| missing.remove(number)) {
                self.errors.push(*self.error(Symbol::Metadata(number).not_defined()));
            }
            self.advance();
        }
        debug_assert!(missing.is_empty(), "each use of a node is a token");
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
