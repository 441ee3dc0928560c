//! The machine's memory, with loads and stores, allocation, and globals.

pub mod access;
mod addresses;
pub mod allocation;
pub mod globals;

use std::collections::BTreeSet;

#[cfg(native)]
pub use self::addresses::STACK_OBJECTS;
pub use self::addresses::{Arena, Stack};
use self::globals::Globals;
use crate::domain::Term;
use crate::memory::{Object, Objects, Tag};

/// The objects that the execution has allocated, and where they lie.
#[derive(Clone)]
pub struct Memory {
    objects: Objects,
    heap: Arena,
    /// The objects whose addresses were put to the chooser.
    chosen: Vec<Tag>,
    /// The exposed objects by address. An open address counts as zero.
    exposed: BTreeSet<(u64, Tag)>,
    globals: Globals,
    /// How often it has changed, for telling that a state repeats.
    stores: u64,
}

/// Where machine code finds those two fields.
#[cfg(native)]
pub const OBJECTS: usize = std::mem::offset_of!(Memory, objects);
#[cfg(native)]
pub const STORES: usize = std::mem::offset_of!(Memory, stores);

impl Memory {
    pub fn new(heap: Arena) -> Self {
        let (objects, globals) = (Objects::default(), Globals::default());
        Self { objects, heap, chosen: Vec::new(), exposed: BTreeSet::new(), globals, stores: 0 }
    }

    #[inline(always)]
    pub fn objects(&self) -> &Objects {
        &self.objects
    }

    #[inline(always)]
    pub fn objects_mut(&mut self) -> &mut Objects {
        &mut self.objects
    }

    /// Nothing, for a tag that names no local object, or one that is long dead.
    #[inline(always)]
    pub fn get(&self, tag: Tag) -> Option<&Object> {
        self.objects.get(tag)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, tag: Tag) -> Option<&mut Object> {
        self.objects.get_mut(tag)
    }

    pub fn stores(&self) -> u64 {
        self.stores
    }

    #[inline(always)]
    pub fn count_store(&mut self) {
        self.stores += 1;
    }

    /// Lets a pointer from `inttoptr` reach the object.
    #[inline]
    pub fn expose(&mut self, tag: Tag) {
        if self.objects.get(tag).is_some_and(|object| !object.exposed) {
            let object = &mut self.objects[tag];
            object.exposed = true;
            self.exposed.insert((object.base, object.tag));
        }
    }

    /// In the order of their addresses.
    pub fn exposed(&self) -> impl Iterator<Item = &Object> {
        self.exposed.iter().map(|(_, tag)| &self.objects[*tag])
    }

    pub fn has_exposed(&self) -> bool {
        !self.exposed.is_empty()
    }

    /// The last exposed object that starts no higher than `address`.
    pub fn exposed_below(&self, address: u64) -> Option<Tag> {
        self.exposed.range(..=(address, Tag(u64::MAX))).next_back().map(|(_, tag)| *tag)
    }

    /// The exposed objects that `address` may be in, or at the end of.
    pub fn exposed_near(&self, address: &Term) -> Vec<Tag> {
        match address.as_u64() {
            Some(known) => {
                let below = self.exposed.range((1, Tag::NONE)..=(known.max(1), Tag(u64::MAX))).rev().take(4);
                below.chain(self.exposed.range(..(1, Tag::NONE))).map(|(_, tag)| *tag).collect()
            }
            None => self.exposed.iter().map(|(_, tag)| *tag).collect(),
        }
    }

    #[inline(always)]
    pub fn destroy(&mut self, tag: Tag) {
        if self.objects[tag].exposed {
            self.conceal(tag);
        }
        self.objects.free(tag);
    }

    #[inline(never)]
    fn conceal(&mut self, tag: Tag) {
        let object = &self.objects[tag];
        self.exposed.remove(&(object.base, object.tag));
    }
}

impl std::ops::Index<Tag> for Memory {
    type Output = Object;

    #[inline(always)]
    fn index(&self, tag: Tag) -> &Object {
        &self.objects[tag]
    }
}

impl std::ops::IndexMut<Tag> for Memory {
    #[inline(always)]
    fn index_mut(&mut self, tag: Tag) -> &mut Object {
        &mut self.objects[tag]
    }
}
