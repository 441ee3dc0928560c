//! The verdict on one input.
//!
//! One execution of each side settles most inputs. Before a difference counts, BEFORE is enumerated,
//! with whatever it leaves approximate made as wide as it can be.

use std::time::Instant;

use super::Mismatch;
use super::claim::{Claims, Purpose};
use super::concrete::Concrete;
use super::generator::Phase;
use super::input::{Input, Role};
use super::order::misplaced_answer;
use super::pair::{Pair, Side};
use super::promises::calls_unknown_code;
use crate::domain::{Model, VariableKind, variables};
use crate::explore::quantified::{Claim, Decision, decide};
use crate::explore::{Enumeration, Limits, Replay, Witness, enumerate};
use crate::lower::Site;
use crate::machine::{Chooser, Ending, Execution, Options, Trace};
use crate::solver::Solver;
use crate::stop::{Cut, Limit};

const MAX_PATHS: usize = 128;
/// A limit on conflicts, unlike one on time, gives the same verdict in every run.
const EFFORT: u64 = 30_000;

/// An input, and the choices with which AFTER does what BEFORE does not allow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refutation {
    pub input: Input,
    pub choices: Witness,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    Matched,
    /// BEFORE can have UB.
    Undefined,
    Undecided(Doubt),
    Refuted(Witness),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    Cut(Side, Cut, Option<Site>),
    Inexact(&'static str),
}

impl Doubt {
    pub const SOLVER: Self = Self::Inexact("the solver gave up");

    pub fn of(side: Side, execution: &Execution) -> Option<Self> {
        let Ending::Cut(cut) = &execution.ending else { return None };
        Some(Self::Cut(side, cut.clone(), execution.stack.last().copied()))
    }

    pub fn of_all(side: Side, all: &Enumeration) -> Option<Self> {
        let own = all.executions.iter().find_map(|execution| Self::of(side, execution));
        own.or_else(|| Some(Self::Cut(side, all.incomplete.clone()?, None)))
    }

    pub fn needs_steps(&self) -> bool {
        matches!(self, Self::Cut(_, Cut::Limit(Limit::Steps), _))
    }

    pub fn describe(&self, pair: &Pair) -> String {
        match self {
            Self::Cut(side, cut, Some(site)) => {
                format!("{cut}, at line {} of {side}", pair.program(*side).span(*site).line)
            }
            Self::Cut(side, cut, None) => format!("{cut}, in {side}"),
            Self::Inexact(reason) => (*reason).into(),
        }
    }
}

pub struct Judge<'a> {
    pair: &'a Pair,
    options: [Options; 2],
    solver: Solver,
    deadline: Option<Instant>,
}

impl<'a> Judge<'a> {
    pub fn new(pair: &'a Pair, deadline: Option<Instant>) -> Self {
        let mut solver = Solver::new(deadline);
        solver.set_effort(Some(EFFORT));
        Self { pair, options: Side::BOTH.map(|side| Options { deadline, ..pair.options(side) }), solver, deadline }
    }

    /// No more than the user allows. AFTER gets more, so that it is not what runs out.
    pub fn allow_steps(&mut self, steps: u64) {
        let most = self.pair.options(Side::Before).max_steps;
        self.options[0].max_steps = steps.min(most);
        self.options[1].max_steps = steps.saturating_mul(3).min(most);
    }

    /// For the solver. The machine keeps the deadline that the judge was made with.
    pub fn allow_until(&mut self, deadline: Instant) {
        self.deadline = Some(self.options[0].deadline.map_or(deadline, |last| last.min(deadline)));
        self.solver.set_deadline(self.deadline);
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
        let limits = Limits { paths: MAX_PATHS, deadline: self.deadline };
        world.enter(if side == Side::Before { Phase::Before } else { Phase::After });
        enumerate(&mut self.solver, limits, &mut |chooser, solver| {
            pair.run(side, &options, chooser, solver, world, None)
        })
    }

