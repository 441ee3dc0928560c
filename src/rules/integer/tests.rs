//! Holds each integer rule to a model in unbounded arithmetic, which shares no code with it.

use std::collections::BTreeSet;

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Signed, Zero};

use super::bounded::FixedPoint;
use super::*;
use crate::domain::{BitVec, Word};
use crate::rules::Semantics;
use crate::rules::testing::{Concrete, Outcome, Scripted};

#[derive(Clone, Copy, Debug)]
enum Rule {
    Binary(BinaryOp, Flags),
    Compare(IntPredicate, Flags),
    Cast(CastOp, Flags, u32),
    Min(Sign),
    Max(Sign),
    Abs(bool),
    ThreeWay(Sign, u32),
    Overflow(Arithmetic, Sign, usize),
    SaturatingAdd(Sign),
    SaturatingSub(Sign),
    SaturatingShl(Sign),
    Fixed(FixedPoint, u32),
    CountOnes,
    LeadingZeros(bool),
    TrailingZeros(bool),
    SwapBytes,
    ReverseBits,
    FunnelLeft,
    FunnelRight,
    Carryless,
}

impl Rule {
    fn all(width: u32) -> Vec<Self> {
        use BinaryOp::*;
        use IntPredicate::*;
        let none = Flags::empty();
        let wraps = [none, Flags::NUW, Flags::NSW, Flags::NUW | Flags::NSW];
        let mut rules = vec![Self::CountOnes, Self::ReverseBits, Self::FunnelLeft, Self::FunnelRight, Self::Carryless];
        let mut binary = |ops: &[BinaryOp], flags: &[Flags]| {
            rules.extend(ops.iter().flat_map(|&op| flags.iter().map(move |&flags| Self::Binary(op, flags))));
        };
        binary(&[Add, Sub, Mul, Shl], &wraps);
        binary(&[UDiv, SDiv, LShr, AShr], &[none, Flags::EXACT]);
        binary(&[URem, SRem, And, Or, Xor], &[none]);
        binary(&[Or], &[Flags::DISJOINT]);
        for predicate in [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle] {
            rules.extend([none, Flags::SAMESIGN].map(|flags| Self::Compare(predicate, flags)));
        }
        for narrow in [1, width / 2, width - 1].into_iter().filter(|narrow| (1..width).contains(narrow)) {
            rules.extend(wraps.map(|flags| Self::Cast(CastOp::Trunc, flags, narrow)));
        }
        for wide in [width + 1, width * 2] {
            let extensions = [(CastOp::SExt, none), (CastOp::ZExt, none), (CastOp::ZExt, Flags::NNEG)];
            rules.extend(extensions.map(|(op, flags)| Self::Cast(op, flags, wide)));
        }
        for (sign, flag) in [(Sign::Signed, true), (Sign::Unsigned, false)] {
            rules.extend([Self::Abs, Self::LeadingZeros, Self::TrailingZeros].map(|rule| rule(flag)));
            rules.extend([Self::Min(sign), Self::Max(sign), Self::ThreeWay(sign, 2), Self::ThreeWay(sign, 8)]);
            rules.extend([Self::SaturatingAdd, Self::SaturatingSub, Self::SaturatingShl].map(|rule| rule(sign)));
            for op in [Arithmetic::Add, Arithmetic::Sub, Arithmetic::Mul] {
                rules.extend([0, 1].map(|field| Self::Overflow(op, sign, field)));
            }
            for (divides, saturates) in [(false, false), (false, true), (true, false), (true, true)] {
                let operation = FixedPoint { divides, sign, saturates };
                rules.extend([0, width / 2, width].map(|scale| Self::Fixed(operation, scale)));
            }
        }
        rules.extend(width.is_multiple_of(16).then_some(Self::SwapBytes));
        rules
    }

    fn arity(self) -> usize {
        use Rule::*;
        match self {
            Cast(..) | Abs(_) | CountOnes | LeadingZeros(_) | TrailingZeros(_) | SwapBytes | ReverseBits => 1,
            FunnelLeft | FunnelRight => 3,
            _ => 2,
        }
    }

    fn widest(self, width: u32) -> u32 {
        match self {
            Self::Cast(_, _, to) => to.max(width),
            Self::Fixed(..) => FixedPoint::working_width(width),
            _ => width,
        }
    }

