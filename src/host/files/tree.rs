//! The file system in memory. Every path and link is resolved within it, so none leads to a real file.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use bstr::ByteSlice;

use super::original::Original;
use crate::host::errno::{self, Answer};
use crate::host::guest::Stream;

/// Linux's limits.
const LINKS_IN_A_PATH: usize = 40;
const NAME_BYTES: usize = 255;
const PATH_BYTES: usize = 4095;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(pub usize);

pub const ROOT: NodeId = NodeId(0);
/// Standard input, output and error.
pub const STANDARD: [NodeId; 3] = [NodeId(2), NodeId(3), NodeId(4)];

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub content: Content,
    pub permissions: u64,
    /// How many entries of directories name it.
    pub links: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    File(Arc<Vec<u8>>),
    /// A file of the user's folder that the program has not changed.
    Copy(Arc<Original>),
    Directory {
        parent: NodeId,
        entries: BTreeMap<Vec<u8>, NodeId>,
    },
    Link(Vec<u8>),
    Pipe(VecDeque<u8>),
    Input,
    Output(Stream),
    Null,
    Zeros,
    Entropy,
}

impl Content {
    pub fn empty_file() -> Self {
        Self::File(Arc::default())
    }

    pub fn directory(parent: NodeId) -> Self {
        Self::Directory { parent, entries: BTreeMap::new() }
    }

    pub fn is_file(&self) -> bool {
        matches!(self, Self::File(_) | Self::Copy(_))
    }

    pub fn is_directory(&self) -> bool {
        matches!(self, Self::Directory { .. })
    }

    /// The standard streams are pipes too.
    pub fn is_pipe(&self) -> bool {
        matches!(self, Self::Pipe(_) | Self::Input | Self::Output(_))
    }

    /// As in `d_type`, and in the top bits of `st_mode`.
    pub fn type_number(&self) -> u64 {
        match self {
            Self::Pipe(_) | Self::Input | Self::Output(_) => 1,
            Self::Null | Self::Zeros | Self::Entropy => 2,
            Self::Directory { .. } => 4,
            Self::File(_) | Self::Copy(_) => 8,
            Self::Link(_) => 10,
        }
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::File(bytes) => bytes.len() as u64,
            Self::Copy(original) => original.size,
            Self::Link(target) => target.len() as u64,
            Self::Directory { .. } => 4096,
            _ => 0,
        }
    }
}

/// What to do where the last name of a path is a link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LastLink {
    Follow,
    /// Unless a slash comes after it.
    Keep,
    /// The call is about the entry, whatever it names.
    Entry,
}

/// The last name of a path in its directory.
pub struct Place {
    pub directory: NodeId,
    pub name: Vec<u8>,
    pub node: Option<NodeId>,
    pub ends_in_slash: bool,
}

impl Place {
    /// Whether it is `.`, `..` or the root, which can be neither made nor removed.
    pub fn is_implied(&self) -> bool {
        matches!(&self.name[..], b"." | b"..")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    nodes: Vec<Node>,
    /// Where the program starts.
    pub home: NodeId,
}

impl Default for Tree {
    fn default() -> Self {
        let root = Node { content: Content::directory(ROOT), permissions: 0o755, links: 1 };
        let mut tree = Self { nodes: vec![root], home: ROOT };
        let devices = tree.make_directories(b"/dev");
        for (name, content) in [
            ("stdin", Content::Input),
            ("stdout", Content::Output(Stream::Stdout)),
            ("stderr", Content::Output(Stream::Stderr)),
            ("null", Content::Null),
            ("zero", Content::Zeros),
            ("random", Content::Entropy),
            ("urandom", Content::Entropy),
        ] {
            tree.create(devices, name.as_bytes(), content, 0o666);
        }
        tree.make_directories(b"/tmp");
        tree
    }
}

impl Tree {
    /// A node that no directory names.
    pub fn add(&mut self, content: Content, permissions: u64) -> NodeId {
        self.nodes.push(Node { content, permissions, links: 0 });
        NodeId(self.nodes.len() - 1)
    }

    pub fn create(&mut self, directory: NodeId, name: &[u8], content: Content, permissions: u64) -> NodeId {
        let node = self.add(content, permissions);
        self.link(directory, name, node);
        node
    }

    /// It takes the place of whatever had the name.
    pub fn link(&mut self, directory: NodeId, name: &[u8], node: NodeId) {
        self.unlink(directory, name);
        if let Content::Directory { entries, .. } = &mut self[directory].content {
            entries.insert(name.to_vec(), node);
        }
        self[node].links += 1;
        if let Content::Directory { parent, .. } = &mut self[node].content {
            *parent = directory;
        }
    }

