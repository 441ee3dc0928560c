//! Internal globals whose every store the optimizer can see, so that it knows what they can hold.

use rustc_hash::FxHashMap;

use super::closure::{Closure, for_each_global};
use crate::domain::BitVec;
use crate::ir::{Attribute, Constant, Function, Global, GlobalId, Module, Name, Operand, Operation};

/// By name, the constants that each can hold. It may hold others, which need not be all others.
#[derive(Clone, Debug, Default)]
pub struct KnownStores(FxHashMap<Name, Vec<Held>>);

#[derive(Clone, Debug)]
pub enum Held {
    Bits(BitVec),
    Null,
    Address(Name),
}

impl KnownStores {
    /// Two functions of one module were not optimized together, so nothing is tracked there.
    pub fn new([before, after]: &[Closure; 2]) -> Self {
        let module = before.module;
        let is_candidate = |global: &Global| {
            let is_scalar = module.types.member(global.value_type, 0).is_none();
            global.linkage.is_local() && is_scalar && global.as_variable().is_some_and(|own| !own.constant)
        };
        let candidates = before.globals.iter().filter(|id| is_candidate(module.global(**id)));
        let mut stored: FxHashMap<GlobalId, Vec<&Operand>> =
            candidates.map(|id| (*id, module.global(*id).operands().collect())).collect();
        if stored.is_empty() || std::ptr::eq(module, after.module) {
            return Self::default();
        }
        for global in &module.globals {
            global.operands().for_each(|operand| for_each_global(operand, &mut |id| _ = stored.remove(&id)));
            global.as_function().into_iter().for_each(|function| note_uses(global, function, &mut stored));
        }
        let held = |(id, values): (GlobalId, Vec<&Operand>)| {
            (module.global(id).name.clone(), values.into_iter().filter_map(|value| held(module, value)).collect())
        };
        Self(stored.into_iter().map(held).collect())
    }

    /// Nothing, if the global may hold anything.
    pub fn of(&self, name: &str) -> Option<&[Held]> {
        self.0.get(name).map(Vec::as_slice)
    }
}

/// Adds the values that a function stores, and drops the globals that it lets out or that a caller can set at will.
fn note_uses<'m>(global: &Global, function: &'m Function, stored: &mut FxHashMap<GlobalId, Vec<&'m Operand>>) {
    let is_arbitrary = |value: &Operand| {
        let parameter = value.as_local().and_then(|local| function.parameters.get(local.index()));
        let is_bound = |own: &Attribute| matches!(own, Attribute::Range { .. });
        !global.linkage.is_local() && parameter.is_some_and(|own| !own.attributes.iter().any(is_bound))
    };
    for instruction in function.instructions() {
        let mut let_out = instruction.operation.operands();
        match &instruction.operation {
            Operation::Load { pointer, .. } if pointer.as_global().is_some() => let_out.clear(),
            Operation::Store { value, pointer, .. } if !is_arbitrary(value) => {
                if let Some(id) = pointer.as_global() {
                    stored.entry(id).and_modify(|values| values.push(value));
                    let_out.pop();
                }
            }
            _ => {}
        }
        let_out.into_iter().for_each(|operand| for_each_global(operand, &mut |id| _ = stored.remove(&id)));
    }
}

fn held(module: &Module, value: &Operand) -> Option<Held> {
    match value.as_constant()? {
        Constant::Int(own) | Constant::Float(own) => {
            Some(Held::Bits(BitVec::from_bigint(own.width(), &own.to_bigint())))
        }
        Constant::Null => Some(Held::Null),
        Constant::Global(id) => Some(Held::Address(module.global(*id).name.clone())),
        _ => None,
    }
}
