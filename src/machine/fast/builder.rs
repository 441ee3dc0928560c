//! From register code to threaded code: operands, runs and labels. Each kind of operation is
//! translated beside its handlers, by a method that gives nothing if the general path has to do.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::cursor::{Cursor, Position, Threaded};
use super::executable::Executable;
use super::gist::Change;
use super::handler::{Handler, decline, require};
use super::instruction::{Detail, GlobalAddress, Instruction, Local, Routine};
use super::integer::fuse_shifts;
use super::variables::Shortcuts;
use crate::domain::Bits;
use crate::lower::{Call, Callee, Code, Computation, Contract, Op, OpKind, Register, Source, SymbolId};
use crate::machine::Machine;
use crate::machine::state::registers::Slot;

/// The most operations in a run, which is paid for at once and left only at its end.
pub const MAX_RUN: usize = 64;
/// The most lanes of a value.
const MAX_LANES: usize = 64;

/// One lane of an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Slot(Local),
    Number(u64),
    Poison,
    Undef,
    /// With an offset that is within it.
    Global(SymbolId, u32),
}

pub type Operands = SmallVec<[Operand; 2]>;

#[derive(Clone, Copy)]
pub enum Label {
    /// The start of a run.
    Op(u32),
    /// More of the current operation.
    Instruction(usize),
}

pub struct Builder<'p> {
    pub program: &'p Executable,
    pub code: &'p Code,
    pub contract: &'p Contract,
    pub instructions: Vec<Instruction>,
    /// The current operation.
    pub op: u32,
    /// By operation, the steps to the end of its run.
    rests: Vec<u8>,
    /// The next free slot past the frame, and the end of all that were used.
    scratch: Local,
    extent: Local,
    /// An instruction, one of its ways, and where that leads.
    jumps: Vec<(usize, usize, Label)>,
    /// Handlers for the last instruction that also execute a branch on its result: one without moves, and one with.
    pub branching: Option<[Handler; 2]>,
    /// The size and alignment of the allocas with no count, by their slots.
    pub allocas: FxHashMap<u32, (u64, u64)>,
    /// Whether some alloca makes an object, and is no variable in a register.
    pub has_objects: bool,
    /// Present where variables are kept in registers.
    shortcuts: Option<Shortcuts>,
    /// Whether the fast path can take over at the current operation.
    pub has_entry: bool,
}

impl<'p> Builder<'p> {
    pub fn translate(program: &'p Executable, code: &'p Code, keeps_variables: bool) -> Option<Routine> {
        let (end, rests) = (Local::new(code.frame_size), rests(&code.ops));
        let alloca = |op: &Op| match op.kind {
            OpKind::Alloca { size, align, .. } if op.operands.is_empty() => Some((op.result.first, (size, align))),
            _ => None,
        };
        let mut builder = Self {
            program,
            code,
            contract: program.contract(code.symbol).ok()?,
            instructions: Vec::with_capacity(code.ops.len() * 5 / 4 + 8),
            op: 0,
            shortcuts: keeps_variables.then(|| Shortcuts::of(code, &rests)),
            has_entry: true,
            rests,
            scratch: end,
            extent: end.plus(1),
            jumps: Vec::new(),
            branching: None,
            allocas: code.ops.iter().filter_map(alloca).collect(),
            has_objects: (0..).zip(&code.ops).any(|(index, op)| {
                matches!(op.kind, OpKind::Alloca { .. }) && !(keeps_variables && code.variable(index).is_some())
            }),
        };
        let entries: Vec<_> = (0..).zip(&code.ops).map(|(index, op)| builder.add(index, op)).collect();
        fuse_shifts(&mut builder.instructions);
        let entrance = builder.entrance(code.symbol);
        for (index, way, label) in builder.jumps {
            let instruction = &mut builder.instructions[index];
            (instruction.ways[way], instruction.costs[way]) = match label {
                Label::Op(op) => entries[op as usize].map(|(index, cost)| (index as i32, cost))?,
                Label::Instruction(index) => (index as i32, 0),
            };
        }
        let (code, deferred) =
            (Threaded::new(builder.instructions, builder.extent)?, builder.shortcuts.unwrap_or_default().deferred);
        Some(Routine { entries, deferred, entrance, ..Routine::new(code) })
    }

