//! What can be settled about a call or a return before it is executed.

use std::sync::atomic::AtomicU32;

use smallvec::smallvec;

use super::blocks::spares_frame;
use super::builder::{Builder, Label, Operand};
use super::call::{ANY, QUICK_ARGUMENTS, call_barely, call_directly, call_indirectly, leave, leave_barely};
use super::cursor::{Cursor, Position};
use super::gist::Gist;
use super::guard::Guards;
use super::handler::{Handler, decline, require};
use super::instruction::{Detail, Local};
use crate::domain::Bits;
use crate::ir::MemoryEffects;
use crate::lower::{self, Call, Contract, Edge, LaneKind, LoanTerms, Op, Source, SymbolId};
use crate::machine::Machine;
use crate::machine::attributes::loans::loan_terms;

/// What one side of a call promises of its arguments and of memory.
pub struct Entrance {
    pub guards: Guards,
    /// The scope that it opens, with the lanes that are lent.
    pub scope: Option<(MemoryEffects, bool)>,
    pub loans: Vec<(usize, LoanTerms)>,
    /// The lane that is `returned`, with its width.
    pub returned: Option<(usize, u32)>,
    /// The lanes that are `byval`, each with its size and alignment.
    pub copies: Vec<(usize, (u64, u64))>,
    pub norecurse: bool,
}

/// The instruction's slots are the result, the start of the callee's frame, and then the first arguments or the callee.
pub struct CallPlan {
    /// Each argument's slot in the callee's frame, and where it comes from.
    pub moves: Vec<[Local; 2]>,
    pub entrance: Entrance,
    pub result: Guards,
    /// Then the instructions before it have tested all but whether the arguments are defined.
    pub is_direct: bool,
    pub is_tail: bool,
    /// Whether the call can end without the general path.
    pub resumes: bool,
    /// For an indirect call, some symbol that it was seen to fit, or else the largest number.
    pub fitted: AtomicU32,
}

impl Entrance {
    /// `is_kept` tells the terms of a parameter that need no watching, and `keeps_scope` says that of the other promises.
    fn of(contract: &Contract, keeps_scope: bool, is_kept: impl Fn(usize, &LoanTerms) -> bool) -> Option<Self> {
        let is_uniform = keeps_scope || !contract.memory.sets_arguments_apart();
        let is_watched = |index, terms: &LoanTerms| !is_uniform || *terms != LoanTerms::NONE && !is_kept(index, terms);
        let (mut loans, mut returned, mut copies, mut first) = (Vec::new(), None, Vec::new(), 0);
        for (index, parameter) in contract.parameters.iter().enumerate() {
            let lanes = &parameter.shape.lanes;
            if let Some(terms) = loan_terms(contract, index).filter(|terms| is_watched(index, terms)) {
                for (lane, ty) in
                    (first..).zip(lanes).filter(|(_, ty)| matches!(ty.kind, LaneKind::Pointer(_) | LaneKind::Byte))
                {
                    require(ty.width == 64)?;
                    loans.push((lane, terms.clone()));
                }
            }
            if parameter.returned && returned.is_none() {
                returned = Some((first, lanes.first().filter(|ty| lanes.len() == 1 && ty.width <= 64)?.width));
            }
            if let Some(copy) = parameter.byval {
                copies.push((first, require(parameter.shape.size == 8).map(|()| copy)?));
            }
            first += lanes.len();
        }
        let scope = match keeps_scope {
            true => (!loans.is_empty()).then_some((MemoryEffects::ANY, false)),
            false => contract.restricts_memory.then_some((contract.memory, contract.nofree)),
        };
        Some(Self {
            guards: Guards::of_arguments(contract)?,
            scope,
            loans,
            returned,
            copies,
            norecurse: contract.norecurse,
        })
    }

    /// Whether arguments that pass their guards are passed just as they are.
    pub fn is_simple(&self) -> bool {
        self.loans.is_empty() && self.returned.is_none() && self.copies.is_empty()
    }
}

