//! Modules linked by name, with each function lowered on demand.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::constant::Constants;
use super::tbaa::{Stamps, TypePaths};
use super::{Code, Contract, Initializer, Lowered, Op, Shape};
use crate::ir::{
    AtomicOrdering, Function, Global, GlobalId, Instruction, Linkage, Module, Name, Operand, Operation, Span,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SymbolId(pub u32);

/// An operation of a function, or a global itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    pub symbol: SymbolId,
    pub op: u32,
}

impl Site {
    pub fn global(symbol: SymbolId) -> Self {
        Self { symbol, op: u32::MAX }
    }
}

/// What lowering has to know of the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub vscale: u32,
    /// Whether to notice all that may break a promise, and not only what is sure to. Only a comparison needs that.
    pub watches_types: bool,
}

impl Default for Target {
    fn default() -> Self {
        Self { vscale: 1, watches_types: false }
    }
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    #[error("@{name} is defined in both {first} and {second}")]
    DefinedTwice { name: Name, first: String, second: String },
    #[error("{first} and {second} differ in byte order or pointer size")]
    Layouts { first: String, second: String },
}

/// Most are never lowered, so they keep no room for that.
#[derive(Debug)]
pub struct Symbol {
    pub module: usize,
    pub global: GlobalId,
    code: OnceLock<Lowered<Box<Code>>>,
    contract: OnceLock<Lowered<Box<Contract>>>,
    initializer: OnceLock<Lowered<Box<Initializer>>>,
}

#[derive(Debug)]
pub struct Program {
    pub modules: Vec<Arc<Module>>,
    pub symbols: Vec<Symbol>,
    pub target: Target,
    /// For each module, the symbol of each of its globals.
    resolved: Vec<Vec<SymbolId>>,
    exported: FxHashMap<Name, SymbolId>,
    pub(super) stamps: Stamps,
    pub(super) type_paths: TypePaths,
    has_unordered_loads: OnceLock<bool>,
}

impl Program {
    /// The modules are verified, and there is at least one. The first gives the data layout.
    pub fn link(modules: Vec<Arc<Module>>, target: Target) -> Result<Self, LinkError> {
        let mut program = Self {
            modules,
            symbols: Vec::new(),
            target,
            resolved: Vec::new(),
            exported: FxHashMap::default(),
            stamps: Stamps::default(),
            type_paths: TypePaths::default(),
            has_unordered_loads: OnceLock::new(),
        };
        for (index, module) in program.modules.clone().iter().enumerate() {
            let essentials = |module: &Module| (module.layout.big_endian, module.layout.pointer(0).width);
            if essentials(module) != essentials(program.main_module()) {
                let first = program.main_module().source.name.clone();
                return Err(LinkError::Layouts { first, second: module.source.name.clone() });
            }
            let ids = (0..module.globals.len() as u32).map(|global| program.resolve(index, GlobalId(global)));
            let ids = ids.collect::<Result<_, _>>()?;
            program.resolved.push(ids);
        }
        Ok(program)
    }

    pub fn single(module: Arc<Module>, target: Target) -> Self {
        Self::link(vec![module], target).expect("one module cannot conflict with another")
    }

    fn resolve(&mut self, module: usize, global: GlobalId) -> Result<SymbolId, LinkError> {
        let symbol =
            Symbol { module, global, code: OnceLock::new(), contract: OnceLock::new(), initializer: OnceLock::new() };
        let own = self.modules[module].global(global);
        let is_shared = !own.linkage.is_local() && own.linkage != Linkage::Appending;
        let Some(&id) = self.exported.get(&own.name).filter(|_| is_shared) else {
            let id = SymbolId(self.symbols.len() as u32);
            if is_shared {
                self.exported.insert(own.name.clone(), id);
            }
            self.symbols.push(symbol);
            return Ok(id);
        };
        let strength = |global: &Global| match global.linkage {
            _ if !global.is_defined() => 0,
            Linkage::AvailableExternally => 1,
            Linkage::External => 3,
            _ => 2,
        };
        match (strength(self.global(id)), strength(own)) {
            (3, 3) => {
                let (first, second) = (self.module(id).source.name.clone(), self.modules[module].source.name.clone());
                return Err(LinkError::DefinedTwice { name: own.name.clone(), first, second });
            }
            (old, new) if new > old => self.symbols[id.0 as usize] = symbol,
            _ => {}
        }
        Ok(id)
    }

    pub fn has_unordered_loads(&self) -> bool {
        let is_one = |instruction: &Instruction| match &instruction.operation {
            Operation::Load { access, .. } => access.ordering == Some(AtomicOrdering::Unordered),
            _ => false,
        };
        let mut functions = self.modules.iter().flat_map(|module| module.defined_functions());
        *self.has_unordered_loads.get_or_init(|| functions.any(|(_, _, function)| function.instructions().any(is_one)))
    }

    pub fn main_module(&self) -> &Module {
        &self.modules[0]
    }

    pub fn pointer_width(&self) -> u32 {
        self.main_module().layout.pointer(0).width
    }

    pub fn big_endian(&self) -> bool {
        self.main_module().layout.big_endian
    }

    pub fn symbol_of(&self, module: usize, global: GlobalId) -> SymbolId {
        self.resolved[module][global.index()]
    }

    /// An external name, or else a local one of the first module.
    pub fn named(&self, name: &str) -> Option<SymbolId> {
        self.exported.get(name).copied().or_else(|| Some(self.symbol_of(0, self.main_module().global_named(name)?)))
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0 as usize]
    }

    pub fn module(&self, id: SymbolId) -> &Module {
        &self.modules[self.symbol(id).module]
    }

    pub fn global(&self, id: SymbolId) -> &Global {
        self.module(id).global(self.symbol(id).global)
    }

    pub fn function(&self, id: SymbolId) -> Option<&Function> {
        self.global(id).as_function()
    }

    /// The code of a function that has a body, or what in it cannot be executed.
    pub fn code(&self, id: SymbolId) -> Result<&Code, &String> {
        self.symbol(id).code.get_or_init(|| super::function::lower(self, id).map(Box::new)).as_deref()
    }

    /// What a function's own attributes promise.
    pub fn contract(&self, id: SymbolId) -> Result<&Contract, &String> {
        self.symbol(id).contract.get_or_init(|| Contract::of_function(self, id).map(Box::new)).as_deref()
    }

    pub fn initializer(&self, id: SymbolId) -> Result<&Initializer, &String> {
        self.symbol(id)
            .initializer
            .get_or_init(|| Constants::new(self, self.symbol(id).module).initializer(id).map(Box::new))
            .as_deref()
    }

    /// A constant of the first module, such as an argument from the command line.
    pub fn constant(&self, constant: &Operand) -> Result<super::Source, String> {
        Constants::new(self, 0).source(constant)
    }

    /// The shape of a type of the module that `id` is in.
    pub fn shape(&self, id: SymbolId, ty: crate::ir::TypeId) -> Result<Shape, String> {
        Shape::of(self.module(id), ty, self.target.vscale)
    }

    pub fn op(&self, site: Site) -> Option<&Op> {
        self.symbol(site.symbol).code.get()?.as_ref().ok()?.ops.get(site.op as usize)
    }

    pub fn instruction(&self, site: Site) -> Option<&Instruction> {
        let op = self.op(site)?;
        self.function(site.symbol)?.block(op.block).instructions.get(op.index as usize)
    }

    /// Where the site is in the text of its module.
    pub fn span(&self, site: Site) -> Span {
        self.instruction(site).map_or(self.global(site.symbol).span, |instruction| instruction.span)
    }
}
