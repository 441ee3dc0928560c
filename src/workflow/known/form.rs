//! The form of a miscompilation: the operations before and after, whatever their types and constants.

use std::collections::BTreeSet;

use super::core::is_observer;
use crate::ir::{CastOp, Function, Instruction, Module, Operation};
use crate::workflow::check::Case;

/// Such as `llvm.memcpy -> load, store`, or `bitcast -> crash`.
pub fn of(case: &Case, function: &str) -> String {
    let after = case.failure.output().map_or(case.failure.kind(), |output| operations(output, function));
    format!("{} -> {after}", operations(&case.input, function))
}

fn operations(module: &Module, function: &str) -> String {
    let function = module.global_named(function).and_then(|id| module.function(id));
    let names = |function| Function::instructions(function).filter_map(move |own| name(module, function, own));
    let names: BTreeSet<_> = function.into_iter().flat_map(names).collect();
    if names.is_empty() { "nothing".into() } else { Vec::from_iter(names).join(", ") }
}

/// With its flags. What only holds the function together has none.
fn name(module: &Module, function: &Function, instruction: &Instruction) -> Option<String> {
    let callee = instruction.operation.call().and_then(|call| call.callee.as_global()).map(|id| module.global(id));
    let operation = match &instruction.operation {
        Operation::Ret(_) | Operation::Br(_) | Operation::CondBr { .. } | Operation::Unreachable => return None,
        _ if is_observer(function, instruction) => return None,
        Operation::Cast { op: CastOp::Bitcast, value } => {
            let widths = [value.ty, instruction.ty].map(|ty| module.types.int_width(ty));
            let is_uneven = matches!(widths, [Some(from), Some(to)] if from.max(to) % from.min(to) != 0);
            if is_uneven { "bitcast of uneven lanes" } else { "bitcast" }.into()
        }
        other => callee.filter(|own| own.is_intrinsic()).map_or(other.opcode().into(), |own| without_types(&own.name)),
    };
    let flags = instruction.flags.iter_names().map(|(flag, _)| format!(" {}", flag.to_lowercase()));
    Some(operation + &flags.collect::<String>())
}

fn without_types(intrinsic: &str) -> String {
    let is_type = |part: &&str| {
        let kind = part.split(|letter: char| letter.is_ascii_digit()).next().filter(|kind| kind != part);
        kind.is_some_and(|kind| ["i", "f", "bf", "p", "v", "nxv", "ppcf"].contains(&kind))
    };
    intrinsic.split('.').take_while(|part| !is_type(part)).collect::<Vec<_>>().join(".")
}
