//! LangRef, "`tbaa` Metadata": which typed accesses may touch the same bytes.

mod descriptor;
mod stamps;

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

pub(super) use self::descriptor::Descriptors;
use self::descriptor::{Descriptor, identity_of};
pub(super) use self::stamps::Stamps;
pub use self::stamps::StoreStamp;
use super::constant::Constants;
use crate::ir::{Instruction, Metadata, MetadataKind, Module, Name, Operation};

/// The roots of clang's types, under which a program keeps the rules of C or C++ rather than those of the tags.
const C_ROOTS: [&str; 2] = ["Simple C/C++ TBAA", "Simple C++ TBAA"];
const C_CHARACTER: &str = "omnipotent char";

/// What an access tag says.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TypePath(Arc<Path>);

#[derive(Debug, Default, PartialEq, Eq, Hash)]
struct Path {
    /// The identity of each type that the access goes through, with its offset there, from the base type to the root.
    ///
    /// It is empty for a tag that cannot be read, which is then apart from every other.
    steps: Vec<(u64, u64)>,
    /// For each struct of C among those, the identity of its fields as far as the one that is accessed.
    initial_sequences: Vec<u64>,
    /// Whether breaking it is ever UB.
    is_binding: bool,
    base: Option<Name>,
    accessed: Name,
}

/// The tags that have been read, by module and number.
#[derive(Debug, Default)]
pub(super) struct TypePaths(Mutex<FxHashMap<(usize, u32), TypePath>>);

/// A part of an access that has a type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypedPart {
    pub offset: u64,
    pub size: u64,
    pub path: TypePath,
}

impl TypePath {
    /// Whether it may alias all that `other` may.
    pub fn generalizes(&self, other: &Self) -> bool {
        !self.0.steps.is_empty() && other.0.steps.ends_with(&self.0.steps)
    }

    pub fn may_alias(&self, other: &Self) -> bool {
        let (own, others) = (&self.0.steps, &other.0.steps);
        let (Some(own_base), Some(other_base)) = (own.first(), others.first()) else { return false };
        own.contains(other_base) || others.contains(own_base) || own.last() != others.last()
    }

    /// Whether a load with this tag may read what was stored with the other.
    ///
    /// C lets two structs that start alike be read as each other, in a union that the tags do not show.
    pub fn may_read(&self, stored: &Self) -> bool {
        self.may_alias(stored) || self.0.initial_sequences.iter().any(|own| stored.0.initial_sequences.contains(own))
    }
}

impl std::fmt::Display for TypePath {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "`{}`", self.0.accessed)?;
        match (&self.0.base, self.0.steps.first()) {
            (Some(base), Some((_, offset))) => write!(f, " at offset {offset} of `{base}`"),
            _ => Ok(()),
        }
    }
}

fn integer(metadata: &Metadata) -> Option<u64> {
    metadata.as_integer()?.to_u64()
}

fn walk(base: &Descriptor, accessed: &Descriptor, offset: u64) -> Option<Path> {
    let (mut ty, mut offset, mut is_struct) = (base, offset, true);
    let (mut steps, mut initial_sequences) = (vec![(ty.identity, offset)], Vec::new());
    while !ty.fields.is_empty() {
        let fields = &ty.fields[..ty.fields.partition_point(|field| field.offset <= offset)];
        is_struct &= ty.identity != accessed.identity;
        if is_struct {
            initial_sequences.push(identity_of(&(offset, fields)));
        }
        let field = fields.last()?;
        (ty, offset) = (&field.ty, offset - field.offset);
        steps.push((ty.identity, offset));
    }
    let (is_c, is_scalar) = (C_ROOTS.contains(&&*ty.name), base.identity == accessed.identity);
    initial_sequences.retain(|_| is_c);
    // A character may read anything, a pointer to a virtual table too, although the tags set those two apart.
    let is_binding = !(is_c && is_scalar && &*accessed.name == C_CHARACTER);
    let base = (!is_scalar).then(|| base.name.clone());
    Some(Path { steps, initial_sequences, is_binding, base, accessed: accessed.name.clone() })
}

impl Constants<'_> {
    fn type_path(&self, tag: &Metadata) -> TypePath {
        let &Metadata::Numbered(number) = tag else { return self.read_path(tag) };
        let mut known = self.program.type_paths.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry((self.module_index, number)).or_insert_with(|| self.read_path(tag)).clone()
    }

    fn read_path(&self, tag: &Metadata) -> TypePath {
        let (base, accessed, offset) = match self.module.tuple(tag) {
            [base @ (Metadata::Numbered(_) | Metadata::Inline(_)), accessed, offset, ..] => {
                (base, accessed, integer(offset))
            }
            _ => (tag, tag, Some(0)),
        };
        let [base, accessed] = [base, accessed].map(|ty| self.descriptors.get(self.module, ty));
        let path = || walk(base.as_ref()?, accessed.as_ref()?, offset?);
        TypePath(Arc::new(path().unwrap_or_default()))
    }

    /// The tag of a load or a store, if it is one that the machine holds the access to.
    pub(super) fn binding_tag(&self, instruction: &Instruction) -> Option<TypePath> {
        let is_plain = matches!(instruction.operation, Operation::Load { .. } | Operation::Store { .. });
        let tag = instruction.attachment(MetadataKind::Tbaa).filter(|_| is_plain)?;
        Some(self.type_path(tag)).filter(|path| path.0.is_binding)
    }

    /// `!tbaa` types all of an access, and `!tbaa.struct` the fields of a copy.
    pub(super) fn typed_parts(&self, instruction: &Instruction) -> Vec<TypedPart> {
        let part = |offset, size, tag| TypedPart { offset, size, path: self.type_path(tag) };
        let whole = instruction.attachment(MetadataKind::Tbaa).map(|tag| part(0, u64::MAX, tag));
        let fields = instruction.attachment(MetadataKind::TbaaStruct).map_or(&[][..], |list| self.module.tuple(list));
        let fields =
            fields.chunks_exact(3).filter_map(|field| Some(part(integer(&field[0])?, integer(&field[1])?, &field[2])));
        whole.into_iter().chain(fields).collect()
    }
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
