//! What was found, as text for people and as JSON.

pub mod compare;
pub mod outcomes;
pub mod page;
pub mod place;
pub mod run;
pub mod sets;
pub mod ub;
pub mod value;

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
