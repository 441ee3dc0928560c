//! Whether a callee is sure to write what `initializes` says it does.
//!
//! A byte that it leaves out turns from poison into undef, which a callee that is run in place would not show.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lower::{Call, Callee, Code, Contract, Op, OpKind, Program, Register, Source};
use crate::rules::intrinsic::Effect;

/// Offsets from the argument.
type Bytes = Range<i64>;

/// Whether each way to a return in `callee` writes all that is promised of this call.
pub fn writes_all_promised(program: &Program, call: &Call, callee: &Code) -> bool {
    (0..call.contract.parameters.len()).all(|index| {
        let mut promised = promised(program, call, index).peekable();
        if promised.peek().is_none() {
            return true;
        }
        let offsets = offsets_from(callee, callee.registers[index]);
        let writes: Vec<Vec<Bytes>> = callee.ops.iter().map(|op| written(program, op, &offsets)).collect();
        promised.all(|bytes| {
            // If any byte is left out, so is the first, or one just past a write.
            let ends = writes.iter().flatten().map(|write| write.end).filter(|end| bytes.contains(end));
            ends.chain([bytes.start]).all(|byte| !returns_without(callee, &writes, byte))
        })
    })
}

fn promised<'a>(program: &'a Program, call: &'a Call, index: usize) -> impl Iterator<Item = Bytes> {
    let declared = if let Callee::Direct(symbol) = call.callee { program.contract(symbol).ok() } else { None };
    let parameters =
        declared.into_iter().chain([&call.contract]).filter_map(move |own: &Contract| own.parameters.get(index));
    parameters.filter(|own| own.byval.is_none()).flat_map(|own| &own.loan.initializes).map(|&(low, high)| low..high)
}

/// By register, the pointers that are a constant away from `argument`.
fn offsets_from(code: &Code, argument: Register) -> FxHashMap<u32, i64> {
    let mut offsets = FxHashMap::from_iter([(argument.first, 0i64)]);
    for op in code.ops.iter().filter(|op| op.result.count == 1) {
        if let (Some(step), Some(Source::Register(base))) = (op.constant_offset(), op.operands.first())
            && let Some(offset) = offsets.get(&base.first).and_then(|base| base.checked_add(step))
        {
            offsets.insert(op.result.first, offset);
        }
    }
    offsets
}

/// What an operation has written once it ends without unwinding.
fn written(program: &Program, op: &Op, offsets: &FxHashMap<u32, i64>) -> Vec<Bytes> {
    let through = |operand: usize, bytes: Bytes| {
        let Source::Register(pointer) = op.operands.get(operand)? else { return None };
        let offset = offsets.get(&pointer.first).filter(|_| pointer.count == 1)?;
        Some(offset.checked_add(bytes.start)?..offset.checked_add(bytes.end)?)
    };
    match &op.kind {
        OpKind::Store(access) => through(1, 0..access.shape.size as i64).into_iter().collect(),
        OpKind::Call(call) => match (&call.callee, op.operands.get(2)) {
            (Callee::Effect(Effect::Memcpy | Effect::Memmove | Effect::Memset), Some(Source::Bits(size))) => {
                size.to_i64().and_then(|size| through(0, 0..size)).into_iter().collect()
            }
            _ => (0..op.operands.len())
                .flat_map(|index| promised(program, call, index).filter_map(move |bytes| through(index, bytes)))
                .collect(),
        },
        _ => Vec::new(),
    }
}

fn returns_without(code: &Code, writes: &[Vec<Bytes>], byte: i64) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![0]);
    while let Some(at) = pending.pop() {
        let (op, is_written) = (&code.ops[at as usize], writes[at as usize].iter().any(|own| own.contains(&byte)));
        match &op.kind {
            _ if !seen.insert(at) => {}
            OpKind::Return => return true,
            OpKind::Resume | OpKind::Unreachable => {}
            // Of an `invoke`, the edge for unwinding is left.
            _ if is_written => pending.extend(op.edges().skip(1).map(|edge| edge.target)),
            _ if op.edges().next().is_some() => pending.extend(op.edges().map(|edge| edge.target)),
            _ => pending.extend(Some(at + 1).filter(|next| (*next as usize) < code.ops.len())),
        }
    }
    false
}
