//! LangRef, "`noalias` and `alias.scope` Metadata": what each operation has accessed in the current call.

use super::byte_set::{Accesses, Region, Span};
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::machine::Machine;
use crate::machine::memory::access::Place;
use crate::machine::state::registers::Frame;
use crate::memory::Tag;
use crate::rules::{Domain, Ub};
use crate::stop::Step;

/// The parts of each list belong to the frames that have made a scoped access, innermost last.
#[derive(Clone, Default)]
pub struct ScopeLog {
    innermost: Part,
    outer: Vec<Part>,
    words: Vec<Word>,
    /// By member. Each means something once its member has an entry.
    places: Vec<EntryPlace>,
    /// By word and by [`class`], the members whose [`EntryPlace`] has such a mark. Zero is in every class.
    visitors: Vec<[u64; CLASSES]>,
    entries: Vec<Entry>,
    /// How many of those belong to a frame. The others are kept to be used again.
    used_entries: usize,
}

#[derive(Clone, Copy, Default)]
struct Part {
    /// That of its frame, where the outermost is 1.
    depth: usize,
    first_word: usize,
    first_entry: usize,
}

/// A bit for each of 64 members.
#[derive(Clone, Copy, Default)]
pub struct Word {
    has_entry: u64,
    /// Since its scopes were last declared: whether it was executed, and whether more than once.
    executed: u64,
    repeated: u64,
}

#[derive(Clone, Copy, Default)]
pub struct EntryPlace {
    index: u32,
    /// The `mark` of the one object that the member has accessed, or zero if there may be others.
    object: u32,
}

/// Two objects with different marks are different, and zero may be any.
#[inline(always)]
fn mark(object: Option<Tag>) -> u32 {
    object.map_or(0, |tag| tag.0 as u32)
}

const CLASSES: usize = 32;

/// Marks that differ mostly do so in this.
#[inline(always)]
fn class(mark: u32) -> usize {
    mark as usize % CLASSES
}

impl EntryPlace {
    /// `visitors` and `bit` are those of its member.
    #[inline(always)]
    fn set_object(&mut self, object: u32, visitors: &mut [u64; CLASSES], bit: u64) {
        let classes = |mark: u32| if mark == 0 { 0..CLASSES } else { class(mark)..class(mark) + 1 };
        if self.object != object {
            visitors[classes(self.object)].iter_mut().for_each(|alike| *alike &= !bit);
            visitors[classes(object)].iter_mut().for_each(|alike| *alike |= bit);
            self.object = object;
        }
    }
}

#[derive(Clone, Default)]
pub struct Entry {
    first_step: u64,
    /// Most make one access, whose bytes are known. Until then this is empty.
    first: Span,
    first_writes: bool,
    others: Option<Box<Accesses>>,
}

impl Entry {
    #[inline(always)]
    fn insert(&mut self, region: &impl Region, writes: bool) {
        match region.span().filter(|_| self.first.start == self.first.end) {
            Some(span) => (self.first, self.first_writes) = (span, writes),
            None => self.others.get_or_insert_default().insert(region, writes),
        }
    }

    #[inline(always)]
    fn conflicts<R: Region>(&self, region: &R, writes: bool) -> R::Truth {
        let first = if writes || self.first_writes { region.meets_span(self.first) } else { R::Truth::truth(false) };
        self.others.iter().fold(first, |any, others| any.or(&others.conflicts(region, writes)))
    }
}

/// One access by a member of the frame's scopes.
pub struct Visit<'r, R> {
    pub member: usize,
    pub step: u64,
    pub region: &'r R,
    pub writes: bool,
    /// Whether to look for conflicts with an operation that was repeated.
    pub minds_loops: bool,
}

impl ScopeLog {
    /// Forgets the frame at `depth`.
    #[inline(always)]
    pub fn leave(&mut self, depth: usize) {
        if self.innermost.depth == depth {
            let part = std::mem::replace(&mut self.innermost, self.outer.pop().unwrap_or_default());
            self.words.truncate(part.first_word);
            self.used_entries = part.first_entry;
        }
    }

