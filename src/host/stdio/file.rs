//! A `FILE`. It has no buffer, so it is a descriptor and some flags.
//!
//! Those lie where glibc's inline functions look for them, and its buffer pointers stay null.

use bstr::ByteSlice;

use crate::budget::Cap;
use crate::domain::{Bits, Term};
use crate::host::call::{Call, HEAP_ALIGN, MALLOC, at};
use crate::host::errno;
use crate::host::files::table::{Orientation, flag};
use crate::host::files::transfer;
use crate::host::guest::Stream;
use crate::memory::Lane;
use crate::rules::Choice;
use crate::stop::Step;

const SIZE: u64 = 216;
const NUMBER_OFFSET: u64 = 112;
/// The upper half of the first word, whose lower half holds the flags.
const MAGIC: u32 = 0xfbad_0000;
const NO_READS: u32 = 4;
const NO_WRITES: u32 = 8;
pub const AT_END: u32 = 0x10;
pub const FAILED: u32 = 0x20;
pub const EOF: i64 = -1;
pub const STDIN: u64 = 0;
pub const STDOUT: u64 = 1;
/// How far to look at a time for the end of a line.
const LINE_BYTES: u64 = 256;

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
        let file = Self::of(c, c.lane(index).clone())?;
        c.require(file.is_open(), index, "is no open stream").map(|()| file)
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
        let number = c.load_int(&at(&object, NUMBER_OFFSET), 32)? as u64;
        Ok(Self { object: Some(object), flags, number })
    }

    fn is_open(&self) -> bool {
        self.flags & !(NO_READS | NO_WRITES | AT_END | FAILED) == MAGIC
    }

    /// Makes `object`, or else a new one, a stream on the descriptor. `flags` are those of `open`.
    pub fn attach(c: &mut Call, object: Option<&Lane>, number: u64, flags: u64) -> Step<Lane> {
        let object = object.cloned().map_or_else(|| c.guest.allocate(MALLOC, SIZE, HEAP_ALIGN, true), Ok)?;
        let barred = match flags & flag::ACCESS {
            0 => NO_WRITES,
            flag::WRITE_ONLY => NO_READS,
            _ => 0,
        };
        c.store_int(&object, 32, (MAGIC | barred).into())?;
        c.store_int(&at(&object, NUMBER_OFFSET), 32, number).map(|()| object)
    }

    pub fn detach(&self, c: &mut Call) -> Step {
        self.store_flags(c, 0)
    }

    pub fn has(&self, indicator: u32) -> bool {
        self.flags & indicator != 0
    }

    /// The first operation on a stream decides whether it has bytes or wide characters. Says whether it is `wanted`.
    pub fn orient(&self, c: &mut Call, wanted: Orientation) -> bool {
        c.files().descriptor(self.number).map_or(true, |own| *own.orientation.get_or_insert(wanted) == wanted)
    }

    pub fn standard(number: u64) -> Self {
        Self { object: None, flags: MAGIC, number }
    }

    pub fn stdin(c: &mut Call) -> Step<Self> {
        let Some(symbol) = c.guest.program().named("__mayhap_stdin") else { return Ok(Self::standard(STDIN)) };
        let file = c.guest.symbol_address(symbol).and_then(|object| Self::of(c, object))?;
        if file.is_open() { Ok(file) } else { Err(c.misuse(None, "`stdin` was closed")) }
    }

    fn store_flags(&self, c: &mut Call, flags: u32) -> Step {
        self.object.as_ref().map_or(Ok(()), |object| c.store_int(object, 32, flags.into()))
    }

    pub fn clear(&self, c: &mut Call, indicators: u32) -> Step {
        self.store_flags(c, self.flags & !indicators)
    }

    pub fn fail(&self, c: &mut Call, code: i64) -> Step {
        errno::set(c, code)?;
        self.store_flags(c, self.flags | FAILED)
    }

    /// Whether it succeeded.
    pub fn write(&self, c: &mut Call, bytes: &[u8]) -> Step<bool> {
        if c.guest.has_world() {
            let address = self.object.as_ref().map(|object| c.guest.address(object)).transpose()?;
            let stream = address.map_or(Stream::Stdout, Stream::File);
            self.object.iter().filter(|_| !bytes.is_empty()).for_each(|object| c.guest.touch_stream(object));
            return c.guest.output(stream, bytes).map(|()| true);
        }
        Ok(self.orient(c, Orientation::Bytes) && self.write_encoded(c, bytes)?)
    }

    /// Like [`File::write`], whatever the orientation.
    pub fn write_encoded(&self, c: &mut Call, bytes: &[u8]) -> Step<bool> {
        let answer =
            if self.has(NO_WRITES) { Err(errno::BAD_DESCRIPTOR) } else { transfer::write(c, self.number, bytes)? };
        answer.map_or_else(|code| self.fail(c, code).map(|()| false), |_| Ok(true))
    }

    /// Writes `bytes`, and gives the first of `results`, or the second on an error.
    pub fn send(&self, c: &mut Call, bytes: &[u8], results: [i64; 2]) -> Step<Term> {
        let [success, failure] = results.map(|result| Term::constant(c.result_width(), result as u128));
        if bytes.is_empty() {
            return Ok(success);
        }
        Ok(if self.write(c, bytes)? { c.guest.output_fails().select(&failure, &success) } else { failure })
    }

    pub fn put(&self, c: &mut Call, index: usize) -> Step<Term> {
        c.byte(index).and_then(|byte| self.send(c, &[byte], [byte.into(), EOF]))
    }

    pub fn put_string(&self, c: &mut Call, text: &[u8], glibc: u64) -> Step<Term> {
        let result = self.send(c, text, [glibc as i64, EOF])?;
        if !c.guest.has_world() {
            return Ok(result);
        }
        // C promises only a number that is not negative.
        let chosen = c.guest.choose(&[], Choice::Unspecified, result.width() - 1)?.zext(result.width());
        Ok(result.sign_bit().select(&result, &chosen))
    }

    /// Some of the next `most` bytes, without taking them. If there are none, an indicator says why.
    pub fn peek(&self, c: &mut Call, most: u64) -> Step<Vec<u8>> {
        if self.has(NO_READS) {
            return self.fail(c, errno::BAD_DESCRIPTOR).map(|()| Vec::new());
        }
        // The end of a file stays its end, even if the file grows.
        if self.has(AT_END) {
            return Ok(Vec::new());
        }
        match transfer::peek(c, self.number, 0, most as usize)? {
            Ok(bytes) if bytes.is_empty() => self.store_flags(c, self.flags | AT_END).map(|()| bytes),
            Ok(bytes) => Ok(bytes),
            Err(code) => self.fail(c, code).map(|()| Vec::new()),
        }
    }

    /// Up to `most` bytes, ending after the first `delimiter`.
    pub fn read(&self, c: &mut Call, most: u64, delimiter: Option<u8>) -> Step<Vec<u8>> {
        let mut bytes = Vec::new();
        while let left @ 1.. = most - bytes.len() as u64 {
            let ahead = self.peek(c, if delimiter.is_some() { left.min(LINE_BYTES) } else { left })?;
            let end = delimiter.and_then(|delimiter| ahead.find_byte(delimiter));
            let taken = &ahead[..end.map_or(ahead.len(), |end| end + 1)];
            transfer::advance(c, self.number, taken.len());
            bytes.extend(taken);
            if taken.is_empty() || end.is_some() {
                break;
            }
            if bytes.len() > Cap::FileBytes.count() {
                return Err(Cap::FileBytes.into());
            }
        }
        Ok(bytes)
    }

    pub fn get(&self, c: &mut Call) -> Step<i64> {
        Ok(self.read(c, 1, None)?.first().map_or(EOF, |&byte| byte.into()))
    }
}
