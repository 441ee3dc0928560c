//! The search through concrete inputs, which aims at the blocks that have changed.

mod aim;
mod concolic;
pub mod coverage;
mod directed;
mod map;
mod mutate;
mod postponed;
mod real_calls;
mod repeats;
mod schedule;
pub mod shrink;

use std::rc::Rc;
use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use self::aim::Aim;
use self::directed::{Leads, Origin};
use self::map::{Map, News};
use self::postponed::Postponed;
use self::repeats::Repeats;
use self::schedule::{FIRST_STEPS, Progress, Work};
use crate::budget::Budget;
use crate::compare::analysis::hints::Hints;
use crate::compare::input::Input;
use crate::compare::input::generator::{Generator, Mood, Phase};
use crate::compare::input::guide::Guide;
use crate::compare::pair::{Pair, Side};
use crate::compare::refinement::doubt::Doubt;
use crate::compare::refinement::grounds::Disproof;
use crate::compare::refinement::judge::{Finding, Judge};
use crate::compare::world::concrete::Concrete;
use crate::compare::{Coverage, Settings};
use crate::domain::Term;
use crate::explore::{Replay, Sampler, Witness};
use crate::lower::SymbolId;
use crate::machine::{Ending, Execution, Trace};

/// How many inputs on which AFTER has a choice are searched through all its choices, and how rarely after those.
const THOROUGH_INPUTS: u64 = 3;
const THOROUGH_INTERVAL: u64 = 50;
/// An execution with fewer steps is cheap to repeat.
const SHORT_RUN: u64 = 1 << 11;
/// A new input gets this part of the time for the solver, and half as much after each that has used it up.
const FIRST_SLICE: u32 = 10;
/// An input with the usual steps gets this part of the time, so that one huge block operation leaves some for the rest.
const USUAL_SHARE: u32 = 4;
const LEAST_SLICE: Duration = Duration::from_millis(10);
/// Until so many inputs are matched, objects are cut down more often.
const EARLY_INPUTS: u64 = 100;
/// An execution that is in no block this often has not been held up by a loop.
const FEW_VISITS: u64 = 12;
/// What an input costs beside its executions, in steps.
const INPUT_WORK: u64 = 30;
/// Undef can make each step a hundred times dearer. After an input with undef that took this much work, or all the
/// solver's time, so many inputs get none.
const LONG_RUN_ON_UNDEF: u64 = 200;
const REST_FROM_UNDEF: u64 = 30;
/// In a hasty search, one input gets none for each so many terms that the last one with undef has built.
const TERMS_PER_RESTING_INPUT: u64 = 24;

