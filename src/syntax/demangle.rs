//! The names that C++ and Rust functions have in their source.

use super::{name_bytes, print_name};
use crate::ir::printable;

/// A few nested templates can spell out to megabytes.
const MAX_CHARACTERS: usize = 400;

/// Nothing, for a name that is not mangled.
pub fn demangled(name: &str) -> Option<String> {
    let name = String::from_utf8(name_bytes(name.as_bytes())).ok().filter(|name| name.starts_with('_'))?;
    // Rust's older scheme is a part of that of C++, and ends in a hash.
    let rust = rustc_demangle::try_demangle(&name).ok().map(|own| (format!("{own}"), format!("{own:#}")));
    let text = match rust {
        Some((whole, short)) if whole != short || name.starts_with("_R") => short,
        _ => cpp_demangle::Symbol::new(name.as_bytes()).ok()?.demangle().ok()?,
    };
    let rest = if text.chars().count() > MAX_CHARACTERS { "…" } else { "" };
    Some(printable(text.chars().take(MAX_CHARACTERS).collect::<String>().as_bytes()) + rest)
}

/// Such as `@main` or `std::vector<int>::size() const`.
pub fn readable_name(name: &str) -> String {
    demangled(name).unwrap_or_else(|| print_name("@", name))
}

/// Whether a user who typed `given` may mean this function: `ns::f`, or `ns::f(int)`.
pub fn is_known_as(name: &str, given: &str) -> bool {
    demangled(name)
        .is_some_and(|own| own.strip_prefix(given).is_some_and(|rest| rest.is_empty() || rest.starts_with('(')))
}
