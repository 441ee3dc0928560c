//! Allocas, their lifetimes, and operations on blocks of memory.

use super::builder::{Builder, Operand};
use super::cursor::{Cursor, Position};
use super::handler::require;
use super::instruction::{Detail, Local};
use super::words::{holds, wide};
use crate::ir::{Access as Mode, MemoryEffects};
use crate::lower::{Call, Contract, LoanTerms, Op, Parameter, Site};
use crate::machine::Machine;
use crate::machine::state::registers::Slot;
use crate::memory::{Byte, Life, ObjectKind, Tag};
use crate::rules::Uninitialized;
use crate::rules::intrinsic::Effect;
use crate::rules::memory::is_overlapping_copy;

/// A larger block is worth a step of the general path, which looks at the clock.
pub const MAX_BLOCK: u64 = 1 << 16;

impl Builder<'_> {
    pub fn alloca(&mut self, op: &Op, size: u64, align: u64, starts_dormant: bool) -> Option<()> {
        require(op.operands.is_empty() && op.shape.lanes.first()?.width == 64)?;
        let align_log2 = align.checked_ilog2()? as u8;
        let symbol = self.code.symbol;
        let instruction = self.emit(alloca, &[Local::first_of(op.result)]).with_body(alloca::body);
        (instruction.global.symbol, instruction.detail) = (symbol, Detail::Alloca { size, align_log2, starts_dormant });
        Some(())
    }

    pub fn lifetime(&mut self, life: Life, pointer: Operand) {
        let pointer = self.slot(pointer);
        match life {
            Life::Alive => self.emit(start_lifetime, &[pointer]).with_body(start_lifetime::body),
            _ => self.emit(end_lifetime, &[pointer]).with_body(end_lifetime::body),
        };
    }

    pub fn block(&mut self, effect: Effect, call: &Call, arguments: &[Operand]) -> Option<()> {
        let &[target, source, size, Operand::Number(0)] = arguments else { return None };
        let is_wide = |index: usize| call.contract.parameters[index].shape.size == 8;
        require(self.handles_memory() && is_wide(0) && (effect == Effect::Memset || is_wide(1)))?;
        require(!call.contract.restricts_memory || allows_copying(&call.contract))?;
        if effect != Effect::Memset {
            self.check_aliasing(call.aliasing.as_deref(), source, size, false)?;
        }
        self.check_aliasing(call.aliasing.as_deref(), target, size, true)?;
        let slots = [target, source, size].map(|operand| self.slot(operand));
        if call.tail {
            self.emit(spares_frame, &slots).with_body(spares_frame::body);
        }
        let instruction = match effect {
            Effect::Memset => self.emit(fill, &slots).with_body(fill::body),
            _ => self.emit(copy, &slots).with_body(copy::body),
        };
        instruction.detail = Detail::Copy { may_overlap: effect == Effect::Memmove };
        Some(())
    }
}

/// Whether all that a call promises of memory holds for one that writes to its first argument and reads its second.
fn allows_copying(contract: &Contract) -> bool {
    let allows = |(parameter, needed): (&Parameter, Mode)| {
        let LoanTerms { access, captures, captures_by_return, nofree, .. } = *parameter.loan;
        access.contains(needed)
            && *parameter.loan == LoanTerms { access, captures, captures_by_return, nofree, ..LoanTerms::NONE }
    };
    contract.memory == MemoryEffects::ANY && contract.parameters.iter().zip([Mode::WRITE, Mode::READ]).all(allows)
}

thorough! {
    fn alloca(machine, at) {
        let site = Site { symbol: at.global.symbol, op: at.op };
        require(machine.fast.is_plain || !machine.chooser.chooses_address(site))?;
        let Detail::Alloca { size, align_log2, starts_dormant } = at.detail else { return None };
        let life = if starts_dormant { Life::Dormant } else { Life::Alive };
        let object = machine.place(ObjectKind::Stack, size, 1 << align_log2, site, life)?;
        if !starts_dormant {
            object.renew_pass();
        }
        at.set(0, Slot { bits: object.base, tag: object.tag.0 });
        Some(())
    }
}

