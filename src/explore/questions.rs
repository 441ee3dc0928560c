//! Two questions about all the executions of a call: can it give this value, and do choices matter?

use rustc_hash::FxHashSet;

use super::outcome::output;
use super::survey::{returned, way_to};
use super::values::all;
use super::{Concrete, End, Gap, Survey, Witness};
use crate::domain::{Bits, Term, variables};
use crate::lower::Site;
use crate::machine::{ChoicePoint, Ending, Execution, Record};
use crate::rules::Ub;
use crate::solver::Solver;

/// Whether a value is a result that the call may be seen to give, by the strongest reason there is.
#[derive(Clone, Debug)]
pub enum Allowance {
    Returned(Witness),
    /// The result is poison wherever it differs.
    ByPoison(Witness),
    ByUb(Ub, Site, Witness),
    No,
    Unknown(Vec<Gap>),
}

#[derive(Clone, Debug)]
pub enum Determinism {
    Deterministic,
    /// With a choice point that matters, unless it is only that the result is undef.
    Depends(Option<ChoicePoint>),
    Unknown(Vec<Gap>),
}

impl Survey {
    /// In `value`, pointers are flattened.
    pub fn allows(&mut self, value: &Concrete, solver: &mut Solver) -> Allowance {
        let alternatives: Vec<_> =
            self.executions.iter().enumerate().filter_map(|(index, one)| returned(index, one)).collect();
        for by_poison in [false, true] {
            for alternative in &alternatives {
                let fits = alternative.scalars.iter().zip(value).map(|(scalar, value)| {
                    let is_equal = value.clone().map_or(Term::truth(false), |bits| scalar.bits.equals(&bits.into()));
                    scalar.poison.select(&Term::truth(by_poison || value.is_none()), &is_equal)
                });
                if let Some(model) = self.satisfy(solver, &[&alternative.path[..], &[all(fits)]].concat()) {
                    let witness = self.witness(&self.executions[alternative.execution].record, &model);
                    return if by_poison { Allowance::ByPoison(witness) } else { Allowance::Returned(witness) };
                }
            }
        }
        for outcome in self.abrupt_outcomes(solver) {
            if let End::Ub(rule, site) = outcome.end {
                return Allowance::ByUb(rule, site, outcome.witness);
            }
        }
        if self.gaps.is_empty() { Allowance::No } else { Allowance::Unknown(self.gaps.clone()) }
    }

    pub fn determinism(&mut self, solver: &mut Solver) -> Determinism {
        let executions = std::mem::take(&mut self.executions);
        let difference = self.first_difference(&executions, solver);
        self.executions = executions;
        match difference {
            Some(point) => Determinism::Depends(point),
            None if self.gaps.is_empty() => Determinism::Deterministic,
            None => Determinism::Unknown(self.gaps.clone()),
        }
    }

    fn first_difference(&mut self, executions: &[Execution], solver: &mut Solver) -> Option<Option<ChoicePoint>> {
        let mut first = None;
        for execution in executions {
            let Execution { record, ending, stack, .. } = execution;
            if let Some(hazard) =
                record.hazards.iter().find(|hazard| self.satisfy(solver, &way_to(record, hazard)).is_some())
            {
                return Some(source(record, std::slice::from_ref(&hazard.condition)));
            }
            let model = if matches!(ending, Ending::Cut(_)) { None } else { self.satisfy(solver, &record.path) };
            let Some(model) = model else { continue };
            let result = returned(0, execution);
            let value = result.as_ref().map(|result| result.evaluate(&model));
            if let Some(other) = result.zip(value.as_ref()).map(|(result, value)| result.is(value).not())
                && self.satisfy(solver, &[&record.path[..], std::slice::from_ref(&other)].concat()).is_some()
            {
                return Some(source(record, &[other]));
            }
            let seen = (End::of(ending, stack), value, output(record, ending));
            let (earlier, expected) = first.get_or_insert_with(|| (record, seen.clone()));
            if seen != *expected {
                let shared = record.path.iter().zip(&earlier.path).take_while(|(own, other)| own == other).count();
                return Some(source(record, &record.path[shared..record.path.len().min(shared + 1)]));
            }
        }
        None
    }
}

/// The first choice that the terms depend on.
fn source(record: &Record, terms: &[Term]) -> Option<ChoicePoint> {
    let read: FxHashSet<_> = variables(terms).into_iter().collect();
    let is_read =
        |answer: &Term| variables(std::slice::from_ref(answer)).iter().any(|variable| read.contains(variable));
    record.choices.iter().find(|(_, answer)| is_read(answer)).map(|(point, _)| *point)
}
