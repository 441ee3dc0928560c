//! Why an attempt at a proof ended, and what the next attempt could do differently.

use super::graph::Route;
use crate::budget::Limit;
use crate::caveat::Caveat;
use crate::compare::pair::Side;
use crate::ir::Name;
use crate::lower::{Program, Site};
use crate::syntax::print_name;

pub type Proving<T = ()> = Result<T, Box<Failure>>;

/// What could not be related.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error("the results could not be related")]
    Result,
    #[error("argument {} of the calls could not be related", .0 + 1)]
    Argument(usize),
    #[error("the stores could not be related")]
    Memory,
    #[error("the two sides go on to different things")]
    Control,
    #[error("AFTER may have UB that BEFORE has not")]
    Undefined,
    #[error("AFTER makes an access that BEFORE does not, or promises more of it")]
    Access,
    #[error("the exceptions could not be related")]
    Exception,
    #[error("the loops could not be put in step")]
    Loops,
    #[error("only one side may go on for ever")]
    Termination,
    #[error("the stack objects could not be related")]
    Locals,
    #[error("{0}")]
    Attribute(String),
    #[error("the definitions differ")]
    Definition,
    #[error("unsupported: {0}")]
    Unsupported(String),
    #[error("{0}")]
    Limit(Limit),
    #[error("{0}")]
    Caveat(Caveat),
}

/// A change of plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Execute the callee of this call of BEFORE.
    Enter(Route),
    /// Keep this stack object in shared memory.
    Share(Side, Route),
    /// Let these two stand for each other.
    Pair([Route; 2]),
    /// Guess no partner for this stack object of AFTER.
    Part(Route),
}

/// The stretch of both sides that a proof failed on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Piece {
    /// By side, the last cut or event before it.
    pub from: [Option<Site>; 2],
    /// By side, the operation that it had come to.
    pub to: [Option<Site>; 2],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub obstacle: Obstacle,
    /// The function or the variable, which may be one that the function under test only mentions.
    pub global: Option<Name>,
    pub piece: Option<Piece>,
    pub(super) remedy: Option<Remedy>,
    /// The headers of the loops of BEFORE whose cuts were met, the latest last.
    pub(super) loops_met: Vec<Route>,
    /// How many of AFTER's stops were matched.
    pub(super) progress: usize,
}

impl Obstacle {
    pub fn failure(self) -> Box<Failure> {
        Box::new(Failure {
            obstacle: self,
            global: None,
            piece: None,
            remedy: None,
            loops_met: Vec::new(),
            progress: 0,
        })
    }

    pub fn unless(self, remedy: Option<Remedy>) -> Box<Failure> {
        Box::new(Failure { remedy, ..*self.failure() })
    }
}

impl<T> From<Obstacle> for Proving<T> {
    fn from(obstacle: Obstacle) -> Self {
        Err(obstacle.failure())
    }
}

impl From<Limit> for Box<Failure> {
    fn from(limit: Limit) -> Self {
        Obstacle::Limit(limit).failure()
    }
}

pub fn unsupported(construct: impl Into<String>) -> Box<Failure> {
    Obstacle::Unsupported(construct.into()).failure()
}

impl Failure {
    /// With this remedy, unless it has one.
    pub(super) fn or_remedy(mut self: Box<Self>, remedy: Option<Remedy>) -> Box<Self> {
        self.remedy = self.remedy.take().or(remedy);
        self
    }

    pub fn is_out_of_time(&self) -> bool {
        matches!(self.obstacle, Obstacle::Limit(_))
    }

    /// Whether it came after a loop, so that unrolling may get further.
    pub fn has_met_loop(&self) -> bool {
        !self.loops_met.is_empty()
    }

    /// Such as "in @f, from %loop to %exit (line 12) of BEFORE and %body (line 30) of AFTER, the stores could not be related".
    pub fn describe(&self, programs: [&Program; 2]) -> String {
        let stretch = |piece: &Piece, side: Side| {
            let program = programs[side as usize];
            let block = |site: Option<Site>| {
                let site = site?;
                Some(print_name("%", program.function(site.symbol)?.label(program.op(site)?.block)))
            };
            let (from, to) = (block(piece.from[side as usize]), block(piece.to[side as usize]));
            let line =
                piece.to[side as usize].map(|site| format!(" (line {})", program.span(site).line)).unwrap_or_default();
            match (from.filter(|from| Some(from) != to.as_ref()), to) {
                (Some(from), to) => format!("{from} to {}{line} of {side}", to.as_deref().unwrap_or("the end")),
                (None, to) => format!("{}{line} of {side}", to.as_deref().unwrap_or("the end")),
            }
        };
        let global = self.global.iter().map(|name| format!("in {}, ", print_name("@", name)));
        let piece = self
            .piece
            .iter()
            .map(|piece| format!("at {} and {}, ", stretch(piece, Side::Before), stretch(piece, Side::After)));
        global.chain(piece).chain([self.obstacle.to_string()]).collect()
    }
}
