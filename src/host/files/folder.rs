//! The two real folders that a user may name: one that is copied in, and one that results are written to.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::original::Original;
use super::real;
use super::tree::{Content, NodeId, ROOT, Tree};

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", crate::ir::printable(path.as_os_str().as_encoded_bytes()))]
pub struct FolderError {
    path: PathBuf,
    cause: io::Error,
}

fn about(path: &Path) -> impl Fn(io::Error) -> FolderError {
    move |cause| FolderError { path: path.into(), cause }
}

/// A file system with a copy of `folder` at its own path, in which the program starts.
pub fn copy_in(folder: &Path) -> Result<Tree, FolderError> {
    let real = folder.canonicalize().map_err(about(folder))?;
    let mut tree = Tree::default();
    tree.home = tree.make_directories(real.as_os_str().as_encoded_bytes());
    let (mut pending, mut linked) = (vec![(real, tree.home)], FxHashMap::default());
    while let Some((path, directory)) = pending.pop() {
        for entry in fs::read_dir(&path).map_err(about(&path))? {
            let entry = entry.map_err(about(&path))?;
            let path = entry.path();
            // It describes a link itself, so no real link is ever followed.
            let metadata = entry.metadata().map_err(about(&path))?;
            let (name, identity) = (entry.file_name(), real::shared_identity(&metadata));
            if let Some(&node) = identity.and_then(|identity| linked.get(&identity)) {
                tree.link(directory, name.as_encoded_bytes(), node);
                continue;
            }
            let content = match metadata.file_type() {
                kind if kind.is_dir() => Content::directory(directory),
                kind if kind.is_file() => Content::Copy(Arc::new(Original::new(path.clone(), metadata.len()))),
                kind if kind.is_symlink() => {
                    Content::Link(fs::read_link(&path).map_err(about(&path))?.into_os_string().into_encoded_bytes())
                }
                _ => continue,
            };
            let node = tree.create(directory, name.as_encoded_bytes(), content, real::permissions(&metadata));
            linked.extend(identity.map(|identity| (identity, node)));
            pending.extend(metadata.is_dir().then_some((path, node)));
        }
    }
    Ok(tree)
}

/// A folder that was empty, so that writing to it loses nothing.
pub struct OutputFolder(PathBuf);

impl OutputFolder {
    pub fn new(path: &Path) -> Result<Self, FolderError> {
        fs::create_dir_all(path).map_err(about(path))?;
        if fs::read_dir(path).map_err(about(path))?.next().is_some() {
            return Err(about(path)(io::Error::other("it is not empty, and no file is ever overwritten")));
        }
        Ok(Self(path.into()))
    }

    /// Writes the files and directories below the starting directory that `after` has and `before` has not.
    /// Gives the program's paths of what is left out: links, and files elsewhere.
    pub(in crate::host) fn save(&self, before: &Tree, after: &Tree) -> Result<Vec<Vec<u8>>, FolderError> {
        struct Visit {
            node: NodeId,
            /// What had the same path at the start.
            old: Option<NodeId>,
            path: Vec<u8>,
            real: Option<PathBuf>,
            parent: NodeId,
        }
        let mut left_out = Vec::new();
        let mut pending = vec![Visit { node: ROOT, old: Some(ROOT), path: Vec::new(), real: None, parent: ROOT }];
        while let Some(Visit { node, old, path, real, parent }) = pending.pop() {
            let real = if node == after.home { Some(self.0.clone()) } else { real };
            let (content, old_content) = (&after[node].content, old.map(|old| &before[old].content));
            let has_old_permissions = old.is_some_and(|old| before[old].permissions == after[node].permissions);
            let write = |real: &Path, bytes: &[u8]| {
                real.parent().map_or(Ok(()), |folder| make_folders(after, parent, folder))?;
                real::create_file(real, after[node].permissions)?.write_all(bytes)
            };
            match (content, &real) {
                (Content::Directory { entries, .. }, _) => {
                    if let Some(real) = real.as_ref().filter(|_| !old_content.is_some_and(Content::is_directory)) {
                        make_folders(after, node, real).map_err(about(real))?;
                    }
                    pending.extend(entries.iter().rev().map(|(name, &child)| Visit {
                        node: child,
                        parent: node,
                        old: old.and_then(|old| before.entries(old).ok()?.get(name).copied()),
                        path: [&path[..], b"/", name].concat(),
                        real: real.as_ref().and_then(|real| Some(real.join(plain_name(name)?))),
                    }));
                }
                _ if old_content == Some(content) && has_old_permissions => {}
                (Content::File(bytes), Some(real)) => write(real, bytes).map_err(about(real))?,
                (Content::Copy(original), Some(real)) => match original.bytes() {
                    Ok(bytes) => write(real, bytes).map_err(about(real))?,
                    Err(_) => left_out.push(path),
                },
                _ => left_out.push(path),
            }
        }
        Ok(left_out)
    }
}

/// Makes `path` for `directory`, and what is missing above it.
fn make_folders(tree: &Tree, directory: NodeId, path: &Path) -> io::Result<()> {
    let nodes = std::iter::successors(Some(directory), |&node| Some(tree.parent(node)));
    let missing: Vec<_> = nodes.zip(path.ancestors()).take_while(|(_, path)| !path.exists()).collect();
    missing.into_iter().rev().try_for_each(|(node, path)| real::create_folder(path, tree[node].permissions))
}

/// Unless this system would take it for more than one name.
fn plain_name(name: &[u8]) -> Option<&Path> {
    name.to_path().ok().filter(|path| matches!(path.components().collect::<Vec<_>>()[..], [Component::Normal(_)]))
}
