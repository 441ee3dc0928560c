//! Character classes and case in the "C" locale, as functions and as glibc's tables.

use super::call::Call;
use super::function::{Function, function};
use crate::domain::Bits;
use crate::memory::Lane;
use crate::stop::Step;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "i isupper(i)", |c| is_in_class(c, 0)),
    function!(Program, "i islower(i)", |c| is_in_class(c, 1)),
    function!(Program, "i isalpha(i)", |c| is_in_class(c, 2)),
    function!(Anywhere, "i isdigit(i)", |c| {
        // The optimizer gives it a meaning for every `int`.
        if c.guest.has_world() {
            is_in_range(c, b'0', 10)
        } else {
            is_in_class(c, 3).map(|bit| Lane::constant(c.result_width(), bit))
        }
    }),
    function!(Program, "i isxdigit(i)", |c| is_in_class(c, 4)),
    function!(Program, "i isspace(i)", |c| is_in_class(c, 5)),
    function!(Program, "i isprint(i)", |c| is_in_class(c, 6)),
    function!(Program, "i isgraph(i)", |c| is_in_class(c, 7)),
    function!(Program, "i isblank(i)", |c| is_in_class(c, 8)),
    function!(Program, "i iscntrl(i)", |c| is_in_class(c, 9)),
    function!(Program, "i ispunct(i)", |c| is_in_class(c, 10)),
    function!(Program, "i isalnum(i)", |c| is_in_class(c, 11)),
    function!(Program, "i tolower(i)", |c| Ok(convert(character(c)?, u8::to_ascii_lowercase))),
    function!(Program, "i toupper(i)", |c| Ok(convert(character(c)?, u8::to_ascii_uppercase))),
    function!(Anywhere, "i isascii(i)", |c| is_in_range(c, 0, 128)),
    function!(Anywhere, "i toascii(i)", |c| {
        Ok(Lane { bits: c.lane(0).bits.trunc(7).zext(c.result_width()), ..c.lane(0).clone() })
    }),
];

/// In the order of glibc's bits.
pub const CLASSES: [fn(&u8) -> bool; 12] = [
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
    c.require((EOF..256).contains(&code), 0, format_args!("is {code}, which is neither an `unsigned char` nor `EOF`"))
        .map(|()| code)
}

/// glibc keeps the bits in big-endian order.
pub fn bit_of(class: usize, big_endian: bool) -> u16 {
    if big_endian { 1 << class } else { (1u16 << class).swap_bytes() }
}

/// The bit of `class` if `code` is in it.
fn class_bit(code: i64, class: usize, big_endian: bool) -> u16 {
    if CLASSES[class](&(code as u8)) { bit_of(class, big_endian) } else { 0 }
}

fn is_in_class(c: &mut Call, class: usize) -> Step<u64> {
    Ok(class_bit(character(c)?, class, c.guest.program().big_endian()).into())
}

fn is_in_range(c: &mut Call, first: u8, count: u8) -> Step<Lane> {
    let Lane { bits: code, poison, .. } = c.lane(0);
    let is_in = code.sub(&code.like(first.into())).ult(&code.like(count.into()));
    Ok(Lane::defined(c.truth_of(&is_in.zext(code.width()))?).poison_if(poison))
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
