//! The `mem*` functions, which work on a given number of bytes.

use bstr::ByteSlice;

use super::call::{Call, at};
use super::function::{Function, function};
use super::walk::position;
use crate::budget::Limit;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::lower::LaneType;
use crate::memory::Lane;
use crate::stop::Step;

/// The most bytes that are not plainly known in one comparison.
const MAX_OPEN_BYTES: usize = 256;

pub static FUNCTIONS: &[Function] = &[
    function!(Anywhere, "p memcpy(ppz); p __memcpy_chk(ppzz)", |c| copy(c, 0, 1, false).map(|_| c.lane(0).clone())),
    function!(Anywhere, "p memmove(ppz); p __memmove_chk(ppzz)", |c| copy(c, 0, 1, true).map(|_| c.lane(0).clone())),
    function!(Anywhere, "p mempcpy(ppz); p __mempcpy_chk(ppzz)", |c| Ok(at(c.lane(0), copy(c, 0, 1, false)?))),
    function!(Anywhere, "v bcopy(ppz)", |c| copy(c, 1, 0, true)),
    function!(Anywhere, "p memset(piz); p __memset_chk(pizz)", memset),
    function!(Anywhere, "v bzero|explicit_bzero(pz)", |c| c.unsigned(1).and_then(|size| c.zero(c.lane(0), size))),
    function!(Anywhere, "v memset_pattern4(ppz)", |c| fill_with_pattern(c, 4)),
    function!(Anywhere, "v memset_pattern8(ppz)", |c| fill_with_pattern(c, 8)),
    function!(Anywhere, "v memset_pattern16(ppz)", |c| fill_with_pattern(c, 16)),
    function!(Anywhere, "i memcmp(ppz)", |c| compare(c, Call::with_sign_of)),
    function!(Anywhere, "i bcmp|__memcmpeq(ppz)", |c| compare(c, Call::truth_of)),
    function!(Anywhere, "p memchr(piz); p rawmemchr(pi)", memchr),
    function!(Anywhere, "p memrchr(piz)", |c| c.unsigned(2).and_then(|size| last_position(c, size))),
    function!(Anywhere, "p memccpy(ppiz); p __memccpy_chk(ppizz)", memccpy),
    function!(Anywhere, "p memmem(pzpz)", memmem),
];

/// Gives the size.
fn copy(c: &mut Call, target: usize, source: usize, may_overlap: bool) -> Step<u64> {
    let size = c.unsigned(2)?;
    c.fortify(3, size)?;
    c.guest.copy(c.lane(target), c.lane(source), size, may_overlap).map(|()| size)
}

fn memset(c: &mut Call) -> Step<Lane> {
    let size = c.unsigned(2)?;
    c.fortify(3, size)?;
    let byte = Lane { bits: c.lane(1).bits.trunc(8), ..c.lane(1).clone() };
    c.guest.fill(c.lane(0), &byte, size).map(|()| c.lane(0).clone())
}

fn fill_with_pattern(c: &mut Call, period: u64) -> Step {
    let size = c.unsigned(2)?;
    c.guest.require_dereferenceable(c.lane(0), size)?;
    let mut starts = (0..size).step_by(period as usize);
    starts.try_for_each(|start| c.guest.copy(&at(c.lane(0), start), c.lane(1), period.min(size - start), false))
}

fn compare<'a>(c: &mut Call<'a>, result: fn(&mut Call<'a>, &Term) -> Step<Term>) -> Step<Lane> {
    let (gaps, width) = (gaps(c)?, c.result_width());
    // The optimizer both widens a comparison to all its bytes and counts on it to stop at the first
    // difference, so no verdict may rest on an undefined byte after that.
    let is_open = |gap: &Lane| gap.poison.is_true() || gap.has_loose() && !gap.bits.is_zero().is_false();
    let mut after_a_difference = gaps.iter().skip_while(|gap| is_open(gap)).skip(1);
    if after_a_difference.any(|gap| !gap.poison.is_false() || gap.has_loose()) && c.guest.has_world() {
        c.guest.note(Caveat::LibraryVaries);
    }
    let first = gaps.iter().rfold(Lane::constant(width, 0), |later, gap| {
        Lane::select(&gap.bits.is_zero(), &later, gap).poison_if(&gap.poison)
    });
    Ok(Lane { bits: result(c, &first.bits)?, ..first })
}

