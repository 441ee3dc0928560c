//! Why a step made poison.
//!
//! Which flag was broken is found by asking the instruction's own rule again, with one flag at a time.

use indexmap::IndexSet;
use serde::Serialize;

use crate::domain::{BitVec, Bits};
use crate::ir::{BinaryOp, CastOp, Constant, Flags, Instruction, Operand, Operation};
use crate::lower::{Callee, Computation, Op, OpKind, Program, Promises, Site, Source};
use crate::machine::Machine;
use crate::memory::Lane;
use crate::report::shorten;
use crate::rules::{Approximation, Choice, Domain, Scalar, Semantics, Step, Ub, integer};

const NUMBER_CHARACTERS: usize = 40;

#[derive(Clone, Debug, Serialize)]
pub struct Cause {
    /// Such as "126 + 2 overflows i8, and the add is `nsw`".
    pub text: String,
    /// Its entry in the semantics.
    pub rule: &'static str,
}

fn cause(rule: &'static str, text: impl Into<String>) -> Cause {
    Cause { text: text.into(), rule }
}

/// The instruction at `site` has just given `result`, which has poison in it, and none of its operands has any.
pub fn of_result(program: &Program, machine: &Machine, site: Site, result: &[Lane]) -> Option<Cause> {
    let (op, instruction) = (program.op(site)?, program.instruction(site)?);
    let lane = result.iter().position(|lane| !lane.poison.is_false())?;
    let why = match &op.kind {
        OpKind::Compute(computation) => {
            let operands: Vec<_> = op.operands.iter().map(|source| numbers(machine, source)).collect();
            let operands: Option<Vec<_>> = operands.iter().map(|lanes| lanes.get(lane)?.clone()).collect();
            computed(instruction, computation, operands.as_deref(), result[lane].width())
        }
        OpKind::Call(call) if matches!(call.callee, Callee::Pure(_)) => {
            let by_attribute = broken_promise([&call.contract.result], "the result");
            let name = &program.module(site.symbol).global(instruction.operation.call()?.callee.as_global()?).name;
            let is_plain = call.contract.parameters.iter().all(|own| poisoning(&own.promises).is_empty());
            let by_rule = edge_flag(name, op).or_else(|| finite_math(instruction));
            by_rule.xor(by_attribute).filter(|_| is_plain)
        }
        _ => None,
    }?;
    Some(if result.len() > 1 { Cause { text: format!("in lane {lane}, {}", why.text), ..why } } else { why })
}

/// A value that was not poison has become so on its way past these promises.
pub fn broken_promise<'a>(promises: impl IntoIterator<Item = &'a Promises>, value: &str) -> Option<Cause> {
    let broken = Vec::from_iter(promises.into_iter().flat_map(poisoning).collect::<IndexSet<_>>());
    (!broken.is_empty()).then(|| cause("value-attributes", format!("{value} {}", broken.join(", or "))))
}

/// How each promise that gives poison is broken.
fn poisoning(promises: &Promises) -> Vec<&'static str> {
    let ways = [
        promises.nonnull.then_some("is null, and is marked `nonnull`"),
        (promises.align > 1).then_some("is less aligned than its `align`"),
        (!promises.ranges.is_empty()).then_some("is outside its `range`"),
        promises.excluded_classes.map(|_| "is in a class that its `nofpclass` excludes"),
    ];
    ways.into_iter().flatten().collect()
}

/// For each lane, its bits if they are one number.
fn numbers(machine: &Machine, source: &Source) -> Vec<Option<BitVec>> {
    match source {
        Source::Register(register) => machine
            .register(machine.depth() - 1, *register)
            .iter()
            .map(|lane| lane.bits.as_constant().cloned())
            .collect(),
        Source::Bits(bits) => vec![Some(bits.clone())],
        Source::Aggregate(parts) => parts.iter().flat_map(|part| numbers(machine, part)).collect(),
        _ => vec![None],
    }
}

/// Such as "the add is `nsw`".
fn marked(instruction: &Instruction, flag: &str) -> String {
    format!("the {} is `{flag}`", instruction.operation.opcode())
}

fn signed(value: &BitVec) -> String {
    shorten(&value.to_bigint().to_string(), NUMBER_CHARACTERS)
}

fn unsigned(value: &BitVec) -> String {
    shorten(&value.to_biguint().to_string(), NUMBER_CHARACTERS)
}

