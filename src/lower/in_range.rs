//! LangRef, `getelementptr`: an access outside the `inrange` of the constant that its pointer comes from is UB.
//!
//! The range is followed through constant offsets within one function, and not through memory.

use rustc_hash::FxHashMap;

use super::{Computation, Op, OpKind, Source};
use crate::rules::Ub;

/// The offsets from a pointer that may be accessed.
type Range = (i64, i64);

pub fn check(ops: &mut [Op]) {
    let mut ranges: FxHashMap<u32, Range> = FxHashMap::default();
    for op in ops {
        match &op.kind {
            OpKind::Compute(_) => ranges.extend(of_result(op, &ranges).map(|range| (op.result.first, range))),
            OpKind::Load(access) | OpKind::Store(access) => {
                let range = op.operands.last().and_then(|pointer| of_source(pointer, &ranges));
                if range
                    .is_some_and(|(low, high)| access.shape.size > 0 && (low > 0 || high < access.shape.size as i64))
                {
                    op.kind = OpKind::Undefined(Ub::OutOfBounds);
                }
            }
            _ => {}
        }
    }
}

fn of_source(source: &Source, ranges: &FxHashMap<u32, Range>) -> Option<Range> {
    match source {
        Source::Register(register) => ranges.get(&register.first).copied(),
        Source::Expression(op) => of_result(op, ranges),
        _ => None,
    }
}

fn of_result(op: &Op, ranges: &FxHashMap<u32, Range>) -> Option<Range> {
    let OpKind::Compute(Computation::Offset { in_range, .. }) = &op.kind else { return None };
    in_range.or_else(|| {
        let (low, high) = of_source(&op.operands[0], ranges).filter(|_| op.shape.lanes.len() == 1)?;
        let offset = op.constant_offset()?;
        low.checked_sub(offset).zip(high.checked_sub(offset))
    })
}
