//! What there is to say about a counterexample, found by running both sides on its input again.
//!
//! Nothing here bears on a verdict. It runs no execution longer than those that confirmed the counterexample.

mod clues;
mod focus;
mod recording;
mod setting;
mod watcher;

pub use clues::{Clue, Remark};
pub use focus::{Focus, Local, Span};
pub use recording::Visit;
pub use setting::{Answer, Cell, Object, Setting};
pub use watcher::Watcher;

use self::recording::Recording;
use super::pair::{Pair, Side};
use super::refinement::claim::Claims;
use super::refinement::excuse::Purpose;
use super::refinement::judge::{Finding, Judge};
use super::refinement::mismatch::Mismatch;
use super::search::has_choices;
use super::verdict::Counterexample;
use super::world::concrete::Concrete;
use crate::budget::Budget;
use crate::domain::Model;
use crate::explore::quantified::{Decision, decide};
use crate::explore::{Enumeration, Gap, Witness, enumerate};
use crate::machine::{Ending, Event, Execution, Options};
use crate::memory::{Lane, World};
use crate::solver::Solver;

const MAX_PATHS: u64 = 128;
/// AFTER's other outcomes are an extra, so they get few paths and steps.
const OTHER_PATHS: u64 = 8;
const OTHER_STEPS: u64 = 1 << 12;
/// In conflicts, so that a report is the same in every run.
const EFFORT: u64 = 30_000;

pub struct Evidence<'a> {
    pub setting: Setting<'a>,
    pub before: Enumeration,
    /// With its choices made.
    pub offending: Execution,
    /// All of AFTER's, if it has choices and is short. Each hazard is an execution here.
    pub after: Option<Enumeration>,
    pub focus: Focus,
    /// Values for the undef in AFTER's result. No one outcome of BEFORE allows them all.
    pub uses: Vec<Model>,
    /// Oldest first.
    pub clues: Vec<Clue>,
    /// The unknown calls of one execution of each side, unless it is long.
    pub visits: [Option<Vec<Visit>>; 2],
    pub world: Watcher<'a>,
}

impl Counterexample {
    /// The input, for [`Pair::start`].
    pub fn world(&self) -> impl World + use<'_> {
        Concrete::fixed(&self.pair, self.refutation.input.clone())
    }

    /// Whether BEFORE allows what AFTER does on this input with other choices, if that can be decided.
    pub fn allows(&self, choices: &Witness, budget: Budget) -> Option<bool> {
        let world = &mut Concrete::fixed(&self.pair, self.refutation.input.clone());
        match Judge::new(&self.pair, budget).replay(world, choices) {
            Finding::Matched | Finding::Undefined => Some(true),
            Finding::Refuted(_) => Some(false),
            Finding::Undecided(_) | Finding::Unjudged(_) => None,
        }
    }

    /// For [`Pair::start`]. They put objects where the counterexample has them.
    pub fn options(&self, side: Side) -> Options {
        Options { layout_seed: self.refutation.choices.layout_seed, ..self.pair.options(side) }
    }
}

/// A solver for questions whose answers only go into a report.
pub fn patient_solver() -> Solver {
    let mut solver = Solver::default();
    solver.set_effort(Some(EFFORT));
    solver
}

/// Runs the sides of one counterexample.
struct Inquiry<'a> {
    found: &'a Counterexample,
    world: Watcher<'a>,
    solver: Solver,
}

impl<'a> Evidence<'a> {
    pub fn of(found: &'a Counterexample) -> Self {
        let world = Watcher::new(&found.pair, found.refutation.input.clone());
        let mut inquiry = Inquiry { found, world, solver: patient_solver() };
        let (offending, new) = inquiry.record(Side::After, &found.refutation.choices);
        let before = inquiry.enumerate(Side::Before, MAX_PATHS, u64::MAX);
        let is_short = before.executions.iter().all(|execution| execution.steps <= recording::MAX_STEPS);
        let old = is_short.then(|| inquiry.record(Side::Before, &Witness::default()).1).flatten();

        let event = (found.kind == Mismatch::Events).then(|| inquiry.first_wrong_event(&before, &offending));
        let spans = [&new, &old].into_iter().flatten().flat_map(Recording::spans).collect::<Vec<_>>();
        let executions: Vec<_> = before.executions.iter().collect();
        let focus = Focus::new(&mut inquiry.world, [&executions, &[&offending]], event, &spans);
        let after = (has_choices(&offending) && focus.locals.is_empty() && offending.steps < OTHER_STEPS / 2)
            .then(|| with_hazards(inquiry.enumerate(Side::After, OTHER_PATHS, OTHER_STEPS)));
        let clues = inquiry.clues(&offending, &focus, [old.as_ref(), new.as_ref()]);
        let uses = inquiry.wrong_uses(&before, &offending);

        let visits = [old, new].map(|recording| Some(recording?.visits));
        let sides = before.executions.iter().map(|own| (Side::Before, own)).chain([(Side::After, &offending)]);
        let setting = Setting::new(&mut inquiry.world, sides, &visits);
        Self { setting, before, offending, after, focus, uses, clues, visits, world: inquiry.world }
    }
}

