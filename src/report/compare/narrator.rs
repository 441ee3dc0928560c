//! An execution as the outcome that it is: its events, its ending, and the memory that matters.

use bstr::ByteSlice;
use serde_json::{Value as Json, json};

use super::input::callee;
use super::names::{Names, meaning, typed};
use super::sets::{self, Sets};
use super::{capped, indented};
use crate::compare::Side;
use crate::compare::evidence::{Focus, Local, Setting, Watcher};
use crate::domain::{Bits, Model, Term};
use crate::host::Stream;
use crate::ir::{Operation, TypeId, printable};
use crate::lower::{LaneType, Site, SymbolId};
use crate::machine::{Ending, Event, Execution, UnknownCall, View, VolatileForm};
use crate::memory::{Byte, FIRST_ESCAPED, Lane, Value};
use crate::report::counted;
use crate::rules::Scalar;

/// How many events are shown before the one that differs, or else before the end.
const EARLIER_EVENTS: usize = 3;
const OUTPUT_CONTEXT: usize = 60;
const MAX_COPIED: usize = 32;

/// One outcome, or a set of them that differ only in values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Row {
    pub events: Vec<String>,
    /// As in the report of `outcomes`, or `unknown` for an execution that was cut.
    pub kind: &'static str,
    /// The value, the exit status or the rule.
    pub detail: String,
    /// What the caller is left with, where the two sides differ.
    pub memory: Vec<String>,
    /// Whether it may stand for outcomes that do not occur.
    pub is_summary: bool,
    /// Whether it has a set of values in it, of which one execution may show only a part.
    pub has_sets: bool,
    is_set: bool,
    meaning: String,
}

impl Row {
    pub fn lines(&self) -> Vec<String> {
        let gap = if matches!(self.kind, "ub" | "unknown") { ": " } else { " " };
        let ending = format!("{}{gap}{}{}", self.kind, self.detail, self.meaning).trim_end().into();
        self.events.iter().cloned().chain([ending]).chain(indented(self.memory.clone())).collect()
    }

    pub fn json(&self) -> Json {
        let mut entry = json!({"kind": self.kind});
        match self.kind {
            "return" => entry[if self.is_set { "set" } else { "value" }] = json!(self.detail),
            "exit" => entry["status"] = json!(self.detail.parse::<i32>().ok()),
            "ub" => entry["rule"] = json!(self.detail),
            "unknown" => entry["reason"] = json!(self.detail),
            _ => {}
        }
        for (key, lines) in [("events", &self.events), ("memory", &self.memory)] {
            entry[key] = lines.iter().map(|line| line.trim_start()).collect();
        }
        entry["exact"] = json!(!self.is_summary);
        entry
    }
}

pub struct Narrator<'a, 'w> {
    pub setting: &'a Setting<'w>,
    focus: &'a Focus,
    world: &'a mut Watcher<'w>,
    sets: Sets,
}

/// How a scalar that is not constant is written.
enum Lens<'a> {
    /// Not at all, but it is noted.
    Collect(Vec<Scalar<Term>>),
    Model(&'a Model),
    /// With the number of sets so far, and whether all are exact.
    Sets(usize, bool),
}

/// One pass over one execution.
struct Telling<'t, 'a, 'w> {
    narrator: &'t mut Narrator<'a, 'w>,
    side: Side,
    path: &'t [Term],
    lens: Lens<'t>,
}

impl<'a, 'w> Narrator<'a, 'w> {
    pub fn new(setting: &'a Setting<'w>, focus: &'a Focus, world: &'a mut Watcher<'w>) -> Self {
        Self { setting, focus, world, sets: Sets::default() }
    }

    /// Each with choices that lead to it. There are none if the execution is impossible.
    pub fn rows(&mut self, side: Side, execution: &Execution) -> Vec<(Row, Model)> {
        let path = &execution.record.path;
        let mut first = Telling { narrator: self, side, path, lens: Lens::Collect(Vec::new()) };
        let (row, Lens::Collect(open)) = (first.row(execution), first.lens) else { unreachable!("a lens stays") };
        let is_fixed = open.iter().all(|scalar| !scalar.bits.has_loose() && !scalar.poison.has_loose());
        if let Some(models) = (is_fixed && !open.is_empty()).then(|| self.sets.few(path, &open)).flatten() {
            let row = |model: Model| {
                (Telling { narrator: self, side, path, lens: Lens::Model(&model) }.row(execution), model)
            };
            return models.into_iter().map(row).collect();
        }
        let model = self.sets.model(path);
        let mut row = match model {
            Ok(None) => return Vec::new(),
            _ if open.is_empty() => row,
            _ => Telling { narrator: self, side, path, lens: Lens::Sets(0, true) }.row(execution),
        };
        row.is_summary |= model.is_err();
        vec![(row, model.ok().flatten().unwrap_or_default())]
    }

