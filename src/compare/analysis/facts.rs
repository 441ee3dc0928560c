//! What is read off one module, each thing once however many of its functions are compared.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::callers::callers_of_internal_functions;
use super::identity;
use super::sites::Sites;
use super::variables::Variables;
use crate::ir::{GlobalId, Module};

pub struct Facts {
    pub module: Arc<Module>,
    /// Both are by global.
    texts: Vec<OnceLock<String>>,
    sites: Vec<OnceLock<Sites>>,
    callers: OnceLock<FxHashMap<GlobalId, Vec<GlobalId>>>,
    variables: OnceLock<Variables>,
}

impl Facts {
    pub fn new(module: Arc<Module>) -> Self {
        Self {
            texts: module.globals.iter().map(|_| OnceLock::new()).collect(),
            sites: module.globals.iter().map(|_| OnceLock::new()).collect(),
            callers: OnceLock::new(),
            variables: OnceLock::new(),
            module,
        }
    }

    /// All that bears on what a global means, other than its name.
    pub fn text(&self, id: GlobalId) -> &str {
        self.texts[id.index()].get_or_init(|| identity::text(&self.module, self.module.global(id)))
    }

    pub fn sites(&self, id: GlobalId) -> &Sites {
        self.sites[id.index()].get_or_init(|| Sites::of(&self.module, self.module.global(id)))
    }

    /// Nothing, unless the function is internal and is only ever called.
    pub fn callers(&self, function: GlobalId) -> Option<&[GlobalId]> {
        self.callers.get_or_init(|| callers_of_internal_functions(&self.module)).get(&function).map(Vec::as_slice)
    }

    pub fn variables(&self) -> &Variables {
        self.variables.get_or_init(|| Variables::of(&self.module))
    }

    /// Whether `other` has a global of the same name that reads the same. What the two mention may differ.
    pub fn is_unchanged(&self, id: GlobalId, other: &Self) -> bool {
        Arc::ptr_eq(&self.module, &other.module)
            || other
                .module
                .global_named(&self.module.global(id).name)
                .is_some_and(|own| self.text(id) == other.text(own))
    }
}
