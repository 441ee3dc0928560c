//! Wide characters.

pub mod class;
pub mod facets;
pub mod multibyte;
pub mod string;
