//! Runs a test as `mayhap run` would, to see that it shows a difference and to say what it prints.

use std::sync::Arc;

use bstr::ByteSlice;

use super::program::Text;
use crate::budget::{Budget, Limit};
use crate::compare::{Counterexample, Side};
use crate::explore::{Call, Sampler};
use crate::host::Setup;
use crate::ir::printable;
use crate::lower::Target;
use crate::machine::{Ending, Event, Options};
use crate::report::compare::capped;
use crate::rules::Semantics;
use crate::solver::Solver;
use crate::stop::Cut;
use crate::syntax::parse;
use crate::verify::{Check, verify};

const MAX_STEPS: u64 = 1 << 20;
/// How many runs a test that makes choices gets to show a difference.
const SEEDS: usize = 64;
const MAX_LINES: usize = 24;
const NO_DIFFERENCE: &str = "the difference rests on something that a program cannot set up or print, \
    such as an exact address, a volatile access, or a promise about unknown code";

/// What one side did.
#[derive(PartialEq)]
struct Transcript {
    output: Vec<u8>,
    /// Nothing if it came back to `main`.
    stop: Option<Ending>,
}

struct Trial {
    call: Call,
    options: Options,
    runs_one_side: bool,
    has_choices: bool,
    /// Of all the runs so far.
    steps: u64,
}

/// The lines that say how to run the test, and what comes of it.
pub fn run(found: &Counterexample, text: &Text) -> Result<Vec<String>, String> {
    let inexpressible = |message: &str| {
        format!("the two sides and their input do not fit in one module ({})", printable(message.as_bytes()))
    };
    let module = parse("test", text.module.as_str()).map_err(|error| inexpressible(&error.to_string()))?;
    if let Some(violation) = verify(&module, &Check::WELL_FORMED).first() {
        return Err(inexpressible(&violation.diagnostic.message));
    }
    let (main, vscale) = (module.global_named("main").ok_or("the test has no `main`")?, found.pair.vscale());
    let call = Call::new(vec![Arc::new(module)], main, None, Target { vscale, ..Target::default() });
    let semantics = found.options(Side::Before).semantics;
    let options = Options { semantics, budget: Budget::default().search_steps(MAX_STEPS), ..Options::default() };
    let call = call.map_err(|error| inexpressible(&error.to_string()))?;
    let mut trial = Trial { call, options, runs_one_side: text.runs_one_side, has_choices: false, steps: 0 };
    let mut runs = vec![trial.sides(0)];
    while trial.has_choices && trial.steps < MAX_STEPS && runs.len() < SEEDS {
        runs.push(trial.sides(runs.len() as u64));
    }
    // What AFTER does often and BEFORE was never seen to do is the likeliest to be the offending outcome.
    let shows_difference = |[before, after]: &[Transcript; 2]| {
        !matches!(before.stop, Some(Ending::Ub(_) | Ending::Cut(_)))
            && !matches!(after.stop, Some(Ending::Cut(_)))
            && runs.iter().all(|[before, _]| before != after)
    };
    let frequency = |seed: &usize| runs.iter().filter(|[_, after]| *after == runs[*seed][1]).count();
    let seed = (0..runs.len()).rev().filter(|seed| shows_difference(&runs[*seed])).max_by_key(frequency);
    let seed = seed.ok_or(NO_DIFFERENCE)?;
    Ok(trial.instructions(seed as u64, vscale, runs.swap_remove(seed)))
}

impl Trial {
    fn execute(&mut self, seed: u64, arguments: &[&str]) -> Transcript {
        let setup = Setup::new(arguments.iter().map(|own| own.as_bytes().to_vec()).collect(), Some(Vec::new()));
        let subject = self.call.whole(Options { layout_seed: seed, setup: Arc::new(setup), ..self.options.clone() });
        let execution = subject.start(&mut Sampler::new(seed), &mut Solver::default()).finish();
        self.steps += execution.steps;
        self.has_choices |= execution.record.choice_count > 0;
        let output = execution
            .record
            .events
            .iter()
            .flat_map(|own| if let Event::Output(_, bytes) = own { &bytes[..] } else { &[] });
        let stop = match execution.ending {
            Ending::Exit(0) => None,
            Ending::Cut(Cut::Limit(Limit::SearchSteps)) => Some(Ending::Diverge),
            ending => Some(ending),
        };
        Transcript { output: output.copied().collect(), stop }
    }

    fn sides(&mut self, seed: u64) -> [Transcript; 2] {
        let [old, new] = Side::BOTH.map(|side| format!("{side}:\n"));
        let mut before = self.execute(seed, &["test"]);
        let mut after = match before.output.find(&new) {
            Some(start) if !self.runs_one_side => {
                Transcript { output: before.output.split_off(start), stop: before.stop.take() }
            }
            _ => self.execute(seed, &["test", "after"]),
        };
        for (transcript, heading) in [(&mut before, old), (&mut after, new)] {
            transcript.output.drain(..heading.len().min(transcript.output.len()));
        }
        [before, after]
    }

    fn instructions(&self, seed: u64, vscale: u32, sides: [Transcript; 2]) -> Vec<String> {
        let options =
            [(seed != 0).then(|| format!(" --seed {seed}")), (vscale != 1).then(|| format!(" --vscale {vscale}"))];
        let command = format!("mayhap run THIS-FILE{}", options.into_iter().flatten().collect::<String>());
        let mut lines = vec![match self.runs_one_side {
            true => format!("`{command}` runs BEFORE, and with `-- after` added it runs AFTER:"),
            false => format!("`{command}` runs both sides:"),
        }];
        for (side, Transcript { output, stop }) in Side::BOTH.into_iter().zip(sides) {
            let printed: Vec<_> =
                output.lines().map(|line| format!("  {}", crate::report::shorten(&printable(line), 200))).collect();
            lines.push(format!("  {side}:"));
            lines.extend(capped(printed.into_iter(), MAX_LINES, "line"));
            lines.extend(stop.map(|ending| match ending {
                Ending::Ub(rule) => format!("    (it stops with undefined behavior: {rule})"),
                Ending::Exit(status) => format!("    (it exits with status {status})"),
                Ending::Diverge => "    (it does not end)".into(),
                _ => "    (it traps)".into(),
            }));
        }
        let notes = [
            self.has_choices.then_some("That is one sample of the choices, and by itself it proves nothing."),
            (self.options.semantics != Semantics::default()).then_some("Give it the semantics that `compare` had."),
        ];
        lines.extend(notes.into_iter().flatten().map(String::from));
        lines
    }
}
