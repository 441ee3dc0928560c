//! Sets of bytes, for the promises that relate one access to another.

mod masks;

use std::ops::Range;

use self::masks::Masks;
use crate::domain::{Bits, Term, Word};
use crate::machine::memory::access::{Holder, Place};
use crate::memory::{Provenance, Tag};
use crate::rules::memory::overlap;

/// The bytes that one mask covers.
pub const BLOCK: u64 = 64;
/// A longer run of blocks is never kept block by block.
const LONG_RUN: u64 = 1 << 16;
/// A longer span is never looked up block by block.
const HUGE_SPAN: u64 = 1 << 24;

impl Holder {
    /// One number for a holder that is not symbolic.
    pub fn key(&self) -> Option<Tag> {
        match self {
            Self::Local(tag) => Some(tag.with_loan(0)),
            Self::Outside(id) => id.as_u64().map(Tag::outside),
        }
    }

    pub fn is(&self, other: &Self) -> Term {
        match (self, other) {
            (Self::Outside(a), Self::Outside(b)) => a.equals(b),
            _ => Term::truth(self.key() == other.key()),
        }
    }
}

impl Place {
    pub fn overlaps(&self, other: &Self) -> Term {
        let same = self.holder.is(&other.holder);
        if same.is_false() || self.size == 0 || other.size == 0 {
            return Term::truth(false);
        }
        same.and(&overlap((&self.offset, self.size), (&other.offset, other.size)))
    }

    pub fn byte(&self, index: u64) -> Self {
        Self { offset: self.offset.add(&self.offset.like(index.into())), size: 1, ..self.clone() }
    }

    /// The same bytes, unless they are symbolic.
    #[inline]
    pub fn span(&self) -> Option<Span> {
        let (object, start) = (self.holder.key()?, self.offset.as_u64()?);
        Some(Span { object, start, end: start.saturating_add(self.size) })
    }
}

/// Known bytes of one object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub object: Tag,
    pub start: u64,
    pub end: u64,
}

impl Span {
    #[inline(always)]
    pub fn overlaps(self, other: Self) -> bool {
        self.object == other.object && self.start.max(other.start) < self.end.min(other.end)
    }

    #[inline(always)]
    fn len(self) -> u64 {
        self.end - self.start
    }

    fn place(self) -> Place {
        let holder = Provenance::Known(self.object).outside_id().map_or(Holder::Local(self.object), Holder::Outside);
        Place { holder, offset: Term::constant(64, self.start.into()), size: self.len(), loan: None }
    }

    /// Takes in the other, if the two make one span.
    #[inline(always)]
    fn join(&mut self, other: Self) -> bool {
        let touches = self.object == other.object && self.start.max(other.start) <= self.end.min(other.end);
        if touches {
            (self.start, self.end) = (self.start.min(other.start), self.end.max(other.end));
        }
        touches
    }

    /// Its part of the block that it starts in. It is not empty.
    #[inline(always)]
    fn first_block(self) -> Block {
        let (index, skipped) = (self.start / BLOCK, self.start % BLOCK);
        Block { object: self.object, index, mask: u64::MAX >> (BLOCK - self.len().min(BLOCK)) << skipped }
    }

    #[inline(always)]
    pub fn only_block(self) -> Option<Block> {
        (self.len().wrapping_sub(1) < BLOCK - self.start % BLOCK).then(|| self.first_block())
    }

    #[inline(always)]
    pub fn blocks(mut self) -> impl Iterator<Item = Block> {
        std::iter::from_fn(move || {
            let block = (self.start < self.end).then(|| self.first_block())?;
            self.start = (block.index + 1).saturating_mul(BLOCK);
            Some(block)
        })
    }
}

/// Some bytes of an aligned stretch of an object.
#[derive(Clone, Copy, Debug, Default)]
pub struct Block {
    pub object: Tag,
    pub index: u64,
    pub mask: u64,
}

impl Block {
    #[inline(always)]
    pub fn stretch(self) -> Span {
        self.bytes(0, BLOCK)
    }

    fn spans(self) -> impl Iterator<Item = Span> {
        let mut end = 0;
        std::iter::from_fn(move || {
            let start = end + self.mask.checked_shr(end).filter(|rest| *rest != 0)?.trailing_zeros();
            end = start + (self.mask >> start).trailing_ones();
            Some(self.bytes(start.into(), end.into()))
        })
    }

