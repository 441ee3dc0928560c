//! Which operand to change for an operation to give a certain result.

use rand::Rng;
use rand::seq::IndexedRandom;
use smallvec::SmallVec;

use super::graph::{Graph, NodeId};
use crate::domain::{BitVec, Bits, Evaluated, Op};

impl Graph {
    /// An operand of the node, and a value for it.
    pub fn invert(&self, node: NodeId, wish: &BitVec, random: &mut impl Rng) -> Option<(NodeId, BitVec)> {
        let operands = &self.nodes[node].operands;
        let operation = Evaluated {
            op: self.term(node).op(),
            now: self.value(node),
            operands: operands.iter().map(|own| self.value(*own)).collect(),
            are_free: operands.iter().map(|own| self.nodes[*own].is_free()).collect(),
        };
        let offer = |index: usize| {
            let (operand, own) = (operands[index], operation.operands[index]);
            let moves_on = operation.op == Op::Equals && !wish.is_true() && self.nodes[operand].has_pointer;
            match moves_on && own.width() > 8 {
                true => Some((operand, own.add(&own.like(8 * random.random_range(1..=6))))),
                false => Some((operand, operation.operand_for(index, wish, random)?)),
            }
        };
        let offers: SmallVec<[_; 3]> =
            (0..operands.len()).filter(|index| operation.are_free[*index]).filter_map(offer).collect();
        // In an address, it is the index that should move.
        let is_mixed = offers.iter().any(|(own, _)| !self.nodes[*own].has_pointer);
        let weight = |(own, _): &(NodeId, BitVec)| if is_mixed && self.nodes[*own].has_pointer { 1 } else { 4 };
        offers.choose_weighted(random, weight).ok().cloned()
    }
}
