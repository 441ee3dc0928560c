//! The commands that the manual shows.
