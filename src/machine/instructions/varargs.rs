//! Variadic arguments.
//!
//! clang reads a `va_list` with inline code for the target's ABI. Ours always says that the registers
//! are used up, so every argument comes from one block of memory, laid out as on the stack.

use super::pointer::advanced;
use crate::domain::Bits;
use crate::lower::{LaneType, Parameter, Shape};
use crate::machine::Machine;
use crate::memory::{Lane, ObjectKind, Value};
use crate::stop::{Step, Stop};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Abi {
    /// `{ i32, i32, ptr stack, ptr }`
    SystemV,
    /// `{ ptr stack, ptr, ptr, i32, i32 }`
    Arm64,
    /// A bare pointer.
    Cursor,
}

/// The offsets past all the saved integer registers and all the float ones.
const SYSTEM_V_SPENT: [u64; 2] = [48, 176];

impl Machine<'_> {
    fn abi(&self) -> Abi {
        let triple = self.program.main_module().triple.as_deref().unwrap_or_default();
        match triple.split('-').next() {
            _ if triple.contains("windows") || self.program.pointer_width() != 64 => Abi::Cursor,
            Some("x86_64") => Abi::SystemV,
            Some("aarch64") if !triple.contains("apple") => Abi::Arm64,
            _ => Abi::Cursor,
        }
    }

    fn word(&self) -> Shape {
        Shape::scalar(LaneType::pointer(self.program.pointer_width()))
    }

    pub(in crate::machine) fn va_list_size(&self) -> u64 {
        match self.abi() {
            Abi::SystemV => 24,
            Abi::Arm64 => 32,
            Abi::Cursor => self.word().size,
        }
    }

    /// Where in a list the pointer to the next argument is.
    fn cursor_in(&self, list: &Lane) -> Lane {
        advanced(list, if self.abi() == Abi::SystemV { 8 } else { 0 })
    }

    /// Each argument takes whole words, and on a 64-bit target a larger scalar takes aligned ones.
    fn alignment(&self, shape: &Shape) -> u64 {
        let word = self.word().size;
        if word == 8 && shape.pieces.iter().any(|piece| piece.size() > 8) { 16 } else { word }
    }

    pub(in crate::machine) fn pack_variadic(&mut self, parameters: &[Parameter], arguments: &[Value]) -> Step<Lane> {
        let (word, mut size, mut offsets) = (self.word().size, 0u64, Vec::new());
        for parameter in parameters {
            let (own, align) = parameter.byval.unwrap_or((parameter.shape.size, self.alignment(&parameter.shape)));
            offsets.push(size.next_multiple_of(align.max(word)));
            size = offsets[offsets.len() - 1] + own.next_multiple_of(align.max(word));
        }
        let area = self.allocate_here(ObjectKind::Stack, size, 64, false)?;
        for ((parameter, argument), offset) in parameters.iter().zip(arguments).zip(offsets) {
            match parameter.byval {
                Some((size, _)) => self.copy(&advanced(&area, offset), &argument[0], size, true)?,
                None => self.store_unaligned(&advanced(&area, offset), &parameter.shape, argument)?,
            }
        }
        Ok(area)
    }

    /// LangRef, `musttail`. The callee may not touch the caller's stack, so it gets a copy of what lies there.
    pub(super) fn forwarded_variadic(&mut self) -> Step<Lane> {
        let area = self.state.thread.variadic_area().cloned();
        let area =
            area.ok_or_else(|| Stop::unsupported("passing on variadic arguments from a function that has none"))?;
        let local = area.provenance.as_tag().filter(|tag| tag.is_local());
        let Some(size) = local.map(|tag| self.state.memory[tag].size) else { return Ok(area) };
        let copy = self.allocate_here(ObjectKind::Stack, size, 64, false)?;
        self.copy(&copy, &area, size, false).map(|()| copy)
    }

    /// LangRef, `llvm.va_start`.
    pub(in crate::machine) fn va_start(&mut self, list: &Lane) -> Step {
        let area = self.state.thread.variadic_area().cloned();
        let area = area.ok_or_else(|| Stop::unsupported("@llvm.va_start in a function that is not variadic"))?;
        self.fill(list, &Lane::constant(8, 0), self.va_list_size())?;
        if self.abi() == Abi::SystemV {
            for (offset, spent) in [0, 4].into_iter().zip(SYSTEM_V_SPENT) {
                self.store_unaligned(
                    &advanced(list, offset),
                    &Shape::scalar(LaneType::int(32)),
                    &[Lane::constant(32, spent)],
                )?;
            }
        }
        self.store_unaligned(&self.cursor_in(list), &self.word(), &[area])
    }

    /// LangRef, `va_arg`.
    pub(in crate::machine) fn va_arg(&mut self, list: &Lane, shape: &Shape) -> Step<Value> {
        let mut cursor = self.load_unaligned(&self.cursor_in(list), &self.word())?.remove(0);
        let value = self.take_argument(&mut cursor, shape)?;
        self.store_unaligned(&self.cursor_in(list), &self.word(), &[cursor])?;
        Ok(value)
    }

    /// For a list as a C function is passed it: by reference, unless it is a bare pointer.
    pub(in crate::machine) fn next_passed_argument(&mut self, list: &mut Lane, shape: &Shape) -> Step<Value> {
        if self.abi() == Abi::Cursor { self.take_argument(list, shape) } else { self.va_arg(list, shape) }
    }

    fn take_argument(&mut self, cursor: &mut Lane, shape: &Shape) -> Step<Value> {
        let align = self.alignment(shape);
        if align > self.word().size {
            cursor.bits = advanced(cursor, align - 1).bits.and(&cursor.bits.like((align - 1).into()).not());
        }
        let value = self.load_unaligned(cursor, shape)?;
        *cursor = advanced(cursor, shape.size.next_multiple_of(align));
        Ok(value)
    }
}
