//! Brings calls to intrinsics to the form of LLVM 22, as LLVM does when it reads an older module.

use rustc_hash::FxHashMap;

use crate::ir::{
    Argument, Attribute, Call, CastOp, Constant, Function, Global, GlobalId, GlobalKind, Integer, LocalId, Module,
    Operand, Operation, Parameter, Signature, Type, TypeId, Types, Value,
};

/// Old prefixes of names, and the present ones.
const RENAMED: [(&str, &str); 9] = [
    ("llvm.experimental.vector.reduce.v2.", "llvm.vector.reduce."),
    ("llvm.experimental.vector.reduce.", "llvm.vector.reduce."),
    ("llvm.experimental.vector.insert.", "llvm.vector.insert."),
    ("llvm.experimental.vector.reverse.", "llvm.vector.reverse."),
    ("llvm.experimental.vector.splice.", "llvm.vector.splice."),
    ("llvm.experimental.vector.interleave2.", "llvm.vector.interleave2."),
    ("llvm.experimental.vector.deinterleave2.", "llvm.vector.deinterleave2."),
    ("llvm.experimental.stepvector.", "llvm.stepvector."),
    ("llvm.flt.rounds", "llvm.get.rounding"),
];

/// How an intrinsic's parameters have changed.
#[derive(Clone, Copy)]
enum Change {
    /// A lifetime marker has lost its size, and must name an `alloca` itself.
    Lifetime,
    /// The parameter at `position` has become an `align` attribute of `pointers`.
    Alignment { position: usize, pointers: &'static [usize] },
    /// There are this many more flags, which are false.
    Flags(usize),
}

pub fn upgrade_intrinsics(module: &mut Module) {
    let mut changes = FxHashMap::default();
    for id in (0..module.globals.len() as u32).map(GlobalId) {
        if module.global(id).is_intrinsic() && !module.global(id).is_defined() {
            rename(module, id);
            let old = module.global(id).value_type;
            changes.extend(upgrade_declaration(module, id).map(|change| ((id, old), change)));
        }
    }
    let signatures: Vec<_> = module.globals.iter().map(|global| global.value_type).collect();
    for function in
        module.globals.iter_mut().filter(|_| !changes.is_empty()).filter_map(|global| global.as_function_mut())
    {
        let allocas = allocas_behind(function);
        for block in &mut function.blocks {
            block.instructions.retain_mut(|instruction| {
                let Some(call) = instruction.operation.call_mut() else { return true };
                let Some(callee) = call.callee.as_global() else { return true };
                match changes.get(&(callee, call.signature)) {
                    Some(&change) if fits(&module.types, call) => {
                        call.signature = signatures[callee.index()];
                        upgrade_call(call, change, &allocas) || instruction.operation.is_terminator()
                    }
                    _ => true,
                }
            });
        }
    }
    let markers = changes.iter().filter(|(_, change)| matches!(change, Change::Lifetime));
    follow_address_spaces(module, &markers.map(|((id, _), _)| *id).collect::<Vec<_>>());
}

/// A lifetime marker that now names an `alloca` in another address space needs the declaration for that one.
fn follow_address_spaces(module: &mut Module, markers: &[GlobalId]) {
    for index in (0..module.globals.len()).filter(|_| !markers.is_empty()) {
        let Some(function) = module.globals[index].as_function_mut() else { continue };
        let mut blocks = std::mem::take(&mut function.blocks);
        for call in
            blocks.iter_mut().flat_map(|block| &mut block.instructions).filter_map(|own| own.operation.call_mut())
        {
            if let Some(marker) = call.callee.as_global().filter(|callee| markers.contains(callee))
                && let [pointer] = &call.arguments[..]
                && let Type::Pointer(space) = module.types[pointer.operand.ty]
                && !fits(&module.types, call)
            {
                let declared = declare_marker(module, marker, pointer.operand.ty, space);
                call.callee.value = Value::Constant(Constant::Global(declared));
                call.signature = module.global(declared).value_type;
            }
        }
        module.globals[index].as_function_mut().expect("it was one above").blocks = blocks;
    }
}

fn declare_marker(module: &mut Module, like: GlobalId, pointer: TypeId, space: u32) -> GlobalId {
    let like = module.global(like).clone();
    let name = format!("llvm.lifetime.{}.p{space}", like.name.split('.').nth(2).unwrap_or_default());
    module.global_named(&name).unwrap_or_else(|| {
        let signature = Signature { result: TypeId::VOID, parameters: [pointer].into(), variadic: false };
        let parameters = vec![Parameter { ty: pointer, attributes: Default::default() }];
        let kind = GlobalKind::Function(Function::declared(TypeId::VOID, parameters, false).into());
        let value_type = module.types.intern(Type::Function(signature));
        module.add_global(Global { name: name.into(), kind, value_type, ..like })
    })
}

fn rename(module: &mut Module, id: GlobalId) {
    let old = module.global(id).name.clone();
    let is_extract = old.starts_with("llvm.experimental.vector.extract.") && !old.contains(".last.active");
    let renamed = RENAMED.iter().find_map(|(from, to)| Some(format!("{to}{}", old.strip_prefix(from)?)));
    if let Some(new) = renamed.or_else(|| is_extract.then(|| old.replace(".experimental", "")))
        && module.global_named(&new).is_none()
    {
        module.globals[id.index()].name = new.into();
        module.global_ids.remove(&old);
        module.global_ids.insert(module.global(id).name.clone(), id);
    }
}

fn upgrade_declaration(module: &mut Module, id: GlobalId) -> Option<Change> {
    let global = &mut module.globals[id.index()];
    let name = global.name.clone();
    let function = global.as_function_mut()?;
    let change = match (&name.split('.').skip(1).collect::<Vec<_>>()[..], function.parameters.len()) {
        (["lifetime", "start" | "end", ..], 2) if function.result == TypeId::VOID => Change::Lifetime,
        (["memcpy" | "memmove", ..], 5) => Change::Alignment { position: 3, pointers: &[0, 1] },
        (["memset", ..], 5) => Change::Alignment { position: 3, pointers: &[0] },
        (["masked", "load" | "gather", ..], 4) => Change::Alignment { position: 1, pointers: &[0] },
        (["masked", "store" | "scatter", ..], 4) => Change::Alignment { position: 2, pointers: &[1] },
        (["ctlz" | "cttz", ..], 1) => Change::Flags(1),
        (["objectsize", ..], count @ (2 | 3)) => Change::Flags(4 - count),
        _ => return None,
    };
    change.reshape(&mut function.parameters, Parameter { ty: TypeId::I1, attributes: Default::default() });
    let parameters = function.parameters.iter().map(|parameter| parameter.ty).collect();
    let signature = Signature { result: function.result, parameters, variadic: function.variadic };
    function.locals = Function::declared(function.result, function.parameters.clone(), function.variadic).locals;
    global.value_type = module.types.intern(Type::Function(signature));
    Some(change)
}

impl Change {
    fn reshape<T: Clone>(self, list: &mut Vec<T>, flag: T) {
        match self {
            Self::Lifetime => _ = list.remove(0),
            Self::Alignment { position, .. } => _ = list.remove(position),
            Self::Flags(count) => list.extend(std::iter::repeat_n(flag, count)),
        }
    }
}

/// A call that does not fit its own signature is left for the verifier.
fn fits(types: &Types, call: &Call) -> bool {
    let arguments = call.arguments.iter().map(|argument| &argument.operand.ty);
    types.signature(call.signature).is_some_and(|signature| signature.parameters.iter().eq(arguments))
}

/// Returns whether the call still means anything.
fn upgrade_call(call: &mut Call, change: Change, allocas: &FxHashMap<LocalId, Option<Operand>>) -> bool {
    if let Change::Alignment { position, pointers } = change
        && let Some(align) = call.arguments[position].operand.uniform_u64().filter(|align| align.is_power_of_two())
    {
        for &pointer in pointers {
            let attributes = &mut call.arguments[pointer].attributes;
            let others = attributes.iter().filter(|attribute| !matches!(attribute, Attribute::Align(_))).cloned();
            *attributes = others.chain([Attribute::Align(align)]).collect::<Vec<_>>().into();
        }
    }
    let no = Operand::constant(TypeId::I1, Constant::Int(Integer::from_i64(1, 0)));
    change.reshape(&mut call.arguments, Argument { operand: no, attributes: Default::default() });
    let Change::Lifetime = change else { return true };
    let pointer = &mut call.arguments[0].operand;
    match pointer.as_local().map(|local| allocas.get(&local)) {
        Some(Some(Some(alloca))) => *pointer = alloca.clone(),
        // That is an error to report.
        Some(None) => {}
        Some(Some(None)) | None => return false,
    }
    true
}

/// For each local that is defined, the `alloca` that it is a mere cast of.
fn allocas_behind(function: &Function) -> FxHashMap<LocalId, Option<Operand>> {
    let definitions: FxHashMap<_, _> = function.instructions().filter_map(|each| Some((each.result?, each))).collect();
    let behind = |mut local| {
        // Casts can form a cycle in unreachable code.
        for _ in 0..super::limits::NESTING {
            let definition = definitions.get(&local)?;
            local = match &definition.operation {
                Operation::Alloca { .. } => return Some(Operand { ty: definition.ty, value: Value::Local(local) }),
                Operation::Cast { op: CastOp::Bitcast | CastOp::AddrSpaceCast, value } => value.as_local()?,
                Operation::GetElementPtr { base, indices, .. }
                    if indices.iter().all(|i| i.uniform_u64() == Some(0)) =>
                {
                    base.as_local()?
                }
                _ => return None,
            };
        }
        None
    };
    let parameters = (0..function.parameters.len() as u32).map(LocalId);
    parameters.chain(definitions.keys().copied()).map(|local| (local, behind(local))).collect()
}