    #[inline(always)]
    fn bytes(self, start: u64, end: u64) -> Span {
        let at = |offset| (self.index * BLOCK).saturating_add(offset);
        Span { object: self.object, start: at(start), end: at(end) }
    }
}

/// The union of its parts. A small object needs no `rest`, and a scan of any length only a bounded one.
#[derive(Clone, Debug, Default)]
pub struct ByteSet {
    /// The latest even block and odd block.
    recent: [Block; 2],
    /// Whole blocks.
    run: Span,
    rest: Option<Box<Rest>>,
}

#[derive(Clone, Debug, Default)]
struct Rest {
    masks: Masks,
    long_runs: Vec<Span>,
    symbolic: Vec<Place>,
}

impl ByteSet {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.recent[0].mask | self.recent[1].mask | self.run.end == 0 && self.rest.is_none()
    }

    pub fn insert(&mut self, place: &Place) {
        match place.span() {
            Some(span) => self.insert_span(span),
            None => self.rest.get_or_insert_default().symbolic.push(place.clone()),
        }
    }

    #[inline(always)]
    pub fn insert_span(&mut self, span: Span) {
        if let Some(block) = span.only_block() {
            self.insert_block(block);
        } else {
            self.insert_blocks(span.object, span.start..span.end);
        }
    }

    /// A whole span would be passed in memory, which stalls the caller on either branch.
    #[inline(never)]
    fn insert_blocks(&mut self, object: Tag, Range { start, end }: Range<u64>) {
        let span = Span { object, start, end };
        if span.len() <= BLOCK {
            return span.blocks().for_each(|block| self.insert_block(block));
        }
        let end = (span.end - span.end % BLOCK).max(span.start);
        let start = span.start.checked_next_multiple_of(BLOCK).map_or(end, |start| start.min(end));
        let edges = Span { end: start, ..span }.blocks().chain(Span { start: end, ..span }.blocks());
        edges.for_each(|block| self.insert_block(block));
        self.insert_run(Span { start, end, ..span });
    }

    #[inline(always)]
    pub fn insert_block(&mut self, block: Block) {
        let recent = &mut self.recent[block.index as usize % 2];
        if (recent.object, recent.index) == (block.object, block.index) {
            recent.mask |= block.mask;
        } else if let older @ Block { mask: 1.., .. } = std::mem::replace(recent, block) {
            self.retire(older);
        }
    }

    #[inline(never)]
    fn retire(&mut self, block: Block) {
        if let Some(mask) = self.rest.as_mut().and_then(|rest| rest.masks.in_window(block)) {
            *mask |= block.mask;
        } else if block.mask == u64::MAX && self.bulk() >= (LONG_RUN / BLOCK) as usize {
            self.insert_run(block.stretch());
        } else if !self.run.overlaps(block.stretch()) {
            self.rest.get_or_insert_default().masks.add(block);
        }
    }

    fn insert_run(&mut self, run: Span) {
        if run.len() == 0 || self.run.join(run) {
            return;
        }
        // The newer one is the more likely to grow.
        let older = std::mem::replace(&mut self.run, run);
        if older.len() >= LONG_RUN {
            let long_runs = &mut self.rest.get_or_insert_default().long_runs;
            if !long_runs.iter_mut().any(|long| long.join(older)) {
                long_runs.push(older);
            }
        } else if older.len() > 0 {
            let masks = &mut self.rest.get_or_insert_default().masks;
            older.blocks().for_each(|block| masks.add(block));
        }
    }

    #[inline(always)]
    fn bulk(&self) -> usize {
        self.rest.as_ref().map_or(0, |rest| 1 + rest.masks.bulk())
    }

    /// Adds all of `other`, in time that depends on the smaller of the two.
    #[inline]
    pub fn absorb(&mut self, other: &mut Self) {
        if self.bulk() < other.bulk() {
            std::mem::swap(&mut self.rest, &mut other.rest);
        }
        other.recent.into_iter().filter(|block| block.mask != 0).for_each(|block| self.insert_block(block));
        if other.run.len() > 0 {
            self.insert_run(other.run);
        }
        let Some(rest) = other.rest.take() else { return };
        self.rest.get_or_insert_default().masks.absorb(&rest.masks);
        rest.long_runs.into_iter().for_each(|run| self.insert_run(run));
        rest.symbolic.iter().for_each(|place| self.insert(place));
    }

    /// The bytes of `block` that are known to be in it.
    #[inline(always)]
    pub fn shared_with(&self, block: Block) -> u64 {
        let (recent, whole) = (self.recent[block.index as usize % 2], block.stretch());
        let mut mask = if (recent.object, recent.index) == (block.object, block.index) { recent.mask } else { 0 };
        if self.run.overlaps(whole) {
            return block.mask;
        }
        if let Some(rest) = self.rest.as_ref().filter(|_| mask & block.mask != block.mask) {
            mask |= rest.mask_of(block);
        }
        mask & block.mask
    }

    /// Whether all of `span` is known to be in it.
    pub fn covers(&self, span: Span) -> bool {
        span.blocks().all(|block| self.shared_with(block) == block.mask)
    }

    /// Its symbolic places are not looked at.
    #[inline]
    fn meets(&self, span: Span) -> bool {
        if self.is_empty() {
            false
        } else if span.len() > HUGE_SPAN {
            self.spans().into_iter().any(|own| own.overlaps(span))
        } else {
            span.blocks().any(|block| self.shared_with(block) != 0)
        }
    }

    #[inline(always)]
    fn symbolic(&self) -> &[Place] {
        self.rest.as_ref().map_or(&[], |rest| &rest.symbolic)
    }

    pub fn overlaps(&self, place: &Place) -> Term {
        let any = |any: Term, other: &Place| any.or(&other.overlaps(place));
        match place.span() {
            Some(span) => self.symbolic().iter().fold(Term::truth(self.meets(span)), any),
            None => self.places().iter().fold(Term::truth(false), any),
        }
    }

    /// The known bytes, in order, as spans that do not touch.
    fn spans(&self) -> Vec<Span> {
        let (mut blocks, mut spans) = (self.recent.to_vec(), vec![self.run]);
        if let Some(rest) = &self.rest {
            blocks.extend(rest.masks.blocks());
            spans.extend(&rest.long_runs);
        }
        spans.extend(blocks.into_iter().flat_map(Block::spans));
        spans.retain(|span| span.len() > 0);
        spans.sort_unstable();
        spans.dedup_by(|later, earlier| earlier.join(*later));
        spans
    }

    pub fn places(&self) -> Vec<Place> {
        self.spans().into_iter().map(Span::place).chain(self.symbolic().iter().cloned()).collect()
    }
}

