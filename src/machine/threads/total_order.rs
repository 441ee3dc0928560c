//! Whether the `seq_cst` operations so far can be put in one order, as C++20's [atomics.order] asks.
//!
//! The order is never chosen. It is enough that the constraints on it have no cycle.

use rustc_hash::FxHashMap;

use super::{Clock, Stamp};

/// A place in the coherence order of one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// That of a store, in modification order.
    pub position: usize,
    pub part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Store,
    Read,
    /// A store that is about to follow it.
    Successor,
}

/// An ordered atomic access, or a fence that acquires.
#[derive(Clone)]
pub struct Event {
    pub stamp: Stamp,
    /// What happens before it, without and with what it acquires itself.
    pub before: Clock,
    pub after: Clock,
    pub acquires: bool,
    pub is_seq_cst: bool,
    /// With the number of its cell. A fence has none.
    pub access: Option<(u64, Rank)>,
}

#[derive(Clone, Default)]
pub struct TotalOrder {
    events: Vec<Event>,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    New,
    Open,
    Done,
}

impl TotalOrder {
    pub fn len(&self) -> usize {
        self.events.len()
    }

    pub fn enter(&mut self, mut event: Event) {
        if let Some((cell, Rank { position, part: Part::Successor })) = event.access {
            let accesses = self.events.iter_mut().filter_map(|other| other.access.as_mut());
            accesses
                .filter(|(other, rank)| *other == cell && rank.position > position)
                .for_each(|(_, rank)| rank.position += 1);
            event.access = Some((cell, Rank { position: position + 1, part: Part::Store }));
        }
        self.events.push(event);
    }

    /// The accesses to a cell that cannot read a later store with this `released` clock, even with load buffering.
    /// They would acquire it, and so an access would happen before one that comes earlier in its coherence order.
    pub fn unable_to_read(&self, cell: u64, released: &Clock) -> Vec<Stamp> {
        let mut highest: FxHashMap<u64, Rank> = FxHashMap::default();
        for (cell, rank) in
            self.events.iter().filter(|event| released.covers(event.stamp)).filter_map(|event| event.access)
        {
            highest.entry(cell).and_modify(|most| *most = rank.max(*most)).or_insert(rank);
        }
        let mut earlier = Clock::default();
        let is_earlier = |(cell, rank): (u64, Rank)| highest.get(&cell).is_some_and(|most| rank < *most);
        self.events
            .iter()
            .filter(|event| event.access.is_some_and(is_earlier))
            .for_each(|event| earlier.join(&event.after));
        let is_unable = |read: &&Event| {
            let acquires_for_it = |event: &&Event| {
                event.stamp == read.stamp
                    || event.access.is_none()
                        && event.stamp.thread == read.stamp.thread
                        && event.stamp.step > read.stamp.step
            };
            self.events
                .iter()
                .filter(|event| event.acquires)
                .find(acquires_for_it)
                .is_some_and(|own| earlier.covers(own.stamp))
        };
        let reads = self.events.iter().filter(|event| event.access.is_some_and(|(own, _)| own == cell));
        reads.filter(is_unable).map(|read| read.stamp).collect()
    }

    /// Whether there is still an order with one more event. A new cycle starts at it, or at a fence before it.
    pub fn allows(&self, new: &Event) -> bool {
        let events: Vec<&Event> = self.events.iter().chain([new]).collect();
        let is_source = |event: &Event| {
            event.is_seq_cst && (event.stamp == new.stamp || event.access.is_none() && new.after.covers(event.stamp))
        };
        let mut visits = vec![Visit::New; events.len()];
        (0..events.len()).rev().all(|index| !is_source(events[index]) || !has_cycle(&events, index, &mut visits))
    }
}

fn has_cycle(events: &[&Event], index: usize, visits: &mut [Visit]) -> bool {
    if visits[index] != Visit::New {
        return visits[index] == Visit::Open;
    }
    visits[index] = Visit::Open;
    let found = successors(events, events[index]).into_iter().any(|next| has_cycle(events, next, visits));
    visits[index] = Visit::Done;
    found
}

/// The `seq_cst` events that have to come after `first`.
fn successors(events: &[&Event], first: &Event) -> Vec<usize> {
    // A fence stands for each access that it happens before, and for each that happens before it.
    let mut lowest: FxHashMap<u64, Rank> = first.access.into_iter().collect();
    for event in events.iter().filter(|event| first.access.is_none() && event.after.covers(first.stamp)) {
        if let Some((cell, rank)) = event.access {
            lowest.entry(cell).and_modify(|least| *least = rank.min(*least)).or_insert(rank);
        }
    }
    let is_later =
        |event: &Event| event.access.is_some_and(|(cell, rank)| lowest.get(&cell).is_some_and(|own| *own < rank));
    let later: Vec<Stamp> = events.iter().filter(|event| is_later(event)).map(|event| event.stamp).collect();
    let follows = |event: &Event| {
        let strongly_happens_before = event.before.get(first.stamp.thread) > first.stamp.step;
        strongly_happens_before
            || is_later(event)
            || event.access.is_none() && later.iter().any(|access| event.after.covers(*access))
    };
    (0..events.len()).filter(|index| events[*index].is_seq_cst && follows(events[*index])).collect()
}
