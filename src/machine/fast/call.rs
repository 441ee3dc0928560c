//! Calls to defined functions, and returns from them.
//!
//! A callee's frame starts where its caller's ends, so the arguments are passed in the caller's
//! first spare slots, and are tested there before anything else happens.

use std::sync::atomic::Ordering::Relaxed;

use super::call_plan::{CallPlan, Entrance, passes};
use super::cursor::{Cursor, Landing, Position};
use super::handler::{decline, require};
use super::instruction::{Detail, Routine};
use crate::lower::{Code, OpKind, Site, SymbolId};
use crate::machine::Machine;
use crate::machine::state::registers::{Frame, Slot};
use crate::memory::ObjectKind;

/// The most arguments of a call that a quick handler makes.
pub const QUICK_ARGUMENTS: usize = 4;
/// For the count of a handler that is not a quick one.
pub const ANY: usize = usize::MAX;

#[derive(Clone, Copy)]
pub struct Callee<'a> {
    pub code: &'a Code,
    pub entrance: &'a Entrance,
    pub start: Position<'a>,
    pub cost: u8,
}

impl<'a> Callee<'a> {
    pub fn new(code: &'a Code, routine: &'a Routine) -> Option<Self> {
        let (start, cost) = routine.entry(0)?;
        Some(Self { code, entrance: routine.entrance.as_ref()?, start, cost })
    }
}

