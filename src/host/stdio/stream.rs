//! `FILE` streams. They have no buffer, so each is a descriptor and two indicators.
//!
//! Those lie where glibc's inline functions look for them, and its buffer pointers stay null.

use bstr::ByteSlice;

use super::descriptor::on_files;
use super::files::{self, flag};
use crate::domain::{Bits, Term};
use crate::host::allocation::{product, reallocate};
use crate::host::call::{Call, HEAP_ALIGN, MALLOC, at, require};
use crate::host::errno;
use crate::host::function::{Function, function};
use crate::host::guest::Stream;
use crate::memory::Lane;
use crate::rules::Choice;
use crate::stop::Step;

const SIZE: u64 = 216;
const NUMBER_OFFSET: u64 = 112;
/// The upper half of the first word, whose lower half holds the indicators.
const MAGIC: u32 = 0xfbad_0000;
const AT_END: u32 = 0x10;
const FAILED: u32 = 0x20;
pub const EOF: i64 = -1;
pub const STDIN: u64 = 0;
pub const STDOUT: u64 = 1;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "p fopen|fopen64(pp)", |c| open(c).and_then(|number| new_file(c, number))),
    function!(Program, "p freopen|freopen64(ppp)", freopen),
    function!(Program, "p fdopen(ip)", |c| {
        let number = c.unsigned(0)?;
        on_files(c, |files| files.get(number).map(|_| number)).and_then(|number| new_file(c, number))
    }),
    function!(Program, "p tmpfile|tmpfile64()", |c| {
        on_files(c, |files| files.open(None, flag::READ_WRITE)).and_then(|number| new_file(c, number))
    }),
    function!(Program, "i fclose(p)", fclose),
    function!(Program, "i fflush|fflush_unlocked(p)", |c| c.non_null(0)?.map_or(Ok(()), |_| File::at(c, 0).map(drop))),
    function!(Program, "i setvbuf(ppiz); v setbuf(pp); v setlinebuf|flockfile|funlockfile(p)", |c| {
        File::at(c, 0).map(drop)
    }),
    function!(Program, "i fileno(p)", |c| Ok(File::at(c, 0)?.number)),
    function!(Program, "i feof|feof_unlocked(p)", |c| Ok(File::at(c, 0)?.flags & AT_END != 0)),
    function!(Program, "i ferror|ferror_unlocked(p)", |c| Ok(File::at(c, 0)?.flags & FAILED != 0)),
    function!(Program, "v clearerr(p)", |c| File::at(c, 0)?.clear(c, AT_END | FAILED)),
    function!(Program, "i fseek|fseeko|fseeko64(pli)", |c| {
        let (offset, whence) = (c.signed(1)?, c.unsigned(2)?);
        seek(c, offset, whence, AT_END)
    }),
    function!(Program, "v rewind(p)", |c| seek(c, 0, 0, AT_END | FAILED)),
    function!(Program, "l ftell|ftello|ftello64(p)", tell),
    function!(Program, "i fgetpos|fgetpos64(pp)", |c| match tell(c)? {
        -1 => Ok(-1),
        position => c.store_size(c.lane(1), 0, position as u64).map(|()| 0),
    }),
    function!(Program, "i fsetpos|fsetpos64(pp)", |c| c.load_size(c.lane(1), 0).and_then(|to| seek(c, to, 0, AT_END))),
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
    function!(Program, "i ungetc(ip)", ungetc),
    function!(Program, "p fgets|fgets_unlocked(pip)", |c| fgets(c, 1)),
    function!(Program, "p __fgets_chk(pzip)", |c| fgets(c, 2)),
    function!(Program, "z fread|fread_unlocked(pzzp)", |c| fread(c, 1)),
    function!(Program, "z __fread_chk(pzzzp)", |c| fread(c, 2)),
    function!(Program, "z getline(ppp)", |c| getdelim(c, b'\n', 2)),
    function!(Program, "z getdelim|__getdelim(ppip)", |c| c.byte(2).and_then(|delimiter| getdelim(c, delimiter, 3))),
];

