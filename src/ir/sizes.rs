//! The sizes, alignments and field offsets of types under a module's data layout.
//!
//! Each answer is `None` for a type that has no size, or whose size does not fit 64 bits.

use super::{Alignment, Module, Type, TypeId};

/// What the layout says of one type, with `vscale` taken as 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    /// It saturates: a type too large to measure still has an alignment.
    bits: u128,
    scalable: bool,
    align: Alignment,
}

impl Shape {
    fn alloc_bytes(self) -> u128 {
        self.bits.div_ceil(8).next_multiple_of(self.align.abi.into())
    }

    fn scaled(self, amount: u128, vscale: u32) -> Option<u64> {
        amount.checked_mul(if self.scalable { vscale.into() } else { 1 })?.try_into().ok()
    }
}

impl Module {
    pub fn is_sized(&self, ty: TypeId) -> bool {
        self.shape(ty).is_some()
    }

    /// Whether its size depends on `vscale`.
    pub fn is_scalable(&self, ty: TypeId) -> bool {
        self.shape(ty).is_some_and(|shape| shape.scalable)
    }

    pub fn size_in_bits(&self, ty: TypeId, vscale: u32) -> Option<u64> {
        self.shape(ty).and_then(|shape| shape.scaled(shape.bits, vscale))
    }

    /// The bytes that a store may overwrite.
    pub fn store_size(&self, ty: TypeId, vscale: u32) -> Option<u64> {
        self.shape(ty).and_then(|shape| shape.scaled(shape.bits.div_ceil(8), vscale))
    }

    /// The bytes from one element of an array to the next.
    pub fn alloc_size(&self, ty: TypeId, vscale: u32) -> Option<u64> {
        self.shape(ty).and_then(|shape| shape.scaled(shape.alloc_bytes(), vscale))
    }

    pub fn abi_align(&self, ty: TypeId) -> Option<u64> {
        self.shape(ty).map(|shape| shape.align.abi)
    }

    /// The same for a type that the module need not mention.
    pub fn abi_align_of(&self, ty: &Type) -> Option<u64> {
        self.measure(ty).map(|shape| shape.align.abi)
    }

    pub fn preferred_align(&self, ty: TypeId) -> Option<u64> {
        self.shape(ty).map(|shape| shape.align.preferred)
    }

    /// Where each field of a struct starts, in bytes.
    pub fn field_offsets(&self, ty: TypeId, vscale: u32) -> Option<Vec<u64>> {
        let Type::Struct { fields, packed, .. } = &self.types[ty] else { return None };
        let (shape, offsets) = self.lay_out_struct(fields, *packed)?;
        offsets.into_iter().map(|offset| shape.scaled(offset, vscale)).collect()
    }

    fn shape(&self, ty: TypeId) -> Option<Shape> {
        *self.types.cached_shape(ty).get_or_init(|| self.measure(&self.types[ty]))
    }

    fn measure(&self, ty: &Type) -> Option<Shape> {
        let layout = &self.layout;
        let fixed = |bits: u32, align| Some(Shape { bits: bits.into(), scalable: false, align });
        let natural = |bits: u64| Alignment::both(bits.div_ceil(8).next_power_of_two());
        match *ty {
            Type::Int(width) | Type::Byte(width) => {
                let wide_enough = layout.integers.range(u64::from(width)..).next();
                fixed(width, *wide_enough.or(layout.integers.last_key_value())?.1)
            }
            Type::Float(format) => {
                let bits = format.width().into();
                fixed(format.width(), layout.floats.get(&bits).copied().unwrap_or(natural(bits)))
            }
            Type::Pointer(space) => fixed(layout.pointer(space).width, layout.pointer(space).align),
            Type::X86Amx => fixed(8192, Alignment::both(64)),
            // What a target type holds is the target's secret, and nothing executes on one.
            Type::Target { .. } => self.measure(&Type::Pointer(0)),
            Type::Vector { element, length, scalable } => {
                let bits = self.size_in_bits(element, 1)?.checked_mul(length.into())?;
                let align = layout.vectors.get(&bits).copied().unwrap_or(natural(bits));
                Some(Shape { bits: bits.into(), scalable, align })
            }
            Type::Array { element, length } => {
                let element = self.shape(element)?;
                Some(Shape { bits: element.alloc_bytes().saturating_mul(u128::from(length) * 8), ..element })
            }
            Type::Struct { ref fields, packed, .. } => Some(self.lay_out_struct(fields, packed)?.0),
            Type::Void | Type::Label | Type::Metadata | Type::Token | Type::Opaque(_) | Type::Function(_) => None,
        }
    }

    fn lay_out_struct(&self, fields: &[TypeId], packed: bool) -> Option<(Shape, Vec<u128>)> {
        let scalable = fields.iter().any(|&field| self.is_scalable(field));
        let (mut end, mut widest, mut offsets) = (0u128, 1, Vec::with_capacity(fields.len()));
        for &field in fields {
            let shape = self.shape(field).filter(|shape| shape.scalable == scalable)?;
            let align = if packed { 1 } else { shape.align.abi };
            let offset = end.next_multiple_of(align.into());
            offsets.push(offset);
            end = (offset + shape.alloc_bytes()).min(1 << 100);
            widest = widest.max(align);
        }
        let aggregate = self.layout.aggregate;
        let abi = if packed { 1 } else { widest.max(aggregate.abi) };
        let align = Alignment { abi, preferred: widest.max(aggregate.preferred) };
        Some((Shape { bits: end.next_multiple_of(widest.into()) * 8, scalable, align }, offsets))
    }
}
