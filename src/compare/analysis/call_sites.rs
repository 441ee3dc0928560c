//! What an interprocedural pass may know of the calls to an internal function.
//!
//! AFTER need only be right on those calls. A difference on any other input is no fault of the optimizer's.

use rustc_hash::{FxHashMap, FxHashSet};

use super::callers::callers_of_internal_functions;
use super::closure::Closure;
use crate::domain::{BitVec, Bits};
use crate::ir::{
    Attribute, BinaryOp, BlockId, CastOp, Constant, Flags, Function, GlobalId, Instruction, LocalId, MetadataKind,
    Module, Operand, Operation,
};
use crate::rules::{Scalar, integer};
use crate::syntax::print_attribute;

/// A value that comes through more instructions and calls than this is taken to be anything.
const MAX_DEPTH: usize = 8;

/// An argument of a scalar type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Passed {
    Bits(BitVec),
    Null,
    Object,
    /// Poison, undef, or an address with no object.
    Odd,
}

#[derive(Debug)]
pub struct CallSites {
    /// In each module, the function, and the callers of every internal function that is only ever called.
    sides: [(GlobalId, Callers); 2],
    /// Whether AFTER shows the marks of a pass that has looked at the calls.
    is_tailored: bool,
    /// For each parameter of which no call gives free choice, the constants that calls pass.
    pub usual: Vec<Vec<BitVec>>,
}

type Callers = FxHashMap<GlobalId, Vec<GlobalId>>;

impl CallSites {
    /// Nothing, if the function can be called in ways that no pass sees. Two of one module were not optimized together.
    pub fn new(closures: &[Closure; 2]) -> Option<Self> {
        let [before, after] = closures.each_ref().map(|own| own.module.global(own.globals[0]));
        if !before.linkage.is_local() || before.name != after.name || std::ptr::eq(before, after) {
            return None;
        }
        let sides = closures.each_ref().map(|own| (own.globals[0], callers_of_internal_functions(own.module)));
        let is_called_by_another = sides[0].1.get(&sides[0].0)?.iter().any(|caller| *caller != sides[0].0);
        let [old, new] = [before.as_function()?, after.as_function()?];
        let is_tailored = parameter_attributes(closures[0].module, old)
            != parameter_attributes(closures[1].module, new)
            || old.convention != new.convention
            || !used_parameters(old).is_subset(&used_parameters(new))
            || gives_up_result(new)
            || !sides[1].1.contains_key(&sides[1].0);
        let usual = (0..old.parameters.len()).map(|index| usual_values(closures[0].module, &sides[0], index)).collect();
        is_called_by_another.then_some(Self { sides, is_tailored, usual })
    }

    /// Whether, for all that a pass can tell, a call may pass these. Each comes with its position.
    pub fn admit(&self, modules: [&Module; 2], arguments: &[(usize, Passed)]) -> bool {
        let admits = |(module, (function, callers)): (&Module, &(GlobalId, Callers))| {
            arguments.iter().all(|(index, value)| Flow::new(module, callers).may_be_passed(*function, *index, value, 0))
        };
        !self.is_tailored && modules.into_iter().zip(&self.sides).all(admits)
    }
}

fn parameter_attributes(module: &Module, function: &Function) -> FxHashSet<(usize, String)> {
    let parameters = function.parameters.iter().enumerate();
    parameters
        .flat_map(|(index, own)| own.attributes.iter().map(move |own| (index, print_attribute(module, own))))
        .collect()
}

fn used_parameters(function: &Function) -> FxHashSet<LocalId> {
    let operands = function.instructions().flat_map(|own| own.operation.operands());
    operands.filter_map(Operand::as_local).filter(|local| local.index() < function.parameters.len()).collect()
}

