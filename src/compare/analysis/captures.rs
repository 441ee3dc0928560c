//! LangRef, "Pointer Capture": what a function may let out of a pointer, going by the uses that it has.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{
    Access, Attribute, Attributes, Call, Captures, CastOp, Constant, Function, Instruction, LocalId, Marker, Module,
    Operand, Operation, TypeId, TypeRole,
};
use crate::rules::intrinsic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Captured {
    pub returned: Captures,
    pub other: Captures,
}

impl Captured {
    const NOTHING: Self = Self { returned: Captures::empty(), other: Captures::empty() };

    /// The most that these attributes allow.
    pub fn allowed_by(attributes: &Attributes) -> Self {
        let stated = attributes.iter().find_map(|attribute| match *attribute {
            Attribute::Captures { returned, other } => Some(Self { returned: returned | other, other }),
            _ => None,
        });
        stated.unwrap_or(Self { returned: Captures::all(), other: Captures::all() })
    }

    pub fn is_within(self, allowed: Self) -> bool {
        allowed.returned.contains(self.returned) && allowed.other.contains(self.other)
    }
}

/// The instructions of one function, by the values that they define and use.
pub struct Flow<'a> {
    module: &'a Module,
    function: &'a Function,
    definitions: FxHashMap<LocalId, &'a Instruction>,
    users: FxHashMap<LocalId, Vec<&'a Instruction>>,
}

impl<'a> Flow<'a> {
    pub fn new(module: &'a Module, function: &'a Function) -> Self {
        let mut flow = Self { module, function, definitions: FxHashMap::default(), users: FxHashMap::default() };
        for instruction in function.instructions() {
            flow.definitions.extend(instruction.result.map(|result| (result, instruction)));
            for used in instruction.operation.operands().into_iter().filter_map(Operand::as_local) {
                flow.users.entry(used).or_default().push(instruction);
            }
        }
        flow
    }

