//! The search for a model by SAT, saying more about the opaque operations after each false solution.
//!
//! Everything added on the way is true of the real operations, so that no solution means none at all.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::algebra;
use super::blast::Blaster;
use super::gates::Wire;
use super::lower::lower;
use super::opaque::{Application, Expense, expense};
use super::sat::Instance;
use super::{Answer, GaveUp};
use crate::budget::Budget;
use crate::domain::{BitVec, Bits, Model, Op, Term};

/// Up to this many uses of a function are related pair by pair from the start.
const EAGER_APPLICATIONS: usize = 8;
/// After this many conflicts a question gets a solver of its own, which can simplify by its conditions.
const SHARED_CONFLICTS: u64 = 1000;
/// Gates left from earlier questions that the shared solver may carry along.
const SPARE_GATES: usize = 10_000;
/// After this many rounds of building circuits one by one, all are built.
const PATIENT_ROUNDS: u32 = 6;
/// So many false solutions are only told the right results at their own operands, before any circuit is built.
const POINTWISE_ROUNDS: u32 = 2;

/// What is kept from one question to the next.
#[derive(Default)]
pub struct Circuitry {
    blaster: Blaster,
    shared: Instance,
}

impl Circuitry {
    pub fn solve(&mut self, conditions: &[Term], effort: Option<u64>, budget: Budget) -> Answer {
        if self.blaster.is_crowded() {
            *self = Self::default();
        }
        self.blaster.budget = budget;
        Search::new(self, effort, budget).run(conditions).unwrap_or(Answer::Unknown)
    }
}

struct Search<'a> {
    blaster: &'a mut Blaster,
    shared: &'a mut Instance,
    own: Option<Instance>,
    effort: Option<u64>,
    budget: Budget,
    conditions: Vec<Wire>,
    lemmas: Vec<Wire>,
    /// How many of the lemmas the current solver has.
    lemmas_asserted: usize,
    /// Wires whose values are read from a solution.
    watched: Vec<Wire>,
    seen: FxHashSet<Term>,
    stated: FxHashSet<Term>,
    variables: Vec<Term>,
    /// The uses of each opaque function.
    functions: indexmap::IndexMap<(Op, u32, u32), Vec<Rc<Application>>>,
    defined: FxHashSet<Term>,
    rounds: u32,
    pointwise_rounds: u32,
}

impl<'a> Search<'a> {
    fn new(circuitry: &'a mut Circuitry, effort: Option<u64>, budget: Budget) -> Self {
        Self {
            blaster: &mut circuitry.blaster,
            shared: &mut circuitry.shared,
            own: None,
            effort,
            budget,
            conditions: Vec::new(),
            lemmas: Vec::new(),
            lemmas_asserted: 0,
            watched: Vec::new(),
            seen: FxHashSet::default(),
            stated: FxHashSet::default(),
            variables: Vec::new(),
            functions: Default::default(),
            defined: FxHashSet::default(),
            rounds: 0,
            pointwise_rounds: 0,
        }
    }

    fn run(mut self, conditions: &[Term]) -> Result<Answer, GaveUp> {
        let mut lemmas = Vec::new();
        for condition in conditions {
            let wire = self.take(condition, &mut lemmas)?;
            self.conditions.push(wire);
        }
        self.add_lemmas(lemmas)?;
        let needed = || self.blaster.gates.cone_size(&[&self.conditions[..], &self.lemmas].concat());
        if self.shared.size() > SPARE_GATES && self.shared.size() > SPARE_GATES + 3 * needed() {
            *self.shared = Instance::default();
        }
        while self.has_solution()? {
            let model = self.model();
            if model.evaluate_all(conditions).iter().all(BitVec::is_true) {
                return Ok(Answer::Sat(model));
            }
            let mut broken = self.broken_congruences();
            if broken.is_empty() && self.pointwise_rounds < POINTWISE_ROUNDS {
                self.pointwise_rounds += 1;
                broken = self.corrections();
            }
            if broken.is_empty() { self.define_wrong_results()? } else { self.add_lemmas(broken)? }
        }
        Ok(Answer::Unsat)
    }

    /// A condition's wire. What should be said of the opaque operations in it goes to `lemmas`.
    fn take(&mut self, condition: &Term, lemmas: &mut Vec<Term>) -> Result<Wire, GaveUp> {
        let wire = self.blaster.blast(condition)?[0];
        let mut pending = vec![condition.clone()];
        while let Some(term) = pending.pop() {
            if term.is_constant() || !self.seen.insert(term.clone()) {
                continue;
            }
            pending.extend_from_slice(self.blaster.sources(&term));
            if term.as_variable().is_some() {
                self.variables.push(term);
            } else if expense(&term).is_some() {
                let application = self.blaster.application(&term);
                for watched in term.operands().iter().chain(&application.arguments).chain([&term, &application.result])
                {
                    self.watched.extend_from_slice(&self.blaster.blast(watched)?);
                }
                self.lemmas.push(self.blaster.within_range(&term));
                lemmas.extend_from_slice(&application.lemmas);
                lemmas.extend(self.across_widths(&term));
                let others = self.functions.entry(application.signature()).or_default();
                if others.len() < EAGER_APPLICATIONS {
                    lemmas.extend(others.iter().map(|other| application.congruence(other)));
                }
                others.push(application);
            }
        }
        Ok(wire)
    }

