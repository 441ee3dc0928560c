//! Changes that matter on a real target, and that no execution here can show. Each rules out a proof.

use std::collections::BTreeSet;

use super::closure::Closure;
use crate::caveat::Caveat;
use crate::ir::Operation;
use crate::machine::Execution;
use crate::syntax::print_constant;

#[derive(Clone, Debug, Default)]
pub struct TargetOnlyChanges {
    always: Option<Caveat>,
    /// LangRef, `load`: a type with a fractional size has to be read as it was written.
    retypes_fractions: bool,
}

impl TargetOnlyChanges {
    pub fn new(before: &Closure, after: &Closure) -> Self {
        let has_pads = after.instructions().any(|own| matches!(own.operation, Operation::LandingPad { .. }));
        Self {
            always: (has_pads && clauses(before) != clauses(after)).then_some(Caveat::OtherClauses),
            retypes_fractions: !fractions(before, true).is_subset(&fractions(after, true))
                || !fractions(after, false).is_subset(&fractions(before, false)),
        }
    }

    pub fn obstacle(&self, after: &Execution) -> Option<Caveat> {
        let stores = || after.memory.as_ref().is_none_or(|own| own.bytes.stores().next().is_some());
        self.always.or((self.retypes_fractions && stores()).then_some(Caveat::RetypedFraction))
    }
}

/// An exception from unknown code has no type here, and lands at every pad.
fn clauses(closure: &Closure) -> BTreeSet<(bool, Vec<(bool, String)>)> {
    let pads = closure.instructions().filter_map(|instruction| match &instruction.operation {
        Operation::LandingPad { cleanup, clauses } if !clauses.is_empty() => Some((
            *cleanup,
            clauses.iter().map(|own| (own.filter, print_constant(closure.module, &own.value))).collect(),
        )),
        _ => None,
    });
    pads.collect()
}

/// The sizes of the types that are stored, or else loaded, and do not fill their last byte.
fn fractions(closure: &Closure, stored: bool) -> BTreeSet<u64> {
    let types = closure.instructions().filter_map(|instruction| match &instruction.operation {
        Operation::Store { value, .. } if stored => Some(value.ty),
        Operation::Load { .. } if !stored => Some(instruction.ty),
        _ => None,
    });
    types.filter_map(|ty| closure.module.size_in_bits(ty, 1)).filter(|bits| bits % 8 != 0).collect()
}
