//! The objects that an execution allocates.

use super::{Contents, Tag};
use crate::domain::{Bits, Term};
use crate::lower::{Site, SymbolId};

/// How many dead objects of a kind keep their bounds before their places are reused.
const QUARANTINE: usize = 64;
/// A dead object keeps a buffer up to this size for its successor.
const KEPT_BUFFER: usize = 4096;
/// About what an object costs besides its bytes, and how many are free of that charge.
const OBJECT_BYTES: usize = 320;
const UNCOUNTED_OBJECTS: usize = 256;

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
#[repr(u8)]
pub enum Life {
    Alive,
    /// A stack object outside its lifetime markers.
    Dormant,
    Freed,
}

/// All that pointer arithmetic reads of it is in its first line of the cache, and all that a load does in the next two.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
pub struct Object {
    pass: Pass,
    /// The address, unless it is open.
    pub base: u64,
    pub size: u64,
    pub tag: Tag,
    pub life: Life,
    /// Whether the address was put to the chooser.
    pub chosen: bool,
    pub writable: bool,
    /// Whether a pointer from `inttoptr` may access it.
    pub exposed: bool,
    /// Whether it is a global that is only declared.
    pub missing: bool,
    /// Whether it is a mapping with pages that are unmapped or protected. That ends before it is freed.
    pub guarded: bool,
    /// Whether its frame is in a `tail` call, whose callee may not access it.
    pub barred: bool,
    /// The number of the newest `AccessLog` of it, or zero.
    pub access_log: u32,
    pub contents: Contents,
    pub kind: ObjectKind,
    /// The address, where it is a choice that has not been made.
    pub open_base: Option<Box<Term>>,
    pub align: u64,
    /// The world's name for it, once unknown code has seen it. Its bytes then lie with the world's.
    pub escaped: Option<u32>,
    /// How many objects were allocated before it.
    pub serial: u64,
    pub site: Site,
}

const _: () = assert!(size_of::<Object>() <= 256 && std::mem::offset_of!(Object, contents) <= 64);

/// A summary of the other fields, so that the fast path has one thing to test.
///
/// Every mutable borrow from [`Objects`] revokes it, except those that say otherwise.
#[derive(Clone, Copy, Debug)]
struct Pass {
    /// To read and to write: the object's tag, if there is nothing more to check of the object. Where only its
    /// access logs are left, the tag's complement, which no pointer to it has.
    keys: [Tag; 2],
    rank: u64,
}

impl Pass {
    const NO_KEY: Tag = Tag(u64::MAX);
    const REVOKED: Self = Self { keys: [Self::NO_KEY; 2], rank: 0 };
}

impl PartialEq for Pass {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Pass {}

impl Object {
    /// 64 bits wide.
    pub fn address(&self) -> Term {
        self.open_base.as_deref().cloned().unwrap_or_else(|| Term::constant(64, self.base.into()))
    }

    /// The rank of what was there before any call.
    pub const OLDEST: u64 = 1;
    /// The rank of constants and of the library's own state, which no call's promises are about.
    pub const EXEMPT: u64 = u64::MAX - 1;

    /// What a call promises about memory holds for the objects of lower rank than its first own one.
    #[inline(always)]
    pub fn rank(&self) -> u64 {
        match self.kind {
            ObjectKind::Stack | ObjectKind::Heap(_) => Self::OLDEST + 1 + self.serial,
            ObjectKind::Global(_) if self.writable => Self::OLDEST,
            ObjectKind::Global(_) | ObjectKind::Static => Self::EXEMPT,
        }
    }

    /// Whether it is alive, with its bytes in `contents` and its address in `base`.
    #[inline(always)]
    pub fn is_ordinary(&self) -> bool {
        self.life == Life::Alive && self.escaped.is_none() && !self.missing && !self.guarded && !self.chosen
    }

    #[inline(always)]
    pub fn has_pass(&self) -> bool {
        self.pass.keys[0] != Pass::NO_KEY
    }

    #[inline(always)]
    pub fn renew_pass(&mut self) {
        let is_open = self.is_ordinary() && !self.barred;
        let own = if self.access_log == 0 { self.tag } else { Tag(!self.tag.0) };
        let key = |allowed| if allowed { own } else { Pass::NO_KEY };
        self.pass = Pass { keys: [key(is_open), key(is_open && self.writable)], rank: self.rank() };
    }