fn computed(instruction: &Instruction, how: &Computation, operands: Option<&[BitVec]>, width: u32) -> Option<Cause> {
    let flags = instruction.flags;
    let flagged = |rule, fact: String, flag| Some(cause(rule, format!("{fact}, and {}", marked(instruction, flag))));
    match (how, operands) {
        (&Computation::Integer(op), Some([a, b])) => binary(instruction, op, a, b),
        (Computation::Compare(_), Some([a, b])) => {
            flagged("operand-flags", format!("{} and {} differ in sign", signed(a), signed(b)), "samesign")
        }
        (_, Some([a])) if flags.contains(Flags::NNEG) => {
            flagged("operand-flags", format!("{} is negative", signed(a)), "nneg")
        }
        (Computation::Resize(CastOp::Trunc), Some([a])) => {
            let signed_part = integer::cast(CastOp::Trunc, flags & Flags::NSW, &Scalar::defined(a.clone()), width);
            match signed_part.poison.is_true() {
                true => flagged("no-wrap", format!("{} does not fit in i{width}", signed(a)), "nsw"),
                false => flagged("no-wrap", format!("{} does not fit in unsigned i{width}", unsigned(a)), "nuw"),
            }
        }
        (Computation::Integer(_) | Computation::Compare(_) | Computation::Resize(_), None) => {
            let is_plain = |operand: &&Operand| !matches!(operand.as_constant(), Some(Constant::Expression(_)));
            let text = format!("some value of the undef makes the {} poison", instruction.operation.opcode());
            instruction.operation.operands().iter().all(is_plain).then(|| cause("poison-by-undef", text))
        }
        (Computation::Offset { .. }, _) => {
            let promises = [
                (Flags::INBOUNDS, "the pointer does not stay within its object", "inbounds"),
                (Flags::NUSW, "the address wraps around", "nusw"),
            ];
            let signed = promises.into_iter().find(|(flag, ..)| flags.contains(*flag));
            match (signed, flags.contains(Flags::NUW)) {
                (Some((_, fact, flag)), false) => flagged("inbounds", fact.into(), flag),
                (None, true) => flagged("inbounds", "the address wraps around".into(), "nuw"),
                (Some((_, fact, flag)), true) => {
                    flagged("inbounds", format!("{fact} or the offset is negative"), &format!("{flag} nuw"))
                }
                (None, false) => None,
            }
        }
        (Computation::ExtractElement | Computation::InsertElement, _) => {
            Some(cause("lanes", "the index is past the end"))
        }
        (Computation::Rearrange(_), _) => Some(cause("lanes", "the mask has poison there")),
        _ if matches!(instruction.operation, Operation::Cast { op: CastOp::FpToSi | CastOp::FpToUi, .. }) => {
            Some(cause("float-to-integer", format!("the operand is a NaN or does not fit in i{width}")))
        }
        _ => finite_math(instruction),
    }
}

fn binary(instruction: &Instruction, op: BinaryOp, a: &BitVec, b: &BitVec) -> Option<Cause> {
    let (width, [left, right]) = (a.width(), [a, b].map(|bits| Scalar::defined(bits.clone())));
    let is_poison_under = |flag: Flags| {
        let result = integer::binary(&mut Plain::default(), op, flag & instruction.flags, &left, &right);
        result.is_ok_and(|result| result.poison.is_true())
    };
    if is_poison_under(Flags::empty()) {
        return Some(cause(
            "oversized-shift",
            format!("the shift is by {}, and i{width} is too narrow for that", unsigned(b)),
        ));
    }
    let sign = match op {
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::Shl => "<<",
        BinaryOp::LShr | BinaryOp::AShr => ">>",
        _ => "/",
    };
    let written = |read: fn(&BitVec) -> String| format!("{} {sign} {}", read(a), read(b));
    let (rule, fact, flag) = if is_poison_under(Flags::NSW) {
        ("no-wrap", format!("{} overflows i{width}", written(signed)), "nsw")
    } else if is_poison_under(Flags::NUW) {
        ("no-wrap", format!("{} overflows unsigned i{width}", written(unsigned)), "nuw")
    } else if is_poison_under(Flags::EXACT) {
        let read = if matches!(op, BinaryOp::SDiv | BinaryOp::AShr) { signed } else { unsigned };
        let loss = if sign == "/" { "leaves a remainder" } else { "drops a set bit" };
        ("exact", format!("{} {loss}", written(read)), "exact")
    } else if is_poison_under(Flags::DISJOINT) {
        ("operand-flags", format!("{} and {} share a set bit", signed(a), signed(b)), "disjoint")
    } else {
        return None;
    };
    Some(cause(rule, format!("{fact}, and {}", marked(instruction, flag))))
}

fn finite_math(instruction: &Instruction) -> Option<Cause> {
    let (what, flag) = match [Flags::NNAN, Flags::NINF].map(|flag| instruction.flags.contains(flag)) {
        [true, true] => ("a NaN or infinite", "nnan ninf"),
        [true, false] => ("a NaN", "nnan"),
        [false, true] => ("infinite", "ninf"),
        [false, false] => return None,
    };
    Some(cause("finite-math", format!("an operand or the result is {what}, and {}", marked(instruction, flag))))
}

fn edge_flag(callee: &str, op: &Op) -> Option<Cause> {
    let edge = match callee.strip_prefix("llvm.")?.split('.').next()? {
        "ctlz" | "cttz" => "zero",
        "abs" => "the least integer",
        _ => return None,
    };
    let is_set = matches!(op.operands.get(1), Some(Source::Bits(flag)) if flag.is_true());
    is_set.then(|| cause("edge-flags", format!("the operand is {edge}, which the second argument rules out")))
}

/// Numbers, for rules that are known not to be UB on them.
#[derive(Default)]
struct Plain(Semantics);

impl Domain for Plain {
    type Bits = BitVec;
    type Stop = ();

    fn semantics(&self) -> &Semantics {
        &self.0
    }

    fn ub_if(&mut self, condition: &BitVec, _: Ub) -> Result<(), ()> {
        if condition.is_true() { Err(()) } else { Ok(()) }
    }

    fn choose(&mut self, _: Choice, _: u32, _: &BitVec) -> Result<BitVec, ()> {
        Err(())
    }

    fn approximate(&mut self, _: Approximation<BitVec>, result: Scalar<BitVec>) -> Step<Self> {
        Ok(result)
    }
}
