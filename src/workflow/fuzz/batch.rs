//! Runs one batch through the optimizer, and classifies what fails.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::journal::{Class, Finding, Needs, Record};
use super::source::Batch;
use crate::compare::{Modules, Verdict};
use crate::ir::{Constant, Module};
use crate::workflow::bisect::bisect;
use crate::workflow::check::{self, Case, Checked, Checker, Failure, mentions};
use crate::workflow::excerpt;
use crate::workflow::optimizer::{self, Refusal};

/// The kind of finding that is a fault of this program.
pub const INTERNAL_ERROR: &str = "internal-error";

/// Adds the results to `record`.
pub fn run(checker: &Checker, batch: &Batch, record: &mut Record) -> Result<()> {
    let Batch { module, functions } = batch;
    let result = checker.optimizer.optimize(module);
    let is_at_fault = result.as_ref().map_or_else(|error| error.is::<Refusal>(), Result::is_err);
    if let Some(functions) = functions.as_ref().filter(|functions| is_at_fault && functions.len() > 1) {
        let known = (record.findings.len(), record.tally.refused);
        for half in functions.chunks(functions.len().div_ceil(2)) {
            run(checker, &Batch { module: part(module, half), functions: Some(half.into()) }, record)?;
        }
        // Unless only the functions together break the optimizer, the halves have told the story.
        if known != (record.findings.len(), record.tally.refused) {
            return Ok(());
        }
    }
    let failed = |failure| Case { checker: checker.persistent(), input: module.clone(), failure };
    match result {
        Err(_) if is_at_fault => record.tally.refused += 1,
        Err(error) => return Err(error),
        Ok(Err(breakdown)) => record.findings.push(classify(failed(Failure::Breakdown(breakdown)))?),
        Ok(Ok(output)) => {
            let modules = Modules::new(module.clone(), output.clone());
            for function in functions.clone().unwrap_or_else(|| check::names(&modules)) {
                let check = || match checker.compare(&modules, &output, &function) {
                    Checked::Passed(verdict, _) => Ok(Ok(verdict)),
                    Checked::Failed(failure) => classify(failed(failure)).map(Err),
                };
                let checked = catch_unwind(AssertUnwindSafe(check));
                match checked.unwrap_or_else(|_| Ok(Err(internal_error(module, &function))))? {
                    Ok(Verdict::Refines) => record.tally.refines += 1,
                    Ok(Verdict::Tested) => record.tally.tested += 1,
                    Ok(_) => record.tally.inconclusive += 1,
                    Err(finding) => record.findings.push(finding),
                }
                ensure!(!checker.optimizer.budget.is_interrupted(), "interrupted");
            }
        }
    }
    Ok(())
}

fn part(module: &Arc<Module>, functions: &[String]) -> Arc<Module> {
    optimizer::read(&module.source.name, excerpt::around(module, functions)).unwrap_or_else(|_| module.clone())
}

fn text(module: &Module) -> String {
    String::from_utf8_lossy(&module.source.text).into()
}

fn classify(case: Case) -> Result<Finding> {
    let case = case.alone()?.narrowed();
    let settings = &case.checker.settings;
    let needs = match settings.undef_inputs || mentions(&case.input, &Constant::Undef) > 0 {
        true => Some(Needs::Undef),
        false => settings.poison_inputs.then_some(Needs::Poison),
    };
    // A failure that does not repeat is a finding all the same.
    let guilty = case.checker.optimizer.opt().and_then(|_| bisect(&case, Duration::ZERO).ok());
    let isolated = guilty.as_ref().and_then(|guilty| guilty.isolated.as_ref());
    let failure = &isolated.unwrap_or(&case).failure;
    let (kind, reason) = (failure.kind(), failure.reason().into());
    let class = Class { needs: failure.output().and(needs), pass: guilty.map(|guilty| guilty.pass), kind };
    Ok(Finding { class, function: case.failure.function().map(Into::into), reason, input: text(&case.input) })
}

/// A campaign that ended at a panic could never be resumed past it.
fn internal_error(module: &Arc<Module>, function: &str) -> Finding {
    Finding {
        class: Class { needs: None, pass: None, kind: INTERNAL_ERROR.into() },
        function: Some(function.into()),
        reason: "mayhap panicked on this function; please report that to mayhap".into(),
        input: text(&part(module, &[function.into()])),
    }
}
