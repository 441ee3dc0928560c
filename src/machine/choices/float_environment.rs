//! LangRef, "Floating-Point Environment": the rounding mode, the denormal modes and the exception flags.
//!
//! A program starts in the default environment. A function that is compared gets its modes from the input, and gets the
//! rounding mode anew from each call to unknown code that may change it.

use crate::domain::{Bits, FloatFormat, Rounding, Term};
use crate::ir::Denormals;
use crate::machine::{Event, FloatChanges, Liberty, Machine};
use crate::memory::{DENORMAL_MODES, Lane, Question, ROUNDING_MODES};
use crate::rules::float::Flushed;
use crate::rules::float::exception::ExceptionBehavior;
use crate::rules::{Domain, Scalar, Ub};
use crate::stop::{Step, Stop};

/// LangRef, `llvm.get.rounding`, which numbers them as C's `FLT_ROUNDS` does.
fn number(rounding: Rounding) -> Term {
    let number = match rounding {
        Rounding::TowardZero => 0,
        Rounding::NearestEven => 1,
        Rounding::Up => 2,
        Rounding::Down => 3,
        Rounding::NearestAway => 4,
    };
    Term::constant(FloatChanges::ROUNDING_WIDTH, number)
}

/// The entry of `options` that an answer stands for. Any that is too large stands for the last.
fn chosen<const N: usize>(answer: &Term, options: [Term; N]) -> Term {
    let pick =
        |other: Term, (index, own): (usize, &Term)| answer.equals(&answer.like(index as u128)).select(own, &other);
    options.iter().enumerate().fold(options[N - 1].clone(), pick)
}

impl Machine<'_> {
    /// How many events there were when unknown code could last get at the environment.
    fn float_epoch(&self) -> u32 {
        let is_barrier = |event: &Event| matches!(event, Event::Call(call) if call.liberty == Liberty::Fixed);
        self.state.path.record().events.iter().rposition(is_barrier).map_or(0, |index| index as u32 + 1)
    }

    /// The rounding mode as the caller, or that code, has left it.
    fn given_rounding(&mut self, epoch: u32) -> Term {
        let floats = &self.options.floats;
        match self.world.as_mut().filter(|_| floats.is_observed && (epoch > 0 || !floats.starts_to_nearest)) {
            Some(world) => {
                let question = Question::RoundingMode { epoch };
                chosen(&world.ask(question, &[], question.fact_width()), ROUNDING_MODES.map(number))
            }
            None => number(Rounding::NearestEven),
        }
    }

    fn float_changes(&self, epoch: u32) -> Option<&FloatChanges> {
        self.state.path.record().float_changes.last().filter(|own| own.epoch == epoch)
    }

    /// LangRef, `llvm.get.rounding`.
    pub(in crate::machine) fn get_rounding(&mut self) -> Term {
        let epoch = self.float_epoch();
        let given = self.given_rounding(epoch);
        self.float_changes(epoch).and_then(|own| own.rounding.as_ref()).map_or(given.clone(), |flips| given.xor(flips))
    }

    /// LangRef, `llvm.set.rounding`.
    pub(in crate::machine) fn set_rounding(&mut self, mode: &Lane) -> Step {
        let mode = self.require_defined(mode, Ub::RoundingMode)?.bits;
        if !self.decide(&mode.ult(&mode.like(ROUNDING_MODES.len() as u128)))? {
            return Err(Stop::unsupported("a rounding mode that is the target's own"));
        }
        let epoch = self.float_epoch();
        let flips = self.given_rounding(epoch).xor(&mode.resize(FloatChanges::ROUNDING_WIDTH, false));
        self.state.path.float_changes(epoch).rounding = Some(flips);
        self.state.path.interact();
        Ok(())
    }

    pub(super) fn dynamic_rounding(&mut self) -> Step<Rounding> {
        let mode = self.get_rounding();
        let [others @ .., last] = ROUNDING_MODES;
        for rounding in others {
            if self.decide(&mode.equals(&number(rounding)))? {
                return Ok(rounding);
            }
        }
        Ok(last)
    }

    pub(super) fn check_rounding(&mut self, stated: Rounding) -> Step {
        let is_taken_on_trust = match &self.world {
            // A program that sets no mode is taken to be run in the one that it names.
            None => self.float_changes(0).is_none(),
            Some(world) => !world.is_symbolic() && self.options.floats.trusted_roundings.contains(&stated),
        };
        if is_taken_on_trust {
            return Ok(());
        }
        let mode = self.get_rounding();
        self.ub_if(&mode.differs(&number(stated)), Ub::RoundingMode)
    }

    pub(super) fn record_exceptions(&mut self, exceptions: &Scalar<Term>, behavior: ExceptionBehavior) {
        if self.world.is_none() || !self.options.floats.is_observed {
            return;
        }
        let Scalar { bits, poison } = exceptions;
        let (least, most) = (poison.select(&bits.like(0), bits), poison.select(&Term::ones(bits.width()), bits));
        let epoch = self.float_epoch();
        let changes = self.state.path.float_changes(epoch);
        changes.possible = changes.possible.or(&most);
        if behavior >= ExceptionBehavior::MayTrap {
            changes.visible = changes.visible.or(&most);
        }
        if behavior == ExceptionBehavior::Strict {
            changes.required = changes.required.or(&least);
        }
    }

    /// The mode that the nearest caller counts on, or else the input's.
    pub(super) fn dynamic_denormals(&mut self, format: FloatFormat, flushed: Flushed) -> Step<Denormals> {
        let Some(world) = &mut self.world else { return Ok(Denormals::Ieee) };
        let (is_float, of_results) = (format == FloatFormat::Float, flushed == Flushed::Result);
        let callers = self.state.thread.frames().iter().rev().filter_map(|own| self.program.function(own.code.symbol));
        // An instruction that is applied by itself could have any callers.
        let outermost = Some(&self.options.floats.attributes).filter(|_| self.state.thread.depth() > 0);
        let modes = callers.map(|caller| &caller.attributes).chain(outermost);
        let mut modes =
            modes.map(|own| own.denormal_mode(is_float)).map(|own| if of_results { own.output } else { own.input });
        if let Some(mode) = modes.find(|mode| *mode != Denormals::Dynamic) {
            return Ok(mode);
        }
        let question = Question::DenormalMode { of_results };
        let answer = world.ask(question, &[], question.fact_width());
        let [others @ .., last] = DENORMAL_MODES;
        for (index, mode) in (0..).zip(others) {
            if self.decide(&answer.equals(&answer.like(index)))? {
                return Ok(mode);
            }
        }
        Ok(last)
    }
}