impl Rest {
    #[inline(never)]
    fn mask_of(&self, block: Block) -> u64 {
        if self.long_runs.iter().any(|run| run.overlaps(block.stretch())) {
            return u64::MAX;
        }
        self.masks.get(block)
    }
}

/// The bytes of an access, as either path has them.
///
/// A [`Place`] answers exactly. A [`Span`] says yes wherever the answer would be symbolic.
pub trait Region {
    type Truth: Bits;

    /// Nothing, if it is symbolic.
    fn object(&self) -> Option<Tag>;
    fn span(&self) -> Option<Span>;
    fn meets_span(&self, span: Span) -> Self::Truth;
    fn may_be_in(&self, holder: &Holder) -> bool;
    fn meets_place(&self, place: &Place) -> Self::Truth;
    fn meets(&self, bytes: &ByteSet) -> Self::Truth;
    fn add_to(&self, bytes: &mut ByteSet);
}

impl Region for Place {
    type Truth = Term;

    fn object(&self) -> Option<Tag> {
        self.holder.key()
    }

    fn span(&self) -> Option<Span> {
        Place::span(self)
    }

    fn meets_span(&self, span: Span) -> Term {
        Place::span(self).map_or_else(|| span.place().overlaps(self), |own| Term::truth(own.overlaps(span)))
    }

    fn may_be_in(&self, holder: &Holder) -> bool {
        !holder.is(&self.holder).is_false()
    }

    fn meets_place(&self, place: &Place) -> Term {
        place.overlaps(self)
    }

    fn meets(&self, bytes: &ByteSet) -> Term {
        bytes.overlaps(self)
    }

    fn add_to(&self, bytes: &mut ByteSet) {
        bytes.insert(self);
    }
}

impl Region for Span {
    type Truth = Word;

    #[inline(always)]
    fn object(&self) -> Option<Tag> {
        Some(self.object)
    }

    #[inline(always)]
    fn span(&self) -> Option<Span> {
        Some(*self)
    }

