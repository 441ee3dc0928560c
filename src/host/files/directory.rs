//! Directory streams. They list `.` and `..`, and then the names in the order of their bytes.

use std::ops::Bound;

use super::status::inode;
use super::table::flag;
use super::tree::{LastLink, NodeId, Tree};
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
    function!(Program, "p __mayhap_list_directory(pp)", list),
    function!(Program, "i alphasort(pp)", |c| {
        let mut name = |index| {
            c.load_pointer(c.lane(index), 0).and_then(|entry| c.guest.read_until(&at(&entry, NAME_OFFSET), 0, u64::MAX))
        };
        Ok(name(0)?.cmp(&name(1)?) as i64)
    }),
    function!(Program, "v rewinddir(p)", |c| c.write_string(&at(c.lane(0), LAST_NAME_OFFSET), b"")),
    function!(Program, "i dirfd(p)", descriptor),
    function!(Program, "i closedir(p)", |c| {
        let number = descriptor(c)?;
        c.guest.free_own(c.lane(0))?;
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
fn entry_after(tree: &Tree, directory: NodeId, last: &[u8]) -> Answer<Option<(Vec<u8>, NodeId)>> {
    let entries = tree.entries(directory)?;
    let after = match last {
        b"" => return Ok(Some((b".".to_vec(), directory))),
        b"." => return Ok(Some((b"..".to_vec(), tree.parent(directory)))),
        b".." => Bound::Unbounded,
        name => Bound::Excluded(name),
    };
    Ok(entries.range::<[u8], _>((after, Bound::Unbounded)).next().map(|(name, &node)| (name.clone(), node)))
}

fn store_entry(c: &mut Call, entry: &Lane, name: &[u8], node: NodeId) -> Step {
    if c.pointer_width() != 64 || c.guest.program().big_endian() {
        return Err(Stop::unsupported("`struct dirent` of this target"));
    }
    let kind = c.files().tree[node].content.type_number();
    c.store_int(entry, 64, inode(node))?;
    c.store_int(&at(entry, 16), 16, (NAME_OFFSET + name.len() as u64 + 1).next_multiple_of(8))?;
    c.store_int(&at(entry, 18), 8, kind)?;
    c.write_string(&at(entry, NAME_OFFSET), name)
}

fn read(c: &mut Call) -> Step<Option<Lane>> {
    let (stream, number) = (c.lane(0), descriptor(c)?);
    let (last, files) = (c.guest.read_until(&at(stream, LAST_NAME_OFFSET), 0, u64::MAX)?, c.files());
    match files.get(number).map(|opening| opening.node).and_then(|node| entry_after(&files.tree, node, &last)) {
        Ok(Some((name, node))) => {
            store_entry(c, stream, &name, node)?;
            c.write_string(&at(stream, LAST_NAME_OFFSET), &name).map(|()| Some(stream.clone()))
        }
        Ok(None) => Ok(None),
        Err(code) => errno::set(c, code).map(|()| None),
    }
}

/// For `scandir`: an array of all the entries, each on the heap. Their number goes to the second argument.
fn list(c: &mut Call) -> Step<Option<Lane>> {
    let (path, mut last, mut entries) = (c.string(0)?, Vec::new(), Vec::new());
    let directory = c.files().find(None, &path, LastLink::Follow);
    loop {
        match directory.and_then(|directory| entry_after(&c.files().tree, directory, &last)) {
            Ok(Some((name, node))) => {
                let entry = c.guest.allocate(MALLOC, ENTRY_SIZE, HEAP_ALIGN, true)?;
                store_entry(c, &entry, &name, node)?;
                entries.push(entry);
                last = name;
            }
            Ok(None) => break,
            Err(code) => return errno::set(c, code).map(|()| None),
        }
    }
    let array = c.guest.allocate(MALLOC, entries.len() as u64 * 8, HEAP_ALIGN, false)?;
    (0..).zip(&entries).try_for_each(|(index, entry)| c.store_pointer(&array, index, entry))?;
    c.store_size(c.lane(1), 0, entries.len() as u64).map(|()| Some(array))
}
