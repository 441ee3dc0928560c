//! Finds the first execution of a pass after which the module no longer refines the input.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;

use super::check::{Case, Checker, Failure};
use super::excerpt;
use super::optimizer::Optimized;
use super::pipeline;
use super::stages::{self, Stage};
use crate::budget::Budget;
use crate::ir::Module;
use crate::syntax::print_instruction;

/// Stands for a pass's name where the failure comes with every pass skipped that `opt` can skip.
const UNSKIPPABLE: &str = "unskippable";
/// For checking the changes that the binary search passed over. A later pass may undo a fault, and a third make another.
const LEAST_PATIENCE: Duration = Duration::from_secs(20);
/// Of a larger module, a dump after each change may take longer than all the runs that it spares.
const MAX_DUMPED_BYTES: usize = 1 << 15;

pub struct Guilty {
    /// As a pipeline names it.
    pub pass: String,
    pub unit: String,
    /// The least `-opt-bisect-limit` that fails.
    pub limit: usize,
    pub executions: usize,
    /// Whether each earlier change was checked too. If not, a later pass may be hiding an earlier failure.
    pub is_first: bool,
    /// The module just before the pass.
    pub before: Arc<Module>,
    /// How the pipeline up to the pass fails on the input.
    pub failure: Failure,
    /// `before`, with a pipeline of this pass alone, if that fails too.
    pub isolated: Option<Case>,
}

impl Guilty {
    /// The text of the failing function, or else of the module, before and after the pass.
    pub fn excerpts(&self) -> (Vec<u8>, Option<Vec<u8>>) {
        let text = |module: &Arc<Module>| {
            // A unit is such as `f`, `(f)` or `loop %l in function f`.
            let unit = self.unit.rsplit(' ').next().map(|word| word.trim_matches(['(', ')']));
            let function = self.failure.function().into_iter().chain(unit).find(|name| self.changes(name));
            let definition = function.and_then(|name| excerpt::definition(module, name));
            excerpt::tidy(definition.unwrap_or(&module.source.text))
        };
        (text(&self.before), self.failure.output().map(text))
    }

    fn changes(&self, function: &str) -> bool {
        let printed = |module: &Module| {
            let function = module.function(module.global_named(function)?)?;
            // The numbers of debug locations change with any function.
            Some(function.instructions().map(|own| print_instruction(module, function, own)).collect::<Vec<_>>())
        };
        self.failure.output().is_some_and(|after| printed(&self.before) != printed(after))
    }
}

pub fn bisect(case: &Case) -> Result<Guilty> {
    let optimizer = &case.checker.optimizer;
    ensure!(optimizer.opt().is_some(), "only the passes of `opt` can be bisected; give --passes");
    let dumps = case.failure.output().is_some() && case.input.source.text.len() <= MAX_DUMPED_BYTES;
    let options = [&["-opt-bisect-limit=-1"][..], if dumps { &stages::DUMPING[..] } else { &[] }].concat();
    let log = optimizer.run(&case.input.source.text, &options)?.stderr;
    let (executions, stages) = (pipeline::executions(&log), stages::dumped_in(&log));
    let mut search = Search { case, stages, outputs: FxHashMap::default(), failures: FxHashMap::default() };
    let (mut limit, is_first, mut before) = match search.first_failure_in_dumps(executions.len())? {
        Some(found) => found,
        None => search.first_failure(executions.len())?,
    };
    let mut failure =
        search.failure(limit)?.context("the failure goes away under -opt-bisect-limit, or does not repeat")?;
    // A pass that is given invalid IR is not to blame for what it makes of it.
    while let (Err(breakdown), 1..) = (&before, limit) {
        (failure, limit) = (Failure::Breakdown(breakdown.clone()), limit - 1);
        before = search.output(limit.saturating_sub(1))?;
    }
    let Some(execution) = limit.checked_sub(1).map(|index| &executions[index]) else {
        let (pass, unit, before) = (UNSKIPPABLE.into(), "[module]".into(), case.input.clone());
        return Ok(Guilty {
            pass,
            unit,
            limit,
            executions: executions.len(),
            is_first,
            before,
            failure,
            isolated: None,
        });
    };
    let before = before.unwrap_or_else(|_| case.input.clone());
    let alone = |passes: &str| isolate(&case.checker, passes, &before, &execution.unit, &failure);
    let (mut pass, mut isolated) = (execution.pass.clone(), alone(&execution.pass)?);
    if isolated.is_none() {
        let elements = pipeline::locate(optimizer, &execution.pass, &before)?;
        pass = elements.first().map_or(pass, |element| element.name.clone());
        // By its bare name, and then in each form that the pipeline has it in.
        let forms = [&pass].into_iter().chain(elements.iter().map(|element| &element.alone));
        isolated =
            forms.filter(|form| **form != execution.pass).find_map(|form| alone(form).transpose()).transpose()?;
    }
    let unit = execution.unit.clone();
    Ok(Guilty { pass, unit, limit, executions: executions.len(), is_first, before, failure, isolated })
}

