//! Shortcuts through metadata that is spaced as LLVM prints it, which can be two thirds of a file.
//!
//! They make no tokens. Each takes a part of what the grammar does, and leaves anything else to that.

use super::Parser;
use super::cursor::fitted_from;
use crate::ir::{Attachment, Metadata, MetadataKind, MetadataNode};
use crate::syntax::lexer::{Token, ascii};
use crate::syntax::names::canonical_string;
use crate::syntax::scan::{Class, DIGITS, run, short_number};

const KIND: &Class = &[b'a'..=b'z', b'.'..=b'.'];
const LETTERS: &Class = &[b'a'..=b'z', b'A'..=b'Z'];
const ENUMERATOR: &Class = &[b'a'..=b'z', b'A'..=b'Z', b'0'..=b'9', b'_'..=b'_'];

impl<'a> Parser<'a> {
    /// `, !kind !7`, as often as it is there.
    pub(super) fn printed_attachments(&mut self, attachments: &mut Vec<Attachment>) -> Option<()> {
        let mut rest = self.printed_attachment(self.ahead(Token::Comma)?, attachments)?;
        while let Some(after) = rest.strip_prefix(b",").and_then(|next| self.printed_attachment(next, attachments)) {
            rest = after;
        }
        self.resume_at(rest);
        Some(())
    }

    #[inline(always)]
    fn printed_attachment(&mut self, text: &'a [u8], attachments: &mut Vec<Attachment>) -> Option<&'a [u8]> {
        let name = text.strip_prefix(b" !")?;
        let after = past(name, KIND)?;
        let (number, rest) = self.printed_node(after.strip_prefix(b" ")?)?;
        let kind = match &name[..name.len() - after.len()] {
            b"dbg" => MetadataKind::Dbg,
            kind => ascii(kind).into(),
        };
        attachments.push(Attachment { kind, node: Metadata::Numbered(number) });
        Some(rest)
    }

    /// What follows the number of a node that is being defined.
    pub(super) fn printed_definition(&mut self) -> Option<MetadataNode> {
        let whole = self.ahead(Token::MetadataNumber)?.strip_prefix(b" = ")?;
        let (distinct, text) = whole.strip_prefix(b"distinct ").map_or((false, whole), |rest| (true, rest));
        let (node, rest) = match text {
            [b'!', b'{', elements @ ..] => {
                let (elements, rest) = self.printed_elements(elements)?;
                (MetadataNode::Tuple { distinct, elements }, rest)
            }
            [b'!', b'D', b'I', kind @ ..] if !kind.starts_with(b"ArgList") => {
                let rest = self.past_fields(past(kind, LETTERS)?.strip_prefix(b"(")?)?;
                (MetadataNode::Specialized(self.offset(whole)..self.offset(rest)), rest)
            }
            _ => return None,
        };
        self.resume_at(rest);
        Some(node)
    }

    /// `!1, !"name"}`
    fn printed_elements(&mut self, mut rest: &'a [u8]) -> Option<(Vec<Metadata>, &'a [u8])> {
        self.spare_nodes.clear();
        loop {
            let (element, after) = match rest {
                [b'!', b'"', inside @ ..] => {
                    let end = memchr::memchr(b'"', inside)?;
                    (Metadata::String(canonical_string(&inside[..end]).into()), &inside[end + 1..])
                }
                _ => self.printed_node(rest).map(|(number, after)| (Metadata::Numbered(number), after))?,
            };
            self.spare_nodes.push(element);
            rest = match after {
                [b',', b' ', next @ ..] => next,
                _ => return after.strip_prefix(b"}").map(|rest| (fitted_from(&mut self.spare_nodes), rest)),
            };
        }
    }

    /// `line: 3, scope: !7, name: "f", flags: A | B)`
    #[inline(always)]
    fn past_fields(&mut self, text: &'a [u8]) -> Option<&'a [u8]> {
        let mut rest = past_label(text)?;
        loop {
            rest = match rest {
                [b'!', ..] => self.printed_node(rest)?.1,
                [b'"', inside @ ..] => &inside[memchr::memchr(b'"', inside)? + 1..],
                [b'A'..=b'Z', ..] => past(rest, ENUMERATOR)?,
                [b't', b'r', b'u', b'e', after @ ..] | [b'f', b'a', b'l', b's', b'e', after @ ..] => after,
                _ => past(rest, DIGITS)?,
            };
            rest = match rest {
                [b',', b' ', field @ ..] => past_label(field)?,
                [b' ', b'|', b' ', flag @ ..] => flag,
                _ => return rest.strip_prefix(b")"),
            };
        }
    }

    /// The text after the current token, if that is `token`.
    #[inline(always)]
    fn ahead(&self, token: Token) -> Option<&'a [u8]> {
        (self.token == token && !self.standalone).then(|| &self.text[self.end..])
    }

    /// Notes the use of the node that `text` starts with, and gives what follows.
    #[inline(always)]
    fn printed_node(&mut self, text: &'a [u8]) -> Option<(u32, &'a [u8])> {
        let (number, digits) = short_number(text.strip_prefix(b"!")?)?;
        self.node_uses.add(number);
        Some((number, &text[1 + digits..]))
    }

    fn offset(&self, rest: &[u8]) -> usize {
        self.text.len() - rest.len()
    }

    fn resume_at(&mut self, rest: &[u8]) {
        self.jump(self.offset(rest));
    }
}

#[inline(always)]
fn past_label(text: &[u8]) -> Option<&[u8]> {
    past(text, LETTERS)?.strip_prefix(b": ")
}

/// What follows up to 31 bytes of a class.
#[inline(always)]
fn past<'t>(text: &'t [u8], class: &Class) -> Option<&'t [u8]> {
    let mut length = run(text, class).filter(|length| *length > 0)?;
    if length == 16 {
        length += run(&text[16..], class).filter(|more| *more < 16)?;
    }
    Some(&text[length..])
}
