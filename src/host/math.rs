//! libm. A function that LLVM has a rule for means what that rule says.

mod errors;
mod real;

pub use self::errors::MathErrors;
pub use self::real::Real;
use super::call::Call;
use super::errno;
use super::function::{Function, function};
use super::stdio::float::{Class, Parts};
use crate::caveat::Caveat;
use crate::domain::{Bits, FloatFormat, Rounding, Term};
use crate::ir::Attributes;
use crate::lower::LaneType;
use crate::memory::{Lane, Value};
use crate::rules::float::REWRITES;
use crate::rules::intrinsic::Pure;
use crate::rules::{Choice, Environment};
use crate::stop::{Step, Stop};
use smallvec::SmallVec;

/// The classes of `fpclassify`, with glibc's numbers.
const NAN: i32 = 0;
const INFINITE: i32 = 1;
const ZERO: i32 = 2;
const SUBNORMAL: i32 = 3;
const NORMAL: i32 = 4;

const SIGN_OF_GAMMA: &str = "signgam";

/// Functions that are named as their rules are.
macro_rules! with_rules {
    ($($prototype:literal $rule:literal,)* ; $($other:expr,)*) => {
        &[$(function!(Anywhere, $prototype, |c| checked(c, $rule)),)* $($other,)*]
    };
}

pub static FUNCTIONS: &[Function] = with_rules! {
    "F sin(F)" "sin", "F cos(F)" "cos", "F tan(F)" "tan",
    "F asin(F)" "asin", "F acos(F)" "acos", "F atan(F)" "atan", "F atan2(FF)" "atan2",
    "F sinh(F)" "sinh", "F cosh(F)" "cosh", "F tanh(F)" "tanh",
    "F asinh(F)" "asinh", "F acosh(F)" "acosh", "F atanh(F)" "atanh",
    "F exp(F)" "exp", "F exp2(F)" "exp2", "F exp10(F)" "exp10", "F expm1(F)" "expm1",
    "F log(F)" "log", "F log2(F)" "log2", "F log10(F)" "log10", "F log1p(F)" "log1p",
    "F pow(FF)" "pow", "F sqrt(F)" "sqrt", "F cbrt(F)" "cbrt", "F hypot(FF); F cabs(*FF)" "hypot",
    "F erf(F)" "erf", "F erfc(F)" "erfc", "F tgamma(F)" "tgamma",
    "F fabs(F)" "fabs", "F copysign(FF)" "copysign", "F fmod(FF)" "frem", "F fma(FFF)" "fma",
    "F floor(F)" "floor", "F ceil(F)" "ceil", "F trunc(F)" "trunc", "F round(F)" "round",
    "F roundeven(F)" "roundeven", "F rint(F)" "rint", "F nearbyint(F)" "nearbyint",
    "l lround(F); q llround(F)" "lround", "l lrint(F); q llrint(F)" "lrint",
    "F fminimum(FF)" "minimum", "F fmaximum(FF)" "maximum",
    "F fminimum_num(FF)" "minimumnum", "F fmaximum_num(FF)" "maximumnum",
    "F ldexp|scalbn(Fi); F scalbln(Fl)" "ldexp",
    ;
    function!(Anywhere, "F fmin(FF)", |c| extremum(c, "minnum")),
    function!(Anywhere, "F fmax(FF)", |c| extremum(c, "maxnum")),
    function!(Anywhere, "F frexp(Fp)", |c| split(c, "frexp", LaneType::int(c.int_width()))),
    function!(Anywhere, "F modf(Fp)", |c| split(c, "modf", LaneType::float(c.float_format()))),
    function!(Anywhere, "v sincos(Fpp)", sincos),
    function!(Anywhere, "F lgamma|gamma(F)", |c| log_gamma(c, None)),
    function!(Program, "d lgamma_r(dp); f lgammaf_r(fp); e lgammal_r(ep)", |c| log_gamma(c, Some(c.lane(1)))),
    function!(Anywhere, "F remainder|drem(FF)", |c| remainder(c, None)),
    function!(Anywhere, "F remquo(FFp)", |c| remainder(c, Some(c.lane(2)))),
    function!(Anywhere, "F fdim(FF)", positive_difference),
    function!(Anywhere, "F nextafter(FF)", next_after),
    function!(Anywhere, "F logb(F)", logb),
    function!(Anywhere, "i ilogb(F)", ilogb),
    function!(Anywhere, "F nan(p)", nan),
    function!(Program, "i __fpclassify(F)", |c| class_number(c, c.lane(0))),
    function!(Program, "i __isnan|isnan(F)", |c| Ok(parts(c, c.lane(0))?.class == Class::Nan)),
};

