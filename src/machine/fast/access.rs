//! Loads and stores.

use std::cell::Cell;

use super::builder::{Builder, Operand, fetch_pointer};
use super::cursor::{Cursor, Position};
use super::guard::Guards;
use super::handler::{Handler, require};
use super::instruction::{Detail, Instruction, Local, Transfer};
use super::words::{has_bytes, is_aligned};
use crate::domain::{Bits, Term};
use crate::ir::{Access as Mode, Flags};
use crate::lower::{Access, Aliasing, LaneKind, Op, Piece, Source};
use crate::machine::Machine;
use crate::machine::attributes::byte_set::Span;
use crate::machine::attributes::loans::Use;
use crate::machine::attributes::scopes::Visit;
use crate::machine::memory::access::{Demand, Holder, Place};
use crate::machine::state::registers::Slot;
use crate::memory::{Byte, Contents, Lane, Life, Object, Tag};

const POINTER: usize = 8;
/// An index and a stride up to this have a product that breaks no promise.
const MAX_FACTOR: u64 = i32::MAX as u64;
/// How many addresses from `inttoptr` have their objects remembered.
const REMEMBERED_ADDRESSES: usize = 1 << 12;

/// What is known of an address before the program runs.
#[derive(Clone, Copy, PartialEq)]
enum Address {
    Any,
    /// The start of one of the frame's own allocas, which is aligned for the access and under no call's promises.
    Alloca,
    Global,
    /// The result of a step from any pointer, or from a global. The handler is the step's, and executes both.
    Indexed,
    IndexedGlobal,
}

impl Address {
    #[inline(always)]
    fn is_indexed(self) -> bool {
        matches!(self, Self::Indexed | Self::IndexedGlobal)
    }

    /// The load or the store, for a handler that was called `at` an instruction.
    #[inline(always)]
    fn transfer(self, at: Cursor) -> Cursor {
        if self.is_indexed() { at.next() } else { at }
    }
}

