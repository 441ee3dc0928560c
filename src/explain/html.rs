//! What the web page is given to show. Its shape is that of the types in `report/page/page.js`.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use serde::Serialize;

use super::walk::Walk;
use super::{Guide, manual};
use crate::explore::{Subject, Witness};
use crate::ir::printable;
use crate::lower::{Program, SymbolId};
use crate::report::outcomes::{self, Report};
use crate::report::{counted, page, place, shorten};
use crate::rules::Semantics;

const MAX_WALKS: usize = 40;
const MAX_ROWS: usize = 64;
/// The steps that are shown of one execution, and of all together.
const WALK_STEPS: usize = 1000;
const ALL_STEPS: usize = 12_000;
/// How many other ways each choice gets, beyond those that the outcomes need.
const BRANCHES: usize = 5;
const TIME: Duration = Duration::from_secs(5);
/// A longer file is shown only around the lines that were executed.
const WHOLE_FILE_LINES: usize = 600;
const CONTEXT_LINES: u32 = 8;
const LINE_CHARACTERS: usize = 300;

#[derive(Serialize)]
struct Page {
    title: String,
    /// The statements of the rules that the page mentions.
    rules: BTreeMap<String, String>,
    sections: Vec<Section>,
}

/// One call, or one comparison.
#[derive(Serialize)]
struct Section {
    title: String,
    verdict: Option<String>,
    summary: String,
    sides: Vec<Side>,
}

/// One function, with what it does on one input.
#[derive(Serialize)]
struct Side {
    role: Option<&'static str>,
    file: String,
    lines: Vec<(u32, String)>,
    heading: String,
    rows: Vec<Row>,
    /// The first is the one that the page opens on.
    walks: Vec<Walk>,
    notices: Vec<String>,
}

#[derive(Serialize)]
struct Row {
    text: String,
    /// An execution that leads to it.
    walk: Option<usize>,
    is_offending: bool,
}

/// The page for one call. `subject` is the one that the report's witnesses are of.
pub fn outcomes(subject: &Subject, report: &Report, first: Option<&Witness>) -> String {
    let (program, function) = (subject.program, report.subject.function);
    let (guide, rows) = (Guide::new(subject, Instant::now() + TIME), report.rows(false));
    let mut tree = Tree::new(&guide);
    first.into_iter().for_each(|witness| _ = tree.add(witness));
    let row = |(text, outcome): &(String, &crate::explore::Outcome)| {
        let printed = bstr::concat(outcome.output.iter().map(|(_, bytes)| bytes));
        let printed = (!printed.is_empty())
            .then(|| format!(", after printing {}", shorten(&format!("{:?}", printed.as_bstr()), 80)));
        let share = outcome.count.map(|count| format!(" ({})", counted(count, "sample")));
        let text = format!("{text}{}{}", printed.unwrap_or_default(), share.unwrap_or_default());
        Row { text, walk: tree.add(&outcome.witness), is_offending: false }
    };
    let shown: Vec<_> = rows.iter().take(MAX_ROWS).map(row).collect();
    if rows.is_empty() {
        tree.add(&Witness::default());
    }
    tree.branch();
    let mut notices: Vec<_> =
        report.outcomes.gaps.iter().map(|gap| format!("Incomplete: {}.", outcomes::gap(program, gap))).collect();
    notices.extend((rows.len() > MAX_ROWS).then(|| format!("Only {MAX_ROWS} of {} outcomes are listed.", rows.len())));
    let side = Side::new(program, function, report.heading(), shown, tree, notices);
    let title = place::name(program, function);
    Page::new(
        title.clone(),
        vec![Section { title, verdict: None, summary: switches(subject.options.semantics), sides: vec![side] }],
    )
    .render()
}

/// Those that are not at their defaults.
fn switches(semantics: Semantics) -> String {
    let [own, usual] = [semantics, Semantics::default()].map(|semantics| serde_json::json!(semantics));
    let changed = Semantics::KEYS.iter().filter(|key| own[key] != usual[key]);
    changed.map(|key| format!("--set {key}={}\n", own[key].as_str().unwrap_or_default())).collect()
}

