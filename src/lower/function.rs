//! One function's body.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::constant::{Constants, bits};
use super::funclet::Funclets;
use super::{
    Access, Call, Callee, Code, Computation, Edge, Funclet, FuncletRole, LaneType, Lowered, Op, OpKind, Program,
    Promises, Register, Scopes, Source, SymbolId, variables,
};
use crate::ir::{BlockId, CastOp, Function, Instruction, LocalId, Marker, MemoryAccess, Operand, Operation, TypeId};
use crate::rules::Environment;
use crate::rules::atomic::Order;
use crate::rules::float::allowed_ulps;

/// The most slots in one frame.
const MAX_SLOTS: usize = 1 << 24;
/// The bits that a slot takes up.
const SLOT_WIDTH: u32 = 128;

struct Lowering<'a> {
    constants: Constants<'a>,
    function: &'a Function,
    funclets: Funclets<'a>,
    /// The first operation of each block.
    blocks: Vec<u32>,
    /// The allocas that `llvm.lifetime.start` names.
    marked: FxHashSet<LocalId>,
    /// For each edge, what the phis at its end take from it, in order.
    incoming: FxHashMap<(BlockId, BlockId), Vec<&'a Operand>>,
}

pub fn lower(program: &Program, symbol: SymbolId) -> Lowered<Code> {
    let function =
        program.function(symbol).filter(|function| function.is_defined()).ok_or("a function with no body")?;
    let mut constants = Constants::new(program, program.symbol(symbol).module);
    constants.environment = Environment::new(constants.module, &function.attributes, program.target.vscale);
    constants.null_is_valid = function.attributes.has(Marker::NullPointerIsValid);
    constants.attributes = function.attributes.clone();

    let mut slots = Vec::new();
    for local in &function.locals {
        let register = constants.shape(local.ty).map(|shape| {
            slots.extend_from_slice(&shape.lanes);
            Register { first: (slots.len() - shape.lanes.len()) as u32, count: shape.lanes.len() as u32 }
        });
        constants.registers.push(register);
        if slots.len() > MAX_SLOTS {
            return Err(format!("a function with more than {MAX_SLOTS} scalars"));
        }
    }

    let mut lowering = Lowering {
        incoming: incoming_values(function),
        marked: marked_allocas(&constants, function),
        constants,
        function,
        funclets: Funclets::of(function),
        blocks: Vec::new(),
    };
    let mut count = 0;
    for block in &function.blocks {
        lowering.blocks.push(count);
        count += block.instructions.iter().filter(|instruction| lowering.has_op(instruction)).count() as u32;
    }
    let mut ops = Vec::with_capacity(count as usize);
    for (id, block) in (0..).map(BlockId).zip(&function.blocks) {
        let executed = (0..).zip(&block.instructions).filter(|(_, instruction)| lowering.has_op(instruction));
        ops.extend(executed.map(|(index, instruction)| lowering.op(id, index, instruction)));
    }
    super::in_range::check(&mut ops);
    let mut registers = lowering.constants.registers.into_iter().map(Result::unwrap_or_default).collect();
    let has_room = program.pointer_width() == 64;
    let variables = if has_room { variables::find(&ops, &mut slots, &mut registers) } else { Vec::new() };
    let frame_size = slots.iter().map(|lane| lane.width.div_ceil(SLOT_WIDTH) as usize).sum::<usize>();
    if frame_size > MAX_SLOTS {
        return Err(format!("a function whose values take more than {} bytes", MAX_SLOTS * SLOT_WIDTH as usize / 8));
    }
    let (frame_size, scopes) = (frame_size as u32, Scopes::of(&ops));
    Ok(Code { symbol, ops, slots, registers, frame_size, scopes, variables, is_read: Default::default() })
}

fn incoming_values(function: &Function) -> FxHashMap<(BlockId, BlockId), Vec<&Operand>> {
    let mut by_edge = FxHashMap::<_, Vec<_>>::default();
    for (to, block) in (0..).map(BlockId).zip(&function.blocks) {
        for (position, instruction) in block.instructions.iter().enumerate() {
            let Operation::Phi(incoming) = &instruction.operation else { break };
            for (value, from) in incoming {
                let values = by_edge.entry((*from, to)).or_default();
                // A block that branches here twice is listed twice.
                values.extend((values.len() == position).then_some(value));
            }
        }
    }
    by_edge
}

