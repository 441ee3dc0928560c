//! Input from a C++ stream, in the "C" locale.

use super::buffer::Buffer;
use super::exception::{Attempt, throwing};
use super::ios::{AT_END, BAD, FAILED, Format, Ios};
use super::text::Text;
use crate::domain::{Bits, FloatFormat, Term};
use crate::host::call::Call;
use crate::host::ctype::is_space;
use crate::host::function::{Function, function};
use crate::host::number::{Parsed, parse_float, parse_integer};
use crate::host::stdio::file::EOF;
use crate::lower::LaneType;
use crate::memory::Lane;
use crate::stop::Step;

/// The field that counts what the last unformatted operation took.
const COUNT: i64 = 1;

pub static FUNCTIONS: &[Function] = &[
    throwing!("p _ZNSirsERs(pp)", |c| integer(c, 16, true)),
    throwing!("p _ZNSirsERt|_ZNSi10_M_extractItEERSiRT_(pp)", |c| integer(c, 16, false)),
    throwing!("p _ZNSirsERi(pp)", |c| integer(c, 32, true)),
    throwing!("p _ZNSirsERj|_ZNSi10_M_extractIjEERSiRT_(pp)", |c| integer(c, 32, false)),
    throwing!("p _ZNSirsERl|_ZNSirsERx|_ZNSi10_M_extractIlEERSiRT_|_ZNSi10_M_extractIxEERSiRT_(pp)", |c| {
        integer(c, 64, true)
    }),
    throwing!("p _ZNSirsERm|_ZNSirsERy|_ZNSi10_M_extractImEERSiRT_|_ZNSi10_M_extractIyEERSiRT_(pp)", |c| {
        integer(c, 64, false)
    }),
    throwing!("p _ZNSirsERf|_ZNSi10_M_extractIfEERSiRT_(pp)", |c| float(c, FloatFormat::Float)),
    throwing!("p _ZNSirsERd|_ZNSi10_M_extractIdEERSiRT_(pp)", |c| float(c, FloatFormat::Double)),
    throwing!("p _ZNSirsERe|_ZNSi10_M_extractIeEERSiRT_(pp)", |c| float(c, c.long_double())),
    throwing!("p >>RS3_|>>Ra|>>Rh(pp)", |c| extract(c, true, character)),
    throwing!("p _ZStrsIc~SaIcEERSt13basic_istreamIT_T0_ES7_R<string>S4_S5_T1_EE(pp)", |c| extract(c, true, word)),
    throwing!(
        "p _ZSt7getlineIc~SaIcEERSt13basic_istreamIT_T0_ES7_R<string>S4_S5_T1_EE(pp); \
         p _ZSt7getlineIc~SaIcEERSt13basic_istreamIT_T0_ES7_R<string>S4_S5_T1_EES4_(ppc)",
        |c| extract(c, false, line)
    ),
    throwing!("p _ZSt2wsIc~ERSt13basic_istreamIT_T0_ES6_(p)", |c| {
        extract(c, false, |c, buffer| Ok(if skip_space(c, buffer)? { 0 } else { AT_END }))
    }),
    throwing!("p _ZNSi3getERc(pp)", |c| unformatted(c, |c, buffer| character(c, buffer)
        .map(|state| (state, state == 0)))),
    throwing!("i _ZNSi3getEv(p)", |c| next(c, true)),
    throwing!("i _ZNSi4peekEv(p)", |c| next(c, false)),
    throwing!("p _ZNSi4readEPcl(ppz)", |c| {
        unformatted(c, |c, buffer| {
            let wanted = c.unsigned(2)? as usize;
            let bytes = take(c, buffer, wanted)?;
            c.guest.write(c.lane(1), &bytes)?;
            Ok((if bytes.len() < wanted { AT_END | FAILED } else { 0 }, bytes.len() as u64))
        })
    }),
    throwing!("p _ZNSi7getlineEPcl(ppz); p _ZNSi7getlineEPclc(ppzc)", |c| unformatted(c, bounded_line)),
    throwing!("p _ZNSi6ignoreEv(p); p _ZNSi6ignoreEl(pz); p _ZNSi6ignoreEli(pzi)", |c| unformatted(c, ignore)),
    throwing!("p _ZNSi7putbackEc(pc)", |c| {
        Ios::of(c, c.lane(0))?.forget(c, AT_END)?;
        unformatted(c, |c, buffer| {
            let byte = c.byte(1)?;
            Ok((if buffer.put_back(c, byte)? { 0 } else { BAD }, 0u64))
        })
    }),
    function!(Program, "z _ZNKSi6gcountEv(p)", |c| c.load_size(c.lane(0), COUNT)),
];

/// Whether anything follows the space.
fn skip_space(c: &mut Call, buffer: &Buffer) -> Step<bool> {
    let (space, next) = buffer.peek_while(c, usize::MAX, is_space)?;
    buffer.skip(c, space.len()).map(|()| next.is_some())
}

/// Does what a sentry does, and then `operation`, which gives what to add to the state. Gives the stream.
fn extract(c: &mut Call, formatted: bool, operation: impl FnOnce(&mut Call, &Buffer) -> Attempt<u64>) -> Attempt<Lane> {
    let ios = Ios::of(c, c.lane(0))?;
    let skips = formatted && ios.format(c)?.contains(Format::SKIP_SPACE);
    let state = match ios.is_good(c)?.then(|| ios.buffer(c)).transpose()? {
        None => FAILED,
        Some(buffer) if skips && !skip_space(c, &buffer)? => AT_END | FAILED,
        Some(buffer) => operation(c, &buffer)?,
    };
    Ok(ios.note(c, state).map(|()| c.lane(0).clone())?)
}

