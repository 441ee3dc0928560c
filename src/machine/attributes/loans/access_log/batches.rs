//! Accesses that wait to be entered in several logs, so that a walk through an array comes to those once for each block.
//!
//! An access conflicts only with those of other parties. So while one party has a block to itself, one look at the
//! block stands for all its accesses there. A block has one place among the batches, where the next party finds it.

use std::ops::Range;

use super::{AccessLogs, Way, direct};
use crate::machine::attributes::byte_set::{Accesses, BLOCK, Block, Region, Span};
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
    floor: u32,
    /// For reads and for writes: the bytes that may not wait, and those that do.
    barred: [u64; 2],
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

impl AccessLogs<'_> {
    /// Whether there is a batch for the access, which then has it.
    #[inline(always)]
    pub fn join_batch(&mut self, pointer: Tag, newest: u32, block: Block, writes: bool) -> bool {
        let (key, usage) = (Key { pointer, block: block.index, newest }, usize::from(writes));
        let batch = self.batches.get_mut(key.place());
        let batch = batch.filter(|batch| batch.key == key && batch.barred[usage] & block.mask == 0);
        batch.map(|batch| batch.waiting[usage] |= block.mask).is_some()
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
            self.enter_waiting_writes();
            self.shows(own, span()).then_some(())?;
        }
        let is_sole = self.is_sole(newest, own);
        if is_sole && (!self[own].is_eager || self[own].parent == 0) {
            self[own].direct = direct(pointer, self[own].may_hide);
            self.enter_sole(own, &span(), writes);
            return Some(());
        }
        let is_short = bytes.end - bytes.start <= BLOCK;
        let joins = |block: Block| {
            self.start_batch(Key { pointer, block: block.index, newest }, own);
            self.join_batch(pointer, newest, block, writes)
        };
        if is_short && span().blocks().all(joins) {
            return Some(());
        }
        if is_sole {
            self.enter_sole(own, &span(), writes);
            return Some(());
        }
        // One block is this party's by now.
        if span().only_block().is_some() {
            self.make_eager(newest)
        } else {
            self.complete(newest)
        }
        (self.conflict(newest, own, &span(), writes).value() == 0).then(|| self.enter(newest, own, &span(), writes))
    }

    /// Takes the block from any other party.
    #[inline(never)]
    fn start_batch(&mut self, key: Key, own: u32) {
        let (place, newest) = (key.place(), key.newest);
        if self.batches.is_empty() {
            self.batches = vec![Batch::default(); PLACES];
        }
        if self.batches[place].key == key {
            return;
        }
        self.end_batch(place);
        let (block, mut barred) =
            (Block { object: key.pointer.with_loan(0), index: key.block, mask: u64::MAX }, [0; 2]);
        let floor = self.newest_writer(own, block);
        if !self.is_sole(newest, own) {
            self.make_eager(newest);
            self.go_around(Way { newest, own, floor }, |_, _| {});
            self.rivals(
                Way { newest, own, floor },
                |_| true,
                |accesses, root| {
                    let meets_root = root.is_some_and(|root| block.stretch().meets_place(root).value() != 0);
                    let [reads, writes] = if meets_root { [u64::MAX; 2] } else { accesses.conflicts_within(block) };
                    barred = [barred[0] | reads, barred[1] | writes];
                },
            );
        }
        if !self.shows(own, block.stretch()) {
            barred[0] |= !self[own].through.written.shared_with(block);
        }
        self.batches[place] = Batch { key, own, floor, barred, waiting: [0; 2] };
        self[newest].batches |= 1 << place;
    }

    /// The newest of `own` and the logs that it is based on through which all of the block has been written, or zero.
    ///
    /// To that log and the older ones, an access through `own` adds nothing, and none of them can have a rival for it.
    /// So a recursion that works on ever smaller parts of an array does not walk its whole list for each block.
    #[inline(always)]
    fn newest_writer(&self, mut own: u32, block: Block) -> u32 {
        while own != 0 && self[own].through.written.shared_with(block) != block.mask {
            own = self[own].parent;
        }
        own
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

    pub(super) fn has_waiting_writes(&self) -> bool {
        self.batches.iter().any(|batch| batch.waiting[1] != 0)
    }

    /// For the terms that ask what has been written.
    pub fn enter_waiting_writes(&mut self) {
        for place in 0..self.batches.len() {
            if self.batches[place].waiting[1] != 0 {
                self.end_batch(place);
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
        let Batch { key: Key { pointer, block: index, newest }, own, floor, waiting, .. } = self.batches[place];
        let is_sole = self.is_sole(newest, own);
        if !is_sole {
            self.make_eager(newest);
        }
        // What was written conflicts with all that it would as a read.
        let [read, written] = [waiting[0] & !waiting[1], waiting[1]];
        let block = |mask| Block { object: pointer.with_loan(0), index, mask };
        let insert = |accesses: &mut Accesses, reads_matter: bool| {
            if read != 0 && reads_matter {
                accesses.read.insert_block(block(read));
            }
            if written != 0 {
                accesses.written.insert_block(block(written));
            }
        };
        if is_sole {
            self.for_sole(own, floor, |party| insert(party, true));
        } else {
            self.for_each_party(Way { newest, own, floor }, |_| true, insert);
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
    pub const BARRED: usize = offset_of!(Batch, barred);
    pub const WAITING: usize = offset_of!(Batch, waiting);
}
