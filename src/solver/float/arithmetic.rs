//! IEEE 754 arithmetic: each operation's special cases, and its result on ordinary numbers.

use super::Cases;
use super::number::{Float, Number, rounds_away, shift_right_sticky};
use crate::domain::{Bits, FloatOp, Rounding};

pub fn cases<B: Bits>(op: FloatOp, rounding: Rounding, operands: &[Float<B>]) -> Cases<B> {
    let (a, layout) = (&operands[0], operands[0].layout);
    let b = operands.get(1).unwrap_or(a);
    let opposed = a.sign.xor(&b.sign);
    let zero_sum = |a: &B, b: &B| layout.zero(&if rounding == Rounding::Down { a.or(b) } else { a.and(b) });
    let (any_infinite, any_zero) = (a.is_infinite().or(&b.is_infinite()), a.is_zero().or(&b.is_zero()));
    let (both_infinite, both_zero) = (a.is_infinite().and(&b.is_infinite()), a.is_zero().and(&b.is_zero()));
    let (invalid, mut cases) = match op {
        FloatOp::Add | FloatOp::Sub => (
            both_infinite.and(&opposed),
            vec![
                (both_zero.or(&opposed.and(&a.magnitude().equals(&b.magnitude()))), zero_sum(&a.sign, &b.sign)),
                (a.is_infinite().or(&b.is_zero()), a.packed()),
                (b.is_infinite().or(&a.is_zero()), b.packed()),
            ],
        ),
        FloatOp::Mul => (
            any_infinite.and(&any_zero),
            vec![(any_infinite, layout.infinity(&opposed)), (any_zero, layout.zero(&opposed))],
        ),
        FloatOp::Div => (
            both_infinite.or(&both_zero),
            vec![
                (a.is_infinite().or(&b.is_zero()), layout.infinity(&opposed)),
                (a.is_zero().or(&b.is_infinite()), layout.zero(&opposed)),
            ],
        ),
        FloatOp::Rem => (a.is_infinite().or(&b.is_zero()), vec![(a.magnitude().ult(&b.magnitude()), a.packed())]),
        FloatOp::Fma => {
            let c = &operands[2];
            (
                any_infinite.and(&any_zero.or(&c.is_infinite().and(&c.sign.xor(&opposed)))),
                vec![
                    (any_infinite, layout.infinity(&opposed)),
                    (any_zero.and(&c.is_zero()), zero_sum(&opposed, &c.sign)),
                    (any_zero.or(&c.is_infinite()), c.packed()),
                ],
            )
        }
        FloatOp::Sqrt => (a.sign.and(&any_zero.not()), vec![(any_zero.or(&any_infinite), a.packed())]),
        FloatOp::RoundToIntegral | FloatOp::Scale => (B::truth(false), vec![(any_zero.or(&any_infinite), a.packed())]),
    };
    cases.insert(0, (operands.iter().fold(invalid, |any, operand| any.or(&operand.is_nan())), layout.nan()));
    Cases(cases)
}

/// For an operation whose operands are all floats.
pub fn ordinary<B: Bits>(op: FloatOp, rounding: Rounding, operands: &[Float<B>]) -> Option<B> {
    let layout = operands[0].layout;
    let round_unless_zero = |number: Number<B>, zero_sign: &B| {
        number.significand.is_zero().select(&layout.zero(zero_sign), &number.round(layout, rounding))
    };
    Some(match (op, operands) {
        (FloatOp::Add | FloatOp::Sub, [a, b]) => {
            let is_less = a.magnitude().ult(&b.magnitude());
            sum(&a.unnormalized(), &b.unnormalized(), &is_less).round(layout, rounding)
        }
        (FloatOp::Mul, [a, b]) => product(a, b).round(layout, rounding),
        (FloatOp::Div, [a, b]) => quotient(a.number(), b.number()).round(layout, rounding),
        (FloatOp::Rem, [a, b]) => round_unless_zero(remainder(a.number(), b.number()), &a.sign),
        (FloatOp::Fma, [a, b, c]) => round_unless_zero(fused(product(a, b), c), &B::truth(rounding == Rounding::Down)),
        (FloatOp::Sqrt, [a]) => square_root(a.number()).round(layout, rounding),
        (FloatOp::RoundToIntegral, [a]) => round_to_integral(a, rounding),
        _ => return None,
    })
}

/// `is_less` compares the magnitudes. Three bits more than the operands have are enough to round by.
fn sum<B: Bits>(a: &Number<B>, b: &Number<B>, is_less: &B) -> Number<B> {
    let (large, small) = (Number::select(is_less, b, a), Number::select(is_less, a, b));
    let width = a.significand.width() + 3;
    let aligned = shift_right_sticky(&small.resized(width), &large.exponent.sub(&small.exponent)).zext(width + 1);
    let opposed = a.sign.xor(&b.sign);
    let addend = opposed.select(&aligned.neg(), &aligned);
    let significand = large.resized(width).zext(width + 1).add(&addend);
    Number { exponent: large.exponent.add(&large.exponent.like(1)), significand, ..large }.normalized(u32::MAX)
}

