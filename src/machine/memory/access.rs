//! Loads, stores and block operations, with the checks that each makes.

use std::sync::Arc;

use crate::budget::Cap;
use crate::domain::{Bits, Term};
use crate::ir::Access as Mode;
use crate::lower::{Access, Aliasing, LaneKind, OpKind, Promises, Shape};
use crate::machine::Machine;
use crate::memory::Contents;
use crate::memory::{
    Byte, Bytes, Lane, Life, ObjectKind, Preparation, Provenance, Question, Renaming, Tag, Trait, Value, decode, encode,
};
use crate::rules::memory::{is_misaligned, is_out_of_bounds, is_overlapping_copy, offset_from};
use crate::rules::{Domain, Ub};
use crate::stop::{Cut, Step, Stop};

/// The largest object that may be accessed at a symbolic offset.
const MAX_SYMBOLIC_OBJECT: u64 = 2048;

#[derive(Clone, Copy)]
pub struct Demand {
    pub size: u64,
    pub align: u64,
    /// Empty where the bytes only have to be there.
    pub mode: Mode,
    pub null_is_valid: bool,
    /// The rule to name in place of the usual ones.
    pub blame: Option<Ub>,
}

impl Demand {
    pub fn probe(size: u64) -> Self {
        Self { size, align: 1, mode: Mode::empty(), null_is_valid: false, blame: None }
    }

    pub fn read(size: u64) -> Self {
        Self { mode: Mode::READ, ..Self::probe(size) }
    }

    pub fn write(size: u64) -> Self {
        Self { mode: Mode::WRITE, ..Self::probe(size) }
    }

    pub fn of(access: &Access, mode: Mode) -> Self {
        Self { size: access.shape.size, align: access.align, mode, null_is_valid: access.null_is_valid, blame: None }
    }

