//! A program together with its threaded code.

use std::sync::OnceLock;

use super::builder::Builder;
use super::instruction::Routine;
use super::kept::Conduct;
use super::types::Agreements;
use crate::lower::{Code, Program, SymbolId};
use crate::machine::{Chooser, Machine, Options};
use crate::memory::World;
use crate::rules::{Semantics, Tbaa};
use crate::solver::Solver;

/// Each function is translated when it is first needed, for all the machines that run the program.
pub struct Executable {
    program: Program,
    /// By symbol: with variables as objects, and with variables in their registers.
    routines: Box<[[OnceLock<Box<Routine>>; 2]]>,
    /// By symbol.
    conducts: Box<[OnceLock<Option<Box<Conduct>>>]>,
    /// Where `!tbaa` is heeded, and where it is ignored.
    agreements: [OnceLock<Agreements>; 2],
    /// That of the first plain run. The routines that keep variables are for that alone, as they may be compiled.
    plain_semantics: OnceLock<Semantics>,
}

impl Executable {
    /// As [`Machine::new`], but it takes the fast path where the options allow that.
    #[inline(always)]
    pub fn machine<'a>(
        &'a self,
        options: &'a Options,
        chooser: &'a mut dyn Chooser,
        solver: &'a mut Solver,
        world: Option<&'a mut dyn World>,
    ) -> Machine<'a> {
        let mut machine = Machine::new(&self.program, options, chooser, solver, world);
        machine.fast.executable = options.fast.then_some(self);
        if machine.fast.keeps_variables {
            machine.fast.keeps_variables = *self.plain_semantics.get_or_init(|| options.semantics) == options.semantics;
        }
        machine
    }

    #[inline]
    pub(super) fn routine(&self, code: &Code, keeps_variables: bool) -> &Routine {
        self.routines[code.symbol.0 as usize][usize::from(keeps_variables)]
            .get_or_init(|| Box::new(Builder::translate(self, code, keeps_variables).unwrap_or_else(Routine::general)))
    }

    /// Tells it of steps that a plain run has taken in a function. An eager run waits neither for those nor for calls.
    #[cfg(native)]
    pub(super) fn warm(&self, code: &Code, steps: u64, is_eager: bool) {
        let routine = self.routine(code, true);
        if let Some(semantics) =
            self.plain_semantics.get().filter(|_| is_eager || routine.native.is_due(&routine.code, steps))
        {
            let callees = |symbol: SymbolId| {
                let is_known = is_eager || self.routines[symbol.0 as usize][1].get().is_some();
                let code = is_known.then(|| self.code(symbol).ok()).flatten()?;
                super::call::Callee::new(code, self.routine(code, true))
            };
            // SAFETY: all that it is given belongs to `self`, which only ever adds to what it has.
            unsafe {
                routine.native.compile(&routine.code, &code.scopes, semantics, self.agreements(semantics), &callees)
            };
        }
    }

    #[cfg(not(native))]
    pub(super) fn warm(&self, _: &Code, _: u64, _: bool) {}

    pub(super) fn agreements(&self, semantics: &Semantics) -> &Agreements {
        self.agreements[usize::from(semantics.tbaa == Tbaa::Ignore)].get_or_init(Agreements::default)
    }

    pub(super) fn conduct(&self, function: SymbolId) -> Option<&Conduct> {
        self.conducts[function.0 as usize].get_or_init(|| Conduct::of(self, function).map(Box::new)).as_deref()
    }
}

impl From<Program> for Executable {
    fn from(program: Program) -> Self {
        let routines = program.symbols.iter().map(|_| Default::default()).collect();
        let conducts = program.symbols.iter().map(|_| OnceLock::new()).collect();
        Self { routines, conducts, program, agreements: Default::default(), plain_semantics: OnceLock::new() }
    }
}

impl std::ops::Deref for Executable {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.program
    }
}

impl std::fmt::Debug for Executable {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.program.fmt(f)
    }
}
