//! Calls to defined functions, and returns from them.
//!
//! A callee's frame starts where its caller's ends, so the arguments are passed in the caller's
//! first spare slots, and are tested there before anything else happens.

use smallvec::smallvec;

use super::builder::{Builder, Label, Operand};
use super::cursor::{Cursor, Position};
use super::guard::Guards;
use super::handler::{Handler, decline, require};
use super::instruction::{Detail, Local};
use super::words::{holds, wide};
use crate::domain::{Bits, Term};
use crate::ir::MemoryEffects;
use crate::lower::{self, Call, Code, Contract, Edge, LaneKind, LoanTerms, Op, OpKind, Site, Source, SymbolId};
use crate::machine::attributes::loans::{Loan, loan_terms};
use crate::machine::memory::access::Holder;
use crate::machine::state::registers::{Frame, Slot};
use crate::machine::{Machine, State};
use crate::memory::{Lane, ObjectKind, Provenance, Tag};
use crate::rules::Scalar;
use crate::rules::attribute::breaks_returned;

/// What one side of a call promises of its arguments and of memory.
pub struct Entrance {
    guards: Guards,
    /// The scope that it opens, with the lanes that are lent.
    scope: Option<(MemoryEffects, bool)>,
    loans: Vec<(usize, LoanTerms)>,
    /// The lane that is `returned`, with its width.
    returned: Option<(usize, u32)>,
    /// The lanes that are `byval`, each with its size and alignment.
    copies: Vec<(usize, (u64, u64))>,
    norecurse: bool,
}

/// The most arguments of a call that a quick handler makes.
const QUICK_ARGUMENTS: usize = 4;
/// For the count of a handler that is not a quick one.
const ANY: usize = usize::MAX;

/// The instruction's slots are the result, the start of the callee's frame, and then the first arguments or the callee.
pub struct CallPlan {
    /// Each argument's slot in the callee's frame, and where it comes from.
    moves: Vec<[Local; 2]>,
    entrance: Entrance,
    result: Guards,
    /// Then the instructions before it have tested all but whether the arguments are defined.
    is_direct: bool,
    is_tail: bool,
    /// Whether the call can end without the general path.
    resumes: bool,
}

#[derive(Clone, Copy)]
pub struct Callee<'a> {
    code: &'a Code,
    entrance: &'a Entrance,
    start: Position<'a>,
    cost: u8,
}

impl Entrance {
    pub fn of(contract: &Contract) -> Option<Self> {
        let (mut loans, mut returned, mut copies, mut first) = (Vec::new(), None, Vec::new(), 0);
        for (index, parameter) in contract.parameters.iter().enumerate() {
            let lanes = &parameter.shape.lanes;
            if let Some(terms) = loan_terms(contract, index).filter(|_| contract.restricts_memory) {
                for (lane, ty) in
                    (first..).zip(lanes).filter(|(_, ty)| matches!(ty.kind, LaneKind::Pointer(_) | LaneKind::Byte))
                {
                    require(ty.width == 64)?;
                    loans.push((lane, terms.clone()));
                }
            }
            if parameter.returned && returned.is_none() {
                returned = Some((first, lanes.first().filter(|ty| lanes.len() == 1 && ty.width <= 64)?.width));
            }
            if let Some(copy) = parameter.byval {
                copies.push((first, require(parameter.shape.size == 8).map(|()| copy)?));
            }
            first += lanes.len();
        }
        let scope = contract.restricts_memory.then_some((contract.memory, contract.nofree));
        Some(Self {
            guards: Guards::of_arguments(contract)?,
            scope,
            loans,
            returned,
            copies,
            norecurse: contract.norecurse,
        })
    }

    /// Whether arguments that pass their guards are passed just as they are.
    fn is_simple(&self) -> bool {
        self.loans.is_empty() && self.returned.is_none() && self.copies.is_empty()
    }
}

fn passes(call: &Contract, callee: &Contract) -> bool {
    call.convention == callee.convention && !callee.variadic && call.fits(callee)
}

/// Whether its moves cannot decline, as they may not once the callee has returned.
fn always_moves(edge: &Edge) -> bool {
    edge.moves.len() <= 64
        && edge.moves.iter().all(|(register, source)| match source {
            Source::Register(_) => register.count <= 4,
            Source::Bits(bits) => bits.width() <= 64,
            _ => false,
        })
}

