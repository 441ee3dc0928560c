//! The generators of pseudo-random numbers, with glibc's sequences.

use super::call::{Call, at};
use super::function::{Function, function};
use crate::stop::Step;

const LOW_48_BITS: u64 = (1 << 48) - 1;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "i rand(); l random()", |c| Ok(c.state().random.get_or_insert_with(|| Random::new(1)).next())),
    function!(Program, "v srand|srandom(i)", |c| c.signed(0).map(|seed| c.state().random = Some(Random::new(seed)))),
    function!(Program, "i rand_r(p)", reentrant),
    function!(Program, "v srand48(l)", |c| {
        c.unsigned(0).map(|seed| c.state().random_48 = (seed << 16 | 0x330e) & LOW_48_BITS)
    }),
    function!(Program, "d drand48(); d erand48(p)", |c| Ok((next_48(c)? as f64 / (1u64 << 48) as f64).to_bits())),
    function!(Program, "l lrand48(); l nrand48(p)", |c| Ok(next_48(c)? >> 17)),
    function!(Program, "l mrand48(); l jrand48(p)", |c| Ok(i64::from((next_48(c)? >> 16) as i32))),
];

fn reentrant(c: &mut Call) -> Step<u64> {
    let (mut seed, mut result) = (c.load_int(c.lane(0), 32)? as u32, 0);
    for bits in [11, 10, 10] {
        seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12345);
        result = result << bits | (seed >> 16) & ((1 << bits) - 1);
    }
    c.store_int(c.lane(0), 32, seed.into()).map(|()| result.into())
}

/// POSIX's generator. Its state is the library's, or three `short`s of the caller's.
fn next_48(c: &mut Call) -> Step<u64> {
    let step = |state: u64| state.wrapping_mul(0x5_deec_e66d).wrapping_add(0xb) & LOW_48_BITS;
    let Some(parts) = c.arguments.first() else {
        c.state().random_48 = step(c.state().random_48);
        return Ok(c.state().random_48);
    };
    let mut state = 0;
    for part in 0..3 {
        state |= u64::from(c.load_int(&at(parts, part * 2), 16)? as u16) << (part * 16);
    }
    (0..3).try_for_each(|part| c.store_int(&at(parts, part * 2), 16, step(state) >> (part * 16))).map(|()| step(state))
}

/// The sequence of glibc's `rand`: each word is the sum of those 3 and 31 places before it.
#[derive(Clone, Debug, PartialEq)]
pub struct Random {
    words: [u32; 31],
    oldest: usize,
}

impl Random {
    fn new(seed: i64) -> Self {
        let mut words = [if seed == 0 { 1 } else { seed as u32 }; 31];
        for index in 1..words.len() {
            words[index] = (i64::from(words[index - 1] as i32) * 16807).rem_euclid(i32::MAX.into()) as u32;
        }
        let mut random = Self { words, oldest: 3 };
        for _ in 0..310 {
            random.next();
        }
        random
    }

    fn next(&mut self) -> u64 {
        let word = self.words[self.oldest].wrapping_add(self.words[(self.oldest + 28) % 31]);
        self.words[self.oldest] = word;
        self.oldest = (self.oldest + 1) % 31;
        (word >> 1).into()
    }
}
