//! How much of two functions the concrete search has checked.

use crate::ir::Name;

/// What the concrete search went through.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub inputs: u64,
    /// Those on which BEFORE can have UB.
    pub undefined: u64,
    pub undecided: u64,
    /// Why the first of them was undecided.
    pub doubt: Option<String>,
    /// The first difference that was seen and could not be judged, with its place.
    pub unjudged: Option<String>,
    /// Why there is no proof, where one was tried.
    pub unproved: Option<String>,
    /// Of BEFORE and of AFTER, with their callees, on the inputs that were matched.
    pub blocks: [Blocks; 2],
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Blocks {
    pub total: usize,
    /// Each with its function.
    pub missed: Vec<(Name, Name)>,
}

impl Coverage {
    pub fn matched(&self) -> u64 {
        self.inputs - self.undefined - self.undecided
    }
}
