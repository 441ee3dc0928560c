//! The report of `--sample`: both sides' outcomes on one input, side by side.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::input::Description;
use super::narrator::{Narrator, Row};
use super::{Account, Report, section};
use crate::compare::evidence::Evidence;
use crate::compare::{Sampled, Side, Verdict};
use crate::report::counted;

const MAX_SHOWN: usize = 16;
/// Outcomes beyond so many different ones of a side are only counted.
const MAX_DISTINCT: usize = 1 << 12;

/// How often each side had each outcome, the commonest first.
struct Table {
    counts: IndexMap<Row, [u64; 2]>,
    totals: [u64; 2],
}

impl Table {
    fn of(sampled: &Sampled, narrator: &mut Narrator) -> Self {
        let mut table = Self { counts: IndexMap::new(), totals: [0; 2] };
        for side in Side::BOTH {
            let most = table.counts.len() + MAX_DISTINCT;
            sampled.for_each(side, &mut |execution| {
                let Some((row, _)) = narrator.rows(side, &execution).pop() else { return };
                table.totals[side as usize] += 1;
                if table.counts.len() < most || table.counts.contains_key(&row) {
                    table.counts.entry(row).or_default()[side as usize] += 1;
                }
            });
        }
        table.counts.sort_by_cached_key(|_, [before, after]| std::cmp::Reverse(*before + *after));
        table
    }

    fn lines(&self) -> Vec<String> {
        let shares = |counts: [u64; 2]| {
            let [before, after] = [0, 1].map(|side| match counts[side] {
                0 => "-".into(),
                count => format!("{:.1}%", 100.0 * count as f64 / self.totals[side] as f64),
            });
            format!("{before:>6}  {after:>6}")
        };
        let (mut lines, mut rest) = (vec!["BEFORE   AFTER".to_string()], self.totals);
        for (row, &counts) in self.counts.iter().take(MAX_SHOWN) {
            let margins = [shares(counts)].into_iter().chain(std::iter::repeat(String::new()));
            lines.extend(margins.zip(row.lines()).map(|(margin, line)| format!("{margin:14}  {line}")));
            rest = [rest[0] - counts[0], rest[1] - counts[1]];
        }
        lines.extend((rest != [0; 2]).then(|| format!("{}  rarer outcomes", shares(rest))));
        lines
    }

    /// What the samples can be taken to say, given the verdict of the exact search.
    fn moral(&self, verdict: Verdict) -> &'static str {
        let is_new = self.counts.values().any(|[before, _]| *before == 0);
        match verdict {
            Verdict::Counterexample => {
                "The counterexample is from the exact search, and does not rest on these samples."
            }
            _ if !is_new => "Each outcome sampled from AFTER was sampled from BEFORE too.",
            Verdict::Refines => "Some outcomes were sampled only from AFTER. It is proved that BEFORE allows them.",
            _ => "Some outcomes were sampled only from AFTER. The exact search confirmed none as a counterexample.",
        }
    }

    fn json(&self) -> Value {
        let entry = |(row, [before, after]): (&Row, &[u64; 2])| {
            let mut entry = row.json();
            (entry["before"], entry["after"]) = (json!(before), json!(after));
            entry
        };
        json!({"before": self.totals[0], "after": self.totals[1], "outcomes": Vec::from_iter(self.counts.iter().map(entry))})
    }
}

/// The text and the JSON, from one round of sampling. `replay_command` lacks only the witness.
pub fn sampled(sampled: &Sampled, replay_command: &str) -> (String, Value) {
    let comparison = &sampled.comparison;
    let (account, outline) = match comparison.counterexample() {
        Some(found) => {
            let mut evidence = Evidence::of(found);
            let account = Account::from_evidence(found, &mut evidence);
            (Some(account), Some((evidence.setting, evidence.focus, evidence.world)))
        }
        None => (None, sampled.outline()),
    };
    let report = Report { comparison, account };
    let (mut text, mut json) = (report.text(replay_command), report.json());
    let Some((setting, focus, mut world)) = outline else { return (text, json) };

    let (table, input) = (
        Table::of(sampled, &mut Narrator::new(&setting, &focus, &mut world)),
        Description::of(&setting, &[None, None]),
    );
    let [before, after] = table.totals;
    let heading = match before == after {
        true => format!("In {} of each side:", counted(before, "sample")),
        false => format!("In {} of BEFORE and {after} of AFTER:", counted(before, "sample")),
    };
    let mut lines =
        if report.account.is_some() { Vec::new() } else { section("The input that was sampled on:", input.lines()) };
    lines.extend(section(&heading, table.lines()));
    lines.push(table.moral(comparison.verdict()).into());
    text += &(lines.join("\n") + "\n");
    json["samples"] = table.json();
    json["samples"]["input"] = input.json();
    (text, json)
}
