//! Reading numbers from text: `strto*` and `ato*`.

use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, Round, Status};

use super::call::{Call, at, require};
use super::ctype::{is_space, leading_space};
use super::errno;
use super::function::{Function, function};
use crate::domain::FloatFormat;
use crate::stop::Step;

pub static FUNCTIONS: &[Function] = &[
    function!(Anywhere, "l strtol|strtoimax|__isoc23_strtol(ppi); q strtoll|__isoc23_strtoll(ppi)", |c| {
        string_to_integer(c, true)
    }),
    function!(Anywhere, "l strtoul|strtoumax|__isoc23_strtoul(ppi); q strtoull|__isoc23_strtoull(ppi)", |c| {
        string_to_integer(c, false)
    }),
    function!(Anywhere, "i atoi(p); l atol(p); q atoll(p)", |c| {
        let parsed = parse_integer(&candidate(c)?, 10, c.result_width(), true);
        require(!parsed.out_of_range).map(|()| parsed.bits)
    }),
    function!(Anywhere, "f strtof(pp); d strtod(pp); e strtold(pp); d atof(p)", |c| {
        let parsed = parse_float(&candidate(c)?, c.float_format());
        finish(c, parsed)
    }),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parsed {
    pub bits: u128,
    /// Zero if there is no number.
    pub length: usize,
    pub out_of_range: bool,
}

/// The start of the first argument, as far as it could belong to a number.
fn candidate(c: &mut Call) -> Step<Vec<u8>> {
    let (mut text, mut started) = (Vec::new(), false);
    loop {
        let byte = c.guest.read(&at(c.lane(0), text.len() as u64), 1)?[0];
        started |= !is_space(&byte);
        if started && !byte.is_ascii_alphanumeric() && !b"+-.()_".contains(&byte) {
            return Ok(text);
        }
        text.push(byte);
    }
}

fn string_to_integer(c: &mut Call, signed: bool) -> Step<u128> {
    let base @ (0 | 2..=36) = c.signed(2)? else { return errno::set(c, errno::INVALID).map(|()| 0) };
    let parsed = parse_integer(&candidate(c)?, base as u32, c.result_width(), signed);
    finish(c, parsed)
}

fn finish(c: &mut Call, parsed: Parsed) -> Step<u128> {
    if c.arguments.len() > 1
        && let Some(end) = c.non_null(1)?
    {
        c.store_pointer(end, 0, &at(c.lane(0), parsed.length as u64))?;
    }
    if parsed.out_of_range {
        errno::set(c, errno::RANGE)?;
    }
    Ok(parsed.bits)
}

/// What is left to read.
#[derive(Clone, Copy)]
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    /// In either case.
    fn eat(&mut self, word: &str) -> bool {
        let found = self.0.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()));
        self.0 = &self.0[if found { word.len() } else { 0 }..];
        found
    }

    fn is_negative(&mut self) -> bool {
        !self.eat("+") && self.eat("-")
    }

    fn digits(&mut self, base: u32) -> &'a [u8] {
        let digits;
        (digits, self.0) = self.0.split_at(self.0.iter().take_while(|&&byte| char::from(byte).is_digit(base)).count());
        digits
    }

    /// Moves on only if `part` is there as a whole.
    fn attempt<T>(&mut self, part: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = part(&mut ahead)?;
        *self = ahead;
        Some(found)
    }

    fn integer(&mut self, base: u32) -> Option<u128> {
        let digits = self.digits(base).iter().filter_map(|&byte| char::from(byte).to_digit(base).map(u128::from));
        digits.reduce(|value, digit| value.saturating_mul(base.into()).saturating_add(digit))
    }

    /// A finite number with no sign, spelled as `rustc_apfloat` reads it.
    fn float(&mut self, base: u32, prefix: &str, marker: &str) -> Option<String> {
        let whole = self.eat(prefix).then(|| self.digits(base))?;
        let fraction = if self.eat(".") { self.digits(base) } else { &[] };
        let exponent = self.attempt(|ahead| {
            let sign = if ahead.eat(marker).then(|| ahead.is_negative())? { -1 } else { 1 };
            Some(sign * ahead.integer(10)?.min(1 << 20) as i32)
        });
        let has_digits = whole.len() + fraction.len() > 0;
        let (whole, fraction, exponent) = (whole.escape_ascii(), fraction.escape_ascii(), exponent.unwrap_or(0));
        has_digits.then(|| format!("{prefix}0{whole}.{fraction}0{marker}{exponent}"))
    }
}

/// As `strtol` or `strtoul` would, for a type of `width` bits.
pub fn parse_integer(text: &[u8], base: u32, width: u32, signed: bool) -> Parsed {
    let mut cursor = Cursor(&text[leading_space(text)..]);
    let negative = cursor.is_negative();
    let hexadecimal = cursor.attempt(|ahead| (matches!(base, 0 | 16) && ahead.eat("0x")).then(|| ahead.integer(16))?);
    let implied = if cursor.0.starts_with(b"0") { 8 } else { 10 };
    let Some(magnitude) = hexadecimal.or_else(|| cursor.integer(if base == 0 { implied } else { base })) else {
        return Parsed::default();
    };
    let most = (1 << (width - u32::from(signed))) - u128::from(!(signed && negative));
    let out_of_range = magnitude > most;
    let bits =
        if negative && (signed || !out_of_range) { magnitude.min(most).wrapping_neg() } else { magnitude.min(most) };
    Parsed { bits, length: text.len() - cursor.0.len(), out_of_range }
}

/// As `strtod` would, correctly rounded.
pub fn parse_float(text: &[u8], format: FloatFormat) -> Parsed {
    match format {
        FloatFormat::Float => parse_as::<Single>(text),
        FloatFormat::X86Fp80 => parse_as::<X87DoubleExtended>(text),
        FloatFormat::Fp128 => parse_as::<Quad>(text),
        FloatFormat::PpcFp128 => parse_as::<DoubleDouble>(text),
        _ => parse_as::<Double>(text),
    }
    .unwrap_or_default()
}

fn parse_as<F: Float>(text: &[u8]) -> Option<Parsed> {
    let mut cursor = Cursor(&text[leading_space(text)..]);
    let negative = cursor.is_negative();
    let (value, status) = if cursor.eat("infinity") || cursor.eat("inf") {
        (F::INFINITY, Status::OK)
    } else if cursor.eat("nan") {
        let payload = cursor.attempt(|ahead| {
            let inside = ahead.eat("(").then(|| ahead.digits(36))?;
            ahead.eat(")").then(|| parse_integer(inside, 0, 64, false).bits)
        });
        (F::qnan(payload), Status::OK)
    } else {
        let spelled = cursor.attempt(|ahead| ahead.float(16, "0x", "p")).or_else(|| cursor.float(10, "", "e"))?;
        let rounded = F::from_str_r(&spelled, Round::NearestTiesToEven).ok()?;
        (rounded.value, rounded.status)
    };
    let out_of_range = status.intersects(Status::OVERFLOW | Status::UNDERFLOW);
    Some(Parsed {
        bits: if negative { -value } else { value }.to_bits(),
        length: text.len() - cursor.0.len(),
        out_of_range,
    })
}
