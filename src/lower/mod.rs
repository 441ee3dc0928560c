//! From IR to register code: dense slots, resolved types and offsets, phi moves on edges.
//!
//! A function is lowered once, when it is first called. What cannot be executed is lowered to an
//! operation that says so, and is reported only if it is reached.

mod assembly;
mod call;
mod code;
mod constant;
mod contract;
mod funclet;
mod function;
mod in_range;
mod metadata;
mod operation;
mod program;
mod scopes;
mod shape;
mod tbaa;
mod variables;

pub use code::*;
pub use constant::Initializer;
pub use contract::{Contract, LoanTerms, Parameter, Promises};
pub use metadata::loop_must_progress;
pub use program::{LinkError, Program, Site, SymbolId, Target};
pub use scopes::Scopes;
pub use shape::{LaneKind, LaneType, Piece, Shape};
pub use tbaa::{StoreStamp, TypePath, TypedPart};

/// Says what cannot be executed.
type Lowered<T> = Result<T, String>;
