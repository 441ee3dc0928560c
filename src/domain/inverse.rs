//! What an operand would have to be for an operation to give a certain result. These are guesses, and are checked.

use rand::Rng;
use rand::seq::IteratorRandom;
use smallvec::SmallVec;

use super::{BitVec, Bits, Op};

/// How many values are tried on an operation that has no inverse here.
const GUESSES: usize = 10;

pub fn small(width: u32, random: &mut impl Rng) -> BitVec {
    let most = [1, 3, 3, 8, 24][random.random_range(0..5)];
    BitVec::constant(width, random.random_range(0..=most))
}

pub fn other_than(value: &BitVec, random: &mut impl Rng) -> BitVec {
    let other = match random.random_range(0..8) {
        _ if value.width() == 1 => value.not(),
        0..=2 => small(value.width(), random),
        3 => value.sub(&value.like(1)),
        4 | 5 => value.add(&value.like(random.random_range(1..=4) << random.random_range(0..4))),
        6 => value.like(random.random_range(0..128)),
        _ => value.add(&value.like(1)),
    };
    if other == *value { value.add(&value.like(1)) } else { other }
}

/// How far to go past a bound. Mostly not at all, since that is where two comparisons disagree.
fn margin(width: u32, random: &mut impl Rng) -> BitVec {
    let most = [0, 0, 0, 0, 0, 2, 4, 8, 16, 40, 100, 700][random.random_range(0..12)];
    BitVec::constant(width, random.random_range(0..=most))
}

/// An operation, with the values that it has for now.
pub struct Evaluated<'a> {
    pub op: Op,
    pub now: &'a BitVec,
    pub operands: SmallVec<[&'a BitVec; 3]>,
    /// For each operand, whether it can be changed.
    pub are_free: SmallVec<[bool; 3]>,
}

