//! The `scanf` family.

use super::files;
use super::stream::{EOF, File};
use super::varargs::{Format, Length, Varargs};
use crate::domain::{Bits, FloatFormat, Term};
use crate::host::call::Call;
use crate::host::ctype::{is_space, leading_space};
use crate::host::function::{Function, function};
use crate::host::number::{Parsed, parse_float, parse_integer};
use crate::lower::LaneType;
use crate::memory::Lane;
use crate::rules::Ub;
use crate::stop::{Step, Stop};

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "i scanf|__isoc99_scanf|__isoc23_scanf(p.)", |c| scan_stdin(c, false)),
    function!(Program, "i vscanf|__isoc99_vscanf|__isoc23_vscanf(pp)", |c| scan_stdin(c, true)),
    function!(Program, "i fscanf|__isoc99_fscanf|__isoc23_fscanf(pp.)", |c| scan_stream(c, false)),
    function!(Program, "i vfscanf|__isoc99_vfscanf|__isoc23_vfscanf(ppp)", |c| scan_stream(c, true)),
    function!(Program, "i sscanf|__isoc99_sscanf|__isoc23_sscanf(pp.)", |c| scan_string(c, false)),
    function!(Program, "i vsscanf|__isoc99_vsscanf|__isoc23_vsscanf(ppp)", |c| scan_string(c, true)),
];

fn scan_stdin(c: &mut Call, in_list: bool) -> Step<i64> {
    let source = Source::Stream(File::stdin(c)?);
    Scanner { source, consumed: 0, ran_dry: false }.scan(c, 0, in_list)
}

fn scan_stream(c: &mut Call, in_list: bool) -> Step<i64> {
    let source = Source::Stream(File::at(c, 0)?);
    Scanner { source, consumed: 0, ran_dry: false }.scan(c, 1, in_list)
}

fn scan_string(c: &mut Call, in_list: bool) -> Step<i64> {
    let source = Source::String(c.string(0)?);
    Scanner { source, consumed: 0, ran_dry: false }.scan(c, 1, in_list)
}

enum Source {
    String(Vec<u8>),
    Stream(File),
}

struct Scanner {
    source: Source,
    consumed: usize,
    /// Whether the end of the input was seen.
    ran_dry: bool,
}

/// What one conversion read.
enum Item {
    Number(LaneType, u128),
    Bytes(Vec<u8>),
}

impl Scanner {
    /// Takes as many of the next `most` bytes as `count` says.
    fn take(&mut self, c: &mut Call, most: usize, count: impl FnOnce(&[u8]) -> usize) -> Vec<u8> {
        let count = |rest: &[u8]| {
            let count = count(&rest[..most.min(rest.len())]);
            self.ran_dry |= count == rest.len() && count < most;
            count
        };
        let bytes = match &self.source {
            Source::String(text) => text[self.consumed..][..count(&text[self.consumed..])].to_vec(),
            Source::Stream(file) => files::read(c, file.number, count),
        };
        self.consumed += bytes.len();
        bytes
    }

    fn take_while(&mut self, c: &mut Call, most: usize, keeps: impl Fn(&u8) -> bool) -> Option<Vec<u8>> {
        Some(self.take(c, most, |rest| rest.iter().take_while(|byte| keeps(byte)).count()))
            .filter(|bytes| !bytes.is_empty())
    }

    fn skip_space(&mut self, c: &mut Call) {
        self.take(c, usize::MAX, leading_space);
    }

    fn number(&mut self, c: &mut Call, most: usize, ty: LaneType, parse: impl Fn(&[u8]) -> Parsed) -> Option<Item> {
        let mut parsed = Parsed::default();
        self.take(c, most, |rest| {
            parsed = parse(rest);
            parsed.length
        });
        (parsed.length > 0).then_some(Item::Number(ty, parsed.bits))
    }

