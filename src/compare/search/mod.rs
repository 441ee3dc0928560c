//! The search through concrete inputs, steered by the blocks and comparisons that they reach.

pub mod coverage;
pub mod shrink;

use std::time::Duration;

use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::budget::Budget;
use crate::compare::analysis::hints::Hints;
use crate::compare::input::generator::{Generator, Phase};
use crate::compare::input::guide::Guide;
use crate::compare::input::{Given, Input};
use crate::compare::pair::{Pair, Side};
use crate::compare::refinement::doubt::Doubt;
use crate::compare::refinement::grounds::Disproof;
use crate::compare::refinement::judge::{Finding, Judge};
use crate::compare::world::concrete::Concrete;
use crate::compare::{Coverage, Settings};
use crate::domain::{BitVec, Bits};
use crate::explore::{Replay, Sampler, Witness};
use crate::ir::BlockId;
use crate::lower::{Site, SymbolId};
use crate::machine::{Ending, Execution, Trace};

/// The steps that each input gets at first.
const FIRST_STEPS: u64 = 1 << 11;
/// Of the inputs that run out of steps, this many are kept for each length that their loops seem to have.
const POSTPONED_PER_LENGTH: usize = 3;
/// An operand that moves by more than this at a time is not taken for a counter.
const MAX_STRIDE: u64 = 64;
/// How many inputs on which AFTER has a choice are searched through all its choices, and how rarely after those.
const THOROUGH_INPUTS: u64 = 3;
const THOROUGH_INTERVAL: u64 = 50;
/// A new input gets this part of the time for the solver, and half as much after each that has used it up.
const FIRST_SLICE: u32 = 10;
const LEAST_SLICE: Duration = Duration::from_millis(10);

/// An input that got somewhere new, with its objects still large.
struct Seed {
    input: Input,
    comparisons: Vec<(Site, u64, u64, u32)>,
}

pub struct Search<'a> {
    pair: &'a Pair,
    hints: &'a Hints,
    settings: &'a Settings,
    budget: Budget,
    judge: Judge<'a>,
    random: Xoshiro256PlusPlus,
    seeds: Vec<Seed>,
    /// The inputs that ran out of steps, each with the bits in its number of iterations.
    postponed: Vec<(u32, Input)>,
    /// Each comparison, with an order in which its operands were seen.
    orders: FxHashSet<(Side, Site, std::cmp::Ordering)>,
    explored: [FxHashSet<(SymbolId, BlockId)>; 2],
    /// The blocks of the inputs that were matched.
    pub covered: [FxHashSet<(SymbolId, BlockId)>; 2],
    pub coverage: Coverage,
    inputs_with_choices: u64,
    slice: Duration,
    /// The number of the last input that got somewhere new.
    pub last_progress: u64,
    pub steps: u64,
}

impl<'a> Search<'a> {
    pub fn new(pair: &'a Pair, hints: &'a Hints, settings: &'a Settings, budget: Budget) -> Self {
        Self {
            pair,
            hints,
            settings,
            budget,
            judge: Judge::new(pair, budget),
            random: Xoshiro256PlusPlus::seed_from_u64(settings.seed ^ u64::from(pair.vscale())),
            seeds: Vec::new(),
            postponed: Vec::new(),
            orders: FxHashSet::default(),
            explored: Default::default(),
            covered: Default::default(),
            coverage: Coverage::default(),
            inputs_with_choices: 0,
            slice: settings.timeout / FIRST_SLICE,
            last_progress: 0,
            steps: 0,
        }
    }

    pub fn is_over(&self) -> bool {
        self.budget.is_late() || self.settings.max_inputs.is_some_and(|most| self.coverage.inputs >= most)
    }

    /// Whether all the inputs that were not UB have run out of steps.
    pub fn is_stalled(&self) -> bool {
        self.coverage.matched() == 0 && !self.postponed.is_empty()
    }

    pub fn has_met_choices(&self) -> bool {
        self.inputs_with_choices > 0
    }

    /// Tries new inputs, each for a short while.
    pub fn try_inputs(&mut self, count: u64) -> Option<Disproof> {
        (0..count).find_map(|_| {
            let input = if self.is_over() { return None } else { self.next_input() };
            self.try_input(input, FIRST_STEPS)
        })
    }

    /// Gives more steps to postponed inputs: first to the longest that are likely to end in time.
    pub fn try_postponed(&mut self, count: usize, steps: u64) -> Option<Disproof> {
        let fitting = steps.ilog2() - 2;
        self.postponed.sort_by_key(|(length, _)| (*length > fitting, length.abs_diff(fitting)));
        let count = count.min(self.postponed.iter().filter(|(length, _)| *length <= fitting).count().max(1));
        let chosen: Vec<_> = self.postponed.drain(..count.min(self.postponed.len())).collect();
        chosen.into_iter().rev().find_map(|(_, input)| {
            if self.budget.is_late() {
                return None;
            }
            self.coverage.inputs -= 1;
            self.coverage.undecided -= 1;
            self.try_input(input, steps)
        })
    }

