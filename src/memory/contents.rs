//! The bytes of one object, with data, definedness and provenance kept apart.
//!
//! A byte is the first of these that applies: plain, if its bit in `plain` is set; part of a whole
//! pointer, if its word has a tag in `pointers`; what `others` holds for it; or else blank.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Byte, Tag};
use crate::domain::{Bits, Term};

const WORD: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contents {
    data: Vec<u8>,
    /// One bit for each byte, so one element for each word.
    plain: Vec<u8>,
    /// One tag for each word. It stays empty until a pointer is stored.
    pointers: Vec<u64>,
    others: BTreeMap<usize, Byte>,
    blank_is_poison: bool,
}

impl Contents {
    /// Makes it `size` bytes of undef or poison. Large contents stay untouched zero pages.
    pub fn reset(&mut self, size: usize, poison: bool) {
        if size > self.data.capacity() {
            (self.data, self.plain) = (vec![0; size], vec![0; size.div_ceil(WORD)]);
        } else {
            self.data.resize(size, 0);
            self.plain.clear();
            self.plain.resize(size.div_ceil(WORD), 0);
        }
        self.pointers.clear();
        self.others.clear();
        self.blank_is_poison = poison;
    }

    pub fn zeroed(size: usize) -> Self {
        Self { data: vec![0; size], plain: vec![0xff; size.div_ceil(WORD)], ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.data.len()
    }

    pub fn blank(&self) -> Byte {
        if self.blank_is_poison { Byte::Poison } else { Byte::Undef }
    }

    pub fn get(&self, offset: usize) -> Byte {
        if self.plain[offset / WORD] >> (offset % WORD) & 1 == 1 {
            return Byte::plain(self.data[offset]);
        }
        match self.pointers.get(offset / WORD) {
            Some(&tag) if tag != 0 => Byte::Known(self.data[offset], Tag(tag)),
            _ => self.others.get(&offset).cloned().unwrap_or_else(|| self.blank()),
        }
    }

    pub fn write(&mut self, offset: usize, bytes: &[Byte]) {
        let mut done = 0;
        while done < bytes.len() {
            match whole_pointer(&bytes[done..]).filter(|_| (offset + done) % WORD == 0) {
                Some((address, tag)) => {
                    self.write_pointer(offset + done, address, tag);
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
        let words = range.start.div_ceil(WORD)..range.end / WORD;
        let bulk = match byte {
            Byte::Known(value, Tag::NONE) => Some((*value, 0xff)),
            _ => (*byte == self.blank()).then_some((0, 0)),
        };
        let Some((value, plain)) = bulk.filter(|_| !words.is_empty()) else {
            return range.for_each(|offset| self.set(offset, byte));
        };
        let middle = words.start * WORD..words.end * WORD;
        (range.start..middle.start).chain(middle.end..range.end).for_each(|offset| self.set(offset, byte));
        self.forget(middle.clone());
        self.data[middle].fill(value);
        self.plain[words].fill(plain);
    }

    /// The bytes in `range`, if all are plain.
    pub fn plain(&self, range: Range<usize>) -> Option<&[u8]> {
        let mut offset = range.start;
        while offset < range.end {
            let count = (WORD - offset % WORD).min(range.end - offset);
            let mask = (0xff >> (WORD - count)) << (offset % WORD);
            if self.plain[offset / WORD] & mask != mask {
                return None;
            }
            offset += count;
        }
        Some(&self.data[range])
    }

    pub fn write_plain(&mut self, offset: usize, bytes: &[u8]) {
        let range = offset..offset + bytes.len();
        self.fill(range.clone(), &Byte::plain(0));
        self.data[range].copy_from_slice(bytes);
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
            self.set(position, &Byte::select(&here, byte, &self.get(position), fresh));
        }
    }

    /// Each position that `offset` may stand for, with the condition under which it does.
    fn positions(&self, offset: &Term) -> Vec<(usize, Term)> {
        let low = offset.trunc((usize::BITS - self.len().leading_zeros()).max(1));
        let condition = |position: usize| (position, low.equals(&low.like(position as u128)));
        (0..self.len()).map(condition).filter(|(_, here)| !here.is_false()).collect()
    }

    fn set(&mut self, offset: usize, byte: &Byte) {
        self.break_pointer(offset / WORD);
        self.others.remove(&offset);
        let bit = 1 << (offset % WORD);
        if let Byte::Known(value, Tag::NONE) = byte {
            self.data[offset] = *value;
            self.plain[offset / WORD] |= bit;
        } else {
            self.plain[offset / WORD] &= !bit;
            if *byte != self.blank() {
                self.others.insert(offset, byte.clone());
            }
        }
    }

    fn write_pointer(&mut self, offset: usize, address: [u8; WORD], tag: Tag) {
        self.forget(offset..offset + WORD);
        if self.pointers.is_empty() {
            self.pointers = vec![0; self.plain.len()];
        }
        self.data[offset..offset + WORD].copy_from_slice(&address);
        self.plain[offset / WORD] = 0;
        self.pointers[offset / WORD] = tag.0;
    }

    /// Turns a whole pointer into separate bytes, before one of them changes.
    fn break_pointer(&mut self, word: usize) {
        if let Some(tag) = self.pointers.get_mut(word).map(std::mem::take).filter(|tag| *tag != 0) {
            let bytes =
                (word * WORD..(word + 1) * WORD).map(|offset| (offset, Byte::Known(self.data[offset], Tag(tag))));
            self.others.extend(bytes);
        }
    }

    /// Drops the pointers and other bytes in a range of whole words.
    fn forget(&mut self, range: Range<usize>) {
        if let Some(pointers) = self.pointers.get_mut(range.start / WORD..range.end / WORD) {
            pointers.fill(0);
        }
        while let Some((&offset, _)) = self.others.range(range.clone()).next() {
            self.others.remove(&offset);
        }
    }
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

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn behaves_as_a_vector_of_bytes() {
        let mut random = StdRng::seed_from_u64(1);
        for _ in 0..300 {
            let size = random.random_range(1..50);
            let mut contents = Contents::default();
            contents.reset(size, random.random());
            let mut naive = vec![contents.blank(); size];
            for _ in 0..40 {
                let start = random.random_range(0..size) & if random.random() { !7 } else { !0 };
                let range = start..random.random_range(start..=size);
                let kinds =
                    [Byte::Undef, Byte::Poison, Byte::plain(random.random()), Byte::Known(random.random(), Tag(5))];
                let byte = kinds[random.random_range(0..4)].clone();
                naive[range.clone()].fill(byte.clone());
                match (random.random_range(0..3), &byte) {
                    (0, Byte::Known(value, Tag::NONE)) => contents.write_plain(start, &vec![*value; range.len()]),
                    (1, _) => contents.fill(range.clone(), &byte),
                    _ => contents.write(start, &naive[range.clone()]),
                }
                assert_eq!((0..size).map(|offset| contents.get(offset)).collect::<Vec<_>>(), naive);
                let all_plain = naive[start..].iter().all(|byte| matches!(byte, Byte::Known(_, Tag::NONE)));
                assert_eq!(contents.plain(start..size).is_some(), all_plain);
            }
        }
    }
}