    /// Gives the operation's entry.
    fn add(&mut self, index: u32, op: &Op) -> Option<(u32, u8)> {
        (self.op, self.scratch, self.has_entry) = (index, Local::new(self.code.frame_size), true);
        let start = self.instructions.len() as u32;
        let starts_block = index == 0 || self.code.ops[index as usize - 1].block != op.block;
        if self.program.target.watches_types && starts_block {
            self.emit(trace_block, &[]).detail = Detail::Block(op.block);
        }
        self.or_decline(|builder| builder.operation(op));
        if self.rest() == 1 && !ends_run(index, op) {
            self.jump_to(Label::Op(index + 1));
        }
        self.has_entry.then_some((start, self.rest()))
    }

    /// Adds all the instructions of `part`, or none.
    fn attempt(&mut self, part: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let (instructions, jumps) = (self.instructions.len(), self.jumps.len());
        part(self).or_else(|| {
            self.instructions.truncate(instructions);
            self.jumps.truncate(jumps);
            None
        })
    }

    /// Adds the instructions of `part`, or else one that declines.
    pub fn or_decline(&mut self, part: impl FnOnce(&mut Self) -> Option<()>) {
        if self.attempt(part).is_none() {
            self.emit(decline, &[]).detail = Detail::General;
        }
    }

    fn operation(&mut self, op: &Op) -> Option<()> {
        require(op.shape.lanes.len() <= MAX_LANES)?;
        if let Some(variable) = self.code.variable(self.op).filter(|_| self.shortcuts.is_some()) {
            return self.variable(op, variable);
        }
        match &op.kind {
            OpKind::Compute(computation) => self
                .attempt(|builder| builder.compute(op, computation, builder.result(op)))
                .or_else(|| self.wide(op, computation)),
            &OpKind::Alloca { size, align, starts_dormant } => self.alloca(op, size, align, starts_dormant),
            OpKind::Load(access) => self.load(op, access),
            OpKind::Store(access) => self.store(op, access),
            OpKind::AtomicRmw { access, op: update, .. } => self.read_modify_write(op, access, *update),
            OpKind::Call(call) if has_frame(call) => self
                .attempt(|builder| builder.call(op, call))
                .or_else(|| self.attempt(|builder| builder.library_call(op, call)))
                .or_else(|| self.check_call(op, call)),
            OpKind::Call(call) => self.intrinsic(op, call),
            OpKind::Return => self.leave(op),
            OpKind::Jump(_) if !ends_run(self.op, op) => Some(()),
            OpKind::Jump(edge) => self.edge(edge),
            OpKind::Branch(edges) => self.branch(&op.operands[0], edges),
            OpKind::Switch { cases, default } => self.switch(&op.operands[0], cases, default),
            OpKind::IndirectBranch(edges) => self.indirect_branch(&op.operands[0], edges),
            _ => None,
        }
    }

    fn compute(&mut self, op: &Op, computation: &Computation, result: Local) -> Option<()> {
        let operands = op.operands.iter().map(|operand| self.lanes(operand)).collect::<Option<SmallVec<[_; 3]>>>()?;
        let (count, result_width) = (op.shape.lanes.len(), op.shape.lanes.first()?.width);
        let width = self.width_of(op.operands.first()?);
        match computation {
            Computation::Rearrange(picks) => return self.rearrange(picks, &operands, result),
            Computation::ExtractElement => return self.extract_element(op, &operands, result),
            Computation::InsertElement => return self.insert_element(&operands, result),
            Computation::Bitcast(from) => return self.bitcast(from, &op.shape, &operands[0], result),
            Computation::Freeze | Computation::Select(None) => {}
            _ => require(width? <= 64 && result_width <= 64)?,
        }
        for index in 0..count {
            // A scalar beside vectors stands for each of their lanes.
            let lanes = operands.iter().map(|lanes| lanes.get(index * lanes.len() / count).copied());
            let (lanes, result) = (lanes.collect::<Option<SmallVec<[_; 3]>>>()?, result.plus(index));
            match *computation {
                Computation::Integer(binary) => self.binary(binary, op.flags, width?, result, &lanes),
                Computation::Compare(predicate) => self.compare(predicate, op.flags, width?, result, &lanes),
                Computation::Resize(cast) => self.resize(cast, op.flags, [width?, result_width], result, lanes[0]),
                Computation::Select(None) => self.select(result, &lanes),
                Computation::Freeze => self.freeze(result, lanes[0]),
                Computation::Float(..)
                | Computation::Negate(_)
                | Computation::CompareFloats(..)
                | Computation::Convert(_) => self.float(computation, width?, count == 1, result, &lanes),
                Computation::ComparePointers(predicate) if width == Some(64) => {
                    self.compare_pointers(predicate, op.flags, result, &lanes);
                }
                Computation::PointerToInt { exposes: true } => self.pointer_to_int(result_width, result, lanes[0]),
                Computation::IntToPointer => self.int_to_pointer(result_width, result, lanes[0]),
                Computation::Offset { ref strides, index_width: 64, null_is_valid, .. } if result_width == 64 => {
                    self.offset(op, strides, null_is_valid, result, &lanes)?;
                }
                _ => return None,
            }
        }
        Some(())
    }

