//! Two modules, and which of their functions are compared with each other.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compare::analysis::callers::callers_of_internal_functions;
use crate::compare::pair::Side;
use crate::ir::{GlobalId, Module, Name};
use crate::lower::{Program, Target};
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
    programs: Mutex<FxHashMap<u32, [Arc<Program>; 2]>>,
    pub(in crate::compare) share_a_language: OnceLock<bool>,
    /// BEFORE's internal functions that are only ever called, each with its callers.
    callers: OnceLock<FxHashMap<GlobalId, Vec<GlobalId>>>,
}

impl Modules {
    /// Both are verified. They may be the same one.
    pub fn new(before: Arc<Module>, after: Arc<Module>) -> Self {
        let (programs, share_a_language, callers) = Default::default();
        Self { modules: [before, after], programs, share_a_language, callers }
    }

    /// The functions that both define, but for the internal ones that a caller among them stands for.
    pub fn pairs(&self) -> Vec<Name> {
        let both =
            self.modules[0].defined_functions().filter(|(_, global, _)| self.find(Side::After, &global.name).is_ok());
        both.filter(|(id, ..)| self.outer_callers(*id).is_empty()).map(|(_, global, _)| global.name.clone()).collect()
    }

    pub(in crate::compare) fn programs(&self, vscale: u32) -> [Arc<Program>; 2] {
        let target = Target { vscale, watches_types: true };
        let lower = || self.modules.clone().map(|module| Arc::new(Program::single(module, target)));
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
        let callers = self.callers.get_or_init(|| callers_of_internal_functions(&self.modules[0]));
        let (mut outer, mut seen, mut pending) = (Vec::new(), FxHashSet::from_iter([function]), vec![function]);
        while let Some(callee) = pending.pop() {
            for &caller in callers.get(&callee).into_iter().flatten().filter(|caller| seen.insert(**caller)) {
                let name = &self.modules[0].global(caller).name;
                match callers.contains_key(&caller) {
                    true => pending.push(caller),
                    false => outer.extend(self.find(Side::After, name).is_ok().then(|| name.clone())),
                }
            }
        }
        outer
    }
}
