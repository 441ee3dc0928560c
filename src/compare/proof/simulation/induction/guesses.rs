//! What to try for a slot once a guess has failed. Nothing here is trusted.

use super::relation::{Bound, Guess, Limit, Relation, Slot};
use crate::compare::pair::Side;
use crate::compare::proof::simulation::Simulation;
use crate::compare::proof::simulation::plan::Treatment;
use crate::compare::proof::simulation::state::State;
use crate::compare::proof::simulation::values::Datum;
use crate::domain::{BitVec, Bits};
use crate::ir::{CastOp, IntPredicate};
use crate::lower::{Computation, OpKind, Source};

/// How many guesses that do not look right are still put to the solver.
const LONG_SHOTS: usize = 4;
const MAX_LIMITS: usize = 4;

impl Simulation<'_> {
    /// The first guess that holds in the states: the one before the first round, and those at the end of a round.
    pub fn next_guess(
        &mut self,
        relation: &Relation,
        refuted: &[Guess],
        index: usize,
        own: (Side, Slot),
        states: &[&State],
    ) -> Guess {
        let (side, width) = (own.0, own.1.get(states[0], own.0).map_or(0, |initial| initial.bits.width()));
        let (mut alike, mut others) = (Vec::new(), Vec::new());
        for (&slot, _) in relation.tracks[0].iter().filter(|(_, track)| track.guess == Guess::Free) {
            let Some(other) = slot.get(states[0], Side::Before).map(|other| other.bits.width()) else { continue };
            let first = self.is_sign_extended(index, slot, other);
            let signs = if other < width { vec![first, !first] } else { vec![false] };
            let list = if other == width { &mut alike } else { &mut others };
            list.extend(signs.iter().map(|&is_signed| Guess::Like { slot, is_signed }));
            others.extend((width == 1 && other > 1).then_some(Guess::Flag(slot)));
            if let Some(factor) = self.step_ratio(own, slot, states) {
                others.extend(signs.iter().map(|&is_signed| Guess::Scaled { slot, is_signed, factor: factor.clone() }));
            }
        }
        others.sort_by_key(|guess| (matches!(guess, Guess::Flag(_)), matches!(guess, Guess::Scaled { .. })));
        // A counter is then related to the others through the number of rounds.
        if self.step_to_try(own, states[0]).is_some() {
            others.clear();
        }
        if side == Side::Before {
            // What a loop leaves behind once it is deleted is a multiple of its count.
            let is_deleted = self.treatment(side, index) == Treatment::Alone;
            others.retain(|guess| is_deleted && matches!(guess, Guess::Scaled { .. }));
        } else {
            others.push(Guess::Loaded);
        }
        [&mut alike, &mut others].into_iter().for_each(|list| list.retain(|guess| !refuted.contains(guess)));
        // Slots that start alike may stay so for a round. The same terms say more, and so does being no other's partner.
        let is_taken = |guess: &Guess| relation.tracks[1].values().any(|track| track.guess == *guess);
        alike.sort_by_cached_key(|guess| (!self.is_spelled_alike(guess, own, states), is_taken(guess)));
        // BEFORE's set may be larger than the one that stands for it, and AFTER's own would then fit no slot.
        if side == Side::Before && states.iter().any(|state| own.1.get(state, side).is_some_and(Datum::is_set)) {
            alike.retain(|guess| self.is_spelled_alike(guess, own, states));
        }
        let likely = alike.iter().chain(&others).find(|guess| self.holds(guess, own, states, true)).cloned();
        likely.unwrap_or_else(|| {
            let mut long_shots = alike
                .into_iter()
                .chain([Guess::Loaded])
                .filter(|guess| side == Side::After && !refuted.contains(guess))
                .collect::<Vec<_>>();
            long_shots.sort_by_cached_key(|guess| {
                states.iter().filter(|state| !self.looks_right(guess, own, states[0], state)).count()
            });
            long_shots
                .into_iter()
                .take(LONG_SHOTS)
                .find(|guess| self.holds(guess, own, states, false))
                .unwrap_or(Guess::Free)
        })
    }

    fn is_spelled_alike(&mut self, guess: &Guess, own: (Side, Slot), states: &[&State]) -> bool {
        states.iter().all(|state| self.guessed(guess, own, states[0], state).as_ref() == own.1.get(state, own.0))
    }

    fn looks_right(&mut self, guess: &Guess, own: (Side, Slot), entry: &State, state: &State) -> bool {
        let both = self.guessed(guess, own, entry, state).zip(own.1.get(state, own.0));
        both.is_some_and(|(guessed, own)| {
            guessed.bits.width() == own.bits.width() && self.names.sample(&guessed.bits) == self.names.sample(&own.bits)
        })
    }

    /// How far a slot moves for each step of one of BEFORE, going by the first round.
    fn step_ratio(&mut self, own: (Side, Slot), other: Slot, states: &[&State]) -> Option<BitVec> {
        let [step, other_step] = [own, (Side::Before, other)].map(|(side, slot)| {
            let (first, next) = (slot.get(states[0], side)?, slot.get(states.get(1)?, side)?);
            (first.bits.width() == next.bits.width())
                .then(|| self.names.sample(&next.bits).sub(&self.names.sample(&first.bits)))
        });
        let (step, other_step) = (step?, other_step?);
        let other_step = other_step.resize(step.width(), true);
        let is_multiple = other_step.is_true() && step.is_true() && !step.srem(&other_step).is_true();
        is_multiple.then(|| step.sdiv(&other_step)).filter(|_| step.width() > 1)
    }

    /// Whether BEFORE's loop extends the slot, or else values of its width, with their sign.
    fn is_sign_extended(&self, index: usize, slot: Slot, width: u32) -> bool {
        let graph = &self.graphs[0];
        let vote = |position: &u32| {
            let (op, frame) = (graph.op(*position), graph.frame(*position));
            let (OpKind::Compute(Computation::Resize(cast)), [Source::Register(from)]) = (&op.kind, &op.operands[..])
            else {
                return 0;
            };
            let weight = if slot == Slot::Register(frame.register(*from), 0) { 100 } else { 1 };
            match cast {
                _ if frame.code.slots[from.first as usize].width != width => 0,
                CastOp::SExt => weight,
                CastOp::ZExt => -weight,
                _ => 0,
            }
        };
        graph.loops[index].body.iter().map(vote).sum::<i32>() >= 0
    }

    pub fn step_to_try(&self, (side, slot): (Side, Slot), entry: &State) -> Option<i64> {
        let (graph, index) = (&self.graphs[side as usize], entry[side].at.cut.filter(|_| self.counts_rounds(entry))?);
        let counter =
            graph.counters(&graph.loops[index]).into_iter().find(|own| slot == Slot::Register(own.register, 0))?;
        let pace = self.pace(entry.locations()).filter(|_| side == Side::Before);
        counter.step.checked_mul(pace.map_or(1, |pace| pace.laps_left + 1).into())
    }

    /// The ranges that a free slot may stay in: from its start, and up to what the loops compare with.
    pub fn bounds_to_try(&self, (side, slot): (Side, Slot), states: &[&State]) -> Vec<Bound> {
        use IntPredicate::*;
        let Some(initial) = slot.get(states[0], side).filter(|own| own.bits.width() > 1) else { return Vec::new() };
        let (width, zero) = (initial.bits.width(), Limit::Constant(BitVec::zero(initial.bits.width())));
        if !self.guesses_ranges(states[0]) {
            return Vec::from_iter(initial.bits.is_constant().then_some((Sge, zero)));
        }
        let mut bounds = vec![(Sge, zero.clone()), (Ne, zero)];
        if !self.counts((side, slot), states) {
            return bounds;
        }
        bounds.extend([BitVec::signed_min(width), BitVec::signed_max(width)].map(|end| (Ne, Limit::Constant(end))));
        bounds.extend([Sge, Sle, Uge, Ule].map(|predicate| (predicate, Limit::Initial(side, slot))));
        for limit in self.limits(Side::Before, width, states).into_iter().take(MAX_LIMITS) {
            bounds.extend([Slt, Sle, Ult, Ule, Sgt, Sge, Ugt].map(|predicate| (predicate, limit.clone())));
        }
        if self.counts_rounds(states[0]) {
            bounds.extend(self.limits(Side::After, width, states).into_iter().take(2).map(|limit| (Ult, limit)));
        }
        bounds
    }

    /// Whether the slot moves by a constant, going by the code or by the first round.
    fn counts(&self, (side, slot): (Side, Slot), states: &[&State]) -> bool {
        let graph = &self.graphs[side as usize];
        let mut counters = states[0][side].at.cut.into_iter().flat_map(|index| graph.counters(&graph.loops[index]));
        let has_moved = |back: &&State| {
            let both = slot.get(back, side).zip(slot.get(states[0], side));
            both.is_some_and(|(own, first)| {
                own.bits.width() == first.bits.width() && own.bits.sub(&first.bits).is_true()
            })
        };
        counters.any(|own| slot == Slot::Register(own.register, 0)) || states[1..].iter().any(has_moved)
    }

    /// What the side's loop compares with and does not change.
    fn limits(&self, side: Side, width: u32, states: &[&State]) -> Vec<Limit> {
        let (graph, mut limits) = (&self.graphs[side as usize], Vec::new());
        for position in states[0][side].at.cut.into_iter().flat_map(|index| graph.tests(&graph.loops[index])) {
            for source in &graph.op(position).operands {
                let limit = match source {
                    Source::Bits(bits) if bits.width() == width => Limit::Constant(bits.clone()),
                    Source::Register(register) => {
                        let other = Slot::Register(graph.frame(position).register(*register), 0);
                        let first = other.get(states[0], side).filter(|first| first.bits.width() == width);
                        if first.is_none() || states.iter().any(|state| other.get(state, side) != first) {
                            continue;
                        }
                        Limit::Every(side, other)
                    }
                    _ => continue,
                };
                limits.extend((!limits.contains(&limit)).then_some(limit));
            }
        }
        limits
    }
}
