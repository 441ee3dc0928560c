//! What both sides have to do alike: calls, volatile and atomic accesses, and the intrinsics that touch memory.
//!
//! The operands and the memory have to refine. What comes back is then the same unknown value and memory for both.

use std::rc::Rc;

use super::Simulation;
use super::failure::{Obstacle, Proving, Remedy, unsupported};
use super::graph::{Graph, Position, Unwinding};
use super::memory::history::{Change, Clobber, Moment, Write};
use super::memory::place::Place;
use super::reasoner::Effort;
use super::state::State;
use super::substitution::{Substitution, is_allocation, library_function};
use super::values::{Data, Datum};
use crate::compare::pair::Side;
use crate::domain::{Bits, Term};
use crate::host;
use crate::ir::{Access as Mode, Captures, Constant, Marker, MemoryEffects, Operation};
use crate::lower::{Callee, Contract, LaneType, OpKind, Shape};
use crate::syntax::{print_constant, print_type};

/// The callee, the arguments, and the memory if it is read.
pub type PureCall = (String, Vec<Data>, Option<Moment>);

/// What BEFORE's attributes say of an event: those of the call, and those of the callee.
struct Limits<'a> {
    contracts: Vec<&'a Contract>,
    /// Whether it is a copy or a fill, which writes through its first operand and does nothing else.
    is_block: bool,
    /// A volatile intrinsic may change more than its attributes say.
    is_volatile: bool,
}

impl<'a> Limits<'a> {
    fn of(graph: &Graph<'a>, position: Position) -> Self {
        let call = graph.call(position);
        let callee = call.and_then(|call| match call.callee {
            Callee::Direct(symbol) => graph.program.contract(symbol).ok().filter(|callee| call.contract.fits(callee)),
            _ => None,
        });
        let (is_block, is_volatile) = (graph.plain_block(position).is_some(), graph.is_volatile(position));
        Self { contracts: call.map(|call| &call.contract).into_iter().chain(callee).collect(), is_block, is_volatile }
    }

    fn any(&self, promise: fn(&Contract) -> bool) -> bool {
        self.contracts.iter().any(|contract| promise(contract))
    }

    fn memory(&self) -> MemoryEffects {
        let binding = self.contracts.iter().filter(|_| !self.is_volatile);
        binding.fold(MemoryEffects::ANY, |memory, contract| memory.intersection(contract.memory))
    }

    fn is_pure(&self) -> bool {
        self.any(|own| own.willreturn)
            && self.any(|own| own.nounwind)
            && !self.memory().anywhere().contains(Mode::WRITE)
    }

    fn loans(&self, index: usize) -> impl Iterator<Item = &crate::lower::LoanTerms> {
        self.contracts.iter().filter_map(move |contract| Some(&*contract.parameters.get(index)?.loan))
    }

    fn may_write(&self, index: usize) -> bool {
        match self.is_block {
            true => index == 0,
            false if self.is_volatile => true,
            false => {
                self.memory().argument.contains(Mode::WRITE)
                    && self.loans(index).all(|loan| loan.access.contains(Mode::WRITE))
            }
        }
    }

    fn may_capture(&self, index: usize) -> bool {
        !self.is_block
            && self.loans(index).all(|loan| (loan.captures | loan.captures_by_return).intersects(Captures::PROVENANCE))
    }
}

/// All that an event is, but for its operands and its attributes.
fn signature(graph: &Graph, position: Position) -> String {
    let (module, instruction) = (graph.program.main_module(), graph.instruction(position));
    let types = instruction.operation.operands().into_iter().map(|operand| operand.ty).chain([instruction.ty]);
    let types: Vec<String> = types.map(|ty| print_type(module, ty)).collect();
    let what = match &instruction.operation {
        Operation::Call(call) | Operation::Invoke { call, .. } => {
            let is_named = !graph.call(position).is_some_and(|call| matches!(call.callee, Callee::Indirect));
            let name = if is_named { print_constant(module, &call.callee) } else { String::new() };
            let (ty, flags) = (print_type(module, call.signature), graph.float_flags(position));
            return format!("{name} {ty} {:?} {flags:?} {types:?}", call.convention);
        }
        Operation::Load { access, .. } | Operation::Store { access, .. } => format!("{access:?}"),
        Operation::AtomicRmw { op, access, .. } => format!("{op:?} {access:?}"),
        Operation::CmpXchg { access, failure, weak, .. } => format!("{access:?} {failure:?} {weak}"),
        Operation::Fence { ordering, scope } => format!("{ordering:?} {scope:?}"),
        _ => String::new(),
    };
    format!("{} {what} {types:?}", instruction.operation.opcode())
}

