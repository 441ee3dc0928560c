//! Arithmetic on known integers of more than 64 bits, which lie beside the slots unless they fit in one.

use super::builder::{Builder, Operand};
use super::cursor::{Cursor, Position};
use super::gist::Gist;
use super::handler::require;
use super::instruction::Detail;
use super::words::Declined;
use crate::domain::{BitVec, Bits, FloatFormat};
use crate::ir::{CastOp, Denormals, Flags};
use crate::lower::{Computation, Op, Source};
use crate::machine::Machine;
use crate::machine::state::registers::Slot;
use crate::memory::Lane;
use crate::rules::float::Flushed;
use crate::rules::{Approximation, Choice, Domain, Scalar, Semantics, Step, Ub, integer};

/// It declines all UB and all choices.
struct Numbers<'s>(&'s Semantics);

impl Domain for Numbers<'_> {
    type Bits = BitVec;
    type Stop = Declined;

    fn semantics(&self) -> &Semantics {
        self.0
    }

    fn ub_if(&mut self, condition: &BitVec, _: Ub) -> Result<(), Declined> {
        if condition.is_true() { Err(Declined) } else { Ok(()) }
    }

    fn choose(&mut self, _: Choice, _: u32, _: &BitVec) -> Result<BitVec, Declined> {
        Err(Declined)
    }

    fn approximate(&mut self, _: Approximation<BitVec>, _: Scalar<BitVec>) -> Step<Self> {
        Err(Declined)
    }

    fn denormals(&mut self, _: FloatFormat, _: Flushed, _: &BitVec) -> Result<Denormals, Declined> {
        Err(Declined)
    }
}

impl Builder<'_> {
    /// An operation on scalars of up to 255 bits, whose constants fit in a word.
    pub fn wide(&mut self, op: &Op, computation: &Computation) -> Option<()> {
        let detail = match *computation {
            Computation::Integer(binary) => Detail::Binary(binary),
            Computation::Compare(predicate) => Detail::Compare(predicate),
            Computation::Resize(cast) => Detail::Resize(cast),
            _ => return None,
        };
        require(op.shape.lanes.len() == 1)?;
        let widths = [self.width_of(&op.operands[0])?, op.shape.lanes[0].width].map(u8::try_from);
        let mut slots = vec![self.result(op)];
        for source in &op.operands {
            let operand =
                if let Source::Bits(bits) = source { Operand::Number(bits.to_u64()?) } else { self.lane(source)? };
            slots.push(self.slot(operand));
        }
        // On a number that fits in a slot, these two do what they would if the wide type had 64 bits.
        let is_narrow =
            matches!(detail, Detail::Resize(CastOp::ZExt | CastOp::Trunc)) && !op.flags.contains(Flags::NSW);
        let instruction = self.emit(any_wide, &slots).with_body(any_wide::body).does(if is_narrow {
            Gist::Rule
        } else {
            Gist::Other
        });
        (instruction.width, instruction.result_width) = (widths[0].ok()?, widths[1].ok()?);
        (instruction.flags, instruction.detail) = (op.flags, detail);
        Some(())
    }
}

#[inline(always)]
fn operand(machine: &Machine, at: Cursor, place: usize) -> Option<Scalar<BitVec>> {
    let index = machine.frame().base as usize + at.slots[place].index();
    Some(Scalar::defined(match at.get(place) {
        Slot { bits, tag: 0 } => BitVec::constant(at.width.into(), bits.into()),
        Slot { tag: Slot::BOXED, .. } => {
            let lane = machine.state.thread.registers().boxed(index, at.width.into())?;
            lane.bits.as_constant().filter(|_| lane.poison.is_false())?.clone()
        }
        _ => return None,
    }))
}

thorough! {
    fn any_wide(machine, at) {
        at.note_detour();
        let (first, second) = (operand(machine, at, 1)?, || operand(machine, at, 2));
        let result = match at.detail {
            Detail::Binary(op) => {
                integer::binary(&mut Numbers(&machine.options.semantics), op, at.flags, &first, &second()?).ok()?
            }
            Detail::Compare(predicate) => integer::compare(predicate, at.flags, &first, &second()?),
            Detail::Resize(cast) => integer::cast(cast, at.flags, &first, at.result_width.into()),
            _ => return None,
        };
        require(!result.poison.is_true())?;
        if let Some(small) = result.bits.to_u64() {
            at.set(0, Slot::number(small));
        } else {
            let index = machine.frame().base as usize + at.slots[0].index();
            machine.state.thread.registers_mut().set_boxed(index, Some(Lane::defined(result.bits.into())));
            at.set(0, Slot::UNKNOWN);
        }
        Some(())
    }
}
