//! One side's function as a graph of operations, with the callees that the other side has inlined laid out in it.

mod counters;
mod initializing;
mod loops;

pub use counters::Counter;
pub use loops::Loop;
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use self::initializing::writes_all_promised;
use crate::compare::analysis::closure::is_volatile;
use crate::domain::Bits;
use crate::ir::{Function, Instruction, Operation, TailCall};
use crate::lower::{Call, Callee, Code, Contract, Edge, Op, OpKind, Program, Register, Site, Source, SymbolId};
use crate::rules::float::Context;
use crate::rules::intrinsic::Effect;

/// No more callees are laid out in a graph with so many operations.
const MAX_OPERATIONS: usize = 20_000;
const MAX_DEPTH: usize = 24;

/// An operation of the graph.
pub type Position = u32;
/// Where a side is once an exception has left its function.
pub const UNWOUND: Position = u32::MAX - 1;
/// Where AFTER is once it has had UB.
pub const UNDEFINED: Position = u32::MAX;

/// Names an operation whatever else is laid out: the calls that lead to it, and then its own number.
pub type Route = Vec<u32>;

/// The function itself, or one call's copy of a callee.
pub struct Frame<'a> {
    pub symbol: SymbolId,
    pub function: &'a Function,
    pub code: &'a Code,
    pub contract: &'a Contract,
    pub first: Position,
    first_slot: u32,
    pub call: Option<Position>,
    route: Route,
}

impl Frame<'_> {
    /// The graph's name for one of its registers.
    pub fn register(&self, register: Register) -> u32 {
        self.first_slot + register.first
    }

    pub fn owns(&self, register: u32) -> bool {
        (self.first_slot..self.first_slot + self.code.slots.len() as u32).contains(&register)
    }
}

/// Where an exception goes.
#[derive(Clone, Copy)]
pub enum Unwinding<'a> {
    /// Along the edge of the `invoke` at this position.
    Pad(Position, &'a Edge),
    Out,
    Undefined,
}

pub struct Graph<'a> {
    pub program: &'a Program,
    pub frames: Vec<Frame<'a>>,
    /// By position, its frame, and the frame that it calls.
    owners: Vec<(u32, Option<u32>)>,
    /// By position, its place in an order that has each loop in one stretch. Unreachable code has none.
    ranks: Vec<Option<u32>>,
    pub loops: Vec<Loop>,
}

/// Whether it has edges or operands that the graph does not show.
fn has_hidden_flow(function: &Function, operation: &Operation) -> bool {
    let forwards = function.variadic && operation.call().is_some_and(|call| call.tail == Some(TailCall::MustTail));
    forwards
        || matches!(operation, Operation::CallBr { .. } | Operation::CatchSwitch { .. } | Operation::CleanupPad { .. })
}

impl<'a> Graph<'a> {
    /// `enters` is asked about each call that could be laid out.
    pub fn new(
        program: &'a Program,
        function: SymbolId,
        enters: &dyn Fn(&Route, SymbolId) -> bool,
    ) -> Result<Self, String> {
        let mut graph = Self { program, frames: Vec::new(), owners: Vec::new(), ranks: Vec::new(), loops: Vec::new() };
        graph.add_frame(function, None)?;
        let mut position = 0;
        while (position as usize) < graph.owners.len() {
            if let Some(callee) = graph.enterable(position).filter(|callee| enters(&graph.route(position), *callee)) {
                graph.owners[position as usize].1 = Some(graph.frames.len() as u32);
                graph.add_frame(callee, Some(position))?;
            }
            position += 1;
        }
        (graph.ranks, graph.loops) = loops::find(&graph);
        Ok(graph)
    }

    fn add_frame(&mut self, symbol: SymbolId, call: Option<Position>) -> Result<(), String> {
        let (code, contract) = (self.program.code(symbol)?, self.program.contract(symbol)?);
        let function = self.program.function(symbol).ok_or("a function with no body")?;
        if let Some(instruction) = function.instructions().find(|own| has_hidden_flow(function, &own.operation)) {
            return Err(format!("this `{}`", instruction.operation.opcode()));
        }
        let first_slot = self.frames.last().map_or(0, |last| last.first_slot + last.code.slots.len() as u32 + 1);
        let route = call.map(|call| self.route(call)).unwrap_or_default();
        let first = self.owners.len() as Position;
        self.owners.extend(code.ops.iter().map(|_| (self.frames.len() as u32, None)));
        self.frames.push(Frame { symbol, function, code, contract, first, first_slot, call, route });
        Ok(())
    }

    /// The callee, if running its body in place is all that the call does.
    pub fn enterable(&self, position: Position) -> Option<SymbolId> {
        let call = self.call(position)?;
        let Callee::Direct(symbol) = call.callee else { return None };
        let (global, callee) = (self.program.global(symbol), self.program.contract(symbol).ok()?);
        let is_plain = |own: &Contract| !own.variadic && own.parameters.iter().all(|one| one.byval.is_none());
        let fits = call.contract.fits(callee) && call.contract.convention == callee.convention;
        let has_room = self.owners.len() < MAX_OPERATIONS && self.frame(position).route.len() < MAX_DEPTH;
        let is_ordinary = is_plain(callee) && is_plain(&call.contract) && call.bundles.is_empty();
        (global.is_defined() && !global.linkage.is_interposable() && fits && has_room && is_ordinary)
            .then_some(symbol)
            .filter(|_| call.float_flags.is_none())
            .filter(|symbol| self.program.code(*symbol).is_ok_and(|code| writes_all_promised(self.program, call, code)))
    }

