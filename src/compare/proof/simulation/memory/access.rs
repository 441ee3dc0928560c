//! Accesses to shared memory: the same address for the same access, and AFTER's covered by BEFORE's.

use std::rc::Rc;

use super::cells::Cell;
use super::history::Moment;
use super::place::Place;
use super::tags::Tags;
use crate::compare::pair::Side;
use crate::compare::proof::simulation::Simulation;
use crate::compare::proof::simulation::facts::{Facts, conjuncts};
use crate::compare::proof::simulation::reasoner::Effort;
use crate::compare::proof::simulation::state::State;
use crate::compare::proof::simulation::values::Datum;
use crate::domain::{Bits, Term};
use crate::ir::Access as Mode;
use crate::machine::is_constant;
use crate::rules::memory::is_misaligned;

/// Older accesses are forgotten.
const MAX_LOG: usize = 400;
/// How many addresses that do not look like a new one are still compared with it.
const LONG_SHOTS: usize = 3;
/// How many accesses on different ways may together stand for one.
const MAX_GUARDS: usize = 24;

#[derive(Clone, PartialEq, Eq)]
pub struct Access {
    pub side: Side,
    pub place: Place,
    /// Empty where the bytes only have to be there.
    pub mode: Mode,
    pub align: u64,
    pub tags: Rc<Tags>,
    /// It was made if this holds.
    pub guard: Term,
    /// What the place held at a moment.
    pub seen: Option<(Moment, Cell)>,
    /// For a debt: whether it was run up before this round of a loop.
    pub is_inherited: bool,
    /// Whether it is one of the places that the address of another access chooses among.
    pub is_arm: bool,
}

impl Access {
    pub fn new(side: Side, place: Place, mode: Mode, align: u64, tags: Rc<Tags>) -> Self {
        Self {
            side,
            place,
            mode,
            align,
            tags,
            guard: Term::truth(true),
            seen: None,
            is_inherited: false,
            is_arm: false,
        }
    }

    pub fn guarded(&self, condition: &Term) -> Self {
        Self { guard: self.guard.and(condition), ..self.clone() }
    }
}

/// The parts of a guard that are neither known nor `given`. Nothing, if one of them is false.
fn left_of(guard: &Term, facts: &Facts, given: &[Term]) -> Option<Vec<Term>> {
    let is_known = |part: &Term| facts.has(part) || given.contains(part);
    let mut parts = conjuncts(guard);
    parts.retain(|part| !is_known(part));
    (!parts.iter().any(|part| is_known(&part.not()))).then_some(parts)
}

/// It implies that one of these guards holds. The shortest are the likeliest to.
fn any_of(guards: impl Iterator<Item = Option<Vec<Term>>>) -> Term {
    let mut guards: Vec<Vec<Term>> = guards.flatten().collect();
    guards.sort_by_key(Vec::len);
    guards.truncate(if guards.first().is_some_and(Vec::is_empty) { 1 } else { MAX_GUARDS });
    let all = |parts: &Vec<Term>| parts.iter().fold(Term::truth(true), |all, part| all.and(part));
    guards.iter().fold(Term::truth(false), |any, parts| any.or(&all(parts)))
}

/// Two ways to write the same address: the other place's base and object, and what to add to the offset.
pub type Synonym = (Term, Term, i64);

