//! Calls of functions that are only declared: the host library's, or else unknown code.

use crate::budget::Limit;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::host::{self, Flow, Reach};
use crate::ir::Access;
use crate::lower::{Call, Contract, LaneKind, Op, SymbolId};
use crate::machine::Machine;
use crate::machine::open::errno;
use crate::machine::open::pure_call::PURE_EVENT;
use crate::machine::open::unknown::Stranger;
use crate::memory::{Lane, Value};
use crate::rules::{Ub, float};
use crate::stop::{Cut, Step, Stop};
use smallvec::smallvec;

impl<'a> Machine<'a> {
    pub(in crate::machine) fn call_declared(
        &mut self,
        op: &Op,
        call: &'a Call,
        symbol: SymbolId,
        arguments: Vec<Value>,
    ) -> Step {
        let result = self.call_outside(op, call, symbol, arguments);
        if matches!(result, Err(Stop::Ub(_)))
            && self.world.is_some()
            && host::is_annotated(&self.program.global(symbol).name, self.contract(symbol)?, call.no_builtin)
        {
            self.note(Caveat::AnnotatedLibrary);
        }
        result
    }

    fn call_outside(&mut self, op: &Op, call: &'a Call, symbol: SymbolId, mut arguments: Vec<Value>) -> Step {
        let (name, declared) = (&self.program.global(symbol).name, self.contract(symbol)?);
        let fits = call.contract.fits(declared);
        if fits {
            self.check_arguments(declared, &mut arguments)?;
        }
        if self.world.is_some() && errno::is_locator(name, &call.contract) {
            let pointer = self.errno_pointer(op.shape.lanes[0].width)?;
            return self.complete(smallvec![pointer]);
        }
        self.expects_errno = (call.contract.memory.errno & declared.memory.errno).contains(Access::WRITE);
        let is_builtin = self.world.is_none() || !call.no_builtin;
        let function = match self.world {
            _ if fits && declared.fixed == call.contract.fixed => self.host_function(symbol).filter(|_| is_builtin),
            // A declaration with no prototype says nothing, so the call's own type has to do.
            None => host::find(name, &call.contract, self.program),
            Some(_) => None,
        };
        if let Some(function) = function
            && let Some(flow) = self.run_host(op, call, function, &arguments)?
        {
            if let (Flow::Return(result), true) = (&flow, self.world.is_some() && host::may_report_math_error(name)) {
                self.report_math_error(name, op, call, &arguments, result)?;
            }
            return self.follow(op, declared, flow);
        }
        if let Some(signature) = self.allocator_signature(op, symbol, &arguments).filter(|_| fits) {
            let value = self.call_allocator(&signature, &arguments)?;
            return self.follow(op, declared, Flow::Return(value));
        }
        if self.world.is_none() {
            return Err(match host::prototype(name) {
                Some(own) => {
                    Stop::unsupported(format!("a call of @{name} with a type other than the library's, `{own}`"))
                }
                None => Cut::Missing(name.to_string()).into(),
            });
        }
        self.note_in_comparison((!fits).then_some(Caveat::MismatchedCall));
        let is_known =
            !fits || declared.allocator || call.contract.allocator || is_builtin && host::is_library(name, declared);
        self.call_unknown(
            call,
            Stranger { name: name.clone(), target: None, declared: fits.then_some(declared), is_known },
            arguments,
        )
    }

