//! Two modules, and which of their functions are compared with each other.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compare::analysis::closure::mentioned;
use crate::compare::analysis::facts::Facts;
use crate::compare::analysis::{identity, interface};
use crate::compare::pair::Side;
use crate::compare::proof::simulation::Simulations;
use crate::compare::verdict::Comparison;
use crate::ir::{Global, GlobalId, Module, Name};
use crate::lower::{Program, Target};
use crate::machine::Executable;
use crate::syntax::print_name;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CompareError {
    #[error("{file} defines no function {name}")]
    NoSuchFunction { file: String, name: String },
    #[error("the witness cannot be used: {0}")]
    Witness(String),
}

pub struct Modules {
    pub(in crate::compare) modules: [Arc<Module>; 2],
    /// By `vscale`.
    programs: Mutex<FxHashMap<u32, [Arc<Executable>; 2]>>,
    pub(in crate::compare) share_a_language: OnceLock<bool>,
    pub(in crate::compare) facts: [Facts; 2],
    pub(super) simulations: Simulations,
    /// BEFORE's globals that are known to be the same in AFTER, with all that they can get to.
    unchanged: Mutex<FxHashSet<GlobalId>>,
}

impl Modules {
    /// Both are verified. They may be the same one.
    pub fn new(before: Arc<Module>, after: Arc<Module>) -> Self {
        let (programs, share_a_language, unchanged, simulations) = Default::default();
        let modules = [before, after];
        Self { facts: modules.clone().map(Facts::new), modules, programs, share_a_language, unchanged, simulations }
    }

    /// The functions that both define, but for the internal ones that a caller among them stands for.
    pub fn pairs(&self) -> Vec<Name> {
        let mut stood_for = FxHashSet::default();
        let is_shared = |global: &Global| self.find(Side::After, &global.name).is_ok();
        let outer = self.modules[0]
            .defined_functions()
            .filter(|(id, global, _)| self.facts[0].callers(*id).is_none() && is_shared(global));
        let mut pending: Vec<GlobalId> = outer.map(|(id, ..)| id).collect();
        while let Some(caller) = pending.pop() {
            let calls = self.modules[0].function(caller).into_iter().flat_map(|own| own.instructions());
            let callees = calls.filter_map(|instruction| instruction.operation.call()?.callee.as_global());
            pending
                .extend(callees.filter(|callee| self.facts[0].callers(*callee).is_some() && stood_for.insert(*callee)));
        }
        let both =
            self.modules[0].defined_functions().filter(|(id, global, _)| is_shared(global) && !stood_for.contains(id));
        both.map(|(_, global, _)| global.name.clone()).collect()
    }

    /// What has changed for other modules, apart from what the functions do. Each is `inconclusive`.
    pub fn compare_interfaces(&self) -> Vec<Comparison> {
        let changes = interface::changes([&self.modules[0], &self.modules[1]]).into_iter();
        // The comparison of a function that both define says so itself.
        let is_compared = |name: &Name| Side::BOTH.into_iter().all(|side| self.find(side, name).is_ok());
        let others = changes.filter(|(name, _)| !is_compared(name));
        others.map(|(name, change)| Comparison::inconclusive([name.clone(), name], change)).collect()
    }

    /// Whether the two read the same but for their names, and so does all that they can get to.
    pub(super) fn are_identical(&self, [old, new]: [GlobalId; 2], more_roots: &[GlobalId]) -> bool {
        let [before, after] = &self.facts;
        let mut unchanged = self.unchanged.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut seen, mut pending) = (FxHashSet::default(), [&mentioned(&before.module, old), more_roots].concat());
        let mut is_same = before.text(old) == after.text(new);
        while let Some(id) = pending.pop().filter(|_| is_same) {
            if !unchanged.contains(&id) && seen.insert(id) {
                is_same = before.is_unchanged(id, after);
                pending.extend(mentioned(&before.module, id));
            }
        }
        unchanged.extend(seen.into_iter().filter(|_| is_same));
        let share_a_language =
            || Arc::ptr_eq(&before.module, &after.module) || identity::share_a_language(&before.module, &after.module);
        is_same && *self.share_a_language.get_or_init(share_a_language)
    }

    pub(in crate::compare) fn programs(&self, vscale: u32) -> [Arc<Executable>; 2] {
        let target = Target { vscale, watches_types: true };
        let lower = || self.modules.clone().map(|module| Arc::new(Program::single(module, target).into()));
        self.programs.lock().unwrap_or_else(PoisonError::into_inner).entry(vscale).or_insert_with(lower).clone()
    }

    pub(super) fn find(&self, side: Side, name: &str) -> Result<GlobalId, CompareError> {
        let module = &self.modules[side as usize];
        let found = module.global_named(name).filter(|id| module.function(*id).is_some_and(|own| own.is_defined()));
        found.ok_or_else(|| CompareError::NoSuchFunction {
            file: module.source.name.clone(),
            name: print_name("@", name),
        })
    }

    /// The functions of both sides through which alone an internal function can be reached.
    pub(super) fn outer_callers(&self, function: GlobalId) -> Vec<Name> {
        let facts = &self.facts[0];
        let (mut outer, mut seen, mut pending) = (Vec::new(), FxHashSet::from_iter([function]), vec![function]);
        while let Some(callee) = pending.pop() {
            for &caller in facts.callers(callee).into_iter().flatten().filter(|caller| seen.insert(**caller)) {
                let name = &self.modules[0].global(caller).name;
                match facts.callers(caller).is_some() {
                    true => pending.push(caller),
                    false => outer.extend(self.find(Side::After, name).is_ok().then(|| name.clone())),
                }
            }
        }
        outer
    }
}
