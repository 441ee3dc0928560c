//! The operations that only give a value.

use super::constant::Constants;
use super::{Computation, LaneKind, Lowered, Source};
use crate::domain::{BitVec, Bits};
use crate::ir::{CastOp, Constant, Flags, Operand, Operation, Type, TypeId};
use crate::rules::float::{Context, Conversion};

impl Constants<'_> {
    /// `ty` is that of the result.
    pub fn computation(&self, operation: &Operation, ty: TypeId, flags: Flags) -> Lowered<(Computation, Vec<Source>)> {
        let context = |ty| self.context(ty, flags).ok_or("float arithmetic on another type");
        let arithmetic = |ty| context(ty).map(|own| Context { flags: flags | self.environment.implied_flags, ..own });
        let lanes = |operand: &Operand| Ok::<_, String>(self.shape(operand.ty)?.lanes.len());
        let computation = match operation {
            Operation::Binary { op, .. } if op.is_float() => Computation::Float(*op, arithmetic(ty)?),
            Operation::Binary { op, .. } => Computation::Integer(*op),
            Operation::FNeg(_) => Computation::Negate(context(ty)?),
            Operation::Freeze(_) => Computation::Freeze,
            Operation::Cast { op, value } => self.cast(*op, value.ty, ty, flags)?,
            Operation::ICmp { predicate, left, .. } => match self.module.types.address_space(left.ty) {
                Some(space) => match self.module.layout.pointer(space) {
                    own if own.index_width < own.width => Computation::CompareAddresses(*predicate, own.index_width),
                    _ => Computation::ComparePointers(*predicate),
                },
                None => Computation::Compare(*predicate),
            },
            Operation::FCmp { predicate, left, .. } => Computation::CompareFloats(*predicate, arithmetic(left.ty)?),
            Operation::Select { .. } => Computation::Select(self.float_flags(ty, flags)),
            Operation::ExtractElement { .. } => Computation::ExtractElement,
            Operation::InsertElement { .. } => Computation::InsertElement,
            Operation::ShuffleVector { left, right, mask } => {
                // An element of a byte type has a lane for each byte.
                let group = self.shape(self.module.types.scalar(ty))?.lanes.len();
                let spread = |pick: Option<(usize, usize)>| {
                    (0..group).map(move |part| pick.map(|(operand, element)| (operand, element * group + part)))
                };
                let picks = shuffle(mask, lanes(mask)?, lanes(left)? / group)?.into_iter().flat_map(spread).collect();
                return Ok((Computation::Rearrange(picks), self.sources([left, right])?));
            }
            Operation::ExtractValue { aggregate, indices } => {
                let first = self.first_lane(aggregate.ty, indices)?;
                Computation::Rearrange(
                    (first..).take(self.shape(ty)?.lanes.len()).map(|lane| Some((0, lane))).collect(),
                )
            }
            Operation::InsertValue { aggregate, element, indices } => {
                let first = self.first_lane(aggregate.ty, indices)?;
                let replaced = first..first + lanes(element)?;
                let pick = |lane| Some(if replaced.contains(&lane) { (1, lane - first) } else { (0, lane) });
                Computation::Rearrange((0..lanes(aggregate)?).map(pick).collect())
            }
            Operation::GetElementPtr { source, base, indices, in_range } => {
                return self.offset(*source, base, indices, *in_range);
            }
            _ => return Err(format!("`{}`", operation.opcode())),
        };
        Ok((computation, self.sources(operation.operands())?))
    }

    pub fn context(&self, ty: TypeId, flags: Flags) -> Option<Context> {
        match self.shape(ty).ok()?.lanes.first()?.kind {
            LaneKind::Float(format) => Some(self.environment.context(format, flags)),
            _ => None,
        }
    }

    /// For a value that only passes through, where no flags means nothing to do.
    pub fn float_flags(&self, ty: TypeId, flags: Flags) -> Option<Context> {
        self.context(ty, flags).filter(|_| flags.intersects(Flags::FAST))
    }

    pub fn null_is_valid_for(&self, pointer: TypeId) -> bool {
        self.null_is_valid || self.module.types.address_space(pointer) != Some(0)
    }

    fn cast(&self, op: CastOp, from: TypeId, to: TypeId, flags: Flags) -> Lowered<Computation> {
        Ok(match op {
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt => Computation::Resize(op),
            CastOp::PtrToInt => Computation::PointerToInt { exposes: true },
            CastOp::PtrToAddr => Computation::PointerToInt { exposes: false },
            CastOp::IntToPtr => Computation::IntToPointer,
            CastOp::AddrSpaceCast => Computation::AddressSpaceCast,
            CastOp::Bitcast => Computation::Bitcast(self.shape(from)?),
            _ => {
                let width = self.shape(to)?.lanes.first().map_or(0, |lane| lane.width);
                let conversion = Conversion::of(op, self.context(from, flags), self.context(to, flags), width);
                Computation::Convert(conversion.ok_or("a conversion between these types")?)
            }
        })
    }

    /// Where the member at `indices` starts among an aggregate's lanes.
    fn first_lane(&self, mut ty: TypeId, indices: &[u32]) -> Lowered<usize> {
        let mut first = 0;
        for &index in indices {
            let member = self.module.types.member(ty, index.into()).ok_or("an index past an aggregate")?;
            first += match &self.module.types[ty] {
                Type::Struct { fields, .. } => fields[..index as usize]
                    .iter()
                    .map(|field| Ok(self.shape(*field)?.lanes.len()))
                    .sum::<Lowered<usize>>()?,
                _ => index as usize * self.shape(member)?.lanes.len(),
            };
            ty = member;
        }
        Ok(first)
    }

    fn offset(
        &self,
        mut ty: TypeId,
        base: &Operand,
        indices: &[Operand],
        in_range: Option<(i64, i64)>,
    ) -> Lowered<(Computation, Vec<Source>)> {
        let (module, vscale) = (self.module, self.environment.vscale);
        let index_width = module.layout.pointer(module.types.address_space(base.ty).unwrap_or(0)).index_width;
        let (mut operands, mut strides) = (vec![self.source(base)?], Vec::new());
        for (position, index) in indices.iter().enumerate() {
            let is_packed = position > 0 && matches!(module.types[ty], Type::Vector { .. });
            match module.types[ty] {
                _ if position == 0 => {}
                Type::Array { element, .. } | Type::Vector { element, .. } => ty = element,
                _ => {
                    let field = index.uniform_u64().ok_or("a field that is not a constant")?;
                    let offset =
                        module.field_offsets(ty, vscale).and_then(|offsets| offsets.get(field as usize).copied());
                    let (offset, member) =
                        offset.zip(module.types.member(ty, field)).ok_or("an index past a struct")?;
                    operands.push(Source::Bits(BitVec::constant(index_width, offset.into())));
                    strides.push(1);
                    ty = member;
                    continue;
                }
            }
            operands.push(self.source(index)?);
            let stride = if is_packed { module.store_size(ty, vscale) } else { module.alloc_size(ty, vscale) };
            strides.push(stride.ok_or("an index over a type with no size")?);
        }
        Ok((
            Computation::Offset { strides, index_width, in_range, null_is_valid: self.null_is_valid_for(base.ty) },
            operands,
        ))
    }
}

/// LangRef, `shufflevector`: a poison or undef lane of the mask gives poison.
fn shuffle(mask: &Operand, count: usize, length: usize) -> Lowered<Vec<Option<(usize, usize)>>> {
    let pick = |lane: &Operand| {
        lane.uniform_u64()
            .map(|index| index as usize)
            .filter(|index| *index < 2 * length)
            .map(|index| (index / length, index % length))
    };
    match mask.as_constant() {
        Some(Constant::Aggregate(lanes)) => Ok(lanes.iter().map(pick).collect()),
        Some(Constant::Expression(_)) | None => Err("a shuffle mask that is not a plain constant".into()),
        Some(_) => Ok(vec![pick(mask); count]),
    }
}
