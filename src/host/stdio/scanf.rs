//! The `scanf` family.

use super::file::{EOF, File};
use super::scanner::{Scanner, Source};
use super::varargs::{Format, Length, Varargs};
use crate::domain::{Bits, FloatFormat, Term};
use crate::host::call::{Call, HEAP_ALIGN, MALLOC};
use crate::host::ctype::is_space;
use crate::host::function::{Function, function};
use crate::host::{errno, locale};
use crate::lower::LaneType;
use crate::memory::Lane;
use crate::stop::{Step, Stop};

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "i scanf|__isoc99_scanf|__isoc23_scanf(p.)", |c| scan_stdin(c, false)),
    function!(Program, "i vscanf|__isoc99_vscanf|__isoc23_vscanf(pp)", |c| scan_stdin(c, true)),
    function!(Program, "i fscanf|__isoc99_fscanf|__isoc23_fscanf(pp.)", |c| scan_stream(c, false)),
    function!(Program, "i vfscanf|__isoc99_vfscanf|__isoc23_vfscanf(ppp)", |c| scan_stream(c, true)),
    function!(Program, "i sscanf|__isoc99_sscanf|__isoc23_sscanf(pp.)", |c| scan_string(c, false)),
    function!(Program, "i vsscanf|__isoc99_vsscanf|__isoc23_vsscanf(ppp)", |c| scan_string(c, true)),
    function!(Program, "i swscanf|__isoc99_swscanf|__isoc23_swscanf(pp.)", |c| {
        let ascii =
            |text: Vec<u32>| text.into_iter().map(|code| u8::try_from(code).ok().filter(u8::is_ascii)).collect();
        let texts: [Option<Vec<u8>>; 2] = [ascii(c.wide_string(c.lane(0))?), ascii(c.wide_string(c.lane(1))?)];
        let [Some(text), Some(format)] = texts else { return Err(Stop::unsupported("`swscanf` beyond ASCII")) };
        scan(c, Source::String(text), &format, 1, false)
    }),
];

fn scan_stdin(c: &mut Call, in_list: bool) -> Step<i64> {
    let (source, format) = (Source::Stream(File::stdin(c)?), c.string(0)?);
    scan(c, source, &format, 0, in_list)
}

fn scan_stream(c: &mut Call, in_list: bool) -> Step<i64> {
    let (source, format) = (Source::Stream(File::at(c, 0)?), c.string(1)?);
    scan(c, source, &format, 1, in_list)
}

fn scan_string(c: &mut Call, in_list: bool) -> Step<i64> {
    let (source, format) = (Source::String(c.string(0)?), c.string(1)?);
    scan(c, source, &format, 1, in_list)
}

/// What one conversion read.
enum Item {
    Number(LaneType, u128),
    Text(Vec<u8>),
}

/// `index` is that of the format among the arguments.
fn scan(c: &mut Call, source: Source, format: &[u8], index: usize, in_list: bool) -> Step<i64> {
    let (mut scanner, mut arguments) = (Scanner::new(source), Varargs::after(c, index, in_list));
    let (mut format, mut assigned) = (Format(format), 0);
    while let Some(byte) = format.next() {
        let is_literal = byte != b'%' || format.eat("%");
        let conversion = (!is_literal).then(|| Conversion::parse(&mut format));
        let letter = conversion.as_ref().map(|own| own.letter);
        if letter.map_or(is_space(&byte) || byte == b'%', |letter| !b"cC[n".contains(&letter)) {
            scanner.take_while(c, usize::MAX, is_space)?;
        }
        if is_space(&byte) {
            continue;
        }
        if letter != Some(b'n') && scanner.peek(c)?.is_none() {
            return Ok(if assigned == 0 { EOF } else { assigned });
        }
        let Some(conversion) = conversion else {
            if scanner.take_while(c, 1, |next| *next == byte)?.is_empty() { break } else { continue }
        };
        let Some(item) = conversion.read(c, &mut scanner, index)? else { break };
        if !conversion.is_skipped {
            let target = arguments.pointer(c, conversion.position)?;
            conversion.store(c, &target, item)?;
            assigned += i64::from(conversion.letter != b'n');
        }
    }
    Ok(assigned)
}

