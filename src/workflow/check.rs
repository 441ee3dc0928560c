//! Optimizes a module and looks for a failure: the step that bisecting, reducing and fuzzing repeat.

use std::sync::Arc;

use anyhow::Result;

use super::compiler::Compiler;
use super::excerpt;
use super::optimizer::{self, Breakdown, Optimized, Optimizer, Refusal};
use crate::compare::{Comparison, Modules, Settings, Verdict};
use crate::ir::{Constant, Module};
use crate::report;
use crate::report::words::option;

#[derive(Clone, Debug)]
pub struct Checker {
    pub optimizer: Optimizer,
    pub settings: Settings,
    /// If the input is a part of a program, one run of that is compared in place of its functions.
    pub program: Option<Arc<Program>>,
    /// What `max_inputs` was, if it has been raised to find a failure again.
    pub usual_inputs: Option<u64>,
}

/// The rest of a program, which is left unoptimized.
#[derive(Debug)]
pub struct Program {
    pub others: Vec<Arc<Module>>,
    pub linker: Compiler,
}

impl Program {
    fn with(&self, part: &Arc<Module>) -> Result<Arc<Module>> {
        if self.others.is_empty() {
            return Ok(part.clone());
        }
        let parts: Vec<_> = [part].into_iter().chain(&self.others).map(|part| &**part).collect();
        optimizer::read(&format!("{}, linked", part.source.name), self.linker.link(&parts)?)
    }

    fn compare(&self, input: &Arc<Module>, output: &Arc<Module>, settings: &Settings) -> Result<Comparison> {
        Ok(Modules::new(self.with(input)?, self.with(output)?).compare_programs(settings)?)
    }
}

#[derive(Clone)]
pub enum Failure {
    Breakdown(Breakdown),
    /// The comparison holds a counterexample.
    Miscompilation {
        output: Arc<Module>,
        comparison: Arc<Comparison>,
    },
}

pub enum Checked {
    Failed(Failure),
    /// The weakest verdict of the functions, and its reason.
    Passed(Verdict, String),
}

/// An input on which an optimizer fails.
#[derive(Clone)]
pub struct Case {
    pub checker: Checker,
    pub input: Arc<Module>,
    pub failure: Failure,
}

impl Failure {
    /// Such as `more-poisonous` or `crash`.
    pub fn kind(&self) -> String {
        match self {
            Self::Breakdown(breakdown) => breakdown.symptom.to_string(),
            Self::Miscompilation { comparison, .. } => {
                comparison.counterexample().iter().map(|found| found.kind.to_string()).collect()
            }
        }
    }

    /// A later pass or another input may turn one kind of mismatch into another, so any two miscompilations are alike.
    pub fn is_like(&self, other: &Self) -> bool {
        self.kind() == other.kind() || (self.output().is_some() && other.output().is_some())
    }

    pub fn function(&self) -> Option<&str> {
        match self {
            Self::Breakdown(_) => None,
            Self::Miscompilation { comparison, .. } => Some(&comparison.before),
        }
    }

    pub fn output(&self) -> Option<&Arc<Module>> {
        match self {
            Self::Breakdown(_) => None,
            Self::Miscompilation { output, .. } => Some(output),
        }
    }

    pub fn reason(&self) -> &str {
        match self {
            Self::Breakdown(breakdown) => breakdown.message.lines().next().unwrap_or_default(),
            Self::Miscompilation { comparison, .. } => &comparison.reason,
        }
    }

    /// The whole story. `compare` is the command that compares the two sides, without the function's name.
    pub fn text(&self, compare: &[String]) -> String {
        match self {
            Self::Breakdown(breakdown) => breakdown.message.clone(),
            Self::Miscompilation { comparison, .. } => {
                let words = [compare, &option("function", &comparison.before), &["--replay".into()]].concat();
                report::compare::text(comparison, &report::shell_line(words))
            }
        }
    }
}

impl Checked {
    fn of(comparison: Result<Comparison>, output: &Arc<Module>) -> Self {
        match comparison {
            Ok(comparison) if comparison.verdict() == Verdict::Counterexample => {
                Self::Failed(Failure::Miscompilation { output: output.clone(), comparison: Arc::new(comparison) })
            }
            Ok(comparison) => Self::Passed(comparison.verdict(), comparison.reason),
            Err(error) => Self::Passed(Verdict::Inconclusive, format!("{error:#}")),
        }
    }

    pub fn failure(self) -> Option<Failure> {
        match self {
            Self::Failed(failure) => Some(failure),
            Self::Passed(..) => None,
        }
    }
}

impl Checker {
    pub fn new(optimizer: Optimizer, settings: Settings) -> Self {
        Self { optimizer, settings, program: None, usual_inputs: None }
    }

    /// For finding a failure again. Another module gets other inputs, so a lucky find takes more of them to repeat.
    pub fn persistent(&self) -> Self {
        let usual_inputs = self.settings.max_inputs;
        Self { usual_inputs, ..self.with_inputs(usual_inputs.map(|count| count.saturating_mul(10))) }
    }

    fn with_inputs(&self, max_inputs: Option<u64>) -> Self {
        Self { settings: Settings { max_inputs, ..self.settings.clone() }, ..self.clone() }
    }

