//! The chapters of `semantics/`, which the binary carries with it.
//!
//! A chapter is a title, an introduction, and an entry under each `##` heading. An entry starts with
//! its kind in bold, and each of its paragraphs is one line.

use std::fmt::Write;

use anstyle::Style;
use serde_json::{Value, json};

use crate::report::{SCHEMA, shorten};

const WIDTH: usize = 80;
pub(super) const BOLD: Style = Style::new().bold();

macro_rules! chapters {
    ($($name:literal),*) => { &[$(include_str!(concat!("../../semantics/", $name, ".md"))),*] };
}

const CHAPTERS: &[&str] = chapters!(
    "values",
    "integers",
    "floating-point",
    "memory",
    "control",
    "attributes",
    "threads",
    "refinement",
    "switches"
);

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub name: &'static str,
    chapter: &'static str,
    /// Such as `UB` or `Choice`.
    kind: &'static str,
    /// In Markdown.
    body: &'static str,
}

fn entries() -> impl Iterator<Item = Entry> {
    CHAPTERS.iter().flat_map(|text| {
        let chapter = text.lines().next().unwrap_or_default().trim_start_matches("# ");
        text.split("\n## ").skip(1).filter_map(move |section| {
            let (name, rest) = section.split_once("**")?;
            let (kind, body) = rest.split_once(".** ")?;
            Some(Entry { name: name.trim(), chapter, kind, body })
        })
    })
}

/// The entry of that name, or else those of the switch with that key.
pub fn find(name: &str) -> Vec<Entry> {
    let sets_key = |entry: &Entry| entry.name.split_once('=').is_some_and(|(key, _)| key == name);
    entries().find(|entry| entry.name == name).map_or_else(|| entries().filter(sets_key).collect(), |one| vec![one])
}

/// The names of the entries that have a word in their names, or as code in their statements.
pub fn mentioning(word: &str) -> Vec<&'static str> {
    let code = format!("`{word}`");
    let mentions = |entry: &Entry| entry.name.contains(word) || entry.statement().contains(&code);
    entries().filter(mentions).map(|entry| entry.name).collect()
}

pub fn index() -> (String, Value) {
    let (mut text, all): (_, Vec<_>) = (String::new(), entries().collect());
    let width = all.iter().map(|entry| entry.name.len()).max().unwrap_or(0);
    for chapter in all.chunk_by(|a, b| a.chapter == b.chapter) {
        _ = writeln!(text, "{BOLD}{}{BOLD:#}", chapter[0].chapter);
        _ = writeln!(text, "{}", list(chapter, width));
    }
    (text + "To read one: mayhap explain RULE\nFor those of an instruction: mayhap explain load", json(&all))
}

/// A line for each, with the names in a column of at least this width.
pub(super) fn list(entries: &[Entry], width: usize) -> String {
    let width = entries.iter().map(|entry| entry.name.len()).fold(width, usize::max);
    let line =
        |entry: &Entry| format!("  {:width$}  {:10}  {}\n", entry.name, entry.kind, shorten(&entry.statement(), 56));
    entries.iter().map(line).collect()
}

pub fn json(entries: &[Entry]) -> Value {
    let rule = |entry: &Entry| {
        let kind = entry.kind.to_lowercase();
        json!({"name": entry.name, "kind": kind, "statement": entry.statement(), "example": entry.example()})
    };
    json!({"schema": SCHEMA, "rules": entries.iter().map(rule).collect::<Vec<_>>()})
}

impl Entry {
    /// All that comes before the example, on one line.
    pub fn statement(&self) -> String {
        let text = self.body.split("```").next().unwrap_or_default();
        without_links(text).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn example(&self) -> &'static str {
        self.body.split("```").find_map(|block| block.strip_prefix("llvm")).unwrap_or_default().trim()
    }

    /// For a terminal.
    pub fn text(&self) -> String {
        let mut text = format!("{BOLD}{}{BOLD:#} ({}; {})\n\n", self.name, self.kind, self.chapter);
        let mut is_code = false;
        for line in self.body.lines() {
            if line.starts_with("```") {
                is_code = !is_code;
            } else if is_code {
                _ = writeln!(text, "{}", format!("    {line}").trim_end());
            } else if let Some(label) =
                ["LangRef", "Code"].iter().find(|label| line.starts_with(&format!("- {label}:")))
            {
                for (name, target) in links(line) {
                    _ = writeln!(text, "{label}: {name}, {}", target.trim_start_matches("../"));
                }
            } else {
                text += &wrapped(&without_links(line));
            }
        }
        format!("{text}The example alone, for standard input: mayhap explain {} --example", self.name)
    }
}

/// The text and the target of each link.
fn links(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.match_indices("](").filter_map(|(middle, _)| {
        Some((text[..middle].rsplit_once('[')?.1, text[middle + "](".len()..].split_once(')')?.0))
    })
}

fn without_links(text: &str) -> String {
    links(text).fold(text.into(), |plain, (name, target)| plain.replace(&format!("[{name}]({target})"), name))
}

fn wrapped(paragraph: &str) -> String {
    let margin = if paragraph.starts_with("- ") { "  " } else { "" };
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => *line = format!("{line} {word}"),
            Some(_) => lines.push(format!("{margin}{word}")),
            None => lines.push(word.into()),
        }
    }
    lines.join("\n") + "\n"
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use strum::IntoEnumIterator;

    use super::*;
    use crate::rules::{Choice, Semantics, SemanticsError, Ub};

    fn names(kind: &str) -> BTreeSet<String> {
        entries().filter(|entry| entry.kind == kind).map(|entry| entry.name.into()).collect()
    }

    /// Each value of a switch other than its default.
    fn settings(key: &str) -> Vec<String> {
        let Err(SemanticsError::UnknownValue { values, .. }) = Semantics::default().set(&format!("{key}=")) else {
            panic!("`{key}` takes an empty value")
        };
        values[1..].iter().map(|value| format!("{key}={value}")).collect()
    }

    #[test]
    fn each_rule_has_an_entry_and_each_entry_a_rule() {
        assert_eq!(names("UB"), Ub::iter().map(|rule| rule.to_string()).collect());
        assert_eq!(names("Choice"), Choice::iter().map(|choice| choice.to_string()).collect());
        assert_eq!(names("Switch"), Semantics::KEYS.iter().copied().flat_map(settings).collect());
    }

    #[test]
    fn each_heading_is_an_entry_with_a_name_of_its_own() {
        let headings: usize = CHAPTERS.iter().map(|text| text.matches("\n## ").count()).sum();
        let kinds = ["UB", "Choice", "Poison", "Switch", "Definition"];
        assert_eq!(kinds.into_iter().flat_map(names).collect::<BTreeSet<_>>().len(), headings);
    }

    /// The other kinds of rule have no list in the code, so their links are what ties them to it.
    #[test]
    fn each_entry_links_to_code_and_has_an_example_that_shows_it() {
        for entry in entries() {
            assert!(links(entry.body).any(|(_, target)| target.starts_with("../src/")), "{} has no code", entry.name);
            assert!(entry.example().contains("define"), "{} has no example", entry.name);
            let (_, shown) = entry.body.split_once("```console").expect("an example is run");
            let sign = match entry.kind {
                "UB" => format!("ub: {}", entry.name),
                "Poison" => " poison".into(),
                "Switch" => format!("--set {}", entry.name),
                _ => continue,
            };
            assert!(shown.contains(&sign), "the example of {} does not show `{sign}`", entry.name);
        }
    }
}
