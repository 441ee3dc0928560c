//! The order in which the searches take turns, the cheapest first, and when they stop.

use std::sync::Arc;
use std::time::Duration;

use super::pieces::Pieces;
use crate::budget::Budget;
use crate::compare::analysis::closure::Closure;
use crate::compare::analysis::hints::Hints;
use crate::compare::pair::{Pair, Side};
use crate::compare::proof::paths::{Attempt, Effort, Prover};
use crate::compare::refinement::grounds::{Disproof, Proof};
use crate::compare::search::Search;
use crate::compare::{Blocks, Coverage, Settings};
use crate::ir::BlockId;

const FIRST_INPUTS: u64 = 60;
const BATCH: u64 = 50;
/// The search ends once this many inputs, or steps, have gone by with nothing new.
const PATIENCE: (u64, u64) = (3000, 600_000);
/// How many postponed inputs get how many steps.
const LONG_RUNS: [(usize, u64); 4] = [(10, 1 << 14), (6, 1 << 17), (4, 1 << 20), (2, 1 << 23)];
/// A whole program that makes choices is run again while it has taken fewer steps than this in all.
const PROGRAM_STEPS: u64 = 1 << 20;
const PROGRAM_RUNS: u64 = 8;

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
        self.test_for(FIRST_INPUTS, timeout / 10)?;
        // Where BEFORE has had UB on every input, following its paths may show that it always has.
        if self.searches.iter().any(|search| search.coverage.matched() > 0) {
            self.simulate(0.4)?;
        }
        let is_stalled = self.searches.iter().all(Search::is_stalled);
        let brief = self.budget.within(timeout / if is_stalled { 20 } else { 5 });
        self.prove(Effort { budget: brief.search_paths(16).search_steps(2_000), conflicts: Some(3_000) })?;
        self.simulate(0.5)?;
        // Where every input takes long, a proof is less likely than getting one input to its end.
        for &(_, steps) in self.long_runs() {
            for _ in 0..2 {
                self.each(|search| if search.is_stalled() { search.try_postponed(1, steps) } else { None })?;
            }
        }
        self.test_for(10 * FIRST_INPUTS, timeout / 8)?;
        self.each(|search| search.try_postponed(LONG_RUNS[0].0, LONG_RUNS[0].1))?;
        self.prove(Effort { budget: self.budget.share(0.7).search_paths(200).search_steps(20_000), conflicts: None })?;
        self.pieces.prove_bounded(self.budget);
        let long_runs = self.long_runs();
        for &(count, steps) in long_runs.iter().take(2) {
            self.each(|search| search.try_postponed(count, steps))?;
        }
        self.test_while_fruitful()?;
        long_runs.iter().try_for_each(|&(count, steps)| self.each(|search| search.try_postponed(count, steps)))
    }

    fn simulate(&mut self, share: f64) -> Turn {
        self.pieces.prove(self.budget.share(share)).map_or(Ok(()), |proof| Err(Conclusion::Proved(proof)))
    }

    fn long_runs(&self) -> &'static [(usize, u64)] {
        if self.settings.max_inputs.is_some() { &[] } else { &LONG_RUNS }
    }

    fn each(&mut self, mut turn: impl FnMut(&mut Search<'a>) -> Option<Disproof>) -> Turn {
        for (pair, search) in self.pairs.iter().zip(&mut self.searches) {
            if let Some(refutation) = turn(search) {
                return Err(Conclusion::Refuted(pair.clone(), refutation));
            }
        }
        Ok(())
    }

    fn test_for(&mut self, inputs: u64, time: Duration) -> Turn {
        let turn = self.budget.within(time);
        (0..inputs).take_while(|_| !turn.is_late()).try_for_each(|_| self.each(|search| search.try_inputs(1)))
    }

    fn test_while_fruitful(&mut self) -> Turn {
        let share = self.pairs.len() as u64;
        self.each(|search| {
            let (mut progress, mut steps) = (search.last_progress, search.steps);
            loop {
                if search.last_progress != progress {
                    (progress, steps) = (search.last_progress, search.steps);
                }
                let is_stale =
                    search.coverage.inputs - progress > PATIENCE.0 / share || search.steps - steps > PATIENCE.1 / share;
                if search.is_over() || is_stale {
                    return None;
                }
                if let Some(refutation) = search.try_inputs(BATCH) {
                    return Some(refutation);
                }
            }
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

    pub fn coverage(&self, closures: &[Closure; 2]) -> Coverage {
        // That there are too many paths says less than where the simulation failed.
        let unproved = self.pieces.obstacle().filter(|_| self.is_worth_proving).or_else(|| self.unproved.clone());
        let mut all = Coverage { unproved, ..Coverage::default() };
        for Coverage { inputs, undefined, undecided, doubt, unjudged, .. } in
            self.searches.iter().map(|search| &search.coverage)
        {
            (all.inputs, all.undefined, all.undecided) =
                (all.inputs + inputs, all.undefined + undefined, all.undecided + undecided);
            all.unjudged = all.unjudged.or_else(|| unjudged.clone());
            all.doubt = all.doubt.or_else(|| doubt.clone().filter(|_| *undecided > 0));
        }
        if !self.pairs[0].is_whole_program {
            all.blocks = Side::BOTH.map(|side| self.blocks(side, &closures[side as usize]));
        }
        all
    }

    fn blocks(&self, side: Side, closure: &Closure) -> Blocks {
        let mut blocks = Blocks::default();
        for (&id, global) in closure.globals.iter().zip(closure.members()) {
            let symbol = self.pairs[0].program(side).symbol_of(0, id);
            for (index, block) in (0..).zip(global.as_function().map_or(&[][..], |function| &function.blocks)) {
                blocks.total += 1;
                if !self.searches.iter().any(|search| search.covered[side as usize].contains(&(symbol, BlockId(index))))
                {
                    blocks.missed.push((global.name.clone(), block.name.clone()));
                }
            }
        }
        blocks
    }
}
