//! Threaded code. An operation becomes any number of instructions, of which only the last writes
//! anything that the operation reads, so each of them may still decline.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicU8};

use super::call_plan::{CallPlan, Entrance};
use super::control::Cases;
use super::cursor::{Position, Threaded};
use super::gist::Gist;
use super::guard::Guard;
use super::handler::{Body, Handler};
use super::variables::Deferred;
use crate::ir::{BinaryOp, BlockId, CastOp, Flags, IntPredicate};
use crate::lower::{Computation, Register, StoreStamp, SymbolId};
use crate::machine::state::registers::Slot;
use crate::memory::{Allocator, Object};
use crate::rules::intrinsic::Pure;

/// A slot of the frame, or one of those past its end, which hold what one operation needs in passing.
///
/// It is kept in bytes, always a multiple of a slot's size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Local(u32);

impl Local {
    #[inline(always)]
    pub fn new(index: u32) -> Self {
        Self(index * size_of::<Slot>() as u32)
    }

    pub fn first_of(register: Register) -> Self {
        Self::new(register.first)
    }

    #[inline(always)]
    pub fn plus(self, lanes: usize) -> Self {
        Self(self.0 + (lanes * size_of::<Slot>()) as u32)
    }

    #[inline(always)]
    pub fn bytes(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.bytes() / size_of::<Slot>()
    }
}

/// What most quick handlers read of it is in its first line of the cache.
#[repr(C, align(64))]
pub struct Instruction {
    /// What is called for it: the handler, or machine code that goes on from here.
    pub entry: AtomicPtr<u8>,
    /// The result, if there is one, and then the operands.
    pub slots: [Local; 6],
    /// An operand that is a number.
    pub immediate: u64,
    /// For a step of a `getelementptr`: the bytes that one unit of its index moves by.
    pub stride: u32,
    /// The bits that a quick handler needs clear in an address, and in its offset.
    pub align_mask: u32,
    /// For the `!tbaa` tag of a store. A load has only its type.
    pub stamp: StoreStamp,
    /// Where it may jump, and the fuel that each way costs.
    pub ways: [i32; 2],
    pub costs: [u8; 2],
    /// For a branch: whether a way makes the two moves that its last four slots name, each a target and a source.
    pub moves: [bool; 2],

    pub handler: Handler,
    /// All that the handlers can do for it, for machine code to call.
    pub body: Option<Body>,
    pub detail: Detail,
    /// An operand that is a global: a pointer, a callee, or the function whose labels or sites are meant.
    pub global: GlobalAddress,
    /// How many instructions after it are its table.
    pub table: u32,
    /// The end of the slots that its function uses.
    pub extent: Local,
    /// The operation that it is part of, and the steps from that one to the end of its run.
    pub op: u32,
    pub rest: u8,
    /// Whether `immediate` stands for an operand that could have been a slot.
    pub is_immediate: bool,
    /// That of the operands, and that of the result where it differs.
    pub width: u8,
    pub result_width: u8,
    pub flags: Flags,
    pub gist: Gist,
    /// For a call: whether it asks no more of its result than to be defined.
    pub takes_any_result: bool,
    /// How often it has needed a thorough handler, as far as a byte counts.
    pub detours: AtomicU8,
}

const _: () = assert!(size_of::<Instruction>() <= 128);

#[derive(Clone, Copy, Default)]
pub struct GlobalAddress {
    pub symbol: SymbolId,
    pub offset: u32,
}

/// What only some handlers have to be told.
pub enum Detail {
    None,
    /// It always declines.
    General,
    /// It declines a call whose arguments have passed their guards.
    Checked,
    Binary(BinaryOp),
    Compare(IntPredicate),
    Resize(CastOp),
    Float {
        computation: Box<Computation>,
        may_choose: bool,
    },
    Pure(Box<PureCall>),
    /// How many its operand has.
    Lanes(usize),
    /// With its handler, for when it is not fused with what follows.
    Offset(Handler, Offset),
    Alloca {
        size: u64,
        align_log2: u8,
        starts_dormant: bool,
    },
    Transfer(Transfer),
    Copy {
        may_overlap: bool,
    },
    /// An access by a member of the function's alias scopes, and the row of a declaration of some.
    Scoped {
        member: usize,
        writes: bool,
    },
    Declaration(usize),
    Guard(Box<Guard>),
    /// The one range that is promised starts at `immediate`.
    Range {
        length: u64,
        passes_poison: bool,
    },
    Block(BlockId),
    Cases(Box<Cases>),
    Call(Box<CallPlan>),
    Heap(Allocator),
}