    fn decide(&mut self, claim: &Claim) -> Decision {
        match claim.allowed.is_false() && claim.premises.iter().all(|premise| premise.is_true()) {
            true => Decision::Fails(vec![Model::default()]),
            false => decide(claim, &mut self.solver, 1, self.deadline),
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
            _ if !is_laid_out => Some(Doubt::Inexact("a local object lay where the input has one")),
            _ if matches!(after.ending, Ending::Cut(_)) => Doubt::of(Side::After, after),
            Decision::Holds => return Finding::Matched,
            Decision::Unknown => Some(Doubt::SOLVER),
            Decision::Fails(_) => self.doubt(world, before, after),
        };
        let approximation = before.executions.iter().chain([after]).find_map(|execution| {
            let caveats = &execution.record.caveats;
            let is_loose = caveats.fast_math && !std::ptr::eq(execution, after);
            let loose = is_loose.then_some("a fast-math flag or the target could explain a difference");
            loose.or((!caveats.last_bits.is_empty()).then_some("the last bit of a result could explain a difference"))
        });
        let doubt = doubt.or_else(|| self.explain(world, after, &choices, respect, excuse.or(approximation)?));
        doubt.map_or(Finding::Refuted(choices), Finding::Undecided)
    }

    /// Why no difference between these would count.
    fn doubt(&self, world: &Concrete, before: &Enumeration, after: &Execution) -> Option<Doubt> {
        let unmodelled = before.executions.iter().chain([after]).find_map(|own| own.record.caveats.unmodelled);
        let is_shared = |id: u32| {
            self.pair.globals.get(id).is_some() || world.input.data().filter(|own| own.value.object() == id).count() > 1
        };
        let shares_noalias =
            || world.input.regions.iter().any(|(id, region)| region.role == Role::NoAliasArgument && is_shared(*id));
        let may_alias = before.executions.iter().any(calls_unknown_code)
            && (self.pair.unchecked.limits_aliasing || shares_noalias());
        let aliasing = may_alias.then_some("unknown code may break a promise about aliasing");
        let flaw = world.flaw.or_else(|| self.pair.unchecked.tracked.doubt(&self.pair.globals, &world.input));
        let misplaced = || before.executions.iter().find_map(|before| misplaced_answer(before, after));
        Doubt::of_all(Side::Before, before).or(flaw.or(unmodelled).or(aliasing).or_else(misplaced).map(Doubt::Inexact))
    }

    /// Whether the difference goes away once all that is approximate is granted.
    fn explain(
        &mut self,
        world: &mut Concrete,
        after: &Execution,
        choices: &Witness,
        respect: Mismatch,
        reason: &'static str,
    ) -> Option<Doubt> {
        let before = self.enumerate(Side::Before, world, true);
        let is_shared = |result| before.executions.iter().any(|own| own.record.caveats.last_bits.contains(result));
        let mut after = after.clone();
        if !after.record.caveats.last_bits.iter().all(is_shared) {
            let options = Options { widens: true, ..self.options[1].clone() };
            after = self.pair.run(Side::After, &options, &mut Replay(choices), &mut self.solver, world, None);
            if !after.record.path.is_empty() || matches!(after.ending, Ending::Cut(_)) {
                return Some(Doubt::Inexact(reason));
            }
        }
        let mut claim = Claims::new(self.pair, world, &before, Purpose::Refute).ending_is_allowed(&after, respect);
        // AFTER's choices are made, so what is left open is last bits, and any that would do excuse it.
        let open = variables(std::slice::from_ref(&claim.allowed)).into_iter();
        claim.before_fixed.extend(open.filter(|own| (Side::of(*own), own.kind) == (Side::After, VariableKind::Fixed)));
        match self.decide(&claim) {
            Decision::Fails(_) => self.doubt(world, &before, &after),
            Decision::Holds | Decision::Unknown => Some(Doubt::Inexact(reason)),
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
                    Decision::Unknown => Finding::Undecided(Doubt::SOLVER),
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
