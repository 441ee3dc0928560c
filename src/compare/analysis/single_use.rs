//! The arguments for which undef is not likely to show more than its members do one by one.
//!
//! If AFTER takes one member of the set and only computes its result from that, then what it gives is the union of what
//! it gives for each member. BEFORE allows that union, unless it fixes the member with `freeze`.

use super::closure::Closure;
use crate::ir::{BinaryOp, BlockId, Operation};
use crate::lower::{Callee, Computation, Contract, Op, OpKind, Program, Source, SymbolId};

/// By parameter of AFTER's `function`. It is empty where there are none.
pub fn arguments_used_once(before: &Closure, after: &Program, function: SymbolId) -> Vec<bool> {
    let has_freeze = before.instructions().any(|own| matches!(own.operation, Operation::Freeze(_)));
    let (Ok(code), Ok(contract), false) = (after.code(function), after.contract(function), has_freeze) else {
        return Vec::new();
    };
    // By first slot: the uses of a value, where one that does more than pass it on to the result counts as two.
    let mut uses = vec![0u8; code.slots.len() + 1];
    let (entry, others): (Vec<&Op>, Vec<&Op>) = code.ops.iter().partition(|op| op.block == BlockId::ENTRY);
    for op in others.into_iter().chain(entry.into_iter().rev()) {
        let passes_on = op.block == BlockId::ENTRY
            && match &op.kind {
                OpKind::Compute(Computation::Freeze) => true,
                OpKind::Return => !contract.result.needs_defined(),
                _ => only_computes(op) && uses[op.result.first as usize] <= 1,
            };
        for source in op.sources() {
            if let Source::Register(register) = source {
                let count = &mut uses[register.first as usize];
                *count = count.saturating_add(if passes_on { 1 } else { 2 });
            }
        }
    }
    let parameters = contract.parameters.iter().zip(&code.registers);
    parameters.map(|(own, register)| !own.promises.needs_defined() && uses[register.first as usize] <= 1).collect()
}

/// Whether it takes each lane of an operand once, and is UB for none.
fn only_computes(op: &Op) -> bool {
    use BinaryOp::{SDiv, SRem, UDiv, URem};
    use Computation::*;
    let takes_undef = |contract: &Contract| {
        !contract.result.needs_defined() && contract.parameters.iter().all(|own| !own.promises.needs_defined())
    };
    match &op.kind {
        OpKind::Compute(Integer(UDiv | SDiv | URem | SRem)) => false,
        OpKind::Compute(Integer(_) | Float(..) | Negate(_) | Compare(_) | CompareFloats(..)) => true,
        OpKind::Compute(Resize(_) | Convert(_) | Select(_) | ExtractElement | InsertElement) => true,
        OpKind::Call(call) => matches!(call.callee, Callee::Pure(_)) && takes_undef(&call.contract),
        _ => false,
    }
}
