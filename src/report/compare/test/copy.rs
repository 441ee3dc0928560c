//! One side's globals under names of their own, so that both sides fit in one module.

use indexmap::IndexSet;

use crate::compare::Side;
use crate::ir::{
    Attachment, Attribute, Attributes, Constant, Function, Global, GlobalId, Linkage, Marker, Metadata, MetadataKind,
    MetadataNode, Module, Name, Value, Visibility,
};
use crate::syntax::{print_global, print_metadata};

/// Such as `before.f`.
pub fn own_name(side: Side, name: &str) -> Name {
    format!("{}.{name}", side.to_string().to_lowercase()).into()
}

pub struct Copy {
    /// With its globals renamed.
    pub module: Module,
    /// The nodes that are in use. Their new numbers are even in BEFORE and odd in AFTER.
    nodes: IndexSet<u32>,
    side: Side,
    /// Stand-ins count their calls and print them, which `memory` and `speculatable` could forbid.
    has_stand_ins: bool,
}

impl Copy {
    pub fn new(module: &Module, side: Side, has_stand_ins: bool) -> Self {
        Self { module: module.clone(), nodes: IndexSet::new(), side, has_stand_ins }
    }

    /// With no linkage but `linkage`, and no debug information.
    pub fn print(&mut self, id: GlobalId, linkage: Linkage, keeps_body: bool) -> String {
        let (visibility, original) = (Visibility::Default, self.module.global(id).clone());
        let (metadata, properties) = Default::default();
        let mut global =
            Global { linkage, visibility, dll_storage: None, comdat: None, metadata, properties, ..original };
        let is_own = linkage == Linkage::Internal || keeps_body;
        if let Some(function) = global.as_function_mut().filter(|_| is_own) {
            if !keeps_body {
                (function.blocks, function.personality) = (Vec::new(), None);
            }
            self.tidy(function);
        }
        print_global(&self.module, &global)
    }

    fn tidy(&mut self, function: &mut Function) {
        let is_debugging = |module: &Module, callee: Option<GlobalId>| {
            callee.is_some_and(|callee| module.global(callee).name.starts_with("llvm.dbg."))
        };
        for block in &mut function.blocks {
            block.instructions.retain(|own| {
                !is_debugging(&self.module, own.operation.call().and_then(|call| call.callee.as_global()))
            });
        }
        self.loosen(&mut function.attributes);
        for instruction in function.instructions_mut() {
            instruction.debug_records.clear();
            let has_meaning =
                |own: &Attachment| !matches!(own.kind, MetadataKind::Dbg | MetadataKind::Prof | MetadataKind::Other(_));
            instruction.metadata.retain(has_meaning);
            instruction.metadata.iter_mut().for_each(|attachment| self.renumber(&mut attachment.node));
            instruction.operation.call_mut().into_iter().for_each(|call| self.loosen(&mut call.attributes));
            for operand in instruction.operation.operands_mut() {
                if let Value::Constant(Constant::Metadata(metadata)) = &mut operand.value {
                    self.renumber(std::sync::Arc::make_mut(metadata));
                }
            }
        }
    }

    fn loosen(&self, attributes: &mut Attributes) {
        let forbids = |own: &&Attribute| matches!(own, Attribute::Memory(_) | Attribute::Is(Marker::Speculatable));
        if self.has_stand_ins {
            *attributes = Vec::from_iter(attributes.iter().filter(|own| !forbids(own)).cloned()).into();
        }
    }

    fn renumber(&mut self, metadata: &mut Metadata) {
        match metadata {
            Metadata::Numbered(number) => *number = 2 * self.nodes.insert_full(*number).0 as u32 + self.side as u32,
            Metadata::Inline(node) => self.renumber_within(std::sync::Arc::make_mut(node)),
            Metadata::Null | Metadata::String(_) | Metadata::Value(_) => {}
        }
    }

    fn renumber_within(&mut self, node: &mut MetadataNode) {
        match node {
            MetadataNode::Tuple { elements, .. } => elements.iter_mut().for_each(|element| self.renumber(element)),
            _ => *node = MetadataNode::Tuple { distinct: false, elements: Vec::new() },
        }
    }

    /// The metadata that what was printed refers to.
    pub fn metadata(&mut self) -> Vec<String> {
        let (mut lines, mut next) = (Vec::new(), 0);
        while let Some(number) = self.nodes.get_index(next) {
            if let Some(mut node) = self.module.metadata.get(*number).cloned() {
                self.renumber_within(&mut node);
                lines.push(format!("!{} = {}", 2 * next + self.side as usize, print_metadata(&self.module, &node)));
            }
            next += 1;
        }
        lines
    }
}
