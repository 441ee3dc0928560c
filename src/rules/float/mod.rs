//! The floating-point instructions. The intrinsics are in [`library`] and [`transcendental`].

mod context;
pub mod exception;
pub mod latitude;
mod layout;
pub mod library;
mod nan;
#[cfg(test)]
mod tests;
pub mod transcendental;

pub use context::{Context, Flushed, REWRITES, allowed_ulps, apply_flags};
pub(super) use layout::Float;
pub use layout::is_class;
pub use nan::ExtraPayloads;

use self::latitude::Formula;
use super::{Domain, Scalar, Step};
use crate::domain::{Bits, FloatFormat, FloatOp};
use crate::ir::{BinaryOp, CastOp, Flags, FloatPredicate};

/// LangRef, `fadd`, `fsub`, `fmul`, `fdiv` and `frem`. `op` is one of those.
#[inline(always)]
pub fn binary<D: Domain>(
    d: &mut D,
    op: BinaryOp,
    context: Context,
    a: &Scalar<D::Bits>,
    b: &Scalar<D::Bits>,
) -> Step<D> {
    let (op, given) = (operation(op), [a, b]);
    let a = context.operand(d, a)?;
    let b = if op == FloatOp::Div { context.signed_operand(d, b)? } else { context.operand(d, b)? };
    let result = context.result(d, [&a, &b], context.compute(op, [&a.bits, &b.bits]))?;
    if op == FloatOp::Rem { Ok(result) } else { context.relaxed(d, Formula::Arithmetic(op), &given, result) }
}

/// What a floating-point instruction computes.
#[inline(always)]
pub fn operation(op: BinaryOp) -> FloatOp {
    match op {
        BinaryOp::FAdd => FloatOp::Add,
        BinaryOp::FSub => FloatOp::Sub,
        BinaryOp::FMul => FloatOp::Mul,
        BinaryOp::FDiv => FloatOp::Div,
        BinaryOp::FRem => FloatOp::Rem,
        _ => unreachable!("not a floating-point operation"),
    }
}

/// LangRef, `fneg`: only the sign bit changes.
#[inline(always)]
pub fn negate<D: Domain>(d: &mut D, context: Context, a: &Scalar<D::Bits>) -> Step<D> {
    apply_flags(d, context, a.with(a.bits.negated(context.format)))
}

/// LangRef, `fcmp`.
#[inline(always)]
pub fn compare<D: Domain>(
    d: &mut D,
    predicate: FloatPredicate,
    context: Context,
    a: &Scalar<D::Bits>,
    b: &Scalar<D::Bits>,
) -> Step<D> {
    use FloatPredicate::*;
    let (format, given) = (context.format, [a, b]);
    let a = context.flush_operand(d, context.keep_promises(a.clone()))?;
    let b = context.flush_operand(d, context.keep_promises(b.clone()))?;
    let (x, y) = (&a.bits, &b.bits);
    // Each unordered predicate is the negation of an ordered one.
    let ordered = match predicate {
        False | True => D::Bits::truth(false),
        Oeq | Une => x.float_equals(format, y),
        Ogt | Ule => y.float_less(format, x),
        Oge | Ult => y.float_less(format, x).or(&x.float_equals(format, y)),
        Olt | Uge => x.float_less(format, y),
        Ole | Ugt => x.float_less(format, y).or(&x.float_equals(format, y)),
        One | Ueq => x.float_less(format, y).or(&y.float_less(format, x)),
        Ord | Uno => x.is_nan(format).or(&y.is_nan(format)).not(),
    };
    let negated = matches!(predicate, True | Une | Ule | Ult | Uge | Ugt | Ueq | Uno);
    let result = Scalar::computed(ordered.xor(&D::Bits::truth(negated)), [&a, &b]);
    context.relaxed(d, Formula::Comparison, &given, result)
}

/// A cast with a floating-point number on at least one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// `fptrunc` and `fpext`
    Float { from: Context, to: Context },
    /// `fptosi` and `fptoui`
    ToInteger { from: Context, signed: bool, width: u32 },
    /// `sitofp` and `uitofp`, whose `nneg` is among the context's flags
    FromInteger { to: Context, signed: bool },
}

impl Conversion {
    /// What `op` does, given the context of each side that is a float and the width of the result.
    pub fn of(op: CastOp, from: Option<Context>, to: Option<Context>, width: u32) -> Option<Self> {
        match op {
            CastOp::FpTrunc | CastOp::FpExt => Some(Self::Float { from: from?, to: to? }),
            CastOp::FpToSi | CastOp::FpToUi => {
                Some(Self::ToInteger { from: from?, signed: op == CastOp::FpToSi, width })
            }
            CastOp::SiToFp | CastOp::UiToFp => Some(Self::FromInteger { to: to?, signed: op == CastOp::SiToFp }),
            _ => None,
        }
    }
}

/// LangRef, "Conversion Operations".
#[inline(always)]
pub fn cast<D: Domain>(d: &mut D, conversion: Conversion, a: &Scalar<D::Bits>) -> Step<D> {
    match conversion {
        Conversion::Float { from, to } => {
            let read = from.operand(d, a)?;
            let converted = read.bits.float_convert(from.format, to.format, to.rounding);
            let result = to.converted_result(d, from.format, [&read], converted)?;
            to.relaxed(d, Formula::Conversion(from.format), &[a], result)
        }
        Conversion::ToInteger { from, signed, width } => {
            let fits = a.bits.float_fits_int(from.format, signed, width);
            Ok(saturating_cast(from.format, signed, width, a).poison_if(&fits.not()))
        }
        Conversion::FromInteger { to, signed } => Ok(a
            .with(a.bits.int_to_float(signed, to.format, to.rounding))
            .promising(to.flags.contains(Flags::NNEG), |_| a.bits.sign_bit())),
    }
}

/// LangRef, `llvm.fptosi.sat` and `llvm.fptoui.sat`.
#[inline(always)]
pub fn saturating_cast<B: Bits>(format: FloatFormat, signed: bool, width: u32, a: &Scalar<B>) -> Scalar<B> {
    a.with(a.bits.float_to_int(format, signed, width))
}