    /// Checks one function, or else all of them up to the first failure.
    pub fn check(&self, input: &Arc<Module>, function: Option<&str>) -> Result<Checked> {
        Ok(self.judge(input, self.optimizer.optimize(input)?, function))
    }

    pub fn judge(&self, input: &Arc<Module>, optimized: Optimized, function: Option<&str>) -> Checked {
        let output = match optimized {
            Ok(output) => output,
            Err(breakdown) => return Checked::Failed(Failure::Breakdown(breakdown)),
        };
        if let Some(program) = &self.program {
            return Checked::of(program.compare(input, &output, &self.settings), &output);
        }
        let modules = Modules::new(input.clone(), output.clone());
        let functions = function.map_or_else(|| names(&modules), |name| vec![name.into()]);
        let mut passed = Vec::new();
        for function in &functions {
            match self.compare(&modules, &output, function) {
                Checked::Passed(verdict, reason) => passed.push((verdict, reason)),
                failed => return failed,
            }
        }
        let interfaces = function.is_none().then(|| modules.compare_interfaces()).into_iter().flatten();
        passed.extend(interfaces.map(|comparison| (comparison.verdict(), comparison.reason)));
        let nothing = || (Verdict::Inconclusive, "no function is defined both before and after".into());
        let (verdict, reason) = passed.into_iter().max_by_key(|(verdict, _)| *verdict).unwrap_or_else(nothing);
        Checked::Passed(verdict, reason)
    }

    pub fn compare(&self, modules: &Modules, output: &Arc<Module>, function: &str) -> Checked {
        Checked::of(modules.compare(function, function, &self.settings).map_err(Into::into), output)
    }

    /// How another output for the same input fails. The input of `known` is tried first, as a search may miss it.
    pub fn judge_again(&self, input: &Arc<Module>, output: &Arc<Module>, known: &Failure) -> Option<Failure> {
        let replay = || {
            let Failure::Miscompilation { comparison, .. } = known else { return None };
            let witness = &comparison.counterexample().filter(|_| self.program.is_none())?.witness;
            let modules = Modules::new(input.clone(), output.clone());
            let replayed = modules.replay(&comparison.before, &comparison.after, &self.settings, witness);
            Some(Checked::of(replayed.map_err(Into::into), output))
        };
        let max_inputs = match replay() {
            Some(Checked::Failed(failure)) => return Some(failure),
            // That failure is not here, so it is only for another that we look.
            Some(Checked::Passed(Verdict::Tested, _)) => self.usual_inputs.or(self.settings.max_inputs),
            _ => self.settings.max_inputs,
        };
        self.with_inputs(max_inputs).judge(input, Ok(output.clone()), known.function()).failure()
    }

    /// The case that `input` makes, if it fails. An input that the optimizer refuses makes none.
    pub fn case(&self, input: Arc<Module>, function: Option<&str>) -> Result<Option<Case>> {
        match self.check(&input, function) {
            Err(error) if error.is::<Refusal>() => Ok(None),
            checked => Ok(checked?.failure().map(|failure| Case { checker: self.clone(), input, failure })),
        }
    }
}

/// The functions to compare.
pub fn names(modules: &Modules) -> Vec<String> {
    modules.pairs().into_iter().map(|name| name.to_string()).collect()
}

impl Case {
    /// The case with another text for its input, if that fails in the same way.
    pub fn with_text(&self, text: Vec<u8>) -> Result<Option<Self>> {
        Ok(self.retried(text)?.filter(|case| case.failure.kind() == self.failure.kind()))
    }

    fn retried(&self, text: Vec<u8>) -> Result<Option<Self>> {
        let Ok(input) = optimizer::read(&self.input.source.name, text) else { return Ok(None) };
        self.checker.case(input, self.failure.function())
    }

    /// Drops the functions that the failing one does not use, if the failure does not need them either.
    pub fn alone(self) -> Result<Self> {
        let Some(function) = self.failure.function() else { return Ok(self) };
        let alone = self.retried(excerpt::around(&self.input, &[function.into()]))?;
        Ok(alone.filter(|alone| alone.failure.is_like(&self.failure)).unwrap_or(self))
    }

    /// Leaves undef out of the inputs, and then poison too, as far as a counterexample remains.
    pub fn narrowed(mut self) -> Self {
        let Some(output) = self.failure.output().cloned() else { return self };
        for poison_inputs in [self.checker.settings.poison_inputs, false] {
            let settings = Settings { undef_inputs: false, poison_inputs, ..self.checker.settings.clone() };
            if !self.checker.settings.undef_inputs && self.checker.settings.poison_inputs == poison_inputs {
                continue;
            }
            let checker = Checker { settings, ..self.checker.clone() };
            match checker.judge(&self.input, Ok(output.clone()), self.failure.function()) {
                Checked::Failed(failure) => (self.checker, self.failure) = (checker, failure),
                Checked::Passed(..) => break,
            }
        }
        self
    }
}

/// How many times a module spells out a constant such as `undef`.
pub fn mentions(module: &Module, wanted: &Constant) -> usize {
    let mut count = 0;
    for operand in module.globals.iter().flat_map(excerpt::operands) {
        operand.for_each_constant(&mut |_, constant| count += usize::from(constant == wanted));
    }
    count
}