    fn scan(mut self, c: &mut Call, index: usize, in_list: bool) -> Step<i64> {
        let (whole, mut arguments) = (c.string(index)?, Varargs::after(c, index, in_list));
        let (mut format, mut assigned) = (Format(&whole), 0);
        let matched = loop {
            let Some(byte) = format.next() else { break true };
            if is_space(&byte) || (byte == b'%' && format.0.starts_with(b"%")) {
                self.skip_space(c);
            }
            if is_space(&byte) {
                continue;
            }
            if byte != b'%' || format.eat("%") {
                match self.take_while(c, 1, |next| *next == byte) {
                    Some(_) => continue,
                    None => break false,
                }
            }
            let (position, is_skipped) = (format.position(), format.eat("*"));
            let (width, length) = (format.number().filter(|&width| width > 0), format.length());
            let counts = !format.0.starts_with(b"n");
            let Some(item) = self.convert(c, &mut format, width, length)? else { break false };
            if !is_skipped {
                let target = arguments.pointer(c, position)?;
                match item {
                    Item::Number(ty, bits) => {
                        c.guest.store(&target, ty, &Lane::defined(Term::constant(ty.width, bits)))?
                    }
                    Item::Bytes(bytes) => c.guest.write(&target, &bytes)?,
                }
                assigned += i64::from(counts);
            }
        };
        if let Source::Stream(file) = &self.source
            && self.ran_dry
        {
            file.run_dry(c)?;
        }
        Ok(if !matched && self.ran_dry && assigned == 0 { EOF } else { assigned })
    }

    fn convert(
        &mut self,
        c: &mut Call,
        format: &mut Format,
        width: Option<usize>,
        length: Length,
    ) -> Step<Option<Item>> {
        let (conversion, most) = (format.next().unwrap_or(0), width.unwrap_or(usize::MAX));
        if !b"c[n".contains(&conversion) {
            self.skip_space(c);
        }
        let terminated = |bytes: Vec<u8>| Item::Bytes([&bytes[..], &[0]].concat());
        Ok(match (conversion, length) {
            (b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'p', _) => {
                let ty = LaneType::int(if conversion == b'p' { c.pointer_width() } else { length.int_width(c) });
                let (base, signed) = match conversion {
                    b'd' => (10, true),
                    b'i' => (0, true),
                    b'u' => (10, false),
                    b'o' => (8, false),
                    _ => (16, false),
                };
                self.number(c, most, ty, |rest| parse_integer(rest, base, 64, signed))
            }
            (
                b'a' | b'e' | b'f' | b'g' | b'A' | b'E' | b'F' | b'G',
                Length::Plain | Length::Long | Length::LongDouble,
            ) => {
                let format = match length {
                    Length::Plain => FloatFormat::Float,
                    Length::Long => FloatFormat::Double,
                    _ => c.long_double(),
                };
                self.number(c, most, LaneType::float(format), |rest| parse_float(rest, format))
            }
            (b'c', Length::Plain) => self.take_while(c, width.unwrap_or(1), |_| true).map(Item::Bytes),
            (b's', Length::Plain) => self.take_while(c, most, |byte| !is_space(byte)).map(terminated),
            (b'[', Length::Plain) => {
                let set = scan_set(format).ok_or(Ub::LibraryMisuse)?;
                self.take_while(c, most, |&byte| set[usize::from(byte)]).map(terminated)
            }
            (b'n', _) => Some(Item::Number(LaneType::int(length.int_width(c)), self.consumed as u128)),
            (b'c' | b's' | b'[', Length::Long) | (b'm', _) => {
                return Err(Stop::unsupported("a conversion to wide characters or to new memory"));
            }
            _ => return Err(Ub::LibraryMisuse.into()),
        })
    }
}

/// Which bytes a `%[...]` takes, unless it has no end.
fn scan_set(format: &mut Format) -> Option<[bool; 256]> {
    let is_inverted = format.eat("^");
    let mut set = [is_inverted; 256];
    loop {
        let low = format.next()?;
        let high = match *format.0 {
            [b'-', high, ref rest @ ..] if high != b']' && high >= low => {
                format.0 = rest;
                high
            }
            _ => low,
        };
        set[low.into()..=high.into()].fill(!is_inverted);
        if format.eat("]") {
            return Some(set);
        }
    }
}
