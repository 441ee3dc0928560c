//! The loops of a graph, and the order in which to execute it.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Graph, Position};
use crate::lower::{OpKind, Source, loop_must_progress};

/// Every cycle of the graph goes through the header of a loop.
pub struct Loop {
    pub header: Position,
    pub body: FxHashSet<Position>,
    /// The edge by which a test at the top goes on into the body. Rotation makes its target the header.
    pub past_test: Option<(Position, Position)>,
    /// Whether it has such a test, and none at the bottom.
    pub is_top_tested: bool,
    /// Whether going round for ever, with no effect, is UB.
    pub must_progress: bool,
    /// Whether that is so on some of its ways round, as where only one of two latches is marked.
    pub partly_must_progress: bool,
    /// Equal in two loops that seem to do the same.
    pub outline: u64,
}

/// The reachable positions in reverse postorder.
fn reverse_postorder(graph: &Graph) -> Vec<Position> {
    let (mut order, mut seen, mut pending) = (Vec::new(), vec![false; graph.owners.len()], vec![(0, false)]);
    while let Some((position, is_done)) = pending.pop() {
        if is_done {
            order.push(position);
        } else if !std::mem::replace(&mut seen[position as usize], true) {
            pending.push((position, true));
            pending.extend(graph.successors(position).into_iter().map(|next| (next, false)));
        }
    }
    order.reverse();
    order
}

/// The rank of each position, and the loops, the outer ones first.
pub fn find(graph: &Graph) -> (Vec<Option<u32>>, Vec<Loop>) {
    let mut order = reverse_postorder(graph);
    let (mut numbers, mut predecessors) = (vec![0; graph.owners.len()], vec![Vec::new(); graph.owners.len()]);
    for (number, &position) in order.iter().enumerate() {
        numbers[position as usize] = number;
        graph.successors(position).into_iter().for_each(|next| predecessors[next as usize].push(position));
    }
    let (mut loops, mut keys) = (Vec::new(), vec![Vec::new(); graph.owners.len()]);
    for (number, &header) in order.iter().enumerate() {
        let is_later = |position: &Position| numbers[*position as usize] >= number;
        let latches: Vec<Position> = predecessors[header as usize].iter().copied().filter(is_later).collect();
        if !latches.is_empty() {
            let (mut body, mut pending) = (FxHashSet::from_iter([header]), latches.clone());
            while let Some(position) = pending.pop() {
                if body.insert(position) {
                    pending.extend(predecessors[position as usize].iter().copied().filter(is_later));
                }
            }
            body.iter().for_each(|position| keys[*position as usize].push(number));
            let tests_at_bottom = latches.iter().any(|latch| is_exiting(graph, &body, &predecessors, *latch));
            let past_test = past_test(graph, header, &body);
            loops.push(Loop {
                header,
                is_top_tested: past_test.is_some() && !tests_at_bottom,
                past_test,
                must_progress: must_progress(graph, header, &body),
                partly_must_progress: must_progress(graph, header, &FxHashSet::from_iter([header])),
                outline: outline(graph, &body),
                body,
            });
        }
        keys[header as usize].push(number);
    }
    order.sort_by_key(|position| &keys[*position as usize]);
    let mut ranks = vec![None; graph.owners.len()];
    (0..).zip(order).for_each(|(rank, position)| ranks[position as usize] = Some(rank));
    (ranks, loops)
}

/// Whether the latch can leave the loop, or is only a jump from a branch that can.
fn is_exiting(graph: &Graph, body: &FxHashSet<Position>, predecessors: &[Vec<Position>], latch: Position) -> bool {
    let branch = match (&graph.op(latch).kind, &predecessors[latch as usize][..]) {
        (OpKind::Jump(_), [only]) => *only,
        _ => latch,
    };
    graph.call(branch).is_none() && graph.successors(branch).iter().any(|next| !body.contains(next))
}

fn past_test(graph: &Graph, header: Position, body: &FxHashSet<Position>) -> Option<(Position, Position)> {
    let mut position = header;
    for _ in 0..body.len() {
        let all = graph.successors(position);
        let mut inside = all.iter().copied().filter(|next| body.contains(next));
        let next = inside.next().filter(|next| *next != header && inside.next().is_none())?;
        if all.len() > 1 && graph.call(position).is_none() {
            return Some((position, next));
        }
        position = next;
    }
    None
}

/// A hash of the operations and their constants, in any order.
fn outline(graph: &Graph, body: &FxHashSet<Position>) -> u64 {
    let hash = |position: &Position| {
        let op = graph.op(*position);
        let constants = op.operands.iter().map(|own| if let Source::Bits(bits) = own { Some(bits) } else { None });
        let opcode = graph.instruction(*position).operation.opcode();
        FxBuildHasher.hash_one((opcode, op.flags.bits(), op.shape.size, constants.collect::<Vec<_>>()))
    };
    let is_jump = |position: &&Position| matches!(graph.op(**position).kind, OpKind::Jump(_));
    body.iter().filter(|position| !is_jump(position)).map(hash).fold(0, u64::wrapping_add)
}

fn must_progress(graph: &Graph, header: Position, body: &FxHashSet<Position>) -> bool {
    let frame = graph.frame(header);
    let own = body.iter().filter(|position| graph.frame_number(**position) == graph.frame_number(header));
    let blocks = own.map(|position| graph.op(*position).block).collect();
    frame.contract.mustprogress || loop_must_progress(graph.program.module(frame.symbol), frame.function, &blocks)
}
