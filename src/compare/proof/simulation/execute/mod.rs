//! One side's way through a piece: from where it is to its next cuts, shared stores and events.
//!
//! Branches fork the state, and the forks are merged where they join.

mod accesses;
mod compute;
mod frames;
mod lending;
mod scopes;

use std::collections::BTreeMap;

pub use compute::Results;
pub use scopes::{Scopes, aliasing_of};

use super::Simulation;
use super::failure::{Obstacle, Proving, unsupported};
use super::graph::{Position, UNDEFINED, UNWOUND};
use super::plan::Treatment;
use super::reasoner::Effort;
use super::state::{EXCEPTION, Location, Selector, State};
use super::values::Data;
use crate::compare::pair::Side;
use crate::domain::{Bits, Term};
use crate::lower::{Callee, Edge, OpKind};
use crate::rules::intrinsic::Effect;

/// How often a loop that has no cut may go round.
const MAX_ROUNDS: u32 = 70;

/// What a side waits at for the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Cut(usize),
    /// A store to shared memory, or a small copy or fill of it.
    Write,
    /// A call, or whatever else both sides have to do alike.
    Event,
    Return,
    Unwound,
    Undefined,
}

/// States by their place in the order of execution.
type Queue = BTreeMap<(u32, bool, Option<usize>), Vec<State>>;

