//! The results of `compare`, one by one and together.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};

use crate::compare::{Change, Comparison, Verdict};
use crate::explain::html::Section;
use crate::ir::printable;
use crate::report::compare::Checked;
use crate::report::{SCHEMA, counted};
use crate::syntax::readable_name;
use crate::workflow::junit::{self, Status};

const VERDICTS: [Verdict; 4] = [Verdict::Refines, Verdict::Tested, Verdict::Inconclusive, Verdict::Counterexample];

/// One comparison, or what kept a file from having any.
pub struct Row {
    pub file: String,
    pub what: What,
    pub reason: String,
    pub text: String,
    pub json: Value,
    pub time: Duration,
    /// The bug for which its counterexample or breakdown is set aside.
    pub known: Option<String>,
}

pub enum What {
    Compared(Compared),
    /// The optimizer gave no IR back.
    Breakdown,
    /// A file in a folder cannot be used.
    Error,
    /// A file in a folder holds nothing to compare.
    Skipped,
}

pub struct Compared {
    pub name: String,
    /// Where several are shown.
    pub profile: Option<&'static str>,
    pub is_reversed: bool,
    pub verdict: Verdict,
    pub changes: Vec<Change>,
    /// Its part of the web page, if one was asked for.
    pub section: Option<Box<Section>>,
    /// The program that shows a counterexample.
    pub test: Option<Result<String, String>>,
}

impl Compared {
    pub fn new(name: String, profile: Option<&'static str>, is_reversed: bool, comparison: &Comparison) -> Self {
        let (verdict, changes) = (comparison.verdict(), comparison.coverage.changes.clone());
        Self { name, profile, is_reversed, verdict, changes, test: None, section: None }
    }

    /// The function, and the direction if it is not the usual one.
    fn label(&self) -> String {
        format!("{}{}", readable_name(&self.name), if self.is_reversed { " (reversed)" } else { "" })
    }
}

impl Row {
    pub fn new(file: String, what: What, reason: &str, text: String, json: Value, time: Duration) -> Self {
        Self { file, what, reason: reason.into(), text, json, time, known: None }
    }

    /// The verdict that counts. With its known bugs taken out, a function has been tested at best.
    fn standing(&self) -> Option<Verdict> {
        match &self.what {
            _ if self.known.is_some() => Some(Verdict::Tested),
            What::Compared(compared) => Some(compared.verdict),
            What::Breakdown | What::Error => Some(Verdict::Inconclusive),
            What::Skipped => None,
        }
    }

    pub fn compared(&self) -> Option<&Compared> {
        match &self.what {
            What::Compared(compared) => Some(compared),
            _ => None,
        }
    }

    pub fn status(&self, requires_proof: bool) -> Status {
        match &self.what {
            _ if self.known.is_some() && requires_proof => Status::Error,
            _ if self.known.is_some() => Status::Skipped,
            What::Compared(compared) => match exit_status(compared.verdict, requires_proof) {
                0 => Status::Passed,
                1 => Status::Failure,
                _ => Status::Error,
            },
            What::Breakdown => Status::Failure,
            What::Error => Status::Error,
            What::Skipped => Status::Skipped,
        }
    }

    pub fn test(&self, requires_proof: bool) -> junit::Test<'_> {
        let name = self.compared().map_or("(file)".into(), |compared| {
            compared.profile.map_or(compared.label(), |profile| format!("{} under {profile}", compared.label()))
        });
        let status = self.status(requires_proof);
        junit::Test { file: &self.file, name, status, message: &self.reason, details: &self.text, time: self.time }
    }
}

/// The worst. Where a file was not compared, nothing better than `inconclusive` can be said.
pub fn verdict(rows: &[Row]) -> Verdict {
    rows.iter().filter_map(Row::standing).max().unwrap_or(Verdict::Inconclusive)
}

