//! The `wcs*` and `wmem*` functions.

use super::class::lowercase;
use crate::host::call::{Call, HEAP_ALIGN, MALLOC, at};
use crate::host::function::{Function, function};
use crate::host::target;
use crate::memory::Lane;
use crate::stop::{Step, Stop};

pub static FUNCTIONS: &[Function] = &[
    function!(Anywhere, "z wcslen(p)", |c| {
        if c.guest.has_world() && target::declared_wide_size(c.guest.program()).is_none() {
            return Err(Stop::unsupported("wcslen in a module with no `wchar_size` flag"));
        }
        length(c, c.lane(0), u64::MAX)
    }),
    function!(Program, "z wcsnlen(pz)", |c| c.unsigned(1).and_then(|most| length(c, c.lane(0), most))),
    function!(Program, "i wcscmp|wcscoll(pp); i wcsncmp(ppz)", |c| compare(c, true, |_, code| code)),
    function!(Program, "i wcscasecmp(pp); i wcsncasecmp(ppz)", |c| compare(c, true, lowercase)),
    function!(Program, "i wmemcmp(ppz)", |c| compare(c, false, |_, code| code)),
    function!(Program, "p wcscpy(pp)", |c| put(c, c.lane(0), u64::MAX).map(|_| c.lane(0).clone())),
    function!(Program, "p wcpcpy(pp)", |c| put(c, c.lane(0), u64::MAX)),
    function!(Program, "p wcscat(pp); p wcsncat(ppz)", |c| {
        let (start, most) = (length(c, c.lane(0), u64::MAX)?, c.optional(2)?.unwrap_or(u64::MAX));
        put(c, &element(c, c.lane(0), start), most).map(|_| c.lane(0).clone())
    }),
    function!(Program, "p wcsncpy(ppz)", |c| {
        let room = c.unsigned(2)?;
        let count = length(c, c.lane(1), room)?;
        c.guest.copy(c.lane(0), c.lane(1), size(c, count), false)?;
        c.zero(&element(c, c.lane(0), count), size(c, room - count)).map(|()| c.lane(0).clone())
    }),
    function!(Program, "z wcsxfrm(ppz)", |c| {
        let (count, room) = (length(c, c.lane(1), u64::MAX)?, c.unsigned(2)?);
        c.guest.copy(c.lane(0), c.lane(1), size(c, room.min(count + 1)), false).map(|()| count)
    }),
    function!(Program, "p wcsdup(p)", |c| {
        let count = length(c, c.lane(0), u64::MAX)? + 1;
        let copy = c.guest.allocate(MALLOC, size(c, count), HEAP_ALIGN, false)?;
        c.guest.copy(&copy, c.lane(0), size(c, count), false).map(|()| copy)
    }),
    function!(Program, "p wmemcpy(ppz)", |c| copy(c, false)),
    function!(Program, "p wmemmove(ppz)", |c| copy(c, true)),
    function!(Program, "p wmemset(piz)", |c| {
        let (code, count) = (c.unsigned(1)? as u32, c.unsigned(2)?);
        c.guest.require_dereferenceable(c.lane(0), size(c, count))?;
        c.write_wide(c.lane(0), &vec![code; count as usize]).map(|()| c.lane(0).clone())
    }),
    function!(Program, "p wmemchr(piz)", |c| {
        let (wanted, most) = (c.unsigned(1)? as u32, c.unsigned(2)?);
        let index = position(c, c.lane(0), most, |code| code == wanted)?;
        Ok((index < most).then(|| element(c, c.lane(0), index)))
    }),
    function!(Program, "p wcschr(pi)", |c| search(c, |codes, wanted| codes.iter().position(|&code| code == wanted))),
    function!(Program, "p wcsrchr(pi)", |c| search(c, |codes, wanted| codes.iter().rposition(|&code| code == wanted))),
    function!(Program, "p wcsstr(pp)", |c| {
        let (haystack, needle) = (c.wide_string(c.lane(0))?, c.wide_string(c.lane(1))?);
        let found = (0..=haystack.len()).find(|&start| haystack[start..].starts_with(&needle));
        Ok(found.map(|index| element(c, c.lane(0), index as u64)))
    }),
    function!(Program, "z wcsspn(pp)", |c| span(c, c.lane(0), true)),
    function!(Program, "z wcscspn(pp)", |c| span(c, c.lane(0), false)),
    function!(Program, "p wcspbrk(pp)", |c| {
        let place = span(c, c.lane(0), false).map(|index| element(c, c.lane(0), index))?;
        Ok((c.load_wide(&place)? != 0).then_some(place))
    }),
    function!(Program, "p wcstok(ppp)", next_token),
];