impl Lowering<'_> {
    fn has_op(&self, instruction: &Instruction) -> bool {
        !matches!(instruction.operation, Operation::Phi(_))
            || self.constants.float_flags(instruction.ty, instruction.flags).is_some()
    }

    fn op(&self, block: BlockId, index: u32, instruction: &Instruction) -> Op {
        let lowered =
            self.constants.shape(instruction.ty).and_then(|shape| Ok((self.kind(block, instruction)?, shape)));
        let ((kind, operands), shape) =
            lowered.unwrap_or_else(|why| ((OpKind::Unsupported(why), Vec::new()), Arc::default()));
        Op { kind, operands, result: self.result(instruction), shape, flags: instruction.flags, block, index }
    }

    fn result(&self, instruction: &Instruction) -> Register {
        instruction.result.and_then(|local| self.constants.registers[local.index()].clone().ok()).unwrap_or_default()
    }

    fn kind(&self, block: BlockId, instruction: &Instruction) -> Lowered<(OpKind, Vec<Source>)> {
        let constants = &self.constants;
        let edge = |target: &BlockId| self.edge(block, *target);
        let call = |call, edges| {
            constants.call(instruction, call, edges).map(|(call, operands)| (OpKind::Call(Box::new(call)), operands))
        };
        let successors =
            || instruction.operation.successors().into_iter().map(|target| edge(&target)).collect::<Lowered<_>>();
        let kind = match &instruction.operation {
            _ if self.funclets.is_stray(constants, block, instruction)? => {
                return Ok((
                    OpKind::Funclet(Box::new(Funclet { role: FuncletRole::StrayCall, edges: Vec::new() })),
                    Vec::new(),
                ));
            }
            Operation::CatchSwitch { .. }
            | Operation::CatchPad { .. }
            | Operation::CleanupPad { .. }
            | Operation::CatchRet { .. }
            | Operation::CleanupRet { .. } => {
                let (funclet, operands) = self.funclets.lower(constants, instruction, successors()?)?;
                return Ok((OpKind::Funclet(Box::new(funclet)), operands));
            }
            Operation::CallBr { call, .. } => {
                let (mut lowered, operands) = constants.call(instruction, call, None)?;
                if !matches!(lowered.callee, Callee::Assembly(_) | Callee::UnknownAssembly(_)) {
                    return Err("a `callbr` of anything but inline assembly".into());
                }
                Arc::make_mut(&mut lowered.contract.result_shape).lanes.push(LaneType::int(Call::LABEL_WIDTH));
                return Ok((OpKind::Call(Box::new(Call { labels: successors()?, ..lowered })), operands));
            }
            Operation::Phi(_) => {
                let context = constants.float_flags(instruction.ty, instruction.flags).ok_or("a phi with no flags")?;
                return Ok((
                    OpKind::Compute(Computation::FloatFlags(context)),
                    vec![Source::Register(self.result(instruction))],
                ));
            }
            Operation::Alloca { allocated, align, .. } => OpKind::Alloca {
                size: constants
                    .module
                    .alloc_size(*allocated, constants.environment.vscale)
                    .ok_or("an alloca too large to measure")?,
                align: *align,
                starts_dormant: instruction.result.is_some_and(|local| self.marked.contains(&local)),
            },
            Operation::Load { pointer, access } => {
                OpKind::Load(self.access(instruction, instruction.ty, pointer, access)?)
            }
            Operation::Store { value, pointer, access } => {
                OpKind::Store(self.access(instruction, value.ty, pointer, access)?)
            }
            Operation::CmpXchg { pointer, new, access, weak, .. } => {
                OpKind::CmpXchg { access: self.access(instruction, new.ty, pointer, access)?, weak: *weak }
            }
            Operation::AtomicRmw { op, pointer, value, access } => OpKind::AtomicRmw {
                access: self.access(instruction, value.ty, pointer, access)?,
                op: *op,
                context: constants.context(value.ty, instruction.flags),
            },
            Operation::Fence { ordering, scope } => OpKind::Fence(Order::new(Some(*ordering), scope.as_ref())),
            Operation::Call(own) => return call(own, None),
            Operation::Invoke { call: own, normal, unwind } => return call(own, Some([edge(normal)?, edge(unwind)?])),
            Operation::VaArg(_) => OpKind::VaArg,
            Operation::LandingPad { cleanup, clauses } => {
                OpKind::LandingPad { cleanup: *cleanup, filters: clauses.iter().map(|clause| clause.filter).collect() }
            }
            Operation::Ret(_) => OpKind::Return,
            Operation::Resume(_) => OpKind::Resume,
            Operation::Br(target) => OpKind::Jump(edge(target)?),
            Operation::CondBr { then, otherwise, .. } => OpKind::Branch(Box::new([edge(then)?, edge(otherwise)?])),
            Operation::Switch { value, default, cases } => {
                let case = |(case, target): &(Operand, BlockId)| {
                    Ok((bits(case.as_integer().ok_or("a case that is not an integer")?), edge(target)?))
                };
                let mut cases = cases.iter().map(case).collect::<Lowered<Vec<_>>>()?;
                cases.sort_by(|a, b| a.0.cmp(&b.0));
                return Ok((OpKind::Switch { cases, default: edge(default)? }, constants.sources([value])?));
            }
            Operation::IndirectBr { targets, .. } => {
                OpKind::IndirectBranch(targets.iter().map(edge).collect::<Lowered<_>>()?)
            }
            Operation::Unreachable => OpKind::Unreachable,
            Operation::Cast { op: CastOp::IntToPtr, .. } if self.promises(instruction).reaches_memory() => {
                let null_is_valid = constants.null_is_valid_for(instruction.ty);
                OpKind::Compute(Computation::PromisedPointer(Box::new(self.promises(instruction)), null_is_valid))
            }
            operation => {
                let (mut computation, operands) =
                    constants.computation(operation, instruction.ty, instruction.flags)?;
                if let Computation::Float(_, context) = &mut computation {
                    context.ulps = allowed_ulps(constants.module, instruction);
                }
                return Ok((OpKind::Compute(computation), operands));
            }
        };
        Ok((kind, constants.sources(instruction.operation.operands())?))
    }

    fn promises(&self, instruction: &Instruction) -> Promises {
        let mut promises = Promises::default();
        self.constants.add_promises(instruction, &mut promises);
        promises
    }

    fn edge(&self, from: BlockId, to: BlockId) -> Lowered<Edge> {
        let (mut moves, mut values) = (Vec::new(), self.incoming.get(&(from, to)).into_iter().flatten());
        for instruction in &self.function.block(to).instructions {
            let Operation::Phi(_) = &instruction.operation else { break };
            let value = values.next().ok_or("a phi that lacks an edge")?;
            moves.push((self.result(instruction), self.constants.source(value)?));
        }
        Ok(Edge { block: to, target: self.blocks[to.index()], moves })
    }

    fn access(
        &self,
        instruction: &Instruction,
        ty: TypeId,
        pointer: &Operand,
        access: &MemoryAccess,
    ) -> Lowered<Box<Access>> {
        let constants = &self.constants;
        let failure = if let Operation::CmpXchg { failure, .. } = instruction.operation { Some(failure) } else { None };
        Ok(Box::new(Access {
            shape: constants.shape(ty)?,
            align: access.align,
            volatile: access.volatile,
            atomic: access.ordering.is_some(),
            order: Order::new(access.ordering, access.scope.as_ref()),
            on_failure: Order::new(failure, access.scope.as_ref()),
            null_is_valid: constants.null_is_valid_for(pointer.ty),
            promises: self.promises(instruction),
            aliasing: constants.aliasing(instruction),
        }))
    }
}

/// Before LLVM 22 a marker could name its alloca through casts.
fn marked_allocas(constants: &Constants, function: &Function) -> FxHashSet<LocalId> {
    let mut origins: FxHashMap<LocalId, LocalId> = FxHashMap::default();
    let mut marked = FxHashSet::default();
    for instruction in function.instructions() {
        let origin = |operand: &Operand| operand.as_local().map(|local| origins.get(&local).copied().unwrap_or(local));
        let same_pointer = match &instruction.operation {
            Operation::Cast { op: CastOp::Bitcast, value } => origin(value),
            Operation::GetElementPtr { base, indices, .. }
                if indices.iter().all(|index| index.uniform_u64() == Some(0)) =>
            {
                origin(base)
            }
            Operation::Call(call) => {
                if call
                    .callee
                    .as_global()
                    .is_some_and(|callee| constants.module.global(callee).name.starts_with("llvm.lifetime.start"))
                {
                    marked.extend(call.arguments.last().and_then(|argument| origin(&argument.operand)));
                }
                None
            }
            _ => None,
        };
        origins.extend(instruction.result.zip(same_pointer));
    }
    marked
}
