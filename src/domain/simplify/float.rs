//! Rules for floats. No operation here depends on which NaN it is given, so all see through the choice.

use crate::domain::{BitVec, Bits, FloatFormat, FloatOp, Op, Rounding, Term};

/// How many selects and sign changes may hide a choice of NaN.
const MAX_DISGUISES: u32 = 4;

pub fn simplify(op: Op, width: u32, operands: &[&Term]) -> Option<Term> {
    let Some(format) = op.operand_format() else { return from_integer(op, operands[0]) };
    let floats = if matches!(op, Op::Float(FloatOp::Scale, ..) | Op::ReplaceNan(_)) { 1 } else { operands.len() };
    let mut plain: Vec<_> = operands.iter().copied().cloned().collect();
    for operand in &mut plain[..floats] {
        *operand = without_payload(operand, format, MAX_DISGUISES);
    }
    if !plain.iter().eq(operands.iter().copied()) {
        return Some(Term::operate(op, width, &plain.iter().collect::<Vec<_>>()));
    }
    let a = operands[0];
    let has_nan = || operands[..floats].iter().any(|operand| operand.is_nan(format).is_true());
    match op {
        Op::IsNan(_) => is_nan(a, format),
        Op::ReplaceNan(_) => (a.is_nan(format).is_false() || a == operands[1]).then(|| a.clone()),
        Op::Float(..) if has_nan() => Some(preferred_nan(format).into()),
        Op::FloatConvert(_, to, _) if has_nan() => Some(preferred_nan(to).into()),
        Op::Transcendental(..) => None,
        _ if has_nan() => Some(Term::zero(width)),
        _ if format == FloatFormat::PpcFp128 => None,
        Op::Float(op, _, rounding) => arithmetic(op, format, rounding, operands),
        Op::FloatConvert(_, to, rounding) => convert(a, format, to, rounding),
        Op::FloatLess(_) if a == operands[1] => Some(Term::truth(false)),
        Op::FloatEquals(_) if a == operands[1] => Some(a.is_nan(format).not()),
        Op::FloatLess(_) | Op::FloatEquals(_) => compare_bounds(op, format, a, operands[1]),
        _ => None,
    }
}

fn preferred_nan(format: FloatFormat) -> BitVec {
    BitVec::ones(32).float_convert(FloatFormat::Float, format, Rounding::NearestEven)
}

fn number(value: f32, format: FloatFormat) -> Term {
    Term::constant(32, value.to_bits().into()).float_convert(FloatFormat::Float, format, Rounding::NearestEven)
}

/// A value that is the same number, or a NaN when this is one.
fn without_payload(value: &Term, format: FloatFormat, disguises: u32) -> Term {
    let inner = |value| without_payload(value, format, disguises - 1);
    match value.parts() {
        (Op::ReplaceNan(own), [result, _]) if own == format => result.clone(),
        _ if disguises == 0 => value.clone(),
        (Op::Select, [condition, then, otherwise]) => {
            value.with_operands(&[condition, &inner(then), &inner(otherwise)])
        }
        _ => match with_new_sign(value).filter(|_| format != FloatFormat::PpcFp128) {
            Some((source, sign)) => {
                let plain = inner(source);
                let sign = if source.sign_bit().not() == *sign { plain.sign_bit().not() } else { sign.clone() };
                sign.concat(&plain.trunc(value.width() - 1))
            }
            None => value.clone(),
        },
    }
}

/// The value that this one has its magnitude from, and its own sign.
fn with_new_sign(value: &Term) -> Option<(&Term, &Term)> {
    let (Op::Concat, [magnitude, sign]) = value.parts() else { return None };
    let (Op::Extract(0), [source]) = magnitude.parts() else { return None };
    (sign.width() == 1 && source.width() == value.width()).then_some((source, sign))
}

fn is_nan(value: &Term, format: FloatFormat) -> Option<Term> {
    match value.parts() {
        (Op::SignedToFloat(own, _) | Op::UnsignedToFloat(own, _), _) if own == format => Some(Term::truth(false)),
        (Op::FloatConvert(from, to, _), [source]) if to == format => Some(source.is_nan(from)),
        (Op::Float(FloatOp::RoundToIntegral, own, _), [source]) if own == format => Some(source.is_nan(format)),
        _ if matches!(format, FloatFormat::X86Fp80 | FloatFormat::PpcFp128) => None,
        _ => {
            // Setting more bits never turns a NaN into a number.
            let (zeros, ones) = value.known_bits();
            if bounds(value, format).is_some() {
                return Some(Term::truth(false));
            }
            let (certain, possible) = (ones.is_nan(format), zeros.not().is_nan(format));
            (certain == possible).then(|| certain.into())
        }
    }
}

