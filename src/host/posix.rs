//! What a runtime asks of Linux as it starts.

use super::call::Call;
use super::function::{Function, function};
use super::target::targets;
use super::{errno, threads, time};
use crate::stop::{Step, Stop};

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "l syscall(l.)", syscall),
    function!(Program, "z getauxval(z)", |_| Ok(())),
    function!(Program, "i sigaltstack(pp)", |c| {
        c.non_null(1)?.map_or(Ok(()), |old| c.zero(old, u64::from(c.pointer_width() / 8) * 3))
    }),
    function!(Program, "i pthread_getattr_np(wp)", |_| Ok(errno::NOT_IMPLEMENTED)),
    // A backtrace has no frames, and so ends at once.
    function!(Program, "i _Unwind_Backtrace(pp)", |_| Ok(5)),
];

fn syscall(c: &mut Call) -> Step<i64> {
    let [gettid, futex, getrandom, statx, copy_range] = if targets(c.guest.program(), &["aarch64", "riscv64"]) {
        [178, 98, 278, 291, 285]
    } else {
        [186, 202, 318, 332, 326]
    };
    match c.unsigned(0)? {
        number if number == gettid => Ok(threads::life::number(c.guest.current_thread()) as i64),
        number if number == futex => threads::futex::call(c),
        number if number == getrandom && c.variable(1)?.width() == c.pointer_width() => {
            Ok(time::fill_with_entropy(c, 1)? as i64)
        }
        // Their callers have other ways.
        number if number == statx || number == copy_range => errno::report(c, Err(errno::NOT_IMPLEMENTED)),
        number => Err(Stop::unsupported(format!("system call {number}"))),
    }
}
