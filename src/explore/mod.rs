//! The drivers of the machine: sampling, replay and enumeration, and what they find.

mod bounds;
mod call;
mod enumerate;
mod fit;
mod leaks;
pub mod origin;
mod outcome;
mod pointee;
pub mod quantified;
mod questions;
mod races;
mod sample;
mod schedules;
mod survey;
mod values;
mod witness;

pub use bounds::{Fact, ScalarSet, bound, hull};
pub use call::Call;
pub use enumerate::{Enumeration, enumerate};
pub use leaks::{Leak, leaks};
pub use outcome::{End, Gap, Outcome, Outcomes, Output, output};
pub use pointee::{Pointee, Pointees};
pub use questions::{Allowance, Determinism};
pub use races::are_racing_loads_used;
pub use sample::Sampler;
pub use survey::{Subject, Survey};
pub use values::{Alternative, Concrete, Values, satisfy};
pub use witness::{Replay, Witness};
