//! Both sides at one point of a proof, and the merging of two such states.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Simulation;
use super::facts::Facts;
use super::graph::Position;
use super::induction::Pace;
use super::memory::access::{Access, Synonym};
use super::memory::cells::Cell;
use super::memory::history::{Change, Moment, Write};
use super::memory::objects::Captured;
use super::memory::private::Private;
use super::values::{Data, Datum};
use crate::compare::pair::Side;
use crate::domain::{Bits, Term};

/// The register for the exception that is on its way.
pub const EXCEPTION: u32 = u32::MAX;
/// The register for how many bytes AFTER has set, of a fill that it makes in parts.
pub const FILLED: u32 = u32::MAX - 1;

/// Where a side is. At a cut, it has yet to pass that before it executes the operation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub position: Position,
    /// The loop whose cut it is at.
    pub cut: Option<usize>,
}

/// One side's part of a state.
#[derive(Clone, Default)]
pub struct Half {
    pub at: Location,
    pub registers: FxHashMap<u32, Data>,
    pub private: Private,
    pub pending: Vec<Rc<Write>>,
    /// The time at which it last executed something.
    pub moved: u32,
    /// For each loop that has no cut, how often its header was reached since it was entered.
    pub rounds: FxHashMap<usize, u32>,
}

/// What an instruction of one side chose, for the like instruction of the other side to choose too.
#[derive(Clone)]
pub struct Choice {
    pub operation: u32,
    pub operands: Data,
    pub result: Data,
    pub is_taken: [bool; 2],
}

#[derive(Clone, Default)]
pub struct State {
    pub halves: [Half; 2],
    /// The branches that were taken, and what holds unless BEFORE has had UB.
    pub facts: Facts,
    /// The branches alone.
    pub path: Vec<Term>,
    /// AFTER has had UB unless these hold.
    pub debts: Vec<Term>,
    /// AFTER's accesses that none of BEFORE's covers yet.
    pub owed: Vec<Rc<Access>>,
    /// The accesses since memory was last freed.
    pub log: Vec<Rc<Access>>,
    pub synonyms: FxHashMap<(Term, Term), Synonym>,
    pub memory: Moment,
    pub captured: Captured,
    pub choices: Vec<Choice>,
    /// The cuts that one side has passed alone since both were at one.
    pub passed_cuts: Vec<(Side, Location)>,
    /// While BEFORE is in a loop that AFTER has unrolled or vectorized.
    pub pace: Option<Pace>,
    /// The cuts from which a first round has been made apart from the others.
    pub peeled: Vec<[Location; 2]>,
}

impl Index<Side> for State {
    type Output = Half;

    fn index(&self, side: Side) -> &Half {
        &self.halves[side as usize]
    }
}

impl IndexMut<Side> for State {
    fn index_mut(&mut self, side: Side) -> &mut Half {
        &mut self.halves[side as usize]
    }
}

impl State {
    pub fn locations(&self) -> [Location; 2] {
        [self.halves[0].at, self.halves[1].at]
    }

    pub fn is_filling(&self) -> bool {
        self[Side::After].registers.contains_key(&FILLED)
    }

    pub fn follow(&mut self, condition: &Term) {
        self.facts.follow(condition);
        self.path.push(condition.clone());
    }

    fn shared_path(&self, other: &Self) -> usize {
        self.path.iter().zip(&other.path).take_while(|(own, other)| own == other).count()
    }
}

/// What tells two merged states apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Selector {
    /// They come from one state by branches alone, so the other side's `select` can give the same term.
    Branches,
    Variable,
}

