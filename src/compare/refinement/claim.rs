//! Refinement as a formula: whatever AFTER chooses, BEFORE can choose something that allows it.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::excuse::{Excuse, Purpose};
use super::matching::{Fresh, Matcher};
use crate::caveat::Caveat;
use crate::compare::Mismatch;
use crate::compare::pair::{Pair, Side};
use crate::compare::world::{SPARE_SIZE, Stage};
use crate::domain::{Bits, Op, Term, Variable, VariableKind, subterms, variables};
use crate::explore::Enumeration;
use crate::explore::quantified::Claim;
use crate::machine::{Ending, Execution, Observed, Record, Traffic, disjoint};
use crate::rules::Choice;

const SPARE_SLOTS: u64 = 16;
const HINTS_PER_CHOICE: usize = 4;
/// Each hazard of AFTER is held against all the conditions of BEFORE. Past this many pairs the solver gets the rest.
const MAX_HAZARD_WORK: usize = 1 << 20;

pub struct Claims<'a> {
    pair: &'a Pair,
    world: &'a mut dyn Stage,
    before: &'a Enumeration,
    purpose: Purpose,
    fresh: Fresh,
    /// That of the execution of AFTER in question, if it has met other threads.
    traffic: Option<Traffic>,
    /// Why the claims so far would have been others with the other purpose.
    pub excuse: Option<Excuse>,
}

/// Conditions that are taken to hold.
#[derive(Default)]
struct Premises(FxHashSet<Term>);

impl Premises {
    fn simplify(&self, condition: &Term) -> Term {
        if self.0.contains(condition) {
            Term::truth(true)
        } else if !self.0.is_empty() && self.0.contains(&condition.not()) {
            Term::truth(false)
        } else {
            condition.clone()
        }
    }

    /// The condition that an execution runs into UB on its way, or gets to its end and `end` holds.
    fn through(&self, record: &Record, end: impl FnOnce() -> Term) -> Term {
        let path: Vec<Term> = record.path.iter().map(|condition| self.simplify(condition)).collect();
        let reached = path.iter().position(Term::is_false).unwrap_or(path.len());
        let mut rest = if reached == path.len() { end() } else { Term::truth(false) };
        let mut hazards = record.hazards.iter().rev().filter(|hazard| hazard.prefix <= reached).peekable();
        for index in (0..=reached).rev() {
            let here: Vec<_> = std::iter::from_fn(|| hazards.next_if(|hazard| hazard.prefix == index)).collect();
            // Where the path only says that a hazard was avoided, either way will do.
            if index < reached && !here.iter().any(|hazard| hazard.condition.not() == record.path[index]) {
                rest = path[index].and(&rest);
            }
            rest = here.iter().fold(rest, |rest, hazard| self.simplify(&hazard.condition).or(&rest));
        }
        rest
    }
}

impl<'a> Claims<'a> {
    pub fn new(pair: &'a Pair, world: &'a mut dyn Stage, before: &'a Enumeration, purpose: Purpose) -> Self {
        Self { pair, world, before, purpose, fresh: Fresh::default(), traffic: None, excuse: None }
    }

    /// That BEFORE can have UB.
    pub fn before_is_undefined(&mut self) -> Claim {
        self.traffic = None;
        let allowed = self.allowed(&Premises::default(), None);
        self.claim(Vec::new(), allowed, None)
    }