    fn vacant(tag: Tag) -> Self {
        Self {
            tag,
            kind: ObjectKind::Static,
            life: Life::Freed,
            base: 0,
            open_base: None,
            chosen: false,
            size: 0,
            align: 1,
            writable: false,
            exposed: false,
            escaped: None,
            serial: 0,
            site: Site::default(),
            contents: Contents::default(),
            missing: false,
            guarded: false,
            barred: false,
            access_log: 0,
            pass: Pass::REVOKED,
        }
    }
}

/// The places of dead objects.
#[derive(Clone, Debug, Default)]
struct Dead {
    /// A ring, once it is full.
    quarantined: Vec<u32>,
    count: usize,
    /// Those that are past their quarantine. The newest is reused first, as it is the likeliest to be in the cache.
    spare: Vec<u32>,
}

impl Dead {
    #[inline(always)]
    fn add(&mut self, place: u32) {
        match self.quarantined.get_mut(self.count % QUARANTINE) {
            Some(oldest) => self.spare.push(std::mem::replace(oldest, place)),
            None => self.quarantined.push(place),
        }
        self.count = self.count.wrapping_add(1);
    }
}

#[derive(Clone, Debug, Default)]
pub struct Objects {
    /// Indexed by [`Tag::index`] less [`Objects::FIRST`].
    all: Vec<Object>,
    /// For stack objects and for heap objects.
    dead: [Dead; 2],
    pub allocated: u64,
    pub live_bytes: u64,
    /// For copies within one object.
    buffer: Contents,
}

impl Objects {
    pub const FIRST: usize = 2;

    /// A live, writable object with no contents yet, unless there are too many.
    #[inline(always)]
    pub fn allocate(&mut self, kind: ObjectKind, base: u64, size: u64, align: u64, site: Site) -> Option<&mut Object> {
        let place = self.reuse(kind).or_else(|| self.grow())?;
        let object = &mut self.all[place];
        (object.kind, object.site) = (kind, site);
        (object.base, object.size, object.align) = (base, size, align);
        (object.life, object.writable, object.serial) = (Life::Alive, true, self.allocated);
        (object.exposed, object.barred, object.access_log) = (false, false, 0);
        if object.chosen {
            (object.chosen, object.open_base) = (false, None);
        }
        self.allocated += 1;
        self.live_bytes += size;
        Some(object)
    }

    #[inline(always)]
    fn reuse(&mut self, kind: ObjectKind) -> Option<usize> {
        while let Some(place) = self.dead[Self::pool(kind)?].spare.pop().map(|place| place as usize) {
            let object = &mut self.all[place];
            if let Some(tag) = object.tag.successor() {
                object.tag = tag;
                return Some(place);
            }
            object.contents.release();
        }
        None
    }

    #[cold]
    fn grow(&mut self) -> Option<usize> {
        let index = Some(self.all.len() + Self::FIRST).filter(|index| *index <= Tag::MAX_INDEX)?;
        self.all.push(Object::vacant(Tag(index as u64)));
        Some(index - Self::FIRST)
    }

    /// The rank of the next object.
    #[inline(always)]
    pub fn next_rank(&self) -> u64 {
        Object::OLDEST + 1 + self.allocated
    }

    #[inline(always)]
    fn pool(kind: ObjectKind) -> Option<usize> {
        match kind {
            ObjectKind::Stack => Some(0),
            ObjectKind::Heap(_) => Some(1),
            ObjectKind::Global(_) | ObjectKind::Static => None,
        }
    }

    #[inline(always)]
    pub fn free(&mut self, tag: Tag) {
        let place = tag.index() - Self::FIRST;
        let object = &mut self.all[place];
        (object.life, object.pass.keys) = (Life::Freed, Pass::REVOKED.keys);
        self.live_bytes -= object.size;
        if object.size > KEPT_BUFFER as u64 {
            object.contents.release();
        }
        if let Some(pool) = Self::pool(object.kind).filter(|_| object.escaped.is_none()) {
            self.dead[pool].add(place as u32);
        }
    }

