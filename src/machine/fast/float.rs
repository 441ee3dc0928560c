//! Floating-point arithmetic, comparison and conversion.

use super::builder::{Builder, Operand};
use super::cursor::{Cursor, Position};
use super::gist::Gist;
use super::handler::Handler;
use super::instruction::{Detail, Local};
use super::words::{Form, Words};
use crate::domain::FloatFormat::{self, Double, Float};
use crate::ir::{BinaryOp, Flags, FloatPredicate};
use crate::lower::Computation;
use crate::machine::Machine;
use crate::rules::float::{self, Context, Conversion};

/// The default environment, with no flags.
pub const fn usual(format: FloatFormat) -> Context {
    Context::new(format, Flags::empty())
}

/// A quick handler for a computation that is known at compile time.
macro_rules! computing {
    ($computation:expr, $width:expr, $is_immediate:expr) => {
        quick!(
            |machine, at| {
                // A temporary would be built and dropped on each call, and nothing would fold.
                const COMPUTATION: &Computation = &$computation;
                compute(Words::new(machine), at, COMPUTATION, Form::quick($width, Flags::empty(), $is_immediate(at)))
            },
            else any_float
        )
    };
}

impl Builder<'_> {
    /// A choice can be made only for an operation's only lane, since the next one could still decline.
    pub fn float(
        &mut self,
        computation: &Computation,
        width: u32,
        is_alone: bool,
        result: Local,
        operands: &[Operand],
    ) {
        let is_immediate = matches!(operands, [_, Operand::Number(_)]);
        let handler = quick_handler(computation, width, is_immediate).unwrap_or(any_float);
        let instruction = match *operands {
            [a, b] => self.emit_binary(handler, result, a, b),
            _ => {
                let operand = self.slot(operands[0]);
                self.emit(handler, &[result, operand])
            }
        };
        instruction.does(Gist::Rule);
        (instruction.width, instruction.detail) =
            (width as u8, Detail::Float { computation: Box::new(computation.clone()), may_choose: is_alone });
    }
}

fn quick_handler(computation: &Computation, width: u32, is_immediate: bool) -> Option<Handler> {
    use BinaryOp::{FAdd, FDiv, FMul, FSub};
    use FloatPredicate::{Oeq, Oge, Ogt, Ole, Olt, Une};
    let format = |context: Context| (context == usual(context.format)).then_some(context.format);
    match *computation {
        Computation::Float(op, context) => specialize! {
            OP: BinaryOp = op, in [FAdd, FSub, FMul, FDiv];
            FORMAT: FloatFormat = format(context)?, in [Float, Double];
            IMMEDIATE: bool = is_immediate, in [false, true];
            => computing!(Computation::Float(OP, usual(FORMAT)), FORMAT.width(), |_| IMMEDIATE)
        },
        Computation::CompareFloats(predicate, context) => specialize! {
            PREDICATE: FloatPredicate = predicate, in [Oeq, Une, Olt, Ole, Ogt, Oge];
            FORMAT: FloatFormat = format(context)?, in [Float, Double];
            => computing!(Computation::CompareFloats(PREDICATE, usual(FORMAT)), FORMAT.width(), |at: Cursor| at.is_immediate)
        },
        Computation::Negate(context) => specialize! {
            FORMAT: FloatFormat = format(context)?, in [Float, Double];
            => computing!(Computation::Negate(usual(FORMAT)), FORMAT.width(), |_| false)
        },
        Computation::Convert(Conversion::FromInteger { to, signed: true }) => specialize! {
            FORMAT: FloatFormat = format(to)?, in [Float, Double];
            WIDTH: u32 = width, in [32, 64];
            => computing!(Computation::Convert(Conversion::FromInteger { to: usual(FORMAT), signed: true }), WIDTH, |_| false)
        },
        _ => None,
    }
}

/// The rules are long, and a copy of them in each handler would take a third of a debug build's time.
#[cfg_attr(not(debug_assertions), inline(always))]
fn compute<'a>(mut words: Words<'_, 'a>, at: Cursor<'a, '_>, computation: &Computation, form: Form) -> Option<u64> {
    let result = match *computation {
        Computation::Float(op, context) => {
            let [a, b] = form.operands(at)?;
            float::binary(&mut words, op, context, &a, &b)
        }
        Computation::CompareFloats(predicate, context) => {
            let [a, b] = form.operands(at)?;
            float::compare(&mut words, predicate, context, &a, &b)
        }
        Computation::Negate(context) => float::negate(&mut words, context, &form.operands::<1>(at)?[0]),
        Computation::Convert(conversion) => float::cast(&mut words, conversion, &form.operands::<1>(at)?[0]),
        _ => return None,
    };
    form.give(words.context(), at, result.ok()?)
}

thorough! {
    fn any_float(machine, at) {
        let Detail::Float { computation, may_choose } = &at.detail else { return None };
        compute(Words::choosing(machine, at, *may_choose), at, computation, Form::of(at)).map(drop)
    }
}
