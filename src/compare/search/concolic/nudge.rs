//! Changes a few parts of an input so that one term gets another value and the earlier conditions keep theirs.
//!
//! A wish is carried down the term to one part, and so is the wish of each condition that this upsets. That is far
//! cheaper than a solver, and keeps the numbers near to what they were. The solver gets what is left.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexMap;
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxBuildHasher;

use super::graph::{Graph, NodeId};
use crate::domain::{BitVec, Bits, Term, other_than, small};
use crate::machine::Need;
use crate::solver::{Answer, Solver};

/// A size up to this is no burden.
pub const MODEST: u64 = 400;
const MOVES: usize = 40;
/// An attempt is given up after so many moves in a row that came to nothing.
const IDLE_MOVES: usize = 8;
/// The nodes that one attempt may evaluate.
const EVALUATIONS: u64 = 30_000;
const EVALUATIONS_PER_STEP: u64 = 8;
const SOLVER_ROUNDS: usize = 6;
const MAX_SOLVER_NODES: usize = 1500;
/// The cost of a question to the solver for each of its nodes, in steps.
const SOLVER_COST: u64 = 100;

#[derive(Clone, Copy)]
pub enum Wish {
    Other,
    /// Another value, if it can be by making a number small.
    OtherByLess,
    /// This, or whatever small number can be had.
    Number(u64),
}

#[derive(Clone, Copy)]
pub struct Goal {
    pub node: NodeId,
    pub wish: Wish,
    /// For each side, the conditions before this one have to stay as they are.
    pub kept: [usize; 2],
}

/// Which of those conditions matter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Care {
    All,
    /// Offsets and sizes may change.
    Ways,
    Nothing,
}

#[derive(Default)]
pub struct Change {
    pub parts: Vec<(usize, BitVec)>,
    /// The offsets and sizes that change with them, each with its old and its new value.
    pub numbers: Vec<(Term, BitVec, BitVec)>,
}

/// The graph with some values changed, until it is dropped.
struct Trial<'a> {
    graph: &'a mut Graph,
    goal: Goal,
    care: Care,
    old: IndexMap<NodeId, BitVec, FxBuildHasher>,
    evaluations: u64,
}

impl Graph {
    pub fn nudge(&mut self, goal: Goal, care: Care, random: &mut Xoshiro256PlusPlus) -> Option<Change> {
        let (mut trial, mut idle) = (Trial::new(self, goal, care), 0);
        for turn in 0..MOVES {
            let upset = trial.upset();
            let (node, wish) = match upset.choose(random) {
                _ if !trial.is_granted() => (goal.node, trial.wish(random)),
                Some(&node) => (node, trial.old[&node].clone()),
                None => return Some(trial.change()),
            };
            let shrinks = matches!(goal.wish, Wish::OtherByLess) && turn < IDLE_MOVES / 2;
            let found = if shrinks { trial.shrunk_part(node, random) } else { trial.part_for(node, wish, random) };
            let is_kept = found.is_some_and(|(part, value)| {
                let earlier = trial.graph.value(part).clone();
                trial.set(part, value);
                // What is at another offset is other data, so no further move could make up for it.
                let is_useless =
                    trial.upset().iter().any(|own| trial.is_number(*own)) || shrinks && !trial.is_granted();
                if is_useless {
                    trial.set(part, earlier);
                }
                !is_useless
            });
            idle = if is_kept { 0 } else { idle + 1 };
            if idle > IDLE_MOVES || trial.evaluations > EVALUATIONS {
                break;
            }
        }
        None
    }

    /// The solver is told only of the conditions that its earlier answers have upset.
    pub fn solve(&mut self, goal: Goal, solver: &mut Solver) -> Option<Change> {
        let mut nodes = vec![goal.node];
        for _ in 0..SOLVER_ROUNDS {
            let cone = Some(self.cone(&nodes)).filter(|cone| cone.len() <= MAX_SOLVER_NODES)?;
            let stays = |node: &NodeId| self.term(*node).equals(&self.value(*node).clone().into());
            let conditions: Vec<Term> =
                [stays(&goal.node).not()].into_iter().chain(nodes[1..].iter().map(stays)).collect();
            self.work += SOLVER_COST * cone.len() as u64;
            let Answer::Sat(model) = solver.check(&conditions) else { return None };
            let mut trial = Trial::new(self, goal, Care::All);
            for node in cone {
                if trial.graph.nodes[node].part.is_some() {
                    trial.set(node, model.evaluate(trial.graph.term(node)));
                }
            }
            let upset = trial.upset();
            if upset.is_empty() {
                return trial.is_granted().then(|| trial.change());
            }
            nodes.extend(upset);
        }
        None
    }
}

