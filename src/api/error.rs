//! What can go wrong.

use std::fmt;

use crate::ir::Source;
use crate::syntax;
use crate::verify::Check;

/// Why a request was refused. Undefined behavior is no error, but an [`Ending`](crate::Ending).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not LLVM IR.
    #[error("{}", paragraphs(.0))]
    Syntax(Vec<Diagnostic>),
    /// The module is not well formed.
    #[error("{}", paragraphs(.0))]
    Invalid(Vec<Diagnostic>),
    /// The module has no body for the function of this name.
    #[error("the function {0:?} is not defined")]
    UndefinedFunction(String),
    /// The call has too few or too many arguments.
    #[error("the number of arguments is {given}, and must be {expected}")]
    ArgumentCount {
        /// How many parameters the function has.
        expected: usize,
        /// How many arguments there were.
        given: usize,
    },
    /// An argument is not a constant of its parameter's type.
    #[error("the argument at index {index} is wrong: {reason}")]
    Argument {
        /// Counted from 0.
        index: usize,
        /// What is wrong with it.
        reason: String,
    },
    /// There is no such profile, switch or value. The message lists those that there are.
    #[error("{0}")]
    Semantics(String),
    /// A limit, an unsupported construct or a missing function, as the message says, was in the way.
    #[error("{0}")]
    CannotExecute(String),
}

fn paragraphs(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n")
}

/// One fault in a module's text. It displays with its file, line, column and source line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The check that found it. A syntax error has none.
    pub check: Option<Check>,
    /// Counted from 1.
    pub line: u32,
    /// Counted in characters, from 1.
    pub column: usize,
    /// What is wrong, without the place.
    pub message: String,
    report: String,
}

impl Diagnostic {
    pub(super) fn new(source: &Source, check: Option<Check>, found: syntax::Diagnostic) -> Self {
        let report = found.render(source, check.map_or("syntax", Into::into), false);
        Self { check, line: found.span.line, column: source.column(found.span), message: found.message, report }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.report)
    }
}
