//! `--seeds`: many runs, up to the first that fails.

use std::ops::Range;

use anyhow::{Context, Result, ensure};

use crate::explore::Output;
use crate::report::counted;
use crate::report::run::Report;

pub fn parse(text: &str) -> Result<Range<u64>> {
    let (start, end) = text.split_once("..").context("it is not of the form A..B")?;
    let seeds = start.parse()?..end.parse()?;
    ensure!(!seeds.is_empty(), "it holds no seed, since B is left out");
    Ok(seeds)
}

/// The report and the output of the first run whose status is not zero, or else of the last.
pub fn first_failure(seeds: Range<u64>, run: impl Fn(u64) -> Result<(Report, Output)>) -> Result<(Report, Output)> {
    let mut seed = seeds.start;
    loop {
        let (mut report, output) = run(seed)?;
        let (has_failed, tried) = (report.status != 0, seed - seeds.start + 1);
        if has_failed || seed + 1 == seeds.end {
            report.json.extend([("seed".into(), seed.into()), ("seeds_tried".into(), tried.into())]);
            report.messages.push(match has_failed {
                true => format!("Seed {seed} fails with status {}. Repeat it with --seed {seed}", report.status),
                false => format!("None of {} failed. This was the output of the last", counted(tried, "seed")),
            });
            return Ok((report, output));
        }
        seed += 1;
    }
}
