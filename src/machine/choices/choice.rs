//! Choices, forks and UB: what the rules ask of the machine.

use super::chooser::{Need, Turn};
use super::undef::tests_undef;
use crate::budget::Limit;
use crate::domain::{BitVec, Bits, FloatFormat, Rounding, Term, Variable, VariableKind};
use crate::ir::Denormals;
use crate::machine::{ChoicePoint, Machine};
use crate::rules::float::Flushed;
use crate::rules::float::exception::ExceptionBehavior;
use crate::rules::{Approximation, Choice, Domain, Scalar, Semantics, Ub};
use crate::stop::{Step, Stop};

/// The supply of fresh variables.
#[derive(Clone, Default)]
pub struct Names {
    next: u32,
    /// How many choice points this step has come past.
    ordinal: u32,
}

impl Names {
    pub fn starting_at(next: u32) -> Self {
        Self { next, ordinal: 0 }
    }

    pub fn begin_step(&mut self) {
        self.ordinal = 0;
    }

    pub fn loose(&mut self, width: u32) -> Term {
        self.fresh(VariableKind::Loose, width)
    }

    pub fn fixed(&mut self, width: u32) -> Term {
        self.fresh(VariableKind::Fixed, width)
    }

    fn fresh(&mut self, kind: VariableKind, width: u32) -> Term {
        self.next = self.next.wrapping_add(1);
        Term::variable(Variable { kind, id: self.next, width })
    }
}

impl Machine<'_> {
    /// It is counted even if it is then not put to the chooser, so that a replay finds the others.
    pub(in crate::machine) fn next_point(&mut self, choice: Choice, width: u32) -> ChoicePoint {
        let ordinal = self.state.names.ordinal;
        self.state.names.ordinal += 1;
        ChoicePoint { choice, width, site: self.site(), step: self.state.steps, ordinal }
    }

    pub(in crate::machine) fn record_choice(&mut self, point: ChoicePoint, answer: &Term) {
        self.state.path.add_choice(point, answer, self.options.records_choices);
    }

    /// A choice between going on as usual and the alternative.
    pub(in crate::machine) fn chooses_alternative(&mut self, choice: Choice) -> Step<bool> {
        let answer = self.choose(choice, 1, &Term::truth(true))?;
        self.decide(&answer)
    }

    fn followed(&mut self, term: &Term, need: Need) -> Option<BitVec> {
        if !term.has_fixed() {
            return None;
        }
        // Steps on terms may be slow, and following one adds no condition to the path that would show it.
        self.clock_due = 0;
        let outermost = self.state.thread.frames().first().map_or(0, |frame| frame.pc);
        self.chooser.follow(term, Turn { need, site: self.site(), outermost, step: self.state.steps })
    }

    /// Follows one way of a condition that has no undef in it.
    pub(in crate::machine) fn decide(&mut self, condition: &Term) -> Step<bool> {
        if let Some(value) = self.followed(condition, Need::Way) {
            return Ok(value.is_true());
        }
        if let Some(known) = self.state.path.known(condition) {
            return Ok(known);
        }
        let holds = self.chooser.fork(self.solver, self.state.path.conditions(), condition)?;
        self.state.path.follow(condition, holds);
        Ok(holds)
    }

    /// Forks until a term with no undef in it has one value.
    pub(in crate::machine) fn concretize(&mut self, term: &Term) -> Step<BitVec> {
        if let Some(constant) = term.as_constant() {
            return Ok(constant.clone());
        }
        if let Some(value) = self.followed(term, Need::Number) {
            return Ok(value);
        }
        if term.has_input() && !self.decide(&term.ult(&term.like(2)).or(&Term::truth(term.width() == 1)))? {
            // Every value of an input would be a path of its own.
            return Err(Limit::Values.into());
        }
        self.chooser.expect_forks(term.width());
        let mut value = BitVec::zero(term.width());
        for bit in (0..term.width()).rev() {
            let set = self.decide(&term.extract(bit, 1))?;
            value = value.add(&value).or(&value.like(set.into()));
        }
        Ok(value)
    }
}

impl Domain for Machine<'_> {
    type Bits = Term;
    type Stop = Stop;

    fn semantics(&self) -> &Semantics {
        &self.options.semantics
    }

    fn ub_if(&mut self, condition: &Term, rule: Ub) -> Step {
        if condition.is_false() {
            return Ok(());
        }
        let condition = self.may(condition)?;
        let condition = self.followed(&condition, Need::Hazard).map_or(condition, Term::from);
        self.state.path.avoid(condition, rule, self.state.thread.site())
    }

    fn choose(&mut self, choice: Choice, width: u32, when: &Term) -> Step<Term> {
        self.choose_for(&[], choice, width, when)
    }

    fn choose_for(&mut self, operands: &[&Scalar<Term>], choice: Choice, width: u32, when: &Term) -> Step<Term> {
        let point = self.next_point(choice, width);
        if when.is_false() {
            return Ok(Term::zero(width));
        }
        let is_on_undef = self.any_varies(operands)?;
        if is_on_undef.is_true() {
            return Ok(self.state.names.loose(width));
        }
        let answer = self.chooser.choose(&point).map_or_else(|| self.state.names.fixed(width), Term::from);
        self.record_choice(point, &answer);
        Ok(if is_on_undef.is_false() { answer } else { is_on_undef.select(&self.state.names.loose(width), &answer) })
    }

    fn approximate(&mut self, operation: Approximation<Term>, result: Scalar<Term>) -> Step<Scalar<Term>> {
        Ok(self.loosen(operation, result))
    }

    fn avoids_disputes(&self) -> bool {
        self.options.floats.avoids_disputes && !self.world.as_ref().is_some_and(|world| world.is_symbolic())
    }

    fn varies(&self, bits: &Term) -> Term {
        tests_undef(bits)
    }

    fn denormals(&mut self, format: FloatFormat, flushed: Flushed, when: &Term) -> Step<Denormals> {
        if when.is_false() { Ok(Denormals::Ieee) } else { self.dynamic_denormals(format, flushed) }
    }

    fn rounding(&mut self) -> Step<Rounding> {
        self.dynamic_rounding()
    }

    fn assume_rounding(&mut self, rounding: Rounding) -> Step {
        self.check_rounding(rounding)
    }

    fn raise(&mut self, exceptions: &Scalar<Term>, behavior: ExceptionBehavior) {
        self.record_exceptions(exceptions, behavior);
    }
}
