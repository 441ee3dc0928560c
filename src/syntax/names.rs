//! Quoting and escapes in names and strings.

use std::borrow::Cow;

use super::lexer::ascii;

/// The bytes that the inside of a quoted string, or a [`crate::ir::Name`], stands for.
pub fn name_bytes(mut text: &[u8]) -> Vec<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u8);
    let mut bytes = Vec::with_capacity(text.len());
    while let Some(&first) = text.first() {
        let (byte, length) = match *text {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => {
                digit(high).zip(digit(low)).map_or((first, 1), |(high, low)| (high << 4 | low, 3))
            }
            _ => (first, 1),
        };
        bytes.push(byte);
        text = &text[length..];
    }
    bytes
}

/// `bytes` as the inside of a quoted string.
pub fn escape(bytes: &[u8]) -> String {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("\\{byte:02X}")).collect::<String>();
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_control() || matches!(character, '"' | '\\') {
                text += &hex(character.encode_utf8(&mut [0; 4]).as_bytes());
            } else {
                text.push(character);
            }
        }
        text += &hex(chunk.invalid());
    }
    text
}

/// The one spelling of the string whose inside is `text`.
pub fn canonical_string(text: &[u8]) -> Cow<'_, str> {
    // With no early exit, many bytes are tested at once.
    let is_plain = text.iter().fold(true, |all, byte| all & (b' '..=b'~').contains(byte) & (*byte != b'\\'));
    if is_plain { ascii(text).into() } else { escape(&name_bytes(text)).into() }
}

/// The one spelling of a name, which is given without its sigil and may be quoted.
pub fn canonical_name(text: &[u8]) -> Cow<'_, str> {
    match text {
        [b'"', inside @ .., b'"'] => match canonical_string(inside) {
            // `%"0"` is a name, and must not meet the unnamed value `%0`.
            name if is_number(&name) => format!("\\3{name}").into(),
            name => name,
        },
        [b'0', _, ..] if text.iter().all(u8::is_ascii_digit) => {
            let zeros = text[..text.len() - 1].iter().take_while(|&&digit| digit == b'0').count();
            String::from_utf8_lossy(&text[zeros..])
        }
        _ => ascii(text).into(),
    }
}

/// The value of a text that is all digits, if it fits.
#[inline]
pub fn as_number(text: &[u8]) -> Option<u32> {
    text.first().filter(|first| first.is_ascii_digit()).and_then(|_| ascii(text).parse().ok())
}

pub fn is_number(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit())
}

/// `name` after its sigil, in quotes if it needs them.
pub fn print_name(sigil: &str, name: &str) -> String {
    let is_bare = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-$._".contains(&byte));
    if is_bare || is_number(name) { format!("{sigil}{name}") } else { format!("{sigil}\"{name}\"") }
}
