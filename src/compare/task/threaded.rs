//! Code that starts threads of its own, compared by the outcomes of all their schedules.

use std::sync::Arc;

use super::Task;
use crate::compare::Comparison;
use crate::compare::input::Input;
use crate::compare::pair::{Pair, Version};
use crate::compare::refinement::judge::{Finding, Judge};
use crate::compare::world::concrete::Concrete;
use crate::host;
use crate::lower::Target;
use crate::machine::Executable;

/// The share of the time for following the schedules.
const SHARE: f64 = 0.4;

impl Task<'_> {
    pub(super) fn starts_threads(&self) -> bool {
        self.closures[0].members().any(|global| !global.is_defined() && host::starts_thread(&global.name))
    }

    /// A function that needs no argument and gives no pointer, as the one call that a program makes.
    pub(super) fn closed_call(&self, target: Target) -> Option<Arc<Pair>> {
        let [before, after] = [0, 1].map(|side| {
            let module = &self.modules.modules[side];
            let program = Arc::new(Executable::from(host::link(vec![module.clone()], target).ok()?));
            let function = program.symbol_of(0, self.functions[side]);
            let contract = program.contract(function).ok()?;
            let is_closed = contract.parameters.is_empty()
                && !contract.result_shape.lanes.iter().any(|lane| lane.is_pointer())
                && module.global_named("llvm.global_ctors").is_none();
            is_closed.then(|| Version { program: program.clone(), function, entry: function })
        });
        let pair = Pair::new([before?, after?], &self.modules.facts, &self.closures, self.settings.machine.clone());
        Some(Arc::new(pair.without_world()))
    }

    /// A verdict, if the schedules settle it. Agreement settles only a whole program.
    pub(super) fn compare_schedules(&self, pair: &Arc<Pair>) -> Option<Comparison> {
        let world = &mut Concrete::fixed(pair, Input::default());
        match Judge::new(pair, self.budget.share(SHARE)).examine_all(world) {
            Finding::Refuted(disproof) => Some(self.refuted(pair.clone(), disproof)),
            Finding::Matched if self.is_main() => {
                Some(Comparison::tested(self.names(), "BEFORE allows the outcome of every schedule of AFTER's threads"))
            }
            _ => None,
        }
    }
}
