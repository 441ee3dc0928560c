//! Variables that are kept in registers, as a plain run keeps them.
//!
//! Most of their loads and stores then need no instruction: the one use of a loaded value reads the
//! variable itself, and a value that is only stored is computed straight into it.

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::builder::{Builder, MAX_RUN, Operand};
use super::cursor::{Cursor, Position};
use super::gist::Change;
use super::handler::Handler;
use super::instruction::Local;
use crate::domain::Bits;
use crate::lower::{Callee, Code, Computation, Op, OpKind, Promises, Register, Source};
use crate::machine::Machine;
use crate::machine::state::registers::Slot;
use crate::memory::{Lane, Provenance, Tag};
use crate::rules::Uninitialized;
use crate::stop::Step;

/// A load that is left out. Its result is missing from the frame until its use has been executed.
pub struct Deferred {
    load: u32,
    used_by: u32,
    result: Local,
    variable: Local,
}

/// The loads and stores of a function that need no instruction.
#[derive(Default)]
pub struct Shortcuts {
    /// In order.
    pub deferred: Vec<Deferred>,
    /// By the slot of a value, the variable that holds it instead.
    places: FxHashMap<u32, Local>,
}

impl Shortcuts {
    /// `rests` tells where the runs end.
    pub fn of(code: &Code, rests: &[u8]) -> Self {
        let (mut shortcuts, mut uses) = (Self::default(), vec![0u8; code.slots.len()]);
        for source in code.ops.iter().flat_map(Op::sources) {
            if let Source::Register(Register { first, count: 1 }) = source {
                uses[*first as usize] = uses[*first as usize].saturating_add(1);
            }
        }
        // The loads of this run and block whose variables have not changed since.
        let mut loads: Vec<(u32, Register, Register)> = Vec::new();
        for (index, op) in (0..).zip(&code.ops) {
            let reads =
                |value: Register| op.operands.iter().any(|own| matches!(own, Source::Register(own) if *own == value));
            // Such a call reads its arguments again when it ends.
            if matches!(&op.kind, OpKind::Call(call) if call.float_flags.is_some() && !matches!(call.callee, Callee::Pure(_)))
            {
                loads.clear();
            }
            for (load, result, variable) in loads.extract_if(.., |(_, result, _)| reads(*result)) {
                let variable = Local::first_of(variable);
                shortcuts.places.insert(result.first, variable);
                shortcuts.deferred.push(Deferred { load, used_by: index, result: Local::first_of(result), variable });
            }
            let is_used_once = |value: Register| value.count == 1 && uses[value.first as usize] == 1;
            match (&op.kind, code.variable(index)) {
                (OpKind::Load(_), Some(variable)) if is_used_once(op.result) => {
                    loads.push((index, op.result, variable))
                }
                (OpKind::Store(_), Some(variable)) => {
                    loads.retain(|(.., own)| *own != variable);
                    let before = &code.ops[index as usize - 1];
                    if rests[index as usize - 1] > 1
                        && code.variable(index - 1).is_none()
                        && ends_with_its_result(before)
                        && is_used_once(before.result)
                        && reads(before.result)
                    {
                        shortcuts.places.insert(before.result.first, Local::first_of(variable));
                    }
                }
                (OpKind::Jump(_), _) => loads.clear(),
                _ => {}
            }
            if rests[index as usize] == 1 {
                loads.clear();
            }
        }
        shortcuts.deferred.sort_by_key(|deferred| deferred.load);
        shortcuts
    }

    /// Where the fast path has a value.
    pub fn place(&self, value: Register) -> Local {
        self.places.get(&value.first).copied().filter(|_| value.count == 1).unwrap_or(Local::first_of(value))
    }
}

/// Whether nothing can decline once the result is written, and storing would leave the result as it is.
fn ends_with_its_result(op: &Op) -> bool {
    use Computation::{Convert, Float, Integer, Resize};
    match &op.kind {
        OpKind::Compute(Integer(_) | Float(..) | Resize(_) | Convert(_)) => true,
        OpKind::Load(access) => access.promises == Promises::default(),
        _ => false,
    }
}