impl Evaluated<'_> {
    /// Another value for one operand, which is likely to give the result that is wished for.
    pub fn operand_for(&self, index: usize, wish: &BitVec, random: &mut impl Rng) -> Option<BitVec> {
        self.inverse(index, wish, random).filter(|value| value != self.operands[index])
    }

    fn inverse(&self, index: usize, wish: &BitVec, random: &mut impl Rng) -> Option<BitVec> {
        let Self { op, now, ref operands, .. } = *self;
        let (own, other) = (operands[index], operands[usize::from(index == 0) % operands.len()]);
        let (width, is_left) = (own.width(), index == 0);
        Some(match op {
            Op::Not => wish.not(),
            Op::Add => wish.sub(other),
            Op::Sub if is_left => wish.add(other),
            Op::Sub => other.sub(wish),
            Op::Xor => own.xor(now).xor(wish),
            Op::And => own.or(wish).and(&now.and(&wish.not()).not()),
            Op::Or => own.and(wish).or(&wish.and(&now.not())),
            Op::Mul => factor(other, wish, now, random)?,
            Op::UDiv | Op::SDiv if is_left => wish.mul(other),
            Op::URem | Op::SRem if is_left => own.sub(now).add(wish),
            Op::Shl if is_left => wish.lshr(other),
            Op::LShr | Op::AShr if is_left => wish.shl(other).or(&own.xor(&own.lshr(other).shl(other))),
            Op::Shl if wish.is_true() => wish.trailing_zeros().sub(&other.trailing_zeros()),
            Op::Equals if wish.is_true() => other.clone(),
            Op::Equals => other_than(own, random),
            Op::Ult | Op::Slt => compared(op == Op::Slt, is_left, other, wish.is_true(), random)?,
            Op::Select => return self.selected(index, wish, random),
            Op::SExt => wish.trunc(width),
            Op::Extract(low) => {
                let placed = |bits: &BitVec| bits.resize(width, false).shl(&own.like(low.into()));
                own.xor(&placed(now)).xor(&placed(wish))
            }
            Op::Concat => self.piece(index, wish),
            Op::CountOnes => own.like(1).shl(wish).sub(&own.like(1)),
            Op::LeadingZeros => BitVec::signed_min(width).lshr(wish),
            Op::TrailingZeros => own.like(1).shl(wish),
            _ => self.guess(index, wish, random)?,
        })
    }

    fn selected(&self, index: usize, wish: &BitVec, random: &mut impl Rng) -> Option<BitVec> {
        let condition = self.operands[0];
        let (taken, other) = if condition.is_true() { (1, 2) } else { (2, 1) };
        if index != 0 {
            return (index == taken || random.random_bool(0.1)).then(|| wish.clone());
        }
        let may_help = self.operands[other] == wish || !self.are_free[taken];
        (may_help || random.random_bool(0.4)).then(|| condition.not())
    }

    /// Where a lower piece is constant and cannot be as wished, it rounds away from the present value.
    fn piece(&self, index: usize, wish: &BitVec) -> BitVec {
        let (operands, now) = (&self.operands, self.now);
        let low: u32 = operands[..index].iter().map(|own| own.width()).sum();
        let piece = wish.extract(low, operands[index].width());
        let is_stuck = index == 1 && !self.are_free[0] && wish.trunc(low) != now.trunc(low);
        if is_stuck && now.ult(wish).is_true() { piece.add(&piece.like(1)) } else { piece }
    }

    fn guess(&self, index: usize, wish: &BitVec, random: &mut impl Rng) -> Option<BitVec> {
        let width = self.operands[index].width();
        let mut guess = None;
        for _ in 0..GUESSES {
            let known = self.operands.iter().copied().chain([wish]).filter(|own| own.width() == width);
            let value = match (random.random_range(0..4), known.choose(random)) {
                (0, Some(known)) => known.clone(),
                (1, Some(known)) => other_than(known, random),
                (2, _) => small(width, random),
                _ => BitVec::sample(width, random),
            };
            let mut values: SmallVec<[&BitVec; 3]> = self.operands.iter().copied().collect();
            values[index] = &value;
            let is_right = self.op.evaluate(wish.width(), &values) == *wish;
            drop(values);
            if is_right {
                return Some(value);
            }
            guess = Some(value);
        }
        guess.filter(|_| wish.width() > 1)
    }
}

/// What to multiply `other` by.
fn factor(other: &BitVec, wish: &BitVec, now: &BitVec, random: &mut impl Rng) -> Option<BitVec> {
    if !other.is_true() {
        return None;
    }
    let (quotient, zeros) = (wish.sdiv(other), other.trailing_zeros());
    Some(if quotient.mul(other) == *wish {
        quotient
    } else if random.random_bool(0.4) {
        wish.lshr(&zeros).mul(&other.lshr(&zeros).inverse())
    } else {
        quotient.add(&now.slt(wish).resize(wish.width(), false))
    })
}

/// A value on one side of `bound`, for which "left is less than right" is as wished.
fn compared(is_signed: bool, is_left: bool, bound: &BitVec, holds: bool, random: &mut impl Rng) -> Option<BitVec> {
    let (width, strictly) = (bound.width(), bound.like(holds.into()));
    let past = |margin: BitVec| match is_left == holds {
        true => bound.sub(&strictly).sub(&margin),
        false => bound.add(&strictly).add(&margin),
    };
    let is_right = |value: &BitVec| {
        let (left, right) = if is_left { (value, bound) } else { (bound, value) };
        (if is_signed { left.slt(right) } else { left.ult(right) }).is_true() == holds
    };
    // A small number leads to less work and less UB than one beside a large bound.
    let is_large = bound.to_i64().is_none_or(|bound| bound.unsigned_abs() > 1 << 16);
    let modest = random.random_bool(if is_large { 0.7 } else { 0.15 }).then(|| small(width, random));
    modest.into_iter().chain([past(margin(width, random)), past(BitVec::zero(width))]).find(is_right)
}
