//! Campaigns: many functions through an optimizer, with what fails sorted, kept and reduced.
//!
//! The cases are numbered, and cut into batches. What a batch holds depends on nothing but the campaign's
//! settings and the batch's number, which is all that resuming and sharding need.

mod batch;
pub mod generate;
pub mod journal;
mod mutate;
mod programs;
pub mod source;
#[cfg(test)]
mod standing;
pub mod summary;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Mutex;

use anyhow::{Context, Result};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use self::journal::{Class, Finding, Identity, Journal, Record, Results};
use self::programs::Programs;
use self::source::Source;
use self::summary::reduction_folder;
use super::blame::Needs;
use super::check::Checker;
use super::known::KnownBugs;
use super::parallel::map_in_order;
use super::reduce::Reducer;
use super::tools::shown;
use super::{bug_report, optimizer};
use crate::budget::{Budget, Stopwatch};
use crate::report::shell_line;
use crate::report::words;

type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// Some pipelines are refused only once they meet a loop.
const EMPTY_LOOP: &str = "define void @f(i1 %again) {
  br label %loop
loop:
  br i1 %again, label %loop, label %end
end:
  ret void
}
";

/// The batches whose number leaves the remainder `index` when divided by `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    pub fn has(self, batch: u64) -> bool {
        batch % self.count == self.index
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    /// `N/N` is `0/N`, so that shards may be counted from 0 or from 1.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.parse::<u64>().ok().zip(count.parse::<u64>().ok()));
        match numbers {
            Some((index, count @ 1..)) if index <= count => Ok(Self { index: index % count, count }),
            _ => Err("expected I/N, with I from 1 to N or from 0 to N-1"),
        }
    }
}

pub struct Campaign {
    pub checker: Checker,
    pub source: Source,
    pub known: KnownBugs,
    pub batch_size: u64,
    /// Of all shards together.
    pub cases: u64,
    /// No batch is begun once it is spent.
    pub budget: Budget,
    pub shard: Shard,
    pub jobs: usize,
    pub folder: PathBuf,
    /// With how many findings of each class it is to reduce.
    pub reducer: Option<(Reducer, usize)>,
}