impl Builder<'_> {
    pub fn variable(&mut self, op: &Op, register: Register) -> Option<()> {
        let variable = Local::first_of(register);
        match op.kind {
            OpKind::Load(_) if self.result(op) == variable => {}
            OpKind::Load(_) => self.put(self.result(op), Operand::Slot(variable)),
            OpKind::Store(_) => match self.lane(&op.operands[0])? {
                // The general path leaves the value in its own slot, so it has to do the store as well.
                Operand::Slot(value) if value == variable => self.has_entry = false,
                value @ (Operand::Slot(_) | Operand::Number(1..)) if self.code.slots[variable.index()].is_pointer() => {
                    let slots = [variable, self.slot(value)];
                    self.emit(quick!(|machine, at| store_pointer(at)), &slots).does(Change::StorePointer);
                }
                value => self.put(variable, value),
            },
            _ if self.is_stored_first(register) => {}
            _ => _ = self.emit(quick!(|machine, at| uninitialized(machine).map(|slot| at.set(0, slot))), &[variable]),
        }
        Some(())
    }

    /// Whether the first run stores to a variable before it loads it.
    fn is_stored_first(&self, variable: Register) -> bool {
        let mut ops = (0..).zip(&self.code.ops).skip(self.op as usize + 1).take(self.rest() as usize - 1);
        ops.find(|(index, _)| self.code.variable(*index) == Some(variable))
            .is_some_and(|(_, op)| matches!(op.kind, OpKind::Store(_)))
    }
}

#[inline(always)]
fn uninitialized(machine: &Machine) -> Option<Slot> {
    if machine.options.semantics.uninitialized == Uninitialized::Poison {
        machine.fast.poison()
    } else {
        machine.fast.undef()
    }
}

/// An address with no provenance comes back from memory as one from `inttoptr`.
#[inline(always)]
fn store_pointer(at: Cursor) -> Option<()> {
    let pointer = at.get(1);
    (pointer.tag != Slot::BOXED)
        .then(|| at.set(0, if pointer.tag == 0 { Slot::address(pointer.bits) } else { pointer }))
}

impl Machine<'_> {
    /// The register of the variable that the next operation makes or accesses, if it is kept in one.
    pub(in crate::machine) fn kept_variable(&self) -> Option<Register> {
        self.frame().code.variable(self.frame().pc).filter(|_| self.fast.keeps_variables)
    }

    /// The general step for such an operation.
    pub(in crate::machine) fn step_variable(&mut self, op: &Op, variable: Register) -> Step {
        let ty = self.frame().code.slots[variable.first as usize];
        let (target, source) = match op.kind {
            OpKind::Load(_) => (op.result, &Source::Register(variable)),
            OpKind::Store(_) => (variable, &op.operands[0]),
            _ if self.options.semantics.uninitialized == Uninitialized::Poison => (variable, &Source::Poison(ty.width)),
            _ => (variable, &Source::Undef(ty.width)),
        };
        let mut lane: Lane = self.read(source)?.remove(0);
        if ty.is_pointer()
            && lane.provenance.is_none()
            && lane.bits.as_variable().is_none()
            && !lane.bits.is_zero().is_true()
        {
            lane.provenance = Provenance::Known(Tag::WILDCARD);
        }
        self.write(target, smallvec![lane])?;
        self.frame_mut().pc += 1;
        Ok(())
    }

    /// Makes the loads that were left out, and whose results the general path is about to miss.
    pub(super) fn catch_up(&mut self, deferred: &[Deferred]) {
        let (op, base) = (self.frame().pc, self.frame().base as usize);
        let earlier = deferred[..deferred.partition_point(|own| own.load < op)].iter().rev();
        for own in earlier.take_while(|own| op - own.load <= MAX_RUN as u32).filter(|own| own.used_by >= op) {
            self.state.thread.registers_mut().copy(base + own.result.index(), base + own.variable.index());
        }
    }
}