    /// Runs both sides to their ends, with nothing to vary but their choices.
    pub fn try_program(&mut self) -> Option<Disproof> {
        self.try_input(Input::default(), u64::MAX)
    }

    /// Tries an input like the one that the symbolic search has found.
    pub fn try_model(&mut self, guide: Guide, choices: &Witness) -> Option<Disproof> {
        let generator = Generator::new(self.pair, self.hints, self.settings, Some(guide), self.split_random());
        let mut world = Concrete::generated(self.pair, Input::default(), generator);
        self.judge.allow_steps(FIRST_STEPS << 8);
        self.judge.lay_out_by(choices.layout_seed);
        self.judge.run(Side::Before, &mut world, &mut Replay(&Witness::default()), None);
        let finding = match self.judge.replay(&mut world, choices) {
            Finding::Matched => self.judge.examine_all(&mut world),
            other => other,
        };
        match finding {
            Finding::Refuted(found) => self.confirmed(&found).ok(),
            Finding::Unjudged(difference) => self.note_unjudged(difference),
            _ => None,
        }
    }

    fn note_unjudged(&mut self, difference: String) -> Option<Disproof> {
        self.coverage.unjudged.get_or_insert(difference);
        None
    }

    fn split_random(&mut self) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(self.random.random())
    }

    fn next_input(&mut self) -> Input {
        if self.random.random_bool(0.5) {
            return Input::default();
        }
        let Some(seed) = self.seeds.choose(&mut self.random) else { return Input::default() };
        let mut input = seed.input.clone();
        match seed.comparisons.choose(&mut self.random) {
            Some(&(_, left, right, width)) if self.random.random_bool(0.6) => {
                let (from, to) = if self.random.random() { (left, right) } else { (right, left) };
                let nudge = [0, 0, 1, u64::MAX][self.random.random_range(0..4)];
                let [from, to] = [from, to.wrapping_add(nudge)].map(|own| BitVec::constant(width, own.into()));
                steer(&mut input, &from, &to, &mut self.random);
            }
            _ => {
                // What is dropped is made up again when it is asked for.
                let share = (1.5 / input.data().count().max(1) as f64).clamp(0.1, 0.9);
                input.lanes.retain(|_, _| !self.random.random_bool(share));
                input.cells.retain(|_, _| !self.random.random_bool(share));
                input.facts.retain(|_, _| self.random.random_bool(0.7));
            }
        }
        input
    }

    fn try_input(&mut self, input: Input, steps: u64) -> Option<Disproof> {
        let generator = Generator::new(self.pair, self.hints, self.settings, None, self.split_random());
        let mut world = Concrete::generated(self.pair, input, generator);
        let mut traces = [Trace::default(), Trace::default()];
        self.judge.allow_steps(steps);
        self.judge.lay_out_by(self.random.random_range(0..1 << 10));
        // It stays undecided if the time runs out meanwhile.
        self.coverage.inputs += 1;
        self.coverage.undecided += 1;
        let slice = if steps == FIRST_STEPS { self.budget.within(self.slice) } else { self.budget };
        self.judge.allow_solver(slice);
        let (finding, roomy) = self.judge_input(&mut world, &mut traces);
        if slice.is_late() {
            self.slice = LEAST_SLICE.max(self.slice / 2);
        }
        self.judge.allow_solver(self.budget);
        self.coverage.undecided -= u64::from(matches!(finding, Finding::Matched | Finding::Undefined));
        self.learn(&traces, &finding, roomy.as_ref().unwrap_or(&world.input));
        let doubt = match finding {
            Finding::Matched => return None,
            Finding::Undefined => {
                self.coverage.undefined += 1;
                return None;
            }
            Finding::Undecided(doubt) => doubt,
            Finding::Unjudged(difference) => return self.note_unjudged(difference),
            Finding::Refuted(found) => match self.confirmed(&found) {
                Ok(refutation) => {
                    self.coverage.undecided -= 1;
                    return Some(refutation);
                }
                Err(doubt) => doubt,
            },
        };
        self.coverage.doubt.get_or_insert_with(|| doubt.describe(self.pair));
        let length = loop_length(&traces).max(steps.ilog2() - 3);
        if doubt.needs_steps() && self.postponed.iter().filter(|(own, _)| *own == length).count() < POSTPONED_PER_LENGTH
        {
            self.postponed.push((length, roomy.unwrap_or(world.input)));
        }
        None
    }

    /// With the input as it was before its objects were cut down, if they were.
    fn judge_input(&mut self, world: &mut Concrete, traces: &mut [Trace; 2]) -> (Finding, Option<Input>) {
        let (seed, mut roomy) = (self.random.random(), None);
        let [before_trace, after_trace] =
            traces.each_mut().map(|trace| Some(trace).filter(|_| !self.pair.is_whole_program));
        let mut before = self.judge.run(Side::Before, world, &mut Sampler::new(seed), before_trace);
        world.enter(Phase::Before);
        if !matches!(before.ending, Ending::Ub(_) | Ending::Cut(_))
            && !world.input.regions.is_empty()
            && (before.steps < FIRST_STEPS || self.coverage.matched() > 0)
            && self.random.random_bool(0.5)
        {
            roomy = Some(world.input.clone());
            if world.tighten() {
                before = self.judge.run(Side::Before, world, &mut Sampler::new(seed), None);
            }
        }
        self.steps += before.steps;
        if let Some(doubt) = Doubt::of(Side::Before, &before) {
            return (Finding::Undecided(doubt), roomy);
        }
        if matches!(before.ending, Ending::Ub(_)) {
            return (Finding::Undefined, roomy);
        }
        world.enter(Phase::After);
        let after = self.judge.run(Side::After, world, &mut Sampler::new(seed), after_trace);
        self.steps += after.steps;
        (self.judge_executions(world, before, &after), roomy)
    }

    fn judge_executions(&mut self, world: &mut Concrete, before: Execution, after: &Execution) -> Finding {
        if let Some(doubt) = Doubt::of(Side::After, after) {
            return Finding::Undecided(doubt);
        }
        let is_first = self.coverage.matched() == 0 && has_choices(&before);
        if !self.judge.is_match(world, before, after) {
            return self.judge.examine(world, after);
        }
        self.inputs_with_choices += u64::from(has_choices(after));
        let count = self.inputs_with_choices;
        let is_due = has_choices(after) && (count <= THOROUGH_INPUTS || count.is_multiple_of(THOROUGH_INTERVAL));
        match (is_first || is_due) && after.steps < FIRST_STEPS {
            true => Some(self.judge.examine_all(world)).filter(|own| !matches!(own, Finding::Undecided(_))),
            false => None,
        }
        .unwrap_or(Finding::Matched)
    }

    fn learn(&mut self, traces: &[Trace; 2], finding: &Finding, input: &Input) {
        let mut is_new = false;
        for (side, trace) in Side::BOTH.into_iter().zip(traces) {
            for &(site, left, right, _) in &trace.comparisons {
                is_new |= self.orders.insert((side, site, left.cmp(&right)));
            }
            let entry = (self.pair.version(side).function, BlockId::ENTRY);
            for block in trace.blocks.iter().chain([&entry]) {
                is_new |= self.explored[side as usize].insert(*block);
                is_new |= *finding == Finding::Matched && self.covered[side as usize].insert(*block);
            }
        }
        // Where most inputs are UB, each of the first few that are not is worth varying.
        if is_new || *finding == Finding::Matched && self.coverage.matched() <= 4 {
            self.last_progress = self.coverage.inputs;
            let comparisons = traces.iter().flat_map(|trace| trace.comparisons.iter().copied()).collect();
            self.seeds.push(Seed { input: input.clone(), comparisons });
        }
    }

    /// Replays it in a world that makes nothing up.
    fn confirmed(&mut self, found: &Disproof) -> Result<Disproof, Doubt> {
        let mut world = Concrete::fixed(self.pair, found.refutation().input.clone());
        match self.judge.replay(&mut world, &found.refutation().choices) {
            Finding::Refuted(found) => Ok(found),
            Finding::Undecided(doubt) => Err(doubt),
            Finding::Matched | Finding::Undefined | Finding::Unjudged(_) => Err(Doubt::DidNotReplay),
        }
    }
}