    /// Nothing, for an object that died so long ago that its place was reused.
    #[inline(always)]
    pub fn get(&self, tag: Tag) -> Option<&Object> {
        self.all.get(tag.index().wrapping_sub(Self::FIRST)).filter(|object| object.tag == tag.with_loan(0))
    }

    #[inline(always)]
    pub fn get_mut(&mut self, tag: Tag) -> Option<&mut Object> {
        let object = self.all.get_mut(tag.index().wrapping_sub(Self::FIRST));
        let object = object.filter(|object| object.tag == tag.with_loan(0))?;
        object.pass.keys = Pass::REVOKED.keys;
        Some(object)
    }

    /// The address and contents of the object that `tag`, with no loan, names, if its pass allows the
    /// access and its rank is at least `floor`. The pass stays.
    #[inline(always)]
    pub fn admit(&mut self, tag: Tag, writes: bool, floor: u64) -> Option<(u64, &mut Contents)> {
        let object = self.all.get_mut(tag.index().wrapping_sub(Self::FIRST))?;
        let is_admitted = object.pass.keys[usize::from(writes)] == tag && object.pass.rank >= floor;
        is_admitted.then_some((object.base, &mut object.contents))
    }

    /// The pass stays.
    #[inline(always)]
    pub fn contents_mut(&mut self, tag: Tag) -> &mut Contents {
        &mut self.all[tag.index() - Self::FIRST].contents
    }

    /// Copies bytes as they are, so they have no loose terms. The passes stay.
    pub fn copy(&mut self, (target, to): (Tag, usize), (source, from): (Tag, usize), size: usize) {
        match self.all.get_disjoint_mut([target, source].map(|tag| tag.index() - Self::FIRST)) {
            Ok([target, source]) => target.contents.copy_from(to, &source.contents, from..from + size),
            Err(_) => {
                let contents = &mut self.all[target.index() - Self::FIRST].contents;
                contents.copy_within(to, from..from + size, &mut self.buffer);
            }
        }
    }

    /// That of a local object, however long it has been dead. Nothing, if it has yet to be allocated.
    pub fn life(&self, tag: Tag) -> Option<Life> {
        let occupant = self.all.get(tag.index() - Self::FIRST)?;
        match occupant.tag.cmp(&tag.with_loan(0)) {
            std::cmp::Ordering::Less => None,
            std::cmp::Ordering::Equal => Some(occupant.life),
            std::cmp::Ordering::Greater => Some(Life::Freed),
        }
    }

    /// The kind of a local object, which a place keeps when it is reused.
    pub fn kind(&self, tag: Tag) -> ObjectKind {
        self.all[tag.index() - Self::FIRST].kind
    }

    /// How many objects there are, counting the dead ones whose places have not been reused.
    pub fn places(&self) -> usize {
        self.all.len()
    }

    /// The memory that counts against the limit: the live bytes, and what it takes to keep very many objects.
    #[inline(always)]
    pub fn memory_used(&self) -> u64 {
        self.live_bytes + (self.places().saturating_sub(UNCOUNTED_OBJECTS) * OBJECT_BYTES) as u64
    }

    pub fn live(&self) -> impl Iterator<Item = &Object> {
        self.all.iter().filter(|object| object.life != Life::Freed)
    }
}

impl std::ops::Index<Tag> for Objects {
    type Output = Object;

    #[inline(always)]
    fn index(&self, tag: Tag) -> &Object {
        &self.all[tag.index() - Self::FIRST]
    }
}

impl std::ops::IndexMut<Tag> for Objects {
    #[inline(always)]
    fn index_mut(&mut self, tag: Tag) -> &mut Object {
        let object = &mut self.all[tag.index() - Self::FIRST];
        object.pass.keys = Pass::REVOKED.keys;
        object
    }
}

/// Where machine code finds the private fields.
#[cfg(native)]
pub mod layout {
    use std::mem::offset_of;

    pub const ALL: usize = offset_of!(super::Objects, all);
    pub const KEYS: usize = offset_of!(super::Object, pass.keys);
    pub const RANK: usize = offset_of!(super::Object, pass.rank);
}
