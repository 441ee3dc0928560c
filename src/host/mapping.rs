//! `mmap` and its kin. A mapping is one object, some of whose pages may be unmapped or protected.

use std::collections::BTreeMap;
use std::ops::Range;

use super::call::{Call, MALLOC, at};
use super::errno::{self, Answer, report};
use super::files::tree::Content;
use super::function::{Function, function};
use super::system::PAGE;
use crate::memory::{Lane, Tag};
use crate::rules::Ub;
use crate::stop::{Step, Stop};

const WRITABLE: u64 = 2;
const SHARED: u64 = 1;
const FIXED: u64 = 0x10;
const ANONYMOUS: u64 = 0x20;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "p mmap|mmap64(pziiil)", |c| map(c).and_then(|answer| pointer_or_failure(c, answer))),
    function!(Program, "p mremap(pzzi.)", |c| remap(c).and_then(|answer| pointer_or_failure(c, answer))),
    function!(Program, "i munmap(pz)", |c| change(c, Page::Unmapped)),
    function!(Program, "i mprotect(pzi)", |c| c.unsigned(2).and_then(|access| change(c, Page::with(access)))),
    function!(Program, "i msync(pzi)", |_| Ok(())),
    function!(Program, "i madvise(pzi)", |c| match c.unsigned(2)? {
        // The program no longer needs what the pages hold.
        4 => c.unsigned(1).and_then(|size| c.zero(c.lane(0), size.div_ceil(PAGE).saturating_mul(PAGE))),
        _ => Ok(()),
    }),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Page {
    Writable,
    ReadOnly,
    Closed,
    Unmapped,
}

