//! Tests that a value keeps what attributes and metadata promise, so that they leave it as it is.

use super::builder::{Builder, Operand, Operands};
use super::cursor::{Cursor, Position};
use super::gist::{Change, Gist};
use super::handler::{Handler, require};
use super::instruction::{Detail, Local};
use super::words::{has_bytes, holds, is_aligned};
use crate::domain::{Bits, FloatFormat, Word};
use crate::ir::FloatClasses;
use crate::lower::{Contract, LaneKind, LaneType, Promises, Shape};
use crate::machine::Machine;
use crate::machine::state::registers::Slot;
use crate::memory::Tag;
use crate::rules::attribute::is_out_of_range;
use crate::rules::float;

/// Each also asks for the lane to be defined, unless it says otherwise.
#[derive(Clone, PartialEq)]
pub enum Guard {
    /// Wrapping ranges, each with its start and its length, of which the value is in one.
    Ranges {
        width: u32,
        ranges: Vec<(u64, u64)>,
        passes_poison: bool,
    },
    Outside(FloatFormat, FloatClasses),
    Pointer(PointerGuard),
}

#[derive(Clone, Copy, PartialEq)]
pub struct PointerGuard {
    nonnull: bool,
    align: u64,
    /// The bytes that it reaches, unless it is null and that is allowed.
    size: u64,
    may_be_null: bool,
    writable: bool,
}

/// The tests of consecutive lanes, each with its position among them.
#[derive(Default, PartialEq)]
pub struct Guards {
    defined: Vec<usize>,
    pub others: Vec<(usize, Guard)>,
    lanes: usize,
}

impl Guards {
    pub fn of_value(shape: &Shape, promises: &Promises) -> Option<Self> {
        let mut guards = Self::default();
        guards.add(shape, promises, false).map(|()| guards)
    }

    pub fn of_arguments(contract: &Contract) -> Option<Self> {
        let mut guards = Self::default();
        for parameter in &contract.parameters {
            guards.add(&parameter.shape, &parameter.promises, parameter.writable)?;
        }
        Some(guards)
    }

    fn add(&mut self, shape: &Shape, promises: &Promises, writable: bool) -> Option<()> {
        require(promises.caveat.is_none())?;
        for &ty in &shape.lanes {
            let guard = if promises.ask_only_definedness() { None } else { Guard::of(ty, promises, writable)? };
            match guard {
                Some(guard) => self.others.push((self.lanes, guard)),
                None if promises.needs_defined() || promises.nopoison => self.defined.push(self.lanes),
                None => {}
            }
            self.lanes += 1;
        }
        Some(())
    }

    pub fn is_empty(&self) -> bool {
        self.defined.is_empty() && self.others.is_empty()
    }

    /// The least size of a new object with this alignment to which a pointer passes them.
    pub fn least_new_object(&self, align: u64) -> Option<u64> {
        self.others.iter().try_fold(0, |least, (_, guard)| match guard {
            Guard::Pointer(guard) if guard.align <= align => Some(guard.size.max(least)),
            _ => None,
        })
    }

    /// Drops the test that the address of an alloca is not null.
    pub fn trust_variable(&mut self) {
        self.others.retain(|(_, guard)| !matches!(guard, Guard::Pointer(PointerGuard { align: ..=1, size: 0, .. })));
    }

    /// `are_defined` says that all the lanes are known to be.
    #[inline(always)]
    pub fn hold(&self, machine: &Machine, at: Cursor, first: Local, are_defined: bool) -> bool {
        for lane in if are_defined { &[] } else { &self.defined[..] } {
            if !at.read(first.plus(*lane)).is_defined() {
                return false;
            }
        }
        for (lane, guard) in &self.others {
            if !guard.holds(machine, at.read(first.plus(*lane))) {
                return false;
            }
        }
        true
    }
}

impl Guard {
    /// Nothing where there is no such test, and no guard where none is needed.
    fn of(ty: LaneType, promises: &Promises, writable: bool) -> Option<Option<Self>> {
        require(ty.width <= 64)?;
        Some(match ty.kind {
            LaneKind::Pointer(_) => Some(Self::Pointer(PointerGuard {
                nonnull: promises.nonnull,
                align: promises.align,
                size: promises.dereferenceable.max(promises.dereferenceable_or_null),
                may_be_null: promises.dereferenceable == 0,
                writable,
            })),
            LaneKind::Int => {
                let ranges = promises.ranges.iter().filter(|(low, _)| low.width() == ty.width);
                let ranges: Vec<_> = ranges.map(|(low, high)| (low.low_u64(), high.sub(low).low_u64())).collect();
                let passes_poison = !promises.needs_defined() && !promises.nopoison;
                (!ranges.is_empty()).then_some(Self::Ranges { width: ty.width, ranges, passes_poison })
            }
            LaneKind::Float(format) => promises.excluded_classes.map(|classes| Self::Outside(format, classes)),
            LaneKind::Byte => None,
        })
    }

    #[inline(always)]
    pub fn holds(&self, machine: &Machine, slot: Slot) -> bool {
        match self {
            Self::Ranges { passes_poison: true, .. } if slot.tag == Slot::POISON => true,
            _ if !slot.is_defined() => false,
            Self::Ranges { width, ranges, .. } => ranges.iter().any(|range| contains(*width, *range, slot.bits)),
            Self::Pointer(guard) => guard.holds(machine, slot),
            Self::Outside(format, classes) => is_outside(*format, *classes, slot.bits),
        }
    }
}