/// The differences of the bytes, without those that are plainly zero. A program needs only the first.
fn gaps(c: &mut Call) -> Step<Vec<Lane>> {
    let (sides, size, width) = ([c.lane(0), c.lane(1)], c.unsigned(2)?, c.result_width());
    sides.iter().try_for_each(|side| c.guest.require_dereferenceable(side, size))?;
    let (mut gaps, mut offset) = (Vec::new(), 0);
    while offset < size && (gaps.is_empty() || c.guest.has_world()) {
        let [left, right] = sides.map(|side| at(side, offset));
        let ahead = (c.guest.look_ahead(&left, size - offset)?, c.guest.look_ahead(&right, size - offset)?);
        let equal = ahead.0.iter().zip(&ahead.1).take_while(|(left, right)| left == right).count() as u64;
        if equal > 0 {
            c.guest.read(&left, equal).and_then(|_| c.guest.read(&right, equal))?;
        } else {
            let (left, right) = (c.guest.load(&left, LaneType::int(8))?, c.guest.load(&right, LaneType::int(8))?);
            let gap = Lane::defined(left.bits.zext(width).sub(&right.bits.zext(width)));
            let gap = gap.poison_if(&left.poison).poison_if(&right.poison);
            let is_plain = |gap: &Lane| gap.bits.is_constant() && gap.poison.is_false();
            if !is_plain(&gap) || gap.bits.as_u64() != Some(0) && !gaps.last().is_some_and(is_plain) {
                gaps.push(gap);
            }
        }
        if gaps.len() > MAX_OPEN_BYTES {
            return Err(Limit::Values.into());
        }
        offset += equal.max(1);
    }
    Ok(gaps)
}

fn memchr(c: &mut Call) -> Step<Option<Lane>> {
    let limit = c.limit(2)?;
    if c.guest.decide(&limit.is_zero())? {
        return Ok(None);
    }
    let byte = c.byte_term(1)?;
    Ok(position(c, c.lane(0), &byte, &limit)?.map(|offset| at(c.lane(0), offset)))
}

/// The last of the first `size` bytes of the first argument that is the second.
pub fn last_position(c: &mut Call, size: u64) -> Step<Option<Lane>> {
    c.guest.require_dereferenceable(c.lane(0), size)?;
    for offset in (0..size).rev() {
        let (place, byte) = (at(c.lane(0), offset), c.byte_term(1)?);
        if position(c, &place, &byte, &Term::constant(64, 1))?.is_some() {
            return Ok(Some(place));
        }
    }
    Ok(None)
}

fn memccpy(c: &mut Call) -> Step<Option<Lane>> {
    let (byte, size) = (c.byte_term(2)?, c.unsigned(3)?);
    c.fortify(4, size)?;
    let end = position(c, c.lane(1), &byte, &Term::constant(64, size.into()))?.map(|offset| offset + 1);
    c.guest.copy(c.lane(0), c.lane(1), end.unwrap_or(size), false)?;
    Ok(end.map(|end| at(c.lane(0), end)))
}

fn memmem(c: &mut Call) -> Step<Option<Lane>> {
    let sizes = (c.unsigned(1)?, c.unsigned(3)?);
    let (haystack, needle) = (c.guest.read(c.lane(0), sizes.0)?, c.guest.read(c.lane(2), sizes.1)?);
    Ok(haystack.find(needle).map(|offset| at(c.lane(0), offset as u64)))
}
