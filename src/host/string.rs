//! The `str*` functions, which work on bytes up to a zero. The locale is always "C".

use std::ops::Range;

use bstr::ByteSlice;

use super::allocation::allocate;
use super::call::{Call, MALLOC, at, unlimited};
use super::function::{Function, function};
use super::memory::last_position;
use super::walk::{self, walk};
use crate::domain::{Bits, Term};
use crate::memory::Lane;
use crate::stop::Step;

pub static FUNCTIONS: &[Function] = &[
    function!(Anywhere, "z strlen(p); z strnlen(pz)", |c| bounded(c, 0, 1)),
    function!(Anywhere, "z __strlen_chk(pz)", |c| {
        let length = c.string_length(0)?;
        c.fortify(1, length + 1).map(|()| length)
    }),
    function!(Anywhere, "i strcmp(pp); i strncmp(ppz)", |c| compare(c, Term::clone)),
    function!(Program, "i strcoll(pp)", |c| compare(c, Term::clone)),
    function!(Program, "z strxfrm(ppz)", |c| copy_truncated(c, 0)),
    function!(Anywhere, "i strcasecmp(pp); i strncasecmp(ppz)", |c| compare(c, lowercase)),
    function!(Anywhere, "p strcpy(pp); p __strcpy_chk(ppz)", |c| copy(c).map(|_| c.lane(0).clone())),
    function!(Anywhere, "p stpcpy(pp); p __stpcpy_chk(ppz)", copy),
    function!(Anywhere, "p strncpy(ppz); p __strncpy_chk(ppzz)", |c| copy_padded(c).map(|_| c.lane(0).clone())),
    function!(Anywhere, "p stpncpy(ppz); p __stpncpy_chk(ppzz)", copy_padded),
    function!(Anywhere, "p strcat(pp); p __strcat_chk(ppz)", |c| append(c, &unlimited(), 2)),
    function!(Anywhere, "p strncat(ppz); p __strncat_chk(ppzz)", |c| c.limit(2).and_then(|most| append(c, &most, 3))),
    function!(Anywhere, "z strlcpy(ppz); z __strlcpy_chk(ppzz)", |c| copy_truncated(c, 0)),
    function!(Anywhere, "z strlcat(ppz); z __strlcat_chk(ppzz)", |c| bounded(c, 0, 2)
        .and_then(|start| copy_truncated(c, start))),
    function!(Anywhere, "p strdup|__strdup|__mayhap_strdup(p); p strndup|__strndup(pz)", duplicate),
    function!(Anywhere, "p strchr|index(pi)", |c| find_byte(c).map(|(place, found)| found.then_some(place))),
    function!(Anywhere, "p strchrnul(pi)", |c| Ok(find_byte(c)?.0)),
    function!(Anywhere, "p strrchr|rindex(pi)", |c| c.string_length(0).and_then(|length| last_position(c, length + 1))),
    function!(Anywhere, "p strstr(pp)", strstr),
    function!(Program, "p strcasestr(pp)", |c| {
        let found = c.string(0)?.to_ascii_lowercase().find(c.string(1)?.to_ascii_lowercase());
        Ok(found.map(|offset| at(c.lane(0), offset as u64)))
    }),
    function!(Program, "p basename(p)", |c| {
        Ok(at(c.lane(0), c.string(0)?.rfind_byte(b'/').map_or(0, |slash| slash as u64 + 1)))
    }),
    function!(Program, "p __xpg_basename(p)", |c| path_part(c, last_name)),
    function!(Program, "p dirname(p)", |c| path_part(c, folder)),
    function!(Anywhere, "z strspn(pp)", |c| span(c, c.lane(0), true)),
    function!(Anywhere, "z strcspn(pp)", |c| span(c, c.lane(0), false)),
    function!(Anywhere, "p strpbrk(pp)", |c| delimiter(c, c.lane(0))),
    function!(Anywhere, "p strtok_r|__strtok_r(ppp)", strtok_r),
    function!(Program, "p strtok(pp)", strtok),
    function!(Anywhere, "p strsep(pp)", strsep),
];

