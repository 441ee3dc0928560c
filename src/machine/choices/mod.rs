//! Choice points, undef, and telling that an execution never ends.

pub mod choice;
pub mod chooser;
pub mod divergence;
pub mod float_environment;
mod invariant;
pub mod latitude;
pub mod undef;
