//! A call into modules that are linked with the host library.

use std::sync::Arc;

use super::Subject;
use crate::host;
use crate::ir::{GlobalId, Module, Operand};
use crate::lower::{LinkError, Source, SymbolId, Target};
use crate::machine::{Executable, Options};

pub struct Call {
    pub program: Executable,
    /// The one that was asked for.
    pub function: SymbolId,
    arguments: Vec<Source>,
    /// Whether it is `main`, to be started as a C runtime would.
    pub is_program: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum CallError {
    #[error(transparent)]
    Link(#[from] LinkError),
    #[error("unsupported in an argument: {0}")]
    UnsupportedArgument(String),
}

impl Call {
    /// `function` is in the first module. Without `arguments` it is `main`.
    pub fn new(
        modules: Vec<Arc<Module>>,
        function: GlobalId,
        arguments: Option<&[Operand]>,
        target: Target,
    ) -> Result<Self, CallError> {
        let (program, is_program) = (host::link(modules, target)?, arguments.is_none());
        let arguments = arguments.into_iter().flatten().map(|constant| program.constant(constant));
        let arguments = arguments.collect::<Result<_, _>>().map_err(CallError::UnsupportedArgument)?;
        Ok(Self { function: program.symbol_of(0, function), program: program.into(), arguments, is_program })
    }

    /// The function by itself.
    pub fn direct(&self, options: Options) -> Subject<'_> {
        Subject { program: &self.program, function: self.function, arguments: &self.arguments, options }
    }

    /// For `main`, the whole program, from its constructors to `exit`.
    pub fn whole(&self, options: Options) -> Subject<'_> {
        let function = host::start(&self.program).filter(|_| self.is_program).unwrap_or(self.function);
        Subject { function, ..self.direct(options) }
    }

    /// A `main` that needs nothing of a C runtime is called directly, so that its result shows as it is.
    pub fn plainest(&self, options: Options) -> Subject<'_> {
        let hooks = ["llvm.global_ctors", "llvm.global_dtors", "atexit", "__cxa_atexit", "at_quick_exit"];
        let has_hooks = hooks.iter().any(|name| self.program.main_module().global_named(name).is_some());
        let has_parameters = self.program.function(self.function).is_some_and(|main| !main.parameters.is_empty());
        if has_hooks || has_parameters { self.whole(options) } else { self.direct(options) }
    }
}
