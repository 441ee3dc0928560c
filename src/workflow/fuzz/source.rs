//! Where the functions of a campaign come from. Case number N is the same whenever and wherever it is made.

use std::hash::BuildHasher;
use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use bstr::ByteSlice;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rustc_hash::FxBuildHasher;
use serde_json::{Value, json};

use super::generate::{Generator, pick};
use super::{Random, mutate};
use crate::budget::Budget;
use crate::ir::{Module, printable};
use crate::workflow::tools::{short_name, shown};
use crate::workflow::{excerpt, optimizer, process};

/// Stands for the case's seed in a generator's command line.
const PLACEHOLDER: &str = "{seed}";

pub enum Source {
    Generator(Generator),
    /// Each has a function to mutate.
    Mutations(Vec<Module>),
    /// A shell command that prints a module.
    Command(String),
    Csmith(Csmith),
}

pub struct Csmith {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub clang: PathBuf,
}

/// A module for one run of the optimizer.
pub struct Batch {
    pub module: Arc<Module>,
    /// Those to compare, which do not use each other. Without a list, all are compared.
    pub functions: Option<Vec<String>>,
}

impl Source {
    pub fn mutations(mut modules: Vec<Module>) -> Result<Self> {
        modules.retain(|module| !mutate::candidates(module).is_empty());
        ensure!(!modules.is_empty(), "no function in the files to mutate has an instruction on integers or floats");
        Ok(Self::Mutations(modules))
    }

    /// Whether a case is a function, and not a whole module.
    pub fn can_batch(&self) -> bool {
        matches!(self, Self::Generator(_) | Self::Mutations(_))
    }

    /// What decides the cases, apart from the seed.
    pub fn identity(&self) -> Value {
        match self {
            Self::Generator(generator) => json!({"built-in": generator}),
            Self::Mutations(modules) => {
                let texts: Vec<_> = modules.iter().map(|module| &module.source.text).collect();
                json!({"mutations": {"files": modules.len(), "hash": format!("{:016x}", FxBuildHasher.hash_one(texts))}})
            }
            Self::Command(line) => json!({"command": line}),
            Self::Csmith(Csmith { program, arguments, clang }) => {
                json!({"csmith": short_name(program), "arguments": arguments, "clang": short_name(clang)})
            }
        }
    }

    /// What names the outside programs.
    pub fn command_words(&self) -> Vec<String> {
        match self {
            Self::Generator(_) | Self::Mutations(_) => Vec::new(),
            Self::Command(line) => vec![line.clone()],
            Self::Csmith(csmith) => vec![short_name(&csmith.program), short_name(&csmith.clang)],
        }
    }

    /// `budget` is for the outside programs.
    pub fn batch(&self, seed: u64, cases: Range<u64>, budget: Budget) -> Result<Batch> {
        let first = cases.start;
        let random = |case: u64| Random::seed_from_u64(Random::seed_from_u64(seed).random::<u64>() ^ case);
        // The streams of the cases count up from zero, and those of the batches down.
        let mut own = random(!first);
        let outside_seed = (seed << 24).wrapping_add(first).to_string();
        let text = match self {
            Self::Generator(generator) => {
                let names: Vec<_> = cases.clone().map(|case| format!("f{case}")).collect();
                let text = generator.module(names.iter().cloned().zip(cases.map(random)), own.random());
                return Ok(Batch { module: read(first, text.into())?, functions: Some(names) });
            }
            Self::Mutations(modules) => {
                let weight = |module: &Module| mutate::candidates(module).len();
                let module = modules.choose_weighted(&mut own, weight).expect("each has a candidate");
                return mutants(module, cases, random);
            }
            Self::Command(line) => {
                let mut command = process::shell(&line.replace(PLACEHOLDER, &outside_seed));
                let finished = process::run(command.env("MAYHAP_SEED", &outside_seed), b"", budget)?;
                finished.output(&printable(line.as_bytes()))?
            }
            Self::Csmith(csmith) => csmith.generate(&outside_seed, budget)?,
        };
        let module = read(first, text)?;
        ensure!(
            module.defined_functions().next().is_some(),
            "the generator printed no function for seed {outside_seed}"
        );
        // A program is tested as a whole.
        let has_main = module.defined_functions().any(|(_, global, _)| &*global.name == "main");
        Ok(Batch { module, functions: has_main.then(|| vec!["main".into()]) })
    }
}

fn read(first: u64, text: Vec<u8>) -> Result<Arc<Module>> {
    optimizer::read(&format!("case {first}"), text).map_err(|error| anyhow!("the generator made no valid IR{error}"))
}

fn mutants(module: &Module, cases: Range<u64>, random: impl Fn(u64) -> Random) -> Result<Batch> {
    let (first, candidates) = (cases.start, mutate::candidates(module));
    let (mut parts, mut names) = (vec![module.source.text.clone()], Vec::new());
    for case in cases {
        let random = &mut random(case);
        let global = pick(random, &candidates);
        let name = format!("{}.mutant{case}", global.name);
        parts.push(mutate::mutant(module, global, &name, random));
        names.push(name);
    }
    let whole = read(first, bstr::join("\n\n", parts))?;
    Ok(Batch { module: read(first, excerpt::around(&whole, &names))?, functions: Some(names) })
}

impl Csmith {
    fn generate(&self, seed: &str, budget: Budget) -> Result<Vec<u8>> {
        // It leaves a file in the folder that it runs in.
        let scratch = tempfile::tempdir()?;
        let mut csmith = Command::new(&self.program);
        csmith.args(["--seed", seed, "--no-argc"]).args(&self.arguments).current_dir(&scratch);
        let program = process::run(&mut csmith, b"", budget)?.output(&shown(&self.program))?;

        let mut clang = Command::new(&self.clang);
        // The front end marks the IR up for an optimizer, and none runs.
        clang.args(["-w", "-O1", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-", "-x", "c", "-"]);
        if let Some(prefix) = self.program.canonicalize()?.ancestors().nth(2) {
            clang.args(
                ["include/csmith", "include", "runtime"]
                    .iter()
                    .flat_map(|folder| ["-idirafter".into(), prefix.join(folder)]),
            );
        }
        Ok(process::run(&mut clang, &program, budget)?.output(&shown(&self.clang))?.trim().into())
    }
}
