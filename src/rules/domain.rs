//! What a rule may ask of the machine that runs it.

use super::float::exception::ExceptionBehavior;
use super::float::latitude::Formula;
use super::float::{Context, Flushed};
use super::{Semantics, Ub};
use crate::domain::{Bits, FloatFormat, Rounding};
use crate::ir::Denormals;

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
    pub fn poison(width: u32) -> Self {
        Self { bits: B::zero(width), poison: B::truth(true) }
    }

    /// `bits`, computed from `operands`, so poison if any of them is.
    #[inline(always)]
    pub fn computed<const N: usize>(bits: B, operands: [&Self; N]) -> Self {
        let mut result = Self::defined(bits);
        for operand in operands {
            result.poison = result.poison.or(&operand.poison);
        }
        result
    }

    /// Other bits, which are poison when these are.
    #[inline(always)]
    pub fn with(&self, bits: B) -> Self {
        Self { bits, poison: self.poison.clone() }
    }

    #[inline(always)]
    pub fn poison_if(self, condition: &B) -> Self {
        Self { poison: self.poison.or(condition), bits: self.bits }
    }

    /// A flag's promise: if the flag is `set`, poison where it is `broken`.
    #[inline(always)]
    pub fn promising(self, set: bool, broken: impl FnOnce(&B) -> B) -> Self {
        if set {
            let broken = broken(&self.bits);
            self.poison_if(&broken)
        } else {
            self
        }
    }

    /// Whether `condition` holds and these bits mean something.
    #[inline(always)]
    pub fn is_defined_and(&self, condition: &B) -> B {
        condition.and(&self.poison.not())
    }

    /// LangRef, `select`: only the condition and the chosen arm can make the result poison.
    #[inline(always)]
    pub fn select(&self, then: &Self, otherwise: &Self) -> Self {
        let poison = self.poison.or(&self.bits.select(&then.poison, &otherwise.poison));
        Self { bits: self.bits.select(&then.bits, &otherwise.bits), poison }
    }
}

/// What a rule gives in the domain `D`: one scalar, unless it stops.
pub type Step<D> = Result<Scalar<<D as Domain>::Bits>, <D as Domain>::Stop>;

/// A point at which the semantics allows more than one behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::EnumIter)]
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
    /// The thread that makes the next step.
    Thread,
    /// The store that an atomic operation reads.
    AtomicRead,
    /// The place of an atomic store in the modification order.
    StoreOrder,
    /// The thread that a signal wakes.
    Waiter,
}

/// An operation whose result is only one of those that LLVM allows.
#[derive(Clone, Copy)]
pub struct Approximation<'a, B> {
    pub formula: Formula,
    pub context: Context,
    /// As they were given, before any flag has made poison of them.
    pub operands: &'a [&'a Scalar<B>],
    /// Whether LLVM leaves the last bits of this result open, with no flag.
    pub has_last_bits: &'a B,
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

    /// The same, in an operation on `operands`. If one is a set of several values, each use of the result chooses again.
    #[inline(always)]
    fn choose_for(
        &mut self,
        _operands: &[&Scalar<Self::Bits>],
        choice: Choice,
        width: u32,
        when: &Self::Bits,
    ) -> Result<Self::Bits, Self::Stop> {
        self.choose(choice, width, when)
    }

    /// Declares that `result` is one of several that are allowed.
    fn approximate(&mut self, operation: Approximation<Self::Bits>, result: Scalar<Self::Bits>) -> Step<Self>;

    /// Whether to leave out what LangRef allows, but parts of LLVM take not to happen.
    fn avoids_disputes(&self) -> bool {
        false
    }

    /// The condition under which `bits` may differ from one use to the next.
    fn varies(&self, _bits: &Self::Bits) -> Self::Bits {
        Self::Bits::truth(false)
    }

    // The floating-point environment. As they stand, these are those of the default one.

    /// What the denormal mode `dynamic` stands for. It matters only where `when` holds.
    fn denormals(&mut self, _: FloatFormat, _: Flushed, _when: &Self::Bits) -> Result<Denormals, Self::Stop> {
        Ok(Denormals::Ieee)
    }

    /// The rounding mode that is in force.
    fn rounding(&mut self) -> Result<Rounding, Self::Stop> {
        Ok(Rounding::NearestEven)
    }

    /// It is UB if another rounding mode is in force.
    fn assume_rounding(&mut self, _: Rounding) -> Result<(), Self::Stop> {
        Ok(())
    }

    /// Raises a set of floating-point exceptions. Poison stands for any set.
    fn raise(&mut self, _exceptions: &Scalar<Self::Bits>, _: ExceptionBehavior) {}
}
