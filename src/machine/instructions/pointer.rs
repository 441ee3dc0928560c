//! Pointer arithmetic, comparison and casts, and when they observe an address.
//!
//! An address that nothing observes cannot change what a program does, so the machine picks it.
//! Every operation whose result could depend on one must therefore call `observe`.

use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::ir::{Flags, IntPredicate};
use crate::machine::Machine;
use crate::machine::Observed;
use crate::machine::memory::Memory;
use crate::memory::{ID_WIDTH, Lane, Life, Object, Preparation, Provenance, Question, Tag};
use crate::rules::memory::offset_from;
use crate::rules::pointer::{Order, Placement, Walk, is_in_bounds, order};
use crate::rules::{Scalar, integer};
use crate::stop::{Cut, Step};

/// LangRef, `inttoptr`. The object is looked up when the pointer is used.
pub fn int_to_pointer(integer: &Lane, width: u32) -> Lane {
    let bits = integer.bits.resize(width, false);
    let tag = if bits.is_zero().is_true() { Tag::NONE } else { Tag::WILDCARD };
    Lane { bits, poison: integer.poison.clone(), provenance: Provenance::Known(tag) }
}

pub fn advanced(pointer: &Lane, bytes: u64) -> Lane {
    Lane { bits: pointer.bits.add(&pointer.bits.like(bytes.into())), ..pointer.clone() }
}

/// The objects of this execution that a pointer may be based on.
pub fn local_tags(provenance: &Provenance) -> Vec<Tag> {
    let mut tags = Vec::new();
    provenance.for_each_tag(&mut |tag| tags.extend(tag.is_local().then_some(tag)));
    tags
}

impl Memory {
    /// The local object of a pointer, with the pointer's offset in it.
    fn local_offset(&self, pointer: &Lane) -> Option<(&Object, Term)> {
        let object = self.get(pointer.provenance.as_tag().filter(|tag| tag.is_local())?)?;
        Some((object, offset_from(&pointer.bits, &object.address())))
    }

    pub fn placement(&self, pointer: &Lane) -> Placement<Tag> {
        match self.local_offset(pointer) {
            Some((object, offset)) => {
                Placement::in_object(object.tag, offset.as_u64(), object.size, object.life == Life::Alive)
            }
            None if pointer.provenance.is_none() && pointer.bits.is_zero().is_true() => Placement::Null,
            None => Placement::Unknown,
        }
    }

    /// Numbers that compare as the addresses do, if that is so wherever the objects lie.
    fn stand_ins(&self, predicate: IntPredicate, flags: Flags, a: &Lane, b: &Lane) -> Option<(Term, Term)> {
        Some(match order(predicate, flags, self.placement(a), self.placement(b))? {
            Order::Offsets => (self.local_offset(a)?.1, self.local_offset(b)?.1),
            Order::Less => (Term::truth(false), Term::truth(true)),
            Order::Greater => (Term::truth(true), Term::truth(false)),
        })
    }
}

