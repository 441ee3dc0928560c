//! Why an instruction did not simply go on to the next.

use crate::budget::{Cap, Limit};
use crate::rules::Ub;

pub type Step<T = ()> = Result<T, Stop>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Ub(Ub),
    Exit(i32),
    Trap,
    /// The instruction never comes back.
    Diverge,
    /// The execution goes round for ever. It is between two instructions.
    Repeats,
    /// The outermost call returned or unwound.
    Finished,
    /// The thread cannot go on for now, and the instruction has had no effect.
    Waits,
    Cut(Box<Cut>),
}

/// Why an execution was given up. It is not an outcome.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cut {
    #[error("{0}")]
    Limit(Limit),
    #[error("unsupported: {0}")]
    Unsupported(String),
    #[error("missing: @{0} is declared, and neither the input nor the host library defines it")]
    Missing(String),
    /// No choices lead here.
    #[error("the path is infeasible")]
    Infeasible,
    /// An address was observed that the chooser now wants a say in.
    #[error("the execution has to start again")]
    Restart,
}

impl From<Ub> for Stop {
    fn from(rule: Ub) -> Self {
        Self::Ub(rule)
    }
}

impl From<Cut> for Stop {
    #[cold]
    fn from(cut: Cut) -> Self {
        Self::Cut(Box::new(cut))
    }
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Cut::Limit(limit).into()
    }
}

impl From<Cap> for Stop {
    fn from(cap: Cap) -> Self {
        Limit::Cap(cap).into()
    }
}

impl Stop {
    pub fn unsupported(construct: impl Into<String>) -> Self {
        Cut::Unsupported(construct.into()).into()
    }
}
