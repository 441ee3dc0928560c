//! The world of one input, with a note of what was asked of it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use crate::compare::input::{Input, Slot};
use crate::compare::pair::Pair;
use crate::compare::world::concrete::Concrete;
use crate::compare::world::{Extent, Stage};
use crate::domain::Term;
use crate::memory::{Behaviour, Part, Place, Preparation, Question, World};

pub struct Watcher<'a> {
    pub(super) pair: &'a Pair,
    pub(super) world: Concrete<'a>,
    /// The objects whose addresses were needed.
    pub(super) mentioned: BTreeSet<u32>,
    /// The event, object and offset of each byte that was seen as unknown code had written it.
    pub(super) written: BTreeSet<(u32, u32, u64)>,
    /// The events that were seen to free an object.
    pub(super) freed: BTreeSet<(u32, u32)>,
    /// Shared, so that it can be read while a machine has the world.
    pub(super) lately: Rc<RefCell<Lately>>,
}

/// What was asked since it was last taken.
#[derive(Default)]
pub(super) struct Lately {
    /// The event, unless the call writes nothing, and how it ends.
    pub call: Option<(Option<u32>, Behaviour)>,
    pub result: Vec<Slot>,
    /// The object, offset and size of the last access.
    pub access: Option<(u32, u64, u64)>,
}

impl<'a> Watcher<'a> {
    pub fn new(pair: &'a Pair, input: Input) -> Self {
        let (mentioned, written, freed, lately) = Default::default();
        Self { pair, world: Concrete::fixed(pair, input), mentioned, written, freed, lately }
    }
}

fn numbers(terms: &[Term]) -> Vec<u64> {
    terms.iter().filter_map(Term::as_u64).collect()
}

impl World for Watcher<'_> {
    fn ask(&mut self, question: Question, arguments: &[Term], width: u32) -> Term {
        let answer = self.world.ask(question, arguments, width);
        let called = |event| {
            let behaviour = Behaviour::from_bits_truncate(answer.as_u64().unwrap_or(0) as u16);
            *self.lately.borrow_mut() = Lately { call: Some((event, behaviour)), ..Lately::default() };
        };
        match (question, &numbers(arguments)[..]) {
            (Question::Base, &[object]) => _ = self.mentioned.insert(object as u32),
            (Question::Lane(Place::Memory { epoch: epoch @ 1.. }, Part::Bits), &[object, offset]) => {
                self.written.insert((epoch - 1, object as u32, offset));
            }
            (Question::Frees { event }, &[object]) if answer.is_true() => _ = self.freed.insert((event, object as u32)),
            (Question::Behaviour { event }, _) => called(Some(event)),
            (Question::PureBehaviour { .. }, _) => called(None),
            _ => {}
        }
        answer
    }

    fn prepare(&mut self, preparation: Preparation) {
        let mut lately = self.lately.borrow_mut();
        match preparation {
            Preparation::Lane { place, arguments, ty, .. } if lately.call.is_some() => {
                let arguments = numbers(arguments);
                lately.result.push(Slot { place, width: ty.width, is_pointer: ty.is_pointer(), arguments });
            }
            Preparation::Extent { object, offset, size } => {
                lately.access = object.as_u64().zip(offset.as_u64()).map(|(id, offset)| (id as u32, offset, size));
            }
            _ => {}
        }
        self.world.prepare(preparation);
    }

    fn is_symbolic(&self) -> bool {
        false
    }

    fn global(&self, name: &str) -> u32 {
        self.world.global(name)
    }

    fn global_name(&self, id: u32) -> Option<&str> {
        self.world.global_name(id)
    }

    fn starts_initialized(&self, id: u32) -> bool {
        self.world.starts_initialized(id)
    }

    fn twins(&self, id: u32) -> &[u32] {
        self.world.twins(id)
    }
}

impl Stage for Watcher<'_> {
    fn extents(&self) -> Vec<Extent> {
        self.world.extents()
    }

    fn is_unreachable(&self, object: &Term) -> bool {
        self.world.is_unreachable(object)
    }
}
