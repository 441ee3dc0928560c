//! The `printf` family, with glibc's output.

use super::float::{Class, Parts};
use super::stream::{EOF, File, STDOUT};
use super::varargs::{Format, Length, Varargs};
use crate::budget::Cap;
use crate::domain::{Bits, FloatFormat, Term};
use crate::host::call::{Call, MALLOC, require};
use crate::host::function::{Function, function};
use crate::lower::LaneType;
use crate::rules::Ub;
use crate::stop::{Step, Stop};

/// The most that one call writes.
pub const MAX_LENGTH: usize = Cap::FormattedBytes.count();

pub static FUNCTIONS: &[Function] = &[
    function!(Anywhere, "i printf|iprintf|__small_printf(p.)", |c| print(c, File::standard(STDOUT), 0, false)),
    function!(Anywhere, "i __printf_chk(ip.)", |c| print(c, File::standard(STDOUT), 1, false)),
    function!(Program, "i vprintf(pp)", |c| print(c, File::standard(STDOUT), 0, true)),
    function!(Program, "i __vprintf_chk(ipp)", |c| print(c, File::standard(STDOUT), 1, true)),
    function!(Anywhere, "i fprintf|fiprintf|__small_fprintf(pp.)", |c| print_to_stream(c, 1, false)),
    function!(Program, "i __fprintf_chk(pip.)", |c| print_to_stream(c, 2, false)),
    function!(Program, "i vfprintf(ppp)", |c| print_to_stream(c, 1, true)),
    function!(Program, "i __vfprintf_chk(pipp)", |c| print_to_stream(c, 2, true)),
    function!(Program, "i dprintf(ip.)", |c| c.unsigned(0).and_then(|to| print(c, File::standard(to), 1, false))),
    function!(Anywhere, "i sprintf|siprintf|__small_sprintf(pp.)", |c| print_to_string(c, 1, false)),
    function!(Anywhere, "i __sprintf_chk(pizp.)", |c| print_to_string(c, 3, false)),
    function!(Program, "i vsprintf(ppp)", |c| print_to_string(c, 1, true)),
    function!(Program, "i __vsprintf_chk(pizpp)", |c| print_to_string(c, 3, true)),
    function!(Anywhere, "i snprintf(pzp.)", |c| print_truncated(c, 2, false)),
    function!(Anywhere, "i __snprintf_chk(pzizp.)", |c| print_truncated(c, 4, false)),
    function!(Program, "i vsnprintf(pzpp)", |c| print_truncated(c, 2, true)),
    function!(Program, "i __vsnprintf_chk(pzizpp)", |c| print_truncated(c, 4, true)),
    function!(Program, "i asprintf(pp.)", |c| print_to_heap(c, 1, false)),
    function!(Program, "i __asprintf_chk(pip.)", |c| print_to_heap(c, 2, false)),
    function!(Program, "i vasprintf(ppp)", |c| print_to_heap(c, 1, true)),
    function!(Program, "i __vasprintf_chk(pipp)", |c| print_to_heap(c, 2, true)),
];

fn print(c: &mut Call, file: File, index: usize, in_list: bool) -> Step<Term> {
    let text = render(c, index, in_list)?;
    file.send(c, &text, [text.len() as i64, EOF])
}

fn print_to_stream(c: &mut Call, index: usize, in_list: bool) -> Step<Term> {
    File::target(c, 0).and_then(|file| print(c, file, index, in_list))
}

fn print_to_string(c: &mut Call, index: usize, in_list: bool) -> Step<usize> {
    let text = render(c, index, in_list)?;
    if index > 1 {
        c.fortify(index - 1, text.len() as u64 + 1)?;
    }
    c.write_string(c.lane(0), &text).map(|()| text.len())
}

fn print_truncated(c: &mut Call, index: usize, in_list: bool) -> Step<usize> {
    let room = c.unsigned(1)?;
    c.guest.defined(c.lane(0))?;
    c.fortify(index - 1, room)?;
    let text = render(c, index, in_list)?;
    c.write_truncated(c.lane(0), &text, room).map(|()| text.len())
}

fn print_to_heap(c: &mut Call, index: usize, in_list: bool) -> Step<usize> {
    let text = render(c, index, in_list)?;
    let string = c.new_string(MALLOC, &text)?;
    c.store_pointer(c.lane(0), 0, &string).map(|()| text.len())
}

