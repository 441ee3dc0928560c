//! The library functions that programs call most, in the cases where they have nothing to report.
//!
//! Only a plain run takes these ways, in which no allocation fails and no address is a choice.

use bstr::ByteSlice;

use super::blocks::{MAX_BLOCK, spares_frame};
use super::builder::{Builder, Label};
use super::call_plan::{always_moves, passes};
use super::cursor::{Cursor, Position};
use super::guard::Guards;
use super::handler::{Body, Handler, require};
use super::instruction::{Detail, Local};
use crate::domain::Word;
use crate::host::{self, HEAP_ALIGN};
use crate::lower::{Call, Callee, Op, Site};
use crate::machine::Machine;
use crate::machine::attributes::loans::Use;
use crate::machine::state::registers::Slot;
use crate::memory::{Allocator, Byte, Life, ObjectKind, Tag};

/// A longer string is left to the library.
const MAX_STRING: usize = 1 << 10;

impl Builder<'_> {
    pub fn library_call(&mut self, op: &Op, call: &Call) -> Option<()> {
        use Allocator::{Malloc, New, NewArray};
        let Callee::Direct(symbol) = call.callee else { return None };
        let (global, declared) = (self.program.global(symbol), self.program.contract(symbol).ok()?);
        let (handler, body, allocator): (Handler, Body, _) = match &*global.name {
            "malloc" => (allocate, allocate::body, Some(Malloc)),
            "calloc" => (allocate_zeros, allocate_zeros::body, Some(Malloc)),
            "_Znwm" => (allocate, allocate::body, Some(New)),
            "_Znam" => (allocate, allocate::body, Some(NewArray)),
            "realloc" => (reallocate, reallocate::body, Some(Malloc)),
            "free" => (free, free::body, Some(Malloc)),
            "_ZdlPv" => (free, free::body, Some(New)),
            "_ZdaPv" => (free, free::body, Some(NewArray)),
            "_ZdlPvm" => (free_sized, free_sized::body, Some(New)),
            "_ZdaPvm" => (free_sized, free_sized::body, Some(NewArray)),
            "memcmp" | "bcmp" => (compare_bytes, compare_bytes::body, None),
            "strcmp" | "strcoll" => (compare_strings, compare_strings::body, None),
            "strcpy" => (copy_string, copy_string::body, None),
            "strlen" => (string_length, string_length::body, None),
            _ => return None,
        };
        require(!global.is_defined() && host::find(&global.name, declared, self.program).is_some())?;
        require(passes(&call.contract, declared) && !call.contract.noreturn && !declared.noreturn)?;
        require(self.handles_memory() && !self.program.target.watches_types)?;
        // Of these, only the copies are held to the scopes of the call.
        require(!matches!(&*global.name, "realloc" | "strcpy") || self.code.scopes.row_number(self.op).is_none())?;
        let normal = call.edges.as_ref().map(|edges| &edges[0]);
        require(normal.is_none_or(always_moves))?;

        let lanes = op.operands.iter().map(|argument| self.lane(argument)).collect::<Option<Vec<_>>>()?;
        self.guard_arguments(&call.contract, declared, &lanes)?;
        let arguments: Vec<Local> = lanes.into_iter().map(|lane| self.slot(lane)).collect();
        if call.tail && allocator.is_none() {
            self.emit(spares_frame, &[arguments[0], *arguments.get(1).unwrap_or(&arguments[0])])
                .with_body(spares_frame::body);
        }
        let result = if op.result.count == 0 { Local::default() } else { Local::first_of(op.result) };
        let instruction = self.emit(handler, &[&[result], &arguments[..]].concat()).with_body(body);
        instruction.result_width = op.shape.lanes.first().map_or(64, |lane| lane.width as u8);
        let [own, theirs] =
            [&call.contract.result, &declared.result].map(|promises| Guards::of_value(&op.shape, promises));
        if let Some(allocator) = allocator {
            // It cannot decline once it has allocated, so it is told the least size that keeps the promises.
            instruction.immediate = own?.least_new_object(HEAP_ALIGN)?.max(theirs?.least_new_object(HEAP_ALIGN)?);
            instruction.detail = Detail::Heap(allocator);
        } else {
            self.guard_value(own?, result, true);
            self.guard_value(theirs?, result, true);
        }
        match normal {
            Some(edge) => self.edge(edge)?,
            None => self.jump_to(Label::Op(self.op + 1)),
        }
        Some(())
    }
}

