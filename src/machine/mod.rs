//! The small-step machine.
//!
//! `step` executes one instruction. The machine holds no randomness: each decision goes to a
//! [`Chooser`], and each fact about the caller or unknown code comes from a [`World`]. A choice that
//! is left open, or a symbolic input, is a term, and the same rules run on it.

mod attributes;
mod choices;
mod fast;
mod instructions;
mod intrinsics;
mod library;
mod memory;
mod open;
mod state;

pub use choices::chooser::{ChoicePoint, Chooser};
pub use memory::allocation::disjoint;
pub use memory::globals::{global_layout, has_known_contents, is_constant};
pub use state::execution::*;
pub use state::options::Options;
pub use state::trace::Trace;

use self::state::registers::{Frame, Registers};
use crate::budget::Limit;
use crate::caveat::Caveat;
use crate::host::{self, Stream};
use crate::lower::{Op, OpKind, Program, Register, Site, Source, SymbolId};
use crate::memory::{Objects, Value, World};
use crate::solver::Solver;
use crate::stop::{Step, Stop};

/// How many steps pass between looks at the clock.
const CLOCK_INTERVAL: u64 = 1 << 10;
/// A step that gives or stores more bytes than this is worth a look at the clock.
const LARGE_VALUE: u64 = 256;

pub struct Machine<'a> {
    program: &'a Program,
    options: &'a Options,
    chooser: &'a mut dyn Chooser,
    solver: &'a mut Solver,
    world: Option<&'a mut dyn World>,
    state: State<'a>,
    watch: choices::divergence::Watch<'a>,
    trace: Option<&'a mut Trace>,
    fast: fast::Context<'a>,
    /// The step at which to look at the clock, at the latest.
    clock_due: u64,
}

/// All that changes as the machine runs.
#[derive(Clone, Default)]
struct State<'a> {
    frames: Vec<Frame<'a>>,
    registers: Registers,
    calls: instructions::call::Calls,
    objects: Objects,
    addresses: memory::allocation::Addresses,
    globals: memory::globals::Globals,
    loans: attributes::loans::Loans<'a>,
    aliasing: attributes::aliasing::Log,
    scopes: attributes::scopes::Log,
    view: View,
    outside: open::escape::OpenState,
    exception: instructions::unwind::Exception,
    host: host::State,
    record: Record,
    names: choices::choice::Names,
    steps: u64,
    /// Stores, and the things that count as progress, for telling that a state repeats.
    stores: u64,
    interactions: u64,
    ending: Option<Ending>,
}

impl<'a> Machine<'a> {
    /// With no `world`, the program is all there is, and a call to unknown code cuts the execution.
    pub fn new(
        program: &'a Program,
        options: &'a Options,
        chooser: &'a mut dyn Chooser,
        solver: &'a mut Solver,
        world: Option<&'a mut dyn World>,
    ) -> Self {
        let state = State {
            addresses: memory::allocation::Addresses::new(program.pointer_width(), options.layout_seed),
            names: choices::choice::Names::starting_at(options.first_variable),
            loans: attributes::loans::Loans::new(world.is_none()),
            ..State::default()
        };
        let (watch, fast) = (choices::divergence::Watch::default(), fast::Context::new(options, world.is_some()));
        Self { program, options, chooser, solver, world, state, watch, trace: None, fast, clock_due: CLOCK_INTERVAL }
    }

    /// Makes the outermost call. The world gives the arguments if `arguments` does not.
    pub fn start(&mut self, function: SymbolId, arguments: Option<&[Source]>) {
        let started = self.enter_first(function, arguments);
        self.conclude(started);
    }

    /// Executes one instruction, and says whether there is more to do.
    pub fn step(&mut self) -> bool {
        if self.state.ending.is_none() {
            let stepped = self.check_limits().and_then(|()| self.watch_for_repeat()).and_then(|()| {
                self.state.steps += 1;
                self.state.names.ordinal = 0;
                match self.kept_variable() {
                    Some(variable) => self.step_variable(self.op(), variable),
                    None => self.execute(self.op()),
                }
            });
            self.conclude(stepped);
        }
        self.state.ending.is_none()
    }

