//! What is taken to hold of each register and private cell at the start of every round, and its check.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::carried::Carried;
use crate::compare::pair::Side;
use crate::compare::proof::simulation::Simulation;
use crate::compare::proof::simulation::failure::Proving;
use crate::compare::proof::simulation::memory::history::{Answers, Content, Query};
use crate::compare::proof::simulation::plan::Treatment;
use crate::compare::proof::simulation::reasoner::Effort;
use crate::compare::proof::simulation::state::State;
use crate::compare::proof::simulation::values::members::without_members;
use crate::compare::proof::simulation::values::{Data, Datum};
use crate::domain::{BitVec, Bits, Term};
use crate::ir::{Flags, IntPredicate};
use crate::memory::ID_WIDTH;
use crate::rules::{Scalar, integer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    /// With the lane.
    Register(u32, usize),
    /// The object and the offset.
    Cell(usize, i64),
    /// The value of a pending store, by its place among those.
    Pending(usize),
}

impl Slot {
    pub fn all(state: &State, side: Side) -> Vec<Self> {
        let registers = state[side]
            .registers
            .iter()
            .flat_map(|(number, value)| (0..value.len()).map(|lane| Self::Register(*number, lane)));
        let mut all: Vec<Self> = registers
            .chain(state[side].private.cells.keys().map(|&(object, offset)| Self::Cell(object, offset)))
            .chain((0..state[side].pending.len()).map(Self::Pending).filter(|own| own.get(state, side).is_some()))
            .collect();
        all.sort_unstable();
        all
    }

    pub fn get(self, state: &State, side: Side) -> Option<&Datum> {
        match self {
            Self::Register(number, lane) => state[side].registers.get(&number)?.get(lane),
            Self::Cell(object, offset) => state[side].private.cells.get(&(object, offset)).map(|cell| &cell.datum),
            Self::Pending(index) => state[side].pending.get(index)?.only_cell().map(|cell| &cell.datum),
        }
    }

    fn get_mut(self, state: &mut State, side: Side) -> Option<&mut Datum> {
        match self {
            Self::Register(number, lane) => state[side].registers.get_mut(&number)?.get_mut(lane),
            Self::Cell(object, offset) => {
                state[side].private.cells.get_mut(&(object, offset)).map(|cell| &mut cell.datum)
            }
            Self::Pending(index) => match &mut Rc::make_mut(state[side].pending.get_mut(index)?).content {
                Content::Cells(cells) => cells.first_mut().map(|cell| &mut cell.datum),
                Content::Blank { .. } => None,
            },
        }
    }
}

/// The value that stands for a slot. It refines BEFORE's own, or AFTER's own refines it. Each slot that one names is a
/// free slot of BEFORE.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Guess {
    /// What it was before the first round.
    #[default]
    Unchanged,
    /// The slot, extended or truncated.
    Like { slot: Slot, is_signed: bool },
    /// It moves by `factor` for each step of the slot.
    Scaled { slot: Slot, is_signed: bool, factor: BitVec },
    /// A condition that turns round once the slot has left its first value.
    Flag(Slot),
    /// What the place holds from which it was loaded, or to which it was stored, before the first round.
    Loaded,
    /// Nothing but itself.
    Free,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Limit {
    Constant(BitVec),
    /// What a slot was before the first round.
    Initial(Side, Slot),
    /// The same, whichever member of its set a use takes.
    Every(Side, Slot),
}

pub type Bound = (IntPredicate, Limit);

#[derive(Clone, Default)]
pub struct Track {
    pub guess: Guess,
    pub refuted: Vec<Guess>,
    /// The rest is about a free slot.
    may_be_poison: bool,
    may_be_undef: bool,
    changes_object: bool,
    low_zeros: u32,
    /// How far it moves in each round.
    step: Option<i64>,
    bounds: Vec<Bound>,
    pub carried: Option<Carried>,
}

impl Track {
    /// Whether it is free and well defined.
    pub fn is_one_value(&self) -> bool {
        self.guess == Guess::Free && !self.may_be_poison && !self.may_be_undef
    }

    /// It changes whenever something is dropped.
    fn outline(&self) -> ([bool; 5], usize, u32) {
        let Self { may_be_poison, may_be_undef, changes_object, .. } = *self;
        (
            [may_be_poison, may_be_undef, changes_object, self.step.is_some(), self.carried.is_some()],
            self.bounds.len(),
            self.low_zeros,
        )
    }
}

#[derive(Default)]
pub struct Relation {
    /// By side. A slot that has no track is unchanged.
    pub tracks: [BTreeMap<Slot, Track>; 2],
    /// How many rounds came before the one that is being followed.
    rounds: Option<Term>,
}

