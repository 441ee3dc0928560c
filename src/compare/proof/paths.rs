//! The search through symbolic inputs. It ends in a proof, in a model that replays, or in neither.

use crate::budget::Budget;
use crate::caveat::{Caveat, Caveats};
use crate::compare::pair::{Pair, Side};
use crate::compare::refinement::claim::Claims;
use crate::compare::refinement::doubt::Doubt;
use crate::compare::refinement::excuse::Purpose;
use crate::compare::refinement::grounds::{Disproof, Method, Proof};
use crate::compare::search::Search;
use crate::compare::world::symbolic::{Scope, Symbolic};
use crate::compare::{Mismatch, Settings};
use crate::explore::quantified::{Claim, Decision, decide};
use crate::explore::{Enumeration, Witness, enumerate};
use crate::machine::{Ending, Event, Execution, Options};
use crate::solver::Solver;

/// Each byte of output may be the one that never comes back, and is a round of its own.
const MAX_OUTPUT: usize = 64;
/// After so many models that do not replay, others are unlikely to.
const MAX_SPURIOUS_MODELS: usize = 6;

#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub conflicts: Option<u64>,
    pub budget: Budget,
}

pub enum Attempt {
    Proved(Proof),
    Refuted(Disproof),
    /// With whether more effort could help.
    Failed(Doubt, bool),
}

