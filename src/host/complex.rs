//! The helpers that clang calls for complex arithmetic, with the infinities of C's Annex G.

use super::call::Call;
use super::function::{Function, function};
use super::math::{apply, double, from_double};
use crate::caveat::Caveat;
use crate::memory::Lane;
use crate::stop::Step;

pub static FUNCTIONS: &[Function] =
    &[
        function!(Program, "dd __muldc3(dddd); ff __mulsc3(ffff)", |c| binary(c, multiply)),
        function!(Program, "dd __divdc3(dddd); ff __divsc3(ffff)", |c| binary(c, divide)),
        function!(Program, "F carg(*FF)", |c| Ok(
            apply(c, "atan2", &[c.lane(1).clone(), c.lane(0).clone()], 32)?.remove(0)
        )),
    ];

type Complex = [f64; 2];

fn binary(c: &mut Call, operation: fn(Complex, Complex) -> Complex) -> Step<[Lane; 2]> {
    // Runtimes differ in the last bits.
    c.guest.note(Caveat::LibraryVaries);
    let result = operation([double(c, 0)?, double(c, 1)?], [double(c, 2)?, double(c, 3)?]);
    Ok(result.map(|part| Lane::constant(c.result_width(), from_double(c, part))))
}

fn is_infinite(z: Complex) -> bool {
    z.iter().any(|part| part.is_infinite())
}

fn is_nan(z: Complex) -> bool {
    z.iter().all(|part| part.is_nan())
}

/// A finite number that points the same way.
fn direction(z: Complex) -> Complex {
    z.map(|part| match part {
        _ if part.is_infinite() => part.signum(),
        _ if part.is_nan() || is_infinite(z) => 0f64.copysign(part),
        _ => part,
    })
}

fn product([a, b]: Complex, [c, d]: Complex) -> Complex {
    [a * c - b * d, a * d + b * c]
}

fn multiply(z: Complex, w: Complex) -> Complex {
    match product(z, w) {
        lost if is_nan(lost) && (is_infinite(z) || is_infinite(w)) => {
            product(direction(z), direction(w)).map(|part| part * f64::INFINITY)
        }
        result => result,
    }
}

/// Smith's method, which keeps the intermediate results in range.
fn divide(z @ [a, b]: Complex, w @ [c, d]: Complex) -> Complex {
    let quotient = if c.abs() < d.abs() {
        [a * (c / d) + b, b * (c / d) - a].map(|part| part / (c * (c / d) + d))
    } else {
        [b * (d / c) + a, b - a * (d / c)].map(|part| part / (d * (d / c) + c))
    };
    let scaled = |scale: f64| product(direction(z), direction([c, -d])).map(|part| part * scale);
    let is_finite = |z: Complex| z.iter().all(|part| part.is_finite());
    match quotient {
        _ if !is_nan(quotient) => quotient,
        _ if w == [0.0; 2] => z.map(|part| part * f64::INFINITY.copysign(c)),
        _ if is_infinite(z) && is_finite(w) => scaled(f64::INFINITY),
        _ if is_finite(z) && is_infinite(w) => scaled(0.0),
        _ => quotient,
    }
}
