//! The clock and entropy, which are the same in every execution.

use rand::{RngCore, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::call::Call;
use super::errno;
use super::function::{Function, function};
use crate::memory::Lane;
use crate::stop::Step;

pub const SECOND: u64 = 1_000_000_000;
/// The start of the year 2000.
pub const START: u64 = 946_684_800;
const EPOCH: u64 = START * SECOND;
/// The clock stops this long after the start.
pub const LATEST: u64 = u64::MAX - EPOCH;
/// Each reading takes this long, so that a loop that waits for the clock ends.
const TICK: u64 = SECOND / 1000;
const LAST_CLOCK: u64 = 11;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "l time(p)", |c| {
        let seconds = (EPOCH + elapsed(c)) / SECOND;
        c.non_null(0)?.map_or(Ok(()), |target| c.store_int(target, c.result_width(), seconds)).map(|()| seconds)
    }),
    function!(Program, "l clock()", |c| Ok(elapsed(c) / 1000)),
    function!(Program, "d difftime(ll)", |c| Ok((c.signed(0)? as f64 - c.signed(1)? as f64).to_bits())),
    function!(Program, "i clock_gettime(ip)", |c| match c.unsigned(0)? {
        // The processor time of the process and of the thread.
        2 | 3 => store_time(c, c.lane(1), 0, 1).map(|()| 0),
        ..=LAST_CLOCK => store_time(c, c.lane(1), EPOCH, 1).map(|()| 0),
        _ => errno::report(c, Err(errno::INVALID)),
    }),
    function!(Program, "i clock_getres(ip)", |c| {
        c.non_null(1)?.map_or(Ok(()), |target| c.store_size(target, 0, 0).and_then(|()| c.store_size(target, 1, 1)))
    }),
    function!(Program, "i timespec_get(pi)", |c| store_time(c, c.lane(0), EPOCH, 1).and_then(|()| c.signed(1))),
    function!(Program, "i gettimeofday(pp)", |c| c
        .non_null(0)?
        .map_or(Ok(()), |time| store_time(c, time, EPOCH, 1000))),
    function!(Program, "q _ZNSt6chrono3_V212steady_clock3nowEv|_ZNSt6chrono3_V212system_clock3nowEv()", |c| {
        Ok(EPOCH + elapsed(c))
    }),
    function!(Program, "i sleep(i)", |c| c.unsigned(0).and_then(|seconds| sleep(c, seconds * SECOND))),
    function!(Program, "i usleep(i)", |c| c.unsigned(0).and_then(|microseconds| sleep(c, microseconds * 1000))),
    function!(Program, "i nanosleep|thrd_sleep(pp)", |c| load_time(c, c.lane(0))
        .and_then(|duration| sleep(c, duration))),
    function!(Program, "i clock_nanosleep(iipp)", |c| {
        let start = if c.unsigned(1)? == 0 { 0 } else { EPOCH + c.guest.time() };
        load_time(c, c.lane(2)).and_then(|end| sleep(c, end.saturating_sub(start)))
    }),
    function!(Program, "z getrandom(pzi)", |c| fill_with_entropy(c, 0)),
    function!(Program, "i getentropy(pz)", |c| fill_with_entropy(c, 0).map(|_| ())),
    // `std::random_device`, whatever source it is asked for.
    function!(
        Program,
        "v _ZNSt13random_device7_M_initERK<string>c~SaIcEEE(pp); v _ZNSt13random_device7_M_finiEv(p)",
        |_| Ok(())
    ),
    function!(Program, "d _ZNKSt13random_device13_M_getentropyEv(p)", |_| Ok(32f64.to_bits())),
    function!(Program, "u _ZNSt13random_device9_M_getvalEv(p); u arc4random()", |c| {
        Ok(SplitMix64::seed_from_u64(elapsed(c)).next_u64())
    }),
];

fn sleep(c: &mut Call, nanoseconds: u64) -> Step {
    if c.guest.is_alone() {
        wait(c, nanoseconds);
        return Ok(());
    }
    super::threads::doze(c, nanoseconds)
}

fn wait(c: &mut Call, nanoseconds: u64) {
    let state = c.state();
    state.wait_until(state.time().saturating_add(nanoseconds));
}

/// From a time of day to the nanoseconds since the program started.
pub fn since_start(time: u64) -> u64 {
    time.saturating_sub(EPOCH)
}

pub fn elapsed(c: &mut Call) -> u64 {
    wait(c, TICK);
    c.state().nanoseconds
}

/// As seconds, and the rest in units of `unit` nanoseconds.
fn store_time(c: &mut Call, target: &Lane, origin: u64, unit: u64) -> Step {
    let now = origin + elapsed(c);
    c.store_size(target, 0, now / SECOND)?;
    c.store_size(target, 1, now % SECOND / unit)
}

pub fn load_time(c: &mut Call, time: &Lane) -> Step<u64> {
    Ok((c.load_size(time, 0)? as u64).saturating_mul(SECOND).saturating_add(c.load_size(time, 1)? as u64))
}

pub fn entropy(c: &mut Call, count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    SplitMix64::seed_from_u64(elapsed(c)).fill_bytes(&mut bytes);
    bytes
}

/// Fills the buffer at `index`, whose size is the next argument. Gives that size.
pub fn fill_with_entropy(c: &mut Call, index: usize) -> Step<u64> {
    let size = c.unsigned(index + 1)?;
    c.guest.require_dereferenceable(c.lane(index), size)?;
    let bytes = entropy(c, size as usize);
    c.guest.write(c.lane(index), &bytes).map(|()| size)
}
