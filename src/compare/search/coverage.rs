//! How much of two functions the concrete search has checked.

use super::Search;
use crate::compare::pair::Side;
use crate::ir::{BlockId, Name};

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
    /// The functions of AFTER, among it and its callees, that have changed blocks.
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Blocks {
    pub total: usize,
    /// Each with its function.
    pub missed: Vec<(Name, Name)>,
}

/// The changed blocks of one function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub function: Name,
    /// Whether it is the function that was compared.
    pub is_own: bool,
    pub is_internal: bool,
    pub total: usize,
    /// Those that were neither proved nor run on an input that was matched.
    pub missed: Vec<Name>,
}

/// How many changed blocks there are, and how many of them were not checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Share {
    pub total: usize,
    pub missed: usize,
}

impl Share {
    pub fn of<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Self {
        let add =
            |all: Self, own: &Change| Self { total: all.total + own.total, missed: all.missed + own.missed.len() };
        changes.into_iter().fold(Self::default(), add)
    }

    pub fn checked(self) -> usize {
        self.total - self.missed
    }

    pub fn reaches(self, percentage: f64) -> bool {
        100.0 * self.checked() as f64 >= percentage * self.total as f64
    }
}

impl std::fmt::Display for Share {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let percentage = (100 * self.checked()).checked_div(self.total).unwrap_or(100);
        write!(formatter, "{} of {} changed blocks ({percentage}%)", self.checked(), self.total)
    }
}

impl Coverage {
    /// Of the searches for each `vscale`, of which there is at least one.
    pub(in crate::compare) fn of(searches: &[Search]) -> Self {
        let mut all = Self::default();
        for own in searches.iter().map(|search| &search.coverage) {
            all.inputs += own.inputs;
            all.undefined += own.undefined;
            all.undecided += own.undecided;
            all.unjudged = all.unjudged.or_else(|| own.unjudged.clone());
            all.doubt = all.doubt.or_else(|| own.doubt.clone().filter(|_| own.undecided > 0));
        }
        if !searches[0].pair.is_whole_program {
            Side::BOTH.into_iter().for_each(|side| all.add_blocks(searches, side));
        }
        all
    }

    fn add_blocks(&mut self, searches: &[Search], side: Side) {
        let program = searches[0].pair.program(side);
        for (index, place) in searches[0].maps[side as usize].places.iter().enumerate() {
            let places = || searches.iter().map(|search| &search.maps[side as usize].places[index]);
            let global = program.global(place.function);
            let Some(name) = global.as_function().map(|own| own.label(BlockId(place.block))) else { continue };
            let (blocks, is_reached) = (&mut self.blocks[side as usize], places().any(|own| own.matches > 0));
            blocks.total += 1;
            blocks.missed.extend((!is_reached).then(|| (global.name.clone(), name.clone())));
            if side == Side::Before || !places().any(|own| own.counts()) {
                continue;
            }
            if self.changes.last().is_none_or(|last| last.function != global.name) {
                let (function, is_internal) = (global.name.clone(), global.linkage.is_local());
                self.changes.push(Change { function, is_own: place.is_own, is_internal, total: 0, missed: Vec::new() });
            }
            let change = self.changes.last_mut().expect("there is one for this function");
            change.total += 1;
            change.missed.extend((!is_reached && !places().all(|own| own.is_proved)).then(|| name.clone()));
        }
    }

    pub fn matched(&self) -> u64 {
        self.inputs - self.undefined - self.undecided
    }

    /// Why too little of the change was checked, if so. Callees cannot make up for the function's own blocks.
    pub fn shortfall(&self, percentage: f64) -> Option<String> {
        let (all, own) = (Share::of(&self.changes), Share::of(self.changes.iter().filter(|own| own.is_own)));
        let (share, whose) = if all.reaches(percentage) { (own, " in the function itself") } else { (all, "") };
        let reason = || format!("only {share} were checked{whose}, and --min-coverage is {percentage}");
        (!share.reaches(percentage)).then(reason)
    }
}
