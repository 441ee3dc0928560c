//! For each byte, the accesses that a later one may race with.

use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use super::{Clock, Stamp};
use crate::lower::Site;
use crate::machine::Span;
use crate::memory::Tag;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deed {
    Load,
    Store,
    /// The end of the object's life.
    End,
}

/// One access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Touch {
    pub stamp: Stamp,
    pub site: Site,
    pub span: Span,
    pub deed: Deed,
    pub is_atomic: bool,
    /// Whether it is a load that gave undef, for a race with an earlier store.
    pub gave_undef: bool,
}

impl Touch {
    fn writes(&self) -> bool {
        self.deed != Deed::Load
    }

    /// Whether they must not be concurrent. Atomic accesses may be, unless they are stores of different sizes.
    fn conflicts(&self, other: &Self) -> bool {
        match self.is_atomic && other.is_atomic {
            true => self.writes() && other.writes() && self.span != other.span,
            false => self.writes() || other.writes(),
        }
    }

    /// Whether all that races with `earlier`, which happens before it, now races with it too.
    fn supersedes(&self, earlier: &Self) -> bool {
        (self.writes() || !earlier.writes()) && (!self.is_atomic || earlier.is_atomic && self.span == earlier.span)
    }
}

#[derive(Clone, Default)]
struct Marks {
    touches: SmallVec<[Touch; 2]>,
    /// Whether stores have raced, so that even a load that follows both may see either.
    is_torn: bool,
    /// An atomic store that followed them all.
    mended_by: Option<Stamp>,
}

impl Marks {
    fn rivals<'m>(&'m self, touch: &'m Touch, clock: &'m Clock) -> impl Iterator<Item = &'m Touch> {
        self.touches.iter().filter(|other| !clock.covers(other.stamp) && touch.conflicts(other))
    }

    /// LangRef, "Memory Model for Concurrent Operations": a load that may see several stores gives undef.
    fn gives_undef(&self, load: &Touch, clock: &Clock) -> bool {
        self.is_torn && !self.mended_by.is_some_and(|store| clock.covers(store))
            || self.rivals(load, clock).next().is_some()
    }

    fn enter(&mut self, mut touch: Touch, clock: &Clock) {
        if touch.writes() {
            let follows_all = self.touches.iter().all(|other| !other.writes() || clock.covers(other.stamp));
            if self.rivals(&touch, clock).any(Touch::writes) {
                (self.is_torn, self.mended_by) = (true, None);
            } else if follows_all && touch.is_atomic {
                self.mended_by.get_or_insert(touch.stamp);
            } else if follows_all {
                self.is_torn = false;
            }
        } else {
            touch.gave_undef = self.gives_undef(&touch, clock);
        }
        self.touches.retain(|other| !(clock.covers(other.stamp) && touch.supersedes(other)));
        self.touches.push(touch);
    }
}

/// Bytes with the same marks share them.
type Byte = Option<Rc<Marks>>;

fn is_shared(first: &Byte, second: &Byte) -> bool {
    first.as_ref().map(Rc::as_ptr) == second.as_ref().map(Rc::as_ptr)
}

#[derive(Clone, Default)]
pub struct Shadow {
    /// By the index of an object's tag, with that tag. The bytes go as far as any has been accessed.
    objects: Vec<(Tag, Vec<Byte>)>,
}

impl Shadow {
    fn bytes(&self, span: Span) -> &[Byte] {
        let Some((_, bytes)) = self.objects.get(span.object.index()).filter(|(tag, _)| *tag == span.object) else {
            return &[];
        };
        &bytes[(span.start as usize).min(bytes.len())..(span.end as usize).min(bytes.len())]
    }

    /// The earlier accesses that race with `touch`, whose thread has this clock.
    pub fn rivals(&self, touch: &Touch, clock: &Clock) -> Vec<Touch> {
        let mut rivals: Vec<Touch> = Vec::new();
        for marks in self.bytes(touch.span).chunk_by(is_shared).filter_map(|run| run[0].as_ref()) {
            for rival in marks.rivals(touch, clock) {
                if !rivals.iter().rev().take(marks.touches.len()).any(|known| known == rival) {
                    rivals.push(*rival);
                }
            }
        }
        rivals
    }

    /// The bytes of a load that give undef, counted from its first.
    pub fn undefined(&self, load: &Touch, clock: &Clock) -> Vec<Range<usize>> {
        let (mut ranges, mut start) = (Vec::new(), 0);
        for run in self.bytes(load.span).chunk_by(is_shared) {
            if run[0].as_ref().is_some_and(|marks| marks.gives_undef(load, clock)) {
                ranges.push(start..start + run.len());
            }
            start += run.len();
        }
        ranges
    }

    /// The last store to the first byte that was executed.
    pub fn last_store(&self, span: Span) -> Option<Stamp> {
        let touches = &self.bytes(span).first()?.as_ref()?.touches;
        touches.iter().rfind(|touch| touch.writes()).map(|touch| touch.stamp)
    }

    pub fn enter(&mut self, touch: Touch, clock: &Clock) {
        let Span { object, start, end } = touch.span;
        if self.objects.len() <= object.index() {
            self.objects.resize(object.index() + 1, Default::default());
        }
        let (tag, bytes) = &mut self.objects[object.index()];
        if std::mem::replace(tag, object) != object {
            bytes.clear();
        }
        bytes.resize(bytes.len().max(end as usize), None);
        for run in bytes[start as usize..end as usize].chunk_by_mut(is_shared) {
            let mut marks = run[0].as_deref().cloned().unwrap_or_default();
            marks.enter(touch, clock);
            run.fill(Some(Rc::new(marks)));
        }
    }

    pub fn forget(&mut self, object: Tag) {
        if let Some(own) = self.objects.get_mut(object.index()).filter(|(tag, _)| *tag == object) {
            own.1 = Vec::new();
        }
    }
}
