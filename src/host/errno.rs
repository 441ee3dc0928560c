//! `errno`, with Linux's numbers.

use super::call::Call;
use super::function::{Function, function};
use super::messages::{error as message, is_error};
use crate::caveat::Caveat;
use crate::rules::Ub;
use crate::stop::{Step, Stop};

pub const NOT_PERMITTED: i64 = 1;
pub const NO_SUCH_FILE: i64 = 2;
pub const NO_SUCH_PROCESS: i64 = 3;
pub const BAD_DESCRIPTOR: i64 = 9;
pub const TRY_AGAIN: i64 = 11;
pub const NO_MEMORY: i64 = 12;
pub const NO_ACCESS: i64 = 13;
pub const BUSY: i64 = 16;
pub const EXISTS: i64 = 17;
pub const NO_SUCH_DEVICE: i64 = 19;
pub const NOT_A_DIRECTORY: i64 = 20;
pub const IS_A_DIRECTORY: i64 = 21;
pub const INVALID: i64 = 22;
pub const TOO_MANY_FILES: i64 = 24;
pub const NOT_A_TERMINAL: i64 = 25;
pub const NO_SPACE: i64 = 28;
pub const ILLEGAL_SEEK: i64 = 29;
pub const DOMAIN: i64 = 33;
pub const RANGE: i64 = 34;
pub const NAME_TOO_LONG: i64 = 36;
pub const NOT_IMPLEMENTED: i64 = 38;
pub const NOT_EMPTY: i64 = 39;
pub const TOO_MANY_LINKS: i64 = 40;
pub const OVERFLOW: i64 = 75;
pub const BAD_ENCODING: i64 = 84;

/// A value, or a number for `errno`.
pub type Answer<T = u64> = Result<T, i64>;

/// The embedded IR defines it if the program can read it.
pub const VARIABLE: &str = "__mayhap_errno";

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "p strerror(i)", |c| c.signed(0).and_then(|code| c.own_string(message(code).as_bytes()))),
    function!(Program, "i __xpg_strerror_r(ipz)", |c| {
        let (code, room) = (c.signed(0)?, c.unsigned(2)?);
        c.write_truncated(c.lane(1), message(code).as_bytes(), room)?;
        Ok(if !is_error(code) {
            INVALID
        } else if message(code).len() as u64 >= room {
            RANGE
        } else {
            0
        })
    }),
    function!(Program, "p strerror_r(ipz)", |c| match (c.signed(0)?, c.unsigned(2)?) {
        (code, _) if is_error(code) => c.own_string(message(code).as_bytes()),
        (code, room) => c.write_truncated(c.lane(1), message(code).as_bytes(), room).map(|()| c.lane(1).clone()),
    }),
];

/// Whether the program could tell that `errno` was set.
fn is_visible(c: &Call) -> bool {
    !c.guest.has_world() && c.guest.program().named(VARIABLE).is_some()
}

/// Whether [`set`] would have any effect on a program.
pub fn matters(c: &Call) -> bool {
    is_visible(c) || c.guest.forbids_errno()
}

pub fn set(c: &mut Call, code: i64) -> Step {
    if c.guest.forbids_errno() {
        return Err(Stop::Ub(Ub::MemoryEffects));
    }
    if !is_visible(c) {
        c.state().unseen_errno = code;
        return Ok(());
    }
    if !c.guest.expects_errno() {
        c.guest.note(Caveat::LibraryVaries);
    }
    let (variable, code) = (c.global(VARIABLE)?, code as i32);
    c.guest.write_own(&variable, &if c.guest.program().big_endian() { code.to_be_bytes() } else { code.to_le_bytes() })
}

/// For `%m`, which needs it even where the program cannot read it.
pub fn get(c: &mut Call) -> Step<i64> {
    if is_visible(c) { c.global(VARIABLE).and_then(|own| c.load_int(&own, 32)) } else { Ok(c.state().unseen_errno) }
}

/// The result of a function that reports an error as -1 and `errno`.
pub fn report(c: &mut Call, result: Answer) -> Step<i64> {
    result.map_or_else(|code| set(c, code).map(|()| -1), |value| Ok(value as i64))
}
