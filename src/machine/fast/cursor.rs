//! Unchecked access to instructions and slots. No safe use of this file's interface can break these invariants:
//!
//! 1. Every way and every table entry of a [`Threaded`] leads to one of its instructions, and `PADDING` more follow
//!    those. They all have the same `extent`, and each slot that they name is below it.
//! 2. A [`Position`] is at an instruction, and not in the padding. A cursor is at most `MOVED` past one, and `MOVED` is
//!    at most `PADDING`. The one exception is the cursor that the padding's own handler gets, which drops it.
//! 3. A cursor's frame has `extent` cells, in [`Slots`] that are borrowed for as long as the cursor lives.
//! 4. The `entry` of each instruction of a [`Threaded`] is a [`Handler`].

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use super::handler::{Handler, decline};
use super::instruction::{Instruction, Local};
use crate::machine::Machine;
use crate::machine::state::registers::Slot;
use crate::machine::state::slots::Slots;

/// How far a handler may step on: past its own instruction, and past one that it is fused with.
const PADDING: usize = 2;
const STEP: isize = size_of::<Instruction>() as isize;
/// Marks the padding. No operation has this number.
const NO_OP: u32 = u32::MAX;

/// Instructions that have been checked.
pub struct Threaded(Vec<Instruction>);

impl Threaded {
    /// Each way is given in instructions from the start. `extent` is how many slots they may use.
    pub fn new(mut instructions: Vec<Instruction>, extent: Local) -> Option<Self> {
        instructions.push(Instruction::new(decline, 0, 0));
        let count = instructions.len();
        instructions.resize_with(count + PADDING, || Instruction::new(padding, NO_OP, 0));
        i32::try_from(size_of_val(&instructions[..])).ok()?;
        for (index, instruction) in instructions.iter_mut().enumerate() {
            assert!(instruction.slots.iter().all(|slot| *slot < extent));
            assert!(instruction.table == 0 || index + (instruction.table as usize) < count);
            instruction.extent = extent;
            instruction.entry = (instruction.handler as *mut u8).into();
            for way in &mut instruction.ways {
                assert!((*way as usize) < count);
                *way = (*way - index as i32) * STEP as i32;
            }
        }
        Some(Self(instructions))
    }

    #[cfg(native)]
    pub fn len(&self) -> usize {
        self.0.len() - PADDING
    }

    /// The index of the instruction that a way leads to.
    #[cfg(native)]
    pub fn target(&self, index: usize, way: usize) -> usize {
        index.wrapping_add_signed(self.0[index].ways[way] as isize / STEP)
    }

    #[inline(always)]
    pub fn at(&self, index: usize) -> Position<'_> {
        assert!(index < self.0.len() - PADDING);
        // SAFETY: it is in bounds. The pointer comes from the whole code, so that it may move about in it.
        Position(unsafe { NonNull::from(&*self.0).cast::<Instruction>().add(index) }, PhantomData)
    }
}

extern "C-unwind" fn padding<'a>(_: &mut Machine<'a>, _: Cursor<'a, '_>) -> Position<'a> {
    past_the_end()
}

#[cold]
fn past_the_end() -> ! {
    unreachable!("threaded code ends with an instruction that declines")
}

/// An instruction of some [`Threaded`].
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Position<'a>(NonNull<Instruction>, PhantomData<&'a Threaded>);

impl<'a> Position<'a> {
    #[inline(always)]
    pub fn instruction(self) -> &'a Instruction {
        // SAFETY: it is within code that is borrowed, by the second invariant.
        unsafe { self.0.as_ref() }
    }

    #[cfg(native)]
    pub fn address(self) -> usize {
        self.0.expose_provenance().get()
    }

    /// Has other code run in place of the instruction's handler.
    ///
    /// # Safety
    /// It has to keep the fourth invariant.
    #[cfg(native)]
    pub unsafe fn redirect(self, code: *const u8) {
        self.entry.store(code.cast_mut(), std::sync::atomic::Ordering::Release);
    }
}

impl Deref for Position<'_> {
    type Target = Instruction;

    #[inline(always)]
    fn deref(&self) -> &Instruction {
        self.instruction()
    }
}

/// An instruction, and the frame that executes it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Cursor<'a, 's, const MOVED: usize = 0> {
    position: Position<'a>,
    frame: NonNull<Cell<Slot>>,
    borrow: PhantomData<&'s Slots>,
}

/// A cursor, or else two nulls, in a form that C's convention returns in two registers.
#[repr(C)]
pub struct Landing<'a, 's>(Option<Position<'a>>, Option<NonNull<Cell<Slot>>>, PhantomData<&'s Slots>);

impl<'a, 's> From<Option<Cursor<'a, 's>>> for Landing<'a, 's> {
    #[inline(always)]
    fn from(cursor: Option<Cursor<'a, 's>>) -> Self {
        Self(cursor.map(|own| own.position), cursor.map(|own| own.frame), PhantomData)
    }
}

impl<'a, 's> Landing<'a, 's> {
    #[inline(always)]
    pub fn cursor(self) -> Option<Cursor<'a, 's>> {
        Some(Cursor { position: self.0?, frame: self.1?, borrow: PhantomData })
    }
}

