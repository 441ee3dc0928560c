//! Types, interned so that comparing two is comparing ids.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::sizes::Shape;
use super::{Name, TypeId};
use crate::domain::FloatFormat;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Label,
    Metadata,
    Token,
    X86Amx,
    Int(u32),
    /// `bN`: raw memory of that many bits.
    Byte(u32),
    Float(FloatFormat),
    /// With its address space.
    Pointer(u32),
    /// A scalable vector has `length` times `vscale` lanes.
    Vector {
        element: TypeId,
        length: u32,
        scalable: bool,
    },
    Array {
        element: TypeId,
        length: u64,
    },
    Struct {
        name: Option<Name>,
        fields: Arc<[TypeId]>,
        packed: bool,
    },
    /// A named struct with no body.
    Opaque(Name),
    Function(Signature),
    Target {
        name: Name,
        types: Arc<[TypeId]>,
        integers: Arc<[u32]>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: TypeId,
    pub parameters: Arc<[TypeId]>,
    pub variadic: bool,
}

impl TypeId {
    pub const VOID: Self = Self(0);
    pub const LABEL: Self = Self(1);
    pub const METADATA: Self = Self(2);
    pub const TOKEN: Self = Self(3);
    /// In address space 0.
    pub const PTR: Self = Self(4);
    pub const I1: Self = Self(5);
    pub const I8: Self = Self(6);
    pub const I16: Self = Self(7);
    pub const I32: Self = Self(8);
    pub const I64: Self = Self(9);
}

/// A module's types. Index it with a [`TypeId`].
#[derive(Clone, Debug)]
pub struct Types {
    entries: Vec<(Type, OnceLock<Option<Shape>>)>,
    ids: FxHashMap<Type, TypeId>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self { entries: Vec::new(), ids: FxHashMap::default() };
        let special = [Type::Void, Type::Label, Type::Metadata, Type::Token, Type::Pointer(0)];
        for ty in special.into_iter().chain([1, 8, 16, 32, 64].map(Type::Int)) {
            types.intern(ty);
        }
        types
    }
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.entries[id.index()].0
    }
}

impl Types {
    pub fn intern(&mut self, ty: Type) -> TypeId {
        *self.ids.entry(ty).or_insert_with_key(|ty| {
            self.entries.push((ty.clone(), OnceLock::new()));
            TypeId(self.entries.len() as u32 - 1)
        })
    }

    /// The id of `ty`, if the module has it. A named struct is found as [`Type::Opaque`].
    pub fn find(&self, ty: &Type) -> Option<TypeId> {
        self.ids.get(ty).copied()
    }

    /// Gives an opaque struct its body.
    pub fn define_struct(&mut self, id: TypeId, fields: Arc<[TypeId]>, packed: bool) {
        let name = self.struct_name(id).cloned();
        self.entries[id.index()] = (Type::Struct { name, fields, packed }, OnceLock::new());
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (TypeId, &Type)> {
        self.entries.iter().enumerate().map(|(index, (ty, _))| (TypeId(index as u32), ty))
    }

    pub(super) fn cached_shape(&self, id: TypeId) -> &OnceLock<Option<Shape>> {
        &self.entries[id.index()].1
    }

    pub fn struct_name(&self, id: TypeId) -> Option<&Name> {
        match &self[id] {
            Type::Struct { name, .. } => name.as_ref(),
            Type::Opaque(name) => Some(name),
            _ => None,
        }
    }

    /// The type of a vector's lanes. Any other type is its own.
    pub fn scalar(&self, id: TypeId) -> TypeId {
        match self[id] {
            Type::Vector { element, .. } => element,
            _ => id,
        }
    }

    /// A vector's length, and whether it is scalable.
    pub fn vector_length(&self, id: TypeId) -> Option<(u32, bool)> {
        match self[id] {
            Type::Vector { length, scalable, .. } => Some((length, scalable)),
            _ => None,
        }
    }

    /// `element`, or a vector of it if `like` is a vector.
    pub fn with_lanes_of(&mut self, element: TypeId, like: TypeId) -> TypeId {
        match self.vector_length(like) {
            Some((length, scalable)) => self.intern(Type::Vector { element, length, scalable }),
            None => element,
        }
    }

    /// The type of field or element `index` of a struct or array, if it has so many.
    pub fn member(&self, id: TypeId, index: u64) -> Option<TypeId> {
        match &self[id] {
            Type::Struct { fields, .. } => fields.get(usize::try_from(index).ok()?).copied(),
            Type::Array { element, length } if index < *length => Some(*element),
            _ => None,
        }
    }

    /// The type that the indices of an `extractvalue` lead to.
    pub fn nested_member(&self, id: TypeId, indices: &[u32]) -> Option<TypeId> {
        indices.iter().try_fold(id, |ty, &index| self.member(ty, index.into()))
    }

    pub fn signature(&self, id: TypeId) -> Option<&Signature> {
        match &self[id] {
            Type::Function(signature) => Some(signature),
            _ => None,
        }
    }

    /// The width of an integer, or of each lane of a vector of them.
    pub fn int_width(&self, id: TypeId) -> Option<u32> {
        match self[self.scalar(id)] {
            Type::Int(width) => Some(width),
            _ => None,
        }
    }

    /// The format of a float, or of each lane of a vector of them.
    pub fn float_format(&self, id: TypeId) -> Option<FloatFormat> {
        match self[self.scalar(id)] {
            Type::Float(format) => Some(format),
            _ => None,
        }
    }

    /// The address space of a pointer, or of each lane of a vector of them.
    pub fn address_space(&self, id: TypeId) -> Option<u32> {
        match self[self.scalar(id)] {
            Type::Pointer(space) => Some(space),
            _ => None,
        }
    }
}