impl Builder<'_> {
    pub fn call(&mut self, op: &Op, call: &Call) -> Option<()> {
        let mut entrance = Entrance::of(&call.contract).filter(|_| call.callees.is_none())?;
        let mut result = Guards::of_value(&op.shape, &call.contract.result)?;
        let frame = self.scratch(call.contract.parameters.iter().map(|parameter| parameter.shape.lanes.len()).sum());
        let (arguments, target) = op.operands.split_at(call.contract.parameters.len());
        let mut moves = Vec::new();
        for argument in arguments {
            for lane in self.lanes(argument)? {
                let slot = frame.plus(moves.len());
                if !matches!(lane, Operand::Slot(_)) {
                    self.put(slot, lane);
                }
                moves.push([slot, if let Operand::Slot(source) = lane { source } else { slot }]);
            }
        }
        require(entrance.copies.is_empty() || self.handles_memory() && self.code.scopes.row_number(self.op).is_none())?;
        let result_slot = Local::first_of(op.result);
        let instruction = if let lower::Callee::Direct(symbol) = call.callee {
            let callee = self.program.contract(symbol).ok().filter(|callee| passes(&call.contract, callee))?;
            if Guards::of_value(&callee.result_shape, &callee.result)? == result {
                result = Guards::default();
            }
            let mut callee = Entrance::of(callee).filter(|_| self.program.global(symbol).is_defined())?;
            if callee.guards == entrance.guards {
                entrance.guards = Guards::default();
            }
            let lanes: Vec<_> = moves.iter().map(|[_, source]| Operand::Slot(*source)).collect();
            self.guard_ahead(&mut entrance.guards, &lanes);
            self.guard_ahead(&mut callee.guards, &lanes);
            let is_quick = entrance.is_simple()
                && entrance.scope.is_none()
                && callee.is_simple()
                && moves.len() <= QUICK_ARGUMENTS;
            let handlers =
                [call_directly::<0>, call_directly::<1>, call_directly::<2>, call_directly::<3>, call_directly::<4>];
            let sources = moves.iter().take(QUICK_ARGUMENTS).map(|[_, source]| *source);
            let slots: Vec<Local> = [result_slot, frame].into_iter().chain(sources).collect();
            let instruction = self.emit(if is_quick { handlers[moves.len()] } else { call_directly::<ANY> }, &slots);
            instruction.constant = symbol.0.into();
            instruction
        } else {
            let slots = [result_slot, frame, self.slot_of(target.first()?)?];
            self.emit(call_indirectly, &slots)
        };
        let normal = call.edges.as_ref().map(|edges| &edges[0]);
        let resumes = !call.contract.noreturn && call.float_flags.is_none() && normal.is_none_or(always_moves);
        let plan = CallPlan { moves, entrance, result, is_direct: target.is_empty(), is_tail: call.tail, resumes };
        instruction.detail = Detail::Call(Box::new(plan));
        let index = self.instructions.len() - 1;
        match normal {
            Some(edge) => self.link_edge(index, 0, edge),
            None => self.link(index, 0, Label::Op(self.op + 1)),
        }
        Some(())
    }

    /// For a direct call that the general path makes, such as one to the library: spares it testing the arguments.
    pub fn check_call(&mut self, op: &Op, call: &Call) -> Option<()> {
        let lower::Callee::Direct(symbol) = call.callee else { return None };
        let callee = self.program.contract(symbol).ok().filter(|callee| call.contract.fits(callee))?;
        let (own, declared) = (Guards::of_arguments(&call.contract)?, Guards::of_arguments(callee)?);
        let arguments = op.operands.iter().map(|argument| self.lanes(argument)).collect::<Option<Vec<_>>>()?;
        let lanes: Vec<Operand> = arguments.into_iter().flatten().collect();
        if declared != own {
            self.guard(declared, &lanes);
        }
        self.guard(own, &lanes);
        self.emit(decline, &[]).detail = Detail::Checked;
        Some(())
    }

    pub fn leave(&mut self, op: &Op) -> Option<()> {
        require(!self.contract.noreturn)?;
        let lanes = op.operands.first().map_or(Some(smallvec![]), |value| self.lanes(value))?;
        self.guard(Guards::of_value(&self.contract.result_shape, &self.contract.result)?, &lanes);
        if self.contract.result.fresh {
            self.emit(quick!(|machine, at| require(machine.world.is_none())), &[]);
        }
        let first = self.slots(&lanes);
        for lane in (0..lanes.len()).filter(|_| self.contract.result.reaches_memory()) {
            self.emit(quick!(|machine, at| require(!machine.may_be_in_frame(at.get(0)))), &[first.plus(lane)]);
        }
        let handler = [leave::<0>, leave::<1>].get(lanes.len()).copied().unwrap_or(leave::<ANY>);
        self.emit(handler, &[first]).constant = lanes.len() as u64;
        Some(())
    }
}

