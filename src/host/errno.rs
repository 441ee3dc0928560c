//! `errno`, with Linux's numbers and glibc's messages.

use super::call::Call;
use super::function::{Function, function};
use super::guest::Stream;
use crate::memory::{Lane, ObjectKind};
use crate::stop::Step;

pub const NO_SUCH_FILE: i64 = 2;
pub const BAD_DESCRIPTOR: i64 = 9;
pub const NO_MEMORY: i64 = 12;
pub const EXISTS: i64 = 17;
pub const INVALID: i64 = 22;
pub const TOO_MANY_FILES: i64 = 24;
pub const NOT_A_TERMINAL: i64 = 25;
pub const ILLEGAL_SEEK: i64 = 29;
pub const DOMAIN: i64 = 33;
pub const RANGE: i64 = 34;
pub const NOT_IMPLEMENTED: i64 = 38;

/// The embedded IR defines it if the program can read it.
const VARIABLE: &str = "__mayhap_errno";

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "p strerror(i)", strerror),
    function!(Program, "i __xpg_strerror_r(ipz)", |c| {
        let (text, room) = (message(c.signed(0)?), c.unsigned(2)?);
        c.write_truncated(c.lane(1), text.as_bytes(), room)?;
        Ok(if text.len() as u64 >= room { RANGE } else { 0 })
    }),
    function!(Program, "v __mayhap_perror(pi)", perror),
];

/// Whether the program could tell that `errno` was set.
pub fn is_visible(c: &Call) -> bool {
    !c.guest.has_world() && c.guest.program().named(VARIABLE).is_some()
}

pub fn set(c: &mut Call, code: i64) -> Step {
    if !is_visible(c) {
        return Ok(());
    }
    let (variable, code) = (c.global(VARIABLE)?, code as i32);
    c.guest.write_own(&variable, &if c.guest.program().big_endian() { code.to_be_bytes() } else { code.to_le_bytes() })
}

/// The result of a function that reports an error as -1 and `errno`.
pub fn report(c: &mut Call, result: Result<u64, i64>) -> Step<i64> {
    result.map_or_else(|code| set(c, code).map(|()| -1), |value| Ok(value as i64))
}

fn message(code: i64) -> String {
    let text = match code {
        0 => "Success",
        1 => "Operation not permitted",
        NO_SUCH_FILE => "No such file or directory",
        4 => "Interrupted system call",
        5 => "Input/output error",
        BAD_DESCRIPTOR => "Bad file descriptor",
        11 => "Resource temporarily unavailable",
        NO_MEMORY => "Cannot allocate memory",
        13 => "Permission denied",
        14 => "Bad address",
        EXISTS => "File exists",
        20 => "Not a directory",
        21 => "Is a directory",
        INVALID => "Invalid argument",
        TOO_MANY_FILES => "Too many open files",
        NOT_A_TERMINAL => "Inappropriate ioctl for device",
        28 => "No space left on device",
        ILLEGAL_SEEK => "Illegal seek",
        32 => "Broken pipe",
        DOMAIN => "Numerical argument out of domain",
        RANGE => "Numerical result out of range",
        NOT_IMPLEMENTED => "Function not implemented",
        _ => return format!("Unknown error {code}"),
    };
    text.into()
}

fn strerror(c: &mut Call) -> Step<Lane> {
    let code = c.signed(0)?;
    if let Some(known) = c.state().error_messages.get(&code) {
        return Ok(known.clone());
    }
    let text = c.new_string(ObjectKind::Static, message(code).as_bytes())?;
    c.state().error_messages.insert(code, text.clone());
    Ok(text)
}

fn perror(c: &mut Call) -> Step {
    let mut line = if c.non_null(0)?.is_some() { c.string(0)? } else { Vec::new() };
    if !line.is_empty() {
        line.extend(b": ");
    }
    line.extend(message(c.signed(1)?).bytes().chain([b'\n']));
    c.guest.output(Stream::Stderr, &line)
}
