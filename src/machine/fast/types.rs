//! `!tbaa` on the fast path: a load has only to find that its pair of stamps was seen to agree before.

use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::Relaxed;

use super::builder::Builder;
use super::handler::require;
use crate::lower::{Access, Site, StoreStamp, TypeStamp};
use crate::machine::Machine;
use crate::machine::attributes::types::TypeConflict;
use crate::memory::Tag;
use crate::rules::Tbaa;

const ROW_LENGTH: usize = 1 << TypeStamp::BITS;
const ROW_STARTS: usize = 1 << 15;

/// Some pairs of a store's stamp and a load's that agree.
///
/// Each load's stamp has a row, with an entry for each store's. The rows overlap, so an entry holds the load's stamp.
pub struct Agreements(Box<[AtomicU16]>);

impl Default for Agreements {
    fn default() -> Self {
        Self((0..ROW_STARTS + ROW_LENGTH).map(|_| AtomicU16::new(0)).collect())
    }
}

impl Agreements {
    #[inline(always)]
    pub fn row(&self, loaded: TypeStamp) -> &[AtomicU16] {
        &self.0[usize::from(loaded).wrapping_mul(0x9e37) % ROW_STARTS..][..ROW_LENGTH]
    }

    pub fn add(&self, stored: TypeStamp, loaded: TypeStamp) {
        self.row(loaded)[usize::from(stored)].store(loaded, Relaxed);
    }
}

impl Builder<'_> {
    pub fn load_stamp(&self, access: &Access) -> Option<TypeStamp> {
        access.tag().map_or(Some(0), |tag| self.program.load_stamp(tag))
    }

    pub fn store_stamp(&self, access: &Access) -> Option<StoreStamp> {
        let site = Site { symbol: self.code.symbol, op: self.op };
        access.tag().map_or(Some(StoreStamp::NONE), |tag| self.program.store_stamp(tag, site))
    }
}

impl Machine<'_> {
    /// Whether a load with a stamp that is not zero was seen before to be able to read bytes with another.
    #[inline(always)]
    pub(super) fn is_known_to_agree(&self, stored: TypeStamp, loaded: TypeStamp) -> bool {
        stored == 0
            || self.fast.agreements.is_some_and(|known| known.row(loaded)[usize::from(stored)].load(Relaxed) == loaded)
    }

    /// Whether a load with a stamp that is not zero may read some bytes of an object.
    #[inline]
    pub(super) fn may_read(&mut self, object: Tag, bytes: std::ops::Range<usize>, loaded: TypeStamp) -> Option<()> {
        let contents = &self.state.memory[object].contents;
        let whole = match bytes.len() {
            4 if bytes.start.is_multiple_of(4) => contents.stamp_of_number(bytes.start, 4),
            8 if bytes.start.is_multiple_of(8) => contents.stamp_of_number(bytes.start, 8),
            _ => None,
        };
        if contents.has_only(loaded) || whole.is_some_and(|stored| self.is_known_to_agree(stored, loaded)) {
            return Some(());
        }
        let mut checked = 0;
        for offset in bytes {
            let stored = self.state.memory[object].contents.stamp_at(offset);
            if std::mem::replace(&mut checked, stored) != stored && !self.is_known_to_agree(stored, loaded) {
                self.agree(stored, loaded)?;
            }
        }
        Some(())
    }

    #[cold]
    fn agree(&mut self, stored: TypeStamp, loaded: TypeStamp) -> Option<()> {
        let (tag, _) = self.program.stamped(loaded)?;
        let is_ignored = self.options.semantics.tbaa == Tbaa::Ignore;
        require(is_ignored || TypeConflict::between(self.program, &tag, stored).is_none())?;
        let known = self.fast.executable?.agreements(&self.options.semantics);
        self.fast.agreements.insert(known).add(stored, loaded);
        Some(())
    }
}
