//! What can be asked of two modules: to compare two functions, or to replay a witness.

use std::sync::Arc;

use super::Task;
use super::modules::{CompareError, Modules};
use crate::budget::Budget;
use crate::caveat::Caveats;
use crate::compare::analysis::closure::Closure;
use crate::compare::analysis::hints::Hints;
use crate::compare::input::witness;
use crate::compare::pair::{Pair, Side};
use crate::compare::refinement::grounds::{Method, Proof};
use crate::compare::refinement::judge::{Finding, Judge};
use crate::compare::world::concrete::Concrete;
use crate::compare::{Comparison, Coverage, Settings, Verdict};
use crate::ir::GlobalId;
use crate::syntax::print_name;

/// An internal function gets this part of its time, and its callers the rest.
const DIRECT_SHARE: f64 = 0.8;

impl Modules {
    pub fn compare(&self, before: &str, after: &str, settings: &Settings) -> Result<Comparison, CompareError> {
        let budget = settings.machine.budget.within(settings.timeout);
        let callers = if before == after { self.outer_callers(self.find(Side::Before, before)?) } else { Vec::new() };
        if callers.is_empty() {
            return self.compare_directly(before, after, settings, budget);
        }
        let mut direct = self.compare_directly(before, after, settings, budget.share(DIRECT_SHARE))?;
        if direct.verdict() == Verdict::Counterexample {
            direct.reason += &format!(" ({} is internal, and was called directly)", print_name("@", before));
        }
        if direct.verdict() != Verdict::Inconclusive {
            return Ok(direct);
        }
        // An interprocedural pass may have used what it knows of the calls.
        let through = callers.iter().map(|caller| self.compare_directly(caller, caller, settings, budget));
        let worst = through.collect::<Result<Vec<_>, _>>()?.into_iter().max_by_key(|comparison| comparison.verdict());
        let Some(mut worst) = worst else { return Ok(direct) };
        if worst.verdict() == Verdict::Inconclusive {
            return Ok(direct);
        }
        worst.reason += &format!(" ({} is internal, and was checked through its callers)", print_name("@", before));
        Ok(worst)
    }

    fn compare_directly(
        &self,
        before: &str,
        after: &str,
        settings: &Settings,
        budget: Budget,
    ) -> Result<Comparison, CompareError> {
        let functions = [self.find(Side::Before, before)?, self.find(Side::After, after)?];
        let roots = self.starting_variables(Side::Before, before);
        let is_same_start = || roots.len() == self.starting_variables(Side::After, before).len();
        if settings.uses_identity
            && is_same_start()
            && self.are_identical(functions, &roots)
            && let Ok(proof) = Proof::new(Method::Identity, &Caveats::default())
        {
            return Ok(Comparison::proved([before.into(), after.into()], proof));
        }
        Ok(Task { budget, ..self.task(before, after, settings)? }.compare())
    }

    /// A program starts with all its variables, whether or not it mentions them.
    fn starting_variables(&self, side: Side, function: &str) -> Vec<GlobalId> {
        let globals =
            (function == "main").then(|| self.modules[side as usize].globals_in_order()).into_iter().flatten();
        globals.filter(|(_, own)| own.as_variable().is_some()).map(|(id, _)| id).collect()
    }

    /// Compares what `main` does when it starts a program, and on no other input.
    pub fn compare_programs(&self, settings: &Settings) -> Result<Comparison, CompareError> {
        let task = self.task("main", "main", settings)?;
        Ok(match task.whole_program() {
            Some(pair) => task.search(&[pair], &Hints::new(&task.closures), false).0,
            None => Comparison::inconclusive(task.names(), "the program cannot be started"),
        })
    }

    /// Checks the one input of a witness, with its execution of AFTER first.
    pub fn replay(
        &self,
        before: &str,
        after: &str,
        settings: &Settings,
        word: &str,
    ) -> Result<Comparison, CompareError> {
        let (task, stored) = (self.task(before, after, settings)?, witness::read(word).map_err(CompareError::Witness)?);
        if let Some(reason) = task.obstacle() {
            return Ok(Comparison::inconclusive(task.names(), reason));
        }
        let pair = if stored.is_whole_program { task.whole_program() } else { Some(task.pair(stored.vscale)) };
        let misfit = || CompareError::Witness("it is for other functions; compare these without --replay".into());
        let pair = pair.filter(|pair| witness::fits(pair, &stored)).ok_or_else(misfit)?;
        let mut world = Concrete::fixed(&pair, stored.refutation.input.clone());
        let mut judge = Judge::new(&pair, task.budget);
        let mut finding = judge.replay(&mut world, &stored.refutation.choices);
        if !witness::was_complete(&stored.refutation.input, &world.input) {
            return Err(misfit());
        }
        // An AFTER that has been edited makes its choices at other steps, and may be as wrong as it was.
        if finding == Finding::Matched
            && let refuted @ Finding::Refuted(_) = judge.examine_all(&mut world)
        {
            finding = refuted;
        }
        let (undefined, undecided) = (
            (finding == Finding::Undefined).into(),
            matches!(finding, Finding::Undecided(_) | Finding::Unjudged(_)).into(),
        );
        let comparison = match finding {
            Finding::Refuted(found) => task.refuted(pair.clone(), found),
            Finding::Matched => Comparison::tested(task.names(), "BEFORE allows the execution of the witness"),
            Finding::Undefined => Comparison::inconclusive(task.names(), "BEFORE has UB on the input of the witness"),
            Finding::Unjudged(reason) => Comparison::inconclusive(task.names(), reason),
            Finding::Undecided(doubt) => Comparison::inconclusive(task.names(), doubt.describe(&pair)),
        };
        Ok(comparison.with_coverage(Coverage { inputs: 1, undefined, undecided, ..Coverage::default() }))
    }

    /// The two functions as the search runs them, unless they cannot be given the same input.
    pub(in crate::compare) fn stage(
        &self,
        before: &str,
        after: &str,
        settings: &Settings,
    ) -> Result<Option<(Arc<Pair>, Hints)>, CompareError> {
        let task = self.task(before, after, settings)?;
        let pair = || task.whole_program().unwrap_or_else(|| task.pair(task.vscales().0[0]));
        Ok(task.obstacle().is_none().then(|| (pair(), Hints::new(&task.closures))))
    }

    fn task<'a>(&'a self, before: &str, after: &str, settings: &'a Settings) -> Result<Task<'a>, CompareError> {
        let functions = [self.find(Side::Before, before)?, self.find(Side::After, after)?];
        let closures = Side::BOTH.map(|side| {
            let roots = [functions[side as usize]].into_iter().chain(self.starting_variables(side, before));
            Closure::of(&self.modules[side as usize], roots)
        });
        let budget = settings.machine.budget.within(settings.timeout);
        Ok(Task { modules: self, functions, closures, settings, budget })
    }
}
