//! What is known about a file: `stat`, and its permissions. They are kept, and as for root never enforced.

use super::names::Path;
use super::table::Files;
use super::tree::{LastLink, NodeId};
use crate::host::call::{Call, at};
use crate::host::errno::{self, Answer, report};
use crate::host::function::{Function, function};
use crate::host::target::targets;
use crate::host::time::START;
use crate::stop::{Step, Stop};

const KEEPS_LINK: u64 = 0x100;
const ALLOWS_EMPTY_PATH: u64 = 0x1000;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "i fstat|fstat64(ip)", |c| opened(c).and_then(|node| describe(c, node, 1))),
    function!(Program, "i stat|stat64(pp)", |c| named(c, LastLink::Follow).and_then(|node| describe(c, node, 1))),
    function!(Program, "i lstat|lstat64(pp)", |c| named(c, LastLink::Keep).and_then(|node| describe(c, node, 1))),
    function!(Program, "i fstatat|fstatat64(ippi)", |c| named_at(c, 3).and_then(|node| describe(c, node, 2))),
    // Its callers fall back on `stat`.
    function!(Program, "i statx(ipiip)", |c| report(c, Err(errno::NOT_IMPLEMENTED))),
    function!(Program, "i access(pi)", |c| named(c, LastLink::Follow).and_then(|node| access(c, node, 1))),
    function!(Program, "i faccessat(ipii)", |c| named_at(c, 3).and_then(|node| access(c, node, 2))),
    function!(Program, "i chmod(pi)", |c| named(c, LastLink::Follow).and_then(|node| set_permissions(c, node))),
    function!(Program, "i fchmod(ii)", |c| opened(c).and_then(|node| set_permissions(c, node))),
    function!(Program, "i chown(pii)", |c| named(c, LastLink::Follow).and_then(|node| set_owner(c, node))),
    function!(Program, "i fchown(iii)", |c| opened(c).and_then(|node| set_owner(c, node))),
];

fn opened(c: &mut Call) -> Step<Answer<NodeId>> {
    c.unsigned(0).map(|number| c.files().get(number).map(|opening| opening.node))
}

fn named(c: &mut Call, last_link: LastLink) -> Step<Answer<NodeId>> {
    Path::plain(c, 0).map(|path| path.find(c.files(), last_link))
}

/// The flags are the argument at `index`.
fn named_at(c: &mut Call, index: usize) -> Step<Answer<NodeId>> {
    let (path, flags) = (Path::with_start(c, 0)?, c.unsigned(index)?);
    if path.text.is_empty() && flags & ALLOWS_EMPTY_PATH != 0 {
        return if path.start.is_some() { opened(c) } else { Ok(Ok(c.files().working_directory)) };
    }
    Ok(path.find(c.files(), if flags & KEEPS_LINK == 0 { LastLink::Follow } else { LastLink::Keep }))
}

fn access(c: &mut Call, node: Answer<NodeId>, index: usize) -> Step<i64> {
    let executes = c.unsigned(index)? & 1 != 0;
    c.on_files(|files| {
        let node = &files.tree[node?];
        let is_executable = node.content.is_directory() || node.permissions & 0o111 != 0;
        if executes && !is_executable { Err(errno::NO_ACCESS) } else { Ok(0) }
    })
}

fn set_permissions(c: &mut Call, node: Answer<NodeId>) -> Step<i64> {
    let permissions = c.unsigned(1)? & 0o7777;
    c.on_files(|files| node.map(|node| files.tree[node].permissions = permissions).map(|()| 0))
}

/// Every file is root's. Minus one keeps the user or the group.
fn set_owner(c: &mut Call, node: Answer<NodeId>) -> Step<i64> {
    if [c.signed(1)?, c.signed(2)?].iter().any(|id| !matches!(id, 0 | -1)) {
        return Err(Stop::unsupported("giving a file to another user or group"));
    }
    report(c, node.map(|_| 0))
}

pub fn inode(node: NodeId) -> u64 {
    node.0 as u64 + 2
}

/// A directory is also named by its own `.`, and by the `..` of each one in it.
fn link_count(files: &Files, node: NodeId) -> u64 {
    let tree = &files.tree;
    let implied =
        tree.entries(node).map_or(0, |all| 1 + all.values().filter(|own| tree.entries(**own).is_ok()).count());
    tree[node].links + implied as u64
}

/// Where the targets differ in `struct stat`.
struct Layout {
    size: u64,
    mode: u64,
    links: u64,
}

/// Fills the `struct stat` at `index`.
fn describe(c: &mut Call, node: Answer<NodeId>, index: usize) -> Step<i64> {
    let id = match node {
        Ok(node) => node,
        Err(code) => return report(c, Err(code)),
    };
    let layout = match c.guest.program() {
        program if targets(program, &["x86_64"]) => Layout { size: 144, mode: 24, links: 16 },
        program if targets(program, &["aarch64", "riscv64"]) => Layout { size: 128, mode: 16, links: 20 },
        _ => return Err(Stop::unsupported("`struct stat` of this target")),
    };
    let files = c.files();
    let (node, links) = (&files.tree[id], link_count(files, id));
    let (mode, size) = (node.content.type_number() << 12 | node.permissions, node.content.size());
    let (device, block_size, blocks) = (1, 4096, size.div_ceil(4096) * 8);
    let words = [(0, device), (8, inode(id)), (48, size), (64, blocks), (72, START), (88, START), (104, START)];
    let half_words = [(layout.mode, mode), (layout.links, links), (56, block_size)];
    let target = c.lane(index);
    c.zero(target, layout.size)?;
    words.into_iter().try_for_each(|(offset, value)| c.store_int(&at(target, offset), 64, value))?;
    half_words.into_iter().try_for_each(|(offset, value)| c.store_int(&at(target, offset), 32, value)).map(|()| 0)
}
