//! The verdict on one input.
//!
//! One execution of each side settles most inputs. Before a difference counts, BEFORE is enumerated,
//! with whatever it leaves approximate made as wide as it can be.

mod fast_math;

use std::time::Duration;

use self::fast_math::Unmatched;
use super::claim::Claims;
use super::doubt::Doubt;
use super::excuse::{Excuse, Purpose};
use super::float_environment;
use super::grounds::{Difference, Disproof};
use super::order::{lost_terms, misplaced_answer};
use crate::budget::Budget;
use crate::caveat::Caveat;
use crate::compare::Mismatch;
use crate::compare::analysis::promises::calls_unknown_code;
use crate::compare::input::generator::Phase;
use crate::compare::input::witness::Refutation;
use crate::compare::input::{NOTHING, Role};
use crate::compare::pair::{Pair, Side};
use crate::compare::world::concrete::Concrete;
use crate::domain::{Bits, Model};
use crate::explore::quantified::{Claim, Decision, decide};
use crate::explore::{Enumeration, Replay, Witness, enumerate};
use crate::lower::Site;
use crate::machine::{Chooser, Ending, Event, Execution, Options, Trace};
use crate::memory::Lane;
use crate::rules::Ub;
use crate::rules::float::latitude::Latitude;
use crate::solver::Solver;
use crate::stop::Cut;

const MAX_PATHS: u64 = 128;
/// A limit on conflicts, unlike one on time, gives the same verdict in every run.
const EFFORT: u64 = 30_000;

/// For these, a second run gives BEFORE every result that the optimizer could.
const WIDENED: &[Caveat] = &[
    Caveat::FastMath,
    Caveat::LastBit,
    Caveat::KnownCallee,
    Caveat::LibraryVaries,
    Caveat::ObjectSize,
    Caveat::SurprisingVolatile,
    Caveat::WritesThroughLoan,
];
/// Promises that cannot be broken where each pointer has an object of its own, and unknown code goes to no other.
const ABOUT_ALIASES: &[Caveat] = &[
    Caveat::AliasingOnCall,
    Caveat::CapturesMetadata,
    Caveat::FreshResult,
    Caveat::IntegerPointerPassed,
    Caveat::NoAliasAddressSpace,
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    Matched,
    /// BEFORE can have UB.
    Undefined,
    /// No difference was seen, or the input is none that counts.
    Undecided(Doubt),
    /// A difference was seen, and may or may not be allowed. With why, and where.
    Unjudged(String),
    Refuted(Disproof),
}

pub struct Judge<'a> {
    pair: &'a Pair,
    options: [Options; 2],
    solver: Solver,
    budget: Budget,
    solver_budget: Budget,
}

impl<'a> Judge<'a> {
    pub fn new(pair: &'a Pair, budget: Budget) -> Self {
        let mut solver = Solver::new(budget);
        solver.set_effort(Some(EFFORT));
        let options = Side::BOTH.map(|side| Options { budget, ..pair.options(side) });
        Self { pair, options, solver, budget, solver_budget: budget }
    }

    /// No more than the user allows. AFTER gets more, so that it is not what runs out.
    pub fn allow_steps(&mut self, steps: u64) {
        self.allow_steps_of(self.budget, steps);
    }

    /// The same for a part of the time, as one step can take long.
    pub fn allow_steps_within(&mut self, steps: u64, time: Duration) {
        self.allow_steps_of(self.budget.within(time), steps);
    }

    fn allow_steps_of(&mut self, budget: Budget, steps: u64) {
        self.options[0].budget = budget.search_steps(steps);
        self.options[1].budget = budget.search_steps(steps.saturating_mul(3));
    }

    /// For the solver alone.
    pub fn allow_solver(&mut self, budget: Budget) {
        self.solver_budget = budget;
        self.solver.set_budget(budget);
    }

    pub fn lay_out_by(&mut self, seed: u64) {
        self.options.iter_mut().for_each(|options| options.layout_seed = seed);
    }

    pub fn run(
        &mut self,
        side: Side,
        world: &mut Concrete,
        chooser: &mut dyn Chooser,
        trace: Option<&mut Trace>,
    ) -> Execution {
        self.pair.run(side, &self.options[side as usize], chooser, &mut self.solver, world, trace)
    }

    /// Every execution of one side.
    pub fn enumerate(&mut self, side: Side, world: &mut Concrete) -> Enumeration {
        let (pair, options) = (self.pair, &self.options[side as usize]);
        let budget = self.solver_budget.search_paths(MAX_PATHS);
        world.enter(if side == Side::Before { Phase::Before } else { Phase::After });
        enumerate(&mut self.solver, budget, &mut |chooser, solver| {
            pair.run(side, options, chooser, solver, world, None)
        })
    }

