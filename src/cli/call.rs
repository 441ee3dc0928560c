//! Which function to call, and with what.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::common::SemanticsArguments;
pub use crate::explore::Call;
use crate::ir::{GlobalId, Module, Operand, TypeId, printable};
use crate::report::counted;
use crate::syntax::{demangled, is_known_as, parse_constant, print_name, print_type};

/// How many functions an error names.
const NAMED: usize = 12;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = None)]
pub struct CallArguments {
    /// The function to call [default: main, else the only one defined]
    #[arg(long, value_name = "NAME", alias = "entry-function")]
    pub function: Option<String>,
    /// One argument, in order, as a constant whose type is optional: -1, 'i8 poison', undef, '<i8 1, i8 2>'
    #[arg(long = "arg", value_name = "VALUE", allow_hyphen_values = true)]
    pub arguments: Vec<String>,
}

impl CallArguments {
    /// Puts the module that defines the function first, and names the function.
    pub fn select(&self, modules: &mut [Module]) -> Result<GlobalId> {
        let wanted =
            self.function.as_deref().map_or("main", |name| name.strip_prefix('@').unwrap_or(name).trim_matches('"'));
        let defined = modules
            .iter()
            .enumerate()
            .flat_map(|(index, module)| module.defined_functions().map(move |(id, global, _)| (index, id, global)));
        let defined: Vec<_> = defined.collect();
        let is_wanted = |name: &str| crate::syntax::name_bytes(name.as_bytes()) == wanted.as_bytes() || name == wanted;
        let only = (self.function.is_none() && defined.len() == 1).then(|| &defined[0]);
        let exact = defined.iter().find(|(.., global)| is_wanted(&global.name));
        let by_source_name = || sole(defined.iter().filter(|(.., global)| is_known_as(&global.name, wanted)));
        let Some(&(index, id, ..)) = exact.or(only).or_else(by_source_name) else {
            ensure!(!defined.is_empty(), "{} defines no function", modules[0].source.name);
            let names = listed(&Vec::from_iter(defined.iter().map(|(.., global)| &*global.name)));
            bail!("@{} is not defined; give --function one of {names}", printable(wanted.as_bytes()));
        };
        modules[..=index].rotate_right(1);
        Ok(id)
    }

    /// `function` is in the first module.
    pub fn link(&self, mut modules: Vec<Module>, function: GlobalId, semantics: &SemanticsArguments) -> Result<Call> {
        let module = &mut modules[0];
        let is_program = &*module.global(function).name == "main" && self.arguments.is_empty();
        let constants = (!is_program).then(|| self.constants(module, function)).transpose()?;
        Ok(Call::new(modules.into_iter().map(Arc::new).collect(), function, constants.as_deref(), semantics.target())?)
    }

    fn constants(&self, module: &mut Module, function: GlobalId) -> Result<Vec<Operand>> {
        let types: Vec<_> =
            module.function(function).iter().flat_map(|own| &own.parameters).map(|own| own.ty).collect();
        if types.len() != self.arguments.len() {
            let (name, names) = (&module.global(function).name, types.iter().map(|&ty| print_type(module, ty)));
            let signature = format!("{}({})", print_name("@", name), names.collect::<Vec<_>>().join(", "));
            let (wanted, given) = (counted(types.len(), "argument"), self.arguments.len());
            bail!("{signature} takes {wanted}, and got {given}; give each with --arg, as in --arg 1 or --arg undef");
        }
        self.arguments.iter().zip(types).map(|(text, ty)| constant(module, "--arg", text, ty)).collect()
    }
}

/// The first few of these functions, each by a name that `--function` takes.
pub fn listed(names: &[&str]) -> String {
    let is_unique = |own: &String| sole(names.iter().filter(|name| is_known_as(name, own))).is_some();
    let shown = |name: &&str| demangled(name).filter(is_unique).unwrap_or_else(|| print_name("@", name));
    let more = (names.len() > NAMED).then(|| "…".into());
    Vec::from_iter(names.iter().take(NAMED).map(shown).chain(more)).join(", ")
}

/// The item, if there is just one.
pub fn sole<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

pub fn constant(module: &mut Module, option: &str, text: &str, ty: TypeId) -> Result<Operand> {
    let parsed = parse_constant(module, text, ty);
    parsed.with_context(|| format!("{option} `{}` is no {}", printable(text.as_bytes()), print_type(module, ty)))
}