impl Page {
    fn new(title: String, sections: Vec<Section>) -> Self {
        let walks = || sections.iter().flat_map(|section| &section.sides).flat_map(|side| &side.walks);
        let choices = walks().flat_map(|walk| &walk.steps).flat_map(|step| &step.choice).flat_map(|made| &made.kinds);
        let names: BTreeSet<_> = walks().flat_map(|walk| &walk.rule).chain(choices).collect();
        let rules =
            names.into_iter().flat_map(|name| manual::find(name)).map(|entry| (entry.name.into(), entry.statement()));
        Self { title, rules: rules.collect(), sections }
    }

    fn render(&self) -> String {
        page::render(&serde_json::to_value(self).expect("its keys are strings"))
    }
}

impl Side {
    fn new(
        program: &Program,
        function: SymbolId,
        heading: String,
        rows: Vec<Row>,
        tree: Tree,
        mut notices: Vec<String>,
    ) -> Self {
        let source = &program.module(function).source;
        let steps = || tree.walks.iter().flat_map(|walk| &walk.steps);
        let visited: BTreeSet<_> = steps().map(|step| step.line).chain([program.global(function).span.line]).collect();
        let is_long = source.text.lines().count() > WHOLE_FILE_LINES;
        let is_near =
            |number: u32| visited.range(number.saturating_sub(CONTEXT_LINES)..=number + CONTEXT_LINES).next().is_some();
        let lines = (1..).zip(source.text.lines()).filter(|(number, _)| !is_long || is_near(*number));
        notices.extend(is_long.then(|| "The file is long, so only the lines around the steps are shown.".into()));
        if steps().any(|step| step.skipped > 0) {
            notices
                .push(format!("Of a long execution, only the first and the last {} steps are shown.", WALK_STEPS / 2));
        }
        notices.extend(tree.is_cut.then(|| "There are more ways to choose than the tree shows.".into()));
        Self {
            role: None,
            file: printable(source.name.as_bytes()),
            lines: lines.map(|(number, line)| (number, shorten(&printable(line), LINE_CHARACTERS))).collect(),
            heading,
            rows,
            walks: tree.walks,
            notices,
        }
    }
}

/// The choices that an execution made: at which step, and what came of each.
type Route = Vec<(u64, String)>;

fn route(walk: &Walk) -> Route {
    walk.steps.iter().filter_map(|step| Some((step.number, step.choice.as_ref()?.taken.clone()))).collect()
}

/// Executions that differ in their choices.
struct Tree<'a> {
    guide: &'a Guide<'a>,
    walks: Vec<Walk>,
    /// Whether some way of choosing is known to be left out, or may be.
    is_cut: bool,
}

impl<'a> Tree<'a> {
    fn new(guide: &'a Guide<'a>) -> Self {
        Self { guide, walks: Vec::new(), is_cut: false }
    }

    /// Its place among the walks, unless there is no room or time for it.
    fn add(&mut self, witness: &Witness) -> Option<usize> {
        if let Some(known) = self.walks.iter().position(|walk| walk.witness == *witness) {
            return Some(known);
        }
        let steps: usize = self.walks.iter().map(|walk| walk.steps.len()).sum();
        if self.walks.len() >= MAX_WALKS || steps >= ALL_STEPS || !self.walks.is_empty() && self.guide.is_late() {
            self.is_cut = true;
            return None;
        }
        self.walks.push(self.guide.walk(witness, WALK_STEPS));
        Some(self.walks.len() - 1)
    }

    /// Adds other ways for each choice of each walk, those that this adds included.
    fn branch(&mut self) {
        let (mut visited, mut next) = (BTreeSet::new(), 0);
        while let Some(walk) = self.walks.get(next).cloned() {
            let mut before = Route::new();
            for (number, made) in walk.steps.iter().filter_map(|step| Some((step.number, step.choice.as_ref()?))) {
                if visited.insert(before.clone()) {
                    let found = self.guide.alternatives(&walk.witness, made);
                    self.is_cut |= !found.is_complete || found.others.len() > BRANCHES;
                    for (taken, witness) in found.others.into_iter().take(BRANCHES) {
                        let way = [&before[..], &[(number, taken)]].concat();
                        if !self.walks.iter().any(|other| route(other).starts_with(&way))
                            && self.add(&witness).is_none()
                        {
                            return;
                        }
                    }
                }
                before.push((number, made.taken.clone()));
            }
            next += 1;
        }
    }
}
