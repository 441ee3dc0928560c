//! POSIX's calls on the names of files.

use super::table::{Files, flag};
use super::tree::{Content, LastLink, NodeId, Place, ROOT};
use crate::host::call::{Call, MALLOC};
use crate::host::errno::{self, Answer, report};
use crate::host::function::{Function, function};
use crate::host::time;
use crate::memory::Lane;
use crate::stop::Step;

/// What stands for the working directory in the calls whose names end in `at`.
const WORKING_DIRECTORY: i64 = -100;
const REMOVES_DIRECTORY: u64 = 0x200;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "i mkdir(pi)", |c| Path::plain(c, 0).and_then(|path| make_directory(c, &path, 1))),
    function!(Program, "i mkdirat(ipi)", |c| Path::with_start(c, 0).and_then(|path| make_directory(c, &path, 2))),
    function!(Program, "i unlink(p)", |c| Path::plain(c, 0).and_then(|path| c.on_files(|files| unlink(files, &path)))),
    function!(Program, "i rmdir(p)", |c| {
        Path::plain(c, 0).and_then(|path| c.on_files(|files| remove_directory(files, &path)))
    }),
    function!(Program, "i unlinkat(ipi)", |c| {
        let remove = if c.unsigned(2)? & REMOVES_DIRECTORY == 0 { unlink } else { remove_directory };
        Path::with_start(c, 0).and_then(|path| c.on_files(|files| remove(files, &path)))
    }),
    function!(Program, "i remove(p)", |c| {
        let path = Path::plain(c, 0)?;
        match unlink(c.files(), &path) {
            Err(errno::IS_A_DIRECTORY) => {
                errno::set(c, errno::IS_A_DIRECTORY).and_then(|()| c.on_files(|files| remove_directory(files, &path)))
            }
            answer => report(c, answer),
        }
    }),
    function!(Program, "i rename(pp)", |c| {
        let (old, new) = (Path::plain(c, 0)?, Path::plain(c, 1)?);
        c.on_files(|files| rename(files, &old, &new))
    }),
    function!(Program, "i renameat(ipip)", |c| {
        let (old, new) = (Path::with_start(c, 0)?, Path::with_start(c, 2)?);
        c.on_files(|files| rename(files, &old, &new))
    }),
    function!(Program, "i link(pp)", |c| {
        let (old, new) = (Path::plain(c, 0)?, Path::plain(c, 1)?);
        c.on_files(|files| link(files, &old, &new))
    }),
    function!(Program, "i linkat(ipipi)", |c| {
        let (old, new) = (Path::with_start(c, 0)?, Path::with_start(c, 2)?);
        c.on_files(|files| link(files, &old, &new))
    }),
    function!(Program, "i symlink(pp)", |c| {
        let (target, path) = (c.string(0)?, Path::plain(c, 1)?);
        c.on_files(|files| {
            let place = if target.is_empty() { Err(errno::NO_SUCH_FILE) } else { path.vacant(files, false) }?;
            files.tree.create(place.directory, &place.name, Content::Link(target), 0o777);
            Ok(0)
        })
    }),
    function!(Program, "z readlink(ppz)", read_link),
    function!(Program, "i chdir(p)", |c| {
        let path = Path::plain(c, 0)?;
        c.on_files(|files| path.find(files, LastLink::Follow).and_then(|node| enter(files, node)))
    }),
    function!(Program, "i fchdir(i)", |c| {
        let number = c.unsigned(0)?;
        c.on_files(|files| files.get(number).map(|opening| opening.node).and_then(|node| enter(files, node)))
    }),
    function!(Program, "p getcwd(pz); p __getcwd_chk(pzz)", working_directory),
    function!(Program, "p realpath(pp); p __realpath_chk(ppz)", |c| {
        let path = c.string(0)?;
        let (real, buffer) = (real_path(c.files(), &path), c.non_null(1)?);
        give_path(c, real, buffer)
    }),
    function!(Program, "i umask(i)", |c| {
        c.unsigned(0).map(|mask| std::mem::replace(&mut c.files().umask, mask & 0o777))
    }),
    function!(Program, "i mkstemp|mkstemp64(p)", |c| {
        let flags = flag::READ_WRITE | flag::CREATE | flag::EXCLUSIVE;
        fill_template(c)?.map_or(Ok(-1), |path| c.on_files(|files| files.open(None, &path.text, flags, 0o600)))
    }),
    function!(Program, "p mkdtemp(p)", |c| {
        let Some(path) = fill_template(c)? else { return Ok(None) };
        Ok((c.on_files(|files| create_directory(files, &path, 0o700))? == 0).then(|| c.lane(0).clone()))
    }),
    function!(Program, "p tmpnam(p)", |c| {
        let name = unused_name(c, b"/tmp/file");
        let buffer = c.non_null(0)?.cloned().map_or_else(|| c.own_buffer("tmpnam", 20), Ok)?;
        c.write_string(&buffer, &name).map(|()| buffer)
    }),
];

