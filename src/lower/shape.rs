//! A type as the machine needs it: its lanes, and where they lie in memory.

use smallvec::{SmallVec, smallvec};

use super::Lowered;
use crate::domain::FloatFormat;
use crate::ir::{Module, Type, TypeId};

/// The most lanes in one value.
const MAX_LANES: usize = 1 << 16;
/// Of one integer or vector. Some operations take time that is quadratic in it.
const MAX_PIECE_BITS: u64 = 1 << 17;
const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaneKind {
    Int,
    Float(FloatFormat),
    /// With its address space.
    Pointer(u32),
    /// One byte of a `bN`, which keeps poison and provenance as memory does.
    Byte,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LaneType {
    pub kind: LaneKind,
    pub width: u32,
}

impl LaneType {
    pub const fn int(width: u32) -> Self {
        Self { kind: LaneKind::Int, width }
    }

    pub const fn float(format: FloatFormat) -> Self {
        Self { kind: LaneKind::Float(format), width: format.width() }
    }

    pub const fn pointer(width: u32) -> Self {
        Self { kind: LaneKind::Pointer(0), width }
    }

    pub fn is_pointer(self) -> bool {
        matches!(self.kind, LaneKind::Pointer(_))
    }
}

/// A scalar or a vector: lanes that are packed with no padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    pub offset: u64,
    pub lane: LaneType,
    pub count: u32,
}

impl Piece {
    pub fn size(&self) -> u64 {
        (u64::from(self.lane.width) * u64::from(self.count)).div_ceil(8)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    pub lanes: SmallVec<[LaneType; 1]>,
    pub pieces: SmallVec<[Piece; 1]>,
    /// The bytes that a load or a store touches.
    pub size: u64,
}

impl Shape {
    pub fn scalar(lane: LaneType) -> Self {
        let piece = Piece { offset: 0, lane, count: 1 };
        Self { lanes: smallvec![lane], pieces: smallvec![piece], size: piece.size() }
    }

    /// Void, labels, tokens and metadata have no lanes.
    pub fn of(module: &Module, ty: TypeId, vscale: u32) -> Lowered<Self> {
        let mut shape = Self { size: module.store_size(ty, vscale).unwrap_or(0), ..Self::default() };
        if shape.size > MAX_BYTES {
            return Err(format!("a value larger than the limit of {MAX_BYTES} bytes"));
        }
        shape.append(module, ty, vscale, 0)?;
        Ok(shape)
    }

    fn append(&mut self, module: &Module, ty: TypeId, vscale: u32, offset: u64) -> Lowered<()> {
        match &module.types[ty] {
            Type::Void | Type::Label | Type::Metadata | Type::Token => Ok(()),
            Type::Struct { .. } | Type::Array { .. } if module.store_size(ty, vscale) == Some(0) => Ok(()),
            Type::Struct { fields, .. } => {
                let offsets = module.field_offsets(ty, vscale).ok_or("a value of a struct with no size")?;
                fields
                    .iter()
                    .zip(offsets)
                    .try_for_each(|(field, own)| self.append(module, *field, vscale, offset + own))
            }
            &Type::Array { element, length } => {
                let stride = module.alloc_size(element, vscale).ok_or("a value of an array with no size")?;
                (0..length).try_for_each(|index| self.append(module, element, vscale, offset + index * stride))
            }
            &Type::Vector { element, length, scalable } => {
                self.push(module, element, length.saturating_mul(if scalable { vscale } else { 1 }), offset)
            }
            _ => self.push(module, ty, 1, offset),
        }
    }

    fn push(&mut self, module: &Module, ty: TypeId, count: u32, offset: u64) -> Lowered<()> {
        let (lane, count) = match module.types[ty] {
            Type::Int(width) => (LaneType::int(width), count),
            Type::Float(format) => (LaneType::float(format), count),
            Type::Pointer(space) => match module.layout.pointer(space).width {
                width @ ..=64 => (LaneType { kind: LaneKind::Pointer(space), width }, count),
                _ => return Err("a pointer wider than 64 bits".into()),
            },
            Type::Byte(width) if width % 8 == 0 => {
                (LaneType { kind: LaneKind::Byte, width: 8 }, count.saturating_mul(width / 8))
            }
            _ => return Err("a value of a target-specific, opaque or fractional byte type".into()),
        };
        if u64::from(lane.width) * u64::from(count) > MAX_PIECE_BITS {
            return Err(format!("an integer or vector wider than the limit of {MAX_PIECE_BITS} bits"));
        }
        if self.lanes.len() + count as usize > MAX_LANES {
            return Err(format!("a value of more than {MAX_LANES} scalars"));
        }
        self.lanes.extend(std::iter::repeat_n(lane, count as usize));
        self.pieces.push(Piece { offset, lane, count });
        Ok(())
    }
}
