//! Picking the handlers for loads and stores.

use super::admission::{interact, visit_scopes};
use super::builder::{Builder, Operand};
use super::cursor::{Cursor, Position};
use super::gist::Gist;
use super::guard::Guards;
use super::handler::{Handler, require};
use super::instruction::{Detail, Instruction, Local, Transfer};
use super::transfer::{any_load, any_store, load_body, load_number, load_pointer, store, store_body, watched_load};
use crate::ir::{Flags, RmwOp};
use crate::lower::{Access, Aliasing, LaneKind, Op, Piece, Promises, Source};
use crate::machine::Machine;
use crate::rules::atomic;

/// An index and a stride up to this have a product that breaks no promise.
pub const MAX_FACTOR: u64 = i32::MAX as u64;
/// What is known of an address before the program runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Address {
    Any,
    /// The start of one of the frame's own allocas, which is aligned for the access and under no call's promises.
    Alloca,
    Global,
    /// The result of a step from any pointer, or from a global. The handler is the step's, and executes both.
    Indexed,
    IndexedGlobal,
    /// The same for a constant step from any pointer.
    Field,
}

impl Address {
    #[inline(always)]
    pub fn is_indexed(self) -> bool {
        matches!(self, Self::Indexed | Self::IndexedGlobal | Self::Field)
    }

    /// The load or the store, for a handler that was called `at` an instruction.
    #[inline(always)]
    pub fn transfer<'a, 's>(self, at: Cursor<'a, 's>) -> Cursor<'a, 's, 1> {
        at.next_if(self.is_indexed())
    }
}

/// A handler for a step and the transfer after it. If `body` gives nothing, the step is executed alone.
macro_rules! indexed {
    (|$machine:ident, $at:ident| $body:expr) => {{
        extern "C-unwind" fn indexed<'a>($machine: &mut Machine<'a>, $at: Cursor<'a, '_>) -> Position<'a> {
            match ($body, &$at.detail) {
                (Some(()), _) => $at.next().next().run($machine),
                (None, Detail::Offset(alone, _)) => alone($machine, $at),
                (None, _) => $at.position(),
            }
        }
        indexed as Handler
    }};
}

