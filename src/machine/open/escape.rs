//! The border with the world: values that come in, and local objects that get out.

use std::collections::VecDeque;

use crate::budget::Cap;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::lower::{Contract, LaneType, Promises, Shape};
use crate::machine::choices::undef::{one_object, without_undef};
use crate::machine::instructions::pointer::local_tags;
use crate::machine::memory::access::Holder;
use crate::machine::{Escaped, Machine, View};
use crate::memory::{
    Allocator, Behaviour, Byte, FIRST_ESCAPED, ID_WIDTH, Lane, Life, ObjectKind, Part, Place, Preparation, Provenance,
    Question, Tag, Value, World,
};
use crate::rules::{Domain, Ub};
use crate::stop::{Step, Stop};

impl<'a> Machine<'a> {
    /// The memory that the caller and unknown code can see.
    pub fn view(&self) -> View {
        self.state.view()
    }

    pub(in crate::machine) fn world(&mut self) -> &mut (dyn World + 'a) {
        self.world.as_deref_mut().expect("only a world has outside objects and unknown code")
    }

    /// A concrete world takes no symbolic question.
    pub(in crate::machine) fn askable(&mut self, term: &Term) -> Step<Term> {
        if self.world.as_ref().is_some_and(|world| !world.is_symbolic()) {
            Ok(self.concretize(term)?.into())
        } else {
            Ok(term.clone())
        }
    }

    /// The address and size of the object that the world calls `id`, which may be an escaped one.
    pub(in crate::machine) fn outside_extent(&mut self, id: &Term) -> (Term, Term) {
        let (mut base, mut size) = (Term::zero(64), Term::zero(64));
        if !id.sign_bit().is_true() {
            (base, size) = (self.world().base(id), self.world().size(id));
        }
        for (own, escaped) in (FIRST_ESCAPED..).zip(&self.state.open.view.escaped) {
            let is_it = id.equals(&id.like(own.into()));
            (base, size) =
                (is_it.select(&escaped.address, &base), is_it.select(&size.like(escaped.size.into()), &size));
        }
        (base, size)
    }

    pub(in crate::machine) fn outside_holder(&mut self, id: Term) -> Step<Holder> {
        for index in 0..self.state.open.view.escaped.len() {
            let escaped = self.state.open.view.escaped[index].clone();
            if self.decide(&id.equals(&id.like((FIRST_ESCAPED + index as u32).into())))? {
                self.ub_if(&escaped.kept.not(), Ub::UnknownCallee)?;
                return Ok(Holder::Local(escaped.tag));
            }
        }
        Ok(Holder::Outside(id))
    }

    pub(in crate::machine) fn is_freed(&mut self, id: &Term) -> Term {
        self.world.as_deref_mut().map_or(Term::truth(false), |world| self.state.open.view.is_freed(world, id))
    }

    pub(in crate::machine) fn outside_pointer(&mut self, id: Term, offset: &Term) -> Step<Lane> {
        let (base, size) = self.outside_extent(&id);
        let width = offset.width();
        if width != self.program.pointer_width() {
            self.note(Caveat::SeveralPointerWidths);
            if width < 64 && base.add(&size).as_u64().is_some_and(|end| end >> width != 0) {
                return Err(Stop::unsupported("an object in an address space with narrower pointers"));
            }
        }
        Ok(Lane::pointer(base.trunc(width).add(offset), Provenance::outside(id)))
    }

    /// A lane that is never poison or undef.
    pub(in crate::machine) fn defined_from_world(&mut self, place: Place, ty: LaneType) -> Step<Lane> {
        let lane = self.lane_from_world(place, &[], ty, &Promises { noundef: true, ..Promises::default() })?;
        Ok(Lane::pointer(without_undef(&lane.bits), one_object(&lane.provenance)))
    }

