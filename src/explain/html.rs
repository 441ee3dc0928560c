//! What the web page is given to show. Its shape is that of the types in `report/page/data.js`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::time::Duration;

use bstr::ByteSlice;
use serde::Serialize;

use super::recorder::instruction;
use super::tree::{Tree, WALK_STEPS};
use super::walk::Walk;
use super::{Guide, manual};
use crate::compare::evidence::Evidence;
use crate::compare::{self, Comparison, Counterexample, Verdict};
use crate::explore::{Outcome, Subject, Witness};
use crate::ir::{Module, printable};
use crate::report::compare::{Account, Names};
use crate::report::outcomes::{self, Report};
use crate::report::{counted, page, place, shorten};
use crate::rules::Semantics;
use crate::syntax::print_name;

const MAX_SECTIONS: usize = 50;
const MAX_ROWS: usize = 64;
/// For the executions of one side.
const TIME: Duration = Duration::from_secs(5);
/// A longer text is shown only around the lines that were executed.
const MAX_LINES: usize = 600;
const CONTEXT_LINES: u32 = 12;
const LINE_CHARACTERS: usize = 300;
const OUTPUT_CHARACTERS: usize = 80;

/// What tells a comparison from the others on its page.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Context {
    /// Where there are several.
    pub file: Option<String>,
    pub profile: Option<&'static str>,
    pub is_reversed: bool,
}

/// A section in its place on a page.
#[derive(Serialize)]
pub struct Entry<'a> {
    #[serde(flatten)]
    pub context: Context,
    #[serde(flatten)]
    pub section: &'a Section,
}

/// One call, or one comparison.
#[derive(Default, Serialize)]
pub struct Section {
    title: String,
    verdict: Option<Verdict>,
    /// In place of a verdict, what kept a file from being compared.
    failure: Option<String>,
    reason: String,
    summary: Vec<String>,
    sides: Vec<Side>,
}

/// One function, with what it does on one input.
#[derive(Default, Serialize)]
struct Side {
    role: Option<String>,
    file: String,
    lines: Vec<(u32, String)>,
    heading: String,
    rows: Vec<Row>,
    /// The first is the one that the page opens on.
    walks: Vec<Walk>,
    /// Where a counterexample begins, oldest first.
    clues: Vec<Clue>,
    notices: Vec<String>,
}

#[derive(Serialize)]
struct Row {
    text: String,
    /// An execution that leads to it.
    walk: Option<usize>,
    /// For AFTER in a comparison.
    standing: Option<Standing>,
}

/// What BEFORE makes of the outcomes in one row.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Standing {
    Allowed,
    NotAllowed,
    NotAllAllowed,
    NotJudged,
}

impl Standing {
    /// One execution speaks for the whole of a row only if that has no set of values in it.
    fn of(is_allowed: Option<bool>, has_sets: bool) -> Self {
        match (is_allowed, has_sets) {
            (Some(true), false) => Self::Allowed,
            (Some(false), false) => Self::NotAllowed,
            (Some(false), true) => Self::NotAllAllowed,
            (Some(true), true) | (None, _) => Self::NotJudged,
        }
    }
}

#[derive(Serialize)]
struct Clue {
    line: u32,
    step: u64,
    instruction: String,
    note: String,
    operands: Vec<(String, String)>,
}

/// The page for one call. `subject` is the one that the report's witnesses are of.
pub fn outcomes(subject: &Subject, report: &Report, first: Option<&Witness>) -> String {
    let (program, function) = (subject.program, report.subject.function);
    let (guide, rows) = (Guide::new(subject, TIME), report.rows(false));
    let mut tree = Tree::new(&guide);
    if first.is_some() || rows.is_empty() {
        tree.add(first.unwrap_or(&Witness::default()));
    }
    let row = |(text, outcome): &(String, &Outcome)| Row {
        text: format!("{text}{}", remarks(outcome)),
        walk: tree.add(&outcome.witness),
        standing: None,
    };
    let shown = rows.iter().take(MAX_ROWS).map(row).collect();
    let gaps = report.outcomes.gaps.iter().map(|gap| format!("Incomplete: {}.", outcomes::gap(program, gap)));
    let hidden = (rows.len() > MAX_ROWS).then(|| format!("Only {MAX_ROWS} of {} outcomes are listed.", rows.len()));
    let side =
        Side { heading: report.heading(), rows: shown, notices: gaps.chain(hidden).collect(), ..Side::default() };
    let (title, line) = (place::name(program, function), program.global(function).span.line);
    let side = side.with_walks(tree).with_source(program.module(function), line, &[1..=u32::MAX]);
    let summary = Vec::from_iter(switches(subject.options.semantics));
    let section = &Section { title, summary, sides: vec![side], ..Section::default() };
    render(&section.title, &[Entry { context: Context::default(), section }])
}

