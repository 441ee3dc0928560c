//! LangRef, "Constrained Floating-Point Intrinsics": the exceptions of IEEE 754 that an operation raises.

use super::Context;
use super::layout::Float;
use crate::domain::{Bits, FloatFormat, Rounding};

/// What a constrained intrinsic says of its exceptions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum ExceptionBehavior {
    /// Nobody looks at them.
    Ignore,
    /// They may be lost, and none may be added.
    MayTrap,
    Strict,
}

/// How many there are. A set of them has a bit for each.
pub const EXCEPTIONS: u32 = 5;

#[derive(Clone, Copy)]
enum Exception {
    Invalid,
    DivisionByZero,
    Overflow,
    Underflow,
    Inexact,
}

impl Exception {
    fn raised_if<B: Bits>(self, condition: &B) -> B {
        condition.select(&B::constant(EXCEPTIONS, 1 << self as u32), &B::zero(EXCEPTIONS))
    }
}

fn any<B: Bits>(operands: &[&B], test: impl Fn(&B) -> B) -> B {
    operands.iter().fold(B::truth(false), |any, operand| any.or(&test(operand)))
}

/// Of an operation on floats of the format `from`, which gives `result` under each way of rounding.
pub fn of_arithmetic<B: Bits>(from: FloatFormat, operands: &[&B], to: Context, result: impl Fn(Rounding) -> B) -> B {
    let (format, nearest) = (to.format, result(Rounding::NearestEven));
    let is_inexact = result(Rounding::Down).float_less(format, &result(Rounding::Up));
    let makes_nan = nearest.is_nan(format).and(&any(operands, |operand| operand.is_nan(from)).not());
    let makes_infinity = nearest.is_infinite(format).and(&any(operands, |operand| operand.is_infinite(from)).not());
    let is_tiny = result(to.rounding).exponent(format).is_zero();
    of_signaling(from, operands)
        .or(&Exception::Invalid.raised_if(&makes_nan))
        .or(&Exception::DivisionByZero.raised_if(&makes_infinity.and(&is_inexact.not())))
        .or(&Exception::Overflow.raised_if(&makes_infinity.and(&is_inexact)))
        .or(&Exception::Underflow.raised_if(&is_tiny.and(&is_inexact)))
        .or(&Exception::Inexact.raised_if(&is_inexact))
}

/// Of an operation that raises nothing else.
pub fn of_signaling<B: Bits>(format: FloatFormat, operands: &[&B]) -> B {
    Exception::Invalid.raised_if(&any(operands, |operand| operand.is_signaling(format)))
}

/// LangRef, `llvm.experimental.constrained.fcmps`.
pub fn of_signaling_comparison<B: Bits>(format: FloatFormat, operands: &[&B]) -> B {
    Exception::Invalid.raised_if(&any(operands, |operand| operand.is_nan(format)))
}

/// Of rounding `operand` to the integer `whole`. Not every such operation says that it is inexact.
pub fn of_rounding<B: Bits>(format: FloatFormat, operand: &B, whole: &B, fits: &B, reports_inexact: bool) -> B {
    let is_inexact = operand.float_less(format, whole).or(&whole.float_less(format, operand));
    of_signaling(format, &[operand])
        .or(&Exception::Invalid.raised_if(&fits.not()))
        .or(&Exception::Inexact.raised_if(&is_inexact.and(fits).and(&B::truth(reports_inexact))))
}
