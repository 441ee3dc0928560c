//! The objects that an execution allocates.

use std::collections::VecDeque;

use super::{Contents, Tag};
use crate::domain::{Bits, Term};
use crate::lower::{Site, SymbolId};

/// How many dead objects of a kind keep their bounds before their places are reused.
const QUARANTINE: usize = 64;
/// A dead object keeps a buffer up to this size for its successor.
const KEPT_BUFFER: usize = 4096;

/// Memory goes back to the allocator that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Allocator {
    Malloc,
    New,
    NewArray,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    Stack,
    Heap(Allocator),
    /// A variable or a function.
    Global(SymbolId),
    /// The host library's own, such as `argv` and `errno`.
    Static,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Alive,
    /// A stack object outside its lifetime markers.
    Dormant,
    Freed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    pub tag: Tag,
    pub kind: ObjectKind,
    pub life: Life,
    /// The address, unless it is open.
    pub base: u64,
    /// The address, where it is a choice that has not been made.
    pub open_base: Option<Term>,
    /// Whether the address was put to the chooser.
    pub chosen: bool,
    pub size: u64,
    pub align: u64,
    pub writable: bool,
    /// Whether a pointer from `inttoptr` may access it.
    pub exposed: bool,
    /// The world's name for it, once unknown code has seen it. Its bytes then lie with the world's.
    pub escaped: Option<u32>,
    /// How many objects were allocated before it.
    pub serial: u64,
    pub site: Site,
    pub contents: Contents,
}

impl Object {
    /// 64 bits wide.
    pub fn address(&self) -> Term {
        self.open_base.clone().unwrap_or_else(|| Term::constant(64, self.base.into()))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Objects {
    /// Indexed by [`Tag::index`] less [`Objects::FIRST`].
    all: Vec<Object>,
    /// The places of dead stack objects and of dead heap objects, oldest first.
    dead: [VecDeque<u32>; 2],
    pub allocated: u64,
    pub live_bytes: u64,
}

impl Objects {
    const FIRST: usize = 2;

    /// A live, writable object with no address or contents yet, unless there are too many.
    pub fn allocate(&mut self, kind: ObjectKind, size: u64, align: u64, site: Site) -> Option<&mut Object> {
        let mut object = Object {
            tag: Tag((self.all.len() + Self::FIRST) as u64),
            kind,
            life: Life::Alive,
            base: 0,
            open_base: None,
            chosen: false,
            size,
            align,
            writable: true,
            exposed: false,
            escaped: None,
            serial: self.allocated,
            site,
            contents: Contents::default(),
        };
        self.allocated += 1;
        self.live_bytes += size;
        while let Some(dead) = Self::pool(kind).map(|pool| &mut self.dead[pool]).filter(|dead| dead.len() > QUARANTINE)
        {
            let place = dead.pop_front()? as usize;
            if let Some(tag) = self.all[place].tag.successor() {
                (object.tag, object.contents) = (tag, std::mem::take(&mut self.all[place].contents));
                self.all[place] = object;
                return Some(&mut self.all[place]);
            }
        }
        if object.tag.0 > Tag::MAX_INDEX as u64 {
            return None;
        }
        self.all.push(object);
        self.all.last_mut()
    }

    fn pool(kind: ObjectKind) -> Option<usize> {
        match kind {
            ObjectKind::Stack => Some(0),
            ObjectKind::Heap(_) => Some(1),
            ObjectKind::Global(_) | ObjectKind::Static => None,
        }
    }

    pub fn free(&mut self, tag: Tag) {
        let place = tag.index() - Self::FIRST;
        let object = &mut self.all[place];
        object.life = Life::Freed;
        self.live_bytes -= object.size;
        if object.contents.len() > KEPT_BUFFER {
            object.contents = Contents::default();
        }
        if let Some(pool) = Self::pool(object.kind).filter(|_| object.escaped.is_none()) {
            self.dead[pool].push_back(place as u32);
        }
    }

    /// Nothing, for an object that died so long ago that its place was reused.
    #[inline(always)]
    pub fn get(&self, tag: Tag) -> Option<&Object> {
        self.all.get(tag.index().wrapping_sub(Self::FIRST)).filter(|object| object.tag == tag.with_loan(0))
    }

    #[inline(always)]
    pub fn get_mut(&mut self, tag: Tag) -> Option<&mut Object> {
        self.all.get_mut(tag.index().wrapping_sub(Self::FIRST)).filter(|object| object.tag == tag.with_loan(0))
    }

    /// The kind of a local object, which a place keeps when it is reused.
    pub fn kind(&self, tag: Tag) -> ObjectKind {
        self.all[tag.index() - Self::FIRST].kind
    }

    pub fn live(&self) -> impl Iterator<Item = &Object> {
        self.all.iter().filter(|object| object.life != Life::Freed)
    }
}

impl std::ops::Index<Tag> for Objects {
    type Output = Object;

    fn index(&self, tag: Tag) -> &Object {
        &self.all[tag.index() - Self::FIRST]
    }
}

impl std::ops::IndexMut<Tag> for Objects {
    fn index_mut(&mut self, tag: Tag) -> &mut Object {
        &mut self.all[tag.index() - Self::FIRST]
    }
}