/// A handler for a step and the transfer after it. If `body` gives nothing, the step is executed alone.
macro_rules! indexed {
    (|$machine:ident, $at:ident| $body:expr) => {{
        fn indexed<'a>($machine: &mut Machine<'a>, $at: Cursor<'a>) -> Position<'a> {
            match ($body, &$at.detail) {
                (Some(()), _) => $at.next().next().run($machine),
                (None, Detail::Offset(step)) => (step.alone)($machine, $at),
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
                => quick!(|machine, at| load_number(machine, at, SIZE, ADDRESS), else any_load)
            };
            let of_pointer = specialize! {
                ADDRESS: Address = address, in [Address::Any, Address::Alloca, Address::Global];
                => quick!(|machine, at| load_pointer(machine, at, ADDRESS), else any_load)
            };
            let handler = if transfer.is_pointer { of_pointer } else { handler }.filter(|_| piece.count == 1);
            self.fuse_with_step(pointer, handler, |address| {
                specialize! {
                    // No number has this size.
                    SIZE: usize = if transfer.is_pointer { 0 } else { transfer.size.into() }, in [0, 1, 2, 4, 8];
                    ADDRESS: Address = address, in [Address::Indexed, Address::IndexedGlobal];
                    => indexed!(|machine, at| match SIZE {
                        0 => load_pointer(machine, at, ADDRESS),
                        _ => load_number(machine, at, SIZE, ADDRESS),
                    })
                }
                .filter(|_| access.shape.pieces.len() == 1)
            });
            self.emit_transfer(handler, any_load, lanes, pointer, piece, transfer);
            lanes = lanes.plus(piece.count as usize);
        }
        self.guard_value(guards, result, is_strict);
        Some(())
    }

    pub fn store(&mut self, op: &Op, access: &Access) -> Option<()> {
        require(access.promises.caveat.is_none())?;
        let value = self.lanes(&op.operands[0])?;
        let (pointer, address) = self.prepare_access(access, &op.operands[1], true)?;
        let mut rest = &value[..];
        for piece in &access.shape.pieces {
            let (transfer, lanes) = (transfer(access, piece)?, rest.split_off(..piece.count as usize)?);
            let number = if let &[Operand::Number(number)] = lanes { u32::try_from(number).ok() } else { None };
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
                    ADDRESS: Address = address, in [Address::Indexed, Address::IndexedGlobal];
                    => indexed!(|machine, at| store(machine, at, SIZE, ADDRESS, at.next().is_immediate))
                }
                .filter(|_| access.shape.pieces.len() == 1)
            });
            let instruction = self.emit_transfer(handler, any_store, value, pointer, piece, transfer);
            instruction.constant |= u64::from(number.unwrap_or(0)) << u32::BITS;
            instruction.is_immediate = number.is_some();
        }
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
            self.emit(interact, &[slot]).constant = access.volatile.into();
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
            self.emit(quick!(|machine, at| machine.placed_object(at.get(0)).filter(|own| !own.writable)), &[slot]);
        }
        if let Some(member) = scopes.row_number(self.op) {
            // If it declined later, it would meet its own access.
            require(scopes.row(member)[member / 64] >> (member % 64) & 1 == 0)?;
            self.emit_binary(visit_scopes, Local::default(), pointer, size).pair = [member as u32, writes.into()];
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
            && let Detail::Offset(step) = last.detail
            && pointer == Operand::Slot(last.slots[0])
            && last.constant <= MAX_FACTOR
        {
            let address = if step.is_from_global { Address::IndexedGlobal } else { Address::Indexed };
            last.handler = fused(address).unwrap_or(last.handler);
        }
    }

    /// The low half of `constant` has the bits that a quick handler needs clear in the address and in the offset.
    fn emit_transfer(
        &mut self,
        quick: Option<Handler>,
        thorough: Handler,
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
        let instruction = self.emit(quick.unwrap_or(thorough), &[value, pointer]);
        instruction.constant = u64::from(transfer.size).max(1 << transfer.align_log2) - 1;
        (instruction.pair, instruction.detail) = (global.unwrap_or_default(), Detail::Transfer(transfer));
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

impl Machine<'_> {
    /// The contents and the offset for an access that has only its bounds left to check.
    ///
    /// An address that the machine picks has no more alignment than its object, so this one is not observed.
    #[inline(always)]
    fn admit(&mut self, at: Cursor, writes: bool, address: Address) -> Option<(&mut Contents, usize)> {
        let is_global = matches!(address, Address::Global | Address::IndexedGlobal);
        let (origin, state) = (fetch_pointer(self, at, is_global), &mut self.state);
        let (tag, mut bits) = (Tag(origin.tag), origin.bits);
        require(!writes || !self.fast.watches_stores)?;
        if writes {
            state.memory.count_store();
        }
        if address == Address::Alloca {
            return Some((state.memory.objects_mut().admit(tag, writes, 0)?.1, 0));
        }
        if address.is_indexed() {
            let index = if at.is_immediate { Slot::number(1) } else { at.get(2) };
            require(index.tag == 0 && index.bits <= MAX_FACTOR)?;
            bits = bits.wrapping_add(index.bits * at.constant);
            at.set(0, Slot { bits, ..origin });
        }
        let (object, loan) = if is_global { (tag, 0) } else { (tag.with_loan(0), tag.loan()) };
        let (base, contents) =
            state.memory.objects_mut().admit(object, writes, state.records.loans().floor(loan, Use::of(writes)))?;
        let offset = bits.wrapping_sub(base);
        // A step up from within an object to bytes of that object is not poison, whatever its flags.
        require(
            origin.bits.wrapping_sub(base) <= offset
                && is_aligned(bits | offset, u64::from(address.transfer(at).constant as u32) + 1),
        )?;
        Some((contents, usize::try_from(offset).ok()?))
    }

    /// The object in which a pointer has `size` bytes, if it is an ordinary one and the pointer is aligned.
    #[inline(always)]
    pub(super) fn object_at(&self, pointer: Slot, size: u64, align: u64) -> Option<&Object> {
        let object = self.state.memory.get(Tag(pointer.tag)).or_else(|| self.exposed_at(pointer))?;
        let is_within = has_bytes(object, pointer.bits, size);
        let is_aligned = is_aligned(pointer.bits, align) && (align <= object.align || self.fast.is_plain);
        (object.is_ordinary() && is_within && is_aligned).then_some(object)
    }

    /// The object for a pointer from `inttoptr`.
    #[inline(never)]
    pub(super) fn exposed_at(&self, pointer: Slot) -> Option<&Object> {
        require(pointer.tag == Tag::WILDCARD.0 && self.fast.is_plain)?;
        let holding = |tag: Tag| {
            let object = self.state.memory.get(tag);
            object.filter(|object| object.life == Life::Alive && has_bytes(object, pointer.bits, 1))
        };
        let remembered = self.fast.exposed.get_or_init(|| vec![Cell::new(Tag::NONE); REMEMBERED_ADDRESSES].into());
        let remembered = &remembered[(pointer.bits / 16) as usize % REMEMBERED_ADDRESSES];
        holding(remembered.get()).or_else(|| {
            remembered.set(self.state.memory.exposed_below(pointer.bits)?);
            holding(remembered.get())
        })
    }

    /// What `locate` gives for a known address in an ordinary object. The library's functions mostly have those.
    pub(in crate::machine) fn locate_quickly(&self, pointer: &Lane, demand: Demand) -> Option<Place> {
        require(self.options.fast && pointer.poison.is_false() && pointer.width() == 64)?;
        let (bits, tag) = (pointer.bits.as_u64()?, pointer.provenance.as_tag()?);
        let object = self.object_at(Slot { bits, tag: tag.0 }, demand.size, demand.align)?;
        let (offset, loan) = (Term::constant(64, (bits - object.base).into()), tag.is_local().then(|| tag.loan()));
        let place = Place { holder: Holder::Local(object.tag), offset, size: demand.size, loan };
        (object.writable || !demand.mode.contains(Mode::WRITE)).then_some(place)
    }

    /// The object and the offset of an access that breaks no promise, which is entered wherever one has to see it.
    #[inline(always)]
    pub(super) fn reach(&mut self, pointer: Slot, size: u64, align: u64, writes: bool) -> Option<(Tag, usize)> {
        let object = self.object_at(pointer, size, align)?;
        require(!object.barred && (!writes || object.writable && !self.fast.watches_stores))?;
        let (start, rank, newest) = (pointer.bits - object.base, object.rank(), object.access_log);
        let span = Span { object: object.tag, start, end: start + size };
        let loans = self.state.records.loans_mut();
        let loan = (pointer.tag != Tag::WILDCARD.0).then(|| loans.shorten(Tag(pointer.tag).loan()));
        if rank < loans.floor(loan.unwrap_or(0), Use::of(writes)) {
            self.pass_scopes(span, loan, rank, writes)?;
        }
        let loans = self.state.records.loans_mut();
        if newest == 0 {
            self.state.memory[span.object].renew_pass();
        } else if let Some(own) = loan.map(|loan| loans.log_of(loan)) {
            require(writes || loans.logs.shows(own, span))?;
            if loans.logs.is_sole(newest, own) {
                loans.logs.enter_sole(own, &span, writes);
            } else {
                self.pass_logs(span, newest, own, writes)?;
            }
        }
        if writes {
            self.state.memory.count_store();
        }
        Some((span.object, start as usize))
    }

    #[inline(never)]
    fn pass_scopes(&mut self, span: Span, loan: Option<u32>, rank: u64, writes: bool) -> Option<()> {
        let ruling = self.state.records.loans().rule_on(loan, rank, Use::of(writes));
        require(!ruling.captured && !ruling.forbidden_by_loan && !ruling.forbidden_by_scope)?;
        for scope in ruling.write_only {
            let written = self.state.records.loans_mut().scopes[scope].written.get_or_insert_default();
            if writes { written.insert_span(span) } else { require(written.covers(span))? }
        }
        Some(())
    }

    #[inline(never)]
    fn pass_logs(&mut self, span: Span, newest: u32, own: u32, writes: bool) -> Option<()> {
        let logs = &mut self.state.records.loans_mut().logs;
        if own == newest && logs[own].has_seen(span, writes) {
            return Some(());
        }
        logs.complete(newest);
        (logs.conflict(newest, own, &span, writes).value() == 0).then(|| logs.enter(newest, own, &span, writes))
    }
}

