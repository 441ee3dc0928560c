//! What is known at a point of a proof, and what follows from it.
//!
//! Most goals are among the facts, or follow from their form. For the others the solver gets only the facts that
//! rule out its last solution, so a question stays as small as the change that raised it.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::values::Names;
use crate::domain::{Bits, Op, Term, Variable, replace_elements, rewrite, substitute};
use crate::solver::{Answer, Skeleton, Solver};

/// How many facts are added for one solution.
const FACTS_IN_A_ROUND: usize = 6;
/// How many facts are held against one solution.
const CANDIDATES: usize = 150;
/// How often the facts about the variables of other facts are looked at too.
const WIDENINGS: u32 = 2;
/// The address or the size of an object counts as so many new variables.
const EXTENT_DISTANCE: u32 = 8;

/// Conditions that hold for all elements of their sets.
#[derive(Clone, Default)]
pub struct Facts {
    all: IndexSet<Term, FxBuildHasher>,
    pub is_contradictory: bool,
}

pub fn conjuncts(condition: &Term) -> Vec<Term> {
    match condition.parts() {
        (Op::And, parts) => parts.iter().flat_map(conjuncts).collect(),
        _ if condition.is_true() => Vec::new(),
        _ => vec![condition.clone()],
    }
}

impl Facts {
    pub fn add(&mut self, fact: &Term) {
        for part in conjuncts(fact) {
            self.is_contradictory |= part.is_false() || self.all.contains(&part.not());
            self.all.insert(part);
        }
    }

    pub fn has(&self, goal: &Term) -> bool {
        match goal.parts() {
            _ if goal.is_true() || self.all.contains(goal) => true,
            (Op::And, parts) => parts.iter().all(|part| self.has(part)),
            (Op::Not, [inner]) if inner.op() == Op::And => {
                inner.operands().iter().any(|part| self.all.contains(&part.not()))
            }
            _ => false,
        }
    }

    /// What is known where `selector` says whether these facts hold or the others.
    pub fn merge(&mut self, selector: &Term, other: &Self) {
        let shared = self.all.iter().zip(&other.all).take_while(|(own, other)| own == other).count();
        let own = self.all.split_off(shared);
        let opposite = selector.not();
        for fact in &own {
            self.add(&if other.all.contains(fact) { fact.clone() } else { selector.implies(fact) });
        }
        other.all[shared..]
            .iter()
            .filter(|fact| !own.contains(*fact))
            .for_each(|fact| self.add(&opposite.implies(fact)));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// For a guess, or for what can be shown later.
    Light,
    /// For a guess that looks right.
    Likely,
    /// For what the proof fails without.
    Full,
}

impl Effort {
    fn rounds(self) -> usize {
        if self == Self::Light { 8 } else { 40 }
    }

    fn conflicts(self) -> u64 {
        if self == Self::Light { 500 } else { 10_000 }
    }
}

pub struct Reasoner<'a> {
    skeleton: Skeleton,
    solver: &'a mut Solver,
    /// What is true of the addresses and sizes of objects.
    pub axioms: Vec<Term>,
}

impl<'a> Reasoner<'a> {
    pub fn new(solver: &'a mut Solver) -> Self {
        Self { skeleton: Skeleton::default(), solver, axioms: Vec::new() }
    }

    pub fn follows_by_form(&mut self, facts: &Facts, goal: &Term) -> bool {
        facts.has(goal) || self.skeleton.refutes(facts.all.iter().chain([&goal.not()]), self.solver.budget())
    }

    pub fn proves(&mut self, names: &mut Names, facts: &Facts, goal: &Term, effort: Effort) -> bool {
        let mut open = conjuncts(goal);
        open.retain(|part| !facts.has(part));
        if open.len() > 1 && self.follows_by_form(facts, goal) {
            return true;
        }
        open.iter()
            .all(|part| self.follows_by_form(facts, part) || self.refutes(names, facts, &[part.not()], false, effort))
    }