    pub fn unlink(&mut self, directory: NodeId, name: &[u8]) {
        if let Content::Directory { entries, .. } = &mut self[directory].content
            && let Some(node) = entries.remove(name)
        {
            self[node].links -= 1;
        }
    }

    /// Makes what is missing of an absolute path, as far as nothing else is in the way. Gives the last directory.
    pub fn make_directories(&mut self, path: &[u8]) -> NodeId {
        names(path).fold(ROOT, |directory, name| match self.child(directory, name) {
            Ok(Some(node)) if self[node].content.is_directory() => node,
            Ok(None) => self.create(directory, name, Content::directory(directory), 0o755),
            _ => directory,
        })
    }

    pub fn entries(&self, directory: NodeId) -> Answer<&BTreeMap<Vec<u8>, NodeId>> {
        match &self[directory].content {
            Content::Directory { entries, .. } => Ok(entries),
            _ => Err(errno::NOT_A_DIRECTORY),
        }
    }

    pub fn parent(&self, node: NodeId) -> NodeId {
        if let Content::Directory { parent, .. } = self[node].content { parent } else { node }
    }

    fn child(&self, directory: NodeId, name: &[u8]) -> Answer<Option<NodeId>> {
        let entries = self.entries(directory)?;
        match name {
            b"." => Ok(Some(directory)),
            b".." => Ok(Some(self.parent(directory))),
            _ if name.len() > NAME_BYTES => Err(errno::NAME_TOO_LONG),
            // Nothing can be made in a directory that was removed.
            _ if self[directory].links == 0 => Err(errno::NO_SUCH_FILE),
            _ => Ok(entries.get(name).copied()),
        }
    }

    /// A relative path starts at `start`.
    pub fn locate(&self, start: NodeId, path: &[u8], last_link: LastLink) -> Answer<Place> {
        if path.is_empty() || path.len() > PATH_BYTES {
            return Err(if path.is_empty() { errno::NO_SUCH_FILE } else { errno::NAME_TOO_LONG });
        }
        let mut directory = if path.starts_with(b"/") { ROOT } else { start };
        let mut pending: Vec<&[u8]> = names(path).rev().collect();
        let (mut ends_in_slash, mut links) = (path.ends_with(b"/"), 0);
        loop {
            let name = pending.pop().unwrap_or(b".");
            let (node, is_last) = (self.child(directory, name)?, pending.is_empty());
            let follows = !is_last || last_link == LastLink::Follow || last_link == LastLink::Keep && ends_in_slash;
            match node.map(|node| &self[node].content) {
                Some(Content::Link(target)) if follows => {
                    links += 1;
                    if links > LINKS_IN_A_PATH {
                        return Err(errno::TOO_MANY_LINKS);
                    }
                    ends_in_slash |= is_last && target.ends_with(b"/");
                    directory = if target.starts_with(b"/") { ROOT } else { directory };
                    pending.extend(names(target).rev());
                }
                _ if is_last => return Ok(Place { directory, name: name.to_vec(), node, ends_in_slash }),
                _ => directory = node.ok_or(errno::NO_SUCH_FILE)?,
            }
        }
    }

    /// What is at `place`.
    pub fn existing(&self, place: &Place) -> Answer<NodeId> {
        let node = place.node.ok_or(errno::NO_SUCH_FILE)?;
        if place.ends_in_slash { self.entries(node).map(|_| node) } else { Ok(node) }
    }

    /// The absolute path of a directory.
    pub fn path(&self, mut directory: NodeId) -> Answer<Vec<u8>> {
        let mut path = Vec::new();
        while directory != ROOT {
            let parent = self.parent(directory);
            let (name, _) =
                self.entries(parent)?.iter().find(|entry| *entry.1 == directory).ok_or(errno::NO_SUCH_FILE)?;
            path = [b"/", &name[..], &path].concat();
            directory = parent;
        }
        Ok(if path.is_empty() { b"/".to_vec() } else { path })
    }

    /// Whether `node` is `directory`, or a directory somewhere below it.
    pub fn is_within(&self, node: NodeId, directory: NodeId) -> bool {
        std::iter::successors(Some(node), |&node| Some(self.parent(node)).filter(|&parent| parent != node))
            .any(|ancestor| ancestor == directory)
    }
}

fn names(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/').filter(|name| !name.is_empty())
}

/// All of a path before its last name, with the slash.
pub fn folder_of(path: &[u8]) -> &[u8] {
    &path[..path.rfind_byte(b'/').map_or(0, |slash| slash + 1)]
}

impl std::ops::Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.0]
    }
}

impl std::ops::IndexMut<NodeId> for Tree {
    fn index_mut(&mut self, node: NodeId) -> &mut Node {
        &mut self.nodes[node.0]
    }
}
