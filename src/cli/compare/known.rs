//! Sets aside the counterexamples that show only known bugs.

use std::sync::Arc;

use anyhow::Result;
use serde_json::json;

use super::results::{Row, What};
use super::sides::Sides;
use crate::compare::{Comparison, Settings};
use crate::ir::printable;
use crate::workflow::check::{Case, Checker, Failure};
use crate::workflow::known::{KnownBugs, Sifted};
use crate::workflow::optimizer::Optimizer;

pub struct Sieve<'a> {
    pub bugs: &'a KnownBugs,
    pub sides: &'a Sides,
    pub optimizer: &'a Optimizer,
    pub settings: &'a Settings,
}

impl Sieve<'_> {
    /// `row` reports the counterexample that `comparison` holds.
    pub fn sift(&self, comparison: Comparison, row: &mut Row) -> Result<()> {
        let What::Compared(compared) = &mut row.what else { return Ok(()) };
        let checker = Checker::new(self.optimizer.clone(), self.settings.clone());
        let failure = Failure::Miscompilation { output: self.sides.after.clone(), comparison: Arc::new(comparison) };
        match self.bugs.sift(Case { checker, input: self.sides.before.clone(), failure })? {
            Sifted::Known(name) => {
                row.json["known"] = json!(name);
                row.reason = format!("known bug: {}", printable(name.as_bytes()));
                compared.known = Some(name);
                // Its page and its test would be taken for those of a new one.
                (compared.section, compared.test) = (None, None);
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