#[inline(never)]
fn is_outside(format: FloatFormat, classes: FloatClasses, bits: u64) -> bool {
    float::is_class(format, &Word::new(format.width(), bits), classes).value() == 0
}

impl PointerGuard {
    #[inline(always)]
    fn holds(&self, machine: &Machine, pointer: Slot) -> bool {
        if pointer.bits == 0 {
            return pointer.tag == 0 && !self.nonnull && self.may_be_null;
        }
        if self.size == 0 && (machine.fast.is_plain || !Tag(pointer.tag).is_local()) {
            return is_aligned(pointer.bits, self.align);
        }
        machine.object_at(pointer, self.size, self.align).is_some_and(|object| object.writable || !self.writable)
    }
}

impl Builder<'_> {
    /// Adds instructions that decline unless the lanes pass.
    pub fn guard(&mut self, guards: Guards, lanes: &[Operand]) {
        for lane in guards.defined.into_iter().map(|lane| lanes[lane]) {
            if !matches!(lane, Operand::Number(_) | Operand::Global(..)) {
                let slot = self.slot(lane);
                self.emit(quick!(|machine, at| require(at.get(0).is_defined())), &[slot]).does(Change::RequireDefined);
            }
        }
        guards.others.into_iter().for_each(|(lane, guard)| self.emit_guard(guard, lanes[lane]));
    }

    /// The same for a value in consecutive slots, which are known to be defined if `is_defined`.
    pub fn guard_value(&mut self, mut guards: Guards, first: Local, is_defined: bool) {
        guards.defined.retain(|_| !is_defined);
        if !guards.is_empty() {
            let lanes: Operands = (0..guards.lanes).map(|lane| Operand::Slot(first.plus(lane))).collect();
            self.guard(guards, &lanes);
        }
    }

    /// Adds instructions for all but the tests that a lane is defined, and leaves only those in `guards`.
    pub fn guard_ahead(&mut self, guards: &mut Guards, lanes: &[Operand]) {
        guards.others.drain(..).for_each(|(lane, guard)| self.emit_guard(guard, lanes[lane]));
    }

    pub fn guard_pointer(&mut self, pointer: Operand, nonnull: bool, align: u64) {
        let guard = PointerGuard { nonnull, align, size: 0, may_be_null: true, writable: false };
        self.emit_guard(Guard::Pointer(guard), pointer);
    }

    fn emit_guard(&mut self, guard: Guard, lane: Operand) {
        let slot = self.slot(lane);
        let instruction = self.emit(any_guard, &[slot]);
        match guard {
            Guard::Ranges { width, ref ranges, passes_poison } if ranges.len() == 1 => {
                instruction.handler = quick!(|machine, at| is_in_range(at));
                (instruction.width, instruction.immediate) = (width as u8, ranges[0].0);
                instruction.does(Gist::InRange).detail = Detail::Range { length: ranges[0].1, passes_poison };
                return;
            }
            Guard::Pointer(PointerGuard { size, align, writable, .. }) if size == 0 || !writable => {
                instruction.handler = match size {
                    0 => quick!(|machine, at| is_aligned_pointer(machine, at), else any_guard),
                    _ => quick!(|machine, at| is_dereferenceable(machine, at), else any_guard),
                };
                instruction.does(if size == 0 { Change::RequireAligned.into() } else { Gist::Dereferenceable });
                (instruction.immediate, instruction.align_mask) = (size, align.saturating_sub(1) as u32);
            }
            _ => {}
        }
        instruction.detail = Detail::Guard(Box::new(guard));
    }
}

#[inline(always)]
fn contains(width: u32, (low, length): (u64, u64), value: u64) -> bool {
    !holds(is_out_of_range(&Word::new(width, value), &Word::new(width, low), &Word::new(width, length)))
}

/// The size is immediate. An address that the machine picks has no more alignment than its object.
#[inline(always)]
fn is_dereferenceable(machine: &Machine, at: Cursor) -> Option<()> {
    let pointer = at.get(0);
    let object = machine.state.memory.get(Tag(pointer.tag)).filter(|object| object.is_ordinary())?;
    let offset = pointer.bits.wrapping_sub(object.base);
    require(has_bytes(object, pointer.bits, at.immediate) && is_aligned(pointer.bits | offset, at.align()))
}

#[inline(always)]
fn is_in_range(at: Cursor) -> Option<()> {
    let (value, &Detail::Range { length, passes_poison }) = (at.get(0), &at.detail) else { return None };
    let is_inside = value.tag == 0 && contains(at.width.into(), (at.immediate, length), value.bits);
    require(is_inside || passes_poison && value.tag == Slot::POISON)
}

/// Null is left to the thorough handler.
#[inline(always)]
fn is_aligned_pointer(machine: &Machine, at: Cursor) -> Option<()> {
    let pointer = at.get(0);
    require(machine.fast.is_plain && pointer.is_defined() && pointer.bits != 0 && is_aligned(pointer.bits, at.align()))
}

thorough! {
    fn any_guard(machine, at) {
        let Detail::Guard(guard) = &at.detail else { return None };
        require(guard.holds(machine, at.get(0)))
    }
}
