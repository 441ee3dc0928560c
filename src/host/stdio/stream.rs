//! Reading, writing and seeking in `FILE` streams.

use super::file::{AT_END, EOF, FAILED, File, STDOUT};
use crate::domain::Term;
use crate::host::allocation::{product, reallocate};
use crate::host::call::Call;
use crate::host::files::transfer;
use crate::host::function::{Function, function};
use crate::host::{errno, messages};
use crate::memory::Lane;
use crate::stop::Step;

pub static FUNCTIONS: &[Function] = &[
    function!(
        Program,
        "i setvbuf(ppiz); v setbuf(pp); v setlinebuf|flockfile|funlockfile(p); i ftrylockfile(p)",
        |c| { File::at(c, 0).map(drop) }
    ),
    function!(Program, "i fileno|fileno_unlocked(p)", |c| Ok(File::at(c, 0)?.number)),
    function!(Program, "i feof|feof_unlocked(p)", |c| Ok(File::at(c, 0)?.has(AT_END))),
    function!(Program, "i ferror|ferror_unlocked(p)", |c| Ok(File::at(c, 0)?.has(FAILED))),
    function!(Program, "v clearerr|clearerr_unlocked(p)", |c| File::at(c, 0)?.clear(c, AT_END | FAILED)),
    function!(Program, "i fseek|fseeko|fseeko64(pli)", |c| {
        let (offset, whence) = (c.signed(1)?, c.unsigned(2)?);
        seek(c, offset, whence)
    }),
    function!(Program, "v rewind(p)", |c| seek(c, 0, 0).and_then(|_| File::at(c, 0)?.clear(c, AT_END | FAILED))),
    function!(Program, "l ftell|ftello|ftello64(p)", tell),
    function!(Program, "i fgetpos|fgetpos64(pp)", |c| match tell(c)? {
        -1 => Ok(-1),
        position => c.store_size(c.lane(1), 0, position as u64).map(|()| 0),
    }),
    function!(Program, "i fsetpos|fsetpos64(pp)", |c| c.load_size(c.lane(1), 0).and_then(|to| seek(c, to, 0))),
    function!(Anywhere, "i putchar|putchar_unlocked(i)", |c| File::standard(STDOUT).put(c, 0)),
    function!(Anywhere, "i fputc|putc|_IO_putc|fputc_unlocked|putc_unlocked(ip)", |c| File::target(c, 1)?.put(c, 0)),
    function!(Program, "i __overflow(pi)", |c| File::at(c, 0)?.put(c, 1)),
    function!(Anywhere, "i puts(p)", |c| {
        let line = [&c.string(0)?[..], b"\n"].concat();
        File::standard(STDOUT).put_string(c, &line, line.len() as u64)
    }),
    function!(Anywhere, "i fputs|fputs_unlocked(pp)", |c| {
        c.string(0).and_then(|text| File::target(c, 1)?.put_string(c, &text, 1))
    }),
    function!(Anywhere, "z fwrite|fwrite_unlocked(pzzp)", fwrite),
    function!(Program, "i getchar|getchar_unlocked()", |c| File::stdin(c)?.get(c)),
    function!(Program, "i fgetc|getc|_IO_getc|fgetc_unlocked|getc_unlocked|__uflow(p)", |c| File::at(c, 0)?.get(c)),
    function!(Program, "v perror(p)", perror),
    function!(Program, "i ungetc(ip)", ungetc),
    function!(Program, "p fgets|fgets_unlocked(pip)", |c| fgets(c, 1)),
    function!(Program, "p __fgets_chk(pzip)", |c| fgets(c, 2)),
    function!(Program, "z fread|fread_unlocked(pzzp)", |c| fread(c, 1)),
    function!(Program, "z __fread_chk(pzzzp)", |c| fread(c, 2)),
    function!(Program, "z getline(ppp)", |c| getdelim(c, b'\n', 2)),
    function!(Program, "z getdelim|__getdelim(ppip)", |c| c.byte(2).and_then(|delimiter| getdelim(c, delimiter, 3))),
];

fn seek(c: &mut Call, offset: i64, whence: u64) -> Step<i64> {
    let file = File::at(c, 0)?;
    match c.on_files(|files| files.seek(file.number, offset, whence))? {
        -1 => Ok(-1),
        _ => file.clear(c, AT_END).map(|()| 0),
    }
}

fn tell(c: &mut Call) -> Step<i64> {
    let number = File::at(c, 0)?.number;
    c.on_files(|files| {
        let before = files.get(number)?.clone();
        let position = files.seek(number, 0, 1);
        *files.get(number)? = before;
        position
    })
}

fn fwrite(c: &mut Call) -> Step<Term> {
    let (file, size) = (File::target(c, 3)?, product(c, 1)?.try_into().unwrap_or(u64::MAX));
    c.guest.defined(c.lane(0))?;
    let (bytes, count) = (c.guest.read_any(c.lane(0), size)?, c.unsigned(2)?);
    file.send(c, &bytes, [if size > 0 { count as i64 } else { 0 }, 0])
}

/// The size of an element is the argument at `first`.
fn fread(c: &mut Call, first: usize) -> Step<u64> {
    let (file, size) = (File::at(c, first + 2)?, product(c, first)?.try_into().unwrap_or(u64::MAX));
    let bytes = file.read(c, size, None)?;
    c.guest.write(c.lane(0), &bytes)?;
    Ok((bytes.len() as u64).checked_div(c.unsigned(first)?).unwrap_or(0))
}

fn ungetc(c: &mut Call) -> Step<i64> {
    let (code, file) = (c.signed(0)?, File::at(c, 1)?);
    if code == EOF {
        return Ok(EOF);
    }
    transfer::unread(c, file.number, code as u8);
    file.clear(c, AT_END).map(|()| code & 0xff)
}

/// The size of the buffer is the argument at `first`.
fn fgets(c: &mut Call, first: usize) -> Step<Option<Lane>> {
    let (room @ 1.., file) = (c.signed(first)?, File::at(c, first + 1)?) else { return Ok(None) };
    let line = file.read(c, room as u64 - 1, Some(b'\n'))?;
    if line.is_empty() && room > 1 {
        return Ok(None);
    }
    c.write_string(c.lane(0), &line).map(|()| Some(c.lane(0).clone()))
}

fn getdelim(c: &mut Call, delimiter: u8, stream: usize) -> Step<i64> {
    let line = File::at(c, stream)?.read(c, u64::MAX, Some(delimiter))?;
    let mut buffer = c.load_pointer(c.lane(0), 0)?;
    if c.guest.is_null(&buffer)? || c.load_size(c.lane(1), 0)? as u64 <= line.len() as u64 {
        let size = (line.len() as u64 + 1).max(120);
        let Some(larger) = reallocate(c, &buffer, size.into())? else { return Ok(EOF) };
        buffer = larger;
        c.store_pointer(c.lane(0), 0, &buffer)?;
        c.store_size(c.lane(1), 0, size)?;
    }
    if line.is_empty() { Ok(EOF) } else { c.write_string(&buffer, &line).map(|()| line.len() as i64) }
}

fn perror(c: &mut Call) -> Step {
    let mut line = if c.non_null(0)?.is_some() { c.string(0)? } else { Vec::new() };
    if !line.is_empty() {
        line.extend(b": ");
    }
    line.extend(messages::error(errno::get(c)?).bytes().chain([b'\n']));
    transfer::write(c, 2, &line).map(drop)
}
