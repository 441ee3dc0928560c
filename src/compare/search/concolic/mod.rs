//! Follows one input with its parts as variables, to learn why it goes its way and how to send it another.
//!
//! The same machine runs it, so the conditions are those of the rules themselves. All that comes of it is new inputs,
//! which are then run and judged like any other.

mod graph;
mod invert;
mod nudge;
mod world;

use rand::Rng;
use rand_xoshiro::Xoshiro256PlusPlus;

pub use self::graph::Condition;
use self::graph::{Follower, Graph, NodeId};
use self::nudge::{Care, Change, Goal, MODEST, Wish};
use self::world::Shadow;
use crate::budget::Budget;
use crate::compare::Mismatch;
use crate::compare::input::Input;
use crate::compare::pair::{Pair, Side};
use crate::compare::refinement::claim::Claims;
use crate::compare::refinement::excuse::Purpose;
use crate::compare::world::concrete::Concrete;
use crate::domain::{BitVec, Bits};
use crate::explore::{Enumeration, Sampler};
use crate::machine::{Ending, Execution, Need, Options, Trace};
use crate::solver::Solver;

/// A step on terms takes about as long as so many on constants.
const STEP_COST: u64 = 5;
/// The conflicts that the solver may spend on one question.
const EFFORT: u64 = 400;
/// How far back a branch may be that is blamed for UB.
const BLAMED_BRANCHES: usize = 6;

/// The way that one input takes through BEFORE, and through AFTER if BEFORE comes to an end without UB.
pub struct Course<'a> {
    pair: &'a Pair,
    world: Shadow<'a>,
    graph: Graph,
    solver: Solver,
    executions: Vec<Execution>,
    pub traces: [Trace; 2],
}

impl<'a> Course<'a> {
    pub fn follow(pair: &'a Pair, world: Concrete<'a>, budget: Budget, seed: u64) -> Self {
        let world = Shadow::new(pair, world);
        let (graph, mut solver) = (Graph::new(world.values()), Solver::new(budget));
        solver.set_effort(Some(EFFORT));
        let mut course = Self { pair, world, graph, solver, executions: Vec::new(), traces: Default::default() };
        for side in Side::BOTH {
            let options = Options { budget, ..pair.options(side) };
            let mut follower = Follower { graph: &mut course.graph, side, sampler: Sampler::new(seed) };
            let trace = Some(&mut course.traces[side as usize]);
            course.executions.push(pair.run(
                side,
                &options,
                &mut follower,
                &mut course.solver,
                &mut course.world,
                trace,
            ));
            if !course.is_whole() {
                break;
            }
        }
        course
    }

    /// Whether BEFORE came to an end without UB.
    pub fn is_whole(&self) -> bool {
        !matches!(self.executions[0].ending, Ending::Ub(_) | Ending::Cut(_))
    }

    pub fn conditions(&self) -> &[Condition] {
        &self.graph.conditions
    }

    /// In the time of a step on constants.
    pub fn work(&self) -> u64 {
        self.traces.iter().map(Trace::work).sum::<u64>() * STEP_COST + self.graph.work
    }

    /// An input that goes the same way up to a condition, and the other way there. `insists` calls on the solver.
    pub fn turn(&mut self, index: usize, insists: bool, random: &mut Xoshiro256PlusPlus) -> Option<Input> {
        let Condition { node, side, turn, is_one_sided, .. } = self.graph.conditions[index];
        let mut kept = [0, 0];
        kept[side as usize] = self.graph.first_use(node, side).unwrap_or(index);
        let goal = Goal { node, wish: Wish::Other, kept };
        // Where AFTER alone goes another way, the two are likely to differ.
        if is_one_sided && (turn.need == Need::Hazard || insists || random.random_bool(0.3)) {
            let apart = self.reach(Goal { kept: [usize::MAX, kept[1]], ..goal }, &[Care::All], insists, random);
            if apart.is_some() || turn.need == Need::Hazard {
                return apart;
            }
        }
        self.reach(goal, &[Care::All, Care::Ways], insists, random)
            .or_else(|| self.reach(goal, &[Care::Nothing], false, random))
    }