pub enum Event<'a> {
    /// How many cases this shard has in all, and how many of them were run before.
    Started {
        cases: u64,
        done: u64,
    },
    /// This many more cases are done. The findings and their classes are totals.
    Advanced {
        cases: u64,
        findings: usize,
        classes: usize,
    },
    /// The first finding of a class.
    Found(&'a Finding),
    /// What the optimizer said of the first function that it refused.
    Refused(&'a str),
    NotReduced(&'a Finding, anyhow::Error),
}

struct State {
    journal: Journal,
    results: Results,
    counts: BTreeMap<Class, usize>,
}

impl State {
    /// Counts a finding, and gives how many of its class came before it.
    fn rank(&mut self, finding: &Finding) -> usize {
        let count = self.counts.entry(finding.class.clone()).or_default();
        std::mem::replace(count, *count + 1)
    }
}

impl Campaign {
    /// Runs what the journals in the folder do not have yet. The results are those of the whole folder.
    pub fn run(&self, tell: &(dyn Fn(Event) + Sync)) -> Result<Results> {
        let mut state = self.open()?;
        let done = state.results.records.values().filter(|record| self.shard.has(record.batch));
        let done: BTreeMap<_, _> = done.map(|record| (record.batch, record.cases)).collect();
        tell(Event::Started { cases: self.own_cases(), done: done.values().sum() });

        // An earlier run may have ended between a finding and its reduction.
        let own = state.results.records.values().filter(|record| self.shard.has(record.batch));
        let findings: Vec<_> =
            own.flat_map(|record| record.findings.clone()).filter(|one| one.known.is_none()).collect();
        let ranked: Vec<_> = findings.iter().map(|finding| (finding, state.rank(finding))).collect();
        map_in_order(
            ranked.into_iter(),
            self.jobs,
            self.budget.untimed(),
            |(finding, rank)| self.reduce(finding, rank, tell),
            Ok,
        )?;

        let state = Mutex::new(state);
        let length = |cases: Range<u64>| cases.end - cases.start;
        let batches = (self.shard.index..self.cases.div_ceil(self.batch_size)).step_by(self.shard.count as usize);
        let batches = batches.filter(|&batch| done.get(&batch).is_none_or(|&cases| cases < length(self.range(batch))));

        let result =
            map_in_order(batches, self.jobs, self.budget, |batch| self.advance(batch, &state, tell), |result| result);
        result.or_else(|error| if self.budget.is_interrupted() { Ok(()) } else { Err(error) })?;
        Ok(state.into_inner().expect("a panic has ended the campaign").results)
    }

    fn open(&self) -> Result<State> {
        let commands = [self.checker.optimizer.command_words(), self.source.command_words()].concat();
        let programs = Programs::named_in(&commands, self.checker.optimizer.one_run());
        // A pipeline that `opt` refuses would have every batch taken apart in vain.
        let trivial = optimizer::read("an empty loop", EMPTY_LOOP)?;
        _ = self.checker.optimizer.optimize(&trivial)?;
        self.source.batch(self.checker.settings.seed, 0..1, self.checker.optimizer.one_run())?;

        std::fs::create_dir_all(&self.folder).with_context(|| format!("cannot make {}", shown(&self.folder)))?;
        let (identity, results) = (self.identity()?, Results::read(std::slice::from_ref(&self.folder))?);
        let hashes = programs.hashes();
        let fits = results.require(&identity).and_then(|()| results.require_programs(&hashes));
        fits.map_err(|error| anyhow::anyhow!("{error}; give another --out"))?;
        Ok(State {
            journal: Journal::open(&self.folder, self.shard, &identity, &hashes)?,
            results,
            counts: BTreeMap::new(),
        })
    }

    fn identity(&self) -> Result<Identity> {
        let Checker { optimizer, settings, .. } = &self.checker;
        let entries = [
            ("mayhap", json!(env!("CARGO_PKG_VERSION"))),
            ("seed", json!(settings.seed)),
            ("optimizer", json!(shell_line(optimizer.words()))),
            ("version", json!(optimizer.version()?)),
            ("source", self.source.identity()),
            ("batch-size", json!(self.batch_size)),
            ("search", json!(shell_line(words::search(settings)))),
        ];
        let known = (!self.known.is_empty())
            .then(|| ("known", json!(format!("{:016x}", xxh3_64(json!(self.known).to_string().as_bytes())))));
        Ok(entries.into_iter().chain(known).map(|(key, value)| (key.into(), value)).collect())
    }

    fn range(&self, batch: u64) -> Range<u64> {
        let start = batch * self.batch_size;
        start..start.saturating_add(self.batch_size).min(self.cases)
    }

    fn own_cases(&self) -> u64 {
        let (whole, rest) = (self.cases / self.batch_size, self.cases % self.batch_size);
        whole.saturating_sub(self.shard.index).div_ceil(self.shard.count) * self.batch_size
            + if self.shard.has(whole) { rest } else { 0 }
    }

    fn advance(&self, number: u64, state: &Mutex<State>, tell: &(dyn Fn(Event) + Sync)) -> Result<()> {
        let (start, cases) = (Stopwatch::start(), self.range(number));
        let mut record = Record { batch: number, cases: cases.end - cases.start, ..Record::default() };
        let batch = self.source.batch(self.checker.settings.seed, cases, self.checker.optimizer.one_run())?;
        batch::run(&self.checker, &self.known, &batch, &mut record)?;
        record.seconds = start.elapsed().as_millis() as f64 / 1000.0;

        let mut state = state.lock().expect("a panic has ended the campaign");
        state.journal.append(&record)?;
        let shorter = state.results.records.get(&number).cloned().unwrap_or_default();
        let new = record.findings.iter().skip(shorter.findings.len()).filter(|one| one.known.is_none());
        let new: Vec<_> = new.map(|one| (one, state.rank(one))).collect();
        let is_first = |_: &_| state.results.records.values().all(|earlier| earlier.refusal.is_none());
        record.refusal.as_deref().filter(is_first).into_iter().for_each(|refusal| tell(Event::Refused(refusal)));
        state.results.add(record.clone());
        let (findings, classes) = (state.counts.values().sum(), state.counts.len());
        tell(Event::Advanced { cases: record.cases - shorter.cases, findings, classes });
        drop(state);
        for (finding, rank) in new {
            if rank == 0 {
                tell(Event::Found(finding));
            }
            self.reduce(finding, rank, tell);
        }
        Ok(())
    }

    /// Does nothing if enough of the class are reduced, here or by another shard.
    fn reduce(&self, finding: &Finding, rank: usize, tell: &(dyn Fn(Event) + Sync)) {
        let folder = reduction_folder(&self.folder, &finding.class, rank);
        let is_wanted = |count| rank < count && !folder.exists() && finding.class.kind != batch::INTERNAL_ERROR;
        let Some((reducer, _)) = self.reducer.as_ref().filter(|(_, count)| is_wanted(*count)) else { return };
        let reduce = || {
            let mut checker = self.checker.persistent();
            checker.settings.undef_inputs &= finding.class.needs == Some(Needs::Undef);
            checker.settings.poison_inputs &= finding.class.needs.is_some();
            let input = optimizer::read(bug_report::INPUT, finding.input.clone())?;
            let case = checker.case(input, finding.function.as_deref())?.context("the failure does not repeat")?;
            let mut reduced = reducer.reduce(case, &|_| ())?;
            // Its form has to be the one that a campaign with these settings would look up.
            reduced.original.checker = self.checker.clone();
            bug_report::write(&reduced, &folder)
        };
        if let Some(error) = reduce().err().filter(|_| !folder.exists() && !self.budget.is_interrupted()) {
            tell(Event::NotReduced(finding, error));
        }
    }
}
