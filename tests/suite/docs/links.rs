//! The links of the README, the manual, the specification and the course lead somewhere.

use std::path::Path;

use crate::common::{check_all, files, mayhap, root, skip};

const LANGREF: &str = "https://llvm.org/docs/LangRef.html#";
const LOCAL_LANGREF: &str = "/usr/share/doc/llvm-22-doc/html/LangRef.html";

/// Checks the text and the target of each link.
fn check_links(check: impl Fn(&Path, &str, &str) -> bool + Sync) {
    check_all(
        &[vec![root().join("README.md")], files("docs", "md"), files("semantics", "md"), files("examples", "md")]
            .concat(),
        |page| {
            let text = std::fs::read_to_string(page).unwrap();
            let links = text.match_indices("](").filter_map(|(middle, _)| {
                Some((text[..middle].rsplit_once('[')?.1, text[middle + "](".len()..].split_once(')')?.0))
            });
            let dead: Vec<_> = links.filter(|(name, target)| !check(page, name.trim_matches('`'), target)).collect();
            if dead.is_empty() { Ok(()) } else { Err(format!("{}: {dead:?}", page.display())) }
        },
    );
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    let kept = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    kept.chars().filter(|&letter| letter.is_alphanumeric() || "-_".contains(letter)).collect()
}

fn defines(code: &str, name: &str) -> bool {
    let words: Vec<_> = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
    words.windows(2).any(|pair| ["fn", "struct", "enum", "trait"].contains(&pair[0]) && pair[1] == name)
}

#[test]
fn links_lead_to_files_headings_and_definitions() {
    check_links(|page, name, target| {
        let (file, wanted) = target.split_once('#').unwrap_or((target, ""));
        let file = if file.is_empty() { page.into() } else { page.with_file_name(file) };
        let text = std::fs::read_to_string(&file).unwrap_or_default();
        match wanted {
            _ if target.starts_with("https://") => true,
            _ if target.starts_with("../src/") && target.ends_with(".rs") => defines(&text, name),
            "" => file.exists(),
            _ => text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted),
        }
    });
}

#[test]
fn links_lead_to_sections_of_langref() {
    let Ok(langref) = std::fs::read_to_string(LOCAL_LANGREF) else { return skip(LOCAL_LANGREF) };
    let sections: Vec<_> = langref.split("<section id=\"").filter_map(|rest| Some(rest.split_once('"')?.0)).collect();
    check_links(|_, _, target| target.strip_prefix(LANGREF).is_none_or(|section| sections.contains(&section)));
}

#[test]
fn lessons_name_rules_that_exist() {
    let index = mayhap(["explain", "--format", "json"]).json();
    let is_rule = |name: &str| index["rules"].as_array().unwrap().iter().any(|rule| rule["name"] == name);
    check_all(&files("examples", "ll"), |lesson| {
        let text = std::fs::read_to_string(lesson).unwrap();
        let lists = text.lines().filter_map(|line| line.strip_prefix("; Rules: "));
        let unknown = lists.flat_map(|list| list.trim_end_matches('.').split(", ")).find(|name| !is_rule(name));
        unknown.map_or(Ok(()), |name| Err(format!("{}: there is no rule `{name}`", lesson.display())))
    });
}
