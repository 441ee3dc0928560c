//! Contents against a naive vector of bytes.

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::*;

struct Both {
    contents: Contents,
    naive: Vec<Byte>,
}

fn bytes_of(value: u64, size: usize, tag: Tag) -> Vec<Byte> {
    value.to_le_bytes()[..size].iter().map(|byte| Byte::Known(*byte, tag)).collect()
}

impl Both {
    fn reset(&mut self, random: &mut StdRng) {
        let largest = if random.random() { 8 } else { 50 };
        self.contents.reset(random.random_range(1..=largest), random.random_ratio(1, 4));
        self.naive = vec![self.contents.blank(); self.contents.len()];
    }

    fn range(&self, random: &mut StdRng) -> Range<usize> {
        let start = random.random_range(0..self.naive.len()) & if random.random() { !7 } else { !0 };
        start..random.random_range(start..=self.naive.len())
    }

    fn put(&mut self, offset: usize, bytes: &[Byte]) {
        self.naive[offset..][..bytes.len()].clone_from_slice(bytes);
    }

    fn change(&mut self, other: &Self, random: &mut StdRng) {
        let (range, value, tag) = (self.range(random), random.random::<u64>(), Tag(random.random_range(5..7)));
        let kinds = [Byte::Undef, Byte::Poison, Byte::plain(value as u8), Byte::Known(value as u8, tag)];
        let filled = vec![kinds[random.random_range(0..4)].clone(); range.len()];
        let size = 1 << random.random_range(0..4);
        let anywhere = random.random_range(0..self.naive.len() + WORD);
        match random.random_range(0..15) {
            0 => self.reset(random),
            1 | 2 if !filled.is_empty() => {
                self.contents.fill(range.clone(), &filled[0]);
                self.put(range.start, &filled);
            }
            3 => {
                self.contents.write(range.start, &filled);
                self.put(range.start, &filled);
            }
            4 => {
                self.contents.write_plain(range.start, &vec![value as u8; range.len()]);
                self.naive[range].fill(Byte::plain(value as u8));
            }
            5..8 if self.contents.set_number(anywhere & !(size - 1), size, value).is_some() => {
                self.put(anywhere & !(size - 1), &bytes_of(value, size, Tag::NONE));
            }
            8..11 => {
                self.contents.make_room_for_tags();
                if self.contents.set_pointer(anywhere & !7, value, tag).is_some() {
                    self.put(anywhere & !7, &bytes_of(value, WORD, tag));
                }
            }
            11 | 12 => {
                let from = other.range(random);
                let from = from.start..from.start + from.len().min(range.len());
                self.contents.copy_from(range.start, &other.contents, from.clone());
                self.put(range.start, &other.naive[from]);
            }
            _ => {
                let from = self.range(random);
                let from = from.start..from.start + from.len().min(range.len());
                self.contents.copy_within(range.start, from.clone(), &mut Contents::default());
                let moved = self.naive[from].to_vec();
                self.put(range.start, &moved);
            }
        }
    }

    fn check(&self, random: &mut StdRng) {
        let Self { contents, naive } = self;
        assert_eq!(&(0..naive.len()).map(|offset| contents.get(offset)).collect::<Vec<_>>(), naive);
        let is_plain = |bytes: &[Byte]| bytes.iter().all(|byte| matches!(byte, Byte::Known(_, Tag::NONE)));
        let range = self.range(random);
        assert_eq!(contents.plain(range.clone()).is_some(), is_plain(&naive[range]));
        for size in [1, 2, 4, 8] {
            for offset in (0..naive.len() + WORD).step_by(size) {
                let number = contents.number(offset, size).map(|value| bytes_of(value, size, Tag::NONE));
                assert_eq!(number.as_deref(), naive.get(offset..offset + size).filter(|bytes| is_plain(bytes)));
            }
        }
        for offset in (0..naive.len() + WORD).step_by(WORD) {
            if let Some((address, tag)) = contents.pointer(offset) {
                assert_eq!(bytes_of(address, WORD, tag), naive[offset..offset + WORD]);
            }
        }
    }
}

#[test]
fn behaves_as_a_vector_of_bytes() {
    let random = &mut StdRng::seed_from_u64(1);
    let [mut a, mut b] = [(); 2].map(|()| Both { contents: Contents::zeroed(19), naive: vec![Byte::plain(0); 19] });
    for _ in 0..40_000 {
        a.change(&b, random);
        a.check(random);
        std::mem::swap(&mut a, &mut b);
    }
}

#[test]
fn each_byte_has_the_stamp_of_its_last_store() {
    let random = &mut StdRng::seed_from_u64(1);
    let (mut contents, mut naive, mut types) = (Contents::zeroed(19), vec![0; 19], Vec::new());
    for _ in 0..40_000 {
        if random.random_ratio(1, 12) {
            contents.reset(random.random_range(1..=30), false);
            (naive, types) = (vec![0; contents.len()], Vec::new());
        }
        let stamp = random.random_range(0..5);
        let store = StoreStamp { stamp, ty: stamp.div_ceil(2) };
        let (size, start) = (1 << random.random_range(0..4), random.random_range(0..naive.len()));
        let is_number = start % size == 0 && start + size <= naive.len();
        let range = start..if is_number { start + size } else { random.random_range(start..=naive.len()) };
        if !is_number || contents.stamp_number(start, size, store).is_none() {
            contents.stamp(range.clone(), store);
        }
        naive[range].fill(stamp);
        types.extend((stamp != 0).then_some(store.ty));
        assert_eq!((0..naive.len()).map(|offset| contents.stamp_at(offset)).collect::<Vec<_>>(), naive);
        assert_eq!(contents.has_only(1), !types.is_empty() && types.iter().all(|ty| *ty == 1));
        for (index, bytes) in naive.chunks_exact(size).enumerate() {
            let found = contents.stamp_of_number(index * size, size);
            assert!(found.is_none_or(|found| bytes.iter().all(|own| *own == found)));
        }
    }
}
