//! The values that an execution leaves open: one by one if they are few, and else as a set.

use std::time::Duration;

use crate::budget::Budget;
use crate::compare::evidence::patient_solver;
use crate::domain::{BitVec, Bits, Model, Term};
use crate::explore::{Alternative, Fact, bound, satisfy};
use crate::lower::LaneType;
use crate::report::sets::describe;
use crate::report::value::{self, ANY};
use crate::rules::Scalar;
use crate::solver::Solver;

const FEW: usize = 4;
/// For all the sets of one report. Past it they are described more loosely.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Sets {
    solver: Solver,
    budget: Budget,
}

impl Default for Sets {
    fn default() -> Self {
        let (mut solver, budget) = (patient_solver(), Budget::default().within(PATIENCE));
        solver.set_budget(budget);
        Self { solver, budget }
    }
}

impl Sets {
    /// A model for each combination of values that the scalars can have, if there are few.
    pub fn few(&mut self, path: &[Term], scalars: &[Scalar<Term>]) -> Option<Vec<Model>> {
        let (mut conditions, mut found) = (path.to_vec(), Vec::new());
        while let Some(model) = satisfy(&mut self.solver, &conditions).ok()? {
            let values: Vec<_> = scalars.iter().map(|scalar| evaluate(&model, scalar)).collect();
            let is_same = scalars.iter().zip(&values).map(|(scalar, value)| match value {
                Some(bits) => scalar.is_defined_and(&scalar.bits.equals(&bits.clone().into())),
                None => scalar.poison.clone(),
            });
            conditions.push(is_same.fold(Term::truth(true), |all, one| all.and(&one)).not());
            found.push((values, model));
            if found.len() > FEW {
                return None;
            }
        }
        found.sort_by(|(first, _), (second, _)| first.cmp(second));
        Some(found.into_iter().map(|(_, model)| model).collect())
    }

    /// Nothing if the path is impossible, and an error if the solver cannot tell.
    pub fn model(&mut self, path: &[Term]) -> Result<Option<Model>, crate::budget::Limit> {
        satisfy(&mut self.solver, path)
    }

    /// Without the type, and with whether each value in it occurs.
    pub fn describe(&mut self, path: &[Term], ty: LaneType, scalar: &Scalar<Term>) -> (String, bool) {
        let note = if scalar.bits.has_loose() { " (undef)" } else { "" };
        // If so, no one choice need leave all of the set to undef.
        let is_mixed = scalar.bits.has_loose() && scalar.bits.has_fixed();
        match scalar.bits.undef_mask().filter(|_| scalar.poison.is_false()) {
            Some((_, undef)) if undef == BitVec::ones(ty.width) => return ("undef".into(), true),
            Some((ones, undef)) => return (describe(ty, &[Fact::Pattern { known: undef.not(), ones }]) + note, true),
            None if scalar.poison.is_false() && scalar.bits.as_variable().is_some() && path.is_empty() => {
                return (ANY.into(), true);
            }
            None => {}
        }
        if let Some(models) = self.few(path, std::slice::from_ref(scalar)) {
            let values: Vec<_> = models.iter().map(|model| text(ty, evaluate(model, scalar).as_ref())).collect();
            return (values.join(" or ") + if values.len() > 1 { note } else { "" }, !is_mixed);
        }
        if self.budget.is_late() {
            return (format!("some value{note}"), false);
        }
        let alternative = Alternative { execution: 0, path: path.to_vec(), scalars: vec![scalar.clone()] };
        let set = bound(&[alternative], &[ty], &mut self.solver, self.budget);
        let Some(facts) = &set.scalars[0].facts else { return ("poison".into(), true) };
        let is_exact = set.exact && !is_mixed;
        let text = match describe(ty, facts) {
            text if text == ANY && !is_exact => format!("some value{note}"),
            text if text == ANY && !note.is_empty() => "undef".into(),
            text if is_exact => format!("{text}{note}"),
            text if text.starts_with("with ") => format!("some value {text}{note}"),
            text => format!("some of {text}{note}"),
        };
        (text + if set.scalars[0].may_be_poison { " or poison" } else { "" }, is_exact)
    }
}

/// Nothing for poison.
pub fn evaluate(model: &Model, scalar: &Scalar<Term>) -> Option<BitVec> {
    (!model.evaluate(&scalar.poison).is_true()).then(|| model.evaluate(&scalar.bits))
}

pub fn text(ty: LaneType, value: Option<&BitVec>) -> String {
    value.map_or("poison".into(), |bits| value::bits(ty, bits))
}