/// The descriptor at `index`, unless it stands for the working directory.
pub fn start(c: &mut Call, index: usize) -> Step<Option<u64>> {
    Ok(Some(c.signed(index)?).filter(|&number| number != WORKING_DIRECTORY).map(|number| number as u64))
}

pub struct Path {
    pub start: Option<u64>,
    pub text: Vec<u8>,
}

impl Path {
    pub fn plain(c: &mut Call, index: usize) -> Step<Self> {
        Ok(Self { start: None, text: c.string(index)? })
    }

    /// A descriptor at `index`, and then the path.
    pub fn with_start(c: &mut Call, index: usize) -> Step<Self> {
        Ok(Self { start: start(c, index)?, text: c.string(index + 1)? })
    }

    pub fn find(&self, files: &mut Files, last_link: LastLink) -> Answer<NodeId> {
        files.find(self.start, &self.text, last_link)
    }

    fn entry(&self, files: &mut Files) -> Answer<Place> {
        files.locate(self.start, &self.text, LastLink::Entry)
    }

    /// The place for something new.
    fn vacant(&self, files: &mut Files, is_directory: bool) -> Answer<Place> {
        match self.entry(files)? {
            Place { node: Some(_), .. } => Err(errno::EXISTS),
            Place { ends_in_slash: true, .. } if !is_directory => Err(errno::NO_SUCH_FILE),
            place => Ok(place),
        }
    }
}

/// The permissions are the argument at `index`.
fn make_directory(c: &mut Call, path: &Path, index: usize) -> Step<i64> {
    c.unsigned(index).and_then(|permissions| c.on_files(|files| create_directory(files, path, permissions)))
}

fn create_directory(files: &mut Files, path: &Path, permissions: u64) -> Answer {
    let Place { directory, name, .. } = path.vacant(files, true)?;
    files.tree.create(directory, &name, Content::directory(directory), permissions & 0o1777 & !files.umask);
    Ok(0)
}

fn unlink(files: &mut Files, path: &Path) -> Answer {
    let place = path.entry(files)?;
    let node = files.tree.existing(&place)?;
    if files.tree[node].content.is_directory() {
        return Err(errno::IS_A_DIRECTORY);
    }
    files.tree.unlink(place.directory, &place.name);
    files.release(node);
    Ok(0)
}

fn remove_directory(files: &mut Files, path: &Path) -> Answer {
    let place = path.entry(files)?;
    let node = files.tree.existing(&place)?;
    match &place.name[..] {
        b"." => return Err(errno::INVALID),
        name if name == b".." || !files.tree.entries(node)?.is_empty() => return Err(errno::NOT_EMPTY),
        name => files.tree.unlink(place.directory, name),
    }
    Ok(0)
}

fn rename(files: &mut Files, old: &Path, new: &Path) -> Answer {
    let (old, new) = (old.entry(files)?, new.entry(files)?);
    if old.is_implied() || new.is_implied() {
        return Err(errno::BUSY);
    }
    let (tree, node) = (&files.tree, files.tree.existing(&old)?);
    let is_directory = tree[node].content.is_directory();
    match new.node {
        _ if new.ends_in_slash && !is_directory => return Err(errno::NOT_A_DIRECTORY),
        _ if tree.is_within(new.directory, node) => return Err(errno::INVALID),
        Some(replaced) if replaced == node => return Ok(0),
        Some(replaced) if tree.is_within(old.directory, replaced) => return Err(errno::NOT_EMPTY),
        Some(replaced) if is_directory && !tree.entries(replaced)?.is_empty() => return Err(errno::NOT_EMPTY),
        Some(replaced) if !is_directory && tree[replaced].content.is_directory() => return Err(errno::IS_A_DIRECTORY),
        _ => {}
    }
    files.tree.unlink(old.directory, &old.name);
    files.tree.link(new.directory, &new.name, node);
    new.node.inspect(|&replaced| files.release(replaced));
    Ok(0)
}

