//! A map from numbers that mostly count up from zero, as those of unnamed values and of metadata do.

use rustc_hash::FxHashMap;

/// The table may have this many places for each entry, and so many to begin with.
const PLACES_PER_ENTRY: usize = 16;
const FIRST_PLACES: usize = 1 << 10;

#[derive(Clone, Debug)]
pub struct NumberMap<T> {
    table: Vec<Option<T>>,
    /// Those that were too far past the table when they came.
    outliers: FxHashMap<u32, T>,
    entries: usize,
}

impl<T> Default for NumberMap<T> {
    fn default() -> Self {
        Self { table: Vec::new(), outliers: FxHashMap::default(), entries: 0 }
    }
}

impl<T> NumberMap<T> {
    #[inline]
    pub fn get(&self, number: u32) -> Option<&T> {
        self.table.get(number as usize).and_then(Option::as_ref).or_else(|| self.outliers.get(&number))
    }

    #[inline]
    pub fn get_or_insert_with(&mut self, number: u32, value: impl FnOnce() -> T) -> &T {
        let place = number as usize;
        if place >= FIRST_PLACES + self.entries * PLACES_PER_ENTRY || self.outliers.contains_key(&number) {
            return self.outliers.entry(number).or_insert_with(|| {
                self.entries += 1;
                value()
            });
        }
        if place >= self.table.len() {
            self.table.resize_with(place + 1, || None);
        }
        self.table[place].get_or_insert_with(|| {
            self.entries += 1;
            value()
        })
    }

    /// For numbers below `count`, if it has no room yet. A table that doubles touches twice the memory.
    #[inline]
    pub fn make_room(&mut self, count: usize) {
        if self.table.capacity() == 0 {
            self.table.reserve_exact(count);
        }
    }

    /// In the order of the numbers.
    pub fn sorted(&self) -> Vec<(u32, &T)> {
        let listed = (0..).zip(&self.table).filter_map(|(number, value)| Some((number, value.as_ref()?)));
        let mut all: Vec<_> = listed.chain(self.outliers.iter().map(|(number, value)| (*number, value))).collect();
        all.sort_by_key(|(number, _)| *number);
        all
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn keeps_the_first_value_of_a_number_that_the_table_reaches_later() {
        let (mut map, mut expected) = (NumberMap::default(), BTreeMap::new());
        for (value, number) in [u32::MAX, 5000, 7].into_iter().chain(0..6000).chain([u32::MAX]).enumerate() {
            assert_eq!(map.get(number), expected.get(&number));
            assert_eq!(*map.get_or_insert_with(number, || value), *expected.entry(number).or_insert(value));
        }
        assert!(map.sorted().into_iter().eq(expected.iter().map(|(number, value)| (*number, value))));
        assert_eq!(map.table.len(), 6000);
    }
}
