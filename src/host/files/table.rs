//! The descriptors of a process, and what they are open on.

use std::sync::Arc;

use super::tree::{Content, LastLink, NodeId, Place, STANDARD, Tree};
use crate::budget::Cap;
use crate::host::errno::{self, Answer};
use crate::stop::Step;

pub const MAX_DESCRIPTORS: usize = 1024;

/// The flags of `open`, as on x86.
pub mod flag {
    pub const WRITE_ONLY: u64 = 1;
    pub const READ_WRITE: u64 = 2;
    pub const ACCESS: u64 = 3;
    pub const CREATE: u64 = 0o100;
    pub const EXCLUSIVE: u64 = 0o200;
    pub const TRUNCATE: u64 = 0o1000;
    pub const APPEND: u64 = 0o2000;
    pub const NO_WAIT: u64 = 0o4000;
    pub const LARGE_FILE: u64 = 0o100_000;
    pub const DIRECTORY: u64 = 0o200_000;
    pub const NO_FOLLOW: u64 = 0o400_000;
    pub const CLOSE_ON_EXEC: u64 = 0o2_000_000;
    pub const UNNAMED: u64 = 0o20_000_000;
}

/// What one `open` made. The descriptors that `dup` gives share it.
#[derive(Clone, Debug, PartialEq)]
pub struct Opening {
    pub node: NodeId,
    pub flags: u64,
    pub position: u64,
    /// What `ungetc` put back, the next byte first.
    pub pushed: Vec<u8>,
}

impl Opening {
    pub fn is_readable(&self) -> bool {
        self.flags & flag::WRITE_ONLY == 0
    }

    pub fn is_writable(&self) -> bool {
        self.flags & flag::ACCESS != 0
    }

