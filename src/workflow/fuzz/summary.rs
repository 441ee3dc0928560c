//! The report on a campaign, or on one shard of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::journal::{Class, Finding, Record, Tally};
use crate::ir::printable;
use crate::report::{SCHEMA, counted};
use crate::workflow::blame::Needs;
use crate::workflow::bug_report::REPORT;
use crate::workflow::tools::shown;

#[derive(Default)]
pub struct Summary<'a> {
    cases: u64,
    tally: Tally,
    /// Summed over all threads and shards.
    seconds: f64,
    /// How many findings each known bug accounts for.
    known: BTreeMap<&'a str, u64>,
    /// Those on ordinary inputs come first. Each has its findings in the order of the cases.
    pub classes: BTreeMap<&'a Class, Vec<&'a Finding>>,
}

/// The folder of a class's reduction number `index`, counted from zero.
pub fn reduction_folder(campaign: &Path, class: &Class, index: usize) -> PathBuf {
    let number = if index == 0 { String::new() } else { format!("-{}", index + 1) };
    campaign.join("findings").join(class.name() + &number)
}

impl<'a> Summary<'a> {
    pub fn of(records: impl Iterator<Item = &'a Record>) -> Self {
        let mut summary = Self::default();
        for Record { cases, tally, seconds, findings, .. } in records {
            summary.cases += cases;
            summary.seconds += seconds;
            summary.tally.refines += tally.refines;
            summary.tally.tested += tally.tested;
            summary.tally.inconclusive += tally.inconclusive;
            summary.tally.refused += tally.refused;
            for finding in findings {
                match &finding.known {
                    Some(name) => *summary.known.entry(name).or_default() += 1,
                    None => summary.classes.entry(&finding.class).or_default().push(finding),
                }
            }
        }
        summary
    }

    /// Whether any function got a verdict that says something.
    pub fn has_checked(&self) -> bool {
        self.tally.refines + self.tally.tested + self.set_aside() > 0
    }

    fn failed(&self) -> u64 {
        self.classes.values().map(|findings| findings.len() as u64).sum()
    }

    fn set_aside(&self) -> u64 {
        self.known.values().sum()
    }

    fn functions(&self) -> u64 {
        let Tally { refines, tested, inconclusive, refused } = self.tally;
        refines + tested + inconclusive + refused + self.failed() + self.set_aside()
    }

    /// `folders` are where reductions may be.
    pub fn text(&self, folders: &[PathBuf]) -> String {
        let Tally { refines, tested, inconclusive, refused } = self.tally;
        let refused = if refused > 0 { format!(", {refused} refused by the optimizer") } else { String::new() };
        let known = if self.known.is_empty() { String::new() } else { format!(", {} known", self.set_aside()) };
        let (functions, failed) = (counted(self.functions(), "function"), self.failed());
        let rate = self.functions() as f64 / self.seconds.max(0.001);
        let mut lines = vec![
            format!(
                "{functions}: {refines} refines, {tested} tested, {inconclusive} inconclusive, {failed} failed{known}{refused}"
            ),
            format!("{:.1} s of work, at {rate:.0} functions a second on each thread", self.seconds),
        ];
        let width = self.classes.keys().map(|class| class.name().len()).max().unwrap_or_default();
        let mut group = None;
        for (class, findings) in &self.classes {
            if group.replace(class.needs) != Some(class.needs) {
                let heading = match class.needs {
                    None => "On ordinary inputs:",
                    Some(Needs::Poison) => "Only with a poison input:",
                    Some(Needs::Undef) => "Only with undef:",
                };
                lines.push(format!("\n{heading}"));
            }
            let unreduced = || format!("not reduced: {}", printable(findings[0].reason.as_bytes()));
            let place = reports(folders, class).into_iter().next().unwrap_or_else(unreduced);
            lines.push(format!("{:6}  {:width$}  {place}", findings.len(), class.name()));
        }
        lines.extend((!self.known.is_empty()).then(|| "\nKnown, and set aside:".into()));
        lines.extend(self.known.iter().map(|(name, count)| format!("{count:6}  {}", printable(name.as_bytes()))));
        lines.join("\n")
    }

    pub fn json(&self, folders: &[PathBuf]) -> Value {
        let class = |(class, findings): (&&Class, &Vec<&Finding>)| {
            json!({
                "pass": class.pass,
                "kind": class.kind,
                "needs": class.needs,
                "count": findings.len(),
                "functions": findings.iter().filter_map(|finding| finding.function.as_ref()).collect::<Vec<_>>(),
                "reports": reports(folders, class),
            })
        };
        json!({
            "schema": SCHEMA,
            "cases": self.cases,
            "functions": self.functions(),
            "refines": self.tally.refines,
            "tested": self.tally.tested,
            "inconclusive": self.tally.inconclusive,
            "refused": self.tally.refused,
            "failed": self.failed(),
            "known": self.known.iter().map(|(name, count)| json!({"name": name, "count": count})).collect::<Vec<_>>(),
            "seconds": self.seconds,
            "findings": self.classes.iter().map(class).collect::<Vec<_>>(),
        })
    }
}

fn reports(folders: &[PathBuf], class: &Class) -> Vec<String> {
    let within = |folder| (0..).map(move |index| reduction_folder(folder, class, index).join(REPORT));
    let paths = folders.iter().flat_map(|folder| within(folder).take_while(|path| path.exists()));
    paths.map(|path| shown(&path)).collect()
}
