//! Pointer arithmetic, comparison and casts.

use smallvec::SmallVec;

use super::builder::{Builder, Operand, fetch_pointer};
use super::cursor::{Cursor, Position};
use super::gist::{Change, Gist};
use super::handler::{Handler, require};
use super::instruction::{Detail, Instruction, Local, Offset};
use super::words::{Form, holds, scalar, wide};
use crate::domain::{Bits, Word};
use crate::ir::{CastOp, Flags, IntPredicate, Linkage};
use crate::lower::{Computation, Op, OpKind, Source};
use crate::machine::state::registers::Slot;
use crate::machine::{Machine, global_layout};
use crate::memory::{Life, Object, Tag};
use crate::rules::pointer::{Placement, Walk, is_in_bounds, order};
use crate::rules::{Scalar, integer};

const IN_BOUNDS: Flags = Flags::INBOUNDS.union(Flags::NUSW);
const IN_BOUNDS_UPWARD: Flags = IN_BOUNDS.union(Flags::NUW);

#[inline(always)]
fn word(value: u64) -> Scalar<Word> {
    Scalar::defined(Word::new(64, value))
}

/// The bytes that a constant index moves by, unless that step alone says more than those bytes would.
fn constant_step(index: u64, width: u32, stride: u64, flags: Flags) -> Option<i64> {
    let mut walk = Walk::new(&word(0), flags, 64);
    walk.advance(&Scalar::defined(Word::new(width, index)), stride);
    let step = walk.pointer(&Word::zero(64));
    (step.poison.value() == 0 && (index == 0) == (step.bits.value() == 0)).then(|| step.bits.signed_value())
}

impl Builder<'_> {
    /// The address of a global or a label, or a constant `getelementptr` that only moves up within it.
    pub fn global(&self, source: &Source) -> Option<Operand> {
        let op = match source {
            &Source::Symbol(symbol, 64) if self.program.global(symbol).linkage != Linkage::ExternWeak => {
                return Some(Operand::Global(symbol, 0));
            }
            &Source::Label(function, block, 64) => return Some(Operand::Global(function, 1 + block.0)),
            Source::Expression(op) if op.shape.lanes.len() == 1 => op,
            _ => return None,
        };
        let OpKind::Compute(Computation::Offset { strides, index_width: 64, .. }) = &op.kind else { return None };
        let Operand::Global(symbol, mut offset) = self.global(&op.operands[0])? else { return None };
        for (index, stride) in op.operands[1..].iter().zip(strides) {
            let Source::Bits(index) = index else { return None };
            let step =
                constant_step(index.to_u64().filter(|_| index.width() <= 64)?, index.width(), *stride, op.flags)?;
            offset = offset.checked_add(step.try_into().ok()?)?;
        }
        let size = global_layout(self.program, symbol).0?;
        (u64::from(offset) <= size).then_some(Operand::Global(symbol, offset))
    }

    /// Each index is a step of its own. Within an object, that comes to the same as all of them at once.
    pub fn offset(
        &mut self,
        op: &Op,
        strides: &[u64],
        null_is_valid: bool,
        result: Local,
        operands: &[Operand],
    ) -> Option<()> {
        let mut steps: SmallVec<[(Operand, u64); 2]> = SmallVec::new();
        for ((index, source), &stride) in operands[1..].iter().zip(&op.operands[1..]).zip(strides) {
            let width = self.width_of(source).filter(|width| *width <= 64)?;
            match *index {
                Operand::Number(index) => match (constant_step(index, width, stride, op.flags)?, steps.last_mut()) {
                    (0, _) => {}
                    (step @ 1.., Some((Operand::Number(sum), _))) if (*sum as i64) > 0 => {
                        *sum = step.checked_add(*sum as i64)? as u64;
                    }
                    (step, _) => steps.push((Operand::Number(step as u64), 1)),
                },
                _ if stride > u32::MAX.into() => return None,
                index if width == 64 => steps.push((index, stride)),
                index => {
                    let wide = self.scratch(1);
                    self.resize(CastOp::SExt, Flags::empty(), [width, 64], wide, index);
                    steps.push((Operand::Slot(wide), stride));
                }
            }
        }
        if steps.is_empty() {
            self.duplicate(result, operands[0]);
        }
        let mut base = operands[0];
        for (position, &(index, stride)) in steps.iter().enumerate() {
            let target = if position + 1 == steps.len() { result } else { self.scratch(1) };
            if let Detail::Offset(_, step) = &mut self.step(op.flags, target, base, index, stride).detail {
                (step.is_whole, step.null_is_valid) = (steps.len() == 1, null_is_valid);
            }
            base = Operand::Slot(target);
        }
        Some(())
    }

    /// One step of a `getelementptr`. A constant index is in bytes.
    pub fn step(
        &mut self,
        flags: Flags,
        result: Local,
        base: Operand,
        index: Operand,
        stride: u64,
    ) -> &mut Instruction {
        let handler = specialize! {
            FLAGS: Flags = flags, in [Flags::empty(), IN_BOUNDS, IN_BOUNDS_UPWARD];
            IMMEDIATE: bool = matches!(index, Operand::Number(_)), in [false, true];
            GLOBAL: bool = matches!(base, Operand::Global(..)), in [false, true];
            => quick!(|machine, at| offset(machine, at, GLOBAL, Form::quick(64, FLAGS, IMMEDIATE)), else any_offset)
        }
        .filter(|_| stride <= i32::MAX as u64);
        let (base, global) = if handler.is_some() { self.pointer_slot(base) } else { (self.slot(base), None) };
        let instruction =
            self.emit_binary(handler.unwrap_or(any_offset), result, Operand::Slot(base), index).does(Gist::Step);
        (instruction.flags, instruction.global) = (flags, global.unwrap_or_default());
        let (alone, is_from_global) = (instruction.handler, global.is_some());
        instruction.detail = Detail::Offset(alone, Offset { is_from_global, is_whole: false, null_is_valid: false });
        instruction.stride = stride as u32;
        instruction
    }

    pub fn compare_pointers(&mut self, predicate: IntPredicate, flags: Flags, result: Local, operands: &[Operand]) {
        use IntPredicate::{Eq, Ne, Ugt, Ult};
        let handlers = specialize! {
            PREDICATE: IntPredicate = predicate, in [Eq, Ne, Ult, Ugt];
            IMMEDIATE: bool = matches!(operands[1], Operand::Number(_)), in [false, true];
            => condition!(|machine, at| compare_plainly(machine, at, PREDICATE, IMMEDIATE), else any_comparison)
        }
        .filter(|_| flags.is_empty());
        let handler = handlers.map_or(any_comparison as Handler, |(alone, _)| alone);
        let instruction = self.emit_binary(handler, result, operands[0], operands[1]).does(Gist::ComparePointers);
        (instruction.flags, instruction.detail) = (flags, Detail::Compare(predicate));
        self.branching = handlers.map(|(_, branching)| branching);
    }

    pub fn pointer_to_int(&mut self, width: u32, result: Local, pointer: Operand) {
        let pointer = self.slot(pointer);
        let handler = quick!(|machine, at| exposed_to_int(machine, at), else any_to_int);
        self.emit(handler, &[result, pointer]).does(Change::ToInteger).result_width = width as u8;
    }

    pub fn int_to_pointer(&mut self, width: u32, result: Local, integer: Operand) {
        let integer = self.slot(integer);
        self.emit(quick!(|machine, at| int_to_pointer(at)), &[result, integer])
            .does(Change::FromInteger)
            .result_width = width as u8;
    }
}

