//! Reads the two sides, and decides which of their functions are compared with which.

use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow, bail, ensure};

use super::files::Files;
use crate::cli::call::{constant, listed, sole};
use crate::cli::input::Reader;
use crate::compare::Modules;
use crate::ir::{Module, printable};
use crate::lower::{Program, Source, Target};
use crate::report::counted;
use crate::syntax::{is_known_as, name_bytes, print_name};
use crate::workflow::check;
use crate::workflow::optimizer::Breakdown;
use crate::workflow::stages::Stage;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = None)]
pub struct FunctionArguments {
    /// Compare only this function. It can be given more than once
    #[arg(long, value_name = "NAME", alias = "func", conflicts_with_all = ["src_fn", "tgt_fn"])]
    function: Vec<String>,
    /// The function before [default: src]
    #[arg(long, value_name = "NAME")]
    src_fn: Option<String>,
    /// The function after [default: tgt]
    #[arg(long, value_name = "NAME")]
    tgt_fn: Option<String>,
    /// One argument to try first, in order, as a constant whose type is optional. The search goes on from there
    #[arg(long = "arg", value_name = "VALUE", allow_hyphen_values = true)]
    arguments: Vec<String>,
}

impl FunctionArguments {
    /// What `--arg` gives for the first parameters of the only function.
    pub fn arguments(&self, sides: &Sides) -> Result<Vec<Source>> {
        if self.arguments.is_empty() {
            return Ok(Vec::new());
        }
        let [pair] = &sides.pairs[..] else { bail!("--arg needs one function; give --function") };
        let function = sides.before.global_named(&pair.before).and_then(|id| sides.before.function(id));
        let parameters = function.map_or(&[][..], |function| &function.parameters);
        let (name, wanted) = (print_name("@", &pair.before), counted(parameters.len(), "argument"));
        ensure!(self.arguments.len() <= parameters.len(), "{name} takes {wanted}, and got {}", self.arguments.len());
        let mut module = Module::clone(&sides.before);
        let constants =
            self.arguments.iter().zip(parameters).map(|(text, own)| constant(&mut module, "--arg", text, own.ty));
        let constants: Vec<_> = constants.collect::<Result<_>>()?;
        let program = Program::single(Arc::new(module), Target::default());
        constants
            .iter()
            .map(|own| program.constant(own).map_err(|what| anyhow!("unsupported in --arg: {what}")))
            .collect()
    }
}

/// The names of two functions.
pub struct Pair {
    pub before: String,
    pub after: String,
}

pub struct Sides {
    pub before: Arc<Module>,
    pub after: Arc<Module>,
    pub modules: Modules,
    pub pairs: Vec<Pair>,
    /// No function was named, so what the modules show to others is compared too.
    pub is_whole: bool,
    /// What lies between the two, once that has been asked of the optimizer.
    pub stages: OnceLock<Vec<Stage>>,
}

/// The optimizer gave nothing back for this input.
pub struct Broken {
    pub input: Arc<Module>,
    pub breakdown: Breakdown,
}

/// The files are fine, and do not hold what was asked for. In a folder, they are passed over.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NothingToCompare(String);

impl Files {
    pub fn load(&self, functions: &FunctionArguments, reader: &Reader) -> Result<Result<Sides, Broken>> {
        if self.is_lit_test && self.optimizer.is_none() {
            bail!(NothingToCompare("no `RUN` line has `opt` transform the file".into()));
        }
        if let Some(step) = &self.step {
            return sides_of_step(step.modules()?, functions).map(Ok);
        }
        let mut before = Arc::new(reader.verified(&self.before)?);
        // A misspelt name is found out before the optimizer is waited for.
        let wanted: Vec<_> = functions.function.iter().map(|name| defined(&before, name)).collect::<Result<_>>()?;
        let after = match (&self.after, &self.optimizer) {
            (Some(path), _) => Arc::new(reader.verified(path)?),
            (None, Some(optimizer)) => match optimizer.optimize(&before)? {
                Ok(output) => {
                    before = optimizer.as_read(before, &output)?;
                    output
                }
                Err(breakdown) => return Ok(Err(Broken { input: before, breakdown })),
            },
            (None, None) => before.clone(),
        };
        let modules = Modules::new(before.clone(), after.clone());
        let has_names = functions.src_fn.is_some() || functions.tgt_fn.is_some();
        let is_whole = !has_names && wanted.is_empty() && !Arc::ptr_eq(&before, &after);
        let pairs = if has_names {
            let (src, tgt) = (functions.src_fn.as_deref(), functions.tgt_fn.as_deref());
            vec![Pair {
                before: defined(&before, src.unwrap_or("src"))?,
                after: defined(&after, tgt.unwrap_or("tgt"))?,
            }]
        } else if Arc::ptr_eq(&before, &after) {
            by_prefix(&before, wanted)?
        } else {
            let names = if wanted.is_empty() { check::names(&modules) } else { wanted };
            if names.is_empty()
                && (modules.compare_interfaces().is_empty() || are_both_named_otherwise(&before, &after))
            {
                bail!(NothingToCompare(nothing_shared(&before, &after)));
            }
            let pair = |name: String| Ok(Pair { after: defined(&after, &name)?, before: name });
            names.into_iter().map(pair).collect::<Result<_>>()?
        };
        Ok(Ok(Sides { before, after, modules, pairs, is_whole, stages: OnceLock::new() }))
    }
}

