//! The turns of the proof by simulation, and the bounded proof that is left where that fails.

use std::sync::Arc;

use super::modules::Modules;
use crate::budget::Budget;
use crate::caveat::Caveats;
use crate::compare::Settings;
use crate::compare::analysis::closure::Closure;
use crate::compare::pair::{Pair, Side};
use crate::compare::proof::simulation::{Failure, Simulations, Unfinished};
use crate::compare::refinement::grounds::{Method, Proof};
use crate::compare::search::Search;
use crate::ir::{Global, Name};

/// The bounds that are tried in turn, unless one is given.
const ROUNDS: [u32; 2] = [2, 8];

pub struct Pieces<'a> {
    simulations: &'a Simulations,
    pairs: &'a [Arc<Pair>],
    settings: &'a Settings,
    /// Of the last turn.
    failure: Option<Box<Failure>>,
    is_worth_trying: bool,
    unfinished: Unfinished,
    /// The most rounds of each loop that it is proved for.
    pub rounds: u32,
}

impl<'a> Pieces<'a> {
    pub fn new(
        simulations: &'a Simulations,
        pairs: &'a [Arc<Pair>],
        settings: &'a Settings,
        is_exhaustive: bool,
    ) -> Self {
        let is_judged = pairs.iter().all(|pair| pair.unchecked.opaque_change.is_none());
        let is_worth_trying = settings.proves && is_exhaustive && is_judged;
        Self {
            simulations,
            pairs,
            settings,
            failure: None,
            is_worth_trying,
            unfinished: Unfinished::default(),
            rounds: 0,
        }
    }

    fn attempt(&self, budget: Budget, bound: Option<u32>) -> Result<Option<Proof>, Box<Failure>> {
        let mut all = Caveats::default();
        for pair in self.pairs {
            all.extend(self.simulations.prove(pair, self.settings, budget, bound, &self.unfinished)?.iter());
        }
        Ok(Proof::new(Method::EveryPath, &all).ok())
    }

    /// A later turn goes on from the functions that an earlier one has proved.
    pub fn prove(&mut self, budget: Budget) -> Option<Proof> {
        let attempt = self.is_worth_trying.then(|| self.attempt(budget, None))?;
        self.is_worth_trying = attempt.as_ref().is_err_and(|failure| failure.is_out_of_time());
        attempt.map_err(|failure| self.failure = Some(failure)).ok().flatten()
    }

    pub fn has_run_out_of_time(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.is_out_of_time())
    }

    /// Proves the functions whose changed blocks the search has not checked, so that it can turn to the others.
    pub fn prove_unchecked(&self, searches: &mut [Search], budget: Budget) {
        let name = &self.pairs[0].program(Side::Before).global(self.pairs[0].version(Side::Before).function).name;
        let fails_itself = self.failure.as_ref().is_none_or(|failure| failure.global.as_ref() == Some(name));
        // Where the function itself is right, there is less to be had from the search.
        let budget = budget.share(if fails_itself { 0.3 } else { 0.6 });
        for (pair, search) in self.pairs.iter().zip(searches).filter(|_| self.settings.proves) {
            for function in search.unchecked_functions() {
                let is_own = function == pair.version(Side::After).function;
                if !(is_own && fails_itself)
                    && self.simulations.proves_alone(pair, self.settings, function, budget.share(0.3), &self.unfinished)
                {
                    search.note_proved(function);
                }
            }
        }
    }

    pub fn prove_bounded(&mut self, budget: Budget) {
        let budget = if self.settings.unroll.is_some() { budget } else { budget.share(0.2) };
        let bounds = self.settings.unroll.map_or(ROUNDS.to_vec(), |given| vec![given]);
        let has_met_loop = self.failure.as_ref().is_some_and(|failure| failure.has_met_loop());
        let holds =
            |bound: &u32| has_met_loop && *bound > 0 && matches!(self.attempt(budget, Some(*bound)), Ok(Some(_)));
        self.rounds = bounds.into_iter().take_while(holds).last().unwrap_or(0);
    }

    /// The piece that the proof failed on, and why.
    pub fn obstacle(&self) -> Option<String> {
        let failure = self.failure.as_ref().filter(|failure| failure.piece.is_some())?;
        Some(failure.describe(Side::BOTH.map(|side| self.pairs[0].program(side))))
    }
}

impl Modules {
    /// The functions of both sides that differ, or that get to a variable or a declaration which does.
    pub fn changed(&self) -> Vec<Name> {
        let [before, after] = &self.modules;
        let differs = |global: &Global| {
            let both = before.global_named(&global.name).zip(after.global_named(&global.name));
            both.is_some_and(|(old, new)| self.facts[0].text(old) != self.facts[1].text(new))
        };
        let has_body = |global: &Global| global.as_function().is_some() && global.is_defined();
        let others: Vec<&Name> =
            before.globals.iter().filter(|own| !has_body(own) && differs(own)).map(|own| &own.name).collect();
        let both = before.defined_functions().filter(|(_, global, _)| self.find(Side::After, &global.name).is_ok());
        let is_affected =
            |id| !others.is_empty() && Closure::of(before, [id]).members().any(|own| others.contains(&&own.name));
        both.filter(|(id, global, _)| differs(global) || is_affected(*id))
            .map(|(_, global, _)| global.name.clone())
            .collect()
    }
}