    /// An input that goes the same way through both sides, and on which their results differ.
    pub fn split(&mut self, insists: bool, random: &mut Xoshiro256PlusPlus) -> Option<Input> {
        let [before, after] = &self.executions[..] else { return None };
        if matches!(after.ending, Ending::Cut(_)) {
            return None;
        }
        let before = Enumeration { executions: vec![before.clone()], incomplete: None };
        let mut claims = Claims::new(self.pair, &mut self.world, &before, Purpose::Refute);
        let node = self.graph.add(&claims.ending_is_allowed(after, Mismatch::Memory).allowed);
        let goal = Goal { node, wish: Wish::Other, kept: [usize::MAX; 2] };
        self.graph.value(node).is_true().then(|| self.reach(goal, &[Care::All], insists, random))?
    }

    /// An input that goes the same way for as long as it can, without the UB or the endless work that stopped BEFORE.
    pub fn repair(&mut self, random: &mut Xoshiro256PlusPlus) -> Option<Input> {
        let (execution, count) = (&self.executions[0], self.graph.conditions.len());
        let last = self.graph.conditions.last().filter(|last| last.turn.step == execution.steps).copied();
        let goal = |node: NodeId, wish| Goal { node, wish, kept: [count, 0] };
        let is_cut = matches!(execution.ending, Ending::Cut(_));
        let direct = match last {
            Some(last) if last.turn.need == Need::Hazard && last.holds => {
                let parts = self.graph.parts_of(last.node);
                self.world.with_new_object(&parts, random).or_else(|| {
                    let wish = if random.random_bool(0.7) { Wish::OtherByLess } else { Wish::Other };
                    self.reach(goal(last.node, wish), &[Care::All, Care::Ways, Care::Nothing], false, random)
                })
            }
            _ if is_cut => self.last_size().and_then(|size| {
                let wish = Wish::Number(random.random_range(1..=8) << random.random_range(0..4));
                self.reach(goal(size, wish), &[Care::Ways, Care::Nothing], false, random)
            }),
            _ => None,
        };
        direct.or_else(|| {
            let index = if is_cut { self.early_round(random) } else { self.late_branch(random) }?;
            self.turn(index, false, random)
        })
    }

    /// A large number that the last step needed.
    fn last_size(&self) -> Option<NodeId> {
        let own = self.graph.conditions.iter().rev().take_while(|own| own.turn.step == self.executions[0].steps);
        let is_large = |value: &BitVec| value.width() > 12 && value.like(MODEST.into()).ult(value).is_true();
        let is_size =
            |own: &&Condition| own.turn.need == Need::Number && !self.world.is_offset(self.graph.term(own.node));
        own.filter(is_size).map(|own| own.node).find(|node| is_large(self.graph.value(*node)))
    }

    fn branches(&self) -> impl DoubleEndedIterator<Item = (usize, &Condition)> {
        self.graph.conditions.iter().enumerate().filter(|(_, own)| own.turn.need == Need::Way)
    }

    fn late_branch(&self, random: &mut impl Rng) -> Option<usize> {
        let reach = random.random_range(1..=BLAMED_BRANCHES);
        self.branches().rev().take(random.random_range(1..=reach)).last().map(|(index, _)| index)
    }

    /// One of the first rounds of a branch that was still being executed when the steps ran out.
    fn early_round(&self, random: &mut impl Rng) -> Option<usize> {
        let site = self.graph.conditions[self.late_branch(random)?].turn.site;
        let rounds = self.branches().filter(|(_, own)| own.turn.site == site);
        rounds.take(random.random_range(1..=5)).last().map(|(index, _)| index)
    }

    fn reach(&mut self, goal: Goal, cares: &[Care], insists: bool, random: &mut Xoshiro256PlusPlus) -> Option<Input> {
        let mut change: Option<Change> = cares.iter().find_map(|care| self.graph.nudge(goal, *care, random));
        if change.is_none() && insists {
            change = self.graph.solve(goal, &mut self.solver);
        }
        self.world.changed(&change?)
    }
}
