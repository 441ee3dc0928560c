//! The operations that combine several lanes of an argument.

use super::lanewise::Lanewise;
use super::{BLOCK, Form, computed, extended, saturated};
use crate::domain::Bits;
use crate::rules::Scalar;
use crate::rules::integer::{Sign, bitwise};

/// Which of x86's flags a test gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    /// No bit is set in both operands.
    Zero,
    /// No bit is set in the second alone.
    Carry,
    Neither,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Across {
    /// Of neighbours: those of the first operand, and then those of the second, in each block.
    Pairs(Lanewise),
    /// The sums of neighbours, at twice the width, perhaps added to a first operand.
    LongPairs {
        sign: Sign,
        accumulates: bool,
    },
    /// Of all lanes, at their width or at twice that. LLVM fills the rest of the result with zeros.
    Reduce {
        fold: Lanewise,
        sign: Sign,
        is_long: bool,
    },
    /// The sum of the products in each group of lanes.
    Dot {
        signs: [Sign; 2],
        saturates: bool,
    },
    /// The same, added to a first operand.
    AccumulatingDot([Sign; 2]),
    SumOfDifferences,
    /// Those of four bytes, against each of eight windows.
    SlidingDifferences,
    /// The least lane and its position.
    MinPosition,
    /// Both operands saturated to half their width, in each block.
    Pack(Sign),
    /// The sign of each lane, as a bit.
    SignMask,
    Test {
        flag: Flag,
        only_signs: bool,
    },
    /// Of one half of each operand's block, without carries.
    CarrylessMultiply,
}

impl Across {
    pub(super) fn signature(self) -> &'static str {
        use Across::*;
        match self {
            Pairs(_) => "I I > I",
            LongPairs { accumulates: false, .. } => "I > Jm",
            LongPairs { accumulates: true, .. } => "Jm I > Jm",
            Reduce { .. } => "I > J1",
            Dot { .. } | SumOfDifferences | Pack(_) => "I I > Jm",
            AccumulatingDot(_) => "Jm I I > Jm",
            SlidingDifferences => "I I # > Hm",
            MinPosition => "H > H",
            SignMask => "N > W1",
            Test { .. } => "N N > W1",
            CarrylessMultiply => "I I # > I",
        }
    }

    pub(super) fn fits(self, arguments: &[Form], result: Form) -> bool {
        use Across::*;
        let (first, last) = (arguments[0], arguments[arguments.len() - 1]);
        let widens = |form: Form| form.bits() == result.bits() && form.width < result.width && result.width <= 64;
        match self {
            Pairs(_) => result.lanes >= 2 && result.width <= 64,
            LongPairs { .. } | Dot { .. } | AccumulatingDot(_) | SumOfDifferences => widens(last),
            Reduce { .. } => first.width <= result.width,
            SlidingDifferences => widens(first) && first.has_blocks(),
            MinPosition => first.lanes == 8,
            Pack(_) => {
                first.has_blocks()
                    && first.bits() == result.bits()
                    && first.width == 2 * result.width
                    && first.width <= 32
            }
            SignMask => first.lanes <= 32,
            Test { .. } => true,
            CarrylessMultiply => first.width == 64 && first.has_blocks(),
        }
    }

    pub(super) fn working_width(self, result: u32) -> u32 {
        match self {
            Self::Pairs(fold) => fold.working_width(result),
            Self::Dot { saturates: true, .. } | Self::CarrylessMultiply => 2 * result,
            _ => 64,
        }
    }

    pub(super) fn apply<B: Bits>(self, arguments: &[Vec<Scalar<B>>], result: Form, immediate: u32) -> Vec<Scalar<B>> {
        use Across::*;
        let (a, b, width) = (&arguments[0], &arguments[1.min(arguments.len() - 1)], result.width);
        let per_block = (BLOCK / a[0].bits.width()).max(1) as usize;
        let blocks = || a.chunks(per_block).zip(b.chunks(per_block));
        match self {
            Pairs(fold) => {
                let pairs = blocks().flat_map(|(a, b)| a.chunks(2).chain(b.chunks(2)));
                pairs.map(|pair| fold.apply(&[&pair[0], &pair[1]], width)).collect()
            }
            LongPairs { sign, accumulates } => {
                let sums = sums(b.iter().map(|lane| lane.with(extended(&lane.bits, sign, width))), result.lanes);
                if accumulates { Lanewise::Add.lift(&[a.clone(), sums], width) } else { sums }
            }
            Reduce { fold, sign, is_long } => {
                let own = width.min(a[0].bits.width() << u32::from(is_long));
                let lanes = a.iter().map(|lane| lane.with(extended(&lane.bits, sign, own)));
                let folded = lanes.reduce(|all, next| fold.apply(&[&all, &next], own));
                Vec::from_iter(folded.map(|all| all.with(all.bits.resize(width, false))))
            }
            Dot { signs, saturates: false } => sums(products(a, b, signs, width), result.lanes),
            Dot { signs, saturates: true } => {
                let exact = sums(products(a, b, signs, 2 * width), result.lanes);
                exact.iter().map(|sum| sum.with(saturated(&sum.bits, Sign::Signed, width))).collect()
            }
            AccumulatingDot(signs) => {
                Lanewise::Add.lift(&[a.clone(), sums(products(b, &arguments[2], signs, width), result.lanes)], width)
            }
            SumOfDifferences => sums(differences(a, b, width), result.lanes),
            SlidingDifferences => {
                let of_block = |(block, (a, b)): (u32, (&[Scalar<B>], &[_]))| {
                    let control = immediate as usize >> (3 * block);
                    let (windows, fixed) = (a[control & 4..].windows(4).take(8), &b[4 * (control & 3)..]);
                    Vec::from_iter(windows.flat_map(|window| sums(differences(window, fixed, width), 1)))
                };
                (0..).zip(blocks()).flat_map(of_block).collect()
            }
            MinPosition => min_position(a),
            Pack(to) => {
                let narrow = Lanewise::Narrow { from: Sign::Signed, to };
                blocks().flat_map(|(a, b)| a.iter().chain(b)).map(|lane| narrow.apply(&[lane], width)).collect()
            }
            SignMask => {
                let signs = a[1..].iter().fold(a[0].bits.sign_bit(), |all, lane| lane.bits.sign_bit().concat(&all));
                vec![computed(signs.resize(width, false), a)]
            }
            Test { flag, only_signs } => vec![computed(test(a, b, flag, only_signs).zext(width), a.iter().chain(b))],
            CarrylessMultiply => {
                let of_block = |(a, b): (&[Scalar<B>], &[Scalar<B>])| {
                    let halves = [&a[immediate as usize & 1], &b[immediate as usize >> 4 & 1]];
                    let [a, b] = halves.map(|half| half.with(half.bits.zext(BLOCK)));
                    let product = bitwise::carryless_multiply(&a, &b);
                    [0, width].map(|low| product.with(product.bits.extract(low, width)))
                };
                blocks().flat_map(of_block).collect()
            }
        }
    }
}

