//! Memory in a proof.
//!
//! A stack object whose address goes nowhere is *private* to its side, and is kept like registers. All other memory
//! has one history that both sides share. A store of one side is *pending* until the other side has made it too.
//! Each access of AFTER is a debt until BEFORE has made one that covers it, with promises that are at least as strong.
//! So AFTER breaks no rule about bounds, lifetimes or aliasing that BEFORE does not break.

pub mod access;
pub mod cells;
pub mod history;
pub mod loans;
pub mod objects;
pub mod pending;
pub mod place;
pub mod private;
pub mod tags;
