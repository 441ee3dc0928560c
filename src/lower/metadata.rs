//! What metadata promises of a value, an access or a loop.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::constant::{Constants, bits};
use super::{Aliasing, Lowered, Promises, Source, tbaa};
use crate::caveat::Caveat;
use crate::ir::{BlockId, FloatClasses, Function, Instruction, Metadata, MetadataKind, Module, Operation};
use crate::syntax::MISSING_METADATA;

impl Constants<'_> {
    /// Adds what `instruction`'s metadata says of its result.
    pub fn add_promises(&self, instruction: &Instruction, promises: &mut Promises) {
        for attachment in &instruction.metadata {
            let mut integers = self.module.tuple_integers(&attachment.node);
            let mut raise = |least: &mut u64| {
                *least = integers.next().and_then(|integer| integer.to_u64()).unwrap_or(0).max(*least);
            };
            match attachment.kind {
                MetadataKind::NoUndef => promises.noundef = true,
                MetadataKind::NonNull => promises.nonnull = true,
                MetadataKind::Align => raise(&mut promises.align),
                MetadataKind::Dereferenceable => raise(&mut promises.dereferenceable),
                MetadataKind::DereferenceableOrNull => raise(&mut promises.dereferenceable_or_null),
                MetadataKind::NoFpClass => {
                    let mask = integers.next().and_then(|mask| mask.to_u64()).unwrap_or(0);
                    *promises.excluded_classes.get_or_insert_default() |= FloatClasses::from_bits_truncate(mask as u16);
                }
                MetadataKind::Range => {
                    let bounds: Vec<_> = integers.map(bits).collect();
                    promises.narrow(bounds.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect());
                }
                _ => {}
            }
        }
        if self.program.target.watches_types {
            promises.caveat = promises.caveat.or(unchecked(self.module, instruction));
        }
    }

    pub fn callees(&self, instruction: &Instruction) -> Lowered<Option<Vec<Source>>> {
        self.module.listed_callees(instruction).map(|list| list.map(|callee| self.source(callee)).collect()).transpose()
    }

    pub fn aliasing(&self, instruction: &Instruction) -> Option<Arc<Aliasing>> {
        let module = self.module;
        let list = |kind| instruction.attachment(kind).map_or(&[][..], |list| module.tuple(list));
        let with_domain = |scope| Some((number(module.tuple(scope).get(1)?)?, number(scope)?));
        let aliasing = Aliasing {
            scopes: list(MetadataKind::AliasScope).iter().filter_map(with_domain).collect(),
            excluded: list(MetadataKind::NoAlias).iter().filter_map(number).collect(),
            tag: self.binding_tag(instruction),
            typed: if self.program.target.watches_types { self.typed_parts(instruction) } else { Vec::new() },
            invariant: matches!(instruction.operation, Operation::Load { .. })
                && instruction.attachment(MetadataKind::InvariantLoad).is_some(),
        };
        (aliasing != Aliasing::default()).then(|| Arc::new(aliasing))
    }
}

/// A promise on the instruction that the optimizer may rely on, and that the machine does not check.
fn unchecked(module: &Module, instruction: &Instruction) -> Option<Caveat> {
    instruction.metadata.iter().find_map(|attachment| match &attachment.kind {
        MetadataKind::InvariantGroup => Some(Caveat::InvariantGroup),
        MetadataKind::InvariantLoad if instruction.operation.call().is_some() => Some(Caveat::InvariantCall),
        MetadataKind::Tbaa if tbaa::is_immutable(module, instruction) => Some(Caveat::ConstantTbaa),
        MetadataKind::Other(name) => match &**name {
            "captures" => Some(Caveat::CapturesMetadata),
            "noalias.addrspace" => Some(Caveat::NoAliasAddressSpace),
            "llvm.access.group" | "llvm.mem.parallel_loop_access" => Some(Caveat::ParallelLoop),
            _ => name.starts_with(MISSING_METADATA).then_some(Caveat::MissingMetadata),
        },
        _ => None,
    })
}

pub fn number(metadata: &Metadata) -> Option<u32> {
    match metadata {
        Metadata::Numbered(number) => Some(*number),
        _ => None,
    }
}

/// Whether one loop that is marked `llvm.loop.mustprogress` holds all of `cycle`.
pub fn loop_must_progress(module: &Module, function: &Function, cycle: &FxHashSet<BlockId>) -> bool {
    let mut predecessors = vec![Vec::new(); function.blocks.len()];
    for (id, block) in (0..).map(BlockId).zip(&function.blocks) {
        block.successors().for_each(|successor| predecessors[successor.index()].push(id));
    }
    let is_marked = |latch: &BlockId| {
        let hints = function.block(*latch).instructions.last().and_then(|last| last.attachment(MetadataKind::Loop));
        let name = |hint| module.tuple(hint).first().and_then(Metadata::as_str);
        hints.is_some_and(|hints| module.tuple(hints).iter().any(|hint| name(hint) == Some("llvm.loop.mustprogress")))
    };
    let mut bodies = FxHashMap::<BlockId, FxHashSet<BlockId>>::default();
    for latch in (0..function.blocks.len() as u32).map(BlockId).filter(is_marked) {
        for header in function.block(latch).successors() {
            if let Some(body) = natural_loop(&predecessors, latch, header) {
                bodies.entry(header).or_default().extend(body);
            }
        }
    }
    bodies.values().any(|body| cycle.is_subset(body))
}

/// The blocks on the ways from `header` to `latch`, if there are some and no other way leads to `latch`.
fn natural_loop(predecessors: &[Vec<BlockId>], latch: BlockId, header: BlockId) -> Option<FxHashSet<BlockId>> {
    let (mut body, mut pending) = (FxHashSet::default(), vec![latch]);
    while let Some(block) = pending.pop() {
        if block == BlockId::ENTRY {
            return None;
        }
        if body.insert(block) && block != header {
            pending.extend(&predecessors[block.index()]);
        }
    }
    body.contains(&header).then_some(body)
}
