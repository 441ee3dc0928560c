//! The search through symbolic inputs. It ends in a proof, in a model that replays, or in neither.

use std::time::Instant;

use super::claim::{Claims, Purpose};
use super::judge::{Doubt, Refutation};
use super::pair::{Pair, Side};
use super::search::Search;
use super::symbolic::{Scope, Symbolic};
use super::{Mismatch, Settings};
use crate::explore::quantified::{Claim, Decision, decide};
use crate::explore::{Enumeration, Limits, Witness, enumerate};
use crate::machine::{Ending, Event, Execution, Options};
use crate::solver::{Solver, interrupted};
use crate::stop::{Cut, Limit};

/// Each byte of output may be the one that never comes back, and is a round of its own.
const MAX_OUTPUT: usize = 64;
/// After so many models that do not replay, others are unlikely to.
const MAX_SPURIOUS_MODELS: usize = 6;

#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub paths: usize,
    pub steps: u64,
    pub conflicts: Option<u64>,
    pub deadline: Instant,
}

pub enum Attempt {
    Proved {
        is_always_ub: bool,
    },
    Refuted(Box<Refutation>),
    /// With whether more effort could help.
    Failed(Doubt, bool),
}

pub struct Prover<'a, 'b> {
    pair: &'a Pair,
    settings: &'a Settings,
    effort: Effort,
    search: &'a mut Search<'b>,
    solver: Solver,
    /// The first reason why this is no proof.
    obstacle: Option<Doubt>,
    lacks_effort: bool,
    spurious_models: usize,
}

/// What one round has learnt of the rounds that are left.
struct Round {
    admits_undef: bool,
    output: usize,
    is_always_ub: bool,
}

impl<'a, 'b> Prover<'a, 'b> {
    pub fn new(pair: &'a Pair, settings: &'a Settings, effort: Effort, search: &'a mut Search<'b>) -> Self {
        let mut solver = Solver::new(Some(effort.deadline));
        solver.set_effort(effort.conflicts);
        Self { pair, settings, effort, search, solver, obstacle: None, lacks_effort: false, spurious_models: 0 }
    }

    pub fn attempt(mut self) -> Attempt {
        match (self.rounds(), self.obstacle) {
            (Err(refutation), _) => Attempt::Refuted(refutation),
            (Ok(is_always_ub), None) => Attempt::Proved { is_always_ub },
            (Ok(_), Some(obstacle)) => Attempt::Failed(obstacle, self.lacks_effort),
        }
    }

    /// Inputs without undef go first, as they need no quantifier.
    fn rounds(&mut self) -> Result<bool, Box<Refutation>> {
        let plain = Scope { undef: false, poison: self.settings.poison_inputs, stall: 0 };
        let mut first = self.round(plain)?;
        let widest = Scope { undef: first.admits_undef && self.settings.undef_inputs, ..plain };
        if widest.undef && self.obstacle.is_none() {
            first.output = first.output.max(self.round(widest)?.output);
        }
        if first.output > MAX_OUTPUT {
            self.give_up(Doubt::Inexact("any of many bytes of output may never come back"));
        }
        for stall in 1..=first.output as u64 {
            if self.obstacle.is_none() {
                first.is_always_ub &= self.round(Scope { stall, ..widest })?.is_always_ub;
            }
        }
        Ok(first.is_always_ub)
    }

    fn give_up(&mut self, doubt: Doubt) {
        let is_limit =
            matches!(doubt, Doubt::Cut(_, Cut::Limit(Limit::Paths | Limit::Steps | Limit::Solver | Limit::Time), _));
        self.lacks_effort |= is_limit || doubt == Doubt::SOLVER;
        self.obstacle.get_or_insert(doubt);
    }

    fn enumerate(&mut self, side: Side, world: &mut Symbolic) -> Enumeration {
        let (pair, deadline, own) = (self.pair, Some(self.effort.deadline), self.pair.options(side));
        let options = Options { max_steps: own.max_steps.min(self.effort.steps), deadline, ..own };
        // Half of what is left, so that a loop leaves time for the other side and for the claims.
        let now = Instant::now();
        let limits = Limits {
            paths: self.effort.paths,
            deadline: Some(now + self.effort.deadline.saturating_duration_since(now) / 2),
        };
        let all = enumerate(&mut self.solver, limits, &mut |chooser, solver| {
            pair.run(side, &options, chooser, solver, world, None)
        });
        Doubt::of_all(side, &all).into_iter().for_each(|doubt| self.give_up(doubt));
        all
    }

