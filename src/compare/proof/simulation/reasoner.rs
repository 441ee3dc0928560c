//! What follows from the facts.
//!
//! Most goals are among the facts, or follow from their form. For the others the solver gets only the facts that
//! rule out its last solution, so a question stays as small as the change that raised it.

use rustc_hash::FxHashMap;

use super::facts::{Facts, conjuncts};
use super::instances::broken_instances;
use super::pool::{Distance, Pool};
use super::values::Names;
use crate::domain::{Bits, Op, Term, Variable, rewrite, substitute, subterms_where};
use crate::solver::{Answer, Skeleton, Solver};

/// How many facts are added for one solution.
const FACTS_IN_A_ROUND: usize = 6;
/// The same for those that bring no new variable.
const CLOSED_FACTS_IN_A_ROUND: usize = 24;
/// How many facts are held against one solution.
const CANDIDATES: usize = 150;
/// How often the facts about the variables of other facts are looked at too.
const WIDENINGS: u32 = 2;
/// The address or the size of an object counts as so many new variables.
const EXTENT_DISTANCE: u32 = 8;
/// On how many joins in a row a goal is split into cases.
const MAX_SPLITS: u32 = 4;
/// What such a goal gets as a whole, before it is split.
const CONFLICTS_BEFORE_CASES: u64 = 2_000;
/// Most states that are suspected of being impossible are not, and showing that is the solver's dearest work.
const IMPOSSIBILITY_CONFLICTS: u64 = 1_000;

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

    /// How many times the usual number of facts are looked at.
    fn pages(self) -> usize {
        if self == Self::Light { 1 } else { 6 }
    }

    fn arithmetic_rounds(self) -> u64 {
        if self == Self::Light { 200 } else { 2_000 }
    }

    fn conflicts(self) -> u64 {
        match self {
            Self::Light => 500,
            Self::Likely => 10_000,
            Self::Full => 30_000,
        }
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
        facts.has(goal) || {
            let mut formulas = facts.formulas(&mut self.skeleton);
            formulas.push(self.skeleton.formula(&goal.not()));
            self.skeleton.refutes(&formulas, self.solver.budget())
        }
    }

    pub fn proves(&mut self, names: &mut Names, facts: &Facts, goal: &Term, effort: Effort) -> bool {
        let mut open = conjuncts(goal);
        open.retain(|part| !facts.has(part));
        if open.len() > 1 && self.follows_by_form(facts, goal) {
            return true;
        }
        open.iter().all(|part| {
            let has_cases = effort == Effort::Full && last_join(part).is_some();
            self.follows_by_form(facts, part)
                || has_cases && self.implies(names, facts, part, effort, CONFLICTS_BEFORE_CASES)
                || has_cases && self.proves_by_cases(names, facts, part, MAX_SPLITS)
                || self.implies(names, facts, part, effort, u64::MAX)
        })
    }

    /// On each of the ways that were joined to make the goal, it is smaller and fewer facts are near.
    fn proves_by_cases(&mut self, names: &mut Names, facts: &Facts, goal: &Term, splits: u32) -> bool {
        let Some(selector) = last_join(goal).filter(|_| splits > 0) else {
            let holds = |part: &Term| facts.has(part) || self.implies(names, facts, part, Effort::Full, u64::MAX);
            return conjuncts(goal).iter().all(holds);
        };
        [true, false].map(Term::truth).into_iter().all(|value| {
            let mut facts = facts.clone();
            facts.follow(&Term::variable(selector).equals(&value));
            let goal = substitute(std::slice::from_ref(goal), &mut |own| (own == selector).then(|| value.clone()));
            self.follows_by_form(&facts, &goal[0]) || self.proves_by_cases(names, &facts, &goal[0], splits - 1)
        })
    }

    /// Whether the facts contradict each other, where `suspects` are among them.
    pub fn is_impossible(&mut self, names: &mut Names, facts: &Facts, suspects: &[Term], effort: Effort) -> bool {
        self.follows_by_form(facts, &Term::truth(false))
            || self.refutes(names, facts, suspects, suspects.to_vec(), effort, IMPOSSIBILITY_CONFLICTS)
    }

    fn implies(&mut self, names: &mut Names, facts: &Facts, goal: &Term, effort: Effort, conflicts: u64) -> bool {
        let claims = [goal.not()];
        self.refutes(names, facts, &claims, given(facts, &claims), effort, conflicts)
    }

    /// Whether the claims, put as `question`, cannot hold with the facts. No call of the solver gets more `conflicts`.
    fn refutes(
        &mut self,
        names: &mut Names,
        facts: &Facts,
        claims: &[Term],
        mut question: Vec<Term>,
        effort: Effort,
        conflicts: u64,
    ) -> bool {
        let mut pool = Pool::new(names, facts, &self.axioms, &question);
        let (equal, whole) = (equalities(pool.unguarded()), exact_shifts(pool.unguarded()));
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
        let mut stated: FxHashMap<usize, Term> = FxHashMap::default();
        let canonical = |own: &Variable| equal.get(own).map_or(Some(*own), Term::as_variable);
        self.solver.set_effort(Some(conflicts.min(effort.conflicts())));
        self.solver.try_arithmetic(effort.arithmetic_rounds());
        // By variable, the round that brought it into the question.
        let mut known: FxHashMap<Variable, usize> = FxHashMap::default();
        for claim in claims {
            known.extend(names.variables(claim).iter().filter_map(canonical).map(|own| (own, 0)));
        }
        let mut widenings = if effort == Effort::Full { 0..WIDENINGS } else { 0..0 };
        for round in 0..effort.rounds() {
            let model = match self.solver.check(&question) {
                Answer::Unsat => return true,
                Answer::Unknown if round > 0 => return false,
                Answer::Unknown => None,
                Answer::Sat(model) => Some(model),
            };
            for claim in &question {
                names.variables(claim).iter().for_each(|own| _ = known.entry(*own).or_insert(round));
            }
            let of_variable = |own: Variable| match known.get(&own) {
                Some(round) => Some(Distance { new: 0, round: Some(*round) }),
                // The bounds of an object are dear to reason about, and seldom bear on anything else.
                None if names.is_extent(own) && effort != Effort::Full => None,
                None => Some(Distance { new: if names.is_extent(own) { EXTENT_DISTANCE } else { 1 }, round: None }),
            };
            let mut near = pool.nearest(|variables| {
                let mut each = variables.iter().filter_map(canonical).map(of_variable);
                each.try_fold(Distance::default(), |sum, one| Some(sum.and(one?)))
            });
            // A claim that is hard to satisfy by itself may plainly conflict with the facts about its own variables.
            let Some(model) = model else {
                near.retain(|(new, _)| *new == 0);
                for (_, at) in near.into_iter().take(CLOSED_FACTS_IN_A_ROUND) {
                    question.push(simplified(names, &pool.get(at)));
                    pool.remove(at);
                }
                continue;
            };
            let (mut candidates, mut broken) = (Vec::<Term>::new(), Vec::<usize>::new());
            for page in near.chunks(CANDIDATES).take(effort.pages()) {
                let state = |(_, at): &(u32, usize)| {
                    stated.entry(*at).or_insert_with(|| simplified(names, &pool.get(*at))).clone()
                };
                let (first, facts): (usize, Vec<Term>) = (candidates.len(), page.iter().map(state).collect());
                broken.extend(
                    (first..).zip(model.evaluate_all(&facts)).filter(|(_, holds)| !holds.is_true()).map(|(at, _)| at),
                );
                candidates.extend(facts);
                if !broken.is_empty() {
                    break;
                }
            }
            near.truncate(candidates.len());
            let Some(&nearest) = broken.first() else {
                if effort != Effort::Light {
                    let facts = [&question[claims.len()..], &candidates].concat();
                    let instances = broken_instances(names, &question, &facts, &model);
                    if !instances.is_empty() {
                        question.extend(instances);
                        continue;
                    }
                }
                // A fact may hold only by a value of its other variables that further facts rule out.
                let count = known.len();
                for candidate in &candidates {
                    names.variables(candidate).iter().for_each(|own| _ = known.entry(*own).or_insert(round + 1));
                }
                if known.len() > count && widenings.next().is_some() { continue } else { return false }
            };
            // Facts that bring no new variable cost little, so they all come before any that does.
            let is_closed = near[nearest].0 == 0;
            let chosen: Vec<usize> = match is_closed {
                true => (0..near.len())
                    .filter(|at| near[*at].0 == 0)
                    .take(CLOSED_FACTS_IN_A_ROUND)
                    .chain([nearest])
                    .collect(),
                false => broken.into_iter().take(FACTS_IN_A_ROUND).collect(),
            };
            question.extend(chosen.iter().map(|at| candidates[*at].clone()));
            chosen.iter().for_each(|at| pool.remove(near[*at].1));
        }
        false
    }
}

