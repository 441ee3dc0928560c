//! A number of any format, for the parts of the library that have no rule of LLVM's.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::domain::{BitVec, Bits, FloatFormat, FloatOp, Rounding};

#[derive(Clone)]
pub struct Real {
    pub format: FloatFormat,
    pub bits: BitVec,
}

impl Real {
    /// In this number's format.
    pub fn like(&self, value: f64) -> Self {
        Self { format: FloatFormat::Double, bits: BitVec::constant(64, value.to_bits().into()) }.converted(self.format)
    }

    pub fn converted(&self, format: FloatFormat) -> Self {
        Self { format, bits: self.bits.float_convert(self.format, format, Rounding::NearestEven) }
    }

    fn with(&self, op: FloatOp, rounding: Rounding, other: &BitVec) -> Self {
        Self { bits: BitVec::float_op(op, self.format, rounding, &[&self.bits, other]), ..*self }
    }

    pub fn is_nan(&self) -> bool {
        self.bits.is_nan(self.format).is_true()
    }

    pub fn is_zero(&self) -> bool {
        *self == self.like(0.0)
    }

    pub fn is_infinite(&self) -> bool {
        self.abs() == self.like(f64::INFINITY)
    }

    pub fn is_finite(&self) -> bool {
        self.abs() < self.like(f64::INFINITY)
    }

    pub fn is_negative(&self) -> bool {
        self.converted(FloatFormat::Double).bits.sign_bit().is_true()
    }

    pub fn abs(&self) -> Self {
        self.negated_if(self.is_negative())
    }

    pub fn negated_if(&self, condition: bool) -> Self {
        if condition { -self } else { self.clone() }
    }

    pub fn with_sign_of(&self, other: &Self) -> Self {
        self.negated_if(self.is_negative() != other.is_negative())
    }

    /// C's `fmod`.
    pub fn modulo(&self, divisor: &Self) -> Self {
        self.with(FloatOp::Rem, Rounding::NearestEven, &divisor.bits)
    }

    /// C's `nextafter`.
    pub fn next_toward(&self, goal: &Self) -> Self {
        let scaled = |exponent: i32, rounding| {
            self.like(1.0).with(FloatOp::Scale, rounding, &BitVec::constant(32, exponent.cast_unsigned().into()))
        };
        let least = scaled(i32::MIN, Rounding::Up);
        match self.partial_cmp(goal) {
            None => self + goal,
            Some(Ordering::Equal) => goal.clone(),
            _ if self.is_zero() => least.with_sign_of(goal),
            _ if self.is_infinite() => scaled(i32::MAX, Rounding::Down).with_sign_of(self),
            Some(Ordering::Less) => self.with(FloatOp::Add, Rounding::Up, &least.bits).with_sign_of(self),
            Some(Ordering::Greater) => self.with(FloatOp::Sub, Rounding::Down, &least.bits).with_sign_of(self),
        }
    }

    /// IEEE 754's, with the magnitude of the quotient as glibc gives it: only three bits are kept before it is rounded.
    pub fn remainder(&self, divisor: &Self) -> (Self, i32) {
        let step = divisor.abs();
        let (mut rest, mut quotient) = (self.abs().modulo(&(&step * &self.like(8.0))), 0);
        for count in [4, 2, 1] {
            let steps = &step * &self.like(count.into());
            if rest >= steps {
                (rest, quotient) = (&rest - &steps, quotient + count);
            }
        }
        let beyond = &step - &rest;
        if rest > beyond || rest == beyond && quotient % 2 == 1 {
            (rest, quotient) = (-&beyond, quotient + 1);
        }
        (rest.negated_if(self.is_negative()), quotient)
    }
}

impl PartialEq for Real {
    fn eq(&self, other: &Self) -> bool {
        self.bits.float_equals(self.format, &other.bits).is_true()
    }
}

impl PartialOrd for Real {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let is_less = |a: &Self, b: &Self| a.bits.float_less(self.format, &b.bits).is_true();
        let orders = [
            (is_less(self, other), Ordering::Less),
            (is_less(other, self), Ordering::Greater),
            (self == other, Ordering::Equal),
        ];
        orders.into_iter().find(|(holds, _)| *holds).map(|(_, order)| order)
    }
}

impl Neg for &Real {
    type Output = Real;

    fn neg(self) -> Real {
        self * &self.like(-1.0)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl $name for &Real {
            type Output = Real;

            fn $method(self, other: Self) -> Real {
                self.with(FloatOp::$name, Rounding::NearestEven, &other.bits)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);