/// Whether a stronger one among the others spares a bound from being stated or shown.
fn follows_from((predicate, limit): &Bound, others: &[Bound]) -> bool {
    use IntPredicate::*;
    others.iter().any(|(other, its)| match (other, predicate, its, limit) {
        (Slt, Sle, ..) | (Sgt, Sge, ..) | (Ult, Ule, ..) | (Ugt, Uge, ..) => its == limit,
        (Sge, Ne, Limit::Constant(least), Limit::Constant(own)) => {
            own.width() == least.width() && own.slt(least).is_true()
        }
        _ => false,
    })
}

fn moved(start: &Datum, step: i64, rounds: &Term) -> Datum {
    let distance = rounds.mul(&rounds.like(step as u128)).resize(start.bits.width(), false);
    Datum { bits: start.bits.add(&distance), ..start.clone() }
}

impl Simulation<'_> {
    /// Gives each slot the value that stands for it.
    pub fn generalize(&mut self, relation: &mut Relation, entry: &State, state: &mut State) {
        let rounds = relation.rounds.insert(self.names.fresh(64)).clone();
        let counted = rounds.as_variable().filter(|_| self.counts_rounds(entry));
        self.counting.extend(counted);
        for (side, is_free) in [(Side::Before, true), (Side::Before, false), (Side::After, true), (Side::After, false)]
        {
            for (slot, track) in
                relation.tracks[side as usize].iter().filter(|(_, own)| (own.guess == Guess::Free) == is_free)
            {
                let Some(initial) = slot.get(entry, side) else { continue };
                let value = match is_free {
                    true => Some(self.any_value(track, initial, &rounds, entry, state)),
                    false => self.guessed(&track.guess, (side, *slot), entry, state),
                };
                *slot.get_mut(state, side).expect("both have the same slots") =
                    value.expect("the guess held at the entry");
            }
        }
    }

    fn any_value(&mut self, track: &Track, initial: &Datum, rounds: &Term, entry: &State, state: &mut State) -> Datum {
        let (names, width) = (&mut self.names, initial.bits.width());
        let poison = if track.may_be_poison { names.fresh(1) } else { Term::truth(false) };
        let value = if let Some(step) = track.step {
            let poison = if track.may_be_poison { poison.or(&initial.poison) } else { poison };
            Datum { poison, ..moved(initial, step, rounds) }
        } else {
            let free = width - track.low_zeros.min(width - 1);
            let bits = if track.may_be_undef { names.set(names.clock, free) } else { names.fresh(free) };
            let bits = bits.zext(width).shl(&initial.bits.like((width - free).into()));
            let origin = if track.changes_object { names.fresh(ID_WIDTH) } else { names.witness_of(&initial.object) };
            Datum { object: names.object_of_member(origin, &bits), bits, poison }
        };
        for bound in track.bounds.iter().filter(|bound| !follows_from(bound, &track.bounds)) {
            let holds = self.bound(bound, &value, entry);
            self.assume(state, &holds.expect("the bound held at the entry"));
        }
        value
    }

    fn bound(&mut self, (predicate, limit): &Bound, value: &Datum, entry: &State) -> Option<Term> {
        let limit = match limit {
            Limit::Constant(constant) => Datum::number(constant.clone().into()),
            Limit::Initial(side, slot) => Datum::number(self.names.witness_of(&slot.get(entry, *side)?.bits)),
            Limit::Every(side, slot) => {
                let mut uses = [value, slot.get(entry, *side)?].map(|own| Data::from_iter([own.clone()]));
                self.names.separate(&mut uses);
                uses[1][0].clone()
            }
        };
        let is_poison = value.poison.or(&limit.poison);
        let [bits, limit] = [value.bits.clone(), limit.bits].map(Scalar::defined);
        let fits = bits.bits.width() == limit.bits.width();
        fits.then(|| is_poison.or(&integer::compare(*predicate, Flags::empty(), &bits, &limit).bits))
    }

    /// The value that a guess stands for in a state at the cut.
    pub fn guessed(&mut self, guess: &Guess, (side, own): (Side, Slot), entry: &State, state: &State) -> Option<Datum> {
        let initial = own.get(entry, side)?;
        let width = initial.bits.width();
        Some(match guess {
            Guess::Unchanged => initial.clone(),
            Guess::Like { slot, is_signed } => {
                let other = slot.get(state, Side::Before)?;
                let other = if side == Side::After { self.objects.plain_datum(other) } else { other.clone() };
                Datum { bits: other.bits.resize(width, *is_signed), ..other }
            }
            Guess::Scaled { slot, is_signed, factor } if factor.width() == width => {
                let (other, start) =
                    (slot.get(state, Side::Before)?, self.names.witness(slot.get(entry, Side::Before)?));
                let first = &slot.get(entry, Side::Before)?.bits;
                let gap = (first.width() == width && factor.to_u64() == Some(1)).then(|| initial.bits.sub(first));
                if let Some(gap) = gap.filter(|gap| gap.is_constant() && initial.object.is_false()) {
                    return Some(Datum {
                        poison: other.poison.or(&initial.poison),
                        ..Datum::number(other.bits.add(&gap))
                    });
                }
                let distance = other.bits.resize(width, *is_signed).sub(&start.bits.resize(width, *is_signed));
                let initial = if other.is_set() { self.names.witness(initial) } else { initial.clone() };
                Datum {
                    bits: initial.bits.add(&distance.mul(&factor.clone().into())),
                    poison: other.poison.or(&initial.poison),
                    ..initial
                }
            }
            Guess::Flag(slot) if width == 1 => {
                let (other, start) = (slot.get(state, Side::Before)?, slot.get(entry, Side::Before)?);
                let has_left =
                    other.bits.differs(&self.names.witness_of(&start.bits).resize(other.bits.width(), false));
                Datum {
                    poison: other.poison.clone(),
                    ..Datum::number(self.names.witness_of(&initial.bits).xor(&has_left))
                }
            }
            Guess::Loaded => {
                let made = entry.log.iter().rev().filter(|own| entry.facts.has(&own.guard));
                let mut made = made.filter_map(|own| Some((own, &own.seen.as_ref()?.1)));
                let (same, sample) =
                    (made.clone().find(|(_, cell)| cell.datum == *initial), self.names.sample(&initial.bits));
                let (access, cell) =
                    same.or_else(|| made.find(|(_, cell)| self.names.sample(&cell.datum.bits) == sample))?;
                let query = Query {
                    place: access.place.clone(),
                    ty: Some(cell.ty),
                    tags: access.tags.clone(),
                    captured: state.captured.clone(),
                };
                let moment = self.present(state, side);
                self.read(moment, &query, &mut Answers::default()).remove(0).datum
            }
            Guess::Scaled { .. } | Guess::Flag(_) | Guess::Free => return None,
        })
    }

    /// Whether the guess holds before the first round and at the end of each.
    pub fn holds(
        &mut self,
        guess: &Guess,
        (side, slot): (Side, Slot),
        states: &[&State],
        needs_likeness: bool,
    ) -> bool {
        let mut pairs = Vec::new();
        for state in states {
            let (Some(own), Some(guessed)) =
                (slot.get(state, side), self.guessed(guess, (side, slot), states[0], state))
            else {
                return false;
            };
            if *own != guessed {
                let looks_alike = own.bits.width() == guessed.bits.width()
                    && self.names.sample(&own.bits) == self.names.sample(&guessed.bits);
                if needs_likeness && !looks_alike {
                    return false;
                }
                pairs.push((
                    state,
                    [own.clone(), guessed],
                    if looks_alike || !matches!(guess, Guess::Unchanged) { Effort::Likely } else { Effort::Light },
                ));
            }
        }
        pairs.into_iter().all(|(state, [own, guessed], effort)| match side {
            Side::Before => self.allows(state, &[own], &[guessed], effort),
            Side::After => self.allows(state, &[guessed], &[own], effort),
        })
    }

    /// Drops from the relation what does not hold in these states, and says whether there was any.
    pub fn weaken(
        &mut self,
        relation: &mut Relation,
        index: usize,
        entry: &mut State,
        backs: &mut [State],
    ) -> Proving<bool> {
        let mut is_weakened = false;
        for side in Side::BOTH {
            while backs.iter_mut().any(|back| entry[side].private.align_with(&mut self.names, &mut back[side].private))
            {
                is_weakened = true;
            }
        }
        // The entry was looked at before the first round, and is the same unless its cells have just been cut anew.
        let is_entry_known = !backs.is_empty() && !is_weakened;
        let mut moving = Vec::new();
        for side in Side::BOTH {
            let states: Vec<&State> = std::iter::once(&*entry).chain(&*backs).collect();
            relation.tracks[side as usize].retain(|slot, _| slot.get(entry, side).is_some());
            // A pointer may move with a counter, which has to be known to be free by then.
            let mut slots = Slot::all(entry, side);
            if side == Side::Before && self.treatment(side, index) == Treatment::Alone {
                slots.sort_by_key(|slot| slot.get(entry, side).is_some_and(|own| !own.object.is_false()));
            }
            for slot in slots {
                let is_same = || states.iter().all(|state| slot.get(state, side) == slot.get(entry, side));
                let Some(mut track) =
                    relation.tracks[side as usize].remove(&slot).or_else(|| (!is_same()).then(Track::default))
                else {
                    continue;
                };
                if let Some((step, rounds)) = track.step.zip(relation.rounds.as_ref())
                    && !self.keeps_step(step, rounds, (side, slot), &states)
                {
                    (track.step, is_weakened) = (None, true);
                }
                let known = usize::from(track.guess == Guess::Free && is_entry_known);
                if track.guess != Guess::Free && !self.is_kept(relation, &track.guess, (side, slot), &states) {
                    track.refuted.push(track.guess.clone());
                    track.guess = self.next_guess(relation, &track.refuted, index, (side, slot), &states);
                    if track.guess == Guess::Free {
                        track.bounds = self.bounds_to_try((side, slot), &states);
                        track.low_zeros = if self.guesses_ranges(entry) { u32::MAX } else { 0 };
                        track.step = self.step_to_try((side, slot), entry);
                        track.carried = (side == Side::Before).then(|| self.guess_carried(slot, &states)).flatten();
                    }
                    is_weakened = true;
                }
                if track.guess == Guess::Free {
                    is_weakened |= self.weaken_free(&mut track, (side, slot), &states, known)?;
                    moving.extend(track.changes_object.then_some((side, slot)));
                }
                relation.tracks[side as usize].insert(slot, track);
            }
        }
        // A pointer whose object is not known may be to any that it has been to.
        for state in std::iter::once(entry).chain(backs) {
            let pointers: Vec<Datum> =
                moving.iter().filter_map(|(side, slot)| slot.get(state, *side).cloned()).collect();
            self.publish(state, &pointers)?;
        }
        Ok(is_weakened)
    }

    fn is_kept(&mut self, relation: &Relation, guess: &Guess, own: (Side, Slot), states: &[&State]) -> bool {
        let is_free = |slot| relation.tracks[0].get(slot).is_some_and(|track| track.guess == Guess::Free);
        match guess {
            Guess::Like { slot, .. } | Guess::Scaled { slot, .. } | Guess::Flag(slot) if !is_free(slot) => false,
            _ => self.holds(guess, own, states, own.0 == Side::Before || *guess == Guess::Unchanged),
        }
    }

    fn keeps_step(&mut self, step: i64, rounds: &Term, (side, slot): (Side, Slot), states: &[&State]) -> bool {
        let Some(initial) = slot.get(states[0], side) else { return false };
        let next = moved(initial, step, &rounds.add(&rounds.like(1)));
        states[1..].iter().all(|back| {
            let value = slot.get(back, side).filter(|value| value.bits.width() == next.bits.width());
            value.is_some_and(|value| {
                let is_next = value.bits.equals(&next.bits).and(&value.object.equals(&next.object));
                self.proves(back, &value.poison.or(&is_next.and(&next.poison.not())), Effort::Light)
            })
        })
    }

    /// The track is known to hold in the first `known` of the states.
    fn weaken_free(
        &mut self,
        track: &mut Track,
        (side, slot): (Side, Slot),
        states: &[&State],
        known: usize,
    ) -> Proving<bool> {
        let before = track.outline();
        track.carried.take_if(|carried| !self.is_carried(carried, slot, states));
        let object = slot.get(states[0], side).map(|initial| self.names.witness_of(&initial.object));
        for state in &states[known..] {
            let value = slot
                .get(state, side)
                .filter(|value| Some(value.bits.width()) == slot.get(states[0], side).map(|own| own.bits.width()));
            let (Some(value), Some(object)) = (value, &object) else {
                return crate::compare::proof::simulation::failure::Obstacle::Loops.into();
            };
            track.low_zeros = track.low_zeros.min(value.bits.known_bits().0.not().trailing_zeros().low_u64() as u32);
            let is_single = value.bits.equals(&self.names.witness_of(&value.bits));
            let has_origin = without_members(&value.object).equals(&without_members(object));
            let keeps_object = has_origin.and(&self.names.witness_of(&value.object).equals(object));
            let mut fails = |is_dropped: bool, goal: Term| is_dropped || !self.proves(state, &goal, Effort::Light);
            track.may_be_poison = fails(track.may_be_poison, value.poison.not());
            track.may_be_undef = fails(track.may_be_undef, value.poison.or(&is_single));
            track.changes_object = fails(track.changes_object, value.poison.or(&keeps_object));
            for bound in std::mem::take(&mut track.bounds) {
                let goal = self.bound(&bound, value, states[0]);
                if goal
                    .is_some_and(|goal| follows_from(&bound, &track.bounds) || self.proves(state, &goal, Effort::Light))
                {
                    track.bounds.push(bound);
                }
            }
        }
        Ok(before != track.outline())
    }
}
