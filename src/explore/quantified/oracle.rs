//! The solver as the search needs it: with lazy axioms, several threads and fresh variables.

use std::time::Duration;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Claim;
use super::guess::apply;
use crate::budget::Budget;
use crate::domain::{Model, Term, Variable, variables};
use crate::solver::{Answer, Solver, exhaust, exhaust_cost};

/// An enumeration of a length between these is worth spreading over threads.
const SHARED_ENUMERATION: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(60)];
/// SAT goes first, with one conflict for each so much of the time that the enumeration would take.
const TIME_PER_CONFLICT: Duration = Duration::from_micros(400);

/// A limit was reached.
#[derive(Debug)]
pub struct Undecided;

pub struct Oracle<'a> {
    claim: &'a Claim,
    solver: &'a mut Solver,
    jobs: usize,
    pub budget: Budget,
    /// The axioms that no model has broken yet, and the others.
    dormant: IndexSet<Term, FxBuildHasher>,
    active: Vec<Term>,
    /// The numbers that the claim's variables have, and the last one that was given out.
    names: Option<(FxHashSet<u32>, u32)>,
}

impl<'a> Oracle<'a> {
    pub fn new(claim: &'a Claim, solver: &'a mut Solver, jobs: usize, budget: Budget) -> Self {
        solver.set_budget(budget);
        let dormant = claim.axioms.iter().cloned().collect();
        Self { claim, solver, jobs, budget, dormant, active: Vec::new(), names: None }
    }

    pub fn is_late(&self) -> bool {
        self.budget.is_late()
    }

    pub fn satisfy(&mut self, conditions: &[Term]) -> Result<Option<Model>, Undecided> {
        let answer = match self.shared_enumeration(conditions) {
            None => self.solver.check(conditions),
            Some(time) => {
                let mut brief = Solver::new(self.budget);
                brief.set_effort(Some(time.div_duration_f32(TIME_PER_CONFLICT) as u64));
                match brief.check(conditions) {
                    Answer::Unknown => exhaust(conditions, self.jobs, self.budget),
                    answer => answer,
                }
            }
        };
        match answer {
            Answer::Sat(model) => Ok(Some(model)),
            Answer::Unsat => Ok(None),
            Answer::Unknown => Err(Undecided),
        }
    }

    /// How long all the threads would take to try every assignment, if that is affordable.
    fn shared_enumeration(&self, conditions: &[Term]) -> Option<Duration> {
        if self.jobs < 2 || conditions.iter().any(Term::has_transcendental) {
            return None;
        }
        let time = exhaust_cost(conditions)? / self.jobs as u32;
        let fits = self.budget.has_time_for(time * 3 / 2);
        (fits && (SHARED_ENUMERATION[0]..SHARED_ENUMERATION[1]).contains(&time)).then_some(time)
    }

    pub fn satisfy_with_axioms(&mut self, conditions: &[Term]) -> Result<Option<Model>, Undecided> {
        loop {
            let Some(model) = self.satisfy(&[&self.active[..], conditions].concat())? else { return Ok(None) };
            let dormant: Vec<_> = self.dormant.iter().cloned().collect();
            let (mut values, known) = (model.evaluate_all(&dormant).into_iter(), self.active.len());
            self.dormant.retain(|axiom| {
                let holds = values.next().is_some_and(|value| value.is_true());
                self.active.extend((!holds).then(|| axiom.clone()));
                holds
            });
            if self.active.len() == known {
                return Ok(Some(model));
            }
        }
    }

    /// A guess reads inputs at new places, where the axioms hold too.
    pub fn instantiate_axioms(&mut self, variables: &[Variable], values: &[Term]) {
        let instances = apply(variables, values, &self.claim.axioms).into_iter().zip(&self.claim.axioms);
        self.dormant.extend(instances.filter(|(instance, axiom)| instance != *axiom).map(|(instance, _)| instance));
    }

    /// Variables like these that occur nowhere yet.
    pub fn copies(&mut self, originals: &[Variable]) -> Vec<Term> {
        let (taken, last) = self.names.get_or_insert_with(|| {
            let Claim { premises, axioms, allowed, candidates, hints, .. } = self.claim;
            let hints = hints.iter().flat_map(|(variable, hint)| [Term::variable(*variable), hint.clone()]);
            let terms: Vec<_> =
                premises.iter().chain(axioms).chain([allowed]).chain(candidates).cloned().chain(hints).collect();
            (variables(&terms).iter().map(|variable| variable.id).collect(), 0)
        });
        let copy = |original: &Variable| {
            *last += 1;
            while taken.contains(last) {
                *last += 1;
            }
            Term::variable(Variable { id: *last, ..*original })
        };
        originals.iter().map(copy).collect()
    }
}
