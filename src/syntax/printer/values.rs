//! Types, constants and metadata.

use super::{Printer, commas, joined, when, words};
use crate::ir::{
    Attachment, BlockId, Constant, GlobalId, LocalId, Metadata, MetadataNode, Operand, Type, TypeId, Value,
};
use crate::syntax::names::{escape, print_name};
use crate::syntax::print_float;

pub(super) fn address_space(space: u32, default: u32) -> String {
    if space == 0 && default == 0 { String::new() } else { format!("addrspace({space})") }
}

pub(super) fn braces(members: String, packed: bool) -> String {
    let body = if members.is_empty() { "{}".into() } else { format!("{{ {members} }}") };
    if packed { format!("<{body}>") } else { body }
}

impl Printer<'_> {
    pub(super) fn ty(self, ty: TypeId) -> String {
        match &self.module.types[ty] {
            Type::Void => "void".into(),
            Type::Label => "label".into(),
            Type::Metadata => "metadata".into(),
            Type::Token => "token".into(),
            Type::X86Amx => "x86_amx".into(),
            Type::Int(width) => format!("i{width}"),
            Type::Byte(width) => format!("b{width}"),
            Type::Float(format) => format.to_string(),
            Type::Pointer(space) => words!["ptr", address_space(*space, 0)],
            Type::Vector { element, length, scalable } => {
                format!("<{}{length} x {}>", when(*scalable, "vscale x "), self.ty(*element))
            }
            Type::Array { element, length } => format!("[{length} x {}]", self.ty(*element)),
            Type::Struct { name: Some(name), .. } | Type::Opaque(name) => print_name("%", name),
            Type::Struct { fields, packed, .. } => braces(self.types(fields), *packed),
            Type::Function(signature) => {
                let parameters = commas([self.types(&signature.parameters), when(signature.variadic, "...").into()]);
                format!("{} ({parameters})", self.ty(signature.result))
            }
            Type::Target { name, types, integers } => {
                let integers = commas(integers.iter().map(u32::to_string));
                format!("target({})", commas([format!("\"{name}\""), self.types(types), integers]))
            }
        }
    }

    pub(super) fn types(self, types: &[TypeId]) -> String {
        commas(types.iter().map(|&ty| self.ty(ty)))
    }

    pub(super) fn operand(self, operand: &Operand) -> String {
        format!("{} {}", self.ty(operand.ty), self.value(operand))
    }

    pub(super) fn operands<'o>(self, operands: impl IntoIterator<Item = &'o Operand>) -> String {
        commas(operands.into_iter().map(|operand| self.operand(operand)))
    }

    pub(super) fn value(self, operand: &Operand) -> String {
        match &operand.value {
            Value::Local(local) => self.local(*local),
            Value::Constant(constant) => self.constant(operand.ty, constant),
        }
    }

    pub(super) fn local(self, local: LocalId) -> String {
        print_name("%", self.function.map_or("", |function| &function.local(local).name))
    }

    pub(super) fn block_name(self, block: BlockId) -> String {
        print_name("%", self.function.map_or("", |function| function.label(block)))
    }

    fn global_name(self, global: GlobalId) -> String {
        print_name("@", &self.module.global(global).name)
    }

    fn constant(self, ty: TypeId, constant: &Constant) -> String {
        match constant {
            Constant::Int(integer) if ty == TypeId::I1 => (!integer.is_zero()).to_string(),
            Constant::Int(integer) => integer.to_string(),
            Constant::Float(bits) => self
                .module
                .types
                .float_format(ty)
                .map(|format| print_float(format, bits.low_u128()))
                .unwrap_or_default(),
            Constant::Null => "null".into(),
            Constant::NoneToken => "none".into(),
            Constant::Undef => "undef".into(),
            Constant::Poison => "poison".into(),
            Constant::Zero => "zeroinitializer".into(),
            Constant::Aggregate(members) => match self.module.types[ty] {
                Type::Struct { packed, .. } => braces(self.operands(&**members), packed),
                Type::Vector { .. } => format!("<{}>", self.operands(&**members)),
                _ => format!("[{}]", self.operands(&**members)),
            },
            Constant::Bytes(bytes) => format!("c\"{}\"", escape(bytes)),
            Constant::Splat(lane) => format!("splat ({})", self.operand(lane)),
            Constant::Global(global) => self.global_name(*global),
            Constant::BlockAddress(function, block) => {
                format!("blockaddress({}, {})", self.global_name(*function), print_name("%", block))
            }
            Constant::DsoLocalEquivalent(global) => words!["dso_local_equivalent", self.global_name(*global)],
            Constant::NoCfi(global) => words!["no_cfi", self.global_name(*global)],
            Constant::PtrAuth(parts) => format!("ptrauth ({})", self.operands(&**parts)),
            Constant::InlineAsm(asm) => {
                words!["asm", asm.keywords.join(" "), format!("\"{}\", \"{}\"", asm.text, asm.constraints)]
            }
            Constant::Metadata(metadata) => self.metadata(metadata),
            Constant::Label(name) => print_name("%", name),
            Constant::Expression(expression) => self.expression(expression, ty),
        }
    }

    fn metadata(self, metadata: &Metadata) -> String {
        match metadata {
            Metadata::Null => "null".into(),
            Metadata::String(text) => format!("!\"{text}\""),
            Metadata::Value(operand) => self.operand(operand),
            Metadata::Numbered(number) => format!("!{number}"),
            Metadata::Inline(node) => self.node(node),
        }
    }

    pub(super) fn metadata_list(self, elements: &[Metadata]) -> String {
        commas(elements.iter().map(|element| self.metadata(element)))
    }

    pub(super) fn node(self, node: &MetadataNode) -> String {
        match node {
            MetadataNode::Tuple { distinct, elements } => {
                format!("{}!{{{}}}", when(*distinct, "distinct "), self.metadata_list(elements))
            }
            MetadataNode::Arguments(arguments) => format!("!DIArgList({})", self.metadata_list(arguments)),
            MetadataNode::Specialized(place) => {
                crate::syntax::lexer::respell(self.module.source.text.get(place.clone()).unwrap_or_default())
            }
        }
    }

    pub(super) fn attachments<'m>(self, separator: &str, all: impl IntoIterator<Item = &'m Attachment>) -> String {
        joined(separator, all.into_iter().map(|Attachment { kind, node }| format!("!{kind} {}", self.metadata(node))))
    }
}
