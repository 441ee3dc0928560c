//! Differences in results that LLVM leaves inexact: under fast-math flags, and in the last bits of library functions.
//!
//! BEFORE runs again with each such result open over the range that is allowed. AFTER is held against that as it ran,
//! and then with what `reassoc` joins computed exactly. A difference that vanishes either way is a match.

use super::{Finding, Judge, MAX_PATHS};
use crate::caveat::Caveat;
use crate::compare::Mismatch;
use crate::compare::input::generator::Phase;
use crate::compare::pair::Side;
use crate::compare::refinement::claim::Claims;
use crate::compare::refinement::doubt::Doubt;
use crate::compare::refinement::excuse::{Excuse, Purpose};
use crate::compare::world::concrete::Concrete;
use crate::domain::{BitVec, Term, VariableKind, variables};
use crate::explore::quantified::Decision;
use crate::explore::{Enumeration, Replay, Witness, enumerate};
use crate::machine::{Ending, Execution, Options, Record};
use crate::rules::float::latitude::Latitude;

/// An execution of AFTER that the strict executions of BEFORE do not allow.
#[derive(Clone, Copy)]
pub struct Unmatched<'a> {
    pub before: &'a Enumeration,
    pub after: &'a Execution,
    pub choices: &'a Witness,
    pub respect: Mismatch,
}

impl Unmatched<'_> {
    /// Whether the strict results may not be all that there is to it.
    pub fn is_inexact(self) -> bool {
        let in_before = |caveat| self.before.executions.iter().any(|own| own.record.caveats.has(caveat));
        in_before(Caveat::FastMath) || in_before(Caveat::LastBit) || self.after.record.caveats.has(Caveat::LastBit)
    }

    /// The library results that both sides get equally often. A call that has been folded or rewritten is not among them.
    fn shared_results(self) -> Vec<BitVec> {
        let count = |execution: &Execution, result: &Term| {
            let all = &execution.record.last_bits;
            if all.len() < Record::MAX_LAST_BITS { all.iter().filter(|own| *own == result).count() } else { usize::MAX }
        };
        let is_shared = |result: &&Term| {
            let most = self.before.executions.iter().map(|own| count(own, result)).max();
            most.is_some_and(|most| most == count(self.after, result) && most != usize::MAX)
        };
        self.after.record.last_bits.iter().filter(is_shared).filter_map(|own| own.as_constant().cloned()).collect()
    }

    pub fn has_own_last_bits(self) -> bool {
        let record = &self.after.record;
        record.caveats.has(Caveat::LastBit) && self.shared_results().len() < record.last_bits.len()
    }
}

impl Judge<'_> {
    /// A match, if the rewrites that BEFORE allows or a good approximation explain it. Nothing, if they do not.
    pub(super) fn explain_nearly(&mut self, world: &mut Concrete, unmatched: Unmatched) -> Option<Finding> {
        let before = self.widened_before(world, unmatched, Latitude::Near);
        let mut decision = self.may_allow(world, &before, unmatched.after, unmatched.respect, Purpose::Prove).0;
        if !matches!(decision, Decision::Holds)
            && let Some(exact) = self.exact_after(world, unmatched)
        {
            match self.may_allow(world, &before, &exact, unmatched.respect, Purpose::Prove).0 {
                Decision::Fails(_) => {}
                other => decision = other,
            }
        }
        match decision {
            Decision::Holds => Some(Finding::Matched),
            Decision::Unknown => Some(Finding::Undecided(Doubt::Limit(self.solver.limit()))),
            Decision::Fails(_) if self.solver_budget.is_late() => {
                Some(Finding::Undecided(Doubt::Limit(self.solver.limit())))
            }
            Decision::Fails(_) => None,
        }
    }

    fn widening(&self, side: Side, unmatched: Unmatched, latitude: Latitude) -> Options {
        let mut options = self.options[side as usize].clone();
        (options.floats.latitude, options.floats.shared_results) = (Some(latitude), unmatched.shared_results());
        options.forgets = latitude == Latitude::Widest;
        options
    }

    pub(super) fn widened_before(
        &mut self,
        world: &mut Concrete,
        unmatched: Unmatched,
        latitude: Latitude,
    ) -> Enumeration {
        let (pair, options) = (self.pair, self.widening(Side::Before, unmatched, latitude));
        world.enter(Phase::Before);
        enumerate(&mut self.solver, self.solver_budget.search_paths(MAX_PATHS), &mut |chooser, solver| {
            pair.run(Side::Before, &options, chooser, solver, world, None)
        })
    }

    /// Nothing, if it is the same execution again, or if its way depends on what is left open.
    pub(super) fn exact_after(&mut self, world: &mut Concrete, unmatched: Unmatched) -> Option<Execution> {
        if !unmatched.after.record.caveats.has(Caveat::FastMath) && !unmatched.has_own_last_bits() {
            return None;
        }
        let options = self.widening(Side::After, unmatched, Latitude::Exact);
        let after = self.pair.run(Side::After, &options, &mut Replay(unmatched.choices), &mut self.solver, world, None);
        (after.record.path.is_empty() && !matches!(after.ending, Ending::Cut(_))).then_some(after)
    }

    /// AFTER's choices are made, so what is left open in it is inexact, and any value that would do will do.
    pub(super) fn may_allow(
        &mut self,
        world: &mut Concrete,
        before: &Enumeration,
        after: &Execution,
        respect: Mismatch,
        purpose: Purpose,
    ) -> (Decision, Option<Excuse>) {
        let mut claims = Claims::new(self.pair, world, before, purpose);
        let (mut claim, excuse) = (claims.ending_is_allowed(after, respect), claims.excuse);
        let open = variables(std::slice::from_ref(&claim.allowed)).into_iter();
        claim.before_fixed.extend(open.filter(|own| (Side::of(*own), own.kind) == (Side::After, VariableKind::Fixed)));
        (self.decide(&claim), excuse)
    }
}
