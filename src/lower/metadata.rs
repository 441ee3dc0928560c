//! What metadata promises of a value, an access or a loop.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::constant::bits;
use super::{Aliasing, Promises};
use crate::ir::{BlockId, FloatClasses, Function, Instruction, Metadata, MetadataKind, Module};

/// Adds what `instruction`'s metadata says of its result.
pub fn add_promises(module: &Module, instruction: &Instruction, promises: &mut Promises) {
    for attachment in &instruction.metadata {
        let mut integers = module.tuple_integers(&attachment.node);
        let mut number = || integers.next().and_then(|integer| integer.to_u64()).unwrap_or(0);
        match attachment.kind {
            MetadataKind::NoUndef => promises.noundef = true,
            MetadataKind::NonNull => promises.nonnull = true,
            MetadataKind::Align => promises.align = promises.align.max(number()),
            MetadataKind::Dereferenceable => promises.dereferenceable = number(),
            MetadataKind::DereferenceableOrNull => promises.dereferenceable_or_null = number(),
            MetadataKind::NoFpClass => {
                promises.excluded_classes = Some(FloatClasses::from_bits_truncate(number() as u16))
            }
            MetadataKind::Range if promises.ranges.is_empty() => {
                let bounds: Vec<_> = integers.map(bits).collect();
                promises.ranges = bounds.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect();
            }
            _ => {}
        }
    }
}

pub fn aliasing(module: &Module, instruction: &Instruction, watches_types: bool) -> Option<Arc<Aliasing>> {
    let list = |kind| instruction.attachment(kind).map_or(&[][..], |list| module.tuple(list));
    let with_domain = |scope| Some((number(module.tuple(scope).get(1)?)?, number(scope)?));
    let tag = instruction.attachment(MetadataKind::Tbaa).filter(|tag| watches_types && !is_char(module, tag));
    let aliasing = Aliasing {
        scopes: list(MetadataKind::AliasScope).iter().filter_map(with_domain).collect(),
        excluded: list(MetadataKind::NoAlias).iter().filter_map(number).collect(),
        type_tag: tag.map(|tag| number(tag).unwrap_or(u32::MAX)),
        invariant: instruction.attachment(MetadataKind::InvariantLoad).is_some(),
    };
    (aliasing != Aliasing::default()).then(|| Arc::new(aliasing))
}

pub fn number(metadata: &Metadata) -> Option<u32> {
    match metadata {
        Metadata::Numbered(number) => Some(*number),
        _ => None,
    }
}

fn is_char(module: &Module, tag: &Metadata) -> bool {
    let name = module.tuple(tag).first().and_then(|base| module.tuple(base).first()?.as_str());
    name == Some("omnipotent char")
}

/// Whether one loop that is marked `llvm.loop.mustprogress` holds all of `cycle`.
pub fn loop_must_progress(module: &Module, function: &Function, cycle: &FxHashSet<BlockId>) -> bool {
    let mut predecessors = vec![Vec::new(); function.blocks.len()];
    for (id, block) in (0..).map(BlockId).zip(&function.blocks) {
        block.successors().for_each(|successor| predecessors[successor.index()].push(id));
    }
    let is_marked = |latch: &&BlockId| {
        let hints = function.block(**latch).instructions.last().and_then(|last| last.attachment(MetadataKind::Loop));
        let name = |hint| module.tuple(hint).first().and_then(Metadata::as_str);
        hints.is_some_and(|hints| module.tuple(hints).iter().any(|hint| name(hint) == Some("llvm.loop.mustprogress")))
    };
    cycle.iter().filter(is_marked).any(|&latch| {
        function.block(latch).successors().any(|header| {
            let (mut body, mut pending) = (FxHashSet::from_iter([header]), vec![latch]);
            while let Some(block) = pending.pop() {
                if body.insert(block) {
                    pending.extend(&predecessors[block.index()]);
                }
            }
            !body.contains(&BlockId::ENTRY) && cycle.is_subset(&body)
        })
    })
}
