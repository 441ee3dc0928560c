//! Code for pointer arithmetic, loads and stores. It tests what `admit` does, once for all pointers with one tag.

use super::compiler::{Compiler, RAX, at_hand};
use super::facts::Known;
use super::layout::{BASE, GUARDED, LIFE, MISSING, SIZE, STORES, WATCHES_STORES};
use crate::ir::Flags;
use crate::machine::fast::access::MAX_FACTOR;
use crate::machine::fast::gist::Gist;
use crate::machine::fast::handler::require;
use crate::machine::fast::instruction::{Detail, GlobalAddress, Instruction, Local, Transfer};
use crate::memory::Life;

/// The most lanes of a load or a store.
const MAX_LANES: u8 = 16;

impl Compiler<'_> {
    /// Puts the object of a pointer in `r8`, and the offset in `rcx`. With `writes`, its pass and the promises over it
    /// allow that access.
    pub fn reach(&mut self, pointer: Local, global: Option<GlobalAddress>, writes: Option<bool>) -> Option<()> {
        if let Some(global) = global {
            self.put_global(pointer, global)?;
        }
        let known = self.facts.of(pointer).object;
        let object = known.unwrap_or_else(|| self.facts.add_object(pointer, global.map(|global| global.symbol)));
        let reached = &mut self.facts.objects[usize::from(object)];
        let lacks = writes.filter(|writes| !std::mem::replace(&mut reached.admits[usize::from(*writes)], true));
        emit!(self; mov rcx, [rdx + pointer.bits()]);
        if known.is_none() {
            emit!(self; mov rax, [rdx + pointer.tag()]);
            self.find(lacks);
            emit!(self; mov [BYTE rsp + at_hand(object)], r8);
        } else {
            emit!(self; mov r8, [BYTE rsp + at_hand(object)]);
            if let Some(writes) = lacks {
                emit!(self; mov rax, [rdx + pointer.tag()]);
                self.admit(writes);
            }
        }
        if writes == Some(true) && !std::mem::replace(&mut self.facts.has_counted_store, true) {
            let exit = self.exit();
            emit!(self; cmp BYTE [rdi + WATCHES_STORES], 0; jne =>exit; inc QWORD [rdi + STORES]);
        }
        emit!(self; sub rcx, [BYTE r8 + BASE]);
        Some(())
    }

    /// The address and the offset in `rcx` are both aligned if the offset and the object are.
    fn require_aligned(&mut self, mask: i32) {
        if mask != 0 {
            let exit = self.exit();
            emit!(self; mov eax, [BYTE r8 + BASE]; or eax, ecx; test eax, mask; jnz =>exit);
        }
    }

    /// Moves the offset in `rcx` by a small step from within the object. A variable one is left in `rsi`.
    fn advance(&mut self, step: &Instruction) {
        let exit = self.exit();
        emit!(self; cmp rcx, [BYTE r8 + SIZE]; ja =>exit);
        if step.is_immediate {
            return emit!(self; add rcx, step.immediate as i32);
        }
        self.fetch_index(step);
        if step.flags.contains(Flags::NUW) {
            emit!(self; cmp rsi, MAX_FACTOR as i32; ja =>exit);
        } else {
            emit!(self; movsxd r9, esi; cmp r9, rsi; jne =>exit);
        }
        self.scale_index(step);
        emit!(self; add rcx, rsi);
    }

    fn fetch_index(&mut self, step: &Instruction) {
        self.require_number(step.slots[2]);
        emit!(self; mov rsi, [rdx + step.slots[2].bits()]);
    }

    fn scale_index(&mut self, step: &Instruction) {
        match step.stride {
            1 => {}
            stride if stride.is_power_of_two() => emit!(self; shl rsi, stride.ilog2() as i8),
            stride => emit!(self; imul rsi, rsi, stride as i32),
        }
    }

    fn give_step(&mut self, step: &Instruction) {
        let [result, base, ..] = step.slots;
        let known = Known { constant: None, ..self.fetch(base, [RAX, 9]) };
        if step.is_immediate {
            emit!(self; add rax, step.immediate as i32);
        } else {
            emit!(self; add rax, rsi);
        }
        self.give(result, known, 9);
    }

    /// A small step between two places in an object breaks no promise, unless it goes down under `nuw`.
    pub fn step(&mut self, at: &Instruction) -> Option<()> {
        let (base, Detail::Offset(_, offset)) = (at.slots[1], &at.detail) else { return None };
        let constant = if at.is_immediate { i32::try_from(at.immediate as i64).ok()? } else { 0 };
        require(u64::from(at.stride) <= MAX_FACTOR && (constant >= 0 || !at.flags.contains(Flags::NUW)))?;
        let next = self.at(self.index + 1);
        if matches!(next.gist, Gist::Load { is_global: false } | Gist::Store { is_global: false })
            && next.slots[1] == at.slots[0]
            && !next.is_irregular()
            && self.places[self.index + 1].follows_only()
            && self.transfer(next, Some(at)).is_some()
        {
            self.index += 1;
            return Some(());
        }
        let global = offset.is_from_global.then_some(at.global);
        if at.flags.intersects(Flags::NUSW | Flags::NUW) {
            self.reach(base, global, None)?;
            self.advance(at);
            let exit = self.exit();
            emit!(self; cmp rcx, [BYTE r8 + SIZE]; ja =>exit);
        } else {
            global.map_or(Some(()), |global| self.put_global(base, global))?;
            self.require_defined(base);
            if !at.is_immediate {
                self.fetch_index(at);
                self.scale_index(at);
            }
        }
        self.give_step(at);
        Some(())
    }

    /// With the `step` that gives its pointer. Bytes that are in an object show that the step's result is.
    pub fn transfer(&mut self, at: &Instruction, step: Option<&Instruction>) -> Option<()> {
        let Detail::Transfer(transfer @ Transfer { count, size, .. }) = at.detail else { return None };
        let (mask, writes) = (i32::try_from(at.align_mask).ok()?, matches!(at.gist, Gist::Store { .. }));
        require(size.is_power_of_two() && count <= MAX_LANES)?;
        let first = step.unwrap_or(at);
        let is_global = match (first.gist, &first.detail) {
            (Gist::Load { is_global } | Gist::Store { is_global }, _) => is_global,
            (_, detail) => matches!(detail, Detail::Offset(_, offset) if offset.is_from_global),
        };
        self.reach(first.slots[1], is_global.then_some(first.global), Some(writes))?;
        if let Some(step) = step {
            self.advance(step);
            self.give_step(step);
        }
        self.require_aligned(mask);
        for lane in 0..usize::from(count) {
            if lane > 0 {
                emit!(self; add rcx, BYTE size as i8);
            }
            if writes { self.store_lane(at, transfer, lane) } else { self.load_lane(at, transfer, lane) }
        }
        Some(())
    }

    fn load_lane(&mut self, at: &Instruction, Transfer { size, is_pointer, .. }: Transfer, lane: usize) {
        self.load(size, is_pointer, if lane == 0 { at.stamp.ty } else { 0 });
        self.give(at.slots[0].plus(lane), if is_pointer { Known::DEFINED } else { Known::NUMBER }, 11);
    }

    fn store_lane(&mut self, at: &Instruction, Transfer { size, is_pointer, .. }: Transfer, lane: usize) {
        let value = at.slots[0].plus(lane);
        let is_pointer = is_pointer && !at.is_immediate && !self.facts.of(value).is_number;
        if at.is_immediate {
            self.constant(RAX, at.immediate);
        } else {
            if is_pointer {
                self.require_defined(value)
            } else {
                self.require_number(value)
            }
            self.fetch(value, [RAX, 11]);
        }
        self.store(size, is_pointer);
        self.stamp(size, at.stamp);
        self.facts.in_rax = None;
    }

    pub fn dereferenceable(&mut self, at: &Instruction) -> Option<()> {
        let (size, mask) = (i32::try_from(at.immediate).ok()?, i32::try_from(at.align_mask).ok()?);
        self.reach(at.slots[0], None, None)?;
        self.require_aligned(mask);
        let exit = self.exit();
        emit!(self
            ; add rcx, size; jc =>exit; cmp rcx, [BYTE r8 + SIZE]; ja =>exit
            ; cmp BYTE [BYTE r8 + LIFE], Life::Alive as i8; jne =>exit
            ; movzx eax, BYTE [BYTE r8 + MISSING]; or al, [BYTE r8 + GUARDED]; jnz =>exit
        );
        Some(())
    }
}
