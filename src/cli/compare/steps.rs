//! `--each-pass`: each run of a pass that changes something is compared by itself.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::files::Files;
use crate::cli::input::Reader;
use crate::ir::Module;
use crate::workflow::stages::{Stage, stages};

/// One run of one pass.
pub struct Step {
    /// From 1.
    pub number: usize,
    input: Arc<Module>,
    stages: Arc<Vec<Stage>>,
}

impl Step {
    /// The module before it, and the one after.
    pub fn modules(&self) -> Result<(Arc<Module>, Arc<Module>)> {
        let before = self
            .number
            .checked_sub(2)
            .map_or(Ok(self.input.clone()), |index| self.stages[index].module(&self.input))?;
        Ok((before, self.stages[self.number - 1].module(&self.input)?))
    }

    pub fn label(&self) -> String {
        let Stage { pass, unit, .. } = &self.stages[self.number - 1];
        format!("step {}: {pass} on {unit}", self.number)
    }
}

/// The steps of each file, or only the one with this number.
pub fn of_each(all: Vec<Files>, only: Option<usize>, reader: &Reader) -> Result<Vec<Files>> {
    let mut steps = Vec::new();
    for files in all {
        let optimizer = files.optimizer.as_ref().context("--each-pass needs a pipeline; give --passes")?;
        let input = Arc::new(reader.verified(&files.before)?);
        let stages = Arc::new(stages(optimizer, &input)?);
        for number in (1..=stages.len()).filter(|number| only.is_none_or(|only| only == *number)) {
            let step = Some(Step { number, input: input.clone(), stages: stages.clone() });
            steps.push(Files {
                before: files.before.clone(),
                after: None,
                optimizer: Some(optimizer.clone()),
                is_lit_test: false,
                step,
            });
        }
    }
    ensure!(
        !steps.is_empty(),
        "{}",
        if only.is_some() { "the pipeline has no such step" } else { "no pass changes anything" }
    );
    Ok(steps)
}