    fn run<B: Concrete>(self, width: u32, operands: &[Operand]) -> BTreeSet<Outcome> {
        let scalar = |index: usize| match &operands[index % operands.len()] {
            Some(value) => Scalar::defined(B::from_number(width, value)),
            None => Scalar::poison(width),
        };
        let (a, b, c) = (&scalar(0), &scalar(1), &scalar(2));
        Scripted::outcomes(Semantics::default(), |d| {
            Ok(match self {
                Self::Binary(op, flags) => binary(d, op, flags, a, b)?,
                Self::Compare(predicate, flags) => compare(predicate, flags, a, b),
                Self::Cast(op, flags, to) => cast(op, flags, a, to),
                Self::Min(sign) => bounded::min(sign, a, b),
                Self::Max(sign) => bounded::max(sign, a, b),
                Self::Abs(flag) => bounded::abs(a, flag),
                Self::ThreeWay(sign, to) => bounded::three_way(sign, a, b, to),
                Self::Overflow(op, sign, field) => bounded::with_overflow(op, sign, a, b)[field].clone(),
                Self::SaturatingAdd(sign) => bounded::saturating_add(sign, a, b),
                Self::SaturatingSub(sign) => bounded::saturating_sub(sign, a, b),
                Self::SaturatingShl(sign) => bounded::saturating_shl(sign, a, b),
                Self::Fixed(operation, scale) => operation.apply(d, scale, a, b)?,
                Self::CountOnes => bitwise::count_ones(a),
                Self::LeadingZeros(flag) => bitwise::leading_zeros(a, flag),
                Self::TrailingZeros(flag) => bitwise::trailing_zeros(a, flag),
                Self::SwapBytes => bitwise::swap_bytes(a),
                Self::ReverseBits => bitwise::reverse_bits(a),
                Self::FunnelLeft => bitwise::funnel_shift_left(a, b, c),
                Self::FunnelRight => bitwise::funnel_shift_right(a, b, c),
                Self::Carryless => bitwise::carryless_multiply(a, b),
            })
        })
    }
}

/// An unsigned value, or poison.
type Operand = Option<BigUint>;

/// The integers of one width and signedness.
#[derive(Clone, Copy)]
struct Range(u32, Sign);

impl Range {
    fn size(self) -> BigInt {
        BigInt::one() << self.0
    }
    fn least(self) -> BigInt {
        if self.1 == Sign::Signed { -self.size() / 2 } else { BigInt::ZERO }
    }
    fn clamp(self, value: BigInt) -> BigInt {
        value.clamp(self.least(), self.least() + self.size() - 1)
    }
    fn contains(self, value: &BigInt) -> bool {
        self.clamp(value.clone()) == *value
    }
    fn wrap(self, value: &BigInt) -> BigInt {
        ((value - self.least()) % self.size() + self.size()) % self.size() + self.least()
    }
}

fn value(width: u32, number: impl Into<BigInt>) -> Outcome {
    Outcome::Value(Range(width, Sign::Unsigned).wrap(&number.into()).into_parts().1)
}

fn unless(poison: bool, outcome: Outcome) -> Outcome {
    if poison { Outcome::Poison } else { outcome }
}

/// The whole numbers on either side of a fraction, the lower first.
fn neighbours(numerator: BigInt, denominator: BigInt) -> [BigInt; 2] {
    let (toward_zero, rest) = (&numerator / &denominator, numerator % &denominator);
    let mut both = [&toward_zero + rest.signum() * denominator.signum(), toward_zero];
    both.sort();
    both
}

fn model(rule: Rule, width: u32, operands: &[Operand]) -> BTreeSet<Outcome> {
    use BinaryOp::*;
    let divides =
        matches!(rule, Rule::Binary(UDiv | SDiv | URem | SRem, _) | Rule::Fixed(FixedPoint { divides: true, .. }, _));
    let operands: Vec<_> = operands.iter().map(|operand| operand.clone().map(BigInt::from)).collect();
    let signed = |index: usize| operands[index].as_ref().map(|number| Range(width, Sign::Signed).wrap(number));
    let overflows =
        || signed(1) == Some((-1).into()) && signed(0).is_none_or(|a| a == Range(width, Sign::Signed).least());
    let outcome = match (rule, operands.iter().cloned().collect::<Option<Vec<_>>>()) {
        _ if divides && operands[1].is_none() => Ub::PoisonDivisor.into(),
        _ if divides && operands[1] == Some(BigInt::ZERO) => Ub::DivisionByZero.into(),
        (Rule::Binary(SDiv | SRem, _), _) if overflows() => Ub::DivisionOverflow.into(),
        (Rule::Fixed(FixedPoint { saturates: false, .. }, _), None) => Ub::FixedPointOverflow.into(),
        (_, None) => Outcome::Poison,
        (Rule::Fixed(operation, scale), Some(numbers)) => return fixed_point_model(operation, scale, width, &numbers),
        (_, Some(numbers)) => defined_model(rule, width, &numbers),
    };
    [outcome].into()
}

