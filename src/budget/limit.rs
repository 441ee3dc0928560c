//! Why work was given up before its end.

use super::Cap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("the step limit was reached (--max-steps)")]
    Steps,
    #[error("the memory limit was reached (--max-memory)")]
    Memory,
    #[error("the memory limit of the system was reached, short of that of --max-memory")]
    SystemMemory,
    #[error("the call depth limit was reached (--max-depth)")]
    Depth,
    #[error("the output limit was reached (--max-output)")]
    Output,
    #[error("the time limit was reached (--timeout)")]
    Time,
    #[error("there are too many paths to follow (--max-paths)")]
    Paths,
    #[error("interrupted")]
    Interrupted,
    #[error("an execution is longer than the search had time to follow")]
    SearchSteps,
    #[error("there are more paths than the search had time to follow")]
    SearchPaths,
    #[error("the solver gave up on a question")]
    Solver,
    #[error("a size, a length or an offset can take too many values to follow each")]
    Values,
    #[error("the fixed limit `{0}` was reached: {value} {unit}", value = .0.value(), unit = .0.counts())]
    Cap(Cap),
}

impl Limit {
    /// Whether a search that is given more could get past it.
    pub fn yields_to_effort(self) -> bool {
        matches!(self, Self::Time | Self::SearchSteps | Self::SearchPaths | Self::Solver)
    }
}

impl From<Cap> for Limit {
    fn from(cap: Cap) -> Self {
        Self::Cap(cap)
    }
}
