//! AFTER works out how many rounds an unrolled or vectorized loop makes before it starts, from what may be undef.
//!
//! What BEFORE's loop counts from and up to is taken to be well defined. That is a debt until BEFORE has left the loop.

use rustc_hash::FxHashSet;

use crate::compare::pair::Side;
use crate::compare::proof::simulation::Simulation;
use crate::compare::proof::simulation::graph::{Counter, Loop};
use crate::compare::proof::simulation::reasoner::Effort;
use crate::compare::proof::simulation::state::State;
use crate::compare::proof::simulation::values::{Data, Datum, rewritten};
use crate::domain::{Bits, Op, Term, rewrite};

impl Simulation<'_> {
    /// The sets that the count is a sum of, where BEFORE is about to enter a loop that AFTER has changed.
    pub fn parts_of_count(&mut self, state: &State) -> FxHashSet<Term> {
        let (graph, half) = (&self.graphs[0], &state[Side::Before]);
        let is_counted = |index: &usize| {
            self.plan.paced.contains(index)
                && self.has_to_end(*index)
                && self.heads.iter().all(|head| head.index != *index)
        };
        let tested = |own: &Loop| Some(graph.tested_by(own, *graph.tests(own).first()?));
        let registers =
            half.at.cut.filter(is_counted).and_then(|index| tested(&graph.loops[index])).into_iter().flatten();
        let values = registers.filter_map(|register| half.registers.get(&register)).flatten();
        let (mut pending, mut parts) = (values.map(|value| &value.bits).collect::<Vec<_>>(), FxHashSet::default());
        for term in &pending {
            let witness = self.names.witness_of(term);
            self.counting.extend(self.names.variables(&witness).iter());
        }
        while let Some(term) = pending.pop() {
            match term.parts() {
                _ if !term.has_element() => {}
                (Op::Add | Op::Sub | Op::Not | Op::Concat | Op::SExt, operands) => pending.extend(operands),
                _ => _ = parts.insert(term.clone()),
            }
        }
        parts
    }

    /// Whether it only asks how many rounds there are or have been. Left open, it leads to loops that are out of step.
    pub fn is_about_count(&mut self, condition: &Term) -> bool {
        !self.counting.is_empty()
            && self.names.variables(condition).iter().all(|own| own.width == 1 || self.counting.contains(own))
    }

    /// Gives a register of AFTER the witness for each of those parts.
    pub fn settle_count_in(&mut self, state: &mut State, register: u32) {
        let is_open = |value: &&Data| !self.count.is_empty() && value.iter().any(Datum::is_set);
        let Some(value) = state[Side::After].registers.get(&register).filter(is_open).cloned() else { return };
        let mut settle = |term: &Term, operands: &[&Term]| match self.count.contains(term) {
            true => self.owe_witness(state, term),
            false => term.with_operands(operands),
        };
        let mut value = rewritten(&value, |terms| rewrite(terms, Term::has_element, &mut settle));
        if let [only] = &mut value[..]
            && self.is_made_of_count(&only.bits)
        {
            only.bits = self.owe_witness(state, &only.bits);
        }
        state[Side::After].registers.insert(register, value);
    }

    /// Whether only AFTER has the term, and has made it of the same sets as the count, as it does out of an outer loop.
    fn is_made_of_count(&mut self, term: &Term) -> bool {
        let parts: Vec<Datum> = self.count.iter().cloned().map(Datum::number).collect();
        let [own, counted] = [&[Datum::number(term.clone())][..], &parts].map(|all| self.names.elements(all));
        !own.is_empty() && own == counted && !self.spellings.contains(term)
    }

    fn owe_witness(&mut self, state: &mut State, term: &Term) -> Term {
        let witness = self.names.witness_of(term);
        self.require(state, Side::After, &term.equals(&witness));
        witness
    }

    /// Tries the debts from before a loop where a side has just left it, before the ways join and add their guards.
    pub fn pay_for_count(&mut self, state: &mut State, older: &[Term], effort: Effort) {
        for debt in std::mem::take(&mut state.debts) {
            match older.contains(&debt) && self.proves(state, &debt, effort) {
                true => state.facts.add(&debt),
                false => state.debts.push(debt),
            }
        }
    }

    /// A counter that AFTER has worked out anew for the rounds that remain takes the terms of BEFORE's own.
    pub fn resume_counters(&mut self, state: &mut State) {
        if !self.counts_rounds(state) || !state[Side::Before].at.cut.is_some_and(|index| self.has_to_end(index)) {
            return;
        }
        let [old, new] = Side::BOTH.map(|side| {
            let graph = &self.graphs[side as usize];
            let counters = state[side].at.cut.into_iter().flat_map(|index| graph.counters(&graph.loops[index]));
            let value = |own: Counter| Some((own, state[side].registers.get(&own.register)?.first()?.clone()));
            counters.filter_map(value).collect::<Vec<_>>()
        });
        for (counter, value) in new.iter().filter(|(_, value)| old.iter().all(|(_, other)| other != value)) {
            let is_alike = |(other, its): &&(Counter, Datum)| {
                (other.is_pointer, other.step < 0, its.bits.width())
                    == (counter.is_pointer, counter.step < 0, value.bits.width())
            };
            for (_, other) in old.iter().filter(is_alike).filter(|_| !value.bits.is_constant()) {
                let other = self.objects.plain_datum(other);
                let is_same =
                    self.names.ways_to_allow(std::slice::from_ref(&other), std::slice::from_ref(value)).remove(0);
                if self.proves(state, &is_same, Effort::Likely) {
                    self.assume(state, &is_same);
                    state[Side::After].registers.insert(counter.register, Data::from_iter([other]));
                    break;
                }
            }
        }
    }
}
