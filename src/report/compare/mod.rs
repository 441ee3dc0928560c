//! The report of a comparison.

mod account;
mod checked;
mod clues;
mod coverage;
mod input;
mod names;
mod narrator;
mod sampled;
mod sets;
mod test;

pub use account::Account;
pub use checked::Checked;
pub use names::Names;
pub use sampled::sampled;
use serde_json::{Value, json};
pub use test::test;

use crate::compare::Comparison;
use crate::ir::printable;
use crate::syntax::{demangled, readable_name};

/// A counterexample is run again when this is made, so one serves for both forms.
pub struct Report<'a> {
    comparison: &'a Comparison,
    account: Option<Account>,
}

impl<'a> Report<'a> {
    pub fn new(comparison: &'a Comparison) -> Self {
        Self { comparison, account: comparison.counterexample().map(Account::of) }
    }

    /// `replay_command` is the command that lacks only the witness.
    pub fn text(&self, replay_command: &str) -> String {
        let mut lines = vec![self.heading()];
        match self.account.as_ref().zip(self.comparison.counterexample()) {
            Some((account, found)) => {
                lines.extend(account.lines());
                lines.extend(section("To repeat it:", [format!("{replay_command} {}", found.witness)]));
            }
            None => lines.extend(indented(coverage::lines(self.comparison))),
        }
        lines.join("\n") + "\n"
    }

    /// For a comparison that no `--replay` repeats.
    pub fn text_without_witness(&self) -> String {
        [self.heading()]
            .into_iter()
            .chain(self.account.iter().flat_map(Account::lines))
            .map(|line| line + "\n")
            .collect()
    }

    fn heading(&self) -> String {
        let Comparison { before, after, reason, .. } = self.comparison;
        let verdict = self.comparison.verdict();
        let other = if before == after { String::new() } else { format!(" -> {}", readable_name(after)) };
        format!("{}{other}: {verdict}: {}", readable_name(before), printable(reason.as_bytes()))
    }

    pub fn json(&self) -> Value {
        let Comparison { before, after, reason, coverage, .. } = self.comparison;
        let mut report =
            json!({"name": before, "after": after, "verdict": self.comparison.verdict(), "reason": reason});
        if let Some(readable) = demangled(before) {
            report["demangled"] = readable.into();
        }
        if let Some((account, found)) = self.account.as_ref().zip(self.comparison.counterexample()) {
            (report["mismatch"], report["witness"]) = (json!(found.kind), json!(found.witness));
            report["counterexample"] = account.json();
        }
        report["coverage"] = coverage::json(coverage);
        report
    }
}

pub fn text(comparison: &Comparison, replay_command: &str) -> String {
    Report::new(comparison).text(replay_command)
}

pub fn json(comparison: &Comparison) -> Value {
    Report::new(comparison).json()
}

fn indented(lines: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("  {line}"))
}

/// After an empty line. It is nothing if there are no lines.
fn section(heading: &str, lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let lines: Vec<_> = indented(lines).collect();
    if lines.is_empty() { lines } else { [vec![String::new(), heading.into()], lines].concat() }
}

/// The first few items, and a word on how many there were besides.
fn capped(items: impl ExactSizeIterator<Item = String>, most: usize, noun: &str) -> Vec<String> {
    let shown = if items.len() == most + 1 { most + 1 } else { most };
    let hidden = items.len().saturating_sub(shown);
    let rest = (hidden > 0).then(|| format!("and {}", super::counted(hidden, &format!("more {noun}"))));
    items.take(shown).chain(rest).collect()
}
