//! The border with the caller and with unknown code.

pub mod escape;
pub mod pure_call;
pub mod unknown;
