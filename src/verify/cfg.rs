//! The `cfg` check: each block ends in a terminator, and each edge may be taken.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Findings;
use crate::ir::{
    Block, BlockId, CastOp, Constant, Function, Global, GlobalId, Instruction, Module, Name, Operand, Operation, Span,
    TailCall,
};
use crate::syntax::print_name;

/// For each function of which a `blockaddress` has been met, the blocks that one may name.
pub(super) type Addressable<'m> = FxHashMap<GlobalId, FxHashSet<&'m Name>>;

pub(super) fn check<'m>(
    module: &'m Module,
    global: &Global,
    addressable: &mut Addressable<'m>,
    findings: &mut Findings,
) {
    if let Some(function) = global.as_function() {
        let mut labels = FxHashMap::with_capacity_and_hasher(function.blocks.len(), FxBuildHasher);
        for block in &function.blocks {
            if let Some(first) = labels.insert(&block.name, block.span) {
                let message = format!("the label `{}` is defined twice", print_name("%", &block.name));
                findings.add_related(block.span, message, Some((first, "first defined here")));
            }
            check_block(function, block, findings);
        }
    }
    if module.has_block_addresses {
        check_block_addresses(module, global, addressable, findings);
    }
}

fn check_block(function: &Function, block: &Block, findings: &mut Findings) {
    let last = block.instructions.last();
    if !last.is_some_and(|last| last.operation.is_terminator()) {
        let message = format!("the block `{}` does not end with a terminator", print_name("%", &block.name));
        findings.add(last.map_or(block.span, |last| last.span), message);
    }
    let head = first_after_phis(block).map(|first| first.span);
    for (index, Instruction { operation, span, .. }) in block.instructions.iter().enumerate() {
        let rest = &block.instructions[index + 1..];
        if operation.is_terminator() && !rest.is_empty() {
            findings.add(*span, "a terminator must be the last instruction of its block");
        }
        if is_pad(operation) && (head != Some(*span) || std::ptr::eq(block, function.block(BlockId::ENTRY))) {
            findings.add(*span, format!("a `{}` must come first in a block that is unwound to", operation.opcode()));
        }
        if (is_pad(operation) || matches!(operation, Operation::Resume(_))) && function.personality.is_none() {
            findings.add(*span, format!("a function with a `{}` needs a `personality`", operation.opcode()));
        }
        if operation.call().is_some_and(|call| call.tail == Some(TailCall::MustTail))
            && !returns_at_once(&block.instructions[index], rest)
        {
            findings.add(*span, "a `musttail` call must be followed by a `ret` of its result");
        }
        for (position, target) in operation.successors().into_iter().enumerate() {
            if let Some(problem) = edge_problem(function, operation, position, target) {
                findings.add(*span, format!("the block `{}` {problem}", print_name("%", function.label(target))));
            }
        }
    }
}

/// What is wrong with the target of a terminator's edge number `position`.
fn edge_problem(function: &Function, terminator: &Operation, position: usize, target: BlockId) -> Option<&'static str> {
    let Some(block) = function.blocks.get(target.index()) else { return Some("is not defined") };
    if target == BlockId::ENTRY {
        return Some("is the entry, so nothing may branch to it");
    }
    let head = &first_after_phis(block)?.operation;
    let is_catch = matches!(head, Operation::CatchPad { .. });
    let is_funclet = matches!(head, Operation::CatchSwitch { .. } | Operation::CleanupPad { .. });
    match terminator {
        Operation::Invoke { .. } if position == 1 => {
            (!is_pad(head) || is_catch).then_some("is unwound to, so it must start with a pad")
        }
        Operation::CatchSwitch { handlers, .. } if position < handlers.len() => {
            (!is_catch).then_some("is a handler, so it must start with a `catchpad`")
        }
        Operation::CatchSwitch { .. } | Operation::CleanupRet { .. } => {
            (!is_funclet).then_some("must start with a `catchswitch` or a `cleanuppad`")
        }
        _ => is_pad(head).then_some("starts with a pad, so it can only be unwound to"),
    }
}

fn first_after_phis(block: &Block) -> Option<&Instruction> {
    block.instructions.iter().find(|instruction| !matches!(instruction.operation, Operation::Phi(_)))
}

fn is_pad(operation: &Operation) -> bool {
    use Operation::{CatchPad, CatchSwitch, CleanupPad, LandingPad};
    matches!(operation, LandingPad { .. } | CatchSwitch { .. } | CatchPad { .. } | CleanupPad { .. })
}

/// Whether `rest` does nothing but return the result of `call`, perhaps through a `bitcast`.
fn returns_at_once(call: &Instruction, rest: &[Instruction]) -> bool {
    let (result, rest) = match rest {
        [Instruction { operation: Operation::Cast { op: CastOp::Bitcast, value }, result, .. }, rest @ ..]
            if value.as_local() == call.result =>
        {
            (*result, rest)
        }
        _ => (call.result, rest),
    };
    match rest.first().map(|next| &next.operation) {
        Some(Operation::Ret(Some(value))) => match value.as_constant() {
            Some(constant) => matches!(constant, Constant::Undef | Constant::Poison),
            None => value.as_local() == result,
        },
        next => matches!(next, Some(Operation::Ret(None))),
    }
}

fn check_block_addresses<'m>(
    module: &'m Module,
    global: &Global,
    addressable: &mut Addressable<'m>,
    findings: &mut Findings,
) {
    let mut check = |operand: &Operand, span: Span| {
        operand.for_each_constant(&mut |_, constant| {
            let Constant::BlockAddress(function, name) = constant else { return };
            let names: &FxHashSet<_> = addressable.entry(*function).or_insert_with(|| {
                module
                    .function(*function)
                    .into_iter()
                    .flat_map(|function| &function.blocks[..])
                    .skip(1)
                    .map(|block| &block.name)
                    .collect()
            });
            if !names.contains(&**name) {
                let (block, function) = (print_name("%", name), print_name("@", &module.global(*function).name));
                findings.add(span, format!("`{block}` is not a block of `{function}` after its entry"));
            }
        });
    };
    global.operands().for_each(|operand| check(operand, global.span));
    for instruction in global.as_function().into_iter().flat_map(Function::instructions) {
        instruction.operation.operands().into_iter().for_each(|operand| check(operand, instruction.span));
    }
}