/// The least and the greatest number that a value of known sign can be, if it can be no NaN.
fn bounds(value: &Term, format: FloatFormat) -> Option<[BitVec; 2]> {
    let (zeros, ones) = value.known_bits();
    if format == FloatFormat::X86Fp80 || !zeros.or(&ones).sign_bit().is_true() {
        return None;
    }
    let (sign, (least, greatest)) = (ones.sign_bit(), value.trunc(value.width() - 1).range());
    let (inner, outer) = (sign.concat(&least), sign.concat(&greatest));
    (!outer.is_nan(format).is_true()).then(|| if sign.is_true() { [outer, inner] } else { [inner, outer] })
}

fn compare_bounds(op: Op, format: FloatFormat, a: &Term, b: &Term) -> Option<Term> {
    let ([a_low, a_high], [b_low, b_high]) = (bounds(a, format)?, bounds(b, format)?);
    let (is_below, is_above) =
        (a_high.float_less(format, &b_low).is_true(), b_high.float_less(format, &a_low).is_true());
    (is_below || is_above).then(|| Term::truth(is_below && op == Op::FloatLess(format)))
}

/// What arithmetic that changes no number makes of its operand.
fn unchanged(value: &Term, format: FloatFormat) -> Option<Term> {
    // `x86_fp80` has a second encoding of some numbers, which arithmetic never gives.
    (format != FloatFormat::X86Fp80).then(|| value.is_nan(format).select(&preferred_nan(format).into(), value))
}

fn arithmetic(op: FloatOp, format: FloatFormat, rounding: Rounding, operands: &[&Term]) -> Option<Term> {
    let compute = |op, operands: &[&Term]| Term::float_op(op, format, rounding, operands);
    let negated = |value: &Term| value.xor(&Term::signed_min(format.width()));
    let is = |value: &Term, constant| value.is_constant() && *value == number(constant, format);
    let neutral_zero = if rounding == Rounding::Down { 0.0 } else { -0.0 };
    match (op, operands) {
        (FloatOp::Add | FloatOp::Mul | FloatOp::Fma, [a, b, rest @ ..]) if a.is_constant() && !b.is_constant() => {
            Some(compute(op, &[&[*b, *a], rest].concat()))
        }
        (FloatOp::Sub, [a, b]) => Some(compute(FloatOp::Add, &[a, &negated(b)])),
        (FloatOp::Add, [a, b]) if is(b, neutral_zero) => unchanged(a, format),
        (FloatOp::Add, [a, b]) if a == b => Some(compute(FloatOp::Mul, &[a, &number(2.0, format)])),
        (FloatOp::Add, [a, b]) => sum_of_integers(a, b, format, rounding),
        (FloatOp::Mul, [a, b]) if is(b, 1.0) => unchanged(a, format),
        (FloatOp::Mul, [a, b]) if is(b, -1.0) => unchanged(&negated(a), format),
        (FloatOp::Div, [a, b]) => {
            Some(compute(FloatOp::Mul, &[a, &exact_reciprocal(b.as_constant()?, format)?.into()]))
        }
        (FloatOp::Fma, [a, b, c]) if is(b, 1.0) => Some(compute(FloatOp::Add, &[a, c])),
        (FloatOp::Fma, [a, b, c]) if is(b, -1.0) => Some(compute(FloatOp::Sub, &[c, a])),
        (FloatOp::Fma, [a, b, c]) if is(c, neutral_zero) => Some(compute(FloatOp::Mul, &[a, b])),
        (FloatOp::RoundToIntegral, [a]) => match a.op() {
            Op::Float(FloatOp::RoundToIntegral, own, _) | Op::SignedToFloat(own, _) | Op::UnsignedToFloat(own, _)
                if own == format =>
            {
                Some((*a).clone())
            }
            _ => None,
        },
        _ => None,
    }
}

fn exact_reciprocal(value: &BitVec, format: FloatFormat) -> Option<BitVec> {
    let one = number(1.0, format).range().0;
    let rounded = |rounding| BitVec::float_op(FloatOp::Div, format, rounding, &[&one, value]);
    Some(rounded(Rounding::Up)).filter(|up| *up == rounded(Rounding::Down))
}

fn holds_all_of(wide: FloatFormat, narrow: FloatFormat) -> bool {
    narrow != FloatFormat::PpcFp128
        && wide.exponent_width() >= narrow.exponent_width()
        && wide.fraction_width() >= narrow.fraction_width()
}

