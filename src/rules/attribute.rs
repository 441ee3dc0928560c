//! When a value breaks what an attribute of a call, or metadata, promises of it.
//!
//! `align` and `dereferenceable` ask what an access would, so their conditions are in [`memory`](super::memory).

use super::Scalar;
use crate::domain::Bits;

/// LangRef, `range`: whether the value is outside the `length` numbers from `low` on, which may wrap around.
#[inline(always)]
pub fn is_out_of_range<B: Bits>(value: &B, low: &B, length: &B) -> B {
    value.sub(low).ult(length).not()
}

/// LangRef, `returned`. An argument that is poison allows any result.
#[inline(always)]
pub fn breaks_returned<B: Bits>(argument: &Scalar<B>, result: &Scalar<B>) -> B {
    argument.is_defined_and(&result.poison.or(&result.bits.differs(&argument.bits)))
}