fn product<B: Bits>(a: &Float<B>, b: &Float<B>) -> Number<B> {
    let width = 2 * a.layout.precision();
    let (a, b) = (a.number(), b.number());
    let exponent = a.exponent.add(&b.exponent).add(&a.exponent.like(1));
    let significand = a.significand.zext(width).mul(&b.significand.zext(width));
    Number { sign: a.sign.xor(&b.sign), exponent, significand }.normalized(1)
}

fn fused<B: Bits>(product: Number<B>, c: &Float<B>) -> Number<B> {
    let width = product.significand.width();
    let addend = c.number();
    // A zero has no exponent of its own, and must not be taken for the larger.
    let exponent = c.is_zero().select(&product.exponent, &addend.exponent);
    let addend = Number { exponent, significand: addend.resized(width), ..addend };
    let order = |number: &Number<B>| number.exponent.concat(&number.significand);
    sum(&product, &addend, &order(&product).slt(&order(&addend)))
}

/// The significand, telling the simplifier that its top bit is set.
fn with_leading_one<B: Bits>(number: &Number<B>) -> B {
    number.significand.or(&B::signed_min(number.significand.width()))
}

fn quotient<B: Bits>(a: Number<B>, b: Number<B>) -> Number<B> {
    let precision = a.significand.width();
    let dividend = a.significand.concat(&B::zero(precision + 1));
    let divisor = with_leading_one(&b).zext(dividend.width());
    let significand = dividend.udiv(&divisor).trunc(precision + 2).concat(&B::zero(2));
    let significand = significand.or(&dividend.urem(&divisor).is_zero().not().zext(precision + 4));
    Number { sign: a.sign.xor(&b.sign), exponent: a.exponent.sub(&b.exponent), significand }.normalized(1)
}

/// For `a` no smaller than `b`. The power of two between them is reduced by repeated squaring.
fn remainder<B: Bits>(a: Number<B>, b: Number<B>) -> Number<B> {
    let precision = a.significand.width();
    let modulus = with_leading_one(&b).zext(2 * precision + 1);
    let gap = a.exponent.sub(&b.exponent);
    let power = (0..gap.width() - 2).rev().fold(modulus.like(1), |power, bit| {
        let square = power.mul(&power);
        gap.extract(bit, 1).select(&square.add(&square), &square).urem(&modulus)
    });
    let significand = a.significand.zext(modulus.width()).mul(&power).urem(&modulus).trunc(precision);
    Number { sign: a.sign, exponent: b.exponent, significand }.normalized(u32::MAX)
}

/// Digit by digit.
fn square_root<B: Bits>(a: Number<B>) -> Number<B> {
    let digits = a.significand.width() + 1;
    let radicand = a.resized(2 * digits);
    let radicand = a.exponent.trunc(1).select(&radicand, &radicand.lshr(&radicand.like(1)));
    let (mut root, mut rest) = (B::zero(1), B::zero(1));
    for digit in (0..digits).rev() {
        let trial = root.concat(&B::constant(2, 1));
        let grown = rest.concat(&radicand.extract(2 * digit, 2));
        let trial = trial.zext(grown.width());
        let fits = trial.ule(&grown);
        root = root.concat(&fits);
        rest = fits.select(&grown.sub(&trial), &grown).trunc(root.width());
    }
    let significand = root.trunc(digits).concat(&rest.is_zero().not());
    Number { exponent: a.exponent.ashr(&a.exponent.like(1)), significand, ..a }
}

fn round_to_integral<B: Bits>(a: &Float<B>, rounding: Rounding) -> B {
    let (magnitude, bias) = (a.magnitude(), a.layout.bias());
    let (one, half) = (a.layout.power::<B>(bias), a.layout.power::<B>(bias - 1));
    let reaches_one =
        rounds_away(rounding, &a.sign, &B::truth(false), &half.ule(&magnitude), &magnitude.differs(&half));

    let exponent = a.biased.sub(&a.biased.like(bias)).zext(magnitude.width());
    let fractional = B::ones(a.fraction.width()).zext(magnitude.width()).lshr(&exponent);
    let (unit, below_half) = (fractional.add(&one.like(1)), fractional.lshr(&one.like(1)));
    let [odd, half, rest] =
        [&unit, &fractional.xor(&below_half), &below_half].map(|mask| magnitude.and(mask).is_zero().not());
    let step = rounds_away(rounding, &a.sign, &odd, &half, &rest).select(&unit, &one.like(0));
    let rounded = magnitude.and(&fractional.not()).add(&step);
    a.sign.concat(&magnitude.ult(&one).select(&reaches_one.select(&one, &one.like(0)), &rounded))
}

/// By a signed 32-bit power of two.
pub fn scale<B: Bits>(a: &Float<B>, power: &B, rounding: Rounding) -> B {
    let number = a.number();
    Number { exponent: number.exponent.sext(33).add(&power.sext(33)), ..number }.round(a.layout, rounding)
}
