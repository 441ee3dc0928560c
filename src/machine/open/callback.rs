//! The ways back into the module that unknown code has besides returning: calling an exported function, and `longjmp`.
//!
//! Only a concrete world takes them. A symbolic one lets unknown code write every global, which covers the first.

use smallvec::smallvec;

use super::terms::Terms;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::ir::{Access as Mode, MemoryEffects};
use crate::lower::Shape;
use crate::machine::Machine;
use crate::machine::memory::access::{Holder, Place as Span};
use crate::memory::{Byte, Bytes, ID_WIDTH, Life, Place, Question, Tag, Value};
use crate::stop::Step;

/// A larger stack object is taken to have changed between `setjmp` and `longjmp`.
const MAX_REMEMBERED_BYTES: u64 = 4096;

/// An unknown call that waits for its callback.
#[derive(Clone)]
pub struct Suspended {
    /// That of the frame which made it.
    depth: usize,
    result: Value,
}

/// A call that may return again.
#[derive(Clone)]
pub struct JumpTarget {
    mark: u64,
    born: u64,
    shape: Shape,
    /// The stack objects of its frame, as they were when it first returned.
    slots: Vec<(Tag, Bytes)>,
}

impl Machine<'_> {
    /// Ends the unknown call at `event` with `result`, after the callback that the world may have it make.
    pub(super) fn return_from_unknown(&mut self, terms: &Terms, event: u32, result: Value) -> Step {
        if terms.any(|contract| contract.returns_twice) {
            self.remember_jump_target(&terms.call.result_shape)?;
        }
        let is_free = terms.memory() == MemoryEffects::ANY && !terms.any(|own| own.nocallback || own.nofree);
        if !is_free || terms.is_known || self.state.open.suspended.is_some() || self.world().is_symbolic() {
            return self.complete(result);
        }
        let (program, world) = (self.program, self.world());
        let id = world.ask(Question::Callback { event }, &[], ID_WIDTH).as_u64().unwrap_or(0);
        let Some(function) = world.global_name(id as u32).and_then(|name| program.named(name)) else {
            return self.complete(result);
        };
        let (contract, mut arguments) = (self.contract(function)?, Vec::new());
        for (index, parameter) in (0..).zip(&contract.parameters) {
            let place = |lane| Place::Callback { event, index, lane };
            arguments.push(self.value_from_world(place, &[], &parameter.shape, &parameter.promises)?);
        }
        self.check_arguments(contract, &mut arguments)?;
        self.state.open.suspended = Some(Suspended { depth: self.depth(), result });
        let (stack_objects, scopes) = (self.state.thread.stack().len(), self.state.records.loans().scopes.len());
        self.push_frame(function, arguments, stack_objects, scopes)
    }

    /// The result of the innermost frame's call, if that is unknown code whose callback has just ended.
    pub(in crate::machine) fn end_callback(&mut self) -> Option<Value> {
        let depth = self.depth();
        self.state.open.suspended.take_if(|call| call.depth == depth).map(|call| call.result)
    }

    fn remember_jump_target(&mut self, shape: &Shape) -> Step {
        self.note(Caveat::ReturnsTwice);
        let mut slots = Vec::new();
        for tag in self.state.thread.own_allocas().collect::<Vec<_>>() {
            let whole = self.whole_object(tag);
            slots.push((tag, if whole.size <= MAX_REMEMBERED_BYTES { self.peek(&whole)? } else { Bytes::new() }));
        }
        let target = JumpTarget { mark: self.mark_jump(), born: self.frame().born, shape: shape.clone(), slots };
        self.state.open.jump_target = Some(target);
        Ok(())
    }

    fn whole_object(&self, tag: Tag) -> Span {
        Span { holder: Holder::Local(tag), offset: Term::zero(64), size: self.state.memory[tag].size, loan: None }
    }

    /// Whether the unknown call at `event`, which does not come back, has gone on at a `returns_twice` call instead.
    pub(super) fn jumps_back(&mut self, terms: &Terms, event: u32) -> Step<bool> {
        let is_running = |target: &JumpTarget| self.state.thread.frames().iter().any(|frame| frame.born == target.born);
        let Some(target) = self.state.open.jump_target.clone().filter(is_running) else { return Ok(false) };
        let may_jump = !terms.any(|contract| contract.nocallback) && terms.memory().other.contains(Mode::READ);
        if !may_jump || self.world().is_symbolic() || !self.world().ask(Question::JumpsBack { event }, &[], 1).is_true()
        {
            return Ok(false);
        }
        // A slot may be kept in a register, so what was stored there since the first return is lost.
        for (tag, earlier) in &target.slots {
            if self.state.memory.get(*tag).is_some_and(|object| object.life == Life::Alive) {
                let whole = self.whole_object(*tag);
                let mut bytes = self.peek(&whole)?;
                for (index, byte) in bytes.iter_mut().enumerate() {
                    if earlier.get(index) != Some(byte) {
                        *byte = Byte::Undef;
                    }
                }
                self.poke(&whole, &bytes)?;
            }
        }
        let mut result: Value = smallvec![];
        for (lane, ty) in (0..).zip(&target.shape.lanes) {
            result.push(self.defined_from_world(Place::Answer { event, lane }, *ty)?);
        }
        self.state.open.suspended = None;
        self.long_jump(target.mark, result).map(|()| true)
    }
}