    /// Executes up to `fuel` instructions, and says whether there is more to do.
    pub fn run(&mut self, fuel: u64) -> bool {
        let end = self.state.steps.saturating_add(fuel);
        while self.state.steps < end && self.state.ending.is_none() {
            self.run_fast(end);
            if self.state.steps < end {
                self.step();
            }
        }
        self.state.ending.is_none()
    }

    /// Runs to the end, and hands over the record.
    pub fn finish(&mut self) -> Execution {
        self.run(u64::MAX);
        let ending = self.state.ending.clone().unwrap_or(Ending::Cut(crate::stop::Cut::Limit(Limit::Steps)));
        let leaves_memory = self.world.is_some() && matches!(ending, Ending::Return(_) | Ending::Unwind(_));
        let memory = leaves_memory.then(|| self.view());
        Execution {
            ending,
            stack: self.stack(),
            record: std::mem::take(&mut self.state.record),
            memory,
            steps: self.state.steps,
        }
    }

    /// The next operation, or the last one once the machine has stopped.
    pub fn site(&self) -> Site {
        self.state.frames.last().map_or(Site::global(self.state.calls.entry), Frame::site)
    }

    /// Outermost first.
    pub fn stack(&self) -> Vec<Site> {
        let sites: Vec<Site> = self.state.frames.iter().map(Frame::site).collect();
        if sites.is_empty() { vec![self.site()] } else { sites }
    }

    pub fn depth(&self) -> usize {
        self.state.frames.len()
    }

    pub fn steps(&self) -> u64 {
        self.state.steps
    }

    /// A register of the frame at `depth`, where the outermost is 0.
    pub fn register(&self, depth: usize, register: Register) -> Value {
        self.state.registers.get(&self.state.frames[depth], register)
    }

    pub fn objects(&self) -> &Objects {
        &self.state.objects
    }

    pub fn record(&self) -> &Record {
        &self.state.record
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.state.ending.as_ref()
    }

    /// Removes the output so far from the record.
    pub fn take_output(&mut self) -> Vec<(Stream, Vec<u8>)> {
        let outputs = self.state.record.events.extract_if(.., |event| matches!(event, Event::Output(..)));
        outputs
            .filter_map(|event| if let Event::Output(stream, bytes) = event { Some((stream, bytes)) } else { None })
            .collect()
    }

    #[inline(always)]
    fn frame(&self) -> &Frame<'a> {
        self.state.frames.last().expect("a running machine has a frame")
    }

    fn frame_mut(&mut self) -> &mut Frame<'a> {
        self.state.frames.last_mut().expect("a running machine has a frame")
    }

    fn op(&self) -> &'a Op {
        self.frame().op()
    }

    fn note(&mut self, caveat: Caveat) {
        self.state.record.caveats.note(caveat);
    }

    /// For what only an optimizer could make a difference of.
    fn note_in_comparison(&mut self, caveat: Option<Caveat>) {
        self.state.record.caveats.extend(caveat.filter(|_| self.world.is_some()));
    }

    fn check_limits(&mut self) -> Step {
        if self.state.steps >= self.options.budget.steps.most {
            return Err(self.options.budget.steps.limit.into());
        }
        let op = self.op();
        let size = if let OpKind::Store(access) = &op.kind { access.shape.size } else { op.shape.size };
        let may_be_slow =
            size > LARGE_VALUE || matches!(op.kind, OpKind::Call(_)) || !self.state.record.path.is_empty();
        if may_be_slow || self.state.steps >= self.clock_due {
            self.clock_due = self.state.steps + CLOCK_INTERVAL;
            self.check_clock()?;
        }
        Ok(())
    }

    fn check_clock(&self) -> Step {
        Ok(self.options.budget.check_time()?)
    }

    fn conclude(&mut self, result: Step) {
        let Err(stop) = result else { return };
        let never_returns = matches!(stop, Stop::Exit(_) | Stop::Trap | Stop::Diverge);
        self.state.ending = Some(match stop {
            _ if never_returns && self.must_return() => Ending::Ub(crate::rules::Ub::Willreturn),
            Stop::Ub(rule) => Ending::Ub(rule),
            Stop::Exit(status) => Ending::Exit(status),
            Stop::Trap => Ending::Trap,
            Stop::Diverge => Ending::Diverge,
            Stop::Cut(cut) => Ending::Cut(*cut),
            Stop::Finished => return,
        });
    }
}
