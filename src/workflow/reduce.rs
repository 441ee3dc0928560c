//! Shrinks a failing input with `llvm-reduce`, which runs this program again to test each candidate.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::bisect::bisect;
use super::check::{Case, Checker, mentions};
use super::{excerpt, process, tools};
use crate::budget::{Budget, Stopwatch};
use crate::compare::Settings;
use crate::ir::{Constant, Module};
use crate::report::words;

/// Most candidates do not fail. One is given up after this many times as long as the failure takes to find, or after
/// this long if that is more.
const PATIENCE: (u32, Duration) = (20, Duration::from_secs(1));

#[derive(Clone, Debug)]
pub struct Reducer {
    /// `llvm-reduce`.
    pub program: PathBuf,
    /// After this long, the smallest input so far is taken.
    pub time: Duration,
}

pub struct Reduced {
    pub original: Case,
    pub case: Case,
    /// The guilty one, where the optimizer is `opt`.
    pub pass: Option<String>,
    /// Why a smaller input may well exist.
    pub shortfall: Option<String>,
}

/// What makes a candidate interesting.
///
/// A counterexample is an input on which the candidate is free of UB, so a reduction cannot drift into UB. It could
/// drift into some other bug about `undef` or `poison`, which `llvm-reduce` likes to put in for what it deletes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Goal {
    kind: String,
    function: Option<String>,
    most_undefs: usize,
    most_poisons: usize,
}

impl Goal {
    fn of(case: &Case) -> Self {
        let most = |constant| case.failure.output().map_or(usize::MAX, |_| mentions(&case.input, constant));
        let (kind, function) = (case.failure.kind(), case.failure.function().map(Into::into));
        Self { kind, function, most_undefs: most(&Constant::Undef), most_poisons: most(&Constant::Poison) }
    }

    pub fn is_met(&self, checker: &Checker, candidate: &Arc<Module>) -> Result<bool> {
        let is_defined = |name: &str| candidate.defined_functions().any(|(_, global, _)| *global.name == *name);
        if mentions(candidate, &Constant::Undef) > self.most_undefs
            || mentions(candidate, &Constant::Poison) > self.most_poisons
            || !self.function.as_deref().is_none_or(is_defined)
        {
            return Ok(false);
        }
        let kind = match (checker.optimizer.optimize(candidate)?, self.function.as_deref()) {
            (Ok(_), None) => None,
            (optimized, function) => checker.judge(candidate, optimized, function).failure().map(|found| found.kind()),
        };
        Ok(kind.as_ref() == Some(&self.kind))
    }
}

impl Reducer {
    /// `tell` hears of each stage.
    pub fn reduce(&self, original: Case, tell: &dyn Fn(&str)) -> Result<Reduced> {
        let budget = original.checker.optimizer.budget.within(self.time);
        let case = original.clone().alone()?.narrowed();
        let mut reduced = Reduced { original, case, pass: None, shortfall: None };
        let is_isolated = reduced.isolate(tell)?;
        self.shrink(&mut reduced, budget, tell)?;
        // A pass that would not fail alone on the large input often does on the small one.
        if !is_isolated && reduced.isolate(tell)? {
            self.shrink(&mut reduced, budget, tell)?;
        }
        reduced.case = reduced.case.narrowed();
        Ok(reduced)
    }

    fn shrink(&self, reduced: &mut Reduced, budget: Budget, tell: &dyn Fn(&str)) -> Result<()> {
        let case = &reduced.case;
        tell(&format!("reducing {} lines", lines(&case.input)));
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let (start, end) = (scratch.path().join("start.ll"), scratch.path().join("end.ll"));
        std::fs::write(&start, &case.input.source.text)?;

        let mut command = Command::new(&self.program);
        command.arg("--test").arg(std::env::current_exe()?).arg("--output").arg(&end).arg(&start);
        // Older versions go through their passes once, which leaves dead code behind.
        command.arg("--max-pass-iterations=5");
        command.args(test_words(case)?.iter().map(|word| format!("--test-arg={word}"))).env("TMPDIR", scratch.path());
        let finished = process::run(&mut command, b"", budget);
        if budget.is_interrupted() && end.exists() {
            _ = scratch.keep();
            bail!("interrupted; the smallest input so far is {}", tools::shown(&end));
        }
        let finished = finished?;
        let name = tools::short_name(&self.program);
        reduced.shortfall = match finished.status {
            Some(status) if status.success() => None,
            Some(status) => {
                let said: Vec<_> = finished.stderr.lines().rev().take(4).collect();
                Some(format!("`{name}` failed ({status}){}", process::complaint(said.into_iter().rev())))
            }
            None => Some(format!("`{name}` was stopped after {:?} (--reduce-timeout)", self.time)),
        };
        // It saves each gain as it goes, and nothing if there is none.
        let smallest = std::fs::read(if end.exists() { end } else { start })?;
        match case.with_text(excerpt::tidy(&smallest))? {
            Some(smaller) => reduced.case = smaller,
            None => _ = reduced.shortfall.get_or_insert(format!("the failure did not repeat on what `{name}` left")),
        }
        reduced.drop_directives()
    }
}

impl Reduced {
    /// Whether the case is now that of the guilty pass alone.
    fn isolate(&mut self, tell: &dyn Fn(&str)) -> Result<bool> {
        if self.case.checker.optimizer.opt().is_none() {
            return Ok(false);
        }
        tell("bisecting");
        let guilty = bisect(&self.case)?;
        self.pass = Some(guilty.pass);
        let Some(isolated) = guilty.isolated else { return Ok(false) };
        self.case = isolated.alone()?;
        Ok(true)
    }

    /// Most failures need no particular target, and no particular order of uses.
    fn drop_directives(&mut self) -> Result<()> {
        for prefix in ["target triple", "target datalayout", "uselistorder"] {
            let text = &self.case.input.source.text;
            let rest = bstr::join("\n", text.lines().filter(|line| !line.trim_start().starts_with_str(prefix)));
            if let Some(smaller) = self.case.with_text(excerpt::tidy(&rest))? {
                self.case = smaller;
            }
        }
        Ok(())
    }
}

/// The arguments that make this program the test of a candidate, whose path follows them.
fn test_words(case: &Case) -> Result<Vec<String>> {
    let Checker { optimizer, settings, .. } = &case.checker;
    let start = Stopwatch::start();
    if let Some(output) = case.failure.output() {
        case.checker.judge(&case.input, Ok(output.clone()), case.failure.function());
    }
    let patience = (start.elapsed() * PATIENCE.0).max(PATIENCE.1);
    let settings = &Settings { timeout: settings.timeout.min(patience), ..settings.clone() };
    let goal = serde_json::to_string(&Goal::of(case))?;
    let (jobs, timeout) = (settings.jobs.to_string(), optimizer.timeout.as_secs_f64().to_string());
    let own = ["reduce", "--goal", &goal, "--jobs", &jobs, "--tool-timeout", &timeout].map(String::from);
    Ok([own.into(), optimizer.words(), words::search(settings)].concat())
}

pub fn lines(module: &Module) -> usize {
    module.source.text.lines().count()
}