    #[inline(always)]
    fn meets_span(&self, span: Span) -> Word {
        Word::truth(self.overlaps(span))
    }

    #[inline(always)]
    fn may_be_in(&self, holder: &Holder) -> bool {
        holder.key().is_none_or(|object| object == self.object)
    }

    #[inline(always)]
    fn meets_place(&self, place: &Place) -> Word {
        Word::truth(place.size > 0 && place.span().is_none_or(|span| span.overlaps(*self)))
    }

    #[inline(always)]
    fn meets(&self, bytes: &ByteSet) -> Word {
        Word::truth(bytes.meets(*self) || !bytes.symbolic().is_empty())
    }

    #[inline(always)]
    fn add_to(&self, bytes: &mut ByteSet) {
        bytes.insert_span(*self);
    }
}

/// What one party has read and written.
#[derive(Clone, Debug, Default)]
pub struct Accesses {
    pub read: ByteSet,
    pub written: ByteSet,
}

impl Accesses {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.read.is_empty() && self.written.is_empty()
    }

    #[inline(always)]
    pub fn insert(&mut self, region: &impl Region, writes: bool) {
        region.add_to(self.of_kind(writes));
    }

    #[inline(always)]
    fn of_kind(&mut self, writes: bool) -> &mut ByteSet {
        if writes { &mut self.written } else { &mut self.read }
    }

    /// Whether a new access and one of these overlap, with a write on either side.
    #[inline(always)]
    pub fn conflicts<R: Region>(&self, region: &R, writes: bool) -> R::Truth {
        let written = region.meets(&self.written);
        if writes { written.or(&region.meets(&self.read)) } else { written }
    }

    /// The bytes of `block` at which a read may conflict, and those at which a write may.
    #[inline(always)]
    pub fn conflicts_within(&self, block: Block) -> [u64; 2] {
        let part = |set: &ByteSet| if set.symbolic().is_empty() { set.shared_with(block) } else { block.mask };
        let written = part(&self.written);
        [written, written | part(&self.read)]
    }

    #[inline]
    pub fn absorb(&mut self, other: &mut Self) {
        self.read.absorb(&mut other.read);
        self.written.absorb(&mut other.written);
    }
}

/// Where machine code finds what [`ByteSet::insert_block`] changes.
#[cfg(native)]
pub mod layout {
    use std::mem::offset_of;

    use super::masks::layout as masks;
    use super::{Block, ByteSet, Rest};

    pub const RECENT: i32 = offset_of!(ByteSet, recent) as i32;
    pub const REST: i32 = offset_of!(ByteSet, rest) as i32;
    pub const OBJECT: i32 = offset_of!(Block, object) as i32;
    pub const INDEX: i32 = offset_of!(Block, index) as i32;
    pub const MASK: i32 = offset_of!(Block, mask) as i32;
    // From the rest.
    pub const FIRST: i32 = (offset_of!(Rest, masks) + masks::FIRST) as i32;
    pub const WINDOW: usize = offset_of!(Rest, masks) + masks::WINDOW;
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn behaves_as_a_list_of_spans() {
        let random = &mut StdRng::seed_from_u64(1);
        for round in 0..400 {
            let (reach, longest) = [(300, 9), (2000, 200), (60_000, 100), (400_000, 150_000)][round % 4];
            let span = |random: &mut StdRng| {
                let start = random.random_range(0..reach);
                Span { object: Tag(random.random_range(2..4)), start, end: start + random.random_range(1..longest) }
            };
            let ([mut whole, mut part], mut naive) = (<[ByteSet; 2]>::default(), Vec::new());
            for _ in 0..random.random_range(0..30) {
                naive.push(span(random));
                if random.random() { &mut whole } else { &mut part }.insert_span(naive[naive.len() - 1]);
            }
            whole.absorb(&mut part);
            naive.sort();
            naive.dedup_by(|later, earlier| earlier.join(*later));
            assert_eq!(whole.spans(), naive);
            for probe in (0..20).map(|_| span(random)) {
                let holds = |own: &Span| own.overlaps(probe) && own.start <= probe.start && probe.end <= own.end;
                assert_eq!(whole.meets(probe), naive.iter().any(|own| own.overlaps(probe)));
                assert_eq!(whole.covers(probe), naive.iter().any(holds));
            }
        }
    }
}
