//! Frames and their slots, and the reading of operands.

use std::cell::Cell;

use smallvec::smallvec;

use super::slots::Slots;
use crate::domain::{Bits, Term, Variable, VariableKind};
use crate::lower::{Code, Op, OpKind, Register, Site, Source};
use crate::machine::Machine;
use crate::machine::fast::Position;
use crate::memory::{Lane, Provenance, Renaming, Tag, Value};
use crate::rules::PoisonMode;
use crate::stop::{Step, Stop};

const MAX_SPARE_SLOTS: usize = 1 << 16;

/// One lane. A defined scalar of up to 64 bits is held in place, with its provenance for a tag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slot {
    pub bits: u64,
    pub tag: u64,
}

const _: () = assert!(size_of::<Slot>() == 16);

impl Slot {
    pub const POISON: u64 = 1 << 63;
    /// The lane is beside the slots: it is wide, or has undef or an open choice in it.
    pub const BOXED: u64 = Self::POISON | 1;
    /// Any value at all, whatever the other lanes are. None of these three tags names an object.
    pub const UNDEF: u64 = Self::POISON | 1 << 62;

    /// Where a tag has the mask of a lane that is partly undef: above all that names an object.
    const KNOWN_BYTES: u32 = 48;

    /// For the fast path to decline.
    pub const UNKNOWN: Self = Self { bits: 0, tag: Self::BOXED };

    #[inline(always)]
    pub fn number(bits: u64) -> Self {
        Self { bits, tag: Tag::NONE.0 }
    }

    /// The same as `UNDEF`, but for the bytes that have a bit in `known`. The others are zero in `bits`.
    #[inline(always)]
    pub fn partly_undef(bits: u64, known: u8) -> Self {
        Self { bits, tag: Self::UNDEF | u64::from(known) << Self::KNOWN_BYTES }
    }

    /// Of a lane that is partly undef.
    #[inline(always)]
    pub fn known_bytes(self) -> u8 {
        (self.tag >> Self::KNOWN_BYTES) as u8
    }

    #[inline]
    fn of_known(lane: &Lane) -> Option<Self> {
        let (bits, tag) = (lane.bits.as_u64()?, lane.provenance.as_tag()?);
        (lane.poison.is_false() && lane.width() <= 64).then_some(Self { bits, tag: tag.0 })
    }

    /// A pointer that is made of an integer.
    #[inline(always)]
    pub fn address(bits: u64) -> Self {
        Self { bits, tag: if bits == 0 { Tag::NONE } else { Tag::WILDCARD }.0 }
    }

    #[inline(always)]
    pub fn is_defined(self) -> bool {
        self.tag & Self::POISON == 0
    }
}

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub code: &'a Code,
    /// It stays at a call until the call is over.
    pub pc: u32,
    /// Its first slot.
    pub base: u32,
    /// How many stack objects and scopes there were before it was called.
    pub stack_objects: u32,
    pub scopes: u32,
    /// The step that called it, which no other frame shares.
    pub born: u64,
    /// The call, if the fast path made it and can end it.
    pub caller: Option<Position<'a>>,
}

impl<'a> Frame<'a> {
    pub fn site(&self) -> Site {
        Site { symbol: self.code.symbol, op: self.pc }
    }

    pub fn op(&self) -> &'a Op {
        &self.code.ops[self.pc as usize]
    }

    pub fn end(&self) -> usize {
        (self.base + self.code.frame_size) as usize
    }
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Registers {
    slots: Slots,
    /// By slot, and only as long as it needs to be.
    boxed: Vec<Option<Lane>>,
}

impl Registers {
    #[inline(always)]
    pub fn slots(&self) -> &Slots {
        &self.slots
    }

    pub fn get(&self, frame: &Frame, register: Register) -> Value {
        match register.count {
            1 => Value::from_buf([self.lane(frame, register.first as usize)]),
            _ => register.slots().map(|slot| self.lane(frame, slot)).collect(),
        }
    }

    fn lane(&self, frame: &Frame, slot: usize) -> Lane {
        let (index, width) = (frame.base as usize + slot, frame.code.slots[slot].width);
        match self.slots[index].get() {
            Slot { tag: Slot::BOXED, .. } => self.boxed(index, width).cloned().unwrap_or_else(|| Lane::poison(width)),
            Slot { tag: Slot::POISON, .. } => Lane::poison(width),
            // Each use renames it, so its name only has to differ from those of the other lanes.
            own if !own.is_defined() => {
                let undef = Term::variable(Variable { kind: VariableKind::Loose, id: u32::MAX - slot as u32, width });
                let known = u64::from_le_bytes(std::array::from_fn(|byte| (own.known_bytes() >> byte & 1) * 0xff));
                Lane::defined(undef.and(&undef.like(known.into()).not()).or(&undef.like(own.bits.into())))
            }
            Slot { bits, tag } => Lane::pointer(Term::constant(width, bits.into()), Provenance::Known(Tag(tag))),
        }
    }

