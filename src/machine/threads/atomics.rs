//! Atomic accesses and fences while there are threads: which store is read, where a new one goes, and what
//! then happens before what.
//!
//! The chosen store is put into memory for the length of the instruction, which so makes its usual checks.

use super::history::{Cell, Store};
use super::total_order::{Event, Part, Rank};
use super::{Clock, Sharing, Threads};
use crate::budget::Cap;
use crate::domain::{Bits, Term};
use crate::lower::Shape;
use crate::machine::memory::access::Place;
use crate::machine::{Machine, Span};
use crate::memory::{Lane, Life, decode};
use crate::rules::Choice;
use crate::rules::atomic::{Order, Scope};
use crate::stop::{Step, Stop};

#[derive(Clone, Copy)]
pub enum Intent<'v> {
    Load,
    /// A load by the kernel, which sees the last store.
    LoadLast,
    Store,
    Update,
    Exchange {
        shape: &'v Shape,
        expected: &'v Lane,
        weak: bool,
        on_failure: &'v Order,
    },
}

/// One way for an access to go.
#[derive(Clone, Copy)]
struct Way<'v> {
    /// The store that it reads, or that it follows.
    position: usize,
    reads: bool,
    writes: bool,
    order: &'v Order,
    /// Whether it is a weak `cmpxchg` that fails for no reason.
    is_spurious: bool,
}

impl Threads<'_> {
    fn cell(&self, span: Span) -> &Cell {
        self.history.get(span).expect("the cell was opened for this access")
    }

    fn event(&self, span: Span, way: Way) -> Event {
        let (cell, before) = (self.cell(span), self.own().clock.clone());
        let mut after = before.clone();
        if way.reads && way.order.acquires() {
            after.join(&cell.stores[way.position].released);
        }
        let rank = Rank { position: way.position, part: if way.writes { Part::Successor } else { Part::Read } };
        Event {
            stamp: self.now(),
            before,
            after,
            acquires: way.reads && way.order.acquires(),
            is_seq_cst: way.order.is_seq_cst(),
            access: Some((cell.number, rank)),
        }
    }

    /// The step since which the way is there, if the total order allows it.
    fn allows(&self, span: Span, way: Way) -> Option<u64> {
        let cell = self.cell(span);
        let is_allowed =
            way.position == cell.last() || !way.order.is_ordered() || self.history.order.allows(&self.event(span, way));
        is_allowed.then_some(cell.stores[way.position].since)
    }

    fn read(&mut self, span: Span, way: Way) {
        let (now, current) = (self.now(), self.current);
        let cell = self.history.get_mut(span).expect("the cell was opened for this access");
        let (own, store) = (&mut self.members[current], &cell.stores[way.position]);
        own.rounds.note_poll(span, way.is_spurious || store.bytes != cell.stores[cell.last()].bytes);
        if way.order.is_ordered() {
            if way.order.acquires() {
                own.clock.join(&store.released);
            } else if way.order.is_for_all_threads() {
                own.awaiting_fence.join(&store.released);
            }
            cell.note_reader(way.position, now);
        }
    }

    /// LangRef, `release`: a read-modify-write carries on the release sequence of the store that it reads.
    fn released_by(&self, span: Span, way: Way) -> Clock {
        let own = self.own();
        let mut released = match way.order {
            order if order.releases() => own.clock.clone(),
            order if order.is_ordered() && order.is_for_all_threads() => own.fenced.clone(),
            _ => Clock::default(),
        };
        if way.reads {
            released.join(&self.cell(span).stores[way.position].released);
        }
        released
    }
}