    /// Those of a call that is no rule of its own, and so has them applied to its result.
    pub fn float_flags(&self, position: Position) -> Option<Context> {
        self.call(position).filter(|call| !matches!(call.callee, Callee::Pure(_)))?.float_flags
    }

    pub fn positions(&self) -> impl Iterator<Item = Position> {
        (0..).zip(&self.ranks).filter_map(|(position, rank)| rank.map(|_| position))
    }

    pub fn rank(&self, position: Position) -> u32 {
        self.ranks.get(position as usize).copied().flatten().unwrap_or(position.max(UNWOUND))
    }

    pub fn frame_number(&self, position: Position) -> u32 {
        self.owners[position as usize].0
    }

    pub fn frame(&self, position: Position) -> &Frame<'a> {
        &self.frames[self.frame_number(position) as usize]
    }

    /// The frame of a call that is laid out.
    pub fn entered(&self, position: Position) -> Option<&Frame<'a>> {
        self.owners[position as usize].1.map(|frame| &self.frames[frame as usize])
    }

    /// The calls that are laid out and lead to it, the innermost first.
    pub fn calls_around(&self, position: Position) -> impl Iterator<Item = Position> {
        std::iter::successors(self.frame(position).call, |call| self.frame(*call).call)
    }

    pub fn op(&self, position: Position) -> &'a Op {
        let frame = self.frame(position);
        &frame.code.ops[(position - frame.first) as usize]
    }

    pub fn call(&self, position: Position) -> Option<&'a Call> {
        if let OpKind::Call(call) = &self.op(position).kind { Some(call) } else { None }
    }

    pub fn instruction(&self, position: Position) -> &'a Instruction {
        let op = self.op(position);
        &self.frame(position).function.block(op.block).instructions[op.index as usize]
    }

    pub fn is_volatile(&self, position: Position) -> bool {
        is_volatile(self.program.main_module(), self.instruction(position))
    }

    /// Which copy or fill it is, if it is one that is neither volatile nor atomic.
    pub fn plain_block(&self, position: Position) -> Option<Effect> {
        let Callee::Effect(effect) = self.call(position)?.callee else { return None };
        let flag = self.op(position).operands.get(3);
        let is_plain = matches!(flag, Some(Source::Bits(flag)) if flag.width() == 1 && !flag.is_true());
        (matches!(effect, Effect::Memcpy | Effect::Memmove | Effect::Memset) && is_plain).then_some(effect)
    }

    pub fn site(&self, position: Position) -> Option<Site> {
        (position < UNWOUND)
            .then(|| Site { symbol: self.frame(position).symbol, op: position - self.frame(position).first })
    }

    pub fn route(&self, position: Position) -> Route {
        let frame = self.frame(position);
        frame.route.iter().copied().chain([position - frame.first]).collect()
    }

    pub fn target(&self, from: Position, edge: &Edge) -> Position {
        self.frame(from).first + edge.target
    }

    /// The functions that it calls and does not enter.
    pub fn callees(&self) -> impl Iterator<Item = SymbolId> {
        let calls = self.positions().filter(|position| self.entered(*position).is_none());
        calls.filter_map(
            |position| if let Callee::Direct(symbol) = self.call(position)?.callee { Some(symbol) } else { None },
        )
    }

    /// For an exception from the call or the `resume` at `position`.
    pub fn unwinding(&self, mut position: Position) -> Unwinding<'a> {
        loop {
            if let Some(call) = self.call(position) {
                let callee =
                    if let Callee::Direct(symbol) = call.callee { self.program.contract(symbol).ok() } else { None };
                if call.contract.nounwind || callee.is_some_and(|callee| callee.nounwind) {
                    return Unwinding::Undefined;
                }
                if let Some(edges) = &call.edges {
                    return Unwinding::Pad(position, &edges[1]);
                }
            }
            match self.frame(position) {
                frame if frame.contract.nounwind => return Unwinding::Undefined,
                Frame { call: Some(call), .. } => position = *call,
                _ => return Unwinding::Out,
            }
        }
    }

    /// What can be executed before any of the operations that `stops` picks.
    pub fn before_any(&self, stops: impl Fn(Position) -> bool) -> FxHashSet<Position> {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![0]);
        while let Some(position) = pending.pop() {
            if !stops(position) && seen.insert(position) {
                pending.extend(self.successors(position));
            }
        }
        seen
    }

    fn after_call(&self, position: Position) -> Position {
        let edges = self.call(position).and_then(|call| call.edges.as_ref());
        edges.map_or(position + 1, |edges| self.target(position, &edges[0]))
    }

    fn successors(&self, position: Position) -> SmallVec<[Position; 2]> {
        let pad = || match self.unwinding(position) {
            Unwinding::Pad(from, edge) => Some(self.target(from, edge)),
            Unwinding::Out | Unwinding::Undefined => None,
        };
        let op = self.op(position);
        match (&op.kind, self.entered(position)) {
            (_, Some(callee)) => smallvec![callee.first],
            (OpKind::Call(call), _) => {
                let may_unwind =
                    matches!(call.callee, Callee::Direct(_) | Callee::Indirect | Callee::UnknownAssembly(_));
                std::iter::once(self.after_call(position)).chain(pad().filter(|_| may_unwind)).collect()
            }
            (OpKind::Return, _) => self.frame(position).call.map(|call| self.after_call(call)).into_iter().collect(),
            (OpKind::Resume, _) => pad().into_iter().collect(),
            (OpKind::Unreachable | OpKind::Unsupported(_), _) => SmallVec::new(),
            _ if op.edges().next().is_none() => smallvec![position + 1],
            _ => {
                let mut seen = FxHashSet::default();
                op.edges().map(|edge| self.target(position, edge)).filter(|target| seen.insert(*target)).collect()
            }
        }
    }
}
