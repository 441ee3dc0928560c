//! The domain of machine words, and the way between slots and what the rules take and give.

use super::Context;
use super::cursor::{Cursor, Position};
use crate::domain::{Bits, FloatFormat, Word};
use crate::ir::{Denormals, Flags};
use crate::lower::Site;
use crate::machine::state::registers::Slot;
use crate::machine::{ChoicePoint, Machine};
use crate::memory::Object;
use crate::rules::float::Flushed;
use crate::rules::{Approximation, Choice, Domain, Scalar, Semantics, Step, Ub, memory};

/// The general path has to do it.
pub struct Declined;

pub struct Words<'m, 'a> {
    machine: &'m mut Machine<'a>,
    /// The instruction, if choices are put to the chooser. It may not decline after one.
    chooses_at: Option<Position<'a>>,
    ordinal: u32,
}

impl<'m, 'a> Words<'m, 'a> {
    /// It declines where there is a choice.
    #[inline(always)]
    pub fn new(machine: &'m mut Machine<'a>) -> Self {
        Self { machine, chooses_at: None, ordinal: 0 }
    }

    #[inline(always)]
    pub fn choosing(machine: &'m mut Machine<'a>, at: Cursor<'a, '_>, may_choose: bool) -> Self {
        let chooses = may_choose && machine.fast.is_plain && machine.fast.keeps_poison;
        Self { machine, chooses_at: chooses.then_some(at.position()), ordinal: 0 }
    }

    #[inline(always)]
    pub fn context(&self) -> &Context<'a> {
        &self.machine.fast
    }
}

#[inline(never)]
fn ask(machine: &mut Machine, at: Position, choice: Choice, width: u32, ordinal: u32) -> Option<u64> {
    let site = Site { op: at.op, ..machine.site() };
    let point = ChoicePoint { choice, width, site, step: machine.fast.steps_at(at) + 1, ordinal };
    let answer = machine.chooser.choose(&point)?;
    let word = answer.low_u64();
    machine.record_choice(point, &answer.into());
    Some(word)
}

impl Domain for Words<'_, '_> {
    type Bits = Word;
    type Stop = Declined;

    #[inline(always)]
    fn semantics(&self) -> &Semantics {
        &self.machine.options.semantics
    }

    #[inline(always)]
    fn ub_if(&mut self, condition: &Word, _: Ub) -> Result<(), Declined> {
        if condition.value() == 0 { Ok(()) } else { Err(Declined) }
    }

    #[inline(always)]
    fn choose(&mut self, choice: Choice, width: u32, when: &Word) -> Result<Word, Declined> {
        self.ordinal += 1;
        if when.value() == 0 {
            return Ok(Word::zero(width));
        }
        let answer = self.chooses_at.and_then(|at| ask(self.machine, at, choice, width, self.ordinal - 1));
        Ok(Word::new(width, answer.ok_or(Declined)?))
    }

    #[inline(always)]
    fn approximate(&mut self, operation: Approximation<Word>, result: Scalar<Word>) -> Step<Self> {
        let is_exact = operation.has_last_bits.value() == 0 && !operation.context.is_relaxed(operation.formula);
        if is_exact || self.machine.fast.is_plain { Ok(result) } else { Err(Declined) }
    }

    #[inline(always)]
    fn denormals(&mut self, _: FloatFormat, _: Flushed, when: &Word) -> Result<Denormals, Declined> {
        if when.value() == 0 || self.machine.world.is_none() { Ok(Denormals::Ieee) } else { Err(Declined) }
    }
}

impl Context<'_> {
    #[inline(always)]
    pub(super) fn poison(&self) -> Option<Slot> {
        self.keeps_poison.then_some(Slot { bits: 0, tag: Slot::POISON })
    }

    #[inline(always)]
    pub(super) fn undef(&self) -> Option<Slot> {
        self.keeps_undef.then_some(Slot { bits: 0, tag: Slot::UNDEF })
    }

    #[inline(always)]
    pub(super) fn slot(&self, result: Scalar<Word>) -> Option<Slot> {
        if result.poison.value() == 0 { Some(Slot::number(result.bits.value())) } else { self.poison() }
    }
}

/// A slot as the rules take it, unless it has undef or an open choice in it.
#[inline(always)]
pub fn scalar(slot: Slot, width: u32) -> Option<Scalar<Word>> {
    let is_poison = slot.tag == Slot::POISON;
    (slot.is_defined() || is_poison)
        .then(|| Scalar { bits: Word::new(width, slot.bits), poison: Word::truth(is_poison) })
}

/// What a handler is specialized for.
#[derive(Clone, Copy)]
pub struct Form {
    pub width: u32,
    pub flags: Flags,
    pub is_immediate: bool,
    /// A quick handler declines poison, which spares it all that the rule says of that.
    pub takes_poison: bool,
}

impl Form {
    #[inline(always)]
    pub fn quick(width: u32, flags: Flags, is_immediate: bool) -> Self {
        Self { width, flags, is_immediate, takes_poison: false }
    }

    #[inline(always)]
    pub fn of(at: Cursor) -> Self {
        Self { width: at.width.into(), flags: at.flags, is_immediate: at.is_immediate, takes_poison: true }
    }

    /// The first `N` operands, which are not pointers.
    #[inline(always)]
    pub fn operands<const N: usize>(self, at: Cursor) -> Option<[Scalar<Word>; N]> {
        let (mut operands, mut tags) = ([Scalar::poison(self.width); N], 0);
        for (index, operand) in operands.iter_mut().enumerate() {
            let slot = if index + 1 == N && self.is_immediate { Slot::number(at.immediate) } else { at.get(1 + index) };
            tags |= slot.tag;
            *operand = if self.takes_poison {
                scalar(slot, self.width)?
            } else {
                Scalar::defined(Word::new(self.width, slot.bits))
            };
        }
        (self.takes_poison || tags == 0).then_some(operands)
    }

    /// Writes the result, and gives its bits.
    #[inline(always)]
    pub fn give<const MOVED: usize>(self, context: &Context, at: Cursor<MOVED>, result: Scalar<Word>) -> Option<u64> {
        let slot = context.slot(result).filter(|_| self.takes_poison || result.poison.value() == 0)?;
        at.set(0, slot);
        Some(slot.bits)
    }
}

#[inline(always)]
pub fn wide(value: u64) -> Word {
    Word::new(64, value)
}

#[inline(always)]
pub fn holds(condition: Word) -> bool {
    condition.value() != 0
}

#[inline(always)]
pub fn is_aligned(address: u64, align: u64) -> bool {
    !holds(memory::is_misaligned(&wide(address), align))
}

/// Whether `size` bytes from `address` on are in an object whose address is known.
#[inline(always)]
pub fn has_bytes(object: &Object, address: u64, size: u64) -> bool {
    !holds(memory::is_out_of_bounds(&wide(address.wrapping_sub(object.base)), size, &wide(object.size)))
}
