//! Calls of functions that are only declared: the host library's, or else unknown code.

use super::Machine;
use super::unknown::Stranger;
use crate::host::{self, Flow};
use crate::lower::{Call, Contract, Op, SymbolId};
use crate::memory::{Lane, Value};
use crate::rules::float;
use crate::stop::{Cut, Step};

impl<'a> Machine<'a> {
    pub(super) fn call_declared(&mut self, op: &Op, call: &Call, symbol: SymbolId, mut arguments: Vec<Value>) -> Step {
        let (global, declared) = (self.program.global(symbol), self.contract(symbol)?);
        let fits = call.contract.fits(declared);
        if fits {
            self.check_arguments(declared, &mut arguments)?;
        }
        let is_builtin = self.world.is_none() || !call.no_builtin;
        // A declaration with no prototype says nothing, so the call's own type has to do.
        let library = if fits && declared.fixed == call.contract.fixed {
            self.host_function(symbol)
        } else {
            host::find(&global.name, &call.contract, self.program)
        };
        match (library.filter(|function| is_builtin && self.can_run(function)), &self.world) {
            (Some(function), _) => self.call_host(op, call, declared, function, arguments),
            (None, None) => Err(Cut::Missing(global.name.to_string()).into()),
            (None, Some(_)) => {
                if !fits || declared.allocator || is_builtin && host::is_library(&global.name) {
                    self.state.record.caveats.unmodelled = Some("the optimizer may know what a callee does");
                }
                self.call_unknown(
                    call,
                    Stranger { name: global.name.clone(), target: None, declared: fits.then_some(declared) },
                    arguments,
                )
            }
        }
    }

    pub(super) fn host_function(&mut self, symbol: SymbolId) -> Option<&'static host::Function> {
        let program = self.program;
        let find = || host::find(&program.global(symbol).name, program.contract(symbol).ok()?, program);
        *self.state.calls.host_functions.entry(symbol).or_insert_with(find)
    }

    fn can_run(&self, function: &host::Function) -> bool {
        match (&self.world, &function.reach) {
            (None, _) | (_, host::Reach::Symbolic) => true,
            (Some(world), host::Reach::Concrete) => !world.is_symbolic(),
            (Some(_), host::Reach::Program) => false,
        }
    }

    fn call_host(
        &mut self,
        op: &Op,
        call: &Call,
        declared: &Contract,
        function: &host::Function,
        arguments: Vec<Value>,
    ) -> Step {
        let lanes: Vec<Lane> = arguments.into_iter().flatten().collect();
        if op.flags.intersects(
            crate::ir::Flags::REASSOC | crate::ir::Flags::ARCP | crate::ir::Flags::CONTRACT | crate::ir::Flags::AFN,
        ) {
            self.state.record.caveats.unmodelled = Some("a library call has fast-math flags");
            self.state.record.caveats.fast_math = true;
        }
        if let Some(context) = call.float_flags {
            let is_float = |ty: &crate::lower::LaneType| ty.kind == crate::lower::LaneKind::Float(context.format);
            let types = call.contract.parameters.iter().flat_map(|parameter| &parameter.shape.lanes);
            let mut flagged = lanes.clone();
            for (lane, _) in flagged.iter_mut().zip(types).filter(|(_, ty)| is_float(ty)) {
                *lane = float::apply_flags(self, context, lane.scalar())?.into();
            }
            return self.run_host(op, call, declared, function, &flagged);
        }
        self.run_host(op, call, declared, function, &lanes)
    }

    fn run_host(
        &mut self,
        op: &Op,
        call: &Call,
        declared: &Contract,
        function: &host::Function,
        lanes: &[Lane],
    ) -> Step {
        match self.frameless(call, |machine| (function.run)(machine, lanes, &op.shape))? {
            Flow::Return(value) => {
                let value = if declared.result_shape.lanes == op.shape.lanes {
                    self.check_result(declared, value)?
                } else {
                    value
                };
                self.complete(value)
            }
            Flow::Unwind(exception) => self.throw(exception),
            Flow::Jump { mark, value } => self.long_jump(mark, value),
        }
    }
}
