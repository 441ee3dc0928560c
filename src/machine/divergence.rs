//! Telling that an execution never ends, which is claimed only when a state repeats.
//!
//! Now and then the machine keeps a copy of its state, and for a short while compares each state at
//! the same place with it. The pauses grow with the run, so a program that ends pays little.

use rustc_hash::FxHashSet;

use super::registers::{Frame, Registers};
use super::{Machine, State};
use crate::host;
use crate::ir::BlockId;
use crate::lower::loop_must_progress;
use crate::memory::{Object, Outside};
use crate::rules::Ub;
use crate::stop::{Step, Stop};

const FIRST_WATCH: u64 = 128;
/// A watch lasts this many steps, and one more for each `STEPS_PER_WATCHED` that came before it.
const WINDOW: u64 = 48;
const STEPS_PER_WATCHED: u64 = 2048;
/// With more memory than this, a state is seen to repeat only if nothing is stored at all.
const MAX_COPIED_BYTES: u64 = 1 << 14;

pub struct Watch<'a> {
    /// The step at which the next watch starts.
    next: u64,
    end: u64,
    earlier: Option<Box<Snapshot<'a>>>,
}

impl Default for Watch<'_> {
    fn default() -> Self {
        Self { next: FIRST_WATCH, end: 0, earlier: None }
    }
}

impl Watch<'_> {
    /// How many steps may pass before it has to see one.
    pub fn idle_steps(&self, steps: u64) -> u64 {
        if steps < self.end { 0 } else { self.next.saturating_sub(steps) }
    }
}

struct Snapshot<'a> {
    frame: Frame<'a>,
    depth: usize,
    registers: Registers,
    objects: Option<Vec<Object>>,
    outside: Outside,
    host: host::State,
    /// The stores, interactions, events and choices so far.
    counts: [u64; 4],
    /// The blocks that the frame has been in since.
    blocks: FxHashSet<BlockId>,
}

impl State<'_> {
    fn counts(&self) -> [u64; 4] {
        [
            self.stores,
            self.interactions,
            self.record.events.len() as u64 + self.outside.output_bytes,
            self.record.choice_count,
        ]
    }
}

impl Machine<'_> {
    pub(super) fn watch_for_repeat(&mut self) -> Step {
        let (steps, depth, frame) = (self.state.steps, self.state.frames.len(), *self.frame());
        if steps >= self.watch.next {
            self.watch = Watch { next: steps * 4, end: steps + WINDOW + steps / STEPS_PER_WATCHED, earlier: None };
        }
        if steps >= self.watch.end {
            self.watch.earlier = None;
            return Ok(());
        }
        // A cycle belongs to the outermost frame that takes part in it.
        let Some(mut earlier) =
            self.watch.earlier.take().filter(|earlier| earlier.depth < depth || earlier.frame.born == frame.born)
        else {
            self.watch.earlier = Some(Box::new(Snapshot {
                frame,
                depth,
                registers: self.state.registers.of_frame(&frame),
                objects: (self.state.objects.live_bytes <= MAX_COPIED_BYTES)
                    .then(|| self.state.objects.live().cloned().collect()),
                outside: self.state.view.bytes.clone(),
                host: self.state.host.clone(),
                counts: self.state.counts(),
                blocks: FxHashSet::default(),
            }));
            return Ok(());
        };
        if earlier.depth == depth {
            earlier.blocks.insert(frame.op().block);
            if earlier.frame.pc == frame.pc && self.repeats(&earlier) {
                return Err(self.endless(&earlier));
            }
        }
        self.watch.earlier = Some(earlier);
        Ok(())
    }

    fn repeats(&self, earlier: &Snapshot) -> bool {
        let (state, [stores, _, events, choices]) = (&self.state, earlier.counts);
        let [stores_now, _, events_now, choices_now] = state.counts();
        let same_memory = || earlier.objects.as_ref().is_some_and(|objects| objects.iter().eq(state.objects.live()));
        events == events_now
            && (choices == choices_now || self.options.repeats_choices)
            && state.registers.of_frame(self.frame()) == earlier.registers
            && (stores == stores_now || same_memory() && earlier.outside == state.view.bytes)
            && earlier.host == state.host
    }

    /// LangRef, `mustprogress` and `llvm.loop.mustprogress`.
    fn endless(&self, cycle: &Snapshot) -> Stop {
        let symbol = cycle.frame.code.symbol;
        let must_progress = self.program.contract(symbol).is_ok_and(|contract| contract.mustprogress)
            || self
                .program
                .function(symbol)
                .is_some_and(|function| loop_must_progress(self.program.module(symbol), function, &cycle.blocks));
        if must_progress && cycle.counts[1] == self.state.interactions { Ub::NoProgress.into() } else { Stop::Diverge }
    }
}