pub fn exit_status(verdict: Verdict, requires_proof: bool) -> u8 {
    match verdict {
        Verdict::Tested if requires_proof => 3,
        Verdict::Refines | Verdict::Tested => 0,
        Verdict::Counterexample => 1,
        Verdict::Inconclusive => 3,
    }
}

pub fn to_json(rows: &[Row]) -> Value {
    let list = |wanted: fn(&What) -> bool| -> Vec<_> {
        rows.iter().filter(|row| wanted(&row.what)).map(|row| &row.json).collect()
    };
    let functions = list(|what| matches!(what, What::Compared(_)));
    let mut report = json!({"schema": SCHEMA, "verdict": verdict(rows), "functions": functions});
    let errors = list(|what| matches!(what, What::Breakdown | What::Error));
    report["changed"] = checked(rows).json();
    if !errors.is_empty() {
        report["errors"] = json!(errors);
    }
    report
}

fn checked(rows: &[Row]) -> Checked {
    let mut checked = Checked::default();
    for (file, compared) in rows.iter().filter_map(|row| Some((&row.file, row.compared()?))) {
        checked.add(&format!("{} {:?} {file}", compared.is_reversed, compared.profile), &compared.changes);
    }
    checked
}

/// Such as `12 comparisons: 9 refines, 2 tested, 1 counterexample`, and then how much of the change they checked.
pub fn summary(rows: &[Row]) -> String {
    let compared: Vec<_> = rows.iter().filter_map(Row::compared).collect();
    let counting = || rows.iter().filter(|row| row.known.is_none());
    let with = |verdict| counting().filter_map(Row::compared).filter(|one| one.verdict == verdict).count();
    let verdicts: Vec<_> =
        VERDICTS.into_iter().filter(|&one| with(one) > 0).map(|one| format!("{} {one}", with(one))).collect();
    let mut parts = vec![counted(compared.len(), "comparison")];
    if !verdicts.is_empty() {
        parts[0] += &format!(": {}", verdicts.join(", "));
    }
    let mut known = BTreeMap::<_, usize>::new();
    rows.iter().filter_map(|row| row.known.as_ref()).for_each(|name| *known.entry(name).or_default() += 1);
    parts.extend((!known.is_empty()).then(|| format!("{} known, and set aside", known.values().sum::<usize>())));
    let mut files = |wanted: fn(&What) -> bool, fate| {
        let count = counting().filter(|row| wanted(&row.what)).count();
        parts.extend((count > 0).then(|| format!("{} {fate}", counted(count, "file"))));
    };
    files(|what| matches!(what, What::Breakdown), "broke the optimizer");
    files(|what| matches!(what, What::Error), "could not be used");
    files(|what| matches!(what, What::Skipped), "had nothing to compare");
    let counts = known.iter().map(|(name, count)| format!("\n{count:6}  {}", printable(name.as_bytes())));
    parts.join("; ")
        + &checked(rows).line().map_or(String::new(), |line| format!("\n{line}"))
        + &counts.collect::<String>()
}

/// A line for each function, and a column for each profile.
pub fn side_by_side(rows: &[Row], profiles: &[&str], shows_files: bool) -> String {
    let compared: Vec<_> = rows.iter().filter_map(|row| Some((&row.file, row.compared()?))).collect();
    let lines = compared.chunks(profiles.len()).map(|cells| {
        let (file, first) = cells[0];
        let label = if shows_files { format!("{file} {}", first.label()) } else { first.label() };
        (label, cells.iter().map(|(_, cell)| cell.verdict.to_string()).collect())
    });
    let lines: Vec<(String, Vec<_>)> =
        [(String::new(), profiles.iter().map(|name| name.to_string()).collect())].into_iter().chain(lines).collect();
    let width = lines.iter().map(|(label, _)| label.chars().count()).max().unwrap_or_default();
    let line = |(label, cells): &(String, Vec<String>)| {
        let cells: String = cells.iter().map(|cell| format!("  {cell:14}")).collect();
        format!("{label:width$}{}", cells.trim_end())
    };
    lines.iter().map(line).collect::<Vec<_>>().join("\n")
}