/// The variable that tells apart the ways which were joined last to make the goal.
fn last_join(goal: &Term) -> Option<Variable> {
    let selector = |term: &Term| term.as_select()?.0.as_variable().filter(|own| !own.is_element());
    subterms_where(std::slice::from_ref(goal), |_| true).into_iter().rev().find_map(selector)
}

/// The claims, with the conditions in them that are facts filled in.
fn given(facts: &Facts, claims: &[Term]) -> Vec<Term> {
    let fill = |term: &Term, operands: &[&Term]| match term.width() == 1 && term.op() != Op::Not {
        true if facts.contains(term) => Term::truth(true),
        true if facts.contains(&term.not()) => Term::truth(false),
        _ => term.with_operands(operands),
    };
    rewrite(claims, |_| true, fill)
}

/// The variables that the facts make equal to a constant or to an older variable.
fn equalities<'t>(facts: impl Iterator<Item = &'t Term>) -> FxHashMap<Variable, Term> {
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
fn exact_shifts<'t>(facts: impl Iterator<Item = &'t Term>) -> FxHashMap<Term, Term> {
    let shifted = |fact: &Term| {
        let (Op::Equals, [low, zero]) = fact.parts() else { return None };
        let (Op::Extract(0), [whole]) = low.parts() else { return None };
        // An aligned address is a variable, and is not shifted.
        (zero.is_false() && whole.op() == Op::Sub)
            .then(|| (whole.extract(low.width(), whole.width() - low.width()).concat(zero), whole.clone()))
    };
    facts.filter_map(shifted).collect()
}
