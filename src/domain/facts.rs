//! What holds of every value of a term: known bits and an unsigned range, each sharpening the other.

use super::{BitVec, Bits, Op, Term};

#[derive(Clone)]
pub struct Facts {
    pub zeros: BitVec,
    pub ones: BitVec,
    pub min: BitVec,
    pub max: BitVec,
}

/// The bits below position `count`.
fn below(count: &BitVec) -> BitVec {
    BitVec::ones(count.width()).shl(count).not()
}

impl Facts {
    pub fn exactly(value: &BitVec) -> Self {
        Self { zeros: value.not(), ones: value.clone(), min: value.clone(), max: value.clone() }
    }

    fn unknown(width: u32) -> Self {
        Self::bits(BitVec::zero(width), BitVec::zero(width))
    }

    fn bits(zeros: BitVec, ones: BitVec) -> Self {
        Self { min: ones.clone(), max: zeros.not(), zeros, ones }
    }

    fn within(mut self, min: BitVec, max: BitVec) -> Self {
        self.min = self.min.max(min);
        self.max = self.max.min(max);
        let common = BitVec::ones(self.width()).lshr(&self.min.xor(&self.max).leading_zeros()).not();
        self.zeros = self.zeros.or(&common.and(&self.min.not()));
        self.ones = self.ones.or(&common.and(&self.min));
        self
    }

    fn at_most(self, max: BitVec) -> Self {
        self.within(max.like(0), max)
    }

    fn decided(holds: bool, fails: bool) -> Self {
        Self::bits(BitVec::truth(fails), BitVec::truth(holds))
    }

    pub fn width(&self) -> u32 {
        self.zeros.width()
    }

    fn known(&self) -> BitVec {
        self.zeros.or(&self.ones)
    }

    fn trailing_zeros(&self) -> BitVec {
        self.zeros.not().trailing_zeros()
    }

    /// The bounds with the sign bit flipped, which orders signed numbers as unsigned ones.
    fn biased(&self) -> Self {
        let sign = BitVec::signed_min(self.width());
        let (min, max) = match self.min.is_negative() == self.max.is_negative() {
            true => (self.min.xor(&sign), self.max.xor(&sign)),
            false => (self.ones.clone(), self.zeros.not()), // The sign bit is unknown, so flipping it changes nothing.
        };
        Self::unknown(self.width()).within(min, max)
    }

    pub fn of(op: Op, width: u32, operands: &[&Term]) -> Self {
        let mut all = operands.iter().map(|operand| operand.facts());
        let Some(a) = all.next() else { return Self::unknown(width) };
        match op {
            Op::And => all.fold(a, Self::and),
            Op::Or => all.fold(a, |a, b| a.not().and(b.not()).not()),
            Op::Xor => all.fold(a, Self::xor),
            Op::Concat => all.fold(a, |low, high| high.map_with(&low, BitVec::concat)),
            Op::Not => a.not(),
            Op::Select => all.reduce(Self::union).unwrap_or(a),
            Op::ReplaceNan(format) if a.min == a.max && a.min.is_nan(format).is_true() => operands[1].facts(),
            Op::ReplaceNan(_) => all.fold(a, Self::union),
            Op::SExt => a.map_with(&a, |bits, _| bits.sext(width)),
            Op::Extract(low) => a.extract(low, width),
            Op::CountOnes => Self::unknown(width).within(a.ones.count_ones(), a.zeros.not().count_ones()),
            Op::LeadingZeros => Self::unknown(width).within(a.max.leading_zeros(), a.min.leading_zeros()),
            Op::TrailingZeros => Self::unknown(width).within(a.trailing_zeros(), a.ones.trailing_zeros()),
            _ => all.next().and_then(|b| a.binary(op, b)).unwrap_or_else(|| Self::unknown(width)),
        }
    }

