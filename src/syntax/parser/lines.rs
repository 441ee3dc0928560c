//! The line that an offset is on, for offsets that are mostly near the one before.

use std::cell::Cell;

use memchr::{memchr, memrchr};

pub(super) struct Lines<'a> {
    text: &'a [u8],
    current: Cell<Line>,
}

#[derive(Clone, Copy)]
struct Line {
    number: u32,
    start: usize,
    /// Where its newline is, or the end of the text.
    end: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, current: Cell::new(Line { number: 1, start: 0, end: end_of_line(text, 0) }) }
    }

    /// Counted from 1.
    pub fn line_of(&self, offset: usize) -> u32 {
        let Line { mut number, mut start, mut end } = self.current.get();
        while offset > end {
            (number, start, end) = (number + 1, end + 1, end_of_line(self.text, end + 1));
        }
        while offset < start {
            (number, end) = (number - 1, start - 1);
            start = memrchr(b'\n', &self.text[..end]).map_or(0, |newline| newline + 1);
        }
        self.current.set(Line { number, start, end });
        number
    }
}

fn end_of_line(text: &[u8], start: usize) -> usize {
    memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_the_newlines_before_an_offset_from_any_other() {
        let text = b"\nab\r\n\n\nc\nde";
        let lines = Lines::new(text);
        for first in 0..=text.len() {
            for offset in (0..=text.len()).flat_map(|second| [first, second]) {
                assert_eq!(lines.line_of(offset) as usize, text[..offset].split(|byte| *byte == b'\n').count());
            }
        }
    }
}
