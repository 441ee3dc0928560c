//! The stores to each atomic cell in modification order, and which of them an access may follow.
//!
//! LangRef, "Atomic Memory Ordering Constraints". Accesses are entered in the order in which they are
//! executed, so that each comes after the store that it reads. That leaves out load buffering.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::total_order::{Event, TotalOrder};
use super::{Clock, Stamp};
use crate::machine::Span;
use crate::memory::{Bytes, Tag};

#[derive(Clone)]
pub struct Store {
    pub bytes: Bytes,
    /// Nothing for what memory held before the first atomic access.
    pub writer: Option<Stamp>,
    /// The step since which it can be read.
    pub since: u64,
    /// What happens before it.
    pub clock: Clock,
    /// What happens before an acquire that reads it.
    pub released: Clock,
    /// Whether it is a read-modify-write, which nothing may part from the store before it.
    pub is_update: bool,
    /// The first ordered read of it by each thread.
    pub readers: Vec<Stamp>,
}

#[derive(Clone)]
pub struct Cell {
    pub span: Span,
    /// No other cell has it, not even a later one in the same place.
    pub number: u64,
    /// Never empty. Memory holds the bytes of the last.
    pub stores: Vec<Store>,
}

impl Cell {
    pub fn last(&self) -> usize {
        self.stores.len() - 1
    }

    /// Coherence: the last store that was made or read by something that happens before `clock`.
    pub fn floor(&self, clock: &Clock) -> usize {
        let is_known = |store: &Store| store.writer.iter().chain(&store.readers).any(|stamp| clock.covers(*stamp));
        self.stores.iter().rposition(is_known).unwrap_or(0)
    }

    /// The stores that a load may read, the last first. `unordered` is bound by happens-before alone.
    pub fn readable(&self, clock: &Clock, is_ordered: bool) -> Vec<usize> {
        if is_ordered {
            return (self.floor(clock)..self.stores.len()).rev().collect();
        }
        let is_hidden = |position: usize| {
            let hides = |later: &Store| {
                later.writer.is_some_and(|writer| clock.covers(writer))
                    && self.stores[position].writer.is_none_or(|writer| later.clock.covers(writer))
            };
            self.stores[position + 1..].iter().any(hides)
        };
        (0..self.stores.len()).rev().filter(|position| !is_hidden(*position)).collect()
    }

    /// Atomicity: whether a store may come right after this one.
    pub fn has_room_after(&self, position: usize) -> bool {
        self.stores.get(position + 1).is_none_or(|next| !next.is_update)
    }

    pub fn note_reader(&mut self, position: usize, reader: Stamp) {
        let readers = &mut self.stores[position].readers;
        if readers.iter().all(|other| other.thread != reader.thread) {
            readers.push(reader);
        }
    }
}

#[derive(Clone, Default)]
pub struct History {
    cells: FxHashMap<Tag, Vec<Cell>>,
    count: u64,
    /// The cells that have been accessed since the history was last settled.
    recent: Vec<Span>,
    pub order: TotalOrder,
}

impl History {
    pub fn get(&self, span: Span) -> Option<&Cell> {
        let cells = self.cells.get(&span.object)?;
        cells.binary_search_by_key(&span, |cell| cell.span).ok().map(|index| &cells[index])
    }

    pub fn get_mut(&mut self, span: Span) -> Option<&mut Cell> {
        let cells = self.cells.get_mut(&span.object)?;
        cells.binary_search_by_key(&span, |cell| cell.span).ok().map(|index| &mut cells[index])
    }

    /// The cells that have any of these bytes.
    pub fn overlapping(&self, span: Span) -> &[Cell] {
        self.cells.get(&span.object).map_or(&[], |cells| &cells[overlapping(cells, span)])
    }

    /// Makes a cell of bytes that were none, or were parts of others.
    pub fn open(&mut self, span: Span, bytes: Bytes, step: u64) {
        let (clock, mut released) = (Clock::default(), Clock::default());
        self.overlapping(span).iter().for_each(|cell| released.join(&cell.stores[cell.last()].released));
        self.close(span);
        self.count += 1;
        let first = Store { bytes, writer: None, since: step, clock, released, is_update: false, readers: Vec::new() };
        let cells = self.cells.entry(span.object).or_default();
        let index = cells.partition_point(|cell| cell.span < span);
        cells.insert(index, Cell { span, number: self.count, stores: vec![first] });
    }

    /// Ends the cells that a plain write covers any part of.
    pub fn close(&mut self, span: Span) {
        let Some(cells) = self.cells.get_mut(&span.object) else { return };
        cells.drain(overlapping(cells, span));
        if cells.is_empty() {
            self.cells.remove(&span.object);
        }
    }

    /// `event` is the access that has read or made a store, or a fence.
    pub fn enter(&mut self, span: Option<Span>, event: Event) {
        self.recent.extend(span);
        self.order.enter(event);
    }

    /// Lets every thread see the last store to each cell, as it must in the end. It says whether a thread with
    /// one of these clocks could have read another.
    pub fn settle(&mut self, clocks: &[&Clock], is_alive: impl Fn(Tag) -> bool) -> bool {
        let mut has_lost = false;
        for span in std::mem::take(&mut self.recent) {
            if !is_alive(span.object) {
                self.cells.remove(&span.object);
            } else if let Some(cell) = self.get_mut(span).filter(|cell| cell.last() > 0) {
                has_lost |= clocks.iter().any(|clock| cell.readable(clock, false).len() > 1);
                cell.stores.drain(..cell.last());
            }
        }
        self.order = TotalOrder::default();
        has_lost
    }

    pub fn for_each_tag(&self, visit: &mut dyn FnMut(Tag)) {
        let bytes = self.cells.values().flatten().flat_map(|cell| &cell.stores).flat_map(|store| &store.bytes);
        bytes.for_each(|byte| byte.provenance().for_each_tag(visit));
    }
}

/// `cells` are in order.
fn overlapping(cells: &[Cell], span: Span) -> Range<usize> {
    let first = cells.partition_point(|cell| cell.span.end <= span.start);
    first..cells.partition_point(|cell| cell.span.start < span.end).max(first)
}
