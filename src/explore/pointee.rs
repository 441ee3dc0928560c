//! Names for what pointers point into that mean the same in every execution.

use indexmap::IndexSet;

use crate::domain::{Bits, Term};
use crate::lower::{LaneType, Site, SymbolId};
use crate::memory::{Lane, Life, ObjectKind, Objects, Provenance, Tag};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pointee {
    /// Null, or an address from an integer.
    Nothing,
    Global(SymbolId),
    Local {
        site: Site,
        on_heap: bool,
        alive: bool,
    },
    /// It belongs to the host library.
    Static,
    /// It died so long ago that nothing is known of it.
    Forgotten,
    /// By the name that the world has for it.
    Outside(usize),
}

impl Pointee {
    /// With the address that it starts at, 64 bits wide, or zero if that is not known.
    pub fn of(objects: &Objects, tag: Tag) -> (Self, Term) {
        let Some(object) = objects.get(tag).filter(|_| tag.is_local()) else {
            let nameless = if tag.is_local() { Self::Forgotten } else { Self::Nothing };
            return (if tag.is_outside() { Self::Outside(tag.index()) } else { nameless }, Term::zero(64));
        };
        let local = |on_heap| Self::Local { site: object.site, on_heap, alive: object.life == Life::Alive };
        let pointee = match object.kind {
            ObjectKind::Global(symbol) => Self::Global(symbol),
            ObjectKind::Stack => local(false),
            ObjectKind::Heap(_) => local(true),
            ObjectKind::Static => Self::Static,
        };
        (pointee, object.address())
    }
}

/// Numbers pointees, so that a pointer becomes two integers: such a number, and an offset.
#[derive(Clone, Debug)]
pub struct Pointees(IndexSet<Pointee>);

impl Default for Pointees {
    fn default() -> Self {
        Self(IndexSet::from([Pointee::Nothing]))
    }
}

impl Pointees {
    const NUMBER: LaneType = LaneType::int(24);

    pub fn get(&self, number: u64) -> Option<Pointee> {
        self.0.get_index(number as usize).copied()
    }

    pub fn number(&mut self, pointee: Pointee) -> Term {
        Term::constant(Self::NUMBER.width, self.0.insert_full(pointee).0 as u128)
    }

    pub fn flat_types(types: &[LaneType]) -> Vec<LaneType> {
        types.iter().flat_map(|&ty| ty.is_pointer().then_some(Self::NUMBER).into_iter().chain([ty])).collect()
    }

    /// The lanes, with each pointer as two. None has provenance.
    pub fn flatten(&mut self, objects: &Objects, types: &[LaneType], lanes: &[Lane]) -> Vec<Lane> {
        let mut flat = Vec::new();
        for (ty, lane) in types.iter().zip(lanes) {
            let plain = |bits| Lane::defined(bits).poison_if(&lane.poison);
            let pointee = |leaf: &Provenance| Pointee::of(objects, leaf.as_tag().unwrap_or_default());
            if ty.is_pointer() {
                let base = lane.provenance.fold(&mut |leaf| pointee(leaf).1.trunc(ty.width));
                flat.push(plain(lane.provenance.fold(&mut |leaf| self.number(pointee(leaf).0))));
                flat.push(plain(lane.bits.sub(&base)));
            } else {
                flat.push(plain(lane.bits.clone()));
            }
        }
        flat
    }
}
