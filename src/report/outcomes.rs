//! The report of `outcomes`.

use std::fmt::Write;

use bstr::ByteSlice;
use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::debug_info::{inlined_at, source_location};
use super::sets::Writer;
use super::{SCHEMA, counted, place, shorten, ub};
use crate::budget::Limit;
use crate::explore::{Allowance, Concrete, End, Gap, Outcome, Outcomes, Output, Subject, Values};
use crate::host::Stream;
use crate::lower::{Program, Site};
use crate::stop::Cut;
use crate::syntax::demangled;

/// Unless each is asked for, more fixed values than this share a line, and only so many lines are shown.
const FEW_VALUES: usize = 2;
const FEW_ROWS: usize = 32;
const OUTPUT_CHARACTERS: usize = 240;

/// How the executions were found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Enumeration,
    Sampling,
    Replay,
}

pub struct Report<'a> {
    pub subject: &'a Subject<'a>,
    pub outcomes: &'a Outcomes,
    pub method: Method,
}

impl Report<'_> {
    fn writer(&self) -> Writer<'_> {
        Writer::new(self.subject.program, self.subject.function, &self.outcomes.pointees)
    }

    pub fn json(&self) -> Value {
        let (program, Outcomes { list, gaps, executions, .. }) = (self.subject.program, self.outcomes);
        let writer = self.writer();
        let entry = |outcome: &Outcome| {
            let mut entry = end_json(program, &writer, &outcome.end);
            entry.extend(output_json(&outcome.output).filter(|(_, text)| text != ""));
            entry.insert("witness".into(), outcome.witness.to_string().into());
            entry.extend(outcome.count.map(|count| ("count".into(), count.into())));
            entry
        };
        let mut report = json!({
            "schema": SCHEMA,
            "complete": gaps.is_empty() && self.method == Method::Enumeration,
            "outcomes": list.iter().map(entry).collect::<Vec<_>>(),
        });
        report[if self.method == Method::Sampling { "samples" } else { "executions" }] = (*executions).into();
        if !gaps.is_empty() {
            report["reason"] = reasons(program, gaps).into();
        }
        report
    }

    /// With `each`, every value has a line of its own.
    pub fn text(&self, each: bool) -> String {
        let (program, Outcomes { list, gaps, executions, .. }) = (self.subject.program, self.outcomes);
        let mut rows = self.rows(each);
        let hidden = if each { 0 } else { rows.len().saturating_sub(FEW_ROWS) };
        // The last rows are the rarest samples, but of an enumeration they are the UB.
        let is_kept = |(_, outcome): &&(_, &Outcome)| outcome.count.is_none() && outcome.end.kind() != "return";
        let end = rows.len() - rows.iter().rev().take(FEW_ROWS / 2).take_while(is_kept).count();
        rows.drain(end - hidden..end);
        let width = rows.iter().map(|(row, _)| row.chars().count()).filter(|&width| width < 64).max().unwrap_or(0);
        let mut text = self.heading();
        for (row, outcome) in &rows {
            let share = outcome.count.map(|count| format!("{:5.1}%  ", 100.0 * count as f64 / *executions as f64));
            let witness = if rows.len() > 1 { format!("--replay {}", outcome.witness) } else { String::new() };
            _ = write!(text, "\n{}", format!("  {}{row:width$}  {witness}", share.unwrap_or_default()).trim_end());
            if let End::Ub(_, site) = outcome.end {
                _ = write!(text, "\n      at {}", place::describe(program, site));
            }
            for (stream, bytes) in &outcome.output {
                let quoted = format!("{:?}", bytes.as_bstr());
                let limit = if each { usize::MAX } else { OUTPUT_CHARACTERS };
                _ = write!(text, "\n      {}: {}", stream_name(*stream), shorten(&quoted, limit));
            }
        }
        if hidden > 0 {
            _ = write!(text, "\n  and {hidden} more (--each shows all)");
        }
        gaps.iter().for_each(|own| _ = write!(text, "\nincomplete: {}", gap(program, own)));
        let rules = list.iter().filter_map(|one| if let End::Ub(rule, _) = one.end { Some(rule) } else { None });
        rules.collect::<IndexSet<_>>().into_iter().for_each(|rule| _ = write!(text, "\n{}", ub::reference(rule)));
        text
    }

    /// Each line of the list, with the first of the outcomes that it stands for.
    pub fn rows(&self, each: bool) -> Vec<(String, &Outcome)> {
        let writer = self.writer();
        let shares_line = |a: &Outcome, b: &Outcome| {
            let are_alike = listed(a).zip(listed(b)).is_some_and(|((_, a), (_, b))| a == b);
            !each && are_alike && a.count.is_none() && a.output == b.output
        };
        let mut rows = Vec::new();
        for group in self.outcomes.list.chunk_by(shares_line) {
            let values: Vec<_> = group.iter().filter_map(|outcome| Some(listed(outcome)?.0)).collect();
            let is_undef = listed(&group[0]).is_some_and(|(_, undef)| undef);
            let is_many = values.len() > if is_undef { 1 } else { FEW_VALUES };
            match is_many.then(|| writer.together(&values)).flatten() {
                Some(set) => rows.push((row(&writer, &group[0].end, Some(set)), &group[0])),
                None => rows.extend(group.iter().map(|one| (row(&writer, &one.end, None), one))),
            }
        }
        rows
    }

    pub fn heading(&self) -> String {
        let Outcomes { list, gaps, executions, .. } = self.outcomes;
        let name = place::name(self.subject.program, self.subject.function);
        match self.method {
            Method::Replay => format!("{name}, replayed:"),
            Method::Sampling => format!("{name}, in {}:", counted(*executions, "sample")),
            Method::Enumeration if list.is_empty() => format!("No outcome of {name} was found."),
            Method::Enumeration if !gaps.is_empty() => format!("{name} was found to do this:"),
            Method::Enumeration if list.iter().any(|one| is_summary(&one.end)) => format!("{name} can do only this:"),
            Method::Enumeration => format!("{name} can do exactly this:"),
        }
    }
}

