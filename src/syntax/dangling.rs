//! Mends a text that refers to metadata which it does not define, as Compiler Explorer's filters leave it.

use std::collections::BTreeSet;
use std::ops::Range;

use bstr::ByteSlice;
use logos::Logos;

use super::lexer::Token;
use super::pasted::edited;
use crate::ir::printable;

/// Starts the kind of the attachment that stands where a promise was lost, as in `!missing.range !{}`.
pub const MISSING_METADATA: &str = "missing.";

/// Their node is always empty, so nothing is lost.
const EMPTY: [&str; 5] = ["noundef", "nonnull", "invariant.load", "invariant.group", "nontemporal"];
/// They promise nothing about an execution that ends.
const HINTS: [&str; 12] = [
    "dbg",
    "DIAssignID",
    "prof",
    "llvm.loop",
    "annotation",
    "srcloc",
    "unpredictable",
    "nosanitize",
    "type",
    "heapallocsite",
    "irr_loop",
    "func_sanitize",
];
/// A line that has one of these only describes the others.
const DESCRIPTIONS: [&str; 3] = ["#dbg_", "@llvm.dbg.", "@llvm.experimental.noalias.scope.decl"];

pub struct Mended {
    pub text: Vec<u8>,
    pub note: String,
}

/// A use of a node that is not defined.
struct Gap<'a> {
    /// That of its attachment. Without one, its whole line has to go.
    kind: Option<&'a str>,
    node: &'a [u8],
    range: Range<usize>,
    line: &'a [u8],
}

/// Nothing, if that is not what is wrong with the text. Where it defines other nodes, a missing promise is a slip.
pub fn mend(text: &[u8], marks_gaps: bool) -> Option<Mended> {
    let tokens: Vec<_> =
        Token::lexer(text).spanned().map(|(token, span)| (token.unwrap_or(Token::Invalid), span)).collect();
    let definitions = tokens.windows(2).filter(|pair| (pair[0].0, pair[1].0) == (Token::MetadataNumber, Token::Equals));
    let defined: BTreeSet<_> = definitions.map(|pair| &text[pair[0].1.clone()]).collect();
    let gaps = gaps(text, &tokens, &defined)?;
    // No mark on arithmetic would be heeded.
    let is_slip = |kind: &str| kind == "fpmath" || !defined.is_empty() && kind != "tbaa" && !HINTS.contains(&kind);
    if gaps.is_empty() || gaps.iter().filter_map(|gap| gap.kind).any(is_slip) {
        return None;
    }

    // Accesses with one tag may all alias, and reads never conflict.
    let tagged = || gaps.iter().filter(|gap| gap.kind == Some("tbaa"));
    let tags_matter = tagged().map(|gap| gap.node).collect::<BTreeSet<_>>().len() > 1
        && tagged().any(|gap| !gap.line.contains_str("= load "));
    let replacement = |gap: &Gap| {
        let comma = if text[gap.range.start] == b',' { ", " } else { "" };
        match gap.kind {
            Some(kind) if EMPTY.contains(&kind) => format!("{comma}!{kind} !{{}}"),
            Some(kind) if marks_gaps && !HINTS.contains(&kind) && (kind != "tbaa" || tags_matter) => {
                format!("{comma}!{MISSING_METADATA}{kind} !{{}}")
            }
            _ => String::new(),
        }
    };
    let kinds: BTreeSet<_> = gaps.iter().filter_map(|gap| gap.kind).filter(|kind| !EMPTY.contains(kind)).collect();
    let mut names: Vec<_> = kinds.into_iter().map(|kind| format!("`!{}`", printable(kind.as_bytes()))).collect();
    names.extend(gaps.iter().any(|gap| gap.kind.is_none()).then(|| "the lines that only describe others".into()));
    let lost = if names.is_empty() { "nothing".into() } else { names.join(", ") };
    Some(Mended {
        text: edited(text, gaps.iter().map(|gap| (gap.range.clone(), replacement(gap)))),
        note: format!("metadata such as `{}` is missing, so this is left out: {lost}", printable(gaps[0].node)),
    })
}

/// In order, and apart. Nothing, if one of them cannot be done without.
fn gaps<'a>(text: &'a [u8], tokens: &[(Token, Range<usize>)], defined: &BTreeSet<&[u8]>) -> Option<Vec<Gap<'a>>> {
    let mut gaps = Vec::<Gap>::new();
    let mut line = 0..0;
    for (index, (token, span)) in tokens.iter().enumerate() {
        let node = &text[span.clone()];
        let taken = gaps.last().map_or(0, |gap| gap.range.end);
        if *token != Token::MetadataNumber || defined.contains(node) || span.start < taken {
            continue;
        }
        if span.start >= line.end {
            let start = text[..span.start].rfind_byte(b'\n').map_or(0, |end| end + 1);
            line = start..text[start..].find_byte(b'\n').map_or(text.len(), |length| start + length);
        }
        let whole = &text[line.clone()];
        let (kind, range) = match &tokens[..index] {
            [.., (Token::Comma, comma), (Token::MetadataName, kind)] => (Some(kind), comma.start..span.end),
            [.., (Token::MetadataName, kind)] => (Some(kind), kind.start..span.end),
            _ if only_describes(whole) => (None, line.clone()),
            _ => return None,
        };
        // An attachment may begin on a line that has gone.
        if range.start < taken {
            return None;
        }
        let kind = kind.and_then(|kind| text[kind.start + 1..kind.end].to_str().ok());
        gaps.push(Gap { kind, node, range, line: whole });
    }
    Some(gaps)
}

fn only_describes(line: &[u8]) -> bool {
    let line = line.trim_start();
    let is_named_list = line.starts_with(b"!") && line.get(1).is_some_and(u8::is_ascii_alphabetic);
    let call = ["tail call void ", "call void "].iter().find_map(|start| line.strip_prefix(start.as_bytes()));
    is_named_list || DESCRIPTIONS.iter().any(|start| call.unwrap_or(line).starts_with_str(start))
}
