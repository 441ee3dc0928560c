//! Calls and returns. The promises of the call site and those of the callee both hold.

use smallvec::smallvec;

use super::compute::rearrange;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::lower::{Call, Callee, Contract, Op, OpKind, Source, SymbolId};
use crate::machine::memory::access::Demand;
use crate::machine::open::unknown::Stranger;
use crate::machine::state::registers::Frame;
use crate::machine::{Ending, Machine};
use crate::memory::{Lane, ObjectKind, Provenance, Value};
use crate::rules::{Domain, Trap, Ub, attribute};
use crate::stop::{Step, Stop};

impl<'a> Machine<'a> {
    pub(in crate::machine) fn contract(&self, symbol: SymbolId) -> Step<&'a Contract> {
        self.program.contract(symbol).map_err(Stop::unsupported)
    }

    pub(in crate::machine) fn enter_first(&mut self, function: SymbolId, arguments: Option<&[Source]>) -> Step {
        self.state.thread.set_entry(function);
        let contract = self.contract(function)?;
        let (mut arguments, variadic) = match arguments {
            Some(sources) => (self.read_all(sources)?, None),
            None => self.arguments_from_world(contract)?,
        };
        if self.options.starts_program && self.world.is_some() {
            for symbol in (0..self.program.symbols.len() as u32).map(SymbolId) {
                if self.program.global(symbol).as_variable().is_some()
                    && !self.program.global(symbol).name.starts_with("llvm.")
                {
                    self.global_tag(symbol)?;
                }
            }
        }
        self.check_arguments(contract, &mut arguments)?;
        self.copy_by_value(contract, contract, &mut arguments)?;
        if contract.variadic {
            let area = variadic.map_or_else(|| self.pack_variadic(&[], &[]), Ok)?;
            self.state.thread.pass_variadic(area);
        }
        self.push_frame(function, arguments, 0, 0)
    }

    pub(in crate::machine) fn call(&mut self, op: &'a Op, call: &'a Call, mut arguments: Vec<Value>) -> Step {
        let target = matches!(call.callee, Callee::Indirect).then(|| arguments.pop()).flatten();
        self.check_arguments(&call.contract, &mut arguments)?;
        let symbol = match (&call.callee, &target) {
            (Callee::Direct(symbol), _) => Some(*symbol),
            (_, Some(target)) => self.function_at(&target[0])?,
            (Callee::UnknownAssembly(_), _) => None,
            _ => return self.call_builtin(op, call, arguments),
        };
        let has_body = |symbol| {
            let global = self.program.global(symbol);
            global.is_defined() && !(self.world.is_some() && global.linkage.is_interposable())
        };
        if call.forwards && !symbol.is_some_and(has_body) {
            return Err(Stop::unsupported("passing on variadic arguments to code that is not in the input"));
        }
        let Some(symbol) = symbol else {
            let name = if let Callee::UnknownAssembly(text) = &call.callee { text.clone() } else { "".into() };
            if self.world.is_none() {
                return Err(Stop::unsupported(format!("inline {name}")));
            }
            let is_known = name.starts_with("llvm.");
            return self.call_unknown(call, Stranger { name, target, declared: None, is_known }, arguments);
        };

        let (global, declared) = (self.program.global(symbol), self.contract(symbol)?);
        if declared.convention != call.contract.convention {
            let is_harmless = !global.is_defined() && &*global.name == crate::host::MICROSOFT_THROW;
            self.ub_if(&Term::truth(!is_harmless), Ub::ConventionMismatch)?;
        }
        let fits = call.contract.fits(declared);
        if global.is_defined() && !(self.world.is_some() && global.linkage.is_interposable()) {
            self.ub_if(&Term::truth(!fits), Ub::SignatureMismatch)?;
            self.note_flagged_arguments(call, &global.name, &arguments);
            return self.call_defined(call, symbol, arguments);
        }
        self.call_declared(op, call, symbol, arguments)
    }

    /// The function that an indirect call reaches, or nothing for unknown code.
    fn function_at(&mut self, target: &Lane) -> Step<Option<SymbolId>> {
        let target = self.require_defined(target, Ub::UndefinedAddress)?;
        let mut leaf = self.resolve(&target.provenance)?;
        if self.world.is_none() && leaf.as_tag() == Some(crate::memory::Tag::WILDCARD) {
            let near = self.state.memory.exposed_near(&target.bits);
            let mut objects = near.into_iter().map(|tag| &self.state.memory[tag]);
            let found = objects.find(|object| object.address().trunc(target.width()) == target.bits);
            leaf = found.map_or(leaf.clone(), |object| Provenance::Known(object.tag));
        }
        match self.symbol_behind(&leaf).filter(|symbol| self.program.function(*symbol).is_some()) {
            Some(symbol) => {
                let start = self.symbol_pointer(symbol, 0, target.width())?;
                self.ub_if(&start.bits.differs(&target.bits), Ub::NotAFunction)?;
                Ok(Some(symbol))
            }
            None if self.world.is_none() || leaf.as_tag().is_some_and(|tag| tag.is_local()) => {
                Err(Ub::NotAFunction.into())
            }
            None => {
                let may_be_null = self.contract(self.frame().code.symbol)?.null_is_valid;
                self.ub_if(&target.bits.is_zero().and(&Term::truth(!may_be_null)), Ub::NotAFunction)?;
                Ok(None)
            }
        }
    }

    pub(in crate::machine) fn check_arguments(&mut self, contract: &Contract, arguments: &mut [Value]) -> Step {
        if self.fast.has_checked_arguments(self.state.steps) {
            return Ok(());
        }
        let null_is_valid = contract.null_is_valid
            || self
                .state
                .thread
                .frames()
                .last()
                .is_some_and(|frame| matches!(&frame.op().kind, OpKind::Call(call) if call.null_is_valid));
        for (parameter, argument) in contract.parameters.iter().zip(arguments) {
            if parameter.promises.ask_only_definedness() && argument.iter().all(Lane::is_known) {
                continue;
            }
            *argument =
                self.keep_promises(std::mem::take(argument), &parameter.shape, &parameter.promises, null_is_valid)?;
            if parameter.writable && parameter.promises.dereferenceable > 0 {
                let demand = Demand {
                    blame: Some(Ub::Dereferenceable),
                    null_is_valid,
                    ..Demand::write(parameter.promises.dereferenceable)
                };
                let place = self.locate(&argument[0], demand)?;
                self.note_writable(&place, parameter.loan.noalias);
            }
        }
        Ok(())
    }

    /// LangRef, `byval`. It is enough for one side of the call to say so.
    fn copy_by_value(&mut self, call: &Contract, callee: &Contract, arguments: &mut [Value]) -> Step {
        for (index, argument) in arguments.iter_mut().enumerate().take(callee.fixed) {
            if let Some((size, align)) = callee.parameters[index].byval.or(call.parameters[index].byval) {
                let copy = self.allocate_here(ObjectKind::Stack, size, align, false)?;
                self.copy(&copy, &argument[0], size, true)?;
                *argument = smallvec![copy];
            }
        }
        Ok(())
    }

    fn call_defined(&mut self, call: &'a Call, symbol: SymbolId, mut arguments: Vec<Value>) -> Step {
        let callee = self.contract(symbol)?;
        let (stack_objects, scopes) = (self.state.thread.stack().len(), self.state.records.loans().scopes.len());
        self.check_arguments(callee, &mut arguments)?;
        self.copy_by_value(&call.contract, callee, &mut arguments)?;
        let forwarded = call.forwards.then(|| self.forwarded_variadic()).transpose()?;
        if call.tail {
            self.state.open_tail_scope(stack_objects);
        }
        self.open_scope(&call.contract, &mut arguments)?;
        if let Some(index) = call.contract.parameters.iter().position(|parameter| parameter.returned) {
            self.state.thread.expect_returned(arguments[index].clone());
        }
        if callee.variadic {
            let (parameters, values) = (&call.contract.parameters[callee.fixed..], &arguments[callee.fixed..]);
            let area = forwarded.map_or_else(|| self.pack_variadic(parameters, values), Ok)?;
            self.state.thread.pass_variadic(area);
        }
        self.push_frame(symbol, arguments, stack_objects, scopes)
    }

    pub(in crate::machine) fn push_frame(
        &mut self,
        symbol: SymbolId,
        mut arguments: Vec<Value>,
        stack_objects: usize,
        scopes: usize,
    ) -> Step {
        let (contract, code) = (self.contract(symbol)?, self.program.code(symbol).map_err(Stop::unsupported)?);
        let base = self.state.thread.frames().last().map_or(0, Frame::end);
        if let Some(limit) = self.state.thread.limit_on_frame(base as u32 + code.frame_size, &self.options.budget) {
            return Err(limit.into());
        }
        if contract.norecurse {
            if self.state.thread.is_running(symbol) {
                return Err(Ub::Norecurse.into());
            }
            self.state.thread.mark_running(symbol);
        }
        self.open_scope(contract, &mut arguments)?;
        if let Some(index) = contract.parameters.iter().position(|parameter| parameter.returned) {
            self.state.thread.expect_returned(arguments[index].clone());
        }
        let (stack_objects, scopes, born) = (stack_objects as u32, scopes as u32, self.state.steps);
        let frame = Frame { code, pc: 0, base: base as u32, stack_objects, scopes, born, caller: None };
        self.state.thread.registers_mut().make_room(frame.end());
        self.state.thread.push_frame(frame);
        for (register, value) in code.registers.iter().zip(arguments).take(contract.fixed) {
            self.write(*register, value)?;
        }
        Ok(())
    }

    /// LangRef, `ret`.
    pub(in crate::machine) fn leave(&mut self, value: Value) -> Step {
        let (contract, depth) = (self.contract(self.frame().code.symbol)?, self.state.thread.depth());
        if contract.result.reaches_memory() {
            // The result has to outlast the frame.
            self.state.pop_stack(self.frame().stack_objects as usize);
        }
        // An argument is still returned where an attribute of the result then makes poison of it.
        for argument in self.state.thread.expected_results().cloned().collect::<Vec<_>>() {
            self.check_returned(&argument, &value)?;
        }
        let mut value = self.check_result(contract, value)?;
        self.close_scopes(self.frame().scopes as usize, Some(&mut value))?;
        if depth == 1 {
            let value = self.normalize(value)?;
            return self.finish_first(value, Ending::Return);
        }
        self.state.pop_frame();
        let value = self.end_callback().unwrap_or(value);
        self.complete(value)
    }

    /// The outermost frame stays, so that its registers can be inspected.
    pub(in crate::machine) fn finish_first(&mut self, value: Value, ending: fn(Value) -> Ending) -> Step {
        self.state.pop_stack(0);
        let value = self.hand_back(value)?;
        self.state.ending = Some(ending(value));
        Err(Stop::Finished)
    }

    pub(in crate::machine) fn check_result(&mut self, contract: &Contract, value: Value) -> Step<Value> {
        self.ub_if(&Term::truth(contract.noreturn), Ub::Noreturn)?;
        if contract.result.ask_only_definedness() && value.iter().all(Lane::is_known) {
            return Ok(value);
        }
        self.keep_promises(value, &contract.result_shape, &contract.result, contract.null_is_valid)
    }

    /// LangRef, `returned`. Where the argument is not well defined, any result may be it.
    fn check_returned(&mut self, argument: &Value, result: &Value) -> Step {
        for (argument, result) in
            argument.iter().zip(result).filter(|(argument, result)| argument.width() == result.width())
        {
            let (varies, expected) = self.variation(&argument.bits)?;
            if !varies.is_constant() {
                self.note(Caveat::TangledUndef);
            }
            if argument.provenance.with_loan(0) != result.provenance.with_loan(0) {
                self.observe(&argument.provenance)?;
                self.observe(&result.provenance)?;
            }
            let expected = argument.scalar().with(expected).poison_if(&varies);
            self.ub_if(&attribute::breaks_returned(&expected, &result.scalar()), Ub::Returned)?;
        }
        Ok(())
    }

    /// Ends the call at the current operation with `value`.
    pub(in crate::machine) fn complete(&mut self, mut value: Value) -> Step {
        let op = self.op();
        let OpKind::Call(call) = &op.kind else { unreachable!("a caller waits at its call") };
        let label = self.take_label(&call.labels, &mut value)?;
        if let Some(context) = call.float_flags.filter(|_| !matches!(call.callee, Callee::Pure(_))) {
            self.flag_result(op, call, context, &mut value)?;
        }
        let trap_returns = self.options.semantics.trap == Trap::MayReturn
            && matches!(call.callee, Callee::Effect(_) | Callee::Assembly(_));
        self.ub_if(&Term::truth(call.contract.noreturn && !trap_returns), Ub::Noreturn)?;
        let mut value = self.keep_promises(value, &op.shape, &call.contract.result, call.null_is_valid)?;
        if self.state.open.is_result_forgotten() && self.options.forgets {
            value.iter_mut().for_each(|lane| *lane = Lane::poison(lane.width()));
        }
        self.write(op.result, value)?;
        match label.or(call.edges.as_ref().map(|edges| &edges[0])) {
            Some(edge) => self.jump(edge),
            None => {
                self.frame_mut().pc += 1;
                Ok(())
            }
        }
    }

    /// Runs a callee that has no frame, within the promise of `tail`.
    pub(in crate::machine) fn frameless<T>(
        &mut self,
        call: &Call,
        callee: impl FnOnce(&mut Self) -> Step<T>,
    ) -> Step<T> {
        let scopes = self.state.records.loans().scopes.len();
        if call.tail {
            self.state.open_tail_scope(self.state.thread.stack().len());
        }
        let result = callee(self);
        if matches!(result, Ok(_) | Err(Stop::Waits)) {
            self.close_scopes(scopes, None)?;
        }
        result
    }

    fn call_builtin(&mut self, op: &Op, call: &Call, arguments: Vec<Value>) -> Step {
        let value = match &call.callee {
            Callee::Pure(rule) => self.apply_pure(rule, &arguments)?,
            Callee::Rearrange(picks) => rearrange(picks, &arguments, &op.shape),
            Callee::Effect(effect) => self.frameless(call, |machine| machine.perform(*effect, call, &arguments))?,
            Callee::Assembly(known) => self.run_assembly(op, call, known, &arguments)?,
            Callee::DeclareScopes(_) => {
                self.declare_scopes();
                Value::new()
            }
            Callee::Direct(_) | Callee::Indirect | Callee::UnknownAssembly(_) => unreachable!("these are not built in"),
        };
        self.complete(value)
    }
}
