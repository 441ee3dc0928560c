//! What the `printf` and `scanf` families share: the arguments after a format, and its length modifiers.

use crate::host::call::Call;
use crate::lower::LaneType;
use crate::memory::Lane;
use crate::stop::{Step, Stop};

pub struct Varargs {
    /// The index of the first one, or of the `va_list`.
    first: usize,
    taken: usize,
    list: Option<Lane>,
    /// Those of the list that were read ahead, for numbered conversions.
    fetched: Vec<Lane>,
}

impl Varargs {
    /// Those that follow the format at `index`, directly or in a `va_list`.
    pub fn after(c: &Call, index: usize, in_list: bool) -> Self {
        Self { first: index + 1, taken: 0, list: in_list.then(|| c.lane(index + 1).clone()), fetched: Vec::new() }
    }

    /// Reads a list as far as `count`, where `type_at` knows the type at each position.
    pub fn fetch(&mut self, c: &mut Call, count: usize, type_at: impl Fn(usize) -> Option<LaneType>) -> Step {
        while let Some(list) = self.list.as_mut().filter(|_| self.fetched.len() < count) {
            let position = self.fetched.len() + 1;
            let skipped = format_args!("numbers its conversions, and has none for {position}$");
            let ty = type_at(position).ok_or_else(|| c.misuse(Some(self.first - 1), skipped))?;
            self.fetched.push(c.guest.next_argument(list, ty)?);
        }
        Ok(())
    }

    /// The next one, or the one at `position`, counted from 1. It must be as wide as `ty`.
    pub fn take(&mut self, c: &mut Call, position: Option<usize>, ty: LaneType) -> Step<Lane> {
        let offset = position.map_or(self.taken, |position| position - 1);
        self.taken += 1;
        let (lane, index) = match (&mut self.list, self.fetched.get(offset)) {
            (Some(_), Some(lane)) => (lane.clone(), self.first),
            (Some(list), None) => (c.guest.next_argument(list, ty)?, self.first),
            (None, _) => (c.variable(self.first + offset)?.clone(), self.first + offset),
        };
        let fault = format_args!("has {} bits, and its conversion in the format takes {}", lane.width(), ty.width);
        c.require(lane.width() == ty.width, index, fault).map(|()| lane)
    }

    pub fn pointer(&mut self, c: &mut Call, position: Option<usize>) -> Step<Lane> {
        let ty = LaneType::pointer(c.pointer_width());
        self.fetch(c, position.unwrap_or(0), |_| Some(ty))?;
        self.take(c, position, ty)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Char,
    Short,
    Plain,
    Long,
    Size,
    LongLong,
    LongDouble,
}

impl Length {
    /// Whether a floating-point conversion is of a `long double`.
    pub fn is_longest(self) -> bool {
        matches!(self, Self::LongLong | Self::LongDouble)
    }

    pub fn int_width(self, c: &Call) -> u32 {
        match self {
            Self::Char => 8,
            Self::Short => 16,
            Self::Plain => c.int_width(),
            Self::Long => c.pointer_width().max(32),
            Self::Size => c.pointer_width(),
            Self::LongLong | Self::LongDouble => 64,
        }
    }
}

/// What is left of a format.
pub struct Format<'a>(pub &'a [u8]);

impl Format<'_> {
    /// `index` is that of the format among the arguments.
    pub fn unknown_conversion(c: &mut Call, index: usize, letter: u8) -> Stop {
        match letter {
            0 => c.misuse(Some(index), "is a format that ends within a conversion"),
            _ => c.misuse(Some(index), format_args!("has a conversion `{}` that means nothing", letter.escape_ascii())),
        }
    }

    pub fn next(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.0.strip_prefix(text.as_bytes()).map(|rest| self.0 = rest).is_some()
    }

    pub fn number(&mut self) -> Option<usize> {
        let digits = self.0.split_off(..self.0.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
        digits.iter().map(|digit| usize::from(digit - b'0')).reduce(|high, low| (high * 10 + low).min(1 << 31))
    }

    /// The `2$` of `%2$d`.
    pub fn position(&mut self) -> Option<usize> {
        let mut ahead = Format(self.0);
        let position = ahead.number().filter(|&position| position > 0 && ahead.eat("$"))?;
        self.0 = ahead.0;
        Some(position)
    }

    pub fn length(&mut self) -> Length {
        use Length::*;
        let all = [("hh", Char), ("h", Short), ("ll", LongLong), ("l", Long), ("j", LongLong), ("q", LongLong)];
        let mut all = all.into_iter().chain([("z", Size), ("Z", Size), ("t", Size), ("L", LongDouble)]);
        all.find(|(text, _)| self.eat(text)).map_or(Plain, |(_, length)| length)
    }
}