    pub fn set(&mut self, frame: &Frame, register: Register, value: Value) {
        if let ([lane], 1) = (&value[..], register.count)
            && let Some(slot) = Slot::of_known(lane)
        {
            return self.slots[frame.base as usize + register.first as usize].set(slot);
        }
        let undef_is_apart = has_only_separate_undef(&value);
        for (index, lane) in register.slots().map(|slot| frame.base as usize + slot).zip(value) {
            let slot = match Slot::of_known(&lane) {
                Some(slot) => slot,
                _ if lane.poison.is_true() => Slot { bits: 0, tag: Slot::POISON },
                _ if undef_is_apart && lane.bits.has_loose() => Slot { bits: 0, tag: Slot::UNDEF },
                _ => {
                    self.set_boxed(index, Some(lane));
                    Slot { bits: 0, tag: Slot::BOXED }
                }
            };
            self.slots[index].set(slot);
        }
    }

    /// What is beside a slot. One that has not been written yet may hold anything that an earlier frame left.
    pub fn boxed(&self, index: usize, width: u32) -> Option<&Lane> {
        self.boxed.get(index)?.as_ref().filter(|lane| lane.width() == width)
    }

    pub fn set_boxed(&mut self, index: usize, lane: Option<Lane>) {
        if self.boxed.len() <= index {
            self.boxed.resize(index + 1, None);
        }
        self.boxed[index] = lane;
    }

    /// Copies what is beside a slot, but not the slot.
    pub fn copy_boxed(&mut self, target: usize, source: usize) {
        self.set_boxed(target, self.boxed[source].clone());
    }

    pub fn copy(&mut self, target: usize, source: usize) {
        self.slots[target].set(self.slots[source].get());
        if self.slots[source].get().tag == Slot::BOXED {
            self.copy_boxed(target, source);
        }
    }

    /// Makes it at least `count` slots, with some to spare so that the calls to come need not ask.
    #[inline]
    pub fn make_room(&mut self, count: usize) {
        if self.slots.len() < count {
            self.slots.grow(count + count.min(MAX_SPARE_SLOTS), Slot { bits: 0, tag: Slot::POISON });
        }
    }

    /// The tag of each pointer in a frame, and of some that are stale.
    pub fn for_each_tag(&self, visit: &mut dyn FnMut(Tag)) {
        self.slots.iter().map(Cell::get).filter(|slot| slot.is_defined()).for_each(|slot| visit(Tag(slot.tag)));
        self.boxed.iter().flatten().for_each(|lane| lane.provenance.for_each_tag(visit));
    }
}

/// Whether each lane that has undef in it is only a variable of its own, as they are when freshly named.
fn has_only_separate_undef(value: &Value) -> bool {
    let mut last = None;
    value.iter().filter(|lane| lane.has_loose()).all(|lane| {
        let id =
            lane.bits.as_variable().filter(|_| lane.poison.is_false() && lane.provenance.is_none()).map(|own| own.id);
        std::mem::replace(&mut last, id) < id
    })
}

impl Machine<'_> {
    /// One use of an operand, so its undef chooses again.
    pub(in crate::machine) fn read(&mut self, source: &Source) -> Step<Value> {
        Ok(match source {
            Source::Register(register) => {
                let mut value = self.state.thread.get(*register);
                if value.iter().any(Lane::has_loose) {
                    let mut renaming = Renaming::new(|width| self.state.names.loose(width));
                    value.iter_mut().for_each(|lane| *lane = renaming.lane(lane));
                }
                value
            }
            Source::Bits(bits) => smallvec![Lane::defined(bits.clone().into())],
            Source::Poison(width) if self.options.semantics.poison == PoisonMode::Poison => {
                smallvec![Lane::poison(*width)]
            }
            Source::Undef(width) | Source::Poison(width) => smallvec![Lane::defined(self.state.names.loose(*width))],
            Source::Symbol(symbol, width) => smallvec![self.symbol_pointer(*symbol, 0, *width)?],
            Source::Label(function, block, width) => smallvec![self.symbol_pointer(*function, 1 + block.0, *width)?],
            Source::Aggregate(parts) => self.read_all(parts)?.into_iter().flatten().collect(),
            Source::Expression(op) => {
                let OpKind::Compute(computation) = &op.kind else { return Err(Stop::unsupported("this constant")) };
                let operands = self.read_all(&op.operands)?;
                let value = self.compute(op, computation, operands)?;
                self.normalize(value)?
            }
        })
    }

    pub(in crate::machine) fn read_all(&mut self, sources: &[Source]) -> Step<Vec<Value>> {
        let mut values = Vec::with_capacity(sources.len());
        for source in sources {
            values.push(self.read(source)?);
        }
        Ok(values)
    }

    pub(in crate::machine) fn write(&mut self, register: Register, value: Value) -> Step {
        let value = self.normalize(value)?;
        self.state.thread.set(register, value);
        Ok(())
    }
}
