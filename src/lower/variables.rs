//! Variables: the allocas that are only ever loaded and stored, whole and as one scalar type.
//!
//! Nothing can tell such an object from a register, and no access to it can be UB. Each gets a
//! register too, in which a machine that need not show its objects keeps it instead.

use rustc_hash::FxHashMap;

use super::{Access, Aliasing, LaneKind, LaneType, Op, OpKind, Promises, Register, Source, TypePath};

struct Candidate {
    size: u64,
    align: u64,
    lane: Option<LaneType>,
    /// One tag for all its accesses cannot be broken.
    tag: Option<TypePath>,
}

impl Candidate {
    fn allows(&mut self, access: &Access) -> bool {
        let &[lane] = &access.shape.lanes[..] else { return false };
        let tag = access.tag().map(|tag| self.tag.get_or_insert_with(|| tag.clone()).clone());
        let has_only_tag = access.aliasing.as_ref().is_none_or(|own| **own == Aliasing { tag, ..Aliasing::default() });
        let is_bare = !access.volatile && !access.atomic && has_only_tag && access.promises == Promises::default();
        let is_word = lane.kind != LaneKind::Byte && lane.width <= 64 && (lane.width == 64 || !lane.is_pointer());
        let is_whole = u64::from(lane.width) == self.size.saturating_mul(8) && access.shape.size == self.size;
        is_bare && is_word && is_whole && access.align <= self.align && *self.lane.get_or_insert(lane) == lane
    }
}

/// The access of a load or a store, and which operand is its pointer.
fn access(op: &Op) -> Option<(&Access, usize)> {
    match &op.kind {
        OpKind::Load(access) => Some((access, 0)),
        OpKind::Store(access) => Some((access, 1)),
        _ => None,
    }
}

/// Adds the variables' slots and registers, and gives by operation the one that it makes or accesses.
pub fn find(ops: &[Op], slots: &mut Vec<LaneType>, registers: &mut Vec<Register>) -> Vec<Option<Register>> {
    // These are executed once, and before anything that could free them.
    let allocas = ops.iter().map_while(|op| match op.kind {
        OpKind::Alloca { size, align, .. } if op.operands.is_empty() && op.shape.size == 8 => {
            Some((op.result.first, Candidate { size, align, lane: None, tag: None }))
        }
        _ => None,
    });
    let mut candidates: FxHashMap<u32, Candidate> = allocas.collect();
    let count = candidates.len();
    for op in ops.iter().filter(|_| count > 0) {
        for (position, source) in op.sources().enumerate() {
            if let Source::Register(Register { first, count: 1 }) = source
                && let Some(candidate) = candidates.get_mut(first)
                && !access(op).is_some_and(|(access, pointer)| position == pointer && candidate.allows(access))
            {
                candidates.remove(first);
            }
        }
    }
    let mut variables = FxHashMap::default();
    for pointer in ops[..count].iter().map(|alloca| alloca.result.first) {
        if let Some(candidate) = candidates.get(&pointer) {
            let register = Register { first: slots.len() as u32, count: 1 };
            slots.push(candidate.lane.unwrap_or(LaneType::int(8)));
            registers.push(register);
            variables.insert(pointer, register);
        }
    }
    let variable = |op: &Op| match (&op.kind, access(op).map(|(_, pointer)| &op.operands[pointer])) {
        (OpKind::Alloca { .. }, _) => variables.get(&op.result.first).copied(),
        (_, Some(Source::Register(pointer))) => variables.get(&pointer.first).copied(),
        _ => None,
    };
    if variables.is_empty() { Vec::new() } else { ops.iter().map(variable).collect() }
}
