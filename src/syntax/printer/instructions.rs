//! Instructions and constant expressions.

use super::values::address_space;
use super::{Printer, commas, flag_names, joined, optional, when, words};
use crate::ir::{
    BlockId, Call, CallingConvention, Expression, Flags, Instruction, MemoryAccess, MetadataKind, Name, Operation,
    TypeId,
};

pub(super) fn convention(convention: CallingConvention) -> String {
    optional(Some(convention).filter(|&convention| convention != CallingConvention::C))
}

fn sync_scope(scope: &Option<Name>) -> String {
    optional(scope.as_ref().map(|scope| format!("syncscope(\"{scope}\")")))
}

/// The opcode, and the keywords between it and the operands.
fn head(operation: &Operation, mut flags: Flags) -> String {
    let is_fast = flags.contains(Flags::FAST);
    let address = if flags.contains(Flags::INBOUNDS) { "inbounds" } else { when(flags.contains(Flags::NUSW), "nusw") };
    flags.remove(Flags::INBOUNDS | Flags::NUSW | if is_fast { Flags::FAST } else { Flags::empty() });
    let keywords = match operation {
        Operation::ICmp { predicate, .. } => predicate.to_string(),
        Operation::FCmp { predicate, .. } => predicate.to_string(),
        Operation::GetElementPtr { in_range: Some((low, high)), .. } => format!("inrange({low}, {high})"),
        Operation::Alloca { marker, .. } => optional(*marker),
        Operation::Load { access, .. } | Operation::Store { access, .. } => {
            words![when(access.ordering.is_some(), "atomic"), when(access.volatile, "volatile")]
        }
        Operation::CmpXchg { access, weak, .. } => words![when(*weak, "weak"), when(access.volatile, "volatile")],
        Operation::AtomicRmw { op, access, .. } => {
            words![when(access.volatile, "volatile"), when(access.elementwise, "elementwise"), op]
        }
        _ => String::new(),
    };
    let tail = optional(operation.call().and_then(|call| call.tail));
    words![tail, operation.opcode(), address, when(is_fast, "fast"), joined(" ", flag_names(flags)), keywords]
}