fn size(c: &Call, count: u64) -> u64 {
    count.saturating_mul(c.wide_size())
}

fn element(c: &Call, string: &Lane, index: u64) -> Lane {
    at(string, size(c, index))
}

/// That of the first character of which `stops` holds, or else `most`.
fn position(c: &mut Call, string: &Lane, most: u64, stops: impl Fn(u32) -> bool) -> Step<u64> {
    let (mut index, size) = (0, c.wide_size());
    while index < most && !stops(c.load_wide(&at(string, index * size))?) {
        index += 1;
    }
    Ok(index)
}

fn length(c: &mut Call, string: &Lane, most: u64) -> Step<u64> {
    position(c, string, most, |code| code == 0)
}

fn compare(c: &mut Call, ends_at_zero: bool, fold: fn(&mut Call, u32) -> u32) -> Step<i64> {
    for index in 0..c.optional(2)?.unwrap_or(u64::MAX) {
        let mut side = |argument| c.load_wide(&element(c, c.lane(argument), index)).map(|code| fold(c, code) as i32);
        let (left, right) = (side(0)?, side(1)?);
        if left != right || left == 0 && ends_at_zero {
            return Ok(left.cmp(&right) as i64);
        }
    }
    Ok(0)
}

/// Copies up to `most` characters of the second argument, and a terminator. Gives where that is.
fn put(c: &mut Call, target: &Lane, most: u64) -> Step<Lane> {
    let count = length(c, c.lane(1), most)?;
    c.require_apart((target, size(c, count + 1)), (c.lane(1), size(c, most.min(count + 1))))?;
    c.guest.copy(target, c.lane(1), size(c, count), false)?;
    let end = element(c, target, count);
    c.write_wide(&end, &[0]).map(|()| end)
}

fn copy(c: &mut Call, may_overlap: bool) -> Step<Lane> {
    let count = c.unsigned(2)?;
    c.guest.copy(c.lane(0), c.lane(1), size(c, count), may_overlap).map(|()| c.lane(0).clone())
}

/// The terminator can be found too.
fn search(c: &mut Call, find: fn(&[u32], u32) -> Option<usize>) -> Step<Option<Lane>> {
    let (codes, wanted) = ([c.wide_string(c.lane(0))?, vec![0]].concat(), c.unsigned(1)? as u32);
    Ok(find(&codes, wanted).map(|index| element(c, c.lane(0), index as u64)))
}

/// How many characters at the start of `string` are, or are not, among those of the second argument.
fn span(c: &mut Call, string: &Lane, among: bool) -> Step<u64> {
    let set = c.wide_string(c.lane(1))?;
    position(c, string, u64::MAX, |code| code == 0 || set.contains(&code) != among)
}

fn next_token(c: &mut Call) -> Step<Option<Lane>> {
    let string = c.non_null(0)?.cloned().map_or_else(|| c.load_pointer(c.lane(2), 0), Ok)?;
    if c.guest.is_null(&string)? {
        return Ok(None);
    }
    let token = span(c, &string, true).map(|index| element(c, &string, index))?;
    let count = span(c, &token, false)?;
    let (end, mut rest) = (element(c, &token, count), c.null());
    if c.load_wide(&end)? != 0 {
        c.write_wide(&end, &[0])?;
        rest = element(c, &end, 1);
    }
    c.store_pointer(c.lane(2), 0, &rest).map(|()| (count > 0).then_some(token))
}
