//! All that a report says of a counterexample, as data.

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::clues::Cause;
use super::input::Description;
use super::names::{Names, typed};
use super::narrator::{Narrator, Row};
use super::{section, sets};
use crate::compare::evidence::{Evidence, Local};
use crate::compare::{Counterexample, Mismatch, Side};
use crate::domain::Model;
use crate::explore::{Enumeration, Gap, Witness};
use crate::machine::{Ending, Execution};
use crate::memory::Lane;
use crate::report::outcomes::gap;
use crate::report::ub;

const MAX_ROWS: usize = 6;
const MAX_USES: usize = 4;
/// In a result with more scalars, the one that differs is hard to spot.
const FEW_SCALARS: usize = 4;

pub struct Account {
    input: Description,
    pub before: Listing,
    pub offending: Row,
    /// AFTER's outcomes but the offending one, where they are cheap to find.
    pub others: Listing,
    /// Sentences on why the offending outcome is none of BEFORE's.
    pub notes: Vec<String>,
    /// Oldest first.
    pub causes: Vec<Cause>,
    reference: Option<String>,
}

/// The outcomes of one side.
#[derive(Default)]
pub struct Listing {
    /// Each with choices that lead to it.
    pub rows: IndexMap<Row, Witness>,
    /// Why there may be others.
    pub gaps: IndexSet<String>,
}

impl Listing {
    fn of(side: Side, all: &Enumeration, narrator: &mut Narrator, layout_seed: u64) -> Self {
        let (mut listing, program) = (Self::default(), narrator.setting.pair.program(side));
        for execution in all.executions.iter().filter(|own| !matches!(own.ending, Ending::Cut(_))) {
            listing.gaps.extend(Gap::of_caveats(&execution.record.caveats).map(|own| gap(program, &own)));
            for (row, model) in narrator.rows(side, execution) {
                listing.rows.entry(row).or_insert_with(|| Witness::new(&execution.record, &model, layout_seed));
            }
            if listing.rows.len() > MAX_ROWS {
                listing.rows.truncate(MAX_ROWS);
                listing.gaps.insert("there are too many to list".into());
                break;
            }
        }
        listing.gaps.extend(all.incomplete.clone().map(|cut| gap(program, &Gap::Cut(cut, None))));
        listing
    }

    fn lines(&self) -> Vec<String> {
        let rows: Vec<_> = self.rows.keys().map(Row::lines).collect();
        let between = Vec::from_iter(rows.iter().any(|lines| lines.len() > 1).then(|| "or".to_string()));
        let gaps = self.gaps.iter().map(|gap| format!("and maybe others: {gap}"));
        rows.iter()
            .map(Vec::as_slice)
            .enumerate()
            .flat_map(|(index, lines)| [if index == 0 { &[][..] } else { &between }, lines].concat())
            .chain(gaps)
            .collect()
    }

    fn json(&self) -> Value {
        json!({"complete": self.gaps.is_empty(), "outcomes": Vec::from_iter(self.rows.keys().map(Row::json))})
    }
}

impl Account {
    pub fn of(found: &Counterexample) -> Self {
        Self::from_evidence(found, &mut Evidence::of(found))
    }

    pub(super) fn from_evidence(found: &Counterexample, evidence: &mut Evidence) -> Self {
        let Evidence { setting, before, offending: execution, after, focus, uses, clues, visits, world } = evidence;
        let (narrator, seed) = (&mut Narrator::new(setting, focus, world), found.refutation.choices.layout_seed);
        let offending = narrator.rows(Side::After, execution).pop().map(|(row, _)| row).unwrap_or_default();
        let escaped = focus.view(execution).map(|view| Local::escaped(&view.escaped)).unwrap_or_default();
        let names = Names { setting, side: Side::After, locals: &escaped };
        let causes = clues.iter().map(|clue| Cause::of(clue, found.kind, focus, narrator, names)).collect();
        let notes = [wrong_uses(narrator, names, execution, uses), wrong_scalar(found.kind, names, before, execution)];
        let before = Listing::of(Side::Before, before, narrator, seed);
        let mut others = after.as_ref().map(|all| Listing::of(Side::After, all, narrator, seed)).unwrap_or_default();
        others.rows.shift_remove(&offending);
        Self {
            input: Description::of(setting, visits),
            before,
            offending,
            others,
            notes: notes.into_iter().flatten().collect(),
            causes,
            reference: if let Ending::Ub(rule) = execution.ending { Some(ub::reference(rule)) } else { None },
        }
    }

