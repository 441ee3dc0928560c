//! The `str*` functions, which work on bytes up to a zero. The locale is always "C".

use bstr::ByteSlice;

use super::allocation::allocate;
use super::call::{Call, MALLOC, at};
use super::memory::difference;
use super::table::{Function, function};
use crate::memory::Lane;
use crate::stop::{Step, Stop};

pub static FUNCTIONS: &[Function] = &[
    function!(Concrete, "z strlen(p); z strnlen(pz)", |c| Ok(bounded(c, 0, 1)?.len())),
    function!(Concrete, "z __strlen_chk(pz)", |c| {
        let length = c.string(0)?.len() as u64;
        c.fortify(1, length + 1).map(|()| length)
    }),
    function!(Concrete, "z wcslen(p)", wcslen),
    function!(Concrete, "i strcmp|strcoll(pp); i strncmp(ppz)", |c| compare(c, |_| ())),
    function!(Concrete, "i strcasecmp(pp); i strncasecmp(ppz)", |c| compare(c, <[u8]>::make_ascii_lowercase)),
    function!(Concrete, "p strcpy(pp); p __strcpy_chk(ppz)", |c| copy(c).map(|_| c.lane(0).clone())),
    function!(Concrete, "p stpcpy(pp); p __stpcpy_chk(ppz)", copy),
    function!(Concrete, "p strncpy(ppz); p __strncpy_chk(ppzz)", |c| copy_padded(c).map(|_| c.lane(0).clone())),
    function!(Concrete, "p stpncpy(ppz); p __stpncpy_chk(ppzz)", copy_padded),
    function!(Concrete, "p strcat(pp); p __strcat_chk(ppz)", |c| append(c, u64::MAX, 2)),
    function!(Concrete, "p strncat(ppz); p __strncat_chk(ppzz)", |c| c.unsigned(2).and_then(|most| append(c, most, 3))),
    function!(Concrete, "z strlcpy|strxfrm(ppz); z __strlcpy_chk(ppzz)", |c| copy_truncated(c, 0)),
    function!(Concrete, "z strlcat(ppz); z __strlcat_chk(ppzz)", |c| {
        let start = bounded(c, 0, 2)?.len();
        copy_truncated(c, start as u64)
    }),
    function!(Concrete, "p strdup|__strdup|__mayhap_strdup(p); p strndup|__strndup(pz)", duplicate),
    function!(Concrete, "p strchr|index(pi)", |c| find_byte(c).map(|(place, found)| found.then_some(place))),
    function!(Concrete, "p strchrnul(pi)", |c| Ok(find_byte(c)?.0)),
    function!(Concrete, "p strrchr|rindex(pi)", strrchr),
    function!(Concrete, "p strstr(pp)", strstr),
    function!(Concrete, "z strspn(pp)", |c| span(c, c.lane(0), true)),
    function!(Concrete, "z strcspn(pp)", |c| span(c, c.lane(0), false)),
    function!(Concrete, "p strpbrk(pp)", |c| delimiter(c, c.lane(0))),
    function!(Concrete, "p strtok_r|__strtok_r(ppp)", strtok_r),
    function!(Program, "p strtok(pp)", strtok),
    function!(Concrete, "p strsep(pp)", strsep),
];

/// The string at `index`, or as much of it as the argument at `limit` allows, if there is one.
fn bounded(c: &mut Call, index: usize, limit: usize) -> Step<Vec<u8>> {
    let limit = c.optional(limit)?.unwrap_or(u64::MAX);
    c.guest.read_until(c.lane(index), 0, limit)
}

fn wcslen(c: &mut Call) -> Step<u64> {
    let size =
        wide_character_size(c).ok_or_else(|| Stop::unsupported("wcslen in a module with no `wchar_size` flag"))?;
    let mut length = 0;
    while c.load_int(&at(c.lane(0), length * u64::from(size)), size * 8)? != 0 {
        length += 1;
    }
    Ok(length)
}