impl Inquiry<'_> {
    fn enumerate(&mut self, side: Side, paths: u64, steps: u64) -> Enumeration {
        let (pair, own): (&Pair, _) = (&self.found.pair, self.found.options(side));
        let options = Options { budget: own.budget.search_steps(steps).search_paths(paths), ..own };
        let mut all = enumerate(&mut self.solver, options.budget, &mut |chooser, solver| {
            pair.run(side, &options, chooser, solver, &mut self.world, None)
        });
        let none = Enumeration::default();
        let claims = Claims::new(pair, &mut self.world, &none, Purpose::Prove);
        for execution in &mut all.executions {
            let is_laid_out = claims.is_laid_out(execution);
            execution.record.path.extend(Some(is_laid_out).filter(|condition| !condition.is_true()));
        }
        all
    }

    fn decide(&mut self, before: &Enumeration, after: &Execution, respect: Mismatch, purpose: Purpose) -> Decision {
        let mut claims = Claims::new(&self.found.pair, &mut self.world, before, purpose);
        decide(&claims.ending_is_allowed(after, respect), &mut self.solver, 1, Budget::default())
    }

    /// The first position at which AFTER's events are none that BEFORE can have. It may be just past their end.
    fn first_wrong_event(&mut self, before: &Enumeration, after: &Execution) -> usize {
        let up_to = |last: usize, execution: &Execution| {
            let mut own = execution.clone();
            own.record.events.truncate(last + 1);
            own
        };
        // What may be excused is not the culprit, unless nothing else is.
        let is_inexcusable =
            matches!(self.decide(before, after, Mismatch::Events, Purpose::Refute), Decision::Fails(_));
        let purpose = if is_inexcusable { Purpose::Refute } else { Purpose::Prove };
        Vec::from_iter(0..after.record.events.len()).partition_point(|&last| {
            let executions = before.executions.iter().map(|execution| up_to(last, execution)).collect();
            let before = Enumeration { executions, incomplete: None };
            !matches!(self.decide(&before, &up_to(last, after), Mismatch::Events, purpose), Decision::Fails(_))
        })
    }

    fn wrong_uses(&mut self, before: &Enumeration, after: &Execution) -> Vec<Model> {
        let is_undef = matches!(&after.ending, Ending::Return(value) if value.iter().any(Lane::has_loose));
        let mut all = before.executions.iter().chain([after]);
        let is_exact = all.all(|execution| Gap::of_caveats(&execution.record.caveats).next().is_none());
        let is_worth_asking = self.found.kind == Mismatch::Value && is_undef && is_exact;
        match is_worth_asking.then(|| self.decide(before, after, Mismatch::Value, Purpose::Refute)) {
            Some(Decision::Fails(models)) => models,
            _ => Vec::new(),
        }
    }
}

fn with_hazards(mut all: Enumeration) -> Enumeration {
    let mut stopped = Vec::new();
    for execution in &all.executions {
        for hazard in execution.record.hazards.iter().take(OTHER_PATHS as usize) {
            let mut own = Execution { ending: Ending::Ub(hazard.rule), stack: vec![hazard.site], ..execution.clone() };
            own.record.path.truncate(hazard.prefix);
            own.record.path.push(hazard.condition.clone());
            stopped.push(own);
        }
    }
    all.executions.extend(stopped);
    all
}

/// The bytes of an event that is output, and none for any other.
fn output(event: Option<&Event>) -> &[u8] {
    if let Some(Event::Output(_, bytes)) = event { bytes } else { &[] }
}
