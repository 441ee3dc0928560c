//! Random executions of both sides on one input, to go with the verdict of the exact search.

use std::sync::Arc;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::modules::{CompareError, Modules};
use crate::budget::Limit;
use crate::compare::analysis::hints::Hints;
use crate::compare::evidence::{Focus, Setting, Watcher};
use crate::compare::input::Input;
use crate::compare::input::generator::{Generator, Phase};
use crate::compare::input::witness;
use crate::compare::pair::{Pair, Side};
use crate::compare::refinement::judge::{Finding, Judge};
use crate::compare::search::has_choices;
use crate::compare::world::concrete::Concrete;
use crate::compare::{Comparison, Settings, Verdict};
use crate::explore::Sampler;
use crate::machine::{Ending, Execution, Options};
use crate::memory::World;
use crate::solver::Solver;
use crate::stop::Cut;

const OUTLINE_SAMPLES: u64 = 16;
/// How many inputs are looked at for one that is worth sampling, and for how many steps each.
const CANDIDATES: usize = 64;
const CANDIDATE_STEPS: u64 = 1 << 14;

pub struct Sampled {
    /// From the exact search alone.
    pub comparison: Comparison,
    /// Absent if the two cannot be given the same input.
    stage: Option<(Arc<Pair>, Input)>,
    count: u64,
    settings: Settings,
}

impl Modules {
    /// Compares, and picks the input to sample on: the counterexample's, or else one that leaves a choice.
    pub fn sample(&self, before: &str, after: &str, settings: &Settings, count: u64) -> Result<Sampled, CompareError> {
        let mut comparison = self.compare(before, after, settings)?;
        let mut stage = None;
        if comparison.counterexample().is_none()
            && let Some((pair, hints)) = self.stage(before, after, settings)?
        {
            let mut judge = Judge::new(&pair, pair.budget().within(settings.timeout));
            let input = telling_input(&pair, &hints, settings, &mut judge);
            let mut world = Concrete::fixed(&pair, input.clone());
            // The search may not have come past this input.
            if comparison.verdict() != Verdict::Refines
                && (&*comparison.before, &*comparison.after) == (before, after)
                && let Finding::Refuted(found) = judge.examine_all(&mut world)
            {
                let word = witness::write(&pair, found.refutation());
                let replayed = self.replay(before, after, settings, &word)?;
                comparison = if replayed.verdict() == Verdict::Counterexample { replayed } else { comparison };
            }
            stage = Some((pair.clone(), input));
        }
        let found = comparison.counterexample().map(|found| (found.pair.clone(), found.refutation.input.clone()));
        Ok(Sampled { stage: found.or(stage), comparison, count, settings: settings.clone() })
    }
}

/// One on which BEFORE ends without UB, and if possible one on which a side has a choice.
fn telling_input(pair: &Pair, hints: &Hints, settings: &Settings, judge: &mut Judge) -> Input {
    let (mut random, mut best) = (Xoshiro256PlusPlus::seed_from_u64(settings.seed), None);
    let rank = |[before, after]: &[Execution; 2]| {
        let is_defined = !matches!(before.ending, Ending::Ub(_) | Ending::Cut(_));
        (is_defined, has_choices(before) || has_choices(after))
    };
    judge.allow_steps(CANDIDATE_STEPS);
    for _ in (0..CANDIDATES).filter(|_| !pair.is_whole_program) {
        let generator = Generator::new(pair, hints, settings, None, Xoshiro256PlusPlus::seed_from_u64(random.random()));
        let (mut world, seed) = (Concrete::generated(pair, Input::default(), generator), random.random());
        let before = judge.run(Side::Before, &mut world, &mut Sampler::new(seed), None);
        world.enter(Phase::Before);
        let own = rank(&[before, judge.run(Side::After, &mut world, &mut Sampler::new(seed), None)]);
        if best.as_ref().is_none_or(|(known, _)| own > *known) {
            world.tighten();
            best = Some((own, world.input));
        }
    }
    best.map(|(_, input)| input).unwrap_or_default()
}

impl Sampled {
    /// The input, and the memory in which the first few executions differ at their ends.
    pub fn outline(&self) -> Option<(Setting<'_>, Focus, Watcher<'_>)> {
        let (pair, input) = self.stage.as_ref()?;
        let mut world = Watcher::new(pair, input.clone());
        let [before, after] = Side::BOTH.map(|side| {
            let mut first = Vec::new();
            let count = if pair.is_whole_program { 0 } else { self.count.min(OUTLINE_SAMPLES) };
            self.draw(pair, side, &mut world, count, &mut |execution| first.push(execution));
            first
        });
        let focus = Focus::new(&mut world, [&Vec::from_iter(&before), &Vec::from_iter(&after)], None, &[]);
        let sides = before.iter().map(|own| (Side::Before, own)).chain(after.iter().map(|own| (Side::After, own)));
        Some((Setting::new(&mut world, sides, &[None, None]), focus, world))
    }

    /// A side gets half of the time limit, and so may have fewer executions than were asked for.
    pub fn for_each(&self, side: Side, visit: &mut dyn FnMut(Execution)) {
        if let Some((pair, input)) = &self.stage {
            self.draw(pair, side, &mut Concrete::fixed(pair, input.clone()), self.count, visit);
        }
    }

    fn draw(&self, pair: &Pair, side: Side, world: &mut dyn World, mut count: u64, visit: &mut dyn FnMut(Execution)) {
        let budget = pair.budget().within(self.settings.timeout / 2);
        let options = Options { budget, ..pair.options(side) };
        let (mut sampler, mut solver) = (Sampler::with_addresses(self.settings.seed), Solver::new(budget));
        while count > 0 && !budget.is_late() {
            let execution = pair.run(side, &options, &mut sampler, &mut solver, world, None);
            if !matches!(
                execution.ending,
                Ending::Cut(Cut::Restart | Cut::Infeasible | Cut::Limit(Limit::Time | Limit::Interrupted))
            ) {
                count -= 1;
                visit(execution);
            }
        }
    }
}