    /// Where the program takes itself to be.
    pub fn offset(&self) -> u64 {
        self.position.saturating_sub(self.pushed.len() as u64)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Descriptor {
    opening: usize,
    pub closes_on_exec: bool,
    /// That of the stream on it, which `printf` has no `FILE` to ask for.
    pub orientation: Option<Orientation>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Orientation {
    Bytes,
    Wide,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Files {
    pub tree: Tree,
    pub working_directory: NodeId,
    pub umask: u64,
    /// How much of standard input has been taken.
    pub input_position: usize,
    /// In the files that the program has written to.
    bytes: u64,
    descriptors: Vec<Option<Descriptor>>,
    openings: Vec<Option<Opening>>,
}

/// Puts `item` in the first free place from `lowest` on.
fn insert<T: Clone>(places: &mut Vec<Option<T>>, lowest: usize, item: T) -> usize {
    let index = (lowest..places.len()).find(|&index| places[index].is_none()).unwrap_or(places.len().max(lowest));
    places.resize(places.len().max(index + 1), None);
    places[index] = Some(item);
    index
}

impl Files {
    pub fn new(tree: Tree) -> Self {
        let (descriptors, openings) = (Vec::new(), Vec::new());
        let mut files = Self {
            working_directory: tree.home,
            tree,
            umask: 0o22,
            input_position: 0,
            bytes: 0,
            descriptors,
            openings,
        };
        for (node, flags) in STANDARD.into_iter().zip([0, flag::WRITE_ONLY, flag::WRITE_ONLY]) {
            files.attach(node, flags).expect("a new process has free descriptors");
        }
        files
    }

    pub fn descriptor(&mut self, number: u64) -> Answer<&mut Descriptor> {
        self.descriptors.get_mut(number as usize).and_then(Option::as_mut).ok_or(errno::BAD_DESCRIPTOR)
    }

    pub fn get(&mut self, number: u64) -> Answer<&mut Opening> {
        let index = self.descriptor(number)?.opening;
        self.openings[index].as_mut().ok_or(errno::BAD_DESCRIPTOR)
    }

    pub fn content(&mut self, number: u64) -> Answer<&Content> {
        let node = self.get(number)?.node;
        Ok(&self.tree[node].content)
    }

    pub fn openings_of(&self, node: NodeId) -> impl Iterator<Item = &Opening> {
        self.openings.iter().flatten().filter(move |opening| opening.node == node)
    }

    fn require_room(&self, lowest: usize) -> Answer<()> {
        let has_room = self.descriptors.len() < MAX_DESCRIPTORS || self.descriptors[lowest..].contains(&None);
        if has_room { Ok(()) } else { Err(errno::TOO_MANY_FILES) }
    }

    pub fn attach(&mut self, node: NodeId, flags: u64) -> Answer {
        self.require_room(0)?;
        let lasting = flags & !(flag::CREATE | flag::EXCLUSIVE | flag::TRUNCATE | flag::CLOSE_ON_EXEC);
        let opening = insert(&mut self.openings, 0, Opening { node, flags: lasting, position: 0, pushed: Vec::new() });
        let descriptor = Descriptor { opening, closes_on_exec: flags & flag::CLOSE_ON_EXEC != 0, orientation: None };
        Ok(insert(&mut self.descriptors, 0, descriptor) as u64)
    }

    /// A new file that only this descriptor reaches.
    pub fn open_unnamed(&mut self, flags: u64) -> Answer {
        let node = self.tree.add(Content::empty_file(), 0o600);
        self.attach(node, flags)
    }

    /// A relative path starts at the directory that `start` is open on, or else at the working directory.
    pub fn locate(&mut self, start: Option<u64>, path: &[u8], last_link: LastLink) -> Answer<Place> {
        let start = start.filter(|_| !path.starts_with(b"/") && !path.is_empty());
        let start = start.map_or(Ok(self.working_directory), |number| Answer::Ok(self.get(number)?.node))?;
        self.tree.locate(start, path, last_link)
    }

    pub fn find(&mut self, start: Option<u64>, path: &[u8], last_link: LastLink) -> Answer<NodeId> {
        self.locate(start, path, last_link).and_then(|place| self.tree.existing(&place))
    }

    pub fn open(&mut self, start: Option<u64>, path: &[u8], flags: u64, permissions: u64) -> Answer {
        let has = |wanted: u64| flags & wanted == wanted;
        let is_exclusive = has(flag::CREATE | flag::EXCLUSIVE);
        let last_link = if is_exclusive || has(flag::NO_FOLLOW) { LastLink::Keep } else { LastLink::Follow };
        self.require_room(0)?;
        let place = self.locate(start, path, last_link)?;
        let node = match place.node {
            _ if has(flag::CREATE) && place.ends_in_slash && !place.is_implied() => return Err(errno::IS_A_DIRECTORY),
            Some(_) if is_exclusive => return Err(errno::EXISTS),
            None if has(flag::CREATE) => self.tree.create(
                place.directory,
                &place.name,
                Content::empty_file(),
                permissions & 0o7777 & !self.umask,
            ),
            _ => self.tree.existing(&place)?,
        };
        match &self.tree[node].content {
            Content::Directory { .. } if has(flag::UNNAMED) => return self.open_unnamed(flags),
            Content::Directory { .. } if flags & (flag::ACCESS | flag::CREATE | flag::TRUNCATE) != 0 => {
                return Err(errno::IS_A_DIRECTORY);
            }
            Content::Directory { .. } => {}
            _ if has(flag::DIRECTORY) => return Err(errno::NOT_A_DIRECTORY),
            Content::Link(_) => return Err(errno::TOO_MANY_LINKS),
            _ if has(flag::TRUNCATE) => self.empty(node),
            _ => {}
        }
        self.attach(node, flags | flag::LARGE_FILE)
    }

    /// The new descriptor is the first free one from `lowest` on.
    pub fn duplicate(&mut self, number: u64, lowest: u64, closes_on_exec: bool) -> Answer {
        let opening = self.descriptor(number)?.opening;
        if lowest >= MAX_DESCRIPTORS as u64 {
            return Err(errno::INVALID);
        }
        self.require_room(lowest as usize)?;
        Ok(insert(&mut self.descriptors, lowest as usize, Descriptor { opening, closes_on_exec, orientation: None })
            as u64)
    }

    /// As `dup2`.
    pub fn replace(&mut self, number: u64, target: u64) -> Answer {
        self.descriptor(number)?;
        if number == target {
            return Ok(target);
        }
        _ = self.close(target);
        self.duplicate(number, target, false).or(Err(errno::BAD_DESCRIPTOR))
    }

    pub fn close(&mut self, number: u64) -> Answer {
        let (opening, node) = (self.descriptor(number)?.opening, self.get(number)?.node);
        self.descriptors[number as usize] = None;
        if self.descriptors.iter().flatten().all(|other| other.opening != opening) {
            self.openings[opening] = None;
            self.release(node);
        }
        Ok(0)
    }

    /// Frees the bytes of a file that neither a name nor a descriptor leads to.
    pub fn release(&mut self, node: NodeId) {
        if self.tree[node].links == 0 && self.openings_of(node).next().is_none() {
            self.empty(node);
        }
    }

    fn empty(&mut self, node: NodeId) {
        let content = &mut self.tree[node].content;
        if let Content::File(bytes) = content {
            self.bytes -= bytes.len() as u64;
        }
        if content.is_file() {
            *content = Content::empty_file();
        }
    }

    /// The bytes of a regular file, to be changed, once it has been cut or padded to `size`.
    pub fn resized(&mut self, node: NodeId, size: u64) -> Step<&mut [u8]> {
        let content = &mut self.tree[node].content;
        let others = self.bytes - if let Content::File(bytes) = content { bytes.len() as u64 } else { 0 };
        if others.saturating_add(size) > Cap::FileBytes.value() {
            return Err(Cap::FileBytes.into());
        }
        if let Content::Copy(original) = content {
            *content = Content::File(original.bytes()?.clone());
        }
        let Content::File(bytes) = content else { unreachable!("only a regular file has a size to set") };
        self.bytes = others + size;
        let bytes = Arc::make_mut(bytes);
        bytes.resize(size as usize, 0);
        Ok(bytes)
    }

    pub fn seek(&mut self, number: u64, offset: i64, whence: u64) -> Answer {
        let content = self.content(number)?;
        let size = content.size();
        match content {
            _ if content.is_pipe() => return Err(errno::ILLEGAL_SEEK),
            Content::Null | Content::Zeros | Content::Entropy => return Ok(0),
            _ => {}
        }
        let opening = self.get(number)?;
        let origins = [0, opening.offset(), size];
        let position = origins.get(whence as usize).and_then(|&origin| (origin as i64).checked_add(offset));
        opening.position = position.and_then(|position| position.try_into().ok()).ok_or(errno::INVALID)?;
        opening.pushed.clear();
        Ok(opening.position)
    }
}