pub struct Search<'a> {
    pair: &'a Pair,
    hints: &'a Hints,
    settings: &'a Settings,
    budget: Budget,
    judge: Judge<'a>,
    random: Xoshiro256PlusPlus,
    /// Of BEFORE and of AFTER.
    maps: [Map; 2],
    /// Those of the latest input. Their tables are used again.
    traces: [Trace; 2],
    aim: Aim,
    leads: Leads,
    postponed: Postponed,
    repeats: Repeats<'a>,
    pub coverage: Coverage,
    inputs_with_choices: u64,
    /// Whether either side has made a choice on the latest input.
    has_chosen: bool,
    /// The inputs that ran out of their usual steps, since those were last raised.
    overruns: u64,
    usual_steps: u64,
    slice: Duration,
    /// The count of inputs from which they may have undef again.
    next_undef: u64,
    /// How many inputs the next such rest lasts. It grows each time that undef has used up the solver's time.
    rest: u64,
    has_run_main: bool,
    work: Work,
    last_news: Progress,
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
            maps: Side::BOTH.map(|side| Map::new(pair.version(side), &hints.changed[side as usize])),
            traces: Default::default(),
            aim: Aim::default(),
            leads: Leads::default(),
            postponed: Postponed::default(),
            repeats: Repeats::new(pair),
            coverage: Coverage::default(),
            inputs_with_choices: 0,
            has_chosen: false,
            overruns: 0,
            usual_steps: FIRST_STEPS,
            slice: settings.timeout / FIRST_SLICE,
            next_undef: 0,
            rest: REST_FROM_UNDEF,
            has_run_main: false,
            work: Work::default(),
            last_news: Progress::default(),
            steps: 0,
        }
    }

    pub fn has_met_choices(&self) -> bool {
        self.inputs_with_choices > 0
    }

    /// Of AFTER, with its callees.
    pub fn blocks(&self) -> usize {
        self.maps[Side::After as usize].places.len()
    }

    /// Those of AFTER with changed blocks that are not checked, the smallest first.
    pub fn unchecked_functions(&self) -> Vec<SymbolId> {
        let mut all: Vec<_> =
            self.maps[Side::After as usize].places.chunk_by(|a, b| a.function == b.function).collect();
        all.retain(|places| places.iter().any(|place| place.is_wanted()));
        all.sort_by_key(|places| places.len());
        all.into_iter().map(|places| places[0].function).collect()
    }

    /// For a function of AFTER that was proved by itself. Its blocks count as checked, and the search aims at others.
    pub fn note_proved(&mut self, function: SymbolId) {
        let [before, after] = Side::BOTH.map(|side| self.pair.version(side));
        let named = || before.program.named(&after.program.global(function).name);
        let old = if function == after.function { Some(before.function) } else { named() };
        old.into_iter().for_each(|old| self.maps[Side::Before as usize].note_proved(old));
        self.maps[Side::After as usize].note_proved(function);
    }

    /// Tries an input like the one that the symbolic search has found.
    pub fn try_model(&mut self, guide: Guide, choices: &Witness) -> Option<Disproof> {
        let generator = Generator::new(self.pair, self.hints, self.settings, Some(guide), self.split_random());
        let mut world = Concrete::generated(self.pair, Input::default(), generator);
        self.judge.allow_steps(SHORT_RUN << 8);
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

    fn rests_from_undef(&self) -> bool {
        self.coverage.inputs < self.next_undef
    }

    /// After an input with undef. `is_late` says that it has used up the solver's time.
    fn rest_from_undef(&mut self, is_late: bool, work: u64, terms: u64) {
        let for_length = if is_late || work > LONG_RUN_ON_UNDEF { self.rest } else { 0 };
        let for_terms = if self.is_hasty() { terms / TERMS_PER_RESTING_INPUT } else { 0 };
        self.next_undef = self.next_undef.max(self.coverage.inputs + for_length.max(for_terms));
        self.rest = self.rest.saturating_mul(if is_late { 3 } else { 1 }).min(u32::MAX.into());
    }

    fn world(&mut self, input: Input, mood: Mood) -> Concrete<'a> {
        let mut generator = Generator::new(self.pair, self.hints, self.settings, None, self.split_random());
        generator.gives_undef &= !self.rests_from_undef();
        Concrete::generated(self.pair, input, generator.in_mood(mood))
    }

    fn try_input(&mut self, input: Input, mood: Mood, steps: u64, origin: Origin) -> Option<Disproof> {
        let mut world = self.world(input, mood);
        self.judge.lay_out_by(self.random.random_range(0..1 << 10));
        let seed = self.random.random();
        self.coverage.inputs += 1;
        if let Some(finding) = self.repeats.recall(&mut world) {
            self.coverage.undefined += u64::from(*finding == Finding::Undefined);
            self.work.inputs += INPUT_WORK;
            return None;
        }
        let (steps_before, terms_before) = (self.steps, Term::built());
        let mut traces = std::mem::take(&mut self.traces);
        traces.iter_mut().for_each(Trace::clear);
        let is_usual = steps <= self.allowed_steps();
        self.judge.allow_steps_within(steps, self.settings.timeout / if is_usual { USUAL_SHARE } else { 1 });
        // It stays undecided if the time runs out meanwhile.
        self.coverage.undecided += 1;
        let slice = if is_usual { self.budget.within(self.slice) } else { self.budget };
        self.judge.allow_solver(slice);
        let (finding, roomy) = self.judge_input(&mut world, seed, &mut traces);
        if !self.has_chosen {
            self.repeats.remember(&world.input, &finding);
        }
        let is_late = slice.is_late();
        if is_late {
            self.slice = LEAST_SLICE.max(self.slice / 2);
        }
        if world.input.has_undef() {
            self.rest_from_undef(is_late, traces[0].work(), Term::built() - terms_before);
        }
        self.judge.allow_solver(self.budget);
        self.judge.allow_steps(steps);
        self.coverage.undecided -= u64::from(matches!(finding, Finding::Matched | Finding::Undefined));
        self.learn(&traces, &finding, roomy.as_ref().unwrap_or(&world.input), origin);
        self.traces = traces;
        let doubt = match finding {
            Finding::Matched => return None,
            Finding::Undefined => {
                self.coverage.undefined += 1;
                return None;
            }
            Finding::Undecided(doubt) => doubt,
            Finding::Unjudged(difference) => {
                self.note_unjudged(difference);
                return self.try_tamed(roomy.unwrap_or(world.input), steps, origin);
            }
            Finding::Refuted(found) => match self.confirmed(&found) {
                Ok(refutation) => {
                    self.coverage.undecided -= 1;
                    return Some(refutation);
                }
                Err(doubt) => doubt,
            },
        };
        self.coverage.doubt.get_or_insert_with(|| doubt.describe(self.pair));
        if matches!(doubt, Doubt::Caveat(_)) {
            return self.try_tamed(roomy.unwrap_or(world.input), steps, origin);
        }
        if doubt.needs_steps() {
            // It was not a loop that took the steps, so most inputs will need more.
            if steps <= self.allowed_steps()
                && self.traces[0].blocks.values().all(|visits| visits.count < FEW_VISITS)
                && self.steps - steps_before >= steps
            {
                self.usual_steps = self.usual_steps.max(2 * steps);
            }
            self.overruns += 1;
            self.postponed.add(roomy.as_ref().unwrap_or(&world.input), steps, self.traces[0].work());
        }
        None
    }

    /// With the input as it was before its objects were cut down, if they were.
    fn judge_input(&mut self, world: &mut Concrete, seed: u64, traces: &mut [Trace; 2]) -> (Finding, Option<Input>) {
        let mut roomy = None;
        let [before_trace, after_trace] =
            traces.each_mut().map(|trace| Some(trace).filter(|_| !self.pair.is_whole_program));
        let mut before = self.judge.run(Side::Before, world, &mut Sampler::new(seed), before_trace);
        world.enter(Phase::Before);
        if !matches!(before.ending, Ending::Ub(_) | Ending::Cut(_))
            && !world.input.regions.is_empty()
            && (before.steps < SHORT_RUN || self.coverage.matched() > 0)
            && self.random.random_bool(if self.coverage.matched() < EARLY_INPUTS { 0.5 } else { 0.2 })
        {
            roomy = Some(world.input.clone());
            if world.tighten() {
                before = self.judge.run(Side::Before, world, &mut Sampler::new(seed), None);
            }
        }
        self.steps += before.steps;
        self.has_chosen = has_choices(&before);
        if let Some(doubt) = Doubt::of(Side::Before, &before) {
            return (Finding::Undecided(doubt), roomy);
        }
        if matches!(before.ending, Ending::Ub(_)) {
            return (Finding::Undefined, roomy);
        }
        world.enter(Phase::After);
        let after = self.judge.run(Side::After, world, &mut Sampler::new(seed), after_trace);
        self.steps += after.steps;
        self.has_chosen |= has_choices(&after);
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
        match (is_first || is_due) && after.steps < SHORT_RUN {
            true => Some(self.judge.examine_all(world)).filter(|own| !matches!(own, Finding::Undecided(_))),
            false => None,
        }
        .unwrap_or(Finding::Matched)
    }

    fn learn(&mut self, traces: &[Trace; 2], finding: &Finding, input: &Input, origin: Origin) {
        self.work.inputs += INPUT_WORK + traces.iter().map(Trace::work).sum::<u64>();
        let (is_matched, mut kept) = (*finding == Finding::Matched, None);
        let mut share = || kept.get_or_insert_with(|| Rc::new(input.clone())).clone();
        let mut news = News::Nothing;
        for (map, trace) in self.maps.iter_mut().zip(traces) {
            news = news.max(map.learn(trace, is_matched, &mut share));
        }
        if news != News::Nothing {
            self.last_news = Progress { inputs: self.coverage.inputs, work: self.work.total() };
        }
        let has_stopped = matches!(finding, Finding::Undefined | Finding::Undecided(Doubt::Cut(Side::Before, ..)));
        let wanted = || self.maps[0].visited(&traces[0]).filter(|place| place.is_wanted());
        let stopped_near = has_stopped.then(|| wanted().map(|place| place.worth()).fold(0.0, f32::max));
        self.leads.consider(news, stopped_near, origin, share);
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
