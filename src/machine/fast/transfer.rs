//! The handlers that move lanes between slots and memory.

use super::access::Address;
use super::cursor::{Cursor, Position};
use super::handler::{Body, require};
use super::instruction::{Detail, Instruction, Transfer};
use crate::lower::TypeStamp;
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
    let stored = other_stamp(contents, &at, offset, size)?;
    machine.is_known_to_agree(stored, at.stamp.ty).then(|| at.set(0, slot))
}

/// The stamp of an aligned number, or zero if the load need not look. Nothing, if its bytes differ in that.
#[inline(always)]
fn other_stamp(contents: &Contents, load: &Instruction, offset: usize, size: usize) -> Option<TypeStamp> {
    if load.stamp.ty == 0 || contents.has_only(load.stamp.ty) {
        Some(0)
    } else {
        contents.stamp_of_number(offset, size)
    }
}

/// Behind a quick load. A pointer has no `SIZE`.
#[inline(never)]
pub extern "C-unwind" fn watched_load<'a, const SIZE: usize>(
    machine: &mut Machine<'a>,
    at: Cursor<'a, '_>,
) -> Position<'a> {
    at.note_detour();
    if load_one::<SIZE>(machine, at) { at.next().run(machine) } else { at.position() }
}

pub fn load_body(transfer: Transfer) -> Body {
    let of_one = specialize! {
        SIZE: usize = if transfer.is_pointer { 0 } else { transfer.size.into() }, in [0, 1, 2, 4, 8];
        => load_one::<SIZE> as Body
    };
    of_one.filter(|_| transfer.count == 1).unwrap_or(any_load::body)
}

#[inline(never)]
extern "C-unwind" fn load_one<'a, const SIZE: usize>(machine: &mut Machine<'a>, at: Cursor<'a, '_>) -> bool {
    load_defined::<SIZE>(machine, at).is_some() || any_load::body(machine, at)
}

/// One aligned lane that is defined, through any pointer.
#[inline(always)]
fn load_defined<const SIZE: usize>(machine: &mut Machine, at: Cursor) -> Option<()> {
    let (size, pointer) = (if SIZE == 0 { POINTER } else { SIZE }, at.get(1));
    let (object, offset) = machine.reach(pointer, size as u64, at.align(), false)?;
    at.note_log(&machine.state.memory[object]);
    let contents = &machine.state.memory[object].contents;
    require(offset.is_multiple_of(size))?;
    let slot = match SIZE {
        0 => contents.pointer(offset).map(|(bits, tag)| pointer_slot(bits, tag)),
        _ => contents.number(offset, size).map(Slot::number),
    }?;
    machine.is_known_to_agree(other_stamp(contents, &at, offset, size)?, at.stamp.ty).then(|| at.set(0, slot))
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
        at.note_log(&machine.state.memory[object]);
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
    } else {
        // A bit for each byte, in each of the masks.
        let (mut known, mut poison, mut tags) = (0, 0, None);
        for (index, byte) in bytes[..size].iter_mut().enumerate() {
            match contents.get(offset + index) {
                Byte::Known(value, own) if *tags.get_or_insert(own) == own => {
                    (*byte, known) = (value, known | 1 << index)
                }
                Byte::Poison => poison |= 1 << index,
                Byte::Undef => {}
                _ => return None,
            }
        }
        let all = u8::MAX >> (POINTER - size);
        tag = tags.unwrap_or_default();
        if known != all {
            require(!transfer.is_strict && tag == Tag::NONE)?;
            if poison != 0 {
                return machine.fast.poison().filter(|_| poison == all);
            }
            let slot = Slot::partly_undef(u64::from_le_bytes(bytes), known);
            return machine.fast.undef().filter(|_| !transfer.is_pointer).map(|_| slot);
        }
    }
    let bits = u64::from_le_bytes(bytes);
    if transfer.is_pointer {
        Some(pointer_slot(bits, tag))
    } else {
        machine.expose_quietly(tag).map(|()| Slot::number(bits))
    }
}

pub fn store_body(transfer: Transfer) -> Body {
    let of_one =
        specialize! { SIZE: usize = usize::from(transfer.size), in [1, 2, 4, 8]; => store_one::<SIZE> as Body };
    of_one.filter(|_| transfer.count == 1).unwrap_or(any_store::body)
}

#[inline(never)]
extern "C-unwind" fn store_one<'a, const SIZE: usize>(machine: &mut Machine<'a>, at: Cursor<'a, '_>) -> bool {
    store_defined::<SIZE>(machine, at).is_some() || any_store::body(machine, at)
}

/// One aligned lane that is defined, through any pointer.
#[inline(always)]
fn store_defined<const SIZE: usize>(machine: &mut Machine, at: Cursor) -> Option<()> {
    let (object, offset) = machine.reach(at.get(1), SIZE as u64, at.align(), true)?;
    let contents = machine.state.memory.objects_mut().contents_mut(object);
    require(offset.is_multiple_of(SIZE))?;
    store_aligned(contents, offset, SIZE, stored(at.next_if(false), at.is_immediate))?;
    contents.stamp_number(offset, SIZE, at.stamp)
}

thorough! {
    pub fn any_store(machine, at) {
        let Detail::Transfer(Transfer { count, size, align_log2, .. }) = at.detail else { return None };
        let (count, size) = (usize::from(count), usize::from(size));
        at.note_detour();
        let (object, start) = machine.reach(at.get(1), (count * size) as u64, 1 << align_log2, true)?;
        at.note_log(&machine.state.memory[object]);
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
        _ if !value.is_defined() => {
            let (bytes, known) = (value.bits.to_le_bytes(), value.known_bytes());
            let byte = |index: usize| if known >> index & 1 == 1 { Byte::plain(bytes[index]) } else { Byte::Undef };
            contents.write(offset, &std::array::from_fn::<_, POINTER, _>(byte)[..size]);
        }
        tag if offset.is_multiple_of(POINTER) => {
            contents.make_room_for_tags();
            contents.set_pointer(offset, value.bits, Tag(tag))?;
        }
        tag => contents.write(offset, &value.bits.to_le_bytes().map(|byte| Byte::Known(byte, Tag(tag)))),
    }
    Some(())
}
