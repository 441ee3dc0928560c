//! What an execution went through, for steering a search toward what it did not.

use rustc_hash::FxHashMap;

use crate::budget::Limit;
use crate::ir::BlockId;
use crate::lower::{Op, SymbolId};
use crate::machine::Machine;
use crate::stop::Step;

/// So many blocks on the fast path take about as long as one step on the general path.
const BLOCKS_PER_STEP: u64 = 8;
/// And so do so many bytes of the world's.
const BYTES_PER_STEP: u64 = 2;

#[derive(Clone, Copy, Debug)]
pub struct Visits {
    /// On the fast path, a step somewhat before it.
    pub first_step: u64,
    pub count: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub blocks: FxHashMap<(SymbolId, BlockId), Visits>,
    pub general_steps: u64,
}

impl Trace {
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.general_steps = 0;
    }

    /// What the execution cost, in the time of one step on the general path.
    pub fn work(&self) -> u64 {
        self.general_steps + self.blocks.values().map(|visits| visits.count).sum::<u64>() / BLOCKS_PER_STEP
    }
}

impl<'a> Machine<'a> {
    pub fn trace_into(&mut self, trace: &'a mut Trace) {
        self.trace = Some(trace);
    }

    /// A step no later than the first in the block, if the trace has seen one.
    pub fn first_entry(&self, function: SymbolId, block: BlockId) -> Option<u64> {
        Some(self.trace.as_ref()?.blocks.get(&(function, block))?.first_step)
    }

    pub(in crate::machine) fn trace_block(&mut self, block: BlockId) {
        if let (Some(trace), Some(frame)) = (&mut self.trace, self.state.thread.frames().last()) {
            let first = Visits { first_step: self.state.steps, count: 0 };
            trace.blocks.entry((frame.code.symbol, block)).or_insert(first).count += 1;
        }
    }

    /// For bytes that the world keeps, each of which is slow. A round of a search puts off more than it has steps for.
    pub(in crate::machine) fn trace_bytes(&mut self, count: u64) -> Step {
        let steps = self.options.budget.steps;
        if steps.limit == Limit::SearchSteps && count > steps.most && self.trace.is_some() {
            return Err(steps.limit.into());
        }
        self.trace.iter_mut().for_each(|trace| trace.general_steps += count / BYTES_PER_STEP);
        Ok(())
    }

    /// For an operation that the general path executes.
    pub(in crate::machine) fn trace_step(&mut self, op: &Op) {
        let Some(trace) = &mut self.trace else { return };
        trace.general_steps += 1;
        let frame = self.frame();
        if frame.pc.checked_sub(1).is_none_or(|last| frame.code.ops[last as usize].block != op.block) {
            self.trace_block(op.block);
        }
    }
}
