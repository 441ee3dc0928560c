//! The operations that make each lane of the result from that lane of each argument.

use super::{Form, computed, extended, saturated};
use crate::domain::Bits;
use crate::rules::Scalar;
use crate::rules::integer::{Sign, bitwise, bounded};

/// Castagnoli's, with its bits reversed.
const CRC_POLYNOMIAL: u128 = 0x82f6_3b78;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Left,
    /// With copies of the sign, or with zeros.
    Right(Sign),
}

/// Where an x86 shift has its count, which may exceed the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    Scalar,
    /// The low 64 bits of a vector.
    LowHalf,
    EachLane,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanewise {
    Add,
    Sub,
    Min(Sign),
    Max(Sign),
    SaturatingAdd(Sign),
    SaturatingSub(Sign),
    Abs {
        saturates: bool,
    },
    SaturatingNegate,
    AbsoluteDifference(Sign),
    /// Half of the exact sum.
    Average {
        sign: Sign,
        rounds: bool,
    },
    HalfDifference(Sign),
    /// The first operand, with the sign of the second, or zero.
    ApplySign,
    MultiplyHigh(Sign),
    /// The high half of twice the product.
    DoublingMultiplyHigh {
        rounds: bool,
        saturates: bool,
    },
    MultiplyLong(Sign),
    DoublingMultiplyLong,
    /// Without carries.
    PolynomialMultiply,
    /// The high half of a sum or a difference.
    HighHalf {
        subtracts: bool,
        rounds: bool,
    },
    /// To half the width.
    Narrow {
        from: Sign,
        to: Sign,
    },
    /// The same after a shift to the right. With no sign for the result, it is cut off.
    ShiftAndNarrow {
        from: Sign,
        to: Option<Sign>,
        rounds: bool,
    },
    Shift(Direction, Count),
    /// By the low byte of the second operand, and to the right if that is negative.
    SignedShift {
        from: Sign,
        saturates: Option<Sign>,
        rounds: bool,
    },
    /// The second operand is shifted, and the first fills the gap.
    ShiftAndInsert(Direction),
    LeadingSigns,
    /// The second operand where the third is negative, and else the first.
    Blend,
    /// The bits of the second operand where the first has ones, and else those of the third.
    BitSelect,
    ExtractField,
    ZeroHighBits,
    DepositBits,
    GatherBits,
    Crc,
}

