//! An input in words: the arguments, the objects, and what unknown code does.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::names::{Names, meaning, typed};
use super::{capped, indented};
use crate::compare::evidence::{Answer, Cell, Object, Setting, Visit};
use crate::compare::{Given, Side};
use crate::domain::Rounding;
use crate::ir::Denormals;
use crate::ir::{LocalId, Marker, printable};
use crate::lower::{Callee, LaneType, OpKind, Program, Site};
use crate::memory::Behaviour;
use crate::report::{counted, place, shorten};
use crate::syntax::print_name;

const MAX_ARGUMENTS: usize = 32;
const MAX_OBJECTS: usize = 8;
const MAX_CALLS: usize = 8;
const MAX_WRITES: usize = 3;
/// Of one object.
const MAX_RUNS: usize = 6;
const CELLS_IN_A_RUN: usize = 8;

/// What unknown code does to memory at large, and to a pointer that it is passed.
const DEEDS: [(Behaviour, &str, &str); 8] = [
    (Behaviour::READS, "reads any memory that it knows of", "reads through"),
    (Behaviour::WRITES, "may write any memory that it knows of", "may write through"),
    (Behaviour::FREES, "may free any object that it knows of", "may free"),
    (Behaviour::KEEPS_POINTER, "", "keeps"),
    (Behaviour::KEEPS_ADDRESS, "", "keeps the address of"),
    (Behaviour::WRITES_ERRNO, "may write errno", ""),
    (Behaviour::READS_OWN_STATE, "reads memory of its own", ""),
    (Behaviour::WRITES_OWN_STATE, "writes memory of its own", ""),
];

pub struct Description {
    /// Each with its name before it, and its meaning after it.
    arguments: Vec<[String; 3]>,
    objects: Vec<Described>,
    calls: Vec<String>,
    conditions: Vec<String>,
}

struct Described {
    name: String,
    address: u64,
    size: u64,
    traits: Vec<&'static str>,
    /// Values that lie side by side, each with its offset.
    runs: Vec<Vec<(u64, String)>>,
}

