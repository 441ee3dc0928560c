//! The globals of both sides as objects of one world, matched by name.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compare::analysis::closure::{Closure, operands};
use crate::compare::analysis::facts::Facts;
use crate::compare::analysis::variables::KnownStores;
use crate::ir::{
    Access, Constant, Function, Global, GlobalId, GlobalKind, Name, Operand, Operation, TypeRole, UnnamedAddr,
};
use crate::lower::Program;
use crate::machine::{global_layout, has_known_contents, is_constant};
use crate::memory::{ERRNO, FIRST_ESCAPED};
use crate::syntax::print_constant;

/// The globals that neither function mentions are named downward from here, so that they move no other name.
const LAST_BYSTANDER: u32 = FIRST_ESCAPED - 2;
const MAX_BYSTANDERS: usize = 800;
const MAX_CALLBACKS: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Shared {
    pub size: u64,
    /// Whether the definition is elsewhere, and so may be larger.
    pub is_open_ended: bool,
    pub align: u64,
    pub is_constant: bool,
    /// Whether the caller can name it, and both sides agree on what it is.
    pub is_public: bool,
    pub is_local: bool,
    /// Whether it is a constant whose contents or alignment AFTER has changed.
    pub is_altered: bool,
    pub state: State,
    /// Whether it is a function that has the address of a block taken.
    pub has_labels: bool,
    /// What an internal variable may hold, if a pass can know that.
    pub known_stores: Option<KnownStores>,
    /// The constants whose address it may turn out to have.
    pub twins: Vec<u32>,
    /// BEFORE's and AFTER's.
    is_present: [bool; 2],
    /// The text of the initializer, if it is a constant whose address nobody outside can know.
    contents: Option<String>,
    is_mergeable: bool,
}

/// How the contents of a global are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    /// The input gives them to both sides.
    #[default]
    Shared,
    /// BEFORE's module never stores to it, and AFTER has made use of that.
    NeverWritten,
    /// BEFORE's module never loads from it, and AFTER has removed it.
    NeverRead,
    /// The sides keep their state in it in different ways. Only the start of the program fits both.
    Incomparable,
}

/// An object's name in the world is its position in `mentioned`, from 1.
#[derive(Clone, Debug, Default)]
pub struct Globals {
    mentioned: IndexMap<Name, Shared>,
    /// `errno`, and the callbacks with what they mention.
    bystanders: IndexMap<Name, Shared>,
    /// AFTER's constants that are BEFORE's under another name.
    renamed: FxHashMap<Name, u32>,
    /// The exported functions through which unknown code can change an internal variable.
    pub callbacks: Vec<u32>,
}

/// The two modules.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub programs: [&'a Program; 2],
    pub facts: &'a [Facts; 2],
    pub starts_program: bool,
}

impl Globals {
    pub fn new(sources: Sources, closures: &[Closure; 2]) -> Self {
        let mut globals = Self::default();
        for global in closures.iter().flat_map(Closure::members) {
            globals.mentioned.entry(global.name.clone()).or_insert_with(|| shared(sources, &global.name));
        }
        // A pointer to the function under test is a puzzling way to say that its object does not matter.
        for entry in closures.iter().filter_map(|closure| closure.members().next()) {
            globals.mentioned[&entry.name].is_public = false;
        }
        let errno = Shared { size: 4, align: 4, is_public: may_point_to_errno(&closures[0]), ..Shared::default() };
        globals.bystanders.insert(ERRNO.into(), errno);
        closures.iter().for_each(|closure| globals.note_labels(closure));
        globals.match_constants(closures);
        globals.add_callbacks(sources, closures);
        globals
    }

    fn note_labels(&mut self, closure: &Closure) {
        for operand in closure.members().flat_map(operands) {
            operand.for_each_constant(&mut |_, constant| {
                if let Constant::BlockAddress(function, _) = constant {
                    self.mentioned[&closure.module.global(*function).name].has_labels = true;
                }
            });
        }
    }

    /// If not, the object is an internal variable whose stores the optimizer knows.
    pub fn may_hold_anything(&self, id: u32) -> bool {
        self.get(id).is_none_or(|global| global.known_stores.is_none())
    }

    pub fn starts_initialized(&self, id: u32) -> bool {
        self.get(id).is_some_and(|global| matches!(global.state, State::NeverWritten | State::Incomparable))
    }

    pub fn twins(&self, id: u32) -> &[u32] {
        self.get(id).map_or(&[], |global| &global.twins)
    }

    /// How many the functions mention.
    pub fn count(&self) -> u32 {
        self.mentioned.len() as u32
    }

