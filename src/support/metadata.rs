//! The marks of metadata, and of what else an instruction says besides its operation.

use std::fmt::Write;

use indexmap::IndexSet;

use super::{Kind, Mark, Marks, Row, Safe};
use crate::ir::{Attachment, Constant, Instruction, Metadata, MetadataKind, Module, Operation};
use crate::syntax::print_constant;

/// A cycle of types ends after so many.
const MAX_TYPE_DEPTH: usize = 64;
const PARALLEL_ACCESSES: &str = "llvm.loop.parallel_accesses";

pub fn marks_of_instruction(module: &Module, instruction: &Instruction) -> Marks {
    let mut marks = marks_of_attachments(module, &instruction.metadata);
    if let Operation::Alloca { marker: Some(markers), .. } = instruction.operation {
        markers.split(' ').for_each(|marker| marks.state(Mark::whole(marker, Row::of(Kind::Flag, marker).safe)));
    }
    if let Some(call) = instruction.operation.call()
        && call.callee.as_global().is_some_and(|callee| &*module.global(callee).name == "llvm.ubsantrap")
    {
        let kinds =
            call.arguments.iter().map(|kind| format!("llvm.ubsantrap({})", print_constant(module, &kind.operand)));
        kinds.for_each(|text| marks.state(Mark::whole(text, Safe::Dropping)));
    }
    for operand in instruction.operation.operands() {
        operand.for_each_constant(&mut |_, constant| {
            if let Constant::Expression(expression) = constant
                && let Operation::GetElementPtr { in_range: Some((low, high)), .. } = expression.operation
            {
                marks.state(Mark::whole(format!("inrange({low}, {high})"), Row::of(Kind::Flag, "inrange").safe));
            }
        });
    }
    marks
}

pub fn marks_of_attachments(module: &Module, attachments: &[Attachment]) -> Marks {
    let mut marks = Marks::default();
    for Attachment { kind, node } in attachments {
        match kind {
            MetadataKind::Tbaa => add_type_tag(&mut marks, module, node),
            MetadataKind::TbaaStruct => {
                module.tuple(node).iter().skip(2).step_by(3).for_each(|tag| add_type_tag(&mut marks, module, tag));
            }
            MetadataKind::Loop => {
                let name = |property| module.tuple(property).first().and_then(Metadata::as_str);
                if module.tuple(node).iter().any(|property| name(property) == Some(PARALLEL_ACCESSES)) {
                    marks.state(Mark::whole(PARALLEL_ACCESSES, Row::of(Kind::Metadata, PARALLEL_ACCESSES).safe));
                }
            }
            // A scope has no name that would tell it from another, so they are compared by where they come from.
            MetadataKind::AliasScope | MetadataKind::NoAlias => {}
            MetadataKind::Dbg
            | MetadataKind::Prof
            | MetadataKind::Range
            | MetadataKind::NonNull
            | MetadataKind::NoUndef
            | MetadataKind::NoFpClass
            | MetadataKind::Align
            | MetadataKind::Dereferenceable
            | MetadataKind::DereferenceableOrNull
            | MetadataKind::InvariantLoad
            | MetadataKind::InvariantGroup
            | MetadataKind::FpMath
            | MetadataKind::Other(_) => {
                let row = Row::of(Kind::Metadata, &kind.to_string());
                if row.needs_mark() {
                    marks.state(Mark::whole(format!("!{kind} {}", metadata_text(module, node)), row.safe));
                }
            }
        }
    }
    marks
}

/// A tag states its path, and implies each shorter path and each more general type.
fn add_type_tag(marks: &mut Marks, module: &Module, tag: &Metadata) {
    let number = |field: Option<&Metadata>| field.and_then(Metadata::as_integer).and_then(|own| own.to_u64());
    let fields = module.tuple(tag);
    let (mut ty, mut offset) = match fields {
        [Metadata::String(_), ..] | [] => (tag, 0),
        [base, ..] => (base, number(fields.get(2)).unwrap_or(0)),
    };
    let is_sized = module.tuple(ty).first().is_some_and(|first| first.as_str().is_none());
    if number(fields.get(3 + usize::from(is_sized))) == Some(1) {
        marks.state(Mark::whole("!tbaa of constant memory", Safe::Dropping));
    }
    for depth in 0..MAX_TYPE_DEPTH {
        let node = module.tuple(ty);
        let Some(name) = node.iter().find_map(Metadata::as_str) else { return };
        let mark = Mark::whole(format!("!tbaa \"{name}\" at {offset}"), Safe::Dropping);
        if depth == 0 {
            marks.state(mark)
        } else {
            marks.imply(mark)
        }
        // A scalar's parent is written as its one member, or first in the format with sizes.
        let members = if is_sized { node.get(3..).unwrap_or_default().chunks(3) } else { node[1..].chunks(2) };
        let mut starts = members.map(|member| (&member[0], number(member.get(1)).unwrap_or(0)));
        (ty, offset) = match starts.rfind(|(_, start)| *start <= offset) {
            Some((member, start)) => (member, offset - start),
            None if is_sized => (&node[0], 0),
            None => return,
        };
    }
}

/// With its nodes numbered in the order of their first mention.
pub fn metadata_text(module: &Module, metadata: &Metadata) -> String {
    fn write(text: &mut String, nodes: &mut IndexSet<u32>, module: &Module, elements: &[Metadata]) {
        text.push_str("!{");
        for (index, element) in elements.iter().enumerate() {
            text.push_str(if index == 0 { "" } else { ", " });
            match element {
                Metadata::Null => text.push_str("null"),
                Metadata::String(string) => _ = write!(text, "!\"{string}\""),
                Metadata::Value(value) if value.as_constant().is_some() => {
                    text.push_str(&print_constant(module, value))
                }
                Metadata::Value(_) => text.push('%'),
                Metadata::Numbered(number) => _ = write!(text, "!{}", nodes.insert_full(*number).0),
                Metadata::Inline(_) => write(text, nodes, module, module.tuple(element)),
            }
        }
        text.push('}');
    }
    let (mut text, mut nodes, mut next) = (String::new(), IndexSet::new(), 0);
    write(&mut text, &mut nodes, module, module.tuple(metadata));
    while let Some(&number) = nodes.get_index(next) {
        text.push(' ');
        write(&mut text, &mut nodes, module, module.tuple(&Metadata::Numbered(number)));
        next += 1;
    }
    text
}