impl<const MOVED: usize> Deref for Cursor<'_, '_, MOVED> {
    type Target = Instruction;

    #[inline(always)]
    fn deref(&self) -> &Instruction {
        self.position.instruction()
    }
}

impl<'a, 's> Cursor<'a, 's> {
    /// Nothing, if there are too few slots from `base` on.
    #[inline(always)]
    pub fn new(position: Position<'a>, slots: &'s Slots, base: u32) -> Option<Self> {
        let frame = slots.get(base as usize..)?.get(..position.extent.index())?;
        Some(Self { position, frame: NonNull::from(frame).cast(), borrow: PhantomData })
    }

    /// The same for another frame of the slots that this one is in, to which `slots` is any handle.
    #[inline(always)]
    pub fn in_frame(self, position: Position<'a>, slots: &Slots, base: u32) -> Option<Self> {
        // Live allocations do not overlap, so these are then the cells that are borrowed for `'s`.
        if self.frame.as_ptr().addr().wrapping_sub(slots.as_ptr().addr()) >= size_of_val(&slots[..]) {
            return None;
        }
        let frame = Cursor::new(position, slots, base)?.frame;
        Some(Self { position, frame, borrow: PhantomData })
    }

    #[inline(always)]
    pub fn position(self) -> Position<'a> {
        self.position
    }

    #[inline(always)]
    pub fn next(self) -> Cursor<'a, 's, 1> {
        self.next_if(true)
    }

    #[inline(always)]
    pub fn next_if(self, moves: bool) -> Cursor<'a, 's, 1> {
        // SAFETY: there is padding after the last instruction.
        unsafe { self.moved(if moves { STEP } else { 0 }) }
    }

    /// One of the instructions that follow it as its table.
    #[inline(always)]
    pub fn table_entry(self, index: u32) -> Option<Self> {
        // SAFETY: by the first invariant.
        (index < self.table).then(|| unsafe { self.moved((index as isize + 1) * STEP) })
    }
}

impl<'a, 's> Cursor<'a, 's, 1> {
    #[inline(always)]
    pub fn next(self) -> Cursor<'a, 's, PADDING> {
        // SAFETY: there is that much padding.
        unsafe { self.moved(STEP) }
    }
}

impl<'a, 's, const MOVED: usize> Cursor<'a, 's, MOVED> {
    /// # Safety
    /// The result has to keep the second invariant.
    #[inline(always)]
    unsafe fn moved<const TO: usize>(self, bytes: isize) -> Cursor<'a, 's, TO> {
        // SAFETY: it then stays within the code.
        let position = Position(unsafe { self.position.0.byte_offset(bytes) }, PhantomData);
        Cursor { position, frame: self.frame, borrow: PhantomData }
    }

    #[inline(always)]
    pub fn target(self, way: usize) -> Cursor<'a, 's> {
        // SAFETY: by the first invariant.
        unsafe { self.moved(self.ways[way] as isize) }
    }

    /// Calls the instruction's handler.
    #[inline(always)]
    pub fn dispatch(self, machine: &mut Machine<'a>) -> Position<'a> {
        let entry = self.entry.load(if cfg!(native) { Acquire } else { Relaxed });
        // SAFETY: by the fourth invariant. In the padding, the handler is the padding's own.
        unsafe { std::mem::transmute::<*mut u8, Handler>(entry)(machine, self.moved(0)) }
    }

    /// Where to go on from later.
    #[inline(always)]
    pub fn pause(self) -> Position<'a> {
        if self.op == NO_OP { past_the_end() } else { self.position }
    }

    /// The slot that the instruction names in that place.
    #[inline(always)]
    pub fn get(self, place: usize) -> Slot {
        read_halves(self.named(place))
    }

    #[inline(always)]
    pub fn set(self, place: usize, slot: Slot) {
        self.named(place).set(slot);
    }

    /// Any slot of the frame.
    #[inline(always)]
    pub fn read(self, local: Local) -> Slot {
        read_halves(self.cell(local))
    }

    #[inline(always)]
    pub fn write(self, local: Local, slot: Slot) {
        self.cell(local).set(slot);
    }

    #[inline(always)]
    fn named(self, place: usize) -> &'s Cell<Slot> {
        // SAFETY: it is below `extent` by the first invariant, and so in the frame by the third.
        unsafe { self.frame.byte_add(self.slots[place].bytes()).as_ref() }
    }

    #[inline(always)]
    fn cell(self, local: Local) -> &'s Cell<Slot> {
        assert!(local < self.extent);
        // SAFETY: it is in the frame by the third invariant.
        unsafe { self.frame.byte_add(local.bytes()).as_ref() }
    }
}

/// A slot is written in two halves. One load of both would wait until those stores have reached the cache.
#[inline(always)]
fn read_halves(cell: &Cell<Slot>) -> Slot {
    // SAFETY: it is a field of a cell that is borrowed.
    Slot { tag: unsafe { (&raw const (*cell.as_ptr()).tag).read_volatile() }, ..cell.get() }
}
