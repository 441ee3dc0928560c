//! Who answers when the semantics allows more than one thing.

use crate::budget::Limit;
use crate::domain::{BitVec, Term};
use crate::lower::Site;
use crate::machine::{Alternatives, Crossroads, Sharing, Span, Stamp};
use crate::rules::Choice;
use crate::solver::Solver;
use crate::stop::Cut;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChoicePoint {
    pub choice: Choice,
    pub width: u32,
    pub site: Site,
    /// These two name it within an execution, whether or not earlier choices were left open.
    pub step: u64,
    pub ordinal: u32,
}

/// Why the machine needs the value of a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    /// It is a condition that says which way to go.
    Way,
    /// It is a size or an offset.
    Number,
    /// It is a condition under which the step is UB.
    Hazard,
}

#[derive(Clone, Copy, Debug)]
pub struct Turn {
    pub need: Need,
    pub site: Site,
    /// The operation of the outermost frame.
    pub outermost: u32,
    pub step: u64,
}

pub trait Chooser {
    /// The answer, or nothing to leave it open as a variable.
    ///
    /// For `freeze`, undef and addresses, the answer is a wish for the result. If that result is
    /// not possible, the machine derives one that is, and records that.
    fn choose(&mut self, point: &ChoicePoint) -> Option<BitVec>;

    /// Whether to be asked for the addresses of the objects from `site`. If not, the machine picks.
    fn chooses_address(&mut self, _site: Site) -> bool {
        false
    }

    /// An address that the machine picked has been observed. True cuts the execution, to restart it.
    fn restarts_for_address(&mut self, _site: Site) -> bool {
        false
    }

    /// The value of a term, where the execution follows one input whose parts are variables. It is then no fork.
    fn follow(&mut self, _term: &Term, _turn: Turn) -> Option<BitVec> {
        None
    }

    /// Up to `count` forks are coming that settle the bits of one value.
    fn expect_forks(&mut self, _count: u32) {}

    /// Which of the candidates makes the next step. An answer that is none of them stands for the first.
    fn schedule(&mut self, point: &ChoicePoint, crossroads: Crossroads) -> Result<usize, Cut> {
        self.pick(point, crossroads.candidates.len(), &|_| Some(0))
    }

    /// One of `count` stores, or the like. An answer that is not allowed stands for the first.
    fn pick(&mut self, point: &ChoicePoint, count: usize, _since: Alternatives) -> Result<usize, Cut> {
        Ok(if count > 1 { self.choose(point).map_or(0, |answer| answer.low_u64() as usize) } else { 0 })
    }

    /// Whether it has a use for all that it can [`Chooser::see`].
    fn explores_schedules(&self) -> bool {
        false
    }

    fn see(&mut self, _now: Stamp, _sharing: Sharing) {}

    /// The loads that a later store is known to race with, each by its step and the bytes.
    fn foreseen_races(&self) -> &[(u64, Span)] {
        &[]
    }

    /// Which way to go on a condition over open choices and inputs. The machine extends the path.
    fn fork(&mut self, _solver: &mut Solver, _path: &[Term], _condition: &Term) -> Result<bool, Cut> {
        Err(Cut::Limit(Limit::Values))
    }
}
