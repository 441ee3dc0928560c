//! What a rule may ask of the machine that runs it.

use super::{Semantics, Ub};
use crate::domain::Bits;

/// One scalar, or one element of a vector. Where `poison` holds, `bits` mean nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar<B> {
    pub bits: B,
    pub poison: B,
}

impl<B: Bits> Scalar<B> {
    #[inline(always)]
    pub fn defined(bits: B) -> Self {
        Self { bits, poison: B::truth(false) }
    }

    #[inline(always)]
    pub fn poison_if(self, condition: &B) -> Self {
        Self { poison: self.poison.or(condition), bits: self.bits }
    }
}

/// A point at which the semantics allows more than one behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Choice {
    /// A use of undef whose value has to be settled, as when it is printed.
    Undef,
    /// The value that `freeze` gives for undef or poison.
    Freeze,
    /// The sign and payload of a NaN result.
    Nan,
    /// The sign of a zero under `nsz`.
    ZeroSign,
    /// Whether `fmuladd` rounds once or twice.
    Fusion,
    /// Whether a denormal is flushed to zero.
    Denormal,
    /// A case that `minnum` and its kin leave open.
    MinMax,
    /// A result that LangRef calls unspecified, such as `lrint` out of range.
    Unspecified,
    /// The address of a new object.
    Address,
    /// Whether an allocation fails, where the heap is short.
    AllocationFailure,
    /// Whether a weak `cmpxchg` fails although the values are equal.
    WeakExchange,
    /// Whether execution goes on after a trap.
    TrapReturns,
    /// The way that a branch on poison or undef goes, where that is not UB.
    Branch,
}

/// Why a computed result is only one of those that LLVM allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Approximation {
    /// `reassoc`, `arcp`, `contract` or `afn`. The strict result is among the allowed ones.
    FastMath,
    /// LLVM does not fix the last bit, so ours may be one that no target gives.
    LastBit,
}

/// The effects of a rule. Rules never branch on a value, so one text serves every domain.
pub trait Domain {
    type Bits: Bits;
    /// Why the rule did not finish: UB, or a case that this domain leaves to another.
    type Stop;

    fn semantics(&self) -> &Semantics;

    /// It is UB if `condition` holds for any value of the undef in it.
    fn ub_if(&mut self, condition: &Self::Bits, rule: Ub) -> Result<(), Self::Stop>;

    /// Any `width` bits, fixed for the execution. The rule uses them only where `when` holds.
    ///
    /// Zero should stand for the most ordinary behaviour.
    fn choose(&mut self, choice: Choice, width: u32, when: &Self::Bits) -> Result<Self::Bits, Self::Stop>;

    /// Declares that, where `when` holds, `result` is one of several allowed results.
    fn approximate(
        &mut self,
        why: Approximation,
        when: &Self::Bits,
        result: Scalar<Self::Bits>,
    ) -> Result<Scalar<Self::Bits>, Self::Stop>;
}
