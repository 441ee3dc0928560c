//! The classes and cases of wide characters.

use crate::caveat::Caveat;
use crate::host::call::Call;
use crate::host::ctype::CLASSES;
use crate::host::function::{Function, function};
use crate::host::locale;
use crate::stop::Step;

type Holds = fn(char) -> bool;

/// In the order of [`CLASSES`], each with what it holds beyond ASCII.
const NAMED: [(&str, Holds); 12] = [
    ("upper", char::is_uppercase),
    ("lower", char::is_lowercase),
    ("alpha", char::is_alphabetic),
    ("digit", |_| false),
    ("xdigit", |_| false),
    ("space", is_space),
    ("print", |own| !own.is_control()),
    ("graph", |own| !own.is_control() && !is_space(own)),
    ("blank", |own| is_space(own) && !matches!(own, '\u{2028}' | '\u{2029}')),
    ("cntrl", char::is_control),
    ("punct", |own| !own.is_control() && !is_space(own) && !own.is_alphabetic()),
    ("alnum", char::is_alphabetic),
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
    function!(Program, "i towupper(i)", |c| {
        let code = c.unsigned(0)? as u32;
        // A letter that has two capitals stays as it is.
        let upper = character(c, code).map(char::to_uppercase).filter(|all| all.len() == 1);
        Ok(i64::from(upper.and_then(|mut all| all.next()).map_or(code, u32::from)))
    }),
];

/// No space that forbids a line break is one.
fn is_space(character: char) -> bool {
    character.is_whitespace() && !matches!(character, '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}')
}

/// If the locale has it.
fn character(c: &mut Call, code: u32) -> Option<char> {
    let character = char::from_u32(code).filter(|own| own.is_ascii() || locale::is_utf8(c))?;
    if !character.is_ascii() {
        // Libraries have different versions of Unicode.
        c.guest.note(Caveat::LibraryVaries);
    }
    Some(character)
}

fn is_in_class(c: &mut Call, class: usize) -> Step<bool> {
    let code = c.unsigned(0)? as u32;
    Ok(character(c, code)
        .is_some_and(|own| if own.is_ascii() { CLASSES[class](&(own as u8)) } else { NAMED[class].1(own) }))
}

pub fn lowercase(c: &mut Call, code: u32) -> u32 {
    character(c, code).and_then(|own| own.to_lowercase().next()).map_or(code, u32::from)
}
