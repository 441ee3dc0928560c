//! The token at a place in the text.
//!
//! The commonest are found without the patterns of [`Token`], which saves a sixth of the time to read a large file.

use logos::Logos;

use super::lexer::{Token, ascii};
use super::scan::{Class, DIGITS, run, short_number};

const BLANKS: &Class = &[b' '..=b' ', b'\n'..=b'\n'];
const WORD: &Class = &[b'a'..=b'z', b'0'..=b'9', b'_'..=b'_'];
const NAME: &Class = &[b'a'..=b'z', b'0'..=b'9', b'_'..=b'_', b'A'..=b'Z', b'-'..=b'.', b'$'..=b'$'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lexeme<'a> {
    pub token: Token,
    pub start: usize,
    pub end: usize,
    /// Its text if it is a word, else empty.
    pub word: &'a str,
    /// That of `7`, `%7` or `!7`, where it was read on the way.
    pub number: Option<u32>,
}

impl<'a> Lexeme<'a> {
    /// The first from `position` on. The end of the text starts at `position`.
    pub fn any(text: &'a [u8], position: usize) -> Self {
        let mut lexer = Token::lexer(text);
        lexer.bump(position);
        let token = lexer.next().map_or(Token::End, |token| token.unwrap_or(Token::Invalid));
        let start = if token == Token::End { position } else { lexer.span().start };
        let word = if token == Token::Word { ascii(lexer.slice()) } else { "" };
        Self { token, start, end: lexer.span().end, word, number: None }
    }

    /// The same, if it is short and of a common kind.
    #[inline(always)]
    pub fn common(text: &'a [u8], position: usize) -> Option<Self> {
        let window: &[u8; 64] = text.get(position..)?.first_chunk()?;
        // The mask changes no value, and spares the tests of bounds below.
        let blanks = if window[0] == b'\n' { run(window, BLANKS)? & 31 } else { usize::from(window[0] == b' ') };
        let (text, start) = (&window[blanks..], position + blanks);
        let (token, length, number) = match (text[0], text[1]) {
            (b',', _) => (Token::Comma, 1, None),
            (b'=', _) => (Token::Equals, 1, None),
            (b'(', _) => (Token::OpenParen, 1, None),
            (b')', _) => (Token::CloseParen, 1, None),
            (b'[', _) => (Token::OpenBracket, 1, None),
            (b']', _) => (Token::CloseBracket, 1, None),
            (b'{', _) => (Token::OpenBrace, 1, None),
            (b'}', _) => (Token::CloseBrace, 1, None),
            (b'!', b'{' | b'"') => (Token::Bang, 1, None),
            (sigil @ (b'%' | b'!'), b'0'..=b'9') => {
                let (number, digits) = short_number(&text[1..])?;
                (if sigil == b'%' { Token::Local } else { Token::MetadataNumber }, 1 + digits, Some(number))
            }
            (b'0'..=b'9', _) => {
                let (number, digits) = short_number(text)?;
                (Token::Integer, whole(text, digits)?, Some(number))
            }
            (b'%', b'a'..=b'z' | b'.') => (Token::Local, whole(text, 1 + run(&text[1..], NAME)?)?, None),
            (b'!', b'A'..=b'Z') => (Token::MetadataName, whole(text, 1 + run(&text[1..], NAME)?)?, None),
            // A zero here may start a number, as in `u0x1F`.
            (b'a'..=b'z', b'0') => return None,
            (b'i', b'1'..=b'9') => (Token::Word, whole(text, 1 + run(&text[1..], DIGITS)?)?, None),
            (b'a'..=b'z', _) => (Token::Word, whole(text, run(text, WORD)?)?, None),
            _ => return None,
        };
        // SAFETY: the classes of a word have only ASCII. To test that again would add 2% to the work of reading.
        let word = if token == Token::Word { unsafe { str::from_utf8_unchecked(&text[..length]) } } else { "" };
        Some(Self { token, start, end: start + length, word, number })
    }
}

/// `length`, if what comes after that much cannot make another token of it.
#[inline(always)]
fn whole(text: &[u8], length: usize) -> Option<usize> {
    matches!(text[length], b' ' | b'\n' | b'\r' | b',' | b'(' | b')' | b']').then_some(length)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::names::as_number;

    #[test]
    fn a_common_token_is_what_the_patterns_make_of_it() {
        let bytes = "%!,=()[]{}ifux09A_-.:+\\\"$ \n".split_inclusive(|_| true);
        let pieces: Vec<_> = bytes.chain(["1234567", "getelementptr", "               "]).collect();
        let mut texts = vec![String::new()];
        for _ in 0..4 {
            texts = texts.iter().flat_map(|text| pieces.iter().map(move |piece| format!("{text}{piece}"))).collect();
        }
        let mut count = 0;
        for text in texts.iter().map(|text| format!("{text:64}")) {
            let Some(common) = Lexeme::common(text.as_bytes(), 0) else { continue };
            assert_eq!(Lexeme { number: None, ..common }, Lexeme::any(text.as_bytes(), 0), "{text}");
            let digits = text[common.start..common.end].trim_start_matches(['%', '!']);
            assert!(common.number.is_none_or(|number| Some(number) == as_number(digits.as_bytes())), "{text}");
            count += 1;
        }
        assert!(count > texts.len() / 4);
    }
}
