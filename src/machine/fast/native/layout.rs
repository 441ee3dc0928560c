//! Where compiled code finds the machine's state. Each owner says where its own fields are.

use std::mem::offset_of;

use crate::machine::Machine;
use crate::machine::attributes::LOANS;
use crate::machine::attributes::byte_set::layout as byte_set;
use crate::machine::attributes::loans::layout as loans;
use crate::machine::attributes::scopes::layout as scopes;
use crate::machine::fast::instruction::{Instruction, Local};
use crate::machine::memory;
use crate::machine::state::registers::{Frame, Slot};
use crate::machine::state::thread::layout as thread;
use crate::memory::layout::{contents, object};
use crate::memory::{Lane, Object, Tag, Value};

const fn offset(bytes: usize) -> i32 {
    assert!(bytes <= i32::MAX as usize);
    bytes as i32
}

const fn near(bytes: usize) -> i8 {
    assert!(bytes <= i8::MAX as usize);
    bytes as i8
}

// From an instruction.
pub const HANDLER: i32 = offset(offset_of!(Instruction, handler));
pub const ENTRY: i32 = offset(offset_of!(Instruction, entry));
pub const SLOTS: i32 = offset(offset_of!(Instruction, slots));
pub const WAYS: i32 = offset(offset_of!(Instruction, ways));
pub const COSTS: i32 = offset(offset_of!(Instruction, costs));
pub const TAKES_ANY_RESULT: i32 = offset(offset_of!(Instruction, takes_any_result));

pub const FRAME: i32 = offset(size_of::<Frame>());

pub mod frame {
    use super::{Frame, offset, offset_of};

    pub const CODE: i32 = offset(offset_of!(Frame, code));
    pub const PC: i32 = offset(offset_of!(Frame, pc));
    pub const BASE: i32 = offset(offset_of!(Frame, base));
    pub const STACK_OBJECTS: i32 = offset(offset_of!(Frame, stack_objects));
    pub const SCOPES: i32 = offset(offset_of!(Frame, scopes));
    pub const BORN: i32 = offset(offset_of!(Frame, born));
    pub const CALLER: i32 = offset(offset_of!(Frame, caller));

    // A call writes each field.
    const _: () = assert!(size_of::<Frame>() == 3 * 8 + 4 * 4);
}

// From the machine.
const MEMORY: usize = offset_of!(Machine, state.memory);
const THREAD: usize = offset_of!(Machine, state.thread);
const BOOK: usize = offset_of!(Machine, state.records) + LOANS;
const SCOPE_LOG: usize = THREAD + thread::SCOPE_LOG;
pub const SCOPE_DEPTH: i32 = offset(SCOPE_LOG + scopes::DEPTH);
pub const FIRST_WORD: i32 = offset(SCOPE_LOG + scopes::FIRST_WORD);
pub const USED_ENTRIES: i32 = offset(SCOPE_LOG + scopes::USED_ENTRIES);
pub const FUEL: i32 = offset(offset_of!(Machine, fast.fuel));
pub const END: i32 = offset(offset_of!(Machine, fast.end));
pub const MOST_FRAMES: i32 = offset(offset_of!(Machine, fast.room.frames));
pub const MOST_SLOTS: i32 = offset(offset_of!(Machine, fast.room.slots));
pub const UNPAID: i32 = offset(offset_of!(Machine, fast.unpaid));
pub const WATCHES_STORES: i32 = offset(offset_of!(Machine, fast.watches_stores));
pub const EXPOSED_TABLE: i32 = offset(offset_of!(Machine, fast.exposed_address));
pub const STORES: i32 = offset(MEMORY + memory::STORES);
/// By use.
pub const FENCE_RANKS: i32 = offset(BOOK + loans::FENCE_RANKS);
pub const FENCE_DEPTHS: i32 = offset(BOOK + loans::FENCE_DEPTHS);

// From an object.
pub const KEYS: i8 = near(object::KEYS);
pub const RANK: i8 = near(object::RANK);
pub const BASE: i8 = near(offset_of!(Object, base));
pub const TAG: i8 = near(offset_of!(Object, tag));
pub const SIZE: i8 = near(offset_of!(Object, size));
pub const LIFE: i8 = near(offset_of!(Object, life));
pub const EXPOSED: i8 = near(offset_of!(Object, exposed));
pub const MISSING: i8 = near(offset_of!(Object, missing));
pub const GUARDED: i8 = near(offset_of!(Object, guarded));
pub const ACCESS_LOG: i8 = near(offset_of!(Object, access_log));
const CONTENTS: usize = offset_of!(Object, contents);
pub const LENGTH: i8 = near(CONTENTS + contents::SIZE);
pub const ONLY_TYPE: i8 = near(CONTENTS + contents::ONLY_TYPE);