/// With a `merged` set of values, it stands for several outcomes like `end`.
fn row(writer: &Writer, end: &End, merged: Option<String>) -> String {
    let (values, undef) = match end {
        End::Return { values, undef } => (values, undef),
        End::Exit(status) => return format!("exit {status}"),
        End::Ub(rule, _) => return format!("ub: {rule}"),
        End::Trap | End::Unwind | End::Diverge => return end.kind().into(),
    };
    let is_set = merged.is_some() || matches!(values, Values::Many(_));
    let notes = [
        writer.meaning(values),
        if *undef { Some("undef".into()) } else { is_set.then(|| "a fixed choice".into()) },
        is_summary(end).then(|| "a summary, not exact".into()),
    ];
    let (set, notes) = (merged.unwrap_or_else(|| writer.values(values)), Vec::from_iter(notes.into_iter().flatten()));
    if notes.is_empty() { format!("return {set}") } else { format!("return {set} ({})", notes.join("; ")) }
}

fn is_summary(end: &End) -> bool {
    matches!(end, End::Return { values: Values::Many(set), .. } if !set.exact)
}

/// The one value that is returned, unless all of it is poison, and whether it is undef.
fn listed(outcome: &Outcome) -> Option<(&Concrete, bool)> {
    let End::Return { values: Values::One(value), undef } = &outcome.end else { return None };
    value.iter().any(Option::is_some).then_some((value, *undef))
}

fn end_json(program: &Program, writer: &Writer, end: &End) -> Map<String, Value> {
    let mut entry = Map::from_iter([("kind".into(), end.kind().into())]);
    match end {
        End::Return { values, undef } => {
            let set = if let Values::Many(set) = values { Some(set) } else { None };
            entry.insert(if set.is_some() { "set" } else { "value" }.into(), writer.values(values).into());
            entry.extend(set.map(|set| ("exact".into(), set.exact.into())));
            entry.extend(undef.then(|| ("undef".into(), true.into())));
        }
        End::Exit(status) => _ = entry.insert("status".into(), (*status).into()),
        End::Ub(rule, site) => {
            entry.insert("rule".into(), rule.to_string().into());
            entry.extend(site_json(program, *site));
        }
        End::Trap | End::Unwind | End::Diverge => {}
    }
    entry
}