/// The text of the format at `index` with the arguments after it.
pub fn render(c: &mut Call, index: usize, in_list: bool) -> Step<Vec<u8>> {
    let (whole, mut arguments) = (c.string(index)?, Varargs::after(c, index, in_list));
    let (mut format, mut text) = (Format(&whole), Vec::new());
    while let Some(byte) = format.next() {
        if byte != b'%' || format.eat("%") {
            text.push(byte);
            continue;
        }
        let position = format.position();
        let style = Style::parse(c, &mut format, &mut arguments)?;
        let (length, conversion) = (format.length(), format.next().unwrap_or(0));
        let mut take = |c: &mut Call, ty| arguments.take(c, position, ty);
        let pointer = LaneType::pointer(c.pointer_width());
        let field = match (conversion, length) {
            (b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b', _) => {
                let width = length.int_width(c);
                let promoted = take(c, LaneType::int(width.max(c.int_width())))?;
                let value = c.guest.number(&promoted)?.trunc(width).resize(64, matches!(conversion, b'd' | b'i'));
                style.integer(conversion, value.low_u64())
            }
            (
                b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A',
                Length::Plain | Length::Long | Length::LongDouble,
            ) => {
                let format = if length == Length::LongDouble { c.long_double() } else { FloatFormat::Double };
                let lane = take(c, LaneType::float(format))?;
                style.float(conversion, Parts::of(format, &c.guest.number(&lane)?))
            }
            (b'c', Length::Plain) => {
                let lane = take(c, LaneType::int(c.int_width()))?;
                style.text(&[c.guest.number(&lane)?.low_u64() as u8])
            }
            (b's', Length::Plain) => {
                let string = take(c, pointer)?;
                style.text(&c.guest.read_until(&string, 0, style.precision.map_or(u64::MAX, |most| most as u64))?)
            }
            (b'p', Length::Plain) => match take(c, pointer).and_then(|lane| c.guest.address(&lane))? {
                0 => style.text(b"(nil)"),
                address => Style { alternate: true, ..style }.integer(b'x', address),
            },
            (b'n', _) => {
                let target = take(c, pointer)?;
                c.store_int(&target, length.int_width(c), text.len() as u64)?;
                continue;
            }
            (b'c' | b's', Length::Long) | (b'm' | b'C' | b'S', _) => {
                return Err(Stop::unsupported("the conversions %lc, %ls and %m"));
            }
            _ => return Err(Ub::LibraryMisuse.into()),
        };
        text.extend(field);
        if text.len() > MAX_LENGTH {
            return Err(Cap::FormattedBytes.into());
        }
    }
    Ok(text)
}

/// The flags, width and precision of one conversion.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub left: bool,
    pub zeros: bool,
    pub alternate: bool,
    /// What goes before a signed number that is not negative.
    pub plus: &'static str,
    pub width: usize,
    pub precision: Option<usize>,
}

impl Style {
    fn parse(c: &mut Call, format: &mut Format, arguments: &mut Varargs) -> Step<Self> {
        let mut style = Self::default();
        while let Some(flag) = ["-", "0", "#", "+", " ", "'"].into_iter().find(|flag| format.eat(flag)) {
            match flag {
                "-" => style.left = true,
                "0" => style.zeros = true,
                "#" => style.alternate = true,
                "+" | " " if style.plus != "+" => style.plus = flag,
                _ => {}
            }
        }
        let mut amount = |format: &mut Format| -> Step<i64> {
            if !format.eat("*") {
                return Ok(format.number().unwrap_or(0) as i64);
            }
            let lane = arguments.take(c, format.position(), LaneType::int(c.int_width()))?;
            Ok(c.guest.number(&lane)?.sext(64).low_u64() as i64)
        };
        let width = amount(format)?;
        (style.left, style.width) = (style.left || width < 0, width.unsigned_abs() as usize);
        style.precision = if format.eat(".") { amount(format)?.try_into().ok() } else { None };
        require(!format.0.is_empty())?;
        // The precision of a string only bounds it.
        let precision = style.precision.filter(|_| !format.0.starts_with(b"s"));
        if style.width.max(precision.unwrap_or(0)) > MAX_LENGTH { Err(Cap::FormattedBytes.into()) } else { Ok(style) }
    }

    fn pad(self, prefix: &str, body: &[u8]) -> Vec<u8> {
        let gap = self.width.saturating_sub(prefix.len() + body.len());
        match (self.left, self.zeros) {
            (true, _) => [prefix.as_bytes(), body, &vec![b' '; gap]].concat(),
            (false, true) => [prefix.as_bytes(), &vec![b'0'; gap], body].concat(),
            (false, false) => [&vec![b' '; gap], prefix.as_bytes(), body].concat(),
        }
    }

    fn text(self, text: &[u8]) -> Vec<u8> {
        Self { zeros: false, ..self }.pad("", text)
    }

    pub fn integer(self, conversion: u8, value: u64) -> Vec<u8> {
        let marked = |prefix| if self.alternate && value != 0 { prefix } else { "" };
        let (prefix, digits) = match conversion {
            b'd' | b'i' => {
                (if (value as i64) < 0 { "-" } else { self.plus }, (value as i64).unsigned_abs().to_string())
            }
            b'o' => ("", format!("{value:o}")),
            b'x' => (marked("0x"), format!("{value:x}")),
            b'X' => (marked("0X"), format!("{value:X}")),
            b'b' => (marked("0b"), format!("{value:b}")),
            _ => ("", value.to_string()),
        };
        let digits = digits.trim_start_matches('0');
        let zeros = self.precision.unwrap_or(1).saturating_sub(digits.len());
        let body = "0".repeat(zeros.max(usize::from(self.alternate && conversion == b'o'))) + digits;
        Self { zeros: self.zeros && self.precision.is_none(), ..self }.pad(prefix, body.as_bytes())
    }

    pub fn float(self, conversion: u8, parts: Parts) -> Vec<u8> {
        let (lower, is_finite) = (conversion.to_ascii_lowercase(), matches!(parts.class, Class::Zero | Class::Finite));
        let prefix = [if parts.negative { "-" } else { self.plus }, if lower == b'a' && is_finite { "0x" } else { "" }];
        let body = parts.render(lower, self.precision, self.alternate);
        let text = Self { zeros: self.zeros && is_finite, ..self }.pad(&prefix.concat(), body.as_bytes());
        if conversion == lower { text } else { text.to_ascii_uppercase() }
    }
}