impl<'a> Machine<'a> {
    #[inline(always)]
    fn callee(&mut self, symbol: SymbolId) -> Option<Callee<'a>> {
        match self.known_callee(symbol) {
            None => self.find_callee(symbol),
            known => known,
        }
    }

    #[inline(always)]
    fn known_callee(&self, symbol: SymbolId) -> Option<Callee<'a>> {
        *self.fast.callees.get(symbol.0 as usize)?
    }

    #[cold]
    fn find_callee(&mut self, symbol: SymbolId) -> Option<Callee<'a>> {
        let global = self.program.global(symbol);
        require(global.is_defined() && !(self.world.is_some() && global.linkage.is_interposable()))?;
        let code = self.program.code(symbol).ok()?;
        let callee = Callee::new(code, self.routine(self.fast.executable?, code))?;
        let (callees, index) = (&mut self.fast.callees, symbol.0 as usize);
        callees.resize(callees.len().max(index + 1), None);
        callees[index] = Some(callee);
        Some(callee)
    }

    #[inline(always)]
    fn callee_at(&mut self, at: Cursor<'a, '_>) -> Option<Callee<'a>> {
        let pointer = at.get(2);
        let object = self.placed_object(pointer).or_else(|| self.exposed_at(pointer));
        let object = object.filter(|object| object.base == pointer.bits)?;
        let (ObjectKind::Global(symbol), Detail::Call(plan)) = (object.kind, &at.detail) else { return None };
        if plan.fitted.load(Relaxed) != symbol.0 {
            let OpKind::Call(call) = &self.frame().code.ops[at.op as usize].kind else { return None };
            require(passes(&call.contract, self.program.contract(symbol).ok()?))?;
            plan.fitted.store(symbol.0, Relaxed);
        }
        self.callee(symbol)
    }

    /// Moves the arguments, and tests them. A quick handler takes `COUNT` defined ones, which need no other test.
    #[inline(always)]
    fn pass_arguments<const COUNT: usize>(&self, at: Cursor<'a, '_>, plan: &CallPlan, callee: &Entrance) -> Option<()> {
        let (frame, mut all) = (at.slots[1], Slot::default());
        // A closure that borrowed `all` could keep the handler's last call from being a jump.
        for index in 0..if COUNT == ANY { plan.moves.len() } else { COUNT } {
            let (target, slot) = match COUNT {
                ANY => (plan.moves[index][0], at.read(plan.moves[index][1])),
                _ => (frame.plus(index), at.get(2 + index)),
            };
            all.tag |= slot.tag;
            at.write(target, slot);
        }
        if COUNT != ANY {
            return require(all.is_defined());
        }
        require(all.is_defined() || plan.moves.iter().all(|[slot, _]| at.read(*slot).tag != Slot::BOXED))?;
        for side in [&plan.entrance, callee] {
            require(plan.is_direct && all.is_defined() || side.guards.hold(self, at, frame, all.is_defined()))?;
            require((side.loans.is_empty() || self.world.is_none()) && (side.returned.is_none() || all.is_defined()))?;
        }
        require(plan.entrance.copies.len() + callee.copies.len() == 0 || plan.entrance.copies == callee.copies)
    }

    /// Makes the copies for `byval`, or none.
    #[inline(never)]
    fn pass_copies(&mut self, at: Cursor<'a, '_>, entrance: &Entrance) -> Option<()> {
        let (site, stack_objects) = (Site { op: at.op, ..self.site() }, self.state.thread.stack().len());
        for &(lane, (size, align)) in &entrance.copies {
            let lane = at.slots[1].plus(lane);
            let Some(copy) = self.pass_copy(at.read(lane), size, align, site) else {
                self.state.pop_stack(stack_objects);
                return None;
            };
            at.write(lane, copy);
        }
        Some(())
    }

    /// Makes the call, and gives the start of the callee, whose first run is paid for.
    ///
    /// With `BARE` it makes only a call that has nothing to record, and so needs no help from another function.
    #[inline(always)]
    fn enter<'s, const COUNT: usize, const BARE: bool>(
        &mut self,
        at: Cursor<'a, 's>,
        callee: Callee<'a>,
    ) -> Option<Cursor<'a, 's>> {
        let Detail::Call(plan) = &at.position().instruction().detail else { return None };
        self.pass_arguments::<COUNT>(at, plan, callee.entrance)?;
        let (base, symbol) = (self.state.thread.frames().last()?.base + at.slots[1].index() as u32, callee.code.symbol);
        let start = at.in_frame(callee.start, self.state.thread.registers().slots(), base)?;
        require(self.state.thread.limit_on_frame(base + callee.code.frame_size, &self.options.budget).is_none())?;
        require(!callee.entrance.norecurse || !self.state.thread.is_running(symbol))?;
        require(!BARE || self.state.thread.has_room_for_frame() && !(plan.is_tail && self.state.thread.has_allocas()))?;
        let (stack_objects, scopes) = (self.state.thread.stack().len(), self.state.records.loans().scopes.len() as u32);
        if COUNT == ANY && !callee.entrance.copies.is_empty() {
            self.pass_copies(at, callee.entrance)?;
        }

        let state = &mut self.state;
        if callee.entrance.norecurse {
            state.thread.mark_running(symbol);
        }
        if !BARE && plan.is_tail {
            state.open_tail_scope(stack_objects);
        }
        if COUNT == ANY {
            state.keep_terms(&plan.entrance, at);
            state.keep_terms(callee.entrance, at);
        } else if !BARE && let Some((memory, nofree)) = callee.entrance.scope {
            state.open_bare_scope(memory, nofree);
        }
        let (born, caller) = (self.fast.steps_at(at.position()) + 1, plan.resumes.then_some(at.position()));
        state.thread.frame_mut().pc = at.op;
        let stack_objects = stack_objects as u32;
        state.thread.push_frame(Frame { code: callee.code, pc: 0, base, stack_objects, scopes, born, caller });
        self.fast.pay(callee.cost);
        Some(start)
    }

    /// Returns `COUNT` lanes, and gives the call that has ended. `BARE` is as for `enter`.
    #[inline(always)]
    fn leave_quietly<'s, const COUNT: usize, const BARE: bool>(
        &mut self,
        at: Cursor<'a, 's>,
    ) -> Option<Cursor<'a, 's>> {
        let &[.., Frame { base, .. }, Frame { caller: Some(call), scopes, .. }] = self.state.thread.frames() else {
            return None;
        };
        let has_scopes = self.state.records.loans().scopes.len() > scopes as usize;
        require(!BARE || !has_scopes)?;
        let Detail::Call(plan) = &call.instruction().detail else { return None };
        let (first, count) = (at.slots[0], if COUNT == ANY { at.lanes() } else { COUNT });
        let (call, mut all) = (at.in_frame(call, self.state.thread.registers().slots(), base)?, Slot::default());
        for lane in 0..count {
            let slot = if COUNT == 1 { at.get(0) } else { at.read(first.plus(lane)) };
            all.tag |= slot.tag;
            require(slot.tag != Slot::BOXED)?;
            if COUNT == 1 { call.set(0, slot) } else { call.write(call.slots[0].plus(lane), slot) }
        }
        if !all.is_defined() || !plan.result.others.is_empty() || self.state.thread.expected_results().next().is_some()
        {
            require(!BARE && self.accepts_result(at, plan))?;
        }
        if has_scopes {
            self.state.end_scopes(scopes as usize, call, count)?;
        }
        require(!BARE || self.state.thread.has_bare_frame())?;
        self.state.pop_frame();
        Some(call)
    }

    /// Whether the result keeps the promises of the call site, and those of `returned`.
    #[inline(never)]
    fn accepts_result(&self, at: Cursor<'a, '_>, plan: &CallPlan) -> bool {
        let mut lanes = (0..at.lanes()).map(|lane| at.read(at.slots[0].plus(lane)));
        let is_promised = self.state.thread.expected_results().next().is_some();
        plan.result.hold(self, at, at.slots[0], false)
            && (!is_promised || at.lanes() == 1 && self.state.keeps_returned(at.get(0)))
            // The call site's promises are due only after the frame's allocas have gone.
            && (plan.result.others.is_empty() || lanes.all(|lane| lane.tag == 0 || !self.may_be_in_frame(lane)))
    }
}