    /// A value of a type of `symbol`'s module, as a model has it or else as a set.
    pub fn value(
        &mut self,
        names: Names,
        symbol: SymbolId,
        ty: TypeId,
        value: &[Lane],
        model: Option<&Model>,
    ) -> String {
        let lens = model.map_or(Lens::Sets(0, true), Lens::Model);
        Telling { narrator: self, side: names.side, path: &[], lens }.value(names, symbol, Some(ty), value)
    }
}

impl<'a> Telling<'_, 'a, '_> {
    fn names<'n>(&self, locals: &'n [Local]) -> Names<'n>
    where
        'a: 'n,
    {
        Names { setting: self.narrator.setting, side: self.side, locals }
    }

    fn row(&mut self, execution: &Execution) -> Row {
        let is_erased = matches!(execution.ending, Ending::Ub(_));
        let events = self.events(if is_erased { &[] } else { &execution.record.events });
        let view = execution.memory.as_ref();
        let locals = view.map(|view| Local::escaped(&view.escaped)).unwrap_or_default();
        let names = self.names(&locals);
        let sets_before = self.sets();
        let (kind, detail) = match &execution.ending {
            Ending::Return(value) => {
                let entry = self.narrator.setting.pair.version(self.side).entry;
                ("return", self.value(names, entry, names.program().function(entry).map(|own| own.result), value))
            }
            Ending::Unwind(value) => ("unwind", self.value(names, SymbolId::default(), None, value)),
            Ending::Exit(status) => ("exit", status.to_string()),
            Ending::Trap => ("trap", String::new()),
            Ending::Diverge => ("diverge", String::new()),
            Ending::Ub(rule) => ("ub", rule.to_string()),
            Ending::Cut(cut) => ("unknown", printable(cut.to_string().as_bytes())),
        };
        let is_set = self.sets() > sets_before && !detail.ends_with(" undef");
        let memory = view.filter(|_| self.narrator.focus.event.is_none()).map(|view| self.memory(view, "leaving"));
        let is_summary = matches!(self.lens, Lens::Sets(count, is_exact) if count > 1 || !is_exact);
        Row {
            events,
            kind,
            detail,
            memory: memory.unwrap_or_default(),
            is_summary,
            has_sets: self.sets() > 0,
            is_set,
            meaning: self.meaning(&execution.ending),
        }
    }

    fn meaning(&self, ending: &Ending) -> String {
        let version = self.narrator.setting.pair.version(self.side);
        let (Ending::Return(value), Ok(contract)) = (ending, version.program.contract(version.entry)) else {
            return String::new();
        };
        let bits = value.first().and_then(|lane| match self.lens {
            Lens::Model(model) => sets::evaluate(model, &lane.scalar()),
            _ => lane.bits.as_constant().filter(|_| lane.poison.is_false()).cloned(),
        });
        meaning(&contract.result_shape.lanes, bits.as_ref())
    }

    fn sets(&self) -> usize {
        if let Lens::Sets(count, _) = self.lens { count } else { 0 }
    }

    fn events(&mut self, events: &[Event]) -> Vec<String> {
        let focused = self.narrator.focus.event;
        let end = focused.map_or(events.len(), |index| events.len().min(index + 2));
        let start = focused.unwrap_or(end).min(end).saturating_sub(EARLIER_EVENTS);
        let skipped =
            |count: usize, when: &str| (count > 0).then(|| format!("… {}", counted(count, &format!("{when} event"))));
        let mut lines = Vec::from_iter(skipped(start, "earlier"));
        for (index, event) in events.iter().enumerate().take(end).skip(start) {
            let is_focused = focused == Some(index);
            let text = match event {
                Event::Call(call) => self.call(call),
                Event::Volatile { site, size, form: VolatileForm::Block { .. }, stored: Some(byte), .. } => {
                    let byte = self.value(self.names(&[]), site.symbol, None, byte);
                    format!("volatile fill of {} with {byte}", counted(*size, "byte"))
                }
                Event::Volatile { size, form: VolatileForm::Block { writes }, .. } => {
                    format!(
                        "volatile {} of a block of {}",
                        if *writes { "write" } else { "read" },
                        counted(*size, "byte")
                    )
                }
                Event::Volatile { site, pointer, size, stored, escaped, .. } => {
                    self.volatile(self.names(&Local::escaped(escaped)), *site, pointer.as_ref(), *size, stored.as_ref())
                }
                Event::Output(stream, bytes) => {
                    output(*stream, bytes, if is_focused { self.narrator.focus.byte } else { bytes.len() })
                }
            };
            lines.push(format!("event {}: {text}", index + 1));
            if let (Event::Call(call), true) = (event, is_focused) {
                lines.extend(indented(self.memory(&call.memory, "with")));
            }
        }
        lines.extend(skipped(events.len() - end, "later"));
        lines
    }

    fn call(&mut self, call: &UnknownCall) -> String {
        let locals = Local::escaped(&call.memory.escaped);
        let (names, symbol) = (self.names(&locals), call.site.symbol);
        let (target, arguments) = call.arguments.split_at(call.name.is_empty().into());
        let name = match (target.first(), names.program().named(&call.name)) {
            (Some(target), _) => format!("({})", self.value(names, symbol, None, target)),
            (_, Some(function)) => crate::report::place::name(names.program(), function),
            (_, None) => callee(names.program(), call.site).unwrap_or_default(),
        };
        let written = names.program().instruction(call.site).and_then(|own| own.operation.call());
        let argument = |(index, value): (usize, &Value)| {
            let ty = written.and_then(|own| own.arguments.get(index)).map(|argument| argument.operand.ty);
            Some(self.value(names, symbol, ty, value)).filter(|text| !text.is_empty()).unwrap_or("a copy".into())
        };
        let arguments = arguments.iter().enumerate().map(argument).collect::<Vec<_>>().join(", ");
        let copied = capped(call.copied.iter().map(|byte| self.byte(byte)), MAX_COPIED, "byte").join(", ");
        let copied = if copied.is_empty() { copied } else { format!(", where the bytes copied are {copied}") };
        format!("call {name}({arguments}){copied}")
    }

    fn volatile(
        &mut self,
        names: Names,
        site: Site,
        pointer: Option<&Lane>,
        size: u64,
        stored: Option<&Value>,
    ) -> String {
        let through = match pointer {
            Some(pointer) => {
                let ty = LaneType::pointer(pointer.width());
                typed(ty, &self.lane(names, ty, pointer))
            }
            None => "a local object".into(),
        };
        let Some(stored) = stored else { return format!("volatile load of {} from {through}", counted(size, "byte")) };
        let ty = names.program().instruction(site).and_then(|own| match &own.operation {
            Operation::Store { value, .. } => Some(value.ty),
            _ => None,
        });
        format!("volatile store of {} through {through}", self.value(names, site.symbol, ty, stored))
    }

    fn memory(&mut self, view: &View, verb: &str) -> Vec<String> {
        let (locals, focus, mut lines) = (Local::escaped(&view.escaped), self.narrator.focus, Vec::new());
        let names = self.names(&locals);
        for &span in &focus.spans {
            if let Some(lane) = self.narrator.world.read(view, span) {
                lines.push(format!(
                    "{verb} {} in {}",
                    typed(span.ty, &self.lane(names, span.ty, &lane)),
                    names.place(span)
                ));
            }
        }
        lines.extend(focus.has_more_spans.then(|| "and so on".into()));
        for (index, local) in focus.locals.iter().filter_map(|&index| Some((index, view.escaped.get(index)?))) {
            let (name, size) = (names.object(FIRST_ESCAPED + index as u32), counted(local.size, "byte"));
            let address = local.address.as_u64().map(|address| format!("at {address:#x}"));
            let known = || local.address.known_bits().0.not().trailing_zeros().low_u64().min(63);
            lines.push(format!(
                "{verb} {name}: {size} {}",
                address.unwrap_or_else(|| format!("aligned to {}", 1u64 << known()))
            ));
        }
        let freed = view.freed.iter().filter_map(Term::as_u64).collect::<Vec<_>>();
        let freed = freed.iter().map(|id| format!("{verb} {} freed", names.object(*id as u32)));
        lines.extend(capped(freed, EARLIER_EVENTS, "freed object"));
        lines
    }

    /// Where the type is not known, or is not that of the lanes, they are written one by one.
    fn value(&mut self, names: Names, symbol: SymbolId, ty: Option<TypeId>, value: &[Lane]) -> String {
        let typed_lanes = ty.and_then(|ty| Some((ty, names.program().shape(symbol, ty).ok()?.lanes)));
        match typed_lanes.filter(|(_, types)| types.iter().map(|ty| ty.width).eq(value.iter().map(Lane::width))) {
            Some((ty, types)) => {
                let scalars: Vec<_> = types.iter().zip(value).map(|(ty, lane)| self.lane(names, *ty, lane)).collect();
                names.compose(symbol, ty, scalars)
            }
            None => {
                let scalar = |lane: &Lane| {
                    let ty = if lane.provenance.is_none() { LaneType::int } else { LaneType::pointer }(lane.width());
                    typed(ty, &self.lane(names, ty, lane))
                };
                capped(value.iter().map(scalar), MAX_COPIED, "scalar").join(", ")
            }
        }
    }

    fn byte(&mut self, byte: &Byte) -> String {
        if *byte == Byte::Undef {
            return "undef".into();
        }
        let Lane { bits, poison, .. } = byte.parts(|| Term::zero(8));
        self.scalar(LaneType::int(8), Scalar { bits, poison: poison.is_zero().not() })
    }

    fn lane(&mut self, names: Names, ty: LaneType, lane: &Lane) -> String {
        if !ty.is_pointer() || lane.poison.is_true() {
            return self.scalar(ty, lane.scalar());
        }
        let (id, base) = names.target(&lane.provenance);
        let known = match (id.as_u64(), &mut self.lens) {
            (Some(id), _) => Some(id),
            (None, Lens::Model(model)) => Some(model.evaluate(&id).low_u64()),
            (None, Lens::Collect(open)) => {
                open.push(Scalar::defined(id));
                None
            }
            (None, Lens::Sets(_, is_exact)) => {
                *is_exact = false;
                None
            }
        };
        if known == Some(0) {
            return self.scalar(ty, lane.scalar());
        }
        let offset = Scalar { bits: lane.bits.sub(&base.trunc(ty.width)), poison: lane.poison.clone() };
        match (known, self.scalar(LaneType::int(ty.width), offset)) {
            (_, offset) if offset == "poison" => offset,
            (Some(id), offset) => names.pointer(id as u32, ty.width, &offset),
            (None, offset) => format!("to one of several objects at offset {offset}"),
        }
    }

    fn scalar(&mut self, ty: LaneType, scalar: Scalar<Term>) -> String {
        match (scalar.poison.as_constant().map(|poison| poison.is_true()), scalar.bits.as_constant(), &mut self.lens) {
            (Some(true), ..) => sets::text(ty, None),
            (Some(false), Some(bits), _) => sets::text(ty, Some(bits)),
            (.., Lens::Model(model)) => sets::text(ty, sets::evaluate(model, &scalar).as_ref()),
            (.., Lens::Collect(open)) => {
                open.push(scalar);
                String::new()
            }
            (.., Lens::Sets(count, is_exact)) => {
                let (text, is_own_exact) = self.narrator.sets.describe(self.path, ty, &scalar);
                (*count, *is_exact) = (*count + 1, *is_exact && is_own_exact);
                text
            }
        }
    }
}

/// The bytes around one of them.
fn output(stream: Stream, bytes: &[u8], around: usize) -> String {
    let start = around.min(bytes.len()).saturating_sub(OUTPUT_CONTEXT);
    let end = bytes.len().min(start + 3 * OUTPUT_CONTEXT);
    let skipped = if start > 0 { format!("{}, then ", counted(start, "byte")) } else { String::new() };
    let rest =
        if end < bytes.len() { format!(" and {}", counted(bytes.len() - end, "more byte")) } else { String::new() };
    let stream = if stream == Stream::Stdout { "stdout" } else { "stderr" };
    format!("write {skipped}{:?}{rest} to {stream}", bytes[start..end].as_bstr())
}
