//! The registers that a loop moves by a constant in each round, and its tests. Nothing here is trusted.

use rustc_hash::FxHashMap;

use super::{Graph, Loop, Position};
use crate::ir::BinaryOp;
use crate::lower::{Computation, Op, OpKind, Source};

const MAX_CHAIN: usize = 64;

#[derive(Clone, Copy)]
pub struct Counter {
    pub register: u32,
    pub step: i64,
    pub is_pointer: bool,
}

/// What an operation adds to its first operand.
fn step_of(op: &Op) -> Option<i64> {
    let constant = |source: &Source| if let Source::Bits(bits) = source { bits.to_i64() } else { None };
    match (&op.kind, op.operands.get(1..)?) {
        (OpKind::Compute(Computation::Integer(BinaryOp::Add)), [other]) => constant(other),
        (OpKind::Compute(Computation::Integer(BinaryOp::Sub)), [other]) => constant(other)?.checked_neg(),
        (OpKind::Compute(Computation::Offset { strides, .. }), indices) => {
            let part = |(index, stride): (&Source, &u64)| constant(index)?.checked_mul(*stride as i64);
            indices.iter().zip(strides).map(part).try_fold(0i64, |sum, part| sum.checked_add(part?))
        }
        _ => None,
    }
}

impl Graph<'_> {
    /// The comparisons in a loop. Those that leave it come first.
    pub fn tests(&self, own: &Loop) -> Vec<Position> {
        let is_test = |position: &Position| {
            matches!(
                self.op(*position).kind,
                OpKind::Compute(Computation::Compare(_) | Computation::ComparePointers(_))
            )
        };
        let leaves = |next: Position| self.op(next).edges().any(|edge| !own.body.contains(&self.target(next, edge)));
        let mut tests: Vec<Position> = own.body.iter().copied().filter(is_test).collect();
        tests.sort_by_key(|position| (!leaves(position + 1), self.rank(*position)));
        tests
    }

    /// Whether it seems to count up to a constant.
    pub fn has_fixed_count(&self, own: &Loop) -> bool {
        let has_constant = |test: &Position| {
            self.op(*test).operands.iter().any(|own| matches!(own, Source::Bits(bits) if bits.is_true()))
        };
        self.counters(own).iter().any(|counter| !counter.is_pointer) && self.tests(own).iter().take(2).any(has_constant)
    }

    pub fn counters(&self, own: &Loop) -> Vec<Counter> {
        let (frame, mut all) = (self.frame(own.header), Vec::<Counter>::new());
        let inside = || own.body.iter().copied().filter(|at| self.frame_number(*at) == self.frame_number(own.header));
        let results = inside().map(|at| self.op(at)).filter(|op| op.result.count == 1);
        let makers: FxHashMap<u32, &Op> = results.map(|op| (op.result.first, op)).collect();
        let latches =
            inside().flat_map(|at| self.op(at).edges().filter(move |edge| self.target(at, edge) == own.header));
        for (register, source) in latches.flat_map(|edge| &edge.moves) {
            let (mut source, mut step, mut is_pointer) = (source, 0i64, false);
            for _ in 0..MAX_CHAIN {
                let Source::Register(from) = source else { break };
                if from.first == register.first {
                    all.extend((step != 0).then_some(Counter {
                        register: frame.register(*register),
                        step,
                        is_pointer,
                    }));
                    break;
                }
                let Some((op, more)) = makers.get(&from.first).and_then(|op| Some((op, step_of(op)?))) else { break };
                is_pointer = matches!(op.kind, OpKind::Compute(Computation::Offset { .. }));
                (source, step) = (&op.operands[0], step.wrapping_add(more));
            }
        }
        all.sort_by_key(|counter| (counter.register, counter.step));
        all
    }
}