impl Machine<'_> {
    /// The object of a pointer, if its address is known.
    #[inline(always)]
    pub(super) fn placed_object(&self, pointer: Slot) -> Option<&Object> {
        self.state.memory.get(Tag(pointer.tag)).filter(|object| !object.chosen)
    }

    /// Whether nothing is left to tell the chooser or the record when a pointer's address is observed.
    #[inline(always)]
    fn is_observed(&self, tag: Tag) -> bool {
        self.fast.is_plain || !tag.is_local() || self.state.memory.get(tag).is_some_and(|object| object.exposed)
    }

    /// Exposes a defined pointer, unless that is for the general path to report.
    #[inline]
    pub(super) fn expose_quietly(&mut self, tag: Tag) -> Option<()> {
        require(self.is_observed(tag) && !(tag.is_outside() && tag.loan() != 0))?;
        self.state.memory.expose(tag);
        Some(())
    }
}

#[inline(always)]
fn is_within(object: &Object, pointer: Slot) -> bool {
    holds(is_in_bounds(&wide(pointer.bits.wrapping_sub(object.base)), &wide(object.size)))
}

#[inline(always)]
fn offset(machine: &Machine, at: Cursor, is_global: bool, form: Form) -> Option<()> {
    let (base, flags) = (fetch_pointer(machine, at, is_global), form.flags);
    let (mut index, mut stride) =
        if form.is_immediate { (Slot::number(at.immediate), 1) } else { (at.get(2), at.stride.into()) };
    let is_bounded = flags.intersects(Flags::NUSW | Flags::NUW);
    if is_bounded && !form.takes_poison {
        // Told that both are small, the compiler drops the rule's tests for overflow.
        let is_upward = flags.contains(Flags::NUW);
        index.bits = if is_upward {
            u32::try_from(index.bits).ok()?.into()
        } else {
            i32::try_from(index.bits as i64).ok()? as u64
        };
        stride &= i32::MAX as u64;
    }
    let (start, index) = if form.takes_poison {
        (scalar(base, 64)?, scalar(index, 64)?)
    } else {
        // A slot that is not defined has no object.
        (index.tag == 0 && (is_bounded || base.is_defined())).then(|| (word(base.bits), word(index.bits)))?
    };
    let mut walk = Walk::new(&start, flags, 64);
    walk.advance(&index, stride);
    let mut result = walk.pointer(&start.bits);
    if is_bounded && !(form.takes_poison && (walk.moves.value() == 0 || result.poison.value() != 0)) {
        let end = Slot { bits: result.bits.value(), ..base };
        let mut object = machine.placed_object(base);
        if form.takes_poison {
            object = object.or_else(|| machine.exposed_at(base)).or_else(|| machine.exposed_at(end));
        }
        let is_inside = object.is_some_and(|object| is_within(object, base) && is_within(object, end));
        let is_unbounded = !is_inside && require(form.takes_poison).and_then(|()| is_unbounded(machine, at, base))?;
        result = result.poison_if(&walk.breaks_bounds(&Word::truth(is_inside), &Word::truth(is_unbounded)));
    }
    if result.poison.value() == 0 {
        at.set(0, Slot { bits: result.bits.value(), ..base });
        return Some(());
    }
    // Steps that are taken one by one break fewer promises than all at once would, never more.
    machine.fast.poison().filter(|_| form.takes_poison).map(|poison| at.set(0, poison))
}

