//! Going along strings until something is found, also where their bytes or the limit are symbolic.

use super::call::{Call, at, unlimited};
use crate::budget::Limit;
use crate::domain::{Bits, Term};
use crate::lower::LaneType;
use crate::memory::Lane;
use crate::stop::Step;

/// The most forks on symbolic inputs in one walk.
const MAX_FORKS: usize = 64;

/// Reads from each of `starts` in step, and no further than it must. Gives how many bytes it passed,
/// and those of which `stops` holds, unless `limit` came first.
pub fn walk<const N: usize>(
    c: &mut Call,
    starts: [&Lane; N],
    limit: &Term,
    stops: impl Fn(&[Term; N]) -> Term,
) -> Step<(u64, Option<[Term; N]>)> {
    let (mut offset, mut forks) = (0, 0);
    let mut decide = |c: &mut Call, condition: Term| {
        if condition.has_input() {
            // Only the end of an object bounds the number of paths.
            let is_bounded =
                starts.iter().try_fold(false, |any, start| Step::Ok(any || c.guest.has_fixed_size(start)?))?;
            forks += 1;
            if forks > MAX_FORKS || !is_bounded && limit.as_u64().is_none_or(|limit| limit > 2) {
                return Err(Limit::Values.into());
            }
        }
        c.guest.decide(&condition)
    };
    while decide(c, limit.like(offset.into()).ult(limit))? {
        let places = starts.map(|start| at(start, offset));
        let most = limit.as_u64().map_or(1, |limit| limit - offset);
        let ahead = each(&places, |place| c.guest.look_ahead(place, most))?;
        let goes_on =
            |&index: &usize| stops(&ahead.each_ref().map(|run| Term::constant(8, run[index].into()))).is_false();
        let passed = (0..ahead.iter().map(Vec::len).min().unwrap_or(0)).take_while(goes_on).count() as u64;
        if passed > 0 {
            each(&places, |place| c.guest.read(place, passed))?;
            offset += passed;
            continue;
        }
        let bytes =
            each(&places, |place| c.guest.load(place, LaneType::int(8)).and_then(|byte| c.guest.defined(&byte)))?;
        if decide(c, stops(&bytes))? {
            return Ok((offset, Some(bytes)));
        }
        offset += 1;
    }
    Ok((offset, None))
}

fn each<T, const N: usize>(places: &[Lane; N], step: impl FnMut(&Lane) -> Step<T>) -> Step<[T; N]> {
    let results: smallvec::SmallVec<[T; N]> = places.iter().map(step).collect::<Step<_>>()?;
    Ok(results.into_inner().unwrap_or_else(|_| unreachable!("there is one for each place")))
}

/// The offset of the first `byte` within `limit`.
pub fn position(c: &mut Call, start: &Lane, byte: &Term, limit: &Term) -> Step<Option<u64>> {
    let (passed, found) = walk(c, [start], limit, |[next]| next.equals(byte))?;
    Ok(found.map(|_| passed))
}

/// The length of a string, or `limit` if that is less.
pub fn length(c: &mut Call, string: &Lane, limit: &Term) -> Step<u64> {
    Ok(walk(c, [string], limit, |[next]| next.is_zero())?.0)
}

impl Call<'_> {
    pub fn string_length(&mut self, index: usize) -> Step<u64> {
        length(self, self.lane(index), &unlimited())
    }
}