    fn decide(&mut self, claim: &Claim) -> Decision {
        match claim.allowed.is_false() && claim.premises.iter().all(|premise| premise.is_true()) {
            true => Decision::Fails(vec![Model::default()]),
            false => decide(claim, &mut self.solver, 1, self.solver_budget),
        }
    }

    /// Whether this execution of BEFORE, which has no UB, allows that of AFTER.
    pub fn is_match(&mut self, world: &mut Concrete, before: Execution, after: &Execution) -> bool {
        if before.bare_result().is_some_and(|result| after.bare_result() == Some(result)) {
            return true;
        }
        let before = Enumeration { executions: vec![before], incomplete: None };
        let mut claims = Claims::new(self.pair, world, &before, Purpose::Prove);
        let claim = claims.ending_is_allowed(after, Mismatch::Memory);
        let is_harmless = claims.excuse.as_ref().is_some_and(Excuse::is_harmless);
        matches!(self.decide(&claim), Decision::Holds)
            || is_harmless && {
                let mut claims = Claims::new(self.pair, world, &before, Purpose::Refute);
                let claim = claims.ending_is_allowed(after, Mismatch::Memory);
                claims.excuse.as_ref().is_some_and(Excuse::is_harmless)
                    && matches!(self.decide(&claim), Decision::Holds)
            }
    }

    /// Whether BEFORE is known to have UB for some choice.
    pub fn is_undefined(&mut self, world: &mut Concrete, before: &Enumeration) -> bool {
        let claim = Claims::new(self.pair, world, before, Purpose::Prove).before_is_undefined();
        matches!(self.decide(&claim), Decision::Holds)
    }

    /// Holds one execution of AFTER, with its choices made, against all of BEFORE.
    pub fn examine(&mut self, world: &mut Concrete, after: &Execution) -> Finding {
        let before = self.enumerate(Side::Before, world);
        if self.is_undefined(world, &before) {
            return Finding::Undefined;
        }
        self.examine_against(world, &before, after, Mismatch::Memory)
    }

    fn examine_against(
        &mut self,
        world: &mut Concrete,
        before: &Enumeration,
        after: &Execution,
        respect: Mismatch,
    ) -> Finding {
        let choices = Witness::new(&after.record, &Model::default(), self.options[1].layout_seed);
        let mut claims = Claims::new(self.pair, world, before, Purpose::Prove);
        let (claim, is_laid_out) = (claims.ending_is_allowed(after, respect), claims.is_laid_out(after).is_true());
        let mut excuse = claims.excuse;
        let doubt = match self.decide(&claim) {
            _ if !is_laid_out => Some(Doubt::Caveat(Caveat::LocalOnInput)),
            _ if matches!(after.ending, Ending::Cut(_)) => Doubt::of(Side::After, after),
            Decision::Holds => return Finding::Matched,
            Decision::Unknown => Some(Doubt::Limit(self.solver.limit())),
            Decision::Fails(_) => None,
        };
        let unmatched = Unmatched { before, after, choices: &choices, respect };
        let is_comparable = is_laid_out && !matches!(after.ending, Ending::Cut(_));
        if is_comparable
            && unmatched.is_inexact()
            && let Some(finding) = self.explain_nearly(world, unmatched)
        {
            return finding;
        }
        if let Some(doubt) = doubt {
            return Finding::Undecided(doubt);
        }
        let noted = before.executions.iter().chain([after]).flat_map(|own| own.record.caveats.iter());
        noted.filter(|caveat| WIDENED.contains(caveat)).for_each(|caveat| Excuse::from(caveat).add_to(&mut excuse));
        let site = excuse.as_ref().and_then(|excuse| excuse.site).or(after.stack.last().copied());
        let finding = match (self.disproof(world, before, after, &choices), excuse) {
            (Ok(disproof), None) => Ok(Finding::Refuted(disproof)),
            (Ok(_) | Err(Doubt::Caveat(Caveat::OtherThreads | Caveat::RacingLoad)), Some(excuse)) => {
                self.despite(excuse, world, unmatched)
            }
            (Err(doubt), _) => Err(doubt),
        };
        finding.unwrap_or_else(|doubt| match doubt.is_about_input() {
            true => Finding::Undecided(doubt),
            false => self.unjudged(site, &doubt.describe(self.pair)),
        })
    }

