//! The bytes of one object, with data, definedness and provenance kept apart.
//!
//! A byte is the first of these that applies: plain, if its bit in `plain` is set; part of a
//! pointer, if its word has a tag in `pointers`; what `others` holds for it; or else blank. So a store of
//! plain bytes need not clear `others`. No byte past the end is plain, nor any in a whole pointer.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Byte, Tag};
use crate::domain::{Bits, Term};
use crate::lower::{StoreStamp, TypeStamp};

mod cost;
mod stamps;
#[cfg(test)]
mod tests;

const WORD: usize = 8;
const ALL_PLAIN: u8 = 0xff;
const SMALL_WORDS: usize = 32;
/// Marks the tag of a word that is no longer a whole pointer, since some of its bytes are plain.
const OVERWRITTEN: u64 = 1 << 63;

#[derive(Clone, Debug, Default)]
#[repr(C)]
pub struct Contents {
    /// It is always as long as `plain`.
    data: Vec<[u8; WORD]>,
    /// One bit for each byte, so one element for each word.
    plain: Vec<u8>,
    size: usize,
    /// That of all the typed stores so far. Zero for none, and the last stamp for several.
    only_type: TypeStamp,
    blank_is_poison: bool,
    /// One tag for each word. It stays empty until a pointer is stored.
    pointers: Vec<u64>,
    /// The types that bytes were last stored with. It stays empty until a store has one.
    stamps: Vec<[TypeStamp; 2]>,
    others: BTreeMap<usize, Byte>,
}

impl PartialEq for Contents {
    fn eq(&self, other: &Self) -> bool {
        (self.size, self.blank_is_poison) == (other.size, other.blank_is_poison)
            && (0..self.size)
                .all(|offset| self.get(offset) == other.get(offset) && self.stamp_at(offset) == other.stamp_at(offset))
    }
}

impl Eq for Contents {}

impl Contents {
    /// Makes it `size` bytes of undef or poison. Large contents stay untouched zero pages.
    #[inline(always)]
    pub fn reset(&mut self, size: usize, poison: bool) {
        (self.size, self.only_type, self.blank_is_poison) = (size, 0, poison);
        if let ([plain], 1..=WORD, true) = (&mut self.plain[..], size, self.others.is_empty()) {
            *plain = 0;
            if let Some(tag) = self.pointers.first_mut() {
                *tag = 0;
            }
            if let Some(stamps) = self.stamps.first_mut() {
                *stamps = [0; 2];
            }
        } else {
            self.clear();
        }
    }

    fn clear(&mut self) {
        let words = self.size.div_ceil(WORD);
        if words > self.data.capacity() {
            (self.data, self.plain) = (vec![[0; WORD]; words], vec![0; words]);
        } else {
            self.data.resize(words, [0; WORD]);
            self.plain.clear();
            self.plain.resize(words, 0);
        }
        blank_if_used(&mut self.pointers, words);
        blank_if_used(&mut self.stamps, words);
        if !self.others.is_empty() {
            self.others.clear();
        }
    }

    /// Gives its memory back.
    #[cold]
    pub fn release(&mut self) {
        *self = Self::default();
    }

    pub fn zeroed(size: usize) -> Self {
        let mut contents = Self::default();
        contents.reset(size, false);
        contents.mark_plain(0..size);
        contents
    }

    pub fn len(&self) -> usize {
        self.size
    }

    pub fn blank(&self) -> Byte {
        if self.blank_is_poison { Byte::Poison } else { Byte::Undef }
    }

    #[inline]
    pub fn get(&self, offset: usize) -> Byte {
        let (word, position) = (offset / WORD, offset % WORD);
        if self.plain[word] >> position & 1 == 1 {
            return Byte::plain(self.data[word][position]);
        }
        match self.pointer_in(word) {
            Some(tag) => Byte::Known(self.data[word][position], tag),
            None => self.others.get(&offset).cloned().unwrap_or_else(|| self.blank()),
        }
    }

