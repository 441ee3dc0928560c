//! `ptrtoaddr` in place of `ptrtoint`. Every object of the input counts as exposed, so no execution tells them apart.

use rustc_hash::FxHashSet;

use super::captures::Flow;
use super::closure::Closure;
use crate::ir::{BinaryOp, CastOp, Function, Instruction, LocalId, Module, Operation};

/// Whether BEFORE exposes a pointer, and an address from `ptrtoaddr` may become a pointer again in or after AFTER.
pub fn may_lose_exposure([before, after]: &[Closure; 2]) -> bool {
    before.instructions().any(|own| is_cast(own, CastOp::PtrToInt))
        && after.functions().any(|function| lets_out_address(after.module, function))
}

fn is_cast(instruction: &Instruction, wanted: CastOp) -> bool {
    matches!(instruction.operation, Operation::Cast { op, .. } if op == wanted)
}

fn lets_out_address(module: &Module, function: &Function) -> bool {
    let is_address = |instruction: &Instruction| is_cast(instruction, CastOp::PtrToAddr);
    let mut pending: Vec<LocalId> =
        function.instructions().filter(|own| is_address(own)).filter_map(|own| own.result).collect();
    if pending.is_empty() {
        return false;
    }
    let (flow, mut seen) = (Flow::new(module, function), FxHashSet::default());
    while let Some(value) = pending.pop() {
        for user in flow.users(value) {
            match &user.operation {
                Operation::ICmp { .. } | Operation::GetElementPtr { .. } | Operation::Switch { .. } => {}
                // A distance is no address.
                Operation::Binary { op: BinaryOp::Sub, left, right, .. }
                    if [left, right].iter().all(|own| flow.definition(own).is_some_and(is_address)) => {}
                Operation::Cast { op: CastOp::IntToPtr, .. } => return true,
                operation if operation.only_computes() || matches!(operation, Operation::Phi(_)) => {
                    pending.extend(user.result.filter(|own| seen.insert(*own)));
                }
                _ => return true,
            }
        }
    }
    false
}