fn wide_character_size(c: &Call) -> Option<u32> {
    let module = c.guest.program().main_module();
    let (_, flags) = module.named_metadata.iter().find(|(name, _)| &**name == "llvm.module.flags")?;
    flags
        .iter()
        .find_map(|flag| match module.tuple(flag) {
            [_, name, size] if name.as_str() == Some("wchar_size") => size.as_integer()?.to_u64(),
            _ => None,
        })
        .filter(|size| (1..=8).contains(size))
        .map(|size| size as u32)
}

fn compare(c: &mut Call, fold: fn(&mut [u8])) -> Step<Lane> {
    let (mut left, mut right) = (bounded(c, 0, 2)?, bounded(c, 1, 2)?);
    fold(&mut left);
    fold(&mut right);
    c.with_sign_of(difference(&left, &right))
}

/// Puts `length` bytes of the second argument and a terminator at `start` in the first. Gives their end.
fn place(c: &mut Call, start: u64, length: u64) -> Step<Lane> {
    let end = at(c.lane(0), start + length);
    c.guest.copy(&at(c.lane(0), start), c.lane(1), length, false)?;
    c.guest.write(&end, &[0]).map(|()| end)
}

fn copy(c: &mut Call) -> Step<Lane> {
    let length = c.string(1)?.len() as u64;
    c.fortify(2, length + 1)?;
    c.guest.copy(c.lane(0), c.lane(1), length + 1, false)?;
    Ok(at(c.lane(0), length))
}

fn copy_padded(c: &mut Call) -> Step<Lane> {
    let (length, size) = (bounded(c, 1, 2)?.len() as u64, c.unsigned(2)?);
    c.fortify(3, size)?;
    let end = at(c.lane(0), length);
    c.guest.copy(c.lane(0), c.lane(1), length, false)?;
    c.zero(&end, size - length).map(|()| end)
}

fn append(c: &mut Call, most: u64, object_size: usize) -> Step<Lane> {
    let (start, length) = (c.string(0)?.len() as u64, c.guest.read_until(c.lane(1), 0, most)?.len() as u64);
    c.fortify(object_size, start + length + 1)?;
    place(c, start, length).map(|_| c.lane(0).clone())
}

/// Gives the length that the whole result would have had.
fn copy_truncated(c: &mut Call, start: u64) -> Step<u64> {
    let (length, size) = (c.string(1)?.len() as u64, c.unsigned(2)?);
    c.fortify(3, size)?;
    if start < size {
        place(c, start, length.min(size - start - 1))?;
    }
    Ok(start + length)
}

fn duplicate(c: &mut Call) -> Step<Option<Lane>> {
    let text = bounded(c, 0, 1)?;
    let Some(copy) = allocate(c, MALLOC, text.len() as u128 + 1, 1, false)? else { return Ok(None) };
    c.write_string(&copy, &text).map(|()| Some(copy))
}

/// Where the byte is, or else the terminator, and which of the two.
fn find_byte(c: &mut Call) -> Step<(Lane, bool)> {
    let wanted = c.byte(1)?;
    let place = at(c.lane(0), c.string_while(c.lane(0), |byte| byte != wanted)?.len() as u64);
    let found = c.load_int(&place, 8)? as u8 == wanted;
    Ok((place, found))
}

fn strrchr(c: &mut Call) -> Step<Option<Lane>> {
    let mut text = c.string(0)?;
    text.push(0);
    Ok(text.rfind_byte(c.byte(1)?).map(|offset| at(c.lane(0), offset as u64)))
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
    Ok(c.string_while(string, |byte| set.contains(&byte) == among)?.len() as u64)
}

fn delimiter(c: &mut Call, string: &Lane) -> Step<Option<Lane>> {
    let place = at(string, span(c, string, false)?);
    Ok((c.load_int(&place, 8)? != 0).then_some(place))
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
