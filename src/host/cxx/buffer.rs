//! Where a C++ stream's characters go to and come from: a descriptor or a string.

use super::exception::{Attempt, throwing};
use super::stream_data::{DESCRIPTOR_VTABLE, STRING_BUFFER_VTABLE};
use super::text::Text;
use crate::budget::Cap;
use crate::host::call::{Call, at};
use crate::host::files::transfer;
use crate::host::function::{Function, function};
use crate::host::stdio::file::EOF;
use crate::memory::Lane;
use crate::stop::{Step, Stop};

/// The bits of an `openmode`.
pub const STARTS_AT_END: u64 = 1 | 2;
pub const READS: u64 = 8;
pub const WRITES: u64 = 16;

/// The fields of a `stringbuf`, by their index. Each area has a start, a position and an end.
const GET_AREA: i64 = 1;
const PUT_AREA: i64 = 4;
const MODE: i64 = 8;
const STRING: i64 = 9;
pub const STRING_BUFFER_SIZE: u64 = 104;

/// What the iterators over a buffer use: these members, or once they are inlined the virtual ones.
pub static FUNCTIONS: &[Function] = &[
    function!(Program, "i streambuf:5sgetcEv|__mayhap_buffer_underflow(p)", |c| next(c, 0)),
    function!(Program, "i streambuf:6sbumpcEv|__mayhap_buffer_uflow(p)", |c| next(c, 1)),
    throwing!("i streambuf:5sputcEc(pc); i __mayhap_buffer_overflow(pi)", |c| {
        let byte = c.byte(1)?;
        Ok(if Buffer::at(c, c.lane(0).clone())?.write(c, &[byte])? { byte.into() } else { EOF })
    }),
    throwing!("z streambuf:5sputnEPKcl|__mayhap_buffer_xsputn(ppz)", |c| {
        let bytes = c.unsigned(2).and_then(|size| c.guest.read_any(c.lane(1), size))?;
        Ok(if Buffer::at(c, c.lane(0).clone())?.write(c, &bytes)? { bytes.len() } else { 0 })
    }),
];

/// Gives the next character, and takes `taken` of them.
fn next(c: &mut Call, taken: usize) -> Step<i64> {
    let buffer = Buffer::at(c, c.lane(0).clone())?;
    buffer.peek(c, 1)?.pop().map_or(Ok(EOF), |byte| buffer.skip(c, taken).map(|()| byte.into()))
}

pub enum Buffer {
    Descriptor(u64),
    String(StringBuffer),
}

/// The address of a `stringbuf`. Its string always has the length of all that was written.
pub struct StringBuffer(pub Lane);

impl Buffer {
    pub fn at(c: &mut Call, buffer: Lane) -> Step<Self> {
        let vtable = c.load_pointer(&buffer, 0)?;
        match c.guest.symbol_at(&vtable).map(|symbol| &*c.guest.program().global(symbol).name) {
            Some(DESCRIPTOR_VTABLE) => Ok(Self::Descriptor(c.load_size(&buffer, MODE)? as u64)),
            Some(STRING_BUFFER_VTABLE) => Ok(Self::String(StringBuffer(buffer))),
            _ => Err(Stop::unsupported("a stream buffer other than a standard stream's or a string stream's")),
        }
    }

    /// Whether it succeeded.
    pub fn write(&self, c: &mut Call, bytes: &[u8]) -> Attempt<bool> {
        let buffer = match self {
            Self::Descriptor(number) => return Ok(transfer::write(c, *number, bytes)?.is_ok()),
            Self::String(buffer) if buffer.mode(c)? & WRITES == 0 => return Ok(false),
            Self::String(buffer) => buffer,
        };
        let (text, got, put) = (buffer.text(c), buffer.position(c, GET_AREA)?, buffer.position(c, PUT_AREA)?);
        let overwritten = text.length(c)?.saturating_sub(put).min(bytes.len() as u64);
        text.splice(c, put, overwritten, bytes)?;
        Ok(buffer.point(c, got, put + bytes.len() as u64).map(|()| true)?)
    }

    /// Some of the `most` bytes after the next `skipped`, without waiting for more than one. At the end there are none.
    fn piece(&self, c: &mut Call, skipped: usize, most: usize) -> Step<Vec<u8>> {
        match self {
            Self::Descriptor(number) => Ok(transfer::peek(c, *number, skipped, most)?.unwrap_or_default()),
            Self::String(StringBuffer(buffer)) => {
                let (next, end) = (c.load_pointer(buffer, GET_AREA + 1)?, c.load_pointer(buffer, GET_AREA + 2)?);
                let next = at(&next, skipped as u64);
                c.distance(&next, &end).and_then(|left| c.guest.read(&next, left.min(most as u64)))
            }
        }
    }

