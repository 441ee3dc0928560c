//! Conditions compiled to a flat program over registers, which threads can share.

use rustc_hash::{FxHashMap, FxHashSet};

use super::kernel::vector_cost;
use crate::domain::{Bits, FloatFormat, Op, Term, rewrite, subterms_where};
use crate::solver::lower::lower;

/// What an operation costs when it is done one lane at a time, in picoseconds.
const SCALAR_COST: u64 = 60_000;

#[derive(Clone, Copy)]
pub enum Action {
    /// Takes the assignment's bits from this one up.
    Leaf(u32),
    Apply(Op),
    DivideBy {
        divisor: u64,
        remainder: bool,
    },
    /// Drops the assignments for which the operand is false.
    Require,
}

#[derive(Clone, Copy)]
pub struct Register {
    pub index: usize,
    pub width: u32,
}

pub struct Instruction {
    pub action: Action,
    /// Never one of the operands.
    pub result: Register,
    pub operands: Vec<Register>,
}

impl Instruction {
    pub fn widest(&self) -> u32 {
        self.operands.iter().fold(self.result.width, |widest, operand| widest.max(operand.width))
    }
}

#[derive(Default)]
pub struct Program {
    pub instructions: Vec<Instruction>,
    /// What each register holds at the start. Those of constants keep it.
    pub registers: Vec<u128>,
    /// The narrowest machine integer that holds every value.
    pub lane_width: u32,
    pub assignments: u64,
}

/// Whether an operation is faster as several on unsigned integers.
fn is_better_lowered(term: &Term) -> bool {
    let format = match term.op() {
        Op::SDiv | Op::SRem | Op::ReplaceNan(_) => return true,
        Op::FloatConvert(from, to, _) => Some(from.min(to)).filter(|_| from.max(to).width() <= 64),
        Op::SignedToFloat(to, _) | Op::UnsignedToFloat(to, _) => Some(to),
        op => op.operand_format(),
    };
    matches!(format, Some(FloatFormat::Half | FloatFormat::BFloat)) && term.width() <= 64
}

impl Program {
    /// `None` if some value is wider than any lane.
    pub fn compile(conditions: &[Term], leaves: &[Term]) -> Option<Self> {
        let rebuild = |term: &Term, operands: &[&Term]| {
            let term = term.with_operands(operands);
            Some(&term).filter(|term| is_better_lowered(term)).and_then(lower).unwrap_or(term)
        };
        let conditions = rewrite(conditions, |_| true, rebuild);
        let order = subterms_where(&conditions, |_| true);
        let mut compiler = Compiler::default();
        for operand in order.iter().flat_map(|term| term.operands()) {
            *compiler.readers.entry(operand).or_default() += 1;
        }
        let required: FxHashSet<_> = conditions.iter().collect();
        let mut offsets = FxHashMap::default();
        let bits = leaves.iter().fold(0, |offset, leaf| *offsets.entry(leaf).or_insert(offset) + leaf.width());
        for term in conditions.iter().filter(|condition| condition.is_false()).take(1).chain(order) {
            let register = match offsets.get(term) {
                Some(&offset) => compiler.emit(Action::Leaf(offset), term.width(), Vec::new()),
                None if term.is_constant() => compiler.register_of(term),
                None => compiler.compute(term),
            };
            compiler.homes.insert(term, register);
            if required.contains(term) {
                let unused = compiler.emit(Action::Require, 1, vec![register]);
                compiler.spare.push(unused.index);
            }
        }
        let widest = compiler.program.instructions.iter().map(Instruction::widest).max().unwrap_or(1);
        (widest <= u128::BITS).then(|| Self {
            lane_width: widest.next_power_of_two().max(16),
            assignments: 1 << bits,
            ..compiler.program
        })
    }

    /// About how long one assignment takes.
    pub fn picoseconds(&self) -> u64 {
        let cost = |instruction: &Instruction| {
            let vectorized = vector_cost(instruction).map(|cost| cost * u64::from(self.lane_width.max(32)));
            vectorized.unwrap_or(SCALAR_COST)
        };
        self.instructions.iter().map(cost).sum::<u64>().max(1)
    }
}

/// Registers are reused once their last reader has run, so that a batch stays in the cache.
#[derive(Default)]
struct Compiler<'a> {
    program: Program,
    homes: FxHashMap<&'a Term, Register>,
    readers: FxHashMap<&'a Term, u32>,
    spare: Vec<usize>,
}

impl<'a> Compiler<'a> {
    fn new_register(&mut self, value: u128) -> usize {
        self.program.registers.push(value);
        self.program.registers.len() - 1
    }

    fn register_of(&mut self, term: &'a Term) -> Register {
        if !self.homes.contains_key(term) {
            let index = self.new_register(term.as_constant().and_then(|value| value.to_u128()).unwrap_or(0));
            self.homes.insert(term, Register { index, width: term.width() });
        }
        self.homes[term]
    }

    fn emit(&mut self, action: Action, width: u32, operands: Vec<Register>) -> Register {
        let result = Register { index: self.spare.pop().unwrap_or_else(|| self.new_register(0)), width };
        self.program.instructions.push(Instruction { action, result, operands });
        result
    }

    fn compute(&mut self, term: &'a Term) -> Register {
        let (op, width) = (term.op(), term.width());
        let operands: Vec<_> = term.operands().iter().map(|operand| self.register_of(operand)).collect();
        let divisor = term.operands().get(1).and_then(Term::as_u64).filter(|&divisor| divisor != 0 && width <= 64);
        let result = match (op, divisor) {
            (Op::UDiv | Op::URem, Some(divisor)) => {
                self.emit(Action::DivideBy { divisor, remainder: op == Op::URem }, width, operands)
            }
            (Op::And | Op::Or | Op::Xor | Op::Concat, _) => self.chain(op, &operands),
            _ => self.emit(Action::Apply(op), width, operands),
        };
        for operand in term.operands().iter().filter(|operand| !operand.is_constant()) {
            if *self.readers.entry(operand).and_modify(|count| *count -= 1).or_default() == 0 {
                self.spare.push(self.homes[operand].index);
            }
        }
        result
    }

    /// Joins the operands two at a time.
    fn chain(&mut self, op: Op, operands: &[Register]) -> Register {
        operands[1..].iter().enumerate().fold(operands[0], |all, (position, &next)| {
            let width = if op == Op::Concat { all.width + next.width } else { all.width };
            let joined = self.emit(Action::Apply(op), width, vec![all, next]);
            self.spare.extend((position > 0).then_some(all.index));
            joined
        })
    }
}
