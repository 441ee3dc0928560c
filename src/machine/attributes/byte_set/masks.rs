//! A mask for each block of some objects. Most sets have one stretch of one object, and that needs no hashing.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Block;
use crate::memory::Tag;

/// The most empty blocks that the window takes in to reach another.
const MAX_GAP: u64 = 256;
/// The window starts and ends at multiples of this many blocks.
const STEP: u64 = 8;

/// A block's bytes are those of the window and of `scattered` together.
#[derive(Clone, Debug, Default)]
pub struct Masks {
    object: Tag,
    first: u64,
    window: Vec<u64>,
    scattered: FxHashMap<(Tag, u64), u64>,
}

impl Masks {
    /// What it costs to add these to others.
    pub fn bulk(&self) -> usize {
        self.window.len() + self.scattered.len()
    }

    #[inline(always)]
    pub fn in_window(&mut self, block: Block) -> Option<&mut u64> {
        let place = self.place(block)?;
        self.window.get_mut(place)
    }

    #[inline(always)]
    fn place(&self, block: Block) -> Option<usize> {
        usize::try_from(block.index.wrapping_sub(self.first)).ok().filter(|_| block.object == self.object)
    }

    #[inline(always)]
    pub fn get(&self, block: Block) -> u64 {
        let near = self.place(block).and_then(|place| self.window.get(place));
        near.unwrap_or(&0) | self.scattered.get(&(block.object, block.index)).unwrap_or(&0)
    }

    /// The window gets room ahead, since a scan can mark it there with no help.
    pub fn add(&mut self, block: Block) {
        match self.reach(block.object, block.index..block.index + 1, 2 * self.window.len()) {
            Some(window) => window[0] |= block.mask,
            None => *self.scattered.entry((block.object, block.index)).or_default() |= block.mask,
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        let indices = other.first..other.first + other.window.len() as u64;
        match self.reach(other.object, indices, 0) {
            Some(window) => window.iter_mut().zip(&other.window).for_each(|(own, added)| *own |= added),
            None => other.near().for_each(|block| self.add(block)),
        }
        other.far().for_each(|block| self.add(block));
    }

    /// One block may come twice.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        self.near().chain(self.far())
    }

    fn near(&self) -> impl Iterator<Item = Block> {
        let blocks = (self.first..).zip(&self.window).map(|(index, &mask)| Block { object: self.object, index, mask });
        blocks.filter(|block| block.mask != 0)
    }

    fn far(&self) -> impl Iterator<Item = Block> {
        self.scattered.iter().map(|(&(object, index), &mask)| Block { object, index, mask })
    }

    /// The masks of these blocks, if the window has them or is near enough to grow that far.
    /// If it grows upward, it takes at least `room` blocks.
    #[inline]
    fn reach(&mut self, object: Tag, Range { start, end }: Range<u64>, room: usize) -> Option<&mut [u64]> {
        if self.window.is_empty() {
            (self.object, self.first) = (object, start - start % STEP);
        }
        let (length, past) = (self.window.len() as u64, self.first + self.window.len() as u64);
        if object != self.object || start > past + MAX_GAP || end + MAX_GAP < self.first {
            return None;
        }
        if end > past {
            self.window.resize(room.max((end.next_multiple_of(STEP) - self.first) as usize), 0);
        }
        if start < self.first {
            // As it doubles, a scan downward does not move it each time.
            let first = (start - start % STEP).min(self.first.saturating_sub(length));
            self.window.splice(..0, std::iter::repeat_n(0, (self.first - first) as usize));
            self.first = first;
        }
        Some(&mut self.window[(start - self.first) as usize..(end - self.first) as usize])
    }
}

/// Where machine code finds the window.
#[cfg(native)]
pub mod layout {
    pub const FIRST: usize = std::mem::offset_of!(super::Masks, first);
    pub const WINDOW: usize = std::mem::offset_of!(super::Masks, window);
}