    /// That BEFORE can have UB wherever AFTER runs into one of these hazards. `seen` are those claimed already.
    pub fn hazards_are_shared(&mut self, after: &Execution, seen: &mut FxHashSet<Term>) -> Claim {
        self.consider(after);
        let (record, mut premises) = (&after.record, Premises::default());
        let (mut way, mut walked, mut unshared) = (Term::truth(true), 0, Term::truth(false));
        let size = |before: &Execution| 1 + before.record.path.len() + before.record.hazards.len();
        let mut looks = MAX_HAZARD_WORK / self.before.executions.iter().map(size).sum::<usize>().max(1);
        for hazard in &record.hazards {
            for condition in &record.path[walked..hazard.prefix] {
                way = way.and(condition);
                premises.0.insert(condition.clone());
            }
            walked = hazard.prefix;
            let happens = way.and(&hazard.condition);
            if seen.insert(happens.clone()) && premises.0.insert(hazard.condition.clone()) {
                looks = looks.saturating_sub(1);
                if looks == 0 || !self.allowed(&premises, None).is_true() {
                    unshared = unshared.or(&happens);
                }
                premises.0.remove(&hazard.condition);
            }
        }
        if self.purpose == Purpose::Prove {
            let doubts = record.doubts.iter().fold(Term::truth(false), |any, doubt| any.or(doubt));
            unshared = unshared.or(&record.path.iter().fold(doubts, |all, condition| all.and(condition)));
        }
        let allowed = if unshared.is_false() { Term::truth(true) } else { self.allowed(&Premises::default(), None) };
        self.claim(vec![unshared], allowed, Some(after))
    }

    /// That BEFORE allows how AFTER ends, in every respect up to `respect`.
    pub fn ending_is_allowed(&mut self, after: &Execution, respect: Mismatch) -> Claim {
        self.consider(after);
        let premises = Premises(after.record.path.iter().cloned().collect());
        let outcome = Some((after, respect)).filter(|_| !matches!(after.ending, Ending::Ub(_)));
        let allowed = self.allowed(&premises, outcome);
        self.claim(after.record.path.clone(), allowed, Some(after))
    }

    /// Whether the local objects whose addresses were observed keep clear of the world's.
    pub fn is_laid_out(&self, execution: &Execution) -> Term {
        let extents = if execution.record.observed.is_empty() { Vec::new() } else { self.world.extents() };
        let apart = execution.record.observed.iter().flat_map(|Observed { address, size, reusable }| {
            extents.iter().map(|(base, other)| {
                let is_apart = disjoint((address, &address.like((*size).into())), (base, other));
                reusable.iter().fold(is_apart, |may, freed| may.or(&freed.equals(base)))
            })
        });
        apart.fold(Term::truth(true), |all, one| all.and(&one))
    }

    fn consider(&mut self, after: &Execution) {
        let traffic = &after.record.traffic;
        self.traffic = traffic.operations.iter().any(|operation| operation.changes.is_some()).then(|| traffic.clone());
    }

    fn allowed(&mut self, premises: &Premises, outcome: Option<(&Execution, Mismatch)>) -> Term {
        let (mut ways, executions) = (Vec::new(), &self.before.executions);
        for before in executions {
            ways.push(premises.through(&before.record, || self.end_allows(before, outcome)));
        }
        let mut allowed = Term::truth(false);
        for (before, way) in executions.iter().zip(ways).filter(|(_, way)| !way.is_false()) {
            allowed = allowed.or(&way.and(&self.is_laid_out(before)));
        }
        if self.purpose == Purpose::Refute && self.before.incomplete.is_some() {
            let followed = executions.iter().map(|before| premises.through(&before.record, || Term::truth(true)));
            allowed = allowed.or(&followed.fold(Term::truth(false), |any, one| any.or(&one)).not());
        }
        allowed
    }

    fn end_allows(&mut self, before: &Execution, outcome: Option<(&Execution, Mismatch)>) -> Term {
        let refutes = self.purpose == Purpose::Refute;
        let matched = match (&before.ending, outcome) {
            (Ending::Ub(_), _) => return Term::truth(true),
            (Ending::Cut(_), _) => return Term::truth(refutes),
            (_, None) => self.traffic.as_ref().map_or(Term::truth(false), |after| {
                Matcher::new(self.world, &self.pair.globals, &mut self.fresh, self.purpose)
                    .races(&before.record.traffic, after)
            }),
            (_, Some((after, respect))) => {
                let matcher = Matcher::new(self.world, &self.pair.globals, &mut self.fresh, self.purpose);
                let (matched, excuse) = matcher.allows(before, after, respect);
                excuse.into_iter().for_each(|excuse| excuse.add_to(&mut self.excuse));
                matched
            }
        };
        let doubts = &before.record.doubts;
        if !doubts.is_empty() {
            Excuse::from(Caveat::BrokenPromise).add_to(&mut self.excuse);
        }
        doubts.iter().filter(|_| refutes).fold(matched, |any, doubt| any.or(doubt))
    }

