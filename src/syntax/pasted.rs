//! Reads IR as people come by it: from a web page, from Compiler Explorer, or from a log of `opt`.
//!
//! The text itself is mended, line for line, so that an optimizer can be given it too.

use std::ops::Range;

use bstr::ByteSlice;
use logos::Logos;

use super::lexer::Token;
use super::{Diagnostic, ParseError, dangling, parse};
use crate::ir::{Module, Span};

const NO_BREAK_SPACE: &str = "\u{a0}";
const BANNER: &str = "*** IR Dump ";

/// A module, and a sentence on each liberty that was taken with its text.
pub struct Pasted {
    pub module: Module,
    pub notes: Vec<String>,
}

/// With `marks_gaps`, a promise whose metadata is missing leaves a mark, which weakens a comparison.
pub fn parse_pasted(name: &str, text: Vec<u8>, marks_gaps: bool) -> Result<Pasted, ParseError> {
    let mut notes = Vec::new();
    let text = without_banners(with_plain_spaces(with_line_feeds(text), &mut notes));
    let parsed = parse(name, text).or_else(|error| {
        let Some(mended) = dangling::mend(&error.file.text, marks_gaps) else { return Err(error) };
        notes.push(mended.note);
        parse(name, mended.text)
    });
    parsed.map(|module| Pasted { module, notes }).map_err(as_error_in_log)
}

/// Lines that end in a carriage return alone would all count as the first.
fn with_line_feeds(mut text: Vec<u8>) -> Vec<u8> {
    if !text.contains(&b'\n') {
        unquoted(&text, "\r").into_iter().for_each(|at| text[at] = b'\n');
    }
    text
}

fn with_plain_spaces(text: Vec<u8>, notes: &mut Vec<String>) -> Vec<u8> {
    let places = unquoted(&text, NO_BREAK_SPACE);
    let Some(line) = places.first().map(|&first| line_of(&text, first)) else { return text };
    notes.push(format!("non-breaking spaces (U+00A0) are read as spaces; the first is on line {line}"));
    edited(&text, places.into_iter().map(|at| (at..at + NO_BREAK_SPACE.len(), " ".into())))
}

/// Where some white space occurs between tokens, and so not in a string.
fn unquoted(text: &[u8], space: &str) -> Vec<usize> {
    let mut tokens = Token::lexer(text).spanned().map(|(_, span)| span).peekable();
    let is_between = |at: &usize| {
        while tokens.next_if(|token| token.end <= *at).is_some() {}
        tokens.peek().is_none_or(|token| *at < token.start)
    };
    text.find_iter(space).filter(is_between).collect()
}

/// They become comments, as newer versions of LLVM write them.
fn without_banners(text: Vec<u8>) -> Vec<u8> {
    let bare: Vec<_> = banners(&text).filter(|banner| !text[banner.clone()].trim_start().starts_with(b";")).collect();
    if bare.is_empty() {
        text
    } else {
        edited(&text, bare.into_iter().map(|line| (line.start..line.start, "; ".into())))
    }
}

/// The lines that announce a dump.
fn banners(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    text.find_iter(BANNER).filter_map(|at| {
        let blank = text[..at].iter().rev().take_while(|byte| b"; \t".contains(byte)).count();
        let end = text[at..].find_byte(b'\n').map_or(text.len(), |length| at + length);
        matches!(text[..at - blank], [] | [.., b'\n'] | [0xef, 0xbb, 0xbf]).then_some(at - blank..end)
    })
}

fn as_error_in_log(mut error: ParseError) -> ParseError {
    let text = &error.file.text;
    match &banners(text).collect::<Vec<_>>()[..] {
        [] => {}
        [_] => {
            let undefined = error.errors.iter_mut().find(|own| own.message.ends_with("is not defined"));
            undefined
                .into_iter()
                .for_each(|own| own.message += ": a dump has all of a module only under `-print-module-scope`");
        }
        all @ [_, second, ..] => {
            let span = Span { start: second.start as u32, end: second.end as u32, line: line_of(text, second.start) };
            let message = format!(
                "this is a log of {} dumps, as `-print-after-all` writes, and not one module. To find a wrong pass, give \
                 the original input to `mayhap bisect FILE --passes PIPELINE`; or put two dumps in two files, and \
                 `mayhap compare` those",
                all.len()
            );
            error.errors = vec![Diagnostic::new(span, message)];
        }
    }
    error
}

fn line_of(text: &[u8], offset: usize) -> u32 {
    text[..offset].find_iter("\n").count() as u32 + 1
}

/// The ranges are in order, and apart. Their line breaks stay.
pub(super) fn edited(text: &[u8], edits: impl Iterator<Item = (Range<usize>, String)>) -> Vec<u8> {
    let (mut result, mut kept) = (Vec::new(), 0);
    for (range, replacement) in edits {
        result.extend(&text[kept..range.start]);
        result.extend(replacement.bytes().chain(text[range.clone()].iter().copied().filter(|&byte| byte == b'\n')));
        kept = range.end;
    }
    result.extend(&text[kept..]);
    result
}