    pub fn emit(&mut self, handler: Handler, slots: &[Local]) -> &mut Instruction {
        let mut instruction = Instruction::new(handler, self.op, self.rest());
        instruction.slots[..slots.len()].copy_from_slice(slots);
        self.instructions.push(instruction);
        self.branching = None;
        self.instructions.last_mut().expect("one was just added")
    }

    /// An instruction with a result and two operands, of which the second is immediate if it is a number.
    pub fn emit_binary(&mut self, handler: Handler, result: Local, a: Operand, b: Operand) -> &mut Instruction {
        let a = self.slot(a);
        let Operand::Number(number) = b else {
            let b = self.slot(b);
            return self.emit(handler, &[result, a, b]);
        };
        let instruction = self.emit(handler, &[result, a]);
        (instruction.immediate, instruction.is_immediate) = (number, true);
        instruction
    }

    /// Whether only plain runs execute this translation.
    pub fn is_plain(&self) -> bool {
        self.shortcuts.is_some()
    }

    /// The steps from the current operation to the end of its run.
    pub fn rest(&self) -> u8 {
        self.rests[self.op as usize]
    }

    pub fn place(&self, value: Register) -> Local {
        self.shortcuts.as_ref().map_or(Local::first_of(value), |shortcuts| shortcuts.place(value))
    }

    pub fn result(&self, op: &Op) -> Local {
        self.place(op.result)
    }

    /// The slot for a pointer operand in place 1. For a global, the handler has to `fetch_pointer` from this address.
    pub fn pointer_slot(&mut self, pointer: Operand) -> (Local, Option<GlobalAddress>) {
        match pointer {
            Operand::Global(symbol, offset) => (self.scratch(1), Some(GlobalAddress { symbol, offset })),
            _ => (self.slot(pointer), None),
        }
    }

    pub fn link(&mut self, instruction: usize, way: usize, label: Label) {
        self.jumps.push((instruction, way, label));
    }

    /// Slots that keep their contents for the rest of the operation.
    pub fn scratch(&mut self, count: usize) -> Local {
        let first = self.scratch;
        self.scratch = first.plus(count);
        self.extent = self.extent.max(self.scratch.plus(1));
        first
    }

    /// The width of an operand's first lane.
    pub fn width_of(&self, source: &Source) -> Option<u32> {
        match source {
            Source::Register(register) => self.code.slots[register.slots()].first().map(|lane| lane.width),
            Source::Bits(bits) => Some(bits.width()),
            Source::Undef(width) | Source::Poison(width) | Source::Symbol(_, width) | Source::Label(_, _, width) => {
                Some(*width)
            }
            Source::Aggregate(parts) => parts.iter().find_map(|part| self.width_of(part)),
            Source::Expression(op) => op.shape.lanes.first().map(|lane| lane.width),
        }
    }

    /// A constant expression is computed by instructions that this adds.
    pub fn lanes(&mut self, source: &Source) -> Option<Operands> {
        let slots = |first: Local, count: usize| {
            (count <= MAX_LANES).then(|| (0..count).map(|lane| Operand::Slot(first.plus(lane))).collect())
        };
        let lane = match source {
            &Source::Register(register @ Register { count, .. }) => {
                return slots(self.place(register), count as usize);
            }
            Source::Bits(bits) => Operand::Number(bits.to_u64().filter(|_| bits.width() <= 64)?),
            Source::Undef(_) => Operand::Undef,
            Source::Poison(_) => Operand::Poison,
            Source::Aggregate(parts) => {
                let parts = parts.get(..MAX_LANES + 1).is_none().then_some(parts)?;
                let parts = parts.iter().map(|part| self.lanes(part)).collect::<Option<Vec<_>>>()?;
                return Some(parts.into_iter().flatten().collect::<Operands>())
                    .filter(|lanes| lanes.len() <= MAX_LANES);
            }
            _ if self.global(source).is_some() => self.global(source)?,
            Source::Expression(op) => {
                let OpKind::Compute(computation) = &op.kind else { return None };
                let first = self.scratch(op.shape.lanes.len().min(MAX_LANES));
                let lanes = slots(first, op.shape.lanes.len())?;
                return self.compute(op, computation, first).map(|()| lanes);
            }
            Source::Symbol(..) | Source::Label(..) => return None,
        };
        Some(smallvec![lane])
    }

