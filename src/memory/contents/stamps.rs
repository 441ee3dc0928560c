//! The types that bytes were stored with. Every way of writing bytes but a typed store leaves them with none.

use std::ops::Range;

use super::{Contents, WORD, part_of_word};
use crate::lower::TypeStamp;

impl Contents {
    pub fn stamp_at(&self, offset: usize) -> TypeStamp {
        self.stamps.as_flattened().get(offset).copied().unwrap_or(0)
    }

    pub fn has_stamps(&self) -> bool {
        self.stamps.iter().any(|word| *word != [0; WORD])
    }

    /// The stamp of a naturally aligned number, if all its bytes have the same.
    #[inline(always)]
    pub fn stamp_of_number(&self, offset: usize, size: usize) -> Option<TypeStamp> {
        let (word, position, _) = part_of_word(offset, size);
        let Some(stamps) = self.stamps.get(word) else { return Some(0) };
        let first = stamps[position];
        (stamps[position..][..size] == [first; WORD][..size]).then_some(first)
    }

    /// Stamps such a number, unless room has to be made for that.
    #[inline(always)]
    pub fn stamp_number(&mut self, offset: usize, size: usize, stamp: TypeStamp) -> Option<()> {
        let (word, position, _) = part_of_word(offset, size);
        match self.stamps.get_mut(word) {
            Some(stamps) => stamps[position..][..size].fill(stamp),
            None if stamp == 0 => {}
            None => return None,
        }
        Some(())
    }

    #[inline]
    pub fn stamp(&mut self, range: Range<usize>, stamp: TypeStamp) {
        if self.stamps.is_empty() && stamp != 0 {
            self.make_room_for_stamps();
        }
        if let Some(stamps) = self.stamps.as_flattened_mut().get_mut(range) {
            stamps.fill(stamp);
        }
    }

    fn make_room_for_stamps(&mut self) {
        if self.stamps.capacity() < self.plain.len() {
            self.stamps = vec![[0; WORD]; self.plain.len()];
        }
        self.stamps.resize(self.plain.len(), [0; WORD]);
    }
}