impl Lanewise {
    pub(super) fn signature(self) -> &'static str {
        use Lanewise::*;
        match self {
            Abs { .. } | SaturatingNegate | LeadingSigns => "I > I",
            MultiplyLong(_) | DoublingMultiplyLong | PolynomialMultiply | HighHalf { .. } => "I I > J",
            Narrow { .. } => "I > J",
            ShiftAndNarrow { .. } => "I W1 > J",
            Shift(_, Count::Scalar) => "I W1 > I",
            Shift(_, Count::LowHalf) => "I Im > I",
            ShiftAndInsert(_) => "I I W1 > I",
            Blend => "N N N > N",
            BitSelect => "I I I > I",
            Crc => "I1 J1 > I1",
            _ => "I I > I",
        }
    }

    pub(super) fn fits(self, arguments: &[Form], result: Form) -> bool {
        use Lanewise::*;
        let width = arguments[0].width;
        match self {
            MultiplyLong(_) | DoublingMultiplyLong => result.width == 2 * width,
            PolynomialMultiply => result.width == width || result.width == 2 * width,
            HighHalf { .. } | Narrow { .. } | ShiftAndNarrow { .. } => 2 * result.width == width,
            Shift(_, Count::LowHalf) => arguments[1].bits() == 128 && width <= 64,
            ExtractField | ZeroHighBits | DepositBits | GatherBits | Crc => matches!(width, 32 | 64),
            _ => true,
        }
    }

    pub(super) fn working_width(self, width: u32) -> u32 {
        use Lanewise::*;
        match self {
            Shift(..) | Blend | BitSelect | ApplySign | ZeroHighBits | ExtractField | Crc => 64,
            DepositBits | GatherBits | Add | Sub | Min(_) | Max(_) => width,
            _ => roomy(width),
        }
    }

    /// A scalar argument serves for all lanes.
    pub(super) fn lift<B: Bits>(self, arguments: &[Vec<Scalar<B>>], width: u32) -> Vec<Scalar<B>> {
        if let Self::Shift(_, Count::LowHalf) = self {
            let low = &arguments[1][..arguments[1].len() / 2];
            let count = computed(low[1..].iter().fold(low[0].bits.clone(), |all, next| next.bits.concat(&all)), low);
            return arguments[0].iter().map(|lane| self.apply(&[lane, &count], width)).collect();
        }
        let operands = |lane: usize| Vec::from_iter(arguments.iter().map(|own| own.get(lane).unwrap_or(&own[0])));
        (0..arguments[0].len()).map(|lane| self.apply(&operands(lane), width)).collect()
    }

    /// `width` is that of the result.
    pub(super) fn apply<B: Bits>(self, operands: &[&Scalar<B>], width: u32) -> Scalar<B> {
        use Lanewise::*;
        use Sign::Signed;
        let [a, b, c] = [0, 1, 2].map(|index| *operands.get(index).unwrap_or(&operands[0]));
        let (x, y, from_width) = (&a.bits, &b.bits, a.bits.width());
        let exact = |bits: &B, sign| extended(bits, sign, roomy(from_width));
        let product = |sign| extended(x, sign, 2 * from_width).mul(&extended(y, sign, 2 * from_width));
        let bits = match self {
            Min(sign) => return bounded::min(sign, a, b),
            Max(sign) => return bounded::max(sign, a, b),
            SaturatingAdd(sign) => return bounded::saturating_add(sign, a, b),
            SaturatingSub(sign) => return bounded::saturating_sub(sign, a, b),
            SaturatingNegate => return bounded::saturating_sub(Signed, &Scalar::defined(x.like(0)), a),
            Abs { saturates: false } => return bounded::abs(a, false),
            Abs { saturates: true } => return bounded::max(Signed, a, &SaturatingNegate.apply(operands, width)),
            Blend => return c.with(c.bits.sign_bit()).select(b, a),
            Add => x.add(y),
            Sub => x.sub(y),
            AbsoluteDifference(sign) => bounded::max(sign, a, b).bits.sub(&bounded::min(sign, a, b).bits),
            Average { sign, rounds } => shifted_right(&exact(x, sign).add(&exact(y, sign)), 1, rounds).trunc(width),
            HalfDifference(sign) => exact(x, sign).sub(&exact(y, sign)).extract(1, width),
            ApplySign => y.sign_bit().select(&x.neg(), &y.is_zero().select(y, x)),
            MultiplyHigh(sign) => product(sign).extract(width, width),
            DoublingMultiplyHigh { rounds, saturates } => {
                let high = shifted_right(&product(Signed), width - 1, rounds);
                if saturates { saturated(&high, Signed, width) } else { high.trunc(width) }
            }
            MultiplyLong(sign) => product(sign),
            DoublingMultiplyLong => {
                bounded::saturating_add(Signed, &a.with(product(Signed)), &a.with(product(Signed))).bits
            }
            PolynomialMultiply => {
                bitwise::carryless_multiply(&a.with(x.resize(width, false)), &b.with(y.resize(width, false))).bits
            }
            HighHalf { subtracts, rounds } => {
                shifted_right(&if subtracts { x.sub(y) } else { x.add(y) }, width, rounds).trunc(width)
            }
            Narrow { from, to } => saturated(&extended(x, from, from_width + 1), to, width),
            ShiftAndNarrow { from, to, rounds } => {
                let shifted = shifted_right_by(&exact(x, from), &y.resize(roomy(from_width), false), rounds);
                to.map_or(shifted.trunc(width), |to| saturated(&shifted, to, width))
            }
            Shift(direction, _) => shift(direction, x, y),
            SignedShift { from, saturates, rounds } => {
                let (value, count) = (exact(x, from), exact(&y.trunc(8), Signed));
                let (distance, most) = (count.sign_bit().select(&count.neg(), &count), count.like((width + 1).into()));
                let distance = distance.ult(&most).select(&distance, &most);
                let shifted =
                    count.sign_bit().select(&shifted_right_by(&value, &distance, rounds), &value.shl(&distance));
                saturates.map_or(shifted.trunc(width), |to| saturated(&shifted, to, width))
            }
            ShiftAndInsert(direction) => {
                shift(direction, y, &c.bits).or(&x.and(&shift(direction, &B::ones(width), &c.bits).not()))
            }
            LeadingSigns => x.xor(&x.sign_bit().sext(width)).leading_zeros().sub(&x.like(1)),
            BitSelect => x.and(y).or(&x.not().and(&c.bits)),
            ExtractField => low_bits(&x.lshr(&y.trunc(8).zext(width)), &y.extract(8, 8)),
            ZeroHighBits => low_bits(x, &y.trunc(8)),
            DepositBits | GatherBits => move_bits(x, y, self == DepositBits),
            Crc => (0..y.width()).fold(x.trunc(32), |sum, bit| crc_step(&sum, &y.extract(bit, 1))).resize(width, false),
        };
        computed(bits, operands.iter().copied())
    }
}

/// It holds, as a signed number, any number of `width` bits that is shifted by one more than that.
fn roomy(width: u32) -> u32 {
    2 * width + 2
}

/// A signed number over a power of two, rounded down, or else to the nearest with ties going up.
fn shifted_right<B: Bits>(value: &B, count: u32, rounds: bool) -> B {
    shifted_right_by(value, &value.like(count.into()), rounds)
}

fn shifted_right_by<B: Bits>(value: &B, count: &B, rounds: bool) -> B {
    let half = value.like(rounds.into()).shl(count).lshr(&value.like(1));
    value.add(&half).ashr(count)
}

fn shift<B: Bits>(direction: Direction, value: &B, count: &B) -> B {
    let width = value.width();
    let count = count.ult(&count.like(width.into())).select(&count.resize(width, false), &value.like(width.into()));
    match direction {
        Direction::Left => value.shl(&count),
        Direction::Right(Sign::Unsigned) => value.lshr(&count),
        Direction::Right(Sign::Signed) => value.ashr(&count),
    }
}

fn low_bits<B: Bits>(value: &B, count: &B) -> B {
    value.and(&B::ones(value.width()).shl(&count.zext(value.width())).not())
}

/// Between the low bits and the places where `mask` has ones.
fn move_bits<B: Bits>(value: &B, mask: &B, deposits: bool) -> B {
    let (mut result, mut low) = (value.like(0), value.like(0));
    for place in 0..value.width() {
        let (is_set, place) = (mask.extract(place, 1).zext(value.width()), value.like(place.into()));
        let (from, to) = if deposits { (&low, &place) } else { (&place, &low) };
        result = result.or(&value.lshr(from).and(&is_set).shl(to));
        low = low.add(&is_set);
    }
    result
}

fn crc_step<B: Bits>(sum: &B, bit: &B) -> B {
    sum.lshr(&sum.like(1)).xor(&sum.trunc(1).xor(bit).select(&sum.like(CRC_POLYNOMIAL), &sum.like(0)))
}
