//! Runs of bytes, measured many at a time. A loop over single bytes mispredicts the end of nearly each.

use std::ops::RangeInclusive;

use wide::u8x16;

pub type Class = [RangeInclusive<u8>];

pub const DIGITS: &Class = &[b'0'..=b'9'];

/// How many bytes of `class` it starts with, up to 16. Nothing, if it is shorter than that.
#[inline(always)]
pub fn run(text: &[u8], class: &Class) -> Option<usize> {
    let bytes = u8x16::new(*text.first_chunk()?);
    let within = |range: &RangeInclusive<u8>| {
        let offsets = bytes - u8x16::splat(*range.start());
        offsets.min(u8x16::splat(range.end() - range.start())).simd_eq(offsets)
    };
    Some(class.iter().fold(u8x16::splat(0), |any, range| any | within(range)).to_bitmask().trailing_ones() as usize)
}

/// The value and the length of the one to eight digits that it starts with.
#[inline(always)]
pub fn short_number(text: &[u8]) -> Option<(u32, usize)> {
    let length = run(text, DIGITS).filter(|length| (1..=8).contains(length))?;
    let digits = u64::from_le_bytes(*text.first_chunk()?) << (64 - 8 * length);
    // Each step joins neighbours: digits into pairs, those into fours, and those into one.
    let pairs = (digits & 0x0f0f_0f0f_0f0f_0f0f).wrapping_mul(10 << 8 | 1) >> 8;
    let fours = (pairs & 0x00ff_00ff_00ff_00ff).wrapping_mul(100 << 16 | 1) >> 16;
    Some((((fours & 0x0000_ffff_0000_ffff).wrapping_mul(10_000 << 32 | 1) >> 32) as u32, length))
}

#[cfg(test)]
mod tests {
    use super::*;

    quickcheck::quickcheck! {
        fn a_short_number_is_what_its_digits_say(number: u32, shift: u8, width: u8, next: u8) -> bool {
            let number = number >> (shift % 32);
            let digits = format!("{number:0width$}", width = usize::from(width % 10));
            let text = [digits.as_bytes(), &[next; 16]].concat();
            next.is_ascii_digit() || short_number(&text) == (digits.len() <= 8).then_some((number, digits.len()))
        }
    }
}
