//! POSIX's calls on file descriptors.

use super::names::start;
use super::table::flag;
use super::transfer;
use super::tree::{Content, LastLink, NodeId};
use crate::host::call::{Call, at};
use crate::host::errno::{self, Answer, report};
use crate::host::function::{Function, function};
use crate::host::target::targets;
use crate::memory::Lane;
use crate::stop::{Step, Stop};

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "i open|open64(pi.); i __open_2|__open64_2(pi)", |c| open(c, None, 0)),
    function!(Program, "i openat|openat64(ipi.)", |c| start(c, 0).and_then(|start| open(c, start, 1))),
    function!(Program, "i creat|creat64(pi)", |c| {
        let (path, permissions) = (c.string(0)?, c.unsigned(1)?);
        c.on_files(|files| files.open(None, &path, flag::WRITE_ONLY | flag::CREATE | flag::TRUNCATE, permissions))
    }),
    function!(Program, "i close(i)", |c| c.unsigned(0).and_then(|number| c.on_files(|files| files.close(number)))),
    function!(Program, "i dup(i)", |c| {
        c.unsigned(0).and_then(|number| c.on_files(|files| files.duplicate(number, 0, false)))
    }),
    function!(Program, "i dup2(ii)", |c| {
        let (number, target) = (c.unsigned(0)?, c.unsigned(1)?);
        c.on_files(|files| files.replace(number, target))
    }),
    function!(Program, "i pipe(p); i pipe2(pi)", pipe),
    function!(Program, "z read(ipz); z __read_chk(ipzz)", |c| {
        let size = c.unsigned(2)?;
        c.fortify(3, size).and_then(|()| read(c, c.lane(1), size))
    }),
    function!(Program, "z write(ipz)", |c| c.unsigned(2).and_then(|size| write(c, c.lane(1), size))),
    function!(Program, "z pread|pread64(ipzl)", |c| at_offset(c, read)),
    function!(Program, "z pwrite|pwrite64(ipzl)", |c| at_offset(c, write)),
    function!(Program, "z readv(ipi)", |c| in_pieces(c, read)),
    function!(Program, "z writev(ipi)", |c| in_pieces(c, write)),
    function!(Program, "l lseek|lseek64(ili)", |c| {
        let (number, offset, whence) = (c.unsigned(0)?, c.signed(1)?, c.unsigned(2)?);
        c.on_files(|files| files.seek(number, offset, whence))
    }),
    function!(Program, "i ftruncate|ftruncate64(il)", |c| {
        let number = c.unsigned(0)?;
        let opening = c.files().get(number);
        let node = opening.and_then(|own| if own.is_writable() { Ok(own.node) } else { Err(errno::INVALID) });
        truncate(c, node)
    }),
    function!(Program, "i truncate|truncate64(pl)", |c| {
        let path = c.string(0)?;
        let node = c.files().find(None, &path, LastLink::Follow);
        truncate(c, node)
    }),
    function!(Program, "i isatty(i)", |c| as_terminal(c).map(drop)),
    function!(Program, "i tcgetattr(ip)", as_terminal),
    function!(Program, "i ioctl(il.)", |c| match c.unsigned(1)? {
        // The settings and the size of a terminal.
        0x5401 | 0x5413 => as_terminal(c),
        request => Err(Stop::unsupported(format!("ioctl request {request:#x}"))),
    }),
    function!(Program, "i fsync|fdatasync(i)", |c| {
        let number = c.unsigned(0)?;
        c.on_files(|files| if files.content(number)?.is_pipe() { Err(errno::INVALID) } else { Ok(0) })
    }),
    // There is no other process to hold the lock.
    function!(Program, "i flock(ii)", |c| c
        .unsigned(0)
        .and_then(|number| c.on_files(|files| files.get(number).and(Ok(0))))),
    // Their callers fall back on `read` and `write`.
    function!(Program, "z copy_file_range(ipipzi); z sendfile|sendfile64(iipz)", |c| report(
        c,
        Err(errno::NOT_IMPLEMENTED)
    )),
    function!(Program, "i fcntl|fcntl64(ii.)", fcntl),
    function!(Program, "i poll(pzi)", poll),
];

/// The path is the argument at `first`.
fn open(c: &mut Call, start: Option<u64>, first: usize) -> Step<i64> {
    let (path, mut flags) = (c.string(first)?, c.unsigned(first + 1)?);
    if targets(c.guest.program(), &["aarch64", "arm", "thumb", "powerpc", "ppc"]) {
        // There `O_DIRECTORY` and `O_NOFOLLOW` lie two bits lower.
        flags = flags & !0o740_000 | (flags & 0o140_000) << 2;
    }
    let permissions = if flags & flag::CREATE == 0 { 0 } else { c.unsigned(first + 2)? };
    c.on_files(|files| files.open(start, &path, flags, permissions))
}

fn pipe(c: &mut Call) -> Step<i64> {
    let (flags, files) = (c.optional(1)?.unwrap_or(0), c.files());
    let node = files.tree.add(Content::Pipe(Default::default()), 0o600);
    for (offset, access) in [(0, 0), (4, flag::WRITE_ONLY)] {
        match c.on_files(|files| files.attach(node, flags | access))? {
            -1 => return Ok(-1),
            number => c.store_int(&at(c.lane(0), offset), 32, number as u64)?,
        }
    }
    Ok(0)
}

type Transfer = fn(&mut Call, &Lane, u64) -> Step<i64>;

fn read(c: &mut Call, buffer: &Lane, size: u64) -> Step<i64> {
    let number = c.unsigned(0)?;
    match transfer::read(c, number, size as usize)? {
        Ok(bytes) => c.guest.write(buffer, &bytes).map(|()| bytes.len() as i64),
        Err(code) => report(c, Err(code)),
    }
}

