//! Which blocks of one side have no like on the other.
//!
//! Blocks are compared by a digest that leaves out names and takes in what is near: the instructions that define the
//! operands, and the blocks that follow. It says where to look and what to count, and proves nothing.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

use super::closure::Closure;
use crate::ir::{Attributes, BlockId, Function, GlobalId, Instruction, Module, Operation};
use crate::syntax::{print_attribute, print_unnamed_instruction};

/// How many definitions away a change still shows in a digest.
const DEPTH: usize = 2;

/// For each function of one side, whether each block has changed.
pub type Changed = FxHashMap<GlobalId, Vec<bool>>;

pub fn changed_blocks(closures: &[Closure; 2]) -> [Changed; 2] {
    let digests = closures.each_ref().map(|closure| {
        let defined = closure.globals.iter().filter_map(|id| Some((*id, closure.module.function(*id)?)));
        defined.map(|(id, function)| (id, block_digests(closure.module, function))).collect::<FxHashMap<_, _>>()
    });
    let mut changed = [0, 1].map(|side| {
        let (own, other) = (&closures[side], &closures[1 - side]);
        let counterpart = |id: GlobalId| match id == own.globals[0] {
            true => Some(other.globals[0]),
            false => other.module.global_named(&own.module.global(id).name),
        };
        let compare = |(id, blocks): (&GlobalId, &Vec<u64>)| {
            let others = counterpart(*id).and_then(|id| digests[1 - side].get(&id));
            (*id, unmatched(blocks, others.map_or(&[], Vec::as_slice)))
        };
        digests[side].iter().map(compare).collect::<Changed>()
    });
    // The difference is then in data, metadata or a declaration, and any block may depend on it.
    for (changed, closure) in changed.iter_mut().zip(closures) {
        if !changed.values().flatten().any(|is_changed| *is_changed) {
            changed.entry(closure.globals[0]).or_default().fill(true);
        }
    }
    changed
}

/// Where one side has more blocks of a kind than the other, any of them may be the new one.
fn unmatched(own: &[u64], other: &[u64]) -> Vec<bool> {
    let mut surplus = FxHashMap::<u64, i64>::default();
    own.iter().for_each(|digest| *surplus.entry(*digest).or_default() += 1);
    other.iter().for_each(|digest| *surplus.entry(*digest).or_default() -= 1);
    own.iter().map(|digest| surplus[digest] > 0).collect()
}

fn block_digests(module: &Module, function: &Function) -> Vec<u64> {
    let texts: Vec<Vec<u64>> = (function.blocks.iter())
        .map(|block| block.instructions.iter().map(|own| text_digest(module, own)).collect())
        .collect();
    let outlines: Vec<u64> = texts.iter().map(|text| FxBuildHasher.hash_one(text)).collect();
    let outline = |block: BlockId| outlines.get(block.index()).copied();
    let digest = |instruction: &Instruction, text: u64, values: &[u64]| {
        let mut hasher = FxHasher::default();
        text.hash(&mut hasher);
        let operands = instruction.operation.operands();
        operands.iter().filter_map(|own| own.as_local()).for_each(|own| values[own.index()].hash(&mut hasher));
        instruction.operation.successors().into_iter().for_each(|block| outline(block).hash(&mut hasher));
        if let Operation::Phi(incoming) = &instruction.operation {
            incoming.iter().for_each(|(_, block)| outline(*block).hash(&mut hasher));
        }
        hasher.finish()
    };

    let mut values = vec![0; function.locals.len()];
    (1..).zip(&mut values[..function.parameters.len()]).for_each(|(number, value)| *value = number);
    for _ in 0..DEPTH {
        let earlier = values.clone();
        for (instruction, text) in function.instructions().zip(texts.iter().flatten()) {
            if let Some(result) = instruction.result {
                values[result.index()] = digest(instruction, *text, &earlier);
            }
        }
    }
    let promises = attribute_digest(module, function);
    let block_digest = |(block, texts): (&crate::ir::Block, &Vec<u64>)| {
        let digests = block.instructions.iter().zip(texts).map(|(own, text)| digest(own, *text, &values));
        digests.fold(promises, |all, next| FxBuildHasher.hash_one((all, next)))
    };
    function.blocks.iter().zip(&texts).map(block_digest).collect()
}

/// Metadata counts by its kind, since its numbers change with the rest of the module.
fn text_digest(module: &Module, instruction: &Instruction) -> u64 {
    let (text, mut hasher) = (print_unnamed_instruction(module, instruction), FxHasher::default());
    text.split('!').for_each(|part| part.trim_start_matches(|own: char| own.is_ascii_digit()).hash(&mut hasher));
    hasher.finish()
}

/// Of the attributes of a function, its result and its parameters.
fn attribute_digest(module: &Module, function: &Function) -> u64 {
    let of_set = |set: &Attributes| {
        set.iter().map(|own| FxBuildHasher.hash_one(print_attribute(module, own))).fold(0, u64::wrapping_add)
    };
    let parameters = function.parameters.iter().map(|parameter| &parameter.attributes);
    let sets = [&function.attributes, &function.result_attributes].into_iter().chain(parameters);
    sets.fold(0, |all, set| FxBuildHasher.hash_one((all, of_set(set))))
}
