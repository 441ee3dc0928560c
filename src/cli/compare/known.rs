//! Sets aside the counterexamples and breakdowns that show only known bugs.

use std::sync::Arc;

use anyhow::Result;
use serde_json::json;

use super::results::{Row, What};
use crate::compare::Settings;
use crate::ir::{Module, printable};
use crate::workflow::check::{Case, Checker, Failure};
use crate::workflow::known::{KnownBugs, Sifted};
use crate::workflow::optimizer::Optimizer;

pub struct Sieve<'a> {
    pub bugs: &'a KnownBugs,
    pub input: &'a Arc<Module>,
    pub optimizer: &'a Optimizer,
    pub settings: &'a Settings,
}

impl Sieve<'_> {
    /// `row` reports the failure.
    pub fn sift(&self, failure: Failure, row: &mut Row) -> Result<()> {
        let checker = Checker::new(self.optimizer.clone(), self.settings.clone());
        match self.bugs.sift(Case { checker, input: self.input.clone(), failure })? {
            Sifted::Known(name) => {
                row.json["known"] = json!(name);
                row.reason = format!("known bug: {}", printable(name.as_bytes()));
                row.known = Some(name);
                if let What::Compared(compared) = &mut row.what {
                    // Its page and its test would be taken for those of a new one.
                    (compared.section, compared.test) = (None, None);
                }
            }
            Sifted::New(new) => {
                let culprit = new.blame.pass().map(|pass| format!(" of {pass}")).unwrap_or_default();
                let beside = new.beside.map(|name| format!(", beside the known one `{}`", printable(name.as_bytes())));
                row.text +=
                    &format!("\nIt shows a bug{culprit} that is not in the list{}.\n", beside.unwrap_or_default());
                row.json["entry"] = json!(new.entry);
            }
        }
        Ok(())
    }
}
