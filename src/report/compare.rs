//! The verdict of a comparison.

use serde_json::{Value, json};

use crate::compare::Comparison;
use crate::syntax::print_name;

/// `replay_command` is the command that lacks only the witness.
pub fn text(comparison: &Comparison, replay_command: &str) -> String {
    let Comparison { before, verdict, reason, counterexample, coverage, .. } = comparison;
    let mut text = format!("{}: {verdict}: {reason}\n  {coverage:?}\n", print_name("@", before));
    if let Some(found) = counterexample {
        text += &format!("  {:?}\n  {replay_command} {}\n", found.refutation, found.witness);
    }
    text
}

pub fn json(comparison: &Comparison) -> Value {
    let Comparison { before, after, verdict, reason, counterexample, coverage } = comparison;
    json!({
        "name": before,
        "after": after,
        "verdict": verdict,
        "reason": reason,
        "mismatch": counterexample.as_ref().map(|found| found.kind),
        "witness": counterexample.as_ref().map(|found| &found.witness),
        "coverage": {
            "inputs": coverage.inputs,
            "undefined": coverage.undefined,
            "undecided": coverage.undecided,
            "doubt": coverage.doubt,
            "unproved": coverage.unproved,
        },
    })
}
