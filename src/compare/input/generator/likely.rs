//! Values that the code around a function is likely to give it, and that chance alone would not.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::Generator;
use crate::compare::input::{Given, Input, Spot};
use crate::lower::{LaneType, Promises};
use crate::memory::{FIRST_ESCAPED, Place};

/// The sizes of a range's elements that are tried. The last is a multiple of all the others.
const STRIDES: [i64; 6] = [4, 8, 8, 16, 24, 48];

impl Generator<'_> {
    /// What the calls of an internal function pass, or a place in the range of an earlier argument.
    pub(super) fn likely_argument(
        &mut self,
        input: &Input,
        place: Place,
        ty: LaneType,
        promises: &Promises,
    ) -> Option<Given> {
        let Place::Argument { index, lane: 0 } = place else { return None };
        if ty.is_pointer() {
            let (_, earlier) = input.lanes.iter().rfind(|(slot, _)| slot.is_pointer && slot.place < place)?;
            return self.beside(input, &earlier.value, 1, promises);
        }
        let usual = self.pair.call_sites.as_ref()?.usual.get(index as usize)?.choose(&mut self.values.random)?;
        self.values.chance(0.9).then(|| Given::Bits(usual.clone()))
    }

    /// The end of a range whose start is stored next to it, or the other way round.
    pub(super) fn likely_cell(
        &mut self,
        input: &Input,
        spot: Spot,
        ty: LaneType,
        promises: &Promises,
    ) -> Option<Given> {
        if !ty.is_pointer() || self.ranges == 0.0 {
            return None;
        }
        let neighbour = |distance: i64| {
            let offset = spot.offset.checked_sub(distance * i64::from(ty.width / 8))?;
            Some((input.cells.get(&Spot { offset, ..spot }).filter(|own| own.value.object() != 0)?, distance.signum()))
        };
        let (other, direction) = [1, -1, 2, -2].into_iter().find_map(neighbour)?;
        self.beside(input, &other.value, direction, promises)
    }

    fn beside(&mut self, input: &Input, other: &Given, direction: i64, promises: &Promises) -> Option<Given> {
        let &Given::Pointer { object: object @ 1..FIRST_ESCAPED, offset } = other else { return None };
        let is_ordinary = !input.region(object).is_hidden() && self.pair.globals.get(object).is_none();
        if !is_ordinary || promises.fresh || promises.dereferenceable > 0 || !self.values.chance(self.ranges) {
            return None;
        }
        let stride = STRIDES[self.salt as usize % STRIDES.len()];
        let count = self.values.random.random_range(0..=4) + self.values.random.random_range(0..2) * 2;
        Some(Given::Pointer { object, offset: offset.wrapping_add(direction * stride * count) })
    }
}
