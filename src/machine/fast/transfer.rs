//! The handlers that move lanes between slots and memory.

use super::access::Address;
use super::cursor::{Cursor, Position};
use super::handler::require;
use super::instruction::{Detail, Transfer};
use crate::machine::Machine;
use crate::machine::state::registers::Slot;
use crate::memory::{Byte, Contents, Tag};

const POINTER: usize = 8;

#[inline(always)]
pub fn load_number(machine: &mut Machine, at: Cursor, size: usize, address: Address) -> Option<()> {
    load(
        machine,
        at,
        size,
        address,
        #[inline(always)]
        |contents, offset| contents.number(offset, size).map(Slot::number),
    )
}

#[inline(always)]
pub fn load_pointer(machine: &mut Machine, at: Cursor, address: Address) -> Option<()> {
    load(
        machine,
        at,
        POINTER,
        address,
        #[inline(always)]
        |contents, offset| contents.pointer(offset).map(|(bits, tag)| pointer_slot(bits, tag)),
    )
}

#[inline(always)]
fn load(
    machine: &mut Machine,
    at: Cursor,
    size: usize,
    address: Address,
    read: impl FnOnce(&Contents, usize) -> Option<Slot>,
) -> Option<()> {
    let (contents, offset) = machine.admit(at, false, address)?;
    let (slot, at) = (read(contents, offset)?, address.transfer(at));
    if at.stamp.ty != 0 && !contents.has_only(at.stamp.ty) {
        let stored = contents.stamp_of_number(offset, size)?;
        require(machine.fast.agreements.has(stored, at.stamp.ty))?;
    }
    at.set(0, slot);
    Some(())
}

#[inline(always)]
fn pointer_slot(bits: u64, tag: Tag) -> Slot {
    if tag == Tag::NONE { Slot::address(bits) } else { Slot { bits, tag: tag.0 } }
}

#[inline(always)]
fn stored(at: Cursor<'_, '_, 1>, is_immediate: bool) -> Slot {
    if is_immediate { Slot::number(at.immediate) } else { at.get(0) }
}

#[inline(always)]
pub fn store(machine: &mut Machine, at: Cursor, size: usize, address: Address, is_immediate: bool) -> Option<()> {
    let (contents, offset) = machine.admit(at, true, address)?;
    store_aligned(contents, offset, size, stored(address.transfer(at), is_immediate))?;
    contents.stamp_number(offset, size, address.transfer(at).stamp)
}

#[inline(always)]
fn store_aligned(contents: &mut Contents, offset: usize, size: usize, value: Slot) -> Option<()> {
    match value.tag {
        0 => contents.set_number(offset, size, value.bits),
        tag if size == POINTER && value.is_defined() => contents.set_pointer(offset, value.bits, Tag(tag)),
        _ => None,
    }
}

/// Evaluates `$body` with `$size` a constant, if it is that of a machine number and `$offset` a multiple of it.
macro_rules! if_aligned {
    ($offset:expr, $size:ident, $body:expr) => {
        match $size {
            1 => {
                let $size = 1;
                $body
            }
            2 if $offset % 2 == 0 => {
                let $size = 2;
                $body
            }
            4 if $offset % 4 == 0 => {
                let $size = 4;
                $body
            }
            8 if $offset % 8 == 0 => {
                let $size = 8;
                $body
            }
            _ => None,
        }
    };
}

thorough! {
    pub fn any_load(machine, at) {
        let Detail::Transfer(transfer @ Transfer { count, size, align_log2, .. }) = at.detail else { return None };
        let (count, size) = (usize::from(count), usize::from(size));
        let (object, start) = machine.reach(at.get(1), (count * size) as u64, 1 << align_log2, false)?;
        if at.stamp.ty != 0 {
            machine.may_read(object, start..start + size, at.stamp.ty)?;
        }
        for lane in 0..count {
            let (contents, offset) = (&machine.state.memory[object].contents, start + lane * size);
            let slot = match transfer.is_pointer {
                true => (offset % POINTER == 0).then(|| contents.pointer(offset)).flatten().map(|(bits, tag)| pointer_slot(bits, tag)),
                false => if_aligned!(offset, size, contents.number(offset, size)).map(Slot::number),
            };
            at.write(at.slots[0].plus(lane), slot.or_else(|| load_bytes(machine, object, offset, transfer))?);
        }
        Some(())
    }
}

