//! LangRef, "Volatile Memory Accesses": each is an event, and a load gives what the world says.

use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::ir::Access as Mode;
use crate::lower::{Access, LaneKind, Promises};
use crate::machine::instructions::pointer::local_tags;
use crate::machine::memory::access::{Demand, Holder, Place as Bytes};
use crate::machine::{Event, Machine, VolatileForm};
use crate::memory::{Behaviour, Byte, Lane, Place, Question, Tag, Trait, Value, encode};
use crate::rules::memory::is_misaligned;
use crate::rules::{Domain, Ub};
use crate::stop::{Step, Stop};

impl Machine<'_> {
    /// Whether it goes to an address where there need be no memory. It has to be aligned all the same.
    pub(in crate::machine) fn is_device(&mut self, pointer: &Lane, align: u64) -> Step<bool> {
        let pointer = self.require_defined(pointer, Ub::UndefinedAddress)?;
        let leaf = self.resolve(&pointer.provenance)?;
        let is_bare = Term::truth(matches!(leaf.as_tag(), Some(Tag::NONE | Tag::WILDCARD)));
        if !self.decide(&leaf.outside_id().map_or(is_bare, |id| id.is_zero()))? {
            return Ok(false);
        }
        self.ub_if(&is_misaligned(&pointer.bits, align), Ub::Misaligned).map(|()| true)
    }

    /// The same for a copy, a fill or an update. Here it reads zeros from a device and treats memory as a plain access
    /// would, which is one of the things that it may do. A proof has to allow for all, as the simulation does.
    pub(in crate::machine) fn is_device_on_this_run(&mut self, pointer: &Lane, align: u64) -> Step<bool> {
        if self.world().is_symbolic() {
            self.note(Caveat::VolatileEffects);
        }
        self.is_device(pointer, align)
    }

    /// It returns the number of the event.
    fn volatile_event(
        &mut self,
        pointer: &Lane,
        (size, form): (u64, VolatileForm),
        stored: Option<Value>,
        held: Vec<Byte>,
    ) -> Step<u32> {
        let pointer = self.require_defined(pointer, Ub::UndefinedAddress)?;
        // A proof has to cover the load that gives back the pointer that memory holds.
        let may_come_back = held.iter().filter(|_| self.world().is_symbolic()).map(Byte::provenance);
        let shown = stored.iter().flatten().map(|lane| lane.provenance.clone()).chain(may_come_back);
        for tag in shown.flat_map(|provenance| local_tags(&provenance)).collect::<Vec<_>>() {
            self.give_out(tag)?.kept = Term::truth(true);
        }
        let (site, escaped, event) = (self.site(), self.state.view().escaped, self.state.path.next_event());
        let pointer = local_tags(&pointer.provenance).is_empty().then_some(pointer);
        self.state.path.add_event(Event::Volatile { site, pointer, size, form, stored, held, escaped });
        Ok(event)
    }

    pub(in crate::machine) fn volatile_load(&mut self, access: &Access, pointer: &Lane) -> Step<Value> {
        let is_memory = !self.is_device(pointer, access.align)?;
        let place = is_memory.then(|| self.locate(pointer, Demand::of(access, Mode::READ))).transpose()?;
        let held = place.as_ref().map(|place| self.peek(place)).transpose()?.unwrap_or_default();
        let event = self.volatile_event(pointer, outline(access), None, held.to_vec())?;
        self.let_device_write(event, access, place.as_ref())?;
        let value =
            self.value_from_world(|lane| Place::Answer { event, lane }, &[], &access.shape, &access.promises)?;
        if let Some(place) = place.filter(|_| !self.world().is_symbolic()) {
            let given =
                encode(&access.shape, &value, self.program.big_endian(), &mut |width| self.state.names.loose(width));
            if held != given {
                self.state.records.note_surprising_load(&place);
                if self.options.forgets {
                    self.state.open.surprise = Some(value.clone());
                    self.poke(&place, &vec![Byte::Poison; given.len()])?;
                }
            }
        }
        Ok(value)
    }

    /// The access may change its own bytes, where a store could. Only a proof has to allow for that.
    fn let_device_write(&mut self, event: u32, access: &Access, place: Option<&Bytes>) -> Step {
        let Some(place) = place.filter(|_| self.world().is_symbolic()) else { return Ok(()) };
        let is_writable = match &place.holder {
            Holder::Local(tag) => Term::truth(self.state.memory[*tag].writable),
            Holder::Outside(id) => self.world().has(id, Trait::ReadOnly).not(),
        };
        let behaviour = self.ask_behaviour(Question::Behaviour { event }, &[], Behaviour::empty(), Behaviour::empty());
        let writes = is_writable.and(&Behaviour::WRITES.within(&behaviour));
        let loaded_lanes = access.shape.lanes.len() as u32;
        let origin = |lane| Place::Answer { event, lane: loaded_lanes + lane };
        let value = self.value_from_world(origin, &[], &access.shape, &Promises::default())?;
        let mut bytes = self.peek(place)?;
        self.replace_bytes_if(&writes, &mut bytes, &access.shape, &value);
        self.poke(place, &bytes)
    }

    /// The optimizer drops a plain store that puts back what a volatile load has given.
    pub(in crate::machine) fn forget_stored_surprise(&mut self, place: &Bytes, value: &Value) -> Step {
        if self.state.open.surprise.as_ref() == Some(value) && self.was_surprising(place) {
            self.poke(place, &vec![Byte::Poison; place.size as usize])?;
        }
        Ok(())
    }

    /// After the value has been written to `place`, where there is memory.
    pub(in crate::machine) fn volatile_store(
        &mut self,
        access: &Access,
        pointer: &Lane,
        place: Option<&Bytes>,
        value: &Value,
    ) -> Step {
        let event = self.volatile_write(access, pointer, place, value)?;
        let behaviour = self.ask_behaviour(Question::Behaviour { event }, &[], Behaviour::empty(), Behaviour::empty());
        if self.decide(&Behaviour::NEVER_RETURNS.within(&behaviour))? { Err(Stop::Diverge) } else { Ok(()) }
    }

    /// The same for an update, which comes back like any volatile access but a `store`. It returns the number of the event.
    pub(in crate::machine) fn volatile_write(
        &mut self,
        access: &Access,
        pointer: &Lane,
        place: Option<&Bytes>,
        value: &Value,
    ) -> Step<u32> {
        let event = self.volatile_event(pointer, outline(access), Some(value.clone()), Vec::new())?;
        self.let_device_write(event, access, place).map(|()| event)
    }

    pub(in crate::machine) fn volatile_fill(&mut self, target: &Lane, byte: &Lane, size: u64) -> Step {
        if !self.is_device_on_this_run(target, 1)? {
            self.fill(target, byte, size)?;
        }
        self.volatile_block_write(target, size, Some(Value::from_iter([byte.clone()])))
    }

    pub(in crate::machine) fn volatile_copy(
        &mut self,
        target: &Lane,
        source: &Lane,
        size: u64,
        may_overlap: bool,
    ) -> Step {
        let [to_memory, from_memory] =
            [!self.is_device_on_this_run(target, 1)?, !self.is_device_on_this_run(source, 1)?];
        let mut held = Vec::new();
        if from_memory {
            let place = self.locate_for_call(source, Demand::read(size))?;
            self.require_room(size.saturating_mul(size_of::<Byte>() as u64))?;
            held = self.peek(&place)?.to_vec();
        }
        match (to_memory, from_memory) {
            (true, true) => self.copy(target, source, size, may_overlap)?,
            (true, false) => self.fill(target, &Lane::constant(8, 0), size)?,
            (false, _) => {}
        }
        self.volatile_event(source, (size, VolatileForm::Block { writes: false }), None, held)?;
        self.volatile_block_write(target, size, None)
    }

    /// For a pattern or a matrix. The event shows a change to it, which the caveat keeps from being judged.
    pub(in crate::machine) fn note_volatile_block(
        &mut self,
        is_volatile: &Lane,
        pointer: &Lane,
        size: u64,
        stored: Option<&Value>,
    ) -> Step {
        if is_volatile.bits.is_true() {
            self.state.path.interact();
            if self.world.is_some() && size > 0 {
                self.note(Caveat::VolatileBlock);
                let form = VolatileForm::Block { writes: stored.is_some() };
                self.volatile_event(pointer, (size, form), stored.cloned(), Vec::new())?;
            }
        }
        Ok(())
    }

    fn volatile_block_write(&mut self, target: &Lane, size: u64, byte: Option<Value>) -> Step {
        self.volatile_event(target, (size, VolatileForm::Block { writes: true }), byte, Vec::new()).map(drop)
    }
}

fn outline(access: &Access) -> (u64, VolatileForm) {
    let has_floats = access.shape.lanes.iter().any(|lane| matches!(lane.kind, LaneKind::Float(_)));
    (access.shape.size, if has_floats { VolatileForm::Float } else { VolatileForm::Integer })
}
