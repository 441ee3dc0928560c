//! The facts that one question may draw on, and which of them lie nearest to it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::facts::{Branch, Facts, conjuncts};
use super::values::Names;
use crate::domain::{Bits, Term, Variable, replace_elements};

/// How many of the members that a question mentions a fact is stated for.
const MAX_INSTANCES: usize = 8;
/// Under how many ways that lead to it a branch is listed. There may be exponentially many.
const MAX_VISITS: u32 = 4;

/// A fact, or the guard of a branch.
struct Entry {
    term: Term,
    variables: Rc<[Variable]>,
    /// The guard that it is under, which comes before any that is under that.
    guard: Option<usize>,
}

/// How far a fact is from a question. The nearest have the fewest new variables, and then the oldest known ones.
#[derive(Clone, Copy, Default)]
pub struct Distance {
    pub new: u32,
    /// The first round that brought one of its variables into the question.
    pub round: Option<usize>,
}

impl Distance {
    pub fn and(self, other: Self) -> Self {
        Self { new: self.new + other.new, round: self.round.into_iter().chain(other.round).min() }
    }
}

pub struct Pool {
    /// One that has been taken is gone.
    facts: Vec<Option<Entry>>,
    guards: Vec<Entry>,
    /// By guard, itself together with those above it, once that was needed.
    conditions: FxHashMap<usize, Term>,
}

impl Pool {
    /// With the facts again, about the members of their sets that the question mentions.
    pub fn new(names: &mut Names, facts: &Facts, axioms: &[Term], question: &[Term]) -> Self {
        let mut pool = Self { facts: Vec::new(), guards: Vec::new(), conditions: FxHashMap::default() };
        facts.plain().for_each(|fact| pool.add(names, fact.clone(), None));
        let mut pending: Vec<(&Branch, Option<usize>)> = facts.closed_branches().map(|own| (own, None)).collect();
        pending.reverse();
        let mut visits = FxHashMap::default();
        while let Some((branch, guard)) = pending.pop() {
            let visits = visits.entry(std::ptr::from_ref(branch)).or_insert(0);
            *visits += 1;
            if *visits <= MAX_VISITS && !facts.has(&branch.guard.not()) {
                let own = Some(pool.guards.len());
                pool.guards.push(Entry {
                    term: branch.guard.clone(),
                    variables: names.variables(&branch.guard),
                    guard,
                });
                branch.facts.iter().rev().for_each(|fact| pool.add(names, fact.clone(), own));
                pending.extend(branch.branches.iter().map(|inner| (&**inner, own)));
            }
        }
        axioms.iter().for_each(|axiom| pool.add(names, axiom.clone(), None));
        pool.add_instances(names, question);
        pool
    }

    fn add(&mut self, names: &mut Names, term: Term, guard: Option<usize>) {
        self.facts.push(Some(Entry { variables: names.variables(&term), term, guard }));
    }

    fn add_instances(&mut self, names: &mut Names, question: &[Term]) {
        let mut members: FxHashMap<u32, Vec<Variable>> = FxHashMap::default();
        for claim in question {
            for &own in names.variables(claim).iter() {
                let others = names.source_of(own).map(|source| members.entry(source).or_default());
                others.into_iter().filter(|others| !others.contains(&own)).for_each(|others| others.push(own));
            }
        }
        let (rounds, mut found) = (members.values().map(Vec::len).max().unwrap_or(0).min(MAX_INSTANCES), Vec::new());
        for fact in self.facts.iter().flatten().filter(|fact| fact.term.has_element()) {
            for round in 0..rounds {
                let member = |own: Variable| {
                    let all = members.get(&names.source_of(own).filter(|_| own.is_element())?)?;
                    Some(all[round % all.len()]).filter(|member| *member != own)
                };
                // An element of another set would be one that the solver is free to choose.
                let is_asked =
                    |own: &Variable| names.source_of(*own).is_some_and(|source| members.contains_key(&source));
                let elements = || fact.variables.iter().filter(|own| own.is_element());
                let is_mixed = elements().any(is_asked) && !elements().all(is_asked);
                let has_moved = fact.variables.iter().any(|own| member(*own).is_some());
                for has_witnesses in [has_moved.then_some(false), is_mixed.then_some(true)].into_iter().flatten() {
                    let mut replacement = |own: Variable| match has_witnesses && !is_asked(&own) {
                        true => Some(names.witness_of_element(own)),
                        false => member(own).map(Term::variable),
                    };
                    let instance = replace_elements(std::slice::from_ref(&fact.term), &mut replacement);
                    found.extend(conjuncts(&instance[0]).into_iter().map(|part| (part, fact.guard)));
                }
            }
        }
        found.into_iter().for_each(|(instance, guard)| self.add(names, instance, guard));
    }

    pub fn unguarded(&self) -> impl Iterator<Item = &Term> {
        self.facts.iter().flatten().filter(|fact| fact.guard.is_none()).map(|fact| &fact.term)
    }

    /// The facts that share a variable with the question, the nearest first, each with how many new ones it brings.
    pub fn nearest(&self, distance: impl Fn(&[Variable]) -> Option<Distance>) -> Vec<(u32, usize)> {
        let mut of_guards: Vec<Option<Distance>> = Vec::with_capacity(self.guards.len());
        let whole = |entry: &Entry, of_guards: &[Option<Distance>]| {
            Some(
                entry
                    .guard
                    .map_or(Some(Distance::default()), |guard| of_guards[guard])?
                    .and(distance(&entry.variables)?),
            )
        };
        self.guards.iter().for_each(|guard| of_guards.push(whole(guard, &of_guards)));
        let rank = |(at, fact): (usize, &Option<Entry>)| {
            let Distance { new, round } = whole(fact.as_ref()?, &of_guards)?;
            Some((new, round?, at))
        };
        let mut near: Vec<_> = self.facts.iter().enumerate().filter_map(rank).collect();
        near.sort_unstable();
        near.into_iter().map(|(new, _, at)| (new, at)).collect()
    }

    /// A fact under its guards.
    pub fn get(&mut self, at: usize) -> Term {
        let Some(Entry { term, guard, .. }) = &self.facts[at] else { return Term::truth(true) };
        let term = term.clone();
        guard.map_or(term.clone(), |guard| self.condition(guard).implies(&term))
    }

    fn condition(&mut self, guard: usize) -> Term {
        if !self.conditions.contains_key(&guard) {
            let outer = self.guards[guard].guard.map_or(Term::truth(true), |outer| self.condition(outer));
            self.conditions.insert(guard, outer.and(&self.guards[guard].term));
        }
        self.conditions[&guard].clone()
    }

    pub fn remove(&mut self, at: usize) {
        self.facts[at] = None;
    }
}
