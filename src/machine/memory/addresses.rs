//! Where the machine puts objects, and a thread's stack of them.

use std::ops::Range;

use super::Memory;
use crate::memory::{Object, Tag};

/// Addresses that are given out from the bottom up.
#[derive(Clone, Copy)]
pub struct Arena {
    top: u64,
    end: u64,
}

impl Arena {
    /// For all objects but those on a stack. The lowest quarter of the addresses is left to the world.
    pub fn heap(pointer_width: u32, seed: u64) -> Self {
        let quarter = quarter(pointer_width);
        Self { top: quarter + shift(quarter, seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)), end: 3 * quarter }
    }

    pub fn stack(pointer_width: u32, seed: u64) -> Self {
        let quarter = quarter(pointer_width);
        Self { top: 3 * quarter + shift(quarter, seed.wrapping_mul(0xc2b2_ae3d_27d4_eb4f)), end: 4 * quarter - 1 }
    }

    /// An address with no more alignment than is asked for, so that assuming more is seen to fail.
    #[inline(always)]
    pub(super) fn pick(&mut self, size: u64, align: u64) -> Option<u64> {
        let address = (self.top + align - 1) & !(align - 1) | align;
        self.top = address.checked_add(size + 1).filter(|next| *next <= self.end)?;
        Some(address)
    }
}

impl Memory {
    /// The addresses for the stack of another thread.
    pub fn reserve_stack(&mut self, pointer_width: u32) -> Option<Arena> {
        let size = quarter(pointer_width) >> if pointer_width > 32 { 15 } else { 9 };
        self.heap.pick(size, 1).map(|top| Arena { top, end: top + size })
    }
}

fn quarter(pointer_width: u32) -> u64 {
    1 << (pointer_width.clamp(8, 47) - 2)
}

fn shift(quarter: u64, hash: u64) -> u64 {
    ((hash >> 16) % (quarter / 16)) & !0xf
}

/// The live stack objects of one thread.
#[derive(Clone)]
pub struct Stack {
    arena: Arena,
    /// Where the next variable goes, past the start of their own region.
    variables: u64,
    /// Each with what the top of the arena was before it.
    objects: Vec<(Tag, u64)>,
}

/// Where machine code finds that field.
#[cfg(native)]
pub const STACK_OBJECTS: usize = std::mem::offset_of!(Stack, objects);

impl Stack {
    pub fn new(arena: Arena) -> Self {
        Self { arena, variables: 0, objects: Vec::new() }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.objects.len()
    }

    /// Those at `places` that are still there.
    #[inline(always)]
    pub fn objects(&self, places: Range<usize>) -> impl Iterator<Item = Tag> {
        let end = places.end.min(self.objects.len());
        self.objects[places.start.min(end)..end].iter().map(|(tag, _)| *tag)
    }

    /// Whether the object is one of these, which are in the order of their births.
    pub fn holds(&self, object: &Object, memory: &Memory) -> bool {
        self.objects.binary_search_by_key(&object.serial, |(tag, _)| memory[*tag].serial).is_ok()
    }

    /// Gives an address to the object that `allocate` makes, and puts that on top.
    #[inline(always)]
    pub(super) fn push<'o>(
        &mut self,
        size: u64,
        align: u64,
        is_variable: bool,
        allocate: impl FnOnce(u64) -> Option<&'o mut Object>,
    ) -> Option<&'o mut Object> {
        let top = self.arena.top;
        let base = if is_variable { self.pick_for_variable(size, align) } else { self.arena.pick(size, align)? };
        let object = allocate(base)?;
        self.objects.push((object.tag, top));
        Some(object)
    }

    /// No program sees the address of a variable. They lie apart, so that having none moves no other object.
    fn pick_for_variable(&mut self, size: u64, align: u64) -> u64 {
        const REGION: u64 = 1 << 47;
        let offset = (self.variables % REGION).next_multiple_of(align) | align;
        self.variables = offset + size + 1;
        REGION + offset
    }

    /// Frees the objects past the first `count`.
    #[inline(never)]
    pub fn truncate(&mut self, count: usize, memory: &mut Memory) {
        while self.objects.len() > count
            && let Some((tag, top)) = self.objects.pop()
        {
            self.arena.top = top;
            memory.destroy(tag);
        }
    }
}
