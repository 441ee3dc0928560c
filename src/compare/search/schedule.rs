//! What the search does next, and when it has done enough.
//!
//! It goes by work, which is counted, so that a search that ends before its time ends alike in every run.

use super::Search;
use super::coverage::Share;
use super::directed::Origin;
use super::real_calls::real_calls;
use crate::budget::Budget;
use crate::compare::input::Input;
use crate::compare::input::generator::Mood;
use crate::compare::refinement::grounds::Disproof;

/// The inputs that are drawn before anything dearer is tried.
const FIRST_INPUTS: u64 = 60;
/// Each of those gets so many times less of the solver, so that one hard question does not take the turn of them all.
const OPENING_HASTE: u32 = 5;
/// The steps that each input gets at first.
pub const FIRST_STEPS: u64 = 1 << 10;
/// How often the arguments that the user has given are tried.
const GIVEN_ROUNDS: u64 = 8;
/// The steps that a call from a real run gets at first.
const REAL_STEPS: u64 = 1 << 20;
/// Any one input may have this part of the work so far as its steps.
const STEP_SHARE: u64 = 1024;
/// With all the change covered, the search ends once this many inputs, or this much work, have brought nothing new.
const PATIENCE: Progress = Progress { inputs: 3000, work: 1_500_000 };
/// That patience is so many times greater while code that was entered is not checked.
const FEW_ROUNDS: u64 = 3;
/// What each length of loop may cost in the end, however little else there was to do.
const LAST_LONG_RUNS: u64 = 1 << 22;

/// In the time of one step on the general path.
#[derive(Clone, Copy, Default)]
pub struct Work {
    /// That of all inputs that were run, of which the next two are parts.
    pub inputs: u64,
    random: u64,
    long: u64,
    /// That of following inputs with variables, of which the next is a part.
    pub directed: u64,
    pub splitting: u64,
}

impl Work {
    pub fn total(&self) -> u64 {
        self.inputs + self.directed
    }
}

/// A moment in the search.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub inputs: u64,
    pub work: u64,
}

