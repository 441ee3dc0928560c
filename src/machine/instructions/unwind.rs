//! Exceptions and `longjmp`.

use smallvec::smallvec;

use super::funclet::Entered;
use crate::domain::{Bits, Term};
use crate::host::{self, Clause};
use crate::lower::{Edge, LaneType, OpKind, Shape, Source};
use crate::machine::{Ending, Machine};
use crate::memory::{Lane, Place, Value};
use crate::rules::{Domain, Ub};
use crate::stop::{Step, Stop};

/// The lanes of an unknown call's exception are numbered apart from those of its result.
const FIRST_EXCEPTION_LANE: u32 = 1 << 20;

#[derive(Clone, Default)]
pub struct Exception {
    pub(super) flight: Flight,
    /// Innermost last.
    pub(super) pads: Vec<Entered>,
    /// What the last landing pad made of an exception from unknown code.
    landed: Option<(u32, Value)>,
    /// For each `setjmp`: the birth of its frame, and its operation.
    marks: Vec<(u64, u32)>,
}

#[derive(Clone, Default)]
pub(super) enum Flight {
    #[default]
    None,
    /// From the host library, with the selector for the landing pad that it is bound for.
    Native(Lane, u64),
    /// From the unknown call at this event.
    Foreign(u32),
    Resumed(Value),
}

