//! The front door: splits a question into independent parts, and tries each from cheap to dear.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::probe::Probe;
use super::search::Circuitry;
use super::{Answer, arithmetic, exhaust, exhaust_cost};
use crate::budget::{Budget, Limit};
use crate::domain::{Bits, Model, Op, Term, subterms_where};

const RECENT_MODELS: usize = 3;
/// Terms and symbols that the caches may refer to before they are emptied.
const MAX_CACHED: usize = 200_000;
/// An enumeration this short beats building a circuit.
const QUICK_ENUMERATION: Duration = Duration::from_micros(500);
const LONGEST_ENUMERATION: Duration = Duration::from_secs(30);
/// About how long a conflict takes, to weigh SAT against enumeration without reading a clock.
const CONFLICT: Duration = Duration::from_micros(100);

#[derive(Default)]
pub struct Solver {
    budget: Budget,
    effort: Option<u64>,
    /// How many rounds linear arithmetic gets, before any circuit is built.
    arithmetic_rounds: u64,
    calls: u64,
    /// The latest first.
    recent: VecDeque<Model>,
    /// The variables and inputs in each conjunct.
    symbols: FxHashMap<Term, Rc<[Op]>>,
    answers: FxHashMap<Vec<Term>, Answer>,
    /// With the effort that was not enough.
    too_hard: FxHashMap<Vec<Term>, u64>,
    cached: usize,
    circuitry: Option<Box<Circuitry>>,
}

impl Solver {
    pub fn new(budget: Budget) -> Self {
        Self { budget, ..Self::default() }
    }

    pub fn budget(&self) -> Budget {
        self.budget
    }

    pub fn set_budget(&mut self, budget: Budget) {
        self.budget = budget;
    }

    /// Caps the conflicts in each call of the SAT solver. Unlike a limit on time, it gives the same answers in every run.
    pub fn set_effort(&mut self, conflicts: Option<u64>) {
        self.effort = conflicts;
    }

    /// For questions that are mostly about sums and order.
    pub fn try_arithmetic(&mut self, rounds: u64) {
        self.arithmetic_rounds = rounds;
    }

    /// Why an answer was `Unknown`.
    pub fn limit(&self) -> Limit {
        self.budget.check_time().err().unwrap_or(Limit::Solver)
    }

    /// How many times [`Self::check`] has been called.
    #[cfg(test)]
    pub fn calls(&self) -> u64 {
        self.calls
    }

    /// Whether the conditions, each of width 1, can all hold.
    pub fn check(&mut self, conditions: &[Term]) -> Answer {
        self.calls += 1;
        let Some(conjuncts) = conjuncts(conditions) else { return Answer::Unsat };
        if self.cached > MAX_CACHED {
            (self.symbols, self.answers, self.too_hard, self.cached) = Default::default();
        }
        let mut whole = Some(Model::default());
        for part in self.independent_parts(conjuncts) {
            match (self.answer(part), &mut whole) {
                (Answer::Unsat, _) => return Answer::Unsat,
                (Answer::Sat(model), Some(whole)) => {
                    whole.variables.extend(model.variables);
                    whole.inputs.extend(model.inputs);
                }
                _ => whole = None,
            }
        }
        let Some(model) = whole else { return Answer::Unknown };
        if !self.recent.contains(&model) {
            self.recent.truncate(RECENT_MODELS - 1);
            self.recent.push_front(model.clone());
        }
        Answer::Sat(model)
    }

    fn symbols_of(&mut self, conjunct: &Term) -> Rc<[Op]> {
        let symbols = self.symbols.entry(conjunct.clone()).or_insert_with(|| {
            let terms = subterms_where(std::slice::from_ref(conjunct), |_| true);
            let ops = terms.iter().map(|term| term.op());
            let symbols: Rc<[Op]> = ops.filter(|op| matches!(op, Op::Variable(_) | Op::Input(_))).collect();
            self.cached += 1 + symbols.len();
            symbols
        });
        symbols.clone()
    }

