//! The text that a `printf` format and its arguments give, as in glibc.

use bstr::ByteSlice;

use super::file::EOF;
use super::float::Parts;
use super::style::{MAX_LENGTH, Style};
use super::varargs::{Format, Length, Varargs};
use crate::budget::Cap;
use crate::domain::{Bits, FloatFormat};
use crate::host::call::{Call, at};
use crate::host::{errno, locale, messages};
use crate::lower::{LaneKind, LaneType};
use crate::memory::Lane;
use crate::stop::{Step, Stop};

#[derive(Clone, Copy)]
pub struct Printing {
    /// That of the format among the arguments.
    pub index: usize,
    pub in_list: bool,
    /// Then the format is wide, the text is UTF-8, and widths count characters.
    pub is_wide: bool,
}

impl Printing {
    pub fn narrow(index: usize, in_list: bool) -> Self {
        Self { index, in_list, is_wide: false }
    }

    fn length(self, text: &[u8]) -> usize {
        if self.is_wide { text.chars().count() } else { text.len() }
    }
}

pub struct Printed {
    pub text: Vec<u8>,
    /// It ends early at a character that has no encoding.
    pub is_complete: bool,
    /// The strings that went into it, each with how much was read.
    pub sources: Vec<(Lane, u64)>,
}

impl Printed {
    pub fn result(&self) -> i64 {
        if self.is_complete { self.text.len() as i64 } else { EOF }
    }
}

/// A width or a precision.
#[derive(Clone, Copy)]
enum Amount {
    Written(usize),
    Argument(Option<usize>),
}

struct Conversion {
    position: Option<usize>,
    flags: Style,
    width: Amount,
    precision: Option<Amount>,
    length: Length,
    letter: u8,
}

pub fn render(c: &mut Call, printing: Printing) -> Step<Printed> {
    let whole = match printing.is_wide {
        true => locale::utf8(&c.wide_string(c.lane(printing.index))?),
        false => c.string(printing.index)?,
    };
    let mut arguments = Varargs::after(c, printing.index, printing.in_list);
    if printing.in_list && whole.contains(&b'$') {
        let types = numbered_types(c, Format(&whole));
        let count = types.iter().map(|(position, _)| *position).max().unwrap_or(0);
        arguments.fetch(c, count, |wanted| Some(types.iter().find(|(position, _)| *position == wanted)?.1))?;
    }
    let mut format = Format(&whole);
    let mut printed = Printed { text: Vec::new(), is_complete: true, sources: Vec::new() };
    while let Some(byte) = format.next() {
        if byte != b'%' {
            printed.text.push(byte);
            continue;
        }
        let Some(field) = Conversion::parse(&mut format).render(c, printing, &mut arguments, &mut printed)? else {
            return errno::set(c, errno::BAD_ENCODING).map(|()| Printed { is_complete: false, ..printed });
        };
        printed.text.extend(field);
        if printed.text.len() > MAX_LENGTH {
            return Err(Cap::FormattedBytes.into());
        }
    }
    Ok(printed)
}

/// The type of each argument that `format` names by its position.
fn numbered_types(c: &Call, mut format: Format) -> Vec<(usize, LaneType)> {
    let mut types = Vec::new();
    while let Some(byte) = format.next() {
        if byte == b'%' {
            let conversion = Conversion::parse(&mut format);
            for amount in [Some(conversion.width), conversion.precision] {
                if let Some(Amount::Argument(Some(position))) = amount {
                    types.push((position, LaneType::int(c.int_width())));
                }
            }
            types.extend(conversion.position.zip(conversion.argument_type(c)));
        }
    }
    types
}

impl Conversion {
    fn parse(format: &mut Format) -> Self {
        let (position, mut flags) = (format.position(), Style::default());
        while let Some(flag) = ["-", "0", "#", "+", " ", "'", "I"].into_iter().find(|flag| format.eat(flag)) {
            match flag {
                "-" => flags.left = true,
                "0" => flags.zeros = true,
                "#" => flags.alternate = true,
                "+" | " " if flags.plus != "+" => flags.plus = flag,
                _ => {}
            }
        }
        let amount = |format: &mut Format| match format.eat("*") {
            true => Amount::Argument(format.position()),
            false => Amount::Written(format.number().unwrap_or(0)),
        };
        let (width, precision) = (amount(format), format.eat(".").then(|| amount(format)));
        Self { position, flags, width, precision, length: format.length(), letter: format.next().unwrap_or(0) }
    }

    /// Nothing, if it takes none or means nothing.
    fn argument_type(&self, c: &Call) -> Option<LaneType> {
        let is_float = b"fFeEgGaA".contains(&self.letter);
        Some(match (self.letter, self.length) {
            (b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b' | b'B', length) => {
                LaneType::int(length.int_width(c).max(c.int_width()))
            }
            (_, Length::Plain | Length::Long) if is_float => LaneType::float(FloatFormat::Double),
            (_, length) if is_float && length.is_longest() => LaneType::float(c.long_double()),
            (b'c' | b'C', Length::Plain | Length::Long) => LaneType::int(c.int_width()),
            (b's' | b'S' | b'p', Length::Plain | Length::Long) | (b'n', _) => LaneType::pointer(c.pointer_width()),
            _ => return None,
        })
    }