/// The case of a pipeline of one pass, if that fails in the same way.
fn isolate(
    checker: &Checker,
    passes: &str,
    before: &Arc<Module>,
    unit: &str,
    failure: &Failure,
) -> Result<Option<Case>> {
    // The function that the pass ran on makes a smaller case than a caller in which the damage showed.
    let callee = failure.function().filter(|&name| name != unit).and(before.global_named(unit)).map(|_| Some(unit));
    let checker = Checker { optimizer: checker.optimizer.with_passes(passes), ..checker.clone() };
    for function in callee.into_iter().chain([failure.function()]) {
        let case = checker.case(before.clone(), function)?;
        if case.as_ref().is_some_and(|case| case.failure.is_like(failure)) {
            return Ok(case);
        }
    }
    Ok(None)
}

enum Sweep {
    Fails(usize),
    Fine,
    OutOfTime,
}

struct Search<'a> {
    case: &'a Case,
    /// If there are any, they stand in for runs of `opt`.
    stages: Vec<Stage>,
    outputs: FxHashMap<usize, Optimized>,
    /// By the text of the output, which most passes leave as it is.
    failures: FxHashMap<Vec<u8>, Option<Failure>>,
}

impl Search<'_> {
    /// Nothing, unless a run of `opt` bears it out. A dump does not show what comes of the passes that cannot be skipped.
    fn first_failure_in_dumps(&mut self, executions: usize) -> Result<Option<(usize, bool, Optimized)>> {
        if self.stages.is_empty() {
            return Ok(None);
        }
        let found = self.first_failure(executions)?;
        let is_in_dump = self.failure(found.0)?.is_some();
        self.stages.clear();
        self.outputs.clear();
        Ok((is_in_dump && self.failure(found.0)?.is_some()).then_some(found))
    }

    /// The least limit that fails, whether each earlier change was checked, and what the limit before it gives.
    fn first_failure(&mut self, executions: usize) -> Result<(usize, bool, Optimized)> {
        let Case { checker, failure, .. } = self.case;
        // Every limit below `low` that was tried is fine, and `high` fails.
        let (mut low, mut high) = (0, executions);
        // The pass that was running when `opt` broke down is nearly always the guilty one.
        let mut guess = matches!(failure, Failure::Breakdown(_)).then(|| high.saturating_sub(1));
        while low < high {
            let middle = guess.take().unwrap_or((low + high) / 2);
            if self.failure(middle)?.is_some() { high = middle } else { low = middle + 1 }
        }
        let patience = checker.settings.timeout.max(LEAST_PATIENCE);
        let (limit, is_first) = match self.sweep(0, high, checker.optimizer.budget.within(patience))? {
            Sweep::Fails(limit) => (limit, true),
            Sweep::Fine => (high, true),
            Sweep::OutOfTime => (high, false),
        };
        Ok((limit, is_first, self.output(limit.saturating_sub(1))?))
    }

    /// The module as the dumps show it. One that is not valid is left for a run of `opt` to report.
    fn dumped(&self, limit: usize) -> Option<Arc<Module>> {
        match self.stages.iter().rfind(|stage| stage.executions <= limit) {
            Some(stage) => stage.module(&self.case.input).ok(),
            None => self.stages.first().map(|_| self.case.input.clone()),
        }
    }

    fn output(&mut self, limit: usize) -> Result<Optimized> {
        if let Some(output) = self.outputs.get(&limit) {
            return Ok(output.clone());
        }
        let (optimizer, input) = (&self.case.checker.optimizer, &self.case.input);
        let output = match self.dumped(limit) {
            Some(module) => Ok(module),
            None => {
                optimizer.judge(input, optimizer.run(&input.source.text, &[&format!("-opt-bisect-limit={limit}")])?)?
            }
        };
        self.outputs.insert(limit, output.clone());
        Ok(output)
    }

    fn failure(&mut self, limit: usize) -> Result<Option<Failure>> {
        let Case { checker, input, failure } = self.case;
        let found = match self.output(limit)? {
            Err(breakdown) => Some(Failure::Breakdown(breakdown)),
            Ok(_) if failure.output().is_none() => None,
            Ok(output) if failure.output().is_some_and(|last| last.source.text == output.source.text) => {
                Some(failure.clone())
            }
            Ok(output) => {
                let judge = || checker.judge_again(input, &output, failure);
                self.failures.entry(output.source.text.clone()).or_insert_with(judge).clone()
            }
        };
        Ok(found.filter(|found| found.is_like(failure)))
    }

    /// The first limit that fails, from `low` to `high`. The one before `low` is known to be fine.
    fn sweep(&mut self, low: usize, high: usize, budget: Budget) -> Result<Sweep> {
        if self.case.failure.output().is_none() {
            return Ok(Sweep::Fine);
        }
        if budget.is_late() {
            return Ok(Sweep::OutOfTime);
        }
        if low == high {
            return Ok(if self.failure(low)?.is_some() { Sweep::Fails(low) } else { Sweep::Fine });
        }
        if low > 0
            && let (Ok(first), Ok(last)) = (self.output(low - 1)?, self.output(high)?)
            && first.source.text == last.source.text
        {
            return Ok(Sweep::Fine);
        }
        let middle = (low + high) / 2;
        match self.sweep(low, middle, budget)? {
            Sweep::Fine => self.sweep(middle + 1, high, budget),
            found => Ok(found),
        }
    }
}