    /// The little-endian number at a multiple of `size`, which divides a word, if it is in bounds and plain.
    #[inline(always)]
    pub fn number(&self, offset: usize, size: usize) -> Option<u64> {
        let (word, position, mask) = part_of_word(offset, size);
        if self.plain.get(word)? & mask != mask {
            return None;
        }
        let mut bytes = [0; WORD];
        bytes[..size].copy_from_slice(&self.data.get(word)?[position..][..size]);
        Some(u64::from_le_bytes(bytes))
    }

    /// Stores such a number, unless it is out of bounds. Its stamps stay.
    #[inline(always)]
    pub fn set_number(&mut self, offset: usize, size: usize, value: u64) -> Option<()> {
        let (word, position, mask) = part_of_word(offset, size);
        if self.plain.get(word)? & mask != mask {
            if offset + size > self.size {
                return None;
            }
            self.mark_plain_in(word, mask);
        }
        self.data.get_mut(word)?[position..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
        Some(())
    }

    /// The little-endian address and the tag in the word at `offset`, if that is a whole pointer or plain.
    #[inline(always)]
    pub fn pointer(&self, offset: usize) -> Option<(u64, Tag)> {
        let word = offset / WORD;
        let whole = self.pointers.get(word).filter(|tag| (1..OVERWRITTEN).contains(*tag)).copied().map(Tag);
        let tag = whole.or_else(|| (*self.plain.get(word)? == ALL_PLAIN).then_some(Tag::NONE))?;
        Some((u64::from_le_bytes(*self.data.get(word)?), tag))
    }

    /// Stores a pointer that has provenance in the word at `offset`, if there is room for its tag. Its stamps stay.
    #[inline(always)]
    pub fn set_pointer(&mut self, offset: usize, address: u64, tag: Tag) -> Option<()> {
        let word = offset / WORD;
        *self.pointers.get_mut(word).filter(|_| word < self.size / WORD)? = tag.0;
        *self.plain.get_mut(word)? = 0;
        *self.data.get_mut(word)? = address.to_le_bytes();
        Some(())
    }

    #[inline]
    pub fn make_room_for_tags(&mut self) {
        if self.pointers.capacity() < self.plain.len() {
            self.pointers = vec![0; self.plain.len()];
        }
        self.pointers.resize(self.plain.len(), 0);
    }

    pub fn write(&mut self, offset: usize, bytes: &[Byte]) {
        self.stamp(offset..offset + bytes.len(), StoreStamp::NONE);
        let mut done = 0;
        while done < bytes.len() {
            match whole_pointer(&bytes[done..]).filter(|_| (offset + done).is_multiple_of(WORD)) {
                Some((address, tag)) => {
                    self.make_room_for_tags();
                    self.set_pointer(offset + done, u64::from_le_bytes(address), tag);
                    done += WORD;
                }
                None => {
                    self.set(offset + done, &bytes[done]);
                    done += 1;
                }
            }
        }
    }

    pub fn fill(&mut self, range: Range<usize>, byte: &Byte) {
        // A copy to contents with another blank goes byte by byte, at a cost that is not asked about beforehand.
        if range == (0..self.size) && self.size <= SMALL_WORDS * WORD && matches!(byte, Byte::Poison | Byte::Undef) {
            return self.reset(self.size, *byte == Byte::Poison);
        }
        self.stamp(range.clone(), StoreStamp::NONE);
        if let Byte::Known(value, Tag::NONE) = byte {
            self.mark_plain(range.clone());
            return self.data.as_flattened_mut()[range].fill(*value);
        }
        let words = range.start.div_ceil(WORD)..range.end / WORD;
        if words.is_empty() || *byte != self.blank() {
            return range.for_each(|offset| self.set(offset, byte));
        }
        (range.start..words.start * WORD).chain(words.end * WORD..range.end).for_each(|offset| self.set(offset, byte));
        self.blank_out(words);
    }

    /// The bytes in `range`, if all are plain.
    #[inline]
    pub fn plain(&self, range: Range<usize>) -> Option<&[u8]> {
        let is_plain = ends(&range).is_none_or(|(ends, middle)| {
            ends.iter().all(|&(word, mask)| self.plain[word] & mask == mask)
                && self.plain[middle].iter().fold(ALL_PLAIN, |all, word| all & word) == ALL_PLAIN
        });
        is_plain.then(|| &self.data.as_flattened()[range])
    }

    /// The bytes from `offset` on as far as they are plain, up to `most` of them.
    #[inline]
    pub fn plain_prefix(&self, offset: usize, most: usize) -> &[u8] {
        let limit = self.size.min(offset.saturating_add(most));
        let mut end = offset;
        while end < limit {
            let run = (self.plain[end / WORD] >> (end % WORD)).trailing_ones() as usize;
            end += run;
            if run == 0 || !end.is_multiple_of(WORD) {
                break;
            }
        }
        &self.data.as_flattened()[offset..end.min(limit)]
    }

    /// Whether `size` bytes are within one word, and known at a glance to be blank.
    #[inline]
    pub fn is_blank_word(&self, offset: usize, size: usize) -> bool {
        let (word, position) = (offset / WORD, offset % WORD);
        position + size <= WORD
            && self.plain[word] >> position & ALL_PLAIN >> (WORD - size) == 0
            && self.has_only_numbers(offset, size)
    }

    /// Whether `size` bytes within one word are known at a glance to be plain or blank.
    #[inline]
    fn has_only_numbers(&self, offset: usize, size: usize) -> bool {
        self.pointer_in(offset / WORD).is_none()
            && (self.others.is_empty() || self.others.range(offset..offset + size).next().is_none())
    }

    #[inline]
    pub fn write_plain(&mut self, offset: usize, bytes: &[u8]) {
        let range = offset..offset + bytes.len();
        self.stamp(range.clone(), StoreStamp::NONE);
        self.mark_plain(range.clone());
        self.data.as_flattened_mut()[range].copy_from_slice(bytes);
    }

    /// Whether any of the bytes has undef in a term, which each copy has to rename.
    #[inline]
    pub fn has_loose_terms(&self, range: Range<usize>) -> bool {
        let is_loose = |offset: usize| matches!(self.get(offset), Byte::Term(parts) if parts.has_loose());
        !self.others.is_empty() && self.others.range(range).any(|(offset, _)| is_loose(*offset))
    }

    /// Copies bytes as they are, so they have no loose terms.
    pub fn copy_from(&mut self, offset: usize, source: &Self, range: Range<usize>) {
        let is_simple = source.blank_is_poison == self.blank_is_poison
            && (source.others.is_empty() || source.others.range(range.clone()).next().is_none());
        if is_simple && (offset | range.start | range.end).is_multiple_of(WORD) && range.len() <= SMALL_WORDS * WORD {
            self.unstamp_words(offset / WORD..(offset + range.len()) / WORD);
            let words = (offset / WORD..).zip(range.start / WORD..range.end / WORD);
            return words.for_each(|(to, from)| self.copy_word(to, source, from));
        }
        if let Some(bytes) = source.plain(range.clone()) {
            return self.write_plain(offset, bytes);
        }
        self.stamp(offset..offset + range.len(), StoreStamp::NONE);
        let (mut from, mut to) = (range.start, offset);
        while from < range.end {
            let size = (WORD - (from % WORD).max(to % WORD)).min(range.end - from);
            if is_simple && size == WORD {
                self.copy_word(to / WORD, source, from / WORD);
            } else if is_simple && source.pointer_in(from / WORD).is_none() && self.has_only_numbers(to, size) {
                self.copy_within_word(to, source, from, size);
            } else {
                (0..size).for_each(|index| self.set(to + index, &source.get(from + index)));
            }
            (from, to) = (from + size, to + size);
        }
    }

    /// The same within these contents, by way of `buffer` so that the ranges may overlap.
    pub fn copy_within(&mut self, offset: usize, range: Range<usize>, buffer: &mut Self) {
        if self.plain(range.clone()).is_some() {
            self.stamp(offset..offset + range.len(), StoreStamp::NONE);
            self.mark_plain(offset..offset + range.len());
            return self.data.as_flattened_mut().copy_within(range, offset);
        }
        let kept = range.start % WORD..range.start % WORD + range.len();
        buffer.reset(kept.end, self.blank_is_poison);
        buffer.copy_from(kept.start, self, range);
        self.copy_from(offset, buffer, kept);
    }

    /// The tag of each pointer in it, and perhaps of some that were overwritten.
    #[inline]
    pub fn for_each_tag(&self, visit: &mut impl FnMut(Tag)) {
        self.pointers.iter().for_each(|tag| visit(Tag(tag & !OVERWRITTEN)));
        self.others.values().for_each(|byte| byte.provenance().for_each_tag(visit));
    }

    /// The byte at an offset that may be symbolic. It is known to be in bounds.
    pub fn get_at(&self, offset: &Term, fresh: &mut dyn FnMut(u32) -> Term) -> Byte {
        if let Some(offset) = offset.as_u64() {
            return self.get(offset as usize);
        }
        let mut found: Option<Byte> = None;
        for (position, here) in self.positions(offset) {
            let byte = self.get(position);
            found = Some(found.map_or(byte.clone(), |other| Byte::select(&here, &byte, &other, fresh)));
        }
        found.unwrap_or(Byte::Poison)
    }

    pub fn set_at(&mut self, offset: &Term, byte: &Byte, fresh: &mut dyn FnMut(u32) -> Term) {
        for (position, here) in self.positions(offset) {
            self.stamp(position..position + 1, StoreStamp::NONE);
            self.set(position, &Byte::select(&here, byte, &self.get(position), fresh));
        }
    }

    /// Each position that `offset` may stand for, with the condition under which it does.
    fn positions(&self, offset: &Term) -> Vec<(usize, Term)> {
        let low = offset.trunc((usize::BITS - self.len().leading_zeros()).max(1));
        let condition = |position: usize| (position, low.equals(&low.like(position as u128)));
        (0..self.len()).map(condition).filter(|(_, here)| !here.is_false()).collect()
    }

    #[inline(always)]
    fn pointer_in(&self, word: usize) -> Option<Tag> {
        self.pointers.get(word).filter(|tag| **tag != 0).map(|tag| Tag(tag & !OVERWRITTEN))
    }

    fn set(&mut self, offset: usize, byte: &Byte) {
        let (word, position) = (offset / WORD, offset % WORD);
        if let Byte::Known(value, Tag::NONE) = byte {
            self.data[word][position] = *value;
            return self.mark_plain_in(word, 1 << position);
        }
        self.break_pointer(word);
        self.plain[word] &= !(1 << position);
        if *byte == self.blank() {
            self.others.remove(&offset);
        } else {
            self.others.insert(offset, byte.clone());
        }
    }

    #[inline]
    fn mark_plain(&mut self, range: Range<usize>) {
        let Some((ends, middle)) = ends(&range) else { return };
        for (word, mask) in ends {
            self.mark_plain_in(word, mask);
        }
        if !middle.is_empty() {
            self.pointers.get_mut(middle.clone()).into_iter().for_each(|tags| tags.fill(0));
            self.plain[middle].fill(ALL_PLAIN);
        }
    }

    #[inline(always)]
    fn mark_plain_in(&mut self, word: usize, mask: u8) {
        if let Some(tag) = self.pointers.get_mut(word).filter(|tag| **tag != 0) {
            *tag = if mask == ALL_PLAIN { 0 } else { *tag | OVERWRITTEN };
        }
        self.plain[word] |= mask;
    }

    /// The source has no other bytes in that word.
    #[inline(always)]
    fn copy_word(&mut self, word: usize, source: &Self, from: usize) {
        let tag = source.pointers.get(from).copied().unwrap_or(0);
        if tag != 0 {
            self.make_room_for_tags();
        } else if !self.others.is_empty() && source.plain[from] != ALL_PLAIN {
            self.blank_out(word..word + 1);
        }
        if let Some(own) = self.pointers.get_mut(word) {
            *own = tag;
        }
        (self.data[word], self.plain[word]) = (source.data[from], source.plain[from]);
    }

    /// On each side the bytes are within one word, and plain or blank.
    #[inline(always)]
    fn copy_within_word(&mut self, to: usize, source: &Self, from: usize, size: usize) {
        let (word, low) = (to / WORD, ALL_PLAIN >> (WORD - size));
        let plain = source.plain[from / WORD] >> (from % WORD) & low;
        self.plain[word] = self.plain[word] & !(low << (to % WORD)) | plain << (to % WORD);
        self.data[word][to % WORD..][..size].copy_from_slice(&source.data[from / WORD][from % WORD..][..size]);
    }

    /// Turns a pointer into separate bytes, before one of them becomes neither that nor plain.
    #[inline]
    fn break_pointer(&mut self, word: usize) {
        if let Some(tag) = self.pointer_in(word) {
            self.others.extend((word * WORD..).zip(self.data[word].map(|value| Byte::Known(value, tag))));
            self.pointers[word] = 0;
        }
    }

    fn blank_out(&mut self, words: Range<usize>) {
        self.plain[words.clone()].fill(0);
        if let Some(pointers) = self.pointers.get_mut(words.clone()) {
            pointers.fill(0);
        }
        while let Some((&offset, _)) = self.others.range(words.start * WORD..words.end * WORD).next() {
            self.others.remove(&offset);
        }
    }
}

/// Empties a table with an entry for each word. A small one that was in use stays ready, as it is likely to be again.
#[inline]
fn blank_if_used<T: Clone + Default>(table: &mut Vec<T>, words: usize) {
    if !table.is_empty() {
        table.clear();
        table.resize(if words <= SMALL_WORDS { words } else { 0 }, T::default());
    }
}

/// The word of a naturally aligned number, where it starts in that, and its bits in `plain`.
#[inline(always)]
fn part_of_word(offset: usize, size: usize) -> (usize, usize, u8) {
    let position = offset & (WORD - size);
    (offset / WORD, position, ALL_PLAIN >> (WORD - size) << position)
}

/// A word's index, and some of its bits in `plain`.
type PartOfWord = (usize, u8);

/// The parts of the first and last word that a range covers, and the words between.
#[inline(always)]
fn ends(range: &Range<usize>) -> Option<([PartOfWord; 2], Range<usize>)> {
    let last_byte = range.clone().next_back()?;
    let (first, head) = (range.start / WORD, ALL_PLAIN << (range.start % WORD));
    let (last, tail) = (last_byte / WORD, ALL_PLAIN >> (WORD - 1 - last_byte % WORD));
    Some(if first == last {
        ([(first, head & tail); 2], 0..0)
    } else {
        ([(first, head), (last, tail)], first + 1..last)
    })
}

fn whole_pointer(bytes: &[Byte]) -> Option<([u8; WORD], Tag)> {
    let &Byte::Known(_, tag) = bytes.first()? else { return None };
    let mut address = [0; WORD];
    for (byte, value) in bytes.get(..WORD)?.iter().zip(&mut address) {
        match byte {
            Byte::Known(known, own) if *own == tag && tag != Tag::NONE => *value = *known,
            _ => return None,
        }
    }
    Some((address, tag))
}

/// Where machine code finds the private fields.
#[cfg(native)]
pub mod layout {
    use std::mem::offset_of;

    use super::Contents;
    pub use super::stamps::MIXED;

    pub const OVERWRITTEN: u64 = super::OVERWRITTEN;
    pub const DATA: usize = offset_of!(Contents, data);
    pub const PLAIN: usize = offset_of!(Contents, plain);
    pub const SIZE: usize = offset_of!(Contents, size);
    pub const ONLY_TYPE: usize = offset_of!(Contents, only_type);
    pub const POINTERS: usize = offset_of!(Contents, pointers);
    pub const STAMPS: usize = offset_of!(Contents, stamps);
}
