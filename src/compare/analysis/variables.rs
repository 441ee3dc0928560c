//! What a module does with its internal variables, which an interprocedural pass can see in full.

use rustc_hash::FxHashMap;

use super::closure::for_each_global;
use crate::domain::BitVec;
use crate::ir::{Attribute, Constant, Function, Global, GlobalId, Module, Name, Operand, Operation};

pub struct Variables(FxHashMap<GlobalId, Uses>);

#[derive(Clone, Debug, Default)]
pub struct Uses {
    pub is_loaded: bool,
    /// Whether its address is used for anything but loading from it and storing to it.
    pub is_let_out: bool,
    /// The functions that store to it or let it out.
    pub writers: Vec<GlobalId>,
    /// Whether a caller can store what it likes there.
    is_open: bool,
    stores: KnownStores,
}

/// The constants that a scalar can hold.
#[derive(Clone, Debug, Default)]
pub struct KnownStores {
    /// Its initializer comes first.
    pub values: Vec<Held>,
    /// Whether it may hold others, which need not be all others.
    pub has_others: bool,
}

impl KnownStores {
    fn add(&mut self, value: Option<Held>) {
        self.has_others |= value.is_none();
        self.values.extend(value);
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Held {
    Bits(BitVec),
    Null,
    Address(Name),
}

impl Uses {
    /// Nothing, if no pass can know what it holds.
    pub fn known_stores(&self) -> Option<&KnownStores> {
        (!self.is_let_out && !self.is_open).then_some(&self.stores)
    }
}

impl Variables {
    pub fn of(module: &Module) -> Self {
        let mut variables = Self(FxHashMap::default());
        for (id, global) in (0..).map(GlobalId).zip(&module.globals) {
            if global.linkage.is_local()
                && global.as_variable().is_some_and(|own| !own.constant && !own.externally_initialized)
            {
                let mut stores = KnownStores::default();
                global.operands().for_each(|value| stores.add(held(module, value)));
                let is_open = module.types.member(global.value_type, 0).is_some();
                variables.0.insert(id, Uses { stores, is_open, ..Uses::default() });
            }
        }
        for (id, global) in (0..).map(GlobalId).zip(&module.globals) {
            global.operands().for_each(|operand| variables.let_out(operand, None));
            if let Some(function) = global.as_function() {
                variables.note_uses(module, id, function);
            }
        }
        variables
    }

    /// Nothing for a global that is no internal, mutable variable.
    pub fn get(&self, id: GlobalId) -> Option<&Uses> {
        self.0.get(&id)
    }

    fn note_uses(&mut self, module: &Module, id: GlobalId, function: &Function) {
        for instruction in function.instructions() {
            let mut let_out = instruction.operation.operands();
            match &instruction.operation {
                Operation::Load { pointer, access } if !access.volatile => {
                    if let Some(uses) = self.accessed(pointer) {
                        uses.is_loaded = true;
                        let_out.clear();
                    }
                }
                Operation::Store { value, pointer, access } if !access.volatile => {
                    if let Some(uses) = self.accessed(pointer) {
                        uses.writers.push(id);
                        uses.is_open |= is_callers_choice(module.global(id), function, value);
                        uses.stores.add(held(module, value));
                        let_out.pop();
                    }
                }
                _ => {}
            }
            let_out.into_iter().for_each(|operand| self.let_out(operand, Some(id)));
        }
    }

    /// The variable that a constant pointer lies in.
    fn accessed(&mut self, mut pointer: &Operand) -> Option<&mut Uses> {
        while let Some(Constant::Expression(expression)) = pointer.as_constant()
            && let Operation::GetElementPtr { base, .. } = &expression.operation
        {
            pointer = base;
        }
        self.0.get_mut(&pointer.as_global()?)
    }

    fn let_out(&mut self, operand: &Operand, function: Option<GlobalId>) {
        for_each_global(operand, &mut |id| {
            if let Some(uses) = self.0.get_mut(&id) {
                uses.is_let_out = true;
                uses.writers.extend(function);
            }
        });
    }
}

fn is_callers_choice(global: &Global, function: &Function, value: &Operand) -> bool {
    let parameter = value.as_local().and_then(|local| function.parameters.get(local.index()));
    let is_bound = |own: &Attribute| matches!(own, Attribute::Range { .. });
    !global.linkage.is_local() && parameter.is_some_and(|own| !own.attributes.iter().any(is_bound))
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