/// The length of the string at `index`, as far as the argument at `limit` allows, if there is one.
fn bounded(c: &mut Call, index: usize, limit: usize) -> Step<u64> {
    c.limit(limit).and_then(|limit| walk::length(c, c.lane(index), &limit))
}

fn lowercase(byte: &Term) -> Term {
    byte.sub(&byte.like(b'A'.into())).ult(&byte.like(26)).select(&byte.or(&byte.like(0x20)), byte)
}

fn compare(c: &mut Call, fold: fn(&Term) -> Term) -> Step<Term> {
    let (limit, width) = (c.limit(2)?, c.result_width());
    let stops = |[left, right]: &[Term; 2]| fold(left).differs(&fold(right)).or(&left.is_zero());
    let (_, Some([left, right])) = walk(c, [c.lane(0), c.lane(1)], &limit, stops)? else {
        return Ok(Term::zero(width));
    };
    c.with_sign_of(&fold(&left).zext(width).sub(&fold(&right).zext(width)))
}

/// Puts `length` bytes of the second argument and a terminator at `start` in the first. Gives their end.
fn place(c: &mut Call, start: u64, length: u64) -> Step<Lane> {
    let end = at(c.lane(0), start + length);
    c.guest.copy(&at(c.lane(0), start), c.lane(1), length, false)?;
    c.guest.write(&end, &[0]).map(|()| end)
}

fn copy(c: &mut Call) -> Step<Lane> {
    let length = c.string_length(1)?;
    c.fortify(2, length + 1)?;
    c.require_apart((c.lane(0), length + 1), (c.lane(1), length + 1))?;
    c.guest.copy(c.lane(0), c.lane(1), length + 1, false)?;
    Ok(at(c.lane(0), length))
}

fn copy_padded(c: &mut Call) -> Step<Lane> {
    let (size, length) = (c.unsigned(2)?, bounded(c, 1, 2)?);
    c.fortify(3, size)?;
    c.require_apart((c.lane(0), size), (c.lane(1), size.min(length + 1)))?;
    let end = at(c.lane(0), length);
    c.guest.copy(c.lane(0), c.lane(1), length, false)?;
    c.zero(&end, size - length).map(|()| end)
}

fn append(c: &mut Call, most: &Term, object_size: usize) -> Step<Lane> {
    let (start, length) = (c.string_length(0)?, walk::length(c, c.lane(1), most)?);
    c.fortify(object_size, start + length + 1)?;
    let read = most.as_u64().map_or(length, |most| most.min(length + 1));
    c.require_apart((&at(c.lane(0), start), length + 1), (c.lane(1), read))?;
    place(c, start, length).map(|_| c.lane(0).clone())
}

/// Gives the length that the whole result would have had.
fn copy_truncated(c: &mut Call, start: u64) -> Step<u64> {
    let (length, size) = (c.string_length(1)?, c.unsigned(2)?);
    c.fortify(3, size)?;
    if start < size {
        place(c, start, length.min(size - start - 1))?;
    }
    Ok(start + length)
}

fn duplicate(c: &mut Call) -> Step<Option<Lane>> {
    let length = bounded(c, 0, 1)?;
    let Some(copy) = allocate(c, MALLOC, u128::from(length) + 1, 1, false)? else { return Ok(None) };
    c.guest.copy(&copy, c.lane(0), length, false)?;
    c.guest.write(&at(&copy, length), &[0]).map(|()| Some(copy))
}

/// Where the byte is, or else the terminator, and which of the two.
fn find_byte(c: &mut Call) -> Step<(Lane, bool)> {
    let wanted = c.byte_term(1)?;
    let (offset, last) = walk(c, [c.lane(0)], &unlimited(), |[byte]| byte.equals(&wanted).or(&byte.is_zero()))?;
    Ok((at(c.lane(0), offset), last.map_or(Ok(false), |[byte]| c.guest.decide(&byte.equals(&wanted)))?))
}

