//! Runs one batch through the optimizer, and classifies what fails.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::journal::{Class, Finding, Record};
use super::source::Batch;
use crate::compare::{Modules, Verdict};
use crate::ir::Module;
use crate::workflow::blame::Needs;
use crate::workflow::check::{self, Case, Checked, Checker, Failure};
use crate::workflow::excerpt;
use crate::workflow::known::{KnownBugs, Sifted};
use crate::workflow::optimizer::{self, Refusal};

/// The kind of finding that is a fault of this program.
pub const INTERNAL_ERROR: &str = "internal-error";

/// Adds the results to `record`.
pub fn run(checker: &Checker, known: &KnownBugs, batch: &Batch, record: &mut Record) -> Result<()> {
    let Batch { module, functions } = batch;
    let result = checker.optimizer.optimize(module);
    let is_at_fault = result.as_ref().map_or_else(|error| error.is::<Refusal>(), Result::is_err);
    if let Some(functions) = functions.as_ref().filter(|functions| is_at_fault && functions.len() > 1) {
        let told = (record.findings.len(), record.tally.refused);
        for half in functions.chunks(functions.len().div_ceil(2)) {
            run(checker, known, &Batch { module: part(module, half), functions: Some(half.into()) }, record)?;
        }
        // Unless only the functions together break the optimizer, the halves have told the story.
        if told != (record.findings.len(), record.tally.refused) {
            return Ok(());
        }
    }
    let failed = |failure| Case { checker: checker.persistent(), input: module.clone(), failure };
    match result {
        Err(refusal) if is_at_fault => {
            record.tally.refused += 1;
            record.refusal.get_or_insert(refusal.to_string());
        }
        Err(error) => return Err(error),
        Ok(Err(breakdown)) => record.findings.push(classify(failed(Failure::Breakdown(breakdown)), known)?),
        Ok(Ok(output)) => {
            let modules = Modules::new(module.clone(), output.clone());
            for function in functions.clone().unwrap_or_else(|| check::names(&modules)) {
                let check = || match checker.compare(&modules, &output, &function) {
                    Checked::Passed(verdict, _) => Ok(Ok(verdict)),
                    Checked::Failed(failure) => classify(failed(failure), known).map(Err),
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

fn classify(case: Case, known: &KnownBugs) -> Result<Finding> {
    let (mut name, mut entry) = (None, None);
    let (class, case) = match known.sift(case.clone())? {
        Sifted::Known(known) => {
            name = Some(known);
            (Class { needs: None, pass: None, kind: case.failure.kind() }, case.alone()?)
        }
        Sifted::New(new) => {
            let blame = new.blame;
            entry = new.entry;
            let (pass, kind) = (blame.pass().map(Into::into), blame.isolated().failure.kind());
            (Class { needs: Needs::of(&blame.case), pass, kind }, blame.case)
        }
    };
    let (function, reason) = (case.failure.function().map(Into::into), case.failure.reason().into());
    Ok(Finding { class, function, reason, input: text(&case.input), known: name, entry })
}

/// A campaign that ended at a panic could never be resumed past it.
fn internal_error(module: &Arc<Module>, function: &str) -> Finding {
    Finding {
        class: Class { needs: None, pass: None, kind: INTERNAL_ERROR.into() },
        function: Some(function.into()),
        reason: "mayhap panicked on this function; please report that to mayhap".into(),
        input: text(&part(module, &[function.into()])),
        known: None,
        entry: None,
    }
}