/// For a step that is not within an object: whether there is no telling what its bounds are.
#[inline]
fn is_unbounded(machine: &Machine, at: Cursor, base: Slot) -> Option<bool> {
    let (Detail::Offset(_, Offset { is_whole, null_is_valid, .. }), tag) = (&at.detail, Tag(base.tag)) else {
        return None;
    };
    let is_unbounded = match machine.state.memory.get(tag) {
        Some(object) => require(!object.chosen).map(|()| false)?,
        None => require(tag != Tag::WILDCARD).map(|()| tag != Tag::NONE || *null_is_valid)?,
    };
    let is_poison = at.flags.contains(Flags::INBOUNDS) && !is_unbounded;
    (is_poison || *is_whole && machine.fast.is_plain).then_some(is_unbounded)
}

thorough! {
    fn any_offset(machine, at) {
        offset(machine, at, false, Form::of(at))
    }
}

#[inline(always)]
fn compared(at: Cursor, is_immediate: bool) -> [Slot; 2] {
    [at.get(1), if is_immediate { Slot::number(at.immediate) } else { at.get(2) }]
}

#[inline(always)]
fn compare_plainly(machine: &Machine, at: Cursor, predicate: IntPredicate, is_immediate: bool) -> Option<u64> {
    let [a, b] = compared(at, is_immediate);
    require(machine.fast.is_plain && Slot { tag: a.tag | b.tag, ..a }.is_defined())?;
    let result = integer::compare(predicate, Flags::empty(), &word(a.bits), &word(b.bits));
    Form::quick(64, Flags::empty(), false).give(&machine.fast, at, result)
}

fn placement(machine: &Machine, pointer: Slot) -> Placement<Tag> {
    match machine.placed_object(pointer) {
        Some(object) => {
            let offset = Some(pointer.bits.wrapping_sub(object.base));
            Placement::in_object(object.tag, offset, object.size, object.life == Life::Alive)
        }
        None if pointer == Slot::number(0) => Placement::Null,
        None => Placement::Unknown,
    }
}

thorough! {
    fn any_comparison(machine, at) {
        let (&Detail::Compare(predicate), pointers @ [a, b]) = (&at.detail, compared(at, at.is_immediate)) else {
            return None;
        };
        let (left, right) = (scalar(a, 64)?, scalar(b, 64)?);
        let tags = pointers.map(|pointer| if pointer.is_defined() { Tag(pointer.tag) } else { Tag::NONE });
        let is_observed = tags.iter().all(|tag| machine.is_observed(*tag));
        require(is_observed || order(predicate, at.flags, placement(machine, a), placement(machine, b)).is_some())?;
        Form::of(at).give(&machine.fast, at, integer::compare(predicate, at.flags, &left, &right)).map(drop)
    }
}

#[inline(always)]
fn give_address(at: Cursor, pointer: Slot) {
    at.set(0, Slot::number(Word::new(at.result_width.into(), pointer.bits).value()));
}

#[inline(always)]
fn exposed_to_int(machine: &Machine, at: Cursor) -> Option<()> {
    let pointer = at.get(1);
    let is_exposed = machine.state.memory.get(Tag(pointer.tag)).is_some_and(|object| object.exposed);
    (machine.fast.is_plain && is_exposed).then(|| give_address(at, pointer))
}

thorough! {
    fn any_to_int(machine, at) {
        let pointer = at.get(1);
        if !pointer.is_defined() {
            return (pointer.tag == Slot::POISON).then(|| at.set(0, pointer));
        }
        machine.expose_quietly(Tag(pointer.tag)).map(|()| give_address(at, pointer))
    }
}

#[inline(always)]
fn int_to_pointer(at: Cursor) -> Option<()> {
    let integer = at.get(1);
    let pointer = Slot::address(Word::new(at.result_width.into(), integer.bits).value());
    matches!(integer.tag, 0 | Slot::POISON).then(|| at.set(0, if integer.tag == 0 { pointer } else { integer }))
}