    fn claim(&mut self, mut premises: Vec<Term>, allowed: Term, after: Option<&Execution>) -> Claim {
        if allowed.is_true() {
            return Claim::default();
        }
        premises.extend(after.map(|after| self.is_laid_out(after)));
        let mut claim = Claim { premises, allowed, ..Claim::default() };
        for variable in variables(std::slice::from_ref(&claim.allowed)) {
            match (Side::of(variable), variable.kind) {
                (Side::Before, VariableKind::Fixed) => claim.before_fixed.push(variable),
                (Side::Before, VariableKind::Loose) => claim.before_loose.push(variable),
                (Side::After, VariableKind::Loose) => claim.after_loose.push(variable),
                (Side::After, VariableKind::Fixed) => {}
            }
        }
        hint_members(&mut claim);
        self.add_hints(&mut claim, after);
        claim
    }

    /// BEFORE does best to choose as AFTER does, where they have the same kind of choice.
    fn add_hints(&mut self, claim: &mut Claim, after: Option<&Execution>) {
        let theirs = after.map_or(&[][..], |after| &after.record.choices);
        let mut hinted = FxHashSet::default();
        for before in &self.before.executions {
            for (index, (point, answer)) in before.record.choices.iter().enumerate() {
                let [variable] = variables(std::slice::from_ref(answer))[..] else { continue };
                if !claim.before_fixed.contains(&variable) || variable.width > point.width || !hinted.insert(variable) {
                    continue;
                }
                let is_alike = |other: &&(crate::machine::ChoicePoint, Term)| {
                    (other.0.choice, other.0.width) == (point.choice, point.width)
                };
                let rank = before.record.choices[..index].iter().filter(is_alike).count();
                let mut alike: Vec<_> =
                    theirs.iter().filter(is_alike).map(|(_, own)| own.clone()).enumerate().collect();
                alike.sort_by_key(|(position, _)| position.abs_diff(rank));
                let mut guesses: Vec<Term> = alike.into_iter().map(|(_, own)| own).take(HINTS_PER_CHOICE).collect();
                if point.choice == Choice::Address {
                    let slot = u128::from(SPARE_SIZE / SPARE_SLOTS * (rank as u64 % SPARE_SLOTS));
                    guesses.extend(
                        self.world.spare_address().map(|spare| spare.add(&spare.like(slot)).trunc(point.width)),
                    );
                }
                // The variable of an address is its bits above the alignment.
                let low = point.width - variable.width;
                claim.hints.extend(guesses.iter().map(|guess| (variable, guess.extract(low, variable.width))));
            }
        }
        if let Some(Ending::Return(value)) = after.map(|after| &after.ending) {
            claim.candidates.extend(value.iter().map(|lane| lane.bits.clone()));
        }
    }
}

/// Of a set in the input, BEFORE does best to take the members that AFTER takes, and in the same order.
fn hint_members(claim: &mut Claim) {
    if claim.before_fixed.is_empty() && claim.before_loose.is_empty() {
        return;
    }
    let terms = subterms(&[&claim.premises[..], std::slice::from_ref(&claim.allowed)].concat());
    let mut selectors: IndexMap<(Op, &[Term]), [Vec<Variable>; 2]> = IndexMap::new();
    for term in &terms {
        if let (op @ Op::Input(_), [set @ .., selector]) = term.parts()
            && let Some(variable) = selector.as_variable()
        {
            selectors.entry((op, set)).or_default()[Side::of(variable) as usize].push(variable);
        }
    }
    for [mut own, mut theirs] in selectors.into_values() {
        own.sort_by_key(|variable| variable.id);
        theirs.sort_by_key(|variable| variable.id);
        for (rank, variable) in own.into_iter().enumerate() {
            let mut ranked: Vec<_> = theirs.iter().enumerate().collect();
            ranked.sort_by_key(|(position, _)| position.abs_diff(rank));
            claim
                .hints
                .extend(ranked.into_iter().take(HINTS_PER_CHOICE).map(|(_, guess)| (variable, Term::variable(*guess))));
        }
    }
}