    pub(in crate::machine) fn lane_from_world(
        &mut self,
        place: Place,
        arguments: &[Term],
        ty: LaneType,
        promises: &Promises,
    ) -> Step<Lane> {
        let escaped = self.state.open.view.escaped.iter().take_while(|escaped| escaped.kept.is_true()).count() as u32;
        self.world().prepare(Preparation::Lane { place, arguments, ty, promises, escaped });
        let (world, names) = (self.world.as_deref_mut().expect("a lane comes from a world"), &mut self.state.names);
        let (bits, member) = world.bits(place, arguments, ty.width, &mut |width| names.loose(width));
        let mut lane = Lane::defined(bits);
        let poison = world.ask(Question::Lane(place, Part::Poison), arguments, 1);
        if ty.is_pointer() {
            let id = self.world().object(place, arguments);
            if matches!(place, Place::Argument { .. }) {
                self.state.open.arguments.push((id.clone(), without_undef(&lane.bits).resize(64, false)));
                self.state
                    .open
                    .pinned
                    .extend((promises.dereferenceable + promises.dereferenceable_or_null > 0).then(|| id.clone()));
            }
            lane = self.outside_pointer(id.clone(), &lane.bits)?;
            lane.provenance = self.world().provenance(place, id, member);
        }
        Ok(lane.poison_if(&poison))
    }

    pub(in crate::machine) fn value_from_world(
        &mut self,
        place: impl Fn(u32) -> Place,
        arguments: &[Term],
        shape: &Shape,
        promises: &Promises,
    ) -> Step<Value> {
        let mut value = Value::with_capacity(shape.lanes.len());
        for (lane, ty) in (0..).zip(&shape.lanes) {
            value.push(self.lane_from_world(place(lane), arguments, *ty, promises)?);
        }
        self.normalize(value)
    }

    /// The named arguments, and for a variadic function a pointer to the others.
    pub(in crate::machine) fn arguments_from_world(&mut self, contract: &Contract) -> Step<(Vec<Value>, Option<Lane>)> {
        let mut arguments = Vec::with_capacity(contract.parameters.len());
        for (index, parameter) in (0..).zip(&contract.parameters) {
            let own = &parameter.promises;
            let copied =
                |(size, _): (u64, u64)| Promises { dereferenceable: own.dereferenceable.max(size), ..own.clone() };
            let promises = parameter.byval.map(copied);
            arguments.push(self.value_from_world(
                |lane| Place::Argument { index, lane },
                &[],
                &parameter.shape,
                promises.as_ref().unwrap_or(own),
            )?);
        }
        if !contract.variadic {
            return Ok((arguments, None));
        }
        let (place, ty) = (
            Place::Argument { index: contract.fixed as u32, lane: 0 },
            LaneType::pointer(self.program.pointer_width()),
        );
        let promises = Promises { dereferenceable: 64, align: 16, fresh: true, ..Promises::default() };
        Ok((arguments, Some(self.lane_from_world(place, &[], ty, &promises)?)))
    }

    /// Gives a local object a name in the world, and moves its bytes there.
    pub(in crate::machine) fn escape(&mut self, tag: Tag) -> Step<u32> {
        self.observe_object(tag)?;
        let object = self
            .state
            .memory
            .get_mut(tag)
            .ok_or_else(|| Stop::unsupported("a pointer to an object that is long dead gets out"))?;
        if let Some(id) = object.escaped {
            return Ok(id);
        }
        let view = &mut self.state.open.view;
        if view.escaped.len() == Cap::EscapedObjects.count() {
            return Err(Cap::EscapedObjects.into());
        }
        if object.size > Cap::EscapedBytes.value() {
            return Err(Cap::EscapedBytes.into());
        }
        let id = FIRST_ESCAPED + view.escaped.len() as u32;
        object.escaped = Some(id);
        let allocator = match object.kind {
            ObjectKind::Stack => None,
            ObjectKind::Heap(own) => Some(own),
            ObjectKind::Global(_) | ObjectKind::Static => Some(Allocator::Malloc),
        };
        view.escaped.push(Escaped {
            tag: object.tag,
            site: object.site,
            address: object.address(),
            size: object.size,
            alive: true,
            allocator,
            kept: Term::truth(false),
            lent: true,
        });
        let blank = object.contents.blank();
        view.bytes.reset(id, blank.clone());
        let mut held = Vec::new();
        for offset in (0..object.contents.len()).filter(|_| object.life == Life::Alive) {
            let byte = object.contents.get(offset);
            if byte != blank {
                held.extend(Some(byte.provenance()).filter(|own| !own.is_none() && held.last() != Some(own)));
                view.bytes.write(&Term::constant(ID_WIDTH, id.into()), &Term::constant(64, offset as u128), &[byte]);
            }
        }
        held.iter().for_each(|provenance| self.note_shared_pointer(provenance));
        self.publish_types(tag);
        Ok(id)
    }

