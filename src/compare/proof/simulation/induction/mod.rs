//! Loops that run in step, by induction over a relation that is guessed, and weakened until each round keeps it.

mod carried;
mod counts;
mod fill;
mod guesses;
mod pace;
mod relation;

use std::rc::Rc;

pub use pace::{Pace, pace_of};
pub use relation::Relation;

use super::Simulation;
use super::failure::{Obstacle, Proving};
use super::graph::Graph;
use super::memory::access::Access;
use super::memory::history::{Change, Moment, Write};
use super::plan::Treatment;
use super::reasoner::Effort;
use super::state::{Location, State};
use crate::compare::pair::Side;
use crate::domain::{Bits, Term};
use crate::lower::{Callee, OpKind};

/// How often a relation may be weakened.
const MAX_ROUNDS: usize = 24;
const MAX_NESTING: usize = 12;

/// A pair of cuts from which a round is being followed.
pub struct Head {
    pub at: [Location; 2],
    /// BEFORE's loop.
    pub index: usize,
    /// By piece, the states in which BEFORE has just left it. They go on only once the relation is known to hold.
    pub exits: Vec<Vec<State>>,
}

impl Head {
    /// Whether AFTER has gone on to another loop, for the rounds that remain.
    pub fn is_left(&self, graphs: &[Graph; 2], [old, new]: [Location; 2]) -> bool {
        let is_later = |(first, next): (usize, usize)| {
            let [first, next] = [first, next].map(|index| &graphs[1].loops[index]);
            graphs[1].rank(first.header) < graphs[1].rank(next.header) && !first.body.contains(&next.header)
        };
        old == self.at[0] && self.at[1].cut.zip(new.cut).is_some_and(is_later)
    }
}

