//! What a runtime asks of Linux as it starts.

use super::call::{Call, MALLOC};
use super::function::{Function, function};
use super::system::PAGE;
use super::target::targets;
use super::{errno, threads, time};
use crate::memory::Lane;
use crate::stop::{Step, Stop};

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "l syscall(l.)", syscall),
    function!(Program, "z getauxval(z); i mprotect|madvise(pzi)", |_| Ok(())),
    function!(Program, "i sigaltstack(pp)", |c| {
        c.non_null(1)?.map_or(Ok(()), |old| c.zero(old, u64::from(c.pointer_width() / 8) * 3))
    }),
    function!(Program, "i pthread_getattr_np(wp)", |_| Ok(errno::NOT_IMPLEMENTED)),
    // A backtrace has no frames, and so ends at once.
    function!(Program, "i _Unwind_Backtrace(pp)", |_| Ok(5)),
    function!(Program, "p mmap|mmap64(pziiil)", mmap),
    function!(Program, "i munmap(pz)", munmap),
];

fn syscall(c: &mut Call) -> Step<i64> {
    let [gettid, futex, getrandom, statx] =
        if targets(c.guest.program(), &["aarch64", "riscv64"]) { [178, 98, 278, 291] } else { [186, 202, 318, 332] };
    match c.unsigned(0)? {
        number if number == gettid => Ok(threads::life::number(c.guest.current_thread()) as i64),
        number if number == futex => threads::futex::call(c),
        number if number == getrandom && c.variable(1)?.width() == c.pointer_width() => {
            Ok(time::fill_with_entropy(c, 1)? as i64)
        }
        number if number == statx => errno::report(c, Err(errno::NOT_IMPLEMENTED)),
        number => Err(Stop::unsupported(format!("system call {number}"))),
    }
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
