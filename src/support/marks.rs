//! What one place says that no execution shows, as a set that can be held against another.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::Safe;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Position {
    Whole,
    Result,
    Parameter(usize),
}

/// One subject with its value, written so that it reads the same in any module.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Mark {
    pub position: Position,
    pub text: Arc<str>,
    pub safe: Safe,
    /// Whether an analysis judges it, where it is on a definition.
    pub is_analysed: bool,
    /// Whether it says how values are passed.
    pub is_abi: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Marks {
    stated: BTreeSet<Mark>,
    /// What follows from the rest, and so may be stated in its place.
    implied: BTreeSet<Mark>,
}

/// A change in a direction that is not safe.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Added(Mark),
    Dropped(Mark),
}

impl Mark {
    pub fn new(position: Position, text: impl Into<Arc<str>>, safe: Safe) -> Self {
        Self { position, text: text.into(), safe, is_analysed: false, is_abi: false }
    }

    pub(super) fn analysed(self) -> Self {
        Self { is_analysed: true, ..self }
    }

    pub(super) fn abi(self) -> Self {
        Self { is_abi: true, ..self }
    }

    pub fn whole(text: impl Into<Arc<str>>, safe: Safe) -> Self {
        Self::new(Position::Whole, text, safe)
    }
}

impl Marks {
    pub fn state(&mut self, mark: Mark) {
        self.stated.insert(mark);
    }

    pub fn imply(&mut self, mark: Mark) {
        self.implied.insert(mark);
    }

    pub fn is_empty(&self) -> bool {
        self.stated.is_empty() && self.implied.is_empty()
    }

    pub fn stated(&self) -> impl Iterator<Item = &Mark> {
        self.stated.iter()
    }

    pub fn holds(&self, mark: &Mark) -> bool {
        self.stated.contains(mark) || self.implied.contains(mark)
    }

    pub fn absorb(&mut self, other: &Self) {
        self.stated.extend(other.stated.iter().cloned());
        self.implied.extend(other.implied.iter().cloned());
    }

    pub fn retain(&mut self, keeps: impl Fn(&Mark) -> bool) {
        self.stated.retain(keeps);
    }

    /// What `after` adds or drops that it may not, what it drops first.
    pub fn changes_to<'a>(&'a self, after: &'a Self) -> impl Iterator<Item = Change> {
        let dropped = self.stated().filter(|mark| !mark.safe.allows_dropping() && !after.holds(mark));
        let added = after.stated().filter(|mark| !mark.safe.allows_adding() && !self.holds(mark));
        dropped.cloned().map(Change::Dropped).chain(added.cloned().map(Change::Added))
    }
}

impl Change {
    pub fn mark(&self) -> &Mark {
        let (Self::Added(mark) | Self::Dropped(mark)) = self;
        mark
    }

    /// Such as "AFTER adds `nosync` to @f".
    pub fn describe(&self, place: impl fmt::Display) -> String {
        let part = match self.mark().position {
            Position::Whole => String::new(),
            Position::Result => "the result of ".into(),
            Position::Parameter(index) => format!("argument {} of ", index + 1),
        };
        match self {
            Self::Added(mark) => format!("AFTER adds `{}` to {part}{place}", mark.text),
            Self::Dropped(mark) => format!("AFTER drops `{}` from {part}{place}", mark.text),
        }
    }
}
