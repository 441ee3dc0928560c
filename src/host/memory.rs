//! The `mem*` functions, which work on a given number of bytes.

use bstr::ByteSlice;

use super::call::{Call, at};
use super::table::{Function, function};
use crate::domain::Bits;
use crate::lower::LaneType;
use crate::memory::Lane;
use crate::stop::{Step, Stop};

pub static FUNCTIONS: &[Function] = &[
    function!(Symbolic, "p memcpy(ppz); p __memcpy_chk(ppzz)", |c| copy(c, 0, 1, false).map(|_| c.lane(0).clone())),
    function!(Symbolic, "p memmove(ppz); p __memmove_chk(ppzz)", |c| copy(c, 0, 1, true).map(|_| c.lane(0).clone())),
    function!(Symbolic, "p mempcpy(ppz); p __mempcpy_chk(ppzz)", |c| Ok(at(c.lane(0), copy(c, 0, 1, false)?))),
    function!(Symbolic, "v bcopy(ppz)", |c| copy(c, 1, 0, true)),
    function!(Symbolic, "p memset(piz); p __memset_chk(pizz)", memset),
    function!(Symbolic, "v bzero|explicit_bzero(pz)", |c| c.unsigned(1).and_then(|size| c.zero(c.lane(0), size))),
    function!(Concrete, "i memcmp(ppz)", |c| compare(c, Call::with_sign_of)),
    function!(Concrete, "i bcmp|__memcmpeq(ppz)", |c| compare(c, Call::truth_of)),
    function!(Concrete, "p memchr(piz); p rawmemchr(pi)", memchr),
    function!(Concrete, "p memrchr(piz)", memrchr),
    function!(Concrete, "p memccpy(ppiz); p __memccpy_chk(ppizz)", memccpy),
    function!(Concrete, "p memmem(pzpz)", memmem),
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

/// Of the first bytes that differ, where the shorter side ends in a zero.
pub fn difference(left: &[u8], right: &[u8]) -> i64 {
    let same = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    let byte = |bytes: &[u8]| i64::from(bytes.get(same).copied().unwrap_or(0));
    byte(left) - byte(right)
}

fn compare<'a>(c: &mut Call<'a>, result: fn(&mut Call<'a>, i64) -> Step<Lane>) -> Step<Lane> {
    let (left, right, size) = (c.lane(0), c.lane(1), c.unsigned(2)?);
    if size == 0 {
        return result(c, 0);
    }
    c.guest.require_dereferenceable(left, size)?;
    c.guest.require_dereferenceable(right, size)?;
    match c.guest.read(left, size).and_then(|left| Ok(difference(&left, &c.guest.read(right, size)?))) {
        Err(Stop::Ub(_)) => {}
        other => return result(c, other?),
    }
    // Some byte is undefined. The optimizer both widens a comparison to all its bytes and counts on
    // it to stop at the first difference, so no verdict may rest on which of the two we do.
    if c.guest.has_world() {
        c.guest.approximate();
    }
    for offset in 0..size {
        let mut byte = |side| c.guest.load(&at(side, offset), LaneType::int(8));
        let (left, right) = (byte(left)?, byte(right)?);
        let width = c.result_width();
        let gap = Lane::defined(left.bits.zext(width).sub(&right.bits.zext(width)));
        let gap = gap.poison_if(&left.poison).poison_if(&right.poison);
        match gap.bits.as_u64().filter(|_| gap.poison.is_false()) {
            Some(0) => {}
            Some(known) => return result(c, (known as i16).into()),
            None => return Ok(gap),
        }
    }
    result(c, 0)
}

/// Reads no further than the first match.
fn position(c: &mut Call, pointer: &Lane, byte: u8, size: u64) -> Step<Option<u64>> {
    Ok(Some(c.guest.read_until(pointer, byte, size)?.len() as u64).filter(|&before| before < size))
}

fn memchr(c: &mut Call) -> Step<Option<Lane>> {
    let (byte, size) = (c.byte(1)?, c.optional(2)?.unwrap_or(u64::MAX));
    Ok(position(c, c.lane(0), byte, size)?.map(|offset| at(c.lane(0), offset)))
}

fn memrchr(c: &mut Call) -> Step<Option<Lane>> {
    let (byte, size) = (c.byte(1)?, c.unsigned(2)?);
    Ok(c.guest.read(c.lane(0), size)?.rfind_byte(byte).map(|offset| at(c.lane(0), offset as u64)))
}

fn memccpy(c: &mut Call) -> Step<Option<Lane>> {
    let (byte, size) = (c.byte(2)?, c.unsigned(3)?);
    c.fortify(4, size)?;
    let end = position(c, c.lane(1), byte, size)?.map(|offset| offset + 1);
    c.guest.copy(c.lane(0), c.lane(1), end.unwrap_or(size), false)?;
    Ok(end.map(|end| at(c.lane(0), end)))
}

fn memmem(c: &mut Call) -> Step<Option<Lane>> {
    let sizes = (c.unsigned(1)?, c.unsigned(3)?);
    let (haystack, needle) = (c.guest.read(c.lane(0), sizes.0)?, c.guest.read(c.lane(2), sizes.1)?);
    Ok(haystack.find(needle).map(|offset| at(c.lane(0), offset as u64)))
}
