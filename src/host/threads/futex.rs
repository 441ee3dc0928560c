//! Linux's futexes, on which Rust's and C++'s libraries build.

use super::queues::{await_signal, enqueue, is_enqueued, signal};
use super::{Operation, Patience, TIMED_OUT};
use crate::host::call::Call;
use crate::host::function::{Function, function};
use crate::host::{errno, time};
use crate::memory::Lane;
use crate::stop::{Step, Stop};

pub static FUNCTIONS: &[Function] = &[
    function!(
        Program,
        "b _ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_untilEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE|
           _ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until_steadyEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE
           (ppubqq)",
        |c| {
            let patience = match c.unsigned(3)? {
                0 => Patience::Endless,
                _ => {
                    let end = c.unsigned(4)?.saturating_mul(time::SECOND).saturating_add(c.unsigned(5)?);
                    Patience::Until(time::since_start(end))
                }
            };
            c.unsigned(2).and_then(|expected| wait(c, c.lane(1), expected, patience)).map(|end| end != Err(TIMED_OUT))
        }
    ),
    function!(Program, "v _ZNSt28__atomic_futex_unsigned_base19_M_futex_notify_allEPj(p)", |c| {
        wake(c, c.lane(0), usize::MAX).map(drop)
    }),
];

/// The system call, whose number is the first argument.
pub fn call(c: &mut Call) -> Step<i64> {
    const WAIT: u64 = 0;
    const WAKE: u64 = 1;
    const WAIT_BITSET: u64 = 9;
    const WAKE_BITSET: u64 = 10;
    let (word, operation, value) = (c.variable(1)?, c.unsigned(2)? & 0x7f, c.unsigned(3)?);
    if matches!(operation, WAIT_BITSET | WAKE_BITSET) && c.unsigned(6)? as u32 != u32::MAX {
        return Err(Stop::unsupported("a futex operation on some of the waiters"));
    }
    let result = match operation {
        WAKE | WAKE_BITSET => Ok(wake(c, word, value as usize)? as u64),
        WAIT | WAIT_BITSET => {
            let patience = match c.variable(4).and_then(|_| c.non_null(4))? {
                Some(time) if operation == WAIT => {
                    Patience::Until(time::load_time(c, time)?.saturating_add(c.guest.time()))
                }
                _ => Patience::of(c, 4)?,
            };
            wait(c, word, value, patience)?
        }
        _ => return Err(Stop::unsupported(format!("futex operation {operation}"))),
    };
    errno::report(c, result)
}

fn wait(c: &mut Call, word: &Lane, expected: u64, patience: Patience) -> Step<Result<u64, i64>> {
    let futex = c.guest.resource(word)?;
    if !is_enqueued(c, futex) {
        let value = c.guest.load_last(word)?;
        if c.guest.number(&value)?.low_u64() as u32 != expected as u32 {
            c.guest.operate(futex, Operation::VainTry);
            return Ok(Err(errno::TRY_AGAIN));
        }
        enqueue(c, futex);
    }
    Ok(if await_signal(c, futex, "a futex", patience)? { Ok(0) } else { Err(TIMED_OUT) })
}

fn wake(c: &mut Call, word: &Lane, most: usize) -> Step<usize> {
    match c.guest.resource(word) {
        Ok(futex) => signal(c, futex, most, true),
        // The thread that it is meant for may have gone on already, and freed the word.
        Err(Stop::Ub(_)) => Ok(0),
        Err(other) => Err(other),
    }
}
