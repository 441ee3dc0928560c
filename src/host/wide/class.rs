//! The classes and cases of wide characters.

use unicode_general_category::{GeneralCategory, get_general_category};

use crate::caveat::Caveat;
use crate::host::call::Call;
use crate::host::ctype::{CLASSES, bit_of};
use crate::host::function::{Function, function};
use crate::host::locale;
use crate::stop::Step;

type Holds = fn(char) -> bool;

/// In the order of [`CLASSES`], each with what it holds beyond ASCII.
const NAMED: [(&str, Holds); 12] = [
    ("upper", |own| own.is_uppercase() || to_lower(own) != own),
    ("lower", |own| own.is_lowercase() || to_upper(own) != own),
    ("alpha", is_letter),
    ("digit", |_| false),
    ("xdigit", |_| false),
    ("space", is_space),
    ("print", |own| !is_control(own)),
    ("graph", |own| !is_control(own) && !is_space(own)),
    ("blank", |own| is_space(own) && !is_control(own)),
    ("cntrl", is_control),
    ("punct", |own| !is_control(own) && !is_space(own) && !is_letter(own)),
    ("alnum", is_letter),
];

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "i iswupper(i)", |c| is_in_class(c, 0)),
    function!(Program, "i iswlower(i)", |c| is_in_class(c, 1)),
    function!(Program, "i iswalpha(i)", |c| is_in_class(c, 2)),
    function!(Program, "i iswdigit(i)", |c| is_in_class(c, 3)),
    function!(Program, "i iswxdigit(i)", |c| is_in_class(c, 4)),
    function!(Program, "i iswspace(i)", |c| is_in_class(c, 5)),
    function!(Program, "i iswprint(i)", |c| is_in_class(c, 6)),
    function!(Program, "i iswgraph(i)", |c| is_in_class(c, 7)),
    function!(Program, "i iswblank(i)", |c| is_in_class(c, 8)),
    function!(Program, "i iswcntrl(i)", |c| is_in_class(c, 9)),
    function!(Program, "i iswpunct(i)", |c| is_in_class(c, 10)),
    function!(Program, "i iswalnum(i)", |c| is_in_class(c, 11)),
    function!(Program, "l wctype(p)", |c| {
        let wanted = c.string(0)?;
        Ok(NAMED.iter().position(|(name, _)| name.as_bytes() == wanted).map_or(0, |class| class + 1))
    }),
    function!(Program, "i iswctype(il)", |c| match c.unsigned(1)? as usize {
        0 => Ok(false),
        class if class <= NAMED.len() => is_in_class(c, class - 1),
        _ => Err(c.misuse(Some(1), "is not from `wctype`")),
    }),
    function!(Program, "i towlower(i)", |c| c.unsigned(0).map(|code| i64::from(lowercase(c, code as u32)))),
    function!(Program, "i towupper(i)", |c| c.unsigned(0).map(|code| i64::from(uppercase(c, code as u32)))),
];

/// No space that forbids a line break is one.
fn is_space(character: char) -> bool {
    character.is_whitespace() && !matches!(character, '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}')
}

fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}')
}

/// C keeps the class of digits for those of ASCII, so the others count here.
fn is_letter(character: char) -> bool {
    character.is_alphabetic() || get_general_category(character) == GeneralCategory::DecimalNumber
}

/// Rust's tables are of a later Unicode.
fn is_assigned(character: &char) -> bool {
    get_general_category(*character) != GeneralCategory::Unassigned
}

fn to_lower(character: char) -> char {
    character.to_lowercase().next().filter(is_assigned).unwrap_or(character)
}

/// A letter that has two capitals stays as it is, unless one letter of title case stands for both.
fn to_upper(character: char) -> char {
    let mut capitals = character.to_uppercase();
    let capital = match capitals.len() {
        1 => capitals.next().filter(is_assigned),
        _ => (character..).skip(8).take(2).find(|title| to_lower(*title) == character),
    };
    capital.unwrap_or(character)
}

/// If the locale has it.
fn character(c: &mut Call, code: u32) -> Option<char> {
    let character = char::from_u32(code).filter(is_assigned).filter(|own| own.is_ascii() || locale::is_utf8(c))?;
    if !character.is_ascii() {
        // Libraries have different versions of Unicode.
        c.guest.note(Caveat::LibraryVaries);
    }
    Some(character)
}

fn holds(class: usize, character: char) -> bool {
    if character.is_ascii() { CLASSES[class](&(character as u8)) } else { NAMED[class].1(character) }
}

fn is_in_class(c: &mut Call, class: usize) -> Step<bool> {
    let code = c.unsigned(0)? as u32;
    Ok(character(c, code).is_some_and(|own| holds(class, own)))
}

/// As in glibc's table for bytes.
pub fn class_bits(c: &mut Call, code: u32) -> u64 {
    let (character, big_endian) = (character(c, code), c.guest.program().big_endian());
    let classes = (0..NAMED.len()).filter(|class| character.is_some_and(|own| holds(*class, own)));
    classes.map(|class| u64::from(bit_of(class, big_endian))).sum()
}

pub fn uppercase(c: &mut Call, code: u32) -> u32 {
    character(c, code).map_or(code, |own| to_upper(own).into())
}

pub fn lowercase(c: &mut Call, code: u32) -> u32 {
    character(c, code).map_or(code, |own| to_lower(own).into())
}