/// The clauses that decide where an exception from this call lands, and whether any that they do not name does.
fn clauses(graph: &Graph, mut position: Position) -> (Vec<(bool, String)>, bool) {
    let (mut all, mut is_cleanup) = (Vec::new(), false);
    while let Unwinding::Pad(invoke, edge) = graph.unwinding(position) {
        let frame = graph.frame(invoke);
        for instruction in &frame.function.block(edge.block).instructions {
            if let Operation::LandingPad { cleanup, clauses } = &instruction.operation {
                for clause in clauses {
                    let clause = (clause.filter, print_constant(graph.program.main_module(), &clause.value));
                    let takes_all =
                        !clause.0 && clause.1.ends_with("null") || clause.0 && clause.1.ends_with("zeroinitializer");
                    all.extend((!all.contains(&clause)).then_some(clause));
                    if takes_all {
                        return (all, true);
                    }
                }
                is_cleanup |= cleanup;
            }
        }
        let Some(call) = frame.call else { break };
        position = call;
    }
    let lands_always = is_cleanup || all.is_empty();
    (all, lands_always)
}

impl Simulation<'_> {
    pub fn are_same_event(&self, state: &State) -> bool {
        let [old, new] = Side::BOTH.map(|side| signature(&self.graphs[side as usize], state[side].at.position));
        old == new || self.substitution(state).is_some_and(|own| own.renamed(&old) == new)
    }

    fn substitution(&self, state: &State) -> Option<Substitution> {
        let [old, new] = Side::BOTH.map(|side| (&self.graphs[side as usize], state[side].at.position));
        Substitution::between(old, new)
    }

    /// The change of plan that executes the callee at which BEFORE waits.
    pub fn entering(&self, state: &State) -> Option<Remedy> {
        let position = state[Side::Before].at.position;
        self.graphs[0].enterable(position).map(|_| Remedy::Enter(self.graphs[0].route(position)))
    }

    /// Whether AFTER has fewer calls to that callee, as it has once it has inlined one.
    pub fn is_called_less(&self, state: &State) -> bool {
        let callee = self.graphs[0]
            .enterable(state[Side::Before].at.position)
            .map(|symbol| &self.graphs[0].program.global(symbol).name);
        let [old, new] = self
            .graphs
            .each_ref()
            .map(|graph| graph.callees().filter(|own| Some(&graph.program.global(*own).name) == callee).count());
        new < old
    }

    pub fn is_pure(&self, state: &State, side: Side) -> bool {
        let (graph, position) = (&self.graphs[side as usize], state[side].at.position);
        // A body may make choices, and so give another result each time. So may fast-math flags.
        let is_declared =
            |callee: &Callee| matches!(callee, Callee::Direct(symbol) if !graph.program.global(*symbol).is_defined());
        let is_convergent = graph.instruction(position).operation.call().is_some_and(|call| {
            let callee = call.callee.as_global().and_then(|callee| graph.program.main_module().function(callee));
            call.attributes.has(Marker::Convergent) || callee.is_some_and(|own| own.attributes.has(Marker::Convergent))
        });
        graph.call(position).is_some_and(|call| is_declared(&call.callee))
            && !is_convergent
            && graph.float_flags(position).is_none()
            && Limits::of(graph, position).is_pure()
    }

    /// The operands, under the promises of the call. Those of AFTER's callee are for that to answer for.
    fn event_operands(&mut self, state: &mut State, side: Side) -> Proving<Vec<Data>> {
        let (graph, position) = (&self.graphs[side as usize], state[side].at.position);
        if let Some(call) = graph.instruction(position).operation.call() {
            let callee = call.callee.as_global().and_then(|callee| graph.program.main_module().function(callee));
            let returns_twice = call.attributes.has(Marker::ReturnsTwice)
                || callee.is_some_and(|own| own.attributes.has(Marker::ReturnsTwice));
            let has_metadata = call
                .arguments
                .iter()
                .any(|own| matches!(own.operand.as_constant(), Some(Constant::Metadata(_) | Constant::Label(_))));
            if returns_twice || has_metadata || !call.bundles.is_empty() {
                return Err(unsupported("a call that returns twice, or has a bundle or metadata for an operand"));
            }
        }
        let mut operands = self.operands(state, side, &graph.op(position).operands)?;
        for contract in Limits::of(graph, position).contracts.into_iter().take(if side == Side::Before { 2 } else { 1 })
        {
            operands = self.pass(state, side, operands, contract)?;
        }
        if let Some(name) = library_function((graph, position)).filter(|_| side == Side::Before) {
            self.assume_accesses(state, name, &mut operands)?;
        }
        Ok(operands)
    }

    /// It is UB to pass a library function a pointer without the bytes that it is sure to access.
    fn assume_accesses(&mut self, state: &mut State, name: &str, operands: &mut [Data]) -> Proving {
        let number = |index: usize| operands.get(index)?.first().filter(|own| own.poison.is_false())?.bits.as_u64();
        for (index, size) in host::certain_accesses(name, &number) {
            if let Some([pointer]) = operands.get_mut(index).map(|operand| &mut operand[..]) {
                *pointer = self.define(state, Side::Before, pointer);
                self.reach(state, Side::Before, pointer, (size, 1), Mode::empty(), None)?;
            }
        }
        Ok(())
    }

    /// What BEFORE's event gives, as far as its callee promises.
    fn answer(&mut self, state: &mut State, limits: &Limits, shape: &Shape, value: Data) -> Proving<Data> {
        if let ([pointer], true) = (&value[..], limits.any(|own| own.result.fresh)) {
            self.objects.fresh.insert(self.names.witness_of(&pointer.object));
        }
        limits
            .contracts
            .get(1)
            .map_or(Ok(value.clone()), |callee| self.promise(state, Side::Before, value, shape, &callee.result))
    }

    /// A call that only gives a value is a function of its arguments and of memory. AFTER may make it if BEFORE does.
    pub fn call_alone(&mut self, state: &mut State, side: Side) -> Proving {
        let (graph, position) = (&self.graphs[side as usize], state[side].at.position);
        let (limits, shape) = (Limits::of(graph, position), &graph.op(position).shape);
        if side == Side::After {
            self.check_call(None, position)?;
        }
        let operands = self.event_operands(state, side)?;
        operands.iter().try_for_each(|operand| self.publish(state, operand))?;
        let moment = limits.memory().anywhere().contains(Mode::READ).then(|| self.present(state, side));
        let key =
            (signature(graph, position), operands.iter().map(|own| self.objects.plain_data(own)).collect(), moment);
        let (value, is_made) = self.pure_result(key, side, shape);
        self.require(state, side, &is_made);
        let value = limits
            .contracts
            .get(1)
            .map_or(Ok(value.clone()), |callee| self.promise(state, side, value, shape, &callee.result))?;
        self.complete(state, side, value)
    }

    /// The result of a call that only gives one, and the condition that BEFORE makes it.
    ///
    /// Undef in its arguments or in memory chooses anew for each call of AFTER. BEFORE may choose as the last one did.
    fn pure_result(&mut self, call: PureCall, side: Side, shape: &Shape) -> (Data, Term) {
        let (_, arguments, memory) = &call;
        let may_vary = memory.is_some() || arguments.iter().flatten().any(Datum::is_set);
        if side == Side::After && may_vary || !self.pure_calls.contains_key(&call) {
            let made = (self.unknown_value(shape, true, true), self.names.fresh(1));
            self.pure_calls.insert(call.clone(), made);
        }
        self.pure_calls[&call].clone()
    }

    /// Both sides are at the same event. It gives the states in which that returns and unwinds.
    pub fn happen(&mut self, state: &mut State) -> Proving<Vec<State>> {
        let positions = Side::BOTH.map(|side| state[side].at.position);
        let (limits, op) = (Limits::of(&self.graphs[0], positions[0]), self.graphs[0].op(positions[0]));
        let (lent, new) = (self.event_operands(state, Side::Before)?, self.event_operands(state, Side::After)?);
        let [old, new]: [Vec<Data>; 2] =
            [&lent, &new].map(|all| all.iter().map(|own| self.objects.plain_data(own)).collect());
        if state.facts.is_contradictory {
            return Ok(Vec::new());
        }
        if let Some(remedy) = old.iter().zip(&new).find_map(|(old, new)| self.pairing_of(old, new)) {
            return Err(Obstacle::Locals.unless(Some(remedy)));
        }
        let (mut passed, mut written) = (Vec::new(), Vec::new());
        for (index, (old, new)) in old.iter().zip(&new).enumerate() {
            old.iter().chain(new).try_for_each(|lane| self.require_shared(&lane.object))?;
            if !self.allows(state, old, new, Effort::Full) {
                return Obstacle::Argument(index).into();
            }
            // Where BEFORE passes poison, AFTER may pass any pointer.
            for pointer in old.iter().chain(new).filter(|lane| !lane.object.is_false()) {
                passed.extend(self.objects.origins(&pointer.object).iter().cloned());
                written.extend(limits.may_write(index).then(|| pointer.object.clone()));
                if limits.may_capture(index) {
                    self.publish(state, std::slice::from_ref(pointer))?;
                }
            }
        }
        for (index, operand) in lent.iter().enumerate() {
            operand.iter().filter(|_| limits.may_capture(index)).for_each(|lane| self.capture_loans(state, lane));
        }
        let objects: Vec<Term> = lent.iter().flatten().map(|lane| lane.object.clone()).collect();
        let stays_within = limits.is_block || limits.memory().other.is_empty() && limits.memory().errno.is_empty();
        let (tags, substitution) =
            (self.check_event(state, &passed, &objects, stays_within)?, self.substitution(state));
        if substitution == Some(Substitution::CopyForMove)
            && self.objects.may_meet((&new[0][0].object, &state.captured), (&new[1][0].object, &state.captured))
        {
            return Obstacle::Undefined.into();
        }
        let captured = state.captured.clone();
        let is_hidden = |this: &Self, write: &Write| {
            let object = &write.place.object;
            this.objects.local(object).is_some() && !captured.contains(object) && !passed.contains(object)
        };
        self.settle(state, &is_hidden)?;
        self.require_lives(state, None, &passed);
        match limits.is_block || limits.is_pure() {
            true => self.pay(state, Effort::Light),
            false => self.pay_all(state)?,
        }

        let memory = limits.memory();
        let moment = memory.anywhere().contains(Mode::READ).then_some(state.memory);
        if memory.anywhere().contains(Mode::WRITE) {
            let size = old
                .get(2)
                .and_then(|size| size.first()?.bits.as_u64())
                .filter(|size| limits.is_block && size >> 48 == 0);
            let within = size.map(|size| Place::new(&self.names.witness(&old[0][0]), size));
            // An allocator leaves the objects that there are alone.
            let allocates = [0, 1].into_iter().all(|side| is_allocation((&self.graphs[side], positions[side])));
            let is_everywhere = !limits.is_block && !allocates && memory.other.contains(Mode::WRITE);
            let has_errno = !limits.is_block && memory.errno.contains(Mode::WRITE);
            let clobber = Clobber { is_everywhere, has_errno, passed: written, within, tags, captured };
            state.memory = self.history.add(Change::Event(state.memory, Rc::new(clobber)), self.names.clock);
            if !limits.is_block && !allocates {
                state.log.clear();
            }
        }
        let mut next = Vec::from_iter(if substitution.is_some() { None } else { self.throw(state)? });
        if !limits.any(|own| own.noreturn) {
            // The flags, which both sides have, may make poison or another value of what the callee has promised.
            let has_flags = self.graphs[0].float_flags(positions[0]).is_some();
            let is_open = has_flags || !limits.any(|own| own.result.needs_defined());
            let mut value = self.unknown_value(&op.shape, is_open, is_open);
            if self.is_pure(state, Side::Before) {
                let call = (signature(&self.graphs[0], positions[0]), old, moment);
                let (known, is_made) = self.pure_result(call, Side::After, &op.shape);
                value = known;
                state.facts.add(&is_made);
            }
            let value = if has_flags { value } else { self.answer(state, &limits, &op.shape, value)? };
            self.complete(state, Side::Before, value.clone())?;
            let value = if substitution == Some(Substitution::EqualityForOrder) { self.as_zero(value) } else { value };
            self.complete(state, Side::After, value)?;
            next.push(std::mem::take(state));
        }
        Ok(next)
    }

    /// Any number that is zero just where this one is.
    fn as_zero(&mut self, mut value: Data) -> Data {
        for lane in &mut value {
            let other = self.names.fresh(lane.bits.width());
            lane.bits = lane.bits.is_zero().or(&other.is_zero()).select(&lane.bits, &other);
        }
        value
    }

    /// The state in which the call that both sides are at has unwound, unless that is UB or ends both alike.
    fn throw(&mut self, state: &State) -> Proving<Option<State>> {
        let positions = Side::BOTH.map(|side| state[side].at.position);
        let OpKind::Call(call) = &self.graphs[0].op(positions[0]).kind else { return Ok(None) };
        let ways = [0, 1].map(|side| self.graphs[side].unwinding(positions[side]));
        let has_pending = state
            .halves
            .iter()
            .flat_map(|half| &half.pending)
            .any(|own| self.objects.local(&own.place.object).is_none());
        match ways {
            _ if !matches!(call.callee, Callee::Direct(_) | Callee::Indirect | Callee::UnknownAssembly(_)) => {
                return Ok(None);
            }
            [Unwinding::Undefined, _] => return Ok(None),
            [Unwinding::Out, Unwinding::Out] if !has_pending => return Ok(None),
            [_, Unwinding::Undefined] => {}
            _ if clauses(&self.graphs[0], positions[0]) != clauses(&self.graphs[1], positions[1]) => {
                return Obstacle::Exception.into();
            }
            _ => {}
        }
        let shape =
            Shape { lanes: [LaneType::pointer(64), LaneType::int(32)].into_iter().collect(), ..Shape::default() };
        let (mut state, exception): (State, Data) = (state.clone(), self.unknown_value(&shape, false, false));
        Side::BOTH.into_iter().try_for_each(|side| self.unwind(&mut state, side, exception.clone()))?;
        Ok(Some(state))
    }
}
