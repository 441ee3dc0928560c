//! The operands of operations that only compute a value.

use super::Checker;
use crate::ir::{CastOp, Constant, Operand, Operation, Type, TypeId};
use crate::syntax::print_type;

impl Checker<'_> {
    /// An instruction or a constant expression whose result has type `ty`.
    pub(super) fn value_operation(&mut self, operation: &Operation, ty: TypeId) {
        let types = self.types;
        match operation {
            Operation::Binary { left, right, .. }
            | Operation::ICmp { left, right, .. }
            | Operation::FCmp { left, right, .. } => {
                let is_integer = types.int_width(left.ty).is_some();
                let (fits, wanted) = match operation {
                    Operation::Binary { op, .. } if !op.is_float() => (is_integer, "integers"),
                    Operation::ICmp { .. } => {
                        (is_integer || types.address_space(left.ty).is_some(), "integers or pointers")
                    }
                    _ => (types.float_format(left.ty).is_some(), "floating-point"),
                };
                self.require_kind(fits, "the operands", wanted, left.ty);
                self.require_type("the second operand", right.ty, left.ty);
            }
            Operation::FNeg(_) => {
                self.require_kind(types.float_format(ty).is_some(), "the operand", "floating-point", ty)
            }
            Operation::Cast { op, value } if !self.can_cast(*op, value.ty, ty) && !self.findings.is_full() => {
                let [from, to] = [value.ty, ty].map(|ty| print_type(self.module, ty));
                self.findings.add(self.span, format!("`{op}` cannot turn `{from}` into `{to}`"));
            }
            Operation::Select { condition, otherwise, .. } => {
                let lanes = types.vector_length(condition.ty);
                let fits =
                    types.int_width(condition.ty) == Some(1) && (lanes.is_none() || lanes == types.vector_length(ty));
                self.require_kind(fits, "the condition", "`i1`, or one `i1` for each lane", condition.ty);
                self.require_type("the second choice", otherwise.ty, ty);
                self.require_plain_value(ty);
            }
            Operation::Phi(_) | Operation::Freeze(_) => self.require_plain_value(ty),
            Operation::ExtractElement { vector, index } => self.lane_access(vector, index),
            Operation::InsertElement { vector, element, index } => {
                self.lane_access(vector, index);
                self.require_type("the element", element.ty, types.scalar(vector.ty));
            }
            Operation::ShuffleVector { left, right, mask } => {
                self.require_type("the second operand", right.ty, left.ty);
                self.shuffle(left.ty, mask);
            }
            Operation::ExtractValue { aggregate, indices } => _ = self.member(aggregate.ty, indices),
            Operation::InsertValue { aggregate, element, indices } => {
                let member = self.member(aggregate.ty, indices);
                self.require_type("the element", element.ty, member.unwrap_or(element.ty));
            }
            Operation::GetElementPtr { source, base, indices, .. } => self.element_pointer(*source, base, indices, ty),
            _ => {}
        }
    }

    fn require_plain_value(&mut self, ty: TypeId) {
        let is_special = matches!(self.types[ty], Type::Token | Type::Metadata | Type::Function(_));
        self.require_kind(!is_special, "the result", "an ordinary value", ty);
    }

    fn can_cast(&self, op: CastOp, from: TypeId, to: TypeId) -> bool {
        let types = self.types;
        let (int, space) = (|ty| types.int_width(ty), |ty| types.address_space(ty));
        let float = |ty| types.float_format(ty).map(|format| format.width());
        let grows = |from: Option<u32>, to: Option<u32>| from.is_some() && from < to;
        let lane_fits = match op {
            CastOp::Bitcast => return self.can_bitcast(from, to),
            CastOp::Trunc => grows(int(to), int(from)),
            CastOp::ZExt | CastOp::SExt => grows(int(from), int(to)),
            CastOp::FpTrunc => grows(float(to), float(from)),
            CastOp::FpExt => grows(float(from), float(to)),
            CastOp::FpToUi | CastOp::FpToSi => float(from).and(int(to)).is_some(),
            CastOp::UiToFp | CastOp::SiToFp => int(from).and(float(to)).is_some(),
            CastOp::PtrToInt => space(from).and(int(to)).is_some(),
            CastOp::PtrToAddr => {
                space(from).is_some_and(|space| int(to) == Some(self.module.layout.pointer(space).index_width))
            }
            CastOp::IntToPtr => int(from).and(space(to)).is_some(),
            CastOp::AddrSpaceCast => space(from).zip(space(to)).is_some_and(|(from, to)| from != to),
        };
        lane_fits && types.vector_length(from) == types.vector_length(to)
    }

    fn can_bitcast(&self, from: TypeId, to: TypeId) -> bool {
        let (module, types) = (self.module, self.types);
        let same_size = || {
            module.size_in_bits(from, 1) == module.size_in_bits(to, 1)
                && module.is_scalable(from) == module.is_scalable(to)
        };
        let lanes = |ty| types.vector_length(ty).unwrap_or((1, false));
        match (&types[types.scalar(from)], &types[types.scalar(to)]) {
            (Type::Pointer(source), Type::Pointer(target)) => source == target && lanes(from) == lanes(to),
            (Type::Pointer(_), Type::Byte(_)) | (Type::Byte(_), Type::Pointer(_)) => same_size(),
            (
                Type::Int(_) | Type::Byte(_) | Type::Float(_) | Type::X86Amx,
                Type::Int(_) | Type::Byte(_) | Type::Float(_) | Type::X86Amx,
            ) => same_size(),
            (Type::Target { .. }, Type::Target { .. }) => true,
            _ => false,
        }
    }

    fn lane_access(&mut self, vector: &Operand, index: &Operand) {
        self.require_kind(self.types.vector_length(vector.ty).is_some(), "the first operand", "a vector", vector.ty);
        self.require_integer("the index", index.ty);
    }

    fn shuffle(&mut self, source: TypeId, mask: &Operand) {
        let Some((length, scalable)) = self.types.vector_length(source) else {
            return self.require_kind(false, "the operands", "vectors", source);
        };
        let is_mask = self.types.int_width(mask.ty) == Some(32)
            && self.types.vector_length(mask.ty).is_some_and(|(_, also)| also == scalable);
        self.require_kind(is_mask, "the mask", "a vector of `i32`, scalable only if the operands are", mask.ty);
        let limit = if scalable { 1 } else { 2 * u64::from(length) };
        let selects = |lane: &Operand| {
            matches!(lane.as_constant(), Some(Constant::Undef | Constant::Poison))
                || lane.uniform_u64().is_some_and(|index| index < limit)
        };
        let in_range = match mask.as_constant() {
            Some(Constant::Aggregate(lanes)) => lanes.iter().all(selects),
            _ => selects(mask),
        };
        self.require(in_range, "the mask must be a constant that selects lanes of the operands");
    }

    fn member(&mut self, aggregate: TypeId, indices: &[u32]) -> Option<TypeId> {
        let member = self.types.nested_member(aggregate, indices);
        self.require_kind(
            member.is_some(),
            "the first operand",
            "a struct or an array that has these indices",
            aggregate,
        );
        member
    }

    fn element_pointer(&mut self, source: TypeId, base: &Operand, indices: &[Operand], result: TypeId) {
        let types = self.types;
        self.require_kind(types.address_space(base.ty).is_some(), "the base", "a pointer", base.ty);
        if !indices.is_empty() {
            self.require_sized("what is indexed", source);
        }
        let mut reached = source;
        for (position, index) in indices.iter().enumerate() {
            self.require_kind(types.int_width(index.ty).is_some(), "an index", "an integer", index.ty);
            let lanes = types.vector_length(index.ty);
            self.require(
                lanes.is_none() || lanes == types.vector_length(result),
                "all the vectors must have one length",
            );
            reached = match types[reached] {
                _ if position == 0 => reached,
                Type::Array { element, .. } | Type::Vector { element, .. } => element,
                Type::Struct { .. } => {
                    let number = index.uniform_u64().filter(|_| types.int_width(index.ty) == Some(32));
                    let Some(field) = number.and_then(|number| types.member(reached, number)) else {
                        return self
                            .require(false, "an index into a struct must be an `i32` constant that names a field");
                    };
                    field
                }
                _ => {
                    return self.require_kind(
                        false,
                        "what a further index goes into",
                        "a struct, an array or a vector",
                        reached,
                    );
                }
            };
        }
    }
}