pub struct Prover<'a, 'b> {
    pair: &'a Pair,
    settings: &'a Settings,
    effort: Effort,
    search: &'a mut Search<'b>,
    solver: Solver,
    /// Of all the executions so far.
    caveats: Caveats,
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
        let mut solver = Solver::new(effort.budget);
        solver.set_effort(effort.conflicts);
        Self {
            pair,
            settings,
            effort,
            search,
            solver,
            caveats: Caveats::default(),
            obstacle: None,
            lacks_effort: false,
            spurious_models: 0,
        }
    }

    pub fn attempt(mut self) -> Attempt {
        match (self.rounds(), self.obstacle) {
            (Err(refutation), _) => Attempt::Refuted(refutation),
            (Ok(is_always_ub), None) => {
                let method = if is_always_ub { Method::AlwaysUb } else { Method::EveryPath };
                Proof::new(method, &self.caveats)
                    .map_or_else(|caveat| Attempt::Failed(Doubt::Caveat(caveat), false), Attempt::Proved)
            }
            (Ok(_), Some(obstacle)) => Attempt::Failed(obstacle, self.lacks_effort),
        }
    }

    /// Inputs without undef go first, as they need no quantifier.
    fn rounds(&mut self) -> Result<bool, Disproof> {
        let plain = Scope { undef: false, poison: self.settings.poison_inputs, stall: 0 };
        let mut first = self.round(plain)?;
        let widest = Scope { undef: first.admits_undef && self.settings.undef_inputs, ..plain };
        if widest.undef && self.obstacle.is_none() {
            first.output = first.output.max(self.round(widest)?.output);
        }
        if first.output > MAX_OUTPUT {
            self.give_up(Doubt::Caveat(Caveat::LongOutput));
        }
        for stall in 1..=first.output as u64 {
            if self.obstacle.is_none() {
                first.is_always_ub &= self.round(Scope { stall, ..widest })?.is_always_ub;
            }
        }
        Ok(first.is_always_ub)
    }

    fn give_up(&mut self, doubt: Doubt) {
        self.lacks_effort |= doubt.yields_to_effort();
        self.obstacle.get_or_insert(doubt);
    }

    fn enumerate(&mut self, side: Side, world: &mut Symbolic) -> Enumeration {
        let (pair, options) = (self.pair, Options { budget: self.effort.budget, ..self.pair.options(side) });
        // Half of what is left, so that a loop leaves time for the other side and for the claims.
        let all = enumerate(&mut self.solver, self.effort.budget.share(0.5), &mut |chooser, solver| {
            pair.run(side, &options, chooser, solver, world, None)
        });
        Doubt::of_all(side, &all).into_iter().for_each(|doubt| self.give_up(doubt));
        all
    }

    fn round(&mut self, scope: Scope) -> Result<Round, Disproof> {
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
        self.caveats.extend(world.caveats.iter().chain(self.inexactness(&before, &after).iter()));
        if let Err(caveat) = Proof::new(Method::EveryPath, &self.caveats) {
            self.give_up(Doubt::Caveat(caveat));
        }
        let purpose = if self.obstacle.is_some() { Purpose::Refute } else { Purpose::Prove };
        let mut seen = Default::default();
        for execution in &after.executions {
            if self.effort.budget.is_late() {
                self.give_up(Doubt::Limit(self.solver.limit()));
            }
            if self.effort.budget.is_late() || self.spurious_models >= MAX_SPURIOUS_MODELS {
                break;
            }
            let claim = Claims::new(pair, &mut world, &before, purpose).hazards_are_shared(execution, &mut seen);
            self.settle(claim, &world, execution, None)?;
            if !matches!(execution.ending, Ending::Cut(_)) {
                let mut claims = Claims::new(pair, &mut world, &before, purpose);
                let (claim, excuse) =
                    (claims.ending_is_allowed(execution, Mismatch::Memory), claims.excuse.map(|excuse| excuse.caveat));
                self.settle(claim, &world, execution, excuse)?;
            }
        }
        let output = before.executions.iter().chain(&after.executions).map(output_size).max().unwrap_or(0);
        Ok(Round { admits_undef: world.admits_undef, output, is_always_ub })
    }

    /// Why these executions may leave out something that matters.
    fn inexactness(&self, before: &Enumeration, after: &Enumeration) -> Caveats {
        // What BEFORE computes is one of the results that it allows.
        let is_exact =
            |caveat: &Caveat| !matches!(caveat, Caveat::FastMath | Caveat::FlaggedArgument | Caveat::LastBit);
        let mut caveats: Caveats =
            before.executions.iter().flat_map(|own| own.record.caveats.iter()).filter(is_exact).collect();
        let known: Vec<_> = before.executions.iter().flat_map(|own| &own.record.last_bits).collect();
        let is_new =
            |result: &crate::domain::Term| known.is_empty() || result.is_constant() && !known.contains(&result);
        for execution in &after.executions {
            let has_new_last_bit = execution.record.last_bits.iter().any(is_new);
            caveats.extend(self.pair.unchecked.obstacle(execution));
            caveats.extend(execution.record.caveats.iter().filter(|own| *own != Caveat::LastBit || has_new_last_bit));
        }
        caveats
    }

    fn decide(&mut self, claim: &mut Claim, world: &Symbolic) -> Decision {
        if !claim.allowed.is_true() {
            claim.axioms = world.axioms();
        }
        decide(claim, &mut self.solver, self.settings.jobs, self.effort.budget)
    }

    fn settle(
        &mut self,
        mut claim: Claim,
        world: &Symbolic,
        after: &Execution,
        excuse: Option<Caveat>,
    ) -> Result<(), Disproof> {
        match self.decide(&mut claim, world) {
            Decision::Holds => {}
            Decision::Unknown => self.give_up(Doubt::Limit(self.solver.limit())),
            Decision::Fails(models) => {
                let choices = Witness::new(&after.record, &models[0], 0);
                if let Some(refutation) = self.search.try_model(world.guide(&models[0]), &choices) {
                    return Err(refutation);
                }
                self.spurious_models += 1;
                self.give_up(excuse.map_or(Doubt::SpuriousModel, Doubt::Caveat));
            }
        }
        Ok(())
    }
}

fn output_size(execution: &Execution) -> usize {
    execution.record.events.iter().map(|event| if let Event::Output(_, bytes) = event { bytes.len() } else { 0 }).sum()
}
