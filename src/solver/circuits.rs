//! Integer operations as gates. A number is a list of wires, the lowest bit first.

use super::gates::{Gates, Wire};
use crate::domain::Op;

pub fn negated(bits: &[Wire]) -> Vec<Wire> {
    bits.iter().map(|&bit| !bit).collect()
}

fn padded(bits: &[Wire], width: usize, fill: Wire) -> Vec<Wire> {
    bits.iter().copied().chain(std::iter::repeat(fill)).take(width).collect()
}

fn sign(bits: &[Wire]) -> Wire {
    bits[bits.len() - 1]
}

/// An upper bound on the gates that an operation takes, to within a small factor.
pub fn gate_estimate(op: Op, operand_width: u32) -> usize {
    let width = operand_width as usize;
    match op {
        Op::Mul | Op::UMulOverflows | Op::SMulOverflows | Op::UDiv | Op::URem => width.saturating_mul(2 * width),
        Op::Shl | Op::LShr | Op::AShr | Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros => {
            width * width.ilog2() as usize
        }
        _ => width,
    }
}

impl Gates {
    /// The circuit, if the operation is one on unsigned integers or bits.
    pub fn operate(&mut self, op: Op, width: u32, operands: &[&[Wire]]) -> Option<Vec<Wire>> {
        let (width, a, b) = (width as usize, *operands.first()?, *operands.last()?);
        let mut fold = |gate: fn(&mut Self, Wire, Wire) -> Wire| {
            operands[1..].iter().fold(a.to_vec(), |all, next| self.zip(&all, next, gate))
        };
        Some(match op {
            Op::And => fold(Self::and),
            Op::Or => fold(Self::or),
            Op::Xor => fold(Self::xor),
            Op::Not => negated(a),
            Op::Add => self.add(a, b, Wire::FALSE).0,
            Op::Sub => self.add(a, &negated(b), Wire::TRUE).0,
            Op::Mul => self.mul(a, b),
            Op::UDiv => self.divide(a, b).0,
            Op::URem => self.divide(a, b).1,
            Op::Shl => reversed(&self.shift_right(&reversed(a), b, Wire::FALSE)),
            Op::LShr => self.shift_right(a, b, Wire::FALSE),
            Op::AShr => self.shift_right(a, b, sign(a)),
            Op::Equals => vec![self.equals(a, b)],
            Op::Ult => vec![self.less(a, b)],
            Op::Slt => {
                let biased = |bits: &[Wire]| padded(&bits[..bits.len() - 1], bits.len(), !sign(bits));
                vec![self.less(&biased(a), &biased(b))]
            }
            Op::Select => self.select(a[0], operands[1], b),
            Op::SExt => padded(a, width, sign(a)),
            Op::Extract(low) => a[low as usize..][..width].to_vec(),
            Op::Concat => operands.concat(),
            Op::CountOnes => padded(&self.count_ones(a), width, Wire::FALSE),
            Op::LeadingZeros => self.trailing_zeros(&reversed(a)),
            Op::TrailingZeros => self.trailing_zeros(a),
            Op::UMulOverflows => vec![self.umul_overflows(a, b)],
            Op::SMulOverflows => vec![self.smul_overflows(a, b)],
            _ => return None,
        })
    }

