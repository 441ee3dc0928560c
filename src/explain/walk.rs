//! One execution from its call to its end, with the middle of a long one left out.

use std::ops::Range;
use std::time::Duration;

use serde::Serialize;

use super::picture::{Painter, State};
use super::recorder::{Recorder, Step, instruction};
use crate::compare::{Counterexample, Side};
use crate::explore::origin::{Origin, Scene, Tracer};
use crate::explore::{Replay, Subject, Witness};
use crate::host::is_embedded;
use crate::machine::{Chooser, Ending, Machine, Options};
use crate::report::compare::Names;
use crate::solver::Solver;

/// Poison is followed through this many of the steps that are left out.
const TRACED_STEPS: u64 = 1 << 18;
/// The end of a program's own code is looked for among so many last steps.
const EXIT_STEPS: u64 = 64;
/// A longer path is shown by its two ends.
const MAX_HOPS: usize = 40;

/// Takes the executions of one call apart.
pub struct Guide<'a> {
    pub(super) subject: &'a Subject<'a>,
    pub(super) painter: Painter<'a>,
    /// Its input takes the place of the subject's arguments.
    counterexample: Option<(&'a Counterexample, Side)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Walk {
    #[serde(serialize_with = "as_word")]
    pub witness: Witness,
    pub steps: Vec<Step>,
    pub outcome: String,
    /// The kind of UB, if that is the outcome.
    pub rule: Option<String>,
    /// Whether it came to an outcome, rather than to a limit or to something unsupported.
    pub is_complete: bool,
    /// For AFTER in a comparison, whether BEFORE allows it, if that is known.
    pub is_allowed: Option<bool>,
    pub path: Option<Path>,
}

/// How poison or undef came to the last instruction.
#[derive(Clone, Debug, Serialize)]
pub struct Path {
    pub state: State,
    /// Such as "from an argument".
    pub origin: &'static str,
    /// Oldest first. The last instruction is among them.
    pub stops: Vec<Stop>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Stop {
    pub step: u64,
    /// How many are left out before it.
    pub skipped: usize,
    pub line: u32,
    pub instruction: String,
}

fn as_word<S: serde::Serializer>(witness: &Witness, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(witness)
}

impl<'a> Guide<'a> {
    /// After `time` it still walks, but no longer works out sets of values or alternatives.
    pub fn new(subject: &'a Subject<'a>, time: Duration) -> Self {
        let budget = subject.options.budget.untimed().within(time);
        Self { subject, painter: Painter { program: subject.program, budget, names: None }, counterexample: None }
    }

    /// The same for one side of a comparison.
    pub(super) fn on_input_of(self, found: &'a Counterexample, names: Names<'a>) -> Self {
        let painter = Painter { names: Some(names), ..self.painter };
        Self { painter, counterexample: Some((found, names.side)), ..self }
    }

    pub(super) fn is_late(&self) -> bool {
        self.painter.budget.is_late()
    }

    /// Starts a machine for `watch` to run. With a number of `steps`, that is its limit and time is none.
    pub(super) fn play<T>(
        &self,
        witness: &Witness,
        steps: Option<u64>,
        chooser: &mut dyn Chooser,
        watch: impl FnOnce(&mut Machine) -> T,
    ) -> T {
        let budget = steps.map_or(self.painter.budget, |steps| self.painter.budget.untimed().search_steps(steps));
        let options =
            Options { budget, layout_seed: witness.layout_seed, records_choices: true, ..self.subject.options.clone() };
        let subject = Subject { options, ..self.subject.clone() };
        let solver = &mut Solver::new(budget);
        match self.counterexample {
            Some((found, side)) => {
                watch(&mut found.pair.start(side, &subject.options, chooser, solver, &mut found.world()))
            }
            None => watch(&mut subject.start(chooser, solver)),
        }
    }

    /// It shows about `length` steps: the first half of them, and the last.
    pub fn walk(&self, witness: &Witness, length: usize) -> Walk {
        self.walk_through(witness, length, &[])
    }

    fn is_allowed(&self, witness: &Witness) -> Option<bool> {
        match self.counterexample? {
            (_, Side::Before) => None,
            (found, Side::After) if *witness == found.refutation.choices => Some(false),
            (found, Side::After) => found.allows(witness, self.painter.budget),
        }
    }

    /// For the page. It is judged, and it also shows each step on the path of the poison or undef.
    pub(super) fn full_walk(&self, witness: &Witness, length: usize) -> Walk {
        let walk = self.walk(witness, length);
        let stops = walk.path.iter().flat_map(|path| &path.stops).map(|stop| stop.step);
        let missing: Vec<_> = stops.filter(|&stop| walk.steps.iter().all(|step| step.number != stop)).collect();
        let walk = if missing.is_empty() { walk } else { self.walk_through(witness, length, &missing) };
        Walk { is_allowed: self.is_allowed(witness), ..walk }
    }

