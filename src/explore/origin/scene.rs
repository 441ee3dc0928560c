//! The last instruction of an execution, with its operands.

use super::{Origin, Tracer, culprits};
use crate::explore::Subject;
use crate::lower::{Program, Register, Site};
use crate::machine::{Chooser, Ending, Machine, Options};
use crate::memory::{Objects, Value};
use crate::solver::Solver;

/// How many steps before the end are watched. Those before them run at full speed.
const WATCHED_STEPS: u64 = 1 << 19;

/// The state in which an execution stopped.
pub struct Scene<'a> {
    /// Outermost first.
    pub stack: Vec<Site>,
    pub operands: Vec<Operand>,
    pub objects: &'a Objects,
    pub steps: u64,
}

/// A local value that the last instruction reads.
pub struct Operand {
    pub local: crate::ir::LocalId,
    pub register: Register,
    pub value: Value,
    pub origin: Option<Origin>,
    /// Whether poison or undef in it has a part in how the execution ended.
    pub matters: bool,
}

impl<'a> Scene<'a> {
    pub fn of(program: &Program, machine: &'a Machine) -> Self {
        let (stack, mut operands) = (machine.stack(), Vec::<Operand>::new());
        if let Some((&site, instruction)) = stack.last().and_then(|site| Some((site, program.instruction(*site)?)))
            && let Ok(code) = program.code(site.symbol)
        {
            let culprits = match machine.ending() {
                Some(Ending::Ub(rule)) => Some(culprits(program, site, *rule)),
                _ => None,
            };
            for local in instruction.operation.operands().iter().filter_map(|operand| operand.as_local()) {
                let register = code.registers[local.index()];
                if operands.iter().all(|known| known.local != local) {
                    operands.push(Operand {
                        local,
                        register,
                        value: machine.register(stack.len() - 1, register),
                        origin: None,
                        matters: culprits.as_ref().is_none_or(|culprits| culprits.contains(&local)),
                    });
                }
            }
        }
        Self { stack, operands, objects: machine.objects(), steps: machine.steps() }
    }

    /// Finds the origins of the operands that matter. The chooser has to give the same answers as before.
    pub fn trace(&mut self, subject: &Subject, chooser: &mut dyn Chooser) {
        if self
            .operands
            .iter()
            .filter(|operand| operand.matters)
            .flat_map(|operand| &operand.value)
            .all(|lane| lane.poison.is_false() && !lane.has_loose())
        {
            return;
        }
        let mut solver = Solver::new(subject.options.budget);
        // A plain run keeps some allocas in registers.
        let subject = &Subject { options: Options { plain: false, ..subject.options.clone() }, ..subject.clone() };
        let mut machine = subject.start(chooser, &mut solver);
        let unwatched = self.steps.saturating_sub(WATCHED_STEPS);
        while machine.steps() < unwatched && machine.run((unwatched - machine.steps()).min(WATCHED_STEPS)) {
            machine.take_output();
        }
        let mut tracer = Tracer::new(subject, &machine);
        while tracer.step(&mut machine) {}
        if machine.steps() == self.steps {
            self.operands
                .iter_mut()
                .filter(|operand| operand.matters)
                .for_each(|operand| operand.origin = tracer.origin(self.stack.len() - 1, operand.register));
        }
    }
}