fn fixed_point_model(operation: FixedPoint, scale: u32, width: u32, numbers: &[BigInt]) -> BTreeSet<Outcome> {
    let range = Range(width, operation.sign);
    let (a, b, unit) = (range.wrap(&numbers[0]), range.wrap(&numbers[1]), BigInt::one() << scale);
    let results = if operation.divides { neighbours(a * unit, b) } else { neighbours(a * b, unit) };
    let outcome = |result: BigInt| match operation.saturates || range.contains(&result) {
        true => value(width, range.clamp(result)),
        false => Ub::FixedPointOverflow.into(),
    };
    results.map(outcome).into()
}

fn defined_model(rule: Rule, width: u32, numbers: &[BigInt]) -> Outcome {
    use BinaryOp::*;
    use Sign::{Signed, Unsigned};
    let [a, b, c] = [0, 1, 2].map(|index| &numbers[index % numbers.len()]);
    let read = |sign| (Range(width, sign).wrap(a), Range(width, sign).wrap(b));
    let (sa, sb) = read(Signed);
    let power = u32::try_from(b).ok().filter(|&amount| amount < width).map(|amount| BigInt::one() << amount);
    let exact = |op, sign| match (op, read(sign)) {
        (Add, (a, b)) => a + b,
        (Sub, (a, b)) => a - b,
        (Mul, (a, b)) => a * b,
        (_, (a, _)) => a * power.as_ref().unwrap(),
    };
    let wraps = |op, sign| !Range(width, sign).contains(&exact(op, sign));
    let saturated = |op, sign| value(width, Range(width, sign).clamp(exact(op, sign)));
    let digits: Vec<bool> = (0..width).map(|bit| a.bit(bit.into())).collect();
    let from_digits = |digit: &dyn Fn(u32) -> bool| {
        value(width, (0..width).filter(|&at| digit(at)).map(|at| BigInt::one() << at).sum::<BigInt>())
    };
    let digit = |number: &BigInt, at: u32| number.bit(at.into());
    let funnel = |shift: u32| value(width, ((a << width) + b) >> shift);
    let turn = u32::try_from(c % width).unwrap();
    match rule {
        Rule::Binary(Shl | LShr | AShr, _) | Rule::SaturatingShl(_) if power.is_none() => Outcome::Poison,
        Rule::Binary(op @ (Add | Sub | Mul | Shl), flags) => unless(
            flags.contains(Flags::NUW) && wraps(op, Unsigned) || flags.contains(Flags::NSW) && wraps(op, Signed),
            value(width, exact(op, Unsigned)),
        ),
        Rule::Binary(UDiv, flags) => unless(flags == Flags::EXACT && !(a % b).is_zero(), value(width, a / b)),
        Rule::Binary(SDiv, flags) => unless(flags == Flags::EXACT && !(&sa % &sb).is_zero(), value(width, sa / sb)),
        Rule::Binary(URem, _) => value(width, a % b),
        Rule::Binary(SRem, _) => value(width, sa % sb),
        Rule::Binary(op @ (LShr | AShr), flags) => {
            let [low, high] = neighbours(if op == AShr { sa } else { a.clone() }, power.unwrap());
            unless(flags == Flags::EXACT && low != high, value(width, low))
        }
        Rule::Binary(And, _) => from_digits(&|at| digit(a, at) && digit(b, at)),
        Rule::Binary(Or, flags) => {
            unless(flags == Flags::DISJOINT && a + b != a | b, from_digits(&|at| digit(a, at) || digit(b, at)))
        }
        Rule::Binary(_, _) => from_digits(&|at| digit(a, at) != digit(b, at)),
        Rule::Compare(predicate, flags) => {
            let name = predicate.to_string();
            let (x, y) = read(if name.starts_with('s') { Signed } else { Unsigned });
            let accepted = [("lt le ne", x < y), ("gt ge ne", x > y), ("eq le ge", x == y)];
            let holds = accepted.iter().any(|(names, holds)| *holds && names.contains(&name[name.len() - 2..]));
            unless(flags == Flags::SAMESIGN && sa.is_negative() != sb.is_negative(), value(1, holds))
        }
        Rule::Cast(CastOp::SExt, _, to) => value(to, sa),
        Rule::Cast(_, flags, to) => unless(
            flags.contains(Flags::NUW) && !Range(to, Unsigned).contains(a)
                || flags.contains(Flags::NSW) && !Range(to, Signed).contains(&sa)
                || flags.contains(Flags::NNEG) && sa.is_negative(),
            value(to, a.clone()),
        ),
        Rule::Min(sign) => value(width, read(sign).0.min(read(sign).1)),
        Rule::Max(sign) => value(width, read(sign).0.max(read(sign).1)),
        Rule::Abs(flag) => unless(flag && !Range(width, Signed).contains(&sa.abs()), value(width, sa.abs())),
        Rule::ThreeWay(sign, to) => value(to, exact(Sub, sign).signum()),
        Rule::Overflow(op, sign, field) => {
            let op = [Add, Sub, Mul][op as usize];
            if field == 0 { value(width, exact(op, sign)) } else { value(1, wraps(op, sign)) }
        }
        Rule::SaturatingAdd(sign) => saturated(Add, sign),
        Rule::SaturatingSub(sign) => saturated(Sub, sign),
        Rule::SaturatingShl(sign) => saturated(Shl, sign),
        Rule::CountOnes => value(width, digits.iter().filter(|&&set| set).count()),
        Rule::LeadingZeros(true) | Rule::TrailingZeros(true) if a.is_zero() => Outcome::Poison,
        Rule::LeadingZeros(_) => value(width, digits.iter().rev().take_while(|&&set| !set).count()),
        Rule::TrailingZeros(_) => value(width, digits.iter().take_while(|&&set| !set).count()),
        Rule::SwapBytes => from_digits(&|at| digit(a, width - 8 - at / 8 * 8 + at % 8)),
        Rule::ReverseBits => from_digits(&|at| digit(a, width - 1 - at)),
        Rule::FunnelLeft => funnel(width - turn),
        Rule::FunnelRight => funnel(turn),
        Rule::Carryless => from_digits(&|at| (0..=at).filter(|&i| digit(a, i) && digit(b, at - i)).count() % 2 == 1),
        Rule::Fixed(..) => unreachable!("it has more than one outcome"),
    }
}