impl Machine<'_> {
    /// As in C++, an exception that no handler of a program takes ends it before anything unwinds.
    pub(in crate::machine) fn throw(&mut self, exception: Lane) -> Step {
        if host::start(self.program) == Some(self.state.thread.entry()) && !self.has_handler(&exception)? {
            return Err(Stop::Trap);
        }
        self.state.thread.exception().flight = Flight::Native(exception, 0);
        self.unwind()
    }

    pub(in crate::machine) fn throw_foreign(&mut self, event: u32) -> Step {
        self.state.thread.exception().flight = Flight::Foreign(event);
        self.unwind()
    }

    /// Throws again what the innermost `catchpad` has caught.
    pub(in crate::machine) fn rethrow(&mut self) -> Step {
        self.state.thread.exception().flight = self.caught().ok_or(Stop::Trap)?;
        self.unwind()
    }

    /// LangRef, `resume`.
    pub(in crate::machine) fn resume(&mut self, value: Value) -> Step {
        self.state.thread.exception().flight = match (&self.state.thread.exception().landed.clone(), value.first()) {
            (Some((event, landed)), _) if *landed == value => Flight::Foreign(*event),
            (_, Some(pointer)) if self.world.is_none() && !pointer.provenance.is_none() => {
                Flight::Native(pointer.clone(), 0)
            }
            _ => Flight::Resumed(value),
        };
        self.unwind()
    }

    fn has_handler(&mut self, exception: &Lane) -> Step<bool> {
        for depth in (0..self.state.thread.depth()).rev() {
            let frame = self.state.thread.frames()[depth];
            if let OpKind::Call(call) = &frame.op().kind
                && let Some(edges) = &call.edges
                && self
                    .selector(&frame.code.ops[edges[1].target as usize..], exception)?
                    .is_some_and(|selector| selector != 0)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What the landing pad that starts `block` gets for the exception, if it takes it.
    fn selector(&mut self, block: &[crate::lower::Op], exception: &Lane) -> Step<Option<u64>> {
        let pad = block.iter().find(|op| !matches!(op.kind, OpKind::Compute(_)));
        let Some((OpKind::LandingPad { cleanup, filters }, types)) = pad.map(|pad| (&pad.kind, &pad.operands)) else {
            // A `catchswitch` decides for itself, once the exception is there.
            return Ok(Some(1));
        };
        let clause = |(filter, types): (&bool, &Source)| Ok(Clause { filter: *filter, types: self.read(types)? });
        let clauses = filters.iter().zip(types).map(clause).collect::<Step<Vec<_>>>()?;
        Ok(match host::select_handler(self, exception, &clauses)?.map(|index| &clauses[index]) {
            Some(Clause { filter: false, types }) => Some(self.type_id(&types[0])),
            Some(_) => Some(u64::MAX),
            None => cleanup.then_some(0),
        })
    }

    /// LangRef, `llvm.eh.typeid.for`.
    pub(in crate::machine) fn type_id(&mut self, type_info: &Lane) -> u64 {
        match (self.symbol_behind(&type_info.provenance), &self.world) {
            (Some(symbol), None) => u64::from(symbol.0) + 2,
            (Some(symbol), Some(_)) => self.global_id(symbol).as_u64().unwrap_or(0) + 1,
            (None, _) => 1,
        }
    }

    pub(super) fn unwind(&mut self) -> Step {
        loop {
            let frame = *self.frame();
            if let OpKind::Call(call) = &frame.op().kind {
                self.ub_if(&Term::truth(call.contract.nounwind), Ub::Nounwind)?;
                if let Some(edges) = &call.edges
                    && self.lands(&edges[1])?
                {
                    return self.jump(&edges[1]);
                }
            }
            self.ub_if(&Term::truth(self.contract(frame.code.symbol)?.nounwind), Ub::Nounwind)?;
            self.close_scopes(frame.scopes as usize, None)?;
            if self.state.thread.depth() == 1 {
                let value = match std::mem::take(&mut self.state.thread.exception().flight) {
                    Flight::Resumed(value) => value,
                    Flight::Native(pointer, _) => smallvec![pointer],
                    Flight::Foreign(_) | Flight::None => Value::new(),
                };
                return self.finish_first(value, Ending::Unwind);
            }
            self.state.pop_frame();
            // The world has said that the call which made this callback returns.
            if self.end_callback().is_some() {
                return Err(crate::stop::Cut::Infeasible.into());
            }
        }
    }

    fn lands(&mut self, edge: &Edge) -> Step<bool> {
        let Flight::Native(exception, _) = self.state.thread.exception().flight.clone() else { return Ok(true) };
        let selector = self.selector(&self.frame().code.ops[edge.target as usize..], &exception)?;
        self.state.thread.exception().flight = Flight::Native(exception, selector.unwrap_or(0));
        Ok(selector.is_some())
    }

    /// LangRef, `landingpad`.
    pub(in crate::machine) fn landed(&mut self, shape: &Shape) -> Step<Value> {
        let value: Value = match std::mem::take(&mut self.state.thread.exception().flight) {
            Flight::Native(pointer, selector) => smallvec![pointer, Lane::constant(32, selector)],
            Flight::Resumed(value) => value,
            Flight::Foreign(event) => {
                let lane =
                    |(index, ty): (u32, &LaneType)| self.defined_from_world(Place::Answer { event, lane: index }, *ty);
                let value: Value = (FIRST_EXCEPTION_LANE..).zip(&shape.lanes).map(lane).collect::<Step<_>>()?;
                self.state.thread.exception().landed = Some((event, value.clone()));
                value
            }
            Flight::None => Value::new(),
        };
        if !value.iter().map(Lane::width).eq(shape.lanes.iter().map(|ty| ty.width)) {
            return Err(Stop::unsupported("a landing pad whose type is not that of the exception"));
        }
        Ok(value)
    }

    pub(in crate::machine) fn mark_jump(&mut self) -> u64 {
        let (mark, marks) = ((self.frame().born, self.frame().pc), &mut self.state.thread.exception().marks);
        let index = marks.iter().rev().take(16).position(|other| *other == mark).map(|back| marks.len() - 1 - back);
        index.unwrap_or_else(|| {
            marks.push(mark);
            marks.len() - 1
        }) as u64
    }

    pub(in crate::machine) fn long_jump(&mut self, mark: u64, value: Value) -> Step {
        let &(born, pc) = self.state.thread.exception().marks.get(mark as usize).ok_or(Ub::InvalidLongJump)?;
        let depth = self
            .state
            .thread
            .frames()
            .binary_search_by_key(&born, |frame| frame.born)
            .map_err(|_| Ub::InvalidLongJump)?;
        while self.state.thread.depth() > depth + 1 {
            self.close_scopes(self.frame().scopes as usize, None)?;
            self.state.pop_frame();
        }
        self.frame_mut().pc = pc;
        self.complete(value)
    }
}
