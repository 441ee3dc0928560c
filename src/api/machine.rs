//! One execution, an instruction at a time.

use std::fmt;

use self_cell::{MutBorrow, self_cell};

use super::{Ending, Error, Outcome};
use crate::domain::{BitVec, Bits};
use crate::explore::{self, End, Gap, Pointees, Subject};
use crate::ir::TypeId;
use crate::lower::{Program, Site};
use crate::machine::{self, Chooser, Machine as Core};
use crate::memory::Lane;
use crate::report::outcomes::gap;
use crate::report::sets::Writer;
use crate::report::{place, value};
use crate::rules::Choice;
use crate::solver::Solver;

/// A question to a chooser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChoicePoint {
    /// What is being decided.
    pub kind: Choice,
    /// The bits that it takes. The answer is cut, or extended with zeros, to fit.
    pub width: u32,
    /// The line of the instruction that asks.
    pub line: u32,
}

/// An instruction that has been executed. Phis are part of the branch that leads to them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The function that it is in, without the `@`.
    pub function: String,
    /// Its line, counted from 1.
    pub line: u32,
    /// Its text, cut short if it is long.
    pub instruction: String,
    /// The value that it gave, such as `i8 poison`. A call that has only entered a function has none.
    pub result: Option<String>,
}

/// A paused execution, from [`Call::start`](crate::Call::start).
pub struct Machine<'a>(Running<'a>);

self_cell!(
    struct Running<'a> {
        owner: Parts<'a>,
        #[not_covariant]
        dependent: Core,
    }
);

/// What the machine borrows.
struct Parts<'a> {
    subject: Subject<'a>,
    drivers: MutBorrow<(Asker<'a>, Solver)>,
}

struct Asker<'a> {
    program: &'a Program,
    chooser: Box<dyn FnMut(&ChoicePoint) -> u128 + 'a>,
}

impl Chooser for Asker<'_> {
    fn choose(&mut self, &machine::ChoicePoint { choice, width, site, .. }: &machine::ChoicePoint) -> Option<BitVec> {
        let answer = (self.chooser)(&ChoicePoint { kind: choice, width, line: self.program.span(site).line });
        Some(BitVec::constant(width, answer))
    }
}

impl<'a> Machine<'a> {
    pub(super) fn new(subject: Subject<'a>, chooser: impl FnMut(&ChoicePoint) -> u128 + 'a) -> Self {
        let drivers =
            MutBorrow::new((Asker { program: subject.program, chooser: Box::new(chooser) }, Solver::default()));
        Self(Running::new(Parts { subject, drivers }, |parts| {
            let (asker, solver) = parts.drivers.borrow_mut();
            parts.subject.start(asker, solver)
        }))
    }

    /// Executes one instruction, or gives `None` if the execution has ended.
    pub fn step(&mut self) -> Option<Step> {
        self.0.with_dependent_mut(|Parts { subject, .. }, core| {
            core.switch_thread();
            let (program, site, steps) = (subject.program, core.site(), core.steps());
            let goes_on = core.step();
            (core.steps() > steps).then(|| Step {
                function: program.global(site.symbol).name.to_string(),
                line: program.span(site).line,
                instruction: place::text(program, site),
                result: goes_on.then(|| result(program, core, site)).flatten(),
            })
        })
    }

    /// Executes what is left at full speed, and says how it ended.
    pub fn finish(mut self) -> Result<Outcome, Error> {
        self.0.with_dependent_mut(|Parts { subject, .. }, core| {
            let (program, function, execution) = (subject.program, subject.function, core.finish());
            let output = explore::output(&execution.record, &execution.ending);
            match (End::of(&execution.ending, &execution.stack), execution.ending) {
                (Some(end), _) => {
                    Ok(Outcome::of(program, &Writer::new(program, function, &Pointees::default()), &end, &output))
                }
                (None, machine::Ending::Return(lanes)) => {
                    let ty = program.function(function).map_or(TypeId::VOID, |function| function.result);
                    let text = value::constant(program, function, ty, &lanes, Some(core.objects()));
                    Ok(Outcome::new(Ending::Return(text), lanes.iter().any(Lane::has_loose), &output))
                }
                (None, machine::Ending::Cut(cut)) => {
                    Err(Error::CannotExecute(gap(program, &Gap::Cut(cut, execution.stack.last().copied()))))
                }
                (None, _) => unreachable!("every other ending has an `End`"),
            }
        })
    }
}

/// What the instruction at `site` gave, if the machine has just gone on to the next.
fn result(program: &Program, core: &Core, site: Site) -> Option<String> {
    let (op, instruction) = (program.op(site)?, program.instruction(site)?);
    (instruction.result.is_some() && core.site() == Site { op: site.op + 1, ..site }).then(|| {
        let lanes = core.register(core.depth() - 1, op.result);
        value::constant(program, site.symbol, instruction.ty, &lanes, Some(core.objects()))
    })
}

impl fmt::Debug for Machine<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let steps = self.0.with_dependent(|_, core| core.steps());
        formatter.debug_struct("Machine").field("steps", &steps).finish_non_exhaustive()
    }
}
