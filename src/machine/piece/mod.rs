//! Single instructions on given values, for a proof that starts and stops a function at cuts.
//!
//! Such a proof keeps the registers and the order of execution itself. What an instruction gives, and when it is UB,
//! it asks of the machine.

use super::memory::access::Demand;
use super::{ChoicePoint, Chooser, Machine, Options};
use crate::caveat::Caveats;
use crate::domain::{BitVec, Bits, Term};
use crate::lower::{Call, Callee, Op, OpKind, Program, Promises, Shape, SymbolId};
use crate::memory::{Lane, Value, World};
use crate::rules::intrinsic::Effect;
use crate::rules::{Choice, Domain, Ub};
use crate::solver::Solver;
use crate::stop::{Cut, Step, Stop};

#[derive(Clone, Copy)]
pub enum Action<'a> {
    /// An operation that touches no memory and has no edges. The operands of its bundles follow its own.
    Compute(&'a Op),
    /// Holds one value to what is promised of it.
    Promise(&'a Shape, &'a Promises),
    /// Checks that so many bytes, at this alignment, are behind a pointer.
    Locate { size: u64, align: u64 },
    /// Loads from a constant, at the offset that is the operand.
    ReadConstant(SymbolId, &'a Shape),
}

/// What an action did.
pub struct Applied {
    /// It is empty if the action is always UB.
    pub value: Value,
    /// It is UB unless all of these hold.
    pub requires: Vec<Term>,
    /// The variables that stand for its choices.
    pub choices: Vec<Term>,
    pub caveats: Caveats,
}

/// Leaves every choice open.
struct Undecided;

impl Chooser for Undecided {
    fn choose(&mut self, _: &ChoicePoint) -> Option<BitVec> {
        None
    }
}

/// Every pointer among the operands is to one of the world's objects.
pub fn apply(
    program: &Program,
    options: &Options,
    world: &mut dyn World,
    action: Action,
    operands: Vec<Value>,
) -> Result<Applied, Cut> {
    let (mut chooser, mut solver) = (Undecided, Solver::new(options.budget));
    let mut machine = Machine::new(program, options, &mut chooser, &mut solver, Some(world));
    let result = machine.act(action, operands);
    let record = machine.state.path.take_record();
    let is_plain =
        record.path.len() == record.hazards.len() && record.doubts.is_empty() && record.float_changes.is_empty();
    let (value, requires) = match result {
        Ok(value) if is_plain => (value, record.path),
        Err(Stop::Ub(_)) => (Value::new(), vec![Term::truth(false)]),
        Err(Stop::Cut(cut)) => return Err(*cut),
        _ => return Err(Cut::Unsupported("this instruction within a piece".into())),
    };
    let choices = record.choices.into_iter().map(|(_, answer)| answer).collect();
    Ok(Applied { value, requires, choices, caveats: record.caveats })
}

impl Machine<'_> {
    fn act(&mut self, action: Action, mut operands: Vec<Value>) -> Step<Value> {
        match action {
            Action::Compute(op) => match &op.kind {
                OpKind::Compute(computation) => self.compute(op, computation, operands),
                OpKind::Call(call) => self.compute_call(op, call, operands),
                _ => Err(Stop::unsupported("this instruction within a piece")),
            },
            Action::Promise(shape, promises) => self.keep_promises(operands.remove(0), shape, promises, false),
            Action::Locate { size, align } => {
                self.locate(&operands[0][0], Demand { align, ..Demand::probe(size) }).map(|_| Value::new())
            }
            Action::ReadConstant(symbol, shape) => {
                let start = self.symbol_pointer(symbol, 0, self.program.pointer_width())?;
                self.load_unaligned(&Lane { bits: start.bits.add(&operands[0][0].bits), ..start }, shape)
            }
        }
    }

    fn compute_call(&mut self, op: &Op, call: &Call, mut operands: Vec<Value>) -> Step<Value> {
        let mut bundled = operands.split_off(op.operands.len()).into_iter();
        match &call.callee {
            Callee::Pure(rule) if !rule.is_constrained() => self.apply_pure(rule, &operands),
            Callee::Rearrange(picks) => Ok(super::instructions::compute::rearrange(picks, &operands, &op.shape)),
            Callee::Effect(Effect::IsConstant)
                if op.operands.iter().all(|own| matches!(own, crate::lower::Source::Register(_))) =>
            {
                Ok(Value::from_iter([Lane::defined(self.choose(Choice::Unspecified, 1, &Term::truth(true))?)]))
            }
            Callee::Effect(Effect::Assume) => {
                let condition = &operands[0][0];
                self.ub_if(&condition.poison.or(&condition.bits.not()), Ub::FalseAssumption)?;
                for (tag, sources) in &call.bundles {
                    let lanes: Vec<Lane> = bundled.by_ref().take(sources.len()).flatten().collect();
                    if !matches!(&**tag, "ignore" | "cold") {
                        let broken = self.breaks_bundle(tag, &lanes, call.null_is_valid)?;
                        self.ub_if(&broken, Ub::FalseAssumption)?;
                    }
                }
                Ok(Value::new())
            }
            _ => Err(Stop::unsupported("this call within a piece")),
        }
    }
}