    /// Where the words of the innermost of `frames` start, if it has made a scoped access.
    #[inline(always)]
    fn first_word(&self, frames: &[Frame]) -> Option<usize> {
        (self.innermost.depth == frames.len()).then_some(self.innermost.first_word)
    }

    #[inline(never)]
    fn begin(&mut self, frame: &Frame, depth: usize) -> usize {
        let first_word = self.words.len();
        let part = Part { depth, first_word, first_entry: self.used_entries };
        self.outer.push(std::mem::replace(&mut self.innermost, part));
        self.words.resize(first_word + frame.code.scopes.words(), Word::default());
        self.places.resize(self.places.len().max(first_word * 64 + frame.code.scopes.members), EntryPlace::default());
        self.visitors.resize(self.visitors.len().max(self.words.len()), [u64::MAX; CLASSES]);
        first_word
    }

    /// LangRef, `llvm.experimental.noalias.scope.decl`: the scopes start afresh.
    #[inline(always)]
    pub fn declare(&mut self, frames: &[Frame], row: usize) {
        let (Some(first), Some(frame)) = (self.first_word(frames), frames.last()) else { return };
        let (skipped, row) = frame.code.scopes.row(row);
        for (word, members) in self.words[first + skipped..].iter_mut().zip(row) {
            word.executed &= !members;
            word.repeated &= !members;
        }
    }

    #[inline(always)]
    pub fn is_repeated(&self, frames: &[Frame], member: usize) -> bool {
        self.first_word(frames).is_some_and(|first| self.words[first + member / 64].repeated >> (member % 64) & 1 == 1)
    }

    /// Enters an access. `conflict` is told where it meets one that is set apart, and whether either was repeated.
    #[inline(always)]
    pub fn enter<R: Region>(&mut self, frames: &[Frame], visit: Visit<R>, mut conflict: impl FnMut(R::Truth, bool)) {
        let Some(frame) = frames.last() else { return };
        let first = self.first_word(frames).unwrap_or_else(|| self.begin(frame, frames.len()));
        let (words, places) = (&mut self.words[first..], &mut self.places[first * 64..]);
        let visitors = &mut self.visitors[first..];
        let (word, bit, object) =
            (&mut words[visit.member / 64], 1 << (visit.member % 64), mark(visit.region.object()));
        if word.has_entry & bit == 0 {
            word.has_entry |= bit;
            places[visit.member].index = self.used_entries as u32;
            self.used_entries += 1;
            if self.entries.len() < self.used_entries {
                self.entries.push(Entry::default());
            }
        }
        let own = &mut self.entries[places[visit.member].index as usize];
        if word.executed & bit == 0 {
            word.executed |= bit;
            (own.first_step, own.first) = (visit.step, Span::default());
            places[visit.member].set_object(object, &mut visitors[visit.member / 64], bit);
            if own.others.is_some() {
                own.others = None;
            }
        } else if own.first_step != visit.step {
            word.repeated |= bit;
        }
        let is_repeated = word.repeated & bit != 0;
        let candidates = |word: &Word| if visit.minds_loops { word.executed } else { word.executed & !word.repeated };
        if is_repeated && !visit.minds_loops {
            return;
        }
        let (skipped, row) = frame.code.scopes.row(visit.member);
        for (index, apart) in (skipped..).zip(row) {
            let (word, alike) = (&words[index], visitors[index][class(object)]);
            let mut others = apart & candidates(word) & if object == 0 { u64::MAX } else { alike };
            while others != 0 {
                let other = others.trailing_zeros() as usize;
                others &= others - 1;
                let place = places[index * 64 + other];
                if place.object == object || place.object == 0 || object == 0 {
                    conflict(
                        self.entries[place.index as usize].conflicts(visit.region, visit.writes),
                        is_repeated || word.repeated >> other & 1 == 1,
                    );
                }
            }
        }
        let place = &mut places[visit.member];
        if place.object != object {
            place.set_object(0, &mut visitors[visit.member / 64], bit);
        }
        self.entries[place.index as usize].insert(visit.region, visit.writes);
    }
}

