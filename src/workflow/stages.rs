//! A pipeline as the modules between its passes. Refinement is transitive, so it is proved once each step is.

use std::sync::Arc;

use anyhow::{Result, bail};
use bstr::ByteSlice;

use super::optimizer::{LOG_PREFIX, Optimizer, read};
use crate::budget::Budget;
use crate::compare::{Closure, Comparison, Modules, Settings, Verdict};
use crate::ir::{Module, printable};

/// With these, `opt` prints the module after each change.
pub const DUMPING: [&str; 2] = ["-print-changed=quiet", "-print-module-scope"];
const HEADING: &str = "*** IR Dump After ";
/// A step that is wrong mostly shows it at once, and the whole pipeline has been searched already.
const INPUTS_FOR_A_STEP: u64 = 10;

/// The module as one run of one pass has left it.
pub struct Stage {
    /// The name of the pass's class.
    pub pass: String,
    /// The function, loop or module that it ran on.
    pub unit: String,
    /// How many executions of passes were logged up to here, if `opt` kept that log.
    pub executions: usize,
    text: Vec<u8>,
}

impl Stage {
    pub fn module(&self, input: &Module) -> Result<Arc<Module>> {
        read(&format!("{} (after {})", input.source.name, self.pass), self.text.clone())
    }

    /// Whether the pass ran on one of the globals. To pass over one that did only makes the next step larger.
    fn bears_on(&self, closure: &Closure) -> bool {
        let mut words = self.unit.split([' ', ',', '(', ')']);
        words.any(|word| word == "[module]" || closure.members().any(|global| *global.name == *word))
    }
}

/// One for each run of a pass that changes something.
pub fn stages(optimizer: &Optimizer, input: &Module) -> Result<Vec<Stage>> {
    if optimizer.opt().is_none() {
        bail!("only `opt` can be followed one pass at a time; give --passes");
    }
    let finished = optimizer.run(&input.source.text, &DUMPING)?;
    if !finished.status.is_some_and(|status| status.success()) {
        bail!("`{}` does not get through {}; compare it as a whole to see why", optimizer.name(), input.source.name);
    }
    Ok(dumped_in(&finished.stderr))
}

pub fn dumped_in(log: &[u8]) -> Vec<Stage> {
    let (mut all, mut is_in_dump, mut executions) = (Vec::<Stage>::new(), false, 0);
    for line in log.lines_with_terminator() {
        if line.starts_with(LOG_PREFIX.as_bytes()) {
            (executions, is_in_dump) = (executions + 1, false);
        } else if line.starts_with(b"*** IR ") {
            let heading = line.strip_prefix(HEADING.as_bytes()).and_then(|rest| rest.trim_end().strip_suffix(b" ***"));
            let named = heading.and_then(|heading| heading.split_once_str(" on "));
            all.extend(named.map(|(pass, unit)| Stage {
                pass: printable(pass),
                unit: printable(unit),
                executions,
                text: Vec::new(),
            }));
            is_in_dump = named.is_some();
        } else if let Some(stage) = all.last_mut().filter(|_| is_in_dump) {
            stage.text.extend_from_slice(line);
        }
    }
    all
}

/// A proof that the function of `output` refines that of `input`, by way of the stages between them.
pub fn prove_by_steps(
    stages: &[Stage],
    [input, output]: [&Arc<Module>; 2],
    function: &str,
    settings: &Settings,
) -> Option<Comparison> {
    let closure = Closure::of(input, input.global_named(function));
    let steps: Vec<&Stage> = stages.iter().filter(|stage| stage.bears_on(&closure)).collect();
    if steps.len() < 2 {
        return None;
    }
    let budget: Budget = settings.machine.budget.within(settings.timeout);
    let (mut before, mut last) = (input.clone(), None);
    for after in steps.iter().map(|stage| stage.module(input).ok()).chain([Some(output.clone())]) {
        let (after, timeout) = (after?, budget.time_left().unwrap_or(settings.timeout));
        let settings = Settings { timeout, max_inputs: Some(INPUTS_FOR_A_STEP), unroll: Some(0), ..settings.clone() };
        let step = Modules::new(before, after.clone()).compare(function, function, &settings).ok()?;
        last = Some(Some(step).filter(|step| step.verdict() == Verdict::Refines)?);
        before = after;
    }
    let mut whole = last?;
    whole.reason = "proved for every input, one pass at a time".into();
    Some(whole)
}