    fn binary(self, op: Op, other: Self) -> Option<Self> {
        let unknown = Self::unknown(self.width());
        Some(match op {
            Op::Add => self.add(other),
            Op::Sub => self.not().add(other).not(),
            Op::Mul => self.mul(other),
            Op::UDiv if other.min.is_true() => unknown.within(self.min.udiv(&other.max), self.max.udiv(&other.min)),
            Op::URem if other.min.is_true() => unknown.at_most(self.max.min(other.max.sub(&other.max.like(1)))),
            Op::URem => unknown.at_most(self.max),
            Op::Shl => {
                let zeros = below(&self.trailing_zeros()).not().shl(&other.min).not();
                let fits = other.max <= self.max.leading_zeros();
                let bits = Self::bits(zeros, unknown.ones);
                if fits { bits.within(self.min.shl(&other.min), self.max.shl(&other.max)) } else { bits }
            }
            Op::LShr => unknown.within(self.min.lshr(&other.max), self.max.lshr(&other.min)),
            Op::Equals => {
                let clash = self.zeros.and(&other.ones).or(&self.ones.and(&other.zeros)).is_true();
                Self::decided(false, clash || self.max < other.min || other.max < self.min)
            }
            Op::Ult => Self::decided(self.max < other.min, self.min >= other.max),
            Op::Slt => self.biased().binary(Op::Ult, other.biased())?,
            Op::UMulOverflows => Self::decided(
                self.min.umul_overflows(&other.min).is_true(),
                !self.max.umul_overflows(&other.max).is_true(),
            ),
            _ => return None,
        })
    }

    /// For a function that moves bits about and keeps the unsigned order.
    fn map_with(&self, other: &Self, function: impl Fn(&BitVec, &BitVec) -> BitVec) -> Self {
        Self::bits(function(&self.zeros, &other.zeros), function(&self.ones, &other.ones))
            .within(function(&self.min, &other.min), function(&self.max, &other.max))
    }

    fn not(self) -> Self {
        Self { zeros: self.ones, ones: self.zeros, min: self.max.not(), max: self.min.not() }
    }

    fn and(self, other: Self) -> Self {
        Self::bits(self.zeros.or(&other.zeros), self.ones.and(&other.ones)).at_most(self.max.min(other.max))
    }

    fn xor(self, other: Self) -> Self {
        let (known, value) = (self.known().and(&other.known()), self.ones.xor(&other.ones));
        Self::bits(known.and(&value.not()), known.and(&value))
    }

    fn union(self, other: Self) -> Self {
        Self::bits(self.zeros.and(&other.zeros), self.ones.and(&other.ones))
            .within(self.min.min(other.min), self.max.max(other.max))
    }

    fn extract(&self, low: u32, width: u32) -> Self {
        let slice = |bits: &BitVec| bits.extract(low, width);
        let top = self.min.like((low + width).into());
        match self.min.lshr(&top) == self.max.lshr(&top) {
            true => self.map_with(self, |bits, _| slice(bits)),
            false => Self::bits(slice(&self.zeros), slice(&self.ones)),
        }
    }

    fn add(self, other: Self) -> Self {
        // A carry is known where it is the same with all unknown bits clear and with all of them set.
        let carries = |a: &BitVec, b: &BitVec| a.add(b).xor(a).xor(b);
        let steady = carries(&self.ones, &other.ones).xor(&carries(&self.zeros.not(), &other.zeros.not())).not();
        let known = steady.and(&self.known()).and(&other.known());
        let sum = self.ones.add(&other.ones);
        let bits = Self::bits(known.and(&sum.not()), known.and(&sum));
        match self.min.uadd_overflows(&other.min) == self.max.uadd_overflows(&other.max) {
            true => bits.within(self.min.add(&other.min), self.max.add(&other.max)),
            false => bits,
        }
    }

    fn mul(self, other: Self) -> Self {
        let known = below(&self.known().and(&other.known()).not().trailing_zeros());
        let product = self.ones.mul(&other.ones);
        let shifted_in = below(&self.trailing_zeros()).not().shl(&other.trailing_zeros()).not();
        let bits = Self::bits(known.and(&product.not()).or(&shifted_in), known.and(&product));
        match self.max.umul_overflows(&other.max).is_true() {
            true => bits,
            false => bits.within(self.min.mul(&other.min), self.max.mul(&other.max)),
        }
    }
}
