//! The functions of the C library for formats that are wider than `double`, by `dashu-float`.

use dashu_float::round::mode::HalfEven;
use dashu_float::{Context, FBig, FpError, Repr};
use num_traits::ToPrimitive;
use rustc_apfloat::{ExpInt, Float};

use super::{Exact, decompose};
use crate::domain::Transcendental;

type Big = FBig<HalfEven, 2>;

/// Some bits more than any format has.
const PRECISION: usize = 118;
/// For the functions that are put together here, where terms cancel.
const WORKING_PRECISION: usize = 512;
/// Two to this power is beyond the range of every format, and so is `e` to this power.
const BEYOND: i32 = 20_000;
/// Spouge's formula for the gamma function gains more than two and a half bits with each term.
const GAMMA_TERMS: i32 = 90;
/// Below this `erf` is a series, and above it `erfc` is a continued fraction. So many terms do for either.
const ERF_BORDER: i32 = 4;
const ERF_TERMS: i32 = 250;

fn whole(value: i32) -> Big {
    Big::from(value).with_precision(WORKING_PRECISION).value()
}

fn to_big(value: Exact) -> Big {
    let (magnitude, exponent) = decompose(value);
    let magnitude = magnitude.to_i128().unwrap_or_default();
    let own = Big::from_parts(if value.is_negative() { -magnitude } else { magnitude }.into(), exponent as isize);
    own.with_precision(WORKING_PRECISION).value()
}

fn from_big(value: Big) -> Exact {
    let (significand, exponent) = value.with_precision(PRECISION).value().into_repr().into_parts();
    let exponent = exponent.clamp(-2 * BEYOND as isize, 2 * BEYOND as isize) as ExpInt;
    Exact::from_i128(significand.try_into().unwrap_or_default()).value.scalbn(exponent)
}

/// Nothing for a NaN, a zero or an infinity that gives the same in every format, or for a pole.
pub(super) fn compute(function: Transcendental, x: Exact, y: Exact) -> Option<Exact> {
    use Transcendental::*;
    let takes_two = matches!(function, Pow | Atan2 | Hypot);
    // An angle is as near to its limit there as any format can tell.
    let finite = |value: Exact, zero: i32| match value {
        _ if value.is_finite_non_zero() => Some(to_big(value)),
        _ if value.is_nan() || !matches!(function, Atan | Atan2 | Acos) => None,
        _ => Some(to_big(
            Exact::from_u128(1).value.scalbn(if value.is_zero() { zero } else { 2 * BEYOND }).copy_sign(value),
        )),
    };
    let (x, y) = (finite(x, -4 * BEYOND)?, if takes_two { finite(y, -2 * BEYOND)? } else { whole(1) });
    let (context, bounded) = (Context::<HalfEven>::new(PRECISION), within_range(x.clone()));
    let (a, b) = (x.repr(), y.repr());
    let result = match function {
        Sin => context.sin(a, None),
        Cos => context.cos(a, None),
        Tan => context.tan(a, None),
        Asin => context.asin(a, None),
        Acos => context.acos(a, None),
        Atan => context.atan(a, None),
        Atan2 => context.atan2(a, b, None),
        Sinh => context.sinh(bounded.repr(), None),
        Cosh => context.cosh(bounded.repr(), None),
        Tanh => context.tanh(bounded.repr(), None),
        Asinh => context.asinh(a, None),
        Acosh => context.acosh(a, None),
        Atanh => context.atanh(a, None),
        Exp => context.exp(bounded.repr(), None),
        Exp2 => context.powf(whole(2).repr(), bounded.repr(), None),
        Exp10 => context.powf(whole(10).repr(), bounded.repr(), None),
        Expm1 => context.exp_m1(bounded.repr(), None),
        Log => context.ln(a, None),
        Log2 => context.log2(a, None),
        Log10 => context.log10(a, None),
        Log1p => context.ln_1p(a, None),
        Cbrt => context.cbrt(a),
        Hypot => context.hypot(a, b),
        Pow => return Some(power(x, y)),
        Erf | Erfc => return Some(from_big(error_function(bounded, function == Erfc))),
        Tgamma | Lgamma if a.is_int() && x < whole(0) => return None,
        Lgamma => return Some(from_big(log_gamma(x).0)),
        Tgamma => {
            let (logarithm, is_negative) = log_gamma(x);
            return Some(signed(from_big(within_range(logarithm).exp()), is_negative));
        }
    };
    match result {
        Ok(value) => Some(value.value()).filter(|own| own.repr().is_finite()).map(from_big),
        Err(FpError::OutOfDomain) => Some(Exact::NAN),
        Err(_) => None,
    }
}

/// For the argument of a function that grows or shrinks like `exp`.
fn within_range(x: Big) -> Big {
    x.clamp(whole(-BEYOND), whole(BEYOND))
}

fn signed(magnitude: Exact, is_negative: bool) -> Exact {
    if is_negative { -magnitude } else { magnitude }
}

fn magnitude(x: Big) -> Big {
    if x < whole(0) { -x } else { x }
}

fn power(x: Big, y: Big) -> Exact {
    let is_negative = x < whole(0);
    if is_negative && !y.repr().is_int() {
        return Exact::NAN;
    }
    // The last bit of a significand is set, so this is an odd integer.
    let is_odd = Repr::exponent(y.repr()) == 0;
    signed(from_big(within_range(magnitude(x).ln() * y).exp()), is_negative && is_odd)
}

fn error_function(x: Big, complements: bool) -> Big {
    let (size, square) = (magnitude(x.clone()), x.sqr());
    let scale = (-square.clone()).exp() / Big::pi(WORKING_PRECISION).sqrt();
    let (erf, erfc) = if size < whole(ERF_BORDER) {
        let series =
            (1..ERF_TERMS).rev().fold(whole(1), |rest, n| whole(1) + rest * whole(2) * &square / whole(2 * n + 1));
        let erf = whole(2) * scale * size * series;
        (erf.clone(), whole(1) - erf)
    } else {
        let erfc = scale / (1..ERF_TERMS).rev().fold(size.clone(), |rest, n| &size + whole(n) / whole(2) / rest);
        (whole(1) - &erfc, erfc)
    };
    match (complements, x < whole(0)) {
        (false, false) => erf,
        (false, true) => -erf,
        (true, false) => erfc,
        (true, true) => whole(1) + erf,
    }
}

/// The logarithm of the gamma function's magnitude, and whether that function is negative.
fn log_gamma(x: Big) -> (Big, bool) {
    let (pi, half) = (Big::pi(WORKING_PRECISION), whole(1) / whole(2));
    if x < half {
        let sine = x.sin_pi();
        return ((pi / magnitude(sine.clone())).ln() - log_gamma(whole(1) - x).0, sine < whole(0));
    }
    let (z, e) = (x - whole(1), whole(1).exp());
    let (mut sum, mut factorial) = ((whole(2) * pi).sqrt(), whole(1));
    for k in 1..GAMMA_TERMS {
        let rest = whole(GAMMA_TERMS - k);
        sum += rest.powi(k.into()) / rest.sqrt() * e.powi((GAMMA_TERMS - k).into()) / &factorial / (&z + whole(k));
        factorial *= whole(-k);
    }
    let shifted = &z + whole(GAMMA_TERMS);
    ((z + half) * shifted.ln() - shifted + sum.ln(), false)
}
