//! libm. A function that LLVM has a rule for means what that rule says.

use super::call::Call;
use super::errno;
use super::function::{Function, function};
use super::stdio::float::{Class, Parts};
use crate::caveat::Caveat;
use crate::domain::{BitVec, Bits, FloatFormat, Rounding, Term};
use crate::ir::Attributes;
use crate::lower::LaneType;
use crate::memory::{Lane, Value};
use crate::rules::intrinsic::Pure;
use crate::rules::{Choice, Environment};
use crate::stop::{Step, Stop};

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
    "F erf(F)" "erf", "F erfc(F)" "erfc", "F tgamma(F)" "tgamma", "F lgamma(F)" "lgamma",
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
    function!(Anywhere, "d remainder(dd); f remainderf(ff)", |c| in_double(c, libm::remainder)),
    function!(Anywhere, "d fdim(dd); f fdimf(ff)", |c| in_double(c, libm::fdim)),
    function!(Anywhere, "d nextafter(dd)", |c| in_double(c, libm::nextafter)),
    function!(Anywhere, "f nextafterf(ff)", |c| in_double(c, |x, y| libm::nextafterf(x as f32, y as f32).into())),
    function!(Anywhere, "d logb(d); f logbf(f)", |c| in_double(c, |x, _| logb(x))),
    function!(Anywhere, "i ilogb(d); i ilogbf(f)", |c| Ok(libm::ilogb(double(c, 0)?))),
    function!(Anywhere, "d remquo(ddp); f remquof(ffp)", remquo),
    function!(Anywhere, "F nan(p)", nan),
    function!(Program, "i __fpclassify(F)", classify),
    function!(Program, "i __isnan|isnan(F)", |c| Ok(parts(c, c.lane(0))?.class == Class::Nan)),
};

pub fn apply(c: &mut Call, name: &str, arguments: &[Lane], int_width: u32) -> Step<Value> {
    let environment = Environment::new(c.guest.program().main_module(), &Attributes::default(), 1);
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
    let floats = if scales { &c.arguments[..1] } else { c.arguments };
    let format = c.float_format();
    let class = |lane: &Lane| Some(Parts::of(format, lane.bits.as_constant()?).class);
    if !errno::is_visible(c) || matches!(name, "lround" | "lrint" | "fma") {
        return Ok(result);
    }
    let all = |allowed: &[Class]| floats.iter().all(|lane| class(lane).is_some_and(|class| allowed.contains(&class)));
    if result.bits.is_nan(format).is_true() && all(&[Class::Zero, Class::Finite, Class::Infinite]) {
        errno::set(c, errno::DOMAIN)?;
    } else if match class(&result) {
        Some(Class::Infinite) => all(&[Class::Zero, Class::Finite]),
        Some(Class::Zero) => {
            matches!(name, "exp" | "exp2" | "exp10" | "pow" | "ldexp" | "erfc") && all(&[Class::Finite])
        }
        _ => false,
    } {
        errno::set(c, errno::RANGE)?;
    }
    Ok(result)
}

/// The optimizer takes C to leave the sign of a zero result open.
fn extremum(c: &mut Call, name: &str) -> Step<Lane> {
    let mut result = apply(c, name, c.arguments, 32)?.remove(0);
    let width = result.width();
    let is_zero = result.bits.float_equals(c.float_format(), &Term::zero(width));
    if c.guest.has_world() && !is_zero.is_false() {
        let flips = c.guest.choose(Choice::ZeroSign, 1)?.and(&is_zero);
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
    results.iter().zip(&c.arguments[1..]).try_for_each(|(result, target)| c.guest.store(target, ty, result))
}

pub fn double(c: &mut Call, index: usize) -> Step<f64> {
    let bits =
        c.guest.number(c.lane(index))?.float_convert(c.float_format(), FloatFormat::Double, Rounding::NearestEven);
    Ok(f64::from_bits(bits.low_u64()))
}

pub fn from_double(c: &mut Call, value: f64) -> u64 {
    if value.is_nan() && c.guest.has_world() {
        c.guest.note(Caveat::LibraryVaries);
    }
    let bits = BitVec::constant(64, value.to_bits().into());
    bits.float_convert(FloatFormat::Double, c.float_format(), Rounding::NearestEven).low_u64()
}

/// For an operation that rounding twice does not change.
fn in_double(c: &mut Call, operation: fn(f64, f64) -> f64) -> Step<u64> {
    let result = operation(double(c, 0)?, double(c, c.arguments.len() - 1)?);
    Ok(from_double(c, result))
}

fn logb(x: f64) -> f64 {
    if x == 0.0 || !x.is_finite() { libm::log(x.abs()) } else { libm::ilogb(x).into() }
}

/// As in glibc, only three bits of the quotient are kept.
fn remquo(c: &mut Call) -> Step<u64> {
    let (remainder, quotient) = libm::remquo(double(c, 0)?, double(c, 1)?);
    if c.guest.has_world() {
        c.guest.note(Caveat::LibraryVaries);
    }
    c.store_int(c.lane(2), c.int_width(), (quotient % 8) as u64)?;
    Ok(from_double(c, remainder))
}

fn nan(c: &mut Call) -> Step<Lane> {
    if !c.string(0)?.is_empty() {
        return Err(Stop::unsupported("nan with a payload"));
    }
    let nan = Term::constant(64, f64::NAN.to_bits().into());
    Ok(Lane::defined(nan.float_convert(FloatFormat::Double, c.float_format(), Rounding::NearestEven)))
}

/// With glibc's numbers.
fn classify(c: &mut Call) -> Step<i32> {
    let parts = parts(c, c.lane(0))?;
    Ok(match parts.class {
        Class::Nan => 0,
        Class::Infinite => 1,
        Class::Zero => 2,
        Class::Finite if parts.significand >> c.float_format().fraction_width() == 0 => 3,
        Class::Finite => 4,
    })
}
