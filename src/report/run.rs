//! How one execution ended, as `run` reports it.

use serde_json::{Map, Value};

use super::outcomes::{gap, reasons, site_json};
use super::{SCHEMA, counted, place, ub, value};
use crate::explore::origin::Scene;
use crate::explore::{Determinism, Gap, Leak, Subject};
use crate::ir::TypeId;
use crate::lower::Program;
use crate::machine::Ending;
use crate::stop::Cut;

const LEAKED: u8 = 121;
const NOT_DETERMINISTIC: u8 = 122;
const UB: u8 = 123;
const LIMIT: u8 = 124;
pub const CANNOT_RUN: u8 = 125;
const ABORTED: u8 = 134;

pub struct Report {
    pub status: u8,
    /// For standard error. It is empty where the program's own output and status say all.
    pub messages: Vec<String>,
    pub json: Map<String, Value>,
}

impl Report {
    pub fn new(subject: &Subject, ending: &Ending, scene: &Scene, causes: &ub::Causes) -> Self {
        let (program, mut json) = (subject.program, Map::from_iter([("schema".into(), SCHEMA.into())]));
        let stopped = |code: &str, message: &str| Some(ub::stopped(program, &scene.stack, code, message));
        let (kind, status, message) = match ending {
            Ending::Exit(status) => ("exit", *status as u8, None),
            Ending::Return(lanes) => {
                let ty = program.function(subject.function).map_or(TypeId::VOID, |function| function.result);
                let text = value::constant(program, subject.function, ty, lanes, Some(scene.objects));
                let name = place::name(program, subject.function);
                let status = lanes.first().filter(|lane| name == "@main" && lane.poison.is_false());
                let status = status.and_then(|lane| lane.bits.as_u64());
                let message = status.is_none().then(|| format!("{name} returned {text}"));
                json.insert("value".into(), text.into());
                ("return", status.unwrap_or(0) as u8, message)
            }
            Ending::Trap => ("trap", ABORTED, stopped("trap", "the program trapped or aborted")),
            Ending::Unwind(_) => ("unwind", ABORTED, stopped("unwind", "an exception was not caught")),
            Ending::Diverge => ("diverge", LIMIT, stopped("diverge", "the program never ends: its state repeats")),
            Ending::Ub(rule) => {
                json.extend(ub::json(program, *rule, scene));
                json.extend(causes.json(program, *rule));
                ("ub", UB, Some(ub::text(program, *rule, scene, causes)))
            }
            Ending::Cut(cut) => {
                let (kind, status) = match cut {
                    Cut::Limit(_) => ("limit", LIMIT),
                    Cut::Missing(_) => ("missing", CANNOT_RUN),
                    _ => ("unsupported", CANNOT_RUN),
                };
                let reason = gap(program, &Gap::Cut(cut.clone(), None));
                let message = stopped(kind, reason.trim_start_matches(&format!("{kind}: ")));
                json.insert("reason".into(), reason.into());
                (kind, status, message)
            }
        };
        if !matches!(ending, Ending::Exit(_) | Ending::Return(_)) {
            json.extend(ub::stack_json(program, &scene.stack));
        }
        json.shift_insert(1, "kind".into(), kind.into());
        json.extend([("status".into(), status.into()), ("steps".into(), scene.steps.into())]);
        Self { status, messages: message.into_iter().collect(), json }
    }

    pub fn fail(&mut self, status: u8, message: String) {
        (self.status, self.json["status"]) = (status, status.into());
        self.messages.push(message);
    }

    /// `paths` are the program's own.
    pub fn add_unsaved(&mut self, paths: &[Vec<u8>]) {
        let paths: Vec<_> = paths.iter().map(|path| crate::ir::printable(path)).collect();
        if !paths.is_empty() {
            let note =
                "note: --output-dir gets no links, and nothing from outside the folder that the program starts in";
            self.messages.push(format!("{note}: {}", super::shorten(&paths.join(", "), 400)));
            self.json.insert("unsaved".into(), paths.into());
        }
    }

    pub fn add_leaks(&mut self, program: &Program, leaks: &[Leak]) {
        let mut entries = Vec::new();
        for &Leak { site, objects, bytes } in leaks {
            let message =
                format!("{} in {} from here cannot be reached", counted(bytes, "byte"), counted(objects, "object"));
            self.fail(LEAKED, ub::stopped(program, &[site], "leak", &message));
            let mut entry = site_json(program, site);
            entry.extend([("objects".into(), objects.into()), ("bytes".into(), bytes.into())]);
            entries.push(Value::from(entry));
        }
        self.json.insert("leaks".into(), entries.into());
    }

    pub fn add_determinism(&mut self, program: &Program, determinism: &Determinism) {
        let (known, stack, message) = match determinism {
            Determinism::Deterministic => {
                self.json.insert("deterministic".into(), true.into());
                return;
            }
            Determinism::Depends(Some(point)) => {
                let mut entry = site_json(program, point.site);
                entry.insert("kind".into(), point.choice.to_string().into());
                self.json.insert("choice".into(), entry.into());
                (
                    Some(false),
                    vec![point.site],
                    format!("the choice `{}` here can change what the program does", point.choice),
                )
            }
            Determinism::Depends(None) => (Some(false), Vec::new(), "the result is undef".into()),
            Determinism::Unknown(gaps) => {
                (None, Vec::new(), format!("a choice may change what the program does: {}", reasons(program, gaps)))
            }
        };
        self.json.insert("deterministic".into(), known.into());
        self.fail(NOT_DETERMINISTIC, ub::stopped(program, &stack, "nondeterministic", &message));
    }
}