    fn zip(&mut self, a: &[Wire], b: &[Wire], gate: impl Fn(&mut Self, Wire, Wire) -> Wire) -> Vec<Wire> {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    fn select(&mut self, condition: Wire, then: &[Wire], otherwise: &[Wire]) -> Vec<Wire> {
        self.zip(then, otherwise, |gates, a, b| gates.mux(condition, a, b))
    }

    fn any(&mut self, bits: &[Wire]) -> Wire {
        bits.iter().fold(Wire::FALSE, |any, &bit| self.or(any, bit))
    }

    pub fn equals(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let differences = self.zip(a, b, Self::xor);
        !self.any(&differences)
    }

    pub fn less(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        a.iter().zip(b).fold(Wire::FALSE, |less, (&a, &b)| self.majority([!a, b, less]))
    }

    /// The sum, and the carry out of it.
    fn add(&mut self, a: &[Wire], b: &[Wire], mut carry: Wire) -> (Vec<Wire>, Wire) {
        let full_adder = |(&a, &b)| {
            let partial = self.xor(a, b);
            let sum = self.xor(partial, carry);
            carry = self.majority([a, b, carry]);
            sum
        };
        (a.iter().zip(b).map(full_adder).collect(), carry)
    }

    fn mul(&mut self, a: &[Wire], b: &[Wire]) -> Vec<Wire> {
        let is_constant = |bits: &[Wire]| bits.iter().all(|bit| bit.is_constant());
        // A fixed order lets products of the same low bits share their gates.
        let (a, b) = if (is_constant(a), a) <= (is_constant(b), b) { (a, b) } else { (b, a) };
        let recodes = is_constant(b);
        let mut product = vec![Wire::FALSE; a.len()];
        let mut owed = false;
        for (position, &bit) in b.iter().enumerate() {
            let mut row: Vec<_> = a[..a.len() - position].to_vec();
            if !recodes {
                row.iter_mut().for_each(|wire| *wire = self.and(*wire, bit));
            } else if bit == Wire::constant(owed) {
                continue;
            } else {
                // A run of ones is a subtraction where it starts and an addition past its end.
                owed = b.get(position + 1) == Some(&Wire::TRUE);
                row = if owed { negated(&row) } else { row };
            }
            let (sum, _) = self.add(&product[position..], &row, Wire::constant(owed));
            product[position..].copy_from_slice(&sum);
        }
        product
    }

    /// Long division, in which the remainder is never wider than the dividend so far or the divisor.
    fn divide(&mut self, a: &[Wire], b: &[Wire]) -> (Vec<Wire>, Vec<Wire>) {
        let significant = b.iter().rposition(|&bit| bit != Wire::FALSE).map_or(1, |top| top + 1);
        let (mut quotient, mut remainder) = (a.to_vec(), Vec::new());
        for position in (0..a.len()).rev() {
            remainder.insert(0, a[position]);
            let (low, high) = b.split_at(remainder.len());
            let (difference, no_borrow) = self.add(&remainder, &negated(low), Wire::TRUE);
            let too_wide = self.any(&reversed(high));
            quotient[position] = self.and(no_borrow, !too_wide);
            remainder = self.select(quotient[position], &difference, &remainder);
            remainder.truncate(significant);
        }
        let nonzero = self.any(b);
        (quotient, self.select(nonzero, &padded(&remainder, a.len(), Wire::FALSE), a))
    }

    fn shift_right(&mut self, value: &[Wire], amount: &[Wire], fill: Wire) -> Vec<Wire> {
        let width = value.len();
        let (stages, excess) = amount.split_at(width.next_power_of_two().ilog2() as usize);
        let mut value = value.to_vec();
        for (stage, &bit) in stages.iter().enumerate() {
            value = self.select(bit, &padded(&value[1 << stage..], width, fill), &value);
        }
        let too_far = self.any(excess);
        self.select(too_far, &vec![fill; width], &value)
    }

    fn count_ones(&mut self, bits: &[Wire]) -> Vec<Wire> {
        if bits.len() == 1 {
            return bits.to_vec();
        }
        let (low, high) = bits.split_at(bits.len() / 2);
        let width = bits.len().ilog2() as usize + 1;
        let [low, high] = [low, high].map(|half| padded(&self.count_ones(half), width, Wire::FALSE));
        self.add(&low, &high, Wire::FALSE).0
    }

    fn trailing_zeros(&mut self, bits: &[Wire]) -> Vec<Wire> {
        let width = bits.len();
        let number = |n: usize| (0..=width.ilog2()).map(|bit| Wire::constant(n >> bit & 1 == 1)).collect::<Vec<_>>();
        let count = (0..width).rev().fold(number(width), |count, at| self.select(bits[at], &number(at), &count));
        padded(&count, width, Wire::FALSE)
    }

    /// Whether two set bits have positions that add up to the width or more.
    fn have_high_bits(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let (mut any_above, mut found) = (Wire::FALSE, Wire::FALSE);
        for (&a, &b) in a.iter().rev().zip(b.iter().skip(1)) {
            any_above = self.or(any_above, a);
            let both = self.and(any_above, b);
            found = self.or(found, both);
        }
        found
    }

    /// Without high bits, one more bit holds the product.
    fn umul_overflows(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let product = self.mul(&padded(a, a.len() + 1, Wire::FALSE), &padded(b, b.len() + 1, Wire::FALSE));
        let certainly = self.have_high_bits(a.min(b), a.max(b));
        self.or(certainly, sign(&product))
    }

    fn smul_overflows(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let width = a.len();
        let product = self.mul(&padded(a, width + 1, sign(a)), &padded(b, width + 1, sign(b)));
        let [a, b] = [a.min(b), a.max(b)].map(|bits| self.zip(bits, &vec![sign(bits); width - 1], Self::xor));
        let (certainly, sign_lost) = (self.have_high_bits(&a, &b), self.xor(product[width], product[width - 1]));
        self.or(certainly, sign_lost)
    }
}

fn reversed(bits: &[Wire]) -> Vec<Wire> {
    bits.iter().rev().copied().collect()
}