fn remarks(outcome: &Outcome) -> String {
    let printed = bstr::concat(outcome.output.iter().map(|(_, bytes)| bytes));
    let quoted = shorten(&format!("{:?}", printed.as_bstr()), OUTPUT_CHARACTERS);
    let output = (!printed.is_empty()).then(|| format!(", after printing {quoted}"));
    output.into_iter().chain(outcome.count.map(|count| format!(" ({})", counted(count, "sample")))).collect()
}

/// The part of a page for one comparison of functions of these modules, BEFORE's first.
pub fn comparison(comparison: &Comparison, modules: [&Module; 2], semantics: Semantics) -> Section {
    let Comparison { before, after, reason, .. } = comparison;
    let (reason, mut summary) = (printable(reason.as_bytes()), Vec::from_iter(switches(semantics)));
    let sides = comparison.counterexample().map_or_else(Default::default, |found| {
        let account = Account::of(found);
        let input = account.input_lines();
        summary.extend((!input.is_empty()).then(|| format!("Input:\n  {}", input.join("\n  "))));
        let evidence = Evidence::of(found);
        compare::Side::BOTH
            .map(|side| on_input(found, &account, Names { setting: &evidence.setting, side, locals: &[] }))
    });
    let sides = sides.into_iter().zip(compare::Side::BOTH).zip(modules.into_iter().zip([before, after]));
    let sides = sides.map(|((side, role), (module, name))| {
        let line = module.global_named(name).map_or(1, |function| module.global(function).span.line);
        Side { role: Some(role.to_string()), ..side }.with_source(module, line, &function_lines(module))
    });
    let mut names = vec![print_name("@", before), print_name("@", after)];
    names.dedup();
    let (title, verdict) = (names.join(" → "), Some(comparison.verdict()));
    Section { title, verdict, reason, summary, sides: sides.collect(), ..Section::default() }
}

/// The part of a page for a file that gave no comparison, with the report of why.
pub fn failure(file: &str, report: &str) -> Section {
    Section { title: file.into(), failure: Some(report.into()), ..Section::default() }
}

/// What one side does on the input of a counterexample.
fn on_input(found: &Counterexample, account: &Account, names: Names) -> Side {
    let version = found.pair.version(names.side);
    let options = found.options(names.side);
    let subject = Subject { program: &version.program, function: version.entry, arguments: &[], options };
    let guide = Guide::new(&subject, TIME).on_input_of(found, names);
    let (heading, offending, listing, notes) = match names.side {
        compare::Side::Before => (account.before_heading(), None, &account.before, &[][..]),
        compare::Side::After => {
            let offending = (&account.offending, &found.refutation.choices);
            ("AFTER can do this:", Some(offending), &account.others, &account.notes[..])
        }
    };
    let mut tree = Tree::new(&guide);
    let rows = offending.into_iter().chain(&listing.rows).enumerate().map(|(index, (row, witness))| {
        let is_offending = index == 0 && offending.is_some();
        let lines = [&row.lines()[..], if is_offending { notes } else { &[] }].concat();
        let walk = tree.add(witness);
        let judged = Standing::of(walk.and_then(|walk| tree.walks[walk].is_allowed), row.has_sets);
        let standing = offending.map(|_| if is_offending { Standing::NotAllowed } else { judged });
        Row { text: lines.join("\n"), walk, standing }
    });
    let clues = account.causes.iter().filter(|_| offending.is_some()).map(|cause| Clue {
        line: version.program.span(cause.site).line,
        step: cause.step,
        instruction: instruction(&version.program, cause.site),
        note: cause.note.clone(),
        operands: cause.operands.clone(),
    });
    let notices = listing.gaps.iter().map(|gap| format!("There may be other outcomes: {gap}.")).collect();
    Side { heading: heading.into(), rows: rows.collect(), clues: clues.collect(), notices, ..Side::default() }
        .with_walks(tree)
}

