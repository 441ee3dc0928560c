//! The fast path: threaded code for the instructions whose operands are machine words.
//!
//! A handler has no semantics of its own. It calls the rule on words, or tests that nothing is left
//! for the general path to check. It then has the effect that `step` would have had, or else it
//! declines, before any effect that could not be had twice, and `step` executes that instruction.
//! So UB is only ever reported by the general path, and either path can take over between any two
//! instructions.
//!
//! Most operations have two handlers: a quick one, specialized for the commonest case, and a
//! thorough one behind it, which takes any width, poison, and pointers under promises. In front of both,
//! a function that is run much may get machine code.

#![cfg_attr(not(native), allow(dead_code, reason = "only machine code reads some of what instructions say"))]

#[macro_use]
mod handler;

mod access;
mod admission;
mod blocks;
mod builder;
mod call;
mod call_plan;
mod control;
mod cursor;
mod executable;
mod float;
mod gist;
mod guard;
mod instruction;
mod integer;
mod intrinsic;
mod kept;
mod lanes;
mod library;
#[cfg(native)]
mod native;
mod pointer;
mod statistics;
mod terms;
mod transfer;
mod types;
mod variables;
mod wide;
mod words;

use std::cell::{Cell, OnceCell};

use self::builder::MAX_RUN;
use self::call::Callee;
use self::cursor::Cursor;
pub use self::cursor::Position;
pub use self::executable::Executable;
use self::instruction::{Detail, Routine};
pub use self::statistics::{Detour, Detours};
use self::types::Agreements;
use super::state::registers::Slot;
use super::state::thread::Room;
use super::{Machine, Options};
use crate::lower::{Code, SymbolId};
use crate::memory::{Object, Tag};
use crate::rules::{PoisonMode, UndefMode};

/// The most steps between two looks at the clock.
const SLICE: u64 = 1 << 12;

#[derive(Default)]
pub struct Context<'a> {
    /// Absent where every step is a general one.
    executable: Option<&'a Executable>,
    /// The steps that are left. A run of instructions is paid for as it is entered.
    fuel: i64,
    /// The step count at which the fuel is spent.
    end: u64,
    /// The step count at which this slice ends, however often the fast path is left in it.
    slice_end: u64,
    /// As it was when the fast path last took over. Only the general path could make it less.
    room: Room,
    /// What the run cost for which the fuel was not enough.
    unpaid: u8,
    /// Whether the last handler returned only to have the next one called.
    goes_on: bool,
    /// Whether addresses may be observed, and caveats arise, with nobody being told.
    is_plain: bool,
    /// Whether the semantics lets a register hold poison, and undef.
    keeps_poison: bool,
    keeps_undef: bool,
    /// Whether variables are kept in their registers, and have no objects.
    pub keeps_variables: bool,
    /// The step that is a call whose arguments are known to keep all promises.
    checked_call: Option<u64>,
    /// Whether some memory is promised not to change.
    watches_stores: bool,
    agreements: Option<&'a Agreements>,
    /// Present if they are counted.
    detours: Option<Detours>,
    /// By symbol, once called.
    callees: Vec<Option<Callee<'a>>>,
    /// By symbol, the addresses that the machine has picked.
    globals: Vec<Slot>,
    /// By a hash of the address, the object that a pointer from `inttoptr` last reached.
    exposed: OnceCell<Vec<Cell<Tag>>>,
    /// Where that table is, for machine code. It is zero until there is one.
    exposed_address: Cell<usize>,
    last_exposed: Cell<Tag>,
}

impl Context<'_> {
    pub fn new(options: &Options, has_world: bool) -> Self {
        let is_plain = options.plain && !has_world;
        let keeps_poison = options.semantics.poison == PoisonMode::Poison;
        let keeps_undef = options.semantics.undef == UndefMode::PerUse;
        let keeps_variables = options.fast && is_plain && keeps_poison && keeps_undef;
        Self { is_plain, keeps_poison, keeps_undef, keeps_variables, ..Self::default() }
    }

    pub fn note_global(&mut self, symbol: SymbolId, object: &Object) {
        self.globals.resize(self.globals.len().max(symbol.0 as usize + 1), Slot::UNKNOWN);
        self.globals[symbol.0 as usize] = Slot { bits: object.base, tag: object.tag.0 };
    }

    pub fn has_checked_arguments(&self, step: u64) -> bool {
        self.checked_call == Some(step)
    }

    #[inline(always)]
    fn pay(&mut self, cost: u8) {
        self.fuel -= i64::from(cost);
        if self.fuel < 0 {
            self.unpaid = cost;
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
        if self.state.records.has_surprising_loads() {
            return;
        }
        let Some(executable) = self.fast.executable else { return };
        let steps = self.state.steps;
        let limit = limit.min(self.options.budget.steps.most).min(steps.saturating_add(self.watch.idle_steps(steps)));
        self.fast.watches_stores = self.state.records.has_invariant();
        while let Some(frame) = self.state.thread.frames().last().copied().filter(|_| self.state.steps < limit) {
            let slice = self.fast.slice_end.saturating_sub(self.state.steps).clamp(MAX_RUN as u64, SLICE);
            let budget = (limit - self.state.steps).min(slice);
            let entry = self
                .routine(executable, frame.code)
                .entry(frame.pc)
                .filter(|(start, _)| !matches!(start.detail, Detail::General));
            let Some((start, cost)) = entry.filter(|(_, cost)| u64::from(*cost) <= budget) else { return };
            (self.fast.end, self.fast.fuel) = (self.state.steps + budget, budget as i64 - i64::from(cost));
            self.state.thread.registers_mut().make_room(frame.base as usize + start.extent.index());
            self.fast.room = self.state.thread.room(&self.options.budget);
            let stop = self.run_from(start);
            // The first operations of a run that was not begun may have had no instructions.
            let skipped = if self.fast.fuel < 0 { self.fast.unpaid - stop.rest } else { 0 };
            self.state.steps = self.fast.steps_at(stop) - u64::from(skipped);
            self.frame_mut().pc = stop.op - u32::from(skipped);
            if self.fast.fuel >= 0 {
                self.fast.checked_call = matches!(stop.detail, Detail::Checked).then_some(self.state.steps + 1);
                return self.catch_up(&executable.routine(self.frame().code, self.fast.keeps_variables).deferred);
            }
            // `limit` may have cut the slice short.
            let spare = self.fast.slice_end.saturating_sub(self.state.steps);
            self.fast.slice_end = self.state.steps + SLICE;
            self.warm(self.frame().code, SLICE.saturating_sub(spare));
            if let late @ Err(_) = self.check_clock() {
                return self.conclude(late);
            }
        }
    }

    #[inline(always)]
    fn routine(&self, executable: &'a Executable, code: &Code) -> &'a Routine {
        if self.options.compiles_at_once {
            self.warm(code, 0);
        }
        executable.routine(code, self.fast.keeps_variables)
    }

    /// The function in which a slice ends is taken to have had all its steps.
    fn warm(&self, code: &Code, steps: u64) {
        if let Some(executable) = self.fast.executable.filter(|_| self.fast.keeps_variables) {
            executable.warm(code, steps, self.options.compiles_at_once);
        }
    }

    fn run_from(&mut self, mut position: Position<'a>) -> Position<'a> {
        let slots = self.state.thread.registers().slots().share();
        loop {
            let base = self.frame().base;
            position = Cursor::new(position, &slots, base).expect("a frame has room for its code").dispatch(self);
            if !std::mem::take(&mut self.fast.goes_on) {
                return position;
            }
        }
    }
}