    fn unjudged(&self, site: Option<Site>, reason: &str) -> Finding {
        let place = site.map(|site| format!(" at line {} of AFTER", self.pair.program(Side::After).span(site).line));
        Finding::Unjudged(format!("a difference{} cannot be judged: {reason}", place.unwrap_or_default()))
    }

    /// Whether a difference between these counts.
    fn disproof(
        &self,
        world: &Concrete,
        before: &Enumeration,
        after: &Execution,
        choices: &Witness,
    ) -> Result<Disproof, Doubt> {
        let input = &world.input;
        if input.unstored(self.pair).any(|known| !known.has_others) {
            return Err(Doubt::Cut(Side::Before, Cut::Infeasible, None));
        }
        let is_shared = |id: u32| {
            self.pair.globals.get(id).is_some() || input.data().filter(|own| own.value.object() == id).count() > 1
        };
        let shares_noalias =
            input.regions.iter().any(|(id, region)| region.role == Role::NoAliasArgument && is_shared(*id));
        let may_alias = shares_noalias && before.executions.iter().any(calls_unknown_code);
        let fails_in_known_callee = matches!(after.ending, Ending::Ub(_))
            && (after
                .record
                .known_callees
                .iter()
                .any(|name| before.executions.iter().any(|own| !own.record.known_callees.contains(name)))
                || after.record.attempted.as_ref().is_some_and(|(name, ..)| after.record.known_callees.contains(name)));

        let mut caveats = world.caveats.clone();
        // It may have gained an object in BEFORE by being stored and loaded.
        let is_bare = |lane: &Lane| {
            let is_given = |address| input.bare_arguments().any(|bare| bare == address);
            lane.provenance.outside_id().is_none_or(|id| id.as_u64() == Some(NOTHING.into()))
                && lane.bits.as_u64().is_some_and(is_given)
        };
        let mut passed = after.record.attempted.iter().flat_map(|(_, arguments, _)| arguments.iter().flatten());
        let misuses_bare = after.ending == Ending::Ub(Ub::UnknownCallee) && passed.any(is_bare);
        caveats.extend(misuses_bare.then_some(Caveat::BarePointer));
        caveats.extend(input.has_unpassed_argument(self.pair).then_some(Caveat::UnpassedArgument));
        // BEFORE may have walked from one object into the next, which its `inbounds` forbids.
        let may_stray = |own: &Execution| own.record.caveats.has(Caveat::InboundsOfInteger);
        let overruns = after.ending == Ending::Ub(Ub::OutOfBounds) && before.executions.iter().any(may_stray);
        caveats.extend(overruns.then_some(Caveat::UnexposedObject));
        let fails_after_intrinsic =
            matches!(after.ending, Ending::Ub(_)) && after.record.caveats.has(Caveat::ForeignIntrinsic);
        caveats.extend(fails_after_intrinsic.then_some(Caveat::ForeignResult));
        caveats.extend(before.executions.iter().find_map(|before| lost_terms(before, after)));
        caveats.extend(may_alias.then_some(Caveat::UnknownAliasing));
        caveats.extend(input.unstored(self.pair).next().map(|_| Caveat::UnstoredValue));
        caveats.extend(fails_in_known_callee.then_some(Caveat::BusyKnownCallee));
        caveats.extend(before.executions.iter().find_map(|before| misplaced_answer(before, after)));
        let is_calm = !input.has_aliases(self.pair) && before.executions.iter().all(keeps_to_its_arguments);
        let granted = &[WIDENED, if is_calm { ABOUT_ALIASES } else { &[] }].concat();
        Disproof::new(Difference { input, before, after, choices, caveats, granted })
    }

