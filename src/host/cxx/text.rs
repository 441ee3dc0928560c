//! The representation of libstdc++'s `std::string`, with its capacities.
//!
//! It holds a pointer, a length, and then either a short string itself or the capacity of a long one.

use super::exception::{Attempt, Failure};
use crate::host::allocation::NEW;
use crate::host::call::{Call, HEAP_ALIGN, at, is_same};
use crate::memory::Lane;
use crate::stop::{Step, Stop};

const LOCAL_CAPACITY: u64 = 15;
pub const MAX_LENGTH: u64 = u64::MAX >> 2;

/// The address of a string object.
pub struct Text(pub Lane);

pub fn check_length(length: u64, function: &str) -> Attempt {
    if length > MAX_LENGTH { Err(Failure::Throw("St12length_error", function.into())) } else { Ok(()) }
}

/// A buffer that is to follow one of `old` capacity, with its own capacity.
pub fn create(c: &mut Call, wanted: u64, old: u64) -> Attempt<(Lane, u64)> {
    check_length(wanted, "basic_string::_M_create")?;
    let program = c.guest.program();
    if program.named("_Znwm").is_some_and(|new| program.global(new).is_defined()) {
        return Err(Stop::unsupported("a long `std::string` in a program that replaces `operator new`").into());
    }
    let capacity = if wanted > old { wanted.max(old.saturating_mul(2)) } else { wanted };
    Ok((c.guest.allocate(NEW, capacity.saturating_add(1), HEAP_ALIGN, false)?, capacity))
}

impl Text {
    pub fn argument(c: &Call, index: usize) -> Self {
        Self(c.lane(index).clone())
    }

    /// Makes one at `place`.
    pub fn construct(c: &mut Call, place: &Lane, bytes: &[u8]) -> Attempt<Self> {
        let text = Self(place.clone());
        text.set_data(c, &text.local(c))?;
        if bytes.len() as u64 > LOCAL_CAPACITY {
            create(c, bytes.len() as u64, 0).and_then(|(data, capacity)| Ok(text.adopt(c, &data, capacity)?))?;
        }
        text.data(c).and_then(|data| c.guest.write(&data, bytes))?;
        text.set_length(c, bytes.len() as u64)?;
        Ok(text)
    }

    /// Makes this one, which owns nothing, of the contents of `source`, and leaves that empty.
    pub fn take(&self, c: &mut Call, source: &Self) -> Step {
        c.guest.copy(&self.0, &source.0, 2 * u64::from(c.pointer_width() / 8) + LOCAL_CAPACITY + 1, false)?;
        if source.is_local(c)? {
            self.set_data(c, &self.local(c))?;
        }
        source.set_data(c, &source.local(c))?;
        source.set_length(c, 0)
    }

    pub fn swap(&self, c: &mut Call, other: &Self) -> Step {
        if is_same(&self.0, &other.0) {
            return Ok(());
        }
        let spare = Self(c.guest.allocate(NEW, 32, HEAP_ALIGN, false)?);
        [(&spare, self), (self, other), (other, &spare)]
            .iter()
            .try_for_each(|(target, source)| target.take(c, source))?;
        c.guest.free(&spare.0, NEW)
    }

    pub fn local(&self, c: &Call) -> Lane {
        c.field(&self.0, 2)
    }

    pub fn data(&self, c: &mut Call) -> Step<Lane> {
        c.load_pointer(&self.0, 0)
    }

    pub fn set_data(&self, c: &mut Call, data: &Lane) -> Step {
        c.store_pointer(&self.0, 0, data)
    }

    pub fn is_local(&self, c: &mut Call) -> Step<bool> {
        Ok(is_same(&self.data(c)?, &self.local(c)))
    }

    pub fn length(&self, c: &mut Call) -> Step<u64> {
        Ok(c.load_size(&self.0, 1)? as u64)
    }

    /// It also writes the terminator.
    pub fn set_length(&self, c: &mut Call, length: u64) -> Step {
        c.store_size(&self.0, 1, length)?;
        self.place(c, length).and_then(|end| c.guest.write(&end, &[0]))
    }

    pub fn capacity(&self, c: &mut Call) -> Step<u64> {
        if self.is_local(c)? { Ok(LOCAL_CAPACITY) } else { Ok(c.load_size(&self.0, 2)? as u64) }
    }