fn write(c: &mut Call, buffer: &Lane, size: u64) -> Step<i64> {
    let (number, bytes) = (c.unsigned(0)?, c.guest.read_any(buffer, size)?);
    transfer::write(c, number, &bytes).and_then(|answer| report(c, answer))
}

/// The position stays where it was.
fn at_offset(c: &mut Call, transfer: Transfer) -> Step<i64> {
    let (number, size, offset) = (c.unsigned(0)?, c.unsigned(2)?, c.signed(3)?);
    let position = c.on_files(|files| {
        let position = files.seek(number, 0, 1)?;
        files.seek(number, offset, 0).map(|_| position)
    })?;
    if position < 0 {
        return Ok(-1);
    }
    let count = transfer(c, c.lane(1), size)?;
    c.on_files(|files| files.seek(number, position, 0)).map(|_| count)
}

fn in_pieces(c: &mut Call, transfer: Transfer) -> Step<i64> {
    let mut total = 0;
    for index in 0..c.signed(2)? {
        let (start, size) = (c.load_pointer(c.lane(1), index * 2)?, c.load_size(c.lane(1), index * 2 + 1)?);
        match transfer(c, &start, size as u64)? {
            -1 => return Ok(-1),
            count if count < size => return Ok(total + count),
            count => total += count,
        }
    }
    Ok(total)
}

fn truncate(c: &mut Call, node: Answer<NodeId>) -> Step<i64> {
    let (size, files) = (c.signed(1)?, c.files());
    let answer = match node {
        _ if size < 0 => Err(errno::INVALID),
        Err(code) => Err(code),
        Ok(node) if files.tree[node].content.is_directory() => Err(errno::IS_A_DIRECTORY),
        Ok(node) if files.tree[node].content.is_file() => Ok(files.resized(node, size as u64).map(|_| 0)?),
        Ok(_) => Err(errno::INVALID),
    };
    report(c, answer)
}

/// No descriptor is a terminal.
fn as_terminal(c: &mut Call) -> Step<i64> {
    c.unsigned(0).and_then(|number| c.on_files(|files| files.get(number).and(Err(errno::NOT_A_TERMINAL))))
}

fn fcntl(c: &mut Call) -> Step<i64> {
    const DUPLICATE: u64 = 0;
    const GET_CLOSING: u64 = 1;
    const SET_CLOSING: u64 = 2;
    const GET_FLAGS: u64 = 3;
    const SET_FLAGS: u64 = 4;
    const GET_LOCK: u64 = 5;
    const SET_LOCK: u64 = 6;
    const WAIT_FOR_LOCK: u64 = 7;
    const DUPLICATE_CLOSING: u64 = 1030;
    const UNLOCKED: u64 = 2;
    const CHANGEABLE: u64 = flag::APPEND | flag::NO_WAIT;
    let number = c.unsigned(0)?;
    match c.unsigned(1)? {
        command @ (DUPLICATE | DUPLICATE_CLOSING) => {
            c.unsigned(2).and_then(|lowest| c.on_files(|files| files.duplicate(number, lowest, command != DUPLICATE)))
        }
        GET_CLOSING => c.on_files(|files| Ok(files.descriptor(number)?.closes_on_exec.into())),
        SET_CLOSING => {
            let closes = c.unsigned(2)? & 1 != 0;
            c.on_files(|files| files.descriptor(number).map(|own| own.closes_on_exec = closes).map(|()| 0))
        }
        GET_FLAGS => c.on_files(|files| Ok(files.get(number)?.flags)),
        SET_FLAGS => {
            let new = c.unsigned(2)? & CHANGEABLE;
            c.on_files(|files| files.get(number).map(|own| own.flags = own.flags & !CHANGEABLE | new).map(|()| 0))
        }
        // There is no other process to hold a lock.
        command @ (GET_LOCK | SET_LOCK | WAIT_FOR_LOCK) => {
            if command == GET_LOCK {
                c.variable(2).and_then(|lock| c.store_int(lock, 16, UNLOCKED))?;
            }
            c.on_files(|files| files.get(number).map(|_| 0))
        }
        command => Err(Stop::unsupported(format!("fcntl command {command}"))),
    }
}

/// Only an empty pipe is not ready: standard input counts as a file that is all there.
fn poll(c: &mut Call) -> Step<u64> {
    const READABLE: u64 = 1;
    const WRITABLE: u64 = 4;
    const HUNG_UP: u64 = 0x10;
    const NOT_OPEN: u64 = 0x20;
    let mut ready = 0;
    for index in 0..c.unsigned(1)? {
        let entry = at(c.lane(0), index * 8);
        let (number, wanted) = (c.load_int(&entry, 32)?, c.load_int(&at(&entry, 4), 16)? as u64);
        let files = c.files();
        let events = match files.get(number as u64).cloned() {
            _ if number < 0 => 0,
            Err(_) => NOT_OPEN,
            Ok(opening) => match &files.tree[opening.node].content {
                pipe if pipe.is_pipe() && opening.is_writable() => wanted & WRITABLE,
                Content::Pipe(bytes) => {
                    let is_ended = !files.openings_of(opening.node).any(|own| own.is_writable());
                    wanted & (READABLE * u64::from(!bytes.is_empty())) | (HUNG_UP * u64::from(is_ended))
                }
                _ => wanted & (READABLE | WRITABLE),
            },
        };
        c.store_int(&at(&entry, 6), 16, events)?;
        ready += u64::from(events != 0);
    }
    if ready == 0 && c.signed(2)? < 0 { Err(Stop::unsupported("a `poll` that waits")) } else { Ok(ready) }
}