pub fn apply(c: &mut Call, name: &str, arguments: &[Lane], int_width: u32) -> Step<Value> {
    let mut environment = Environment::new(c.guest.program().main_module(), &Attributes::default(), 1);
    // The machine sees to the other flags, as it does for any call.
    if let Some(context) = c.guest.float_context() {
        (environment.implied_flags, environment.ulps) = (context.flags & REWRITES, context.ulps);
    }
    let rule = Pure::scalar(name, c.float_format(), int_width, &environment);
    c.guest.apply(&rule.ok_or_else(|| Stop::unsupported(format!("{name} of {}", c.float_format())))?, arguments)
}

fn parts(c: &mut Call, lane: &Lane) -> Step<Parts> {
    Ok(Parts::of(c.float_format(), &c.guest.number(lane)?))
}

/// Applies a rule, and reports a domain error, a pole, an overflow or an underflow to zero in `errno`.
fn checked(c: &mut Call, name: &str) -> Step<Lane> {
    let scales = name == "ldexp";
    let result = apply(c, name, c.arguments, if scales { c.lane(1).width() } else { c.result_width() })?.remove(0);
    if !matches!(name, "lround" | "lrint" | "fma") {
        report_errors(c, name, if scales { &c.arguments[..1] } else { c.arguments }, &result)?;
    }
    Ok(result)
}

fn report_errors(c: &mut Call, name: &str, floats: &[Lane], result: &Lane) -> Step {
    if !errno::matters(c) {
        return Ok(());
    }
    let floats: SmallVec<[&Term; 2]> = floats.iter().map(|lane| &lane.bits).collect();
    let errors = MathErrors::of(name, c.float_format(), &floats, &result.bits);
    report(c, errors.domain.is_true(), errno::DOMAIN)?;
    report(c, errors.overflow.or(&errors.underflow).is_true(), errno::RANGE)
}

/// The optimizer takes C to leave the sign of a zero result open.
fn extremum(c: &mut Call, name: &str) -> Step<Lane> {
    let mut result = apply(c, name, c.arguments, 32)?.remove(0);
    let width = result.width();
    let is_zero = result.bits.float_equals(c.float_format(), &Term::zero(width));
    if c.guest.has_world() && !is_zero.is_false() {
        let flips = c.guest.choose(c.arguments, Choice::ZeroSign, 1)?.and(&is_zero);
        let sign = if c.float_format() == FloatFormat::PpcFp128 { 63 } else { width - 1 };
        result.bits = flips.select(&result.bits.xor(&Term::constant(width, 1 << sign)), &result.bits);
    }
    Ok(result)
}

/// A rule with two results, of which the second is stored.
fn split(c: &mut Call, name: &str, second: LaneType) -> Step<Lane> {
    let mut results = apply(c, name, &c.arguments[..1], second.width)?;
    c.guest.store(c.lane(1), second, &results[1]).map(|()| results.remove(0))
}

fn sincos(c: &mut Call) -> Step {
    let (results, ty) = (apply(c, "sincos", &c.arguments[..1], 32)?, LaneType::float(c.float_format()));
    report_errors(c, "sincos", &c.arguments[..1], &results[0])?;
    results.iter().zip(&c.arguments[1..]).try_for_each(|(result, target)| c.guest.store(target, ty, result))
}

pub fn real(c: &mut Call, index: usize) -> Step<Real> {
    Ok(Real { format: c.float_format(), bits: c.guest.number(c.lane(index))? })
}

pub fn from_real(c: &mut Call, value: &Real) -> Lane {
    if value.is_nan() && c.guest.has_world() {
        c.guest.note(Caveat::LibraryVaries);
    }
    Lane::defined(value.converted(c.float_format()).bits.into())
}

fn report(c: &mut Call, has_failed: bool, code: i64) -> Step {
    if has_failed { errno::set(c, code) } else { Ok(()) }
}