fn strstr(c: &mut Call) -> Step<Option<Lane>> {
    let needle = c.string(1)?;
    // Doubling the part that is read keeps the cost in step with the distance to the match.
    let mut limit = 256;
    loop {
        let haystack = c.guest.read_until(c.lane(0), 0, limit)?;
        let found = haystack.find(&needle);
        if found.is_some() || (haystack.len() as u64) < limit {
            return Ok(found.map(|offset| at(c.lane(0), offset as u64)));
        }
        limit *= 2;
    }
}

/// How many bytes at the start of `string` are, or are not, among those of the second argument.
fn span(c: &mut Call, string: &Lane, among: bool) -> Step<u64> {
    let set = c.string(1)?;
    let stops = |[byte]: &[Term; 1]| {
        let is_in = set.iter().fold(Term::truth(false), |any, &own| any.or(&byte.equals(&byte.like(own.into()))));
        is_in.differs(&Term::truth(among)).or(&byte.is_zero())
    };
    Ok(walk(c, [string], &unlimited(), stops)?.0)
}

fn delimiter(c: &mut Call, string: &Lane) -> Step<Option<Lane>> {
    let place = at(string, span(c, string, false)?);
    Ok((walk::length(c, &place, &Term::constant(64, 1))? > 0).then_some(place))
}

/// Ends `string` at its first delimiter, and gives what follows that.
fn split(c: &mut Call, string: &Lane) -> Step<Option<Lane>> {
    let Some(place) = delimiter(c, string)? else { return Ok(None) };
    c.guest.write(&place, &[0]).map(|()| Some(at(&place, 1)))
}

/// The first token of `string`, if it has one, and where to go on.
fn next_token(c: &mut Call, string: &Lane) -> Step<(Option<Lane>, Lane)> {
    let token = at(string, span(c, string, true)?);
    let length = span(c, &token, false)?;
    let rest = split(c, &token)?.unwrap_or_else(|| at(&token, length));
    Ok(((length > 0).then_some(token), rest))
}

fn strtok_r(c: &mut Call) -> Step<Option<Lane>> {
    let string = c.non_null(0)?.cloned().map_or_else(|| c.load_pointer(c.lane(2), 0), Ok)?;
    let (token, rest) = next_token(c, &string)?;
    c.store_pointer(c.lane(2), 0, &rest).map(|()| token)
}

fn strtok(c: &mut Call) -> Step<Option<Lane>> {
    let string = c.non_null(0)?.cloned().or_else(|| c.state().next_token.clone()).unwrap_or_else(|| c.null());
    let (token, rest) = next_token(c, &string)?;
    c.state().next_token = Some(rest);
    Ok(token)
}

fn strsep(c: &mut Call) -> Step<Lane> {
    let string = c.load_pointer(c.lane(0), 0)?;
    if !c.guest.is_null(&string)? {
        let rest = split(c, &string)?.unwrap_or_else(|| c.null());
        c.store_pointer(c.lane(0), 0, &rest)?;
    }
    Ok(string)
}

/// Cuts the first argument down to the part that `select` gives, which stands for "." if it is empty.
fn path_part(c: &mut Call, select: fn(&[u8]) -> Range<usize>) -> Step<Lane> {
    let path = if c.non_null(0)?.is_some() { c.string(0)? } else { Vec::new() };
    let part = select(&path);
    if part.is_empty() {
        return c.own_string(b".");
    }
    if part.end < path.len() {
        c.guest.write(&at(c.lane(0), part.end as u64), &[0])?;
    }
    Ok(at(c.lane(0), part.start as u64))
}

fn last_name(path: &[u8]) -> Range<usize> {
    let Some(last) = path.rfind_not_byteset("/") else { return path.len().saturating_sub(1)..path.len() };
    path[..last].rfind_byte(b'/').map_or(0, |slash| slash + 1)..last + 1
}

/// Exactly two slashes at the start are not the root.
fn folder(path: &[u8]) -> Range<usize> {
    let before = if path.find_not_byteset("/").is_some() { &path[..last_name(path).start] } else { path };
    0..before.rfind_not_byteset("/").map_or(if before.len() == 2 { 2 } else { before.len().min(1) }, |last| last + 1)
}