impl Simulation<'_> {
    /// The states in which the loop is left after any number of rounds.
    pub fn induct(&mut self, mut entry: State, index: usize) -> Proving<Vec<State>> {
        let (at, is_alone) = (entry.locations(), self.treatment(Side::Before, index) == Treatment::Alone);
        let mut enclosing = self.graphs[1].loops.iter().filter(|own| own.body.contains(&at[1].position));
        if !self.has_to_end(index) && enclosing.any(|own| own.partly_must_progress) {
            return Obstacle::Termination.into();
        }
        if self.heads.len() == MAX_NESTING {
            return Obstacle::Loops.into();
        }
        // Stores that cannot be matched yet stay pending through the loop.
        let remedy = self.settle(&mut entry, &|_, _| false).err().and_then(|failure| failure.remedy);
        if self.has_to_end(index) && is_alone && self.stores_in(index) {
            self.begin_fill(&mut entry)?;
        }
        self.pay(&mut entry, Effort::Light);
        // The rounds will not have BEFORE's accesses so far.
        for debt in std::mem::take(&mut entry.owed) {
            if self.frees_nothing(index) || !self.is_covered(&entry, &debt, Some(Effort::Likely)) {
                entry.owed.push(debt);
            }
        }
        let exits = self.follow_rounds(entry, index);
        exits.map_err(|failure| failure.or_remedy(remedy))
    }

    fn follow_rounds(&mut self, mut entry: State, index: usize) -> Proving<Vec<State>> {
        let (at, is_alone) = (entry.locations(), self.treatment(Side::Before, index) == Treatment::Alone);
        self.names.clock += 1;
        let (since, mut changes) = (self.names.clock, Vec::new());
        let mut relation = self.relations.remove(&at).unwrap_or_default();
        self.weaken(&mut relation, index, &mut entry, &mut [])?;
        for _ in 0..MAX_ROUNDS {
            let rounds = Change::Rounds { before: entry.memory, since, changes: changes.as_slice().into() };
            let rounds = self.history.add(rounds, self.names.clock);
            let mut state = self.any_round(&mut relation, &entry, index, rounds);
            self.piece.from = self.sites(&entry);
            self.pass_cut(&mut state, Side::Before)?;
            if !is_alone {
                self.pass_cut(&mut state, Side::After)?;
            }
            self.heads.push(Head { at, index, exits: Vec::new() });
            let left = self.resume(state).and_then(|states| self.explore(states));
            let pieces = self.heads.pop().map(|head| head.exits).unwrap_or_default();
            let (mut backs, mut exits): (Vec<State>, Vec<State>) =
                left?.into_iter().partition(|state| state.locations() == at);
            self.piece.to = self.sites(&entry);
            let mut is_weakened = false;
            for mut back in std::mem::take(&mut backs) {
                match self.close_round(&mut entry, &mut back, index, since) {
                    Ok(has_changed) => is_weakened |= has_changed,
                    Err(_) if self.is_impossible(&back, Effort::Full) => continue,
                    Err(failure) => return Err(failure),
                }
                backs.push(back);
            }
            is_weakened |= self.weaken(&mut relation, index, &mut entry, &mut backs)?;
            for back in &backs {
                let is_new = |object: &&Term| !entry.captured.contains(*object) && self.names.birth(object) < since;
                let captured: Vec<Term> = back.captured.iter().filter(is_new).cloned().collect();
                is_weakened |= !captured.is_empty();
                Rc::make_mut(&mut entry.captured).extend(captured);
            }
            let made = self.history.between(rounds, backs.iter().map(|back| back.memory));
            if !is_weakened && self.leaves_alone(rounds, &made) {
                self.history.close(rounds, made.into());
                self.relations.insert(at, relation);
                self.matched.extend((!is_alone || entry.is_filling()).then_some(at[1]));
                let debts = if self.plan.paced.contains(&index) { &entry.debts[..] } else { &[] };
                exits.iter_mut().for_each(|state| self.pay_for_count(state, debts, Effort::Light));
                for mut states in pieces {
                    self.piece.from = self.sites(&entry);
                    states.iter_mut().for_each(|state| self.pay_for_count(state, debts, Effort::Likely));
                    exits.extend(self.resume_all(states)?);
                }
                return Ok(exits);
            }
            changes.extend(made);
        }
        Obstacle::Loops.into()
    }

    /// Whether it is UB for BEFORE to come to the cut for ever with no effect. It may come by way of a loop with no cut.
    fn has_to_end(&self, index: usize) -> bool {
        let loops = &self.graphs[0].loops;
        let leads_back = |other: usize| {
            other == index
                || loops[other].body.contains(&loops[index].header)
                    && self.treatment(Side::Before, other) == Treatment::Unrolled
        };
        (0..loops.len()).filter(|other| leads_back(*other)).all(|other| loops[other].must_progress)
    }

    fn stores_in(&self, index: usize) -> bool {
        let graph = &self.graphs[0];
        graph.loops[index].body.iter().any(|position| matches!(graph.op(*position).kind, OpKind::Store(_)))
    }

    /// Whether a round of BEFORE's loop does nothing that could free memory.
    fn frees_nothing(&self, index: usize) -> bool {
        let graph = &self.graphs[0];
        graph.loops[index].body.iter().all(|position| match &graph.op(*position).kind {
            OpKind::Load(access) | OpKind::Store(access) => !access.volatile && !access.atomic,
            OpKind::Call(call) => graph.entered(*position).is_some() || matches!(call.callee, Callee::Pure(_)),
            other => matches!(other, OpKind::Compute(_) | OpKind::Jump(_) | OpKind::Branch(_) | OpKind::Switch { .. }),
        })
    }

    /// The state at the start of any round, if the relation holds.
    fn any_round(&mut self, relation: &mut Relation, entry: &State, index: usize, memory: Moment) -> State {
        let pace = self.pace(entry.locations());
        let log = if self.frees_nothing(index) { entry.log.clone() } else { Vec::new() };
        let mut state = State { memory, log, passed_cuts: Vec::new(), pace, ..entry.clone() };
        state.owed =
            entry.owed.iter().map(|debt| Rc::new(Access { is_inherited: true, ..Access::clone(debt) })).collect();
        // Each round of AFTER chooses anew, and each declaration of BEFORE makes a scope of its own.
        state.choices.retain(|choice| !choice.is_taken[0] && !self.declarations.contains(&choice.operation));
        state.halves.iter_mut().for_each(|half| half.moved = 0);
        self.generalize(relation, entry, &mut state);
        self.carry_loads(relation, entry, &mut state);
        state
    }

    /// Checks what has to hold at the end of a round besides the relation, and says whether `entry` now owes more.
    fn close_round(&mut self, entry: &mut State, back: &mut State, index: usize, since: u32) -> Proving<bool> {
        // A side may wait only for a loop that has to end.
        if back[Side::Before].moved == 0 || back[Side::After].moved == 0 && !self.has_to_end(index) {
            return Obstacle::Termination.into();
        }
        // A store that AFTER has sunk out of the loop stays pending, and what it stores is a slot.
        let is_like = |own: &Write, other: &Write| own == other || own.is_like(other);
        self.settle(back, &|_, write| {
            entry.halves.iter().flat_map(|half| &half.pending).any(|own| is_like(own, write))
        })?;
        let [old, new] = [&*entry, &*back].map(|state| &state[Side::Before].pending);
        let is_kept = old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_like(old, new));
        if !is_kept || back[Side::After].pending != entry[Side::After].pending {
            return Err(self.memory_differs(back));
        }
        // While AFTER waits, BEFORE does nothing that can be seen and has to come out. It can pay then.
        if back[Side::After].moved == 0 {
            return Ok(false);
        }
        // So can what it owed before a loop that has to end. An event in the round would have asked for that.
        if self.has_to_end(index) {
            back.debts.retain(|debt| !entry.debts.contains(debt));
        }
        self.pay(back, Effort::Full);
        if !back.debts.is_empty() {
            return Err(self.unpaid(back));
        }
        // A load that AFTER makes for the next round is a debt at the start of each, which that round has to pay.
        let mut owes_more = false;
        for debt in &back.owed {
            let scopes = debt.tags.scopes.iter().map(|(_, scope)| scope).chain(&debt.tags.excluded);
            let is_same_each_round =
                scopes.chain([&debt.place.base, &debt.place.object]).all(|own| self.names.birth(own) < since);
            if debt.is_inherited || !is_same_each_round || debt.mode.contains(crate::ir::Access::WRITE) {
                return Obstacle::Access.into();
            }
            let debt = Rc::new(Access { guard: Term::truth(true), seen: None, ..Access::clone(debt) });
            if !entry.owed.contains(&debt) {
                entry.owed.push(debt);
                owes_more = true;
            }
        }
        Ok(owes_more)
    }

    /// Whether the reads that took the loop to leave their bytes alone were right.
    fn leaves_alone(&mut self, rounds: Moment, made: &[Moment]) -> bool {
        let passed = self.history.passed.remove(&rounds).unwrap_or_default();
        passed.iter().all(|query| made.iter().all(|change| !self.may_change(*change, query)))
    }
}