/// Here `operation` also says how many characters it took.
fn unformatted<N: Into<u64>>(
    c: &mut Call,
    operation: impl FnOnce(&mut Call, &Buffer) -> Attempt<(u64, N)>,
) -> Attempt<Lane> {
    c.store_size(c.lane(0), COUNT, 0)?;
    extract(c, false, |c, buffer| {
        let (state, count) = operation(c, buffer)?;
        Ok(c.store_size(c.lane(0), COUNT, count.into()).map(|()| state)?)
    })
}

fn take(c: &mut Call, buffer: &Buffer, most: usize) -> Step<Vec<u8>> {
    buffer.peek(c, most).and_then(|bytes| buffer.skip(c, bytes.len()).map(|()| bytes))
}

fn state(is_at_end: bool, has_failed: bool) -> u64 {
    u64::from(is_at_end) * AT_END + u64::from(has_failed) * FAILED
}

fn character(c: &mut Call, buffer: &Buffer) -> Attempt<u64> {
    let byte = take(c, buffer, 1)?;
    c.guest.write(c.lane(1), &byte)?;
    Ok(state(byte.is_empty(), byte.is_empty()))
}

fn next(c: &mut Call, takes: bool) -> Attempt<i64> {
    let mut byte = None;
    unformatted(c, |c, buffer| {
        byte = if takes { take(c, buffer, 1)? } else { buffer.peek(c, 1)? }.pop();
        Ok((state(byte.is_none(), takes && byte.is_none()), takes && byte.is_some()))
    })?;
    Ok(byte.map_or(EOF, i64::from))
}

fn word(c: &mut Call, buffer: &Buffer) -> Attempt<u64> {
    let width = Ios::of(c, c.lane(0))?.take_width(c)?;
    let (bytes, next) = buffer.peek_while(c, if width == 0 { usize::MAX } else { width }, |byte| !is_space(byte))?;
    buffer.skip(c, bytes.len())?;
    Text::argument(c, 1).assign(c, &bytes).map(|()| state(next.is_none(), bytes.is_empty()))
}

/// Takes up to `most` bytes, and the delimiter if that comes next. Gives them and the byte after them.
fn take_until(c: &mut Call, buffer: &Buffer, most: usize, delimiter: Option<u8>) -> Step<(Vec<u8>, Option<u8>)> {
    let (bytes, next) = buffer.peek_while(c, most, |&byte| Some(byte) != delimiter)?;
    buffer.skip(c, bytes.len() + usize::from(next.is_some() && next == delimiter)).map(|()| (bytes, next))
}

fn line(c: &mut Call, buffer: &Buffer) -> Attempt<u64> {
    let delimiter = c.optional(2)?.map_or(b'\n', |byte| byte as u8);
    let (bytes, next) = take_until(c, buffer, usize::MAX, Some(delimiter))?;
    Text::argument(c, 1).assign(c, &bytes).map(|()| state(next.is_none(), next.is_none() && bytes.is_empty()))
}

fn bounded_line(c: &mut Call, buffer: &Buffer) -> Attempt<(u64, u64)> {
    let (room, delimiter) = (c.signed(2)?.max(0) as u64, c.optional(3)?.map_or(b'\n', |byte| byte as u8));
    let (bytes, next) = take_until(c, buffer, room.saturating_sub(1) as usize, Some(delimiter))?;
    c.write_truncated(c.lane(1), &bytes, room)?;
    let count = bytes.len() as u64 + u64::from(next == Some(delimiter));
    Ok((state(next.is_none(), count == 0 || next.is_some_and(|next| next != delimiter)), count))
}

fn ignore(c: &mut Call, buffer: &Buffer) -> Attempt<(u64, u64)> {
    let most = c.optional(1)?.map_or(1, |most| (most as i64).max(0) as usize);
    let delimiter = c.optional(2)?.and_then(|code| u8::try_from(code).ok());
    // It must not wait for a byte that it would not take.
    let Some(before_last) = most.checked_sub(1) else { return Ok((0, 0)) };
    let (bytes, next) = buffer.peek_while(c, before_last, |&byte| Some(byte) != delimiter)?;
    let count = bytes.len() + usize::from(next.is_some());
    buffer.skip(c, count)?;
    Ok((state(next.is_none(), false), count as u64))
}

/// What is no number stores zero, and one that is out of range the nearest value. Both fail.
fn number(c: &mut Call, ty: LaneType, digits: &[u8], parse: impl FnOnce(&[u8]) -> Parsed) -> Attempt<Lane> {
    extract(c, true, |c, buffer| {
        let belongs = |byte: &u8| byte.is_ascii_digit() || b"+-".contains(byte) || digits.contains(byte);
        let (text, next) = buffer.peek_while(c, usize::MAX, belongs)?;
        let parsed = parse(&text);
        buffer.skip(c, parsed.length)?;
        c.guest.store(c.lane(1), ty, &Lane::defined(Term::constant(ty.width, parsed.bits)))?;
        Ok(state(next.is_none() && parsed.length == text.len(), parsed.length == 0 || parsed.out_of_range))
    })
}

fn integer(c: &mut Call, width: u32, signed: bool) -> Attempt<Lane> {
    let base = match Ios::of(c, c.lane(0))?.format(c)? & Format::BASE {
        Format::HEXADECIMAL => 16,
        Format::OCTAL => 8,
        Format::DECIMAL => 10,
        _ => 0,
    };
    number(c, LaneType::int(width), b"abcdefxABCDEFX", |text| parse_integer(text, base, width, signed))
}

fn float(c: &mut Call, format: FloatFormat) -> Attempt<Lane> {
    number(c, LaneType::float(format), b".eE", |text| parse_float(text, format))
}
