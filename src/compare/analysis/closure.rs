//! A function together with every global that it can get to.

use indexmap::IndexSet;

use crate::ir::{Call, Constant, Function, Global, GlobalId, Instruction, Module, Operand, Operation};

pub struct Closure<'a> {
    pub module: &'a Module,
    /// The function itself comes first, and the others in the order of their first mention.
    pub globals: IndexSet<GlobalId>,
}

impl<'a> Closure<'a> {
    pub fn of(module: &'a Module, roots: impl IntoIterator<Item = GlobalId>) -> Self {
        let (mut globals, mut next) = (IndexSet::from_iter(roots), 0);
        while let Some(&id) = globals.get_index(next) {
            globals.extend(mentioned(module, id));
            next += 1;
        }
        Self { module, globals }
    }

    pub fn members(&self) -> impl Iterator<Item = &'a Global> {
        self.globals.iter().map(|id| self.module.global(*id))
    }

    /// Declarations too.
    pub fn functions(&self) -> impl Iterator<Item = &'a Function> {
        self.members().filter_map(Global::as_function)
    }

    pub fn instructions(&self) -> impl Iterator<Item = &'a Instruction> {
        self.functions().flat_map(Function::instructions)
    }

    /// Those of anything but a definition or an intrinsic, each with its callee if that is known.
    pub fn unknown_calls(&self) -> impl Iterator<Item = (&'a Call, Option<&'a Global>)> {
        let calls = self.instructions().filter_map(|instruction| instruction.operation.call());
        let with_callee = calls.map(|call| (call, call.callee.as_global().map(|callee| self.module.global(callee))));
        with_callee.filter(|(_, callee)| !callee.is_some_and(|callee| callee.is_defined() || callee.is_intrinsic()))
    }

    pub fn has_atomics(&self) -> bool {
        self.instructions().any(|own| is_atomic(self.module, own))
    }
}

pub fn is_atomic(module: &Module, instruction: &Instruction) -> bool {
    match &instruction.operation {
        Operation::Load { access, .. } | Operation::Store { access, .. } => access.ordering.is_some(),
        Operation::CmpXchg { .. } | Operation::AtomicRmw { .. } | Operation::Fence { .. } => true,
        operation => {
            let callee = operation.call().and_then(|call| call.callee.as_global()).map(|callee| module.global(callee));
            callee.is_some_and(|callee| callee.is_intrinsic() && callee.name.contains(".unordered.atomic"))
        }
    }
}

pub fn is_volatile(module: &Module, instruction: &Instruction) -> bool {
    match &instruction.operation {
        Operation::Load { access, .. }
        | Operation::Store { access, .. }
        | Operation::CmpXchg { access, .. }
        | Operation::AtomicRmw { access, .. } => access.volatile,
        operation => operation.call().is_some_and(|call| {
            let callee = call.callee.as_global().map(|callee| module.global(callee)).filter(|own| own.is_intrinsic());
            callee.is_some_and(|callee| crate::rules::intrinsic::is_volatile(&callee.name, &call.arguments))
        }),
    }
}

/// The globals that one mentions, in order.
pub fn mentioned(module: &Module, id: GlobalId) -> Vec<GlobalId> {
    let (global, mut mentioned) = (module.global(id), Vec::new());
    let instructions = global.as_function().into_iter().flat_map(Function::instructions);
    let callees = instructions.flat_map(|instruction| module.listed_callees(instruction)).flatten();
    operands(global).chain(callees).for_each(|operand| for_each_global(operand, &mut |id| mentioned.push(id)));
    mentioned
}

/// Those of its definition and those of its body.
pub fn operands(global: &Global) -> impl Iterator<Item = &Operand> {
    let instructions = global.as_function().into_iter().flat_map(Function::instructions);
    global.operands().chain(instructions.flat_map(|instruction| instruction.operation.operands()))
}

pub fn for_each_global(operand: &Operand, visit: &mut impl FnMut(GlobalId)) {
    operand.for_each_constant(&mut |_, constant| match *constant {
        Constant::Global(id) | Constant::BlockAddress(id, _) => visit(id),
        Constant::DsoLocalEquivalent(id) | Constant::NoCfi(id) => visit(id),
        _ => {}
    });
}