/// The IR of `stdin`, `stdout` and `stderr`.
pub fn standard_streams() -> String {
    let (before, after) = (NUMBER_OFFSET - 4, SIZE - NUMBER_OFFSET - 4);
    let stream = |(number, name)| {
        format!(
            "@__mayhap_{name} = global {{ i32, [{before} x i8], i32, [{after} x i8] }} {{ i32 {MAGIC}, \
             [{before} x i8] zeroinitializer, i32 {number}, [{after} x i8] zeroinitializer }}, align 8\n\
             @{name} = weak global ptr @__mayhap_{name}\n"
        )
    };
    ["stdin", "stdout", "stderr"].into_iter().enumerate().map(stream).collect()
}

pub struct File {
    /// Nothing, where the program has no way to see the indicators.
    object: Option<Lane>,
    flags: u32,
    /// The descriptor. A stream of the world has none.
    pub number: u64,
}

impl File {
    /// The argument at `index`, which must be an open stream.
    pub fn at(c: &mut Call, index: usize) -> Step<Self> {
        Self::of(c, c.lane(index).clone())
    }

    /// Like [`File::at`], for output. What a function under comparison writes to is opaque.
    pub fn target(c: &mut Call, index: usize) -> Step<Self> {
        if !c.guest.has_world() {
            return Self::at(c, index);
        }
        c.guest.defined(c.lane(index))?;
        Ok(Self { object: Some(c.lane(index).clone()), flags: MAGIC, number: u64::MAX })
    }

    fn of(c: &mut Call, object: Lane) -> Step<Self> {
        let flags = c.load_int(&object, 32)? as u32;
        require(flags & !(AT_END | FAILED) == MAGIC)?;
        let number = c.load_int(&at(&object, NUMBER_OFFSET), 32)? as u64;
        Ok(Self { object: Some(object), flags, number })
    }

    pub fn standard(number: u64) -> Self {
        Self { object: None, flags: MAGIC, number }
    }

    pub fn stdin(c: &mut Call) -> Step<Self> {
        let Some(symbol) = c.guest.program().named("__mayhap_stdin") else { return Ok(Self::standard(STDIN)) };
        c.guest.symbol_address(symbol).and_then(|object| Self::of(c, object))
    }

    fn store_flags(&self, c: &mut Call, flags: u32) -> Step {
        self.object.as_ref().map_or(Ok(()), |object| c.store_int(object, 32, flags.into()))
    }

    fn clear(&self, c: &mut Call, indicators: u32) -> Step {
        self.store_flags(c, self.flags & !indicators)
    }

    fn fail(&self, c: &mut Call) -> Step {
        errno::set(c, errno::BAD_DESCRIPTOR)?;
        self.store_flags(c, self.flags | FAILED)
    }

    /// Notes that a read wanted more than there was.
    pub fn run_dry(&self, c: &mut Call) -> Step {
        let is_readable = c.state().files.get(self.number).is_ok_and(|descriptor| descriptor.is_readable());
        if is_readable { self.store_flags(c, self.flags | AT_END) } else { self.fail(c) }
    }

    /// Whether it succeeded.
    pub fn write(&self, c: &mut Call, bytes: &[u8]) -> Step<bool> {
        if c.guest.has_world() {
            let address = self.object.as_ref().map(|object| c.guest.address(object)).transpose()?;
            let stream = address.map_or(Stream::Stdout, Stream::File);
            return c.guest.output(stream, bytes).map(|()| true);
        }
        if files::write(c, self.number, bytes)?.is_ok() { Ok(true) } else { self.fail(c).map(|()| false) }
    }

    /// Writes `bytes`, and gives the first of `results`, or the second on an error.
    pub fn send(&self, c: &mut Call, bytes: &[u8], results: [i64; 2]) -> Step<Term> {
        let [success, failure] = results.map(|result| Term::constant(c.result_width(), result as u128));
        if bytes.is_empty() {
            return Ok(success);
        }
        Ok(if self.write(c, bytes)? { c.guest.output_fails().select(&failure, &success) } else { failure })
    }

