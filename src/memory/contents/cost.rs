//! About how much of our own memory an operation on contents will take.

use std::ops::Range;

use super::{Contents, WORD};
use crate::memory::{Byte, Tag};

impl Contents {
    /// That of a byte which is neither plain, nor blank, nor part of a whole pointer.
    pub const ODD_BYTE_COST: u64 = 2 * size_of::<(usize, Byte)>() as u64;

    /// Of so many bytes that hold no pointer yet.
    pub fn cost(size: u64) -> u64 {
        size.saturating_add(size / WORD as u64)
    }

    pub fn cost_of_fill(&self, length: usize, byte: &Byte) -> u64 {
        let is_free = matches!(byte, Byte::Known(_, Tag::NONE)) || *byte == self.blank();
        if is_free { 0 } else { length as u64 * Self::ODD_BYTE_COST }
    }

    /// A pointer that lands across two words falls apart into bytes.
    pub fn cost_of_copy(&self, range: Range<usize>, to: usize) -> u64 {
        let is_shifted = range.start % WORD != to % WORD;
        let words = (range.start / WORD..range.end / WORD).filter(|&word| self.pointer_in(word).is_some());
        let broken = if is_shifted && !self.pointers.is_empty() { words.count() * WORD } else { 0 };
        (broken + self.others.range(range).count()) as u64 * Self::ODD_BYTE_COST
    }
}
