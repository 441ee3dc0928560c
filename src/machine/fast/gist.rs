//! What an instruction's handler does, where machine code can be made of that.

#[derive(Clone, Copy, PartialEq)]
pub enum Gist {
    Other,
    /// It applies the rule that its detail names to numbers.
    Rule,
    ComparePointers,
    InRange,
    Dereferenceable,
    Lane(Change),
    Step,
    Load {
        is_global: bool,
    },
    Store {
        is_global: bool,
    },
    VisitScopes,
    DeclareScopes,
    Control(Control),
    DirectCall {
        is_quick: bool,
    },
    IndirectCall,
    Return,
    /// Of at most one lane, from a function that keeps no records of its own.
    BareReturn {
        norecurse: bool,
    },
}

/// What becomes of the lane in the first slot, or is asked of it.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Number,
    Global,
    Copy,
    CopyDefined,
    Select,
    ToInteger,
    FromInteger,
    StorePointer,
    RequireDefined,
    RequireTrue,
    RequireAligned,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    /// Each with how many moves it makes.
    Moves(u8),
    Jump(u8),
    Branch,
    Switch,
    IndirectBranch,
}

impl From<Change> for Gist {
    fn from(change: Change) -> Self {
        Self::Lane(change)
    }
}

impl From<Control> for Gist {
    fn from(control: Control) -> Self {
        Self::Control(control)
    }
}