/// One step of a `getelementptr`.
#[derive(Clone, Copy)]
pub struct Offset {
    pub is_from_global: bool,
    /// Whether it is the only step.
    pub is_whole: bool,
    pub null_is_valid: bool,
}

/// The lanes that a load or a store moves.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub count: u8,
    pub size: u8,
    pub is_pointer: bool,
    pub align_log2: u8,
    /// Whether to decline rather than give poison or undef.
    pub is_strict: bool,
}

pub struct PureCall {
    pub rule: Pure,
    pub arguments: Vec<Argument>,
    pub may_choose: bool,
}

/// A value in consecutive slots.
#[derive(Clone, Copy)]
pub struct Argument {
    pub first: Local,
    pub lanes: usize,
    pub width: u32,
}

impl Instruction {
    pub fn new(handler: Handler, op: u32, rest: u8) -> Self {
        Self {
            handler,
            entry: AtomicPtr::default(),
            body: None,
            gist: Gist::Other,
            takes_any_result: false,
            detours: AtomicU8::new(0),
            slots: Default::default(),
            immediate: 0,
            global: GlobalAddress::default(),
            stride: 1,
            align_mask: 0,
            stamp: StoreStamp::NONE,
            ways: [0; 2],
            costs: [0; 2],
            moves: [false; 2],
            op,
            rest,
            table: 0,
            extent: Local::default(),
            width: 64,
            result_width: 64,
            flags: Flags::empty(),
            is_immediate: false,
            detail: Detail::None,
        }
    }

    pub fn with_body(&mut self, body: Body) -> &mut Self {
        self.body = Some(body);
        self
    }

    pub fn does(&mut self, gist: impl Into<Gist>) -> &mut Self {
        self.gist = gist.into();
        self
    }

    #[inline(always)]
    pub fn note_detour(&self) {
        self.note_detours(1);
    }

    /// An access that was logged nearly always is again, so it counts for many.
    #[inline(always)]
    pub fn note_log(&self, object: &Object) {
        if object.access_log != 0 {
            self.note_detours(8);
        }
    }

    #[inline(always)]
    fn note_detours(&self, count: u8) {
        if cfg!(native)
            && let Some(more) = self.detours.load(Relaxed).checked_add(count)
        {
            self.detours.store(more, Relaxed);
        }
    }

    /// Whether it is expected to need a thorough handler again.
    #[cfg(native)]
    pub fn is_irregular(&self) -> bool {
        const MANY: u8 = 32;
        self.detours.load(Relaxed) >= MANY || self.gist == Gist::VisitScopes
    }

    #[inline(always)]
    pub fn align(&self) -> u64 {
        u64::from(self.align_mask) + 1
    }

    /// How many its operand has.
    #[inline(always)]
    pub fn lanes(&self) -> usize {
        if let Detail::Lanes(count) = self.detail { count } else { 1 }
    }
}

/// The threaded code of one function.
pub struct Routine {
    pub code: Threaded,
    /// For each operation where it can be entered: the first instruction from there on, and what its run costs.
    pub entries: Vec<Option<(u32, u8)>>,
    pub deferred: Vec<Deferred>,
    /// Absent where only the general path can call it.
    pub entrance: Option<Entrance>,
    #[cfg(native)]
    pub native: super::native::Native,
}

impl Routine {
    /// For a function that is all left to the general path.
    pub fn general() -> Self {
        let code = Threaded::new(Vec::new(), Local::new(1)).expect("there is room for no instructions");
        Self::new(code)
    }

    /// It has no entries yet.
    pub fn new(code: Threaded) -> Self {
        Self {
            code,
            entries: Vec::new(),
            deferred: Vec::new(),
            entrance: None,
            #[cfg(native)]
            native: Default::default(),
        }
    }

    #[inline]
    pub fn entry(&self, op: u32) -> Option<(Position<'_>, u8)> {
        let (index, cost) = (*self.entries.get(op as usize)?)?;
        Some((self.code.at(index as usize), cost))
    }
}
