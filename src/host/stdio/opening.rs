//! Opening, flushing and closing `FILE` streams.

use super::file::File;
use super::memory_stream;
use crate::host::call::Call;
use crate::host::errno::{self, Answer};
use crate::host::files::table::{Files, flag};
use crate::host::function::{Function, function};
use crate::memory::Lane;
use crate::stop::Step;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "p fopen|fopen64(pp)", |c| {
        let (path, flags) = (c.string(0)?, mode(c, 1)?);
        new_file(c, None, flags, |files| files.open(None, &path, flags, 0o666).inspect(|new| start(files, *new, flags)))
    }),
    function!(Program, "p freopen|freopen64(ppp)", reopen),
    function!(Program, "p fdopen(ip)", |c| {
        let (number, flags) = (c.unsigned(0)?, mode(c, 1)?);
        new_file(c, None, flags, |files| {
            let opening = files.get(number)?;
            if ![flag::READ_WRITE, flags & flag::ACCESS].contains(&(opening.flags & flag::ACCESS)) {
                return Err(errno::INVALID);
            }
            if flags & !opening.flags & flag::APPEND != 0 {
                opening.flags |= flag::APPEND;
                start(files, number, flags);
            }
            Ok(number)
        })
    }),
    function!(Program, "p tmpfile|tmpfile64()", |c| {
        new_file(c, None, flag::READ_WRITE, |files| files.open_unnamed(flag::READ_WRITE))
    }),
    function!(Program, "p fmemopen(pzp)", |c| mode(c, 2).and_then(|flags| memory_stream::fixed(c, flags))),
    function!(Program, "p open_memstream(pp)", memory_stream::growing),
    function!(Program, "i fflush|fflush_unlocked(p)", |c| match c.non_null(0)? {
        Some(_) => File::at(c, 0).and_then(|file| memory_stream::flush(c, file.number)),
        None => memory_stream::flush_all(c),
    }),
    function!(Program, "i fclose(p)", close),
];

/// The flags of `open` for the mode at `index`.
fn mode(c: &mut Call, index: usize) -> Step<u64> {
    let mode = c.string(index)?;
    let (access, creation) = match mode.first() {
        Some(b'r') => (0, 0),
        Some(b'w') => (flag::WRITE_ONLY, flag::CREATE | flag::TRUNCATE),
        Some(b'a') => (flag::WRITE_ONLY, flag::CREATE | flag::APPEND),
        _ => {
            let fault = format_args!("is \"{}\", and a mode starts with r, w or a", mode.escape_ascii());
            return Err(c.misuse(Some(index), fault));
        }
    };
    let given = |letter: u8, flags: u64| if mode.contains(&letter) { flags } else { 0 };
    let access = if mode.contains(&b'+') { flag::READ_WRITE } else { access };
    Ok(access | creation | given(b'x', flag::EXCLUSIVE) | given(b'e', flag::CLOSE_ON_EXEC))
}

/// A stream on the descriptor that `open` gives, in `object` or else in a new one.
fn new_file(
    c: &mut Call,
    object: Option<&Lane>,
    flags: u64,
    open: impl FnOnce(&mut Files) -> Answer,
) -> Step<Option<Lane>> {
    let Ok(number) = u64::try_from(c.on_files(open)?) else { return Ok(None) };
    File::attach(c, object, number, flags).map(Some)
}

/// A stream that only appends starts at the end.
fn start(files: &mut Files, number: u64, flags: u64) {
    if flags & (flag::APPEND | flag::ACCESS) == flag::APPEND | flag::WRITE_ONLY {
        // A pipe has no end to go to.
        _ = files.seek(number, 0, 2);
    }
}

/// The stream keeps its descriptor. With no path, it keeps its file too.
fn reopen(c: &mut Call) -> Step<Option<Lane>> {
    let (path, flags, old) = (c.non_null(0)?.map(|_| c.string(0)).transpose()?, mode(c, 1)?, File::at(c, 2)?.number);
    new_file(c, Some(c.lane(2)), flags, |files| {
        let new = match path {
            Some(path) => files.open(None, &path, flags, 0o666),
            None => files.get(old).map(|opening| opening.node).and_then(|node| files.attach(node, flags)),
        };
        match new.inspect(|new| start(files, *new, flags)).inspect_err(|_| _ = files.close(old))? {
            new if new == old => Ok(old),
            new => files.replace(new, old).and(files.close(new)).and(Ok(old)),
        }
    })
}

fn close(c: &mut Call) -> Step<i64> {
    let file = File::at(c, 0)?;
    let flushed = memory_stream::close(c, file.number)?;
    file.detach(c)?;
    if c.guest.symbol_at(c.lane(0)).is_none() {
        c.guest.free_own(c.lane(0))?;
    }
    Ok(c.on_files(|files| files.close(file.number))? | flushed)
}
