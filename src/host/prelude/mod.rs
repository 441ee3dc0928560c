//! The embedded IR, and linking a program with as much of it as the program needs.
//!
//! An item is a line that starts a global, with the lines up to the next. Only the items that a
//! program's declarations lead to are parsed. In them `int` and `size_t` stand for the target's types.

mod startup;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cxx::compiled::Part;
use super::table;
use super::{ctype, cxx, stdio, target, threads};
use crate::ir::Module;
use crate::lower::{LinkError, Program, SymbolId, Target};
use crate::syntax;

pub const FILE_NAME: &str = "<host library>";
const C_LIBRARY: &str = concat!(include_str!("c.ll"), include_str!("signal.ll"), include_str!("callbacks.ll"));

/// Links `modules` with each other and with the library.
pub fn link(mut modules: Vec<Arc<Module>>, target: Target) -> Result<Program, LinkError> {
    let alone = Program::link(modules.clone(), target)?;
    let globals = modules.iter().flat_map(|module| &module.globals).filter(|global| !global.is_defined());
    let is_missing = |name: &&str| alone.named(name).is_some_and(|symbol| !alone.global(symbol).is_defined());
    let missing: Vec<&str> = globals.map(|global| &*global.name).filter(is_missing).collect();
    // Only a module whose pointers or address spaces no C library fits can make it invalid.
    let Ok(prelude) = syntax::parse(FILE_NAME, text(&alone, missing)) else { return Ok(alone) };
    modules.push(Arc::new(prelude));
    Program::link(modules, target)
}

/// The compiled parts of libstdc++ for what `modules` declare, and neither they nor the library define.
pub fn lacking_parts(modules: &[Module]) -> Vec<&'static Part> {
    let globals = || modules.iter().flat_map(|module| &module.globals);
    let declared = globals().filter(|global| !global.is_defined());
    let mut lacking: Vec<_> =
        declared.filter_map(|global| Some((&*global.name, Part::defining(&global.name)?))).collect();
    lacking.retain(|(name, _)| table::prototype(name).is_none());
    if !lacking.is_empty() {
        let embedded = cxx::built_in(modules[0].layout.pointer(0).width);
        let defined: FxHashSet<&str> =
            globals().filter(|global| global.is_defined()).map(|global| &*global.name).collect();
        let items = items(&embedded);
        lacking.retain(|(name, _)| !defined.contains(name) && !items.contains_key(name));
    }
    lacking.into_iter().map(|(_, part)| part).collect()
}

/// Whether the library's IR defines it, rather than the user's.
pub fn is_embedded(program: &Program, symbol: SymbolId) -> bool {
    program.module(symbol).source.name == FILE_NAME
}

/// The function of no parameters that runs the constructors, `main` and `exit`.
pub fn start(program: &Program) -> Option<SymbolId> {
    program.named(startup::NAME)
}

fn text(program: &Program, mut wanted: Vec<&str>) -> String {
    let mut library =
        [C_LIBRARY, threads::LIBRARY, &stdio::file::standard_streams(), &startup::function(program)].concat();
    if wanted.iter().any(|name| name.ends_with("signal") || *name == "sigaction") {
        library += include_str!("caught_abort.ll");
    }
    if wanted.iter().any(|name| name.starts_with("__ctype_")) {
        library += &ctype::tables(program.big_endian());
    }
    if wanted.iter().any(|name| name.starts_with("_Z") || name.starts_with("__cxa_")) {
        library += &cxx::library(program);
        wanted.push(cxx::USED_BY_THE_HOST);
    }
    wanted.push(startup::NAME);

    let layout = program.main_module().layout.text.as_deref().unwrap_or_default();
    let (int, size) = (format!("i{}", target::int_width(program)), format!("i{}", program.pointer_width()));
    let words = select(&library, wanted).into_iter().flat_map(|item| item.split_inclusive([' ', '(', ')', ',']));
    let typed = words.flat_map(|word| match word.trim_end_matches([' ', '(', ')', ',']) {
        "int" => [&int, &word[3..]],
        _ => [word, ""],
    });
    format!("target datalayout = \"{layout}\"\n") + &typed.collect::<String>().replace("size_t", &size)
}

/// The names of the globals that `text` mentions.
fn mentions(text: &str) -> impl Iterator<Item = &str> {
    text.split('@').skip(1).filter_map(|rest| rest.split([' ', '(', ')', ',', ']', '\n']).next())
}

/// By name.
fn items(library: &str) -> FxHashMap<&str, &str> {
    let starts_item =
        |&start: &usize| ["@", "define ", "declare "].iter().any(|word| library[start..].starts_with(word));
    let starts: Vec<_> =
        library.match_indices('\n').map(|(end, _)| end + 1).filter(starts_item).chain([library.len()]).collect();
    let items = starts.windows(2).map(|bounds| &library[bounds[0]..bounds[1]]);
    items.filter_map(|item| Some((mentions(item).next()?, item))).collect()
}

/// The items of `library` that define what is `wanted`, and all that they mention.
fn select<'a>(library: &'a str, mut wanted: Vec<&'a str>) -> Vec<&'a str> {
    let items = items(library);
    let (mut seen, mut selected) = (FxHashSet::default(), Vec::new());
    while let Some(name) = wanted.pop() {
        if let Some(&item) = items.get(name).filter(|_| seen.insert(name)) {
            wanted.extend(mentions(item));
            selected.push(item);
        }
    }
    selected
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verify::{Check, verify};

    fn prelude_for(source: &str, wanted: Vec<&str>) -> Module {
        let program = Program::single(Arc::new(syntax::parse("test", source).unwrap()), Target::default());
        syntax::parse(FILE_NAME, text(&program, wanted)).unwrap()
    }

    #[test]
    fn all_of_it_is_well_formed_for_each_pointer_width() {
        for (triple, width) in [("x86_64", 64), ("i686", 32), ("avr", 16)] {
            let source = format!(
                "target datalayout = \"p:{width}:{width}\"\ntarget triple = \"{triple}\"\n\
                 define void @main(i32 %argc) {{ ret void }}"
            );
            let program = Program::single(Arc::new(syntax::parse("test", &*source).unwrap()), Target::default());
            let library = [
                C_LIBRARY,
                threads::LIBRARY,
                &ctype::tables(false),
                &cxx::library(&program),
                "@stdin @signal @__assert_fail",
            ]
            .concat();
            let errors = verify(&prelude_for(&source, mentions(&library).collect()), &Check::WELL_FORMED);
            assert!(errors.is_empty(), "{errors:?}");
        }
    }

    #[test]
    fn only_what_is_needed_is_parsed() {
        let prelude = prelude_for("define i32 @main() { ret i32 0 }", vec!["qsort"]);
        let has = |name| prelude.global_named(name).is_some();
        assert_eq!(["__mayhap_merge_sort", "bsearch", "stdin"].map(has), [true, false, false]);
    }
}
