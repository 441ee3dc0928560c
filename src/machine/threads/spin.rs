//! Rounds of a loop that change nothing.
//!
//! A thread that has been through such a round does not go on until something that it read has changed,
//! which it must see in the end. If nothing ever does, the loop is endless.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Status;
use super::races::overlap;
use crate::host::Resource;
use crate::ir::{BlockId, LocalId};
use crate::lower::{Code, Register, Site, SymbolId, loop_must_progress};
use crate::machine::choices::divergence::is_out_of_scope;
use crate::machine::state::registers::Slot;
use crate::machine::{Machine, Span};
use crate::memory::{Bytes, Lane, Life, ObjectKind};
use crate::rules::Ub;
use crate::stop::Step;

/// A round that reads or writes more places than this, or more bytes at once, is taken to change something.
const MAX_PLACES: usize = 64;
const MAX_BYTES: u64 = 64;

/// What a thread has done since it was last at the head of one loop, as long as that may amount to nothing.
#[derive(Clone)]
struct Round {
    depth: usize,
    born: u64,
    head: u32,
    slots: Vec<Slot>,
    boxed: Vec<(usize, Lane)>,
    /// The serial number of the first object that is younger.
    first_object: u64,
    /// The thread's own stack memory that it has changed, as it was.
    journal: Vec<(Span, Bytes)>,
    reads: Vec<Span>,
    /// The locks that it has taken and still holds, and those that it tried in vain.
    held: Vec<Resource>,
    tried: Vec<Resource>,
    blocks: FxHashSet<BlockId>,
    has_interacted: bool,
    /// Whether it could read something else next time.
    is_outdated: bool,
}

/// Those of the loops that one thread is in.
#[derive(Clone, Default)]
pub struct Rounds {
    open: Vec<Round>,
    /// The round that the thread has just been through in vain.
    idle: Option<Round>,
}

impl Rounds {
    fn all(&mut self) -> impl Iterator<Item = &mut Round> {
        self.open.iter_mut().chain(&mut self.idle)
    }

    pub fn is_outdated(&self) -> bool {
        self.idle.as_ref().is_some_and(|round| round.is_outdated)
    }

    /// For an effect that the thread cannot take back.
    pub fn note_change(&mut self) {
        self.open.clear();
    }

    pub fn note_interaction(&mut self) {
        self.open.iter_mut().for_each(|round| round.has_interacted = true);
    }

    /// For an atomic read, which `is_stale` if it could have read something newer.
    pub fn note_poll(&mut self, span: Span, is_stale: bool) {
        self.note_read(span, 0);
        self.open.iter_mut().for_each(|round| round.is_outdated |= is_stale);
    }

    fn note_read(&mut self, span: Span, serial: u64) {
        for round in self.open.iter_mut().filter(|round| serial < round.first_object && !round.reads.contains(&span)) {
            round.reads.push(span);
        }
        self.open.retain(|round| round.reads.len() <= MAX_PLACES);
    }

    pub fn note_lock(&mut self, lock: Resource) {
        self.open.iter_mut().for_each(|round| round.held.push(lock));
    }

    pub fn note_unlock(&mut self, lock: Resource) {
        self.open.retain_mut(|round| round.held.pop_if(|last| *last == lock).is_some());
    }

    pub fn note_vain_try(&mut self, resource: Resource) {
        self.open.iter_mut().for_each(|round| round.tried.push(resource));
    }

    /// Another thread has changed a lock or the like.
    pub fn see_operation(&mut self, resource: Resource) {
        self.all().for_each(|round| round.is_outdated |= round.tried.contains(&resource));
    }

    /// Another thread has seen that a lock is taken.
    pub fn see_vain_try(&mut self, lock: Resource) {
        self.open.retain(|round| !round.held.contains(&lock));
    }

    pub fn see_write(&mut self, span: Span) {
        self.all().for_each(|round| round.is_outdated |= round.reads.iter().any(|read| overlap(*read, span)));
    }

    fn note_private_write(&mut self, span: Span, old: &Bytes, serial: u64) {
        for round in self.open.iter_mut().filter(|round| serial < round.first_object) {
            if round.journal.iter().all(|(known, _)| *known != span) {
                round.journal.push((span, old.clone()));
            }
        }
        self.open.retain(|round| round.journal.len() <= MAX_PLACES);
    }
}

/// What is known of the code's loops, and the writes of the current step.
#[derive(Clone, Default)]
pub struct Loops {
    /// The operations that some edge leads back to. Each cycle has one.
    heads: FxHashMap<SymbolId, Rc<[u32]>>,
    out_of_scope: FxHashMap<(Site, LocalId), bool>,
    /// Each with what was there, unless that is large.
    writes: Vec<(Span, Option<Bytes>)>,
}

impl Loops {
    fn is_head(&mut self, code: &Code, pc: u32) -> bool {
        let heads = self.heads.entry(code.symbol).or_insert_with(|| {
            let edges = (0..).zip(&code.ops).flat_map(|(index, op)| op.edges().map(move |edge| (index, edge.target)));
            edges.filter(|(from, to)| to <= from).map(|(_, to)| to).collect()
        });
        heads.contains(&pc)
    }
}

