//! Accesses that wait to be entered in several logs, so that a walk through an array comes to those once for each block.
//!
//! An access conflicts only with those of other parties. So while one party has a block to itself, one test of the
//! whole block stands for all its accesses there. A block has one place among the batches, where the next party finds it.

use std::ops::Range;

use super::{AccessLog, AccessLogs, direct, hides};
use crate::machine::attributes::byte_set::{Block, Span};
use crate::memory::Tag;

/// A bit for each place.
pub type Places = u16;
const PLACES: usize = Places::BITS as usize;
/// How far apart the first blocks of neighbouring objects are put.
const SPREAD: usize = 5;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Batch {
    key: Key,
    own: u32,
    /// For reads and for writes: whether they may wait, and the bytes that do.
    is_open: [bool; 2],
    waiting: [u64; 2],
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Key {
    /// With its loan.
    pointer: Tag,
    block: u64,
    newest: u32,
}

impl Key {
    #[inline(always)]
    fn place(&self) -> usize {
        (self.pointer.index() * SPREAD).wrapping_add(self.block as usize) % PLACES
    }
}

impl AccessLog<'_> {
    /// Its other terms ask what has been written, at any time.
    fn lets_writes_wait(&self) -> bool {
        !hides(self.terms) && !self.terms.dead_on_return && !self.terms.dead_on_unwind
    }
}

impl AccessLogs<'_> {
    /// Whether there is a batch for the access, which then has it.
    #[inline(always)]
    pub fn join_batch(&mut self, pointer: Tag, newest: u32, span: Span, writes: bool) -> bool {
        let Some(block) = span.only_block() else { return false };
        let key = Key { pointer, block: block.index, newest };
        let batch = self.batches.get_mut(key.place());
        let batch = batch.filter(|batch| batch.key == key && batch.is_open[usize::from(writes)]);
        batch.map(|batch| batch.waiting[usize::from(writes)] |= block.mask).is_some()
    }

    /// Enters an access through `own`, unless it may conflict with another or read what is hidden.
    #[inline(always)]
    pub fn enter_harmless(
        &mut self,
        pointer: Tag,
        newest: u32,
        own: u32,
        bytes: Range<u64>,
        writes: bool,
    ) -> Option<()> {
        let span = || Span { object: pointer.with_loan(0), start: bytes.start, end: bytes.end };
        if !writes && !self.shows(own, span()) {
            return None;
        }
        let is_sole = self.is_sole(newest, own);
        if is_sole && (!self[own].is_eager || self[own].parent == 0) {
            self[own].direct = direct(pointer, self[own].may_hide);
            self.enter_sole(own, &span(), writes);
            return Some(());
        }
        let block = span().only_block();
        if block.is_some_and(|block| self.start_batch(pointer, newest, own, block.index, writes)) {
            self.go_around(newest, own, |_, _| {});
            return self.join_batch(pointer, newest, span(), writes).then_some(());
        }
        if is_sole {
            self.enter_sole(own, &span(), writes);
            return Some(());
        }
        // The one block is this party's by now.
        if block.is_some() {
            self.make_eager(newest)
        } else {
            self.complete(newest)
        }
        (self.conflict(newest, own, &span(), writes).value() == 0).then(|| self.enter(newest, own, &span(), writes))
    }

    /// Takes the block from any other party, and gives whether such accesses to it may wait.
    #[inline(never)]
    fn start_batch(&mut self, pointer: Tag, newest: u32, own: u32, index: u64, writes: bool) -> bool {
        let (key, block) =
            (Key { pointer, block: index, newest }, Block { object: pointer.with_loan(0), index, mask: 0 });
        let (place, usage) = (key.place(), usize::from(writes));
        if self.batches.is_empty() {
            self.batches = vec![Batch::default(); PLACES];
        }
        if self.batches[place].key != key {
            self.end_batch(place);
            let is_sole = self.is_sole(newest, own);
            if !is_sole {
                self.make_eager(newest);
            }
            let is_free = |writes| is_sole || self.conflict(newest, own, &block.stretch(), writes).value() == 0;
            // One kind of access is mostly followed by the other, and a write conflicts wherever a read does.
            let may_write = self.lineage(own).all(AccessLog::lets_writes_wait) && is_free(true);
            let may_read = self.shows(own, block.stretch()) && (may_write || is_free(false));
            self.batches[place] = Batch { key, own, is_open: [may_read, may_write], waiting: [0; 2] };
            self[newest].batches |= 1 << place;
        }
        self.batches[place].is_open[usage]
    }

    /// Those that were started while this log was the newest of its list.
    #[inline(always)]
    pub(super) fn end_batches_of(&mut self, log: u32, are_needed: bool) {
        let mut places = std::mem::take(&mut self[log].batches);
        while places != 0 {
            let place = places.trailing_zeros() as usize;
            places &= places - 1;
            match &mut self.batches[place] {
                batch if batch.key.newest != log => {}
                _ if are_needed => self.end_batch(place),
                batch => *batch = Batch::default(),
            }
        }
    }

    pub(super) fn end_batches(&mut self) {
        (0..self.batches.len()).for_each(|place| self.end_batch(place));
    }

    #[inline(always)]
    fn end_batch(&mut self, place: usize) {
        if self.batches[place].waiting != [0; 2] {
            self.enter_batch(place);
        }
        self.batches[place] = Batch::default();
    }

    #[inline(never)]
    fn enter_batch(&mut self, place: usize) {
        let Batch { key: Key { pointer, block: index, newest }, own, waiting, .. } = self.batches[place];
        let is_sole = self.is_sole(newest, own);
        if !is_sole {
            self.make_eager(newest);
        }
        for (mask, writes) in waiting.into_iter().zip([false, true]).filter(|(mask, _)| *mask != 0) {
            let block = Block { object: pointer.with_loan(0), index, mask };
            let insert = |accesses: &mut super::Accesses| accesses.of_kind(writes).insert_block(block);
            if is_sole { self.for_sole(own, insert) } else { self.for_each_party(newest, own, |_| true, insert) }
        }
    }
}

/// Where machine code finds what [`AccessLogs::join_batch`] uses.
#[cfg(native)]
pub mod layout {
    use std::mem::offset_of;

    pub use super::Batch;

    pub const PLACES: usize = super::PLACES;
    pub const SPREAD: usize = super::SPREAD;
    pub const ALL: usize = offset_of!(super::AccessLogs, batches);
    pub const POINTER: usize = offset_of!(Batch, key.pointer);
    pub const BLOCK: usize = offset_of!(Batch, key.block);
    pub const NEWEST: usize = offset_of!(Batch, key.newest);
    pub const IS_OPEN: usize = offset_of!(Batch, is_open);
    pub const WAITING: usize = offset_of!(Batch, waiting);
}
