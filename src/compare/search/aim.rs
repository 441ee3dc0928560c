//! Which conditions of an execution are worth turning the other way.

use rand::Rng;
use rand::seq::IndexedRandom;
use rustc_hash::{FxHashMap, FxHashSet};

use super::concolic::{Condition, Course};
use super::map::{Map, magnitude};
use crate::compare::pair::{Pair, Side};
use crate::ir::BlockId;
use crate::lower::{OpKind, Site};
use crate::machine::{Need, Trace};

/// The weights of the reasons to turn a condition, beside the pull of the block that lies the other way.
const UNSEEN_WAY: f32 = 0.4;
const UNSEEN_ROUND: f32 = 0.08;
const ONE_SIDED: f32 = 0.3;
const ANY_WAY: f32 = 0.02;
/// The pull of a block that some input has entered counts for this much.
const EXPLORED: f32 = 0.25;
/// A branch on what no part of the input decides is put down to this many conditions before it.
const BLAMED: usize = 5;

/// A condition, apart from the input and the round of a loop.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Fork {
    side: Side,
    site: Site,
    /// The call in the outermost function that led there.
    outermost: u32,
    /// Among those of its step, as the cases of a switch are.
    ordinal: u32,
    holds: bool,
}

pub struct Target {
    /// Among the course's conditions.
    pub index: usize,
    /// What there is to gain the other way.
    pub pull: f32,
    /// Whether no execution has gone the other way in that round.
    pub is_new: bool,
    /// Whether it has resisted for long enough to be put to the solver.
    pub is_stubborn: bool,
}

#[derive(Default)]
pub struct Aim {
    /// The ways that were taken, each with a bit for the rounds in which it was.
    taken: FxHashMap<Fork, u64>,
    attempts: FxHashMap<Fork, u32>,
}

impl Aim {
    /// Draws up to `count` of the conditions, by what turning each may bring.
    pub fn choose(
        &mut self,
        pair: &Pair,
        maps: &[Map; 2],
        course: &Course,
        count: usize,
        random: &mut impl Rng,
    ) -> Vec<Target> {
        let conditions = course.conditions();
        let (forks, mut totals) = (self.note(conditions), FxHashMap::<Fork, f32>::default());
        forks.iter().for_each(|(fork, _)| *totals.entry(*fork).or_default() += 1.0);
        let mut pulls: Vec<f32> = conditions.iter().map(|own| pull_beyond(pair, maps, own)).collect();
        for side in Side::BOTH {
            blame(&maps[side as usize], &course.traces[side as usize], side, conditions, &mut pulls);
        }
        let other_rounds = |fork: Fork| self.taken.get(&Fork { holds: !fork.holds, ..fork }).copied().unwrap_or(0);
        let is_new = |index: usize| {
            conditions[index].turn.need == Need::Way && other_rounds(forks[index].0) & forks[index].1 == 0
        };
        let weight = |&index: &usize| {
            let (condition, fork) = (&conditions[index], forks[index].0);
            let nearness = if fork.site.symbol == pair.version(fork.side).function { 1.0 } else { 0.4 };
            let one_sided = if condition.is_one_sided { ONE_SIDED } else { 0.0 };
            let own = match condition.turn.need {
                Need::Way if other_rounds(fork) == 0 => UNSEEN_WAY + one_sided,
                Need::Way => ANY_WAY + one_sided,
                Need::Number if condition.has_number => ANY_WAY,
                Need::Hazard if condition.has_number && !condition.holds => one_sided / 4.0,
                Need::Number | Need::Hazard => 0.0,
            };
            let round = if is_new(index) { UNSEEN_ROUND / totals[&fork].sqrt() } else { 0.0 };
            let attempts = self.attempts.get(&fork).copied().unwrap_or(0) as f32;
            ((4.0 * pulls[index] + own * nearness) / totals[&fork] + round * nearness) / (1.0 + attempts)
        };
        let candidates: Vec<(usize, f32)> =
            (0..conditions.len()).map(|index| (index, weight(&index))).filter(|(_, own)| *own > 0.0).collect();
        let Ok(drawn) = candidates.choose_multiple_weighted(random, count, |(_, weight)| *weight) else {
            return Vec::new();
        };
        let mut nodes = FxHashSet::default();
        let drawn: Vec<(usize, bool)> = drawn
            .filter(|(index, _)| nodes.insert(conditions[*index].node))
            .map(|(index, _)| (*index, is_new(*index)))
            .collect();
        let target = |(index, is_new): (usize, bool)| {
            let attempts = self.attempts.entry(forks[index].0).or_default();
            *attempts += 1;
            let matters = pulls[index] > 0.2 || conditions[index].is_one_sided;
            Target {
                index,
                pull: pulls[index],
                is_new,
                is_stubborn: matters && *attempts > 1 && attempts.is_power_of_two(),
            }
        };
        drawn.into_iter().map(target).collect()
    }

