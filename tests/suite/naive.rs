//! Random small programs, whose outcomes are also found by a model that holds each value as a set.

mod model;
mod program;

use std::collections::BTreeSet;

use serde_json::Value;

use self::model::Switches;
use self::program::Program;
use crate::common::{check_all, mayhap_on};

/// Set `MAYHAP_PROGRAMS` to try more.
fn seeds(count: u64) -> Vec<u64> {
    (0..std::env::var("MAYHAP_PROGRAMS").map_or(count, |count| count.parse().unwrap())).collect()
}

struct Case {
    program: Program,
    switches: Switches,
}

impl Case {
    fn new(seed: u64) -> Self {
        Self { program: Program::random(seed), switches: Switches::numbered(seed % 12) }
    }

    fn outcomes(&self, options: &str) -> Vec<Value> {
        let line = format!("outcomes - --format json --timeout 600 {} {options}", self.switches.options());
        let finished = mayhap_on(&line, self.program.to_string());
        assert_eq!(finished.status, Some(0), "{line}\n{}\n{finished:?}", self.program);
        finished.json()["outcomes"].as_array().unwrap().clone()
    }

    fn require(&self, holds: bool, complaint: String) -> Result<(), String> {
        if holds { Ok(()) } else { Err(format!("{complaint}\n; {}\n{}", self.switches.options(), self.program)) }
    }
}

/// The value, or `ub`.
fn name(outcome: &Value) -> String {
    outcome["value"].as_str().or(outcome["kind"].as_str()).unwrap().into()
}

fn names(outcomes: &[Value]) -> BTreeSet<String> {
    outcomes.iter().map(name).collect()
}

#[test]
fn the_outcomes_are_those_of_the_model() {
    check_all(&seeds(600), |&seed| {
        let case = Case::new(seed);
        let (expected, mut outcomes) = (model::outcomes(&case.program, case.switches), case.outcomes(""));
        let all = names(&outcomes);
        outcomes.retain(|outcome| outcome["undef"] == true);
        let found = model::Outcomes { all, undef: names(&outcomes) };
        case.require(found == expected, format!("expected {expected:?}, got {found:?}"))
    });
}

#[test]
fn every_sample_is_in_the_enumerated_set() {
    check_all(&seeds(200), |&seed| {
        let case = Case::new(seed);
        let (all, drawn) = (names(&case.outcomes("")), names(&case.outcomes(&format!("--sample 40 --seed {seed}"))));
        case.require(!drawn.is_empty() && drawn.is_subset(&all), format!("drew {drawn:?} from {all:?}"))
    });
}

#[test]
fn every_witness_replays() {
    check_all(&seeds(150), |&seed| {
        let case = Case::new(seed);
        [case.outcomes(""), case.outcomes("--sample 2")].concat().iter().try_for_each(|outcome| {
            let again = case.outcomes(&format!("--replay {}", outcome["witness"]));
            let is_same = |other: &Value| name(other) == name(outcome) && other["line"] == outcome["line"];
            let holds = again.iter().any(is_same) && (again.len() == 1 || outcome["undef"] == true);
            case.require(holds, format!("{outcome} was replayed as {again:?}"))
        })
    });
}
