//! Floating-point literals, to and from bits.

use rustc_apfloat::ieee::{BFloat, Half, Quad, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, FloatConvert, ieee};

use crate::domain::FloatFormat;

const DOUBLE_FRACTION: u32 = FloatFormat::Double.fraction_width();

/// The bits of a literal, unless it is no value of `format`.
pub fn parse_float(format: FloatFormat, text: &str) -> Option<u128> {
    let hex = |digits: &str, width: u32| {
        u128::from_str_radix(digits, 16).ok().filter(|bits| 128 - bits.leading_zeros() <= width)
    };
    if let Some(digits) = text.strip_prefix("f0x") {
        return hex(digits, format.width());
    }
    if let Some(digits) = text.strip_prefix("0x").filter(|digits| !digits.contains('.')) {
        let letter = hex_letter(format);
        return match digits.strip_prefix(letter).filter(|_| !letter.is_empty()) {
            // The low word comes first.
            Some(digits) if format.width() == 128 && digits.len() > 16 => {
                Some(hex(&digits[..16], 64)? | hex(&digits[16..], 64)? << 64)
            }
            Some(digits) if format.width() == 128 && digits.len() < 16 => Some(hex(digits, 64)? << 64),
            Some(digits) => hex(digits, format.width()),
            None => from_double(format, hex(digits, 64)?),
        };
    }
    let (negative, magnitude) = (text.starts_with('-'), text.trim_start_matches(['+', '-']));
    let quiet = 1 << (format.fraction_width() - 1);
    let payload = |digits: &str| hex(digits.strip_suffix(')')?, format.fraction_width() - 1);
    match magnitude.split_once("(0x") {
        Some(("nan", digits)) => Some(non_finite(format, negative, quiet | payload(digits)?)),
        Some((_, digits)) => Some(non_finite(format, negative, payload(digits).filter(|&bits| bits != 0)?)),
        None if matches!(magnitude, "qnan" | "nan") => Some(non_finite(format, negative, quiet)),
        None if magnitude == "inf" => Some(non_finite(format, negative, 0)),
        None => rounded(format, text),
    }
}

/// A value as LLVM 22 writes it, without its type.
pub fn print_float(format: FloatFormat, bits: u128) -> String {
    let double = match format {
        FloatFormat::Double => bits as u64,
        FloatFormat::Float => widen(bits as u32),
        _ => {
            let words = if format.width() == 128 { bits.rotate_left(64) } else { bits };
            return format!("0x{}{words:0digits$X}", hex_letter(format), digits = format.width() as usize / 4);
        }
    };
    let decimal = format!("{:.5e}", f64::from_bits(double));
    match decimal.split_once('e') {
        Some((digits, exponent)) if decimal.parse().map(f64::to_bits) == Ok(double) => {
            format!("{digits}0e{:+03}", exponent.parse::<i32>().unwrap_or_default())
        }
        _ => format!("0x{double:X}"),
    }
}

fn hex_letter(format: FloatFormat) -> &'static str {
    match format {
        FloatFormat::Half => "H",
        FloatFormat::BFloat => "R",
        FloatFormat::X86Fp80 => "K",
        FloatFormat::Fp128 => "L",
        FloatFormat::PpcFp128 => "M",
        FloatFormat::Float | FloatFormat::Double => "",
    }
}

/// An infinity, or a NaN if `fraction` is not zero.
fn non_finite(format: FloatFormat, negative: bool, fraction: u128) -> u128 {
    let sign = if format == FloatFormat::PpcFp128 { 63 } else { format.width() - 1 };
    u128::from(negative) << sign | ((1 << sign) - (1 << format.fraction_width())) | fraction
}

fn rounded(format: FloatFormat, text: &str) -> Option<u128> {
    fn read<F: Float>(text: &str) -> Option<u128> {
        text.parse::<F>().ok().map(F::to_bits)
    }
    let is_hex = text.contains('x');
    match format {
        FloatFormat::Float if !is_hex => text.parse().ok().map(|value: f32| value.to_bits().into()),
        FloatFormat::Double if !is_hex => text.parse().ok().map(|value: f64| value.to_bits().into()),
        FloatFormat::Half => read::<Half>(text),
        FloatFormat::BFloat => read::<BFloat>(text),
        FloatFormat::Float => read::<ieee::Single>(text),
        FloatFormat::Double => read::<ieee::Double>(text),
        FloatFormat::X86Fp80 => read::<X87DoubleExtended>(text),
        FloatFormat::Fp128 => read::<Quad>(text),
        FloatFormat::PpcFp128 => read::<DoubleDouble>(text),
    }
}

/// The value of `format` that a double is exactly. A signaling NaN stays one.
fn from_double(format: FloatFormat, bits: u128) -> Option<u128> {
    fn exactly<F: Float>(double: ieee::Double) -> Option<u128>
    where
        ieee::Double: FloatConvert<F>,
    {
        let mut inexact = false;
        let narrow: F = double.convert(&mut inexact).value;
        (!inexact).then(|| narrow.to_bits())
    }
    let double = ieee::Double::from_bits(bits);
    match format {
        FloatFormat::Double => Some(bits),
        FloatFormat::X86Fp80 | FloatFormat::Fp128 | FloatFormat::PpcFp128 => None,
        _ if double.is_nan() => {
            let (fraction, lost) = (bits % (1 << DOUBLE_FRACTION), DOUBLE_FRACTION - format.fraction_width());
            (fraction.trailing_zeros() >= lost).then(|| non_finite(format, double.is_negative(), fraction >> lost))
        }
        FloatFormat::Half => exactly::<Half>(double),
        FloatFormat::BFloat => exactly::<BFloat>(double),
        FloatFormat::Float => exactly::<ieee::Single>(double),
    }
}

/// The double that a float is. A signaling NaN stays one.
fn widen(bits: u32) -> u64 {
    let (value, width) = (f32::from_bits(bits), FloatFormat::Float.fraction_width());
    if !value.is_nan() {
        return f64::from(value).to_bits();
    }
    let fraction = u128::from(bits % (1 << width)) << (DOUBLE_FRACTION - width);
    non_finite(FloatFormat::Double, value.is_sign_negative(), fraction) as u64
}
