//! The promises about memory that a function's code cannot break, so that a call need not watch them.
//!
//! Most were inferred from that code. A callee is taken at its word, since it is held to that when it is called.

use super::call_plan::allows_all;
use crate::ir::{Access as Mode, Captures, MemoryEffects};
use crate::lower::{
    Call, Callee, Code, Computation, Contract, LaneKind, LoanTerms, Op, OpKind, Program, Register, Source, SymbolId,
};
use crate::machine::is_constant;
use crate::rules::intrinsic::Effect;

/// Library functions that only read through their arguments, and keep none.
const READERS: [&str; 5] = ["memcmp", "bcmp", "strlen", "strcmp", "strncmp"];

/// What a pointer may be based on, with a bit for each parameter. One with none is null, or the function's own.
type Origins = u64;
const ERRNO: Origins = 1 << 61;
const GLOBAL: Origins = 1 << 62;
/// Anything, even a parameter that has been through memory.
const UNKNOWN: Origins = 1 << 63;
const MAX_PARAMETERS: usize = ERRNO.ilog2() as usize;

/// What the code may do, and through which pointers.
pub struct Conduct {
    reads: Origins,
    writes: Origins,
    frees: Origins,
    /// It goes where it is not followed.
    leaks: Origins,
    lends: Origins,
    returns: Origins,
    /// What a callee may do through a pointer from `inttoptr`.
    by_address: Mode,
}

impl Conduct {
    /// Nothing, if it is not worth working out.
    pub fn of(program: &Program, symbol: SymbolId) -> Option<Self> {
        let contract = program.contract(symbol).ok().filter(|own| own.parameters.len() <= MAX_PARAMETERS)?;
        let is_simple = |terms: &LoanTerms| *terms != LoanTerms::NONE && !terms.changes_memory();
        let has_simple_terms = contract.parameters.iter().any(|parameter| is_simple(&parameter.loan));
        if !has_simple_terms && allows_all(contract) {
            return None;
        }
        let code = program.code(symbol).ok()?;
        let flow = Flow::of(program, code, contract);
        let mut conduct =
            Self { reads: 0, writes: 0, frees: 0, leaks: 0, lends: 0, returns: 0, by_address: Mode::empty() };
        code.ops.iter().for_each(|op| conduct.add(op, &flow));
        // An argument takes no loan either once its object is long dead.
        if conduct.frees != 0 {
            conduct.access(UNKNOWN, conduct.by_address, false);
        }
        // A callee may break its word and keep a pointer. To access memory through that is UB, but to free it is not.
        if (conduct.frees | conduct.returns) & UNKNOWN != 0 {
            conduct.leaks |= conduct.lends;
        }
        Some(conduct)
    }

    /// LangRef, `memory(...)` and `nofree`.
    pub fn keeps_scope(&self, contract: &Contract) -> bool {
        let MemoryEffects { argument, other, errno, .. } = contract.memory;
        argument.contains(self.mode(!(GLOBAL | ERRNO)))
            && other.contains(self.mode(GLOBAL | UNKNOWN))
            && errno.contains(self.mode(ERRNO | UNKNOWN))
            && (argument | other & errno).contains(self.by_address)
            && (!contract.nofree || self.frees == 0)
    }

    pub fn keeps_terms(&self, parameter: usize, terms: &LoanTerms) -> bool {
        let own = 1 << parameter;
        !terms.changes_memory()
            && (!terms.noalias || !self.may_conflict(own))
            && terms.access.contains(self.mode(own))
            && self.leaks & own == 0
            && (!terms.nofree || self.frees & own == 0)
            && (terms.captures_by_return.is_all() || self.returns & own == 0)
    }

    /// LangRef, `noalias`: whether there may be an access through the parameter and one around it, of which one writes.
    fn may_conflict(&self, own: Origins) -> bool {
        let (through, around) = (self.mode(own), self.mode(!own) | self.by_address);
        !through.is_empty() && !around.is_empty() && (through | around).contains(Mode::WRITE)
    }

    fn mode(&self, origins: Origins) -> Mode {
        let when = |set: Origins, mode| if set & origins == 0 { Mode::empty() } else { mode };
        when(self.reads, Mode::READ) | when(self.writes, Mode::WRITE)
    }

    fn access(&mut self, origins: Origins, mode: Mode, may_free: bool) {
        self.reads |= if mode.contains(Mode::READ) { origins } else { 0 };
        self.writes |= if mode.contains(Mode::WRITE) { origins } else { 0 };
        self.frees |= if mode.contains(Mode::WRITE) && may_free { origins } else { 0 };
    }

    fn add(&mut self, op: &Op, flow: &Flow) {
        use Computation::{CompareAddresses, ComparePointers};
        let operand = |index: usize| flow.origins(&op.operands[index]);
        let all = || op.operands.iter().fold(0, |all, source| all | flow.origins(source));
        match &op.kind {
            _ if is_followed(op) => {}
            OpKind::Compute(ComparePointers(_) | CompareAddresses(..)) | OpKind::Alloca { .. } => {}
            OpKind::Jump(_) | OpKind::Branch(_) | OpKind::Switch { .. } | OpKind::Unreachable => {}
            OpKind::Compute(_) => self.leaks |= all(),
            OpKind::Load(_) => self.access(operand(0), Mode::READ, false),
            OpKind::Store(_) => {
                self.leaks |= operand(0);
                self.access(operand(1), Mode::WRITE, false);
            }
            OpKind::Return => self.returns |= all(),
            OpKind::Call(call) if self.add_call(op, call, flow).is_some() => {}
            _ => {
                self.leaks |= all();
                self.access(UNKNOWN, Mode::all(), true);
            }
        }
    }

