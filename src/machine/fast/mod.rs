//! The fast path: threaded code for the instructions whose operands are machine words.
//!
//! A handler has no semantics of its own. It calls the rule on words, or tests that nothing is left
//! for the general path to check. It then has the effect that `step` would have had, or else it
//! declines, before any effect that could not be had twice, and `step` executes that instruction.
//! So UB is only ever reported by the general path, and either path can take over between any two
//! instructions.
//!
//! Most operations have two handlers: a quick one, specialized for the commonest case, and a
//! thorough one behind it, which takes any width, poison, and pointers under promises.

#[macro_use]
mod handler;

mod access;
mod blocks;
mod builder;
mod call;
mod control;
mod cursor;
mod float;
mod guard;
mod instruction;
mod integer;
mod intrinsic;
mod lanes;
mod pointer;
mod words;

use self::call::Callee;
use self::cursor::Cursor;
pub use self::cursor::Position;
use self::instruction::Routine;
use super::{Machine, Options};
use crate::rules::{PoisonMode, UndefMode};

/// The most steps between two looks at the clock.
const SLICE: u64 = 1 << 12;
/// A search is steered by the blocks and comparisons of this many steps, which only `step` reports.
const TRACED_STEPS: u64 = 1 << 10;

#[derive(Default)]
pub struct Context<'a> {
    /// The steps that are left. A run of instructions is paid for as it is entered.
    fuel: i64,
    /// The step count at which the fuel is spent.
    end: u64,
    /// Whether the last handler returned only to have the next one called.
    goes_on: bool,
    /// Whether addresses may be observed, and caveats arise, with nobody being told.
    is_plain: bool,
    /// Whether the semantics lets a register hold poison, and undef.
    keeps_poison: bool,
    keeps_undef: bool,
    /// Whether some memory is promised not to change.
    watches_stores: bool,
    /// By symbol, once called.
    callees: Vec<Option<Callee<'a>>>,
}

impl Context<'_> {
    pub fn new(options: &Options, has_world: bool) -> Self {
        Self {
            is_plain: options.plain && !has_world && !options.widens,
            keeps_poison: options.semantics.poison == PoisonMode::Poison,
            keeps_undef: options.semantics.undef == UndefMode::PerUse,
            ..Self::default()
        }
    }

    /// How many steps came before the instruction at `position`.
    #[inline(always)]
    fn steps_at(&self, position: Position) -> u64 {
        self.end.wrapping_sub((self.fuel + i64::from(position.rest)) as u64)
    }
}

impl<'a> Machine<'a> {
    /// Goes on until an instruction needs the general path, or at most until `limit` steps are done.
    pub(super) fn run_fast(&mut self, limit: u64) {
        if !self.options.fast || self.trace.is_some() && self.state.steps < TRACED_STEPS {
            return;
        }
        let steps = self.state.steps;
        let limit = limit.min(self.options.max_steps).min(steps.saturating_add(self.watch.idle_steps(steps)));
        self.fast.watches_stores = self.state.aliasing.watches_memory();
        while let Some(frame) = self.state.frames.last().filter(|_| self.state.steps < limit) {
            let (start, base) = (Routine::of(self.program, frame.code).entry(frame.pc), frame.base);
            let budget = (limit - self.state.steps).min(SLICE);
            if start.is_general || budget < start.rest.into() {
                return;
            }
            (self.fast.end, self.fast.fuel) = (self.state.steps + budget, budget as i64 - i64::from(start.rest));
            self.state.registers.make_room(base as usize + start.extent());
            let stop = self.run_from(start);
            self.state.steps = self.fast.steps_at(stop);
            self.frame_mut().pc = stop.op;
            if self.fast.fuel >= 0 {
                return;
            }
            if let late @ Err(_) = self.check_clock() {
                return self.conclude(late);
            }
        }
    }

    fn run_from(&mut self, mut position: Position<'a>) -> Position<'a> {
        loop {
            let base = self.frame().base;
            let cursor = Cursor::new(position, &mut self.state.registers, base).expect("a frame has room for its code");
            position = (cursor.handler)(self, cursor);
            if !std::mem::take(&mut self.fast.goes_on) {
                return position;
            }
        }
    }
}
