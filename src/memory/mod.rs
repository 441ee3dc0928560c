//! Values and the memory that holds them.
//!
//! These are data structures alone. Whether an access is allowed is for the machine to decide.

mod byte;
mod codec;
mod contents;
mod lane;
mod object;
mod outside;
mod provenance;
mod world;

pub use byte::Byte;
pub use codec::{Bytes, decode, encode};
pub use contents::Contents;
pub use lane::{Lane, Renaming, Value};
pub use object::{Allocator, Life, Object, ObjectKind, Objects};
pub use outside::{FIRST_STREAM_EVENT, Outside, Reach};
pub use provenance::{Provenance, Tag};
pub use world::{
    Behaviour, DENORMAL_MODES, ERRNO, FIRST_ESCAPED, ID_WIDTH, Part, Place, Preparation, Question, ROUNDING_MODES,
    Trait, WILDCARD_ID, World,
};

#[cfg(native)]
pub mod layout {
    pub use super::contents::layout as contents;
    pub use super::object::layout as object;
}
