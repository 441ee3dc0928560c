//! One execution, step by step, for a terminal and as JSON.

use std::collections::BTreeSet;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use serde_json::{Value, json};

use super::Guide;
use super::alternatives::Alternatives;
use super::memory::{ObjectPicture, ROW_BYTES};
use super::picture::State;
use super::recorder::{Made, Step};
use super::walk::{Path, Walk};
use crate::report::outcomes::{Report, reasons};
use crate::report::{SCHEMA, counted};

/// A longer instruction pushes its effect to the right.
const INSTRUCTION_WIDTH: usize = 48;
/// How much further to the right each thread stands than the one before.
const COLUMN_WIDTH: usize = 12;
const SHOWN_ALTERNATIVES: usize = 5;
const SHOWN_OUTCOMES: usize = 12;

const CHOICE: Style = AnsiColor::Cyan.on_default();
const POISON: Style = AnsiColor::Magenta.on_default();
const UB: Style = AnsiColor::Red.on_default().bold();
const QUIET: Style = Style::new().dimmed();

pub struct Account<'a> {
    walk: &'a Walk,
    /// For each step that made a choice.
    alternatives: Vec<Option<Alternatives>>,
}

impl<'a> Account<'a> {
    pub fn new(guide: &Guide, walk: &'a Walk) -> Self {
        let alternatives = |step: &Step| Some(guide.alternatives(&walk.witness, step.choice.as_ref()?));
        Self { walk, alternatives: walk.steps.iter().map(alternatives).collect() }
    }

    pub fn text(&self) -> String {
        let (walk, mut text) = (self.walk, String::new());
        let threads: BTreeSet<_> = walk.steps.iter().map(|step| step.thread).collect();
        if threads.len() > 1 {
            let heads: String =
                threads.iter().map(|thread| format!("{:COLUMN_WIDTH$}", format!("thread {thread}"))).collect();
            _ = writeln!(text, "      {QUIET}{}{QUIET:#}", heads.trim_end());
        }
        let instructions = indented_instructions(&walk.steps);
        let lengths = instructions.iter().map(|instruction| instruction.chars().count());
        let width = lengths.filter(|&length| length <= INSTRUCTION_WIDTH).max().unwrap_or(0);
        for ((step, instruction), alternatives) in walk.steps.iter().zip(instructions).zip(&self.alternatives) {
            if step.skipped > 0 {
                _ = writeln!(text, "   …  {} left out (--steps shows more)", counted(step.skipped, "step"));
            }
            let (style, effect) = (style_of(step), effect(step));
            let margin = format!("{:COLUMN_WIDTH$}", "│").repeat(threads.range(..step.thread).count());
            _ = match effect.is_empty() {
                true => writeln!(text, "{QUIET}{:4}{QUIET:#}  {margin}{instruction}", step.line),
                false => {
                    writeln!(
                        text,
                        "{QUIET}{:4}{QUIET:#}  {margin}{instruction:width$}  {style}{effect}{style:#}",
                        step.line
                    )
                }
            };
            if let Some(cause) = &step.cause {
                _ = writeln!(text, "      {margin}  {POISON}poison: {}{POISON:#}", cause.text);
            }
            if let Some((made, alternatives)) = step.choice.as_ref().zip(alternatives.as_ref()) {
                text += &choice(made, alternatives, &margin);
            }
        }
        if let Some(path) = &walk.path {
            text += &path_text(path);
        }
        let label = if walk.is_complete { "Outcome" } else { "No outcome" };
        let style = if walk.rule.is_some() { UB } else { Style::new() };
        _ = write!(text, "\n{label}: {style}{}{style:#}", walk.outcome);
        walk.rule.iter().for_each(|rule| _ = write!(text, "\nFor more on this rule: mayhap explain {rule}"));
        text
    }

    pub fn json(&self) -> Value {
        let has_threads = self.walk.steps.iter().any(|step| step.thread > 0);
        let step = |(step, alternatives): (&Step, &Option<Alternatives>)| {
            let mut entry = json!({"step": step.number, "line": step.line, "instruction": step.instruction, "effect": effect(step)});
            if has_threads {
                (entry["thread"], entry["reads"]) = (step.thread.into(), json!(step.source));
            }
            if let Some(cause) = &step.cause {
                entry["cause"] = json!(cause);
            }
            if let Some((made, found)) = step.choice.as_ref().zip(alternatives.as_ref()) {
                let others = found
                    .others
                    .iter()
                    .map(|(taken, witness)| json!({"effect": taken, "witness": witness.to_string()}));
                entry["choice"] = json!({"kinds": made.kinds, "alternatives": others.collect::<Vec<_>>(), "complete": found.is_complete});
            }
            entry
        };
        let walk = self.walk;
        json!({
            "schema": SCHEMA,
            "complete": walk.is_complete,
            "witness": walk.witness.to_string(),
            "outcome": walk.outcome,
            "rule": walk.rule,
            "steps": walk.steps.iter().zip(&self.alternatives).map(step).collect::<Vec<_>>(),
            "path": walk.path.iter().flat_map(|path| &path.stops).map(|stop| stop.step).collect::<Vec<_>>(),
        })
    }
}