/// A lane that is not aligned, or not all plain.
#[inline(never)]
fn load_bytes(machine: &mut Machine, object: Tag, offset: usize, transfer: Transfer) -> Option<Slot> {
    let (contents, size) = (&machine.state.memory[object].contents, usize::from(transfer.size));
    let mut bytes = [0; POINTER];
    let mut tag = Tag::NONE;
    if let Some(plain) = contents.plain(offset..offset + size) {
        bytes[..size].copy_from_slice(plain);
    } else if contents.is_blank_word(offset, size) {
        require(!transfer.is_strict)?;
        let is_poison = contents.blank() == Byte::Poison;
        return if is_poison { machine.fast.poison() } else { machine.fast.undef().filter(|_| !transfer.is_pointer) };
    } else if let Some((bits, tag)) =
        contents.pointer(offset).filter(|_| size == POINTER && offset.is_multiple_of(size))
    {
        return machine.expose_quietly(tag).map(|()| Slot::number(bits));
    } else if let Byte::Known(_, first) = contents.get(offset) {
        tag = first;
        for (index, byte) in bytes[..size].iter_mut().enumerate() {
            let Byte::Known(value, own) = contents.get(offset + index) else { return None };
            *byte = (own == tag).then_some(value)?;
        }
    } else {
        let are_all = |byte: Byte| (offset..offset + size).all(|offset| contents.get(offset) == byte);
        require(!transfer.is_strict)?;
        return if are_all(Byte::Poison) {
            machine.fast.poison()
        } else {
            machine.fast.undef().filter(|_| are_all(Byte::Undef) && !transfer.is_pointer)
        };
    }
    let bits = u64::from_le_bytes(bytes);
    if transfer.is_pointer {
        Some(pointer_slot(bits, tag))
    } else {
        machine.expose_quietly(tag).map(|()| Slot::number(bits))
    }
}

thorough! {
    pub fn any_store(machine, at) {
        let Detail::Transfer(Transfer { count, size, align_log2, .. }) = at.detail else { return None };
        let (count, size) = (usize::from(count), usize::from(size));
        let (object, start) = machine.reach(at.get(1), (count * size) as u64, 1 << align_log2, true)?;
        let contents = machine.state.memory.objects_mut().contents_mut(object);
        for lane in 0..count {
            let value = if lane == 0 { stored(at.next_if(false), at.is_immediate) } else { at.read(at.slots[0].plus(lane)) };
            let offset = start + lane * size;
            if_aligned!(offset, size, store_aligned(contents, offset, size, value))
                .or_else(|| store_bytes(contents, offset, size, value))?;
        }
        contents.stamp(start..start + count * size, at.stamp);
        Some(())
    }
}

#[inline(never)]
fn store_bytes(contents: &mut Contents, offset: usize, size: usize, value: Slot) -> Option<()> {
    match value.tag {
        0 => contents.write_plain(offset, &value.bits.to_le_bytes()[..size]),
        Slot::BOXED => return None,
        Slot::POISON => contents.fill(offset..offset + size, &Byte::Poison),
        Slot::UNDEF => contents.fill(offset..offset + size, &Byte::Undef),
        tag if offset.is_multiple_of(POINTER) => {
            contents.make_room_for_tags();
            contents.set_pointer(offset, value.bits, Tag(tag))?;
        }
        tag => contents.write(offset, &value.bits.to_le_bytes().map(|byte| Byte::Known(byte, Tag(tag)))),
    }
    Some(())
}