impl Page {
    fn with(access: u64) -> Self {
        match access {
            0 => Self::Closed,
            _ if access & WRITABLE == 0 => Self::ReadOnly,
            _ => Self::Writable,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Mapping {
    start: Lane,
    pages: Vec<Page>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mappings(BTreeMap<Tag, Mapping>);

impl Mappings {
    /// The rule that an access to these bytes of an object breaks, if its pages forbid it.
    pub fn forbids(&self, object: Tag, bytes: Range<u64>, writes: bool) -> Option<Ub> {
        let pages = self.0.get(&object)?.pages.get((bytes.start / PAGE) as usize..bytes.end.div_ceil(PAGE) as usize)?;
        pages.iter().find_map(|page| match page {
            Page::Unmapped => Some(Ub::UseAfterFree),
            Page::Closed => Some(Ub::OutOfBounds),
            Page::ReadOnly if writes => Some(Ub::WriteToConstant),
            Page::ReadOnly | Page::Writable => None,
        })
    }
}

fn key(pointer: &Lane) -> Tag {
    pointer.provenance.as_tag().map_or(Tag::NONE, |tag| tag.with_loan(0))
}

fn pointer_or_failure(c: &mut Call, answer: Answer<Lane>) -> Step<Lane> {
    answer.or_else(|code| errno::set(c, code).map(|()| Lane::constant(c.pointer_width(), u64::MAX)))
}

fn allocate(c: &mut Call, size: u64) -> Step<Answer<Mapping>> {
    if size == 0 || c.guest.allocation_fails(size.into())? {
        return Ok(Err(if size == 0 { errno::INVALID } else { errno::NO_MEMORY }));
    }
    let start = c.guest.allocate(MALLOC, size.next_multiple_of(PAGE), PAGE, true)?;
    Ok(Ok(Mapping { start, pages: vec![Page::Writable; size.div_ceil(PAGE) as usize] }))
}

/// Records the mapping as it now is, or frees it with its last page.
fn keep(c: &mut Call, mapping: Mapping) -> Step<Lane> {
    let start = mapping.start.clone();
    if mapping.pages.iter().all(|page| *page == Page::Unmapped) {
        c.state().mappings.0.remove(&key(&start));
        c.guest.guard(&start, false);
        return c.guest.free(&start, MALLOC).map(|()| start);
    }
    c.guest.guard(&start, mapping.pages.iter().any(|page| *page != Page::Writable));
    c.state().mappings.0.insert(key(&start), mapping);
    Ok(start)
}

fn map(c: &mut Call) -> Step<Answer<Lane>> {
    let (size, access, flags) = (c.unsigned(1)?, c.unsigned(2)?, c.unsigned(3)?);
    if flags & FIXED != 0 || flags & (ANONYMOUS | SHARED) == SHARED && access & WRITABLE != 0 {
        return Err(Stop::unsupported("mmap at a fixed address, or of a file to write to"));
    }
    let contents = if flags & ANONYMOUS == 0 { mapped_bytes(c, size)? } else { Ok(Vec::new()) };
    let (contents, mut mapping) = match contents {
        Ok(contents) => match allocate(c, size)? {
            Ok(mapping) => (contents, mapping),
            Err(code) => return Ok(Err(code)),
        },
        Err(code) => return Ok(Err(code)),
    };
    c.guest.write(&mapping.start, &contents)?;
    mapping.pages.fill(Page::with(access));
    keep(c, mapping).map(Ok)
}

/// What the file has for the pages of a mapping of `size` bytes.
fn mapped_bytes(c: &mut Call, size: u64) -> Step<Answer<Vec<u8>>> {
    let (number, offset, files) = (c.unsigned(4)?, c.unsigned(5)?, c.files());
    let is_readable = files.get(number).is_ok_and(|opening| opening.is_readable());
    let bytes = match files.content(number) {
        _ if !offset.is_multiple_of(PAGE) => return Ok(Err(errno::INVALID)),
        Err(code) => return Ok(Err(code)),
        _ if !is_readable => return Ok(Err(errno::NO_ACCESS)),
        Ok(Content::File(bytes)) => bytes,
        Ok(Content::Copy(original)) => original.bytes()?,
        Ok(Content::Zeros) => return Ok(Ok(Vec::new())),
        Ok(_) => return Ok(Err(errno::NO_SUCH_DEVICE)),
    };
    let rest = bytes.get(offset as usize..).unwrap_or_default();
    Ok(Ok(rest[..rest.len().min(size.div_ceil(PAGE).saturating_mul(PAGE) as usize)].to_vec()))
}

/// The mapping that the first two arguments are a part of, and which of its pages that is.
fn part(c: &mut Call) -> Step<Answer<(Mapping, Range<usize>)>> {
    c.guest.defined(c.lane(0))?;
    let key = key(c.lane(0));
    let mapping = c.state().mappings.0.get(&key).cloned();
    let mapping = mapping.ok_or_else(|| Stop::unsupported("changing pages that are not from `mmap`"))?;
    let (offset, size) = (c.distance(&mapping.start, c.lane(0))?, c.unsigned(1)?);
    if !offset.is_multiple_of(PAGE) || size == 0 {
        return Ok(Err(errno::INVALID));
    }
    let end = offset / PAGE + size.div_ceil(PAGE);
    c.require(end <= mapping.pages.len() as u64, 1, format_args!("is {size}, which goes past the end of the mapping"))?;
    Ok(Ok((mapping, (offset / PAGE) as usize..end as usize)))
}

fn change(c: &mut Call, new: Page) -> Step<i64> {
    match part(c)? {
        Ok((mapping, pages)) if new != Page::Unmapped && mapping.pages[pages.clone()].contains(&Page::Unmapped) => {
            report(c, Err(errno::NO_MEMORY))
        }
        Ok((mut mapping, pages)) => {
            mapping.pages[pages].fill(new);
            keep(c, mapping).map(|_| 0)
        }
        Err(code) => report(c, Err(code)),
    }
}

/// A mapping that grows always moves.
fn remap(c: &mut Call) -> Step<Answer<Lane>> {
    let (size, may_move) = (c.unsigned(2)?, c.unsigned(3)? & 1 != 0);
    let (mut old, pages) = match part(c)? {
        Ok(part) if size > 0 => part,
        _ => return Ok(Err(errno::INVALID)),
    };
    let count = size.div_ceil(PAGE) as usize;
    if count <= pages.len() {
        old.pages[pages.start + count..pages.end].fill(Page::Unmapped);
        return keep(c, old).map(|_| Ok(c.lane(0).clone()));
    }
    let Ok(mut new) = (if may_move { allocate(c, size)? } else { Err(errno::NO_MEMORY) }) else {
        return Ok(Err(errno::NO_MEMORY));
    };
    c.guest.copy(&new.start, &at(&old.start, pages.start as u64 * PAGE), pages.len() as u64 * PAGE, false)?;
    new.pages.fill(old.pages[pages.start]);
    old.pages[pages].fill(Page::Unmapped);
    keep(c, old).and_then(|_| keep(c, new)).map(Ok)
}
