//! Every key that a JSON report can have is in the manual.

use std::collections::BTreeSet;

use crate::common::{files, root};

/// Where reports are made. The page's own data, in `explain/html.rs`, is no public format.
const SOURCES: [&str; 3] = ["src/report", "src/cli", "src/explain"];
const SUMMARY: &str = "src/workflow/fuzz/summary.rs";

/// The words that are written as `"key": …`, `["key"]` or `("key".into(), …`.
fn keys(code: &str) -> impl Iterator<Item = &str> {
    let parts: Vec<_> = code.split("#[cfg(test)]").next().unwrap_or_default().split('"').collect();
    let keys = parts.windows(3).filter(|around| {
        let is_word =
            !around[1].is_empty() && around[1].chars().all(|letter| letter.is_ascii_lowercase() || letter == '_');
        let is_index = around[0].ends_with('[') && around[2].starts_with("] =");
        let is_pair = around[0].ends_with('(') && around[2].starts_with(".into(), ");
        is_word && (around[2].starts_with(": ") || is_index || is_pair)
    });
    keys.map(|around| around[1]).collect::<Vec<_>>().into_iter()
}

#[test]
fn each_json_key_is_documented() {
    let manual = std::fs::read_to_string(root().join("docs/formats.md")).unwrap();
    let sources = SOURCES.iter().flat_map(|folder| files(folder, "rs")).chain([root().join(SUMMARY)]);
    let sources = sources.filter(|path| !path.ends_with("explain/html.rs") && !path.ends_with("cli/playground.rs"));
    let texts: Vec<_> = sources.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let all: BTreeSet<_> = texts.iter().flat_map(|code| keys(code)).collect();
    assert!(all.len() > 80, "{all:?}");
    let missing: Vec<_> = all.iter().filter(|key| !manual.contains(&format!("`{key}`"))).collect();
    assert!(missing.is_empty(), "docs/formats.md lacks {missing:?}");
}
