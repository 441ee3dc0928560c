//! The comparison of one function with another, from the identity check to the verdict.

pub mod modules;
mod pieces;
pub mod questions;
pub mod sample;
pub mod strategy;
mod threaded;

use std::sync::Arc;
use std::time::Duration;

use crate::budget::Budget;
use crate::compare::analysis::closure::Closure;
use crate::compare::analysis::hints::Hints;
use crate::compare::pair::vscale::vscales;
use crate::compare::pair::{Pair, Version};
use crate::compare::refinement::grounds::Disproof;
use crate::compare::refinement::judge::Judge;
use crate::compare::search::shrink::shrink;
use crate::compare::task::modules::Modules;
use crate::compare::task::strategy::{Conclusion, Strategy};
use crate::compare::{Comparison, Settings, Verdict};
use crate::host;
use crate::ir::{GlobalId, Name};
use crate::lower::Target;
use crate::machine::Executable;
use crate::machine::Options;
use crate::memory::FIRST_ESCAPED;
use crate::syntax::print_type;

/// A program this short is also compared as a function, which can give a proof.
const SHORT_PROGRAM: u64 = 20_000;
/// Each stage of shrinking may go on this long, even past the time limit.
const SHRINKING: Duration = Duration::from_millis(500);

pub struct Task<'a> {
    pub modules: &'a Modules,
    pub functions: [GlobalId; 2],
    pub closures: [Closure<'a>; 2],
    pub settings: &'a Settings,
    pub budget: Budget,
}