impl Machine<'_> {
    /// Runs the `instruction` for an atomic access to `place`, and tells it whether it is to write.
    pub(in crate::machine) fn among_threads<T>(
        &mut self,
        place: &Place,
        order: &Order,
        intent: Intent,
        instruction: impl FnOnce(&mut Self, bool) -> Step<T>,
    ) -> Step<T> {
        self.begin_ordered(order)?;
        let span = self.span_of(place)?;
        if self.threads().history.get(span).is_none() {
            let parts = self.threads().history.overlapping(span);
            let (is_mixed, has_stores) = (!parts.is_empty(), parts.iter().any(|cell| cell.last() > 0));
            if has_stores {
                self.share(Sharing::Forgets);
            }
            if is_mixed && matches!(intent, Intent::Load | Intent::LoadLast) {
                self.read_across_cells(span, order);
                return self.as_atomic(|machine| instruction(machine, false));
            }
            let (bytes, step) = (self.peek(place)?, self.state.steps);
            self.threads().history.open(span, bytes, step);
        }
        let way = self.choose_way(span, order, intent)?;
        let event = self.threads().event(span, way);
        if way.reads {
            self.threads().read(span, way);
            let Store { bytes, writer, .. } = self.threads().cell(span).stores[way.position].clone();
            writer.into_iter().for_each(|writer| self.share(Sharing::Sees(writer)));
            self.threads().last_source = writer;
            self.poke(place, &bytes)?;
        }
        let result = self.as_atomic(|machine| instruction(machine, way.writes))?;
        if way.writes {
            self.enter_store(place, span, way)?;
        }
        let threads = self.threads();
        if way.order.is_ordered() || way.writes {
            threads.history.enter(Some(span), event);
        }
        let cell = threads.cell(span);
        let last = cell.stores[cell.last()].bytes.clone();
        self.poke(place, &last).map(|()| result)
    }

    fn as_atomic<T>(&mut self, instruction: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        self.threads().is_atomic = true;
        let result = instruction(self);
        self.threads().is_atomic = false;
        result
    }

    /// A load of another size than the stores reads the last of each, as that of a `shared_ptr`'s two counts does.
    fn read_across_cells(&mut self, span: Span, order: &Order) {
        self.share(Sharing::Reads(span));
        let cells = self.threads().history.overlapping(span).iter();
        let cells: Vec<_> = cells.map(|cell| (cell.span, cell.last(), cell.stores[cell.last()].writer)).collect();
        for (part, position, writer) in cells {
            let (way, threads) =
                (Way { position, reads: true, writes: false, order, is_spurious: false }, self.threads());
            let event = threads.event(part, way);
            threads.read(part, way);
            threads.history.enter(Some(part), event);
            writer.into_iter().for_each(|writer| self.share(Sharing::Sees(writer)));
        }
    }

    /// LangRef, `fence`.
    pub(in crate::machine) fn fence_among_threads(&mut self, order: &Order) -> Step {
        self.begin_ordered(order)?;
        let threads = self.threads();
        let (stamp, own) = (threads.now(), threads.own_mut());
        let before = own.clock.clone();
        if order.acquires() {
            own.clock.join(&own.awaiting_fence);
        }
        if order.releases() {
            own.fenced = own.clock.clone();
        }
        if order.acquires() {
            let (after, is_seq_cst) = (own.clock.clone(), order.is_seq_cst());
            threads.history.enter(None, Event { stamp, before, after, acquires: true, is_seq_cst, access: None });
        }
        Ok(())
    }

    fn begin_ordered(&mut self, order: &Order) -> Step {
        if let Scope::Target(name) = &order.scope {
            return Err(Stop::unsupported(format!("`syncscope({name:?})` among threads, which is up to the target")));
        }
        let (threads, memory) = (self.state.threads.as_deref_mut().expect("there are threads"), &self.state.memory);
        threads.is_eventful = true;
        if threads.history.order.len() >= Cap::AtomicHistory.count() {
            let clocks: Vec<&Clock> =
                threads.members.iter().filter(|member| !member.has_ended()).map(|member| &member.clock).collect();
            if threads.history.settle(&clocks, |tag| memory.get(tag).is_some_and(|own| own.life != Life::Freed)) {
                self.share(Sharing::Forgets);
            }
        }
        Ok(())
    }

    fn choose_way<'v>(&mut self, span: Span, order: &'v Order, intent: Intent<'v>) -> Step<Way<'v>> {
        if matches!(intent, Intent::Store | Intent::Update | Intent::Exchange { .. }) {
            self.share(Sharing::MayStore(span));
        }
        if !matches!(intent, Intent::Store) {
            self.share(Sharing::Reads(span));
        }
        let ways = self.ways(span, order, intent)?;
        let choice = if matches!(intent, Intent::Store) { Choice::StoreOrder } else { Choice::AtomicRead };
        let index = self.pick(choice, ways.len(), |threads, index| threads.allows(span, ways[index]))?;
        Ok(ways[index])
    }

    /// The first is one with the last store, which is always allowed.
    fn ways<'v>(&mut self, span: Span, order: &'v Order, intent: Intent<'v>) -> Step<Vec<Way<'v>>> {
        let threads = &*self.threads();
        let (cell, is_load) = (threads.cell(span), matches!(intent, Intent::Load));
        let positions = cell.readable(&threads.own().clock, order.is_ordered() || !is_load);
        let read = |position| Way { position, reads: true, writes: false, order, is_spurious: false };
        let free = positions.iter().copied().filter(|position| cell.has_room_after(*position));
        let Intent::Exchange { shape, expected, weak, on_failure } = intent else {
            return Ok(match intent {
                Intent::Load => positions.iter().copied().map(read).collect(),
                Intent::LoadLast => vec![read(cell.last())],
                _ => free.map(|at| Way { reads: matches!(intent, Intent::Update), writes: true, ..read(at) }).collect(),
            });
        };
        let mut ways = Vec::new();
        for position in positions {
            let cell = self.threads().cell(span);
            let (bytes, has_room) = (cell.stores[position].bytes.clone(), cell.has_room_after(position));
            let old = decode(shape, &bytes, self.program.big_endian(), &mut |width| self.state.names.loose(width));
            // What cannot be compared is UB, which the instruction finds.
            let is_defined = old[0].poison.or(&expected.poison).not();
            let is_equal = old[0].bits.equals(&expected.bits).and(&is_defined);
            let is_equal = self.decide(&if is_equal.has_loose() { Term::truth(false) } else { is_equal })?;
            if is_equal && has_room {
                ways.push(Way { writes: true, ..read(position) });
            }
            if !is_equal || weak {
                ways.push(Way { order: on_failure, is_spurious: is_equal, ..read(position) });
            }
        }
        Ok(ways)
    }

    /// Memory holds what the instruction has stored.
    fn enter_store(&mut self, place: &Place, span: Span, way: Way) -> Step {
        let bytes = self.peek(place)?;
        if self.chooser.explores_schedules() {
            let threads = &*self.threads();
            let (cell, mut settled) = (threads.cell(span), threads.before_step.clone());
            cell.stores[..=cell.floor(&threads.before_step)].iter().for_each(|store| settled.join(&store.clock));
            let unable = threads.history.order.unable_to_read(cell.number, &threads.released_by(span, way));
            self.share(Sharing::Stores { span, settled: &settled, unable: &unable });
        }
        let threads = self.threads();
        if !way.reads || bytes != threads.cell(span).stores[way.position].bytes {
            threads.own_mut().rounds.note_change();
        }
        let cell = threads.cell(span);
        if way.position == cell.last() && bytes != cell.stores[way.position].bytes {
            threads.others().for_each(|other| other.rounds.see_write(span));
        }
        let (now, clock, released) = (threads.now(), threads.own().clock.clone(), threads.released_by(span, way));
        let store = Store {
            bytes,
            writer: Some(now),
            since: now.step,
            clock,
            released,
            is_update: way.reads,
            readers: Vec::new(),
        };
        threads.history.get_mut(span).expect("an atomic store keeps its cell").stores.insert(way.position + 1, store);
        Ok(())
    }
}