impl<'a> Machine<'a> {
    #[inline(always)]
    fn callee(&mut self, symbol: SymbolId) -> Option<Callee<'a>> {
        match self.fast.callees.get(symbol.0 as usize) {
            Some(Some(callee)) => Some(*callee),
            _ => self.find_callee(symbol),
        }
    }

    #[cold]
    fn find_callee(&mut self, symbol: SymbolId) -> Option<Callee<'a>> {
        let global = self.program.global(symbol);
        require(global.is_defined() && !(self.world.is_some() && global.linkage.is_interposable()))?;
        let code = self.program.code(symbol).ok()?;
        let routine = self.routine(code);
        let (start, cost) = routine.entry(0)?;
        let callee = Callee { code, entrance: routine.entrance.as_ref()?, start, cost };
        let (callees, index) = (&mut self.fast.callees, symbol.0 as usize);
        callees.resize(callees.len().max(index + 1), None);
        callees[index] = Some(callee);
        Some(callee)
    }

    #[inline(always)]
    fn callee_at(&mut self, at: Cursor<'a>) -> Option<Callee<'a>> {
        let pointer = at.get(2);
        let object = self.placed_object(pointer).filter(|object| object.base == pointer.bits)?;
        let (ObjectKind::Global(symbol), OpKind::Call(call)) =
            (object.kind, &self.frame().code.ops[at.op as usize].kind)
        else {
            return None;
        };
        require(passes(&call.contract, self.program.contract(symbol).ok()?))?;
        self.callee(symbol)
    }

    /// Moves the arguments, and tests them. A quick handler takes `COUNT` defined ones, which need no other test.
    #[inline(always)]
    fn pass_arguments<const COUNT: usize>(&self, at: Cursor<'a>, plan: &CallPlan, callee: &Entrance) -> Option<()> {
        let (frame, mut all) = (at.slots[1], Slot::default());
        let mut pass = |target, slot: Slot| {
            all.tag |= slot.tag;
            at.write(target, slot);
        };
        if COUNT != ANY {
            (0..COUNT).for_each(|index| pass(frame.plus(index), at.get(2 + index)));
            return require(all.is_defined());
        }
        plan.moves.iter().for_each(|&[target, source]| pass(target, at.read(source)));
        require(all.is_defined() || plan.moves.iter().all(|[slot, _]| at.read(*slot).tag != Slot::BOXED))?;
        for side in [&plan.entrance, callee] {
            require(plan.is_direct && all.is_defined() || side.guards.hold(self, at, frame, all.is_defined()))?;
            require((side.loans.is_empty() || self.world.is_none()) && (side.returned.is_none() || all.is_defined()))?;
        }
        require(plan.entrance.copies.len() + callee.copies.len() == 0 || plan.entrance.copies == callee.copies)
    }

    /// Makes the copies for `byval`, or none.
    #[inline(never)]
    fn pass_copies(&mut self, at: Cursor<'a>, entrance: &Entrance) -> Option<()> {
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
    #[inline(always)]
    fn enter<const COUNT: usize>(&mut self, at: Cursor<'a>, callee: Callee<'a>) -> Option<Cursor<'a>> {
        let Detail::Call(plan) = &at.position().instruction().detail else { return None };
        self.pass_arguments::<COUNT>(at, plan, callee.entrance)?;
        let (base, symbol) = (self.state.thread.frames().last()?.base + at.slots[1].index() as u32, callee.code.symbol);
        let start = Cursor::new(callee.start, self.state.thread.registers_mut(), base)?;
        require(self.state.thread.limit_on_frame(base + callee.code.frame_size, &self.options.budget).is_none())?;
        require(!callee.entrance.norecurse || !self.state.thread.is_running(symbol))?;
        let (stack_objects, scopes) = (self.state.thread.stack().len(), self.state.records.loans().scopes.len() as u32);
        if COUNT == ANY && !callee.entrance.copies.is_empty() {
            self.pass_copies(at, callee.entrance)?;
        }

        let state = &mut self.state;
        if callee.entrance.norecurse {
            state.thread.mark_running(symbol);
        }
        if plan.is_tail {
            state.open_tail_scope(stack_objects);
        }
        if COUNT == ANY {
            state.keep_terms(&plan.entrance, at);
            state.keep_terms(callee.entrance, at);
        } else if let Some((memory, nofree)) = callee.entrance.scope {
            state.open_bare_scope(memory, nofree);
        }
        let (born, caller) = (self.fast.steps_at(at.position()) + 1, plan.resumes.then_some(at.position()));
        state.thread.frame_mut().pc = at.op;
        let stack_objects = stack_objects as u32;
        state.thread.push_frame(Frame { code: callee.code, pc: 0, base, stack_objects, scopes, born, caller });
        self.fast.pay(callee.cost);
        Some(start)
    }

    /// Returns `COUNT` lanes, and gives the call that has ended.
    #[inline(always)]
    fn leave_quietly<const COUNT: usize>(&mut self, at: Cursor<'a>) -> Option<Cursor<'a>> {
        let &[.., Frame { base, .. }, Frame { caller: Some(call), scopes, .. }] = self.state.thread.frames() else {
            return None;
        };
        let Detail::Call(plan) = &call.instruction().detail else { return None };
        let (first, count) = (at.slots[0], if COUNT == ANY { at.constant as usize } else { COUNT });
        let (call, mut all) = (Cursor::new(call, self.state.thread.registers_mut(), base)?, Slot::default());
        for lane in 0..count {
            let slot = if COUNT == 1 { at.get(0) } else { at.read(first.plus(lane)) };
            all.tag |= slot.tag;
            require(slot.tag != Slot::BOXED)?;
            if COUNT == 1 { call.set(0, slot) } else { call.write(call.slots[0].plus(lane), slot) }
        }
        if !all.is_defined() || !plan.result.others.is_empty() || self.state.thread.expected_results().next().is_some()
        {
            require(self.accepts_result(at, plan))?;
        }
        if self.state.records.loans().scopes.len() > scopes as usize {
            self.state.end_scopes(scopes as usize, call, count)?;
        }
        self.state.pop_frame();
        Some(call)
    }

    /// Whether the result keeps the promises of the call site, and those of `returned`.
    #[inline(never)]
    fn accepts_result(&self, at: Cursor<'a>, plan: &CallPlan) -> bool {
        let mut lanes = (0..at.constant as usize).map(|lane| at.read(at.slots[0].plus(lane)));
        let is_promised = self.state.thread.expected_results().next().is_some();
        plan.result.hold(self, at, at.slots[0], false)
            && (!is_promised || at.constant == 1 && self.state.keeps_returned(at.get(0)))
            // The call site's promises are due only after the frame's allocas have gone.
            && (plan.result.others.is_empty() || lanes.all(|lane| lane.tag == 0 || !self.may_be_in_frame(lane)))
    }
}

impl<'a> State<'a> {
    /// A scope with no loans adds nothing to another just like it, as in a recursion.
    #[inline(always)]
    fn open_bare_scope(&mut self, memory: MemoryEffects, nofree: bool) {
        let rank = self.memory.objects().next_rank();
        let repeats = matches!(self.records.loans().scopes.last(), Some(last) if last.is_like(memory, nofree, rank));
        if !repeats || self.records.loans().newest_loan().is_some() {
            self.records.loans_mut().open_scope(memory, nofree, rank);
        }
    }

    #[inline(always)]
    fn keep_terms(&mut self, side: &'a Entrance, at: Cursor<'a>) {
        if let Some((memory, nofree)) = side.scope {
            self.records.loans_mut().open_scope(memory, nofree, self.memory.objects().next_rank());
        }
        if !side.loans.is_empty() || side.returned.is_some() {
            self.lend_arguments(side, at, at.slots[1]);
        }
    }

    #[inline(always)]
    fn end_scopes(&mut self, scopes: usize, call: Cursor<'a>, count: usize) -> Option<()> {
        if !self.records.loans().loans_past(scopes).is_empty() {
            self.end_loans(scopes, call, count)?;
        }
        while self.records.loans().scopes.len() > scopes {
            self.end_scope();
        }
        Some(())
    }

    #[inline(never)]
    fn lend_arguments(&mut self, side: &'a Entrance, at: Cursor<'a>, frame: Local) {
        for (lane, terms) in &side.loans {
            let pointer = at.read(frame.plus(*lane));
            let tag = Tag(pointer.tag);
            if tag == Tag::NONE || !pointer.is_defined() {
                continue;
            }
            let holder = self.memory.get(tag).map(|object| (Holder::Local(object.tag), object.rank()));
            let offset = |state: &Self| match &state.memory[tag] {
                object if object.chosen => Term::constant(64, pointer.bits.into()).sub(&object.address()),
                object => Term::constant(64, pointer.bits.wrapping_sub(object.base).into()),
            };
            match holder.and_then(|holder| self.lend(terms, tag.loan(), holder, offset)) {
                Some(number) => at.write(frame.plus(*lane), Slot { tag: tag.with_loan(number).0, ..pointer }),
                None => self.lend_nothing(),
            }
        }
        if let Some((lane, width)) = side.returned {
            let Slot { bits, tag } = at.read(frame.plus(lane));
            let lane = Lane::pointer(Term::constant(width, bits.into()), Provenance::Known(Tag(tag)));
            self.thread.expect_returned(smallvec![lane]);
        }
    }

    #[inline(never)]
    fn keeps_returned(&self, result: Slot) -> bool {
        let is_kept = |argument: &Lane| {
            let (Some(bits), Some(tag)) = (argument.bits.as_u64(), argument.provenance.as_tag()) else { return false };
            let [argument, given] = [bits, result.bits].map(|bits| Scalar::defined(wide(bits)));
            !holds(breaks_returned(&argument, &given)) && tag.with_loan(0) == Tag(result.tag).with_loan(0)
        };
        result.is_defined() && self.thread.expected_results().flatten().all(is_kept)
    }

    /// Ends the loans of the scopes past the first `scopes`, unless one of them has more to do or to report.
    /// The `count` lanes of the result are the call's by now.
    #[inline(never)]
    fn end_loans(&mut self, scopes: usize, call: Cursor<'a>, count: usize) -> Option<()> {
        let lent_lanes = || {
            let lanes = (0..count).map(move |lane| (call.slots[0].plus(lane), call.read(call.slots[0].plus(lane))));
            lanes.filter(|(_, slot)| slot.is_defined() && Tag(slot.tag).loan() != 0)
        };
        for loan @ Loan { terms, .. } in self.records.loans().loans_past(scopes) {
            if terms.dead_on_return || !terms.initializes.is_empty() {
                require(!terms.dead_on_return && self.records.loans().logs[loan.log].is_initialized())?;
            }
            if terms.captures_by_return.is_empty() {
                require(lent_lanes().all(|(_, slot)| !self.records.loans().is_based_on(Tag(slot.tag).loan(), loan)))?;
            }
        }
        while let Some(&loan) = self.records.loans().active.last().filter(|loan| loan.depth as usize > scopes) {
            for (lane, slot) in lent_lanes() {
                let tag = Tag(slot.tag);
                call.write(
                    lane,
                    Slot { tag: tag.with_loan(self.records.loans_mut().after_return(tag.loan(), &loan)).0, ..slot },
                );
            }
            self.end_loan();
        }
        Some(())
    }
}

// The bodies have stack frames of their own, so that going on stays a jump.

fn call_directly<'a, const COUNT: usize>(machine: &mut Machine<'a>, at: Cursor<'a>) -> Position<'a> {
    #[inline(never)]
    fn body<'a, const COUNT: usize>(machine: &mut Machine<'a>, at: Cursor<'a>) -> Option<Cursor<'a>> {
        let callee = machine.callee(SymbolId(at.constant as u32))?;
        machine.enter::<COUNT>(at, callee)
    }
    match body::<COUNT>(machine, at) {
        Some(start) => start.begin(machine),
        None if COUNT == ANY => decline(machine, at),
        None => call_directly::<ANY>(machine, at),
    }
}

fn call_indirectly<'a>(machine: &mut Machine<'a>, at: Cursor<'a>) -> Position<'a> {
    #[inline(never)]
    fn body<'a>(machine: &mut Machine<'a>, at: Cursor<'a>) -> Option<Cursor<'a>> {
        let callee = machine.callee_at(at)?;
        machine.enter::<ANY>(at, callee)
    }
    match body(machine, at) {
        Some(start) => start.begin(machine),
        None => decline(machine, at),
    }
}

fn leave<'a, const COUNT: usize>(machine: &mut Machine<'a>, at: Cursor<'a>) -> Position<'a> {
    #[inline(never)]
    fn body<'a, const COUNT: usize>(machine: &mut Machine<'a>, at: Cursor<'a>) -> Option<Cursor<'a>> {
        machine.leave_quietly::<COUNT>(at)
    }
    match body::<COUNT>(machine, at) {
        Some(call) => call.take(machine, 0),
        None => decline(machine, at),
    }
}
