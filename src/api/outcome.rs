//! What a call can be seen to do.

use std::fmt;

use crate::explore::{self, End, Output, Subject, Values};
use crate::host::Stream;
use crate::lower::Program;
use crate::report::outcomes::{Method, Report, reasons};
use crate::report::sets::Writer;

/// How an execution ends.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It returns this constant, such as `i8 -1`, `i32 poison` or `void`.
    Return(String),
    /// It returns one of too many values to list, described as in `any i32` or `i64 0..=1000`.
    ReturnSet(String),
    /// It calls `exit` with this status.
    Exit(i32),
    /// It traps or aborts.
    Trap,
    /// An exception leaves it.
    Unwind,
    /// It never ends.
    Diverge,
    /// It has undefined behavior.
    Ub {
        /// The stable name of the rule, such as `division-by-zero`.
        rule: String,
        /// The line of the instruction that breaks it.
        line: u32,
    },
}

/// One thing that a call can do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// How it ends.
    pub ending: Ending,
    /// Whether the result is undef, so that each use of it can see another value.
    pub undef: bool,
    /// What it prints to standard output. Undefined behavior erases that.
    pub stdout: Vec<u8>,
    /// The same for standard error.
    pub stderr: Vec<u8>,
}

impl Outcome {
    pub(super) fn new(ending: Ending, undef: bool, output: &Output) -> Self {
        let printed = |stream| bstr::concat(output.iter().filter(|(own, _)| *own == stream).map(|(_, bytes)| bytes));
        Self { ending, undef, stdout: printed(Stream::Stdout), stderr: printed(Stream::Stderr) }
    }

    pub(super) fn of(program: &Program, writer: &Writer, end: &End, output: &Output) -> Self {
        let ending = match end {
            End::Return { values: values @ Values::One(_), .. } => Ending::Return(writer.values(values)),
            End::Return { values, .. } => Ending::ReturnSet(writer.values(values)),
            End::Exit(status) => Ending::Exit(*status),
            End::Trap => Ending::Trap,
            End::Unwind => Ending::Unwind,
            End::Diverge => Ending::Diverge,
            End::Ub(rule, site) => Ending::Ub { rule: rule.to_string(), line: program.span(*site).line },
        };
        Self::new(ending, matches!(end, End::Return { undef: true, .. }), output)
    }
}

/// Everything that a call was found to do. It displays as `mayhap outcomes` reports it.
#[derive(Clone, Debug)]
pub struct Outcomes {
    /// Returns come first.
    pub list: Vec<Outcome>,
    /// Why the list may be other than exact. Where this is `None`, it has all that is possible.
    pub incomplete: Option<String>,
    report: String,
}

impl Outcomes {
    pub(super) fn new(subject: &Subject, outcomes: &explore::Outcomes) -> Self {
        let program = subject.program;
        let writer = Writer::new(program, subject.function, &outcomes.pointees);
        Self {
            list: outcomes.list.iter().map(|found| Outcome::of(program, &writer, &found.end, &found.output)).collect(),
            incomplete: (!outcomes.gaps.is_empty()).then(|| reasons(program, &outcomes.gaps)),
            report: Report { subject, outcomes, method: Method::Enumeration }.text(false),
        }
    }
}

impl fmt::Display for Outcomes {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.report)
    }
}
