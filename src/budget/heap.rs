//! How much memory the work on this thread has really taken, which a program's own count of bytes does not tell.
//!
//! A byte that is undef in part, or depends on a choice, costs hundreds. Nothing is counted in a binary that does not
//! install [`Counting`].

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

use super::{Budget, Limit};

/// An execution may take this many times its limit, and this much more. Pointers alone double what objects take.
const FACTOR: u64 = 2;
const SLACK: u64 = 32 << 20;
/// About what the allocator adds to each block.
const BLOCK_OVERHEAD: i64 = 16;
/// The system is asked whether it has room for anything larger than this, and again after this much growth.
const STRIDE: u64 = 16 << 20;

thread_local! {
    /// What one thread allocates and another frees stays on the account of the first.
    static HELD: Cell<i64> = const { Cell::new(0) };
}

/// An allocator, with an account for each thread.
pub struct Counting<A>(pub A);

#[inline(always)]
fn count(bytes: i64) {
    HELD.set(HELD.get().wrapping_add(bytes));
}

// SAFETY: each method passes its arguments to the allocator and returns its result. The account has no destructor and is
// initialized in place, so using it neither allocates nor unwinds.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Counting<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        counted(unsafe { self.0.alloc(layout) }, layout.size() as i64 + BLOCK_OVERHEAD)
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        counted(unsafe { self.0.alloc_zeroed(layout) }, layout.size() as i64 + BLOCK_OVERHEAD)
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        counted(unsafe { self.0.realloc(block, layout, size) }, size as i64 - layout.size() as i64)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as i64 + BLOCK_OVERHEAD));
        unsafe { self.0.dealloc(block, layout) }
    }
}

#[inline(always)]
fn counted(block: *mut u8, bytes: i64) -> *mut u8 {
    count(if block.is_null() { 0 } else { bytes });
    block
}

/// Watches the growth of the heap from when it is started, on the thread that starts it.
#[derive(Clone, Debug)]
pub struct HeapMeter {
    start: i64,
    /// The growth at which the system is next asked.
    next_probe: Cell<u64>,
}

impl HeapMeter {
    pub fn start() -> Self {
        Self { start: HELD.get(), next_probe: Cell::new(STRIDE) }
    }

    /// Whether the budget allows `more` bytes on top of what has been taken, and the system has them.
    #[inline]
    pub fn require_room(&self, more: u64, budget: &Budget) -> Result<(), Limit> {
        let taken = u64::try_from(HELD.get().wrapping_sub(self.start)).unwrap_or(0);
        let wanted = taken.saturating_add(more);
        if wanted > budget.memory.saturating_mul(FACTOR).saturating_add(SLACK) {
            return Err(Limit::Memory);
        }
        if more > STRIDE || wanted > self.next_probe.get() {
            self.next_probe.set(wanted.saturating_add(STRIDE));
            // Tables double as they grow, and the report has yet to be made.
            return probe(more.saturating_add(taken / 2 + 8 * STRIDE));
        }
        Ok(())
    }
}

/// A refusal anywhere else would end the process. The pages are never touched.
#[cold]
fn probe(bytes: u64) -> Result<(), Limit> {
    let mut room = Vec::<u8>::new();
    let answer = room.try_reserve_exact(usize::try_from(bytes).unwrap_or(usize::MAX));
    std::hint::black_box(&room);
    answer.map_err(|_| Limit::SystemMemory)
}
