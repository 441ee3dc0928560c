//! The library's public face. Its types are its own, so that those within the crate stay free to change.

mod call;
mod compare;
mod error;
mod machine;
mod module;
mod options;
mod outcome;

pub use call::Call;
pub use compare::{Comparison, compare};
pub use error::{Diagnostic, Error};
pub use machine::{ChoicePoint, Machine, Step};
pub use module::Module;
pub use options::{Options, Semantics};
pub use outcome::{Ending, Outcome, Outcomes};
