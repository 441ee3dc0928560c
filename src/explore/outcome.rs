//! What a call can be seen to do.

use super::{Pointees, Values, Witness};
use crate::caveat::{Caveat, Caveats};
use crate::host::Stream;
use crate::lower::Site;
use crate::machine::{Ending, Event, Record};
use crate::rules::Ub;
use crate::stop::Cut;

pub type Output = Vec<(Stream, Vec<u8>)>;

#[derive(Clone, Debug)]
pub struct Outcomes {
    pub list: Vec<Outcome>,
    /// What the numbers in returned pointers stand for.
    pub pointees: Pointees,
    /// Why the list may be other than exact.
    pub gaps: Vec<Gap>,
    pub executions: usize,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub end: End,
    /// UB erases it.
    pub output: Output,
    pub witness: Witness,
    /// How many samples had it, where there were samples.
    pub count: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum End {
    /// With `undef`, each use of the result can see another value.
    Return {
        values: Values,
        undef: bool,
    },
    Exit(i32),
    Trap,
    Unwind,
    Diverge,
    Ub(Ub, Site),
}

impl End {
    /// Nothing for a return, whose values take more work, nor for a cut.
    pub fn of(ending: &Ending, stack: &[Site]) -> Option<Self> {
        Some(match *ending {
            Ending::Return(_) | Ending::Cut(_) => return None,
            Ending::Unwind(_) => Self::Unwind,
            Ending::Exit(status) => Self::Exit(status),
            Ending::Trap => Self::Trap,
            Ending::Diverge => Self::Diverge,
            Ending::Ub(rule) => Self::Ub(rule, stack.last().copied().unwrap_or_default()),
        })
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Return { .. } => "return",
            Self::Exit(_) => "exit",
            Self::Trap => "trap",
            Self::Unwind => "unwind",
            Self::Diverge => "diverge",
            Self::Ub(..) => "ub",
        }
    }
}

pub fn output(record: &Record, ending: &Ending) -> Output {
    let mut output = Output::new();
    for event in record.events.iter().filter(|_| !matches!(ending, Ending::Ub(_))) {
        match (event, output.last_mut()) {
            (Event::Output(stream, bytes), Some((last, all))) if stream == last => all.extend(bytes),
            (Event::Output(stream, bytes), _) => output.push((*stream, bytes.clone())),
            _ => {}
        }
    }
    output
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gap {
    /// With the place, if one execution is to blame.
    Cut(Cut, Option<Site>),
    Inexact(Caveat),
}

impl Gap {
    pub fn of_caveats(caveats: &Caveats) -> impl Iterator<Item = Self> {
        caveats.iter().map(Self::Inexact)
    }

    /// Adds it, unless its reason is known already.
    pub fn add_to(self, gaps: &mut Vec<Self>) {
        let is_known = |other: &Self| match (&self, other) {
            (Self::Cut(own, _), Self::Cut(other, _)) => own == other,
            _ => self == *other,
        };
        if !gaps.iter().any(is_known) {
            gaps.push(self);
        }
    }
}
