//! The inputs that ran out of steps, which get more as the search goes on.

use std::collections::BTreeMap;

use crate::compare::input::{Given, Input};

/// So many are kept for each length that their loops seem to have.
const INPUTS_PER_LENGTH: usize = 3;
/// What a round of a loop is taken to need at most.
const STEPS_PER_ROUND: u64 = 64;
/// Each attempt at an input has at least so many times the steps of the last.
const GROWTH: u64 = 8;

pub struct LongRun {
    pub input: Input,
    pub steps: u64,
    /// What it will cost if it uses them all.
    pub work: u64,
    pub length: u32,
}

/// By the bits in the number of rounds. Each length gets the same work, so that the long ones cannot starve the short.
#[derive(Default)]
pub struct Postponed(BTreeMap<u32, Length>);

#[derive(Default)]
struct Length {
    runs: Vec<LongRun>,
    spent: u64,
}

impl Postponed {
    /// The input has used `steps` and cost `work`.
    pub fn add(&mut self, input: &Input, steps: u64, work: u64) {
        let length = length(input, steps);
        let more = (STEPS_PER_ROUND << length).max(steps.saturating_mul(GROWTH));
        let runs = &mut self.0.entry(length).or_default().runs;
        if runs.len() < INPUTS_PER_LENGTH {
            runs.push(LongRun {
                input: input.clone(),
                steps: more,
                work: work.saturating_mul(more / steps.max(1)),
                length,
            });
        }
    }

    /// The next, unless its length would then have cost more than `most`.
    pub fn take(&mut self, most: u64) -> Option<LongRun> {
        let cost = |length: &Length| Some(length.spent.saturating_add(length.runs.last()?.work / 2));
        let waiting = self.0.values_mut().filter(|length| cost(length).is_some_and(|cost| cost <= most));
        waiting.min_by_key(|length| cost(length))?.runs.pop()
    }

    pub fn charge(&mut self, length: u32, work: u64) {
        self.0.entry(length).or_default().spent += work;
    }
}

/// The least number of the input that a loop could still be counting to is taken for its bound.
fn length(input: &Input, steps: u64) -> u32 {
    let sizes = input.data().filter_map(|datum| match &datum.value {
        Given::Bits(bits) if datum.float.is_none() => Some(bits.to_i64()?.unsigned_abs()),
        _ => None,
    });
    let least = (steps / STEPS_PER_ROUND).max(1);
    let bound = sizes.filter(|size| *size >= least).min().unwrap_or(least * GROWTH);
    // A number that large is more likely to have no part in the loop than to bound one that can be run.
    if bound >> 24 == 0 { bound.ilog2() + 1 } else { (least * GROWTH * GROWTH).ilog2().min(40) }
}