thorough! {
    /// Before an atomic access, or a volatile one, which is an event where there is a world.
    fn interact(machine, at) {
        let pointer = Some(at.get(0)).filter(|pointer| pointer.is_defined())?;
        let loans = machine.state.records.loans();
        let mut logs = loans.logs.lineage(loans.log_of(Tag(pointer.tag).loan()));
        require((at.constant == 0 || machine.world.is_none()) && logs.all(|own| own.terms.initializes.is_empty()))?;
        drop(logs);
        machine.state.path.interact();
        Some(())
    }
}

thorough! {
    /// Before an access that is set apart from some others. The pair has its member, and whether it writes.
    fn visit_scopes(machine, at) {
        let (pointer, [member, writes]) = (at.get(1), at.pair);
        let size = if at.is_immediate { at.constant } else { Some(at.get(2)).filter(|size| size.tag == 0)?.bits };
        if size == 0 {
            return Some(());
        }
        let object = machine.object_at(pointer, size, 1)?;
        let start = pointer.bits - object.base;
        let region = &Span { object: object.tag, start, end: start + size };
        let step = machine.fast.steps_at(at.position()) + 1;
        let visit = Visit { member: member as usize, step, region, writes: writes != 0, minds_loops: !machine.options.plain };
        let mut conflicts = 0;
        machine.state.thread.visit_scopes(visit, |conflict, _| conflicts |= conflict.value());
        require(conflicts == 0)
    }
}

