//! POSIX's calls on file descriptors and file names.

use super::files::{self, Answer, Device};
use crate::host::call::{Call, at};
use crate::host::errno::{self, report};
use crate::host::function::{Function, function};
use crate::host::target::targets;
use crate::stop::{Step, Stop};

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "i open|open64(pi.)", |c| {
        let (name, flags) = (c.string(0)?, c.unsigned(1)?);
        on_files(c, |files| files.open(Some(&name), flags))
    }),
    function!(Program, "i close(i)", |c| c.unsigned(0).and_then(|number| on_files(c, |files| files.close(number)))),
    function!(Program, "z read(ipz); z __read_chk(ipzz)", read),
    function!(Program, "z write(ipz)", |c| {
        let size = c.unsigned(2)?;
        c.guest.read_any(c.lane(1), size).and_then(|bytes| write(c, &bytes))
    }),
    function!(Program, "z writev(ipi)", writev),
    function!(Program, "l lseek|lseek64(ili)", |c| {
        let (number, offset, whence) = (c.unsigned(0)?, c.signed(1)?, c.unsigned(2)?);
        on_files(c, |files| files.seek(number, offset, whence))
    }),
    function!(Program, "i isatty(i)", |c| errno::set(c, errno::NOT_A_TERMINAL)),
    function!(Program, "i fsync|fdatasync(i)", |c| {
        c.unsigned(0).and_then(|number| on_files(c, |files| files.get(number).map(|_| 0)))
    }),
    function!(Program, "i fcntl|fcntl64(ii.)", fcntl),
    function!(Program, "i fstat|fstat64(ip)", |c| {
        let number = c.unsigned(0)?;
        let device = c.state().files.get(number).map(|descriptor| descriptor.device);
        describe(c, device)
    }),
    function!(Program, "i stat|stat64|lstat|lstat64(pp)", |c| named(c).and_then(|device| describe(c, device))),
    function!(Program, "i statx(ipiip)", |c| report(c, Err(errno::NOT_IMPLEMENTED))),
    function!(Program, "i access(pi)", |c| named(c).and_then(|device| report(c, device.map(|_| 0)))),
    function!(Program, "i remove|unlink(p); i rename(pp)", |c| {
        let (old, new) = (c.string(0)?, (c.arguments.len() > 1).then(|| c.string(1)).transpose()?);
        on_files(c, |files| {
            let file = files.names.remove(&old).ok_or(errno::NO_SUCH_FILE)?;
            files.names.extend(new.map(|name| (name, file)));
            Ok(0)
        })
    }),
];

pub fn on_files(c: &mut Call, operation: impl FnOnce(&mut files::Files) -> Answer) -> Step<i64> {
    let answer = operation(&mut c.state().files);
    report(c, answer)
}

fn read(c: &mut Call) -> Step<i64> {
    let (number, size) = (c.unsigned(0)?, c.unsigned(2)?);
    c.fortify(3, size)?;
    if !c.state().files.get(number).is_ok_and(|descriptor| descriptor.is_readable()) {
        return report(c, Err(errno::BAD_DESCRIPTOR));
    }
    let bytes = files::read(c, number, |_| size as usize);
    c.guest.write(c.lane(1), &bytes).map(|()| bytes.len() as i64)
}

fn write(c: &mut Call, bytes: &[u8]) -> Step<i64> {
    let number = c.unsigned(0)?;
    files::write(c, number, bytes).and_then(|answer| report(c, answer))
}

fn writev(c: &mut Call) -> Step<i64> {
    let mut total = 0;
    for index in 0..c.signed(2)? {
        let (start, size) = (c.load_pointer(c.lane(1), index * 2)?, c.load_size(c.lane(1), index * 2 + 1)?);
        match c.guest.read_any(&start, size as u64).and_then(|bytes| write(c, &bytes))? {
            -1 => return Ok(-1),
            written => total += written,
        }
    }
    Ok(total)
}

fn fcntl(c: &mut Call) -> Step<i64> {
    let number = c.unsigned(0)?;
    match c.unsigned(1)? {
        // Close-on-exec means nothing where there is no `exec`.
        1 | 2 => on_files(c, |files| files.get(number).map(|_| 0)),
        3 => on_files(c, |files| Ok(files.get(number)?.flags)),
        command => Err(Stop::unsupported(format!("fcntl command {command}"))),
    }
}

fn named(c: &mut Call) -> Step<Answer<Device>> {
    let name = c.string(0)?;
    Ok(c.state().files.names.get(&name).map(|&file| Device::File(file)).ok_or(errno::NO_SUCH_FILE))
}

/// Fills a `struct stat` with a mode and a size.
fn describe(c: &mut Call, device: Answer<Device>) -> Step<i64> {
    const REGULAR_FILE: u64 = 0o100_644;
    const PIPE: u64 = 0o10_600;
    let size = match device {
        Ok(device) => c.state().files.size(device),
        Err(code) => return report(c, Err(code)),
    };
    let (length, mode_offset) = match c.guest.program() {
        program if targets(program, &["x86_64"]) => (144, 24),
        program if targets(program, &["aarch64", "riscv64"]) => (128, 16),
        _ => return Err(Stop::unsupported("`struct stat` of this target")),
    };
    c.zero(c.lane(1), length)?;
    c.store_int(&at(c.lane(1), mode_offset), 32, if size.is_some() { REGULAR_FILE } else { PIPE })?;
    c.store_int(&at(c.lane(1), 48), 64, size.unwrap_or(0)).map(|()| 0)
}
