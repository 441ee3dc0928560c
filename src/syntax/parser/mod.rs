//! A recursive-descent parser. It builds whatever is grammatical and leaves the rest to the
//! verifiers, but a name of the module must be defined once, and a literal must fit its type.

mod attributes;
mod calls;
mod constants;
mod cursor;
mod finish;
mod functions;
mod globals;
mod instructions;
mod lines;
mod memory;
mod metadata;
mod printed;
mod scope;
mod terminators;
mod types;

use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::lexer::Token;
use super::{Diagnostic, limits, not_ir};
use crate::ir::{
    Attachment, Attribute, Attributes, Instruction, Metadata, Module, Name, Operand, Source, Span, TypeId,
};

/// The syntax errors of a file, in the order of the text.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.render(false))]
pub struct ParseError {
    pub file: Arc<Source>,
    pub errors: Vec<Diagnostic>,
}

impl ParseError {
    pub fn render(&self, colored: bool) -> String {
        self.errors.iter().map(|error| error.render(&self.file, "syntax", colored)).collect::<Vec<_>>().join("\n\n")
    }
}

/// Why a text is not a constant of the type that was asked for.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConstantError(String);

/// Reads a module. `name` is what reports call the file.
pub fn parse(name: &str, text: impl Into<Vec<u8>>) -> Result<Module, ParseError> {
    let mut text = text.into();
    if text.starts_with("\u{feff}".as_bytes()) {
        text.drain(..'\u{feff}'.len_utf8());
    }
    let file = Arc::new(Source { name: name.into(), text });
    let mut module = Module { source: file.clone(), ..Module::default() };
    let errors = Parser::new(&file.text, &mut module).file();
    if errors.is_empty() { Ok(module) } else { Err(ParseError { file, errors }) }
}

/// Reads one constant of type `expected`, with or without the type before it.
pub fn parse_constant(module: &mut Module, text: &str, expected: TypeId) -> Result<Operand, ConstantError> {
    let mut attempt = |typed: bool| {
        let mut parser = Parser { standalone: true, ..Parser::new(text.as_bytes(), module) };
        let found = if typed { parser.ty()? } else { expected };
        let constant = parser.constant(found)?;
        parser.expect(Token::End)?;
        parser.require_type(0, found, expected).map_err(|mut mismatch| {
            mismatch.span.start = u32::MAX;
            mismatch
        })?;
        Ok(Operand::constant(expected, constant))
    };
    // The reading that got further is the one that was meant.
    attempt(false).or_else(|bare: Box<Diagnostic>| {
        attempt(true)
            .map_err(|typed| ConstantError(if typed.span.start > bare.span.start { typed } else { bare }.message))
    })
}

type Parsed<T> = Result<T, Box<Diagnostic>>;

struct Parser<'a> {
    text: &'a [u8],
    token: Token,
    /// Where `token` starts and ends, and where the one before it ended.
    start: usize,
    end: usize,
    previous_end: usize,
    /// The text of `token` if it is a word, else empty.
    word: &'a str,
    /// Its number, if that has been read.
    numeral: Option<u32>,
    lines: lines::Lines<'a>,
    depth: u32,
    errors: Vec<Diagnostic>,

    module: &'a mut Module,
    scope: scope::Scope<'a>,
    /// Empty, with room for a list while it is read.
    spare_instructions: Vec<Instruction>,
    spare_nodes: Vec<Metadata>,
    spare_attachments: Vec<Attachment>,
    spare_attributes: Vec<Attribute>,
    groups: attributes::Groups,
    /// A few lists serve most parameters and arguments, which share them.
    attribute_lists: FxHashMap<Vec<Attribute>, Attributes>,
    type_aliases: FxHashMap<Name, types::WrittenType>,
    /// Each name of the module that has been mentioned, but those of nodes: where first, or `None` once it is defined.
    mentions: FxHashMap<Symbol, Option<Span>>,
    node_uses: metadata::NodeUses,
    next_global_number: u64,
    /// Whether an instruction has left its `align` out.
    lacks_alignment: bool,
    /// Whether the syntax of before 2015 has been seen.
    is_legacy: bool,
    /// Whether this is a constant on its own, which can define nothing and may be written loosely.
    standalone: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Symbol {
    Global(Name),
    Type(Name),
    Comdat(Name),
    Metadata(u32),
}

