//! What happens when both sides are at a stop: they go on together, or one catches up with the other.

use std::rc::Rc;

use super::Simulation;
use super::execute::Stop;
use super::failure::{Failure, Obstacle, Proving, Remedy};
use super::memory::history::{Content, Write};
use super::memory::objects::{FIRST_LOCAL, id};
use super::memory::place::Place;
use super::plan::Treatment;
use super::reasoner::Effort;
use super::state::State;
use super::values::Datum;
use crate::compare::pair::Side;
use crate::domain::Term;

/// How many cuts one side may pass alone, as it does where a round is peeled off.
const MAX_PASSED_CUTS: usize = 3;

impl Simulation<'_> {
    /// The states at the next stops.
    pub fn meet(&mut self, mut state: State) -> Proving<Vec<State>> {
        let stops = [self.stop(&mut state, Side::Before)?, self.stop(&mut state, Side::After)?];
        let [Some(before), Some(after)] = stops else { return self.resume(state) };
        if state.is_filling() {
            return self.fill_on(state, before);
        }
        let is_alike = match (before, after) {
            (Stop::Event, Stop::Event) => self.are_same_event(&state),
            (Stop::Cut(old), Stop::Cut(new)) if self.plan.paced.contains(&old) => !self.is_taken(old, new),
            _ => std::mem::discriminant(&before) == std::mem::discriminant(&after),
        };
        if !is_alike && self.is_impossible(&state, Effort::Light) {
            return Ok(Vec::new());
        }
        if let Stop::Cut(index) = before {
            // An unrolled loop has several partners.
            let is_odd = is_alike && !self.plan.paced.contains(&index) && self.has_other_partner(&state);
            if is_odd && self.is_impossible(&state, Effort::Full) {
                return Ok(Vec::new());
            }
            let header = self.graphs[0].route(self.graphs[0].loops[index].header);
            let peeled = self.plan.peeled.get(&header).copied();
            self.loops_met.retain(|own| *own != header);
            self.loops_met.push(header);
            if let Some(sides) = peeled.filter(|_| is_alike && !state.peeled.contains(&state.locations())) {
                state.peeled.push(state.locations());
                sides.iter().try_for_each(|side| self.pass_cut(&mut state, *side))?;
                return self.resume(state);
            }
            if is_alike || self.treatment(Side::Before, index) == Treatment::Alone {
                return self.induct(state, index);
            }
        }
        let (sites, at) = (self.sites(&state), state[Side::After].at);
        let next = match self.step(&mut state, [before, after], is_alike) {
            Ok(next) => next,
            Err(_) if self.is_impossible(&state, Effort::Full) => return Ok(Vec::new()),
            Err(failure) => return Err(failure),
        };
        self.piece.from = sites;
        self.matched.extend((is_alike && after != Stop::Write).then_some(at));
        let mut stopped = Vec::new();
        for state in next {
            stopped.extend(self.resume(state)?);
        }
        Ok(stopped)
    }

    /// AFTER's fill goes on for as long as BEFORE is in the loop that it stands for.
    fn fill_on(&mut self, mut state: State, before: Stop) -> Proving<Vec<State>> {
        let is_in_loop = self.heads.last().is_some_and(|head| head.at[1] == state[Side::After].at);
        match before {
            _ if !is_in_loop => self.end_fill(&mut state)?,
            Stop::Write => {
                let size = self.next_write(&mut state, Side::Before)?.size;
                self.write(&mut state, Side::Before)?;
                self.fill_part(&mut state, size)?;
                self.reconcile(&mut state);
            }
            _ => return Obstacle::Loops.into(),
        }
        self.resume(state)
    }

    /// Whether one of the two loops has been in step with a third, as it seems where only one side has left it.
    fn has_other_partner(&self, state: &State) -> bool {
        let (at, mut known) = (state.locations(), self.heads.iter().map(|head| &head.at).chain(self.relations.keys()));
        known.any(|other| (other[0] == at[0]) != (other[1] == at[1]))
    }

    /// Whether AFTER's loop stands for another than this one of BEFORE, which then has rounds left that AFTER has made.
    fn is_taken(&self, old: usize, new: usize) -> bool {
        let outline = self.graphs[1].loops[new].outline;
        self.heads.iter().any(|head| head.at[1].cut == Some(new))
            || self.graphs[0].loops[old].outline != outline && self.graphs[0].has_loop_like(outline)
    }

    /// Takes one side, or both, past its stop.
    fn step(&mut self, state: &mut State, stops: [Stop; 2], is_alike: bool) -> Proving<Vec<State>> {
        self.reconcile(state);
        let inlined = (stops[0] == Stop::Event && !is_alike).then(|| self.entering(state)).flatten();
        match stops {
            [Stop::Return, Stop::Return] => return self.finish(state).map(|()| Vec::new()),
            [Stop::Unwound, Stop::Unwound] => return self.finish_unwinding(state).map(|()| Vec::new()),
            [Stop::Event, Stop::Event] if is_alike => {
                let remedy = self.entering(state).filter(|_| self.is_called_less(state));
                return self.happen(state).map_err(|failure| failure.or_remedy(remedy));
            }
            [Stop::Write, _] if state.pace.is_some_and(|pace| pace.is_vectorized) => self.write(state, Side::Before)?,
            [before, Stop::Write] if self.catches_up(state, Some(before))? => self.write(state, Side::After)?,
            _ if inlined.is_some() && self.is_called_less(state) => return Err(Obstacle::Control.unless(inlined)),
            [Stop::Event, _] if self.is_pure(state, Side::Before) => self.call_alone(state, Side::Before)?,
            [_, Stop::Event] if self.is_pure(state, Side::After) => self.call_alone(state, Side::After)?,
            [Stop::Write, after] => {
                self.write(state, Side::Before)?;
                if after == Stop::Write && self.catches_up(state, None)? {
                    self.write(state, Side::After)?;
                }
            }
            [Stop::Cut(_), after]
                if after != Stop::Write || !state.passed_cuts.contains(&(Side::Before, state[Side::Before].at)) =>
            {
                self.pass_alone(state, Side::Before)?
            }
            [_, Stop::Write] => self.write(state, Side::After)?,
            [_, Stop::Cut(_)] => self.pass_alone(state, Side::After)?,
            [_, Stop::Undefined] => return Err(Obstacle::Undefined.unless(inlined)),
            _ => return Err(Obstacle::Control.unless(inlined)),
        }
        Ok(vec![std::mem::take(state)])
    }

    /// Whether AFTER is about to make a store that BEFORE has made. Where BEFORE has made a part, it waits for the rest,
    /// unless BEFORE has come to a stop that is no further part.
    fn catches_up(&mut self, state: &mut State, before: Option<Stop>) -> Proving<bool> {
        let stores = state[Side::Before].pending.iter().filter(|write| matches!(write.content, Content::Cells(_)));
        let mut made: Vec<Place> = stores.map(|write| write.place.clone()).collect();
        if made.is_empty() {
            return Ok(false);
        }
        let place = self.next_write(state, Side::After)?;
        made.retain(|own| own.overlaps(&place));
        Ok(match before {
            _ if made.is_empty() => false,
            _ if made.iter().map(|own| own.size).sum::<u64>() >= place.size => true,
            Some(Stop::Write) => !place.contains(&self.next_write(state, Side::Before)?),
            other => other.is_some(),
        })
    }

    fn write(&mut self, state: &mut State, side: Side) -> Proving {
        if !self.execute(state, side)? {
            return Obstacle::Control.into();
        }
        state[side].at.position += 1;
        state[side].moved = self.names.clock;
        if side == Side::After {
            self.reconcile(state);
            self.pay(state, Effort::Light);
        }
        Ok(())
    }

    fn pass_alone(&mut self, state: &mut State, side: Side) -> Proving {
        state.passed_cuts.push((side, state[side].at));
        if state.passed_cuts.len() > MAX_PASSED_CUTS { Obstacle::Loops.into() } else { self.pass_cut(state, side) }
    }

    fn finish(&mut self, state: &mut State) -> Proving {
        let mut values = Vec::new();
        for side in Side::BOTH {
            let graph = &self.graphs[side as usize];
            let (op, contract) = (graph.op(state[side].at.position), graph.frames[0].contract);
            let value = self.operands(state, side, &op.operands)?.pop().unwrap_or_default();
            let value = self.objects.plain_data(&value);
            values.push(self.promise(state, side, value, &contract.result_shape, &contract.result)?);
        }
        if !state.facts.is_contradictory && !self.allows(state, &values[0], &values[1], Effort::Full) {
            return Obstacle::Result.into();
        }
        self.hand_back(state)
    }

    fn finish_unwinding(&mut self, state: &mut State) -> Proving {
        let [old, new] =
            Side::BOTH.map(|side| self.objects.plain_data(&state[side].registers[&super::state::EXCEPTION]));
        if self.allows(state, &old, &new, Effort::Full) { self.hand_back(state) } else { Obstacle::Exception.into() }
    }

    /// The caller gets all memory but the stack.
    fn hand_back(&mut self, state: &mut State) -> Proving {
        if state.facts.is_contradictory {
            return Ok(());
        }
        self.reconcile(state);
        let unmatched = self.memory_differs(state);
        for half in &mut state.halves {
            half.pending.retain(|write| self.objects.local(&write.place.object).is_none());
        }
        self.settle(state, &|_, _| false)?;
        self.pay_all(state).map_err(|failure| Box::new(Failure { remedy: unmatched.remedy, ..*failure }))
    }

    pub fn memory_differs(&self, state: &State) -> Box<Failure> {
        Obstacle::Memory.unless(self.pairing_of_stores(state))
    }

    /// Stack objects whose lives do not fit together may have been paired by mistake.
    pub fn unpaid(&mut self, state: &State) -> Box<Failure> {
        let variables = self.names.variables(&state.debts[0]);
        let clashes =
            self.overlaps.iter().filter(|(_, own)| own.as_variable().is_some_and(|own| variables.contains(&own)));
        let allocas = clashes.flat_map(|(pair, _)| pair.map(|index| self.objects.locals[index].allocas[1])).flatten();
        let guessed =
            allocas.map(|alloca| self.graphs[1].route(alloca)).filter(|route| self.plan.has_guessed_partner(route));
        Obstacle::Undefined.unless(guessed.max().map(Remedy::Part))
    }

    /// Stores to two stack objects that do not stand for each other may be meant to.
    pub fn pairing_of_stores(&self, state: &State) -> Option<Remedy> {
        let [old, new] = Side::BOTH.map(|side| state[side].pending.iter());
        let holders = |write: &Rc<Write>| {
            let (cells, stored) = (state[Side::Before].private.cells.iter(), write.only_cell());
            let alike = cells.filter(|(_, own)| Some(*own) == stored && !own.datum.bits.is_constant());
            alike.map(|((index, _), _)| id(FIRST_LOCAL + *index as u32)).collect::<Vec<_>>()
        };
        let by_value = new.clone().flat_map(|new| holders(new).into_iter().map(move |old| (old, new)));
        let any = old.flat_map(|old| new.clone().map(move |new| (old.place.object.clone(), new)));
        by_value.chain(any).find_map(|(old, new)| self.pairing(&old, &new.place.object))
    }

    /// The change of plan that makes two stack objects one.
    pub fn pairing(&self, old: &Term, new: &Term) -> Option<Remedy> {
        let (before, after) = (self.objects.local(old)?, self.objects.local(new)?);
        let routes = [self.graphs[0].route(before.allocas[0]?), self.graphs[1].route(after.allocas[1]?)];
        (old != new && before.size == after.size && !self.plan.has_tried(&routes)).then_some(Remedy::Pair(routes))
    }

    pub fn pairing_of(&self, old: &[Datum], new: &[Datum]) -> Option<Remedy> {
        old.iter().zip(new).find_map(|(old, new)| self.pairing(&old.object, &new.object))
    }
}