    /// Where there is a world, only what the optimizer knows too has a meaning. On a concrete input, so has what C++'s
    /// containers call: that is one thing that unknown code may do, and the one that gets past their inline parts.
    pub(in crate::machine) fn host_function(&mut self, symbol: SymbolId) -> Option<&'static host::Function> {
        let (program, has_world) = (self.program, self.world.is_some());
        let is_concrete = self.world.as_ref().is_some_and(|world| !world.is_symbolic());
        *self.host_functions.entry(symbol).or_insert_with(|| {
            let (name, contract) = (&program.global(symbol).name, program.contract(symbol).ok()?);
            let is_known = |function: &&host::Function| {
                function.reach == Reach::Anywhere && host::is_library(name, contract)
                    || is_concrete && function.serves_a_container()
            };
            host::find(name, contract, program).filter(|function| !has_world || is_known(function))
        })
    }

    /// Nothing, where the function cannot say what it does and has done nothing yet. As unknown code
    /// it then stands for all that it might do.
    fn run_host(
        &mut self,
        op: &Op,
        call: &'a Call,
        function: &host::Function,
        arguments: &[Value],
    ) -> Step<Option<Flow>> {
        self.frameless(call, |machine| {
            let effects = (machine.state.memory.stores(), machine.state.path.interactions());
            let result = machine.run_as_promised(op, call, function, arguments.to_vec());
            let gives_up = match (&machine.world, &result) {
                (Some(world), Err(Stop::Cut(cut))) if **cut == Cut::Limit(Limit::Values) => world.is_symbolic(),
                (Some(_), Err(Stop::Cut(cut))) => matches!(**cut, Cut::Unsupported(_)),
                // It is C that forbids these calls, and the optimizer does not count on that.
                (Some(_), Err(Stop::Ub(Ub::LibraryMisuse))) => true,
                _ => false,
            };
            if gives_up && effects == (machine.state.memory.stores(), machine.state.path.interactions()) {
                Ok(None)
            } else {
                result.map(Some)
            }
        })
    }

    /// Where functions are compared, the attributes of the call hold as they would of a body. A program's
    /// compiler wrote them for the real library, whose streams and tables are not laid out as ours are.
    fn run_as_promised(
        &mut self,
        op: &Op,
        call: &'a Call,
        function: &host::Function,
        mut arguments: Vec<Value>,
    ) -> Step<Flow> {
        let scopes = self.state.records.loans().scopes.len();
        if self.world.is_some() {
            self.open_scope(&call.contract, &mut arguments)?;
        }
        let (lanes, is_spoiled) = self.flagged_lanes(call, &arguments)?;
        let mut flow = (function.run)(self, &lanes, &op.shape)?;
        if let Flow::Return(value) = &mut flow {
            *value = value.drain(..).map(|lane| lane.poison_if(&is_spoiled)).collect();
            self.close_scopes(scopes, Some(value))?;
        }
        Ok(flow)
    }

    /// The arguments under the call's `nsz`, and whether one breaks its other flags. That spoils only the result.
    fn flagged_lanes(&mut self, call: &Call, arguments: &[Value]) -> Step<(Vec<Lane>, Term)> {
        let mut is_spoiled = Term::truth(false);
        let mut lanes: Vec<Lane> = arguments.iter().flatten().cloned().collect();
        if let Some(context) = call.float_flags {
            let types = call.contract.parameters.iter().flat_map(|parameter| &parameter.shape.lanes);
            for (lane, _) in lanes.iter_mut().zip(types).filter(|(_, ty)| ty.kind == LaneKind::Float(context.format)) {
                let flagged = float::apply_flags(self, context, lane.scalar())?;
                (lane.bits, is_spoiled) = (flagged.bits, is_spoiled.or(&flagged.poison));
            }
        }
        Ok((lanes, is_spoiled))
    }

    fn follow(&mut self, op: &Op, declared: &Contract, flow: Flow) -> Step {
        match flow {
            Flow::Return(value) if declared.result_shape.lanes == op.shape.lanes => {
                self.check_result(declared, value).and_then(|value| self.complete(value))
            }
            Flow::Return(value) => self.complete(value),
            // The function under test is not linked with a library that could make the exception.
            Flow::Unwind(exception) if self.world.is_some() && exception.provenance.is_none() => {
                self.throw_foreign(PURE_EVENT)
            }
            Flow::Unwind(exception) => self.throw(exception),
            Flow::Rethrow => self.rethrow(),
            Flow::Jump { mark, value } => self.long_jump(mark, smallvec![value]),
        }
    }
}
