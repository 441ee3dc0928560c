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
pub mod piece;
mod state;
mod threads;

pub use attributes::byte_set::Span;
pub use attributes::types::TypeConflict;
pub use choices::chooser::{ChoicePoint, Chooser, Need, Turn};
pub use fast::{Detour, Detours, Executable};
pub use memory::globals::{global_layout, has_known_contents, is_constant};
pub use open::racing::is_raced_for;
pub use open::shared::{Grain, Ordered, SharedAccess, Traffic};
pub use open::unordered::UnorderedStore;
pub use state::execution::*;
pub use state::options::Options;
pub use state::trace::Trace;
pub use threads::{
    Alternatives, Candidate, Clock, Crossroads, Deed, Race, Readiness, Sharing, Stamp, Stuck, Touch, overlap,
};

pub use crate::rules::memory::disjoint;

use rustc_hash::FxHashMap;

use self::attributes::Records;
use self::choices::choice::Names;
use self::memory::{Arena, Memory, Stack};
use self::open::OpenState;
use self::state::path::Path;
use self::state::registers::Frame;
use self::state::thread::Thread;
use crate::budget::HeapMeter;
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
    /// What the host library has for each declaration that was asked about.
    host_functions: FxHashMap<SymbolId, Option<&'static host::Function>>,
    /// Whether the attributes of the latest call to a declaration let it write `errno`.
    expects_errno: bool,
    /// The step at which to look at the clock, at the latest.
    clock_due: u64,
    heap: HeapMeter,
}

/// All that changes as the machine runs. Each part has an owner, whose fields are its own.
#[derive(Clone)]
struct State<'a> {
    /// The current one.
    thread: Thread<'a>,
    threads: Option<Box<threads::Threads<'a>>>,
    memory: Memory,
    records: Records<'a>,
    open: OpenState,
    path: Path,
    names: Names,
    /// Absent until it is used, as most executions of a function have no use for it.
    host: Option<Box<host::State>>,
    steps: u64,
    ending: Option<Ending>,
}

impl State<'_> {
    fn new(pointer_width: u32, options: &Options, has_world: bool) -> Self {
        Self {
            thread: Thread::new(Stack::new(Arena::stack(pointer_width, options.layout_seed))),
            threads: None,
            memory: Memory::new(Arena::heap(pointer_width, options.layout_seed)),
            records: Records::new(has_world),
            open: OpenState::default(),
            path: Path::default(),
            names: Names::starting_at(options.first_variable),
            host: None,
            steps: 0,
            ending: None,
        }
    }

    fn host(&mut self) -> &mut host::State {
        self.host.get_or_insert_default()
    }

    /// Frees the stack objects past the first `count`.
    #[inline(always)]
    fn pop_stack(&mut self, count: usize) {
        self.thread.stack_mut().truncate(count, &mut self.memory);
    }

    #[inline(always)]
    fn pop_frame(&mut self) {
        self.thread.pop_frame(&mut self.memory);
    }

    /// The memory that is visible from outside now.
    fn view(&self) -> View {
        self.open.view(&self.memory)
    }
}

impl<'a> Machine<'a> {
    /// With no `world`, the program is all there is, and a call to unknown code cuts the execution.
    ///
    /// It takes general steps alone. [`Executable::machine`] gives one that has the fast path.
    pub fn new(
        program: &'a Program,
        options: &'a Options,
        chooser: &'a mut dyn Chooser,
        solver: &'a mut Solver,
        world: Option<&'a mut dyn World>,
    ) -> Self {
        Self {
            state: State::new(program.pointer_width(), options, world.is_some()),
            watch: choices::divergence::Watch::default(),
            trace: None,
            fast: fast::Context::new(options, world.is_some()),
            host_functions: FxHashMap::default(),
            expects_errno: false,
            clock_due: CLOCK_INTERVAL,
            heap: HeapMeter::start(),
            program,
            options,
            chooser,
            solver,
            world,
        }
    }

    /// Makes the outermost call. The world gives the arguments if `arguments` does not.
    pub fn start(&mut self, function: SymbolId, arguments: Option<&[Source]>) {
        let started = self.enter_first(function, arguments);
        self.conclude(started);
    }

    /// Executes one instruction, and says whether there is more to do.
    pub fn step(&mut self) -> bool {
        if self.state.ending.is_none() {
            let stepped = if self.state.has_threads() { self.step_among_threads() } else { self.step_alone() };
            self.conclude(stepped);
        }
        self.state.ending.is_none()
    }