impl Machine<'_> {
    /// Nothing where the object is not alive.
    fn bytes_at(&self, span: Span) -> Option<Bytes> {
        let object = self.state.memory.get(span.object).filter(|object| object.life == Life::Alive)?;
        Some((span.start..span.end).map(|offset| object.contents.get(offset as usize)).collect())
    }

    pub(super) fn watch_rounds(&mut self, span: Span, writes: bool) {
        if writes && self.threads().is_atomic {
            // What it changes is known once it has its place in the modification order.
        } else if writes {
            let old = (span.end - span.start <= MAX_BYTES).then(|| self.bytes_at(span)).flatten();
            self.threads().loops.writes.push((span, old));
        } else {
            let serial = self.state.memory[span.object].serial;
            // A global is made when it is first mentioned, and is older than that.
            let is_stack = self.state.memory[span.object].kind == ObjectKind::Stack;
            self.threads().own_mut().rounds.note_read(span, if is_stack { serial } else { 0 });
        }
    }

    /// Tells the rounds of all threads what the step has changed.
    pub(super) fn spread_writes(&mut self) {
        while let Some((span, old)) = self.threads().loops.writes.pop() {
            if old.is_some() && old == self.bytes_at(span) {
                continue;
            }
            let object = self.state.memory.get(span.object).filter(|object| object.kind == ObjectKind::Stack);
            let (serial, threads) = (object.map(|object| object.serial), self.threads());
            threads.others().for_each(|other| other.rounds.see_write(span));
            match (old, serial.filter(|_| threads.visited.iter().all(|visited| visited.object != span.object))) {
                (Some(old), Some(serial)) => threads.own_mut().rounds.note_private_write(span, &old, serial),
                _ => threads.own_mut().rounds.note_change(),
            }
        }
    }

    /// After each step that got the thread to another operation.
    pub(super) fn watch_for_spin(&mut self) -> Step {
        let (frame, depth) = (*self.frame(), self.state.thread.depth());
        let threads = self.threads();
        let rounds = &mut threads.members[threads.current].rounds;
        rounds.idle = None;
        rounds.open.retain(|round| round.depth < depth || round.born == frame.born);
        for round in rounds.open.iter_mut().filter(|round| round.depth == depth) {
            round.blocks.insert(frame.op().block);
        }
        if !threads.loops.is_head(frame.code, frame.pc) {
            return Ok(());
        }
        let last = rounds.open.iter().position(|round| round.depth == depth && round.head == frame.pc);
        if let Some(round) = last.map(|index| rounds.open.remove(index)).filter(|round| self.is_idle(round)) {
            let (symbol, program) = (frame.code.symbol, self.program);
            let is_marked = |function| loop_must_progress(program.module(symbol), function, &round.blocks);
            if !round.has_interacted
                && (self.contract(symbol)?.mustprogress || program.function(symbol).is_some_and(is_marked))
            {
                return Err(Ub::NoProgress.into());
            }
            let own = self.threads().own_mut();
            (own.status, own.rounds.idle) = (Status::Spinning, Some(round));
        }
        let round = self.begin_round();
        self.threads().own_mut().rounds.open.push(round);
        Ok(())
    }

    fn frame_slots(&self) -> &[Cell<Slot>] {
        let frame = self.frame();
        &self.state.thread.registers().slots()[frame.base as usize..][..frame.code.slots.len()]
    }

    fn lane_in(&self, slot: usize) -> Lane {
        self.state.thread.get(Register { first: slot as u32, count: 1 }).remove(0)
    }

    fn begin_round(&self) -> Round {
        let (frame, slots) = (self.frame(), self.frame_slots().iter().map(Cell::get).collect::<Vec<_>>());
        let boxed = (0..slots.len()).filter(|slot| slots[*slot].tag == Slot::BOXED);
        Round {
            depth: self.state.thread.depth(),
            born: frame.born,
            head: frame.pc,
            boxed: boxed.map(|slot| (slot, self.lane_in(slot))).collect(),
            slots,
            first_object: self.state.memory.objects().allocated,
            journal: Vec::new(),
            reads: Vec::new(),
            held: Vec::new(),
            tried: Vec::new(),
            blocks: FxHashSet::default(),
            has_interacted: false,
            is_outdated: false,
        }
    }

    fn is_idle(&mut self, round: &Round) -> bool {
        let is_restored = |(span, old): &(Span, Bytes)| self.bytes_at(*span).is_none_or(|new| new == *old);
        if !round.held.is_empty() || !round.journal.iter().all(is_restored) {
            return false;
        }
        let (frame, function) = (*self.frame(), self.program.function(self.frame().code.symbol));
        (0..).map(LocalId).zip(&frame.code.registers).all(|(local, register)| {
            let is_same = |slot: usize| {
                round.slots[slot] == self.frame_slots()[slot].get()
                    && round.boxed.iter().all(|(own, lane)| *own != slot || *lane == self.lane_in(slot))
            };
            register.slots().all(is_same)
                || *self.threads().loops.out_of_scope.entry((frame.site(), local)).or_insert_with(|| {
                    let function = function.filter(|function| local.index() < function.locals.len());
                    function.is_some_and(|own| is_out_of_scope(own, local, frame.op().block, frame.op().index as usize))
                })
        })
    }
}