/// They are those that the search for an unlikely number comes across, if it fails.
fn usual_values(module: &Module, (function, callers): &(GlobalId, Callers), index: usize) -> Vec<BitVec> {
    let width = module.function(*function).and_then(|own| module.types.int_width(own.parameters[index].ty));
    let Some(width) = width.filter(|width| *width > 1) else { return Vec::new() };
    let (mut flow, unlikely) = (Flow::new(module, callers), BitVec::constant(width, 0x5a3c_96e1_b7d2_48ad));
    let is_free = flow.may_be_passed(*function, index, &Passed::Bits(unlikely), 0);
    flow.constants.into_iter().filter(|own| !is_free && own.width() == width).collect()
}

/// A pass that has given the result to the callers, or has seen that none uses it, returns poison.
fn gives_up_result(function: &Function) -> bool {
    let is_nothing = |value: &Operand| matches!(value.as_constant(), Some(Constant::Poison | Constant::Undef));
    function.instructions().any(|own| matches!(&own.operation, Operation::Ret(Some(value)) if is_nothing(value)))
}

/// The search for a way in which a value gets to a call.
struct Flow<'a> {
    module: &'a Module,
    callers: &'a Callers,
    seen: FxHashSet<(GlobalId, LocalId, Passed)>,
    /// The numbers that it has come across.
    constants: Vec<BitVec>,
}

impl<'a> Flow<'a> {
    fn new(module: &'a Module, callers: &'a Callers) -> Self {
        Self { module, callers, seen: FxHashSet::default(), constants: Vec::new() }
    }

    fn may_be_passed(&mut self, callee: GlobalId, index: usize, value: &Passed, depth: usize) -> bool {
        let (module, Some(callers)) = (self.module, self.callers.get(&callee)) else { return true };
        let callers =
            callers.chunk_by(|first, next| first == next).filter_map(|run| Some((run[0], module.function(run[0])?)));
        let mut blocks =
            callers.flat_map(|(id, own)| (0..).map(BlockId).zip(&own.blocks).map(move |block| (id, own, block)));
        blocks.any(|(caller, function, (place, block))| {
            let calls = block.instructions.iter().filter_map(|own| own.operation.call());
            let mut passed = calls
                .filter(|call| call.callee.as_global() == Some(callee))
                .filter_map(|call| call.arguments.get(index));
            passed.any(|own| {
                is_reached(function, place, &own.operand, value) && self.may_be(caller, &own.operand, value, depth)
            })
        })
    }

    fn may_be(&mut self, owner: GlobalId, operand: &Operand, value: &Passed, depth: usize) -> bool {
        let (Some(local), Some(function)) = (operand.as_local(), self.module.function(owner)) else {
            let constant = constant(operand);
            if let Some(Passed::Bits(bits)) = &constant {
                self.constants.push(bits.clone());
            }
            return constant.as_ref() == Some(value);
        };
        if !self.seen.insert((owner, local, value.clone())) {
            return false;
        }
        if depth > MAX_DEPTH {
            return true;
        }
        match function.instructions().find(|own| own.result == Some(local)) {
            Some(definition) => self.may_give(owner, definition, value, depth + 1),
            None => {
                let mut attributes = function.parameters[local.index()].attributes.iter();
                !attributes.any(|own| matches!(own, Attribute::Range { .. }))
                    && self.may_be_passed(owner, local.index(), value, depth + 1)
            }
        }
    }