    /// What is left of the difference once all that is approximate is granted.
    fn despite(&mut self, excuse: Excuse, world: &mut Concrete, unmatched: Unmatched) -> Result<Finding, Doubt> {
        let Unmatched { after, choices, respect, .. } = unmatched;
        let before = self.widened_before(world, unmatched, Latitude::Widest);
        let (mut decision, mut later) = self.may_allow(world, &before, after, respect, Purpose::Refute);
        // No target need give the last bits that ours has.
        if matches!(decision, Decision::Fails(_)) && unmatched.has_own_last_bits() {
            let Some(loosened) = self.exact_after(world, unmatched) else {
                return Ok(Finding::Undecided(Doubt::Caveat(Caveat::LastBit)));
            };
            (decision, later) = self.may_allow(world, &before, &loosened, respect, Purpose::Refute);
        }
        let mut kept = Some(excuse.clone());
        later.into_iter().for_each(|later| later.add_to(&mut kept));
        let excuse = kept.unwrap_or(excuse);
        Ok(match decision {
            Decision::Fails(_) => Finding::Refuted(self.disproof(world, &before, after, choices)?),
            Decision::Unknown => Finding::Undecided(Doubt::Limit(self.solver.limit())),
            // The list of BEFORE's executions may have been cut short.
            Decision::Holds if self.solver_budget.is_late() => Finding::Undecided(Doubt::Limit(self.solver.limit())),
            Decision::Holds if excuse.is_harmless() && before.incomplete.is_none() => Finding::Matched,
            Decision::Holds if Doubt::Caveat(excuse.caveat).is_about_input() => {
                Finding::Undecided(Doubt::Caveat(excuse.caveat))
            }
            Decision::Holds => {
                let site = excuse.site.or(after.stack.last().copied());
                self.unjudged(site, excuse.detail.as_deref().unwrap_or(excuse.caveat.reason()))
            }
        })
    }

    /// Searches all of AFTER's choices on this input. A difference is examined like any other.
    pub fn examine_all(&mut self, world: &mut Concrete) -> Finding {
        let before = self.enumerate(Side::Before, world);
        if self.is_undefined(world, &before) {
            return Finding::Undefined;
        }
        let after = self.enumerate(Side::After, world);
        let mut finding = Doubt::of_all(Side::After, &after).map_or(Finding::Matched, Finding::Undecided);
        let (mut seen, mut unjudged) = (Default::default(), None);
        for execution in after.executions.iter().filter(|own| !matches!(own.ending, Ending::Cut(_))) {
            let mut claims = Claims::new(self.pair, world, &before, Purpose::Prove);
            for claim in
                [claims.hazards_are_shared(execution, &mut seen), claims.ending_is_allowed(execution, Mismatch::Memory)]
            {
                finding = match self.decide(&claim) {
                    Decision::Holds => continue,
                    Decision::Unknown => Finding::Undecided(Doubt::Limit(self.solver.limit())),
                    Decision::Fails(models) => {
                        let choices = Witness::new(&execution.record, &models[0], self.options[1].layout_seed);
                        let replayed = self.run(Side::After, world, &mut Replay(&choices), None);
                        self.examine_against(world, &before, &replayed, Mismatch::Memory)
                    }
                };
                match finding {
                    Finding::Refuted(_) => return finding,
                    Finding::Unjudged(_) => _ = unjudged.get_or_insert(finding.clone()),
                    _ => {}
                }
            }
        }
        unjudged.unwrap_or(finding)
    }

    /// Runs AFTER with these choices, and examines that.
    pub fn replay(&mut self, world: &mut Concrete, choices: &Witness) -> Finding {
        self.lay_out_by(choices.layout_seed);
        world.enter(Phase::After);
        let after = self.run(Side::After, world, &mut Replay(choices), None);
        self.examine(world, &after)
    }

    /// The first respect in which a refutation holds.
    pub fn classify(&mut self, refutation: &Refutation) -> Mismatch {
        let world = &mut Concrete::fixed(self.pair, refutation.input.clone());
        self.lay_out_by(refutation.choices.layout_seed);
        let after = self.run(Side::After, world, &mut Replay(&refutation.choices), None);
        if matches!(after.ending, Ending::Ub(_)) {
            return Mismatch::NewUb;
        }
        let before = self.enumerate(Side::Before, world);
        let respects = [Mismatch::Events, Mismatch::Ending, Mismatch::MorePoisonous, Mismatch::Value];
        let mut examine = |respect| (respect, self.examine_against(world, &before, &after, respect));
        let findings: Vec<_> =
            respects.into_iter().map(&mut examine).skip_while(|(_, own)| *own == Finding::Matched).collect();
        let refuted = findings.iter().find(|(_, own)| matches!(own, Finding::Refuted(_)));
        let is_in_floats = before.executions.iter().all(|own| !float_environment::agrees(own, &after).is_true());
        let last = if is_in_floats { Mismatch::FloatEnvironment } else { Mismatch::Memory };
        refuted.or(findings.first()).map_or(last, |(respect, _)| *respect)
    }
}

fn keeps_to_its_arguments(execution: &Execution) -> bool {
    let goes_elsewhere =
        |event: &Event| matches!(event, Event::Call(call) if !call.reads.others.or(&call.writes.others).is_false());
    !execution.record.events.iter().any(goes_elsewhere)
}
