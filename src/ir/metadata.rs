//! Metadata. Tuples can be queried; debug information is kept as the text that it was.

use std::ops::Range;
use std::sync::Arc;

use super::{Instruction, Integer, Module, Name, Operand};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    Null,
    String(Name),
    Value(Box<Operand>),
    /// `!7`: a key of [`Module::metadata`]. The number is the identity of a scope or a loop.
    Numbered(u32),
    /// A node written where it is used.
    Inline(Arc<MetadataNode>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MetadataNode {
    Tuple {
        distinct: bool,
        elements: Vec<Metadata>,
    },
    /// The operands of `!DIArgList(...)`.
    Arguments(Vec<Metadata>),
    /// Such as `distinct !DISubprogram(...)`, by its place in the text.
    Specialized(Range<usize>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum MetadataKind {
    Dbg,
    Range,
    #[strum(serialize = "nonnull")]
    NonNull,
    #[strum(serialize = "noundef")]
    NoUndef,
    #[strum(serialize = "nofpclass")]
    NoFpClass,
    Align,
    Dereferenceable,
    DereferenceableOrNull,
    #[strum(serialize = "alias.scope")]
    AliasScope,
    #[strum(serialize = "noalias")]
    NoAlias,
    #[strum(serialize = "invariant.load")]
    InvariantLoad,
    #[strum(serialize = "invariant.group")]
    InvariantGroup,
    #[strum(serialize = "llvm.loop")]
    Loop,
    Tbaa,
    #[strum(serialize = "tbaa.struct")]
    TbaaStruct,
    #[strum(serialize = "fpmath")]
    FpMath,
    Prof,
    #[strum(default)]
    Other(Name),
}

/// `!kind !node`, after an instruction or a global.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attachment {
    pub kind: MetadataKind,
    pub node: Metadata,
}

/// `#dbg_value(...)` and its kin.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DebugRecord {
    /// Such as `dbg_value`.
    pub kind: &'static str,
    pub arguments: Vec<Metadata>,
}

impl Metadata {
    /// Visits the values that are written in it.
    pub fn for_each_value(&self, visit: &mut impl FnMut(&Operand)) {
        match self {
            Self::Value(operand) => visit(operand),
            Self::Inline(node) => {
                if let MetadataNode::Tuple { elements, .. } | MetadataNode::Arguments(elements) = &**node {
                    elements.iter().for_each(|element| element.for_each_value(visit));
                }
            }
            _ => {}
        }
    }

    pub fn as_integer(&self) -> Option<&Integer> {
        match self {
            Self::Value(operand) => operand.as_integer(),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }
}

impl Module {
    /// The elements of a tuple, and nothing for any other metadata.
    pub fn tuple<'a>(&'a self, metadata: &'a Metadata) -> &'a [Metadata] {
        let node = match metadata {
            Metadata::Numbered(number) => self.metadata.get(*number),
            Metadata::Inline(node) => Some(&**node),
            _ => None,
        };
        match node {
            Some(MetadataNode::Tuple { elements, .. }) => elements,
            _ => &[],
        }
    }

    /// The integers in a tuple: the bounds of `!range`, or the one number of `!align`.
    pub fn tuple_integers<'a>(&'a self, metadata: &'a Metadata) -> impl Iterator<Item = &'a Integer> {
        self.tuple(metadata).iter().filter_map(Metadata::as_integer)
    }

    /// The functions in an instruction's `!callees`, if it has that.
    pub fn listed_callees<'a>(&'a self, instruction: &'a Instruction) -> Option<impl Iterator<Item = &'a Operand>> {
        let is_list = |own: &&Attachment| matches!(&own.kind, MetadataKind::Other(name) if &**name == "callees");
        let list = self.tuple(&instruction.metadata.iter().find(is_list)?.node);
        Some(list.iter().filter_map(|entry| if let Metadata::Value(callee) = entry { Some(&**callee) } else { None }))
    }
}