    fn round(&mut self, scope: Scope) -> Result<Round, Box<Refutation>> {
        let (pair, mut world) = (self.pair, Symbolic::new(self.pair, scope));
        let before_version = pair.version(Side::Before);
        before_version.program.contract(before_version.function).into_iter().for_each(|own| world.respect(own));
        let before = self.enumerate(Side::Before, &mut world);
        let mut is_always_ub = false;
        if self.search.coverage.matched() == 0 {
            let mut claim = Claims::new(pair, &mut world, &before, Purpose::Prove).before_is_undefined();
            is_always_ub = matches!(self.decide(&mut claim, &world), Decision::Holds);
        }
        let after = if is_always_ub { Enumeration::default() } else { self.enumerate(Side::After, &mut world) };
        if let Some(reason) = world.flaw.or_else(|| self.inexactness(&before, &after)) {
            self.give_up(Doubt::Inexact(reason));
        }
        let purpose = if self.obstacle.is_some() { Purpose::Refute } else { Purpose::Prove };
        let mut seen = Default::default();
        for execution in &after.executions {
            if interrupted() || Instant::now() >= self.effort.deadline {
                self.give_up(Doubt::SOLVER);
            }
            if interrupted() || Instant::now() >= self.effort.deadline || self.spurious_models >= MAX_SPURIOUS_MODELS {
                break;
            }
            let claim = Claims::new(pair, &mut world, &before, purpose).hazards_are_shared(execution, &mut seen);
            self.settle(claim, &world, execution, None)?;
            if !matches!(execution.ending, Ending::Cut(_)) {
                let mut claims = Claims::new(pair, &mut world, &before, purpose);
                let (claim, excuse) = (claims.ending_is_allowed(execution, Mismatch::Memory), claims.excuse);
                self.settle(claim, &world, execution, excuse)?;
            }
        }
        let output = before.executions.iter().chain(&after.executions).map(output_size).max().unwrap_or(0);
        Ok(Round { admits_undef: world.admits_undef, output, is_always_ub })
    }

    /// Why these executions may leave out something that matters.
    fn inexactness(&self, before: &Enumeration, after: &Enumeration) -> Option<&'static str> {
        let all = || before.executions.iter().chain(&after.executions);
        let known: Vec<_> = before.executions.iter().flat_map(|own| &own.record.caveats.last_bits).collect();
        all().find_map(|own| own.record.caveats.unchecked).or_else(|| {
            after.executions.iter().find_map(|execution| {
                let caveats = &execution.record.caveats;
                let is_new =
                    |result: &crate::domain::Term| known.is_empty() || result.is_constant() && !known.contains(&result);
                let last_bit =
                    caveats.last_bits.iter().any(is_new).then_some("AFTER has a result whose last bit is open");
                let loose = caveats.fast_math.then_some("a fast-math flag or the target allows AFTER other results");
                self.pair.unchecked.obstacle(execution).or(loose).or(last_bit)
            })
        })
    }

    fn decide(&mut self, claim: &mut Claim, world: &Symbolic) -> Decision {
        if !claim.allowed.is_true() {
            claim.axioms = world.axioms();
        }
        decide(claim, &mut self.solver, self.settings.jobs, Some(self.effort.deadline))
    }

    fn settle(
        &mut self,
        mut claim: Claim,
        world: &Symbolic,
        after: &Execution,
        excuse: Option<&'static str>,
    ) -> Result<(), Box<Refutation>> {
        match self.decide(&mut claim, world) {
            Decision::Holds => {}
            Decision::Unknown => self.give_up(Doubt::SOLVER),
            Decision::Fails(models) => {
                let choices = Witness::new(&after.record, &models[0], 0);
                if let Some(refutation) = self.search.try_model(world.guide(&models[0]), &choices) {
                    return Err(Box::new(refutation));
                }
                self.spurious_models += 1;
                self.give_up(Doubt::Inexact(excuse.unwrap_or("the proof fails on an input that is no counterexample")));
            }
        }
        Ok(())
    }
}

fn output_size(execution: &Execution) -> usize {
    execution.record.events.iter().map(|event| if let Event::Output(_, bytes) = event { bytes.len() } else { 0 }).sum()
}
