//! The values that rules compute with: machine words, wide integers and symbolic terms.

mod bits;
mod bitvec;
mod collapse;
mod facts;
mod float;
mod inverse;
mod model;
mod op;
mod samples;
mod simplify;
mod softfloat;
mod term;
#[cfg(test)]
pub mod tests;
mod walk;
mod word;

pub use bits::Bits;
pub use bitvec::BitVec;
pub use collapse::collapse;
pub use float::{FloatFormat, FloatOp, Rounding, Transcendental};
pub use inverse::{Evaluated, other_than, small};
pub use model::{Model, Tape};
pub use op::{Op, Variable, VariableKind};
pub use term::Term;
pub use walk::{rename_loose, replace_elements, rewrite, substitute, subterms, subterms_where, variables};
pub use word::Word;