    pub fn id(&self, name: &str) -> u32 {
        let mentioned = || self.mentioned.get_index_of(name).map(|index| index as u32 + 1);
        let bystander = || self.bystanders.get_index_of(name).map(|index| LAST_BYSTANDER - index as u32);
        self.renamed.get(name).copied().or_else(mentioned).or_else(bystander).unwrap_or(0)
    }

    fn entry(&self, id: u32) -> Option<(&Name, &Shared)> {
        let bystander = || self.bystanders.get_index(LAST_BYSTANDER.checked_sub(id)? as usize);
        self.mentioned.get_index(id.checked_sub(1)? as usize).or_else(bystander)
    }

    pub fn name(&self, id: u32) -> Option<&str> {
        Some(self.entry(id)?.0)
    }

    pub fn get(&self, id: u32) -> Option<&Shared> {
        Some(self.entry(id)?.1)
    }

    /// Those that the functions mention.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Shared)> {
        (1..).zip(self.mentioned.values())
    }

    /// Those that a pointer from the input may lead to.
    pub fn public(&self) -> impl Iterator<Item = (u32, &Shared)> {
        self.iter().chain([(LAST_BYSTANDER, &self.bystanders[0])]).filter(|(_, global)| global.is_public)
    }

    /// LangRef, "Global Variables": constants with the same contents may be merged if one's address means nothing.
    ///
    /// That is left to a choice where it can make a difference: the constant is gone, or its address is compared.
    fn match_constants(&mut self, closures: &[Closure; 2]) {
        let mut by_contents: IndexMap<String, Vec<u32>> = IndexMap::new();
        for (id, global) in self.iter() {
            global.contents.iter().for_each(|contents| by_contents.entry(contents.clone()).or_default().push(id));
        }
        by_contents.retain(|_, ids| ids.len() > 1);
        let compared = if by_contents.is_empty() { FxHashSet::default() } else { compared_globals(closures) };
        for ids in by_contents.into_values() {
            let only_in = |side: usize| {
                let is_only = |own: &Shared| own.is_local && own.is_present[side] && !own.is_present[1 - side];
                ids.iter().copied().filter(|id| self.get(*id).is_some_and(is_only)).collect::<Vec<_>>()
            };
            let (gone, new) = (only_in(0), only_in(1));
            for (old, new) in gone.iter().zip(&new) {
                let (name, _) = self.mentioned.get_index(*new as usize - 1).expect("the id is a position");
                self.renamed.insert(name.clone(), *old);
            }
            let ids: Vec<u32> =
                ids.into_iter().filter(|id| !new.iter().take(gone.len()).any(|own| own == id)).collect();
            for &id in &ids {
                let (name, own) = self.mentioned.get_index(id as usize - 1).expect("the id is a position");
                let is_gone = !closures[1].members().any(|global| global.name == *name)
                    && !gone.iter().take(new.len()).any(|own| *own == id);
                if own.is_mergeable && (is_gone || compared.contains(name)) {
                    self.mentioned[id as usize - 1].twins = ids.iter().copied().filter(|twin| *twin != id).collect();
                }
            }
        }
    }

    fn add_callbacks(&mut self, sources: Sources, closures: &[Closure; 2]) {
        let (facts, roots) =
            (&sources.facts[0], closures.each_ref().map(|closure| closure.module.global(closure.globals[0])));
        let variables = closures[0].globals.iter().filter_map(|id| facts.variables().get(*id));
        let mut pending: Vec<GlobalId> = variables.flat_map(|uses| uses.writers.iter().copied()).collect();
        let mut seen = FxHashSet::default();
        while let Some(id) = pending.pop().filter(|_| self.callbacks.len() < MAX_CALLBACKS) {
            let writer = facts.module.global(id);
            if !seen.insert(id) || roots.iter().any(|root| root.name == writer.name) {
                continue;
            }
            pending.extend(facts.callers(id).into_iter().flatten());
            let versions = sources
                .facts
                .each_ref()
                .map(|own| own.module.global_named(&writer.name).filter(|id| is_callback(own.module.global(*id))));
            let [Some(old), Some(new)] = versions else { continue };
            let reached = [Closure::of(closures[0].module, [old]), Closure::of(closures[1].module, [new])];
            if self.bystanders.len() + reached[0].globals.len() + reached[1].globals.len() <= MAX_BYSTANDERS {
                for global in
                    reached.iter().flat_map(Closure::members).filter(|own| !self.mentioned.contains_key(&own.name))
                {
                    self.bystanders.entry(global.name.clone()).or_insert_with(|| shared(sources, &global.name));
                }
                self.callbacks.push(self.id(&writer.name));
            }
        }
    }
}

