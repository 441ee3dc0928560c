//! The helpers that clang calls for complex arithmetic, with the infinities of C's Annex G.

use super::call::Call;
use super::function::{Function, function};
use super::math::{Real, apply, from_real, real};
use crate::caveat::Caveat;
use crate::domain::FloatFormat;
use crate::memory::Lane;
use crate::stop::Step;

pub static FUNCTIONS: &[Function] =
    &[
        function!(Program, "dd __muldc3(dddd); ff __mulsc3(ffff); ee __mulxc3|__multc3(eeee)", |c| binary(c, multiply)),
        function!(Program, "dd __divdc3(dddd); ff __divsc3(ffff); ee __divxc3|__divtc3(eeee)", |c| binary(c, divide)),
        function!(Program, "F carg(*FF)", |c| Ok(
            apply(c, "atan2", &[c.lane(1).clone(), c.lane(0).clone()], 32)?.remove(0)
        )),
    ];

type Complex = [Real; 2];

fn binary(c: &mut Call, operation: fn(&Complex, &Complex) -> Complex) -> Step<[Lane; 2]> {
    // Runtimes differ in the last bits.
    c.guest.note(Caveat::LibraryVaries);
    let format = if c.float_format() == FloatFormat::Float { FloatFormat::Double } else { c.float_format() };
    let mut part = |index| real(c, index).map(|own| own.converted(format));
    let result = operation(&[part(0)?, part(1)?], &[part(2)?, part(3)?]);
    Ok(result.map(|part| from_real(c, &part)))
}

fn is_infinite(z: &Complex) -> bool {
    z.iter().any(Real::is_infinite)
}

fn is_nan(z: &Complex) -> bool {
    z.iter().all(Real::is_nan)
}

/// A finite number that points the same way.
fn direction(z: &Complex) -> Complex {
    z.each_ref().map(|part| match part {
        _ if part.is_infinite() => part.like(1.0).with_sign_of(part),
        _ if part.is_nan() || is_infinite(z) => part.like(0.0).with_sign_of(part),
        _ => part.clone(),
    })
}

fn product([a, b]: &Complex, [c, d]: &Complex) -> Complex {
    [&(a * c) - &(b * d), &(a * d) + &(b * c)]
}

/// The product of their directions, at a length that is zero or infinite.
fn limit(z: &Complex, w: &Complex, length: f64) -> Complex {
    product(&direction(z), &direction(w)).map(|part| &part * &part.like(length))
}

fn multiply(z: &Complex, w: &Complex) -> Complex {
    match product(z, w) {
        lost if is_nan(&lost) && (is_infinite(z) || is_infinite(w)) => limit(z, w, f64::INFINITY),
        result => result,
    }
}

/// Smith's method, which keeps the intermediate results in range.
fn divide(z @ [a, b]: &Complex, w @ [c, d]: &Complex) -> Complex {
    let quotient = if c.abs() < d.abs() {
        let ratio = &(c / d);
        [&(a * ratio) + b, &(b * ratio) - a].map(|part| &part / &(&(c * ratio) + d))
    } else {
        let ratio = &(d / c);
        [&(b * ratio) + a, b - &(a * ratio)].map(|part| &part / &(&(d * ratio) + c))
    };
    let (conjugate, is_finite) = ([c.clone(), -d], |z: &Complex| z.iter().all(Real::is_finite));
    match quotient {
        _ if !is_nan(&quotient) => quotient,
        _ if w.iter().all(Real::is_zero) => z.each_ref().map(|part| part * &c.like(f64::INFINITY).with_sign_of(c)),
        _ if is_infinite(z) && is_finite(w) => limit(z, &conjugate, f64::INFINITY),
        _ if is_finite(z) && is_infinite(w) => limit(z, &conjugate, 0.0),
        _ => quotient,
    }
}