    /// It is empty where there is no input to speak of.
    pub fn input_lines(&self) -> Vec<String> {
        self.input.lines()
    }

    /// Such as `BEFORE can do exactly this:`.
    pub fn before_heading(&self) -> &'static str {
        match &self.before {
            Listing { gaps, .. } if !gaps.is_empty() => "BEFORE can do this:",
            Listing { rows, .. } if rows.keys().any(|row| row.is_summary) => "BEFORE can do only this:",
            _ => "BEFORE can do exactly this:",
        }
    }

    pub(super) fn lines(&self) -> Vec<String> {
        let others = if self.others.rows.is_empty() { Vec::new() } else { self.others.lines() };
        [
            section("Input:", self.input_lines()),
            section(self.before_heading(), self.before.lines()),
            section(
                "AFTER can do this, which BEFORE does not allow:",
                [self.offending.lines(), self.notes.clone()].concat(),
            ),
            section("AFTER's other choices give:", others),
            section(
                "Where it begins in AFTER:",
                self.causes.iter().flat_map(Cause::lines).chain(self.reference.clone()),
            ),
        ]
        .concat()
    }

    pub(super) fn json(&self) -> Value {
        json!({
            "input": self.input.json(),
            "before": self.before.json(),
            "offending": self.offending.json(),
            "others": Vec::from_iter(self.others.rows.keys().map(Row::json)),
            "notes": self.notes,
            "causes": Vec::from_iter(self.causes.iter().map(Cause::json)),
        })
    }
}

fn wrong_uses(narrator: &mut Narrator, names: Names, after: &Execution, uses: &[Model]) -> Option<String> {
    let (Ending::Return(value), entry) = (&after.ending, names.setting.pair.version(Side::After).entry) else {
        return None;
    };
    let ty = names.program().function(entry)?.result;
    let values: IndexSet<_> = uses.iter().map(|model| narrator.value(names, entry, ty, value, Some(model))).collect();
    match &Vec::from_iter(values)[..] {
        [one] => Some(format!("(a use of this result can see {one})")),
        several @ [_, ..] if several.len() <= MAX_USES => {
            Some(format!("(uses of this one result can see {})", several.join(" and ")))
        }
        _ => None,
    }
}

fn wrong_scalar(kind: Mismatch, names: Names, before: &Enumeration, after: &Execution) -> Option<String> {
    let ([Execution { ending: Ending::Return(old), .. }], Ending::Return(new)) =
        (&before.executions[..], &after.ending)
    else {
        return None;
    };
    let entry = names.setting.pair.version(Side::After).entry;
    let types = &names.program().contract(entry).ok()?.result_shape.lanes;
    let known = |lane: &Lane| match lane.poison.as_constant()?.is_true() {
        true => Some(None),
        false => lane.bits.as_constant().filter(|_| lane.provenance.is_none()).map(|bits| Some(bits.clone())),
    };
    let lanes = types.iter().zip(old.iter().zip(new)).enumerate().filter(|_| old.len() > FEW_SCALARS);
    lanes.into_iter().find_map(|(index, (ty, (old, new)))| {
        let (old, new) = (known(old)??, known(new)?);
        let differs = if kind == Mismatch::MorePoisonous { new.is_none() } else { new.as_ref() != Some(&old) };
        let [old, new] = [Some(&old), new.as_ref()].map(|value| typed(*ty, &sets::text(*ty, value)));
        differs.then(|| format!("(its scalar {index}, counted from 0, is {new} where BEFORE's is {old})"))
    })
}
