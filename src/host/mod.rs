//! The library that programs call, checked like any instruction.

mod guest;

use std::sync::Arc;

pub use guest::{Clause, Flow, Guest, Stream};

use crate::ir::Module;
use crate::lower::{Contract, LinkError, Program, Shape, SymbolId, Target};
use crate::memory::Lane;
use crate::stop::{Step, Stop};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State;

#[derive(Debug, Default)]
pub struct Setup;

pub enum Reach {
    Symbolic,
    Concrete,
    Program,
}

pub struct Function {
    pub run: fn(&mut dyn Guest, &[Lane], &Shape) -> Step<Flow>,
    pub reach: Reach,
}

pub fn find(_name: &str, _contract: &Contract, _program: &Program) -> Option<&'static Function> {
    None
}

pub fn is_library(_name: &str) -> bool {
    false
}

pub fn link(modules: Vec<Arc<Module>>, target: Target) -> Result<Program, LinkError> {
    Program::link(modules, target)
}

pub fn start(program: &Program) -> Option<SymbolId> {
    program.named("main")
}

pub fn select_handler(_guest: &mut dyn Guest, _exception: &Lane, _clauses: &[Clause]) -> Step<Option<usize>> {
    Err(Stop::unsupported("exceptions"))
}
