//! The pads of Windows' exception handling, and which of them each block runs within.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use smallvec::{SmallVec, smallvec};

use super::constant::Constants;
use super::{Edge, Funclet, FuncletRole, Handler, Lowered, Source};
use crate::ir::{BlockId, Constant, Function, Instruction, LocalId, Marker, Operand, Operation};
use crate::syntax::print_constant;

/// The innermost pad that has been entered and not left.
type Pad = Option<LocalId>;

pub struct Funclets<'a> {
    function: &'a Function,
    /// By block, each pad that it can run within. It is empty for a function that has none.
    within: Vec<SmallVec<[Pad; 1]>>,
}

/// The first instruction after the phis.
fn head(function: &Function, block: BlockId) -> Option<&Instruction> {
    function.block(block).instructions.iter().find(|own| !matches!(own.operation, Operation::Phi(_)))
}

fn is_pad(instruction: &Instruction) -> bool {
    matches!(instruction.operation, Operation::CatchPad { .. } | Operation::CleanupPad { .. })
}

impl<'a> Funclets<'a> {
    pub fn of(function: &'a Function) -> Self {
        let mut funclets = Self { function, within: Vec::new() };
        if function.personality.is_none() || !function.instructions().any(is_pad) {
            return funclets;
        }
        funclets.within = vec![smallvec![]; function.blocks.len()];
        let mut pending = vec![(BlockId::ENTRY, None)];
        while let Some((block, pad)) = pending.pop() {
            let pad = head(function, block).filter(|own| is_pad(own)).map_or(pad, |own| own.result);
            if funclets.within[block.index()].contains(&pad) {
                continue;
            }
            funclets.within[block.index()].push(pad);
            let next = match function.block(block).instructions.last().map(|last| &last.operation) {
                Some(Operation::CatchRet { pad, .. }) => funclets.parent(pad.as_local()),
                _ => pad,
            };
            pending.extend(function.block(block).successors().map(|successor| (successor, next)));
        }
        funclets
    }

    fn definition(&self, local: Option<LocalId>) -> Option<&'a Operation> {
        local.and(self.function.instructions().find(|own| own.result == local)).map(|own| &own.operation)
    }

    /// A `catchswitch` stands between a `catchpad` and its parent.
    fn parent(&self, pad: Pad) -> Pad {
        let parent = match self.definition(pad)? {
            Operation::CatchPad { parent, .. } => self.definition(parent.as_local())?,
            own => own,
        };
        match parent {
            Operation::CleanupPad { parent, .. } | Operation::CatchSwitch { parent, .. } => parent.as_local(),
            _ => None,
        }
    }

    /// LangRef, "Funclet Operand Bundles": whether it is a call that does not name the pad that it runs within.
    pub fn is_stray(&self, constants: &Constants, block: BlockId, instruction: &Instruction) -> Lowered<bool> {
        let (Some(call), Some(pads)) = (instruction.operation.call(), self.within.get(block.index())) else {
            return Ok(false);
        };
        let named = call.bundles.iter().find(|bundle| &*bundle.tag == "funclet");
        let is_intrinsic = call.callee.as_global().is_some_and(|callee| constants.module.global(callee).is_intrinsic());
        let is_assembly = matches!(call.callee.as_constant(), Some(Constant::InlineAsm(_)));
        let may_unwind = !matches!(instruction.operation, Operation::Call(_)) && !call.attributes.has(Marker::NoUnwind);
        if named.is_none() && (is_assembly || is_intrinsic && !may_unwind) {
            return Ok(false);
        }
        match (pads.contains(&named.and_then(|bundle| bundle.operands.first()?.as_local())), pads.len()) {
            (true, 2..) => Err("a call in a block that several funclets share".into()),
            (is_right, _) => Ok(!is_right),
        }
    }

    /// With its operands.
    pub fn lower(
        &self,
        constants: &Constants,
        instruction: &Instruction,
        edges: Vec<Edge>,
    ) -> Lowered<(Funclet, Vec<Source>)> {
        let (pad, parent, mut operands) = (instruction.result, self.parent(instruction.result), Vec::new());
        let role = match &instruction.operation {
            Operation::CleanupPad { .. } => FuncletRole::Enter { pad, parent, handler: None },
            Operation::CatchPad { arguments, .. } => {
                let handler = self.handler(constants, arguments)?;
                operands = constants.sources(arguments.get(2).filter(|_| handler.object.is_some()))?;
                FuncletRole::Enter { pad, parent, handler: Some(handler) }
            }
            Operation::CatchSwitch { handlers, .. } => {
                let handler = |&block: &BlockId| match head(self.function, block).map(|own| &own.operation) {
                    Some(Operation::CatchPad { arguments, .. }) => self.handler(constants, arguments),
                    _ => Err("a handler that is no `catchpad`".into()),
                };
                FuncletRole::Dispatch(handlers.iter().map(handler).collect::<Lowered<_>>()?)
            }
            Operation::CatchRet { pad, .. } => FuncletRole::EndCatch(pad.as_local()),
            Operation::CleanupRet { pad, .. } => FuncletRole::EndCleanup(pad.as_local()),
            other => return Err(format!("`{}`", other.opcode())),
        };
        Ok((Funclet { role, edges }, operands))
    }

    /// For C++, the arguments are a type, how it is qualified, and where the exception is to go.
    fn handler(&self, constants: &Constants, arguments: &[Operand]) -> Lowered<Handler> {
        let module = constants.module;
        let personality =
            self.function.personality.as_ref().and_then(Operand::as_global).map(|own| &module.global(own).name);
        let is_microsoft = personality.is_some_and(|name| name.starts_with("__CxxFrameHandler"));
        let is_null = |operand: &Operand| operand.as_constant() == Some(&Constant::Null);
        let (selectors, object) = match arguments {
            [_, _, object] if is_microsoft => (&arguments[..2], Some(object).filter(|object| !is_null(object))),
            _ => (arguments, None),
        };
        if selectors
            .iter()
            .any(|own| own.as_local().is_some() || own.as_global().is_some_and(|own| module.function(own).is_some()))
        {
            return Err("a handler that a filter function or a computed value selects".into());
        }
        let object = object.map(|object| match self.definition(object.as_local()) {
            Some(Operation::Alloca { allocated, .. }) => constants.shape(*allocated),
            _ => Err("catching an exception into anything but an `alloca`".into()),
        });
        let mut hasher = FxHasher::default();
        personality.hash(&mut hasher);
        selectors.iter().for_each(|selector| print_constant(module, selector).hash(&mut hasher));
        Ok(Handler {
            key: hasher.finish(),
            takes_all: selectors.first().is_some_and(is_null),
            ty: selectors
                .first()
                .and_then(Operand::as_global)
                .filter(|_| is_microsoft)
                .map(|own| module.global(own).name.clone()),
            qualifiers: selectors.get(1).and_then(Operand::uniform_u64).unwrap_or(0),
            object: object.transpose()?,
        })
    }
}
