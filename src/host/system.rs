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
    function!(Program, "l sysconf|__sysconf(i)", sysconf),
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

/// By glibc's numbers, with the names that follow `_SC_`.
const CONFIGURATION: &[(i64, u64)] = &[
    (0, 2 << 20),                // ARG_MAX
    (2, TICKS_IN_A_SECOND),      // CLK_TCK
    (4, MAX_DESCRIPTORS as u64), // OPEN_MAX
    (29, 200_809),               // VERSION
    (30, PAGE),                  // PAGESIZE
    (43, 2048),                  // LINE_MAX
    (60, 1024),                  // IOV_MAX
    (69, 1024),                  // GETGR_R_SIZE_MAX
    (70, 1024),                  // GETPW_R_SIZE_MAX
    (75, 16 << 10),              // THREAD_STACK_MIN
    (83, 1),                     // NPROCESSORS_CONF
    (84, 1),                     // NPROCESSORS_ONLN
    (85, 1 << 20),               // PHYS_PAGES
    (86, 1 << 20),               // AVPHYS_PAGES
    (149, 200_809),              // MONOTONIC_CLOCK
    (180, 64),                   // HOST_NAME_MAX
    (190, 64),                   // LEVEL1_DCACHE_LINESIZE
    (249, 2048),                 // MINSIGSTKSZ
    (250, 8192),                 // SIGSTKSZ
];

fn sysconf(c: &mut Call) -> Step<i64> {
    const LAST: i64 = 250;
    let wanted = c.signed(0)?;
    match CONFIGURATION.iter().find(|(number, _)| *number == wanted) {
        Some((_, value)) => Ok(*value as i64),
        None if (0..=LAST).contains(&wanted) => Err(Stop::unsupported(format!("sysconf item {wanted}"))),
        None => report(c, Err(errno::INVALID)),
    }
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
