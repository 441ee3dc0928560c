//! Reading numbers from text: `strto*` and `ato*`.

use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, Round, Status};

use super::call::{Call, at};
use super::ctype::{is_space, leading_space};
use super::errno;
use super::function::{Function, function};
use crate::domain::FloatFormat;
use crate::stop::Step;

pub static FUNCTIONS: &[Function] = &[
    function!(Anywhere, "l strtol|strtoimax(ppi); q strtoll|strtoq(ppi)", |c| integer(c, Text::Narrow, true)),
    function!(Anywhere, "l strtoul|strtoumax(ppi); q strtoull|strtouq(ppi)", |c| integer(c, Text::Narrow, false)),
    function!(Anywhere, "l __isoc23_strtol|__isoc23_strtoimax(ppi); q __isoc23_strtoll(ppi)", |c| integer(
        c,
        Text::C23,
        true
    )),
    function!(Anywhere, "l __isoc23_strtoul|__isoc23_strtoumax(ppi); q __isoc23_strtoull(ppi)", |c| integer(
        c,
        Text::C23,
        false
    )),
    function!(Program, "l wcstol|wcstoimax|__isoc23_wcstol(ppi); q wcstoll|__isoc23_wcstoll(ppi)", |c| integer(
        c,
        Text::Wide,
        true
    )),
    function!(Program, "l wcstoul|wcstoumax|__isoc23_wcstoul(ppi); q wcstoull|__isoc23_wcstoull(ppi)", |c| integer(
        c,
        Text::Wide,
        false
    )),
    function!(Anywhere, "i atoi(p); l atol(p); q atoll(p)", |c| {
        let width = c.result_width();
        let parsed = parse_integer(&candidate(c, Text::Narrow)?, 10, width, true);
        c.require(!parsed.out_of_range, 0, format_args!("is a number that does not fit in {width} bits"))
            .map(|()| parsed.bits)
    }),
    function!(Anywhere, "f strtof(pp); d strtod(pp); e strtold(pp); d atof(p)", |c| float(c, Text::Narrow)),
    function!(Program, "f wcstof(pp); d wcstod(pp); e wcstold(pp)", |c| float(c, Text::Wide)),
];

#[derive(Clone, Copy, PartialEq)]
enum Text {
    Narrow,
    /// It is narrow too, and a binary number may start with `0b`.
    C23,
    Wide,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parsed {
    pub bits: u128,
    /// Zero if there is no number.
    pub length: usize,
    pub out_of_range: bool,
}

/// The start of the first argument, as far as it could belong to a number.
fn candidate(c: &mut Call, kind: Text) -> Step<Vec<u8>> {
    let (mut text, mut started) = (Vec::new(), false);
    loop {
        let byte = match kind {
            Text::Wide => c.load_wide(&at(c.lane(0), text.len() as u64 * c.wide_size()))?.try_into().unwrap_or(0),
            _ => c.guest.read(&at(c.lane(0), text.len() as u64), 1)?[0],
        };
        started |= !is_space(&byte);
        if started && !byte.is_ascii_alphanumeric() && !b"+-.()_".contains(&byte) {
            return Ok(text);
        }
        text.push(byte);
    }
}

/// The optimizer knows that `strtol` and its kin set `errno`, and takes `atoi` and its kin to write nothing.
fn report(c: &mut Call, code: i64) -> Step {
    if c.guest.has_world() && c.arguments.len() > 1 { c.guest.set_callers_errno(code) } else { errno::set(c, code) }
}

fn integer(c: &mut Call, kind: Text, signed: bool) -> Step<u128> {
    let mut base @ (0 | 2..=36) = c.signed(2)? else { return report(c, errno::INVALID).map(|()| 0) };
    let mut text = candidate(c, kind)?;
    let space = leading_space(&text);
    let start = space + usize::from(matches!(text.get(space), Some(b'+' | b'-')));
    if let (Text::C23, 0 | 2, [b'0', marker @ (b'b' | b'B'), b'0' | b'1', ..]) = (kind, base, &mut text[start..]) {
        (*marker, base) = (b'0', 2);
    }
    finish(c, kind, parse_integer(&text, base as u32, c.result_width(), signed))
}

fn float(c: &mut Call, kind: Text) -> Step<u128> {
    let parsed = parse_float(&candidate(c, kind)?, c.float_format());
    finish(c, kind, parsed)
}

fn finish(c: &mut Call, kind: Text, parsed: Parsed) -> Step<u128> {
    if c.arguments.len() > 1
        && let Some(end) = c.non_null(1)?
    {
        let size = if kind == Text::Wide { c.wide_size() } else { 1 };
        c.store_pointer(end, 0, &at(c.lane(0), parsed.length as u64 * size))?;
    }
    if parsed.out_of_range {
        report(c, errno::RANGE)?;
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
            let rest = ahead.eat("(").then_some(ahead.0)?;
            while !ahead.digits(36).is_empty() || ahead.eat("_") {}
            let length = rest.len() - ahead.0.len();
            let number = Some(parse_integer(&rest[..length], 0, 64, false)).filter(|number| number.length == length);
            ahead.eat(")").then(|| number.map_or(0, |number| number.bits))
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