    pub fn definition(&self, value: &Operand) -> Option<&'a Instruction> {
        self.definitions.get(&value.as_local()?).copied()
    }

    /// What a pointer is certainly based on.
    pub fn origin(&self, mut pointer: &'a Operand) -> &'a Operand {
        // Code that is never reached may define a value by itself.
        for _ in 0..self.function.locals.len() {
            match self.definition(pointer).map(|definition| &definition.operation) {
                Some(Operation::GetElementPtr { base, .. } | Operation::Cast { op: CastOp::Bitcast, value: base }) => {
                    pointer = base
                }
                _ => break,
            }
        }
        pointer
    }

    pub fn users(&self, value: LocalId) -> &[&'a Instruction] {
        self.users.get(&value).map_or(&[], Vec::as_slice)
    }

    pub fn captured(&self, pointer: LocalId) -> Captured {
        let mut captured = Captured::NOTHING;
        if leaves_no_trace(&[&self.function.attributes], self.function.result) {
            return captured;
        }
        let (mut seen, mut pending) = (FxHashSet::from_iter([pointer]), vec![pointer]);
        while let Some(value) = pending.pop() {
            for user in self.users(value) {
                let mut derived = Vec::new();
                captured.other |= self.capture_by(user, value, value == pointer, &mut derived);
                if matches!(user.operation, Operation::Ret(_)) {
                    captured.returned = Captures::all();
                }
                pending.extend(derived.into_iter().filter(|value| seen.insert(*value)));
            }
        }
        captured
    }

    /// What one use captures other than by returning. The values that may then hold the pointer go into `derived`.
    fn capture_by(
        &self,
        user: &Instruction,
        value: LocalId,
        is_original: bool,
        derived: &mut Vec<LocalId>,
    ) -> Captures {
        let is_it = |operand: &Operand| operand.as_local() == Some(value);
        let by_access = |is_volatile: bool| if is_volatile { Captures::ADDRESS } else { Captures::empty() };
        match &user.operation {
            Operation::Ret(_) | Operation::VaArg(_) => Captures::empty(),
            Operation::Load { access, .. } => by_access(access.volatile),
            Operation::Store { value: stored, access, .. } | Operation::AtomicRmw { value: stored, access, .. }
                if !is_it(stored) =>
            {
                by_access(access.volatile)
            }
            Operation::CmpXchg { expected, new, access, .. } if !is_it(expected) && !is_it(new) => {
                by_access(access.volatile)
            }
            Operation::Store { pointer, .. } => match self.loads_of_slot(pointer) {
                Some(loads) => {
                    derived.extend(loads);
                    Captures::empty()
                }
                None => captures_of_store(self.module, user),
            },
            Operation::ICmp { left, right, .. } => {
                let is_null = |operand: &Operand| operand.as_constant() == Some(&Constant::Null);
                let keeps_nullness = is_original || self.is_inbounds_of_original(value);
                if (is_null(left) || is_null(right)) && keeps_nullness {
                    Captures::ADDRESS_IS_NULL
                } else {
                    Captures::ADDRESS
                }
            }
            Operation::Cast { op: CastOp::PtrToAddr, .. } => Captures::ADDRESS,
            Operation::Cast { op: CastOp::Bitcast | CastOp::AddrSpaceCast, .. }
            | Operation::GetElementPtr { .. }
            | Operation::Phi(_)
            | Operation::Select { .. }
            | Operation::Freeze(_) => {
                derived.extend(user.result);
                Captures::empty()
            }
            operation => operation.call().map_or(Captures::all(), |call| {
                let captured = self.captured_by_call(call, user.ty, value);
                derived.extend(user.result.filter(|_| captured.returned != captured.other));
                captured.other
            }),
        }
    }

    fn is_inbounds_of_original(&self, value: LocalId) -> bool {
        self.definitions.get(&value).is_some_and(|definition| match &definition.operation {
            Operation::Cast { op: CastOp::Bitcast, .. } => true,
            Operation::GetElementPtr { indices, .. } => indices.iter().all(|index| index.uniform_u64() == Some(0)),
            _ => false,
        })
    }

    /// What is loaded from a stack slot that is only loaded from and stored to.
    fn loads_of_slot(&self, pointer: &Operand) -> Option<Vec<LocalId>> {
        let slot = self.definition(pointer).filter(|own| matches!(own.operation, Operation::Alloca { .. }))?.result?;
        let mut loads = Vec::new();
        for user in self.users(slot) {
            match &user.operation {
                Operation::Load { access, .. }
                    if !access.volatile && self.module.types.address_space(user.ty).is_some() =>
                {
                    loads.extend(user.result);
                }
                Operation::Store { value, access, .. } if !access.volatile && value.as_local() != Some(slot) => {}
                Operation::Call(call)
                    if self.callee_name(call).is_some_and(|name| name.starts_with("llvm.lifetime.")) => {}
                _ => return None,
            }
        }
        Some(loads)
    }

    pub fn callee_name(&self, call: &Call) -> Option<&'a str> {
        Some(&self.module.global(call.callee.as_global()?).name)
    }

    fn captured_by_call(&self, call: &Call, result: TypeId, value: LocalId) -> Captured {
        let callee = call.callee.as_global().and_then(|callee| self.module.function(callee));
        let name = self.callee_name(call).unwrap_or_default();
        let mut captured = Captured::NOTHING;
        let is_it = |operand: &Operand| operand.as_local() == Some(value);
        if name != "llvm.assume"
            && call.bundles.iter().any(|bundle| &*bundle.tag != "deopt" && bundle.operands.iter().any(is_it))
        {
            return Captured::allowed_by(&Attributes::default());
        }
        let whole: Vec<_> = [&call.attributes].into_iter().chain(callee.map(|callee| &callee.attributes)).collect();
        for (index, argument) in call.arguments.iter().enumerate().filter(|(_, argument)| is_it(&argument.operand)) {
            let declared =
                callee.and_then(|callee| callee.parameters.get(index)).map(|parameter| &parameter.attributes);
            let mut own = Captured::allowed_by(&argument.attributes);
            if let Some(declared) = declared.map(Captured::allowed_by) {
                own = Captured { returned: own.returned & declared.returned, other: own.other & declared.other };
            }
            if name.starts_with("llvm.") && intrinsic::is_volatile(name, &call.arguments) {
                own.other = Captures::ADDRESS;
            } else if ["llvm.mem", "llvm.lifetime.", "llvm.ptrmask"].iter().any(|start| name.starts_with(start))
                || name.ends_with(".invariant.group.p0")
            {
                own.other = Captures::empty();
            } else if argument.attributes.typed(TypeRole::ByVal).is_some() || leaves_no_trace(&whole, result) {
                own = Captured::NOTHING;
            }
            captured = Captured { returned: captured.returned | own.returned, other: captured.other | own.other };
        }
        captured
    }
}

/// Whether a call under these attributes has no way to tell anyone anything.
fn leaves_no_trace(attributes: &[&Attributes], result: TypeId) -> bool {
    let has = |marker| attributes.iter().any(|own| own.has(marker));
    result == TypeId::VOID
        && attributes.iter().any(|own| !own.memory().anywhere().contains(Access::WRITE))
        && has(Marker::NoUnwind)
        && has(Marker::WillReturn)
}

/// LangRef, "`captures` Metadata".
fn captures_of_store(module: &Module, store: &Instruction) -> Captures {
    let Some(parts) = store.metadata.iter().find(|own| own.kind.to_string() == "captures") else {
        return Captures::all();
    };
    let part = |name: &crate::ir::Metadata| Captures::from_name(&name.as_str()?.to_uppercase());
    module.tuple(&parts.node).iter().map(|name| part(name).unwrap_or(Captures::all())).collect()
}
