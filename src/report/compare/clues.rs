//! The instructions of AFTER that a counterexample points at.

use serde_json::{Map, Value, json};

use super::indented;
use super::names::Names;
use super::narrator::Narrator;
use crate::compare::evidence::{Clue, Focus, Remark};
use crate::compare::{Mismatch, Side};
use crate::explore::origin::Origin;
use crate::lower::Site;
use crate::memory::Lane;
use crate::report::outcomes::site_json;
use crate::report::{place, ub};
use crate::syntax::print_name;

const MAX_OPERANDS: usize = 6;

#[derive(Clone, Debug)]
pub struct Cause {
    /// Such as `pair.ll:8 in @tgt: ret i8 %r`.
    pub place: String,
    pub site: Site,
    pub step: u64,
    pub note: String,
    /// Each with its name.
    pub operands: Vec<(String, String)>,
    keys: Map<String, Value>,
}

impl Cause {
    pub(super) fn of(clue: &Clue, kind: Mismatch, focus: &Focus, narrator: &mut Narrator, escaped: Names) -> Self {
        let names = Names { setting: narrator.setting, side: Side::After, locals: &clue.locals };
        let (program, site) = (names.program(), clue.site);
        let operand = |(local, value): &(_, crate::memory::Value)| {
            let local = program.function(site.symbol)?.local(*local);
            Some((print_name("%", &local.name), narrator.value(names, site.symbol, local.ty, value, None)))
        };
        let operands = clue.operands.iter().take(MAX_OPERANDS).filter_map(operand).collect();
        let instruction = program.instruction(site);
        let mut result = |value: &[Lane]| {
            instruction.map(|own| narrator.value(names, site.symbol, own.ty, value, None)).unwrap_or_default()
        };
        let note = match &clue.remark {
            Remark::Ub(rule) => format!("has UB. {}", ub::summary(*rule)),
            &Remark::Birth { origin, is_poison } => {
                let is_edge =
                    instruction.is_some_and(|own| own.operation.is_terminator() && own.operation.call().is_none());
                birth(origin, if is_poison { "poison" } else { "undef" }, is_edge)
            }
            Remark::Differs { value, before } => {
                let (name, value) = (place::result_name(program, site).unwrap_or_default(), result(value));
                match before {
                    Some(before) => format!("gives {value}, where BEFORE's {name} is {}", result(before)),
                    None => format!("gives {value}, which BEFORE's {name} never is"),
                }
            }
            Remark::Gives(value) => format!("gives {}", result(value)),
            Remark::Stores(span) => format!("is the last to write {}", escaped.place(*span)),
            Remark::Event(index) => format!("is event {}, the first that BEFORE does not allow", index + 1),
            Remark::Ends => match (kind, focus.event) {
                (_, Some(index)) => format!("ends the execution, with no event {}", index + 1),
                (Mismatch::Value | Mismatch::MorePoisonous, _) => "gives the result".into(),
                _ => "ends the execution".into(),
            },
        };
        Self {
            place: place::describe(program, site),
            site,
            step: clue.step,
            note,
            operands,
            keys: site_json(program, site),
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let operands = self.operands.iter().map(|(name, value)| format!("{name} = {value}"));
        [self.place.clone()].into_iter().chain(indented([self.note.clone()].into_iter().chain(operands))).collect()
    }

    pub fn json(&self) -> Value {
        let mut entry = Value::from(self.keys.clone());
        entry["note"] = json!(self.note);
        entry["operands"] = self.operands.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
        entry
    }
}

/// `kind` is `undef` or `poison`.
fn birth(origin: Origin, kind: &str, is_edge: bool) -> String {
    match origin {
        Origin::Argument(index) => format!("passes on the {kind} of argument {}", index + 1),
        _ if is_edge => format!("gives a phi the {kind}"),
        Origin::Raced(_) => format!("reads the {kind} in a data race"),
        Origin::Unwatched => format!("passes on {kind} from a much earlier step"),
        Origin::Computed(_) => format!("gives {kind}"),
        Origin::Written(_) => format!("passes on {kind} from a constant"),
        Origin::Uninitialized(..) => format!("reads the {kind} from memory"),
    }
}
