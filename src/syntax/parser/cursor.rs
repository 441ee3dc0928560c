//! Moving through the tokens, and the pieces of grammar that every part shares.

use std::borrow::Cow;
use std::str::FromStr;

use super::scope::LocalName;
use super::{Parsed, Parser};
use crate::ir::{Name, Span, printable};
use crate::syntax::lexeme::Lexeme;
use crate::syntax::lexer::{Token, ascii};
use crate::syntax::names::{as_number, canonical_name, canonical_string};
use crate::syntax::{Diagnostic, limits};

/// A list while it is read.
pub(super) type Few<T> = smallvec::SmallVec<[T; 8]>;

/// A module has very many short lists, so none has room to spare.
pub(super) fn fitted<T>(items: impl ExactSizeIterator<Item = T>) -> Vec<T> {
    let mut list = Vec::with_capacity(items.len());
    list.extend(items);
    list
}

/// It leaves `spare` empty, with its room.
pub(super) fn fitted_from<T>(spare: &mut Vec<T>) -> Vec<T> {
    let mut list = Vec::with_capacity(spare.len());
    list.append(spare);
    list
}

impl<'a> Parser<'a> {
    #[inline(never)]
    pub(super) fn advance(&mut self) {
        self.previous_end = self.end;
        match Lexeme::common(self.text, self.end) {
            Some(next) => self.arrive_at(next),
            None => self.advance_by_patterns(),
        }
    }

    #[inline(never)]
    fn advance_by_patterns(&mut self) {
        self.arrive_at(Lexeme::any(self.text, self.end));
    }

    #[inline(always)]
    fn arrive_at(&mut self, next: Lexeme<'a>) {
        Lexeme { token: self.token, start: self.start, end: self.end, word: self.word, number: self.numeral } = next;
    }

    pub(super) fn jump(&mut self, position: usize) {
        self.end = position;
        self.advance();
    }

    /// The token after the current one, and its text.
    pub(super) fn peek(&self) -> (Token, &'a [u8]) {
        let next = Lexeme::any(self.text, self.end);
        (next.token, &self.text[next.start..next.end])
    }

