//! What `run --stats` shows: the steps, and those that left the fast path, by cause.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::{Value, json};

use super::outcomes::site_json;
use super::{counted, place};
use crate::lower::{Program, Site, SymbolId};
use crate::machine::{Detour, Detours};

/// The text leaves out the causes after so many.
const SHOWN_CAUSES: usize = 12;

pub struct Statistics {
    steps: u64,
    /// The commonest first.
    causes: Vec<Cause>,
}

struct Cause {
    detour: Detour,
    steps: u64,
    /// The operation that has the most of them.
    site: Site,
}

impl Statistics {
    pub fn new(steps: u64, detours: &Detours) -> Self {
        let mut counts: Vec<_> = detours.iter().collect();
        counts.sort_by_key(|&(key, steps)| (Reverse(steps), key));
        let mut causes = BTreeMap::new();
        for (&(detour, site), steps) in counts {
            causes.entry(detour).or_insert(Cause { detour, steps: 0, site }).steps += steps;
        }
        let mut causes: Vec<Cause> = causes.into_values().collect();
        causes.sort_by_key(|cause| Reverse(cause.steps));
        Self { steps, causes }
    }

    fn general_steps(&self) -> u64 {
        self.causes.iter().map(|cause| cause.steps).sum()
    }

    pub fn text(&self, program: &Program) -> String {
        let share = |steps: u64| 100.0 * steps as f64 / self.steps.max(1) as f64;
        let general = self.general_steps();
        let mut text =
            format!("{}, of which {general} ({:.3}%) left the fast path", counted(self.steps, "step"), share(general));
        for cause in self.causes.iter().take(SHOWN_CAUSES) {
            let callee = cause.callee().map(|symbol| format!(" {}", place::name(program, symbol))).unwrap_or_default();
            let (steps, most) = (cause.steps, place::line(program, cause.site));
            _ = write!(text, "\n{steps:>12} {:>7.3}%  {}{callee}, most at {most}", share(steps), cause.detour);
        }
        if let Some(others @ 1..) = self.causes.len().checked_sub(SHOWN_CAUSES) {
            _ = write!(text, "\n  … {}", counted(others, "rarer cause"));
        }
        text
    }

    pub fn json(&self, program: &Program) -> Value {
        let cause = |cause: &Cause| {
            json!({
                "cause": cause.detour.to_string(),
                "callee": cause.callee().map(|symbol| &program.global(symbol).name),
                "steps": cause.steps,
                "most_at": site_json(program, cause.site),
            })
        };
        json!({"general_steps": self.general_steps(), "causes": self.causes.iter().map(cause).collect::<Value>()})
    }
}

impl Cause {
    fn callee(&self) -> Option<SymbolId> {
        if let Detour::LibraryCall(symbol) = self.detour { Some(symbol) } else { None }
    }
}