    fn may_give(&mut self, owner: GlobalId, definition: &Instruction, value: &Passed, depth: usize) -> bool {
        let types = &self.module.types;
        match (&definition.operation, value) {
            (Operation::Phi(incoming), _) => incoming.iter().any(|(own, _)| self.may_be(owner, own, value, depth)),
            (Operation::Select { then, otherwise, .. }, _) => {
                [then, otherwise].iter().any(|own| self.may_be(owner, own, value, depth))
            }
            (Operation::Alloca { .. } | Operation::GetElementPtr { .. }, _) => *value == Passed::Object,
            (Operation::Cast { op: op @ (CastOp::ZExt | CastOp::SExt), value: inner }, Passed::Bits(bits)) => {
                let narrow = bits.resize(types.int_width(inner.ty).unwrap_or(bits.width()), false);
                narrow.resize(bits.width(), *op == CastOp::SExt) == *bits
                    && self.may_be(owner, inner, &Passed::Bits(narrow), depth)
            }
            (Operation::Binary { op, left, right }, Passed::Bits(bits)) => match (op, constant(right)) {
                (BinaryOp::Add, Some(Passed::Bits(other))) => {
                    self.may_be(owner, left, &Passed::Bits(bits.sub(&other)), depth)
                }
                (BinaryOp::And, Some(Passed::Bits(other))) => bits.and(&other) == *bits,
                (BinaryOp::Or, Some(Passed::Bits(other))) => bits.or(&other) == *bits,
                (BinaryOp::URem | BinaryOp::SRem, Some(Passed::Bits(other))) => bits.ult(&other).is_true(),
                (BinaryOp::LShr | BinaryOp::AShr, Some(Passed::Bits(other))) => bits.shl(&other).lshr(&other) == *bits,
                (BinaryOp::UDiv | BinaryOp::SDiv, Some(Passed::Bits(other))) => !bits.umul_overflows(&other).is_true(),
                _ => true,
            },
            (_, Passed::Bits(bits)) if definition.attachment(MetadataKind::Range).is_some() => {
                bits.to_u64().is_some_and(|own| own < 2)
            }
            _ => true,
        }
    }
}

fn constant(operand: &Operand) -> Option<Passed> {
    Some(match operand.as_constant()? {
        Constant::Int(own) | Constant::Float(own) => Passed::Bits(BitVec::from_bigint(own.width(), &own.to_bigint())),
        Constant::Null => Passed::Null,
        Constant::Global(_) | Constant::Expression(_) => Passed::Object,
        _ => return None,
    })
}

/// Whether the branches that hold `operand` against constants let an execution get to `target` with this value.
fn is_reached(function: &Function, target: BlockId, operand: &Operand, value: &Passed) -> bool {
    let number = |value: &Passed| match value {
        Passed::Bits(bits) => Some(bits.clone()),
        Passed::Null => Some(BitVec::zero(64)),
        Passed::Object | Passed::Odd => None,
    };
    let Some(bits) = number(value).filter(|_| operand.as_local().is_some()) else { return true };
    let outcome = |own: &Instruction| {
        let Operation::ICmp { predicate, left, right } = &own.operation else { return None };
        let other = number(&constant(right).filter(|_| left == operand)?)?;
        let [left, right] = [bits.clone(), other].map(|bits| Scalar { bits, poison: BitVec::truth(false) });
        Some((own.result?, integer::compare(*predicate, Flags::empty(), &left, &right).bits.is_true()))
    };
    let known: FxHashMap<LocalId, bool> = function.instructions().filter_map(outcome).collect();
    let (mut seen, mut pending) = (FxHashSet::from_iter([BlockId::ENTRY]), vec![BlockId::ENTRY]);
    while let Some(block) = pending.pop().map(|id| function.block(id)) {
        let only = match block.instructions.last().map(|last| &last.operation) {
            Some(Operation::CondBr { condition, then, otherwise }) => {
                let holds = if condition == operand {
                    Some(bits.is_true())
                } else {
                    condition.as_local().and_then(|own| known.get(&own).copied())
                };
                holds.map(|holds| if holds { *then } else { *otherwise })
            }
            Some(Operation::Switch { value: tested, default, cases }) if tested == operand => Some(
                cases
                    .iter()
                    .find(|(case, _)| constant(case).as_ref() == Some(value))
                    .map_or(*default, |(_, block)| *block),
            ),
            _ => None,
        };
        pending.extend(block.successors().filter(|next| only.is_none_or(|only| only == *next) && seen.insert(*next)));
    }
    seen.contains(&target)
}
