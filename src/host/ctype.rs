//! Character classes and case in the "C" locale, as functions and as glibc's tables.

use super::call::{Call, require};
use super::table::{Function, function};
use crate::memory::Lane;
use crate::stop::Step;

pub static FUNCTIONS: &[Function] = &[
    function!(Concrete, "i isupper(i)", |c| is_in_class(c, 0)),
    function!(Concrete, "i islower(i)", |c| is_in_class(c, 1)),
    function!(Concrete, "i isalpha(i)", |c| is_in_class(c, 2)),
    function!(Concrete, "i isdigit(i)", |c| is_in_class(c, 3)),
    function!(Concrete, "i isxdigit(i)", |c| is_in_class(c, 4)),
    function!(Concrete, "i isspace(i)", |c| is_in_class(c, 5)),
    function!(Concrete, "i isprint(i)", |c| is_in_class(c, 6)),
    function!(Concrete, "i isgraph(i)", |c| is_in_class(c, 7)),
    function!(Concrete, "i isblank(i)", |c| is_in_class(c, 8)),
    function!(Concrete, "i iscntrl(i)", |c| is_in_class(c, 9)),
    function!(Concrete, "i ispunct(i)", |c| is_in_class(c, 10)),
    function!(Concrete, "i isalnum(i)", |c| is_in_class(c, 11)),
    function!(Concrete, "i tolower(i)", |c| Ok(convert(character(c)?, u8::to_ascii_lowercase))),
    function!(Concrete, "i toupper(i)", |c| Ok(convert(character(c)?, u8::to_ascii_uppercase))),
    function!(Concrete, "i isascii(i)", |c| c.unsigned(0).and_then(|code| c.truth_of((code < 128).into()))),
    function!(Concrete, "i toascii(i)", |c| Ok(c.unsigned(0)? & 127)),
];

/// In the order of glibc's bits.
const CLASSES: [fn(&u8) -> bool; 12] = [
    u8::is_ascii_uppercase,
    u8::is_ascii_lowercase,
    u8::is_ascii_alphabetic,
    u8::is_ascii_digit,
    u8::is_ascii_hexdigit,
    is_space,
    |byte| matches!(byte, b' '..=b'~'),
    u8::is_ascii_graphic,
    |byte| matches!(byte, b' ' | b'\t'),
    u8::is_ascii_control,
    u8::is_ascii_punctuation,
    u8::is_ascii_alphanumeric,
];
const EOF: i64 = -1;

pub fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn leading_space(text: &[u8]) -> usize {
    text.iter().take_while(|byte| is_space(byte)).count()
}

fn character(c: &mut Call) -> Step<i64> {
    let code = c.signed(0)?;
    require((EOF..256).contains(&code)).map(|()| code)
}

/// The bit of `class` if `code` is in it. glibc keeps the bits in big-endian order.
fn class_bit(code: i64, class: usize, big_endian: bool) -> u16 {
    let bit = u16::from(CLASSES[class](&(code as u8))) << class;
    if big_endian { bit } else { bit.swap_bytes() }
}

fn is_in_class(c: &mut Call, class: usize) -> Step<Lane> {
    let bit = class_bit(character(c)?, class, c.guest.program().big_endian());
    c.truth_of(bit.into())
}

fn convert(code: i64, case: fn(&u8) -> u8) -> i64 {
    if code == EOF { EOF } else { case(&(code as u8)).into() }
}

/// The IR of `__ctype_b_loc` and its kin. Their tables run from -128 to 255.
pub fn tables(big_endian: bool) -> String {
    let table = |name: &str, ty: &str, entry: &dyn Fn(i64) -> i64| {
        let entries: Vec<_> = (-128..256).map(|code| format!("{ty} {}", entry(code))).collect();
        format!(
            "@{name}.table = private constant [384 x {ty}] [{}]\n\
             @{name}.origin = private global ptr getelementptr ({ty}, ptr @{name}.table, i32 128)\n\
             define weak ptr @{name}() {{\n  ret ptr @{name}.origin\n}}\n",
            entries.join(", ")
        )
    };
    let classes = |code| (0..CLASSES.len()).map(|class| i64::from(class_bit(code, class, big_endian))).sum();
    table("__ctype_b_loc", "i16", &classes)
        + &table("__ctype_tolower_loc", "i32", &|code| convert(code, u8::to_ascii_lowercase))
        + &table("__ctype_toupper_loc", "i32", &|code| convert(code, u8::to_ascii_uppercase))
}