/// That of each of `count` groups of neighbours.
fn sums<B: Bits>(terms: impl Iterator<Item = Scalar<B>>, count: usize) -> Vec<Scalar<B>> {
    let terms = Vec::from_iter(terms);
    let sum = |group: &[Scalar<B>]| {
        computed(group[1..].iter().fold(group[0].bits.clone(), |sum, term| sum.add(&term.bits)), group)
    };
    terms.chunks(terms.len() / count).map(sum).collect()
}

fn products<B: Bits>(
    a: &[Scalar<B>],
    b: &[Scalar<B>],
    signs: [Sign; 2],
    width: u32,
) -> impl Iterator<Item = Scalar<B>> {
    let product = move |(a, b): (&Scalar<B>, &Scalar<B>)| {
        Scalar::computed(extended(&a.bits, signs[0], width).mul(&extended(&b.bits, signs[1], width)), [a, b])
    };
    a.iter().zip(b).map(product)
}

fn differences<B: Bits>(a: &[Scalar<B>], b: &[Scalar<B>], width: u32) -> impl Iterator<Item = Scalar<B>> {
    let distances =
        a.iter().zip(b).map(|(a, b)| Lanewise::AbsoluteDifference(Sign::Unsigned).apply(&[a, b], a.bits.width()));
    distances.map(move |distance| distance.with(distance.bits.zext(width)))
}

/// Of equal lanes, the first counts. The other lanes of the result are zero.
fn min_position<B: Bits>(lanes: &[Scalar<B>]) -> Vec<Scalar<B>> {
    let (mut least, mut position) = (lanes[0].bits.clone(), lanes[0].bits.like(0));
    for (index, lane) in (0..).zip(lanes) {
        let is_less = lane.bits.ult(&least);
        (least, position) = (is_less.select(&lane.bits, &least), is_less.select(&least.like(index), &position));
    }
    let mut result = vec![Scalar::defined(least.like(0)); lanes.len()];
    (result[0], result[1]) = (computed(least, lanes), computed(position, lanes));
    result
}

fn test<B: Bits>(a: &[Scalar<B>], b: &[Scalar<B>], flag: Flag, only_signs: bool) -> B {
    let has_none = |first: fn(&B) -> B| {
        let common = a.iter().zip(b).map(|(a, b)| first(&a.bits).and(&b.bits));
        common.fold(B::truth(true), |all, bits| all.and(&if only_signs { bits.sign_bit() } else { bits }.is_zero()))
    };
    match flag {
        Flag::Zero => has_none(B::clone),
        Flag::Carry => has_none(B::not),
        Flag::Neither => has_none(B::clone).or(&has_none(B::not)).not(),
    }
}
