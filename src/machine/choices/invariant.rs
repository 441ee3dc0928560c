//! Telling that a loop never ends although no state repeats: some bits of its registers stay, and rule out every exit.
//!
//! A round is executed with all other bits as variables. If it can go only one way, has no effect, and ends with
//! those bits as they were, so will every round after it.

use crate::domain::{BitVec, Bits, Term};
use crate::ir::BinaryOp;
use crate::lower::{Computation, Op, OpKind, Register};
use crate::machine::Machine;
use crate::memory::{Lane, Value};

/// The most operations in a round.
const MAX_ROUND: usize = 200;
/// How often the guess is weakened. A counter loses one high bit each time, so half way only the low bits are kept.
const GUESSES: usize = 10;

impl Machine<'_> {
    /// `earlier` is what the frame's slots held one round ago, at the same operation.
    pub(super) fn is_caught_in_loop(&mut self, earlier: &[Lane]) -> bool {
        let (all, pc) = (Register { first: 0, count: earlier.len() as u32 }, self.frame().pc);
        let (now, names) = (self.state.thread.get(all), self.state.names.clone());
        let is_caught = self.has_invariant(all, earlier, &now).is_some();
        self.state.thread.set(all, now);
        (self.frame_mut().pc, self.state.names) = (pc, names);
        is_caught
    }

    fn has_invariant(&mut self, all: Register, earlier: &[Lane], now: &[Lane]) -> Option<()> {
        // For each slot that changes, the bits that may.
        let mut open: Vec<Option<BitVec>> = vec![None; now.len()];
        widen(&mut open, now, earlier)?;
        for guess in 0..GUESSES {
            if guess == GUESSES / 2 {
                open.iter_mut().flatten().for_each(|open| *open = open.or(&open.neg()));
            }
            let mut start = Value::from(now);
            for (lane, open) in start.iter_mut().zip(&open) {
                if let Some(open) = open.clone().map(Term::from) {
                    lane.bits = lane.bits.and(&open.not()).or(&self.state.names.fixed(open.width()).and(&open));
                }
            }
            self.state.thread.set(all, start);
            self.go_round()?;
            if !widen(&mut open, now, &self.state.thread.get(all))? {
                return Some(());
            }
        }
        None
    }

    /// Executes up to the same operation again, unless something on the way is more than arithmetic or could go two ways.
    fn go_round(&mut self) -> Option<()> {
        let start = self.frame().pc;
        for _ in 0..MAX_ROUND {
            let op = self.op();
            self.is_certain(op).then(|| self.execute(op).ok())??;
            if self.frame().pc == start {
                return Some(());
            }
        }
        None
    }

    fn is_certain(&mut self, op: &Op) -> bool {
        let Ok(operands) = self.read_all(&op.operands) else { return false };
        let number = |index: usize| operands[index].first().filter(|lane| lane.poison.is_false())?.bits.as_constant();
        match &op.kind {
            _ if operands.iter().flatten().any(|lane| lane.has_loose() || lane.bits.has_input()) => false,
            OpKind::Compute(Computation::Integer(
                BinaryOp::UDiv | BinaryOp::URem | BinaryOp::SDiv | BinaryOp::SRem,
            )) => {
                operands[1].len() == 1 && number(1).is_some_and(|divisor| divisor.is_true() && divisor.not().is_true())
            }
            OpKind::Compute(
                Computation::Integer(_) | Computation::Compare(_) | Computation::Resize(_) | Computation::Select(None),
            )
            | OpKind::Jump(_) => true,
            OpKind::Branch(_) | OpKind::Switch { .. } => number(0).is_some(),
            _ => false,
        }
    }
}

/// Opens the bits in which `other` may differ from `now`, and says whether any was closed. Nothing, if the two differ in
/// more than the bits of numbers.
fn widen(open: &mut [Option<BitVec>], now: &[Lane], other: &[Lane]) -> Option<bool> {
    let mut has_grown = false;
    for ((open, now), other) in open.iter_mut().zip(now).zip(other).filter(|((_, now), other)| now != other) {
        let is_number = |lane: &Lane| lane.poison.is_false() && lane.provenance.is_none() && !lane.has_loose();
        let bits = now.bits.as_constant().filter(|_| is_number(now) && is_number(other))?;
        let (zeros, ones) = other.bits.known_bits();
        let differing = ones.and(bits).or(&zeros.and(&bits.not())).not();
        let wider = open.as_ref().map_or(differing.clone(), |open| open.or(&differing));
        has_grown |= open.replace(wider.clone()) != Some(wider);
    }
    Some(has_grown)
}