impl Printer<'_> {
    pub(super) fn instruction(self, instruction: &Instruction, with_location: bool) -> String {
        let Instruction { operation, ty, .. } = instruction;
        let operands = match operation {
            Operation::Binary { left, right, .. }
            | Operation::ICmp { left, right, .. }
            | Operation::FCmp { left, right, .. } => commas([self.operand(left), self.value(right)]),
            _ => self.after_head(operation, *ty),
        };
        let result = optional(instruction.result.map(|result| format!("{} =", self.local(result))));
        let shown =
            instruction.metadata.iter().filter(|attachment| with_location || attachment.kind != MetadataKind::Dbg);
        commas([words![result, head(operation, instruction.flags), operands], self.attachments(", ", shown)])
    }

    pub(super) fn expression(self, expression: &Expression, ty: TypeId) -> String {
        format!("{} ({})", head(&expression.operation, expression.flags), self.after_head(&expression.operation, ty))
    }

    fn after_head(self, operation: &Operation, ty: TypeId) -> String {
        let operands = || self.operands(operation.operands());
        let accessing = |access: &MemoryAccess, failure: String| {
            let text = words![operands(), sync_scope(&access.scope), optional(access.ordering), failure];
            format!("{text}, align {}", access.align)
        };
        match operation {
            Operation::Cast { .. } => words![operands(), "to", self.ty(ty)],
            Operation::Phi(incoming) => {
                let entries = incoming
                    .iter()
                    .map(|(value, block)| format!("[ {}, {} ]", self.value(value), self.block_name(*block)));
                words![self.ty(ty), commas(entries)]
            }
            Operation::ExtractValue { indices, .. } | Operation::InsertValue { indices, .. } => {
                commas([operands(), commas(indices.iter().map(u32::to_string))])
            }
            Operation::Alloca { allocated, align, .. } => {
                let space = address_space(self.module.types.address_space(ty).unwrap_or(0), 0);
                commas([self.ty(*allocated), operands(), format!("align {align}"), space])
            }
            Operation::Load { access, .. } => commas([self.ty(ty), accessing(access, String::new())]),
            Operation::Store { access, .. } | Operation::AtomicRmw { access, .. } => accessing(access, String::new()),
            Operation::CmpXchg { access, failure, .. } => accessing(access, failure.to_string()),
            Operation::GetElementPtr { source, .. } => commas([self.ty(*source), operands()]),
            Operation::Fence { ordering, scope } => words![sync_scope(scope), ordering],
            Operation::Call(call) => self.call(call, ty),
            Operation::VaArg(_) => commas([operands(), self.ty(ty)]),
            Operation::LandingPad { cleanup, clauses } => {
                let clauses = clauses
                    .iter()
                    .map(|clause| words![if clause.filter { "filter" } else { "catch" }, self.operand(&clause.value)]);
                words![self.ty(ty), when(*cleanup, "cleanup"), joined(" ", clauses)]
            }
            Operation::CatchPad { parent, arguments } | Operation::CleanupPad { parent, arguments } => {
                format!("within {} [{}]", self.value(parent), self.operands(arguments))
            }
            Operation::Ret(None) => "void".into(),
            Operation::Switch { value, default, cases } => {
                let cases = cases.iter().map(|(case, target)| commas([self.operand(case), self.target(*target)]));
                words![commas([self.operand(value), self.target(*default)]), "[", joined(" ", cases), "]"]
            }
            Operation::IndirectBr { targets, .. } => format!("{}, [{}]", operands(), self.targets(targets)),
            Operation::Invoke { call, normal, unwind } => {
                words![self.call(call, ty), "to", self.target(*normal), self.unwind(Some(*unwind))]
            }
            Operation::CallBr { call, fallthrough, targets } => {
                format!("{} to {} [{}]", self.call(call, ty), self.target(*fallthrough), self.targets(targets))
            }
            Operation::CatchSwitch { parent, handlers, unwind } => {
                format!("within {} [{}] {}", self.value(parent), self.targets(handlers), self.unwind(*unwind))
            }
            Operation::CatchRet { pad, target } => words!["from", self.value(pad), "to", self.target(*target)],
            Operation::CleanupRet { pad, unwind } => words!["from", self.value(pad), self.unwind(*unwind)],
            _ => commas([operands(), self.targets(&operation.successors())]),
        }
    }

    fn target(self, block: BlockId) -> String {
        format!("label {}", self.block_name(block))
    }

    fn targets(self, blocks: &[BlockId]) -> String {
        commas(blocks.iter().map(|&block| self.target(block)))
    }

    fn unwind(self, block: Option<BlockId>) -> String {
        words!["unwind", block.map_or("to caller".into(), |block| self.target(block))]
    }

    fn call(self, call: &Call, result: TypeId) -> String {
        let types = &self.module.types;
        let passed = call.arguments.iter().map(|argument| &argument.operand.ty);
        let is_implied = types
            .signature(call.signature)
            .is_some_and(|signature| !signature.variadic && signature.parameters.iter().eq(passed));
        let forwards =
            call.tail == Some(crate::ir::TailCall::MustTail) && self.function.is_some_and(|caller| caller.variadic);
        let arguments = call.arguments.iter().map(|argument| {
            words![self.ty(argument.operand.ty), self.attributes(&argument.attributes), self.value(&argument.operand)]
        });
        let bundles = commas(
            call.bundles.iter().map(|bundle| format!("\"{}\"({})", bundle.tag, self.operands(&bundle.operands))),
        );
        words![
            convention(call.convention),
            self.attributes(&call.result_attributes),
            address_space(types.address_space(call.callee.ty).unwrap_or(0), self.module.layout.program_address_space),
            self.ty(if is_implied { result } else { call.signature }),
            format!("{}({})", self.value(&call.callee), commas(arguments.chain([when(forwards, "...").into()]))),
            self.attributes(&call.attributes),
            optional((!bundles.is_empty()).then(|| format!("[ {bundles} ]"))),
        ]
    }
}
