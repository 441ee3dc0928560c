//! Output to a C++ stream, in the "C" locale.

use super::buffer::Buffer;
use super::exception::{Attempt, Failure, throwing};
use super::ios::{BAD, FAILED, FILL, Format, Ios, PRECISION};
use super::text::Text;
use crate::budget::Cap;
use crate::host::call::Call;
use crate::host::function::{Function, function};
use crate::host::stdio::float::Parts;
use crate::host::stdio::style::{MAX_LENGTH, Style};
use crate::memory::Lane;
use crate::stop::Step;

pub static FUNCTIONS: &[Function] = &[
    throwing!("p _ZSt16__ostream_insertIc~ERSt13basic_ostreamIT_T0_ES6_PKS3_l(ppz)", |c| {
        let bytes = buffer_argument(c)?;
        insert(c, &bytes, 0)
    }),
    throwing!("p <<PKc|<<PKa|<<PKh(pp)", |c| {
        let bytes = c.string(1)?;
        insert(c, &bytes, 0)
    }),
    throwing!("p <<c|<<a|<<h(pc)", |c| {
        let byte = c.byte(1)?;
        insert(c, &[byte], 0)
    }),
    throwing!("p _ZStlsIc~SaIcEERSt13basic_ostreamIT_T0_ES7_RK<string>S4_S5_T1_EE(pp)", |c| {
        let bytes = Text::argument(c, 1).bytes(c)?;
        insert(c, &bytes, 0)
    }),
    throwing!(
        "p _ZNSolsEs(ps); p _ZNSolsEi(pi); p _ZNSolsEl|_ZNSolsEx|_ZNSo9_M_insertIlEERSoT_|_ZNSo9_M_insertIxEERSoT_(pq)",
        |c| integer(c, true)
    ),
    throwing!(
        "p _ZNSolsEt(ps); p _ZNSolsEj(pi); p _ZNSolsEm|_ZNSolsEy|_ZNSo9_M_insertImEERSoT_|_ZNSo9_M_insertIyEERSoT_(pq)",
        |c| integer(c, false)
    ),
    throwing!("p _ZNSolsEb|_ZNSo9_M_insertIbEERSoT_(pb)", |c| match (format(c)?, c.unsigned(1)?) {
        (format, value) if format.contains(Format::BOOL_ALPHA) => insert(c, (value != 0).to_string().as_bytes(), 0),
        _ => integer(c, false),
    }),
    throwing!(
        "p _ZNSolsEf(pf); p _ZNSolsEd|_ZNSo9_M_insertIdEERSoT_(pd); p _ZNSolsEe|_ZNSo9_M_insertIeEERSoT_(pe)",
        float
    ),
    throwing!("p _ZNSolsEPKv|_ZNSo9_M_insertIPKvEERSoT_(pp)", |c| {
        let address = c.guest.address(c.lane(1))?;
        number(c, &Style { alternate: true, ..Style::default() }.integer(b'x', address))
    }),
    throwing!("p _ZNSolsEPSt15basic_streambufIc~E(pp)", |c| {
        let source = Buffer::at(c, c.lane(1).clone())?;
        let bytes = source.peek(c, usize::MAX)?;
        source.skip(c, bytes.len())?;
        Ios::of(c, c.lane(0))?.note(c, if bytes.is_empty() { FAILED } else { 0 })?;
        write(c, &bytes)
    }),
    throwing!("p _ZNSo3putEc(pc)", |c| {
        let byte = c.byte(1)?;
        write(c, &[byte])
    }),
    throwing!("p _ZNSo5writeEPKcl(ppz)", |c| {
        let bytes = buffer_argument(c)?;
        write(c, &bytes)
    }),
    throwing!("p _ZSt4endlIc~ERSt13basic_ostreamIT_T0_ES6_(p)", |c| write(c, b"\n")),
    throwing!("p _ZSt4endsIc~ERSt13basic_ostreamIT_T0_ES6_(p)", |c| write(c, b"\0")),
    function!(Program, "p _ZNSo5flushEv|_ZSt5flushIc~ERSt13basic_ostreamIT_T0_ES6_(p)", |c| Ok(c.lane(0).clone())),
];

fn buffer_argument(c: &mut Call) -> Step<Vec<u8>> {
    c.unsigned(2).and_then(|size| c.guest.read_any(c.lane(1), size))
}

fn format(c: &mut Call) -> Step<Format> {
    Ios::of(c, c.lane(0))?.format(c)
}

/// Gives the stream.
fn write(c: &mut Call, bytes: &[u8]) -> Attempt<Lane> {
    let ios = Ios::of(c, c.lane(0))?;
    if ios.is_good(c)? && !ios.buffer(c)?.write(c, bytes)? {
        ios.note(c, BAD)?;
    }
    Ok(c.lane(0).clone())
}

/// Pads to the stream's width. `std::internal` puts the padding after `prefix` bytes.
fn insert(c: &mut Call, bytes: &[u8], prefix: usize) -> Attempt<Lane> {
    let ios = Ios::of(c, c.lane(0))?;
    let (gap, format) = (ios.take_width(c)?.saturating_sub(bytes.len()), ios.format(c)?);
    if gap > MAX_LENGTH {
        return Err(Failure::Stop(Cap::FormattedBytes.into()));
    }
    let (before, after) = bytes.split_at(match format {
        _ if format.contains(Format::LEFT) => bytes.len(),
        _ if format.contains(Format::INTERNAL) => prefix,
        _ => 0,
    });
    let padding = vec![ios.get(c, FILL)? as u8; gap];
    write(c, &[before, &padding, after].concat())
}

fn number(c: &mut Call, text: &[u8]) -> Attempt<Lane> {
    match text {
        [b'+' | b'-', ..] => insert(c, text, 1),
        [b'0', b'x' | b'X', ..] => insert(c, text, 2),
        _ => insert(c, text, 0),
    }
}

fn style(format: Format, alternate: Format) -> Style {
    let plus = if format.contains(Format::SHOW_PLUS) { "+" } else { "" };
    Style { alternate: format.contains(alternate), plus, ..Style::default() }
}

fn integer(c: &mut Call, signed: bool) -> Attempt<Lane> {
    let format = format(c)?;
    let conversion = match format & Format::BASE {
        Format::HEXADECIMAL if format.contains(Format::UPPERCASE) => b'X',
        Format::HEXADECIMAL => b'x',
        Format::OCTAL => b'o',
        _ if signed => b'd',
        _ => b'u',
    };
    let value = if conversion == b'd' { c.signed(1)? as u64 } else { c.unsigned(1)? };
    number(c, &style(format, Format::SHOW_BASE).integer(conversion, value))
}

fn float(c: &mut Call) -> Attempt<Lane> {
    let (format, digits) = (format(c)?, Ios::of(c, c.lane(0))?.get(c, PRECISION)? as i64);
    let conversion = match (format.contains(Format::FIXED), format.contains(Format::SCIENTIFIC)) {
        (true, true) => b'a',
        (true, false) => b'f',
        (false, true) => b'e',
        (false, false) => b'g',
    };
    let precision = usize::try_from(digits).ok().filter(|_| conversion != b'a');
    if precision.is_some_and(|digits| digits > MAX_LENGTH) {
        return Err(Failure::Stop(Cap::FormattedBytes.into()));
    }
    let conversion = if format.contains(Format::UPPERCASE) { conversion.to_ascii_uppercase() } else { conversion };
    let parts = Parts::of(c.format_of_width(c.lane(1).width()), &c.guest.number(c.lane(1))?);
    number(c, &Style { precision, ..style(format, Format::SHOW_POINT) }.float(conversion, parts))
}
