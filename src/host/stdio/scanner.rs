//! The input of `scanf`. It looks one byte ahead, so the start of a number is gone even if no number follows.

use super::file::File;
use crate::budget::Cap;
use crate::domain::FloatFormat;
use crate::host::call::Call;
use crate::host::files::transfer;
use crate::host::number::{Parsed, parse_float, parse_integer};
use crate::stop::Step;

pub enum Source {
    String(Vec<u8>),
    Stream(File),
}

pub struct Scanner {
    source: Source,
    consumed: usize,
}

/// The bytes of a number so far.
struct Field<'s> {
    scanner: &'s mut Scanner,
    text: Vec<u8>,
    most: usize,
}

impl Scanner {
    pub fn new(source: Source) -> Self {
        Self { source, consumed: 0 }
    }

    pub fn consumed(&self) -> usize {
        self.consumed
    }

    pub fn peek(&self, c: &mut Call) -> Step<Option<u8>> {
        match &self.source {
            Source::String(text) => Ok(text.get(self.consumed).copied()),
            Source::Stream(file) => Ok(file.peek(c, 1)?.pop()),
        }
    }

    pub fn take_while(&mut self, c: &mut Call, most: usize, keeps: impl Fn(&u8) -> bool) -> Step<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() < most
            && let Some(byte) = self.peek(c)?.filter(&keeps)
        {
            if let Source::Stream(file) = &self.source {
                transfer::advance(c, file.number, 1);
            }
            self.consumed += 1;
            bytes.push(byte);
            if bytes.len() > Cap::FileBytes.count() {
                return Err(Cap::FileBytes.into());
            }
        }
        Ok(bytes)
    }

    /// A base of zero is told from the prefix.
    pub fn integer(&mut self, c: &mut Call, most: usize, base: u32, signed: bool) -> Step<Parsed> {
        let mut field = Field { scanner: self, text: Vec::new(), most };
        field.one_of(c, "+-")?;
        let has_zero = field.one_of(c, "0")?;
        let base = match base {
            0 | 16 if has_zero && field.one_of(c, "x")? => 16,
            0 if has_zero => 8,
            0 => 10,
            base => base,
        };
        field.digits(c, base)?;
        Ok(parse_integer(&field.text, base, 64, signed))
    }

    pub fn address(&mut self, c: &mut Call, most: usize) -> Step<Parsed> {
        if most < "(nil)".len() || self.peek(c)? != Some(b'(') {
            return self.integer(c, most, 16, false);
        }
        let is_null = Field { scanner: self, text: Vec::new(), most }.word(c, "(nil)")?;
        Ok(Parsed { length: is_null.into(), ..Parsed::default() })
    }

    pub fn float(&mut self, c: &mut Call, most: usize, format: FloatFormat) -> Step<Parsed> {
        let mut field = Field { scanner: self, text: Vec::new(), most };
        field.one_of(c, "+-")?;
        let is_number = if field.one_of(c, "n")? {
            field.word(c, "an")?
        } else if field.one_of(c, "i")? {
            field.word(c, "nf")? && (!field.one_of(c, "i")? || field.word(c, "nity")?)
        } else {
            field.finite(c)?
        };
        Ok(if is_number { parse_float(&field.text, format) } else { Parsed::default() })
    }
}

impl Field<'_> {
    fn take(&mut self, c: &mut Call, most: usize, keeps: impl Fn(&u8) -> bool) -> Step<bool> {
        let bytes = self.scanner.take_while(c, most.min(self.most - self.text.len()), keeps)?;
        self.text.extend(&bytes);
        Ok(!bytes.is_empty())
    }

    /// In either case.
    fn one_of(&mut self, c: &mut Call, bytes: &str) -> Step<bool> {
        self.take(c, 1, |byte| bytes.as_bytes().contains(&byte.to_ascii_lowercase()))
    }

    fn digits(&mut self, c: &mut Call, base: u32) -> Step<bool> {
        self.take(c, usize::MAX, |&byte| char::from(byte).is_digit(base))
    }

    /// As in glibc, the first byte that differs is taken too.
    fn word(&mut self, c: &mut Call, word: &str) -> Step<bool> {
        for wanted in word.bytes() {
            if !self.take(c, 1, |_| true)? || self.text.last().map(u8::to_ascii_lowercase) != Some(wanted) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn finite(&mut self, c: &mut Call) -> Step<bool> {
        let has_zero = self.one_of(c, "0")?;
        // glibc takes the `x` only if there is room for more.
        let is_hexadecimal = has_zero && self.most - self.text.len() > 1 && self.one_of(c, "x")?;
        let (base, marker) = if is_hexadecimal { (16, "p") } else { (10, "e") };
        let has_whole = self.digits(c, base)? || has_zero && !is_hexadecimal;
        let has_point = self.one_of(c, ".")?;
        let has_fraction = has_point && self.digits(c, base)?;
        if (has_whole || has_fraction) && self.one_of(c, marker)? {
            self.one_of(c, "+-")?;
            self.digits(c, 10)?;
        }
        Ok(has_whole || has_point)
    }
}