    fn step_alone(&mut self) -> Step {
        self.check_limits()?;
        self.watch_for_repeat()?;
        match self.execute_next() {
            Ok(()) | Err(Stop::Waits) if self.state.has_threads() => self.schedule(),
            executed => executed,
        }
    }

    fn execute_next(&mut self) -> Step {
        self.state.steps += 1;
        self.state.names.begin_step();
        match self.kept_variable() {
            Some(variable) => self.step_variable(self.op(), variable),
            None => self.execute(self.op()),
        }
    }

    /// Executes up to `fuel` instructions, and says whether there is more to do.
    pub fn run(&mut self, fuel: u64) -> bool {
        let end = self.state.steps.saturating_add(fuel);
        while self.state.steps < end && self.state.ending.is_none() {
            if !self.state.has_threads() {
                self.run_fast(end);
            }
            if self.state.steps < end {
                self.note_detour(!self.state.has_threads());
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
        let memory = leaves_memory.then(|| self.state.view());
        Execution {
            ending,
            stack: self.stack(),
            record: self.state.path.take_record(),
            memory,
            steps: self.state.steps,
        }
    }

    /// The next operation, or the last one once the machine has stopped.
    pub fn site(&self) -> Site {
        self.state.thread.site()
    }

    /// Outermost first.
    pub fn stack(&self) -> Vec<Site> {
        let sites: Vec<Site> = self.state.thread.frames().iter().map(Frame::site).collect();
        if sites.is_empty() { vec![self.site()] } else { sites }
    }

    pub fn depth(&self) -> usize {
        self.state.thread.depth()
    }

    pub fn steps(&self) -> u64 {
        self.state.steps
    }

    /// A register of the frame at `depth`, where the outermost is 0.
    pub fn register(&self, depth: usize, register: Register) -> Value {
        self.state.thread.registers().get(&self.state.thread.frames()[depth], register)
    }

    pub fn objects(&self) -> &Objects {
        self.state.memory.objects()
    }

    pub fn record(&self) -> &Record {
        self.state.path.record()
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.state.ending.as_ref()
    }

    /// Removes the output so far from the record.
    pub fn take_output(&mut self) -> Vec<(Stream, Vec<u8>)> {
        self.state.path.take_output()
    }

    #[inline(always)]
    fn frame(&self) -> &Frame<'a> {
        self.state.thread.frame()
    }

    fn frame_mut(&mut self) -> &mut Frame<'a> {
        self.state.thread.frame_mut()
    }

    fn op(&self) -> &'a Op {
        self.frame().op()
    }

    fn note(&mut self, caveat: Caveat) {
        self.state.path.note(caveat);
    }

    /// For what only an optimizer could make a difference of.
    fn note_in_comparison(&mut self, caveat: Option<Caveat>) {
        if let Some(caveat) = caveat.filter(|_| self.world.is_some()) {
            self.note(caveat);
        }
    }

    fn check_limits(&mut self) -> Step {
        if self.state.steps >= self.options.budget.steps.most {
            return Err(self.options.budget.steps.limit.into());
        }
        let op = self.op();
        let size = if let OpKind::Store(access) = &op.kind { access.shape.size } else { op.shape.size };
        let may_be_slow =
            size > LARGE_VALUE || matches!(op.kind, OpKind::Call(_)) || !self.state.path.conditions().is_empty();
        if may_be_slow || self.state.steps >= self.clock_due {
            self.clock_due = self.state.steps + CLOCK_INTERVAL;
            self.check_clock()?;
        }
        Ok(())
    }

    fn check_clock(&self) -> Step {
        self.require_room(0)?;
        Ok(self.options.budget.check_time()?)
    }

    /// To be asked before a step that may take much memory at once.
    fn require_room(&self, bytes: u64) -> Step {
        Ok(self.heap.require_room(bytes, &self.options.budget)?)
    }

    fn conclude(&mut self, result: Step) {
        let Err(stop) = result else { return };
        let never_returns = matches!(stop, Stop::Exit(_) | Stop::Trap | Stop::Diverge | Stop::Repeats);
        self.state.ending = Some(match stop {
            _ if never_returns && self.state.thread.must_return(self.program, stop != Stop::Repeats) => {
                Ending::Ub(crate::rules::Ub::Willreturn)
            }
            Stop::Ub(rule) => Ending::Ub(rule),
            Stop::Exit(status) => Ending::Exit(status),
            Stop::Trap => Ending::Trap,
            Stop::Diverge | Stop::Repeats => Ending::Diverge,
            Stop::Cut(cut) => Ending::Cut(*cut),
            Stop::Finished | Stop::Waits => return,
        });
    }
}