    fn put(&self, c: &mut Call, index: usize) -> Step<Term> {
        c.byte(index).and_then(|byte| self.send(c, &[byte], [byte.into(), EOF]))
    }

    fn put_string(&self, c: &mut Call, text: &[u8], glibc: u64) -> Step<Term> {
        let result = self.send(c, text, [glibc as i64, EOF])?;
        if !c.guest.has_world() {
            return Ok(result);
        }
        // C promises only a number that is not negative.
        let chosen = c.guest.choose(Choice::Unspecified, result.width() - 1)?.zext(result.width());
        Ok(result.sign_bit().select(&result, &chosen))
    }

    /// Up to `most` bytes, ending after the first `delimiter`.
    fn read(&self, c: &mut Call, most: u64, delimiter: Option<u8>) -> Step<Vec<u8>> {
        let bytes = files::read(c, self.number, |rest| {
            let rest = &rest[..most.min(rest.len() as u64) as usize];
            delimiter.and_then(|delimiter| rest.find_byte(delimiter)).map_or(rest.len(), |end| end + 1)
        });
        if (bytes.len() as u64) < most && (delimiter.is_none() || bytes.last().copied() != delimiter) {
            self.run_dry(c)?;
        }
        Ok(bytes)
    }

    fn get(&self, c: &mut Call) -> Step<i64> {
        Ok(self.read(c, 1, None)?.first().map_or(EOF, |&byte| byte.into()))
    }
}

/// By the name and the mode in the first two arguments.
fn open(c: &mut Call) -> Step<i64> {
    let (name, mode) = (c.string(0)?, c.string(1)?);
    let (access, creation) = match mode.first() {
        Some(b'r') => (0, 0),
        Some(b'w') => (flag::WRITE_ONLY, flag::CREATE | flag::TRUNCATE),
        Some(b'a') => (flag::WRITE_ONLY, flag::CREATE | flag::APPEND),
        _ => return require(false).map(|()| EOF),
    };
    let access = if mode.contains(&b'+') { flag::READ_WRITE } else { access };
    let flags = access | creation | if mode.contains(&b'x') { flag::EXCLUSIVE } else { 0 };
    on_files(c, |files| {
        let number = files.open(Some(&name), flags)?;
        if mode[0] == b'a' && access == flag::WRITE_ONLY {
            // A device has no end to go to.
            files.seek(number, 0, 2).ok();
        }
        Ok(number)
    })
}

fn attach(c: &mut Call, object: Lane, number: i64) -> Step<Option<Lane>> {
    c.store_int(&object, 32, MAGIC.into())?;
    c.store_int(&at(&object, NUMBER_OFFSET), 32, number as u64).map(|()| Some(object))
}

fn new_file(c: &mut Call, number: i64) -> Step<Option<Lane>> {
    if number < 0 {
        return Ok(None);
    }
    c.guest.allocate(MALLOC, SIZE, HEAP_ALIGN, true).and_then(|object| attach(c, object, number))
}

fn freopen(c: &mut Call) -> Step<Option<Lane>> {
    let old = File::at(c, 2)?.number;
    on_files(c, |files| files.close(old))?;
    match open(c)? {
        ..0 => Ok(None),
        number => attach(c, c.lane(2).clone(), number),
    }
}

fn fclose(c: &mut Call) -> Step<i64> {
    let file = File::at(c, 0)?;
    file.store_flags(c, 0)?;
    if c.guest.symbol_at(c.lane(0)).is_none() {
        c.guest.free(c.lane(0), MALLOC)?;
    }
    on_files(c, |files| files.close(file.number))
}

fn seek(c: &mut Call, offset: i64, whence: u64, indicators: u32) -> Step<i64> {
    let file = File::at(c, 0)?;
    file.clear(c, indicators)?;
    on_files(c, |files| files.seek(file.number, offset, whence).map(|_| 0))
}

fn tell(c: &mut Call) -> Step<i64> {
    let number = File::at(c, 0)?.number;
    on_files(c, |files| {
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
    files::unread(c, file.number, code as u8);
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
