//! Questions about sums and order, such as whether an address is in bounds, as linear arithmetic on integers.
//!
//! Circuits make a chain of three 64-bit comparisons a hard problem. Here SAT picks the comparisons that hold, and the
//! simplex method says which of those conflict. What is not linear is left open, so a solution is checked by evaluation.

mod encode;
mod problem;
mod simplex;
mod sum;

use self::encode::Encoder;
use self::problem::{Meaning, Problem, Span};
use self::simplex::End;
use self::sum::Column;
use super::gates::{Gate, Wire};
use super::opaque::Application;
use super::sat::Instance;
use super::{Answer, GaveUp};
use crate::budget::Budget;
use crate::domain::{BitVec, Bits, Model, Term};

/// The encoding recurses.
const MAX_DEPTH: u32 = 200;
/// An unknown with more values is *wide*. Splitting those one value at a time seldom ends.
const FEW_VALUES: i128 = 64;
/// On average, in the units of the simplex.
const WORK_IN_A_ROUND: u64 = 4_000;
/// That many are allowed, and one more for each so many rounds.
const WIDE_SPLITS: (u64, u64) = (12, 40);
/// With how many earlier uses of its function a use is compared.
const MAX_ALIKE: usize = 8;

/// It gives up after so many `rounds`, each of which finds a conflict or makes a split. It then may have a near miss.
pub fn solve(conditions: &[Term], rounds: u64, budget: Budget) -> Result<Answer, Option<Model>> {
    if conditions.iter().any(|condition| condition.depth() > MAX_DEPTH) {
        return Err(None);
    }
    let mut search = Search { wide_splits_left: WIDE_SPLITS.0 + rounds / WIDE_SPLITS.1, ..Search::default() };
    search.run(conditions, rounds, budget).map_err(|GaveUp| search.model(&search.used).ok())
}

#[derive(Default)]
struct Search {
    encoder: Encoder,
    instance: Instance,
    roots: Vec<Wire>,
    wide_splits_left: u64,
    /// By column, whether the last solution rested on it.
    used: Vec<bool>,
    /// How many of the opaque terms have been compared with the earlier ones.
    compared: usize,
}

impl Search {
    fn run(&mut self, conditions: &[Term], rounds: u64, budget: Budget) -> Result<Answer, GaveUp> {
        self.encoder.problem.watched.push(Wire::TRUE);
        conditions.iter().try_for_each(|condition| self.require(condition))?;
        for _ in 0..rounds {
            let problem = &mut self.encoder.problem;
            self.instance.include(&problem.gates, &std::mem::take(&mut problem.watched), budget)?;
            problem.clauses.drain(..).for_each(|clause| self.instance.assert_any(&clause));
            if !self.instance.solve(&[], Some(rounds), budget).ok_or(GaveUp)? {
                return Ok(Answer::Unsat);
            }
            let columns = Justification::of(&self.roots, problem, &self.instance);
            self.used.clone_from(&columns);
            if let Some(reasons) = problem.simplex.conflict(rounds * WORK_IN_A_ROUND)? {
                problem.clauses.push(reasons.into_iter().map(|reason| !reason).collect());
            } else if !self.split(&columns)? && !self.encoder.open_choices(&columns)? {
                let model = self.model(&columns)?;
                if model.evaluate_all(conditions).iter().all(BitVec::is_true) {
                    return Ok(Answer::Sat(model));
                }
                self.require_congruence()?;
            }
        }
        Err(GaveUp)
    }

    fn require(&mut self, condition: &Term) -> Result<(), GaveUp> {
        let wire = self.encoder.condition(condition)?;
        self.roots.push(wire);
        self.encoder.problem.watched.push(wire);
        self.encoder.problem.clauses.push(vec![wire]);
        Ok(())
    }

    /// Rules out the fraction that the solution has for an unknown, if it has any.
    fn split(&mut self, is_used: &[bool]) -> Result<bool, GaveUp> {
        let (problem, mut fractions) = (&mut self.encoder.problem, Vec::new());
        for (column, unknown) in problem.unknowns.iter().enumerate().filter(|(column, _)| is_used[*column]) {
            if let Some((least, most)) = unknown.range
                && let (below, false) = problem.simplex.value(column)?
            {
                fractions.push((most - least, column, below));
            }
        }
        let Some((values, column, below)) = fractions.into_iter().min() else { return Ok(false) };
        self.wide_splits_left = self.wide_splits_left.checked_sub(u64::from(values > FEW_VALUES)).ok_or(GaveUp)?;
        let wire = problem.is_at_most(column, below);
        problem.unknowns[column].splits.push(wire);
        Ok(true)
    }

