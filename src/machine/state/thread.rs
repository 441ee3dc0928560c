//! All that belongs to one thread of execution.

use super::registers::{Frame, Registers, Slot};
use crate::budget::{Budget, Limit};
use crate::lower::{Call, Callee, OpKind, Program, Register, Site, SymbolId};
use crate::machine::attributes::byte_set::Region;
use crate::machine::attributes::scopes::{ScopeLog, Visit};
use crate::machine::instructions::unwind::Exception;
use crate::machine::memory::{Memory, Stack};
use crate::memory::{Lane, Tag, Value};

#[derive(Clone)]
pub struct Thread<'a> {
    /// The function that it starts in.
    entry: SymbolId,
    frames: Vec<Frame<'a>>,
    registers: Registers,
    stack: Stack,
    /// By symbol, whether a `norecurse` function is running.
    running: Vec<bool>,
    /// Each with the depth of its frame: the variadic arguments, and the `returned` one.
    variadic: Vec<(usize, Lane)>,
    returned: Vec<(usize, Value)>,
    scope_log: ScopeLog,
    exception: Exception,
}

/// How many frames and slots a thread can have, with no allocation and within its limits.
#[derive(Default)]
pub struct Room {
    pub frames: usize,
    pub slots: usize,
}

fn most_slots(budget: &Budget) -> usize {
    budget.memory.min(u32::MAX.into()) as usize / size_of::<Slot>()
}

impl<'a> Thread<'a> {
    pub fn new(stack: Stack) -> Self {
        Self {
            entry: SymbolId::default(),
            frames: Vec::new(),
            registers: Registers::default(),
            stack,
            running: Vec::new(),
            variadic: Vec::new(),
            returned: Vec::new(),
            scope_log: ScopeLog::default(),
            exception: Exception::default(),
        }
    }

    pub fn entry(&self) -> SymbolId {
        self.entry
    }

    pub fn set_entry(&mut self, function: SymbolId) {
        self.entry = function;
    }

