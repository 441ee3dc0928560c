//! The instructions of AFTER at which a counterexample begins, and at which it shows.

use rustc_hash::FxHashMap;

use super::recording::Recording;
use super::{Focus, Inquiry, Local, Span};
use crate::compare::Mismatch;
use crate::compare::pair::{Pair, Side};
use crate::explore::origin::{Origin, Scene, Tracer, culprits};
use crate::explore::{Replay, Subject};
use crate::host::is_embedded;
use crate::ir::LocalId;
use crate::lower::{Site, Source};
use crate::machine::{Ending, Execution};
use crate::memory::{Lane, Value};
use crate::rules::Ub;

/// How many steps before a clue are watched for the origin of its operands.
const TRACED_STEPS: u64 = 1 << 16;

pub struct Clue {
    pub site: Site,
    pub remark: Remark,
    pub operands: Vec<(LocalId, Value)>,
    /// The objects that they point into.
    pub locals: Vec<Local>,
    pub step: u64,
    /// Where the poison or undef of an operand came from.
    birth: Option<(u64, Remark)>,
}

#[derive(Clone, Debug)]
pub enum Remark {
    Ub(Ub),
    Birth {
        origin: Origin,
        is_poison: bool,
    },
    /// BEFORE has a result of that name, and never with this value. It is given if it only ever has one.
    Differs {
        value: Value,
        before: Option<Value>,
    },
    /// It gives the value that is returned.
    Gives(Value),
    /// It is the last to write there.
    Stores(Span),
    Event(usize),
    Ends,
}

impl Inquiry<'_> {
    pub(super) fn clues(&mut self, after: &Execution, focus: &Focus, recordings: [Option<&Recording>; 2]) -> Vec<Clue> {
        let (kind, recording) = (self.found.kind, recordings[1]);
        let shown = match (&after.ending, focus.event.filter(|index| *index < after.record.events.len())) {
            (Ending::Ub(rule), _) => Some((after.steps, Remark::Ub(*rule))),
            (Ending::Cut(_), _) => None,
            (_, Some(index)) => {
                let step =
                    recording.and_then(|own| own.events.iter().find(|(_, seen)| *seen > (index + 1, focus.byte)));
                let first = || recording?.events.iter().rfind(|(_, (count, _))| *count == index + 1);
                step.filter(|(_, (count, _))| *count == index + 1)
                    .or_else(first)
                    .map(|own| (own.0, Remark::Event(index)))
            }
            (_, None) => Some((after.steps, Remark::Ends)),
        };
        let Some(shown) = shown else { return Vec::new() };
        let is_about_memory = matches!(kind, Mismatch::Events | Mismatch::Memory);
        let store = focus.spans.first().zip(recording).filter(|_| is_about_memory).and_then(|(span, recording)| {
            let earlier = recording.stores.iter().filter(|store| store.step < shown.0 && store.object == span.object);
            let store = earlier.filter(|store| store.bytes.start < span.bytes().end && span.offset < store.bytes.end);
            Some((store.map(|store| store.step).max()?, Remark::Stores(*span)))
        });
        let mut clues: Vec<Clue> = store.into_iter().chain([shown]).map(|moment| self.look(moment, true)).collect();

        let last = clues[0].step;
        let is_relevant =
            |remark: &Remark| !matches!(remark, Remark::Birth { is_poison: true, .. }) || kind != Mismatch::Value;
        let birth = clues[0].birth.take().filter(|(_, remark)| is_relevant(remark));
        let difference =
            recordings[0].zip(recording).and_then(|both| first_difference(&self.found.pair, both.into(), last));
        let result = recording.filter(|_| kind == Mismatch::Value && birth.is_none() && difference.is_none());
        let result = result.and_then(|recording| definition(&self.found.pair, recording, &clues[0]));
        for moment in [difference, birth, result].into_iter().flatten() {
            if clues.iter().all(|known| known.step != moment.0) {
                clues.push(self.look(moment, false));
            }
        }
        clues.sort_by_key(|clue| clue.step);
        if clues.len() > 1 && !matches!(kind, Mismatch::Events | Mismatch::Ending) {
            clues.pop_if(|clue| matches!(clue.remark, Remark::Ends));
        }
        clues
    }

    /// Runs AFTER up to a step.
    fn look(&mut self, (step, remark): (u64, Remark), traces: bool) -> Clue {
        let (pair, options) = (&self.found.pair, self.found.options(Side::After));
        let (version, mut chooser) = (pair.version(Side::After), Replay(&self.found.refutation.choices));
        let (program, last) = (&*version.program, step.saturating_sub(1));
        let mut machine = pair.start(Side::After, &options, &mut chooser, &mut self.solver, &mut self.world);
        machine.run(if traces { last.saturating_sub(TRACED_STEPS) } else { last });
        // The tracer needs only the number of the arguments.
        let arguments = vec![Source::Poison(1); program.function(version.entry).map_or(0, |own| own.parameters.len())];
        let subject = Subject { program, function: version.entry, arguments: &arguments, options: options.clone() };
        let mut tracer = Tracer::new(&subject, &machine);
        while machine.steps() < last && tracer.step(&mut machine) {}

        let Scene { stack, mut operands, objects, .. } = Scene::of(program, &machine);
        let depth = stack.iter().rposition(|site| !is_embedded(program, site.symbol)).unwrap_or(0);
        operands.retain(|_| depth + 1 == stack.len() && step > 0);
        let matters = |local: LocalId| match remark {
            Remark::Ub(rule) => culprits(program, stack[depth], rule).contains(&local),
            _ => true,
        };
        let birth = operands.iter().filter(|operand| matters(operand.local)).find_map(|operand| {
            let (origin, path) = (tracer.origin(depth, operand.register)?, tracer.path(depth, operand.register));
            let is_poison = operand.value.iter().any(|lane| !lane.poison.is_false());
            Some((path.iter().find(|hop| hop.step > 0)?.step, Remark::Birth { origin, is_poison }))
        });
        let locals = Local::behind(objects, operands.iter().flat_map(|operand| &operand.value));
        let operands = operands.into_iter().map(|operand| (operand.local, operand.value)).collect();
        Clue { site: stack[depth], remark, operands, locals, step, birth }
    }
}