impl Simulation<'_> {
    /// As few states as stand for all these, which are at the same locations.
    pub fn merge_all(&mut self, mut states: Vec<State>, selector: Selector) -> Vec<State> {
        states.retain(|state| !state.facts.is_contradictory);
        loop {
            // Those that parted last are joined first, so that the conditions cancel.
            let pairs = (1..states.len())
                .flat_map(|second| (second.saturating_sub(8)..second).map(move |first| (first, second)));
            let is_alike = |&(first, second): &(usize, usize)| self.may_merge(&states[first], &states[second]);
            let closest =
                pairs.filter(is_alike).max_by_key(|(first, second)| states[*first].shared_path(&states[*second]));
            let Some((first, second)) = closest else { return states };
            let other = states.remove(second);
            self.merge(&mut states[first], other, selector);
        }
    }

    fn may_merge(&self, first: &State, second: &State) -> bool {
        // AFTER has code of its own for each round of a loop that it has unrolled.
        let is_same_round = self.plan.bound.is_some() || first[Side::Before].rounds == second[Side::Before].rounds;
        (first.pace, first.is_filling()) == (second.pace, second.is_filling())
            && is_same_round
            && Side::BOTH.iter().all(|side| first[*side].pending == second[*side].pending)
    }

    fn merge(&mut self, state: &mut State, other: State, kind: Selector) {
        let shared = state.shared_path(&other);
        let (own_rest, other_rest) = (state.path.split_off(shared), &other.path[shared..]);
        let all = |conditions: &[Term]| conditions.iter().fold(Term::truth(true), |all, one| all.and(one));
        let either = all(&own_rest).or(&all(other_rest));
        let selector = match (kind, own_rest.first(), other_rest.first()) {
            (_, Some(own), Some(other)) if *own == other.not() => own.clone(),
            (Selector::Branches, Some(_), Some(_)) => all(&own_rest),
            _ => self.names.fresh(1),
        };
        state.facts.merge(&selector, other.facts);
        if !either.is_true() {
            state.follow(&either);
        }
        merge_lists(&mut state.debts, &other.debts, &selector, |debt, guard| {
            let guarded = guard.implies(debt);
            self.hard_debts.extend(self.hard_debts.contains(debt).then(|| guarded.clone()));
            guarded
        });
        merge_lists(&mut state.owed, &other.owed, &selector, |access, guard| Rc::new(access.guarded(guard)));
        let loads = loads_of_both([(&state.log, state.memory), (&other.log, other.memory)], &selector);
        merge_lists(&mut state.log, &other.log, &selector, |access, guard| Rc::new(access.guarded(guard)));
        state.synonyms.retain(|key, synonym| other.synonyms.get(key) == Some(synonym));
        if state.memory != other.memory {
            state.memory =
                self.history.add(Change::Merge(selector.clone(), [state.memory, other.memory]), self.names.clock);
        }
        state
            .log
            .extend(loads.into_iter().map(|(load, cell)| Rc::new(Access { seen: Some((state.memory, cell)), ..load })));
        if !other.captured.is_subset(&state.captured) {
            Rc::make_mut(&mut state.captured).extend(other.captured.iter().cloned());
        }
        for choice in other.choices {
            match state.choices.iter_mut().find(|own| own.result == choice.result) {
                Some(own) => own.is_taken = [0, 1].map(|side| own.is_taken[side] || choice.is_taken[side]),
                None => state.choices.push(choice),
            }
        }
        merge_lists(&mut state.peeled, &other.peeled, &selector, |cuts, _| *cuts);
        if other.passed_cuts.len() > state.passed_cuts.len() {
            state.passed_cuts = other.passed_cuts;
        }
        let is_counting = state[Side::Before].at.cut.is_some_and(|index| self.plan.paced.contains(&index));
        let select = if is_counting { select_by_distance } else { Datum::select };
        for (own, other) in state.halves.iter_mut().zip(other.halves) {
            // A register that only one of them has is not used again.
            own.registers.retain(|register, value| {
                let Some(others) = other.registers.get(register).filter(|others| others.len() == value.len()) else {
                    return false;
                };
                if value != others {
                    *value = value.iter().zip(others).map(|(own, other)| select(&selector, own, other)).collect();
                }
                true
            });
            if own.private != other.private {
                own.private.merge(&mut self.names, &selector, other.private);
            }
            own.moved = own.moved.min(other.moved);
            own.rounds.iter_mut().for_each(|(index, rounds)| {
                *rounds = other.rounds.get(index).map_or(*rounds, |other| *other.min(rounds))
            });
        }
    }
}

/// A counter that has gone further on one way keeps its set out of the choice, so what is said of the sum is said of that.
fn select_by_distance(selector: &Term, then: &Datum, otherwise: &Datum) -> Datum {
    let (plain, distance) = (Datum::select(selector, then, otherwise), otherwise.bits.sub(&then.bits));
    match then.bits.has_element() && !distance.has_element() {
        true => Datum { bits: then.bits.add(&selector.select(&distance.like(0), &distance)), ..plain },
        false => plain,
    }
}

/// The loads that both ways have made since their last change to memory, each with what it gives once they are joined.
fn loads_of_both(ways: [(&Vec<Rc<Access>>, Moment); 2], selector: &Term) -> Vec<(Access, Cell)> {
    let shared = ways[0].0.iter().zip(ways[1].0).take_while(|(own, other)| own == other).count();
    let [own, others] = ways.map(|(log, moment)| {
        let current = |access: &Rc<Access>| {
            let (_, cell) = access.seen.clone().filter(|(at, _)| *at == moment && access.guard.is_true())?;
            Some((Access { seen: None, ..Access::clone(access) }, cell))
        };
        log[shared..].iter().filter_map(current).collect::<Vec<_>>()
    });
    let joined = |(load, cell): (Access, Cell)| {
        let (_, other) = others.iter().find(|(other, its)| *other == load && its.ty == cell.ty && *its != cell)?;
        Some((load, Cell { datum: Datum::select(selector, &cell.datum, &other.datum), ..cell }))
    };
    own.into_iter().filter_map(joined).collect()
}

/// What both have stays as it is, and the rest is guarded.
fn merge_lists<T: Clone + Eq>(own: &mut Vec<T>, other: &[T], selector: &Term, mut guard: impl FnMut(&T, &Term) -> T) {
    let shared = own.iter().zip(other).take_while(|(own, other)| own == other).count();
    let (rest, other) = (own.split_off(shared), &other[shared..]);
    own.extend(rest.iter().map(|item| if other.contains(item) { item.clone() } else { guard(item, selector) }));
    own.extend(other.iter().filter(|item| !rest.contains(item)).map(|item| guard(item, &selector.not())));
}