    /// Outermost first.
    #[inline(always)]
    pub fn frames(&self) -> &[Frame<'a>] {
        &self.frames
    }

    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    #[inline(always)]
    pub fn frame(&self) -> &Frame<'a> {
        self.frames.last().expect("a running thread has a frame")
    }

    #[inline(always)]
    pub fn frame_mut(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("a running thread has a frame")
    }

    /// The next operation, or the last one once it has stopped.
    pub fn site(&self) -> Site {
        self.frames.last().map_or(Site::global(self.entry), Frame::site)
    }

    #[inline(always)]
    pub fn registers(&self) -> &Registers {
        &self.registers
    }

    #[inline(always)]
    pub fn registers_mut(&mut self) -> &mut Registers {
        &mut self.registers
    }

    /// A register of the innermost frame, with its undef as it was written.
    pub fn get(&self, register: Register) -> Value {
        self.registers.get(self.frame(), register)
    }

    pub fn set(&mut self, register: Register, value: Value) {
        let frame = *self.frame();
        self.registers.set(&frame, register, value);
    }

    #[inline(always)]
    pub fn stack(&self) -> &Stack {
        &self.stack
    }

    #[inline(always)]
    pub fn stack_mut(&mut self) -> &mut Stack {
        &mut self.stack
    }

    /// The stack objects of the innermost frame, oldest first.
    #[inline(always)]
    pub fn own_allocas(&self) -> impl Iterator<Item = Tag> {
        self.stack.objects(self.frame().stack_objects as usize..self.stack.len())
    }

    pub fn exception(&mut self) -> &mut Exception {
        &mut self.exception
    }

    /// The limit that one more frame would pass, if its slots end at `end`.
    #[inline(always)]
    pub fn limit_on_frame(&self, end: u32, budget: &Budget) -> Option<Limit> {
        if self.frames.len() >= budget.depth {
            return Some(Limit::Depth);
        }
        (end as usize > most_slots(budget)).then_some(Limit::Memory)
    }

    pub fn room(&self, budget: &Budget) -> Room {
        let slots = self.registers.slots().len().min(most_slots(budget));
        Room { frames: self.frames.capacity().min(budget.depth), slots }
    }

    /// There is room for its slots.
    #[inline(always)]
    pub fn push_frame(&mut self, frame: Frame<'a>) {
        self.frames.push(frame);
    }

    /// Whether another frame needs no allocation.
    #[inline(always)]
    pub fn has_room_for_frame(&self) -> bool {
        self.frames.len() != self.frames.capacity()
    }

    /// Whether nothing ends with the innermost frame but itself.
    #[inline(always)]
    pub fn has_bare_frame(&self) -> bool {
        !self.has_allocas() && self.variadic.is_empty() && self.returned.is_empty()
    }

    /// Whether the innermost frame has any stack objects.
    #[inline(always)]
    pub fn has_allocas(&self) -> bool {
        self.frames.last().is_some_and(|frame| self.stack.len() > frame.stack_objects as usize)
    }

    /// Ends the innermost frame, with its stack objects and all that was kept for it.
    #[inline(always)]
    pub fn pop_frame(&mut self, memory: &mut Memory) {
        let Some(frame) = self.frames.pop() else { return };
        let depth = self.frames.len();
        self.variadic.pop_if(|(own, _)| *own > depth);
        while self.returned.pop_if(|(own, _)| *own > depth).is_some() {}
        if let Some(running) = self.running.get_mut(frame.code.symbol.0 as usize) {
            *running = false;
        }
        self.scope_log.leave(depth + 1);
        if self.stack.len() > frame.stack_objects as usize {
            self.stack.truncate(frame.stack_objects as usize, memory);
        }
    }

    /// LangRef, `norecurse`: whether such a function has a frame.
    #[inline(always)]
    pub fn is_running(&self, function: SymbolId) -> bool {
        self.running.get(function.0 as usize) == Some(&true)
    }

    /// For the `norecurse` function that is about to get a frame.
    #[inline(always)]
    pub fn mark_running(&mut self, function: SymbolId) {
        let index = function.0 as usize;
        if self.running.len() <= index {
            self.make_room_for_symbol(index);
        }
        self.running[index] = true;
    }

    #[cold]
    #[inline(never)]
    fn make_room_for_symbol(&mut self, index: usize) {
        self.running.resize(index + 1, false);
    }

    /// For the frame that is about to be pushed.
    pub fn pass_variadic(&mut self, area: Lane) {
        self.variadic.push((self.depth() + 1, area));
    }

    /// The variadic arguments of the innermost frame.
    pub fn variadic_area(&self) -> Option<&Lane> {
        self.variadic.last().filter(|(depth, _)| *depth == self.depth()).map(|(_, area)| area)
    }

    /// The frame that is about to be pushed has to return this argument.
    pub fn expect_returned(&mut self, argument: Value) {
        self.returned.push((self.depth() + 1, argument));
    }

    /// What the innermost frame has to return, by its own promise and by that of its call.
    #[inline(always)]
    pub fn expected_results(&self) -> impl Iterator<Item = &Value> {
        self.returned.iter().rev().take_while(|(depth, _)| *depth == self.depth()).map(|(_, argument)| argument)
    }

    /// Whether a call in progress has promised to come back. `has_begun` is about the innermost frame's operation.
    pub fn must_return(&self, program: &Program, has_begun: bool) -> bool {
        let promises = |symbol| program.contract(symbol).is_ok_and(|own| own.willreturn);
        let call_promises =
            |call: &Call| call.contract.willreturn || matches!(call.callee, Callee::Direct(symbol) if promises(symbol));
        let mut under_way = self.frames.iter().rev().skip(usize::from(!has_begun));
        self.frames.iter().any(|frame| promises(frame.code.symbol))
            || under_way.any(|frame| matches!(&frame.op().kind, OpKind::Call(call) if call_promises(call)))
    }

    /// Starts afresh the alias scopes that a row of the innermost frame's code declares.
    #[inline(always)]
    pub fn declare_scopes(&mut self, row: usize) {
        self.scope_log.declare(&self.frames, row);
    }

    /// Whether a member of the innermost frame's alias scopes has been executed twice since they were declared.
    #[inline(always)]
    pub fn has_repeated_access(&self, member: usize) -> bool {
        self.scope_log.is_repeated(&self.frames, member)
    }

    /// Enters an access under the innermost frame's alias scopes, as [`ScopeLog::enter`] does.
    #[inline(always)]
    pub fn visit_scopes<R: Region>(&mut self, visit: Visit<R>, conflict: impl FnMut(R::Truth, bool)) {
        self.scope_log.enter(&self.frames, visit, conflict);
    }
}

/// Where machine code finds the fields.
#[cfg(native)]
pub mod layout {
    use std::mem::offset_of;

    use super::Thread;

    pub const FRAMES: usize = offset_of!(Thread, frames);
    pub const STACK: usize = offset_of!(Thread, stack);
    pub const SCOPE_LOG: usize = offset_of!(Thread, scope_log);
    pub const RUNNING: usize = offset_of!(Thread, running);
    pub const VARIADIC: usize = offset_of!(Thread, variadic);
    pub const RETURNED: usize = offset_of!(Thread, returned);
}
