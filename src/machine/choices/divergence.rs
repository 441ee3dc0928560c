//! Telling that an execution never ends, which is claimed only when a state repeats or an invariant shows it.
//!
//! Now and then the machine keeps a copy of its state, and for a short while compares each state at
//! the same place with it. The pauses grow with the run, so a program that ends pays little.

use rustc_hash::FxHashSet;

use super::choice::Names;
use crate::host;
use crate::ir::{BlockId, Function, LocalId, Operation};
use crate::lower::{Register, loop_must_progress};
use crate::machine::state::registers::Frame;
use crate::machine::{Machine, State};
use crate::memory::{Lane, Object, Outside, Renaming, Value};
use crate::rules::Ub;
use crate::stop::{Step, Stop};

const FIRST_WATCH: u64 = 128;
/// A close watch after this many steps also looks for an invariant.
const FIRST_GUESS: u64 = 2000;
/// A watch lasts this many steps, and one more for each `STEPS_PER_WATCHED` that came before it.
const WINDOW: u64 = 64;
const STEPS_PER_WATCHED: u64 = 1 << 16;
/// A close watch lasts longer by one step for each of so many, up to a limit.
const STEPS_PER_CLOSELY_WATCHED: u64 = 32;
const MAX_CLOSELY_WATCHED: u64 = 1 << 18;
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
    /// Whether a jump back had just led there. At the head of a loop, the fewest registers matter.
    is_at_head: bool,
    /// Whether an invariant has been sought.
    was_guessed_at: bool,
    /// Where the frame was last seen.
    last_pc: u32,
    registers: Value,
    objects: Option<Vec<Object>>,
    outside: Outside,
    host: Option<Box<host::State>>,
    counts: Counts,
    allocated: u64,
    live_bytes: u64,
    /// The blocks that the frame has been in since.
    blocks: FxHashSet<BlockId>,
}

/// How often each thing has happened so far.
#[derive(Clone, Copy)]
struct Counts {
    stores: u64,
    interactions: u64,
    /// Each byte of output is one.
    events: u64,
    choices: u64,
}

impl State<'_> {
    fn counts(&self) -> Counts {
        Counts {
            stores: self.memory.stores(),
            interactions: self.path.interactions(),
            events: u64::from(self.path.next_event())
                + self.open.output_bytes()
                + self.path.record().traffic.operations.len() as u64,
            choices: self.path.record().choice_count,
        }
    }
}

impl<'a> Machine<'a> {
    pub(in crate::machine) fn watch_for_repeat(&mut self) -> Step {
        let (steps, depth, frame) = (self.state.steps, self.state.thread.depth(), *self.frame());
        if steps >= self.watch.next {
            let closely = (steps / STEPS_PER_CLOSELY_WATCHED).min(MAX_CLOSELY_WATCHED);
            let length = WINDOW + steps / STEPS_PER_WATCHED + if self.options.watches_closely { closely } else { 0 };
            self.watch = Watch { next: steps * 4, end: steps + length, earlier: None };
        }
        if steps >= self.watch.end {
            self.watch.earlier = None;
            return Ok(());
        }
        // A cycle belongs to the outermost frame that takes part in it.
        let Some(mut earlier) =
            self.watch.earlier.take().filter(|earlier| earlier.depth < depth || earlier.frame.born == frame.born)
        else {
            self.watch.earlier = Some(self.snapshot(false));
            return Ok(());
        };
        if earlier.depth == depth {
            earlier.blocks.insert(frame.op().block);
            if earlier.frame.pc == frame.pc && self.repeats(&earlier) {
                return Err(self.endless(&earlier));
            }
            if earlier.frame.pc == frame.pc
                && earlier.is_at_head
                && self.options.watches_closely
                && steps > FIRST_GUESS
                && !std::mem::replace(&mut earlier.was_guessed_at, true)
                && self.is_caught_in_loop(&earlier.registers)
            {
                return Err(self.endless(&earlier));
            }
            let went_back = frame.pc <= std::mem::replace(&mut earlier.last_pc, frame.pc);
            if went_back && !earlier.is_at_head {
                earlier = self.snapshot(true);
            }
        } else if earlier.frame.site() == frame.site() && !self.is_variadic() && self.repeats(&earlier) {
            // The inner call will do what the outer one has done, and so on without end.
            return Err(self.endless(&earlier));
        }
        self.watch.earlier = Some(earlier);
        Ok(())
    }

