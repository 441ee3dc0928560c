//! What can only be settled at the end of the file.

use rustc_hash::FxHashMap;

use super::attributes::{insert, modernize};
use super::{Parser, Symbol};
use crate::ir::{
    Attribute, Attributes, Constant, Function, Global, GlobalId, GlobalKind, Module, Operation, Parameter, Span, Type,
    TypeId, Types, Value,
};
use crate::syntax::upgrade::upgrade_intrinsics;
use crate::syntax::{Diagnostic, limits, print_type};

impl Parser<'_> {
    pub(super) fn finish(&mut self) {
        self.declare_intrinsics();
        for (symbol, span) in &self.mentions {
            self.errors.extend(span.map(|span| Diagnostic::new(span, symbol.not_defined())));
        }
        self.report_missing_nodes();
        self.check_type_nesting();
        if self.errors.is_empty() {
            self.resolve_groups();
            if self.lacks_alignment {
                fill_in_alignments(self.module);
            }
            upgrade_intrinsics(self.module);
        }
    }

    /// An intrinsic that is only called is declared with the type of the call, once for each type.
    fn declare_intrinsics(&mut self) {
        let module = &mut *self.module;
        let is_missing = |global: &Global| global.value_type == TypeId::VOID && global.name.starts_with("llvm.");
        let missing: Vec<bool> = module.globals.iter().map(is_missing).collect();
        if !missing.contains(&true) {
            return;
        }
        let (mut declared, mut declarations) = (FxHashMap::default(), Vec::new());
        let mut is_taken = vec![false; missing.len()];
        let mut next = missing.len() as u32;
        let functions = module.globals.iter_mut().filter_map(Global::as_function_mut);
        for call in functions.flat_map(Function::instructions_mut).filter_map(|call| call.operation.call_mut()) {
            let Some(named) = call.callee.as_global().filter(|callee| missing[callee.index()]) else { continue };
            let id = *declared.entry((named, call.signature)).or_insert_with(|| {
                declarations.push((named, call.signature));
                if !std::mem::replace(&mut is_taken[named.index()], true) {
                    return named;
                }
                next += 1;
                GlobalId(next - 1)
            });
            call.callee.value = Value::Constant(Constant::Global(id));
        }
        for (named, ty) in declarations {
            let Some(signature) = module.types.signature(ty) else { continue };
            let parameters = signature.parameters.iter().map(|&ty| Parameter { ty, attributes: Default::default() });
            let function = Function::declared(signature.result, parameters.collect(), signature.variadic);
            let global = Global {
                kind: GlobalKind::Function(function.into()),
                value_type: ty,
                address_space: module.layout.program_address_space,
                ..module.global(named).clone()
            };
            self.mentions.insert(Symbol::Global(global.name.clone()), None);
            if declared[&(named, ty)] == named {
                module.globals[named.index()] = global;
            } else {
                module.add_global(Global { name: format!("{}.t{}", global.name, ty.0).into(), ..global });
            }
        }
    }

    /// Named types can nest without nesting in the text, and even contain themselves.
    fn check_type_nesting(&mut self) {
        let types = &self.module.types;
        let mut depths = vec![0; types.iter().len()];
        if let Some((ty, _)) = types.iter().find(|&(ty, _)| nesting(types, ty, limits::NESTING, &mut depths).is_none())
        {
            let name = types.struct_name(ty).map(|_| print_type(self.module, ty));
            let start =
                name.as_ref().and_then(|name| bstr::ByteSlice::find(self.text, format!("{name} ="))).unwrap_or(0);
            let span = Span { end: start as u32, ..self.span_from(start) };
            let subject = name.map_or("a type".into(), |name| format!("the type `{name}`"));
            let message =
                format!("{subject} contains itself, or is nested deeper than the limit of {} levels", limits::NESTING);
            self.errors.push(Diagnostic::new(span, message));
        }
    }

    fn resolve_groups(&mut self) {
        let groups = std::mem::take(&mut self.groups);
        let definitions: FxHashMap<_, _> = groups
            .definitions
            .into_iter()
            .map(|(number, written)| (number, (modernize(written.clone()), written)))
            .collect();
        for used in groups.uses {
            let slot = match (&mut self.module.globals[used.global.index()].kind, used.call) {
                (GlobalKind::Function(function), Some((block, index))) => {
                    function.blocks[block].instructions[index].operation.call_mut().map(|call| &mut call.attributes)
                }
                (GlobalKind::Function(function), None) => Some(&mut function.attributes),
                (GlobalKind::Variable(variable), _) => Some(&mut variable.attributes),
                _ => None,
            };
            // LLVM ignores a group that is not defined, and pasted functions often name one.
            let (Some(slot), Some((modern, written))) = (slot, definitions.get(&used.group)) else { continue };
            if slot.is_empty() {
                *slot = modern.clone();
            } else if slot.len() <= limits::ATTRIBUTES {
                let mut merged = slot.to_vec();
                written.iter().for_each(|attribute| insert(&mut merged, attribute.clone()));
                *slot = modernize(merged);
            }
        }
        // A function's alignment is written among its attributes.
        for global in &mut self.module.globals {
            if let GlobalKind::Function(function) = &mut global.kind
                && let Some(align) = function.attributes.align()
            {
                global.align = Some(align);
                let others = function.attributes.iter().filter(|attribute| !matches!(attribute, Attribute::Align(_)));
                function.attributes = Attributes::from(others.cloned().collect::<Vec<_>>());
            }
        }
    }
}

/// How many levels `ty` has, unless that is more than `room`. `depths` holds the known answers.
fn nesting(types: &Types, ty: TypeId, room: u32, depths: &mut [u32]) -> Option<u32> {
    if depths[ty.index()] == 0 {
        let room = room.checked_sub(1)?;
        let mut deepest = |parts: &[TypeId]| {
            parts.iter().try_fold(0, |deepest: u32, &part| Some(deepest.max(nesting(types, part, room, depths)?)))
        };
        depths[ty.index()] = 1 + match &types[ty] {
            Type::Array { element, .. } | Type::Vector { element, .. } => deepest(&[*element])?,
            Type::Struct { fields: parts, .. } | Type::Target { types: parts, .. } => deepest(parts)?,
            _ => 0,
        };
    }
    Some(depths[ty.index()]).filter(|&depth| depth <= room)
}

fn fill_in_alignments(module: &mut Module) {
    let mut globals = std::mem::take(&mut module.globals);
    let natural = |ty| module.store_size(ty, 1).and_then(u64::checked_next_power_of_two);
    for instruction in globals.iter_mut().filter_map(Global::as_function_mut).flat_map(Function::instructions_mut) {
        let (align, default) = match &mut instruction.operation {
            Operation::Alloca { align: align @ 0, allocated, .. } => (align, module.preferred_align(*allocated)),
            Operation::Load { access, .. } if access.align == 0 => {
                (&mut access.align, module.abi_align(instruction.ty))
            }
            Operation::Store { access, value, .. } if access.align == 0 => {
                (&mut access.align, module.abi_align(value.ty))
            }
            Operation::CmpXchg { access, new, .. } if access.align == 0 => (&mut access.align, natural(new.ty)),
            Operation::AtomicRmw { access, value, .. } if access.align == 0 => (&mut access.align, natural(value.ty)),
            _ => continue,
        };
        *align = default.unwrap_or(1);
    }
    module.globals = globals;
}