impl<'a> Trial<'a> {
    fn new(graph: &'a mut Graph, goal: Goal, care: Care) -> Self {
        Self { graph, goal, care, old: IndexMap::default(), evaluations: 0 }
    }

    fn has_changed(&self, node: NodeId) -> bool {
        self.old.get(&node).is_some_and(|old| old != self.graph.value(node))
    }

    fn is_granted(&self) -> bool {
        match self.goal.wish {
            Wish::Number(_) => self.graph.value(self.goal.node).to_u64().is_some_and(|value| value <= MODEST),
            Wish::Other | Wish::OtherByLess => self.has_changed(self.goal.node),
        }
    }

    fn wish(&self, random: &mut impl Rng) -> BitVec {
        let value = self.graph.value(self.goal.node);
        if let Wish::Number(number) = self.goal.wish { value.like(number.into()) } else { other_than(value, random) }
    }

    fn is_number(&self, node: NodeId) -> bool {
        let first = self.graph.nodes[node].first_uses.iter().flatten().next();
        first.and_then(|index| self.graph.conditions.get(*index)).is_some_and(|own| own.turn.need == Need::Number)
    }

    /// The conditions that had to stay and have not.
    fn upset(&self) -> Vec<NodeId> {
        let matters = |node: &NodeId| {
            let mut uses = self.graph.nodes[*node].first_uses.into_iter().zip(self.goal.kept);
            uses.any(|(first, kept)| first.is_some_and(|first| first < kept))
                && *node != self.goal.node
                && (self.care == Care::All || self.care == Care::Ways && !self.is_number(*node))
        };
        self.old.keys().copied().filter(matters).filter(|node| self.has_changed(*node)).collect()
    }

    /// Gives a part a value, and all that depends on it theirs.
    fn set(&mut self, part: NodeId, value: BitVec) {
        let (mut pending, mut next, mut last) = (BinaryHeap::new(), Some((part, value)), part);
        while let Some((node, value)) = next.take() {
            let own = &mut self.graph.nodes[node];
            if own.value != value {
                self.old.entry(node).or_insert(std::mem::replace(&mut own.value, value));
                pending.extend(own.users.iter().copied().map(Reverse));
            }
            while pending.peek() == Some(&Reverse(last)) {
                pending.pop();
            }
            if let Some(Reverse(user)) = pending.pop() {
                let own = &self.graph.nodes[user];
                (next, last) = (Some((user, self.graph.evaluate(&own.term, &own.operands))), user);
                self.evaluations += 1;
            }
        }
    }

    /// A part, and a value for it that brings the node nearer to the wish. It had rather not undo an earlier move.
    fn part_for(&mut self, node: NodeId, wish: BitVec, random: &mut Xoshiro256PlusPlus) -> Option<(NodeId, BitVec)> {
        let mut found = None;
        for _ in 0..3 {
            let mut step = Some((node, wish.clone()));
            while let Some((node, wish)) = step.take_if(|(node, _)| self.graph.nodes[*node].part.is_none()) {
                step = self.graph.invert(node, &wish, random);
                self.evaluations += 1;
            }
            found = step.filter(|(part, value)| value != self.graph.value(*part)).or(found);
            if found.as_ref().is_some_and(|(part, _)| !self.has_changed(*part)) {
                break;
            }
        }
        found
    }

    fn shrunk_part(&self, node: NodeId, random: &mut impl Rng) -> Option<(NodeId, BitVec)> {
        let is_number = |own: &NodeId| self.graph.nodes[*own].part.is_some() && self.graph.nodes[*own].has_number;
        let numbers: Vec<NodeId> = self.graph.cone(&[node]).into_iter().filter(is_number).collect();
        let weight = |own: &NodeId| if self.graph.value(*own).to_u64().is_some_and(|own| own < 256) { 1 } else { 8 };
        let part = *numbers.choose_weighted(random, weight).ok()?;
        Some((part, small(self.graph.value(part).width(), random)))
    }

    fn change(&self) -> Change {
        let mut change = Change::default();
        for (&node, old) in self.old.iter().filter(|(node, _)| self.has_changed(**node)) {
            let own = &self.graph.nodes[node];
            change.parts.extend(own.part.map(|part| (part, own.value.clone())));
            change.numbers.extend(self.is_number(node).then(|| (own.term.clone(), old.clone(), own.value.clone())));
        }
        change
    }
}

impl Drop for Trial<'_> {
    fn drop(&mut self) {
        self.graph.work += self.evaluations / EVALUATIONS_PER_STEP;
        self.old.drain(..).for_each(|(node, value)| self.graph.nodes[node].value = value);
    }
}
