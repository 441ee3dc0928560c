//! Wide characters.

pub mod class;
pub mod multibyte;
pub mod string;
