//! Stack objects and their lifetimes, built-in calls, and the calls that are laid out in BEFORE.

use std::rc::Rc;

use crate::compare::pair::Side;
use crate::compare::proof::simulation::Simulation;
use crate::compare::proof::simulation::failure::{Proving, unsupported};
use crate::compare::proof::simulation::graph::{Position, UNWOUND, Unwinding};
use crate::compare::proof::simulation::memory::history::{Content, Write};
use crate::compare::proof::simulation::memory::objects::{FIRST_LOCAL, id};
use crate::compare::proof::simulation::memory::place::Place;
use crate::compare::proof::simulation::state::{EXCEPTION, Location, State};
use crate::compare::proof::simulation::values::{Data, Datum};
use crate::domain::Bits;
use crate::lower::{Call, Callee, Contract, OpKind};
use crate::rules::intrinsic::Effect;

impl Simulation<'_> {
    pub fn allocate(&mut self, state: &mut State, side: Side) -> Proving<Data> {
        let position = state[side].at.position;
        let index = self.objects.locals.iter().position(|local| local.allocas[side as usize] == Some(position));
        let index = index.ok_or_else(|| unsupported("an `alloca` outside the entry block, or with a count"))?;
        let graph = &self.graphs[side as usize];
        if graph.frame(position).call.is_some()
            && matches!(graph.op(position).kind, OpKind::Alloca { starts_dormant: false, .. })
        {
            self.mark(state, side, index, true)?;
        }
        let object = id(FIRST_LOCAL + index as u32);
        Ok(Data::from_iter([Datum::pointer(self.address_of(&object), object)]))
    }

    /// LangRef, `llvm.lifetime.start` and `llvm.lifetime.end`.
    fn mark(&mut self, state: &mut State, side: Side, index: usize, is_alive: bool) -> Proving {
        let was_dead = state[side].private.is_alive(index).is_false();
        if !is_alive && was_dead {
            return Ok(());
        }
        state[side].private.reset(index, is_alive);
        if !self.objects.locals[index].is_shared {
            return Ok(());
        }
        if is_alive {
            self.keep_apart(state, side, index);
        }
        let object = id(FIRST_LOCAL + index as u32);
        let place = Place::new(&Datum::pointer(self.address_of(&object), object), self.objects.locals[index].size);
        let content = Content::Blank { is_poison: !is_alive || state[side].private.starts_as_poison };
        // A pending end of its life is dropped, and then no read would see the poison.
        let is_settled = state[side].pending.iter().all(|own| !own.place.overlaps(&place));
        let (captured, revives) = (state.captured.clone(), was_dead && is_settled);
        self.postpone(state, side, Write { place, content, tags: Rc::default(), captured, revives })
    }

    /// Objects that are alive together have other addresses. BEFORE takes AFTER's, so they have to be so there too.
    fn keep_apart(&mut self, state: &mut State, side: Side, index: usize) {
        let is_paired = |own: &usize| self.objects.locals[*own].allocas.iter().all(Option::is_some);
        let paired: Vec<usize> = (0..self.objects.locals.len()).filter(is_paired).collect();
        for &other in paired.iter().filter(|other| **other != index && paired.contains(&index)) {
            let is_alive = state[side].private.is_alive(other);
            if is_alive.is_false() {
                continue;
            }
            let pair = [index.min(other), index.max(other)];
            let in_after = self.overlaps.entry(pair).or_insert_with(|| self.names.born_at(0, 1)).clone();
            if side == Side::After {
                state.facts.add(&is_alive.implies(&in_after));
            } else {
                let [first, second] = pair.map(|own| state[Side::After].private.is_alive(own));
                self.require(state, Side::After, &is_alive.implies(&in_after.or(&first.and(&second))));
            }
        }
    }

    pub fn call_builtin(&mut self, state: &mut State, side: Side, call: &Call) -> Proving<Data> {
        let (position, graph) = (state[side].at.position, &self.graphs[side as usize]);
        let op = graph.op(position);
        if side == Side::After {
            self.check_builtin(position)?;
        }
        let arguments = self.operands(state, side, &op.operands)?;
        let mut arguments = self.pass(state, side, arguments, &call.contract)?;
        let value = match &call.callee {
            Callee::Effect(effect @ (Effect::LifetimeStart | Effect::LifetimeEnd)) => {
                let pointer =
                    arguments.first().and_then(|pointer| pointer.first()).filter(|pointer| pointer.poison.is_false());
                let index = pointer.and_then(|pointer| self.objects.local_index(&pointer.object));
                self.mark(
                    state,
                    side,
                    index.ok_or_else(|| unsupported("this lifetime marker"))?,
                    *effect == Effect::LifetimeStart,
                )?;
                Data::new()
            }
            Callee::Effect(Effect::Memcpy | Effect::Memmove | Effect::Memset) => {
                self.block(state, side, call, &arguments).map(|()| Data::new())?
            }
            Callee::Effect(Effect::Nothing) if op.shape.lanes.is_empty() => Data::new(),
            Callee::Effect(Effect::Identity)
                if call.contract.parameters.first().is_some_and(|own| own.shape == op.shape) =>
            {
                arguments.remove(0)
            }
            Callee::DeclareScopes(scopes) => {
                scopes.iter().for_each(|scope| self.declare(state, side, graph.frame_number(position), *scope, false));
                Data::new()
            }
            _ => {
                for (tag, sources) in &call.bundles {
                    let is_known = matches!(&**tag, "nonnull" | "align" | "noundef")
                        && matches!(call.callee, Callee::Effect(Effect::Assume));
                    for value in self.operands(state, side, sources)? {
                        let is_skipped = matches!(&**tag, "ignore" | "cold");
                        if !is_known && !is_skipped {
                            return Err(unsupported("this operand bundle"));
                        }
                        arguments.push(
                            value
                                .iter()
                                .map(|lane| if is_skipped { lane.clone() } else { self.define(state, side, lane) })
                                .collect(),
                        );
                    }
                }
                self.compute(state, side, op, arguments)?
            }
        };
        self.promise(state, side, value, &op.shape, &call.contract.result)
    }

    /// Holds the arguments to what a call, or its callee, promises of them.
    pub fn pass(
        &mut self,
        state: &mut State,
        side: Side,
        mut arguments: Vec<Data>,
        contract: &Contract,
    ) -> Proving<Vec<Data>> {
        for (argument, parameter) in arguments.iter_mut().zip(&contract.parameters) {
            *argument = self.promise(state, side, std::mem::take(argument), &parameter.shape, &parameter.promises)?;
        }
        Ok(arguments)
    }

    /// Only BEFORE has calls laid out. The promises that are not checked here could only give it more UB.
    pub fn enter(&mut self, state: &mut State, side: Side, call: &Call) -> Proving {
        let (position, graph) = (state[side].at.position, &self.graphs[side as usize]);
        let callee = graph.entered(position).expect("the call is laid out");
        let arguments = self.operands(state, side, &graph.op(position).operands)?;
        let arguments = self.pass(state, side, arguments, &call.contract)?;
        let mut arguments = self.pass(state, side, arguments, callee.contract)?;
        self.lend_arguments(state, call, &mut arguments);
        for (register, value) in callee.code.registers.iter().zip(arguments) {
            state[side].registers.extend((register.count > 0).then(|| (callee.register(*register), value)));
        }
        state[side].at.position = callee.first;
        self.open_scopes(state, side, graph.frame_number(callee.first));
        Ok(())
    }

    pub fn leave(&mut self, state: &mut State, side: Side) -> Proving {
        let (position, graph) = (state[side].at.position, &self.graphs[side as usize]);
        let (frame, value) = (
            graph.frame(position),
            self.operands(state, side, &graph.op(position).operands)?.pop().unwrap_or_default(),
        );
        let value = self.promise(state, side, value, &frame.contract.result_shape, &frame.contract.result)?;
        self.end_frame(state, side, position)?;
        let call = frame.call.expect("the function's own return is a stop");
        state[side].registers.retain(|register, _| !frame.owns(*register));
        self.end_loans(state, side, graph.frame_number(position));
        state[side].at.position = call;
        self.complete(state, side, value)
    }

    /// The stack objects of a callee end with it.
    pub fn end_frame(&mut self, state: &mut State, side: Side, position: Position) -> Proving {
        let graph = &self.graphs[side as usize];
        for index in (0..self.objects.locals.len()).filter(|_| graph.frame(position).call.is_some()) {
            if self.objects.locals[index].allocas[side as usize]
                .is_some_and(|own| graph.frame_number(own) == graph.frame_number(position))
            {
                self.mark(state, side, index, false)?;
            }
        }
        Ok(())
    }

    /// Ends the call or the other event that the side is at.
    pub fn complete(&mut self, state: &mut State, side: Side, mut value: Data) -> Proving {
        let (position, graph) = (state[side].at.position, &self.graphs[side as usize]);
        let (op, call) = (graph.op(position), graph.call(position));
        match (&op.kind, call) {
            (OpKind::Load(access), _) => value = self.promise(state, side, value, &op.shape, &access.promises)?,
            (_, Some(call)) => value = self.promise(state, side, value, &op.shape, &call.contract.result)?,
            _ => {}
        }
        self.set_result(state, side, position, value);
        state[side].moved = self.names.clock;
        match call.and_then(|call| call.edges.as_ref()) {
            Some(edges) => self.jump(state, side, position, &edges[0]),
            None => {
                state[side].at.position += 1;
                Ok(())
            }
        }
    }

    /// Sends an exception on its way from where the side is.
    pub fn unwind(&mut self, state: &mut State, side: Side, exception: Data) -> Proving {
        state[side].registers.insert(EXCEPTION, exception);
        state[side].moved = self.names.clock;
        match self.graphs[side as usize].unwinding(state[side].at.position) {
            Unwinding::Pad(from, edge) => self.jump(state, side, from, edge)?,
            Unwinding::Out => state[side].at = Location { position: UNWOUND, cut: None },
            Unwinding::Undefined => self.have_ub(state, side),
        }
        Ok(())
    }
}
