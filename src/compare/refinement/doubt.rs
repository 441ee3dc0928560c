//! Why a question about refinement was left open.

use crate::budget::Limit;
use crate::caveat::Caveat;
use crate::compare::pair::{Pair, Side};
use crate::explore::Enumeration;
use crate::lower::Site;
use crate::machine::{Ending, Execution};
use crate::stop::Cut;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    Cut(Side, Cut, Option<Site>),
    /// The comparison of the executions reached it.
    Limit(Limit),
    Caveat(Caveat),
    /// The symbolic search found an input, and no concrete one like it shows a difference.
    SpuriousModel,
    /// A difference went away once the input was fixed.
    DidNotReplay,
}

impl Doubt {
    pub fn of(side: Side, execution: &Execution) -> Option<Self> {
        let Ending::Cut(cut) = &execution.ending else { return None };
        Some(Self::Cut(side, cut.clone(), execution.stack.last().copied()))
    }

    pub fn of_all(side: Side, all: &Enumeration) -> Option<Self> {
        let own = all.executions.iter().find_map(|execution| Self::of(side, execution));
        own.or_else(|| Some(Self::Cut(side, all.incomplete.clone()?, None)))
    }

    pub fn yields_to_effort(&self) -> bool {
        matches!(self, Self::Cut(_, Cut::Limit(limit), _) | Self::Limit(limit) if limit.yields_to_effort())
    }

    /// Whether it says that the input or the execution may be none that can occur, so that a difference means nothing.
    pub fn is_about_input(&self) -> bool {
        use Caveat::*;
        matches!(
            self,
            Self::Cut(_, Cut::Infeasible | Cut::Limit(Limit::Time | Limit::Interrupted), _)
                | Self::Caveat(
                    BarePointer | UnexposedObject | ChoiceInQuestion | CrowdedGlobals | LocalOnInput | UndefNotCaptured
                    | PartlyUndefText | AnnotatedLibrary | BrokenPromise | UnknownAliasing | BusyKnownCallee | ForeignProvenanceCall
                    // The inputs on which the callee is quiet judge it.
                    | RemovedCall
                )
        )
    }

    pub fn needs_steps(&self) -> bool {
        matches!(self, Self::Cut(_, Cut::Limit(Limit::SearchSteps), _))
    }

    pub fn describe(&self, pair: &Pair) -> String {
        match self {
            Self::Cut(side, cut, Some(site)) => {
                format!("{cut}, at line {} of {side}", pair.program(*side).span(*site).line)
            }
            Self::Cut(side, cut, None) => format!("{cut}, in {side}"),
            Self::Limit(limit) => limit.to_string(),
            Self::Caveat(caveat) => caveat.to_string(),
            Self::SpuriousModel => "the proof fails on an input that is no counterexample".into(),
            Self::DidNotReplay => "a difference did not replay".into(),
        }
    }
}