    pub fn place(&self, c: &mut Call, index: u64) -> Step<Lane> {
        Ok(at(&self.data(c)?, index))
    }

    pub fn end(&self, c: &mut Call) -> Step<Lane> {
        self.length(c).and_then(|length| self.place(c, length))
    }

    /// As a `string_view`.
    pub fn view(&self, c: &mut Call) -> Step<[Lane; 2]> {
        Ok([Lane::constant(c.pointer_width(), self.length(c)?), self.data(c)?])
    }

    pub fn bytes(&self, c: &mut Call) -> Step<Vec<u8>> {
        let (data, length) = (self.data(c)?, self.length(c)?);
        c.guest.read_any(&data, length)
    }

    /// As much of `count` as follows `start`. It throws unless `start` is in the string or at its end.
    pub fn clamp(&self, c: &mut Call, start: u64, count: u64, function: &str) -> Attempt<u64> {
        let length = self.length(c)?;
        let message = || format!("{function}: __pos (which is {start}) > this->size() (which is {length})");
        Ok(length.checked_sub(start).ok_or_else(|| Failure::Throw("St12out_of_range", message()))?.min(count))
    }

    pub fn dispose(&self, c: &mut Call) -> Step {
        if self.is_local(c)? { Ok(()) } else { self.data(c).and_then(|data| c.guest.free(&data, NEW)) }
    }

    fn adopt(&self, c: &mut Call, data: &Lane, capacity: u64) -> Step {
        self.dispose(c)?;
        self.set_data(c, data)?;
        c.store_size(&self.0, 2, capacity)
    }

    /// Moves to a buffer that holds `wanted`, on the way to which `removed` bytes at `start` become
    /// a gap of `added`. The length stays as it was.
    pub fn relocate(&self, c: &mut Call, wanted: u64, [start, removed, added]: [u64; 3]) -> Attempt {
        let (old, length, capacity) = (self.data(c)?, self.length(c)?, self.capacity(c)?);
        let (new, capacity) = create(c, wanted, capacity)?;
        let rest = start.wrapping_add(removed);
        c.guest.copy(&new, &old, start, false)?;
        c.guest.copy(&at(&new, start.wrapping_add(added)), &at(&old, rest), length.wrapping_sub(rest), false)?;
        Ok(self.adopt(c, &new, capacity)?)
    }

    /// Moves to a buffer for `capacity`, or back into the object.
    pub fn resize_buffer(&self, c: &mut Call, capacity: u64) -> Attempt {
        let (old, length) = (self.data(c)?, self.length(c)?);
        if capacity > LOCAL_CAPACITY {
            self.relocate(c, capacity, [0; 3])?;
        } else {
            c.guest.copy(&self.local(c), &old, length, false)?;
            self.dispose(c)?;
            self.set_data(c, &self.local(c))?;
        }
        Ok(self.set_length(c, length)?)
    }

    pub fn reserve(&self, c: &mut Call, capacity: u64) -> Attempt {
        if capacity > self.capacity(c)? { self.resize_buffer(c, capacity) } else { Ok(()) }
    }

    /// Replaces the `removed` bytes at `start`.
    pub fn splice(&self, c: &mut Call, start: u64, removed: u64, bytes: &[u8]) -> Attempt {
        let (length, added, rest) = (self.length(c)?, bytes.len() as u64, start.saturating_add(removed));
        if rest > length {
            return Err(c.misuse(None, format_args!("the range ends at {rest}, and the string at {length}")).into());
        }
        let new_length = (length - removed).saturating_add(added);
        if new_length > self.capacity(c)? {
            self.relocate(c, new_length, [start, removed, added])?;
        } else {
            let data = self.data(c)?;
            c.guest.copy(&at(&data, start + added), &at(&data, rest), length - rest, true)?;
        }
        self.place(c, start).and_then(|place| c.guest.write(&place, bytes))?;
        Ok(self.set_length(c, new_length)?)
    }

    pub fn append(&self, c: &mut Call, bytes: &[u8]) -> Attempt {
        let length = self.length(c)?;
        self.splice(c, length, 0, bytes)
    }

    pub fn assign(&self, c: &mut Call, bytes: &[u8]) -> Attempt {
        let length = self.length(c)?;
        self.splice(c, 0, length, bytes)
    }
}
