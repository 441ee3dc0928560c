//! A module and its globals.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    Attachment, Attributes, DataLayout, Function, GlobalId, Linkage, Metadata, MetadataNode, Name, NumberMap, Operand,
    Source, Span, TypeId, Types, UnnamedAddr, Visibility,
};

/// One file of LLVM IR.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub source: Arc<Source>,
    pub source_filename: Option<Name>,
    pub triple: Option<Name>,
    pub layout: DataLayout,
    pub types: Types,
    /// In the order of first mention. Their spans give the order of the text.
    pub globals: Vec<Global>,
    pub global_ids: FxHashMap<Name, GlobalId>,
    /// Each comdat's name and selection kind.
    pub comdats: Vec<(Name, Name)>,
    /// The lines of `module asm`.
    pub assembly: Vec<Name>,
    /// Without it, no constant is a `blockaddress`.
    pub has_block_addresses: bool,
    pub metadata: NumberMap<MetadataNode>,
    pub named_metadata: Vec<(Name, Vec<Metadata>)>,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: Name,
    pub kind: GlobalKind,
    /// The type of what it points to: a function type, for a function.
    pub value_type: TypeId,
    pub address_space: u32,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dso_local: bool,
    /// `dllimport` or `dllexport`.
    pub dll_storage: Option<&'static str>,
    /// The model, which is `generaldynamic` where none is written.
    pub thread_local: Option<&'static str>,
    pub unnamed_addr: Option<UnnamedAddr>,
    pub align: Option<u64>,
    pub comdat: Option<Name>,
    /// `section`, `partition`, `gc`, `code_model` and the sanitizer keywords, with their strings.
    pub properties: Vec<(&'static str, Option<Name>)>,
    pub metadata: Vec<Attachment>,
    /// Without a function's body.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Variable(Variable),
    Function(Box<Function>),
    /// With its aliasee.
    Alias(Operand),
    /// With its resolver.
    IFunc(Operand),
}

#[derive(Clone, Debug, Default)]
pub struct Variable {
    pub constant: bool,
    pub externally_initialized: bool,
    /// A declaration has none.
    pub initializer: Option<Operand>,
    pub attributes: Attributes,
}

impl Global {
    /// An external variable, for the caller to refine.
    pub fn external(name: Name, value_type: TypeId, span: Span) -> Self {
        Self {
            name,
            kind: GlobalKind::Variable(Variable::default()),
            value_type,
            address_space: 0,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dso_local: false,
            dll_storage: None,
            thread_local: None,
            unnamed_addr: None,
            align: None,
            comdat: None,
            properties: Vec::new(),
            metadata: Vec::new(),
            span,
        }
    }

    pub fn as_function(&self) -> Option<&Function> {
        match &self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn as_function_mut(&mut self) -> Option<&mut Function> {
        match &mut self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn as_variable(&self) -> Option<&Variable> {
        match &self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    pub fn is_defined(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_some(),
            GlobalKind::Function(function) => function.is_defined(),
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => true,
        }
    }

    /// The constants that its definition holds, outside a function's body.
    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        let operands = match &self.kind {
            GlobalKind::Variable(variable) => [variable.initializer.as_ref(), None, None],
            GlobalKind::Function(function) => {
                [&function.prefix, &function.prologue, &function.personality].map(Option::as_ref)
            }
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(target), None, None],
        };
        operands.into_iter().flatten()
    }

    pub fn is_intrinsic(&self) -> bool {
        self.name.starts_with("llvm.") && self.as_function().is_some()
    }
}

impl Module {
    pub fn global(&self, id: GlobalId) -> &Global {
        &self.globals[id.index()]
    }

    /// `name` is without its `@`.
    pub fn global_named(&self, name: &str) -> Option<GlobalId> {
        self.global_ids.get(name).copied()
    }

    pub fn add_global(&mut self, global: Global) -> GlobalId {
        let id = GlobalId(self.globals.len() as u32);
        self.global_ids.insert(global.name.clone(), id);
        self.globals.push(global);
        id
    }

    pub fn function(&self, id: GlobalId) -> Option<&Function> {
        self.global(id).as_function()
    }

    /// Every global, in the order of the text.
    pub fn globals_in_order(&self) -> impl Iterator<Item = (GlobalId, &Global)> {
        let mut globals: Vec<_> = (0..).map(GlobalId).zip(&self.globals).collect();
        globals.sort_by_key(|(_, global)| global.span.start);
        globals.into_iter()
    }

    /// The functions that have a body, in the order of the text.
    pub fn defined_functions(&self) -> impl Iterator<Item = (GlobalId, &Global, &Function)> {
        self.globals_in_order()
            .filter_map(|(id, global)| Some((id, global, global.as_function().filter(|body| body.is_defined())?)))
    }
}