fn is_callback(global: &Global) -> bool {
    let is_plain = |function: &Function| {
        !function.variadic && function.parameters.iter().all(|own| own.attributes.typed(TypeRole::ByVal).is_none())
    };
    let is_exported = !global.linkage.is_local() && !global.linkage.is_interposable() && &*global.name != "main";
    is_exported && global.is_defined() && global.as_function().is_some_and(is_plain)
}

/// Whether that is worth trying, and is not ruled out by the types that the module says `errno` has.
fn may_point_to_errno(closure: &Closure) -> bool {
    let writes_only_errno = |function: &Function| {
        let memory = function.attributes.memory();
        memory.errno.contains(Access::WRITE) && !memory.other.contains(Access::WRITE)
    };
    closure.functions().any(writes_only_errno)
        && closure.module.named_metadata.iter().all(|(name, _)| &**name != "llvm.errno.tbaa")
}

fn compared_globals(closures: &[Closure; 2]) -> FxHashSet<Name> {
    let mut compared = FxHashSet::default();
    for closure in closures {
        for instruction in closure.instructions().filter(|own| matches!(own.operation, Operation::ICmp { .. })) {
            let globals = instruction.operation.operands().into_iter().filter_map(Operand::as_global);
            compared.extend(globals.map(|id| closure.module.global(id).name.clone()));
        }
    }
    compared
}

/// One side's idea of a global.
struct Version<'a> {
    facts: &'a Facts,
    id: GlobalId,
    global: &'a Global,
    size: u64,
    align: u64,
}

impl Version<'_> {
    fn contents(&self, starts_program: bool) -> Option<String> {
        let matters = self.global.linkage.is_local() || has_known_contents(self.global, starts_program);
        let initializer = self.global.as_variable()?.initializer.as_ref().filter(|_| matters)?;
        Some(print_constant(&self.facts.module, initializer))
    }
}

fn shared(sources: Sources, name: &str) -> Shared {
    let Sources { programs, facts, starts_program } = sources;
    let version = |side: usize| {
        let (symbol, id) = (programs[side].named(name)?, facts[side].module.global_named(name)?);
        let (size, align) = global_layout(programs[side], symbol);
        Some(Version { facts: &facts[side], id, global: facts[side].module.global(id), size: size.unwrap_or(0), align })
    };
    let versions = [version(0), version(1)];
    let is_present = versions.each_ref().map(Option::is_some);
    let mut present = versions.iter().flatten();
    let before = present.next().expect("one side has mentioned it");
    let after = present.next().unwrap_or(before);

    let any = |test: fn(&Global) -> bool| test(before.global) || test(after.global);
    let (is_local, is_mutable) = (any(|own| own.linkage.is_local()), any(|own| !is_constant(own)));
    let is_variable =
        any(|own| own.as_variable().is_some() || matches!(own.kind, GlobalKind::Alias(_)) && !is_constant(own));
    let is_one_sided = is_present.contains(&false);
    let is_reshaped =
        is_variable && (before.size, is_constant(before.global)) != (after.size, is_constant(after.global));
    let is_same = std::ptr::eq(before.global, after.global);
    let is_refilled = !is_same && before.contents(starts_program) != after.contents(starts_program);
    // Two functions of one module were not optimized together.
    let is_optimized = !std::sync::Arc::ptr_eq(&facts[0].module, &facts[1].module);
    let uses = before.facts.variables().get(before.id).filter(|_| is_present[0] && is_optimized);
    let state = match uses.filter(|uses| !uses.is_let_out) {
        _ if !(is_mutable && (is_reshaped || is_refilled || is_one_sided && is_local)) => State::Shared,
        Some(uses) if uses.writers.is_empty() => State::NeverWritten,
        Some(uses) if !uses.is_loaded => State::NeverRead,
        _ => State::Incomparable,
    };
    let is_definitive = |global: &Global| global.is_defined() && !global.linkage.is_interposable();
    let is_mergeable = any(|own| {
        own.unnamed_addr == Some(UnnamedAddr::Global) || own.unnamed_addr.is_some() && own.linkage.is_local()
    });
    Shared {
        size: before.size.max(after.size),
        is_open_ended: is_variable && !is_definitive(before.global),
        // Where an object lies is for its definition to say.
        align: if is_definitive(after.global) { before.align.max(after.align) } else { before.align },
        is_constant: !is_mutable || state == State::NeverWritten,
        is_public: !(is_local || is_one_sided || is_refilled || is_reshaped),
        is_local,
        is_altered: is_refilled || is_reshaped && !is_mutable || after.align < before.align,
        state,
        has_labels: false,
        known_stores: uses.and_then(|uses| uses.known_stores().cloned()),
        twins: Vec::new(),
        is_present,
        contents: before.contents(false).filter(|_| !is_mutable && !is_refilled),
        is_mergeable,
    }
}
