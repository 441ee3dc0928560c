//! Streams on the program's memory. Each is a file with no name, which is copied there when it is flushed.

use bstr::ByteSlice;

use super::file::{EOF, File};
use crate::host::call::{Call, MALLOC, at};
use crate::host::errno;
use crate::host::files::table::flag;
use crate::host::files::transfer;
use crate::host::files::tree::Content;
use crate::memory::Lane;
use crate::stop::Step;

#[derive(Clone, Debug, PartialEq)]
pub enum MemoryStream {
    /// From `fmemopen`.
    Fixed { buffer: Lane, size: u64 },
    /// From `open_memstream`, with where to store the address and the length.
    Growing { address: Lane, length: Lane, buffer: Lane },
}

impl MemoryStream {
    pub fn pointers(&self) -> Vec<&Lane> {
        match self {
            Self::Fixed { buffer, .. } => vec![buffer],
            Self::Growing { address, length, buffer } => vec![address, length, buffer],
        }
    }
}

fn open(c: &mut Call, flags: u64, contents: &[u8], stream: Option<MemoryStream>) -> Step<Option<Lane>> {
    let opened = c.on_files(|files| files.open_unnamed(flag::READ_WRITE | flags & flag::APPEND))?;
    let Ok(number) = u64::try_from(opened) else { return Ok(None) };
    _ = transfer::write(c, number, contents)?;
    if flags & flag::APPEND == 0 {
        _ = c.files().seek(number, 0, 0);
    }
    c.state().memory_streams.extend(stream.map(|stream| (number, stream)));
    File::attach(c, None, number, flags).map(Some)
}

pub fn fixed(c: &mut Call, flags: u64) -> Step<Option<Lane>> {
    let (Some(buffer), size) = (c.non_null(0)?, c.unsigned(1)?) else { return open(c, flags, &[], None) };
    c.guest.require_dereferenceable(buffer, size)?;
    let contents = match flags & (flag::TRUNCATE | flag::APPEND) {
        0 => c.guest.read_any(buffer, size)?,
        flag::APPEND => c.guest.read_until(buffer, 0, size)?,
        _ => Vec::new(),
    };
    open(c, flags, &contents, (flags & flag::ACCESS != 0).then(|| MemoryStream::Fixed { buffer: buffer.clone(), size }))
}

pub fn growing(c: &mut Call) -> Step<Option<Lane>> {
    let stream = MemoryStream::Growing { address: c.lane(0).clone(), length: c.lane(1).clone(), buffer: c.null() };
    open(c, flag::WRITE_ONLY, &[], Some(stream))
}

/// Zero, or `EOF` if the text does not fit. Any other stream has nothing to flush.
pub fn flush(c: &mut Call, number: u64) -> Step<i64> {
    let Some(stream) = c.state().memory_streams.get(&number).cloned() else { return Ok(0) };
    let position = c.files().get(number).map_or(0, |opening| opening.offset());
    let Ok(Content::File(text)) = c.files().content(number).cloned() else { return Ok(EOF) };
    match stream {
        MemoryStream::Fixed { buffer, size } => {
            c.guest.write(&buffer, &text[..text.len().min(size as usize)])?;
            if (text.len() as u64) < size && text.last_byte() != Some(0) {
                c.guest.write(&at(&buffer, text.len() as u64), &[0])?;
            }
            if text.len() as u64 > size { errno::report(c, Err(errno::NO_SPACE)) } else { Ok(0) }
        }
        MemoryStream::Growing { address, length, buffer } => {
            c.guest.free_own(&buffer)?;
            let buffer = c.new_string(MALLOC, &text)?;
            c.store_pointer(&address, 0, &buffer)?;
            c.store_size(&length, 0, position.min(text.len() as u64))?;
            c.state().memory_streams.insert(number, MemoryStream::Growing { address, length, buffer });
            Ok(0)
        }
    }
}

pub fn flush_all(c: &mut Call) -> Step<i64> {
    let numbers: Vec<u64> = c.state().memory_streams.keys().copied().collect();
    numbers.into_iter().try_fold(0, |result, number| Ok(result | flush(c, number)?))
}

pub fn close(c: &mut Call, number: u64) -> Step<i64> {
    // The text of a growing one ends where the stream stands.
    if let Some(MemoryStream::Growing { .. }) = c.state().memory_streams.get(&number)
        && let Ok((node, position)) = c.files().get(number).map(|opening| (opening.node, opening.offset()))
    {
        c.files().resized(node, position)?;
    }
    flush(c, number).inspect(|_| drop(c.state().memory_streams.remove(&number)))
}
