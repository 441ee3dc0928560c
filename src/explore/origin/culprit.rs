//! Which operands of an instruction are UB for being poison or undef.

use crate::ir::{Attribute, Attributes, Call, LocalId, Marker, Module, Operand, Operation, Type};
use crate::lower::{Program, Site};
use crate::rules::Ub;

/// The poison or undef in any other operand has no part in breaking `rule`, as that of a dividend has none in a
/// division by zero.
pub fn culprits(program: &Program, site: Site, rule: Ub) -> Vec<LocalId> {
    let Some(instruction) = program.instruction(site) else { return Vec::new() };
    let (module, all) = (program.module(site.symbol), instruction.operation.operands().to_vec());
    let is_pointer = |operand: &&Operand| matches!(module.types[module.types.scalar(operand.ty)], Type::Pointer(_));
    let operands: Vec<&Operand> = match (rule, &instruction.operation) {
        (Ub::DivisionByZero | Ub::PoisonDivisor, Operation::Binary { right, .. }) => vec![right],
        (Ub::UndefinedAddress, Operation::Store { pointer, .. })
        | (Ub::UndefinedAddress, Operation::CmpXchg { pointer, .. })
        | (Ub::UndefinedAddress, Operation::AtomicRmw { pointer, .. }) => vec![pointer],
        (Ub::UndefinedAddress, _) => all.into_iter().filter(is_pointer).collect(),
        // A size or a mask comes after the value that is written.
        (Ub::UndefinedSize, Operation::Call(call)) => {
            call.arguments.iter().skip(2).map(|argument| &argument.operand).collect()
        }
        (Ub::Noundef | Ub::Nopoison | Ub::Dereferenceable, operation) => {
            operation.call().map_or(all, |call| promised(module, call, rule))
        }
        (
            Ub::DivisionByZero
            | Ub::PoisonDivisor
            | Ub::DivisionOverflow
            | Ub::UndefinedSize
            | Ub::BranchOnUndefined
            | Ub::BadIndirectBranch
            | Ub::FalseAssumption
            | Ub::VectorLength
            | Ub::SignalingNan,
            _,
        ) => all,
        _ => Vec::new(),
    };
    operands.into_iter().filter_map(Operand::as_local).collect()
}

/// The arguments with the attribute that `rule` is about. A library function needs all of them defined.
fn promised<'a>(module: &Module, call: &'a Call, rule: Ub) -> Vec<&'a Operand> {
    let callee = call.callee.as_global().and_then(|callee| module.function(callee));
    let promises = |attributes: &Attributes| match rule {
        Ub::Noundef => attributes.has(Marker::NoUndef),
        Ub::Nopoison => attributes.has(Marker::NoPoison),
        _ => attributes.iter().any(|own| matches!(own, Attribute::Dereferenceable(_))),
    };
    let declares =
        |index: usize| callee.and_then(|own| own.parameters.get(index)).is_some_and(|own| promises(&own.attributes));
    let needs_all = rule == Ub::Noundef && callee.is_none_or(|own| own.blocks.is_empty());
    let arguments = || call.arguments.iter().enumerate();
    let marked = arguments().filter(|(index, argument)| promises(&argument.attributes) || declares(*index));
    let marked: Vec<_> = marked.map(|(_, argument)| &argument.operand).collect();
    if marked.is_empty() && needs_all { arguments().map(|(_, argument)| &argument.operand).collect() } else { marked }
}
