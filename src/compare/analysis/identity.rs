//! Whether two functions are the same but for names, with all that they can get to.

use std::fmt::Write;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::ir::{
    Attachment, Attributes, Constant, Function, Global, GlobalKind, Metadata, MetadataKind, MetadataNode, Module,
    Operation, Type,
};
use crate::syntax::{print_attribute, print_constant, print_instruction, print_type};

/// Whether the text of a type or of an instruction means the same in both.
pub fn share_a_language(before: &Module, after: &Module) -> bool {
    let structs = |module: &Module| -> FxHashMap<_, _> {
        let named = module.types.iter().filter_map(|(_, ty)| match ty {
            Type::Struct { name: Some(name), fields, packed } => {
                let fields: Vec<_> = fields.iter().map(|field| print_type(module, *field)).collect();
                Some((name.clone(), Some((fields, *packed))))
            }
            Type::Opaque(name) => Some((name.clone(), None)),
            _ => None,
        });
        named.collect()
    };
    let known = structs(before);
    before.layout.agrees_with(&after.layout)
        && before.triple == after.triple
        && structs(after).iter().all(|(name, body)| known.get(name).is_none_or(|other| other == body))
}

/// All that bears on what the global means, other than its name.
pub fn text(module: &Module, global: &Global) -> String {
    let mut writer = Writer { module, text: String::new(), nodes: IndexSet::new() };
    let Global { address_space, linkage, visibility, dll_storage, thread_local, unnamed_addr, align, .. } = global;
    let header = (address_space, linkage, visibility, dll_storage, thread_local, unnamed_addr, align);
    writer.line(format_args!("{header:?} {} {:?} {:?}", global.dso_local, global.comdat, global.properties));
    writer.line(print_type(module, global.value_type));
    global.operands().for_each(|operand| writer.line(print_constant(module, operand)));
    writer.attachments(&global.metadata);
    match &global.kind {
        GlobalKind::Variable(own) => writer.line(format_args!("{} {}", own.constant, own.externally_initialized)),
        GlobalKind::Function(function) => writer.function(function),
        GlobalKind::Alias(_) => writer.line("alias"),
        GlobalKind::IFunc(_) => writer.line("ifunc"),
    }
    writer.numbered_nodes();
    writer.text
}

struct Writer<'a> {
    module: &'a Module,
    text: String,
    /// Metadata is numbered by its first use here.
    nodes: IndexSet<u32>,
}

impl Writer<'_> {
    fn line(&mut self, line: impl std::fmt::Display) {
        _ = writeln!(self.text, "{line}");
    }

    fn attributes(&mut self, attributes: &Attributes) {
        let mut words: Vec<_> = attributes.iter().map(|attribute| print_attribute(self.module, attribute)).collect();
        words.sort();
        self.line(words.join(" "));
    }

    fn function(&mut self, function: &Function) {
        self.line(format_args!("{:?}", function.convention));
        self.attributes(&function.attributes);
        self.attributes(&function.result_attributes);
        function.parameters.iter().for_each(|parameter| self.attributes(&parameter.attributes));
        let renamed = with_plain_names(function);
        for block in &renamed.blocks {
            self.line(&block.name);
            for instruction in &block.instructions {
                let bare = crate::ir::Instruction { metadata: Default::default(), ..instruction.clone() };
                self.line(print_instruction(self.module, &renamed, &bare));
                self.attachments(&instruction.metadata);
                for operand in instruction.operation.operands() {
                    if let Some(Constant::Metadata(metadata)) = operand.as_constant() {
                        self.metadata(metadata);
                    }
                }
            }
        }
    }

    fn attachments(&mut self, attachments: &[Attachment]) {
        for Attachment { kind, node } in attachments {
            if !matches!(kind, MetadataKind::Dbg | MetadataKind::Prof) {
                self.line(kind);
                self.metadata(node);
            }
        }
    }

    fn metadata(&mut self, metadata: &Metadata) {
        match metadata {
            Metadata::Null => self.line("null"),
            Metadata::String(text) => self.line(format_args!("{text:?}")),
            Metadata::Value(value) if value.as_constant().is_some() => self.line(print_constant(self.module, value)),
            Metadata::Value(_) => self.line("local"),
            Metadata::Numbered(number) => {
                let (index, _) = self.nodes.insert_full(*number);
                self.line(format_args!("!{index}"));
            }
            Metadata::Inline(node) => self.node(node),
        }
    }

    fn node(&mut self, node: &MetadataNode) {
        if let MetadataNode::Tuple { distinct, elements } = node {
            self.line(format_args!("{distinct} {}", elements.len()));
            elements.iter().for_each(|element| self.metadata(element));
        }
        self.line("end");
    }

    fn numbered_nodes(&mut self) {
        let mut next = 0;
        while let Some(number) = self.nodes.get_index(next) {
            self.module.metadata.get(*number).into_iter().for_each(|node| self.node(node));
            next += 1;
        }
    }
}

fn with_plain_names(function: &Function) -> Function {
    let mut renamed = function.clone();
    let parameters = 0..function.parameters.len();
    let results = function.instructions().filter_map(|instruction| Some(instruction.result?.index()));
    for (number, local) in parameters.chain(results).enumerate() {
        renamed.locals[local].name = format!("v{number}").into();
    }
    // A `blockaddress` elsewhere goes by the block's name.
    let jumps_by_name = function
        .instructions()
        .any(|own| matches!(own.operation, Operation::IndirectBr { .. } | Operation::CallBr { .. }));
    for (number, block) in renamed.blocks.iter_mut().enumerate().filter(|_| !jumps_by_name) {
        block.name = format!("b{number}").into();
    }
    renamed
}
