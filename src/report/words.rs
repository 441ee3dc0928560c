//! Settings as the command-line words that give them, for replay commands and for the reducer's test.

use crate::compare::Settings;
use crate::rules::Semantics;

/// The value cannot be taken for another option.
pub fn option(name: &str, value: impl ToString) -> Vec<String> {
    let value = value.to_string();
    if value.starts_with('-') { vec![format!("--{name}={value}")] } else { vec![format!("--{name}"), value] }
}

/// A path that cannot be taken for an option.
pub fn file(path: &str) -> String {
    if path.starts_with('-') && path != "-" { format!("./{path}") } else { path.into() }
}

/// The options of `compare` that pick two functions.
pub fn functions(before: &str, after: &str) -> Vec<String> {
    if before == after {
        option("function", before)
    } else {
        [option("src-fn", before), option("tgt-fn", after)].concat()
    }
}

/// Nothing where the value is the default.
fn changed<T: PartialEq + ToString>(name: &str, value: T, default: T) -> Vec<String> {
    if value == default { Vec::new() } else { option(name, value) }
}

fn semantics(semantics: Semantics) -> Vec<String> {
    if let Some(&profile) = Semantics::PROFILES.iter().find(|name| Semantics::profile(name) == Ok(semantics)) {
        return changed("semantics", profile, Semantics::PROFILES[0]);
    }
    let [switches, defaults] = [semantics, Semantics::default()].map(|switches| serde_json::json!(switches));
    let keys = Semantics::KEYS.iter().filter(|&&key| switches[key] != defaults[key]);
    keys.flat_map(|&key| option("set", format!("{key}={}", switches[key].as_str().unwrap_or_default()))).collect()
}

/// What one execution depends on.
pub fn execution(settings: &Settings) -> Vec<String> {
    let (given, default) = (&settings.machine, Settings::default().machine);
    [
        semantics(given.semantics),
        settings.vscale.into_iter().flat_map(|vscale| option("vscale", vscale)).collect(),
        changed("max-steps", given.budget.steps.most, default.budget.steps.most),
        changed("max-memory", given.budget.memory, default.budget.memory),
        changed("max-depth", given.budget.depth, default.budget.depth),
        changed("max-output", given.budget.output, default.budget.output),
    ]
    .concat()
}

/// What a whole search depends on, but for the number of threads.
pub fn search(settings: &Settings) -> Vec<String> {
    let default = Settings::default();
    let switches = [
        ("--no-undef-input", settings.undef_inputs),
        ("--no-poison-input", settings.poison_inputs),
        ("--no-prove", settings.proves),
        ("--no-identity-shortcut", settings.uses_identity),
    ];
    [
        execution(settings),
        switches.into_iter().filter(|(_, is_on)| !is_on).map(|(word, _)| word.into()).collect(),
        settings.max_inputs.into_iter().flat_map(|count| option("max-inputs", count)).collect(),
        settings.unroll.into_iter().flat_map(|rounds| option("unroll", rounds)).collect(),
        changed("seed", settings.seed, default.seed),
        changed("timeout", settings.timeout.as_secs_f64(), default.timeout.as_secs_f64()),
    ]
    .concat()
}
