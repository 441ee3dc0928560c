//! Each domain is held to a plainer one: words to vectors, vectors to integers, terms to vectors.

mod concrete;
pub mod recipe;
mod sets;
mod terms;
