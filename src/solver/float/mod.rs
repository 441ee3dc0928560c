//! Floating-point operations written with integer ones, for every format but `ppc_fp128`.
//!
//! On terms these become circuits. On vectors they can be checked against `rustc_apfloat`.

mod arithmetic;
mod convert;
mod number;

use self::number::{Float, Layout};
use crate::domain::{Bits, FloatFormat, FloatOp, Op};

/// False only for an operation on floats that has none.
pub fn has_circuit(op: Op) -> bool {
    let result = match op {
        Op::FloatConvert(_, format, _) | Op::SignedToFloat(format, _) | Op::UnsignedToFloat(format, _) => Some(format),
        _ => None,
    };
    ![op.operand_format(), result].contains(&Some(FloatFormat::PpcFp128))
}

pub fn is_nan<B: Bits>(format: FloatFormat, bits: &B) -> B {
    match format {
        FloatFormat::PpcFp128 => is_nan(FloatFormat::Double, &bits.trunc(64)),
        _ => Float::decode(format, bits).is_nan(),
    }
}

/// The result of a float operation that has a circuit.
pub fn circuit<B: Bits>(op: Op, width: u32, operands: &[&B]) -> Option<B> {
    let float = |format, index: usize| Float::decode(format, operands[index]);
    Some(match op {
        Op::IsNan(format) => is_nan(format, operands[0]),
        _ if !has_circuit(op) => return None,
        Op::FloatLess(format) => float(format, 0).less(&float(format, 1)),
        Op::FloatEquals(format) => float(format, 0).equals(&float(format, 1)),
        Op::FloatToInt { format, signed } => convert::to_integer(&float(format, 0), signed, width).0,
        Op::FloatFitsInt { format, signed, width } => convert::to_integer(&float(format, 0), signed, width).1,
        _ => {
            let (layout, cases) = cases(op, operands)?;
            layout.encode(&cases.or_else(ordinary(op, operands)?))
        }
    })
}

/// What is cheap to say of an operation's result: all of it in the special cases, and else that it is no NaN.
pub fn special_cases<B: Bits>(op: Op, result: &B, operands: &[&B]) -> Option<B> {
    let (layout, cases) = cases(op, operands)?;
    let is_special = cases.0.iter().fold(B::truth(false), |any, (applies, _)| any.or(applies));
    let special = layout.encode(&cases.or_else(layout.nan()));
    Some(is_special.select(&result.equals(&special), &is_nan(layout.0, result).not()))
}

/// Results for zeros, infinities and NaNs. The first whose condition holds applies.
struct Cases<B>(Vec<(B, B)>);

impl<B: Bits> Cases<B> {
    fn or_else(&self, ordinary: B) -> B {
        self.0.iter().rfold(ordinary, |otherwise, (applies, result)| applies.select(result, &otherwise))
    }
}

/// The float operands, with a subtraction turned into an addition.
fn decoded<B: Bits>(op: FloatOp, format: FloatFormat, operands: &[&B]) -> Vec<Float<B>> {
    let count = if op == FloatOp::Scale { 1 } else { operands.len() };
    let mut floats: Vec<_> = operands[..count].iter().map(|bits| Float::decode(format, *bits)).collect();
    if op == FloatOp::Sub {
        floats[1].sign = floats[1].sign.not();
    }
    floats
}

fn cases<B: Bits>(op: Op, operands: &[&B]) -> Option<(Layout, Cases<B>)> {
    Some(match op {
        _ if !has_circuit(op) => return None,
        Op::Float(op, format, rounding) => {
            (Layout(format), arithmetic::cases(op, rounding, &decoded(op, format, operands)))
        }
        Op::FloatConvert(from, to, _) => (Layout(to), convert::cases(&Float::decode(from, operands[0]), Layout(to))),
        Op::SignedToFloat(format, _) | Op::UnsignedToFloat(format, _) => {
            (Layout(format), Cases(vec![(operands[0].is_zero(), Layout(format).zero(&B::truth(false)))]))
        }
        _ => return None,
    })
}

/// The result where none of the special cases applies.
fn ordinary<B: Bits>(op: Op, operands: &[&B]) -> Option<B> {
    Some(match op {
        Op::Float(FloatOp::Scale, format, rounding) => {
            arithmetic::scale(&Float::decode(format, operands[0]), operands[1], rounding)
        }
        Op::Float(op, format, rounding) => arithmetic::ordinary(op, rounding, &decoded(op, format, operands))?,
        Op::FloatConvert(from, to, rounding) => Float::decode(from, operands[0]).number().round(Layout(to), rounding),
        Op::SignedToFloat(format, rounding) => convert::from_integer(operands[0], true).round(Layout(format), rounding),
        Op::UnsignedToFloat(format, rounding) => {
            convert::from_integer(operands[0], false).round(Layout(format), rounding)
        }
        _ => return None,
    })
}
