//! What is known at a point of a proof.
//!
//! The facts of a branch that has been joined are kept together under its condition, so a join costs only what the
//! branch has added. They count as plain facts again wherever that condition is known, as it is once AFTER follows.

use std::cell::OnceCell;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::domain::{Bits, Op, Term};
use crate::solver::{Formula, Skeleton};

/// Conditions that hold for all elements of their sets.
#[derive(Clone, Default)]
pub struct Facts {
    plain: IndexMap<Term, Source, FxBuildHasher>,
    branches: Vec<Held>,
    pub is_contradictory: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Stated,
    /// It was taken out of a branch, which still has it.
    Opened,
}

/// What holds if the guard does.
pub struct Branch {
    pub guard: Term,
    pub facts: Vec<Term>,
    pub branches: Vec<Rc<Branch>>,
    formula: OnceCell<Formula>,
}

#[derive(Clone)]
struct Held {
    branch: Rc<Branch>,
    source: Source,
    is_open: bool,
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
        conjuncts(fact).into_iter().for_each(|part| self.insert(part, Source::Stated));
    }

    fn insert(&mut self, fact: Term, source: Source) {
        self.is_contradictory |= fact.is_false() || self.contains(&fact.not());
        self.plain.entry(fact).or_insert(source);
    }

    /// Adds the condition of a way that is taken, and opens the branches that went that way.
    pub fn follow(&mut self, condition: &Term) {
        self.add(condition);
        let mut index = 0;
        while let Some(held) = self.branches.get(index) {
            if !held.is_open && self.has(&held.branch.guard) {
                let branch = held.branch.clone();
                self.branches[index].is_open = true;
                branch.facts.iter().for_each(|fact| self.insert(fact.clone(), Source::Opened));
                let inner =
                    |branch: &Rc<Branch>| Held { branch: branch.clone(), source: Source::Opened, is_open: false };
                self.branches.extend(branch.branches.iter().map(inner));
            }
            index += 1;
        }
    }

    pub fn contains(&self, fact: &Term) -> bool {
        self.plain.contains_key(fact)
    }

    pub fn has(&self, goal: &Term) -> bool {
        match goal.parts() {
            _ if goal.is_true() || self.contains(goal) => true,
            (Op::And, parts) => parts.iter().all(|part| self.has(part)),
            (Op::Not, [inner]) if inner.op() == Op::And => {
                inner.operands().iter().any(|part| self.contains(&part.not()))
            }
            _ => false,
        }
    }

    /// Those under no guard, the latest first.
    pub fn plain(&self) -> impl Iterator<Item = &Term> {
        self.plain.keys().rev()
    }

    /// The others, the latest first.
    pub fn closed_branches(&self) -> impl Iterator<Item = &Branch> {
        self.branches.iter().rev().filter(|held| !held.is_open).map(|held| &*held.branch)
    }

    /// All of them. A branch keeps its formula, so a proof has one skeleton.
    pub fn formulas(&self, skeleton: &mut Skeleton) -> Vec<Formula> {
        let mut all: Vec<Formula> = self.plain.keys().map(|fact| skeleton.formula(fact)).collect();
        all.extend(self.closed_branches().map(|branch| branch.formula(skeleton)));
        all
    }

    /// What is known where `selector` says whether these facts hold or the others.
    pub fn merge(&mut self, selector: &Term, mut other: Self) {
        let facts = self.plain.keys().zip(other.plain.keys()).take_while(|(own, other)| own == other).count();
        let is_same = |(own, other): &(&Held, &Held)| Rc::ptr_eq(&own.branch, &other.branch);
        let branches = self.branches.iter().zip(&other.branches).take_while(is_same).count();
        self.branches
            .iter_mut()
            .zip(&other.branches)
            .take(branches)
            .for_each(|(own, other)| own.is_open &= other.is_open);
        let [own, other] = [&mut *self, &mut other].map(|all| Self {
            plain: all.plain.split_off(facts),
            branches: all.branches.split_off(branches),
            is_contradictory: false,
        });
        for (fact, source) in own.plain.iter().filter(|(fact, _)| other.contains(fact)) {
            self.insert(fact.clone(), if other.plain[fact] == *source { *source } else { Source::Stated });
        }
        for held in &own.branches {
            let both =
                other.find(&held.branch).map(|same| Held { is_open: held.is_open && same.is_open, ..held.clone() });
            self.branches.extend(both);
        }
        self.branches.extend(own.apart_from(&other, selector.clone()));
        self.branches.extend(other.apart_from(&own, selector.not()));
    }

    fn find(&self, branch: &Rc<Branch>) -> Option<&Held> {
        self.branches.iter().find(|own| Rc::ptr_eq(&own.branch, branch))
    }

    /// What only these state, as a branch.
    fn apart_from(&self, other: &Self, guard: Term) -> Option<Held> {
        let is_new =
            |(fact, source): &(&Term, &Source)| **source == Source::Stated && !other.contains(fact) && **fact != guard;
        let facts: Vec<Term> = self.plain.iter().filter(is_new).map(|(fact, _)| fact.clone()).collect();
        let stated =
            self.branches.iter().filter(|own| own.source == Source::Stated && other.find(&own.branch).is_none());
        let branches: Vec<Rc<Branch>> = stated.map(|own| own.branch.clone()).collect();
        (!facts.is_empty() || !branches.is_empty()).then(|| Held {
            branch: Rc::new(Branch { guard, facts, branches, formula: OnceCell::new() }),
            source: Source::Stated,
            is_open: false,
        })
    }
}

impl Branch {
    fn formula(&self, skeleton: &mut Skeleton) -> Formula {
        *self.formula.get_or_init(|| {
            let mut parts: Vec<Formula> = self.facts.iter().map(|fact| skeleton.formula(fact)).collect();
            parts.extend(self.branches.iter().map(|branch| branch.formula(skeleton)));
            skeleton.implication(&self.guard, &parts)
        })
    }
}