/// Only the functions that the step has changed are compared.
fn sides_of_step((before, after): (Arc<Module>, Arc<Module>), functions: &FunctionArguments) -> Result<Sides> {
    let modules = Modules::new(before.clone(), after.clone());
    let wanted: Vec<_> = functions.function.iter().filter_map(|name| defined(&before, name).ok()).collect();
    let names = modules.changed().into_iter().map(|name| name.to_string());
    let names = names.filter(|name| functions.function.is_empty() || wanted.contains(name));
    let pairs: Vec<_> = names.map(|name| Pair { before: name.clone(), after: name }).collect();
    if pairs.is_empty() {
        bail!(NothingToCompare("the step changes no function that is asked for".into()));
    }
    Ok(Sides { before, after, modules, pairs, is_whole: false, stages: OnceLock::new() })
}

/// Each `@srcX` with its `@tgtX`.
fn by_prefix(module: &Module, mut names: Vec<String>) -> Result<Vec<Pair>> {
    let file = &module.source.name;
    if names.is_empty() {
        names.extend(definitions(module).filter(|name| name.starts_with("src")).map(String::from));
    }
    if names.is_empty() || names.iter().any(|name| !name.starts_with("src")) {
        let advice = "give a second file, or --passes to optimize it, or --src-fn and --tgt-fn";
        bail!(NothingToCompare(format!("one file is compared as @src against @tgt; for {file}, {advice}")));
    }
    let pair = |before: &String| {
        let after = before.replacen("src", "tgt", 1);
        definitions(module).any(|name| name == after).then(|| Pair { before: before.clone(), after })
    };
    // A helper may well be called @src_helper.
    let pairs: Vec<_> = names.iter().filter_map(pair).collect();
    let (src, tgt) = (print_name("@", &names[0]), print_name("@", &names[0].replacen("src", "tgt", 1)));
    ensure!(!pairs.is_empty(), "{file} defines {src}, and no {tgt} to compare it with");
    Ok(pairs)
}

fn are_both_named_otherwise(before: &Module, after: &Module) -> bool {
    [before, after].into_iter().all(|module| definitions(module).next().is_some())
}

fn definitions(module: &Module) -> impl Iterator<Item = &str> {
    module.defined_functions().map(|(_, global, _)| &*global.name)
}

/// The module's spelling of a function that the user named.
pub fn defined(module: &Module, given: &str) -> Result<String> {
    let given = given.strip_prefix('@').unwrap_or(given).trim_matches('"');
    let exact = module.global_named(given).map(|id| module.global(id));
    let exact =
        exact.filter(|global| global.as_function().is_some() && global.is_defined()).map(|global| &*global.name);
    let found = exact.or_else(|| definitions(module).find(|name| name_bytes(name.as_bytes()) == given.as_bytes()));
    let found = found.or_else(|| sole(definitions(module).filter(|name| is_known_as(name, given))));
    let missing = || NothingToCompare(format!("@{} is not defined: {}", printable(given.as_bytes()), listing(module)));
    Ok(found.ok_or_else(missing)?.into())
}

fn listing(module: &Module) -> String {
    let names = Vec::from_iter(definitions(module));
    let names = if names.is_empty() { "no function".into() } else { listed(&names) };
    format!("{} defines {names}", module.source.name)
}

fn nothing_shared(before: &Module, after: &Module) -> String {
    let advice = "to compare two of different names, give --src-fn and --tgt-fn";
    format!("no function can be compared in both files: {}, and {}; {advice}", listing(before), listing(after))
}
