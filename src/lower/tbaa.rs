//! LangRef, "`tbaa` Metadata": which typed accesses may touch the same bytes.

use std::sync::Arc;

use super::metadata::number;
use crate::ir::{Instruction, Metadata, MetadataKind, Module};

/// A longer way to the root is taken for a cycle.
const MAX_STEPS: usize = 256;

/// The types that an access goes through, each with its offset there, from the base type to the root.
///
/// It is empty for a tag that cannot be read, which is then apart from every other.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TypePath(Arc<[(u32, u64)]>);

/// A part of an access that has a type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypedPart {
    pub offset: u64,
    pub size: u64,
    pub path: TypePath,
}

impl TypePath {
    fn of(module: &Module, tag: &Metadata) -> Self {
        Self(walk(module, tag).unwrap_or_default().into())
    }

    /// The same path, where each type has another number.
    pub fn renumbered(&self, mut number: impl FnMut(u32) -> u32) -> Self {
        Self(self.0.iter().map(|&(ty, offset)| (number(ty), offset)).collect())
    }

    /// Whether it may alias all that `other` may.
    pub fn generalizes(&self, other: &Self) -> bool {
        !self.0.is_empty() && other.0.ends_with(&self.0)
    }

    pub fn may_alias(&self, other: &Self) -> bool {
        let (Some(own), Some(others)) = (self.0.first(), other.0.first()) else { return false };
        self.0.contains(others) || other.0.contains(own) || self.0.last() != other.0.last()
    }
}

fn integer(metadata: &Metadata) -> Option<u64> {
    metadata.as_integer()?.to_u64()
}

fn walk(module: &Module, tag: &Metadata) -> Option<Vec<(u32, u64)>> {
    let (mut ty, mut offset) = match module.tuple(tag) {
        [Metadata::String(_), ..] => (tag, 0),
        [base, _, offset, ..] => (base, integer(offset)?),
        _ => return None,
    };
    let mut path = Vec::new();
    while path.len() < MAX_STEPS {
        path.push((number(ty)?, offset));
        // A scalar's parent is written as a field at offset zero.
        let fields = match module.tuple(ty) {
            [] | [_] => return Some(path),
            [Metadata::String(_), fields @ ..] => fields.chunks(2),
            _ => return None,
        };
        let placed = fields.map(|field| (&field[0], field.get(1).and_then(integer).unwrap_or(0)));
        let (field, start) = placed.take_while(|(_, start)| *start <= offset).last()?;
        (ty, offset) = (field, offset - start);
    }
    None
}

/// `!tbaa` types all of an access, and `!tbaa.struct` the fields of a copy.
pub fn typed_parts(module: &Module, instruction: &Instruction) -> Vec<TypedPart> {
    let part = |offset, size, tag| TypedPart { offset, size, path: TypePath::of(module, tag) };
    let whole = instruction.attachment(MetadataKind::Tbaa).map(|tag| part(0, u64::MAX, tag));
    let fields = instruction.attachment(MetadataKind::TbaaStruct).map_or(&[][..], |list| module.tuple(list));
    let fields =
        fields.chunks_exact(3).filter_map(|field| Some(part(integer(&field[0])?, integer(&field[1])?, &field[2])));
    whole.into_iter().chain(fields).collect()
}

/// Whether the tag says that the memory never changes.
pub fn is_immutable(module: &Module, instruction: &Instruction) -> bool {
    let flag = instruction.attachment(MetadataKind::Tbaa).and_then(|tag| match module.tuple(tag) {
        [Metadata::String(_), _, flag] | [_, _, _, _, flag] => integer(flag),
        // In the newer format, whose types start with their parents, this is a size.
        [base, _, _, flag] if matches!(module.tuple(base), [Metadata::String(_), ..]) => integer(flag),
        _ => None,
    });
    flag == Some(1)
}
