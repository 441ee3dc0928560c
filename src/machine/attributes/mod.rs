//! What attributes and metadata promise, and the records that hold an execution to it.

pub mod aliasing;
pub mod byte_set;
pub mod invariant;
pub mod loans;
pub mod promises;
pub mod scopes;
pub mod types;

use self::byte_set::ByteSet;
use self::invariant::Invariant;
use self::loans::Loans;
use self::types::TypeLog;
use crate::machine::memory::access::Place;

/// What has been promised of memory, and what has been done under those promises.
#[derive(Clone)]
pub struct Records<'a> {
    loans: Loans<'a>,
    types: TypeLog,
    invariant: Invariant,
    /// Where a volatile load gave something other than what memory holds.
    surprising: ByteSet,
}

/// Where machine code finds that field.
#[cfg(native)]
pub const LOANS: usize = std::mem::offset_of!(Records, loans);

impl<'a> Records<'a> {
    pub fn new(has_world: bool) -> Self {
        let loans = Loans::new(!has_world);
        Self { loans, types: TypeLog::default(), invariant: Invariant::default(), surprising: ByteSet::default() }
    }

    #[inline(always)]
    pub fn loans(&self) -> &Loans<'a> {
        &self.loans
    }

    #[inline(always)]
    pub fn loans_mut(&mut self) -> &mut Loans<'a> {
        &mut self.loans
    }

    /// Whether some memory is promised not to change.
    pub fn has_invariant(&self) -> bool {
        !self.invariant.is_empty()
    }

    pub fn may_be_invariant(&self, place: &Place) -> bool {
        !self.invariant.covers(place).is_false()
    }

    pub fn note_surprising_load(&mut self, place: &Place) {
        self.surprising.insert(place);
    }

    pub fn has_surprising_loads(&self) -> bool {
        !self.surprising.is_empty()
    }
}
