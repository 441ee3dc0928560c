//! What stands between two functions and a proof, whatever their executions show.

use super::closure::Closure;
use super::facts::Facts;
use super::opaque;
use super::target_only::TargetOnlyChanges;
use crate::caveat::Caveat;
use crate::machine::{Event, Execution};

#[derive(Clone, Debug, Default)]
pub struct Unchecked {
    /// The first change that no execution can judge, with its place.
    pub opaque_change: Option<String>,
    target_only: TargetOnlyChanges,
}

impl Unchecked {
    pub fn new(facts: &[Facts; 2], closures @ [before, after]: &[Closure; 2]) -> Self {
        Self {
            opaque_change: opaque::first_change(facts, closures),
            target_only: TargetOnlyChanges::new(before, after),
        }
    }

    /// Why this execution of AFTER may have UB or an effect that the machine did not see.
    pub fn obstacle(&self, after: &Execution) -> Option<Caveat> {
        self.opaque_change.as_ref().map(|_| Caveat::OpaqueChange).or_else(|| self.target_only.obstacle(after))
    }
}

pub fn calls_unknown_code(execution: &Execution) -> bool {
    !execution.record.pure_calls.is_empty() || execution.record.events.iter().any(|own| matches!(own, Event::Call(_)))
}