/// For a quick call to a callee with no scope, which is unlikely to have allocas to keep from it.
pub extern "C-unwind" fn call_barely<'a, const COUNT: usize>(
    machine: &mut Machine<'a>,
    at: Cursor<'a, '_>,
) -> Position<'a> {
    let Some(callee) = machine.known_callee(at.global.symbol) else { return call_directly::<COUNT>(machine, at) };
    match machine.enter::<COUNT, true>(at, callee) {
        Some(start) => start.begin(machine),
        None => call_directly::<COUNT>(machine, at),
    }
}

/// For a function that is likely to leave nothing but its frame.
pub extern "C-unwind" fn leave_barely<'a, const COUNT: usize>(
    machine: &mut Machine<'a>,
    at: Cursor<'a, '_>,
) -> Position<'a> {
    match machine.leave_quietly::<COUNT, true>(at) {
        Some(call) => call.take(machine, 0),
        None => leave::<COUNT>(machine, at),
    }
}

#[inline(never)]
pub extern "C-unwind" fn call_directly<'a, const COUNT: usize>(
    machine: &mut Machine<'a>,
    at: Cursor<'a, '_>,
) -> Position<'a> {
    match into_callee::<COUNT>(machine, at).cursor() {
        Some(start) => start.begin(machine),
        None if COUNT == ANY => decline(machine, at),
        None => call_directly::<ANY>(machine, at),
    }
}

pub extern "C-unwind" fn call_indirectly<'a>(machine: &mut Machine<'a>, at: Cursor<'a, '_>) -> Position<'a> {
    match into_pointee(machine, at).cursor() {
        Some(start) => start.begin(machine),
        None => decline(machine, at),
    }
}

#[inline(never)]
pub extern "C-unwind" fn leave<'a, const COUNT: usize>(machine: &mut Machine<'a>, at: Cursor<'a, '_>) -> Position<'a> {
    match into_caller::<COUNT>(machine, at).cursor() {
        Some(next) => next.begin(machine),
        None => decline(machine, at),
    }
}

/// The body of one of those handlers. It gives where to go on, and has paid for the run there.
///
/// It has a stack frame of its own, so that going on stays a jump.
pub type Transit = for<'a, 's> extern "C-unwind" fn(&mut Machine<'a>, Cursor<'a, 's>) -> Landing<'a, 's>;

#[inline(never)]
pub extern "C-unwind" fn into_callee<'a, 's, const COUNT: usize>(
    machine: &mut Machine<'a>,
    at: Cursor<'a, 's>,
) -> Landing<'a, 's> {
    let callee = if COUNT == ANY { machine.callee(at.global.symbol) } else { machine.known_callee(at.global.symbol) };
    let Some(callee) = callee else { return None.into() };
    machine.enter::<COUNT, false>(at, callee).into()
}

#[inline(never)]
pub extern "C-unwind" fn into_pointee<'a, 's>(machine: &mut Machine<'a>, at: Cursor<'a, 's>) -> Landing<'a, 's> {
    let Some(callee) = machine.callee_at(at) else { return None.into() };
    machine.enter::<ANY, false>(at, callee).into()
}

#[inline(never)]
pub extern "C-unwind" fn into_caller<'a, 's, const COUNT: usize>(
    machine: &mut Machine<'a>,
    at: Cursor<'a, 's>,
) -> Landing<'a, 's> {
    let Some(call) = machine.leave_quietly::<COUNT, false>(at) else { return None.into() };
    machine.fast.pay(call.costs[0]);
    Some(call.target(0)).into()
}