    fn rule(&self, usual: Ub) -> Ub {
        self.blame.unwrap_or(usual)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Holder {
    Local(Tag),
    Outside(Term),
}

/// Bytes that are known to be in bounds.
#[derive(Clone, Debug)]
pub struct Place {
    pub holder: Holder,
    pub offset: Term,
    pub size: u64,
    /// The loan that the pointer was based on. One from `inttoptr` could be based on any.
    pub loan: Option<u32>,
}

impl<'p> Machine<'p> {
    /// LangRef, "Pointer Aliasing Rules" and "Object Lifetime".
    pub(in crate::machine) fn locate(&mut self, pointer: &Lane, demand: Demand) -> Step<Place> {
        if let Some(place) = self.locate_quickly(pointer, demand) {
            return Ok(place);
        }
        let pointer = self.require_defined(pointer, demand.rule(Ub::UndefinedAddress))?;
        let leaf = self.resolve(&pointer.provenance)?;
        let tag = leaf.as_tag().map(|tag| tag.with_loan(0));
        let is_bare = tag == Some(Tag::NONE) || leaf.outside_id().is_some_and(|id| id.as_u64().is_none());
        let by_address = tag == Some(Tag::WILDCARD)
            || demand.null_is_valid
                && is_bare
                && self.decide(&leaf.outside_id().map_or(Term::truth(true), |id| id.is_zero()))?;
        if !demand.null_is_valid && tag.is_none_or(|tag| !tag.is_local()) {
            self.ub_if(&pointer.bits.is_zero(), demand.rule(Ub::NullAccess))?;
        }
        let holder = match leaf.outside_id() {
            _ if by_address => self.holder_at(&pointer.bits, demand)?,
            Some(id) => self.outside_holder(id)?,
            None => Holder::Local(tag.filter(|tag| tag.is_local()).ok_or(demand.rule(Ub::NoProvenance))?),
        };
        let offset = match &holder {
            Holder::Local(tag) => self.check_local(*tag, &pointer.bits, demand)?,
            Holder::Outside(id) => self.check_outside(id, &pointer.bits, demand)?,
        };
        Ok(Place { holder, offset, size: demand.size, loan: (!by_address).then(|| leaf.loan()) })
    }

    /// Forks until there is one candidate.
    pub(in crate::machine) fn resolve(&mut self, provenance: &Provenance) -> Step<Provenance> {
        let Provenance::Either(either) = provenance else { return Ok(provenance.clone()) };
        let holds = self.decide(&either.0)?;
        self.resolve(if holds { &either.1 } else { &either.2 })
    }

    /// The same for a pointer that may be undef. The world keeps all its objects alike, so undef may pick among those.
    pub(in crate::machine) fn resolve_apart_from_locals(
        &mut self,
        provenance: &Provenance,
    ) -> Step<Option<Provenance>> {
        if provenance.has_loose_fork() {
            return Ok(None);
        }
        let leaf = self.resolve(provenance)?;
        let may_be_local = leaf.outside_id().is_some_and(|id| id.has_loose() && !id.sign_bit().is_false());
        Ok(Some(leaf).filter(|_| !may_be_local || self.state.view().escaped.is_empty()))
    }

    /// The exposed object that a pointer from `inttoptr` reaches.
    fn holder_at(&mut self, address: &Term, demand: Demand) -> Step<Holder> {
        for tag in self.state.memory.exposed_near(address) {
            let object = &self.state.memory[tag];
            let contains = offset_from(address, &object.address()).ult(&Term::constant(64, object.size.max(1).into()));
            if object.life == Life::Alive && self.decide(&contains)? {
                return Ok(Holder::Local(tag));
            }
        }
        if self.world.is_none() {
            return Err(demand.rule(Ub::NoProvenance).into());
        }
        let address = self.askable(&address.resize(64, false))?;
        Ok(Holder::Outside(
            self.world().ask(Question::ObjectAt, &[address], crate::memory::ID_WIDTH - 1).zext(crate::memory::ID_WIDTH),
        ))
    }

    fn check_local(&mut self, tag: Tag, address: &Term, demand: Demand) -> Step<Term> {
        let Some(object) = self.state.memory.get(tag).filter(|object| object.life != Life::Freed) else {
            let on_stack = self.state.memory.objects().kind(tag) == ObjectKind::Stack;
            return Err(demand.rule(if on_stack { Ub::UseAfterReturn } else { Ub::UseAfterFree }).into());
        };
        if let ObjectKind::Global(symbol) = object.kind
            && !self.program.global(symbol).is_defined()
        {
            return Err(Cut::Missing(self.program.global(symbol).name.to_string()).into());
        }
        let offset = offset_from(address, &object.address());
        let (size, align, writable, life) = (object.size, object.align, object.writable, object.life);
        self.check_bounds(&offset, &Term::constant(64, size.into()), demand)?;
        if demand.mode.contains(Mode::WRITE) {
            self.ub_if(&Term::truth(!writable), demand.rule(Ub::WriteToConstant))?;
            self.ub_if(&Term::truth(life == Life::Dormant), demand.rule(Ub::OutsideLifetime))?;
        }
        if self.state.memory[tag].guarded && !demand.mode.is_empty() {
            let start = self.concretize(&offset)?.low_u64();
            let broken = self.state.host().mappings().forbids(
                tag,
                start..start + demand.size,
                demand.mode.contains(Mode::WRITE),
            );
            broken.map_or(Ok(()), |rule| Err(demand.rule(rule)))?;
        }
        if demand.align > align {
            self.observe_object(tag)?;
        }
        self.check_alignment(if demand.align > align { address } else { &offset }, demand)?;
        let has_types =
            !offset.is_constant() && self.world.is_none() && self.state.memory[tag].contents.has_had_stamps();
        if size > MAX_SYMBOLIC_OBJECT
            || has_types
            || self.state.memory[tag].escaped.is_some() && !self.world().is_symbolic()
        {
            return Ok(self.concretize(&offset)?.into());
        }
        Ok(offset)
    }

    fn check_outside(&mut self, id: &Term, address: &Term, demand: Demand) -> Step<Term> {
        if let Some(symbol) = self.symbol_behind(&Provenance::outside(id.clone())) {
            self.global_tag(symbol)?;
        }
        self.ub_if(&id.is_zero(), demand.rule(Ub::NoProvenance))?;
        let (base, size) = self.outside_extent(id);
        let offset = offset_from(address, &base);
        self.world().prepare(Preparation::Extent { object: id, offset: &offset, size: demand.size });
        let freed = self.is_freed(id);
        self.ub_if(&freed, demand.rule(Ub::UseAfterFree))?;
        self.check_bounds(&offset, &size, demand)?;
        if demand.mode.contains(Mode::WRITE) {
            let read_only = self.world().has(id, Trait::ReadOnly);
            self.ub_if(&read_only, demand.rule(Ub::WriteToConstant))?;
        }
        self.check_alignment(address, demand)?;
        let table = id.as_u64().and_then(|id| self.state.open.bytes().initialized.get(&(id as u32)));
        if table.is_some_and(|table| table.len() as u64 > MAX_SYMBOLIC_OBJECT) {
            return Ok(self.concretize(&offset)?.into());
        }
        self.askable(&offset)
    }

    fn check_bounds(&mut self, offset: &Term, size: &Term, demand: Demand) -> Step {
        self.ub_if(&is_out_of_bounds(offset, demand.size, size), demand.rule(Ub::OutOfBounds))
    }

    fn check_alignment(&mut self, address: &Term, demand: Demand) -> Step {
        self.ub_if(&is_misaligned(address, demand.align), demand.rule(Ub::Misaligned))
    }

    /// The world's name for where the bytes are kept, if it is the world that keeps them.
    fn keeper(&self, place: &Place) -> Option<Term> {
        match &place.holder {
            Holder::Local(tag) => {
                self.state.memory[*tag].escaped.map(|id| Term::constant(crate::memory::ID_WIDTH, id.into()))
            }
            Holder::Outside(id) => Some(id.clone()),
        }
    }

    /// The bytes as they are, with no promise checked.
    pub(in crate::machine) fn peek(&mut self, place: &Place) -> Step<Bytes> {
        self.keeper(place).map_or(Ok(()), |_| self.trace_bytes(place.size))?;
        let (keeper, state, budget) = (self.keeper(place), &mut self.state, &self.options.budget);
        // A byte at a symbolic offset is a large formula.
        let bounded = |byte| {
            if place.offset.is_constant() { Ok(()) } else { budget.check_time() }
                .map_err(Stop::from)
                .and_then(|()| bounded(byte))
        };
        let fresh = &mut |width| state.names.loose(width);
        let offsets = (0..place.size).map(|index| place.offset.add(&place.offset.like(index.into())));
        Ok(match (&place.holder, keeper, &mut self.world) {
            (Holder::Local(tag), ..) if state.memory[*tag].life == Life::Dormant => {
                offsets.map(|_| Byte::Poison).collect()
            }
            (_, Some(_), _) if place.size > Cap::SymbolicBlock.value() => return Err(Cap::SymbolicBlock.into()),
            (_, Some(id), Some(world)) => offsets
                .map(|offset| bounded(state.open.bytes().read(*world, &id, &offset, fresh)))
                .collect::<Step<_>>()?,
            (Holder::Local(tag), ..) => match (&state.memory[*tag].contents, place.offset.as_u64()) {
                (contents, Some(start)) => {
                    (start..start + place.size).map(|offset| contents.get(offset as usize)).collect()
                }
                (contents, None) => {
                    offsets.map(|offset| bounded(contents.get_at(&offset, fresh))).collect::<Step<_>>()?
                }
            },
            (Holder::Outside(_), ..) => unreachable!("only a world has outside objects"),
        })
    }

    pub(in crate::machine) fn poke(&mut self, place: &Place, bytes: &[Byte]) -> Step {
        self.keeper(place).map_or(Ok(()), |_| self.trace_bytes(place.size))?;
        self.state.memory.count_store();
        match (self.keeper(place), &place.holder, place.offset.as_u64()) {
            (Some(_), ..) if place.size > Cap::SymbolicBlock.value() => return Err(Cap::SymbolicBlock.into()),
            (Some(id), ..) => {
                self.state.records.forget_types(place);
                self.state.open.bytes_mut().write(&id, &place.offset, bytes);
            }
            (None, Holder::Local(tag), Some(offset)) => self.state.memory[*tag].contents.write(offset as usize, bytes),
            (None, Holder::Local(tag), None) => {
                for (index, byte) in (0..).zip(bytes) {
                    self.check_clock()?;
                    let offset = place.offset.add(&place.offset.like(index));
                    self.state.memory[*tag].contents.set_at(&offset, byte, &mut |width| self.state.names.loose(width));
                }
            }
            (None, Holder::Outside(_), _) => unreachable!("the world keeps its own objects"),
        }
        Ok(())
    }

    pub(in crate::machine) fn read_bytes(&mut self, place: &Place) -> Step<Bytes> {
        let hidden = self.check_promises(place, Mode::READ)?;
        let mut bytes = self.peek(place)?;
        self.check_invariant_read(place, &bytes);
        if self.state.has_threads() {
            self.blur_racing_bytes(place, &mut bytes)?;
        } else if self.options.has_atomics {
            self.blur_for_rivals(place, &mut bytes)?;
        }
        for (byte, hidden) in bytes.iter_mut().zip(&hidden) {
            *byte = Byte::select(hidden, &Byte::Poison, byte, &mut |width| self.state.names.loose(width));
        }
        Ok(bytes)
    }

    pub(in crate::machine) fn write_bytes(&mut self, place: &Place, bytes: &[Byte]) -> Step {
        self.check_promises(place, Mode::WRITE)?;
        self.check_invariant_write(place, bytes)?;
        self.poke(place, bytes)?;
        if self.keeper(place).is_some() { self.note_shared_store(place, bytes) } else { Ok(()) }
    }

    pub(in crate::machine) fn read_value(&mut self, place: &Place, shape: &Shape, promises: &Promises) -> Step<Value> {
        if let (Some(id), Some(world)) = (self.keeper(place), &mut self.world)
            && !world.is_symbolic()
        {
            self.state.open.bytes().prepare(*world, &id, &place.offset, shape, promises);
        }
        let bytes = self.read_bytes(place)?;
        // Reading a pointer's bytes as anything but that pointer is like `ptrtoint`.
        for piece in shape.pieces.iter().filter(|piece| piece.lane.kind != LaneKind::Byte) {
            let own = &bytes[piece.offset as usize..][..piece.size() as usize];
            for lane in own.chunks((piece.lane.width as usize / 8).max(1)) {
                let is_whole =
                    piece.lane.is_pointer() && lane.iter().all(|byte| byte.provenance() == lane[0].provenance());
                lane.iter().filter(|_| !is_whole).try_for_each(|byte| self.expose(&byte.provenance()))?;
            }
        }
        check_byte_lanes(shape, &bytes)?;
        Ok(decode(shape, &bytes, self.program.big_endian(), &mut |width| self.state.names.loose(width)))
    }

    pub(in crate::machine) fn write_value(&mut self, place: &Place, shape: &Shape, value: &[Lane]) -> Step {
        let value = self.normalize(value.into())?;
        let bytes = encode(shape, &value, self.program.big_endian(), &mut |width| self.state.names.loose(width));
        self.write_bytes(place, &bytes)
    }

    /// The bytes of a load, a store or an atomic operation.
    pub(in crate::machine) fn locate_access(&mut self, pointer: &Lane, access: &Access, mode: Mode) -> Step<Place> {
        let place = self.locate(pointer, Demand::of(access, mode)).map_err(|stop| match stop {
            Stop::Ub(Ub::NullAccess | Ub::NoProvenance) if access.volatile && self.world.is_none() => {
                Stop::unsupported("a volatile access where there is no object (the target decides what happens)")
            }
            stop => stop,
        })?;
        if !access.volatile {
            self.note_plain_access(&place);
        }
        self.check_metadata(&place, access.aliasing.as_ref(), mode)?;
        Ok(place)
    }

    /// The bytes of an access that the library makes. The metadata of its call matters only in a comparison.
    pub(in crate::machine) fn locate_argument(&mut self, pointer: &Lane, demand: Demand) -> Step<Place> {
        let (place, aliasing) = self.locate_within_call(pointer, demand)?;
        if self.world.is_some() && !demand.mode.is_empty() {
            self.check_metadata(&place, aliasing, demand.mode)?;
        }
        Ok(place)
    }

    /// The same for a built-in callee, under the metadata of its call.
    pub(in crate::machine) fn locate_for_call(&mut self, pointer: &Lane, demand: Demand) -> Step<Place> {
        let (place, aliasing) = self.locate_within_call(pointer, demand)?;
        self.note_plain_access(&place);
        self.check_metadata(&place, aliasing, demand.mode)?;
        Ok(place)
    }

    /// With the metadata of the call. Null is valid in a callee with no body if it is in the caller.
    fn locate_within_call(&mut self, pointer: &Lane, demand: Demand) -> Step<(Place, Option<&'p Arc<Aliasing>>)> {
        let call = match self.state.thread.frames().last().map(|frame| &frame.op().kind) {
            Some(OpKind::Call(call)) => Some(call),
            _ => None,
        };
        let null_is_valid = call.is_some_and(|call| call.null_is_valid);
        Ok((self.locate(pointer, Demand { null_is_valid, ..demand })?, call.and_then(|call| call.aliasing.as_ref())))
    }

    /// LangRef, `load`.
    pub(in crate::machine) fn load(&mut self, access: &Access, pointer: &Lane) -> Step<Value> {
        if access.volatile || access.atomic {
            self.state.path.interact();
        }
        let value = if access.volatile && self.world.is_some() {
            self.volatile_load(access, pointer)?
        } else if access.shape.size == 0 {
            self.require_defined(pointer, Ub::UndefinedAddress)?;
            Value::new()
        } else {
            let place = self.locate_access(pointer, access, Mode::READ)?;
            self.check_type(&place, access)?;
            let value = self.read_value(&place, &access.shape, &access.promises)?;
            let may_race = access.atomic && !access.order.is_ordered() && self.world.is_some();
            if may_race { self.or_racing_value(&place, access, value)? } else { value }
        };
        self.keep_promises(value, &access.shape, &access.promises, access.null_is_valid)
    }

    /// LangRef, `store`.
    pub(in crate::machine) fn store(&mut self, access: &Access, pointer: &Lane, value: &Value) -> Step {
        if access.volatile || access.atomic {
            self.state.path.interact();
        }
        let is_event = access.volatile && self.world.is_some();
        self.note_in_comparison(access.promises.caveat);
        let mut written = None;
        if access.shape.size == 0 {
            self.require_defined(pointer, Ub::UndefinedAddress)?;
        } else if !(is_event && self.is_device(pointer, access.align)?) {
            let place = self.locate_access(pointer, access, Mode::WRITE)?;
            if access.volatile || access.atomic {
                self.check_initializing_store(&place)?;
            }
            self.write_value(&place, &access.shape, value)?;
            self.give_type(&place, access)?;
            if !access.volatile {
                self.forget_stored_surprise(&place, value)?;
            }
            written = Some(place);
        }
        if is_event { self.volatile_store(access, pointer, written.as_ref(), value) } else { Ok(()) }
    }

    /// LangRef, `llvm.memcpy` and `llvm.memmove`. The ranges of the first may be the same, or apart.
    pub(in crate::machine) fn copy(&mut self, target: &Lane, source: &Lane, size: u64, may_overlap: bool) -> Step {
        if size == 0 {
            return Ok(());
        }
        let from = self.locate_for_call(source, Demand::read(size))?;
        let to = self.locate_for_call(target, Demand::write(size))?;
        if !may_overlap {
            let is_one_object = from.holder.is(&to.holder);
            if !is_one_object.is_false() {
                self.ub_if(
                    &is_one_object.and(&is_overlapping_copy(&from.offset, &to.offset, size)),
                    Ub::OverlappingCopy,
                )?;
            }
        }
        if let (Some((source, read)), Some((target, written))) = (self.direct_source(&from), self.direct(&to))
            && !self.state.memory[source].contents.has_loose_terms(read.clone())
            && self.check_promises(&from, Mode::READ)?.is_empty()
        {
            self.check_promises(&to, Mode::WRITE)?;
            self.state.memory.count_store();
            self.require_room(self.state.memory[source].contents.cost_of_copy(read.clone(), written.start))?;
            self.state.memory.objects_mut().copy((target, written.start), (source, read.start), read.len());
            return Ok(());
        }
        if let Some(plain) = self.plain_bytes(&from).map(<[u8]>::to_vec)
            && self.check_promises(&from, Mode::READ)?.is_empty()
        {
            return self.write_plain(&to, &plain);
        }
        self.require_room(size.saturating_mul(2 * Contents::ODD_BYTE_COST))?;
        let bytes = self.read_bytes(&from)?;
        let mut renaming = Renaming::new(|width| self.state.names.loose(width));
        let bytes: Bytes = bytes.iter().map(|byte| byte.renamed(&mut renaming)).collect();
        self.write_bytes(&to, &bytes)
    }

    /// The same, for bytes that are read and that no other thread races for.
    fn direct_source(&self, place: &Place) -> Option<(Tag, std::ops::Range<usize>)> {
        self.direct(place).filter(|_| !self.state.has_threads() || self.racing_bytes(place).is_empty())
    }

    /// The object and offset, where the bytes lie in an object's own contents at a known place.
    fn direct(&self, place: &Place) -> Option<(Tag, std::ops::Range<usize>)> {
        let (&Holder::Local(tag), Some(offset)) = (&place.holder, place.offset.as_u64()) else { return None };
        let object = &self.state.memory[tag];
        (object.escaped.is_none() && object.life == Life::Alive && !self.state.records.may_be_invariant(place))
            .then_some((tag, offset as usize..(offset + place.size) as usize))
    }

    pub(in crate::machine) fn plain_bytes(&self, place: &Place) -> Option<&[u8]> {
        let (tag, range) = self.direct_source(place)?;
        self.state.memory[tag].contents.plain(range)
    }

    pub(in crate::machine) fn write_plain(&mut self, place: &Place, bytes: &[u8]) -> Step {
        let Some((tag, range)) = self.direct(place) else {
            return self.write_bytes(place, &bytes.iter().copied().map(Byte::plain).collect::<Bytes>());
        };
        self.check_promises(place, Mode::WRITE)?;
        self.state.memory.count_store();
        self.state.memory[tag].contents.write_plain(range.start, bytes);
        Ok(())
    }

    /// LangRef, `llvm.memset`.
    pub(in crate::machine) fn fill(&mut self, target: &Lane, value: &Lane, size: u64) -> Step {
        if size == 0 {
            return Ok(());
        }
        let place = self.locate_for_call(target, Demand::write(size))?;
        let byte = match value.bits.as_variable() {
            Some(_) if value.bits.has_loose() && value.poison.is_false() => Byte::Undef,
            _ => Byte::new(value.bits.clone(), value.poison.sext(8), Provenance::NONE),
        };
        if let Some((tag, range)) = self.direct(&place).filter(|_| !matches!(byte, Byte::Term(_))) {
            self.check_promises(&place, Mode::WRITE)?;
            self.state.memory.count_store();
            self.require_room(self.state.memory[tag].contents.cost_of_fill(range.len(), &byte))?;
            self.state.memory[tag].contents.fill(range, &byte);
            return Ok(());
        }
        if size > Cap::SymbolicBlock.value() {
            return Err(Cap::SymbolicBlock.into());
        }
        let bytes: Bytes =
            (0..size).map(|_| byte.renamed(&mut Renaming::new(|width| self.state.names.loose(width)))).collect();
        self.write_bytes(&place, &bytes)
    }
}

/// A value of a byte type keeps poison byte by byte, which is wrong for a byte that is only partly poison.
pub fn check_byte_lanes(shape: &Shape, bytes: &[Byte]) -> Step {
    let is_mixed =
        |byte: &Byte| matches!(byte, Byte::Term(parts) if parts.poison.as_u64().is_some_and(|mask| mask != 0));
    let mut pieces = shape.pieces.iter().filter(|piece| piece.lane.kind == LaneKind::Byte);
    if pieces.any(|piece| bytes[piece.offset as usize..][..piece.size() as usize].iter().any(is_mixed)) {
        return Err(Stop::unsupported("a value of a byte type in which only some bits of a byte are poison"));
    }
    Ok(())
}

fn bounded(byte: Byte) -> Step<Byte> {
    if byte.provenance().leaves(Cap::ByteObjects.count()) == Cap::ByteObjects.count() {
        Err(Cap::ByteObjects.into())
    } else {
        Ok(byte)
    }
}