fn link(files: &mut Files, old: &Path, new: &Path) -> Answer {
    let (node, place) = (old.find(files, LastLink::Keep)?, new.vacant(files, false)?);
    if files.tree[node].content.is_directory() {
        return Err(errno::NOT_PERMITTED);
    }
    files.tree.link(place.directory, &place.name, node);
    Ok(0)
}

fn read_link(c: &mut Call) -> Step<i64> {
    let (path, room) = (Path::plain(c, 0)?, c.unsigned(2)? as usize);
    let files = c.files();
    let target = path.find(files, LastLink::Keep).and_then(|node| match &files.tree[node].content {
        Content::Link(target) if room > 0 => Ok(target[..room.min(target.len())].to_vec()),
        _ => Err(errno::INVALID),
    });
    match target {
        Ok(target) => c.guest.write(c.lane(1), &target).map(|()| target.len() as i64),
        Err(code) => report(c, Err(code)),
    }
}

fn enter(files: &mut Files, directory: NodeId) -> Answer {
    files.tree.entries(directory)?;
    files.working_directory = directory;
    Ok(0)
}

fn working_directory(c: &mut Call) -> Step<Option<Lane>> {
    let (buffer, room) = (c.non_null(0)?, c.unsigned(1)?);
    let files = c.files();
    let path = files.tree.path(files.working_directory).and_then(|path| match room {
        0 if buffer.is_some() => Err(errno::INVALID),
        1.. if room <= path.len() as u64 => Err(errno::RANGE),
        _ => Ok(path),
    });
    match path {
        Ok(path) if buffer.is_none() && room > 0 => {
            let buffer = c.guest.allocate(MALLOC, room, crate::host::call::HEAP_ALIGN, false)?;
            give_path(c, Ok(path), Some(&buffer))
        }
        path => give_path(c, path, buffer),
    }
}

fn real_path(files: &mut Files, path: &[u8]) -> Answer<Vec<u8>> {
    let place = files.locate(None, path, LastLink::Follow)?;
    match files.tree.existing(&place)? {
        node if files.tree[node].content.is_directory() => files.tree.path(node),
        _ if place.directory == ROOT => Ok([b"/", &place.name[..]].concat()),
        _ => Ok([&files.tree.path(place.directory)?, &b"/"[..], &place.name].concat()),
    }
}

/// In `buffer`, or else on the heap.
fn give_path(c: &mut Call, path: Answer<Vec<u8>>, buffer: Option<&Lane>) -> Step<Option<Lane>> {
    match (path, buffer) {
        (Err(code), _) => errno::set(c, code).map(|()| None),
        (Ok(path), Some(buffer)) => c.write_string(buffer, &path).map(|()| Some(buffer.clone())),
        (Ok(path), None) => c.new_string(MALLOC, &path).map(Some),
    }
}

/// `prefix` with six more letters.
fn unused_name(c: &mut Call, prefix: &[u8]) -> Vec<u8> {
    loop {
        let letters = time::entropy(c, 6).into_iter().map(|byte| b'a' + byte % 26);
        let name: Vec<u8> = prefix.iter().copied().chain(letters).collect();
        if c.files().find(None, &name, LastLink::Entry).is_err() {
            return name;
        }
    }
}

/// Replaces the `XXXXXX` at the end of the first argument.
fn fill_template(c: &mut Call) -> Step<Option<Path>> {
    let template = c.string(0)?;
    let Some(prefix) = template.strip_suffix(b"XXXXXX") else { return errno::set(c, errno::INVALID).map(|()| None) };
    let text = unused_name(c, prefix);
    c.write_string(c.lane(0), &text).map(|()| Some(Path { start: None, text }))
}