    fn model(&self, is_used: &[bool]) -> Result<Model, GaveUp> {
        let (Encoder { problem, opaque, flags, .. }, mut model) = (&self.encoder, Model::default());
        flags.iter().for_each(|(flag, wire)| _ = model.assign(flag, &[], || BitVec::truth(self.instance.value(*wire))));
        let mut leaves: Vec<_> = opaque.iter().filter(|(_, column)| is_used.get(*column) == Some(&true)).collect();
        leaves.retain(|(term, _)| term.as_variable().is_some() || term.as_input().is_some());
        leaves.sort_by_key(|(term, _)| term.depth());
        for (leaf, column) in leaves {
            let (value, arguments) = (problem.simplex.value(*column)?.0, model.evaluate_all(leaf.operands()));
            model.assign(leaf, &arguments.iter().collect::<Vec<_>>(), || BitVec::constant(leaf.width(), value as u128));
        }
        Ok(model)
    }

    /// Says that equal operands give equal results, unless that has been said.
    fn require_congruence(&mut self) -> Result<(), GaveUp> {
        let plain = |(term, _): &(Term, Column)| Application::plain(term);
        let all: Vec<Application> = self.encoder.opaque.iter().map(plain).collect();
        let roots = self.roots.len();
        for (index, own) in all.iter().enumerate().skip(self.compared).filter(|(_, own)| !own.arguments.is_empty()) {
            let is_alike = |other: &&Application| {
                other.signature() == own.signature() && other.arguments.len() == own.arguments.len()
            };
            for other in all[..index].iter().filter(is_alike).take(MAX_ALIKE) {
                self.require(&own.congruence(other))?;
            }
        }
        self.compared = all.len();
        if self.roots.len() > roots { Ok(()) } else { Err(GaveUp) }
    }
}

/// Gives the simplex just the limits that the truth of the roots rests on, in the solution that SAT has found.
struct Justification<'a> {
    problem: &'a mut Problem,
    instance: &'a Instance,
    wires: Vec<Wire>,
    columns: Vec<Column>,
}

impl Justification<'_> {
    /// By column, whether it is needed.
    fn of(roots: &[Wire], problem: &mut Problem, instance: &Instance) -> Vec<bool> {
        problem.simplex.clear_limits();
        let (mut gates, mut columns) = (vec![false; problem.gates.all().len()], vec![false; problem.unknowns.len()]);
        let mut this = Justification { problem, instance, wires: roots.to_vec(), columns: Vec::new() };
        loop {
            if let Some(wire) = this.wires.pop() {
                if !std::mem::replace(&mut gates[wire.gate()], true) {
                    this.gate(wire.gate(), &gates);
                }
            } else if let Some(column) = this.columns.pop() {
                if !std::mem::replace(&mut columns[column], true) {
                    this.column(column);
                }
            } else {
                return columns;
            }
        }
    }

    fn gate(&mut self, gate: usize, is_needed: &[bool]) {
        let holds = |wire: &Wire| self.instance.value(*wire);
        match (self.problem.gates.all()[gate], self.problem.tests.get(&gate)) {
            (_, Some(&(wire, column, limit))) => {
                match holds(&wire) {
                    true => self.problem.simplex.limit(column, End::Most, limit, wire),
                    false => self.problem.simplex.limit(column, End::Least, limit + 1, !wire),
                }
                self.columns.push(column);
            }
            (Gate::And(inputs), _) if !inputs.iter().all(holds) => {
                self.wires
                    .extend(inputs.into_iter().filter(|own| !holds(own)).min_by_key(|own| !is_needed[own.gate()]));
            }
            (Gate::Mux([condition, then, otherwise]), _) => {
                self.wires.extend([condition, if holds(&condition) { then } else { otherwise }]);
            }
            (other, _) => self.wires.extend(other.inputs()),
        }
    }

    fn column(&mut self, column: Column) {
        let unknown = &self.problem.unknowns[column];
        let range = unknown.range;
        self.wires.extend(&unknown.splits);
        match unknown.meaning {
            Meaning::Free => {}
            Meaning::Sum(ref sum) => self.columns.extend(sum.columns()),
            Meaning::Quotient(remainder) => self.confine(remainder, Wire::TRUE),
            Meaning::Choice(condition, [then, otherwise]) => {
                self.wires.push(condition);
                match self.instance.value(condition) {
                    true => self.confine(then, condition),
                    false => self.confine(otherwise, !condition),
                }
            }
        }
        range.into_iter().for_each(|range| self.confine((column, range), Wire::TRUE));
    }

    fn confine(&mut self, (column, (least, most)): Span, reason: Wire) {
        self.problem.simplex.limit(column, End::Least, least, reason);
        self.problem.simplex.limit(column, End::Most, most, reason);
        self.columns.push(column);
    }
}