    /// Nothing, if it may do anything.
    fn add_call(&mut self, op: &Op, call: &Call, flow: &Flow) -> Option<()> {
        let operand = |index: usize| flow.origins(&op.operands[index]);
        match call.callee {
            Callee::Pure(ref rule) if rule.pointers.is_empty() => {}
            Callee::DeclareScopes(_) => {}
            Callee::Effect(Effect::LifetimeStart | Effect::LifetimeEnd | Effect::Assume | Effect::Nothing) => {}
            Callee::Effect(Effect::Memset) => self.access(operand(0), Mode::WRITE, false),
            Callee::Effect(Effect::Memcpy | Effect::Memmove) => {
                self.access(operand(0), Mode::WRITE, false);
                self.access(operand(1), Mode::READ, false);
            }
            Callee::Direct(symbol) if !flow.program.global(symbol).is_defined() => {
                READERS.contains(&&*flow.program.global(symbol).name).then_some(())?;
                (0..op.operands.len()).for_each(|index| self.access(operand(index), Mode::READ, false));
            }
            Callee::Direct(symbol) => {
                let is_alike = |own: &&Contract| !own.variadic && call.contract.fits(own);
                let callee = flow.program.contract(symbol).ok().filter(is_alike)?;
                self.add_callee(op, call, callee, flow);
            }
            _ => return None,
        }
        Some(())
    }

    fn add_callee(&mut self, op: &Op, call: &Call, callee: &Contract, flow: &Flow) {
        // To read what may only be written gives poison, and is not stopped.
        let possible = |mode: Mode| if mode.contains(Mode::WRITE) { Mode::all() } else { mode };
        let anywhere = possible(callee.memory.argument | callee.memory.other);
        // An argument whose object is not known takes no loan, and then what is allowed of one is allowed of all memory.
        let may_lack_loan = op.operands.iter().any(|source| flow.origins(source) & UNKNOWN != 0);
        self.access(UNKNOWN, if may_lack_loan { anywhere } else { possible(callee.memory.other) }, false);
        self.access(ERRNO, possible(callee.memory.errno), false);
        self.by_address |= anywhere;
        self.frees |= if anywhere.contains(Mode::WRITE) && !callee.nofree { UNKNOWN } else { 0 };
        for ((parameter, passed), source) in callee.parameters.iter().zip(&call.contract.parameters).zip(&op.operands) {
            let terms = if parameter.is_pointer() { &*parameter.loan } else { &LoanTerms::NONE };
            let is_lent =
                terms.captures == terms.captures_by_return && !terms.captures.intersects(Captures::PROVENANCE);
            *if is_lent { &mut self.lends } else { &mut self.leaks } |= flow.origins(source);
            let is_copied = parameter.byval.or(passed.byval).is_some();
            let mode = if is_copied { Mode::READ } else { possible(terms.access) };
            self.access(flow.origins(source), mode, !callee.nofree && !terms.nofree);
        }
    }
}

/// Whether its result is based on just what its operands are.
fn is_followed(op: &Op) -> bool {
    matches!(op.kind, OpKind::Compute(Computation::Offset { .. } | Computation::Select(_) | Computation::Freeze))
}

struct Flow<'p> {
    program: &'p Program,
    /// By the first slot of a register.
    registers: Vec<Origins>,
}

impl<'p> Flow<'p> {
    fn of(program: &'p Program, code: &Code, contract: &Contract) -> Self {
        let mut flow = Self { program, registers: vec![0; code.slots.len() + 1] };
        let mut pending: Vec<(u32, Origins)> = Vec::new();
        let mut users: Vec<Vec<u32>> = vec![Vec::new(); flow.registers.len()];
        let may_point = |register: Register| {
            code.slots[register.slots()].iter().any(|lane| !matches!(lane.kind, LaneKind::Int | LaneKind::Float(_)))
        };
        for (index, register) in code.registers.iter().take(contract.parameters.len()).enumerate() {
            pending.extend(may_point(*register).then_some((register.first, 1 << index)));
        }
        for op in &code.ops {
            let operands = op.operands.iter().filter(|_| is_followed(op)).map(|source| (op.result, source));
            let moves = op.edges().flat_map(|edge| &edge.moves).map(|(target, source)| (*target, source));
            for (target, source) in operands.chain(moves).filter(|(target, _)| may_point(*target)) {
                match source {
                    Source::Register(source) => users[source.first as usize].push(target.first),
                    constant => pending.push((target.first, flow.origins(constant))),
                }
            }
            if !is_followed(op) && !matches!(op.kind, OpKind::Alloca { .. }) && may_point(op.result) {
                pending.push((op.result.first, UNKNOWN));
            }
        }
        while let Some((slot, origins)) = pending.pop() {
            let known = &mut flow.registers[slot as usize];
            if origins & !*known != 0 {
                *known |= origins;
                pending.extend(users[slot as usize].iter().map(|user| (*user, origins)));
            }
        }
        flow
    }

    fn origins(&self, source: &Source) -> Origins {
        match source {
            Source::Register(register) => self.registers[register.first as usize],
            Source::Bits(_) | Source::Undef(_) | Source::Poison(_) => 0,
            Source::Symbol(symbol, _) if is_constant(self.program.global(*symbol)) => 0,
            Source::Symbol(..) | Source::Label(..) => GLOBAL,
            Source::Aggregate(parts) => parts.iter().fold(0, |all, part| all | self.origins(part)),
            Source::Expression(op) if is_followed(op) => op.operands.iter().fold(0, |all, own| all | self.origins(own)),
            Source::Expression(_) => UNKNOWN,
        }
    }
}
