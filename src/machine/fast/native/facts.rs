//! What the code so far has made sure of, which spares testing it again.
//!
//! All is forgotten where a handler may have run, and some of it where only the body of an access's handler may have.

use smallvec::SmallVec;

use super::compiler::Flag;
use super::formula::Formula;
use crate::lower::SymbolId;
use crate::machine::fast::gist::Gist;
use crate::machine::fast::instruction::{Detail, Instruction, Local};

/// How many objects the code keeps at hand, and how many slots are remembered.
pub const OBJECTS: usize = 13;
const SLOTS: usize = 48;

/// Of the lane in a slot.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Known {
    pub is_defined: bool,
    /// Whether its tag is zero.
    pub is_number: bool,
    pub constant: Option<u32>,
    /// Which of the objects at hand is that of its provenance. For a pointer from `inttoptr` it is some exposed one.
    pub object: Option<u8>,
}

impl Known {
    pub const DEFINED: Self = Self { is_defined: true, is_number: false, constant: None, object: None };
    pub const NUMBER: Self = Self { is_number: true, ..Self::DEFINED };
}

/// An object, as the pointers with one tag reach it.
#[derive(Clone, Copy, Default)]
pub struct Reached {
    pub global: Option<SymbolId>,
    /// Whether they may read it, and write it.
    pub admits: [bool; 2],
}

#[derive(Clone, Default)]
pub struct Facts {
    /// The newest last.
    slots: SmallVec<[(Local, Known); 8]>,
    pub objects: [Reached; OBJECTS],
    next_object: u8,
    pub has_counted_store: bool,
    pub in_rax: Option<Formula>,
    /// A slot whose truth is in the processor's flags.
    pub in_flags: Option<(Local, Flag)>,
}

impl Facts {
    pub fn of(&self, slot: Local) -> Known {
        self.slots.iter().rfind(|(own, _)| *own == slot).map_or(Known::default(), |(_, known)| *known)
    }

    pub fn set(&mut self, slot: Local, known: Known) {
        self.slots.retain(|(own, _)| *own != slot);
        if self.slots.len() == SLOTS {
            self.slots.remove(0);
        }
        self.slots.push((slot, known));
    }

    /// Those that outlast a jump.
    pub fn at_rest(&self) -> Self {
        Self { in_rax: None, in_flags: None, ..self.clone() }
    }

    /// Those that outlast the body of an access's handler, which makes, moves and ends no object.
    pub fn past_body(&self, at: &Instruction) -> Option<Self> {
        let results = match (at.gist, &at.detail) {
            (Gist::Load { .. }, Detail::Transfer(transfer)) => transfer.count.into(),
            (Gist::Store { .. } | Gist::VisitScopes, _) => 0,
            _ => return None,
        };
        let mut lasting = self.at_rest();
        lasting.slots.retain(|(slot, _)| (0..results).all(|lane| *slot != at.slots[0].plus(lane)));
        lasting.objects.iter_mut().for_each(|object| object.admits = [false; 2]);
        Some(lasting)
    }

    /// Those that the code for the same instruction has left as they were. It finds one object at most.
    pub fn shared_with(mut self, later: &Self) -> Self {
        self.slots.retain(|(slot, known)| later.of(*slot) == *known);
        if self.next_object != later.next_object {
            self.forget_object(self.next_object);
        }
        self
    }

    pub fn of_global(&self, symbol: SymbolId) -> Known {
        let object = self.objects.iter().position(|own| own.global == Some(symbol));
        Known { object: object.map(|object| object as u8), ..Known::DEFINED }
    }

    fn forget_object(&mut self, object: u8) {
        self.slots.iter_mut().for_each(|(_, known)| _ = known.object.take_if(|own| *own == object));
        self.objects[usize::from(object)] = Reached::default();
    }

    /// Makes room for the object of a pointer, in place of the oldest.
    pub fn add_object(&mut self, pointer: Local, global: Option<SymbolId>) -> u8 {
        let object = self.next_object;
        self.next_object = (object + 1) % OBJECTS as u8;
        self.forget_object(object);
        self.objects[usize::from(object)].global = global;
        self.set(pointer, Known { object: Some(object), ..Known::DEFINED });
        object
    }
}
