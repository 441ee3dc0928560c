//! The drivers of the machine: sampling, replay and enumeration, and what they find.

pub mod quantified;