    fn is_variadic(&self) -> bool {
        self.program.function(self.frame().code.symbol).is_some_and(|function| function.variadic)
    }

    fn snapshot(&self, is_at_head: bool) -> Box<Snapshot<'a>> {
        let (state, frame) = (&self.state, *self.frame());
        Box::new(Snapshot {
            frame,
            depth: state.thread.depth(),
            is_at_head,
            was_guessed_at: false,
            last_pc: frame.pc,
            registers: state.thread.get(Register { first: 0, count: frame.code.slots.len() as u32 }),
            objects: (state.memory.objects().live_bytes <= MAX_COPIED_BYTES)
                .then(|| state.memory.objects().live().cloned().collect()),
            outside: state.open.bytes().clone(),
            host: state.host.clone(),
            counts: state.counts(),
            allocated: state.memory.objects().allocated,
            live_bytes: state.memory.objects().live_bytes,
            blocks: FxHashSet::default(),
        })
    }

    fn repeats(&self, earlier: &Snapshot) -> bool {
        let (state, then, now) = (&self.state, earlier.counts, self.state.counts());
        let same_memory =
            || earlier.objects.as_ref().is_some_and(|objects| objects.iter().eq(state.memory.objects().live()));
        // Addresses that the machine picks are no choices, and may differ from one round to the next.
        let ignores_dead = then.choices != now.choices || earlier.allocated == state.memory.objects().allocated;
        then.events == now.events
            && (then.choices == now.choices || self.options.repeats_choices)
            && earlier.live_bytes == state.memory.objects().live_bytes
            && (then.stores == now.stores || same_memory() && earlier.outside == *state.open.bytes())
            && self.has_registers_of(earlier, ignores_dead)
            && earlier.host == state.host
    }

    fn has_registers_of(&self, earlier: &Snapshot, ignores_dead: bool) -> bool {
        let (frame, op) = (self.frame(), self.op());
        let function = self.program.function(frame.code.symbol).filter(|_| ignores_dead);
        (0..).map(LocalId).zip(&frame.code.registers).all(|(local, &register)| {
            let (old, new) = (&earlier.registers[register.slots()], self.state.thread.get(register));
            *old == *new
                || new.iter().any(Lane::has_loose) && with_plain_names(old) == with_plain_names(&new)
                || function.is_some_and(|function| {
                    local.index() < function.locals.len()
                        && is_out_of_scope(function, local, op.block, op.index as usize)
                })
        })
    }

    /// LangRef, `mustprogress` and `llvm.loop.mustprogress`.
    fn endless(&self, cycle: &Snapshot) -> Stop {
        let is_marked = |frame: &Frame| self.program.contract(frame.code.symbol).is_ok_and(|own| own.mustprogress);
        let (symbol, frames) = (cycle.frame.code.symbol, &self.state.thread.frames()[cycle.depth - 1..]);
        let is_marked_loop = |function| loop_must_progress(self.program.module(symbol), function, &cycle.blocks);
        let must_progress = frames.iter().all(is_marked)
            || frames.len() == 1 && self.program.function(symbol).is_some_and(is_marked_loop);
        if must_progress && cycle.counts.interactions == self.state.path.interactions() {
            Ub::NoProgress.into()
        } else {
            Stop::Repeats
        }
    }
}

/// The names that undef has within a value mean nothing.
fn with_plain_names(lanes: &[Lane]) -> Value {
    let mut names = Names::default();
    let mut renaming = Renaming::new(|width| names.loose(width));
    lanes.iter().map(|lane| renaming.lane(lane)).collect()
}

/// Whether an instruction can be reached without defining `local`. By SSA, nothing then reads what it holds there.
pub fn is_out_of_scope(function: &Function, local: LocalId, block: BlockId, index: usize) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![BlockId::ENTRY]);
    while let Some(next) = pending.pop().filter(|_| local.index() >= function.parameters.len()) {
        let instructions = &function.block(next).instructions;
        let phis = instructions.iter().take_while(|one| matches!(one.operation, Operation::Phi(_))).count();
        let passed = if next == block { &instructions[..index.max(phis)] } else { instructions };
        if passed.iter().all(|instruction| instruction.result != Some(local)) {
            if next == block {
                return true;
            }
            pending.extend(function.block(next).successors().filter(|successor| seen.insert(*successor)));
        }
    }
    false
}