/// The sign of the gamma function goes to `sign`, or else to `signgam`.
fn log_gamma(c: &mut Call, sign: Option<&Lane>) -> Step<Lane> {
    let argument = &c.arguments[..1];
    let result = checked(&mut Call { guest: c.guest, arguments: argument, result: c.result }, "lgamma")?;
    let has_variable = !c.guest.has_world() && c.guest.program().named(SIGN_OF_GAMMA).is_some();
    let target = if sign.is_none() && has_variable { Some(c.global(SIGN_OF_GAMMA)?) } else { sign.cloned() };
    if let Some(target) = target {
        let x = real(c, 0)?;
        let rest = x.modulo(&x.like(2.0));
        let is_negative = x.is_negative() && (x.is_zero() || rest < x.like(0.0) && rest > x.like(-1.0));
        c.store_int(&target, c.int_width(), if is_negative { u64::MAX } else { 1 })?;
    }
    Ok(result)
}

fn remainder(c: &mut Call, quotient: Option<&Lane>) -> Step<Lane> {
    let (x, y) = (real(c, 0)?, real(c, 1)?);
    let (result, count) = x.remainder(&y);
    match quotient {
        // In glibc, `remquo` reports no error.
        None => report(c, result.is_nan() && !x.is_nan() && !y.is_nan(), errno::DOMAIN)?,
        Some(target) if !result.is_nan() => {
            if c.guest.has_world() {
                c.guest.note(Caveat::LibraryVaries);
            }
            c.store_int(target, c.int_width(), if x.is_negative() == y.is_negative() { count } else { -count } as u64)?;
        }
        Some(_) => {}
    }
    Ok(from_real(c, &result))
}

fn positive_difference(c: &mut Call) -> Step<Lane> {
    let (x, y) = (real(c, 0)?, real(c, 1)?);
    let result = if x <= y { x.like(0.0) } else { &x - &y };
    report(c, result.is_infinite() && x.is_finite() && y.is_finite(), errno::RANGE)?;
    Ok(from_real(c, &result))
}

fn next_after(c: &mut Call) -> Step<Lane> {
    let (x, goal) = (real(c, 0)?, real(c, 1)?);
    let result = from_real(c, &x.next_toward(&goal));
    report_errors(c, "nextafter", c.arguments, &result).map(|()| result)
}

/// That of a finite number other than zero.
fn exponent(c: &mut Call) -> Step<Term> {
    let exponent = apply(c, "frexp", c.arguments, 32)?.remove(1).bits;
    Ok(exponent.sub(&exponent.like(1)))
}

fn logb(c: &mut Call) -> Step<Lane> {
    match real(c, 0)? {
        x if x.is_zero() => Ok(from_real(c, &x.like(f64::NEG_INFINITY))),
        x if !x.is_finite() => Ok(from_real(c, &x.abs())),
        x => Ok(Lane::defined(exponent(c)?.int_to_float(true, x.format, Rounding::NearestEven))),
    }
}

fn ilogb(c: &mut Call) -> Step<Lane> {
    let (x, width) = (real(c, 0)?, c.result_width());
    if x.is_finite() && !x.is_zero() {
        return Ok(Lane::defined(exponent(c)?.resize(width, true)));
    }
    let result = Lane::defined(if x.is_infinite() { Term::signed_max(width) } else { Term::signed_min(width) });
    report_errors(c, "ilogb", c.arguments, &result).map(|()| result)
}

fn nan(c: &mut Call) -> Step<Lane> {
    if !c.string(0)?.is_empty() {
        return Err(Stop::unsupported("nan with a payload"));
    }
    let nan = Term::constant(64, f64::NAN.to_bits().into());
    Ok(Lane::defined(nan.float_convert(FloatFormat::Double, c.float_format(), Rounding::NearestEven)))
}

fn class_number(c: &mut Call, lane: &Lane) -> Step<i32> {
    let parts = parts(c, lane)?;
    Ok(match parts.class {
        Class::Nan => NAN,
        Class::Infinite => INFINITE,
        Class::Zero => ZERO,
        Class::Finite if parts.significand >> c.float_format().fraction_width() == 0 => SUBNORMAL,
        Class::Finite => NORMAL,
    })
}
