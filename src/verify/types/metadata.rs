//! The attachments that make promises about an instruction's result.

use super::Checker;
use crate::ir::{Instruction, Integer, Metadata, MetadataKind, Operation, TypeId};

impl Checker<'_> {
    pub(super) fn attachments(&mut self, instruction: &Instruction) {
        let Instruction { operation, ty, .. } = instruction;
        let is_load = matches!(operation, Operation::Load { .. });
        for attachment in &instruction.metadata {
            let elements = || self.module.tuple(&attachment.node);
            let number = || match elements() {
                [only] => only.as_integer().filter(|number| number.width() == 64).and_then(Integer::to_u64),
                _ => None,
            };
            let (fits, rule) = match attachment.kind {
                MetadataKind::Range => (
                    (is_load || operation.call().is_some()) && self.is_range_list(elements(), *ty),
                    "goes on a load or a call, with pairs of different bounds of its type",
                ),
                MetadataKind::NonNull => (
                    is_load && self.is_pointer(*ty) && elements().is_empty(),
                    "goes on a load of a pointer, and is empty",
                ),
                MetadataKind::Align => (
                    is_load && self.is_pointer(*ty) && number().is_some_and(u64::is_power_of_two),
                    "goes on a load of a pointer, with one `i64` that is a power of two",
                ),
                MetadataKind::Dereferenceable | MetadataKind::DereferenceableOrNull => (
                    (is_load || operation.opcode() == "inttoptr") && self.is_pointer(*ty) && number().is_some(),
                    "goes on a load of a pointer or an `inttoptr`, with one `i64`",
                ),
                MetadataKind::FpMath => (self.holds_floats(*ty), "goes on a floating-point result"),
                _ => continue,
            };
            if !fits {
                self.findings.add(self.span, format!("`!{}` {rule}", attachment.kind));
            }
        }
    }

    fn is_range_list(&self, bounds: &[Metadata], ty: TypeId) -> bool {
        let fits =
            |bound: &Metadata| bound.as_integer().is_some_and(|bound| Some(bound.width()) == self.types.int_width(ty));
        !bounds.is_empty()
            && bounds.chunks(2).all(|pair| matches!(pair, [low, high] if fits(low) && fits(high) && low != high))
    }
}
