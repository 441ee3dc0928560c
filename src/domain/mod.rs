//! The values that rules compute with: machine words, wide integers and symbolic terms.

mod bits;
mod bitvec;
mod float;
mod softfloat;
mod word;

pub use bits::Bits;
pub use bitvec::BitVec;
pub use float::{FloatFormat, FloatOp, Rounding, Transcendental};
pub use word::Word;
