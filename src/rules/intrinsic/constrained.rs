//! LangRef, "Constrained Floating-Point Intrinsics": operations that depend on the environment, and change it.

use super::{LaneRule, Operation};
use crate::domain::{Bits, FloatOp, Rounding};
use crate::ir::CastOp;
use crate::rules::float::exception::{self, ExceptionBehavior};
use crate::rules::float::{self, Float};
use crate::rules::{Domain, Scalar};

/// What a call says of the rounding mode that it runs under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoundingMode {
    Static(Rounding),
    Dynamic,
}

impl RoundingMode {
    pub fn parse(text: &str) -> Option<Self> {
        Some(match text.strip_prefix("round.")? {
            "dynamic" => Self::Dynamic,
            "tonearest" => Self::Static(Rounding::NearestEven),
            "tonearestaway" => Self::Static(Rounding::NearestAway),
            "towardzero" => Self::Static(Rounding::TowardZero),
            "upward" => Self::Static(Rounding::Up),
            "downward" => Self::Static(Rounding::Down),
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constraint {
    /// Absent where the operation does not depend on it.
    pub rounding: Option<RoundingMode>,
    pub exceptions: ExceptionBehavior,
}

impl LaneRule {
    /// The rule under the rounding mode that is in force.
    pub(super) fn in_mode<D: Domain>(mut self, d: &mut D, constraint: Constraint) -> Result<Self, D::Stop> {
        let rounding = match constraint.rounding {
            None => return Ok(self),
            Some(RoundingMode::Dynamic) => d.rounding()?,
            Some(RoundingMode::Static(rounding)) => d.assume_rounding(rounding).map(|()| rounding)?,
        };
        (self.context.rounding, self.result_context.rounding) = (rounding, rounding);
        Ok(self)
    }

    /// The exceptions that it raises on its way to `result`.
    pub(super) fn exceptions<B: Bits>(&self, operands: &[Scalar<B>], result: &B) -> B {
        use Operation::*;
        let (context, to, format) = (self.context, self.result_context, self.context.format);
        let all: Vec<&B> = operands.iter().map(|operand| &operand.bits).collect();
        let (a, yes) = (all[0], B::truth(true));
        let arithmetic = |op| exception::of_arithmetic(format, &all, to, |way| B::float_op(op, format, way, &all));
        let whole = |way| B::float_op(FloatOp::RoundToIntegral, format, way, &[a]);
        let to_integer = |way, signed, reports_inexact| {
            let fits = whole(way).float_fits_int(format, signed, self.width);
            exception::of_rounding(format, a, &whole(way), &fits, reports_inexact)
        };
        match self.operation {
            Binary(op) => arithmetic(float::operation(op)),
            Sqrt => arithmetic(FloatOp::Sqrt),
            FusedMultiplyAdd | MultiplyAdd => arithmetic(FloatOp::Fma),
            Scale => {
                let scaled = |way| B::float_op(FloatOp::Scale, format, way, &[a, &all[1].resize(32, true)]);
                exception::of_arithmetic(format, &[a], to, scaled)
            }
            Cast(CastOp::FpTrunc | CastOp::FpExt) => {
                exception::of_arithmetic(format, &all, to, |way| a.float_convert(format, to.format, way))
            }
            Cast(op @ (CastOp::SiToFp | CastOp::UiToFp)) => {
                exception::of_arithmetic(format, &[], to, |way| a.int_to_float(op == CastOp::SiToFp, to.format, way))
            }
            // IEEE 754's conversions to an integer need not say that they are inexact, and LLVM folds them.
            Cast(op) => to_integer(Rounding::TowardZero, op == CastOp::FpToSi, false),
            RoundToInteger(way) => to_integer(way.unwrap_or(context.rounding), true, way.is_none()),
            RoundInexactly => exception::of_rounding(format, a, &whole(context.rounding), &yes, true),
            SignalingCompare(_) => exception::of_signaling_comparison(format, &all),
            Transcendental(_) | IntegerPower => {
                let floats = if self.operation == IntegerPower { &all[..1] } else { &all };
                exception::of_arithmetic(format, floats, to, |way| beside(format, result, way))
            }
            _ => exception::of_signaling(format, &all),
        }
    }
}

/// A library does not say which way it has rounded. A result that is no integer is taken to lie between two numbers.
fn beside<B: Bits>(format: crate::domain::FloatFormat, result: &B, way: Rounding) -> B {
    match way {
        Rounding::Up | Rounding::Down => B::float_op(FloatOp::RoundToIntegral, format, way, &[result]),
        _ => result.is_nan(format).select(&B::preferred_nan(format), result),
    }
}
