//! Calls to defined functions, and returns from them.
//!
//! A callee's frame starts where its caller's ends, so the arguments are passed in the caller's
//! first spare slots, and are tested there before anything else happens.

use smallvec::smallvec;

use super::builder::{Builder, Label, Operand};
use super::cursor::{Cursor, Position};
use super::guard::Guards;
use super::handler::{Handler, decline, require};
use super::instruction::{Detail, Local, Routine};
use crate::domain::{Bits, Term};
use crate::ir::MemoryEffects;
use crate::lower::{self, Call, Code, Contract, Edge, LaneKind, LoanTerms, Op, OpKind, Source, SymbolId};
use crate::machine::access::Holder;
use crate::machine::loans::{Loan, loan_terms};
use crate::machine::registers::{Frame, Slot};
use crate::machine::{Machine, State};
use crate::memory::{Lane, ObjectKind, Provenance, Tag};

/// What one side of a call promises of its arguments and of memory.
pub struct Entrance {
    guards: Guards,
    /// The scope that it opens, with the lanes that are lent.
    scope: Option<(MemoryEffects, bool)>,
    loans: Vec<(usize, LoanTerms)>,
    /// The lane that is `returned`, with its width.
    returned: Option<(usize, u32)>,
    norecurse: bool,
}

pub struct CallPlan {
    /// The first slot of the callee's frame.
    frame: Local,
    /// Each argument's slot there, and where it comes from.
    moves: Vec<[Local; 2]>,
    entrance: Entrance,
    result: Guards,
    is_tail: bool,
    /// Whether the call can end without the general path.
    resumes: bool,
}

#[derive(Clone, Copy)]
pub struct Callee<'a> {
    code: &'a Code,
    entrance: &'a Entrance,
    start: Position<'a>,
}