    /// The text of the current token.
    pub(super) fn spelling(&self) -> &'a [u8] {
        &self.text[self.start..self.end]
    }

    /// From `start` to the end of the last token that was taken.
    pub(super) fn span_from(&self, start: usize) -> Span {
        let line = self.lines.line_of(start);
        Span { start: start as u32, end: self.previous_end.max(start) as u32, line }
    }

    pub(super) fn token_span(&self) -> Span {
        let end = if self.token == Token::End { self.start } else { self.end };
        Span { end: end as u32, ..self.span_from(self.start) }
    }

    #[cold]
    pub(super) fn error(&self, message: impl Into<String>) -> Box<Diagnostic> {
        Diagnostic::new(self.token_span(), message).into()
    }

    #[cold]
    pub(super) fn error_at(&self, start: usize, message: impl Into<String>) -> Box<Diagnostic> {
        Diagnostic::new(self.span_from(start), message).into()
    }

    #[cold]
    pub(super) fn expected(&self, what: &str) -> Box<Diagnostic> {
        let rest = &self.text[self.start..];
        let found = match self.token {
            Token::End => Token::End.description().into(),
            Token::Invalid if self.spelling().contains(&b'"') => "a string with no closing quote".into(),
            Token::Invalid if rest.starts_with(b"\x1b[") => "a terminal's color code".into(),
            Token::Invalid if !rest[0].is_ascii_graphic() => match bstr::decode_utf8(rest).0 {
                Some(character) => format!("the character U+{:04X}", u32::from(character)),
                None => format!("the byte 0x{:02X}", rest[0]),
            },
            _ => format!("`{}`", printable(&rest[..self.spelling().len().min(40)])),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    pub(super) fn eat(&mut self, token: Token) -> bool {
        let found = self.token == token;
        if found {
            self.advance();
        }
        found
    }

    /// Returns the token's text.
    pub(super) fn expect(&mut self, token: Token) -> Parsed<&'a [u8]> {
        let text = self.spelling();
        if self.eat(token) { Ok(text) } else { Err(self.expected(token.description())) }
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.word == word && self.eat(Token::Word)
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub(super) fn eat_one_of(&mut self, words: &[&'static str]) -> Option<&'static str> {
        words.iter().copied().find(|word| self.eat_word(word))
    }

    pub(super) fn eat_keyword<K: FromStr>(&mut self) -> Option<K> {
        self.word.parse().ok().inspect(|_| self.advance())
    }

    pub(super) fn keyword<K: FromStr>(&mut self, what: &str) -> Parsed<K> {
        self.eat_keyword().ok_or_else(|| self.expected(what))
    }

    /// Takes a comma, unless it starts an instruction's metadata.
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        let starts_metadata = || match self.text[self.end..] {
            [b' ', b'!', b'a'..=b'z', ..] => true,
            [b' ', b'[' | b'a'..=b'z', ..] => false,
            _ => self.peek().0 == Token::MetadataName,
        };
        self.token == Token::Comma && !starts_metadata() && self.eat(Token::Comma)
    }

    pub(super) fn number<N: FromStr>(&mut self) -> Parsed<N> {
        self.number_in(Token::Integer, |text| ascii(text).parse().ok())
    }

    /// The number in `!7` or `#7`.
    pub(super) fn number_after_sigil(&mut self, token: Token) -> Parsed<u32> {
        self.eat_numeral(token).map_or_else(|| self.number_in(token, |text| as_number(&text[1..])), Ok)
    }

    /// Takes a token whose number is known already.
    #[inline(always)]
    pub(super) fn eat_numeral(&mut self, token: Token) -> Option<u32> {
        self.numeral.filter(|_| self.eat(token))
    }

    #[inline(always)]
    fn number_in<N>(&mut self, token: Token, read: impl FnOnce(&[u8]) -> Option<N>) -> Parsed<N> {
        let start = self.start;
        read(self.expect(token)?).ok_or_else(|| self.error_at(start, "this number is out of range"))
    }

    pub(super) fn string(&mut self) -> Parsed<Name> {
        let quoted = self.expect(Token::String)?;
        Ok(canonical_string(&quoted[1..quoted.len() - 1]).into())
    }

    /// The name in a token that starts with a sigil.
    pub(super) fn name(&mut self, token: Token) -> Parsed<Cow<'a, str>> {
        Ok(canonical_name(&self.expect(token)?[1..]))
    }

    #[inline]
    pub(super) fn local_name(&mut self) -> Parsed<LocalName<'a>> {
        if let Some(number) = self.eat_numeral(Token::Local) {
            return Ok(LocalName::Number(number));
        }
        Ok(LocalName::of(&self.expect(Token::Local)?[1..]))
    }

    pub(super) fn in_parentheses<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(Token::OpenParen)?;
        let result = inside(self)?;
        self.expect(Token::CloseParen)?;
        Ok(result)
    }

    pub(super) fn after_comma<T>(&mut self, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(Token::Comma)?;
        item(self)
    }

    /// Items with commas between them, inside the bracket `open` and its partner.
    pub(super) fn list<T>(&mut self, open: Token, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let close = match open {
            Token::OpenParen => Token::CloseParen,
            Token::OpenBracket => Token::CloseBracket,
            Token::OpenBrace => Token::CloseBrace,
            _ => Token::CloseAngle,
        };
        self.expect(open)?;
        let mut items = Few::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(Token::Comma) {
                return Err(self.expected(&format!("`,` or {}", close.description())));
            }
            items.push(item(self)?);
        }
        Ok(fitted(items.drain(..)))
    }

    /// Every cycle in the grammar goes through here, so that no text can overflow the stack.
    pub(super) fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return Err(self.error(format!("this is nested deeper than the limit of {} levels", limits::NESTING)));
        }
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        result
    }

    /// The number after the word `align`.
    pub(super) fn alignment(&mut self) -> Parsed<u64> {
        let start = self.start;
        match self.eat_numeral(Token::Integer).map_or_else(|| self.number(), |small| Ok(u64::from(small)))? {
            align if align.is_power_of_two() && align <= 1 << 32 => Ok(align),
            _ => Err(self.error_at(start, "an alignment must be a power of two, and at most 4294967296")),
        }
    }
}
