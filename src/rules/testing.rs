//! A concrete domain that lists what a rule can give, by running it under every sequence of choices.

use std::collections::BTreeSet;

use num_bigint::BigUint;

use super::{Approximation, Choice, Domain, Scalar, Semantics, Step, Ub};
use crate::domain::{BitVec, Bits, Word};

/// Bits that can be written and read.
pub trait Concrete: Bits {
    fn from_number(width: u32, value: &BigUint) -> Self;
    fn to_number(&self) -> BigUint;

    fn holds(&self) -> bool {
        self.to_number() != BigUint::ZERO
    }
}

impl Concrete for Word {
    fn from_number(width: u32, value: &BigUint) -> Self {
        Self::new(width, value.try_into().unwrap())
    }
    fn to_number(&self) -> BigUint {
        self.value().into()
    }
}

impl Concrete for BitVec {
    fn from_number(width: u32, value: &BigUint) -> Self {
        Self::from_biguint(width, value)
    }
    fn to_number(&self) -> BigUint {
        self.to_biguint()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Value(BigUint),
    /// A value that was declared an approximation.
    About(BigUint),
    Poison,
    Ub(String),
}

impl From<Ub> for Outcome {
    fn from(rule: Ub) -> Self {
        Self::Ub(rule.to_string())
    }
}

/// Answers choices from a script, which grows with zeros when it runs out.
pub struct Scripted<B> {
    semantics: Semantics,
    /// Each answer, and the greatest that its choice allows.
    script: Vec<(u128, u128)>,
    asked: usize,
    approximated: bool,
    bits: std::marker::PhantomData<B>,
}

/// Of a wider choice, only these low bits are varied.
const VARIED_BITS: u32 = 13;

impl<B: Concrete> Scripted<B> {
    /// Makes the most ordinary choices.
    pub fn new(semantics: Semantics) -> Self {
        Self { semantics, script: Vec::new(), asked: 0, approximated: false, bits: std::marker::PhantomData }
    }

    pub fn outcomes(semantics: Semantics, rule: impl Fn(&mut Self) -> Step<Self>) -> BTreeSet<Outcome> {
        let mut domain = Self::new(semantics);
        let mut outcomes = BTreeSet::new();
        loop {
            outcomes.insert(match rule(&mut domain) {
                Err(ub) => ub.into(),
                Ok(result) if result.poison.holds() => Outcome::Poison,
                Ok(result) if domain.approximated => Outcome::About(result.bits.to_number()),
                Ok(result) => Outcome::Value(result.bits.to_number()),
            });
            let Some(last) = domain.script.iter().rposition(|(answer, greatest)| answer < greatest) else {
                return outcomes;
            };
            domain.script.truncate(last + 1);
            domain.script[last].0 += 1;
            (domain.asked, domain.approximated) = (0, false);
        }
    }
}

impl<B: Concrete> Domain for Scripted<B> {
    type Bits = B;
    type Stop = Ub;

    fn semantics(&self) -> &Semantics {
        &self.semantics
    }

    fn ub_if(&mut self, condition: &B, rule: Ub) -> Result<(), Ub> {
        if condition.holds() { Err(rule) } else { Ok(()) }
    }

    /// An answer that should go unused is all ones, so that a use shows.
    fn choose(&mut self, _: Choice, width: u32, when: &B) -> Result<B, Ub> {
        if !when.holds() {
            return Ok(B::ones(width));
        }
        if self.asked == self.script.len() {
            self.script.push((0, (1 << width.min(VARIED_BITS)) - 1));
        }
        self.asked += 1;
        Ok(B::constant(width, self.script[self.asked - 1].0))
    }

    fn approximate(&mut self, operation: Approximation<B>, result: Scalar<B>) -> Step<Self> {
        self.approximated |= operation.has_last_bits.holds() || operation.context.is_relaxed(operation.formula);
        Ok(result)
    }
}
