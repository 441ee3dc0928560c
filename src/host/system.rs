//! What a process can learn of itself and of its machine, which is the same in every run.

use super::call::{Call, at};
use super::errno::{self, report};
use super::files::table::MAX_DESCRIPTORS;
use super::function::{Function, function};
use super::time;
use crate::stop::{Step, Stop};

pub const PAGE: u64 = 4096;
pub const PROCESS_ID: i64 = 1000;
const HOST_NAME: &str = "localhost";
const TICKS_IN_A_SECOND: u64 = 100;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "i getpid()", |_| Ok(PROCESS_ID)),
    function!(Program, "i getppid()", |_| Ok(1)),
    function!(Program, "i getuid|geteuid|getgid|getegid()", |_| Ok(0)),
    function!(Program, "i getpagesize()", |_| Ok(PAGE)),
    function!(Program, "l sysconf(i)", sysconf),
    function!(Program, "i getrusage(ip)", usage),
    function!(Program, "l times(p)", |c| {
        let ticks = time::elapsed(c) / (time::SECOND / TICKS_IN_A_SECOND);
        if let Some(times) = c.non_null(0)? {
            (0..).zip([ticks, 0, 0, 0]).try_for_each(|(field, value)| c.store_size(times, field, value))?;
        }
        Ok(ticks)
    }),
    function!(Program, "i getrlimit|getrlimit64(ip)", limit),
    function!(Program, "i gethostname(pz)", |c| match c.unsigned(1)? {
        room if room > HOST_NAME.len() as u64 => c.write_string(c.lane(0), HOST_NAME.as_bytes()).map(|()| 0),
        _ => report(c, Err(errno::NAME_TOO_LONG)),
    }),
    function!(Program, "i uname(p)", |c| {
        const FIELD: usize = 65;
        let triple = c.guest.program().main_module().triple.clone().unwrap_or_default();
        let fields = ["Linux", HOST_NAME, "6.1.0", "#1", triple.split('-').next().unwrap_or_default(), "(none)"];
        let mut places = (0..).step_by(FIELD).zip(fields);
        places.try_for_each(|(offset, text)| c.write_truncated(&at(c.lane(0), offset), text.as_bytes(), FIELD as u64))
    }),
];

fn sysconf(c: &mut Call) -> Step<i64> {
    let answer = match c.signed(0)? {
        2 => Ok(TICKS_IN_A_SECOND),
        4 => Ok(MAX_DESCRIPTORS as u64),
        30 => Ok(PAGE),
        // The processors, configured and online.
        83 | 84 => Ok(1),
        // The pages of memory, in all and free.
        85 | 86 => Ok(1 << 20),
        _ => Err(errno::INVALID),
    };
    report(c, answer)
}

/// A `struct rusage` is 18 words. All time is the user's, and nothing else is counted.
fn usage(c: &mut Call) -> Step<i64> {
    const CHILDREN: i64 = -1;
    let nanoseconds = match c.signed(0)? {
        CHILDREN => 0,
        0 | 1 => time::elapsed(c),
        _ => return report(c, Err(errno::INVALID)),
    };
    c.zero(c.lane(1), 18 * u64::from(c.pointer_width() / 8))?;
    c.store_size(c.lane(1), 0, nanoseconds / time::SECOND)?;
    c.store_size(c.lane(1), 1, nanoseconds % time::SECOND / 1000).map(|()| 0)
}

fn limit(c: &mut Call) -> Step<i64> {
    const STACK: u64 = 3;
    const DESCRIPTORS: u64 = 7;
    if c.pointer_width() != 64 {
        return Err(Stop::unsupported("`struct rlimit` of this target"));
    }
    let (soft, hard) = match c.unsigned(0)? {
        STACK => (8 << 20, u64::MAX),
        DESCRIPTORS => (MAX_DESCRIPTORS as u64, MAX_DESCRIPTORS as u64),
        ..16 => (u64::MAX, u64::MAX),
        _ => return report(c, Err(errno::INVALID)),
    };
    c.store_size(c.lane(1), 0, soft).and_then(|()| c.store_size(c.lane(1), 1, hard)).map(|()| 0)
}