/// What can come of other choices. It is empty where one execution says all.
pub fn all_outcomes(report: &Report) -> String {
    let (rows, gaps, mut text) = (report.rows(false), &report.outcomes.gaps, String::new());
    if rows.len() > 1 {
        let shown = &rows[..rows.len().min(SHOWN_OUTCOMES)];
        let width = shown.iter().map(|(row, _)| row.chars().count()).max().unwrap_or(0);
        _ = write!(text, "\n\n{}", report.heading());
        shown.iter().for_each(|(row, outcome)| _ = write!(text, "\n  {row:width$}  --replay {}", outcome.witness));
    }
    if rows.len() > SHOWN_OUTCOMES {
        _ = write!(text, "\n  and {} more (`mayhap outcomes` lists them)", rows.len() - SHOWN_OUTCOMES);
    }
    if !gaps.is_empty() && !rows.is_empty() {
        _ = write!(text, "\nThere may be other outcomes: {}", reasons(report.subject.program, gaps));
    }
    text
}

/// Each callee stands further to the right than its caller.
fn indented_instructions(steps: &[Step]) -> Vec<String> {
    let outermost = steps.iter().map(|step| step.level).min().unwrap_or(0);
    steps.iter().map(|step| "  ".repeat(step.level - outermost) + &step.instruction).collect()
}

fn style_of(step: &Step) -> Style {
    match step.registers.iter().map(|register| register.value.state).max() {
        _ if step.effect.starts_with("ub: ") => UB,
        Some(State::Poison) => POISON,
        Some(State::Undef) => AnsiColor::Yellow.on_default(),
        Some(State::Defined) | None => Style::new(),
    }
}

/// With what it wrote and printed.
fn effect(step: &Step) -> String {
    let written = |object: &ObjectPicture| {
        let start = object.written.filter(|_| object.alive)?;
        let more = if object.size > start + ROW_BYTES { " …" } else { "" };
        let place = if start > 0 { format!(" from offset {start}") } else { String::new() };
        Some(format!("{} holds [{}{more}]{place}", object.name, object.rows[&start].join(" ")))
    };
    let objects = step.objects.iter().filter_map(written);
    let source = step.source.as_ref().map(|store| store.text.clone());
    let output = (!step.output.is_empty()).then(|| format!("prints {:?}", step.output));
    let parts =
        (!step.effect.is_empty()).then(|| step.effect.clone()).into_iter().chain(source).chain(objects).chain(output);
    parts.collect::<Vec<_>>().join(", ")
}

fn choice(made: &Made, Alternatives { others, is_complete }: &Alternatives, margin: &str) -> String {
    let mut lines = vec![format!("choice: {}", made.kinds.join(", "))];
    let shown = || others.iter().take(SHOWN_ALTERNATIVES);
    let width = shown().map(|(taken, _)| taken.chars().count()).max().unwrap_or(0);
    lines.extend(shown().map(|(taken, witness)| format!("  or {taken:width$}  --replay {witness}")));
    match (others.len(), is_complete) {
        (0, true) => lines[0] += ", which makes no difference here",
        (0, false) => lines[0] += ", one of many",
        (_, false) => lines.push("  and perhaps others".into()),
        (..=SHOWN_ALTERNATIVES, true) => {}
        (count, true) => lines.push(format!("  and {}", counted(count - SHOWN_ALTERNATIVES, "other"))),
    }
    lines.iter().map(|line| format!("      {margin}  {CHOICE}{line}{CHOICE:#}\n")).collect()
}

fn path_text(Path { state, origin, stops }: &Path) -> String {
    let mut text = format!("\nThe path of the {state}, {origin}:\n");
    for stop in stops {
        if stop.skipped > 0 {
            _ = writeln!(text, "   …  {} left out", counted(stop.skipped, "step"));
        }
        _ = writeln!(text, "{QUIET}{:4}{QUIET:#}  {}", stop.line, stop.instruction);
    }
    text
}