    /// Whether the facts contradict each other, where `suspects` are among them.
    pub fn is_impossible(&mut self, names: &mut Names, facts: &Facts, suspects: &[Term], effort: Effort) -> bool {
        self.follows_by_form(facts, &Term::truth(false)) || self.refutes(names, facts, suspects, true, effort)
    }

    fn refutes(&mut self, names: &mut Names, facts: &Facts, claims: &[Term], are_facts: bool, effort: Effort) -> bool {
        let mut question = if are_facts { claims.to_vec() } else { given(facts, claims) };
        let mut pool: Vec<Term> = facts.all.iter().rev().chain(&self.axioms).cloned().collect();
        pool.extend(instances(names, &pool, &question));
        let (equal, whole) = (equalities(&pool), exact_shifts(&pool));
        let simplified = |names: &mut Names, fact: &Term| {
            let mut fact = [fact.clone()].to_vec();
            if !whole.is_empty() {
                let restore = |term: &Term, operands: &[&Term]| {
                    whole.get(term).cloned().unwrap_or_else(|| term.with_operands(operands))
                };
                fact = rewrite(&fact, |_| true, restore);
            }
            if names.variables(&fact[0]).iter().any(|own| equal.contains_key(own)) {
                fact = substitute(&fact, &mut |own| equal.get(&own).cloned());
            }
            fact.remove(0)
        };
        question = question.iter().map(|claim| simplified(names, claim)).collect();
        let mut pool: Vec<_> = pool.into_iter().map(|fact| (names.variables(&fact), fact)).collect();
        let canonical = |own: &Variable| equal.get(own).map_or(Some(*own), Term::as_variable);
        self.solver.set_effort(Some(effort.conflicts()));
        // By variable, the round that brought it into the question.
        let mut known: FxHashMap<Variable, usize> = FxHashMap::default();
        for claim in claims {
            known.extend(names.variables(claim).iter().filter_map(canonical).map(|own| (own, 0)));
        }
        let mut widenings = if effort == Effort::Full { 0..WIDENINGS } else { 0..0 };
        for round in 0..effort.rounds() {
            let model = match self.solver.check(&question) {
                Answer::Unsat => return true,
                Answer::Unknown => return false,
                Answer::Sat(model) => model,
            };
            for claim in &question {
                names.variables(claim).iter().for_each(|own| _ = known.entry(*own).or_insert(round));
            }
            // The nearest facts first: those with the fewest new variables, and then with the oldest known ones.
            let distance = |variables: &[Variable]| {
                let (mut new, mut rounds) = (0, None);
                for own in variables.iter().filter_map(canonical) {
                    match known.get(&own) {
                        Some(round) => rounds = Some(rounds.map_or(*round, |least: usize| least.min(*round))),
                        // The bounds of an object are dear to reason about, and seldom bear on anything else.
                        None if names.is_extent(own) && effort != Effort::Full => return None,
                        None if names.is_extent(own) => new += EXTENT_DISTANCE,
                        None => new += 1,
                    }
                }
                rounds.map(|rounds| (new, rounds))
            };
            let mut near: Vec<_> = (0..pool.len()).filter_map(|at| Some((distance(&pool[at].0)?, at))).collect();
            near.sort_unstable();
            near.truncate(CANDIDATES);
            for (_, at) in &near {
                pool[*at].1 = simplified(names, &pool[*at].1);
            }
            let candidates: Vec<Term> = near.iter().map(|(_, at)| pool[*at].1.clone()).collect();
            let values = model.evaluate_all(&candidates);
            let broken: Vec<usize> = (0..near.len()).filter(|at| !values[*at].is_true()).collect();
            let Some(&nearest) = broken.first() else {
                // A fact may hold only by a value of its other variables that further facts rule out.
                let count = known.len();
                for own in near.iter().flat_map(|(_, at)| pool[*at].0.iter().filter_map(canonical)) {
                    known.entry(own).or_insert(round + 1);
                }
                if known.len() > count && widenings.next().is_some() { continue } else { return false }
            };
            // Facts that bring no new variable cost little, so they all come before any that does.
            let is_closed = near[nearest].0.0 == 0;
            let chosen: Vec<usize> = match is_closed {
                true => (0..near.len())
                    .filter(|at| near[*at].0.0 == 0)
                    .take(4 * FACTS_IN_A_ROUND)
                    .chain([nearest])
                    .collect(),
                false => broken.into_iter().take(FACTS_IN_A_ROUND).collect(),
            };
            question.extend(chosen.iter().map(|at| candidates[*at].clone()));
            let used: FxHashSet<usize> = chosen.iter().map(|at| near[*at].1).collect();
            let mut index = 0..;
            pool.retain(|_| !index.next().is_some_and(|at| used.contains(&at)));
        }
        false
    }
}

