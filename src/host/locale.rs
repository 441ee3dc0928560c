//! The two locales, "C" and "C.UTF-8", which differ only in how characters are encoded.

use super::call::{Call, at};
use super::environment;
use super::function::{Function, function};
use crate::memory::Lane;
use crate::stop::{Step, Stop};

/// By glibc's numbers. The one for all of them has no name.
const CATEGORIES: [&str; 13] = [
    "LC_CTYPE",
    "LC_NUMERIC",
    "LC_TIME",
    "LC_COLLATE",
    "LC_MONETARY",
    "LC_MESSAGES",
    "",
    "LC_PAPER",
    "LC_NAME",
    "LC_ADDRESS",
    "LC_TELEPHONE",
    "LC_MEASUREMENT",
    "LC_IDENTIFICATION",
];
const CHARACTER_TYPE: usize = 0;
const ALL: usize = 6;
const NAMES: [&str; 3] = ["C", "C.UTF-8", "C.utf8"];

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "p setlocale(ip)", set_locale),
    function!(Program, "p localeconv()", conventions),
    function!(Program, "z __ctype_get_mb_cur_max()", |c| Ok(if is_utf8(c) { 6 } else { 1 })),
    function!(Program, "p nl_langinfo(i)", |c| match c.unsigned(0)? {
        14 if is_utf8(c) => c.own_string(b"UTF-8"),
        14 => c.own_string(b"ANSI_X3.4-1968"),
        0x10000 => c.own_string(b"."),
        0x10001 => c.own_string(b""),
        item => Err(Stop::unsupported(format!("nl_langinfo item {item}"))),
    }),
    // libstdc++'s headers switch to the "C" locale to format a number, which both locales do alike.
    function!(Program, "p __uselocale(p)", |c| Ok(c.null())),
];

/// For each category, its place in [`NAMES`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Locale([u8; CATEGORIES.len()]);

pub fn is_utf8(c: &mut Call) -> bool {
    c.state().locale.0[CHARACTER_TYPE] != 0
}

pub fn in_utf8<T>(c: &mut Call, action: impl FnOnce(&mut Call) -> T) -> T {
    let own = std::mem::replace(&mut c.state().locale.0[CHARACTER_TYPE], 1);
    let result = action(c);
    c.state().locale.0[CHARACTER_TYPE] = own;
    result
}

pub enum Decoded {
    /// With the number of its bytes.
    Character(u32, usize),
    Incomplete,
    Invalid,
}

pub fn decode_first(c: &mut Call, bytes: &[u8]) -> Decoded {
    match bstr::decode_utf8(bytes) {
        (_, 0) => Decoded::Incomplete,
        _ if !bytes[0].is_ascii() && !is_utf8(c) => Decoded::Invalid,
        (Some(character), length) => Decoded::Character(character.into(), length),
        _ if str::from_utf8(bytes).is_err_and(|error| error.error_len().is_none() && error.valid_up_to() == 0) => {
            Decoded::Incomplete
        }
        _ => Decoded::Invalid,
    }
}

pub fn decode(c: &mut Call, bytes: &[u8]) -> Option<Vec<u32>> {
    let text = str::from_utf8(bytes).ok().filter(|text| text.is_ascii() || is_utf8(c))?;
    Some(text.chars().map(u32::from).collect())
}

pub fn encode(c: &mut Call, code: u32) -> Option<Vec<u8>> {
    char::from_u32(code).filter(|character| character.is_ascii() || is_utf8(c)).map(|own| own.to_string().into_bytes())
}

/// Whatever the locale is.
pub fn utf8(codes: &[u32]) -> Vec<u8> {
    String::from_iter(codes.iter().map(|&code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)))
        .into_bytes()
}

/// The locale that `name` asks for in `category`. An empty name leaves it to the environment.
fn chosen(c: &mut Call, name: &[u8], category: &str) -> Step<Option<u8>> {
    let prefix = [category.as_bytes(), b"="].concat();
    let listed = name.split(|&byte| byte == b';').find_map(|part| part.strip_prefix(&prefix[..]));
    let mut name = listed.unwrap_or(name).to_vec();
    for variable in ["LC_ALL", category, "LANG"] {
        if name.is_empty() {
            name = environment::value(c, variable.as_bytes())?.unwrap_or_default();
        }
    }
    let place = NAMES.iter().position(|own| own.as_bytes() == name).map(|place| place as u8);
    Ok(place.or(matches!(&name[..], b"" | b"POSIX").then_some(0)))
}

fn set_locale(c: &mut Call) -> Step<Option<Lane>> {
    let category = c.unsigned(0)? as usize;
    if category >= CATEGORIES.len() {
        return super::errno::set(c, super::errno::INVALID).map(|()| None);
    }
    let members = || (0..CATEGORIES.len()).filter(move |&own| own != ALL && (category == ALL || own == category));
    let mut locale = c.state().locale;
    if c.non_null(1)?.is_some() {
        let name = c.string(1)?;
        for member in members() {
            let Some(place) = chosen(c, &name, CATEGORIES[member])? else { return Ok(None) };
            locale.0[member] = place;
        }
        c.state().locale = locale;
    }
    let names: Vec<_> = members().map(|member| NAMES[usize::from(locale.0[member])]).collect();
    if names.iter().all(|name| *name == names[0]) {
        return c.own_string(names[0].as_bytes()).map(Some);
    }
    let parts: Vec<_> = members().zip(names).map(|(member, name)| format!("{}={name}", CATEGORIES[member])).collect();
    c.own_string(parts.join(";").as_bytes()).map(Some)
}

/// A `struct lconv` is ten strings, of which only the decimal point has anything in it, and then numbers.
fn conventions(c: &mut Call) -> Step<Lane> {
    const STRINGS: i64 = 10;
    const NUMBERS: usize = 14;
    let size = STRINGS as u64 * u64::from(c.pointer_width() / 8);
    let (conventions, point, empty) = (c.own_buffer("lconv", size + 16)?, c.own_string(b".")?, c.own_string(b"")?);
    (0..STRINGS)
        .try_for_each(|field| c.store_pointer(&conventions, field, if field == 0 { &point } else { &empty }))?;
    c.guest.write(&at(&conventions, size), &[i8::MAX as u8; NUMBERS]).map(|()| conventions)
}
