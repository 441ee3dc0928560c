//! The values that rules compute with: machine words, wide integers and symbolic terms.

mod bits;
mod float;

pub use bits::Bits;
pub use float::{FloatFormat, FloatOp, Rounding, Transcendental};
