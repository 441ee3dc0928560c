//! The digits of a floating-point number, exactly, for every format.

use num_bigint::BigUint;

use crate::domain::{BitVec, Bits, FloatFormat, Rounding};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Zero,
    Finite,
    Infinite,
    Nan,
}

/// A finite number is `significand` times two to the `exponent`.
#[derive(Clone, Copy, Debug)]
pub struct Parts {
    pub negative: bool,
    pub class: Class,
    pub significand: u128,
    exponent: i64,
    /// How many bits of the significand `%a` puts after the point.
    fraction_width: u32,
}

impl Parts {
    pub fn of(format: FloatFormat, bits: &BitVec) -> Self {
        if format == FloatFormat::PpcFp128 {
            return Self::of(
                FloatFormat::Fp128,
                &bits.float_convert(format, FloatFormat::Fp128, Rounding::NearestEven),
            );
        }
        let (fraction_width, exponent_width) = (format.fraction_width(), format.exponent_width());
        let field = |low, width| bits.extract(low, width).to_u128().unwrap_or_default();
        let (fraction, biased) = (field(0, fraction_width), field(format.width() - 1 - exponent_width, exponent_width));
        let class = match (biased + 1 == 1 << exponent_width, fraction) {
            (true, 0) => Class::Infinite,
            (true, _) => Class::Nan,
            (false, 0) if biased == 0 => Class::Zero,
            (false, _) => Class::Finite,
        };
        Self {
            negative: bits.is_negative(),
            class,
            significand: fraction | u128::from(biased != 0) << fraction_width,
            exponent: biased.max(1) as i64 - ((1 << (exponent_width - 1)) - 1) - i64::from(fraction_width),
            fraction_width: fraction_width / 4 * 4,
        }
    }

    /// The magnitude as `%f`, `%e`, `%g` or `%a` writes it, in lower case and without `0x`.
    pub fn render(&self, conversion: u8, precision: Option<usize>, alternate: bool) -> String {
        let places = precision.unwrap_or(6);
        let (digits, places, suffix) = match (self.class, conversion) {
            (Class::Nan, _) => return "nan".into(),
            (Class::Infinite, _) => return "inf".into(),
            (_, b'a') => self.hexadecimal(precision),
            (_, b'f') => (self.scaled(places as i64), places, String::new()),
            (_, b'e') => {
                let (digits, exponent) = self.significant(places + 1);
                (digits, places, format!("e{exponent:+03}"))
            }
            _ => self.general(places.max(1), alternate),
        };
        let digits = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
        let (whole, fraction) = digits.split_at(digits.len() - places);
        [whole, if places > 0 || alternate { "." } else { "" }, fraction, &suffix].concat()
    }

    /// The digits of the magnitude times ten to the `power`, rounded to the nearest integer, ties to even.
    fn scaled(&self, power: i64) -> String {
        // Past the last digit of the exact expansion there are only zeros.
        let zeros = (power - (-self.exponent).max(0)).max(0);
        let power = power - zeros;
        let factor = |tens: i64, twos: i64| BigUint::from(10u8).pow(tens.max(0) as u32) << twos.max(0);
        let (numerator, denominator) =
            (factor(power, self.exponent) * self.significand, factor(-power, -self.exponent));
        nearest(&numerator, &denominator).to_string() + &"0".repeat(zeros as usize)
    }

    /// `count` significant digits, and the power of ten of the first.
    fn significant(&self, count: usize) -> (String, i64) {
        let Some(top_bit) = self.significand.checked_ilog2() else { return ("0".repeat(count), 0) };
        // An estimate from below, raised until the digits are few enough.
        let mut exponent = ((self.exponent + i64::from(top_bit)) as f64 * std::f64::consts::LOG10_2).floor() as i64;
        loop {
            let digits = self.scaled(count as i64 - 1 - exponent);
            if digits.len() <= count {
                return (digits, exponent);
            }
            exponent += 1;
        }
    }

    fn general(&self, count: usize, keeps_zeros: bool) -> (String, usize, String) {
        let (mut digits, exponent) = self.significant(count);
        let is_plain = (-4..count as i64).contains(&exponent);
        let places = (count as i64 - 1 - if is_plain { exponent } else { 0 }) as usize;
        let dropped = if keeps_zeros { 0 } else { trailing_zeros(&digits).min(places) };
        digits.truncate(digits.len() - dropped);
        (digits, places - dropped, if is_plain { String::new() } else { format!("e{exponent:+03}") })
    }

    fn hexadecimal(&self, precision: Option<usize>) -> (String, usize, String) {
        let all = self.fraction_width as usize / 4;
        let places = precision.unwrap_or(all - (self.significand.trailing_zeros() as usize / 4).min(all));
        let kept = places.min(all);
        let mut digits =
            format!("{:x}", nearest(&self.significand.into(), &(BigUint::from(1u8) << ((all - kept) * 4))));
        let mut exponent = if self.class == Class::Zero { 0 } else { self.exponent + i64::from(self.fraction_width) };
        if digits.len() > kept + 1 {
            digits.pop();
            exponent += 4;
        }
        (digits + &"0".repeat(places - kept), places, format!("p{exponent:+}"))
    }
}

fn trailing_zeros(digits: &str) -> usize {
    digits.len() - digits.trim_end_matches('0').len()
}

/// Ties go to even.
fn nearest(numerator: &BigUint, denominator: &BigUint) -> BigUint {
    let (quotient, twice_rest) = (numerator / denominator, (numerator % denominator) << 1);
    let rounds_up = twice_rest > *denominator || (twice_rest == *denominator && quotient.bit(0));
    quotient + u8::from(rounds_up)
}
