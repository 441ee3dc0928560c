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

fn constant(source: &Source) -> Option<i64> {
    if let Source::Bits(bits) = source { bits.to_i64() } else { None }
}

/// What an operation adds to its first operand.
fn step_of(op: &Op) -> Option<i64> {
    match (&op.kind, op.operands.get(1..)?) {
        (OpKind::Compute(Computation::Integer(BinaryOp::Add)), [other]) => constant(other),
        (OpKind::Compute(Computation::Integer(BinaryOp::Sub)), [other]) => constant(other)?.checked_neg(),
        _ => op.constant_offset(),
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
        let mut tests: Vec<Position> = own.body.iter().copied().filter(is_test).collect();
        tests.sort_by_key(|position| (!self.leaves(own, position + 1), self.rank(*position)));
        tests
    }

    fn leaves(&self, own: &Loop, position: Position) -> bool {
        self.op(position).edges().any(|edge| !own.body.contains(&self.target(position, edge)))
    }

    pub fn has_loop_like(&self, outline: u64) -> bool {
        self.loops.iter().any(|own| own.outline == outline)
    }

    /// Whether the loop that comes after this one has the outline.
    pub fn is_next_to(&self, index: usize, outline: u64) -> bool {
        let later = self.loops.iter().filter(|own| self.rank(own.header) > self.rank(self.loops[index].header));
        later.min_by_key(|own| self.rank(own.header)).is_some_and(|own| own.outline == outline)
    }

    /// The registers that a test in the loop is made of, as they are at the start of a round.
    pub fn tested_by(&self, own: &Loop, test: Position) -> Vec<u32> {
        let (mut pending, mut registers) = (vec![test], Vec::new());
        for _ in 0..MAX_CHAIN {
            let Some(position) = pending.pop() else { break };
            for source in &self.op(position).operands {
                let Source::Register(read) = source else { continue };
                let is_maker = |at: &Position| {
                    self.frame_number(*at) == self.frame_number(position) && self.op(*at).result == *read
                };
                match own.body.iter().copied().find(is_maker) {
                    Some(maker) => pending.extend(matches!(self.op(maker).kind, OpKind::Compute(_)).then_some(maker)),
                    None => registers.push(self.frame(position).register(*read)),
                }
            }
        }
        registers
    }

    /// About how many rounds it makes at most, if it seems to count from one constant to another.
    pub fn fixed_count(&self, own: &Loop) -> Option<u64> {
        let outside = self.positions().filter(|position| !own.body.contains(position));
        let entries =
            outside.flat_map(|at| self.op(at).edges().filter(move |edge| self.target(at, edge) == own.header));
        let (moves, counters): (Vec<_>, _) = (entries.flat_map(|edge| &edge.moves).collect(), self.counters(own));
        self.tests(own).into_iter().filter(|test| self.leaves(own, test + 1)).find_map(|test| {
            let (limit, tested) = (self.op(test).operands.iter().find_map(constant)?, self.tested_by(own, test));
            let counter = counters.iter().find(|counter| tested == [counter.register])?;
            let (_, start) = moves
                .iter()
                .find(|(own_register, _)| self.frame(own.header).register(*own_register) == counter.register)?;
            Some(limit.abs_diff(constant(start)?) / counter.step.unsigned_abs())
        })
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