#[inline(always)]
fn load_number(machine: &mut Machine, at: Cursor, size: usize, address: Address) -> Option<()> {
    let (contents, offset) = machine.admit(at, false, address)?;
    contents.number(offset, size).map(|number| address.transfer(at).set(0, Slot::number(number)))
}

#[inline(always)]
fn load_pointer(machine: &mut Machine, at: Cursor, address: Address) -> Option<()> {
    let (contents, offset) = machine.admit(at, false, address)?;
    contents.pointer(offset).map(|(bits, tag)| address.transfer(at).set(0, pointer_slot(bits, tag)))
}

#[inline(always)]
fn pointer_slot(bits: u64, tag: Tag) -> Slot {
    if tag == Tag::NONE { Slot::address(bits) } else { Slot { bits, tag: tag.0 } }
}

#[inline(always)]
fn stored(at: Cursor, is_immediate: bool) -> Slot {
    if is_immediate { Slot::number(at.constant >> u32::BITS) } else { at.get(0) }
}

#[inline(always)]
fn store(machine: &mut Machine, at: Cursor, size: usize, address: Address, is_immediate: bool) -> Option<()> {
    let (contents, offset) = machine.admit(at, true, address)?;
    store_aligned(contents, offset, size, stored(address.transfer(at), is_immediate))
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
    fn any_load(machine, at) {
        let Detail::Transfer(transfer @ Transfer { count, size, align_log2, .. }) = at.detail else { return None };
        let (count, size) = (usize::from(count), usize::from(size));
        let (object, start) = machine.reach(at.get(1), (count * size) as u64, 1 << align_log2, false)?;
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
    fn any_store(machine, at) {
        let Detail::Transfer(Transfer { count, size, align_log2, .. }) = at.detail else { return None };
        let (count, size) = (usize::from(count), usize::from(size));
        let (object, start) = machine.reach(at.get(1), (count * size) as u64, 1 << align_log2, true)?;
        let contents = machine.state.memory.objects_mut().contents_mut(object);
        for lane in 0..count {
            let value = if lane == 0 { stored(at, at.is_immediate) } else { at.read(at.slots[0].plus(lane)) };
            let offset = start + lane * size;
            if_aligned!(offset, size, store_aligned(contents, offset, size, value))
                .or_else(|| store_bytes(contents, offset, size, value))?;
        }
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