pub fn site_json(program: &Program, site: Site) -> Map<String, Value> {
    let mut keys = Map::from_iter([
        ("function".into(), (*program.global(site.symbol).name).into()),
        ("file".into(), program.module(site.symbol).source.name.as_str().into()),
        ("line".into(), program.span(site).line.into()),
        ("instruction".into(), place::text(program, site).into()),
    ]);
    keys.extend(demangled(&program.global(site.symbol).name).map(|name| ("demangled".into(), name.into())));
    keys.extend(source_location(program, site).map(|location| ("source".into(), location.into())));
    let calls = inlined_at(program, site);
    keys.extend((!calls.is_empty()).then(|| ("inlined_at".into(), calls.into())));
    keys
}

fn stream_name(stream: Stream) -> &'static str {
    if stream == Stream::Stdout { "stdout" } else { "stderr" }
}

/// The keys `stdout` and `stderr`.
pub fn output_json(output: &Output) -> impl Iterator<Item = (String, Value)> {
    [Stream::Stdout, Stream::Stderr].into_iter().map(|stream| {
        let bytes = bstr::concat(output.iter().filter(|(own, _)| *own == stream).map(|(_, bytes)| bytes));
        (stream_name(stream).into(), bytes.to_str_lossy().into())
    })
}

pub fn gap(program: &Program, gap: &Gap) -> String {
    match gap {
        Gap::Inexact(reason) => reason.to_string(),

        Gap::Cut(cut @ Cut::Limit(Limit::Interrupted | Limit::Paths), _) => cut.to_string(),
        Gap::Cut(cut, site) => {
            let at = site.map(|site| format!(", at {}", place::describe(program, site)));
            let mut reason = crate::ir::printable(cut.to_string().as_bytes());
            if let Cut::Missing(name) = cut
                && let Some(readable) = demangled(name)
            {
                reason = reason.replacen(&format!("@{name}"), &format!("{readable} (@{name})"), 1);
            }
            reason + &at.unwrap_or_default()
        }
    }
}

pub fn reasons(program: &Program, gaps: &[Gap]) -> String {
    gaps.iter().map(|own| gap(program, own)).collect::<Vec<_>>().join("; ")
}

/// The answer to `--allows`, as text and as JSON.
pub fn allowance(subject: &Subject, value: &str, allowance: &Allowance) -> (String, Value) {
    let (program, name) = (subject.program, place::name(subject.program, subject.function));
    let (allowed, reason, proof) = match allowance {
        Allowance::Returned(witness) => (Some(true), format!("{name} can return {value}"), Some(("value", witness))),
        Allowance::ByPoison(witness) => {
            (Some(true), format!("{name} can return poison, which allows {value}"), Some(("poison", witness)))
        }
        Allowance::ByUb(rule, site, witness) => {
            let reason =
                format!("{name} can be UB ({rule}, at {}), which allows anything", place::line(program, *site));
            (Some(true), reason, Some(("ub", witness)))
        }
        Allowance::No => (Some(false), format!("{name} cannot return {value}"), None),
        Allowance::Unknown(gaps) => (None, reasons(program, gaps), None),
    };
    let mut text = format!("{}: {reason}", allowed.map_or("unknown", |allowed| if allowed { "yes" } else { "no" }));
    let mut report = json!({"schema": SCHEMA, "complete": allowed.is_some(), "allowed": allowed, "reason": reason});
    if let Some((by, witness)) = proof {
        _ = write!(text, "\n  --replay {witness}");
        (report["by"], report["witness"]) = (by.into(), witness.to_string().into());
    }
    (text, report)
}