    /// Groups that share no variable or input. That of the last conjunct, the likeliest to fail, comes first.
    fn independent_parts(&mut self, conjuncts: Vec<Term>) -> Vec<Vec<Term>> {
        let mut leaders: Vec<usize> = (0..conjuncts.len()).collect();
        let find = |leaders: &mut [usize], mut at: usize| {
            while leaders[at] != at {
                leaders[at] = leaders[leaders[at]];
                at = leaders[at];
            }
            at
        };
        let mut first_use = FxHashMap::default();
        for (index, conjunct) in conjuncts.iter().enumerate() {
            for &symbol in self.symbols_of(conjunct).iter() {
                let earlier = find(&mut leaders, *first_use.entry(symbol).or_insert(index));
                leaders[earlier] = index;
            }
        }
        let mut parts: IndexMap<usize, Vec<Term>> = IndexMap::new();
        for (index, conjunct) in conjuncts.into_iter().enumerate().rev() {
            parts.entry(find(&mut leaders, index)).or_default().push(conjunct);
        }
        parts.into_values().collect()
    }

    fn answer(&mut self, part: Vec<Term>) -> Answer {
        if let Some(answer) = self.answers.get(&part) {
            return answer.clone();
        }
        if self.effort.is_some_and(|effort| self.too_hard.get(&part).is_some_and(|spent| effort <= *spent)) {
            return Answer::Unknown;
        }
        let answer = self.decide(&part);
        self.cached += part.len();
        if answer != Answer::Unknown {
            self.answers.insert(part, answer.clone());
        } else if let Some(effort) = self.effort.filter(|_| !self.budget.is_late()) {
            self.too_hard.insert(part, effort);
        }
        answer
    }

    fn decide(&mut self, part: &[Term]) -> Answer {
        if self.budget.is_late() {
            return Answer::Unknown;
        }
        let (mut probe, zeros) = (Probe::new(part), Model::default());
        if let Some(model) = [&zeros].into_iter().chain(&self.recent).find_map(|model| probe.confirm(model)) {
            return Answer::Sat(model);
        }
        let cost = exhaust_cost(part);
        let answer = if cost.is_some_and(|cost| cost <= QUICK_ENUMERATION) && !part.iter().any(Term::has_transcendental)
        {
            exhaust(part, 1, self.budget)
        } else {
            let near = self.recent.front().unwrap_or(&zeros);
            let found = probe.repair(near).or_else(|| probe.guess(near));
            found.map_or_else(|| self.search(part, cost), Answer::Sat)
        };
        if let Answer::Sat(model) = answer { Answer::Sat(probe.prefer_zeros(model)) } else { answer }
    }

    /// By SAT, for a part of the time that an enumeration would take if there is room for one.
    fn search(&mut self, part: &[Term], enumeration: Option<Duration>) -> Answer {
        if self.arithmetic_rounds > 0 {
            let mended = |near: Option<Model>| Probe::new(part).repair(&near?).map(Answer::Sat);
            if let Some(answer) = arithmetic::solve(part, self.arithmetic_rounds, self.budget).map_or_else(mended, Some)
            {
                return answer;
            }
        }
        let as_conflicts = |time: Duration| (time.as_micros() / CONFLICT.as_micros()) as u64;
        let enumeration = enumeration.filter(|&cost| {
            cost <= LONGEST_ENUMERATION
                && self.effort.is_none_or(|effort| as_conflicts(cost) <= effort)
                && self.budget.has_time_for(cost)
        });
        let effort = enumeration.map(|cost| as_conflicts(cost) / 4 + 50).or(self.effort);
        match self.circuitry.get_or_insert_default().solve(part, effort, self.budget) {
            Answer::Unknown if enumeration.is_some() => exhaust(part, 1, self.budget),
            answer => answer,
        }
    }
}

/// The conditions with conjunctions opened and repeats dropped, or `None` if they plainly conflict.
fn conjuncts(conditions: &[Term]) -> Option<Vec<Term>> {
    let (mut conjuncts, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending: Vec<_> = conditions.iter().rev().collect();
    while let Some(condition) = pending.pop() {
        debug_assert_eq!(condition.width(), 1);
        match condition.parts() {
            _ if condition.is_false() => return None,
            _ if condition.is_true() || !seen.insert(condition) => {}
            (Op::And, parts) => pending.extend(parts),
            _ => conjuncts.push(condition.clone()),
        }
    }
    let is_refuted = |conjunct: &Term| matches!(conjunct.parts(), (Op::Not, [opposite]) if seen.contains(opposite));
    (!conjuncts.iter().any(is_refuted)).then_some(conjuncts)
}
