//! `!tbaa` on the fast path: a load has only to find that its pair of stamps was seen to agree before.

use std::sync::atomic::Ordering::Relaxed;

use super::builder::Builder;
use super::handler::require;
use super::instruction::Instruction;
use crate::lower::{Access, Site, StoreStamp, TypeStamp};
use crate::machine::Machine;
use crate::machine::attributes::types::TypeConflict;
use crate::memory::Tag;
use crate::rules::Tbaa;

const REMEMBERED_PAIRS: u32 = 1 << 13;

/// Some pairs of a store's stamp and a load's that agree, by their hash. It is empty until there is one.
#[derive(Default)]
pub struct Agreements(Box<[u32]>);

impl Agreements {
    #[inline(always)]
    pub fn has(&self, stored: TypeStamp, loaded: TypeStamp) -> bool {
        let (index, pair) = Self::entry(stored, loaded);
        stored == 0 || self.0.get(index) == Some(&pair)
    }

    fn add(&mut self, stored: TypeStamp, loaded: TypeStamp) {
        if self.0.is_empty() {
            self.0 = vec![0; REMEMBERED_PAIRS as usize].into();
        }
        let (index, pair) = Self::entry(stored, loaded);
        self.0[index] = pair;
    }

    #[inline(always)]
    fn entry(stored: TypeStamp, loaded: TypeStamp) -> (usize, u32) {
        let pair = u32::from(stored) << TypeStamp::BITS | u32::from(loaded);
        ((pair.wrapping_mul(0x9e37_79b1) >> (u32::BITS - REMEMBERED_PAIRS.ilog2())) as usize, pair)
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
    /// Whether the load was seen before to be able to read bytes with this stamp.
    #[inline(always)]
    pub(super) fn is_known_to_agree(&self, stored: TypeStamp, load: &Instruction) -> bool {
        if stored == 0 || stored == load.agreed.load(Relaxed) {
            return true;
        }
        let agrees = self.fast.agreements.has(stored, load.stamp.ty);
        // Another machine may run this code, and heed the tags.
        if agrees && self.options.semantics.tbaa != Tbaa::Ignore {
            load.agreed.store(stored, Relaxed);
        }
        agrees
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
        if contents.has_only(loaded) || whole.is_some_and(|stored| self.fast.agreements.has(stored, loaded)) {
            return Some(());
        }
        let mut checked = 0;
        for offset in bytes {
            let stored = self.state.memory[object].contents.stamp_at(offset);
            if std::mem::replace(&mut checked, stored) != stored && !self.fast.agreements.has(stored, loaded) {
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
        self.fast.agreements.add(stored, loaded);
        Some(())
    }
}
