//! What is read off the IR, with no execution.

pub mod call_sites;
pub mod callers;
mod captures;
pub mod changes;
pub mod closure;
mod exposure;
pub mod facts;
pub mod floats;
pub mod hints;
pub mod identity;
mod in_place;
pub mod interface;
mod lent_arguments;
pub mod obligations;
mod opaque;
pub mod promises;
mod roots;
pub mod single_use;
mod sites;
mod target_only;
pub mod variables;
