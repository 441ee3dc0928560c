//! The operands and orderings of operations on memory.

use super::Checker;
use crate::ir::AtomicOrdering::{AcqRel, Acquire, Monotonic, Release, Unordered};
use crate::ir::{AtomicOrdering, MemoryAccess, Operand, Operation, RmwOp, Type, TypeId};

impl Checker<'_> {
    pub(super) fn memory_operation(&mut self, operation: &Operation, ty: TypeId) {
        let types = self.types;
        match operation {
            Operation::Alloca { allocated, count, .. } => {
                self.require_sized("what is allocated", *allocated);
                count.iter().for_each(|count| self.require_integer("the count", count.ty));
            }
            Operation::Load { pointer, access } => self.access(pointer, ty, access, &[Release, AcqRel]),
            Operation::Store { value, pointer, access } => self.access(pointer, value.ty, access, &[Acquire, AcqRel]),
            Operation::CmpXchg { pointer, expected, new, access, failure, .. } => {
                self.access(pointer, new.ty, access, &[Unordered]);
                self.ordering(*failure, &[Unordered, Release, AcqRel]);
                self.require_type("the new value", new.ty, expected.ty);
                let is_comparable = matches!(types[new.ty], Type::Int(_) | Type::Pointer(_));
                self.require_kind(is_comparable, "what is exchanged", "an integer or a pointer", new.ty);
            }
            Operation::AtomicRmw { op, pointer, access, .. } => {
                self.access(pointer, ty, access, &[Unordered]);
                let is_vector = types.vector_length(ty).is_some();
                self.require_kind(is_vector || !access.elementwise, "an `elementwise` operand", "a vector", ty);
                match op {
                    RmwOp::Xchg => self.require_kind(!is_vector || access.elementwise, "the operand", "a scalar", ty),
                    _ if <&str>::from(op).starts_with('f') => {
                        self.require_kind(types.float_format(ty).is_some(), "the operand", "floating-point", ty);
                    }
                    _ => self.require_kind(types.int_width(ty).is_some(), "the operand", "an integer", ty),
                }
            }
            Operation::Fence { ordering, .. } => self.ordering(*ordering, &[Unordered, Monotonic]),
            _ => {}
        }
    }

    fn access(&mut self, pointer: &Operand, ty: TypeId, access: &MemoryAccess, forbidden: &[AtomicOrdering]) {
        self.require_pointer("the address", pointer.ty);
        self.require_sized("what is in memory", ty);
        if let Some(ordering) = access.ordering {
            self.ordering(ordering, forbidden);
            let is_primitive = matches!(
                self.types[self.types.scalar(ty)],
                Type::Int(_) | Type::Byte(_) | Type::Float(_) | Type::Pointer(_)
            );
            let is_whole = self.module.size_in_bits(ty, 1).is_some_and(|bits| bits >= 8 && bits.is_power_of_two());
            self.require_kind(
                is_primitive && is_whole,
                "an atomic value",
                "a number or a pointer of 1, 2, 4, ... bytes",
                ty,
            );
        }
    }

    fn ordering(&mut self, ordering: AtomicOrdering, forbidden: &[AtomicOrdering]) {
        if forbidden.contains(&ordering) {
            self.findings.add(self.span, format!("the ordering `{ordering}` is not allowed here"));
        }
    }
}
