//! What AFTER seems to have done to the loops of BEFORE, going by the code. Nothing here is trusted.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::graph::{Graph, Position};
use super::induction::pace_of;
use crate::ir::{Operation, Type};

/// The operations that a loop may lose when its counters are reworked.
const COUNTING: [&str; 5] = ["add", "getelementptr", "sext", "zext", "trunc"];

/// Those that it has unrolled in part or vectorized.
pub fn paced_loops(graphs: &[Graph; 2]) -> Vec<usize> {
    let [old, new] = graphs.each_ref().map(|graph| {
        let steps = |own| graph.counters(own).iter().map(|counter| counter.step.unsigned_abs()).collect();
        graph.loops.iter().map(steps).collect::<Vec<BTreeSet<u64>>>()
    });
    let count = |all: &[BTreeSet<u64>], steps| all.iter().filter(|own| *own == steps).count();
    let has_new_steps = |index: &usize| count(&old, &new[*index]) < count(&new, &new[*index]);
    let changed: Vec<usize> = changed_loops(graphs).filter(has_new_steps).collect();
    let is_paced =
        |own: &usize| has_grown(graphs, *own) && changed.iter().any(|other| makes_laps(graphs, [*own, *other]));
    (0..old.len()).filter(|_| graphs[0].frames.len() == 1).filter(is_paced).collect()
}

/// Whether it has unrolled this one in full.
pub fn is_unrolled(graphs: &[Graph; 2], index: usize) -> bool {
    let ([old, new], own) = (graphs, &graphs[0].loops[index]);
    let is_kept = |rounds: u64| {
        let is_as_long =
            |other: &usize| new.fixed_count(&new.loops[*other]).is_some_and(|its| its.abs_diff(rounds) <= 1);
        changed_loops(graphs)
            .filter(is_as_long)
            .any(|other| !(0..old.loops.len()).any(|own| makes_laps(graphs, [own, other])))
    };
    old.frames.len() == 1
        && has_grown(graphs, index)
        && !new.has_loop_like(own.outline)
        && old.fixed_count(own).is_some_and(|rounds| !is_kept(rounds))
}

/// Whether AFTER is large enough to have more than one copy of this loop of BEFORE.
pub fn has_grown([old, new]: &[Graph; 2], index: usize) -> bool {
    new.positions().count() >= old.positions().count() + old.loops[index].body.len() / 2
}

/// How many 64-bit integers the loops carry round.
pub fn wide_counters(graph: &Graph) -> usize {
    let phis = graph
        .loops
        .iter()
        .flat_map(|own| &graph.frame(own.header).function.block(graph.op(own.header).block).instructions);
    let types = &graph.program.main_module().types;
    phis.filter(|own| matches!(own.operation, Operation::Phi(_)) && matches!(types[own.ty], Type::Int(64))).count()
}

/// The loops of AFTER that BEFORE has none like.
fn changed_loops([old, new]: &[Graph; 2]) -> impl Iterator<Item = usize> {
    (0..new.loops.len()).filter(|index| !old.has_loop_like(new.loops[*index].outline))
}

/// Whether a round of AFTER's loop stands for several of BEFORE's.
fn makes_laps(graphs: &[Graph; 2], indices: [usize; 2]) -> bool {
    let Some(pace) = pace_of(graphs, indices) else { return false };
    let [old, new] = [0, 1].map(|side| &graphs[side].loops[indices[side]]);
    let counts_fit = match (graphs[0].fixed_count(old), graphs[1].fixed_count(new)) {
        (Some(laps), Some(rounds)) => (laps / u64::from(pace.laps_left + 1)).abs_diff(rounds) <= 1,
        (laps, rounds) => laps == rounds,
    };
    let [had, has] = [(&graphs[0], old), (&graphs[1], new)].map(|(graph, own)| {
        own.body
            .iter()
            .map(|position: &Position| graph.instruction(*position).operation.opcode())
            .collect::<FxHashSet<_>>()
    });
    // The loop for the rounds that remain may be a copy of BEFORE's, and then comes next.
    let is_gone = !graphs[1].has_loop_like(old.outline) || graphs[1].is_next_to(indices[1], old.outline);
    counts_fit && is_gone && had.difference(&has).all(|opcode| COUNTING.contains(opcode))
}
