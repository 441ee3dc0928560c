//! The verdict on one input.
//!
//! One execution of each side settles most inputs. Before a difference counts, BEFORE is enumerated,
//! with whatever it leaves approximate made as wide as it can be.

use super::claim::Claims;
use super::doubt::Doubt;
use super::grounds::{Difference, Disproof};
use super::matching::Purpose;
use super::order::misplaced_answer;
use crate::budget::Budget;
use crate::caveat::Caveat;
use crate::compare::Mismatch;
use crate::compare::analysis::promises::calls_unknown_code;
use crate::compare::input::Role;
use crate::compare::input::generator::Phase;
use crate::compare::input::witness::Refutation;
use crate::compare::pair::{Pair, Side};
use crate::compare::world::concrete::Concrete;
use crate::domain::{Model, VariableKind, variables};
use crate::explore::quantified::{Claim, Decision, decide};
use crate::explore::{Enumeration, Replay, Witness, enumerate};
use crate::machine::{Chooser, Ending, Execution, Options, Trace};
use crate::solver::Solver;

const MAX_PATHS: u64 = 128;
/// A limit on conflicts, unlike one on time, gives the same verdict in every run.
const EFFORT: u64 = 30_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    Matched,
    /// BEFORE can have UB.
    Undefined,
    Undecided(Doubt),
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
        self.options[0].budget = self.budget.search_steps(steps);
        self.options[1].budget = self.budget.search_steps(steps.saturating_mul(3));
    }

    /// For the solver. The machine keeps the time that the judge was made with.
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
    pub fn enumerate(&mut self, side: Side, world: &mut Concrete, widens: bool) -> Enumeration {
        let (pair, options) = (self.pair, Options { widens, ..self.options[side as usize].clone() });
        let budget = self.solver_budget.search_paths(MAX_PATHS);
        world.enter(if side == Side::Before { Phase::Before } else { Phase::After });
        enumerate(&mut self.solver, budget, &mut |chooser, solver| {
            pair.run(side, &options, chooser, solver, world, None)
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
        let before = Enumeration { executions: vec![before], incomplete: None };
        let claim = Claims::new(self.pair, world, &before, Purpose::Prove).ending_is_allowed(after, Mismatch::Memory);
        matches!(self.decide(&claim), Decision::Holds)
    }

    /// Whether BEFORE is known to have UB for some choice.
    pub fn is_undefined(&mut self, world: &mut Concrete, before: &Enumeration) -> bool {
        let claim = Claims::new(self.pair, world, before, Purpose::Prove).before_is_undefined();
        matches!(self.decide(&claim), Decision::Holds)
    }

    /// Holds one execution of AFTER, with its choices made, against all of BEFORE.
    pub fn examine(&mut self, world: &mut Concrete, after: &Execution) -> Finding {
        let before = self.enumerate(Side::Before, world, false);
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
        let excuse = claims.excuse;
        let doubt = match self.decide(&claim) {
            _ if !is_laid_out => Some(Doubt::Caveat(Caveat::LocalOnInput)),
            _ if matches!(after.ending, Ending::Cut(_)) => Doubt::of(Side::After, after),
            Decision::Holds => return Finding::Matched,
            Decision::Unknown => Some(Doubt::Limit(self.solver.limit())),
            Decision::Fails(_) => None,
        };
        let disproof = doubt.map_or_else(|| self.disproof(world, before, after, &choices), Err);
        let is_loose = before.executions.iter().any(|own| own.record.caveats.has(Caveat::FastMath));
        let has_last_bits = before.executions.iter().chain([after]).any(|own| own.record.caveats.has(Caveat::LastBit));
        let approximation = is_loose.then_some(Caveat::FastMath).or(has_last_bits.then_some(Caveat::LastBit));
        match excuse.or(approximation) {
            Some(caveat) => disproof.and_then(|_| self.despite(caveat, world, after, &choices, respect)),
            None => disproof,
        }
        .map_or_else(Finding::Undecided, Finding::Refuted)
    }

    /// Whether a difference between these counts.
    fn disproof(
        &self,
        world: &Concrete,
        before: &Enumeration,
        after: &Execution,
        choices: &Witness,
    ) -> Result<Disproof, Doubt> {
        let is_shared = |id: u32| {
            self.pair.globals.get(id).is_some() || world.input.data().filter(|own| own.value.object() == id).count() > 1
        };
        let shares_noalias =
            || world.input.regions.iter().any(|(id, region)| region.role == Role::NoAliasArgument && is_shared(*id));
        let may_alias = before.executions.iter().any(calls_unknown_code)
            && (self.pair.unchecked.limits_aliasing || shares_noalias());
        let mut caveats = world.caveats.clone();
        caveats.extend(world.input.has_unstored_value(self.pair).then_some(Caveat::UnstoredValue));
        caveats.extend(may_alias.then_some(Caveat::UnknownAliasing));
        caveats.extend(before.executions.iter().find_map(|before| misplaced_answer(before, after)));
        let granted = &[Caveat::FastMath, Caveat::LastBit];
        Disproof::new(Difference { input: &world.input, before, after, choices, caveats, granted })
    }

    /// Whether the difference stays once all that is approximate is granted.
    fn despite(
        &mut self,
        caveat: Caveat,
        world: &mut Concrete,
        after: &Execution,
        choices: &Witness,
        respect: Mismatch,
    ) -> Result<Disproof, Doubt> {
        let before = self.enumerate(Side::Before, world, true);
        let is_shared = |result| before.executions.iter().any(|own| own.record.last_bits.contains(result));
        let mut after = after.clone();
        if !after.record.last_bits.iter().all(is_shared) {
            let options = Options { widens: true, ..self.options[1].clone() };
            after = self.pair.run(Side::After, &options, &mut Replay(choices), &mut self.solver, world, None);
            if !after.record.path.is_empty() || matches!(after.ending, Ending::Cut(_)) {
                return Err(Doubt::Caveat(caveat));
            }
        }
        let mut claim = Claims::new(self.pair, world, &before, Purpose::Refute).ending_is_allowed(&after, respect);
        // AFTER's choices are made, so what is left open is last bits, and any that would do excuse it.
        let open = variables(std::slice::from_ref(&claim.allowed)).into_iter();
        claim.before_fixed.extend(open.filter(|own| (Side::of(*own), own.kind) == (Side::After, VariableKind::Fixed)));
        match self.decide(&claim) {
            Decision::Fails(_) => self.disproof(world, &before, &after, choices),
            Decision::Holds | Decision::Unknown => Err(Doubt::Caveat(caveat)),
        }
    }

    /// Searches all of AFTER's choices on this input. A difference is examined like any other.
    pub fn examine_all(&mut self, world: &mut Concrete) -> Finding {
        let before = self.enumerate(Side::Before, world, false);
        if self.is_undefined(world, &before) {
            return Finding::Undefined;
        }
        let after = self.enumerate(Side::After, world, false);
        let mut finding = Doubt::of_all(Side::After, &after).map_or(Finding::Matched, Finding::Undecided);
        let mut seen = Default::default();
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
                if matches!(finding, Finding::Refuted(_)) {
                    return finding;
                }
            }
        }
        finding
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
        let before = self.enumerate(Side::Before, world, false);
        let respects = [Mismatch::Events, Mismatch::Ending, Mismatch::MorePoisonous, Mismatch::Value];
        let mut examine = |respect| (respect, self.examine_against(world, &before, &after, respect));
        let findings: Vec<_> =
            respects.into_iter().map(&mut examine).skip_while(|(_, own)| *own == Finding::Matched).collect();
        let refuted = findings.iter().find(|(_, own)| matches!(own, Finding::Refuted(_)));
        refuted.or(findings.first()).map_or(Mismatch::Memory, |(respect, _)| *respect)
    }
}
