//! Why an instruction did not simply go on to the next.

use crate::rules::Ub;

pub type Step<T = ()> = Result<T, Stop>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Ub(Ub),
    Exit(i32),
    Trap,
    Diverge,
    /// The outermost call returned or unwound.
    Finished,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("the step limit was reached (--max-steps)")]
    Steps,
    #[error("the memory limit was reached (--max-memory)")]
    Memory,
    #[error("the call depth limit was reached (--max-depth)")]
    Depth,
    #[error("the output limit was reached (--max-output)")]
    Output,
    #[error("the time limit was reached (--timeout)")]
    Time,
    #[error("a symbolic value grew past the limit on terms")]
    Terms,
    #[error("the solver gave up on a question (--timeout)")]
    Solver,
    #[error("there are too many paths to follow")]
    Paths,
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

impl Stop {
    pub fn unsupported(construct: impl Into<String>) -> Self {
        Cut::Unsupported(construct.into()).into()
    }
}