impl Simulation<'_> {
    /// The place of an access, in the terms of the other side's access that it stands for, if there is one.
    pub fn place(&mut self, state: &mut State, side: Side, pointer: &Datum, size: u64, mode: Mode) -> Place {
        let place = Place::new(pointer, size);
        let key = (place.object.clone(), place.base.clone());
        if !state.synonyms.contains_key(&key) {
            let found = self.find_synonym(state, side, &place, mode);
            state.synonyms.extend(found.map(|synonym| (key.clone(), synonym)));
        }
        match state.synonyms.get(&key) {
            Some((object, base, shift)) => {
                Place { object: object.clone(), base: base.clone(), offset: place.offset + shift, size }
            }
            None => place,
        }
    }

    fn find_synonym(&mut self, state: &State, side: Side, place: &Place, mode: Mode) -> Option<Synonym> {
        let others = if side == Side::After { &state.log } else { &state.owed };
        let others = others.iter().filter(|other| other.side != side);
        let same = others.clone().filter(|other| other.place.overlaps(place));
        let is_made = any_of(same.map(|other| left_of(&other.guard, &state.facts, &[])));
        if self.objects.local(&place.object).is_some() && place.base.depth() == 1
            || !is_made.is_false() && self.reasoner.follows_by_form(&state.facts, &is_made)
        {
            return None;
        }
        let is_claimed = |other: &Access| {
            side == Side::After
                && state
                    .log
                    .iter()
                    .any(|own| own.side == side && own.mode == other.mode && own.place.overlaps(&other.place))
        };
        let is_met = others.clone().any(|other| other.place.overlaps(place));
        let (address, mut long_shots) = (self.names.sample(&place.base).low_u64() as i64, Vec::new());
        let mut tried = Vec::new();
        for other in others.rev().filter(|other| !(other.place.is_beside(place) || is_met && other.is_arm)) {
            let shift = address.wrapping_sub(self.names.sample(&other.place.base).low_u64() as i64);
            let start = place.offset.wrapping_add(shift);
            if start < other.place.end()
                && start.saturating_add(place.size as i64) > other.place.offset
                && !tried.contains(&&other.place.base)
            {
                tried.push(&other.place.base);
                if self.are_synonyms(state, place, &other.place, shift, Effort::Likely) {
                    return Some((other.place.object.clone(), other.place.base.clone(), shift));
                }
            } else if !is_met && other.mode == mode && !is_claimed(other) {
                let same_base = long_shots.iter().position(|own: &&Place| own.is_beside(&other.place));
                // A vector starts at the lowest of the accesses that it stands for.
                let may_be_lane =
                    (self.plan.counts_rounds || !self.plan.paced.is_empty()) && other.place.size < place.size;
                match same_base.filter(|_| may_be_lane) {
                    Some(at) => long_shots[at] = std::cmp::min_by_key(long_shots[at], &other.place, |own| own.offset),
                    None => long_shots.extend((may_be_lane || other.place.size == place.size).then_some(&other.place)),
                }
            }
        }
        if !mode.contains(Mode::WRITE) {
            long_shots.truncate(2 * LONG_SHOTS);
            long_shots.reverse();
        }
        let origins = self.objects.origins(&place.object);
        long_shots.retain(|other| {
            other.base != place.base && self.objects.origins(&other.object).iter().any(|own| origins.contains(own))
        });
        long_shots.into_iter().take(LONG_SHOTS).find_map(|other| {
            let shift = other.offset - place.offset;
            self.are_synonyms(state, place, other, shift, Effort::Light)
                .then(|| (other.object.clone(), other.base.clone(), shift))
        })
    }

    fn are_synonyms(&mut self, state: &State, place: &Place, other: &Place, shift: i64, effort: Effort) -> bool {
        let address = other.base.add(&other.base.like(shift as u128));
        self.proves(state, &place.object.equals(&other.object).and(&place.base.equals(&address)), effort)
    }

    /// The condition that two accesses of one size are to the same bytes, unless their places tell that.
    fn coincidence(&mut self, first: &Place, second: &Place) -> Option<Term> {
        if first.size != second.size || first.is_beside(second) {
            return None;
        }
        let origins = self.objects.origins(&first.object);
        let is_near = self.objects.origins(&second.object).iter().any(|own| origins.contains(own));
        is_near.then(|| first.object.equals(&second.object).and(&first.pointer().bits.equals(&second.pointer().bits)))
    }

    /// A load that the other side has not made gives what one of its others does, where the addresses are equal.
    pub fn relate_loads(&mut self, state: &mut State, load: &Access) {
        let Some((moment, cell)) = &load.seen else { return };
        let others = if load.side == Side::After { &state.log } else { &state.owed };
        let others = others.iter().rev().filter(|other| other.side != load.side);
        if others.clone().any(|other| other.place == load.place && state.facts.has(&other.guard)) {
            return;
        }
        let mut facts = Vec::new();
        for other in
            others.filter(|other| other.seen.as_ref().is_some_and(|(at, own)| at == moment && own.ty == cell.ty))
        {
            let [old, new] = if load.side == Side::After { [&**other, load] } else { [load, &**other] };
            // What AFTER has read rests on its metadata, which BEFORE's has to vouch for.
            let is_vouched =
                new.tags.types_follow_from(&old.tags) && new.tags.scopes_follow_from(&old.tags, &mut |_, _| false);
            let coincide = self.coincidence(&old.place, &new.place).filter(|_| is_vouched);
            let (Some(coincide), Some((_, old)), Some((_, new))) = (coincide, &old.seen, &new.seen) else { continue };
            let (old, new) = (self.settled(state, &old.datum), &new.datum);
            let agree = old.poison.or(&new.poison.not().and(&old.bits.equals(&new.bits)));
            facts.extend((!old.is_set()).then(|| other.guard.and(&coincide).implies(&agree)));
            if facts.len() == 2 * LONG_SHOTS {
                break;
            }
        }
        facts.iter().for_each(|fact| self.assume(state, fact));
    }

    /// Enters an access that has been made. One of AFTER is a debt, unless it is covered already.
    pub fn record(&mut self, state: &mut State, access: Access) {
        if access.side == Side::After && !self.is_covered(state, &access, None) {
            state.owed.push(Rc::new(access.clone()));
        }
        if let Some((condition, arms)) = access.place.arms().filter(|_| access.side == Side::Before) {
            for (place, guard) in arms.into_iter().zip([condition.clone(), condition.not()]) {
                self.record(state, Access { place, seen: None, is_arm: true, ..access.guarded(&guard) });
            }
        }
        if state.log.len() >= MAX_LOG {
            state.log.drain(..MAX_LOG / 4);
        }
        state.log.push(Rc::new(access));
    }

    /// Whether AFTER's access has no UB unless BEFORE has. With no effort, the solver is not asked.
    pub fn is_covered(&mut self, state: &State, debt: &Access, effort: Option<Effort>) -> bool {
        // With all effort, more accesses are candidates, and the question is larger.
        if effort == Some(Effort::Full) && self.is_covered(state, debt, Some(Effort::Likely)) {
            return true;
        }
        let goal = debt.guard.implies(&self.cover(state, debt, effort));
        match effort {
            _ if state.facts.has(&goal) => true,
            Some(Effort::Light) if self.hard_debts.contains(&goal) => false,
            Some(effort) => {
                let is_covered = self.proves(state, &goal, effort);
                self.hard_debts.extend((!is_covered).then_some(goal));
                is_covered
            }
            None => false,
        }
    }

    /// The condition under which accesses of BEFORE stand for this one, or it is harmless.
    fn cover(&mut self, state: &State, debt: &Access, effort: Option<Effort>) -> Term {
        let place = &debt.place;
        let (is_harmless, may_read_written) = (self.may_speculate(debt), self.may_read_written);
        let made = state.log.iter().filter(|own| own.side == Side::Before);
        let elsewhere =
            made.clone().rev().filter(|own| effort == Some(Effort::Full) && !own.is_arm).filter_map(|own| {
                Some(Access { place: place.clone(), ..own.guarded(&self.coincidence(place, &own.place)?) })
            });
        let elsewhere: Vec<Access> = elsewhere.take(2 * LONG_SHOTS).collect();
        let (given, mut candidates) = (conjuncts(&debt.guard), Vec::<(&Access, Vec<Term>)>::new());
        for own in made.map(|own| &**own).filter(|own| own.place.overlaps(place)).chain(&elsewhere) {
            let mut same = |a: &Term, b: &Term| self.is_same_scope(state, a, b, effort.is_some());
            let is_as_strong = own.mode.contains(Mode::WRITE) || own.mode.contains(debt.mode) || is_harmless;
            let is_readable = may_read_written || own.mode.contains(debt.mode) || is_harmless;
            if is_as_strong && is_readable && debt.tags.scopes_follow_from(&own.tags, &mut same) {
                candidates.extend(left_of(&own.guard, &state.facts, &given).map(|guard| (own, guard)));
            }
        }
        let byte_is_covered = |offset: i64| {
            let covers = |(own, _): &&(&Access, _)| {
                own.place.range().contains(&offset)
                    && debt.tags.type_follows_from(
                        offset.abs_diff(place.offset),
                        (&own.tags, offset.abs_diff(own.place.offset)),
                    )
            };
            any_of(candidates.iter().filter(covers).map(|(_, guard)| Some(guard.clone())))
        };
        // Between two of these, all bytes fare alike.
        let ends = candidates.iter().flat_map(|(own, _)| own.tags.typed.iter().map(|part| (&own.place, part)));
        let ends = ends.chain(debt.tags.typed.iter().map(|part| (place, part)));
        let ends = ends.flat_map(|(own, part)| {
            [part.offset, part.offset.saturating_add(part.size)].map(|at| own.offset + at.min(own.size) as i64)
        });
        let ends = ends
            .chain(candidates.iter().flat_map(|(own, _)| [own.place.offset, own.place.end()]))
            .chain([place.offset]);
        let mut covered = ends
            .filter(|offset| place.range().contains(offset))
            .fold(Term::truth(true), |all, offset| all.and(&byte_is_covered(offset)));
        if is_harmless && self.is_always_there(place) {
            covered = Term::truth(true);
        }
        let shows_alignment = |(own, _): &&(&Access, _)| {
            own.align >= debt.align && own.place.offset.abs_diff(place.offset).is_multiple_of(debt.align)
        };
        let aligning = candidates.iter().filter(shows_alignment).map(|(_, guard)| Some(guard.clone()));
        let aligned = if debt.align <= 1 { Term::truth(true) } else { any_of(aligning) };
        if !aligned.is_true() && !covered.is_false() {
            covered = covered.and(&if aligned == covered {
                aligned
            } else {
                aligned.or(&is_misaligned(&place.pointer().bits, debt.align).not())
            });
        }
        match place.arms().filter(|_| !covered.is_true()) {
            Some((condition, arms)) => {
                let [then, otherwise] = arms.map(|place| self.cover(state, &Access { place, ..debt.clone() }, effort));
                covered.or(&condition.select(&then, &otherwise))
            }
            None => covered,
        }
    }

    /// Whether it can break no promise, so that it is enough for its bytes to be there.
    fn may_speculate(&self, access: &Access) -> bool {
        let object = &access.place.object;
        let is_own = self.objects.local(object).is_some()
            || self.objects.global(object).is_some_and(|(program, symbol)| is_constant(program.global(symbol)));
        let is_free = access.mode.is_empty() || access.mode == Mode::READ && (is_own || self.may_read_anything);
        is_free && access.tags.is_empty()
    }

    /// Whether the bytes are there for as long as the function runs.
    fn is_always_there(&mut self, place: &Place) -> bool {
        let known = match (self.objects.arguments.get(&place.object), self.objects.layout(&place.object)) {
            (Some(argument), _) => Some((argument.address.clone(), argument.dereferenceable)),
            (_, Some((size, _))) => Some((self.address_of(&place.object), size)),
            _ => None,
        };
        known.is_some_and(|(start, size)| start == place.base && place.offset >= 0 && place.end() as u64 <= size)
    }
}
