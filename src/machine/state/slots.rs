//! The storage behind all the frames of a thread.

use std::cell::Cell;
use std::rc::Rc;

use super::registers::Slot;

/// While a handle from [`Slots::share`] is borrowed, the cells behind it stay where they are, whatever is done to
/// the other handles. The fast path's unchecked accesses rest on that.
#[derive(Default, PartialEq, Eq)]
pub struct Slots(Rc<Vec<Cell<Slot>>>);

impl Slots {
    /// Another handle on the same cells, until either grows.
    #[inline(always)]
    pub fn share(&self) -> Self {
        Self(self.0.clone())
    }

    pub fn grow(&mut self, count: usize, filler: Slot) {
        Rc::make_mut(&mut self.0).resize(count, Cell::new(filler));
    }
}

impl Clone for Slots {
    fn clone(&self) -> Self {
        Self(Rc::new(self.to_vec()))
    }
}

impl std::ops::Deref for Slots {
    type Target = [Cell<Slot>];

    #[inline(always)]
    fn deref(&self) -> &[Cell<Slot>] {
        &self.0
    }
}
