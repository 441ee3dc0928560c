//! A program together with its threaded code.

use std::sync::OnceLock;

use super::builder::Builder;
use super::instruction::Routine;
use crate::lower::{Code, Program};
use crate::machine::{Chooser, Machine, Options};
use crate::memory::World;
use crate::solver::Solver;

/// Each function is translated when it is first needed, for all the machines that run the program.
pub struct Executable {
    program: Program,
    /// By symbol: with variables as objects, and with variables in their registers.
    routines: Box<[[OnceLock<Box<Routine>>; 2]]>,
}

impl Executable {
    /// As [`Machine::new`], but it takes the fast path where the options allow that.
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
        self.routines[code.symbol.0 as usize][usize::from(keeps_variables)].get_or_init(|| {
            Box::new(Builder::translate(&self.program, code, keeps_variables).unwrap_or_else(Routine::general))
        })
    }
}

impl From<Program> for Executable {
    fn from(program: Program) -> Self {
        Self { routines: program.symbols.iter().map(|_| Default::default()).collect(), program }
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
