//! How `printf` and C++'s streams lay out one value.

use super::float::{Class, Parts};
use crate::budget::Cap;

/// The most that one call writes.
pub const MAX_LENGTH: usize = Cap::FormattedBytes.count();

/// The flags, width and precision of one conversion.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub left: bool,
    pub zeros: bool,
    pub alternate: bool,
    /// What goes before a signed number that is not negative.
    pub plus: &'static str,
    pub width: usize,
    pub precision: Option<usize>,
}

impl Style {
    fn pad(self, prefix: &str, body: &[u8]) -> Vec<u8> {
        let gap = self.width.saturating_sub(prefix.len() + body.len());
        match (self.left, self.zeros) {
            (true, _) => [prefix.as_bytes(), body, &vec![b' '; gap]].concat(),
            (false, true) => [prefix.as_bytes(), &vec![b'0'; gap], body].concat(),
            (false, false) => [&vec![b' '; gap], prefix.as_bytes(), body].concat(),
        }
    }

    pub fn text(self, text: &[u8]) -> Vec<u8> {
        Self { zeros: false, ..self }.pad("", text)
    }

    pub fn integer(self, conversion: u8, value: u64) -> Vec<u8> {
        let marked = |prefix| if self.alternate && value != 0 { prefix } else { "" };
        let address_prefix = [self.plus, "0x"].concat();
        let (prefix, digits) = match conversion {
            b'd' | b'i' => {
                (if (value as i64) < 0 { "-" } else { self.plus }, (value as i64).unsigned_abs().to_string())
            }
            b'o' => ("", format!("{value:o}")),
            b'x' => (marked("0x"), format!("{value:x}")),
            b'X' => (marked("0X"), format!("{value:X}")),
            b'b' => (marked("0b"), format!("{value:b}")),
            b'B' => (marked("0B"), format!("{value:b}")),
            b'p' => (&*address_prefix, format!("{value:x}")),
            _ => ("", value.to_string()),
        };
        let digits = digits.trim_start_matches('0');
        let zeros = self.precision.unwrap_or(1).saturating_sub(digits.len());
        let body = "0".repeat(zeros.max(usize::from(self.alternate && conversion == b'o'))) + digits;
        Self { zeros: self.zeros && self.precision.is_none(), ..self }.pad(prefix, body.as_bytes())
    }

    pub fn float(self, conversion: u8, parts: Parts) -> Vec<u8> {
        let (lower, is_finite) = (conversion.to_ascii_lowercase(), matches!(parts.class, Class::Zero | Class::Finite));
        let prefix = [if parts.negative { "-" } else { self.plus }, if lower == b'a' && is_finite { "0x" } else { "" }];
        let body = parts.render(lower, self.precision, self.alternate);
        let text = Self { zeros: self.zeros && is_finite, ..self }.pad(&prefix.concat(), body.as_bytes());
        if conversion == lower { text } else { text.to_ascii_uppercase() }
    }
}