/// The claims, with the conditions in them that are facts filled in.
fn given(facts: &Facts, claims: &[Term]) -> Vec<Term> {
    let fill = |term: &Term, operands: &[&Term]| match term.width() == 1 && term.op() != Op::Not {
        true if facts.all.contains(term) => Term::truth(true),
        true if facts.all.contains(&term.not()) => Term::truth(false),
        _ => term.with_operands(operands),
    };
    rewrite(claims, |_| true, fill)
}

/// The variables that the facts make equal to a constant or to an older variable.
fn equalities(facts: &[Term]) -> FxHashMap<Variable, Term> {
    let mut equal = FxHashMap::default();
    for fact in facts {
        match fact.parts() {
            (Op::Variable(own), _) => _ = equal.insert(own, Term::truth(true)),
            (Op::Not, [inner]) => equal.extend(inner.as_variable().map(|own| (own, Term::truth(false)))),
            (Op::Equals, [a, b]) => match (a.as_variable(), b.as_variable()) {
                (Some(own), None) if b.is_constant() => _ = equal.insert(own, b.clone()),
                (Some(a), Some(b)) => _ = equal.entry(a.max(b)).or_insert(Term::variable(a.min(b))),
                _ => {}
            },
            _ => {}
        }
    }
    for own in equal.keys().copied().collect::<Vec<_>>() {
        while let Some(further) = equal[&own].as_variable().and_then(|next| equal.get(&next)).cloned() {
            equal.insert(own, further);
        }
    }
    equal
}

/// A value whose low bits the facts make zero, by what is left of it once they are shifted out and in again.
fn exact_shifts(facts: &[Term]) -> FxHashMap<Term, Term> {
    let shifted = |fact: &Term| {
        let (Op::Equals, [low, zero]) = fact.parts() else { return None };
        let (Op::Extract(0), [whole]) = low.parts() else { return None };
        // An aligned address is a variable, and is not shifted.
        (zero.is_false() && whole.op() == Op::Sub)
            .then(|| (whole.extract(low.width(), whole.width() - low.width()).concat(zero), whole.clone()))
    };
    facts.iter().filter_map(shifted).collect()
}

/// The facts again, about the members of their sets that the question mentions.
fn instances(names: &mut Names, facts: &[Term], question: &[Term]) -> Vec<Term> {
    let mut members: FxHashMap<u32, Vec<Variable>> = FxHashMap::default();
    for claim in question {
        for &own in names.variables(claim).iter() {
            let others = names.source_of(own).map(|source| members.entry(source).or_default());
            others.into_iter().filter(|others| !others.contains(&own)).for_each(|others| others.push(own));
        }
    }
    let (rounds, mut found) = (members.values().map(Vec::len).max().unwrap_or(0).min(8), Vec::new());
    for fact in facts.iter().filter(|fact| rounds > 0 && fact.has_element()) {
        let variables = names.variables(fact);
        for round in 0..rounds {
            let member = |own: Variable| {
                let all = members.get(&names.source_of(own).filter(|_| own.is_element())?)?;
                Some(all[round % all.len()]).filter(|member| *member != own)
            };
            if variables.iter().any(|own| member(*own).is_some()) {
                let instance = replace_elements(std::slice::from_ref(fact), &mut |own| member(own).map(Term::variable));
                found.extend(conjuncts(&instance[0]));
            }
        }
    }
    found
}
