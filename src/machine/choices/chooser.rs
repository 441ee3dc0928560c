//! Who answers when the semantics allows more than one thing.

use crate::budget::Limit;
use crate::domain::{BitVec, Term};
use crate::lower::Site;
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

    /// Which way to go on a condition over open choices and inputs. The machine extends the path.
    fn fork(&mut self, _solver: &mut Solver, _path: &[Term], _condition: &Term) -> Result<bool, Cut> {
        Err(Cut::Limit(Limit::Values))
    }
}