    /// Lemmas that tie an operation to its uses at other widths.
    fn across_widths(&self, term: &Term) -> Vec<Term> {
        let mut lemmas = Vec::new();
        for (&(op, width, _), others) in &self.functions {
            if op == term.op() && width < term.width() {
                lemmas.extend(algebra::narrowing(term, width));
            } else if op == term.op()
                && width > term.width()
                && !self.functions.contains_key(&(op, term.width(), term.width()))
            {
                lemmas.extend(others.iter().filter_map(|wide| algebra::narrowing(&wide.term, term.width())));
            }
        }
        lemmas
    }

    fn add_lemmas(&mut self, mut lemmas: Vec<Term>) -> Result<(), GaveUp> {
        while let Some(lemma) = lemmas.pop() {
            let wire = self.take(&lemma, &mut lemmas)?;
            self.lemmas.push(wire);
            self.stated.insert(lemma);
        }
        Ok(())
    }

    fn has_solution(&mut self) -> Result<bool, GaveUp> {
        let is_shared = self.own.is_none();
        let instance = self.own.as_mut().unwrap_or(self.shared);
        let new_lemmas = &self.lemmas[self.lemmas_asserted..];
        for wires in [&self.conditions[..], new_lemmas, &self.watched] {
            instance.include(&self.blaster.gates, wires, self.budget)?;
        }
        instance.assert(new_lemmas);
        self.lemmas_asserted = self.lemmas.len();
        if !is_shared {
            instance.assert(&self.conditions);
            return instance.solve(&[], self.effort, self.budget).ok_or(GaveUp);
        }
        let conflicts = self.effort.unwrap_or(u64::MAX).min(SHARED_CONFLICTS);
        match instance.solve(&self.conditions, Some(conflicts), self.budget) {
            Some(answer) => Ok(answer),
            None if self.effort == Some(conflicts) => Err(GaveUp),
            None => {
                (self.own, self.lemmas_asserted) = (Some(Instance::strong()), 0);
                self.has_solution()
            }
        }
    }

    /// In the solution just found.
    fn value(&self, term: &Term) -> BitVec {
        let instance = self.own.as_ref().unwrap_or(self.shared);
        let byte = |wires: &[Wire]| wires.iter().rfold(0, |byte, &wire| byte << 1 | u8::from(instance.value(wire)));
        BitVec::from_le_bytes(term.width(), &self.blaster.wires_of(term).chunks(8).map(byte).collect::<Vec<_>>())
    }

    fn values(&self, terms: &[Term]) -> Vec<BitVec> {
        terms.iter().map(|term| self.value(term)).collect()
    }

    fn opaque_terms(&self) -> impl Iterator<Item = &Term> {
        self.functions.values().flatten().map(|application| &application.term)
    }

    fn model(&self) -> Model {
        let mut model = Model::default();
        for leaf in self.variables.iter().chain(self.opaque_terms().filter(|term| term.as_input().is_some())) {
            model.assign(leaf, &self.values(leaf.operands()).iter().collect::<Vec<_>>(), || self.value(leaf));
        }
        model
    }

    /// Lemmas against each function that the solution gives two results for the same arguments.
    fn broken_congruences(&self) -> Vec<Term> {
        let mut lemmas = Vec::new();
        for applications in self.functions.values() {
            let mut first_with = FxHashMap::default();
            for application in applications {
                let mut arguments = self.values(&application.arguments);
                if application.term.op().commutes() {
                    arguments[..2].sort();
                }
                let first = *first_with.entry(arguments).or_insert(application);
                if self.value(&first.result) != self.value(&application.result) {
                    lemmas.push(application.congruence(first));
                }
            }
        }
        // Simplification can weaken a lemma by what it knows of the real operations. Stating it again is no use.
        lemmas.retain(|lemma| !self.stated.contains(lemma));
        lemmas
    }

    /// What the operation really gives for its operands in the solution, if the solution has another result.
    fn right_result(&self, term: &Term) -> Option<Term> {
        let operands = self.values(term.operands()).into_iter().map(Term::from).collect::<Vec<_>>();
        Some(term.with_operands(&operands.iter().collect::<Vec<_>>())).filter(|right| *right != self.value(term).into())
    }

    /// The operations that have a circuit, which has not been built.
    fn undefined_terms(&self) -> impl Iterator<Item = &Term> {
        self.opaque_terms()
            .filter(|&term| expense(term) != Some(Expense::Uninterpreted) && !self.defined.contains(term))
    }

    fn corrections(&self) -> Vec<Term> {
        let correction = |term: &Term| {
            let pinned = term.operands().iter().map(|operand| operand.equals(&self.value(operand).into()));
            let lemma = term.equals(&self.right_result(term)?);
            Some(pinned.fold(lemma, |lemma, pin| pin.implies(&lemma)))
        };
        self.undefined_terms().filter_map(correction).collect()
    }

    /// Builds the cheapest circuits among those that the solution disagrees with.
    fn define_wrong_results(&mut self) -> Result<(), GaveUp> {
        self.rounds += 1;
        let mut candidates: Vec<_> = self
            .undefined_terms()
            .filter(|term| self.rounds > PATIENT_ROUNDS || self.right_result(term).is_some())
            .cloned()
            .collect();
        let cheapest = candidates.iter().map(expense).min().ok_or(GaveUp)?;
        candidates.retain(|term| expense(term) == cheapest);
        for term in candidates {
            match lower(&term) {
                Some(circuit) => self.add_lemmas(vec![term.equals(&circuit)])?,
                None => self.lemmas.push(self.blaster.definition(&term)?),
            }
            self.defined.insert(term);
        }
        Ok(())
    }
}
