//! LangRef, "Volatile Memory Accesses": each is an event, and a load gives what the world says.

use crate::domain::Term;
use crate::ir::Access as Mode;
use crate::lower::{Access, LaneKind};
use crate::machine::instructions::pointer::local_tags;
use crate::machine::memory::access::{Demand, Place as Bytes};
use crate::machine::{Event, Machine, VolatileForm};
use crate::memory::{Behaviour, Byte, Lane, Place, Question, Tag, Value, encode};
use crate::rules::memory::is_misaligned;
use crate::rules::{Domain, Ub};
use crate::stop::{Step, Stop};

impl Machine<'_> {
    /// Whether it goes to an address where there need be no memory. It has to be aligned all the same.
    pub(in crate::machine) fn is_device(&mut self, access: &Access, pointer: &Lane) -> Step<bool> {
        if !matches!(pointer.provenance.as_tag(), Some(Tag::NONE | Tag::WILDCARD)) {
            return Ok(false);
        }
        let address = self.require_defined(pointer, Ub::UndefinedAddress)?.bits;
        self.ub_if(&is_misaligned(&address, access.align), Ub::Misaligned).map(|()| true)
    }

    /// It returns the number of the event.
    fn volatile_event(&mut self, pointer: &Lane, size: u64, form: VolatileForm, stored: Option<Value>) -> Step<u32> {
        let pointer = self.require_defined(pointer, Ub::UndefinedAddress)?;
        for tag in stored.iter().flatten().flat_map(|lane| local_tags(&lane.provenance)).collect::<Vec<_>>() {
            self.give_out(tag)?;
        }
        let (site, escaped, event) = (self.site(), self.state.view().escaped, self.state.path.next_event());
        let pointer = local_tags(&pointer.provenance).is_empty().then_some(pointer);
        self.state.path.add_event(Event::Volatile { site, pointer, size, form, stored, escaped });
        Ok(event)
    }

    pub(in crate::machine) fn volatile_load(&mut self, access: &Access, pointer: &Lane) -> Step<Value> {
        let is_memory = !self.is_device(access, pointer)?;
        let place = is_memory.then(|| self.locate(pointer, Demand::of(access, Mode::READ))).transpose()?;
        let event = self.volatile_event(pointer, access.shape.size, form(access), None)?;
        let value =
            self.value_from_world(|lane| Place::Answer { event, lane }, &[], &access.shape, &access.promises)?;
        if let Some(place) = place.filter(|_| !self.world().is_symbolic()) {
            let given =
                encode(&access.shape, &value, self.program.big_endian(), &mut |width| self.state.names.loose(width));
            if self.peek(&place)? != given {
                self.state.records.note_surprising_load(&place);
                if self.options.forgets {
                    self.state.open.surprise = Some(value.clone());
                    self.poke(&place, &vec![Byte::Poison; given.len()])?;
                }
            }
        }
        Ok(value)
    }

    /// The optimizer drops a plain store that puts back what a volatile load has given.
    pub(in crate::machine) fn forget_stored_surprise(&mut self, place: &Bytes, value: &Value) -> Step {
        if self.state.open.surprise.as_ref() == Some(value) && self.was_surprising(place) {
            self.poke(place, &vec![Byte::Poison; place.size as usize])?;
        }
        Ok(())
    }

    pub(in crate::machine) fn volatile_store(&mut self, access: &Access, pointer: &Lane, value: &Value) -> Step {
        let event = self.volatile_event(pointer, access.shape.size, form(access), Some(value.clone()))?;
        self.may_never_return(event)
    }

    /// For one side of a volatile `llvm.memcpy` or its kin.
    pub(in crate::machine) fn volatile_block(&mut self, pointer: &Lane, size: u64, writes: bool) -> Step {
        let event = self.volatile_event(pointer, size, VolatileForm::Block { writes }, None)?;
        if writes { self.may_never_return(event) } else { Ok(()) }
    }

    fn may_never_return(&mut self, event: u32) -> Step {
        let behaviour: Term =
            self.ask_behaviour(Question::Behaviour { event }, &[], Behaviour::empty(), Behaviour::empty());
        if self.decide(&Behaviour::NEVER_RETURNS.within(&behaviour))? { Err(Stop::Diverge) } else { Ok(()) }
    }
}

fn form(access: &Access) -> VolatileForm {
    let has_floats = access.shape.lanes.iter().any(|lane| matches!(lane.kind, LaneKind::Float(_)));
    if has_floats { VolatileForm::Float } else { VolatileForm::Integer }
}