impl Entrance {
    pub fn of(contract: &Contract) -> Option<Self> {
        require(contract.parameters.iter().all(|parameter| parameter.byval.is_none()))?;
        let (mut loans, mut returned, mut first) = (Vec::new(), None, 0);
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
            first += lanes.len();
        }
        let scope = contract.restricts_memory.then_some((contract.memory, contract.nofree));
        Some(Self { guards: Guards::of_arguments(contract)?, scope, loans, returned, norecurse: contract.norecurse })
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
        let mut entrance = Entrance::of(&call.contract)?;
        let result = Guards::of_value(&op.shape, &call.contract.result)?;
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
        let slots = [Local::first_of(op.result), target.first().map_or(Some(frame), |target| self.slot_of(target))?];
        let instruction = if let lower::Callee::Direct(symbol) = call.callee {
            let callee = self.program.contract(symbol).ok().filter(|callee| passes(&call.contract, callee))?;
            require(self.program.global(symbol).is_defined())?;
            if Entrance::of(callee)?.guards == entrance.guards {
                entrance.guards = Guards::default();
            }
            let instruction = self.emit(call_directly, &slots);
            instruction.constant = symbol.0.into();
            instruction
        } else {
            self.emit(call_indirectly, &slots)
        };
        let normal = call.edges.as_ref().map(|edges| &edges[0]);
        let resumes = !call.contract.noreturn && call.float_flags.is_none() && normal.is_none_or(always_moves);
        let plan = CallPlan { frame, moves, entrance, result, is_tail: call.tail, resumes };
        instruction.detail = Detail::Call(Box::new(plan));
        let index = self.instructions.len() - 1;
        match normal {
            Some(edge) => self.link_edge(index, 0, edge),
            None => self.link(index, 0, Label::Op(self.op + 1)),
        }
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
        self.emit(leave, &[first]).constant = lanes.len() as u64;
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
        let routine = Routine::of(self.program, code);
        let callee = Callee { code, entrance: routine.entrance.as_ref()?, start: routine.entry(0) };
        let (callees, running, index) = (&mut self.fast.callees, &mut self.state.calls.running, symbol.0 as usize);
        callees.resize(callees.len().max(index + 1), None);
        running.resize(running.len().max(index + 1), false);
        callees[index] = Some(callee);
        Some(callee)
    }

    #[inline(always)]
    fn callee_at(&mut self, at: Cursor<'a>) -> Option<Callee<'a>> {
        let pointer = at.get(1);
        let object = self.placed_object(pointer).filter(|object| object.base == pointer.bits)?;
        let (ObjectKind::Global(symbol), OpKind::Call(call)) =
            (object.kind, &self.frame().code.ops[at.op as usize].kind)
        else {
            return None;
        };
        require(passes(&call.contract, self.program.contract(symbol).ok()?))?;
        self.callee(symbol)
    }

    /// Makes the call, and gives the start of the callee.
    #[inline(always)]
    fn enter(&mut self, at: Cursor<'a>, callee: Callee<'a>) -> Option<Cursor<'a>> {
        let Detail::Call(plan) = &at.position().instruction().detail else { return None };
        let mut tags = 0;
        for &[target, source] in &plan.moves {
            let slot = at.read(source);
            tags |= slot.tag;
            at.write(target, slot);
        }
        let (are_defined, sides) = (Slot { bits: 0, tag: tags }.is_defined(), [&plan.entrance, callee.entrance]);
        if !are_defined {
            require(plan.moves.iter().all(|[slot, _]| at.read(*slot).tag != Slot::BOXED))?;
        }
        for side in sides {
            require(side.guards.hold(self, at, plan.frame, are_defined))?;
            require((side.loans.is_empty() || self.world.is_none()) && (side.returned.is_none() || are_defined))?;
        }
        let base = self.frame().base + plan.frame.index() as u32;
        let start = Cursor::new(callee.start, &mut self.state.registers, base)?;
        require(self.limit_on_frame(base + callee.code.frame_size).is_none())?;
        if callee.entrance.norecurse {
            require(!std::mem::replace(self.state.calls.running.get_mut(callee.code.symbol.0 as usize)?, true))?;
        }

        let state = &mut self.state;
        let (stack_objects, scopes) = (state.addresses.stack.len(), state.loans.scopes.len() as u32);
        if plan.is_tail {
            state.open_tail_scope(stack_objects);
        }
        for side in sides {
            if let Some((memory, nofree)) = side.scope {
                state.loans.open_scope(memory, nofree, state.objects.next_rank());
            }
            if !side.loans.is_empty() || side.returned.is_some() {
                state.lend_arguments(side, at, plan.frame);
            }
        }
        let (born, caller) = (self.fast.steps_at(at.position()) + 1, plan.resumes.then_some(at.position()));
        state.frames.last_mut()?.pc = at.op;
        state.frames.push(Frame {
            code: callee.code,
            pc: 0,
            base,
            stack_objects: stack_objects as u32,
            scopes,
            born,
            caller,
        });
        Some(start)
    }

    /// Returns, and gives the call that has ended.
    #[inline(always)]
    fn leave_quietly(&mut self, at: Cursor<'a>) -> Option<Cursor<'a>> {
        let &[.., Frame { base, .. }, Frame { caller: Some(call), scopes, .. }] = &self.state.frames[..] else {
            return None;
        };
        let (Detail::Call(plan), first, count) = (&call.instruction().detail, at.slots[0], at.constant as usize) else {
            return None;
        };
        let (call, mut tags) = (Cursor::new(call, &mut self.state.registers, base)?, 0);
        for lane in 0..count {
            let slot = at.read(first.plus(lane));
            require(slot.tag != Slot::BOXED)?;
            tags |= slot.tag;
            call.write(call.slots[0].plus(lane), slot);
        }
        require(plan.result.hold(self, at, first, Slot { bits: 0, tag: tags }.is_defined()))?;
        if tags != 0 && !plan.result.others.is_empty() {
            // The call site's promises are due only after the frame's allocas have gone.
            require((0..count).all(|lane| !self.may_be_in_frame(at.read(first.plus(lane)))))?;
        }
        if self.state.calls.returned.last().is_some_and(|(depth, _)| *depth == self.state.frames.len()) {
            require(count == 1 && self.state.keeps_returned(at.read(first)))?;
        }
        if !self.state.loans.loans_past(scopes as usize).is_empty() {
            self.state.end_loans(scopes as usize, call, count)?;
        }
        while self.state.loans.scopes.len() > scopes as usize {
            self.state.end_scope();
        }
        self.pop_frame();
        Some(call)
    }
}

