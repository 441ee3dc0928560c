//! Type descriptors. Two that are written alike are the same type, in one module or in several.

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::integer;
use crate::ir::{Metadata, MetadataNode, Module, Name};

/// A longer way to the root is taken for a cycle.
const MAX_DEPTH: usize = 256;

pub struct Descriptor {
    pub identity: u64,
    pub name: Name,
    /// A scalar's parent is written as a field at offset zero. A root has none.
    pub fields: Vec<Field>,
}

#[derive(Hash)]
pub struct Field {
    pub offset: u64,
    pub ty: Rc<Descriptor>,
}

impl Hash for Descriptor {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity.hash(state);
    }
}

pub fn identity_of(parts: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

/// Those of one module that have been read, by number.
#[derive(Default)]
pub struct Descriptors(RefCell<FxHashMap<u32, Option<Rc<Descriptor>>>>);

impl Descriptors {
    pub(super) fn get(&self, module: &Module, node: &Metadata) -> Option<Rc<Descriptor>> {
        self.find(module, node, 0)
    }

    fn find(&self, module: &Module, node: &Metadata, depth: usize) -> Option<Rc<Descriptor>> {
        let &Metadata::Numbered(number) = node else { return self.read(module, node, None, depth) };
        if let Some(known) = self.0.borrow().get(&number) {
            return known.clone();
        }
        let is_distinct = matches!(module.metadata.get(number), Some(MetadataNode::Tuple { distinct: true, .. }));
        let is_own_name = module.tuple(node).first() == Some(node);
        let descriptor = self.read(module, node, (is_distinct || is_own_name).then_some(number), depth);
        self.0.borrow_mut().insert(number, descriptor.clone());
        descriptor
    }

    /// A node that is like no other comes with its `number`.
    fn read(&self, module: &Module, node: &Metadata, number: Option<u32>, depth: usize) -> Option<Rc<Descriptor>> {
        let (name, fields) = match module.tuple(node) {
            [Metadata::String(name), fields @ ..] if depth < MAX_DEPTH => (name.clone(), fields),
            [] | [_] if depth > 0 => ("".into(), &[][..]),
            _ => return None,
        };
        let field = |field: &[Metadata]| {
            Some(Field {
                offset: field.get(1).and_then(integer).unwrap_or(0),
                ty: self.find(module, &field[0], depth + 1)?,
            })
        };
        let alone = number.map(|number| (std::ptr::from_ref(module), number));
        let fields = fields.chunks(2).map(field).collect::<Option<Vec<_>>>()?;
        Some(Rc::new(Descriptor { identity: identity_of(&(alone, &name, &fields)), name, fields }))
    }
}