struct Conversion {
    position: Option<usize>,
    is_skipped: bool,
    width: Option<usize>,
    allocates: bool,
    length: Length,
    letter: u8,
    /// The bytes that a `%[...]` takes, unless it has no end.
    set: Option<[bool; 256]>,
}

impl Conversion {
    fn parse(format: &mut Format) -> Self {
        let (position, is_skipped) = (format.position(), format.eat("*"));
        format.eat("'");
        let (width, allocates) = (format.number().filter(|&width| width > 0), format.eat("m"));
        let (length, letter) = (format.length(), format.next().unwrap_or(0));
        let set = if letter == b'[' { scan_set(format) } else { None };
        Self { position, is_skipped, width, allocates, length, letter, set }
    }

    /// Nothing, where the input does not match.
    fn read(&self, c: &mut Call, scanner: &mut Scanner, index: usize) -> Step<Option<Item>> {
        let most = self.width.unwrap_or(usize::MAX);
        let int = LaneType::int(if self.letter == b'p' { c.pointer_width() } else { self.length.int_width(c) });
        let text = |bytes: Vec<u8>| (!bytes.is_empty()).then_some(Item::Text(bytes));
        let (ty, parsed) = match (self.letter, self.set) {
            (b'd', _) => (int, scanner.integer(c, most, 10, true)?),
            (b'i', _) => (int, scanner.integer(c, most, 0, true)?),
            (b'u', _) => (int, scanner.integer(c, most, 10, false)?),
            (b'o', _) => (int, scanner.integer(c, most, 8, false)?),
            (b'x' | b'X', _) => (int, scanner.integer(c, most, 16, false)?),
            (b'p', _) => (int, scanner.address(c, most)?),
            (b'a' | b'e' | b'f' | b'g' | b'A' | b'E' | b'F' | b'G', _) => {
                let format = match self.length {
                    Length::Plain => FloatFormat::Float,
                    Length::Long => FloatFormat::Double,
                    length if length.is_longest() => c.long_double(),
                    _ => return Err(c.misuse(Some(index), "gives a floating-point conversion an integer's length")),
                };
                (LaneType::float(format), scanner.float(c, most, format)?)
            }
            (b'c' | b'C', _) => return scanner.take_while(c, self.width.unwrap_or(1), |_| true).map(text),
            (b's' | b'S', _) => return scanner.take_while(c, most, |byte| !is_space(byte)).map(text),
            (b'[', Some(set)) => return scanner.take_while(c, most, |&byte| set[usize::from(byte)]).map(text),
            (b'[', None) => return Err(c.misuse(Some(index), "has a `%[` with no `]`")),
            (b'n', _) => return Ok(Some(Item::Number(int, scanner.consumed() as u128))),
            (letter, _) => return Err(Format::unknown_conversion(c, index, letter)),
        };
        if parsed.out_of_range {
            errno::set(c, errno::RANGE)?;
        }
        Ok((parsed.length > 0).then_some(Item::Number(ty, parsed.bits)))
    }

    fn store(&self, c: &mut Call, target: &Lane, item: Item) -> Step {
        let mut text = match item {
            Item::Number(ty, bits) => return c.guest.store(target, ty, &Lane::defined(Term::constant(ty.width, bits))),
            Item::Text(text) => text,
        };
        text.extend((!b"cC".contains(&self.letter)).then_some(0));
        if self.length == Length::Long || self.letter.is_ascii_uppercase() {
            let codes = locale::decode(c, &text).filter(|_| text.is_ascii() || self.width.is_none());
            let codes = codes.ok_or_else(|| Stop::unsupported("scanning a part of a multibyte character"))?;
            text = c.wide_bytes(&codes);
        }
        if !self.allocates {
            return c.guest.write(target, &text);
        }
        let buffer = c.guest.allocate(MALLOC, text.len() as u64, HEAP_ALIGN, false)?;
        c.guest.write(&buffer, &text).and_then(|()| c.store_pointer(target, 0, &buffer))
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
