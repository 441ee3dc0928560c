//! Unchecked access to instructions and slots. All the `unsafe` of the machine is in this file.
//!
//! It rests on three invariants:
//!
//! 1. [`Threaded::new`] checks that every way stays within the code, that every slot which an
//!    instruction names is below its `extent`, and ends the code with an instruction that only declines.
//! 2. [`Cursor::new`] checks that the frame has `extent` slots.
//! 3. While a cursor is in use, nothing resizes the machine's slots or writes them by other means.
//!    Handlers call nothing of the general path that would.

use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::NonNull;

use super::handler::decline;
use super::instruction::{Instruction, Local};
use crate::machine::state::registers::{Registers, Slot};

/// Instructions that have been checked.
pub struct Threaded(Box<[Instruction]>);

impl Threaded {
    /// Each way is given in instructions from the start. `extent` is how many slots they may use.
    pub fn new(mut instructions: Vec<Instruction>, extent: Local) -> Option<Self> {
        instructions.push(Instruction::new(decline, 0, 0));
        let count = instructions.len();
        i32::try_from(count * size_of::<Instruction>()).ok()?;
        for (index, instruction) in instructions.iter_mut().enumerate() {
            assert!(instruction.slots.iter().all(|slot| *slot < extent));
            assert!(index + (instruction.table as usize) < count);
            instruction.extent = extent;
            for way in &mut instruction.ways {
                assert!((*way as usize) < count);
                *way = (*way - index as i32) * size_of::<Instruction>() as i32;
            }
        }
        Some(Self(instructions.into()))
    }

    #[inline(always)]
    pub fn at(&self, index: usize) -> Position<'_> {
        assert!(index < self.0.len());
        // SAFETY: it is in bounds. The pointer comes from the whole code, so that it may move about in it.
        Position(unsafe { NonNull::from(&*self.0).cast::<Instruction>().add(index) }, PhantomData)
    }
}

/// An instruction of some [`Threaded`].
#[derive(Clone, Copy)]
pub struct Position<'a>(NonNull<Instruction>, PhantomData<&'a Threaded>);

impl<'a> Position<'a> {
    #[inline(always)]
    pub fn instruction(self) -> &'a Instruction {
        // SAFETY: a position is made within the code, and by the first invariant moves only within it.
        unsafe { self.0.as_ref() }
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
pub struct Cursor<'a> {
    position: Position<'a>,
    frame: NonNull<Slot>,
}

impl Deref for Cursor<'_> {
    type Target = Instruction;

    #[inline(always)]
    fn deref(&self) -> &Instruction {
        self.position.instruction()
    }
}

impl<'a> Cursor<'a> {
    /// Nothing, if there are too few slots from `base` on.
    #[inline(always)]
    pub fn new(position: Position<'a>, registers: &mut Registers, base: u32) -> Option<Self> {
        let fits = base as usize + position.extent() <= registers.slots.len();
        // SAFETY: `base` is within the slots, whose address is not null.
        fits.then(|| Self {
            position,
            frame: unsafe { NonNull::new_unchecked(registers.slots.as_mut_ptr().add(base as usize)) },
        })
    }

    #[inline(always)]
    pub fn position(self) -> Position<'a> {
        self.position
    }

    #[inline(always)]
    fn moved(self, bytes: isize) -> Self {
        // SAFETY: each caller moves by a distance that the first invariant covers.
        Self { position: Position(unsafe { self.position.0.byte_offset(bytes) }, PhantomData), ..self }
    }

    /// The last instruction never asks for this.
    #[inline(always)]
    pub fn next(self) -> Self {
        self.moved(size_of::<Instruction>() as isize)
    }

    #[inline(always)]
    pub fn target(self, way: usize) -> Self {
        self.moved(self.ways[way] as isize)
    }

    /// One of the instructions that follow it as its table.
    #[inline(always)]
    pub fn table_entry(self, index: u32) -> Option<Self> {
        (index < self.table).then(|| self.moved((index as isize + 1) * size_of::<Instruction>() as isize))
    }

    /// The slot that the instruction names in that place.
    #[inline(always)]
    pub fn get(self, place: usize) -> Slot {
        // SAFETY: it is below `extent`, and so in the frame, which is still where it was.
        unsafe { self.frame.byte_add(self.slots[place].bytes()).read() }
    }

    #[inline(always)]
    pub fn set(self, place: usize, slot: Slot) {
        // SAFETY: as for `get`.
        unsafe { self.frame.byte_add(self.slots[place].bytes()).write(slot) }
    }

    /// Any slot of the frame.
    #[inline(always)]
    pub fn read(self, local: Local) -> Slot {
        assert!(local < self.extent);
        // SAFETY: as for `get`.
        unsafe { self.frame.byte_add(local.bytes()).read() }
    }

    #[inline(always)]
    pub fn write(self, local: Local, slot: Slot) {
        assert!(local < self.extent);
        // SAFETY: as for `get`.
        unsafe { self.frame.byte_add(local.bytes()).write(slot) }
    }
}
