//! What a failure is put down to: a pass, and the kind of input that it needs.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::bisect::{Guilty, bisect};
use super::check::{Case, mentions};
use crate::ir::Constant;

/// What a failure does not show without. Such findings are many and often known, and would bury the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Needs {
    /// Among the inputs.
    Poison,
    /// Among the inputs or the constants.
    Undef,
}

impl Needs {
    /// Of a case that has been narrowed.
    pub fn of(case: &Case) -> Option<Self> {
        let settings = case.failure.output().map(|_| &case.checker.settings)?;
        match settings.undef_inputs || mentions(&case.input, &Constant::Undef) > 0 {
            true => Some(Self::Undef),
            false => settings.poison_inputs.then_some(Self::Poison),
        }
    }
}

pub struct Blame {
    /// With only the functions that it needs, and the most ordinary inputs that show it.
    pub case: Case,
    /// Absent where the optimizer is not `opt`, or the failure did not repeat.
    guilty: Option<Guilty>,
}

impl Blame {
    pub fn of(case: Case) -> Result<Self> {
        let case = case.alone()?.narrowed();
        let guilty = case.checker.optimizer.opt().and_then(|_| bisect(&case).ok());
        Ok(Self { case, guilty })
    }

    pub fn pass(&self) -> Option<&str> {
        self.guilty.as_ref().map(|guilty| &*guilty.pass)
    }

    /// The case of the guilty pass alone, if that fails too.
    pub fn isolated(&self) -> &Case {
        self.guilty.as_ref().and_then(|guilty| guilty.isolated.as_ref()).unwrap_or(&self.case)
    }
}