impl Task<'_> {
    pub fn compare(&self) -> Comparison {
        if let Some(reason) = self.obstacle() {
            return Comparison::inconclusive(self.names(), reason);
        }
        let hints = Hints::new(&self.closures);
        let (program, has_threads) = (self.whole_program(), self.starts_threads());
        if let Some(settled) = program.as_ref().filter(|_| has_threads).and_then(|pair| self.compare_schedules(pair)) {
            return settled;
        }
        let whole = program.filter(|_| self.is_main()).map(|pair| self.search(&[pair], &hints, false));
        let has_constructors = self.modules.modules[0].global_named("llvm.global_ctors").is_some();
        match whole {
            Some((whole, steps))
                if whole.verdict() == Verdict::Counterexample
                    || !has_threads && (steps > SHORT_PROGRAM || has_constructors) =>
            {
                whole
            }
            whole => {
                let (vscales, is_exhaustive) = self.vscales();
                let pairs: Vec<_> = vscales.into_iter().map(|vscale| self.pair(vscale)).collect();
                let (open, _) = self.search(&pairs, &hints, is_exhaustive);
                // A few schedules that agree do not outweigh a difference that other threads could see.
                let is_unjudged = has_threads && open.coverage.unjudged.is_some();
                whole
                    .map(|(whole, _)| whole)
                    .filter(|_| open.verdict() == Verdict::Inconclusive && !is_unjudged)
                    .unwrap_or(open)
            }
        }
    }

    /// With the steps that it took.
    fn search(&self, pairs: &[Arc<Pair>], hints: &Hints, is_exhaustive: bool) -> (Comparison, u64) {
        let pieces = pieces::Pieces::new(&self.modules.simulations, pairs, self.settings, is_exhaustive);
        let mut strategy = Strategy::new(pairs, hints, self.settings, self.budget, is_exhaustive, pieces);
        let (conclusion, coverage) = (strategy.conclude(), strategy.coverage());
        // A whole program has no caller and no unknown code that could rely on what has changed.
        let opaque_change = pairs[0].unchecked.opaque_change.clone().filter(|_| !pairs[0].is_whole_program);
        let unjudged = opaque_change.or_else(|| coverage.unjudged.clone());
        let has_checked_any = coverage.matched() > 0 || strategy.pieces.rounds > 0;
        let unjudged = unjudged.or(coverage.shortfall(self.settings.min_coverage).filter(|_| has_checked_any));
        let comparison = match conclusion {
            Conclusion::Proved(proof) => Comparison::proved(self.names(), proof),
            Conclusion::Refuted(pair, refutation) => {
                let shrunk = shrink(&pair, refutation, SHRINKING);
                self.refuted(pair, shrunk)
            }
            Conclusion::Open if unjudged.is_some() => {
                Comparison::inconclusive(self.names(), unjudged.unwrap_or_default())
            }
            Conclusion::Open if strategy.pieces.rounds > 0 => {
                let rounds = strategy.pieces.rounds;
                Comparison::tested(self.names(), format!("proved for up to {rounds} rounds of each loop"))
            }
            Conclusion::Open if coverage.matched() > 0 => {
                let reason = if pairs[0].is_whole_program {
                    "the output and the exit status agree"
                } else {
                    "no counterexample among the inputs that were tried"
                };
                Comparison::tested(self.names(), reason)
            }
            Conclusion::Open => {
                let otherwise = if coverage.inputs == 0 || coverage.undecided > 0 {
                    "there was no time to try an input"
                } else {
                    "BEFORE had UB on every input that was tried"
                };
                Comparison::inconclusive(self.names(), coverage.doubt.clone().unwrap_or(otherwise.into()))
            }
        };
        (comparison.with_coverage(coverage), strategy.steps())
    }

    pub fn names(&self) -> [Name; 2] {
        [0, 1].map(|side| self.modules.modules[side].global(self.functions[side]).name.clone())
    }

    pub fn refuted(&self, pair: Arc<Pair>, disproof: Disproof) -> Comparison {
        let budget = if self.budget.has_time_for(SHRINKING) { self.budget } else { pair.budget().within(SHRINKING) };
        let kind = Judge::new(&pair, budget).classify(disproof.refutation());
        Comparison::refuted(self.names(), pair, disproof, kind)
    }

    /// Why the two cannot be given the same input.
    pub fn obstacle(&self) -> Option<String> {
        let [before, after] = &self.modules.modules;
        let programs = self.modules.programs(1);
        let [old, new] = [0, 1].map(|side| programs[side].contract(programs[side].symbol_of(0, self.functions[side])));
        let [old_type, new_type] = [0, 1].map(|side| {
            let module = &self.modules.modules[side];
            print_type(module, module.global(self.functions[side]).value_type)
        });
        match (old, new) {
            (Err(construct), _) | (_, Err(construct)) => Some(format!("unsupported: {construct}")),
            (Ok(old), Ok(new)) if !old.fits(new) || (old.fixed, old.variadic) != (new.fixed, new.variadic) => {
                Some(format!("the signatures differ: BEFORE is `{old_type}` and AFTER is `{new_type}`"))
            }
            _ if (before.layout.big_endian, before.layout.pointer(0).width)
                != (after.layout.big_endian, after.layout.pointer(0).width) =>
            {
                Some("the data layouts differ in byte order or pointer size".into())
            }
            _ if self.closures.iter().map(|closure| closure.globals.len()).sum::<usize>()
                >= FIRST_ESCAPED as usize - 1024 =>
            {
                Some("unsupported: more than 30,000 globals within reach of one function".into())
            }
            _ => None,
        }
    }

    pub fn vscales(&self) -> (Vec<u32>, bool) {
        vscales(&self.closures, self.settings.vscale)
    }

    fn is_main(&self) -> bool {
        &*self.modules.modules[0].global(self.functions[0]).name == "main"
    }

    pub fn pair(&self, vscale: u32) -> Arc<Pair> {
        let programs = self.modules.programs(vscale);
        let versions = [0, 1].map(|side| {
            let function = programs[side].symbol_of(0, self.functions[side]);
            Version { program: programs[side].clone(), function, entry: function }
        });
        let options = Options { starts_program: self.is_main(), ..self.settings.machine.clone() };
        Arc::new(Pair::new(versions, &self.modules.facts, &self.closures, options))
    }

    pub fn whole_program(&self) -> Option<Arc<Pair>> {
        let target = Target { vscale: self.vscales().0[0], watches_types: true };
        if !self.is_main() && self.starts_threads() {
            return self.closed_call(target);
        }
        let [before, after] = [0, 1].map(|side| {
            let module =
                Some(&self.modules.modules[side]).filter(|own| &*own.global(self.functions[side]).name == "main")?;
            let program = Arc::new(Executable::from(host::link(vec![module.clone()], target).ok()?));
            Some(Version { function: program.named("main")?, entry: host::start(&program)?, program })
        });
        Some(Arc::new(Pair::new([before?, after?], &self.modules.facts, &self.closures, self.settings.machine.clone())))
    }
}
