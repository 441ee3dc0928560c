//! What is made of each attribute, flag, ordering, metadata kind, bundle, calling convention and property of a global.
//!
//! Nothing is ignored by default: a subject with no row is opaque. `docs/support.md` has a table that is made from the
//! rows, and a test adds, drops and changes the subject of each.

mod calls;
mod marks;
mod metadata;
mod rows;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use strum::EnumCount;

pub use self::calls::{abi_of_call, abi_of_function, marks_of_call, marks_of_function};
pub use self::marks::{Change, Mark, Marks, Position};
pub use self::metadata::{marks_of_attachments, marks_of_instruction, metadata_text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumCount, strum::EnumIter, strum::Display)]
pub enum Kind {
    #[strum(to_string = "Function attribute")]
    FunctionAttribute,
    /// Of a parameter or a result.
    #[strum(to_string = "Parameter attribute")]
    ValueAttribute,
    Flag,
    Ordering,
    Metadata,
    Bundle,
    Convention,
    /// Of a global.
    Property,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Meaning {
    /// The machine gives it its LangRef meaning, so it is checked like any instruction.
    Modelled,
    /// A promise that executions show in part or not at all. Where AFTER adds it to a definition, an analysis has to
    /// show that it holds. On unknown code it is opaque.
    Analysed,
    /// It cannot change what a program does.
    Hint,
    /// It has a meaning that no execution here shows.
    Opaque,
}

/// The way in which a subject may change in any code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::Display)]
pub enum Safe {
    Neither,
    /// It is a promise to the optimizer.
    Dropping,
    /// It restrains the optimizer.
    Adding,
    Both,
}

impl Safe {
    pub fn allows_adding(self) -> bool {
        matches!(self, Self::Adding | Self::Both)
    }

    pub fn allows_dropping(self) -> bool {
        matches!(self, Self::Dropping | Self::Both)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    pub meaning: Meaning,
    pub safe: Safe,
}

impl Row {
    const UNKNOWN: Self = Self { meaning: Meaning::Opaque, safe: Safe::Neither };

    /// `name` is the keyword, with no quotes, no `!` and no arguments.
    pub fn of(kind: Kind, name: &str) -> Self {
        static ROWS: [OnceLock<FxHashMap<&str, Row>>; Kind::COUNT] = [const { OnceLock::new() }; Kind::COUNT];
        let rows = || rows::of(kind).iter().flat_map(|group| group.names().map(|name| (name, group.row))).collect();
        ROWS[kind as usize].get_or_init(rows).get(name).copied().unwrap_or(Self::UNKNOWN)
    }

    /// Whether two pieces of code have to be held against each other for it, as running them is not enough.
    fn needs_mark(self) -> bool {
        matches!(self.meaning, Meaning::Analysed | Meaning::Opaque)
    }
}
