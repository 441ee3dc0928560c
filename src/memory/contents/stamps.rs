//! The types that bytes were stored with. Every way of writing bytes but a typed store leaves them with none.
//!
//! Most stores fill half a word or more, so there is one stamp for each half. Where the bytes of a half differ it is
//! `MIXED`, and a table with a stamp for each byte follows those of the halves.

use std::ops::Range;

use super::{Contents, WORD};
use crate::lower::{StoreStamp, TypeStamp};

const HALF: usize = WORD / 2;
pub const MIXED: TypeStamp = TypeStamp::MAX;

impl Contents {
    pub fn stamp_at(&self, offset: usize) -> TypeStamp {
        match self.stamps.as_flattened().get(offset / HALF) {
            Some(&MIXED) => self.stamps.as_flattened()[self.first_byte_stamp() + offset],
            stamp => stamp.copied().unwrap_or(0),
        }
    }

    pub fn has_had_stamps(&self) -> bool {
        self.only_type != 0
    }

    /// Whether each typed store since it was made has had this type.
    #[inline(always)]
    pub fn has_only(&self, ty: TypeStamp) -> bool {
        self.only_type == ty
    }

    /// The stamp of a naturally aligned number that is in bounds, if all its bytes have the same.
    #[inline(always)]
    pub fn stamp_of_number(&self, offset: usize, size: usize) -> Option<TypeStamp> {
        let Some(halves) = self.stamps.get(offset / WORD) else { return Some(0) };
        let first = halves[if size == WORD { 0 } else { offset / HALF % 2 }];
        if size < HALF && first == MIXED {
            let bytes = self.stamps.as_flattened().get(self.first_byte_stamp() + offset..)?.get(..size)?;
            return (bytes[0] == bytes[size - 1]).then_some(bytes[0]);
        }
        (first != MIXED && (size < WORD || first == halves[1])).then_some(first)
    }

    /// Stamps such a number, unless room has to be made for that.
    #[inline(always)]
    pub fn stamp_number(&mut self, offset: usize, size: usize, store: StoreStamp) -> Option<()> {
        let first_byte = self.first_byte_stamp();
        let Some(halves) = self.stamps.get_mut(offset / WORD) else { return (store.stamp == 0).then_some(()) };
        let half = &mut halves[offset / HALF % 2];
        match size {
            WORD => *halves = [store.stamp; 2],
            HALF => *half = store.stamp,
            _ if *half == store.stamp => {}
            _ if *half == MIXED => {
                self.stamps.as_flattened_mut().get_mut(first_byte + offset..)?.get_mut(..size)?.fill(store.stamp)
            }
            _ => return None,
        }
        self.note_type(store.ty);
        Some(())
    }

    #[inline]
    pub fn stamp(&mut self, range: Range<usize>, store: StoreStamp) {
        if !self.stamps.is_empty() || store.stamp != 0 {
            self.note_type(store.ty);
            self.stamp_range(range, store.stamp);
        }
    }

    #[inline(always)]
    pub(super) fn unstamp_words(&mut self, words: Range<usize>) {
        // A call of `memset` would cost more than the few words that are usual.
        self.stamps
            .iter_mut()
            .take(words.end)
            .skip(words.start)
            .filter(|own| **own != [0; 2])
            .for_each(|own| *own = [0; 2]);
    }

    #[inline(always)]
    fn note_type(&mut self, ty: TypeStamp) {
        if ty != self.only_type && ty != 0 {
            self.only_type = if self.only_type == 0 { ty } else { MIXED };
        }
    }

    fn stamp_range(&mut self, range: Range<usize>, stamp: TypeStamp) {
        if self.stamps.is_empty() {
            self.grow_stamps(self.plain.len());
        }
        let halves = range.start.div_ceil(HALF)..range.end / HALF;
        if halves.is_empty() {
            return range.for_each(|offset| self.stamp_byte(offset, stamp));
        }
        let ends = (range.start..halves.start * HALF).chain(halves.end * HALF..range.end);
        ends.for_each(|offset| self.stamp_byte(offset, stamp));
        self.stamps.as_flattened_mut()[halves].fill(stamp);
    }

    fn stamp_byte(&mut self, offset: usize, stamp: TypeStamp) {
        let (half, first_byte) = (self.stamps.as_flattened()[offset / HALF], self.first_byte_stamp());
        if half == stamp {
            return;
        }
        if half != MIXED {
            self.grow_stamps((1 + HALF) * self.plain.len());
            self.stamps.as_flattened_mut()[offset / HALF] = MIXED;
            self.stamps.as_flattened_mut()[first_byte + offset / HALF * HALF..][..HALF].fill(half);
        }
        self.stamps.as_flattened_mut()[first_byte + offset] = stamp;
    }

    #[inline(always)]
    fn first_byte_stamp(&self) -> usize {
        2 * self.plain.len()
    }

    /// What is new stays untouched zero pages.
    fn grow_stamps(&mut self, length: usize) {
        if self.stamps.capacity() < length {
            let old = std::mem::replace(&mut self.stamps, vec![[0; 2]; length]);
            self.stamps[..old.len()].copy_from_slice(&old);
        }
        self.stamps.resize(length, [0; 2]);
    }
}