/// The page for some comparisons, with the worst first.
pub fn comparisons<'a>(entries: impl Iterator<Item = Entry<'a>>) -> String {
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by_key(|Entry { section, .. }| std::cmp::Reverse((section.failure.is_some(), section.verdict)));
    let title = if let [only] = &entries[..] { only.section.title.clone() } else { counted(entries.len(), "result") };
    render(&title, &entries)
}

fn render(title: &str, entries: &[Entry]) -> String {
    let overview: Vec<_> = entries.iter().map(Entry::heading).collect();
    // Files that fail must leave room for the comparisons.
    let (failed, compared): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| entry.section.failure.is_some());
    let sections: Vec<_> =
        [failed, compared].into_iter().flat_map(|some| some.into_iter().take(MAX_SECTIONS)).collect();
    let walks = || sections.iter().flat_map(|entry| &entry.section.sides).flat_map(|side| &side.walks);
    let choices = walks().flat_map(|walk| &walk.steps).flat_map(|step| &step.choice).flat_map(|made| &made.kinds);
    let causes = walks().flat_map(|walk| &walk.steps).flat_map(|step| &step.cause).map(|cause| cause.rule);
    let names = walks().flat_map(|walk| &walk.rule).chain(choices).map(String::as_str).chain(causes);
    let entries = BTreeSet::from_iter(names).into_iter().flat_map(manual::find);
    let rules: BTreeMap<_, _> = entries.map(|entry| (entry.name, entry.statement())).collect();
    page::render(&serde_json::json!({
        "title": title,
        "rules": rules,
        "profiles": Semantics::PROFILES,
        "sections": sections,
        "overview": overview,
    }))
}

/// Those that are not at their defaults, if there are any.
fn switches(semantics: Semantics) -> Option<String> {
    let [own, usual] = [semantics, Semantics::default()].map(|semantics| serde_json::json!(semantics));
    let changed = Semantics::KEYS.iter().filter(|key| own[key] != usual[key]);
    let settings: Vec<_> = changed.map(|key| format!("{key}={}", own[key].as_str().unwrap_or_default())).collect();
    (!settings.is_empty()).then(|| format!("Switches: {}", settings.join(", ")))
}

/// From each `define` to the line after its last instruction.
fn function_lines(module: &Module) -> Vec<RangeInclusive<u32>> {
    let lines = module.defined_functions().filter_map(|(_, global, function)| {
        let last = function.instructions().last()?.span;
        Some(global.span.line..=last.line + module.source.bytes(last).lines().count() as u32)
    });
    lines.collect()
}

impl Entry<'_> {
    /// Its line in the overview of a page, which has those of the sections that find no room as well.
    fn heading(&self) -> serde_json::Value {
        let mut heading = serde_json::json!(self.context);
        heading["title"] = serde_json::json!(self.section.title);
        heading["verdict"] = serde_json::json!(self.section.verdict);
        heading
    }
}

impl Side {
    fn with_walks(mut self, mut tree: Tree) -> Self {
        tree.branch();
        if tree.walks.iter().flat_map(|walk| &walk.steps).any(|step| step.skipped > 0) {
            self.notices
                .push(format!("Of a long execution, only the first and the last {} steps are shown.", WALK_STEPS / 2));
        }
        self.notices.extend(tree.is_cut.then(|| "There are more ways to choose than are shown.".into()));
        Self { walks: tree.walks, ..self }
    }

    /// It shows those `parts` of the text that hold the line `first`, or one that was executed.
    fn with_source(mut self, module: &Module, first: u32, parts: &[RangeInclusive<u32>]) -> Self {
        let steps = self.walks.iter().flat_map(|walk| &walk.steps);
        let visited: BTreeSet<_> = steps.map(|step| step.line).chain([first]).collect();
        let is_visited = |lines: RangeInclusive<u32>| visited.range(lines).next().is_some();
        let parts: Vec<_> = parts.iter().filter(|&part| is_visited(part.clone())).collect();
        let mut lines: Vec<_> = (1..).zip(module.source.text.lines()).collect();
        lines.retain(|(number, _)| parts.iter().any(|part| part.contains(number)));
        if lines.len() > MAX_LINES {
            lines.retain(|(number, _)| is_visited(number.saturating_sub(CONTEXT_LINES)..=number + CONTEXT_LINES));
            self.notices.push("The text is long, so only some of its lines are shown.".into());
        }
        let lines = lines.into_iter().map(|(number, line)| (number, shorten(&printable(line), LINE_CHARACTERS)));
        Self { file: printable(module.source.name.as_bytes()), lines: lines.collect(), ..self }
    }
}