    /// Gives each condition's fork, and the bit of its round.
    fn note(&mut self, conditions: &[Condition]) -> Vec<(Fork, u64)> {
        let (mut rounds, mut last, mut ordinal) = (FxHashMap::<Fork, u64>::default(), None, 0);
        let noted = conditions.iter().map(|&Condition { side, turn, holds, .. }| {
            ordinal = if last.replace((side, turn.step)) == Some((side, turn.step)) { ordinal + 1 } else { 0 };
            let fork = Fork { side, site: turn.site, outermost: turn.outermost, ordinal, holds };
            let round = rounds.entry(Fork { holds: true, ..fork }).or_default();
            let bit = 1 << magnitude(*round);
            *round += 1;
            *self.taken.entry(fork).or_default() |= bit;
            (fork, bit)
        });
        noted.collect()
    }
}

/// The pull of the block to which the condition leads if it is turned.
fn pull_beyond(pair: &Pair, maps: &[Map; 2], condition: &Condition) -> f32 {
    let Condition { side, turn, holds, .. } = *condition;
    let Some(op) = pair.program(side).op(turn.site).filter(|_| turn.need == Need::Way) else { return 0.0 };
    let pull = |block: BlockId| {
        let place = maps[side as usize].place(turn.site.symbol, block);
        place.map_or(0.0, |place| place.pull * if place.is_explored { EXPLORED } else { 1.0 })
    };
    match &op.kind {
        OpKind::Branch(edges) => pull(edges[usize::from(holds)].block),
        OpKind::Call(call) => call.edges.as_ref().map_or(0.0, |edges| pull(edges[1].block)),
        _ => op.edges().map(|edge| pull(edge.block)).fold(0.0, f32::max) / 2.0,
    }
}

/// Where the execution went past a block that is wanted with no condition to turn, a callee or an earlier branch has decided.
fn blame(map: &Map, trace: &Trace, side: Side, conditions: &[Condition], pulls: &mut [f32]) {
    let start = conditions.partition_point(|own| (own.side as usize) < side as usize);
    let own = &conditions[start..];
    for place in map.visited(trace).filter(|place| map.frontier(place) > 0.0) {
        let entered = |index: &usize| trace.blocks.get(&(place.function, BlockId(map.places[*index].block)));
        let Some(step) = place.successors.iter().filter_map(entered).map(|visits| visits.first_step).max() else {
            continue;
        };
        let earlier = &own[..own.partition_point(|own| own.side == side && own.turn.step < step)];
        let is_direct = earlier.last().is_some_and(|last| last.turn.step + 1 == step && last.turn.need == Need::Way);
        let can_turn = |(_, own): &(usize, &Condition)| {
            own.turn.need == Need::Way || own.turn.need == Need::Number && own.has_number
        };
        let mut pull = map.frontier(place) * if is_direct { 0.05 } else { 0.5 };
        for (index, _) in earlier.iter().enumerate().rev().filter(can_turn).take(BLAMED) {
            pulls[start + index] = pulls[start + index].max(pull);
            pull *= 0.6;
        }
    }
}
