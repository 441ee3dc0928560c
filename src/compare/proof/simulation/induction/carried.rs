//! A register of BEFORE that holds, at the start of every round, what BEFORE has just loaded from a place.
//!
//! AFTER may make that load in the round itself, or keep what is there in a register.

use std::rc::Rc;

use super::relation::{Relation, Slot};
use crate::compare::pair::Side;
use crate::compare::proof::simulation::Simulation;
use crate::compare::proof::simulation::memory::access::Access;
use crate::compare::proof::simulation::memory::cells::Cell;
use crate::compare::proof::simulation::memory::history::{Answers, Query};
use crate::compare::proof::simulation::memory::place::Place;
use crate::compare::proof::simulation::memory::tags::Tags;
use crate::compare::proof::simulation::state::State;
use crate::domain::Bits;
use crate::ir::Access as Mode;
use crate::lower::LaneType;

#[derive(Clone)]
pub struct Carried {
    /// The slot of AFTER that points to the place, unless that is the same in every round.
    through: Option<Slot>,
    ty: LaneType,
    align: u64,
    /// What each of the loads promises at least.
    tags: Rc<Tags>,
}

impl Simulation<'_> {
    /// BEFORE's load of what the slot holds, if the place still has that.
    fn load_behind(&mut self, state: &State, slot: Slot) -> Option<(Rc<Access>, LaneType)> {
        let value = slot.get(state, Side::Before)?;
        let is_load = |own: &&Rc<Access>| {
            (own.side, own.mode) == (Side::Before, Mode::READ)
                && own.seen.as_ref().is_some_and(|(_, cell)| cell.datum == *value)
                && state.facts.has(&own.guard)
        };
        let access = state.log.iter().rev().find(is_load)?;
        let (moment, cell) = access.seen.clone()?;
        let (ty, present) = (cell.ty, self.present(state, Side::Before));
        let query =
            Query { place: access.place.clone(), ty: Some(ty), tags: Rc::default(), captured: state.captured.clone() };
        let held = self.read(present, &query, &mut Answers::from_iter([(moment, vec![cell])]));
        (held[0].datum == *value).then(|| (access.clone(), ty))
    }

    fn place_at(&mut self, state: &State, through: Slot, size: u64) -> Option<Place> {
        let pointer = through.get(state, Side::After).filter(|own| own.bits.width() == 64)?;
        Some(Place::new(&self.names.witness(pointer), size))
    }

    pub fn guess_carried(&mut self, slot: Slot, states: &[&State]) -> Option<Carried> {
        let loads = states.iter().map(|state| self.load_behind(state, slot)).collect::<Option<Vec<_>>>()?;
        let (ty, align) = (loads[0].1, loads.iter().map(|(own, _)| own.align).min()?);
        let of_after = states.iter().flat_map(|state| &state.log).filter(|own| own.side == Side::After);
        let of_after = of_after.filter(|own| own.place == loads[0].0.place);
        let types = loads
            .iter()
            .map(|(own, _)| own)
            .chain(of_after)
            .map(|own| Tags { typed: own.tags.typed.clone(), ..Tags::default() });
        let is_promised = |tags: &Tags| loads.iter().all(|(own, _)| tags.types_follow_from(&own.tags));
        let tags = Rc::new(types.into_iter().find(is_promised).unwrap_or_default());
        let ways = std::iter::once(None).chain(Slot::all(states[0], Side::After).into_iter().map(Some));
        let mut guesses = ways.map(|through| Carried { through, ty, align, tags: tags.clone() });
        guesses.find(|guess| self.are_carried(guess, &loads, states))
    }

    pub fn is_carried(&mut self, guess: &Carried, slot: Slot, states: &[&State]) -> bool {
        let loads: Option<Vec<_>> = states.iter().map(|state| self.load_behind(state, slot)).collect();
        loads.is_some_and(|loads| self.are_carried(guess, &loads, states))
    }

    fn are_carried(&mut self, guess: &Carried, loads: &[(Rc<Access>, LaneType)], states: &[&State]) -> bool {
        let first = &loads[0].0.place;
        loads.iter().zip(states).all(|((load, ty), state)| {
            let place = guess.through.map_or(Some(first.clone()), |through| self.place_at(state, through, first.size));
            place.as_ref() == Some(&load.place)
                && (*ty == guess.ty && load.align >= guess.align)
                && guess.tags.types_follow_from(&load.tags)
        })
    }

    /// Enters those loads as made, in the state at the start of any round.
    pub fn carry_loads(&mut self, relation: &Relation, entry: &State, state: &mut State) {
        for (&slot, track) in &relation.tracks[0] {
            let Some(Carried { through, ty, align, tags }) = track.carried.clone() else { continue };
            let Some((first, _)) = self.load_behind(entry, slot) else { continue };
            let place = match through {
                None => Some(first.place.clone()),
                Some(through) if relation.tracks[1].get(&through).is_some_and(|own| own.is_one_value()) => {
                    self.place_at(state, through, first.place.size)
                }
                Some(_) => None,
            };
            let Some((place, datum)) = place.zip(slot.get(state, Side::Before).cloned()) else { continue };
            let (moment, cell) = (self.present(state, Side::Before), Cell { offset: place.offset, ty, datum });
            self.history.held.entry(moment).or_default().push((place.clone(), cell.clone()));
            let seen = Some((moment, cell));
            state.log.push(Rc::new(Access { seen, ..Access::new(Side::Before, place, Mode::READ, align, tags) }));
        }
    }
}