#[inline(always)]
fn set_life(machine: &mut Machine, pointer: Slot, life: Life) -> Option<()> {
    let object = machine.state.memory.get_mut(Tag(pointer.tag))?;
    require(
        object.kind == ObjectKind::Stack && object.life != Life::Freed && object.escaped.is_none() && !object.chosen,
    )?;
    object.life = life;
    if life == Life::Alive {
        object.contents.reset(object.size as usize, machine.options.semantics.uninitialized == Uninitialized::Poison);
        object.renew_pass();
    }
    machine.state.memory.count_store();
    Some(())
}

thorough! {
    fn start_lifetime(machine, at) {
        set_life(machine, at.get(0), Life::Alive)
    }
}

thorough! {
    fn end_lifetime(machine, at) {
        set_life(machine, at.get(0), Life::Dormant)
    }
}

impl Machine<'_> {
    #[inline(always)]
    fn copy_quietly(&mut self, target: (Tag, usize), source: (Tag, usize), size: usize) -> Option<()> {
        let objects = self.state.memory.objects_mut();
        (!objects[source.0].contents.has_loose_terms(source.1..source.1 + size))
            .then(|| objects.copy(target, source, size))
    }

    /// LangRef, `byval`: a pointer to a copy on the stack, which is there even if this then declines.
    pub(super) fn pass_copy(&mut self, pointer: Slot, size: u64, align: u64, site: Site) -> Option<Slot> {
        require(self.fast.is_plain && (1..=MAX_BLOCK).contains(&size))?;
        let source = self.reach(pointer, size, 1, false)?;
        let object = self.place(ObjectKind::Stack, size, align.max(1), site, Life::Alive)?;
        object.renew_pass();
        let copy = Slot { bits: object.base, tag: object.tag.0 };
        self.copy_quietly((Tag(copy.tag), 0), source, size as usize).map(|()| copy)
    }

    /// Whether a pointer may be to one of the innermost frame's allocas.
    #[inline]
    pub(super) fn may_be_in_frame(&self, pointer: Slot) -> bool {
        let Some(first) = self.state.thread.own_allocas().next() else {
            return false;
        };
        let object = self.state.memory.get(Tag(pointer.tag));
        pointer.tag == Tag::WILDCARD.0
            || object.is_some_and(|own| own.kind == ObjectKind::Stack && own.serial >= self.state.memory[first].serial)
    }
}

thorough! {
    /// Neither of the first two operands is in the frame, as `tail` promises.
    pub fn spares_frame(machine, at) {
        require(!machine.may_be_in_frame(at.get(0)) && !machine.may_be_in_frame(at.get(1)))
    }
}

fn block_size(at: Cursor) -> Option<u64> {
    Some(at.get(2)).filter(|size| size.tag == 0 && size.bits <= MAX_BLOCK).map(|size| size.bits)
}

thorough! {
    fn copy(machine, at) {
        let size @ 1.. = block_size(at)? else { return Some(()) };
        let source = machine.reach(at.get(1), size, 1, false)?;
        let target = machine.reach(at.get(0), size, 1, true)?;
        let overlaps = || holds(is_overlapping_copy(&wide(source.1 as u64), &wide(target.1 as u64), size));
        require(matches!(at.detail, Detail::Copy { may_overlap: true }) || source.0 != target.0 || !overlaps())?;
        machine.copy_quietly(target, source, size as usize)
    }
}

thorough! {
    fn fill(machine, at) {
        let size @ 1.. = block_size(at)? else { return Some(()) };
        let value = Some(at.get(1)).filter(|value| value.tag == 0)?;
        let (object, offset) = machine.reach(at.get(0), size, 1, true)?;
        machine.state.memory.objects_mut().contents_mut(object).fill(offset..offset + size as usize, &Byte::plain(value.bits as u8));
        Some(())
    }
}
