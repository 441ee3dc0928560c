//! The index in `semantics/` that leads from each instruction to its rules.

use serde_json::Value;

use super::manual::{self, BOLD, Entry};

const INDEX: &str = include_str!("../../semantics/instructions.md");

pub struct Instruction {
    name: &'static str,
    meaning: &'static str,
    /// The main one first.
    pub rules: Vec<Entry>,
}

pub fn find(wanted: &str) -> Option<Instruction> {
    INDEX.lines().find_map(|row| {
        let ["", names, meaning, rules, ""] = row.split('|').map(str::trim).collect::<Vec<_>>()[..] else {
            return None;
        };
        let name = code_words(names).find(|name| *name == wanted)?;
        Some(Instruction { name, meaning, rules: code_words(rules).flat_map(manual::find).collect() })
    })
}

fn code_words(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

impl Instruction {
    pub fn text(&self) -> String {
        let (name, list) = (self.name, manual::list(&self.rules, 0));
        let main = self.rules.first().map(Entry::text).unwrap_or_default();
        format!("{BOLD}{name}{BOLD:#}: {}\n\nIts rules:\n{list}\n{main}", self.meaning)
    }

    pub fn json(&self) -> Value {
        let mut json = manual::json(&self.rules);
        (json["instruction"], json["meaning"]) = (self.name.into(), self.meaning.into());
        json
    }
}