impl Machine<'_> {
    pub(in crate::machine) fn observe(&mut self, provenance: &Provenance) -> Step {
        local_tags(provenance).into_iter().try_for_each(|tag| self.observe_object(tag))
    }

    pub(in crate::machine) fn observe_object(&mut self, tag: Tag) -> Step {
        self.state.path.note_observation(self.state.thread.site());
        let Some(object) = self.state.memory.get(tag) else {
            self.note(Caveat::LongDeadAddress);
            return Ok(());
        };
        if !object.chosen && self.chooser.restarts_for_address(object.site) {
            return Err(Cut::Restart.into());
        }
        if self.world.is_some() {
            let (address, size, freed) =
                (object.address(), object.size, self.state.open.freed_before(object.tag).to_vec());
            let reusable = freed.iter().map(|id| self.world().base(id)).collect();
            self.state.path.note_observed_object(Observed { address, size, reusable });
        }
        Ok(())
    }

    /// Lets a pointer from `inttoptr` reach the object.
    pub(in crate::machine) fn expose(&mut self, provenance: &Provenance) -> Step {
        if provenance.is_none() {
            return Ok(());
        }
        self.note_shared_pointer(provenance);
        for tag in local_tags(provenance) {
            self.observe_object(tag)?;
            self.state.memory.expose(tag);
        }
        Ok(())
    }

    /// LangRef, `ptrtoint` and `ptrtoaddr`.
    pub(in crate::machine) fn pointer_to_int(&mut self, pointer: &Lane, exposes: bool, width: u32) -> Step<Lane> {
        let function = self.symbol_behind(&pointer.provenance).filter(|own| self.program.function(*own).is_some());
        if let Some(function) = function.filter(|_| self.world.is_some())
            && self.symbol_pointer(function, 0, pointer.width())?.bits != pointer.bits
        {
            self.note(Caveat::BlockAddress);
        }
        if exposes {
            self.expose(&pointer.provenance)?;
        } else {
            self.observe(&pointer.provenance)?;
        }
        Ok(Scalar { bits: pointer.bits.resize(width, false), poison: pointer.poison.clone() }.into())
    }

    /// LangRef, `addrspacecast`, where all spaces see the same memory at the same addresses.
    pub(in crate::machine) fn cast_address_space(&mut self, pointer: &Lane, width: u32) -> Step<Lane> {
        if width != pointer.width() {
            self.observe(&pointer.provenance)?;
            self.note(Caveat::ResizingCast);
        }
        if self.world.is_some() {
            // Only a pointer to an object has to reach the same place. Null may become any address.
            let has_object = pointer.provenance.fold(&mut |leaf| match leaf.outside_id() {
                Some(id) => id.is_zero().not(),
                None => Term::truth(leaf.as_tag().is_some_and(Tag::is_local)),
            });
            self.state.path.doubt(has_object.or(&pointer.poison).not());
        }
        self.note(Caveat::AddressSpaceCast);
        // A narrow pointer has lost the high bits of its object's address, and gets them back.
        let (start, ..) = self.extent(&pointer.provenance, false);
        let widened = start.add(&offset_from(&pointer.bits, &start));
        let bits = if width > pointer.width() { &widened } else { &pointer.bits };
        Ok(Lane { bits: bits.trunc(width), ..pointer.clone() })
    }

    /// LangRef, `icmp`: pointers compare as their addresses do.
    pub(in crate::machine) fn compare_pointers(
        &mut self,
        predicate: IntPredicate,
        flags: Flags,
        a: &Lane,
        b: &Lane,
    ) -> Step<Lane> {
        let (left, right) = match self.state.memory.stand_ins(predicate, flags, a, b) {
            Some(pair) => pair,
            None => {
                self.observe(&a.provenance)?;
                self.observe(&b.provenance)?;
                (a.bits.clone(), b.bits.clone())
            }
        };
        let [left, right] = [(left, a), (right, b)].map(|(bits, lane)| Scalar { bits, poison: lane.poison.clone() });
        Ok(integer::compare(predicate, flags, &left, &right).into())
    }

    /// The same, where only the low `width` bits of a pointer are its address.
    pub(in crate::machine) fn compare_addresses(
        &mut self,
        predicate: IntPredicate,
        flags: Flags,
        [a, b]: [&Lane; 2],
        width: u32,
    ) -> Step<Lane> {
        let whole = self.compare_pointers(predicate, flags, a, b)?;
        if self.state.memory.stand_ins(predicate, flags, a, b).is_some() {
            return Ok(whole);
        }
        let [a, b] = [a, b].map(|pointer| pointer.scalar().with(pointer.bits.trunc(width)));
        let result = integer::compare(predicate, flags, &a, &b);
        // Objects are kept apart by all their bits, and may not be by these.
        self.state.path.doubt(result.bits.differs(&whole.bits));
        Ok(result.into())
    }

    /// LangRef, `getelementptr`.
    pub(in crate::machine) fn offset_pointer<'l>(
        &mut self,
        base: &Lane,
        indices: impl Iterator<Item = (&'l Lane, u64)>,
        flags: Flags,
        index_width: u32,
        null_is_valid: bool,
    ) -> Step<Lane> {
        let mut walk = Walk::new(&base.scalar(), flags, index_width);
        let mut stops = vec![walk.address.clone()];
        for (index, stride) in indices {
            walk.advance(&index.scalar(), stride);
            stops.push(walk.address.clone());
        }
        let result = Lane { provenance: base.provenance.clone(), ..walk.pointer(&base.bits).into() };
        if !flags.intersects(Flags::NUSW | Flags::NUW) || walk.moves.is_false() || result.poison.is_true() {
            return Ok(result);
        }
        let (start, size, unbounded) = self.extent(&base.provenance, null_is_valid);
        let mut inside = Term::truth(true);
        for stop in &stops {
            let offset = offset_from(stop, &start);
            inside = inside.and(&is_in_bounds(&offset, &size));
            if let (Some(world), Some(object)) = (&mut self.world, base.provenance.outside_id())
                && flags.contains(Flags::INBOUNDS)
            {
                world.prepare(Preparation::Extent { object: &object, offset: &offset, size: 0 });
            }
        }
        let (inside, unbounded) = match base.provenance.as_tag() {
            Some(Tag::WILDCARD) => match self.within_exposed(&stops) {
                (_, unknown) if unknown.is_true() && flags.contains(Flags::INBOUNDS) => self.within_given(&stops),
                known => known,
            },
            _ => (inside.and(&unbounded.not()), unbounded),
        };
        if !flags.contains(Flags::INBOUNDS) && !inside.is_true() {
            self.observe(&base.provenance)?;
        }
        if flags.contains(Flags::INBOUNDS) && !unbounded.is_false() {
            self.note(Caveat::InboundsOfInteger);
        }
        Ok(result.poison_if(&walk.breaks_bounds(&inside, &unbounded)))
    }

    /// For a pointer from `inttoptr`: whether one exposed object holds all the stops, and whether there is no telling.
    ///
    /// One that starts in no such object may be to a dead one, or to memory that the program did not allocate.
    fn within_exposed(&self, stops: &[Term]) -> (Term, Term) {
        let (mut inside, mut starts_inside) = (Term::truth(false), Term::truth(false));
        for object in self.state.memory.exposed_near(&stops[0]).into_iter().map(|tag| &self.state.memory[tag]) {
            let (size, offset) = (Term::constant(64, object.size.into()), |stop| offset_from(stop, &object.address()));
            inside = inside
                .or(&stops.iter().fold(Term::truth(true), |all, stop| all.and(&is_in_bounds(&offset(stop), &size))));
            starts_inside = starts_inside.or(&offset(&stops[0]).ult(&size));
        }
        let is_known = inside.or(&starts_inside.and(&Term::truth(self.world.is_none())));
        (inside, is_known.not())
    }

    /// The same for the object of a concrete input that the first stop is in.
    fn within_given(&mut self, stops: &[Term]) -> (Term, Term) {
        let unknown = (Term::truth(false), Term::truth(true));
        let is_known = stops.iter().all(|stop| stop.is_constant() && stop.width() == 64);
        let Some(world) = self.world.as_deref_mut().filter(|world| !world.is_symbolic() && is_known) else {
            return unknown;
        };
        let object = world.ask(Question::ObjectAt, &stops[..1], ID_WIDTH - 1).zext(ID_WIDTH);
        let (start, size) = (world.base(&object), world.size(&object));
        // The start of one object may be the end of another.
        if object.is_false() || start == stops[0] && stops.iter().any(|stop| stop.ult(&start).is_true()) {
            return unknown;
        }
        let offsets: Vec<Term> = stops.iter().map(|stop| offset_from(stop, &start)).collect();
        offsets.iter().for_each(|offset| world.prepare(Preparation::Extent { object: &object, offset, size: 1 }));
        (Term::truth(offsets.iter().all(|offset| is_in_bounds(offset, &size).is_true())), Term::truth(false))
    }

    /// The start and size of the object behind a pointer, and whether there is no telling.
    pub(in crate::machine) fn extent(&mut self, provenance: &Provenance, null_is_valid: bool) -> (Term, Term, Term) {
        match (provenance, provenance.outside_id()) {
            (Provenance::Either(either), _) => {
                let [a, b] = [&either.1, &either.2].map(|arm| self.extent(arm, null_is_valid));
                (either.0.select(&a.0, &b.0), either.0.select(&a.1, &b.1), either.0.select(&a.2, &b.2))
            }
            (_, Some(id)) => {
                let (start, size) = self.outside_extent(&id);
                (start, size, id.is_zero().and(&Term::truth(null_is_valid)))
            }
            (leaf, None) => {
                let tag = leaf.as_tag().expect("a leaf is local or outside");
                match self.state.memory.get(tag) {
                    Some(object) => (object.address(), Term::constant(64, object.size.into()), Term::truth(false)),
                    None => (Term::zero(64), Term::zero(64), Term::truth(tag != Tag::NONE || null_is_valid)),
                }
            }
        }
    }
}
