//! Directory streams. They list `.` and `..`, and then the names in the order of their bytes.

use std::ops::Bound;

use super::status::inode;
use super::table::flag;
use super::tree::NodeId;
use crate::host::call::{Call, HEAP_ALIGN, MALLOC, at};
use crate::host::errno::{self, Answer};
use crate::host::function::{Function, function};
use crate::memory::Lane;
use crate::stop::{Step, Stop};

/// A `DIR` is a `struct dirent` with the last entry, then the descriptor, and then the last name once more,
/// where the program does not write.
const ENTRY_SIZE: u64 = 280;
const NAME_OFFSET: u64 = 19;
const LAST_NAME_OFFSET: u64 = ENTRY_SIZE + 8;
const SIZE: u64 = LAST_NAME_OFFSET + 256;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "p opendir(p)", |c| {
        let path = c.string(0)?;
        let number = c.on_files(|files| files.open(None, &path, flag::DIRECTORY | flag::CLOSE_ON_EXEC, 0))?;
        new_stream(c, number)
    }),
    function!(Program, "p fdopendir(i)", |c| {
        let number = c.unsigned(0)?;
        let is_directory = |is: bool| if is { Ok(number) } else { Err(errno::NOT_A_DIRECTORY) };
        let number = c.on_files(|files| is_directory(files.content(number)?.is_directory()))?;
        new_stream(c, number)
    }),
    function!(Program, "p readdir|readdir64(p)", read),
    function!(Program, "v rewinddir(p)", |c| c.write_string(&at(c.lane(0), LAST_NAME_OFFSET), b"")),
    function!(Program, "i dirfd(p)", descriptor),
    function!(Program, "i closedir(p)", |c| {
        let number = descriptor(c)?;
        c.guest.free(c.lane(0), MALLOC)?;
        c.on_files(|files| files.close(number))
    }),
];

fn new_stream(c: &mut Call, number: i64) -> Step<Option<Lane>> {
    if number < 0 {
        return Ok(None);
    }
    let stream = c.guest.allocate(MALLOC, SIZE, HEAP_ALIGN, true)?;
    c.store_int(&at(&stream, ENTRY_SIZE), 32, number as u64).map(|()| Some(stream))
}

fn descriptor(c: &mut Call) -> Step<u64> {
    Ok(c.load_int(&at(c.lane(0), ENTRY_SIZE), 32)? as u64)
}

/// Going by the last name, and not by a count, lets a program remove entries as it reads them.
fn entry_after(c: &mut Call, number: u64, last: &[u8]) -> Answer<Option<(Vec<u8>, NodeId)>> {
    let files = c.files();
    let directory = files.get(number)?.node;
    let after = match last {
        b"" => return Ok(Some((b".".to_vec(), directory))),
        b"." => return Ok(Some((b"..".to_vec(), files.tree.parent(directory)))),
        b".." => Bound::Unbounded,
        name => Bound::Excluded(name),
    };
    let mut rest = files.tree.entries(directory)?.range::<[u8], _>((after, Bound::Unbounded));
    Ok(rest.next().map(|(name, &node)| (name.clone(), node)))
}

fn read(c: &mut Call) -> Step<Option<Lane>> {
    if c.pointer_width() != 64 {
        return Err(Stop::unsupported("`struct dirent` of this target"));
    }
    let (entry, number) = (c.lane(0), descriptor(c)?);
    let last = c.guest.read_until(&at(entry, LAST_NAME_OFFSET), 0, u64::MAX)?;
    let (name, node) = match entry_after(c, number, &last) {
        Ok(Some(next)) => next,
        Ok(None) => return Ok(None),
        Err(code) => return errno::set(c, code).map(|()| None),
    };
    let kind = c.files().tree[node].content.type_number();
    c.store_int(entry, 64, inode(node))?;
    c.store_int(&at(entry, 16), 16, (NAME_OFFSET + name.len() as u64 + 1).next_multiple_of(8))?;
    c.store_int(&at(entry, 18), 8, kind)?;
    c.write_string(&at(entry, NAME_OFFSET), &name)?;
    c.write_string(&at(entry, LAST_NAME_OFFSET), &name).map(|()| Some(entry.clone()))
}