    /// Lets a local object escape with no promise that it will not be kept.
    pub(in crate::machine) fn give_out(&mut self, tag: Tag) -> Step<&mut Escaped> {
        let index = (self.escape(tag)? - FIRST_ESCAPED) as usize;
        let escaped = &mut self.state.open.view.escaped[index];
        escaped.lent = false;
        Ok(escaped)
    }

    /// Lets escape each local object that a pointer in readable memory leads to.
    ///
    /// It returns the pointers that it found, each with the condition under which it can be read.
    pub(in crate::machine) fn escape_reachable(
        &mut self,
        reaches: &dyn Fn(&mut Self, &Term) -> Term,
    ) -> Step<Vec<(Provenance, Term)>> {
        let (mut found, mut seen) = (Vec::new(), Vec::new());
        loop {
            let matters = |byte: &Byte| {
                !byte
                    .provenance()
                    .fold(&mut |leaf| Term::truth(leaf.loan() != 0 || leaf.as_tag().is_some_and(Tag::is_local)))
                    .is_false()
            };
            let stores = self
                .state
                .open
                .view
                .bytes
                .stores()
                .filter(|(.., byte)| matters(byte))
                .map(|(id, offset, _)| (id, offset));
            let mut pending: VecDeque<(Term, Term)> = stores.filter(|place| !seen.contains(place)).collect();
            pending.make_contiguous().sort_by_key(|(id, offset)| (id.as_u64(), offset.as_u64()));
            let known = seen.len();
            for (id, offset) in pending {
                let reached = reaches(self, &id);
                if reached.is_false() || seen.contains(&(id.clone(), offset.clone())) {
                    continue;
                }
                let (world, state) =
                    (self.world.as_deref_mut().expect("there is a world to escape to"), &mut self.state);
                let provenance =
                    state.open.view.bytes.read(world, &id, &offset, &mut |width| state.names.loose(width)).provenance();
                for tag in local_tags(&provenance) {
                    let points_there = provenance.fold(&mut |leaf| {
                        Term::truth(leaf.as_tag().is_some_and(|own| own.with_loan(0) == tag.with_loan(0)))
                    });
                    let escaped = self.give_out(tag)?;
                    escaped.kept = escaped.kept.or(&reached.and(&points_there));
                }
                found.push((provenance, reached));
                seen.push((id, offset));
            }
            if seen.len() == known {
                return Ok(found);
            }
        }
    }

    /// What the caller gets at the end of the outermost call.
    pub(in crate::machine) fn hand_back(&mut self, value: Value) -> Step<Value> {
        let has_pointers = value.iter().any(|lane| !lane.provenance.is_none());
        if self.world.is_none()
            || !has_pointers && self.state.open.bytes().is_untouched() && !self.state.memory.has_exposed()
        {
            return Ok(value);
        }
        for tag in value.iter().flat_map(|lane| local_tags(&lane.provenance)).collect::<Vec<_>>() {
            self.give_out(tag)?.kept = Term::truth(true);
        }
        let found = self.escape_reachable(&|machine, id| {
            let view = machine.state.view();
            view.is_usable(machine.world(), id)
        })?;
        if self.state.memory.exposed().any(|object| object.escaped.is_none() && object.life == Life::Alive) {
            self.note(Caveat::ExposedToCaller);
        }
        for (provenance, reached) in found {
            self.ub_if(&reached.and(&self.is_captured(&provenance)), Ub::Captures)?;
        }
        Ok(value)
    }

    pub(in crate::machine) fn ask_behaviour(
        &mut self,
        question: Question,
        arguments: &[Term],
        required: Behaviour,
        forbidden: Behaviour,
    ) -> Term {
        self.world().prepare(Preparation::Behaviour { question, required, forbidden });
        let behaviour = self.world().ask(question, arguments, Behaviour::WIDTH);
        // What never comes back does not unwind either.
        let without_unwinding = behaviour.and(&behaviour.like(Behaviour::UNWINDS.complement().bits().into()));
        Behaviour::NEVER_RETURNS.within(&behaviour).select(&without_unwinding, &behaviour)
    }
}
