//! What a runtime asks of Linux as it starts. The process has one thread, and no signal ever arrives.

use super::call::{Call, MALLOC, at};
use super::function::{Function, function};
use super::target::targets;
use super::{errno, process, time};
use crate::memory::{Lane, ObjectKind};
use crate::stop::{Step, Stop};

const PAGE: u64 = 4096;
const PROCESS_ID: i64 = 1000;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "i getpid|gettid(); w pthread_self()", |_| Ok(PROCESS_ID)),
    function!(Program, "l sysconf(i)", sysconf),
    function!(Program, "i getpagesize()", |_| Ok(PAGE)),
    function!(Program, "l syscall(l.)", syscall),
    function!(Program, "w signal(iw); z getauxval(z); i sched_yield(); i mprotect|madvise(pzi)", |_| Ok(())),
    function!(Program, "i pthread_mutex_lock|pthread_mutex_unlock|pthread_mutex_destroy(p)", |_| Ok(())),
    function!(Program, "i pthread_mutex_init(pp)", |_| Ok(())),
    function!(Program, "i sigaction(ipp)", |c| c.non_null(2)?.map_or(Ok(()), |old| c.zero(old, 140))),
    function!(Program, "i sigaltstack(pp)", |c| {
        c.non_null(1)?.map_or(Ok(()), |old| c.zero(old, u64::from(c.pointer_width() / 8) * 3))
    }),
    function!(Program, "i pthread_getattr_np(wp)", |_| Ok(errno::NOT_IMPLEMENTED)),
    // A backtrace has no frames, and so ends at once.
    function!(Program, "i _Unwind_Backtrace(pp)", |_| Ok(5)),
    function!(Program, "i poll(pzi)", poll),
    function!(Program, "p mmap|mmap64(pziiil)", mmap),
    function!(Program, "i munmap(pz)", munmap),
    function!(Program, "p getcwd(pz)", |c| match c.non_null(0)? {
        Some(buffer) => c.write_string(buffer, b"/").map(|()| buffer.clone()),
        None => c.new_string(MALLOC, b"/"),
    }),
    function!(Program, "p setlocale(ip)", |c| {
        let is_ours = c.non_null(1)?.is_none() || matches!(&c.string(1)?[..], b"" | b"C" | b"POSIX");
        is_ours.then(|| c.new_string(ObjectKind::Static, b"C")).transpose()
    }),
    function!(Program, "p getenv|secure_getenv(p)", |c| {
        let name = c.string(0)?;
        Ok(c.state().environment.get(&name).map(|entry| at(entry, name.len() as u64 + 1)))
    }),
    function!(Program, "i setenv(ppi); i unsetenv(p)", set_variable),
];

fn sysconf(c: &mut Call) -> Step<i64> {
    let answer = match c.signed(0)? {
        30 => Ok(PAGE),
        // The processors, configured and online.
        83 | 84 => Ok(1),
        _ => Err(errno::INVALID),
    };
    errno::report(c, answer)
}

fn syscall(c: &mut Call) -> Step<i64> {
    const FUTEX_WAKE: u64 = 1;
    let [gettid, futex, getrandom, statx] =
        if targets(c.guest.program(), &["aarch64", "riscv64"]) { [178, 98, 278, 291] } else { [186, 202, 318, 332] };
    match c.unsigned(0)? {
        number if number == gettid => Ok(PROCESS_ID),
        number if number == futex && c.unsigned(2)? & 0x7f == FUTEX_WAKE => Ok(0),
        number if number == getrandom && c.variable(1)?.width() == c.pointer_width() => {
            Ok(time::fill_with_entropy(c, 1)? as i64)
        }
        number if number == statx => errno::report(c, Err(errno::NOT_IMPLEMENTED)),
        number => Err(Stop::unsupported(format!("system call {number}"))),
    }
}

/// Every descriptor is ready for whatever is asked.
fn poll(c: &mut Call) -> Step<u64> {
    let mut ready = 0;
    for index in 0..c.unsigned(1)? {
        let events = at(c.lane(0), index * 8 + 4);
        let wanted = c.load_int(&events, 16)?;
        c.store_int(&at(&events, 2), 16, wanted as u64)?;
        ready += u64::from(wanted != 0);
    }
    Ok(ready)
}

fn mmap(c: &mut Call) -> Step<Lane> {
    const FIXED: u64 = 0x10;
    const ANONYMOUS: u64 = 0x20;
    if c.unsigned(3)? & (FIXED | ANONYMOUS) != ANONYMOUS {
        return Err(Stop::unsupported("mmap of a file or at a fixed address"));
    }
    let size = c.unsigned(1)?.div_ceil(PAGE).saturating_mul(PAGE);
    c.guest.allocate(MALLOC, size, PAGE, true)
}

fn munmap(c: &mut Call) -> Step {
    if c.guest.allocation_size(c.lane(0), MALLOC)? / PAGE != c.unsigned(1)?.div_ceil(PAGE) {
        return Err(Stop::unsupported("munmap of a part of a mapping"));
    }
    c.guest.free(c.lane(0), MALLOC)
}

/// The environment starts empty.
fn set_variable(c: &mut Call) -> Step<i64> {
    let name = c.string(0)?;
    if name.is_empty() || name.contains(&b'=') {
        return errno::report(c, Err(errno::INVALID));
    }
    match c.optional(2)? {
        None => drop(c.state().environment.remove(&name)),
        Some(0) if c.state().environment.contains_key(&name) => {}
        Some(_) => {
            let text = [&name[..], b"=", &c.string(1)?].concat();
            let entry = c.new_string(ObjectKind::Static, &text)?;
            c.state().environment.insert(name, entry);
        }
    }
    if let Some(environ) = c.guest.program().named("environ") {
        let entries: Vec<_> = c.state().environment.values().cloned().collect();
        let (environ, array) = (c.guest.symbol_address(environ)?, process::string_array(c, &entries)?);
        c.store_pointer(&environ, 0, &array)?;
    }
    Ok(0)
}