impl Builder<'_> {
    pub fn load(&mut self, op: &Op, access: &Access) -> Option<()> {
        let guards = Guards::of_value(&access.shape, &access.promises)?;
        let (pointer, address) = self.prepare_access(access, &op.operands[0], false)?;
        let (result, is_strict) = (self.result(op), !guards.is_empty());
        let mut lanes = result;
        for piece in &access.shape.pieces {
            let transfer = Transfer { is_strict, ..transfer(access, piece)? };
            let handler = specialize! {
                SIZE: usize = usize::from(transfer.size), in [1, 2, 4, 8];
                ADDRESS: Address = address, in [Address::Any, Address::Alloca, Address::Global];
                => quick!(|machine, at| load_number(machine, at, SIZE, ADDRESS), else watched_load::<SIZE>)
            };
            let of_pointer = specialize! {
                ADDRESS: Address = address, in [Address::Any, Address::Alloca, Address::Global];
                => quick!(|machine, at| load_pointer(machine, at, ADDRESS), else watched_load::<0>)
            };
            let handler = if transfer.is_pointer { of_pointer } else { handler }.filter(|_| piece.count == 1);
            self.fuse_with_step(pointer, handler, |address| {
                specialize! {
                    // No number has this size.
                    SIZE: usize = if transfer.is_pointer { 0 } else { transfer.size.into() }, in [0, 1, 2, 4, 8];
                    ADDRESS: Address = address, in [Address::Indexed, Address::IndexedGlobal, Address::Field];
                    => indexed!(|machine, at| match SIZE {
                        0 => load_pointer(machine, at, ADDRESS),
                        _ => load_number(machine, at, SIZE, ADDRESS),
                    })
                }
                .filter(|_| access.shape.pieces.len() == 1)
            });
            let ty = if piece.offset == 0 { self.load_stamp(access)? } else { 0 };
            self.emit_transfer(handler, false, lanes, pointer, piece, transfer).stamp.ty = ty;
            lanes = lanes.plus(piece.count as usize);
        }
        self.guard_value(guards, result, is_strict);
        Some(())
    }

    pub fn store(&mut self, op: &Op, access: &Access) -> Option<()> {
        require(access.promises.caveat.is_none())?;
        let value = self.lanes(&op.operands[0])?;
        let (pointer, address) = self.prepare_access(access, &op.operands[1], true)?;
        let (mut rest, stamp) = (&value[..], self.store_stamp(access)?);
        for piece in &access.shape.pieces {
            let (transfer, lanes) = (transfer(access, piece)?, rest.split_off(..piece.count as usize)?);
            let number = if let &[Operand::Number(number)] = lanes { Some(number) } else { None };
            let handler = specialize! {
                SIZE: usize = usize::from(transfer.size), in [1, 2, 4, 8];
                ADDRESS: Address = address, in [Address::Any, Address::Alloca, Address::Global];
                IMMEDIATE: bool = number.is_some(), in [false, true];
                => quick!(|machine, at| store(machine, at, SIZE, ADDRESS, IMMEDIATE), else any_store)
            };
            let value = if number.is_some() { Local::default() } else { self.slots(lanes) };
            let handler = handler.filter(|_| piece.count == 1);
            self.fuse_with_step(pointer, handler, |address| {
                specialize! {
                    SIZE: usize = usize::from(transfer.size), in [1, 2, 4, 8];
                    ADDRESS: Address = address, in [Address::Indexed, Address::IndexedGlobal, Address::Field];
                    => indexed!(|machine, at| store(machine, at, SIZE, ADDRESS, at.next().is_immediate))
                }
                .filter(|_| access.shape.pieces.len() == 1)
            });
            let instruction = self.emit_transfer(handler, true, value, pointer, piece, transfer);
            instruction.immediate = number.unwrap_or(0);
            instruction.is_immediate = number.is_some();
            instruction.stamp = stamp;
        }
        Some(())
    }

    /// A load, an instruction and a store, of which only the last has an effect.
    pub fn read_modify_write(&mut self, op: &Op, access: &Access, update: RmwOp) -> Option<()> {
        let [piece] = &access.shape.pieces[..] else { return None };
        require(self.code.scopes.row_number(self.op).is_none())?;
        require(access.promises == Promises::default() && piece.count == 1)?;
        require(!self.program.target.watches_types)?;
        let (old, operand) = (self.result(op), self.lane(&op.operands[1])?);
        let (pointer, _) = self.prepare_access(access, &op.operands[0], true)?;
        let transfer = Transfer { is_strict: true, ..transfer(access, piece)? };
        self.emit_transfer(None, false, old, pointer, piece, transfer);
        let new = self.scratch(1);
        match update {
            RmwOp::Xchg => self.put(new, operand),
            _ => {
                let operands = [Operand::Slot(old), operand];
                self.binary(atomic::instruction(update)?, Flags::empty(), piece.lane.width, new, &operands);
            }
        }
        self.emit_transfer(None, true, new, pointer, piece, transfer);
        Some(())
    }

    /// Adds what the access's own markers and metadata ask for, and gives its pointer.
    fn prepare_access(&mut self, access: &Access, source: &Source, writes: bool) -> Option<(Operand, Address)> {
        let shape = &access.shape;
        let has_padding = shape.pieces.iter().map(Piece::size).sum::<u64>() != shape.size;
        require(shape.size > 0 && !has_padding && self.handles_memory() && self.width_of(source)? == 64)?;
        let pointer = self.lane(source)?;
        if access.volatile || access.atomic {
            let slot = self.slot(pointer);
            self.emit(interact, &[slot]).with_body(interact::body);
        }
        self.check_aliasing(access.aliasing.as_deref(), pointer, Operand::Number(shape.size), writes)?;
        let is_aligned =
            |slot: Local| self.allocas.get(&(slot.index() as u32)).is_some_and(|own| access.align <= own.1);
        Some(match pointer {
            _ if shape.pieces.len() > 1 => (Operand::Slot(self.slot(pointer)), Address::Any),
            Operand::Global(..) => (pointer, Address::Global),
            Operand::Slot(slot) if is_aligned(slot) => (pointer, Address::Alloca),
            _ => (pointer, Address::Any),
        })
    }

    pub fn check_aliasing(
        &mut self,
        aliasing: Option<&Aliasing>,
        pointer: Operand,
        size: Operand,
        writes: bool,
    ) -> Option<()> {
        let (Some(aliasing), scopes) = (aliasing, &self.code.scopes) else { return Some(()) };
        require(aliasing.typed.is_empty() && !scopes.is_partial)?;
        if aliasing.invariant {
            let slot = self.slot(pointer);
            self.emit(quick!(|machine, at| machine.object_at(at.get(0), 0, 1).filter(|own| !own.writable)), &[slot]);
        }
        if let Some(member) = scopes.row_number(self.op) {
            // If it declined later, it would meet its own access.
            require(!scopes.is_apart_from_itself(member))?;
            let instruction = self.emit_binary(visit_scopes, Local::default(), pointer, size);
            instruction.with_body(visit_scopes::body).does(Gist::VisitScopes).detail =
                Detail::Scoped { member, writes };
        }
        Some(())
    }

    /// Lets the last instruction execute the transfer that comes next, if it is the step that gives its pointer.
    fn fuse_with_step(
        &mut self,
        pointer: Operand,
        quick: Option<Handler>,
        fused: impl FnOnce(Address) -> Option<Handler>,
    ) {
        if let Some(last) = self.instructions.last_mut().filter(|_| quick.is_some())
            && let Detail::Offset(_, step) = last.detail
            && pointer == Operand::Slot(last.slots[0])
            && (if last.is_immediate { last.immediate } else { last.stride.into() }) <= MAX_FACTOR
        {
            let address = match (step.is_from_global, last.is_immediate) {
                (false, false) => Address::Indexed,
                (true, false) => Address::IndexedGlobal,
                (false, true) => Address::Field,
                (true, true) => return,
            };
            last.handler = fused(address).unwrap_or(last.handler);
        }
    }

    fn emit_transfer(
        &mut self,
        quick: Option<Handler>,
        writes: bool,
        value: Local,
        pointer: Operand,
        piece: &Piece,
        transfer: Transfer,
    ) -> &mut Instruction {
        let (pointer, global) = if piece.offset > 0 {
            let moved = self.scratch(1);
            self.step(Flags::empty(), moved, pointer, Operand::Number(piece.offset), 1);
            (moved, None)
        } else if quick.is_some() {
            self.pointer_slot(pointer)
        } else {
            (self.slot(pointer), None)
        };
        let is_global = global.is_some();
        let (thorough, gist) = match writes {
            true => (any_store as Handler, Gist::Store { is_global }),
            false => (any_load as Handler, Gist::Load { is_global }),
        };
        let instruction = self.emit(quick.unwrap_or(thorough), &[value, pointer]).does(gist);
        instruction.body = (!is_global).then_some(if writes { store_body(transfer) } else { load_body(transfer) });
        instruction.align_mask = u32::from(transfer.size).max(1 << transfer.align_log2) - 1;
        (instruction.global, instruction.detail) = (global.unwrap_or_default(), Detail::Transfer(transfer));
        instruction
    }

    /// Whether the target's numbers and pointers lie in memory as the handlers take them to.
    pub fn handles_memory(&self) -> bool {
        !self.program.big_endian() && self.program.pointer_width() == 64
    }
}

fn transfer(access: &Access, piece: &Piece) -> Option<Transfer> {
    let (width, is_pointer) = (piece.lane.width, piece.lane.is_pointer());
    require(width % 8 == 0 && width <= 64 && piece.lane.kind != LaneKind::Byte && (width == 64 || !is_pointer))?;
    let align_log2 = if piece.offset == 0 { u32::try_from(access.align).ok()?.max(1).ilog2() as u8 } else { 0 };
    Some(Transfer {
        count: piece.count.try_into().ok()?,
        size: (width / 8) as u8,
        is_pointer,
        align_log2,
        is_strict: false,
    })
}
