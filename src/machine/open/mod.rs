//! The border with the caller and with unknown code.

mod callback;
mod dead_arguments;
pub mod errno;
pub mod escape;
mod initializes;
mod passing;
pub mod pure_call;
pub mod racing;
pub mod shared;
mod terms;
pub mod unknown;
pub mod unordered;
mod volatile;

use crate::domain::Term;
use crate::machine::View;
use crate::machine::memory::Memory;
use crate::memory::{FIRST_STREAM_EVENT, Life, Outside, Reach, Tag, Value};

/// What has passed between the execution and the world.
#[derive(Clone, Default)]
pub struct OpenState {
    view: View,
    /// Where the pointer arguments of the outermost call point: an object and an offset.
    arguments: Vec<(Term, Term)>,
    /// The objects that stay dereferenceable for the whole call.
    pinned: Vec<Term>,
    output_bytes: u64,
    /// How many events may have changed the state that only unknown code sees.
    own_state_writes: u64,
    /// Each heap object that may lie where one of the world's did, with how many of those were freed by then.
    successors: Vec<(Tag, usize)>,
    suspended: Option<callback::Suspended>,
    jump_target: Option<callback::JumpTarget>,
    /// Whether the result of the call that is about to end is one that the optimizer may know better.
    forgets_result: bool,
    /// The last value that a volatile load gave, and that memory did not hold.
    surprise: Option<Value>,
}

impl OpenState {
    /// The memory that is visible from outside now.
    pub fn view(&self, memory: &Memory) -> View {
        let mut view = self.view.clone();
        for escaped in &mut view.escaped {
            escaped.alive = memory[escaped.tag].life == Life::Alive;
        }
        view
    }

    /// The bytes of the world's objects and of the escaped ones.
    pub fn bytes(&self) -> &Outside {
        &self.view.bytes
    }

    pub fn bytes_mut(&mut self) -> &mut Outside {
        &mut self.view.bytes
    }

    /// Frees one of the world's objects.
    pub fn free(&mut self, id: Term) {
        self.view.freed.push(id);
    }

    pub fn note_heap_object(&mut self, tag: Tag) {
        self.successors.extend((!self.view.freed.is_empty()).then_some((tag, self.view.freed.len())));
    }

    /// The world's objects that were freed before this one was allocated.
    pub fn freed_before(&self, tag: Tag) -> &[Term] {
        let count = self.successors.iter().find(|(own, _)| *own == tag).map_or(0, |(_, count)| *count);
        &self.view.freed[..count]
    }

    pub fn forget_result(&mut self) {
        self.forgets_result = true;
    }

    pub fn is_result_forgotten(&mut self) -> bool {
        std::mem::take(&mut self.forgets_result)
    }

    /// Writing to a stream changes its object, of which glibc's inline functions read some.
    pub fn touch_stream(&mut self, object: Term) {
        let event = FIRST_STREAM_EVENT + (self.output_bytes % u64::from(FIRST_STREAM_EVENT / 2)) as u32;
        self.view.bytes.let_call_write(event, Reach::only(object));
    }

    pub fn output_bytes(&self) -> u64 {
        self.output_bytes
    }

    pub fn count_output(&mut self, bytes: u64) {
        self.output_bytes += bytes;
    }
}
