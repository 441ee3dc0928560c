//! What an execution went through, for steering a search toward what it did not.

use rustc_hash::FxHashSet;

use crate::domain::{Bits, Term};
use crate::ir::BlockId;
use crate::lower::{Site, SymbolId};
use crate::machine::Machine;

const MAX_COMPARISONS: usize = 48;

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Other than entry blocks.
    pub blocks: FxHashSet<(SymbolId, BlockId)>,
    /// The operands and the width of the first few integer comparisons.
    pub comparisons: Vec<(Site, u64, u64, u32)>,
}

impl<'a> Machine<'a> {
    pub fn trace_into(&mut self, trace: &'a mut Trace) {
        self.trace = Some(trace);
    }

    pub(in crate::machine) fn trace_block(&mut self, block: BlockId) {
        if let (Some(trace), Some(frame)) = (&mut self.trace, self.state.thread.frames().last()) {
            trace.blocks.insert((frame.code.symbol, block));
        }
    }

    pub(in crate::machine) fn trace_comparison(&mut self, a: &Term, b: &Term) {
        let site = self.site();
        if let Some(trace) = self.trace.as_mut().filter(|trace| trace.comparisons.len() < MAX_COMPARISONS)
            && let (Some(left), Some(right)) = (a.as_u64(), b.as_u64())
        {
            trace.comparisons.push((site, left, right, a.width()));
        }
    }
}
