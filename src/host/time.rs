//! The clock and randomness, which are the same in every execution.

use rand::{RngCore, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::call::Call;
use super::function::{Function, function};
use crate::memory::Lane;
use crate::stop::Step;

const SECOND: u64 = 1_000_000_000;
/// The start of the year 2000.
const EPOCH: u64 = 946_684_800 * SECOND;
/// Each reading takes this long, so that a loop that waits for the clock ends.
const TICK: u64 = SECOND / 1000;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "l time(p)", |c| {
        let seconds = (EPOCH + elapsed(c)) / SECOND;
        c.non_null(0)?.map_or(Ok(()), |target| c.store_int(target, c.result_width(), seconds)).map(|()| seconds)
    }),
    function!(Program, "l clock()", |c| Ok(elapsed(c) / 1000)),
    function!(Program, "d difftime(ll)", |c| Ok((c.signed(0)? as f64 - c.signed(1)? as f64).to_bits())),
    function!(Program, "i clock_gettime(ip)", |c| store_time(c, c.lane(1), 1)),
    function!(Program, "i timespec_get(pi)", |c| store_time(c, c.lane(0), 1).and_then(|()| c.signed(1))),
    function!(Program, "i gettimeofday(pp)", |c| store_time(c, c.lane(0), 1000)),
    function!(Program, "q _ZNSt6chrono3_V212steady_clock3nowEv|_ZNSt6chrono3_V212system_clock3nowEv()", |c| {
        Ok(EPOCH + elapsed(c))
    }),
    function!(Program, "i sleep(i)", |c| c.unsigned(0).map(|seconds| wait(c, seconds * SECOND))),
    function!(Program, "i usleep(i)", |c| c.unsigned(0).map(|microseconds| wait(c, microseconds * 1000))),
    function!(Program, "i nanosleep(pp)", |c| load_time(c, c.lane(0)).map(|duration| wait(c, duration))),
    function!(Program, "i clock_nanosleep(iipp)", |c| {
        let start = if c.unsigned(1)? == 0 { 0 } else { EPOCH + elapsed(c) };
        load_time(c, c.lane(2)).map(|end| wait(c, end.saturating_sub(start)))
    }),
    function!(Program, "i rand(); l random()", |c| Ok(c.state().random.get_or_insert_with(|| Random::new(1)).next())),
    function!(Program, "v srand|srandom(i)", |c| c.signed(0).map(|seed| c.state().random = Some(Random::new(seed)))),
    function!(Program, "z getrandom(pzi)", |c| fill_with_entropy(c, 0)),
    function!(Program, "i getentropy(pz)", |c| fill_with_entropy(c, 0).map(|_| ())),
];

fn wait(c: &mut Call, nanoseconds: u64) {
    let clock = &mut c.state().nanoseconds;
    *clock = clock.saturating_add(nanoseconds).min(u64::MAX - EPOCH);
}

fn elapsed(c: &mut Call) -> u64 {
    wait(c, TICK);
    c.state().nanoseconds
}

/// As seconds, and the rest in units of `unit` nanoseconds.
fn store_time(c: &mut Call, target: &Lane, unit: u64) -> Step {
    let now = EPOCH + elapsed(c);
    c.store_size(target, 0, now / SECOND)?;
    c.store_size(target, 1, now % SECOND / unit)
}

fn load_time(c: &mut Call, time: &Lane) -> Step<u64> {
    Ok((c.load_size(time, 0)? as u64).saturating_mul(SECOND).saturating_add(c.load_size(time, 1)? as u64))
}

/// Fills the buffer at `index`, whose size is the next argument. Gives that size.
pub fn fill_with_entropy(c: &mut Call, index: usize) -> Step<u64> {
    let size = c.unsigned(index + 1)?;
    c.guest.require_dereferenceable(c.lane(index), size)?;
    let mut bytes = vec![0; size as usize];
    SplitMix64::seed_from_u64(elapsed(c)).fill_bytes(&mut bytes);
    c.guest.write(c.lane(index), &bytes).map(|()| size)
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