fn check(rule: Rule, width: u32, operands: &[Operand]) {
    let expected = model(rule, width, operands);
    assert_eq!(rule.run::<BitVec>(width, operands), expected, "{rule:?} on BitVec of i{width} {operands:?}");
    if rule.widest(width) <= 64 {
        assert_eq!(rule.run::<Word>(width, operands), expected, "{rule:?} on Word of i{width} {operands:?}");
    }
}

#[test]
fn every_rule_matches_the_model_on_all_narrow_operands() {
    for width in 1..=5 {
        let operands: Vec<Operand> = (0..1u32 << width).map(|number| Some(number.into())).chain([None]).collect();
        for rule in Rule::all(width) {
            let digits = || (0..rule.arity() as u32).map(|place| operands.len().pow(place));
            for tuple in 0..operands.len().pow(rule.arity() as u32) {
                check(
                    rule,
                    width,
                    &digits().map(|unit| operands[tuple / unit % operands.len()].clone()).collect::<Vec<_>>(),
                );
            }
        }
    }
}

/// A width, and three operands that favour the edges of its ranges.
#[derive(Clone, Debug)]
struct Wide(u32, [Operand; 3]);

impl quickcheck::Arbitrary for Wide {
    fn arbitrary(random: &mut quickcheck::Gen) -> Self {
        let width = *random.choose(&[7, 8, 16, 31, 32, 33, 48, 63, 64, 65, 127, 128, 129, 256]).unwrap();
        let mut operand = || {
            let near = BigInt::from(i8::arbitrary(random) % 3);
            let bit = u32::arbitrary(random) % width;
            let noise = BigUint::new((0..8).map(|_| u32::arbitrary(random)).collect());
            let number = match u32::arbitrary(random) % 13 {
                0 => return None,
                1 | 2 => near,
                3 | 4 => (BigInt::one() << (width - 1)) + near,
                5 => (BigInt::one() << bit) + near,
                6 => near + width,
                7 | 8 => bit.into(),
                9 | 10 => Range(bit + 1, Sign::Signed).wrap(&noise.into()),
                _ => noise.into(),
            };
            Some(Range(width, Sign::Unsigned).wrap(&number).into_parts().1)
        };
        Self(width, [operand(), operand(), operand()])
    }
}

#[test]
fn every_rule_matches_the_model_on_wide_operands() {
    fn property(Wide(width, operands): Wide) {
        Rule::all(width).into_iter().for_each(|rule| check(rule, width, &operands[..rule.arity()]));
    }
    quickcheck::QuickCheck::new().tests(2000).max_tests(2000).quickcheck(property as fn(Wide));
}
