//! What `!tbaa` promises.
//!
//! It is UB to load, with a tag, a byte that was last stored with a tag that is apart from it. Any other overlap of
//! such accesses is only a doubt: C gives reused memory a new type by storing to it, and LLVM's passes themselves
//! make vector loads that span fields of other types.

use rustc_hash::FxHashMap;

use super::Records;
use super::byte_set::Accesses;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::lower::{Access, Program, Site, TypePath, TypeStamp, TypedPart};
use crate::machine::memory::access::{Holder, Place};
use crate::machine::{Machine, SharedAccess};
use crate::memory::{ID_WIDTH, Life, Tag};
use crate::rules::{Tbaa, Ub};
use crate::stop::{Step, Stop};

#[derive(Clone, Default)]
pub struct TypeLog {
    /// In a comparison, all that has been accessed with each tag.
    accessed: FxHashMap<TypePath, Accesses>,
    /// The stamps of the world's bytes, by object and offset. A local object keeps its own.
    outside: FxHashMap<(Tag, u64), TypeStamp>,
    /// Those hold until this event, in which unknown code may store to anything.
    until: u32,
    conflict: Option<TypeConflict>,
    /// In a comparison, the tagged accesses to each object that has not got out yet.
    private: FxHashMap<Tag, Vec<TypedAccess>>,
}

#[derive(Clone)]
struct TypedAccess {
    path: TypePath,
    place: Place,
    writes: bool,
    site: Site,
}

/// The two sides of a broken `!tbaa`. The load is the operation at which the machine has stopped.
#[derive(Clone)]
pub struct TypeConflict {
    pub loaded: TypePath,
    pub stored: TypePath,
    /// Absent in a program with too many stores to tell them all apart.
    pub store: Option<Site>,
}

impl TypeConflict {
    /// Nothing, if a load with the tag may read a byte with the stamp.
    pub fn between(program: &Program, loaded: &TypePath, stamp: TypeStamp) -> Option<Self> {
        let (stored, store) = program.stamped(stamp).filter(|(stored, _)| !loaded.may_read(stored))?;
        Some(Self { loaded: loaded.clone(), stored, store })
    }
}

impl Records<'_> {
    /// For any store to bytes that the world keeps.
    pub fn forget_types(&mut self, place: &Place) {
        match place.span() {
            _ if self.types.outside.is_empty() => {}
            Some(span) => {
                (span.start..span.end).for_each(|offset| _ = self.types.outside.remove(&(span.object, offset)))
            }
            None => self.types.outside.clear(),
        }
    }
}

impl Machine<'_> {
    pub fn type_conflict(&self) -> Option<&TypeConflict> {
        self.state.records.types.conflict.as_ref()
    }

    /// Before a load. Only its first lane is held to the tag.
    pub(in crate::machine) fn check_type(&mut self, place: &Place, access: &Access) -> Step {
        let (Some(tag), Some(first)) = (access.tag(), access.shape.pieces.first()) else { return Ok(()) };
        let Some(span) = place.span().filter(|_| self.keeps_types(place) && first.offset == 0) else { return Ok(()) };
        let mut checked = 0;
        for offset in span.start..span.start + u64::from(first.lane.width.div_ceil(8)) {
            let stamp = match place.holder {
                Holder::Local(object) => self.state.memory[object].contents.stamp_at(offset as usize),
                Holder::Outside(_) => self.outside_stamps().get(&(span.object, offset)).copied().unwrap_or(0),
            };
            if std::mem::replace(&mut checked, stamp) != stamp
                && let conflict @ Some(_) = TypeConflict::between(self.program, tag, stamp)
            {
                self.state.records.types.conflict = conflict;
                return Err(Ub::Tbaa.into());
            }
        }
        Ok(())
    }

    /// After a store.
    pub(in crate::machine) fn give_type(&mut self, place: &Place, access: &Access) -> Step {
        let Some(tag) = access.tag().filter(|_| self.keeps_types(place)) else { return Ok(()) };
        // In a comparison, the doubts stand in for a stamp that has no known place.
        let offset = if self.world.is_none() { self.concretize(&place.offset)?.into() } else { place.offset.clone() };
        let Some(span) = Place { offset, ..place.clone() }.span() else { return Ok(()) };
        let store = self.program.store_stamp(tag, self.site());
        let store = store.ok_or_else(|| Stop::unsupported("a program with so many `!tbaa` tags"))?;
        match place.holder {
            Holder::Local(object) => self
                .state
                .memory
                .objects_mut()
                .contents_mut(object)
                .stamp(span.start as usize..span.end as usize, store),
            Holder::Outside(_) => {
                self.outside_stamps().extend((span.start..span.end).map(|offset| ((span.object, offset), store.stamp)))
            }
        }
        Ok(())
    }

    /// A symbolic world cannot say which store a load reads, and the bytes of an escaped object have left it.
    fn keeps_types(&self, place: &Place) -> bool {
        let is_kept = match place.holder {
            Holder::Local(tag) => {
                self.state.memory[tag].life == Life::Alive && self.state.memory[tag].escaped.is_none()
            }
            Holder::Outside(_) => true,
        };
        is_kept
            && self.options.semantics.tbaa == Tbaa::Ub
            && self.world.as_ref().is_none_or(|world| !world.is_symbolic())
    }

    fn outside_stamps(&mut self) -> &mut FxHashMap<(Tag, u64), TypeStamp> {
        let (types, event) = (&mut self.state.records.types, self.state.path.next_event());
        if std::mem::replace(&mut types.until, event) != event {
            types.outside.clear();
        }
        &mut types.outside
    }

    /// Notes where an access overlaps an earlier one that the tags set apart from it, with a write on either side.
    pub(in crate::machine) fn doubt_types(&mut self, place: &Place, parts: &[TypedPart], writes: bool) {
        if self.options.semantics.tbaa == Tbaa::Ignore {
            return;
        }
        for part in parts.iter().filter(|part| part.offset < place.size) {
            let place = Place { size: part.size.min(place.size - part.offset), ..place.byte(part.offset) };
            let accessed = &mut self.state.records.types.accessed;
            for (_, others) in accessed.iter().filter(|(other, _)| !other.may_alias(&part.path)) {
                self.state.path.doubt(others.conflicts(&place, writes));
            }
            accessed.entry(part.path.clone()).or_default().insert(&place, writes);
            if self.world.is_some() && self.has_room_for_type() {
                self.note_typed_access(TypedAccess { path: part.path.clone(), place, writes, site: self.site() });
            }
        }
    }

    fn has_room_for_type(&mut self) -> bool {
        let traffic = self.state.path.traffic_mut();
        traffic.typed_count += 1;
        let has_room = traffic.has_all_types();
        if !has_room {
            self.note(Caveat::MuchTraffic);
        }
        has_room
    }

    fn note_typed_access(&mut self, access: TypedAccess) {
        let object = match &access.place.holder {
            Holder::Outside(id) => id.clone(),
            Holder::Local(tag) => match self.state.memory[*tag].escaped {
                Some(id) => Term::constant(ID_WIDTH, id.into()),
                None => return self.state.records.types.private.entry(*tag).or_default().push(access),
            },
        };
        let shared = SharedAccess::timeless(object, &access.place, access.writes);
        self.state.path.traffic_mut().typed.entry(access.path).or_default().entry(shared).or_insert(access.site);
    }

    /// For an object that has just got out.
    pub(in crate::machine) fn publish_types(&mut self, object: Tag) {
        let earlier = self.state.records.types.private.remove(&object);
        earlier.into_iter().flatten().for_each(|access| self.note_typed_access(access));
    }
}