    fn style(&self, c: &mut Call, arguments: &mut Varargs) -> Step<Style> {
        let mut value = |amount| match amount {
            Amount::Written(value) => Step::Ok(value as i64),
            Amount::Argument(position) => {
                let lane = arguments.take(c, position, LaneType::int(c.int_width()))?;
                Ok(c.guest.number(&lane)?.sext(64).low_u64() as i64)
            }
        };
        let (width, precision) = (value(self.width)?, self.precision.map_or(Ok(-1), &mut value)?);
        let (left, width, precision) =
            (self.flags.left || width < 0, width.unsigned_abs() as usize, precision.try_into().ok());
        // The precision of a string only bounds it.
        if width.max(precision.filter(|_| !b"sS".contains(&self.letter)).unwrap_or(0)) > MAX_LENGTH {
            return Err(Cap::FormattedBytes.into());
        }
        Ok(Style { left, width, precision, ..self.flags })
    }

    /// Nothing, where a character has no encoding.
    fn render(
        &self,
        c: &mut Call,
        printing: Printing,
        arguments: &mut Varargs,
        printed: &mut Printed,
    ) -> Step<Option<Vec<u8>>> {
        let style = self.style(c, arguments)?;
        let is_wide = b"CS".contains(&self.letter) || b"cs".contains(&self.letter) && self.length == Length::Long;
        if c.guest.has_world() && (is_wide || self.letter == b'm') {
            return Err(Stop::unsupported("the conversions %lc, %ls and %m in a comparison"));
        }
        let most = style.precision.unwrap_or(usize::MAX);
        let Some(ty) = self.argument_type(c) else {
            return match self.letter {
                b'%' => Ok(Some(b"%".to_vec())),
                b'm' => Ok(Some(style.text(&Vec::from_iter(messages::error(errno::get(c)?).bytes().take(most))))),
                letter => Err(Format::unknown_conversion(c, printing.index, letter)),
            };
        };
        let lane = arguments.take(c, self.position, ty)?;
        if let LaneKind::Float(format) = ty.kind {
            return Ok(Some(style.float(self.letter, Parts::of(format, &c.guest.number(&lane)?))));
        }
        let text = match self.letter.to_ascii_lowercase() {
            b'c' => {
                let code = c.guest.number(&lane)?.low_u64();
                if is_wide { of_wide(c, printing, code as u32) } else { of_narrow(c, printing, vec![code as u8]) }
            }
            b's' if is_wide => wide_string(c, printing, &lane, most)?,
            b's' if printing.is_wide => {
                let limit = if locale::is_utf8(c) { u64::MAX } else { most as u64 };
                let bytes = c.guest.read_until(&lane, 0, limit)?;
                of_narrow(c, printing, bytes).map(|text| String::from_iter(text.chars().take(most)).into_bytes())
            }
            b's' => {
                let bytes = c.guest.read_until(&lane, 0, most as u64)?;
                printed.sources.push((lane, most.min(bytes.len() + 1) as u64));
                Some(bytes)
            }
            b'p' => match c.guest.address(&lane)? {
                0 => Some(b"(nil)".to_vec()),
                address => return Ok(Some(style.integer(b'p', address))),
            },
            b'n' => {
                c.store_int(&lane, self.length.int_width(c), printing.length(&printed.text) as u64)?;
                return Ok(Some(Vec::new()));
            }
            letter => {
                let value = c.guest.number(&lane)?.trunc(self.length.int_width(c));
                return Ok(Some(style.integer(self.letter, value.resize(64, b"di".contains(&letter)).low_u64())));
            }
        };
        Ok(text.map(|text| Style { width: style.width + text.len() - printing.length(&text), ..style }.text(&text)))
    }
}

fn of_narrow(c: &mut Call, printing: Printing, bytes: Vec<u8>) -> Option<Vec<u8>> {
    if printing.is_wide { locale::decode(c, &bytes).map(|codes| locale::utf8(&codes)) } else { Some(bytes) }
}

fn of_wide(c: &mut Call, printing: Printing, code: u32) -> Option<Vec<u8>> {
    if printing.is_wide { Some(locale::utf8(&[code])) } else { locale::encode(c, code) }
}

/// As many whole characters as `most` has room for.
fn wide_string(c: &mut Call, printing: Printing, string: &Lane, most: usize) -> Step<Option<Vec<u8>>> {
    let (mut text, mut room, mut next) = (Vec::new(), most, string.clone());
    while room > 0
        && let code @ 1.. = c.load_wide(&next)?
    {
        let Some(bytes) = of_wide(c, printing, code) else { return Ok(None) };
        let Some(left) = room.checked_sub(printing.length(&bytes)) else { break };
        text.extend(bytes);
        (room, next) = (left, at(&next, c.wide_size()));
    }
    Ok(Some(text))
}
