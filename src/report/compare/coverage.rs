//! What a search that gave neither a proof nor a counterexample went through.

use serde_json::{Value, json};

use super::capped;
use crate::compare::{Blocks, Comparison, Coverage, Share, Side, Verdict};
use crate::ir::{Name, printable};
use crate::report::counted;
use crate::syntax::print_name;

const MAX_BLOCKS: usize = 12;

pub fn lines(comparison: &Comparison) -> Vec<String> {
    let coverage = &comparison.coverage;
    let Coverage { inputs, undefined, undecided, doubt, unproved, blocks, changes, .. } = coverage;
    if comparison.verdict() == Verdict::Refines || *inputs == 0 {
        return Vec::new();
    }
    let (tried, matched) = (counted(*inputs, "input"), coverage.matched());
    let mut lines = vec![format!("{tried} tried: {matched} matched, {undefined} UB in BEFORE, {undecided} undecided")];
    let reason = |label: &str, reason: &Option<String>| {
        let new = reason.as_ref().filter(|reason| **reason != comparison.reason);
        new.map(|reason| format!("{label}: {}", printable(reason.as_bytes())))
    };
    lines.extend(reason("the first undecided", doubt));
    lines.extend(reason("no proof", unproved));
    if matched > 0 && blocks[0].total > 0 {
        let share = |own: &Blocks| format!("{} of {}", own.total - own.missed.len(), own.total);
        lines.push(format!("checked: {}", Share::of(changes)));
        let missed: Vec<_> = changes
            .iter()
            .flat_map(|own| own.missed.iter().map(|block| (own.function.clone(), block.clone())))
            .collect();
        let names = capped(missed.iter().map(|missed| block(missed, &comparison.after)), MAX_BLOCKS, "block");
        lines.extend((!names.is_empty()).then(|| format!("changed and not checked: {}", names.join(", "))));
        lines.push(format!("blocks reached: {} in BEFORE, {} in AFTER", share(&blocks[0]), share(&blocks[1])));
        for ((side, own), root) in Side::BOTH.into_iter().zip(blocks).zip([&comparison.before, &comparison.after]) {
            let names = capped(own.missed.iter().map(|missed| block(missed, root)), MAX_BLOCKS, "block");
            lines.extend((!names.is_empty()).then(|| format!("never reached in {side}: {}", names.join(", "))));
        }
    }
    lines
}

fn block((function, block): &(Name, Name), root: &Name) -> String {
    let owner =
        if function == root { String::new() } else { format!(" of {}", crate::syntax::readable_name(function)) };
    print_name("%", block) + &owner
}

pub fn json(coverage: &Coverage) -> Value {
    let Coverage { inputs, undefined, undecided, doubt, unproved, blocks, changes, .. } = coverage;
    let [before, after] = blocks.each_ref().map(|Blocks { total, missed }| {
        let missed = missed.iter().map(|(function, block)| json!({"function": function, "block": block}));
        json!({"total": total, "missed": missed.collect::<Vec<_>>()})
    });
    let missed =
        changes.iter().flat_map(|own| own.missed.iter().map(|block| json!({"function": own.function, "block": block})));
    json!({
        "inputs": inputs,
        "undefined": undefined,
        "undecided": undecided,
        "doubt": doubt,
        "unproved": unproved,
        "changed": {"total": Share::of(changes).total, "missed": missed.collect::<Vec<_>>()},
        "blocks": {"before": before, "after": after},
    })
}