impl<'a> State<'a> {
    #[inline(never)]
    fn lend_arguments(&mut self, side: &'a Entrance, at: Cursor<'a>, frame: Local) {
        for (lane, terms) in &side.loans {
            let pointer = at.read(frame.plus(*lane));
            let tag = Tag(pointer.tag);
            if tag == Tag::NONE || !pointer.is_defined() {
                continue;
            }
            let holder = self.objects.get(tag).map(|object| (Holder::Local(object.tag), object.rank()));
            let offset = |state: &Self| match &state.objects[tag] {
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
            self.calls.returned.push((self.frames.len() + 1, smallvec![lane]));
        }
    }

    #[inline(never)]
    fn keeps_returned(&self, result: Slot) -> bool {
        let promised = self.calls.returned.iter().rev().take_while(|(depth, _)| *depth == self.frames.len());
        result.is_defined()
            && promised.flat_map(|(_, lanes)| lanes).all(|lane| {
                lane.bits.as_u64() == Some(result.bits)
                    && lane.provenance.as_tag().is_some_and(|tag| tag.with_loan(0) == Tag(result.tag).with_loan(0))
            })
    }

    /// Ends the loans of the scopes past the first `scopes`, unless one of them has more to do or to report.
    /// The `count` lanes of the result are the call's by now.
    #[inline(never)]
    fn end_loans(&mut self, scopes: usize, call: Cursor<'a>, count: usize) -> Option<()> {
        let lent_lanes = || {
            let lanes = (0..count).map(move |lane| (call.slots[0].plus(lane), call.read(call.slots[0].plus(lane))));
            lanes.filter(|(_, slot)| slot.is_defined() && Tag(slot.tag).loan() != 0)
        };
        for loan @ Loan { terms, .. } in self.loans.loans_past(scopes) {
            if terms.dead_on_return || !terms.initializes.is_empty() {
                require(!terms.dead_on_return && self.loans.ledgers[loan.ledger].is_initialized())?;
            }
            if terms.captures_by_return.is_empty() {
                require(lent_lanes().all(|(_, slot)| !self.loans.is_based_on(Tag(slot.tag).loan(), loan)))?;
            }
        }
        while let Some(&loan) = self.loans.active.last().filter(|loan| loan.depth as usize > scopes) {
            for (lane, slot) in lent_lanes() {
                let tag = Tag(slot.tag);
                call.write(lane, Slot { tag: tag.with_loan(self.loans.after_return(tag.loan(), &loan)).0, ..slot });
            }
            self.end_loan();
        }
        Some(())
    }
}

/// Defines a handler that goes on in another frame.
macro_rules! switching_frames {
    (fn $name:ident($machine:ident, $at:ident) $body:block then |$next:ident| $go_on:expr) => {
        fn $name<'a>($machine: &mut Machine<'a>, $at: Cursor<'a>) -> Position<'a> {
            #[inline(never)]
            fn body<'a>($machine: &mut Machine<'a>, $at: Cursor<'a>) -> Option<Cursor<'a>> $body
            match body($machine, $at) {
                Some($next) => $go_on,
                None => decline($machine, $at),
            }
        }
    };
}

switching_frames! {
    fn call_directly(machine, at) {
        let callee = machine.callee(SymbolId(at.constant as u32))?;
        machine.enter(at, callee)
    } then |start| start.enter(machine, start.rest)
}

switching_frames! {
    fn call_indirectly(machine, at) {
        let callee = machine.callee_at(at)?;
        machine.enter(at, callee)
    } then |start| start.enter(machine, start.rest)
}

switching_frames! {
    fn leave(machine, at) {
        machine.leave_quietly(at)
    } then |call| call.take(machine, 0)
}
