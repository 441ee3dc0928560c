//! The `folded` check: nothing is left that could have been computed at compile time.

use super::{Findings, intrinsics};
use crate::ir::{Function, Global, Module, Operation};

pub(super) fn check(module: &Module, global: &Global, findings: &mut Findings) {
    for instruction in global.as_function().into_iter().flat_map(Function::instructions) {
        let operation = &instruction.operation;
        if is_pure(module, operation) && operation.operands().iter().all(|operand| operand.as_constant().is_some()) {
            findings.add(instruction.span, format!("this `{}` has only constant operands", operation.opcode()));
        }
    }
}

/// Whether the result depends on the operands alone, and there is no other effect.
fn is_pure(module: &Module, operation: &Operation) -> bool {
    match operation {
        // Between different values, it is the edge that decides.
        Operation::Phi(incoming) => !incoming.is_empty() && incoming.iter().all(|(value, _)| *value == incoming[0].0),
        Operation::Call(call) => {
            call.callee.as_global().is_some_and(|callee| intrinsics::is_arithmetic(&module.global(callee).name))
        }
        _ => operation.only_computes(),
    }
}