impl Symbol {
    fn not_defined(&self) -> String {
        format!("{self} is not defined")
    }

    fn defined_twice(&self) -> String {
        format!("{self} is defined twice")
    }
}

impl std::fmt::Display for Symbol {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Global(name) => write!(formatter, "`{}`", super::print_name("@", name)),
            Self::Type(name) => write!(formatter, "the type `{}`", super::print_name("%", name)),
            Self::Comdat(name) => write!(formatter, "the comdat `{}`", super::print_name("$", name)),
            Self::Metadata(number) => write!(formatter, "the metadata `!{number}`"),
        }
    }
}

impl<'a> Parser<'a> {
    fn new(text: &'a [u8], module: &'a mut Module) -> Self {
        let mut parser = Self {
            text,
            token: Token::End,
            start: 0,
            end: 0,
            previous_end: 0,
            word: "",
            numeral: None,
            lines: lines::Lines::new(text),
            depth: 0,
            errors: Vec::new(),
            module,
            scope: Default::default(),
            spare_instructions: Vec::new(),
            spare_nodes: Vec::new(),
            spare_attachments: Vec::new(),
            spare_attributes: Vec::new(),
            groups: Default::default(),
            attribute_lists: Default::default(),
            type_aliases: Default::default(),
            mentions: Default::default(),
            node_uses: metadata::NodeUses::new(text),
            next_global_number: 0,
            lacks_alignment: false,
            is_legacy: false,
            standalone: false,
        };
        parser.advance();
        parser
    }

    fn file(mut self) -> Vec<Diagnostic> {
        if self.text.len() > limits::FILE_BYTES {
            return vec![*self.error(format!("the file is larger than the limit of {} bytes", limits::FILE_BYTES))];
        }
        while self.token != Token::End {
            let start = self.start;
            let Err(mut error) = self.entity() else { continue };
            let line = self.text[start..].lines().next().unwrap_or_default();
            if self.errors.is_empty()
                && error.span.start as usize == start
                && let Some(cause) = not_ir::cause(self.text, line)
            {
                error.message = cause.into();
                return vec![*error];
            }
            self.recover(*error, start, |line| {
                ["define ", "declare ", "attributes ", "@", "!"].iter().any(|start| line.starts_with_str(start))
            });
        }
        if self.errors.is_empty() {
            self.finish();
        }
        self.errors.sort_by_key(|error| error.span.start);
        self.errors.truncate(limits::SYNTAX_ERRORS);
        self.errors
    }

    /// Notes an error in what began at `start`, and goes on at the next line that `resumes` accepts.
    fn recover(&mut self, error: Diagnostic, start: usize, resumes: impl Fn(&[u8]) -> bool) {
        let mut position = self.previous_end.max(start + 1).min(self.text.len());
        if self.errors.last().is_none_or(|last| last.span != error.span) {
            self.errors.push(error);
        }
        loop {
            position = self.text[position..].find_byte(b'\n').map_or(self.text.len(), |end| position + end + 1);
            let line = self.text[position..].lines().next().filter(|_| self.errors.len() < limits::SYNTAX_ERRORS);
            match line {
                Some(line) if !resumes(line) => {}
                Some(_) => return self.jump(position),
                None => return self.jump(self.text.len()),
            }
        }
    }

    /// Notes a use of `symbol` by the token that began at `start`.
    fn mention(&mut self, symbol: Symbol, start: usize) -> Parsed<()> {
        if self.standalone {
            return Err(self.error_at(start, symbol.not_defined()));
        }
        if !self.mentions.contains_key(&symbol) {
            self.mentions.insert(symbol, Some(self.span_from(start)));
        }
        Ok(())
    }

    fn define(&mut self, symbol: Symbol, start: usize) -> Parsed<()> {
        match self.mentions.insert(symbol.clone(), None) {
            Some(None) => Err(self.error_at(start, symbol.defined_twice())),
            _ => Ok(()),
        }
    }
}