    /// Up to `most` bytes, without taking them.
    pub fn peek(&self, c: &mut Call, most: usize) -> Step<Vec<u8>> {
        let Some(before_last) = most.checked_sub(1) else { return Ok(Vec::new()) };
        let (mut bytes, last) = self.peek_while(c, before_last, |_| true)?;
        bytes.extend(last);
        Ok(bytes)
    }

    /// Up to `most` bytes of which `keeps` holds, without taking them, and the byte after them.
    pub fn peek_while(&self, c: &mut Call, most: usize, keeps: impl Fn(&u8) -> bool) -> Step<(Vec<u8>, Option<u8>)> {
        let mut bytes = Vec::new();
        loop {
            let room = most - bytes.len();
            let piece = self.piece(c, bytes.len(), room.saturating_add(1).min(64 + bytes.len()))?;
            let kept = piece.iter().take(room).take_while(|byte| keeps(byte)).count();
            bytes.extend(&piece[..kept]);
            if kept < piece.len() || piece.is_empty() {
                return Ok((bytes, piece.get(kept).copied()));
            }
            if bytes.len() > Cap::FileBytes.count() {
                return Err(Cap::FileBytes.into());
            }
        }
    }

    pub fn skip(&self, c: &mut Call, count: usize) -> Step {
        match self {
            Self::Descriptor(number) => {
                transfer::advance(c, *number, count);
                Ok(())
            }
            Self::String(buffer) => buffer.step(c, count as u64),
        }
    }

    /// Whether it succeeded.
    pub fn put_back(&self, c: &mut Call, byte: u8) -> Step<bool> {
        match self {
            Self::Descriptor(number) => transfer::unread(c, *number, byte),
            Self::String(buffer) => {
                let next = c.load_pointer(&buffer.0, GET_AREA + 1)?;
                let previous = at(&next, u64::MAX);
                if buffer.position(c, GET_AREA)? == 0
                    || buffer.mode(c)? & WRITES == 0 && c.guest.read(&previous, 1)? != [byte]
                {
                    return Ok(false);
                }
                c.guest.write(&previous, &[byte])?;
                buffer.step(c, u64::MAX)?;
            }
        }
        Ok(true)
    }
}

impl StringBuffer {
    pub fn construct(&self, c: &mut Call, mode: u64, bytes: &[u8]) -> Attempt {
        let vtable = c.global(STRING_BUFFER_VTABLE)?;
        c.zero(&self.0, STRING_BUFFER_SIZE)?;
        c.store_pointer(&self.0, 0, &c.field(&vtable, 2))?;
        c.store_int(&c.field(&self.0, MODE), 32, mode)?;
        Text::construct(c, &self.text(c).0, bytes)?;
        Ok(self.restart(c)?)
    }

    pub fn text(&self, c: &Call) -> Text {
        Text(c.field(&self.0, STRING))
    }

    fn mode(&self, c: &mut Call) -> Step<u64> {
        Ok(c.load_int(&c.field(&self.0, MODE), 32)? as u64)
    }

    fn position(&self, c: &mut Call, area: i64) -> Step<u64> {
        let (start, next) = (c.load_pointer(&self.0, area)?, c.load_pointer(&self.0, area + 1)?);
        c.distance(&start, &next)
    }

    fn step(&self, c: &mut Call, count: u64) -> Step {
        c.load_pointer(&self.0, GET_AREA + 1).and_then(|next| c.store_pointer(&self.0, GET_AREA + 1, &at(&next, count)))
    }

    /// Starts over with what the string now holds.
    pub fn restart(&self, c: &mut Call) -> Step {
        let put = if self.mode(c)? & STARTS_AT_END == 0 { 0 } else { self.text(c).length(c)? };
        self.point(c, 0, put)
    }

    /// Sets both areas. The one for output has no room, so that inline code writes nothing behind our back.
    pub fn point(&self, c: &mut Call, got: u64, put: u64) -> Step {
        let (mode, data, length) = (self.mode(c)?, self.text(c).data(c)?, self.text(c).length(c)?);
        let get_area = if mode & READS == 0 { [length; 3] } else { [0, got, length] };
        let put_area = (mode & WRITES != 0).then_some([0, put, put]);
        let offsets = get_area.into_iter().chain(put_area.into_iter().flatten());
        (GET_AREA..).zip(offsets).try_for_each(|(field, offset)| c.store_pointer(&self.0, field, &at(&data, offset)))
    }
}
