//! Unrolled and vectorized loops: BEFORE makes several *laps* of its loop in each round of AFTER's.

use std::rc::Rc;

use crate::compare::pair::Side;
use crate::compare::proof::simulation::Simulation;
use crate::compare::proof::simulation::graph::{Counter, Graph, Loop};
use crate::compare::proof::simulation::memory::history::{Moment, Query, Write};
use crate::compare::proof::simulation::plan::Treatment;
use crate::compare::proof::simulation::reasoner::Effort;
use crate::compare::proof::simulation::state::{Location, State};
use crate::compare::proof::simulation::values::{Data, Datum};
use crate::domain::Bits;
use crate::lower::{OpKind, Source};

const MAX_LAPS: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pace {
    /// BEFORE's loop.
    pub index: usize,
    /// How often BEFORE has yet to pass its header in this round.
    pub laps_left: u32,
    /// AFTER then makes the loads of all the laps before their stores.
    pub is_vectorized: bool,
}

fn has_vectors(graph: &Graph, own: &Loop) -> bool {
    let is_wide = |kind: &OpKind| matches!(kind, OpKind::Load(own) | OpKind::Store(own) if own.shape.lanes.len() > 1);
    own.body.iter().any(|position| is_wide(&graph.op(*position).kind))
}

/// A guess at the pace of two loops, from their counters. A wrong one makes the proof fail.
pub fn pace_of(graphs: &[Graph; 2], indices: [usize; 2]) -> Option<Pace> {
    let [old, new] = [0, 1].map(|side| &graphs[side].loops[indices[side]]);
    let is_vectorized = has_vectors(&graphs[1], new) && !has_vectors(&graphs[0], old);
    let has_inner = graphs[0].loops.iter().any(|own| own.header != old.header && old.body.contains(&own.header));
    if has_inner || !is_vectorized && new.body.len() <= old.body.len() {
        return None;
    }
    let counters = [graphs[0].counters(old), graphs[1].counters(new)];
    let steps = |side: usize, is_pointer: bool| {
        let all = counters[side].iter().filter(|own| own.is_pointer == is_pointer).map(|own| own.step.unsigned_abs());
        all.clone().min().zip(all.max())
    };
    let ratio = |is_pointer| steps(0, is_pointer).zip(steps(1, is_pointer)).map(|(a, b)| (b.0 / a.0).max(b.1 / a.1));
    let laps = ratio(false).or(ratio(true)).or(steps(0, true).and(steps(1, false)).map(|(least, _)| least))?;
    (2..=MAX_LAPS).contains(&laps).then(|| Pace { index: indices[0], laps_left: laps as u32 - 1, is_vectorized })
}

impl Simulation<'_> {
    /// At the start of a round from these cuts.
    pub fn pace(&self, [old, new]: [Location; 2]) -> Option<Pace> {
        let index = old.cut.filter(|index| self.treatment(Side::Before, *index) == Treatment::Header)?;
        new.cut.filter(|_| self.plan.counts_rounds).and_then(|other| pace_of(self.graphs, [index, other]))
    }

    /// AFTER works out its counts before its loops, from what may be undef. They are taken to be well defined, and that
    /// is a debt until BEFORE has left its own loop by the same values.
    pub fn owe_definite_counts(&mut self, state: &mut State) {
        let graph = &self.graphs[1];
        let Some(own) = state[Side::After].at.cut.map(|index| &graph.loops[index]) else { return };
        let is_made = |register: &u32| own.body.iter().any(|at| graph.op(*at).result.first == *register);
        let tested = graph.tests(own).into_iter().take(1).flat_map(|position| &graph.op(position).operands);
        let limits =
            tested.filter_map(|source| if let Source::Register(own) = source { Some(own.first) } else { None });
        for register in limits.filter(|own| !is_made(own)).chain(graph.counters(own).iter().map(|own| own.register)) {
            let Some(value) =
                state[Side::After].registers.get(&register).filter(|own| own.len() == 1).map(|own| own[0].clone())
            else {
                continue;
            };
            let is_shared = state[Side::Before].registers.values().flatten().any(|own| own.bits == value.bits);
            if value.bits.has_element() && !is_shared {
                let is_single = value.poison.or(&self.names.is_single(&value));
                self.require(state, Side::After, &is_single);
                let definite = Datum { poison: value.poison.clone(), ..self.names.witness(&value) };
                state[Side::After].registers.insert(register, Data::from_iter([definite]));
            }
        }
    }

    /// A counter that AFTER has worked out anew for the rounds that remain takes the terms of BEFORE's own.
    pub fn resume_counters(&mut self, state: &mut State) {
        let [old, new] = Side::BOTH.map(|side| {
            let graph = &self.graphs[side as usize];
            let counters = state[side].at.cut.into_iter().flat_map(|index| graph.counters(&graph.loops[index]));
            let value = |own: Counter| Some((own, state[side].registers.get(&own.register)?.first()?.clone()));
            counters.filter_map(value).collect::<Vec<_>>()
        });
        for (counter, value) in new.iter().filter(|(_, value)| old.iter().all(|(_, other)| other != value)) {
            let is_alike = |(other, its): &&(Counter, Datum)| {
                (other.is_pointer, other.step < 0, its.bits.width())
                    == (counter.is_pointer, counter.step < 0, value.bits.width())
            };
            for (_, other) in old.iter().filter(is_alike).filter(|_| !value.bits.is_constant()) {
                let other = self.objects.plain_datum(other);
                let one = self.names.witness(&other);
                let is_same = self.names.ways_to_allow(&[one], std::slice::from_ref(value)).remove(0);
                if self.proves(state, &is_same, Effort::Likely) {
                    state.facts.add(&is_same);
                    state[Side::After].registers.insert(counter.register, Data::from_iter([other]));
                    break;
                }
            }
        }
    }

    /// Memory as a read sees it. Vector code has checked that the stores of earlier laps go elsewhere.
    pub fn present_for(&mut self, state: &State, side: Side, query: &Query) -> Moment {
        if side == Side::After || !state.pace.is_some_and(|pace| pace.is_vectorized) {
            return self.present(state, side);
        }
        let mut moment = state.memory;
        for write in &state[side].pending {
            if !self.goes_elsewhere(state, write, query) {
                moment = self.history.after(moment, write, self.names.clock);
            }
        }
        moment
    }

    fn goes_elsewhere(&mut self, state: &State, write: &Rc<Write>, query: &Query) -> bool {
        !self.may_overlap(write, query) || self.proves(state, &write.place.misses(&query.place), Effort::Light)
    }
}
