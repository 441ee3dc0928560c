//! A standing check: on generated functions and their mutants, the prover, the search and `outcomes` never disagree.

use std::sync::Arc;
use std::time::Duration;

use rand::SeedableRng;

use super::generate::{Generator, pick};
use super::{Random, mutate};
use crate::compare::{Modules, Settings, Verdict};
use crate::ir::Module;
use crate::workflow::optimizer;
use crate::{Call, Ending, Options};

const QUICK_PAIRS: u64 = 60;
const TIMEOUT: Duration = Duration::from_secs(1);

/// A generated `@f` with a mutant `@g`, unless it has nothing to mutate.
fn pair(seed: u64) -> Option<Arc<Module>> {
    let generator = Generator { llvm: 22, without: Default::default() };
    let text = generator.module([("f".into(), Random::seed_from_u64(seed))].into_iter(), false);
    let original = optimizer::read("pair.ll", text.clone()).unwrap();
    let mutant =
        mutate::mutant(&original, mutate::candidates(&original).first()?, "g", &mut Random::seed_from_u64(!seed));
    optimizer::read("pair.ll", [text.into_bytes(), mutant].concat()).ok()
}

/// A value that AFTER returns and BEFORE cannot, on some arguments.
fn contradiction(module: &Module, [before, after]: [&str; 2], random: &mut Random) -> Option<String> {
    let count = module.function(module.global_named(before)?)?.parameters.len();
    let arguments: Vec<_> =
        (0..count).map(|_| pick(random, &["zeroinitializer", "1", "-1", "2", "poison", "undef"])).collect();
    let module = crate::Module::parse("pair.ll", module.source.text.clone()).unwrap();
    let endings = |name| {
        let outcomes =
            Call::new(&module, name, &arguments, &Options { timeout: TIMEOUT, ..Options::default() }).ok()?.outcomes();
        outcomes.incomplete.is_none().then(|| Vec::from_iter(outcomes.list.into_iter().map(|outcome| outcome.ending)))
    };
    let (allowed, seen) = (endings(before)?, endings(after)?);
    let is_plain = |ending: &Ending| matches!(ending, Ending::Return(value) if !value.contains("poison") && !value.contains("undef"));
    let extra = seen.iter().find(|ending| !allowed.contains(ending) && !matches!(ending, Ending::ReturnSet(_)))?;
    allowed.iter().all(is_plain).then(|| format!("on {arguments:?} AFTER has {extra:?}, and BEFORE only {allowed:?}"))
}

#[test]
fn a_proof_is_never_contradicted() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (first, count, mut proved) = (number("MAYHAP_FIRST_SEED", 0), number("MAYHAP_PAIRS", QUICK_PAIRS), 0);
    for (seed, module) in (first..first + count).filter_map(|seed| Some((seed, pair(seed)?))) {
        let modules = Modules::new(module.clone(), module.clone());
        for names @ [before, after] in [["f", "g"], ["g", "f"]] {
            let verdict = |proves, inputs| {
                let settings = Settings {
                    proves,
                    max_inputs: Some(inputs),
                    timeout: TIMEOUT,
                    uses_identity: false,
                    seed,
                    ..Settings::default()
                };
                modules.compare(before, after, &settings).unwrap().verdict()
            };
            if verdict(true, 1) == Verdict::Refines {
                let (text, random) = (String::from_utf8_lossy(&module.source.text), &mut Random::seed_from_u64(seed));
                assert_ne!(verdict(false, 400), Verdict::Counterexample, "seed {seed}, @{before} to @{after}:\n{text}");
                let found = (0..6).find_map(|_| contradiction(&module, names, random));
                assert_eq!(found, None, "seed {seed}, @{before} to @{after}:\n{text}");
                proved += 1;
            }
        }
    }
    println!("{proved} proofs held, of {count} seeds");
    assert!(proved > count / 10, "too few proofs to check anything");
}
