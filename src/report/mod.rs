//! What was found, as text for people and as JSON.

pub mod compare;
mod debug_info;
pub mod outcomes;
pub mod page;
pub mod place;
pub mod run;
pub mod sets;
pub mod statistics;
mod threads;
pub mod ub;
pub mod value;
pub mod words;

use crate::ir::printable;

/// The version of the JSON reports.
pub const SCHEMA: u32 = 1;

/// At most `limit` characters, and a mark if there were more.
pub fn shorten(text: &str, limit: usize) -> String {
    text.char_indices().nth(limit).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// Such as `1 path` or `2 paths`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A command line that can be pasted into a shell.
pub fn shell_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let words: Vec<_> = words.into_iter().map(|word| printable(word.as_ref().as_bytes())).collect();
    shlex::try_join(words.iter().map(String::as_str)).expect("a printable word has no NUL")
}