/// Whether it promises nothing of the memory that a program can access, but through the terms of its parameters.
pub fn allows_all(contract: &Contract) -> bool {
    !contract.nofree && contract.memory.throughout().is_all()
}

pub fn passes(call: &Contract, callee: &Contract) -> bool {
    call.convention == callee.convention && !callee.variadic && call.fits(callee)
}

/// Whether its moves cannot decline, as they may not once the callee has returned.
pub fn always_moves(edge: &Edge) -> bool {
    edge.moves.len() <= 64
        && edge.moves.iter().all(|(register, source)| match source {
            Source::Register(_) => register.count <= 4,
            Source::Bits(bits) => bits.width() <= 64,
            _ => false,
        })
}

impl Builder<'_> {
    /// That of a function with a body.
    pub fn entrance(&self, function: SymbolId) -> Option<Entrance> {
        let contract = self.program.contract(function).ok().filter(|_| self.program.global(function).is_defined())?;
        match self.is_plain().then(|| self.program.conduct(function)).flatten() {
            Some(own) => {
                Entrance::of(contract, own.keeps_scope(contract), |index, terms| own.keeps_terms(index, terms))
            }
            None => Entrance::of(contract, self.is_plain() && allows_all(contract), |_, _| false),
        }
    }

    /// What a call site adds to the promises of its callee.
    fn own_entrance(&self, call: &Call) -> Option<Entrance> {
        let callee =
            if let lower::Callee::Direct(symbol) = call.callee { self.program.contract(symbol).ok() } else { None };
        let is_repeated = |index, terms: &LoanTerms| {
            callee.and_then(|callee| loan_terms(callee, index)).is_some_and(|own| self.is_plain() && own.implies(terms))
        };
        Entrance::of(&call.contract, self.is_plain() && allows_all(&call.contract), is_repeated)
    }

    pub fn call(&mut self, op: &Op, call: &Call) -> Option<()> {
        let mut entrance = self.own_entrance(call).filter(|_| call.callees.is_none())?;
        let mut result = Guards::of_value(&op.shape, &call.contract.result)?;
        let frame = self.scratch(call.contract.parameters.iter().map(|parameter| parameter.shape.lanes.len()).sum());
        let (arguments, target) = op.operands.split_at(call.contract.parameters.len());
        let mut moves = Vec::new();
        for argument in arguments {
            for lane in self.lanes(argument)? {
                let slot = frame.plus(moves.len());
                if !matches!(lane, Operand::Slot(_)) {
                    self.put(slot, lane);
                }
                moves.push([slot, if let Operand::Slot(source) = lane { source } else { slot }]);
            }
        }
        require(entrance.copies.is_empty() || self.handles_memory() && self.code.scopes.row_number(self.op).is_none())?;
        // The general path may have a caveat to note of the arguments, and only a plain run has no use for one.
        require(call.float_flags.is_none() || self.is_plain())?;
        let result_slot = Local::first_of(op.result);
        let instruction = if let lower::Callee::Direct(symbol) = call.callee {
            let callee = self.program.contract(symbol).ok().filter(|callee| passes(&call.contract, callee))?;
            if Guards::of_value(&callee.result_shape, &callee.result)? == result {
                result = Guards::default();
            }
            let mut callee = self.entrance(symbol)?;
            if callee.guards == entrance.guards {
                entrance.guards = Guards::default();
            }
            let lanes: Vec<_> = moves.iter().map(|[_, source]| Operand::Slot(*source)).collect();
            self.guard_ahead(&mut entrance.guards, &lanes);
            self.guard_ahead(&mut callee.guards, &lanes);
            let is_quick = entrance.is_simple()
                && entrance.scope.is_none()
                && callee.is_simple()
                && moves.len() <= QUICK_ARGUMENTS;
            let handlers: [Handler; _] = match call.tail && self.has_objects || callee.scope.is_some() {
                true => {
                    [call_directly::<0>, call_directly::<1>, call_directly::<2>, call_directly::<3>, call_directly::<4>]
                }
                false => [call_barely::<0>, call_barely::<1>, call_barely::<2>, call_barely::<3>, call_barely::<4>],
            };
            let sources = moves.iter().take(QUICK_ARGUMENTS).map(|[_, source]| *source);
            let slots: Vec<Local> = [result_slot, frame].into_iter().chain(sources).collect();
            let instruction = self.emit(if is_quick { handlers[moves.len()] } else { call_directly::<ANY> }, &slots);
            instruction.does(Gist::DirectCall { is_quick }).global.symbol = symbol;
            instruction
        } else {
            let slots = [result_slot, frame, self.slot_of(target.first()?)?];
            self.emit(call_indirectly, &slots).does(Gist::IndirectCall)
        };
        let normal = call.edges.as_ref().map(|edges| &edges[0]);
        let resumes = !call.contract.noreturn && call.float_flags.is_none() && normal.is_none_or(always_moves);
        instruction.takes_any_result = result.others.is_empty();
        let plan = CallPlan {
            moves,
            entrance,
            result,
            is_direct: target.is_empty(),
            is_tail: call.tail,
            resumes,
            fitted: u32::MAX.into(),
        };
        instruction.detail = Detail::Call(Box::new(plan));
        let index = self.instructions.len() - 1;
        match normal {
            Some(edge) => self.link_edge(index, 0, edge),
            None => self.link(index, 0, Label::Op(self.op + 1)),
        }
        Some(())
    }

    /// For a direct call that the general path makes, such as one to the library: spares it testing the arguments.
    pub fn check_call(&mut self, op: &Op, call: &Call) -> Option<()> {
        let lower::Callee::Direct(symbol) = call.callee else { return None };
        let callee = self.program.contract(symbol).ok().filter(|callee| call.contract.fits(callee))?;
        let arguments = op.operands.iter().map(|argument| self.lanes(argument)).collect::<Option<Vec<_>>>()?;
        let lanes: Vec<Operand> = arguments.into_iter().flatten().collect();
        self.guard_arguments(&call.contract, callee, &lanes)?;
        self.emit(decline, &[]).detail = Detail::Checked;
        Some(())
    }

    pub fn guard_arguments(&mut self, call: &Contract, callee: &Contract, lanes: &[Operand]) -> Option<()> {
        let (own, declared) = (Guards::of_arguments(call)?, Guards::of_arguments(callee)?);
        if declared != own {
            self.guard(declared, lanes);
        }
        self.guard(own, lanes);
        Some(())
    }

    pub fn leave(&mut self, op: &Op) -> Option<()> {
        require(!self.contract.noreturn)?;
        let lanes = op.operands.first().map_or(Some(smallvec![]), |value| self.lanes(value))?;
        self.guard(Guards::of_value(&self.contract.result_shape, &self.contract.result)?, &lanes);
        if self.contract.result.fresh {
            self.emit(quick!(|machine, at| require(machine.world.is_none())), &[]);
        }
        let first = self.slots(&lanes);
        for lane in (0..lanes.len()).filter(|_| self.contract.result.reaches_memory()) {
            self.emit(spares_frame, &[first.plus(lane); 2]).with_body(spares_frame::body);
        }
        let handlers: [Handler; _] =
            if self.has_objects { [leave::<0>, leave::<1>] } else { [leave_barely::<0>, leave_barely::<1>] };
        let handler = handlers.get(lanes.len()).copied().unwrap_or(leave::<ANY>);
        let is_bare = !self.has_objects && lanes.len() <= 1 && self.code.scopes.members == 0;
        let gist = if is_bare { Gist::BareReturn { norecurse: self.contract.norecurse } } else { Gist::Return };
        let symbol = self.code.symbol;
        let instruction = self.emit(handler, &[first]).does(gist);
        (instruction.global.symbol, instruction.detail) = (symbol, Detail::Lanes(lanes.len()));
        Some(())
    }
}
