//! Reading from a descriptor and writing to it.

use super::table::{Files, flag};
use super::tree::Content;
use crate::budget::Cap;
use crate::host::call::Call;
use crate::host::errno::{self, Answer, report};
use crate::host::time;
use crate::stop::{Step, Stop};

/// The most bytes that a device gives at once.
const DEVICE_BYTES: usize = 1 << 25;

impl Call<'_> {
    pub fn files(&mut self) -> &mut Files {
        let tree = self.state().files.is_none().then(|| self.guest.setup().tree());
        self.state().files.get_or_insert_with(|| Box::new(Files::new(tree.unwrap_or_default())))
    }

    /// The result of a call that reports an error as -1 and `errno`.
    pub fn on_files(&mut self, operation: impl FnOnce(&mut Files) -> Answer) -> Step<i64> {
        let answer = operation(self.files());
        report(self, answer)
    }
}

fn part(bytes: &[u8], start: u64, most: usize) -> Vec<u8> {
    let rest = bytes.get(start.try_into().unwrap_or(usize::MAX)..).unwrap_or_default();
    rest[..most.min(rest.len())].to_vec()
}

/// What one `read` of `most` bytes would give after the next `skipped`, without taking any.
pub fn peek(c: &mut Call, number: u64, skipped: usize, most: usize) -> Step<Answer<Vec<u8>>> {
    let files = c.files();
    let opening = match files.get(number) {
        Ok(opening) if opening.is_readable() => opening,
        _ => return Ok(Err(errno::BAD_DESCRIPTOR)),
    };
    let Some(skipped) = skipped.checked_sub(opening.pushed.len()) else {
        return Ok(Ok(part(&opening.pushed, skipped as u64, most)));
    };
    let (node, start, waits) = (opening.node, opening.position + skipped as u64, opening.flags & flag::NO_WAIT == 0);
    Ok(Ok(match &files.tree[node].content {
        Content::Directory { .. } => return Ok(Err(errno::IS_A_DIRECTORY)),
        _ if most == 0 => Vec::new(),
        Content::File(bytes) => part(bytes, start, most),
        Content::Copy(original) => part(original.bytes()?, start, most),
        Content::Pipe(bytes) if bytes.len() <= skipped && files.openings_of(node).any(|own| own.is_writable()) => {
            return if waits { Err(Stop::unsupported("waiting for an empty pipe")) } else { Ok(Err(errno::TRY_AGAIN)) };
        }
        Content::Pipe(bytes) => bytes.iter().skip(skipped).take(most).copied().collect(),
        Content::Input => {
            let position = files.input_position + skipped;
            if let Some(show) = c.guest.setup().input.listener(position) {
                show(&c.guest.take_output());
            }
            c.guest.setup().input.piece(position, most, c.guest.budget())?
        }
        Content::Zeros => vec![0; most.min(DEVICE_BYTES)],
        Content::Entropy => time::entropy(c, most.min(DEVICE_BYTES)),
        Content::Link(_) | Content::Output(_) | Content::Null => Vec::new(),
    }))
}

/// Takes `count` of the bytes that [`peek`] showed.
pub fn advance(c: &mut Call, number: u64, count: usize) {
    let files = c.files();
    let Ok(opening) = files.get(number) else { return };
    let count = count - opening.pushed.drain(..count.min(opening.pushed.len())).count();
    opening.position += count as u64;
    let node = opening.node;
    match &mut files.tree[node].content {
        Content::Input => files.input_position += count,
        Content::Pipe(bytes) => drop(bytes.drain(..count)),
        _ => {}
    }
}

pub fn read(c: &mut Call, number: u64, most: usize) -> Step<Answer<Vec<u8>>> {
    Ok(peek(c, number, 0, most)?.inspect(|bytes| advance(c, number, bytes.len())))
}

/// Puts `byte` before what is left to read.
pub fn unread(c: &mut Call, number: u64, byte: u8) {
    if let Ok(opening) = c.files().get(number) {
        opening.pushed.insert(0, byte);
    }
}

pub fn write(c: &mut Call, number: u64, bytes: &[u8]) -> Step<Answer> {
    let files = c.files();
    let (node, flags, offset) = match files.get(number) {
        Ok(opening) if opening.is_writable() => (opening.node, opening.flags, opening.offset()),
        _ => return Ok(Err(errno::BAD_DESCRIPTOR)),
    };
    match &files.tree[node].content {
        _ if bytes.is_empty() => {}
        &Content::Output(stream) => c.guest.output(stream, bytes)?,
        Content::Pipe(_) if !files.openings_of(node).any(|own| own.is_readable()) => {
            return Err(Stop::unsupported("writing to a pipe that has no reader"));
        }
        Content::Pipe(held) if held.len() > Cap::FileBytes.count() => return Err(Cap::FileBytes.into()),
        file if file.is_file() => {
            let size = file.size();
            let start = if flags & flag::APPEND == 0 { offset } else { size };
            let end = start + bytes.len() as u64;
            files.resized(node, size.max(end))?[start as usize..end as usize].copy_from_slice(bytes);
            if let Ok(opening) = files.get(number) {
                opening.position = end;
                opening.pushed.clear();
            }
        }
        _ => {
            if let Content::Pipe(held) = &mut files.tree[node].content {
                held.extend(bytes);
            }
        }
    }
    Ok(Ok(bytes.len() as u64))
}
