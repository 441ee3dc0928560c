//! Does AFTER refine BEFORE?
//!
//! Both functions run on the same machine, in the same world. A concrete world tests one input, and
//! a symbolic one proves all of them. Whatever either finds is replayed before it is reported.
//!
//! Each folder imports only from those before it in this order: `analysis`, `pair`, `input`, `world`, `refinement`,
//! `search`, `proof`, `verdict`, `evidence`, `task`.

mod analysis;
pub mod evidence;
mod input;
mod pair;
mod proof;
mod refinement;
mod search;
mod settings;
mod task;
mod verdict;
mod world;

pub use analysis::closure::Closure;
pub use input::Given;
pub use pair::Side;
pub use refinement::mismatch::Mismatch;
pub use search::coverage::{Blocks, Change, Coverage, Share};
pub use settings::Settings;
pub use task::modules::Modules;
pub use task::sample::Sampled;
pub use verdict::{Comparison, Counterexample, Verdict};