impl Search<'_> {
    /// Tries the arguments that the user has given, and then a few inputs that are drawn.
    pub fn open(&mut self, turn: Budget) -> Option<Disproof> {
        if let Some(given) = Input::with_arguments(self.pair, &self.settings.arguments) {
            // What they leave open is drawn anew each time.
            for _ in (0..GIVEN_ROUNDS).take_while(|round| *round == 0 || !turn.is_late()) {
                if let found @ Some(_) = self.try_input(given.clone(), Mood::Mild, u64::MAX, Origin::default()) {
                    return found;
                }
            }
        }
        self.slice /= OPENING_HASTE;
        while self.coverage.inputs == 0 || self.coverage.inputs < FIRST_INPUTS && !turn.is_late() && !self.is_over() {
            if let found @ Some(_) = self.draw() {
                return found;
            }
        }
        self.slice *= OPENING_HASTE;
        None
    }

    /// Searches until the turn is over, or it has gone without news for long enough.
    pub fn go_on(&mut self, turn: Budget) -> Option<Disproof> {
        self.try_real_calls(turn.share(0.5)).or_else(|| self.work_until(turn, 1))
    }

    /// The same with more patience, and with all the time that is left while too little of the change has run.
    pub fn finish(&mut self, turn: Budget) -> Option<Disproof> {
        if let found @ Some(_) = self.work_until(turn, self.settings.timeout.as_secs().max(1).saturating_mul(2)) {
            return found;
        }
        while !turn.is_late() && self.settings.max_inputs.is_none() {
            if let found @ Some(_) = self.run_long(LAST_LONG_RUNS)? {
                return found;
            }
        }
        None
    }

    /// Runs both sides to their ends, with nothing to vary but their choices.
    pub fn try_program(&mut self) -> Option<Disproof> {
        self.try_input(Input::default(), Mood::Any, u64::MAX, Origin::default())
    }

    /// Whether most of the inputs that were not UB have run out of steps.
    pub fn is_stalled(&self) -> bool {
        self.overruns > 3 * self.coverage.matched()
    }

    pub(super) fn is_over(&self) -> bool {
        self.budget.is_late() || self.settings.max_inputs.is_some_and(|most| self.coverage.inputs >= most)
    }

    /// With few inputs and no proof, as in a campaign, a lead is followed only to code that has not run, and by no solver.
    pub(super) fn is_hasty(&self) -> bool {
        self.settings.max_inputs.is_some() && !self.settings.proves
    }

    pub(super) fn allowed_steps(&self) -> u64 {
        self.usual_steps.max(self.work.total() / STEP_SHARE)
    }

    fn try_real_calls(&mut self, turn: Budget) -> Option<Disproof> {
        if std::mem::replace(&mut self.has_run_main, true) {
            return None;
        }
        let mut inputs = real_calls(self.pair, turn.share(0.7))?.into_iter().take_while(|_| !turn.is_late());
        inputs.find_map(|input| self.try_input(input, Mood::Calm, REAL_STEPS, Origin::default()))
    }

    /// `patience` multiplies the usual one while changed code has not run.
    fn work_until(&mut self, turn: Budget, patience: u64) -> Option<Disproof> {
        while !turn.is_late() && !self.is_over() && !self.is_stale(patience) {
            if let found @ Some(_) = self.advance() {
                return found;
            }
        }
        None
    }

    fn is_stale(&self, patience: u64) -> bool {
        let idle = (self.coverage.inputs - self.last_news.inputs) / PATIENCE.inputs;
        let idle = idle.max((self.work.total() - self.last_news.work) / PATIENCE.work);
        if idle == 0 || patience == 1 {
            return idle > 0;
        }
        let [all, own] = [false, true].map(|is_own| {
            let changed = self.maps[1].places.iter().filter(|place| place.counts() && (place.is_own || !is_own));
            Share { total: changed.clone().count(), missed: changed.filter(|place| place.is_wanted()).count() }
        });
        let is_enough = [all, own].iter().all(|share| share.reaches(self.settings.min_coverage));
        // Code that was entered and could not be judged is not likely to yield to more of the same.
        let is_unreached = self.coverage.matched() > 0
            && self.maps[1].places.iter().any(|place| place.is_wanted() && !place.is_explored);
        match is_unreached {
            true => is_enough && idle >= patience,
            false => all.missed == 0 || idle >= FEW_ROUNDS,
        }
    }

    fn advance(&mut self) -> Option<Disproof> {
        let (total, is_counted) = (self.work.total(), self.settings.max_inputs.is_some());
        let long_share = total / if self.is_stalled() && !is_counted { 2 } else { 8 };
        if self.work.long <= long_share
            && let Some(found) = self.run_long(long_share)
        {
            return found;
        }
        // Where inputs are counted it is for speed, and drawing one is the cheapest.
        let is_thrifty = is_counted
            && ((self.work.directed > 0 || self.is_hasty())
                && self.maps[1].places.iter().all(|place| !place.is_wanted())
                || self.work.directed > total / 3);
        if is_thrifty || self.work.random < total / 4 { self.draw() } else { self.follow_a_lead() }
    }

    fn draw(&mut self) -> Option<Disproof> {
        let start = self.work.inputs;
        let found = self.try_at_random();
        self.work.random += self.work.inputs - start;
        found
    }

    /// Gives more steps to a postponed input. Nothing, if none can be had for `most` work.
    fn run_long(&mut self, most: u64) -> Option<Option<Disproof>> {
        let run = self.postponed.take(most)?;
        let (work, steps, matched, was_stalled) =
            (self.work.inputs, self.steps, self.coverage.matched(), self.is_stalled());
        // It is counted again.
        self.coverage.inputs -= 1;
        self.coverage.undecided -= 1;
        self.overruns = self.overruns.saturating_sub(1);
        let found = self.try_input(run.input, Mood::Calm, run.steps, Origin::default());
        self.work.long += self.work.inputs - work;
        self.postponed.charge(run.length, self.work.inputs - work);
        if was_stalled && self.coverage.matched() > matched {
            self.usual_steps = self.usual_steps.max(self.steps - steps);
            self.overruns = 0;
        }
        Some(found)
    }
}
