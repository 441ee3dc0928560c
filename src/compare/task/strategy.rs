//! The order in which the searches take turns, the cheapest first, and when they stop.

use std::sync::Arc;

use super::pieces::Pieces;
use crate::budget::Budget;
use crate::compare::analysis::hints::Hints;
use crate::compare::pair::Pair;
use crate::compare::proof::paths::{Attempt, Effort, Prover};
use crate::compare::refinement::grounds::{Disproof, Proof};
use crate::compare::search::Search;
use crate::compare::{Coverage, Settings};

/// A whole program that makes choices is run again while it has taken fewer steps than this in all.
const PROGRAM_STEPS: u64 = 1 << 20;
const PROGRAM_RUNS: u64 = 8;
/// With more blocks, following every path seldom comes to an end, and the time is better spent on inputs.
const MANY_BLOCKS: usize = 100;

pub enum Conclusion {
    Proved(Proof),
    Refuted(Arc<Pair>, Disproof),
    Open,
}

/// One comparison, with a search for each `vscale`.
pub struct Strategy<'a> {
    pairs: &'a [Arc<Pair>],
    settings: &'a Settings,
    budget: Budget,
    searches: Vec<Search<'a>>,
    /// Whether the pairs are all there are, so that proving each is a proof.
    is_exhaustive: bool,
    unproved: Option<String>,
    is_worth_proving: bool,
    pub pieces: Pieces<'a>,
}

type Turn = Result<(), Conclusion>;

impl<'a> Strategy<'a> {
    pub fn new(
        pairs: &'a [Arc<Pair>],
        hints: &'a Hints,
        settings: &'a Settings,
        budget: Budget,
        is_exhaustive: bool,
        pieces: Pieces<'a>,
    ) -> Self {
        let searches = pairs.iter().map(|pair| Search::new(pair, hints, settings, budget)).collect();
        Self {
            pairs,
            settings,
            budget,
            searches,
            is_exhaustive,
            unproved: None,
            is_worth_proving: settings.proves,
            pieces,
        }
    }

    pub fn conclude(&mut self) -> Conclusion {
        let turns = if self.pairs[0].is_whole_program { self.run_programs() } else { self.take_turns() };
        turns.err().unwrap_or(Conclusion::Open)
    }

    /// The steps of all the concrete executions.
    pub fn steps(&self) -> u64 {
        self.searches.iter().map(|search| search.steps).sum()
    }

    fn run_programs(&mut self) -> Turn {
        for _ in 0..PROGRAM_RUNS {
            self.each(Search::try_program)?;
            if self.steps() > PROGRAM_STEPS || !self.searches[0].has_met_choices() {
                break;
            }
        }
        Ok(())
    }

    fn take_turns(&mut self) -> Turn {
        let timeout = self.settings.timeout;
        self.search_in(self.budget.within(timeout / 10), Search::open)?;
        // Where BEFORE has had UB on every input, following its paths may show that it always has.
        if self.searches.iter().any(|search| search.coverage.matched() > 0) {
            self.simulate(0.1)?;
        }
        let is_stalled = self.searches.iter().all(Search::is_stalled);
        let is_large = self.searches[0].blocks() > MANY_BLOCKS;
        // What the simulation has not got through in its first turn has too many paths too.
        let brief = self.budget.within(match self.pieces.has_run_out_of_time() {
            true => timeout / 50,
            false if is_stalled || is_large => timeout / 20,
            false => timeout / 8,
        });
        self.prove(Effort { budget: brief.search_paths(16).search_steps(2_000), conflicts: Some(3_000) })?;
        self.search_in(self.budget.share(0.25), Search::go_on)?;
        self.simulate(0.8)?;
        self.pieces.prove_unchecked(&mut self.searches, self.budget);
        let longer = self.budget.share(if is_large { 0.1 } else { 0.4 });
        self.prove(Effort { budget: longer.search_paths(200).search_steps(20_000), conflicts: None })?;
        self.pieces.prove_bounded(self.budget);
        self.search_in(self.budget, Search::finish)
    }

    fn simulate(&mut self, share: f64) -> Turn {
        self.pieces.prove(self.budget.share(share)).map_or(Ok(()), |proof| Err(Conclusion::Proved(proof)))
    }

    fn each(&mut self, mut turn: impl FnMut(&mut Search<'a>) -> Option<Disproof>) -> Turn {
        for (pair, search) in self.pairs.iter().zip(&mut self.searches) {
            if let Some(refutation) = turn(search) {
                return Err(Conclusion::Refuted(pair.clone(), refutation));
            }
        }
        Ok(())
    }

    /// Shares a turn among the searches.
    fn search_in(&mut self, turn: Budget, stage: fn(&mut Search<'a>, Budget) -> Option<Disproof>) -> Turn {
        let mut waiting = self.searches.len() + 1;
        self.each(|search| {
            waiting -= 1;
            stage(search, turn.share(1.0 / waiting as f64))
        })
    }

    fn prove(&mut self, effort: Effort) -> Turn {
        if !self.is_worth_proving {
            return Ok(());
        }

        let mut proofs = Vec::new();
        for (pair, search) in self.pairs.iter().zip(&mut self.searches) {
            match Prover::new(pair, self.settings, effort, search).attempt() {
                Attempt::Proved(proof) => proofs.push(proof),
                Attempt::Refuted(refutation) => return Err(Conclusion::Refuted(pair.clone(), refutation)),
                Attempt::Failed(doubt, lacks_effort) => {
                    (self.unproved, self.is_worth_proving) = (Some(doubt.describe(pair)), lacks_effort);
                    return Ok(());
                }
            }
        }
        if let Some(proof) = proofs.into_iter().reduce(Proof::and).filter(|_| self.is_exhaustive) {
            return Err(Conclusion::Proved(proof));
        }
        let values: Vec<String> = self.pairs.iter().map(|pair| pair.vscale().to_string()).collect();
        self.unproved = Some(format!("it is proved for a vscale of {}, and not for others", values.join(", ")));
        self.is_worth_proving = false;
        Ok(())
    }

    pub fn coverage(&self) -> Coverage {
        // That there are too many paths says less than where the simulation failed.
        let unproved = self.pieces.obstacle().filter(|_| self.is_worth_proving).or_else(|| self.unproved.clone());
        Coverage { unproved, ..Coverage::of(&self.searches) }
    }
}