    pub fn lane(&mut self, source: &Source) -> Option<Operand> {
        self.lanes(source).filter(|lanes| lanes.len() == 1).map(|lanes| lanes[0])
    }

    /// A slot that holds the operand.
    pub fn slot(&mut self, operand: Operand) -> Local {
        if let Operand::Slot(slot) = operand {
            return slot;
        }
        let slot = self.scratch(1);
        self.put(slot, operand);
        slot
    }

    pub fn slot_of(&mut self, source: &Source) -> Option<Local> {
        self.lane(source).map(|operand| self.slot(operand))
    }

    /// The first of consecutive slots that hold the lanes.
    pub fn slots(&mut self, lanes: &[Operand]) -> Local {
        if let Some(&Operand::Slot(first)) = lanes.first()
            && lanes.iter().enumerate().all(|(index, lane)| *lane == Operand::Slot(first.plus(index)))
        {
            return first;
        }
        let first = self.scratch(lanes.len());
        lanes.iter().enumerate().for_each(|(index, lane)| self.put(first.plus(index), *lane));
        first
    }

    /// Writes an operand to a slot. It declines a lane that is not held in place.
    pub fn put(&mut self, result: Local, operand: Operand) {
        match operand {
            Operand::Slot(slot) => {
                _ = self.emit(quick!(|machine, at| copy_in_place(at)), &[result, slot]).does(Change::Copy)
            }
            Operand::Number(number) => {
                self.emit(quick!(|machine, at| put(at, Some(Slot::number(at.immediate)))), &[result])
                    .does(Change::Number)
                    .immediate = number;
            }
            Operand::Poison => _ = self.emit(quick!(|machine, at| put(at, machine.fast.poison())), &[result]),
            Operand::Undef => _ = self.emit(quick!(|machine, at| put(at, machine.fast.undef())), &[result]),
            Operand::Global(symbol, offset) => {
                let handler = quick!(|machine, at| put(at, Some(global(machine, at)).filter(|slot| slot.is_defined())));
                self.emit(handler, &[result]).does(Change::Global).global = GlobalAddress { symbol, offset };
            }
        }
    }
}

#[inline(always)]
fn put(at: Cursor, slot: Option<Slot>) -> Option<()> {
    slot.map(|slot| at.set(0, slot))
}

#[inline(always)]
fn copy_in_place(at: Cursor) -> Option<()> {
    put(at, Some(at.get(1)).filter(|slot| slot.tag != Slot::BOXED))
}

#[inline(always)]
pub fn global(machine: &Machine, at: Cursor) -> Slot {
    let GlobalAddress { symbol, offset } = at.global;
    let start = machine.fast.globals.get(symbol.0 as usize).unwrap_or(&Slot::UNKNOWN);
    Slot { bits: start.bits + u64::from(offset), tag: start.tag }
}

/// The pointer operand. One that is a global is put in its slot first, where a thorough handler finds it.
#[inline(always)]
pub fn fetch_pointer(machine: &Machine, at: Cursor, is_global: bool) -> Slot {
    if !is_global {
        return at.get(1);
    }
    let pointer = global(machine, at);
    at.set(1, pointer);
    pointer
}

thorough! {
    /// At the start of a block of a function that is compared, for the search to steer by.
    fn trace_block(machine, at) {
        let Detail::Block(block) = at.detail else { return None };
        machine.trace_block(block);
        Some(())
    }
}

fn has_frame(call: &Call) -> bool {
    matches!(call.callee, Callee::Direct(_) | Callee::Indirect)
}

fn ends_run(index: u32, op: &Op) -> bool {
    match &op.kind {
        OpKind::Jump(edge) => edge.target != index + 1 || !edge.moves.is_empty(),
        OpKind::Call(call) => has_frame(call) || op.edges().next().is_some(),
        OpKind::Return
        | OpKind::Funclet(_)
        | OpKind::Resume
        | OpKind::Branch(_)
        | OpKind::Switch { .. }
        | OpKind::IndirectBranch(_)
        | OpKind::Unreachable
        | OpKind::Unsupported(_) => true,
        _ => false,
    }
}

fn rests(ops: &[Op]) -> Vec<u8> {
    let ends: Vec<bool> = (0..).zip(ops).map(|(index, op)| ends_run(index, op)).collect();
    let runs = ends.split_inclusive(|ends| *ends).flat_map(|run| run.chunks(MAX_RUN));
    runs.flat_map(|run| (1..=run.len() as u8).rev()).collect()
}