    /// `landmarks` are the numbers of steps in the middle that are shown too, in rising order.
    fn walk_through(&self, witness: &Witness, length: usize, landmarks: &[u64]) -> Walk {
        let (total, ending) = self.play(witness, None, &mut Replay(witness), |machine| {
            let execution = machine.finish();
            (execution.steps, execution.ending)
        });
        let own = self.own_steps(witness, total);
        let (head, tail) =
            (0..total.min(own.start + length as u64 / 2), own.end.saturating_sub(length.div_ceil(2) as u64)..total);
        let first_traced = tail.start.saturating_sub(TRACED_STEPS);
        let landmarks = landmarks.iter().map(|&number| number.saturating_sub(1)..number);
        let stretches = [head].into_iter().chain(landmarks).chain([tail]);
        // The step that finds a state repeated is not counted.
        let limit = if matches!(ending, Ending::Cut(_)) { total } else { total + 1 };
        self.play(witness, Some(limit), &mut Replay(witness), |machine| {
            let mut recorder = Recorder::new(&self.painter, self.subject, machine);
            let (mut steps, mut skipped) = (Vec::from_iter(recorder.entry(machine)), 0);
            for stretch in stretches {
                if machine.steps() < stretch.start {
                    skipped += stretch.start - machine.steps();
                    if machine.steps() < first_traced {
                        machine.run(first_traced - machine.steps());
                        recorder.tracer = Tracer::new(self.subject, machine);
                    }
                    while machine.steps() < stretch.start && recorder.tracer.step(machine) {}
                    recorder.catch_up(machine);
                }
                while machine.steps() < stretch.end && machine.ending().is_none() {
                    let step = recorder.step(machine);
                    steps.extend(step.map(|step| step.after_gap(std::mem::take(&mut skipped))));
                }
            }
            Walk {
                witness: witness.clone(),
                steps,
                outcome: recorder.ending(machine, &ending),
                rule: if let Ending::Ub(rule) = ending { Some(rule.to_string()) } else { None },
                is_complete: !matches!(ending, Ending::Cut(_)),
                is_allowed: None,
                path: matches!(machine.ending(), Some(Ending::Ub(_) | Ending::Return(_)))
                    .then(|| self.path(&recorder, machine))
                    .flatten(),
            }
        })
    }

    /// All of `total` steps but those in which the host library starts and ends a program, which are not shown.
    fn own_steps(&self, witness: &Witness, total: u64) -> Range<u64> {
        let is_own = |symbol| !is_embedded(self.subject.program, symbol);
        if is_own(self.subject.function) {
            return 0..total;
        }
        self.play(witness, Some(total), &mut Replay(witness), |machine| {
            while !is_own(machine.site().symbol) && machine.step() {}
            // The call of `main` is shown.
            let start = machine.steps().saturating_sub(1);
            machine.run(total.saturating_sub(EXIT_STEPS).saturating_sub(machine.steps()));
            let mut end = machine.steps();
            while machine.steps() < total && machine.ending().is_none() {
                let was_own = is_own(machine.site().symbol);
                machine.step();
                end = if was_own { machine.steps() } else { end };
            }
            start..end
        })
    }

    /// That of the last operand that is to blame for the ending, as a divisor comes last.
    fn path(&self, recorder: &Recorder, machine: &Machine) -> Option<Path> {
        let (program, depth) = (self.subject.program, machine.depth().checked_sub(1)?);
        let scene = Scene::of(program, machine);
        let (operand, origin) = scene
            .operands
            .iter()
            .rev()
            .filter(|own| own.matters)
            .find_map(|own| Some((own, recorder.tracer.origin(depth, own.register)?)))?;
        let symbol = machine.site().symbol;
        let ty = program.function(symbol)?.local(operand.local).ty;
        let state = self.painter.value(symbol, ty, &operand.value, machine.objects()).state;
        let hops = recorder.tracer.path(depth, operand.register).into_iter().map(|hop| (hop.step, hop.site));
        let hops = hops.chain([(machine.steps(), machine.site())]);
        let mut hops: Vec<_> = hops.filter(|(_, site)| !is_embedded(program, site.symbol)).collect();
        let skipped = hops.len().saturating_sub(MAX_HOPS);
        if skipped > 0 {
            hops.drain(MAX_HOPS / 2..MAX_HOPS / 2 + skipped);
        }
        let stops = hops.into_iter().enumerate().map(|(index, (step, site))| Stop {
            step,
            skipped: if index == MAX_HOPS / 2 { skipped } else { 0 },
            line: program.span(site).line,
            instruction: instruction(program, site),
        });
        let origin = match origin {
            Origin::Computed(_) => "from where it arose",
            Origin::Written(_) => "from a constant",
            Origin::Uninitialized(..) => "from uninitialized memory",
            Origin::Raced(_) => "from a data race",
            Origin::Argument(_) => "from an argument",
            Origin::Unwatched => "which began too long before to be followed",
        };
        (state != State::Defined).then(|| Path { state, origin, stops: stops.collect() })
    }
}
