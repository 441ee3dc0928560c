//! LangRef, "Behavior of Floating-Point NaN values": the sign and payload of a NaN result.

use super::Context;
use super::layout::{Float, quiet_bit};
use crate::domain::{Bits, FloatFormat};
use crate::rules::{Choice, Domain, Scalar, Step};

/// The payloads that a target can give a NaN result, beyond zero and those of the operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ExtraPayloads {
    #[default]
    None,
    AllOnes,
    /// Any, if an operand is a NaN other than the preferred one.
    AnyIfUnusual,
    Any,
}

impl ExtraPayloads {
    /// For a target triple, which can be empty. An architecture that we know nothing of can give any.
    pub fn of_target(triple: &str) -> Self {
        const PLAIN: &[&str] = &[
            "x86",
            "i386",
            "i486",
            "i586",
            "i686",
            "amd64",
            "arm",
            "thumb",
            "aarch64",
            "riscv",
            "loongarch",
            "powerpc",
            "ppc",
            "s390x",
            "systemz",
            "unknown",
        ];
        let architecture = triple.split('-').next().unwrap_or_default();
        match architecture {
            _ if architecture.is_empty() || PLAIN.iter().any(|name| architecture.starts_with(name)) => Self::None,
            "sparc" | "sparcel" | "sparcv9" | "sparc64" => Self::AllOnes,
            "wasm32" | "wasm64" => Self::AnyIfUnusual,
            _ => Self::Any,
        }
    }

    /// How many bits it takes to say whether an extra payload is used, and which.
    #[inline(always)]
    fn choice_width(self, format: FloatFormat) -> u32 {
        match self {
            Self::None => 0,
            Self::AllOnes => 1,
            Self::AnyIfUnusual | Self::Any => format.fraction_width(),
        }
    }
}

/// Gives `result`, where it is a NaN, one of the signs and payloads that LangRef allows.
///
/// From its low end, the choice holds the sign, the operand that gives the payload (counted from one,
/// with zero for none), whether a signaling NaN stays one, and the target's extra payload.
#[inline(always)]
pub(super) fn choose_nan<D: Domain, const N: usize>(
    d: &mut D,
    context: Context,
    from: FloatFormat,
    operands: [&Scalar<D::Bits>; N],
    result: Scalar<D::Bits>,
) -> Step<D> {
    let format = context.format;
    let may_signal = !context.must_quiet(d);
    let source_width = N.ilog2() + 1;
    let (plain_width, extra_width) = (source_width + 2, context.payloads.choice_width(format));
    let is_nan = result.is_defined_and(&result.bits.is_nan(format));
    let choice = d.choose_for(&operands, Choice::Nan, plain_width + extra_width, &is_nan)?;

    let quiet = D::Bits::constant(format.fraction_width(), quiet_bit(format));
    let source = choice.extract(1, source_width);
    let mut fraction = quiet.clone();
    for (number, operand) in (1..).zip(operands) {
        let is_source = source.equals(&source.like(number)).and(&operand.bits.is_nan(from));
        fraction = is_source.select(&align_left(&operand.bits.fraction(from), quiet.width()), &fraction);
    }
    // With no bit of the fraction set, it would be an infinity.
    let unchanged = choice.extract(source_width + 1, 1).and(&D::Bits::truth(may_signal)).and(&fraction.is_zero().not());
    fraction = unchanged.select(&fraction, &fraction.or(&quiet));
    if extra_width > 0 {
        let extra = choice.extract(plain_width, extra_width);
        let allowed = match context.payloads {
            ExtraPayloads::AnyIfUnusual => {
                operands.iter().fold(D::Bits::truth(false), |any, operand| any.or(&is_unusual_nan(from, &operand.bits)))
            }
            _ => D::Bits::truth(true),
        };
        fraction = allowed.and(&extra.sign_bit()).select(&extra.resize(quiet.width(), true), &fraction);
    }
    let nan = D::Bits::infinity(format).or(&fraction.zext(format.width())).or(&choice.trunc(1).to_signed_zero(format));
    Ok(result.with(result.bits.replace_nan(format, &nan)))
}

#[inline(always)]
fn is_unusual_nan<B: Bits>(format: FloatFormat, bits: &B) -> B {
    let fraction = bits.fraction(format);
    bits.is_nan(format).and(&fraction.differs(&fraction.like(quiet_bit(format))))
}

/// A payload keeps its high bits when the format changes.
#[inline(always)]
fn align_left<B: Bits>(fraction: &B, width: u32) -> B {
    match fraction.width().checked_sub(width) {
        Some(dropped) => fraction.extract(dropped, width),
        None => fraction.concat(&B::zero(width - fraction.width())),
    }
}
