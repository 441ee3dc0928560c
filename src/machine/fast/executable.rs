//! A program together with its threaded code.

use std::sync::OnceLock;

use super::builder::Builder;
use super::instruction::Routine;
use super::kept::Conduct;
use crate::lower::{Code, Program, SymbolId};
use crate::machine::{Chooser, Machine, Options};
use crate::memory::World;
use crate::solver::Solver;

/// Each function is translated when it is first needed, for all the machines that run the program.
pub struct Executable {
    program: Program,
    /// By symbol: with variables as objects, and with variables in their registers.
    routines: Box<[[OnceLock<Box<Routine>>; 2]]>,
    /// By symbol.
    conducts: Box<[OnceLock<Option<Box<Conduct>>>]>,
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
        machine
    }

    #[inline]
    pub(super) fn routine(&self, code: &Code, keeps_variables: bool) -> &Routine {
        self.routines[code.symbol.0 as usize][usize::from(keeps_variables)]
            .get_or_init(|| Box::new(Builder::translate(self, code, keeps_variables).unwrap_or_else(Routine::general)))
    }

    pub(super) fn conduct(&self, function: SymbolId) -> Option<&Conduct> {
        self.conducts[function.0 as usize].get_or_init(|| Conduct::of(self, function).map(Box::new)).as_deref()
    }
}

impl From<Program> for Executable {
    fn from(program: Program) -> Self {
        let routines = program.symbols.iter().map(|_| Default::default()).collect();
        Self { routines, conducts: program.symbols.iter().map(|_| OnceLock::new()).collect(), program }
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
