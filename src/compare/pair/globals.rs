//! The globals of both sides as objects of one world, matched by name.

use std::sync::OnceLock;

use indexmap::IndexMap;

use crate::compare::analysis::closure::Closure;
use crate::ir::{Global, Module, Name};
use crate::lower::Program;
use crate::machine::{global_layout, has_known_contents, is_constant};
use crate::syntax::print_constant;

#[derive(Clone, Debug)]
pub struct Shared {
    pub size: u64,
    /// Whether the definition is elsewhere, and so may be larger.
    pub is_open_ended: bool,
    pub align: u64,
    pub is_constant: bool,
    /// Whether the caller can name it, and both sides agree on what it is.
    pub is_public: bool,
    pub is_local: bool,
    is_one_sided: bool,
    /// The text of the initializer, if it is a constant that has one.
    contents: Option<String>,
    /// Whether it is a constant whose contents or alignment AFTER has changed.
    pub is_altered: bool,
    /// Whether the two sides keep their state in it in different ways, so that no input fits both.
    pub is_incomparable: bool,
}

/// An object's name in the world is its position here, from 1.
#[derive(Clone, Debug, Default)]
pub struct Globals(IndexMap<Name, Shared>, OnceLock<Vec<(u32, u32)>>);

impl Globals {
    pub fn new(programs: [&Program; 2], closures: &[Closure; 2], starts_program: bool) -> Self {
        let mut globals = IndexMap::new();
        for global in closures.iter().flat_map(Closure::members) {
            globals.entry(global.name.clone()).or_insert_with(|| shared(programs, &global.name, starts_program));
        }
        // A pointer to the function under test is a puzzling way to say that its object does not matter.
        for entry in closures.iter().filter_map(|closure| closure.members().next()) {
            globals[&entry.name].is_public = false;
        }
        Self(globals, OnceLock::new())
    }

    pub fn count(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn id(&self, name: &str) -> u32 {
        self.0.get_index_of(name).map_or(0, |index| index as u32 + 1)
    }

    pub fn name(&self, id: u32) -> Option<&str> {
        Some(self.0.get_index(id.checked_sub(1)? as usize)?.0)
    }

    pub fn get(&self, id: u32) -> Option<&Shared> {
        Some(self.0.get_index(id.checked_sub(1)? as usize)?.1)
    }

    /// Each constant of BEFORE with each that AFTER may have put in its place.
    pub fn stand_ins(&self) -> &[(u32, u32)] {
        self.1.get_or_init(|| {
            let constants = || self.iter().filter(|(_, own)| own.is_constant);
            let all = constants().flat_map(|old| constants().map(move |new| (old, new)));
            let alike = all.filter(|((first, old), (second, new))| {
                let is_copy = old.contents.is_some() && old.contents == new.contents;
                first != second && (is_copy || old.is_local && old.is_one_sided && new.is_one_sided)
            });
            alike.map(|((first, _), (second, _))| (first, second)).collect()
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &Shared)> {
        (1..).zip(self.0.values())
    }
}

/// One side's idea of a global.
struct Version<'a> {
    module: &'a Module,
    global: &'a Global,
    size: u64,
    align: u64,
}

impl Version<'_> {
    fn contents(&self, starts_program: bool) -> Option<String> {
        let matters = self.global.linkage.is_local() || has_known_contents(self.global, starts_program);
        let initializer = self.global.as_variable()?.initializer.as_ref().filter(|_| matters)?;
        Some(print_constant(self.module, initializer))
    }
}

fn shared(programs: [&Program; 2], name: &str, starts_program: bool) -> Shared {
    let versions = programs.into_iter().filter_map(|program| {
        let symbol = program.named(name)?;
        let (size, align) = global_layout(program, symbol);
        Some(Version { module: program.module(symbol), global: program.global(symbol), size: size.unwrap_or(0), align })
    });
    let versions: Vec<Version> = versions.collect();
    let (before, after) = (&versions[0], &versions[versions.len() - 1]);
    let any = |test: fn(&Global) -> bool| test(before.global) || test(after.global);
    let (is_local, is_mutable) = (any(|own| own.linkage.is_local()), any(|own| !is_constant(own)));
    let (is_variable, is_one_sided) = (any(|own| own.as_variable().is_some()), versions.len() == 1);
    let is_reshaped =
        is_variable && (before.size, is_constant(before.global)) != (after.size, is_constant(after.global));
    let is_refilled =
        !std::ptr::eq(before.global, after.global) && before.contents(starts_program) != after.contents(starts_program);
    let is_incomparable = is_reshaped || is_mutable && (is_refilled || is_one_sided && is_local);
    let is_definitive = |global: &Global| global.is_defined() && !global.linkage.is_interposable();
    Shared {
        size: before.size.max(after.size),
        is_open_ended: is_variable && !is_definitive(before.global),
        // Where an object lies is for its definition to say.
        align: if is_definitive(after.global) { before.align.max(after.align) } else { before.align },
        is_constant: !is_mutable,
        is_public: !(is_local || is_one_sided || is_refilled || is_incomparable),
        is_local,
        is_one_sided,
        contents: before.contents(false).filter(|_| !is_mutable && (is_local || any(|own| own.unnamed_addr.is_some()))),
        is_altered: is_refilled || after.align < before.align,
        is_incomparable,
    }
}