impl Simulation<'_> {
    pub fn order(&self, side: Side, at: Location) -> (u32, bool, Option<usize>) {
        (self.graphs[side as usize].rank(at.position), at.cut.is_none(), at.cut)
    }

    /// The states in which the side next has to wait. Those that it starts from come from one state by branches.
    pub fn advance(&mut self, states: Vec<State>, side: Side) -> Proving<Vec<State>> {
        let (mut open, mut stopped, mut left) = (Queue::new(), Queue::new(), Vec::new());
        states.into_iter().for_each(|state| open.entry(self.order(side, state[side].at)).or_default().push(state));
        while let Some((_, states)) = open.pop_first() {
            self.budget.check_time()?;
            let body =
                self.heads.last().filter(|_| side == Side::Before).map(|head| &self.graphs[0].loops[head.index].body);
            if body.is_some_and(|body| !body.contains(&states[0][side].at.position)) {
                left.extend(states);
                continue;
            }
            for mut state in self.merge_all(states, Selector::Branches) {
                let next = loop {
                    if state.facts.is_contradictory {
                        break Vec::new();
                    }
                    self.piece.to[side as usize] = self.graphs[side as usize].site(state[side].at.position);
                    if self.stop(&mut state, side)?.is_some() {
                        stopped.entry(self.order(side, state[side].at)).or_default().push(state);
                        break Vec::new();
                    }
                    state[side].moved = self.names.clock;
                    if !self.execute(&mut state, side)? {
                        break self.transfer(state, side)?;
                    }
                    state[side].at.position += 1;
                };
                for state in next {
                    open.entry(self.order(side, state[side].at)).or_default().push(state);
                }
            }
        }
        if let Some(head) = self.heads.last_mut().filter(|_| !left.is_empty()) {
            head.exits.push(left);
        }
        Ok(stopped.into_values().flat_map(|states| self.merge_all(states, Selector::Branches)).collect())
    }

    pub fn stop(&mut self, state: &mut State, side: Side) -> Proving<Option<Stop>> {
        let (Location { position, cut }, graph) = (state[side].at, &self.graphs[side as usize]);
        match (cut, position) {
            (Some(index), _) => return Ok(Some(Stop::Cut(index))),
            (_, UNWOUND) => return Ok(Some(Stop::Unwound)),
            (_, UNDEFINED) => return Ok(Some(Stop::Undefined)),
            _ => {}
        }
        let op = graph.op(position);
        let write = |this: &mut Self, state: &mut State, target: usize| {
            let pointer = this.operand(state, side, &op.operands[target])?;
            let object = this.objects.plain(&pointer[0].object);
            Ok(this.objects.local(&object).is_none_or(|local| local.is_shared).then_some(Stop::Write))
        };
        match &op.kind {
            OpKind::Call(call) if !call.labels.is_empty() || call.forwards => {
                Err(unsupported("a `callbr`, or a call that passes on variadic arguments"))
            }
            OpKind::Load(access) | OpKind::Store(access) if access.volatile || access.atomic => Ok(Some(Stop::Event)),
            OpKind::Store(_) => write(self, state, 1),
            OpKind::CmpXchg { .. } | OpKind::AtomicRmw { .. } | OpKind::Fence(_) | OpKind::VaArg => {
                Ok(Some(Stop::Event))
            }
            OpKind::Return if graph.frame(position).call.is_none() => Ok(Some(Stop::Return)),
            OpKind::Call(call) if graph.entered(position).is_none() => match call.callee {
                Callee::Pure(_) | Callee::Rearrange(_) | Callee::DeclareScopes(_) => Ok(None),
                Callee::Effect(Effect::LifetimeStart | Effect::LifetimeEnd | Effect::Assume) => Ok(None),
                Callee::Effect(Effect::Identity | Effect::Nothing | Effect::IsConstant) => Ok(None),
                Callee::Effect(Effect::Memcpy | Effect::Memmove | Effect::Memset) => {
                    match self.block_size(state, side)? {
                        Some(0) => Ok(None),
                        Some(_) => write(self, state, 0),
                        None => Ok(Some(Stop::Event)),
                    }
                }
                _ => Ok(Some(Stop::Event)),
            },
            _ => Ok(None),
        }
    }

    /// Executes an operation that is no event, unless it is one that transfers control.
    pub fn execute(&mut self, state: &mut State, side: Side) -> Proving<bool> {
        let (position, graph) = (state[side].at.position, &self.graphs[side as usize]);
        let op = graph.op(position);
        let value = match &op.kind {
            OpKind::Compute(_) => {
                let operands = self.operands(state, side, &op.operands)?;
                self.compute(state, side, op, operands)?
            }
            OpKind::Alloca { .. } => self.allocate(state, side)?,
            OpKind::Load(access) => self.load(state, side, access)?,
            OpKind::Store(access) => self.store(state, side, access).map(|()| Data::new())?,
            OpKind::LandingPad { .. } => {
                let exception = state[side].registers.get(&EXCEPTION).cloned().unwrap_or_default();
                let fits =
                    exception.iter().map(|lane| lane.bits.width()).eq(op.shape.lanes.iter().map(|lane| lane.width));
                if fits { exception } else { return Err(unsupported("a landing pad of this type")) }
            }
            OpKind::Call(call) if graph.entered(position).is_none() && call.edges.is_none() => {
                self.call_builtin(state, side, call)?
            }
            OpKind::Unsupported(construct) => return Err(unsupported(construct)),
            _ => return Ok(false),
        };
        self.set_result(state, side, position, value);
        Ok(true)
    }

    pub fn set_result(&self, state: &mut State, side: Side, position: Position, value: Data) {
        let graph = &self.graphs[side as usize];
        if graph.op(position).result.count > 0 {
            state[side].registers.insert(graph.frame(position).register(graph.op(position).result), value);
        }
    }

    fn transfer(&mut self, mut state: State, side: Side) -> Proving<Vec<State>> {
        let (position, graph) = (state[side].at.position, &self.graphs[side as usize]);
        let op = graph.op(position);
        match &op.kind {
            OpKind::Jump(edge) => self.jump(&mut state, side, position, edge)?,
            OpKind::Branch(edges) => {
                let condition = self.operand(&mut state, side, &op.operands[0])?;
                let holds = self.define(&mut state, side, &condition[0]).bits;
                return self.branch(state, side, vec![(holds, &edges[0])], &edges[1]);
            }
            OpKind::Switch { cases, default } => {
                let value = self.operand(&mut state, side, &op.operands[0])?;
                let value = self.define(&mut state, side, &value[0]).bits;
                let mut groups: indexmap::IndexMap<u32, (Term, &Edge)> = indexmap::IndexMap::new();
                for (case, edge) in cases.iter().filter(|(_, edge)| edge.target != default.target) {
                    let (matches, _) = groups.entry(edge.target).or_insert((Term::truth(false), edge));
                    *matches = matches.or(&value.equals(&case.clone().into()));
                }
                return self.branch(state, side, groups.into_values().collect(), default);
            }
            OpKind::Call(call) if graph.entered(position).is_some() => self.enter(&mut state, side, call)?,
            OpKind::Return => self.leave(&mut state, side)?,
            OpKind::Resume => {
                let exception = self.operand(&mut state, side, &op.operands[0])?;
                self.end_frame(&mut state, side, position)?;
                self.unwind(&mut state, side, exception)?;
            }
            OpKind::Unreachable => self.have_ub(&mut state, side),
            _ => return Err(unsupported(format!("this `{}`", graph.instruction(position).operation.opcode()))),
        }
        Ok(vec![state])
    }

    pub fn have_ub(&mut self, state: &mut State, side: Side) {
        self.require(state, side, &Term::truth(false));
        state[side].at = Location { position: UNDEFINED, cut: None };
    }

    /// Takes the first edge whose condition holds, and else the last.
    fn branch(&mut self, mut state: State, side: Side, cases: Vec<(Term, &Edge)>, last: &Edge) -> Proving<Vec<State>> {
        let (position, mut all) = (state[side].at.position, Vec::new());
        for (condition, edge) in cases {
            let graph = &self.graphs[0];
            let stays = |index: usize, edge: &Edge| graph.loops[index].body.contains(&graph.target(position, edge));
            let paced = state.pace.filter(|pace| side == Side::Before && pace.laps_left > 0).map(|pace| pace.index);
            let staying = paced.filter(|own| stays(*own, edge) != stays(*own, last)).map(|own| stays(own, edge));
            match self.decide(&mut state, side, &condition, staying) {
                Some(true) => {
                    self.jump(&mut state, side, position, edge)?;
                    all.push(state);
                    return Ok(all);
                }
                Some(false) => {}
                None => {
                    let mut taken = state.clone();
                    taken.follow(&condition);
                    self.jump(&mut taken, side, position, edge)?;
                    all.push(taken);
                    state.follow(&condition.not());
                }
            }
        }
        self.jump(&mut state, side, position, last)?;
        all.push(state);
        Ok(all)
    }

    /// AFTER follows BEFORE, so the solver is asked about a condition that BEFORE has not forked on as it stands.
    ///
    /// `staying` is the value by which BEFORE goes on to another lap of the round. AFTER has dropped those tests.
    fn decide(&mut self, state: &mut State, side: Side, condition: &Term, staying: Option<bool>) -> Option<bool> {
        let ways = [(true, condition.clone()), (false, condition.not())];
        if let Some((holds, _)) =
            ways.iter().find(|(_, way)| state.facts.has(way) || self.reasoner.axioms.contains(way))
        {
            return Some(*holds);
        }
        let known = match side {
            Side::Before => {
                ways.iter().find(|(holds, way)| staying == Some(*holds) && self.proves(state, way, Effort::Likely))
            }
            Side::After => {
                let by_form = ways.iter().find(|(_, way)| self.reasoner.follows_by_form(&state.facts, way));
                let is_new = !self.forks.contains(condition);
                let effort = if is_new && self.is_about_count(condition) { Effort::Likely } else { Effort::Light };
                by_form.or_else(|| ways.iter().find(|(_, way)| is_new && self.proves(state, way, effort)))
            }
        };
        let Some((holds, way)) = known else {
            self.forks.extend(ways.into_iter().map(|(_, way)| way).filter(|_| side == Side::Before));
            return None;
        };
        // The tests between laps follow from the relation, and would only crowd the questions about it.
        if side == Side::After {
            state.facts.follow(way);
        }
        Some(*holds)
    }

    pub fn jump(&mut self, state: &mut State, side: Side, from: Position, edge: &Edge) -> Proving {
        let graph = &self.graphs[side as usize];
        state[side].at.position = from;
        let values =
            edge.moves.iter().map(|(_, source)| self.operand(state, side, source)).collect::<Proving<Vec<_>>>()?;
        for ((register, _), value) in edge.moves.iter().zip(values).filter(|((register, _), _)| register.count > 0) {
            state[side].registers.insert(graph.frame(from).register(*register), value);
        }
        let target = graph.target(from, edge);
        state.pace.take_if(|pace| side == Side::Before && !graph.loops[pace.index].body.contains(&target));
        state[side].rounds.retain(|index, _| graph.loops[*index].body.contains(&target));
        let is_past_test = |index: &usize| {
            graph.loops[*index].past_test == Some((from, target)) && self.treatment(side, *index) == Treatment::PastTest
        };
        state[side].at = Location { position: target, cut: (0..graph.loops.len()).find(is_past_test) };
        if state[side].at.cut.is_none() { self.arrive(state, side, from) } else { Ok(()) }
    }

    /// Stops at the header of a loop that is cut there, and counts the rounds of one that is not cut.
    pub fn arrive(&mut self, state: &mut State, side: Side, from: Position) -> Proving {
        let loops = &self.graphs[side as usize].loops;
        let Some(index) = loops.iter().position(|own| own.header == state[side].at.position) else { return Ok(()) };
        if let Some(pace) = state.pace.as_mut().filter(|_| side == Side::Before) {
            if pace.laps_left > 0 {
                pace.laps_left -= 1;
                return Ok(());
            }
            state.pace = None;
        }
        match self.treatment(side, index) {
            Treatment::Header | Treatment::Alone => state[side].at.cut = Some(index),
            Treatment::PastTest => {}
            Treatment::Unrolled => {
                let rounds = state[side].rounds.entry(index).or_default();
                *rounds = if loops[index].body.contains(&from) { *rounds + 1 } else { 0 };
                match self.plan.bound {
                    Some(bound) => state.facts.is_contradictory |= *rounds > bound,
                    None if *rounds > MAX_ROUNDS => return Obstacle::Loops.into(),
                    None => {}
                }
            }
        }
        Ok(())
    }

    /// Goes on past the cut that the side is at.
    pub fn pass_cut(&mut self, state: &mut State, side: Side) -> Proving {
        let Some(index) = state[side].at.cut.take() else { return Ok(()) };
        match self.graphs[side as usize].loops[index].past_test {
            Some((from, _)) if self.treatment(side, index) == Treatment::PastTest => self.arrive(state, side, from),
            _ => Ok(()),
        }
    }
}