pub fn has_choices(execution: &Execution) -> bool {
    execution.record.choice_count > 0 || execution.record.first_observation.is_some()
}

/// The bits in the greatest distance between two operands that are closing in on each other.
fn loop_length(traces: &[Trace; 2]) -> u32 {
    let mut longest = 0;
    for trace in traces {
        let mut last = FxHashMap::default();
        for &(site, left, right, width) in &trace.comparisons {
            let mask = u64::MAX >> (64 - width.min(64));
            let distance = (left.wrapping_sub(right) & mask).min(right.wrapping_sub(left) & mask);
            if last
                .insert(site, distance)
                .is_some_and(|earlier| (1..=MAX_STRIDE).contains(&earlier.wrapping_sub(distance)))
            {
                longest = longest.max(distance);
            }
        }
    }
    u64::BITS - longest.leading_zeros()
}

/// Moves one number of the input by the distance between two operands: one that equals the first, if any does.
fn steer(input: &mut Input, from: &BitVec, to: &BitVec, random: &mut impl Rng) {
    let mut numbers: Vec<&mut BitVec> = input
        .data_mut()
        .filter_map(|datum| if let Given::Bits(bits) = &mut datum.value { Some(bits) } else { None })
        .collect();
    let equal = (0..numbers.len()).filter(|index| *numbers[*index] == from.resize(numbers[*index].width(), true));
    if let Some(index) = equal.choose(random).or_else(|| (0..numbers.len()).choose(random)) {
        let distance = to.sub(from).resize(numbers[index].width(), true);
        *numbers[index] = numbers[index].add(&distance);
    }
}