fn convert(value: &Term, from: FloatFormat, to: FloatFormat, rounding: Rounding) -> Option<Term> {
    match value.parts() {
        _ if from == to => unchanged(value, to),
        (Op::FloatConvert(first, middle, _), [source]) if middle == from && holds_all_of(middle, first) => {
            Some(source.float_convert(first, to, rounding))
        }
        (Op::Float(op, wide, first), operands)
            if wide == from && rounds_as_once(op, [(from, first), (to, rounding)]) =>
        {
            let operands = operands.iter().map(|operand| narrowed(operand, from, to)).collect::<Option<Vec<_>>>()?;
            Some(Term::float_op(op, to, first, &operands.iter().collect::<Vec<_>>()))
        }
        _ => None,
    }
}

/// Whether an operation on narrow values may as well be done in the wide format and then rounded again.
///
/// With two bits more than twice the precision, the first rounding cannot make a tie for the second.
fn rounds_as_once(op: FloatOp, [(wide, first), (narrow, second)]: [(FloatFormat, Rounding); 2]) -> bool {
    let is_ieee = matches!(narrow, FloatFormat::Half | FloatFormat::BFloat | FloatFormat::Float | FloatFormat::Double);
    let is_roomy =
        wide.exponent_width() > narrow.exponent_width() && wide.fraction_width() >= 2 * narrow.fraction_width() + 3;
    let is_harmless = match op {
        FloatOp::Rem | FloatOp::RoundToIntegral => true,
        FloatOp::Add | FloatOp::Mul | FloatOp::Div | FloatOp::Sqrt => [first, second] == [Rounding::NearestEven; 2],
        FloatOp::Sub | FloatOp::Fma | FloatOp::Scale => false,
    };
    is_ieee && is_roomy && is_harmless
}

/// The value in the narrow format, if it came from there or is a constant that fits.
fn narrowed(value: &Term, wide: FloatFormat, narrow: FloatFormat) -> Option<Term> {
    let source = |value: &Term| match value.parts() {
        (Op::FloatConvert(from, to, _), [source]) if (from, to) == (narrow, wide) => Some(source.clone()),
        _ => None,
    };
    match value.parts() {
        (Op::Constant, _) => Some(value.float_convert(wide, narrow, Rounding::NearestEven))
            .filter(|short| short.float_convert(narrow, wide, Rounding::NearestEven) == *value),
        _ => source(value).or_else(|| {
            let (signless, sign) = with_new_sign(value)?;
            Some(sign.concat(&source(signless)?.trunc(narrow.width() - 1)))
        }),
    }
}

/// A signed integer with the value of a float that is exactly one, and not a negative zero.
fn as_integer(value: &Term, format: FloatFormat) -> Option<Term> {
    let precision = format.fraction_width() + 1;
    match value.parts() {
        (Op::SignedToFloat(own, _), [integer]) if own == format && integer.width() <= precision + 1 => {
            Some(integer.clone())
        }
        (Op::UnsignedToFloat(own, _), [integer]) if own == format && integer.width() <= precision => {
            Some(integer.zext(integer.width() + 1))
        }
        (Op::Constant, _) => Some(value.float_to_int(format, true, precision))
            .filter(|integer| integer.int_to_float(true, format, Rounding::NearestEven) == *value)
            .map(|integer| integer.trunc(integer.signed_bits())),
        _ => None,
    }
}

fn sum_of_integers(a: &Term, b: &Term, format: FloatFormat, rounding: Rounding) -> Option<Term> {
    let (a, b) = (as_integer(a, format)?, as_integer(b, format)?);
    let width = a.width().max(b.width()) + 1;
    // Rounding down makes a zero sum negative.
    (rounding != Rounding::Down).then(|| a.sext(width).add(&b.sext(width)).int_to_float(true, format, rounding))
}

/// Converts from the narrowest integer that has the value.
fn from_integer(op: Op, value: &Term) -> Option<Term> {
    let (signed, format, rounding) = match op {
        Op::SignedToFloat(format, rounding) => (true, format, rounding),
        Op::UnsignedToFloat(format, rounding) => (false, format, rounding),
        _ => return None,
    };
    let (width, signed) = match value.spare_bits() {
        0 if signed => (value.signed_bits(), true),
        spare => (value.width() - spare, false),
    };
    (width < value.width()).then(|| value.trunc(width).int_to_float(signed, format, rounding))
}
