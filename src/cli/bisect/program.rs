//! Bisecting a whole program: is it the program's UB, or the optimizer?

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use crate::compare::{Settings, Verdict};
use crate::explore::origin::Scene;
use crate::explore::{Call, Sampler};
use crate::host::{Guest, Setup};
use crate::ir::{GlobalId, Module};
use crate::lower::Target;
use crate::machine::{Ending, Options};
use crate::report::SCHEMA;
use crate::report::run::Report;
use crate::report::ub::Causes;
use crate::solver::Solver;

/// For one run, unless a time is given.
pub const TIMEOUT: Duration = Duration::from_secs(120);

/// Why the optimizer cannot be blamed for anything that the program does.
pub struct Obstacle {
    pub text: String,
    pub json: Value,
}

/// The index of the module that defines it, and its id there.
pub fn find_main(modules: &[Arc<Module>]) -> Option<(usize, GlobalId)> {
    let defined = |module: &Module| module.global_named("main").filter(|&id| module.global(id).is_defined());
    modules.iter().enumerate().find_map(|(index, module)| Some((index, defined(module)?)))
}

pub fn setup(first: &Path, arguments: &[OsString]) -> Arc<Setup> {
    let argv = [first.into()].into_iter().chain(arguments.iter().cloned());
    Arc::new(Setup::new(argv.map(OsString::into_encoded_bytes).collect(), None))
}

/// Runs it once, before any pass.
pub fn obstacle(modules: &[Arc<Module>], settings: &Settings, target: Target) -> Result<Option<Obstacle>> {
    let Some((index, main)) = find_main(modules) else { return Ok(None) };
    let mut modules = modules.to_vec();
    modules[..=index].rotate_right(1);
    let call = Call::new(modules, main, None, target)?;
    let subject = call.whole(Options {
        budget: settings.machine.budget.within(settings.timeout),
        layout_seed: settings.seed,
        records_choices: false,
        plain: true,
        ..settings.machine.clone()
    });
    let (mut sampler, mut solver) = (Sampler::new(settings.seed), Solver::new(subject.options.budget));
    let mut machine = subject.start(&mut sampler, &mut solver);
    let ending = loop {
        machine.run(u64::MAX);
        if let Some(ending) = machine.ending() {
            break ending.clone();
        }
    };
    let causes =
        Causes { misuse: machine.state().misuse().cloned(), history: None, types: machine.type_conflict().cloned() };
    let mut scene = Scene::of(subject.program, &machine);
    let reason = match ending {
        Ending::Ub(_) => {
            scene.trace(&subject, &mut Sampler::new(settings.seed));
            "the program has undefined behavior before any pass has run, so the optimizer is not to blame"
        }
        Ending::Cut(_) => "the program could not be run to its end, so no pass was checked",
        _ => return Ok(None),
    };
    let Report { messages, json: run, .. } = Report::new(&subject, &ending, &scene, &causes);
    let verdict = Verdict::Inconclusive;
    Ok(Some(Obstacle {
        text: format!("{reason}\n\n{}", messages.join("\n")),
        json: json!({"schema": SCHEMA, "pass": null, "function": null, "verdict": verdict, "reason": reason, "run": run}),
    }))
}
