//! Converting between wide characters and the locale's bytes.

use crate::host::call::{Call, at};
use crate::host::errno;
use crate::host::function::{Function, function};
use crate::host::locale::{self, Decoded};
use crate::memory::Lane;
use crate::stop::Step;

pub const INCOMPLETE: i64 = -2;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "z mbrtowc(ppzp)", |c| decode_one(c, Some((c.lane(0), c.wide_size())), 1)),
    function!(Program, "z mbrtoc32(ppzp)", |c| decode_one(c, Some((c.lane(0), 4)), 1)),
    function!(Program, "z mbrlen|__mbrlen(pzp)", |c| decode_one(c, None, 0)),
    function!(Program, "i mbtowc(ppz)", |c| Ok(decode_one(c, Some((c.lane(0), c.wide_size())), 1)?.max(-1))),
    function!(Program, "i mblen(pz)", |c| Ok(decode_one(c, None, 0)?.max(-1))),
    function!(Program, "i mbsinit(p)", |c| c.non_null(0)?.map_or(Ok(true), |state| Ok(c.load_int(state, 32)? == 0))),
    function!(Program, "z wcrtomb|c32rtomb(pip); i wctomb(pi)", |c| {
        let Some(target) = c.non_null(0)? else { return Ok(i64::from(c.arguments.len() == 3)) };
        let code = c.unsigned(1)? as u32;
        let Some(bytes) = locale::encode(c, code) else { return invalid(c) };
        c.guest.write(target, &bytes).map(|()| bytes.len() as i64)
    }),
    function!(Program, "i btowc(i); i wctob(i)", |c| c.signed(0).map(|code| if code >> 7 == 0 { code } else { -1 })),
    function!(Program, "z mbstowcs(ppz); z __mbstowcs_chk(ppzz)", |c| Ok(decode_string(c, c.lane(1))?.result)),
    function!(Program, "z mbsrtowcs(ppzp)", |c| resuming(c, decode_string)),
    function!(Program, "z wcstombs(ppz); z __wcstombs_chk(ppzz)", |c| Ok(encode_string(c, c.lane(1))?.result)),
    function!(Program, "z wcsrtombs(ppzp)", |c| resuming(c, encode_string)),
];

fn invalid(c: &mut Call) -> Step<i64> {
    errno::report(c, Err(errno::BAD_ENCODING))
}

/// The bytes are the argument at `first`, and then come their number and perhaps an `mbstate_t`. That holds how
/// many bytes of a character have been seen, and then those. `target` has the size of a character with it.
fn decode_one(c: &mut Call, target: Option<(&Lane, u64)>, first: usize) -> Step<i64> {
    let state = match c.arguments.get(first + 2) {
        Some(_) => Some(c.non_null(first + 2)?.cloned().map_or_else(|| c.own_buffer("mbstate_t", 8), Ok)?),
        None => None,
    };
    let mut bytes = Vec::new();
    if let Some(state) = &state {
        let count = c.load_int(state, 32)? as u64;
        c.require(count < 4, first + 2, "is no conversion state")?;
        bytes = c.guest.read(&at(state, 4), count)?;
        c.store_int(state, 32, 0)?;
    }
    let Some(source) = c.non_null(first)? else { return if bytes.is_empty() { Ok(0) } else { invalid(c) } };
    for taken in 1..=c.unsigned(first + 1)? {
        bytes.extend(c.guest.read(&at(source, taken - 1), 1)?);
        match locale::decode_first(c, &bytes) {
            Decoded::Incomplete => {}
            Decoded::Invalid => return invalid(c),
            Decoded::Character(code, _) => {
                if let Some((target, size)) = target
                    && !c.guest.is_null(target)?
                {
                    c.store_int(target, size as u32 * 8, code.into())?;
                }
                return Ok(if code == 0 { 0 } else { taken as i64 });
            }
        }
    }
    if let Some(state) = &state {
        c.store_int(state, 32, bytes.len() as u64)?;
        c.guest.write(&at(state, 4), &bytes)?;
    }
    Ok(INCOMPLETE)
}

struct Converted {
    result: i64,
    /// Where to go on, unless the terminator was converted.
    rest: Option<Lane>,
}

/// The second argument points to the source, and is moved on.
fn resuming(c: &mut Call, convert: fn(&mut Call, &Lane) -> Step<Converted>) -> Step<i64> {
    let Converted { result, rest } = c.load_pointer(c.lane(1), 0).and_then(|source| convert(c, &source))?;
    if c.non_null(0)?.is_some() {
        c.store_pointer(c.lane(1), 0, &rest.unwrap_or_else(|| c.null()))?;
    }
    Ok(result)
}

/// The first argument, and the room that it has. With none, a string is only measured.
fn target<'a>(c: &mut Call<'a>) -> Step<(Option<&'a Lane>, u64)> {
    let target = c.non_null(0)?;
    Ok((target, if target.is_some() { c.unsigned(2)? } else { u64::MAX }))
}

fn decode_string(c: &mut Call, source: &Lane) -> Step<Converted> {
    let (target, room) = target(c)?;
    let (mut next, mut bytes, mut count) = (source.clone(), Vec::new(), 0);
    while count < room {
        bytes.extend(c.guest.read(&at(&next, bytes.len() as u64), 1)?);
        let (code, length) = match locale::decode_first(c, &bytes) {
            Decoded::Character(code, length) => (code, length),
            Decoded::Incomplete => continue,
            Decoded::Invalid => return Ok(Converted { result: invalid(c)?, rest: Some(next) }),
        };
        target.map_or(Ok(()), |target| c.write_wide(&at(target, count * c.wide_size()), &[code]))?;
        if code == 0 {
            return Ok(Converted { result: count as i64, rest: None });
        }
        (next, count) = (at(&next, length as u64), count + 1);
        bytes.clear();
    }
    Ok(Converted { result: count as i64, rest: Some(next) })
}

fn encode_string(c: &mut Call, source: &Lane) -> Step<Converted> {
    let (target, room) = target(c)?;
    let (mut next, mut count) = (source.clone(), 0);
    while count < room {
        let code = c.load_wide(&next)?;
        let Some(bytes) = locale::encode(c, code) else {
            return Ok(Converted { result: invalid(c)?, rest: Some(next) });
        };
        if bytes.len() as u64 > room - count {
            break;
        }
        target.map_or(Ok(()), |target| c.guest.write(&at(target, count), &bytes))?;
        if code == 0 {
            return Ok(Converted { result: count as i64, rest: None });
        }
        (next, count) = (at(&next, c.wide_size()), count + bytes.len() as u64);
    }
    Ok(Converted { result: count as i64, rest: Some(next) })
}