impl Machine<'_> {
    fn new_heap_object(&mut self, at: Cursor, size: Slot) -> Option<Slot> {
        let Detail::Heap(allocator) = at.detail else { return None };
        require(self.fast.is_plain && size.tag == 0 && (at.immediate..=MAX_BLOCK).contains(&size.bits))?;
        let site = Site { op: at.op, ..self.frame().site() };
        let object = self.place(ObjectKind::Heap(allocator), size.bits, HEAP_ALIGN, site, Life::Alive)?;
        object.renew_pass();
        let pointer = Slot { bits: object.base, tag: object.tag.0 };
        self.state.memory.count_store();
        Some(pointer)
    }

    /// The object that the first argument may free, with its size.
    fn heap_object(&self, at: Cursor) -> Option<(Tag, u64)> {
        let (pointer, &Detail::Heap(allocator)) = (at.get(1), &at.detail) else { return None };
        let object = self.object_at(pointer, 0, 1).filter(|_| self.fast.is_plain)?;
        require(object.kind == ObjectKind::Heap(allocator) && object.base == pointer.bits)?;
        let loan = (pointer.tag != Tag::WILDCARD.0).then(|| Tag(pointer.tag).loan());
        let ruling = self.state.records.loans().rule_on(loan, object.rank(), Use::Free, false);
        (!ruling.forbidden_by_loan && !ruling.forbidden_by_scope).then_some((object.tag, object.size))
    }

    fn release(&mut self, object: Tag) {
        self.state.memory.count_store();
        self.state.memory.destroy(object);
    }

    /// The plain bytes from a pointer on, up to `most`. Nothing has read them yet.
    fn bytes_ahead(&self, pointer: Slot, most: usize) -> Option<&[u8]> {
        let object = self.object_at(pointer, 1, 1).filter(|_| self.fast.is_plain)?;
        Some(object.contents.plain_prefix((pointer.bits - object.base) as usize, most))
    }

    /// Reads a string, and gives where it is and its size with the terminator.
    fn read_string(&mut self, pointer: Slot) -> Option<((Tag, usize), usize)> {
        let size = self.bytes_ahead(pointer, MAX_STRING)?.find_byte(0)? + 1;
        Some((self.reach(pointer, size as u64, 1, false)?, size))
    }

    /// Reads both pointer arguments as far as the byte at `last`, and gives how those two bytes differ.
    fn give_difference(&mut self, at: Cursor, last: usize, [left, right]: [u8; 2]) -> Option<()> {
        self.reach(at.get(1), last as u64 + 1, 1, false)?;
        self.reach(at.get(2), last as u64 + 1, 1, false)?;
        let difference = Word::new(at.result_width.into(), u64::from(left).wrapping_sub(right.into()));
        at.set(0, Slot::number(difference.value()));
        Some(())
    }
}

thorough! {
    fn allocate(machine, at) {
        machine.new_heap_object(at, at.get(1)).map(|pointer| at.set(0, pointer))
    }
}

thorough! {
    fn allocate_zeros(machine, at) {
        let (count, each) = (at.get(1), at.get(2));
        let size = Slot { bits: count.bits.checked_mul(each.bits)?, tag: count.tag | each.tag };
        let pointer = machine.new_heap_object(at, size)?;
        machine.state.memory.objects_mut().contents_mut(Tag(pointer.tag)).fill(0..size.bits as usize, &Byte::plain(0));
        at.set(0, pointer);
        Some(())
    }
}

thorough! {
    fn reallocate(machine, at) {
        let (old, size) = (at.get(1), at.get(2));
        if old == Slot::number(0) {
            return machine.new_heap_object(at, size).map(|pointer| at.set(0, pointer));
        }
        let (object, old_size) = machine.heap_object(at).filter(|_| size.bits > 0)?;
        let kept = old_size.min(size.bits) as usize;
        require(kept > 0 && !machine.state.memory[object].contents.has_loose_terms(0..kept))?;
        machine.require_room(machine.state.memory[object].contents.cost_of_copy(0..kept, 0)).ok()?;
        let source = machine.reach(old, kept as u64, 1, false)?;
        let new = machine.new_heap_object(at, size)?;
        machine.state.memory.objects_mut().copy((Tag(new.tag), 0), source, kept);
        machine.release(object);
        at.set(0, new);
        Some(())
    }
}

thorough! {
    fn free(machine, at) {
        if at.get(1) == Slot::number(0) {
            return require(machine.fast.is_plain);
        }
        machine.heap_object(at).map(|(object, _)| machine.release(object))
    }
}

thorough! {
    fn free_sized(machine, at) {
        let (object, size) = machine.heap_object(at)?;
        (at.get(2) == Slot::number(size)).then(|| machine.release(object))
    }
}

thorough! {
    fn compare_bytes(machine, at) {
        let size = Some(at.get(3)).filter(|size| size.tag == 0 && (1..=MAX_BLOCK).contains(&size.bits))?.bits;
        require([1, 2].iter().all(|place| machine.object_at(at.get(*place), size, 1).is_some()))?;
        let (left, right) = (machine.bytes_ahead(at.get(1), size as usize)?, machine.bytes_ahead(at.get(2), size as usize)?);
        let last = left.iter().zip(right).position(|(left, right)| left != right).unwrap_or(size as usize - 1);
        machine.give_difference(at, last, [*left.get(last)?, *right.get(last)?])
    }
}

thorough! {
    fn compare_strings(machine, at) {
        let (left, right) = (machine.bytes_ahead(at.get(1), MAX_STRING)?, machine.bytes_ahead(at.get(2), MAX_STRING)?);
        let last = left.iter().zip(right).position(|(left, right)| left != right || *left == 0)?;
        machine.give_difference(at, last, [left[last], right[last]])
    }
}

thorough! {
    fn string_length(machine, at) {
        machine.read_string(at.get(1)).map(|(_, size)| at.set(0, Slot::number(size as u64 - 1)))
    }
}

thorough! {
    fn copy_string(machine, at) {
        let (source, size) = machine.read_string(at.get(2))?;
        let target = machine.reach(at.get(1), size as u64, 1, true).filter(|target| target.0 != source.0)?;
        machine.state.memory.objects_mut().copy(target, source, size);
        at.set(0, at.get(1));
        Some(())
    }
}