/// The last step that defined the operand of a `ret`.
fn definition(pair: &Pair, recording: &Recording, end: &Clue) -> Option<(u64, Remark)> {
    let (program, (local, value)) = (pair.program(Side::After), end.operands.first()?);
    let defines = |site: Site| program.instruction(site).is_some_and(|own| own.result == Some(*local));
    let (step, ..) = recording.results.iter().rfind(|(_, site, _)| site.symbol == end.site.symbol && defines(*site))?;
    is_portable(value).then(|| (*step, Remark::Gives(value.clone())))
}

/// Whether it means the same outside its execution.
fn is_portable(value: &Value) -> bool {
    value.iter().all(|lane| lane.provenance.as_tag().is_some_and(|tag| !tag.is_local()))
}

/// The first result of AFTER, up to a step, that has a namesake in BEFORE which never has its value.
fn first_difference(pair: &Pair, [before, after]: [&Recording; 2], last: u64) -> Option<(u64, Remark)> {
    let name = |side: Side, site: Site| {
        let (version, program) = (pair.version(side), pair.program(side));
        let function = program.function(site.symbol)?;
        let own = &*function.local(program.instruction(site)?.result?).name;
        let within = (site.symbol != version.function).then(|| &*program.global(site.symbol).name);
        // A number names the same value only as long as nothing was added or removed.
        let count = own.bytes().all(|byte| byte.is_ascii_digit()).then_some(function.locals.len());
        Some((within, own, count, &program.op(site)?.shape.lanes))
    };
    let mut known = FxHashMap::<_, Vec<&Value>>::default();
    for (_, site, value) in before.results.iter().filter(|_| !before.has_choices) {
        known.entry(name(Side::Before, *site)).or_default().push(value);
    }
    let allows = |old: &Lane, new: &Lane| {
        old.poison.is_true() || new.poison.is_false() && (old.has_loose() || old.bits == new.bits)
    };
    let mut budget = 1usize << 22;
    after.results.iter().take_while(|(step, ..)| *step <= last).find_map(|(step, site, value)| {
        let old = known.get(&Some(name(Side::After, *site)?))?;
        budget = budget.checked_sub(old.len())?;
        let may_be = |old: &&Value| !is_portable(old) || old.iter().zip(value).all(|(old, new)| allows(old, new));
        let before = old.iter().all(|own| *own == old[0]).then(|| old[0].clone());
        (is_portable(value) && !old.iter().any(may_be))
            .then(|| (*step, Remark::Differs { value: value.clone(), before }))
    })
}
