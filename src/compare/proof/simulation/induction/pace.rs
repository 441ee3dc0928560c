//! Unrolled and vectorized loops: BEFORE makes several *laps* of its loop in each round of AFTER's.

use crate::compare::pair::Side;
use crate::compare::proof::simulation::Simulation;
use crate::compare::proof::simulation::graph::{Graph, Loop};
use crate::compare::proof::simulation::memory::history::{Moment, Query};
use crate::compare::proof::simulation::memory::place::Place;
use crate::compare::proof::simulation::plan::Treatment;
use crate::compare::proof::simulation::reasoner::Effort;
use crate::compare::proof::simulation::state::{Location, State};
use crate::lower::OpKind;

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
        let is_paced = self.plan.counts_rounds || self.plan.paced.contains(&index);
        new.cut.filter(|_| is_paced).and_then(|other| pace_of(self.graphs, [index, other]))
    }

    /// Memory as a read sees it. Vector code has checked that the stores of earlier laps go elsewhere.
    pub fn present_for(&mut self, state: &State, side: Side, query: &Query) -> Moment {
        if side == Side::After || !state.pace.is_some_and(|pace| pace.is_vectorized) {
            return self.present(state, side);
        }
        let (pending, mut moment) = (&state[side].pending, state.memory);
        for run in pending.chunk_by(|first, next| first.place.is_beside(&next.place)) {
            let ends = run.iter().flat_map(|write| [write.place.offset, write.place.end()]);
            let all = ends.clone().min().zip(ends.max()).map(|(start, end)| run[0].place.part(start..end));
            if all.is_some_and(|all| run.len() > 1 && self.goes_elsewhere(state, &all, query)) {
                continue;
            }
            for write in run {
                if self.may_overlap(write, query) && !self.goes_elsewhere(state, &write.place, query) {
                    moment = self.history.after(moment, write, self.names.clock);
                }
            }
        }
        moment
    }

    fn goes_elsewhere(&mut self, state: &State, place: &Place, query: &Query) -> bool {
        self.proves(state, &place.misses(&query.place), Effort::Light)
    }
}