impl Machine<'_> {
    /// LangRef does not say whether scopes with no declaration reach from one iteration to another.
    pub(in crate::machine) fn check_scopes(&mut self, place: &Place, writes: bool) -> Step {
        for (conflict, in_loop) in self.scope_conflicts(place, writes) {
            if in_loop { self.state.path.doubt(conflict) } else { self.ub_if(&conflict, Ub::AliasScope)? }
        }
        Ok(())
    }

    /// Nor does it say that freeing an object writes it, which the optimizer takes it to.
    pub(in crate::machine) fn doubt_scopes_of_free(&mut self, start: &Place) {
        if self.world.is_some() {
            let conflicts = self.scope_conflicts(&Place { size: i64::MAX as u64, ..start.clone() }, true);
            conflicts.into_iter().for_each(|(conflict, _)| self.state.path.doubt(conflict));
        }
    }

    /// Enters an access. With each conflict comes whether a loop has repeated either side.
    fn scope_conflicts(&mut self, place: &Place, writes: bool) -> Vec<(Term, bool)> {
        let (frame, mut conflicts) = (*self.frame(), Vec::new());
        if frame.code.scopes.is_partial {
            self.note(Caveat::ManyScopes);
        }
        let Some(member) = frame.code.scopes.row_number(frame.pc) else { return conflicts };
        let visit = Visit { member, step: self.state.steps, region: place, writes, minds_loops: !self.options.plain };
        self.state.thread.visit_scopes(visit, |conflict, in_loop| conflicts.push((conflict, in_loop)));
        conflicts
    }

    pub(in crate::machine) fn declare_scopes(&mut self) {
        let frame = *self.frame();
        if let Some(row) = frame.code.scopes.row_number(frame.pc) {
            self.state.thread.declare_scopes(row);
        }
    }
}

/// Where machine code finds the fields.
#[cfg(native)]
pub mod layout {
    use std::mem::offset_of;

    use super::ScopeLog;
    pub use super::{Entry, EntryPlace, Word};

    pub const CLASSES: usize = super::CLASSES;
    pub const DEPTH: usize = offset_of!(ScopeLog, innermost.depth);
    pub const FIRST_WORD: usize = offset_of!(ScopeLog, innermost.first_word);
    pub const WORDS: usize = offset_of!(ScopeLog, words);
    pub const PLACES: usize = offset_of!(ScopeLog, places);
    pub const VISITORS: usize = offset_of!(ScopeLog, visitors);
    pub const ENTRIES: usize = offset_of!(ScopeLog, entries);
    pub const USED_ENTRIES: usize = offset_of!(ScopeLog, used_entries);
    pub const HAS_ENTRY: i32 = offset_of!(Word, has_entry) as i32;
    pub const EXECUTED: i32 = offset_of!(Word, executed) as i32;
    pub const REPEATED: i32 = offset_of!(Word, repeated) as i32;
    pub const INDEX: i32 = offset_of!(EntryPlace, index) as i32;
    pub const MARK: i32 = offset_of!(EntryPlace, object) as i32;
    pub const FIRST_STEP: i32 = offset_of!(Entry, first_step) as i32;
    pub const OBJECT: i32 = offset_of!(Entry, first.object) as i32;
    pub const START: i32 = offset_of!(Entry, first.start) as i32;
    pub const END: i32 = offset_of!(Entry, first.end) as i32;
    pub const WRITES: i32 = offset_of!(Entry, first_writes) as i32;
    pub const OTHERS: i32 = offset_of!(Entry, others) as i32;
}