impl Description {
    pub fn of(setting: &Setting, visits: &[Option<Vec<Visit>>; 2]) -> Self {
        let names = Names { setting, side: Side::Before, locals: &[] };
        let events = setting.answers.iter().filter_map(|(event, own)| answer(setting, *event, own));
        let pure = Side::BOTH.into_iter().zip(visits).flat_map(|(side, visits)| {
            let pure = visits.iter().flatten().filter(|visit| visit.event.is_none());
            pure.filter_map(move |visit| pure_answer(Names { side, ..names }, visit))
        });
        let is_scalable = |side| {
            let module = setting.pair.program(side).main_module();
            module.types.iter().any(|(ty, _)| module.is_scalable(ty))
        };
        let vscale = setting.pair.vscale();
        let conditions = [
            (vscale != 1 || Side::BOTH.into_iter().any(is_scalable)).then(|| format!("vscale is {vscale}")),
            setting.heap_is_short.then(|| "the heap is short, so any allocation may fail".into()),
            setting.output_stall.map(|byte| format!("the write of byte {byte} of the output never comes back")),
        ];
        Self {
            arguments: arguments(names),
            objects: setting.objects.iter().map(|object| described(names, object)).collect(),
            calls: events.chain(IndexSet::<String>::from_iter(pure)).collect(),
            conditions: conditions
                .into_iter()
                .flatten()
                .chain(setting.circumstances())
                .chain(float_modes(setting))
                .collect(),
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let arguments = self.arguments.iter().map(|[name, value, meaning]| format!("{name} = {value}{meaning}"));
        let objects = capped(self.objects.iter().map(|object| object.lines().join("\n")), MAX_OBJECTS, "object");
        let objects = objects.iter().flat_map(|object| object.lines().map(String::from)).collect();
        let calls = capped(self.calls.iter().cloned(), MAX_CALLS, "call");
        [capped(arguments, MAX_ARGUMENTS, "argument"), objects, calls, self.conditions.clone()].concat()
    }

    pub fn json(&self) -> Value {
        let object = |Described { name, address, size, traits, runs }: &Described| {
            let cells = runs.iter().flatten().map(|(offset, value)| json!({"offset": offset, "value": value}));
            let contents: Vec<_> = cells.collect();
            json!({"name": name, "address": format!("{address:#x}"), "size": size, "traits": traits, "contents": contents})
        };
        json!({
            "arguments": Vec::from_iter(self.arguments.iter().map(|[name, value, _]| json!({"name": name, "value": value}))),
            "objects": Vec::from_iter(self.objects.iter().map(object)),
            "environment": ([&self.calls[..], &self.conditions[..]].concat()),
        })
    }
}

impl Described {
    fn lines(&self) -> Vec<String> {
        let Self { name, address, size, traits, runs } = self;
        let contents = [(*size > 0).then_some(if runs.is_empty() { "all zero" } else { "zero but for" })];
        let facts: String =
            traits.iter().copied().chain(contents.into_iter().flatten()).map(|own| format!(", {own}")).collect();
        let run = |run: &Vec<(u64, String)>| {
            format!("offset {}: {}", run[0].0, Vec::from_iter(run.iter().map(|(_, value)| value.as_str())).join(", "))
        };
        let hidden: usize = runs.iter().skip(MAX_RUNS).map(Vec::len).sum();
        let rest = (hidden > 0).then(|| format!("and {}", counted(hidden, "more value")));
        let heading = format!("{name}: {} at {address:#x}{facts}", counted(*size, "byte"));
        [heading].into_iter().chain(indented(runs.iter().take(MAX_RUNS).map(run).chain(rest))).collect()
    }
}

fn arguments(names: Names) -> Vec<[String; 3]> {
    let (program, symbol) = (names.program(), names.setting.pair.version(Side::Before).function);
    let Some(function) = program.function(symbol) else { return Vec::new() };
    let argument = |(index, value): (u32, &Vec<Given>)| match function.parameters.get(index as usize) {
        Some(parameter) => {
            let bits = if let [Given::Bits(bits)] = &value[..] { Some(bits) } else { None };
            let meaning = meaning(&program.shape(symbol, parameter.ty).unwrap_or_default().lanes, bits);
            [print_name("%", &function.local(LocalId(index)).name), names.givens(symbol, parameter.ty, value), meaning]
        }
        None => {
            let ty = LaneType::pointer(program.pointer_width());
            ["the unnamed arguments".into(), typed(ty, &names.given(ty, &value[0])), String::new()]
        }
    };
    (0..).zip(&names.setting.arguments).map(argument).collect()
}

fn cell(names: Names, Cell { span, value }: &Cell) -> String {
    typed(span.ty, &names.given(span.ty, value))
}

fn described(names: Names, object: &Object) -> Described {
    let runs = object.cells.chunk_by(|first, next| first.span.bytes().end == next.span.offset);
    let runs = runs.flat_map(|run| run.chunks(CELLS_IN_A_RUN));
    let traits = [object.is_read_only.then_some("read-only"), object.is_on_heap.then_some("from malloc")];
    Described {
        name: names.object(object.id),
        address: names.setting.address(object.id),
        size: object.size,
        traits: traits.into_iter().flatten().collect(),
        runs: runs.map(|run| run.iter().map(|own| (own.span.offset, cell(names, own))).collect()).collect(),
    }
}

/// Such as `@g`. An indirect call has none.
pub fn callee(program: &Program, site: Site) -> Option<String> {
    let OpKind::Call(call) = &program.op(site)?.kind else { return None };
    match &call.callee {
        Callee::Direct(symbol) => Some(place::name(program, *symbol)),
        Callee::UnknownAssembly(text) => Some(shorten(&printable(text.as_bytes()), 60)),
        _ => None,
    }
}

/// Nothing for one that does nothing.
fn answer(setting: &Setting, event: u32, answer: &Answer) -> Option<String> {
    let names = Names { setting, side: answer.side, locals: &answer.locals };
    let is_call = matches!(names.program().op(answer.site)?.kind, OpKind::Call(_));
    let done = |behaviour: Behaviour| DEEDS.into_iter().filter(move |(deed, ..)| is_call && behaviour.contains(*deed));
    let mut deeds = Vec::new();
    for &(pointer, treatment) in &answer.treatments {
        let verbs: Vec<_> = done(treatment).map(|(.., verb)| verb).filter(|verb| !verb.is_empty()).collect();
        deeds.extend((!verbs.is_empty()).then(|| format!("{} pointer argument {}", listed(&verbs), pointer + 1)));
    }
    deeds.extend(done(answer.behaviour).map(|(_, deed, _)| deed.to_string()).filter(|deed| !deed.is_empty()));
    let writes = answer.writes.iter().map(|own| format!("writes {} to {}", cell(names, own), names.place(own.span)));
    deeds.extend(capped(writes, MAX_WRITES, "write"));
    deeds.extend(answer.frees.iter().map(|object| format!("frees {}", names.object(*object))));
    deeds.extend(ending(names, answer.site, answer.behaviour, &answer.result));
    let what = match callee(names.program(), answer.site) {
        Some(callee) => format!("a call to {callee}"),
        None => if is_call { "an indirect call" } else { "a volatile access" }.into(),
    };
    (!deeds.is_empty()).then(|| format!("event {}, {what}: {}", event + 1, deeds.join("; ")))
}

/// Such as `a, b and c`.
fn listed(words: &[&str]) -> String {
    match words {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => words.concat(),
    }
}

fn pure_answer(names: Names, visit: &Visit) -> Option<String> {
    let program = names.program();
    let deed = match visit.behaviour.contains(Behaviour::IS_UB) {
        true => "has UB".into(),
        false => ending(names, visit.site, visit.behaviour, &visit.result)?,
    };
    let callee = callee(program, visit.site).map(|callee| format!(" to {callee}")).unwrap_or_default();
    Some(format!("the call{callee} at line {} of {}: {deed}", program.span(visit.site).line, names.side))
}

fn ending(names: Names, site: Site, behaviour: Behaviour, result: &[Given]) -> Option<String> {
    let (program, instruction) = (names.program(), names.program().instruction(site)?);
    let call = instruction.operation.call();
    let declared = call.and_then(|call| program.module(site.symbol).function(call.callee.as_global()?));
    let passed = call.into_iter().flat_map(|call| &call.arguments).map(|argument| &argument.attributes);
    let mut attributes = passed.chain(declared.into_iter().flat_map(|own| &own.parameters).map(|own| &own.attributes));
    match behaviour {
        _ if behaviour.contains(Behaviour::NEVER_RETURNS) => Some("never comes back".into()),
        _ if behaviour.contains(Behaviour::UNWINDS) && call.is_some() => Some("unwinds".into()),
        _ if program.op(site)?.shape.lanes.is_empty() || attributes.any(|own| own.has(Marker::Returned)) => None,
        _ if result.is_empty() => Some("gives poison, as it meets poison or undef".into()),
        _ => Some(format!("gives {}", names.givens(site.symbol, instruction.ty, result))),
    }
}

/// Those that are not the default ones.
fn float_modes(setting: &Setting) -> impl Iterator<Item = String> {
    let roundings = setting.rounding_modes.iter().map(|(epoch, rounding)| {
        let way = match rounding {
            Rounding::NearestEven => "to nearest",
            Rounding::NearestAway => "to nearest, with ties away from zero",
            Rounding::TowardZero => "toward zero",
            Rounding::Up => "upward",
            Rounding::Down => "downward",
        };
        match epoch {
            0 => format!("the rounding mode is {way}"),
            _ => format!("event {epoch} leaves the rounding mode {way}"),
        }
    });
    let modes = [("operands", setting.denormals.input), ("results", setting.denormals.output)];
    let flushed = modes.into_iter().filter(|(_, mode)| *mode != Denormals::Ieee);
    roundings.chain(flushed.map(|(values, mode)| format!("the denormal mode for {values} is {mode}")))
}
