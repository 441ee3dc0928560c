//! The border with the caller and with unknown code.

pub mod escape;
pub mod pure_call;
pub mod unknown;

use crate::domain::Term;
use crate::machine::View;
use crate::machine::memory::Memory;
use crate::memory::{Life, Outside};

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

    pub fn output_bytes(&self) -> u64 {
        self.output_bytes
    }

    pub fn count_output(&mut self, bytes: u64) {
        self.output_bytes += bytes;
    }
}
