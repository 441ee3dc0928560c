//! Shortcuts through metadata that is spaced as LLVM prints it, which can be two thirds of a file.
//!
//! They make no tokens. Each takes a part of what the grammar does, and leaves anything else to that.

use super::Parser;
use crate::ir::{Attachment, Metadata};
use crate::syntax::lexer::{Token, ascii};
use crate::syntax::names::leading_number;

impl<'a> Parser<'a> {
    /// `, !kind !7`
    pub(super) fn printed_attachment(&mut self) -> Option<Attachment> {
        let name = self.ahead(Token::Comma)?.strip_prefix(b" !")?;
        let after = past(name, |byte| byte.is_ascii_lowercase() || *byte == b'.')?;
        let (number, rest) = self.printed_node(after.strip_prefix(b" ")?)?;
        self.resume_at(rest);
        Some(Attachment { kind: ascii(&name[..name.len() - after.len()]).into(), node: Metadata::Numbered(number) })
    }

    /// `(line: 3, scope: !7, name: "f", flags: A | B)`
    pub(super) fn skip_printed_fields(&mut self) -> Option<()> {
        let mut rest = past_label(self.ahead(Token::OpenParen)?)?;
        loop {
            rest = match rest {
                [b'!', ..] => self.printed_node(rest)?.1,
                [b'"', inside @ ..] => &inside[memchr::memchr(b'"', inside)? + 1..],
                [b'A'..=b'Z', ..] => past(rest, |byte| byte.is_ascii_alphanumeric() || *byte == b'_')?,
                [b't', b'r', b'u', b'e', after @ ..] | [b'f', b'a', b'l', b's', b'e', after @ ..] => after,
                _ => past(rest, u8::is_ascii_digit)?,
            };
            rest = match rest {
                [b',', b' ', field @ ..] => past_label(field)?,
                [b' ', b'|', b' ', flag @ ..] => flag,
                _ => return rest.strip_prefix(b")").map(|rest| self.resume_at(rest)),
            };
        }
    }

    /// The text after the current token, if that is `token`.
    #[inline(always)]
    fn ahead(&self, token: Token) -> Option<&'a [u8]> {
        (self.token == token && !self.standalone).then(|| self.lexer.remainder())
    }

    /// Notes the use of the node that `text` starts with, and gives what follows.
    #[inline(always)]
    fn printed_node(&mut self, text: &'a [u8]) -> Option<(u32, &'a [u8])> {
        let (number, rest) = leading_number(text.strip_prefix(b"!")?)?;
        let offset = |rest: &[u8]| (self.text.len() - rest.len()) as u32;
        self.node_uses.add(number, offset(text)..offset(rest));
        Some((number, rest))
    }

    fn resume_at(&mut self, rest: &[u8]) {
        self.lexer.bump(self.lexer.remainder().len() - rest.len());
        self.advance();
    }
}

#[inline(always)]
fn past_label(text: &[u8]) -> Option<&[u8]> {
    past(text, u8::is_ascii_alphabetic)?.strip_prefix(b": ")
}

/// What follows one or more bytes of a class.
#[inline(always)]
fn past(text: &[u8], is_member: impl Fn(&u8) -> bool) -> Option<&[u8]> {
    text.iter().position(|byte| !is_member(byte)).filter(|length| *length > 0).map(|length| &text[length..])
}