pub const OBJECT_SHIFT: i8 = size_of::<Object>().ilog2() as i8;
const _: () = assert!(size_of::<Object>().is_power_of_two());

/// The two fields of a `Vec` that code reads.
#[derive(Clone, Copy)]
pub struct Table<Offset = i32> {
    pub start: Offset,
    pub length: Offset,
}

impl Table {
    /// The order of the fields is not specified, so it is read off a sample.
    fn of<T>(at: usize) -> Self {
        const { assert!(size_of::<Vec<T>>() == size_of::<[usize; 3]>()) };
        let sample = &Vec::<T>::with_capacity(1);
        // SAFETY: a pointer and two numbers fill those three words.
        let words: [usize; 3] = unsafe { std::mem::transmute_copy(sample) };
        let field = |value| offset(at + size_of::<usize>() * words.iter().position(|word| *word == value).unwrap());
        Self { start: field(sample.as_ptr().addr()), length: field(sample.len()) }
    }

    /// For shorter code.
    fn near(self) -> Table<i8> {
        Table { start: near(self.start as usize), length: near(self.length as usize) }
    }
}

#[derive(Clone, Copy)]
pub struct Tables {
    // From the machine.
    pub objects: Table,
    pub globals: Table,
    pub loans: Table,
    pub scopes: Table,
    pub logs: Table,
    pub batches: Table,
    pub frames: Table,
    pub stack: Table,
    pub running: Table,
    pub variadic: Table,
    pub returned: Table,
    pub scope_words: Table,
    pub scope_places: Table,
    pub scope_visitors: Table,
    pub scope_entries: Table,
    // From an object.
    pub data: Table<i8>,
    pub plain: Table<i8>,
    pub pointers: Table,
    pub stamps: Table,
    // From the rest of a set of bytes.
    pub window: Table,
}

impl Tables {
    pub fn new() -> Self {
        Self {
            objects: Table::of::<Object>(MEMORY + memory::OBJECTS + object::ALL),
            globals: Table::of::<Slot>(offset_of!(Machine, fast.globals)),
            loans: Table::of::<loans::Entry>(BOOK + loans::ENTRIES),
            scopes: Table::of::<loans::Scope>(BOOK + loans::SCOPES),
            logs: Table::of::<loans::log::AccessLog>(BOOK + loans::LOGS),
            batches: Table::of::<loans::batch::Batch>(BOOK + loans::BATCHES),
            frames: Table::of::<Frame>(THREAD + thread::FRAMES),
            stack: Table::of::<(Tag, u64)>(THREAD + thread::STACK + memory::STACK_OBJECTS),
            running: Table::of::<bool>(THREAD + thread::RUNNING),
            variadic: Table::of::<(usize, Lane)>(THREAD + thread::VARIADIC),
            returned: Table::of::<(usize, Value)>(THREAD + thread::RETURNED),
            scope_words: Table::of::<scopes::Word>(SCOPE_LOG + scopes::WORDS),
            scope_places: Table::of::<scopes::EntryPlace>(SCOPE_LOG + scopes::PLACES),
            scope_visitors: Table::of::<[u64; scopes::CLASSES]>(SCOPE_LOG + scopes::VISITORS),
            scope_entries: Table::of::<scopes::Entry>(SCOPE_LOG + scopes::ENTRIES),
            data: Table::of::<[u8; 8]>(CONTENTS + contents::DATA).near(),
            plain: Table::of::<u8>(CONTENTS + contents::PLAIN).near(),
            pointers: Table::of::<u64>(CONTENTS + contents::POINTERS),
            stamps: Table::of::<[u16; 2]>(CONTENTS + contents::STAMPS),
            window: Table::of::<u64>(byte_set::WINDOW),
        }
    }
}

/// From the frame.
impl Local {
    pub(super) fn bits(self) -> i32 {
        offset(self.bytes() + offset_of!(Slot, bits))
    }

    pub(super) fn tag(self) -> i32 {
        offset(self.bytes() + offset_of!(Slot, tag))
    }
}
